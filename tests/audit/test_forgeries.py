"""Edits whose hashes were corrected, which only computing and drawing the run again can show."""

import io
import json
import shutil

import pypdf
import pytest
from audit.folder_edits import edit_manifest, forge, kept_runs, read
from support import command, linear, project

TABLE = "tables/coefficients.csv"


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = project(tmp_path_factory.mktemp("originals"), linear(40), "document: {sections: [model]}")
    for formats in ("html,csv", "pdf"):
        assert command("run", "model.yaml", "--out", formats, "--formats", formats, cwd=folder).returncode == 0
    return folder


@pytest.fixture
def delivered(originals, tmp_path):
    return shutil.copytree(originals, tmp_path / "copy") / "html,csv"


def claim_a_mac(run):
    edit_manifest(run, lambda manifest: manifest.update(platform="Darwin arm64"))


def replace_in(run, name, old, new):
    content = (run / name).read_bytes()
    assert old in content
    forge(run, name, content.replace(old, new))


@pytest.mark.parametrize("on_a_mac", [False, True])
@pytest.mark.parametrize(
    ("name", "old", "new"),
    [(TABLE, b"a,", b"a,1"), ("tables/row-diagnostics.csv", b"\n7,", b"\n77,"), ("report.html", b"40 of", b"41 of")],
)
def test_a_forged_file_differs_whatever_the_platform(delivered, cli, name, old, new, on_a_mac):
    replace_in(delivered, name, old, new)
    if on_a_mac:
        claim_a_mac(delivered)
    code, said = cli("verify", delivered)
    assert (code, f"{name} was edited" in said) == (3, True)


def test_what_another_platform_might_explain_is_never_confirmed(delivered, cli):
    assert cli("verify", delivered)[0] == 0
    replace_in(delivered, "report.html", b"<main>", b"<main hidden>")
    estimate = read(delivered / "results.json")["model"]["coefficients"][1]["estimate"]
    for name in ("results.json", TABLE):
        replace_in(delivered, name, repr(estimate).encode(), repr(estimate * (1 + 1e-9)).encode())
    assert cli("verify", delivered)[0] == 3
    claim_a_mac(delivered)
    code, said = cli("verify", delivered)
    assert (code, "last digits differ" in said, "Only the text of report.html" in said) == (4, True, True)


@pytest.mark.parametrize(
    "change",
    [
        lambda manifest: manifest["digest"].update(verdict="failed"),
        lambda manifest: manifest["inputs"]["config"]["resolved"].update(confidence=0.99),
        lambda manifest: manifest["inputs"]["software"].update(regreport="0.0.1"),
        lambda manifest: manifest["outputs"].pop(TABLE),
    ],
)
def test_an_edited_manifest_differs(delivered, cli, change):
    edit_manifest(delivered, change)
    assert cli("verify", delivered)[0] == 3


def test_a_file_that_was_added_to_the_run_differs(delivered, cli):
    forge(delivered, "tables/extra.csv", b"name,estimate\n")
    assert cli("verify", delivered)[0] == 3


def test_a_pdf_is_compared_by_its_bytes_and_else_by_its_text(delivered, cli):
    def resaved(pages):
        writer, output = pypdf.PdfWriter(), io.BytesIO()
        for page in pages:
            writer.add_page(page)
        writer.write(output)
        forge(run, "report.pdf", output.getvalue())
        return cli("verify", run)[0]

    run = delivered.with_name("pdf")
    pages = pypdf.PdfReader(run / "report.pdf").pages
    assert [cli("verify", run)[0], resaved(pages), resaved(pages[1:])] == [0, 4, 3]


@pytest.fixture
def two_months(run, tmp_path):
    for seed in (0, 1):
        run(linear(40, seed), "", "--formats", "")
    return kept_runs(tmp_path)


def test_a_baseline_is_checked_when_it_is_at_hand(two_months, cli):
    first, second = two_months
    assert cli("verify", second)[0] == 0
    original = (first / "results.json").read_bytes()
    results = json.loads(original)
    results["model"]["coefficients"][1]["estimate"] += 1
    forge(first, "results.json", json.dumps(results).encode())
    assert cli("verify", second)[0] == 3
    shutil.rmtree(first)
    code, said = cli("verify", second)
    assert (code, "is not at hand" in said) == (4, True)


def test_the_run_id_depends_on_the_content_of_the_baseline(two_months, run, cli, tmp_path):
    first, second = two_months
    results = read(first / "results.json")
    results["model"]["r_squared"] = 0.5
    forge(first, "results.json", json.dumps(results).encode())
    original = read(second / "manifest.json")["run_id"]
    moved = second.rename(tmp_path / "second")
    run(linear(40, 1), "", "--formats", "")
    assert read(kept_runs(tmp_path)[-1] / "manifest.json")["run_id"] != original

    shutil.rmtree(tmp_path / "reports")
    edit_manifest(moved, lambda manifest: manifest["inputs"]["baseline"]["state"]["model"].update(r_squared=0.5))
    assert cli("verify", moved)[0] == 3
