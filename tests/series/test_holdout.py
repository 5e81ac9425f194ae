"""Held-out rows: they decide nothing, and are scored and totalled as the formulas say."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import analyse, by, finding, linear, results, words

MONTHS = pd.date_range("2020-01-31 23:00", periods=48, freq="ME", tz="America/New_York")
TABLE = linear(48).assign(t=MONTHS)
LATER = {"time": "t", "holdout": "t >= 2023-01-01"}


def by_formula(fitted, later, response=lambda table: table.y):
    """Each later row's miss, and the half-width of the interval of their sum."""
    x, new = (np.column_stack([np.ones(len(own)), own.a, own.b]) for own in (fitted, later))
    beta, (rss,), *_ = np.linalg.lstsq(x, response(fitted))
    sums, df = new.sum(axis=0), len(x) - 3
    variance = rss / df * (len(new) + sums @ np.linalg.solve(x.T @ x, sums))
    return response(later).to_numpy() - new @ beta, stats.t.ppf(0.975, df) * np.sqrt(variance)


@pytest.fixture(scope="module")
def shifted():
    table = TABLE.assign(y=TABLE.y - 3 * (TABLE.index >= 36)).drop(40)
    return table, analyse(table, ["a", "b"], breakdown=["g"], **LATER)


def test_each_running_total_has_its_own_interval(shifted):
    table, result = shifted
    shown = result.tables["holdout"]
    for months in (1, 5, 11):
        misses, reach = by_formula(table[:36], table[36 : 36 + months])
        assert shown.iloc[months - 1, -3:].tolist() == pytest.approx(misses.sum() + np.array([0, -reach, reach]))
    assert result.to_dict()["holdout"]["total"]["upper"] == pytest.approx(misses.sum() + reach)


def test_periods_are_those_of_their_own_zone_and_an_absent_one_is_told(shifted):
    result = shifted[1]
    assert result.tables["holdout"].Period.tolist()[3:5] == ["2023-04", "2023-06"]
    first = result._run.report.summary.effects[0]
    assert first.startswith("Over 11 held-out rows (2023-01 to 2023-12)")
    assert "below the prediction. This leaves out 1 month with no usable row." in first


def test_a_breakdown_scores_each_level(shifted):
    table, result = shifted
    misses = pd.Series(by_formula(table[:36], table[36:])[0]).groupby(table.g[36:].to_numpy())
    levels = by(result.to_dict()["breakdown"][0]["levels"])
    assert {name: own["bias"] for name, own in levels.items()} == pytest.approx(misses.mean().to_dict())
    assert {name: own["rows"] for name, own in levels.items()} == misses.size().to_dict()


def test_with_no_holdout_a_breakdown_leaves_each_row_out():
    misses = [by_formula(TABLE.drop(row), TABLE.loc[[row]])[0][0] for row in TABLE.index[TABLE.g == "q"]]
    levels = by(results(TABLE, ["a", "b"], breakdown=["g"])["breakdown"][0]["levels"])
    assert levels["q"]["rmse"] == pytest.approx(np.sqrt(np.mean(np.square(misses))))


def test_a_shift_is_the_answer_to_explain_and_a_fault_to_predict(shifted):
    table, result = shifted
    assert finding(result.to_dict(), "forecast") is None
    assert finding(results(table, ["a", "b"], goal="predict", **LATER), "forecast")["severity"] == "serious"


def test_one_row_is_enough_and_a_log_is_stated_in_per_cent():
    result = analyse(TABLE[:37], ["a", "b"], "log(y)", **LATER)
    (miss,), reach = by_formula(TABLE[:36], TABLE[36:37], lambda table: np.log(table.y))
    assert result.to_dict()["holdout"]["median_ratio"] == pytest.approx(np.exp(-miss))
    low, high = (f"{100 * np.expm1(miss + own):.0f}%".replace("-", "−") for own in (-reach, reach))
    assert f"(95% CI {low} to {high})" in result._run.report.summary.effects[0]


def test_held_out_rows_play_no_part_in_the_fit_or_any_search():
    table = TABLE.assign(y=np.exp(TABLE.y / 5), spare=np.sin(TABLE.a))
    wild = table.copy()
    wild.loc[36:, ["a", "b", "y", "spare"]] *= np.random.default_rng(1).uniform(-50, 50, (12, 4))
    wild.loc[40:, "g"] = "new"
    first, second = (results(own, ["a", "spline(b, 2)", "g"], **LATER) for own in (table, wild))
    for found in (first, second):
        del found["data"]["sha256"]
        found["findings"] = [own for own in found["findings"] if own["subject"] != "holdout"]
    assert any(own["yaml"] for own in first["findings"])
    assert [key for key in first if first[key] != second[key]] == ["holdout"]


def test_held_out_periods_among_the_others_are_no_gaps():
    result = analyse(TABLE.drop(5), ["a", "b"], time="t", holdout="year(t) == 2021")
    assert finding(result.to_dict(), "gaps")["message"] == "1 period has no fitted row: 2020-06."
    assert "Right of the rule" not in words(result)
