"""The user's criteria and hypotheses, and decisions that name a group."""

import numpy as np
import pytest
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
    assert result._run.report.summary.tables[0].rows[0][0] == "rows > 30"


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
