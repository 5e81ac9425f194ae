"""release-0.1.0 holds two runs that regreport 0.1.0 wrote, of `linear(40)` with the seeds 1 and 2."""

import shutil
from pathlib import Path

import pytest
from audit.folder_edits import forge, read
from support import linear

from regreport.archive.manifest import software


@pytest.fixture
def runs(tmp_path, monkeypatch):
    monkeypatch.setitem(software(), "regreport", "99.0")
    shutil.copytree(Path(__file__).with_name("release-0.1.0"), tmp_path, dirs_exist_ok=True)
    return sorted(tmp_path.glob("runs/sales/2*"))


def test_its_last_run_is_the_baseline_and_the_index_lists_them(runs, cli, tmp_path):
    table = linear(40, seed=3)
    table.assign(y=table.y + 3 * table.a).to_csv(tmp_path / "sales.csv", index=False)
    assert cli("run", tmp_path / "sales.yaml")[0] == 3
    new = max(tmp_path.glob("runs/sales/2*"))
    assert read(new / "results.json")["changes"]["baseline"] == read(runs[1] / "manifest.json")["run_id"]
    assert cli("verify", new)[0] == 0
    assert "3 runs so far" in (new.parent / "index.html").read_text("utf-8")


def test_its_runs_can_be_compared_and_approved(runs, cli):
    code, said = cli("diff", *runs)
    assert (code, "the data changed" in said, "Rows: 40, now 40" in said) == (0, True, True)
    assert cli("approve", runs[0], "--name", "Reviewer", "--reason", "Read")[0] == 0


def test_verify_recomputes_its_model_and_says_what_it_could_not_check(runs, cli):
    code, said = cli("verify", runs[1])
    assert code == 4, said
    expected = ["declared model were recomputed", "advice and the documents could not", "recorded baseline is that of"]
    assert [text for text in expected if text not in said] == []


@pytest.mark.parametrize("key", [b'"sigma": ', b'"rows_used": '])
def test_verify_finds_a_forged_number_in_it(runs, cli, key):
    forge(runs[1], "results.json", (runs[1] / "results.json").read_bytes().replace(key, key + b"1"))
    assert cli("verify", runs[1])[0] == 3
