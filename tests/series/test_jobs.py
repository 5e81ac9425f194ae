"""The examples of scheduled reports, run and verified as their owners would."""

import json
import runpy

import pandas as pd
import pytest
from support import ROOT, example


def test_the_script_gives_the_bundled_data(tmp_path):
    runpy.run_path(str(ROOT / "examples/simulate.py"))["write"](tmp_path)
    made = {path.stem: pd.read_csv(path) for path in tmp_path.iterdir()}
    assert {name: table.equals(example(name)) for name, table in made.items()} == dict.fromkeys(
        ["energy", "stress", "stress-scenarios", "hedges"], True
    )


def test_a_saving_is_verified_month_by_month_on_a_growing_file(tmp_path, cli):
    cli("example", "energy", tmp_path)
    for rows in (37, 38, 39, 48):
        example("energy")[:rows].to_csv(tmp_path / "energy.csv", index=False)
        code, said = cli("run", tmp_path / "energy.yaml", "--formats", "")
        assert (code, said[:6]) == (0, "Sound."), said
    runs = [json.loads(path.read_text("utf-8")) for path in tmp_path.glob("reports/energy/*/results.json")]
    runs.sort(key=lambda found: found["holdout"]["rows"])
    assert [found["holdout"]["rows"] for found in runs] == [1, 2, 3, 12]
    assert all(found["model"] == runs[0]["model"] for found in runs)
    for total in (found["holdout"]["total"] for found in runs):
        assert total["lower"] < total["actual"] * (1 - 1 / 0.93) < total["upper"] < 0


@pytest.mark.parametrize("by", ["", "by: book"])
def test_a_run_with_a_window_held_out_rows_and_scenarios_verifies(by, tmp_path, cli):
    cli("example", "stress", tmp_path)
    config, paths = tmp_path / "stress.yaml", tmp_path / "stress-scenarios.csv"
    config.write_text(f"{config.read_text('utf-8')}window: 7 years\n{by}\n", "utf-8")
    rows = example("stress-scenarios").assign(note="draft").replace({"growth": {3: None}})
    if by:
        rows = rows.assign(book=["a"] * 8 + ["b"] * 16)
        pd.concat([example("stress").assign(book=own) for own in "ab"]).to_csv(tmp_path / "stress.csv", index=False)
    rows.to_csv(paths, index=False)
    assert cli("run", config, "--as-of", "2024-12-31", "--out", tmp_path / "run", "--formats", "csv")[0] in (0, 3)
    paths.unlink()
    code, said = cli("verify", tmp_path / "run")
    assert (code, "agrees exactly" in said) == (0, True), said


def test_a_run_never_replaces_its_scenarios(tmp_path, cli):
    cli("example", "stress", tmp_path)
    (tmp_path / "run/tables").mkdir(parents=True)
    (tmp_path / "stress-scenarios.csv").rename(tmp_path / "run/tables/predictions.csv")
    config = tmp_path / "stress.yaml"
    config.write_text(config.read_text("utf-8").replace("stress-scenarios", "run/tables/predictions"), "utf-8")
    code, said = cli("run", config, "--out", tmp_path / "run", "--formats", "csv")
    assert (code, "is an input" in said) == (2, True), said
