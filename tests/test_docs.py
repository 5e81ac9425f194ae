"""The manual's commands, configs and scripts, run as a reader would run them."""

import re
import runpy
import shlex
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import ROOT

import regreport
from regreport.design.functions import FUNCTIONS
from regreport.judge.codes import CODES

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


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
    found = regreport.analyze(ROOT / "configs/hills.yaml").to_dict()
    assert [key for key in (*found, *found["findings"][0]) if f"`{key}`" not in api] == []
    assert [own["name"] for own in found["challenges"] if own["name"] not in methods] == []


def test_every_function_layer_example_and_page_is_listed():
    config, architecture, jobs = (text_of(ROOT / "docs" / f"{name}.md") for name in ("config", "architecture", "jobs"))
    assert [name for name in FUNCTIONS if not re.search(rf"`{name}[`(]", config)] == []
    assert [path.stem for path in (ROOT / "configs").glob("*.yaml") if f"`{path.stem}`" not in jobs] == []
    assert [page.name for page in PAGES[1:] if f"{page.name})" not in text_of(PAGES[0])] == []
    layers = tomllib.loads(text_of(ROOT / "pyproject.toml"))["tool"]["importlinter"]["contracts"][0]["layers"]
    cells = re.findall(r"(?m)^\| (`.*?) \|", architecture.partition("## The layers")[2].partition("\n## ")[0])
    assert [" | ".join(re.findall(r"`(\w+)", cell)) for cell in cells] == layers


def test_the_changelog_starts_with_this_version():
    assert re.findall(r"(?m)^## (.*)", text_of(ROOT / "CHANGELOG.md"))[0] == regreport.__version__


@pytest.mark.parametrize("keys", [{}, {"time": "row"}])
def test_a_report_gives_the_methods_over_time_only_if_it_has_a_time(keys):
    config = {"response": "y", "predictors": ["x"], **keys}
    table = pd.DataFrame({"row": range(20), "x": np.sin(range(20)), "y": np.cos(np.arange(20) ** 2)})
    page = regreport.analyze(config, data=table)._repr_html_()
    assert "least trimmed squares" in page
    assert ("as by Engle and Granger" in page) == bool(keys)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```", "", text_of(page))
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", text_of(target))
            assert anchor in [re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings]
