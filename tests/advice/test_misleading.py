"""Ways in which regression output commonly misleads."""

import numpy as np
import pandas as pd
import pytest
from support import analyse, by, estimates, example, finding, linear, results, words

from regreport import Refusal


def test_a_category_is_judged_whole():
    levels = np.repeat(["a", "b", "c"], [4, 30, 30])
    table = pd.DataFrame(
        {
            "g": levels,
            "y": np.tile([-1.0, 1.0], 32) + 0.5 * (levels == "b") - 0.5 * (levels == "c"),
            "x": np.arange(64) // 2 % 3,
        }
    )
    result = analyse(table)
    found = result.to_dict()
    assert min(estimates(found, "p")[name] for name in ("g[b]", "g[c]")) > 0.2
    assert by(found["model"]["term_tests"], "term")["g"]["p"] < 0.005
    assert "only g adds clearly" in words(result)


def test_models_are_compared_on_the_same_rows_and_scale():
    table = linear().assign(c=lambda table: table.b.where(table.index > 19) ** 2)
    result = analyse(
        table, ["a", "b"], models={"logged": {"response": "log(y)"}, "more": {"predictors": ["a", "b", "c"]}}
    )
    found, shown = result.to_dict(), result.tables["models"].set_index("Model")
    assert found["data"]["rows_used"] == 180
    assert shown.loc["logged", ["R²", "AIC"]].isna().all()
    assert 1 < by(found["models"])["logged"]["loo_rmse"] / found["model"]["loo_rmse"] < 1.5
    with pytest.raises(Refusal, match="cannot be compared"):
        results(table, ["a"], models={"other": {"response": "b"}})


def test_a_sorted_file_is_not_autocorrelated():
    table = linear(noise=3).sort_values("y").assign(t=range(200))
    assert by(results(table, ["a"])["checks"])["breusch_godfrey"]["status"] == "not assessed"
    assert finding(results(table, ["a"], time="t"), "autocorrelation")


def test_powers_of_one_column_are_one_group():
    found = results(linear(), ["a", "a^2", "a^3", "b"], gates={"max_vif": 5})
    assert max(row["vif"] for row in found["collinearity"]["terms"]) > 400
    assert (found["collinearity"]["dropped"], finding(found, "collinearity"), found["verdict"]) == ([], None, "sound")
    assert "once centred" in finding(found, "uncentred_powers")["message"]


def test_a_large_condition_number_alone_is_no_collinearity():
    found = results(linear().assign(a=lambda table: table.a * 1e6, b=lambda table: table.b + 273))
    assert found["collinearity"]["belsley"][0]["condition_index"] > 100
    assert not finding(found, "collinearity")


def test_outliers_allow_for_the_number_of_rows():
    table = linear(546)
    assert (analyse(table).rows.studentized.abs() > 2).sum() > 15
    assert results(table)["influence"]["outliers"] == 0
    table.loc[99, "y"] += 12
    assert [each["subject"] for each in results(table)["findings"] if each["code"] == "outlier"] == ["100"]


def test_a_bad_row_does_not_hide_uneven_errors():
    found = results(example("hills"), ["dist", "climb"], "time", id="race")
    assert by(found["checks"])["breusch_pagan"]["status"] == "pass"
    assert "uneven spread" in finding(found, "outlier")["message"]


@pytest.mark.parametrize("column", ["y", "a"])
def test_a_bad_row_invents_no_transform(column):
    for seed in range(8):
        table = linear(60, seed)
        table.loc[table[column].idxmax(), column] *= 10
        assert results(table)["transforms"]["suggested"] is None


def test_the_choice_of_term_to_drop_changes_the_others_meaning():
    result = analyse(example("glass"), response="RI", ignore=["type"])
    swing = by(result.to_dict()["collinearity"]["swings"])["Na"]
    assert (swing["low_without"], round(swing["low"], 2), swing["high_without"], round(swing["high"], 2)) == (
        "Mg",
        -0.37,
        "Si",
        1.24,
    )
    assert "Na is −0.37 without Mg, and 1.2 without Si" in words(result)


def test_a_ridge_minimum_at_either_end_is_said():
    assert "least with no shrinkage at all" in words(analyse(example("hills"), ["dist", "climb"], "time"))
    unrelated = pd.DataFrame({"x": [1, 2, 3, 4] * 5, "y": [5, 1, 1, 5.1] * 5})
    assert "keeps falling" in words(analyse(unrelated))


def test_selection_shows_how_unstable_it_is():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(60, 8))).add_prefix("x")
    result = analyse(table.assign(y=0.25 * table.sum(axis=1) + rng.normal(size=60)))
    assert result.to_dict()["selection"]["distinct_models"] > 20
    assert "P-values computed after such a choice are optimistic" in words(result)


def test_a_trend_with_a_high_r_squared_fails_ahead():
    t = np.arange(120.0)
    noise = np.random.default_rng(0).normal(size=120)
    found = results(
        pd.DataFrame({"t": t, "x": t + 5, "y": 3 * t + 0.004 * np.maximum(t - 60, 0) ** 2 + 0.5 * noise}),
        ["x"],
        time="t",
    )
    assert found["model"]["r_squared"] > 0.999
    assert found["forecast"]["coverage"] < 0.3
    assert found["forecast"]["extrapolated"] == 1
    assert found["verdict"] == "review"
    assert finding(found, "forecast")["cause"] == found["findings"][0]["code"]
