"""The manual's commands, configs and scripts, run as a reader would run them."""

import re
import runpy
import shlex
from pathlib import Path

import pytest
from support import ROOT, linear, results

from regreport.judge.codes import CODES

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(page):
    return page.read_text("utf-8")


def blocks_of(page):
    return re.findall(r"```(console|python|yaml)\n(.*?)```", text_of(page), re.DOTALL)


def follow(session, cli):
    """Each line below a command must be in what it prints."""
    for step in session.split("$ ")[1:]:
        typed, *shown = step.splitlines()
        program, *args = shlex.split(typed)
        code, said = cli(*args)
        assert (program, code) == ("regreport", 0), said
        assert [line for line in shown if line not in said] == [], said


@pytest.mark.parametrize("page", [page for page in PAGES if blocks_of(page)], ids=lambda page: page.name)
def test_a_page_can_be_followed(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for language, block in blocks_of(page):
        if language == "console":
            follow(block, cli)
        elif language == "python":
            exec(block, {"__name__": "__main__"})
        elif named := re.match(r"# (\S+\.yaml)\n", block):
            Path(named[1]).write_text(block, "utf-8")


def test_the_example_script_gets_the_errors_of_r(capsys):
    runpy.run_path(str(ROOT / "examples/take_advice.py"))
    said = capsys.readouterr().out
    assert "dist, climb: leave-one-out error 16.7" in said
    assert "dist, climb^2: leave-one-out error 13.1" in said


def test_every_finding_and_every_key_of_the_results_is_documented():
    methods, api = (text_of(ROOT / "docs" / name) for name in ("methods.md", "api.md"))
    assert [code for code in CODES if f"| `{code}` |" not in methods] == []
    assert [key for key in results(linear()) if f"`{key}`" not in api] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", text_of(target))
            assert anchor in [re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings]
