import gc
import json
import os
import pty
import subprocess
import sys

import pytest
from support import COMMAND, ROOT, analyse, command, example, linear, project

import regreport


def test_help_imports_no_numerical_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "regreport", "--help"], capture_output=True, text=True
    )
    assert "verify" in done.stdout
    assert not any(name in done.stderr for name in ("numpy", "pyarrow", "scipy", "pandas", "matplotlib"))


def test_version(cli):
    assert cli("--version") == (0, f"regreport {regreport.__version__}\n")


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "configs").glob("*.yaml")))
def test_each_example_is_listed_and_runs(name, tmp_path, cli):
    assert name in cli("example")[1]
    assert cli("example", name, tmp_path)[0] == 0
    assert cli("run", tmp_path / f"{name}.yaml", "--formats", "html")[0] == (3 if name == "hedges" else 0)
    (page,) = tmp_path.glob(f"reports/{name}/*/report.html")
    assert (
        json.loads(page.with_name("results.json").read_text("utf-8"))
        == regreport.analyze(tmp_path / f"{name}.yaml").to_dict()
    )


def test_page_one_of_the_hills(tmp_path, cli):
    said = cli("run", ROOT / "configs/hills.yaml", "--out", tmp_path, "--formats", "")[1]
    lines = [line for line in said.splitlines() if not line.startswith(" ")]
    assert lines[0].startswith("Review needed.")
    assert "Knock Hill: it lies 65.1 minutes above" in said
    assert "from 16.7 to 13.1 minutes" in said


def test_init_and_example_overwrite_nothing(tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example("hills").to_csv("hills.csv", index=False)
    assert cli("init", "hills.csv", "--response", "time")[0] == 0
    assert cli("check", "hills.yaml")[1].startswith(
        "hills.yaml is valid. It models time on dist and climb. 35 of the 35"
    )
    before = (tmp_path / "hills.yaml").read_bytes()
    assert [cli("init", "hills.csv", "--response", "dist")[0], cli("example", "hills")[0]] == [2, 2]
    assert (tmp_path / "hills.yaml").read_bytes() == before


@pytest.mark.parametrize("verb", ["run", "check"])
@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ("weights: bb", "model.yaml, line 5, weights: the data has no column 'bb'. Did you mean 'b'?"),
        ("where: a > 99", "Too few rows"),
        ("baseline: gone", "not a run's folder"),
    ],
)
def test_a_refusal_is_short_and_writes_nothing(verb, more, cause, tmp_path, cli):
    code, said = cli(verb, project(tmp_path, more=more) / "model.yaml")
    assert (code, cause in said, len(said.splitlines())) == (2, True, 1)
    assert not (tmp_path / "reports").exists()


def test_data_replaces_the_configs_file(tmp_path, cli):
    linear(50).to_parquet(tmp_path / "other.parquet")
    cli("run", project(tmp_path) / "model.yaml", "--data", tmp_path / "other.parquet", "--out", tmp_path / "out")
    assert json.loads((tmp_path / "out/results.json").read_text("utf-8"))["data"]["rows_read"] == 50
    assert "agrees exactly" in cli("verify", tmp_path / "out")[1]


def test_progress_shows_only_on_a_terminal(tmp_path):
    assert command("run", "model.yaml", cwd=project(tmp_path)).stderr == ""
    screen, terminal = pty.openpty()
    subprocess.run(
        [*COMMAND, "run", "model.yaml"], cwd=tmp_path, stderr=terminal, stdout=subprocess.DEVNULL, timeout=60
    )
    assert b"Reading the data" in os.read(screen, 10_000)


def test_analyze_draws_and_writes_nothing(tmp_path):
    script = (
        "import sys, regreport; regreport.analyze('model.yaml'); print({'matplotlib', 'weasyprint', "
        "'pandas'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=project(tmp_path), capture_output=True, text=True)
    assert done.stdout == "set()\n"
    assert {path.name for path in tmp_path.iterdir()} == {"model.yaml", "data.csv"}


def test_a_result_has_tables_and_shows_in_a_notebook():
    result = analyse(linear(), title="<b>Mine</b>")
    assert (
        result.coefficients.loc["a", "estimate"]
        == result.tables["coefficients"].set_index("Coefficient").loc["a", "Estimate"]
    )
    assert result.rows.leverage.sum() == pytest.approx(5)
    assert result._repr_html_().startswith("<iframe")
    assert "<b>" not in result._repr_html_()
    assert repr(result).startswith("Sound.")


def test_spooled_rows_go_with_the_result(tmp_path, monkeypatch):
    from regreport.run import compute

    monkeypatch.setattr("regreport.api.spool_for", lambda file: compute.Spool(tmp_path, on_disk=True))
    result = analyse(linear())
    assert len(result.rows) == 200
    assert list(tmp_path.iterdir())
    del result
    gc.collect()
    assert not list(tmp_path.iterdir())
