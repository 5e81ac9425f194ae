"""Ordinary accidents that must not let a gate pass."""

import numpy as np
import pandas as pd
import pytest
from support import analyse, linear, project, results

from regreport import Refusal

SHIFT = "gates: {max_coefficient_shift: 5}"


def steeper(seed=1):
    return linear(seed=seed).assign(y=lambda table: table.y + table.a)


def with_a_first_level(table):
    return table.assign(g=["a", *table.g[1:]], y=table.y + 6 * (table.index == 0))


def test_a_new_reference_level_hides_no_slope_and_invents_no_shift(run):
    months = [linear(), with_a_first_level(linear(seed=1)), steeper(2)]
    assert [run(month, SHIFT)[0] for month in months] == [0, 0, 3]


@pytest.mark.parametrize("gate", ["max_drift: 0.25", "min_coverage: 0.8", "fail_on: [unit_change]"])
def test_a_header_in_capitals_changes_nothing(run, gate):
    months = [linear(), linear(seed=1).rename(columns=str.upper), linear(seed=2).assign(b=lambda table: 100 * table.b)]
    assert [run(month, f"gates: {{{gate}}}")[0] for month in months] == [0, 0, 3]


def test_a_column_that_turns_to_text_has_drifted(run):
    run(linear().assign(g=np.resize([1, 2, 3], 200)), "gates: {max_drift: 0.25}")
    code, said = run(linear(seed=1), "gates: {max_drift: 0.25}")
    assert (code, "g held numbers in the last run, and now holds text" in said) == (3, True)


def test_a_new_export_of_the_same_rows_fails_again(run):
    months = [linear(), steeper(), steeper()[::-1].assign(exported="06:05"), steeper(2)]
    assert [run(month, SHIFT)[0] for month in months] == [0, 3, 3, 3]


def test_gates_do_not_lapse_with_a_damaged_history(run, tmp_path):
    run(linear(), SHIFT)
    next(tmp_path.rglob("results.json")).unlink()
    assert [run(steeper(), more)[0] for more in (SHIFT, "")] == [2, 0]


def test_an_approved_run_is_neither_replaced_nor_evaded(run, tmp_path):
    pinned, approved = f"{SHIFT}\nbaseline: approved", tmp_path / "approved"
    run(linear(), "", "--out", approved)
    assert run(steeper(), pinned, "--out", approved)[0] == 2
    assert run(steeper(), f"{pinned}\nintercept: false")[0] == 3
    assert run(steeper().assign(site="x"), f"{pinned}\nby: site")[0] == 2


def test_a_gate_that_could_never_fail_is_refused():
    with pytest.raises(Refusal, match="never raised without `id`"):
        results(linear(), gates={"fail_on": ["duplicate_id"]})


def test_any_number_of_outliers_can_be_waived_by_name():
    table = linear().assign(y=lambda table: table.y + 12 * (table.index < 5))
    waivers = [{"finding": "outlier", "subject": row, "reason": "Checked", "until": "2999-01-01"} for row in "12345"]
    verdicts = [results(table, gates={"fail_on": ["outlier"]}, accept=waivers[:most])["verdict"] for most in (1, 4, 5)]
    assert [verdict == "failed" for verdict in verdicts] == [True, True, False]


def test_a_group_outside_the_filter_is_no_failure():
    found = results(linear(), ["a", "b"], by="g", where='g != "r"', gates={"min_rows": 30})
    assert (found["verdict"], [group["name"] for group in found["groups"]]) == ("sound", ["p", "q"])


def test_conditions_mean_what_was_typed():
    table = linear(48).assign(at=pd.date_range("2024-01-01", periods=48, freq="h"))
    assert results(table, ["a"], where="at <= 2024-01-01")["data"]["rows_used"] == 24
    with pytest.raises(Refusal, match="whole condition"):
        results(table, ["a"], where="b == 1 or 2")


def test_a_dataframes_run_and_an_archived_one_verify(tmp_path, cli):
    analyse(linear()).write(tmp_path / "frame", "html")
    for seed, code in ((0, 0), (1, 3)):
        linear(seed=seed).to_parquet(tmp_path / "frame.parquet")
        assert cli("verify", tmp_path / "frame", "--data", tmp_path / "frame.parquet")[0] == code

    config = project(tmp_path) / "model.yaml"
    config.write_text(config.read_text().replace("data.csv", str(tmp_path / "data.csv")))
    cli("run", config, "--out", tmp_path / "archive/run")
    (tmp_path / "data.csv").rename(tmp_path / "archive/data.csv")
    linear(seed=1).to_csv(tmp_path / "data.csv", index=False)
    assert cli("verify", tmp_path / "archive/run")[0] == 0
