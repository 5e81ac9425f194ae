"""The links among a config's index, overviews, groups and formats, in a real browser."""

import shutil
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import pytest
from render.conftest import PHONE
from support import command, linear, project


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Two runs of one group."""
    folder = tmp_path_factory.mktemp("50% of #1")
    for seed in (0, 1):
        config = project(folder, linear(40, seed).assign(site="north"), "by: site\ndocument: {sections: [model]}")
        clock = {"SOURCE_DATE_EPOCH": str(1_700_000_000 + seed)}
        command("run", "model.yaml", "--formats", "html,csv", cwd=config, env=clock)
    return sorted((folder / "reports/model").glob("2*"))


def linked_files(page):
    addresses = page.eval_on_selector_all("a[href]:not([href^='#'])", "links => links.map((link) => link.href)")
    return {Path(url2pathname(urlparse(address).path)) for address in addresses}


def test_a_reader_goes_from_the_index_to_a_group_its_baseline_and_back(visit, runs):
    (first, second), index = runs, runs[0].parent / "index.html"
    [group] = second.glob("groups/*/report.html")
    page = visit(index, PHONE)
    way = [("2023-11-14", second), ("north", group), ("All groups", second), ("north", group), ("Baseline", first)]
    for name, end in [*way, ("All runs", index)]:
        page.get_by_role("link", name=name, exact=True).first.click()
        page.wait_for_url((end if end.is_file() else end / "report.html").as_uri())
        assert {path.is_file() for path in linked_files(page)} == {True}


def test_a_report_sent_on_alone_has_no_link_to_a_file(visit, runs, tmp_path):
    for report in runs[1].rglob("report.html"):
        assert linked_files(visit(Path(shutil.copy(report, tmp_path)))) == set()


def test_a_run_sent_on_whole_links_only_within_itself(visit, runs, tmp_path):
    kept = shutil.copytree(runs[1], tmp_path / runs[1].name)
    files = linked_files(visit(kept / "report.html"))
    assert kept / "tables/groups.csv" in files
    assert all(path.is_relative_to(kept) for path in files)

    renamed = kept.rename(tmp_path / "out")
    page = visit(renamed / "report.html")
    page.get_by_role("button", name="Show links").click()
    page.reload()
    assert linked_files(page) == {renamed / path.relative_to(kept) for path in files}


def test_a_page_that_links_to_its_pdf_verifies_where_no_pdf_can_be_drawn(tmp_path, cli, monkeypatch):
    config = project(tmp_path, linear(40), "document: {sections: []}") / "model.yaml"
    cli("run", config, "--out", tmp_path / "out", "--formats", "html,pdf")
    assert 'data-path="report.pdf"' in (tmp_path / "out/report.html").read_text("utf-8")
    monkeypatch.setattr("regreport.render.documents.load_weasyprint", lambda: False)
    code, said = cli("verify", tmp_path / "out")
    assert (code, "The HTML was drawn again, and is the same." in said) == (4, True)
