"""The user's criteria and hypotheses, and decisions that name a group."""

import numpy as np
import pytest
from scipy import stats
from support import analyse, by, example, finding, linear, results

from regreport import Refusal

TABLE = linear(30)


def test_each_criterion_is_a_gate_on_its_own_statistic():
    x = np.column_stack([np.ones(30), TABLE.a, TABLE.b])
    beta, (rss,), *_ = np.linalg.lstsq(x, TABLE.y)
    sigma = np.sqrt(rss / 27)
    error = sigma * np.sqrt(np.linalg.inv(x.T @ x)[1, 1])
    wanted = {
        "rows >= 30": (30, "pass"),
        "rows > 30": (30, "fail"),
        "1.5 <= coef(a) <= 2.5": (beta[1], "pass"),
        "coef(b) > 0 or se(a) > 5": (beta[2], "fail"),
        "se(a) < 1": (error, "pass"),
        "abs(t(a)) < 2": (beta[1] / error, "fail"),
        "vif(a) < 5": (1 / (1 - TABLE.a.corr(TABLE.b) ** 2), "pass"),
        "r_squared > 0.999": (1 - rss / 29 / TABLE.y.var(), "fail"),
        "cv_rmse <= 0.25": (sigma / TABLE.y.mean(), "pass"),
    }
    result = analyse(TABLE, ["a", "b"], gates={"require": list(wanted)})
    found = {gate["limit"]: (pytest.approx(gate["value"]), gate["status"]) for gate in result.to_dict()["gates"]}
    assert (found, result.verdict) == (wanted, "failed")
    assert result._run.report.summary.tables[0].rows[0][0] == "The number of rows is above 30"


@pytest.mark.parametrize(
    ("criterion", "asked"),
    [
        ("-1.25 <= coef(a) <= 2.5", "The coefficient of a is from −1.25 to 2.5"),
        ("coef(a) < 3 and coef(a) >= 1", "The coefficient of a is at least 1 and below 3"),
        ("0.8 <= r_squared", "R² is at least 0.8"),
        ("1 / 20 > p(b)", "The p-value of b is below 0.05"),
        ("coef(a) > 0 and coef(b) < 0", None),
        ("coef(a) > 0 and coef(a) > 1", None),
        ("coef(a) < 0 or coef(a) > 1", None),
        ("abs(t(a)) > 2", None),
        ("not rows < 5", None),
    ],
)
def test_page_one_words_a_criterion_that_only_sets_limits_and_quotes_any_other(criterion, asked):
    (table,) = analyse(TABLE, ["a", "b"], gates={"require": [criterion]})._run.report.summary.tables
    assert table.rows[0][0] == (asked or criterion)


@pytest.mark.parametrize(
    ("floor", "status", "words"),
    [(-3, "pass", "CI"), (-1, "pass", "spans a limit"), (1, "fail", "narrow miss"), (3, "fail", "clear miss")],
)
def test_a_criterion_on_a_coefficient_says_whether_its_interval_could_change_the_result(floor, status, words):
    line = stats.linregress(TABLE.a, TABLE.y)
    limit = round(float(line.slope + floor * line.stderr), 6)
    (gate,) = results(TABLE, ["a"], gates={"require": [f"coef(a) >= {limit}"]})["gates"]
    assert (gate["status"], gate["is_close"], gate["bounds"]) == (status, abs(floor) < 2, {"a": [limit]})
    assert words in gate["message"]


def test_a_criterion_on_an_undefined_figure_is_not_met():
    found = results(TABLE, ["a"], "log(y)", gates={"require": ["cv_rmse < 9", "not cv_rmse > 9"]})
    assert [gate["status"] for gate in found["gates"]] == ["fail", "fail"]


@pytest.mark.parametrize(
    ("criterion", "refusal"),
    [
        ("r_square > 0.5", "no statistic 'r_square'.*r_squared"),
        ("coef(b) > 0", "no coefficient 'b'"),
        ("vif(b) < 5", "no term 'b'"),
        ("r_squared", "must compare a statistic with a limit"),
        ("1 < 2", "must compare a statistic with a limit"),
        ("holdout_rmse < 2", "without `holdout`"),
    ],
)
def test_a_criterion_that_cannot_be_judged_is_refused(criterion, refusal):
    with pytest.raises(Refusal, match=refusal):
        analyse(TABLE, ["a"], gates={"require": [criterion]})


def test_a_hypothesis_is_contradicted_only_if_its_opposite_is_supported():
    slope = np.polyfit(TABLE.a, TABLE.y, 1)[0]
    found = results(TABLE, ["a"], hypotheses=["a > 1", "a < 1", f"a > {slope + 0.01}"])
    assert [own["result"] for own in found["hypotheses"]] == ["supported", "contradicted", "not shown"]


def test_an_exclusion_or_a_waiver_holds_only_in_the_group_that_it_names():
    table = example("hedges").query("hedge <= 'H02' and month < '2022-09'")
    table = table.assign(swap=table.swap + 900 * (table.month == "2021-05-31"))
    waiver = {"finding": "outlier", "reason": "Known", "until": "2999-01-01", "group": "H02"}
    exclusion = {"id": "2021-09-30", "reason": "Restated", "group": "H01"}
    result = analyse(table, ["item"], "swap", by="hedge", id="month", exclude=[exclusion], accept=[waiver])
    assert {name: own["rows_used"] for name, own in by(result.to_dict()["groups"]).items()} == {"H01": 19, "H02": 20}
    assert [finding(own.to_dict(), "outlier")["accepted"] for own in result.groups.values()] == [None, "Known"]
