"""Page one and the findings must agree with the tables behind them."""

import re

import numpy as np
import pandas as pd
import pytest
from support import ROOT, analyse, by, estimates, example, finding, linear, results, words


def page_one(*args, **config):
    return " ".join(analyse(*args, **config)._run.report.summary.effects)


def levels(means, sizes):
    names = np.repeat(list("abcdefghijkl")[: len(means)], sizes)
    return pd.DataFrame({"g": names, "y": np.repeat(means, sizes) + np.resize([-1.0, 1.0], len(names))})


def test_levels_that_differ_are_shown_though_none_differs_from_the_reference():
    assert "1.00 higher where g is b than where it is c " in page_one(levels([0, 0.5, -0.5], [6, 30, 30]))


def test_a_level_of_a_handful_of_rows_is_never_the_headline():
    assert "1.00 lower where g is c than where it is b " in page_one(levels([9, 0.5, -0.5], [4, 30, 30]))
    assert "too few rows" in page_one(levels([9, 0.5], [2, 30]))


def test_one_pair_among_many_alike_levels_is_not_called_an_effect():
    table = levels([0, 0.75, *[0.375] * 10], 20)
    assert estimates(results(table), "p")["g[b]"] < 0.05
    assert "levels of g do not differ clearly" in page_one(table)


def test_an_interaction_is_named():
    table = linear().assign(y=lambda table: table.y + table.a * (table.g == "r"))
    said = page_one(table, ["a", "b", "g", "a:g"])
    assert "The effect of a varies with g" in said
    assert all(re.search(rf"in a goes with a rise of ({slope})", said) for slope in (r"1\.9|2\.0", r"2\.9|3\.0"))
    assert "varies" not in page_one(linear(), ["a", "b", "g", "a:g"])


def test_a_u_shape_is_told_from_its_turning_point():
    table = linear(noise=0.1).assign(y=lambda table: table.y - 2 * table.a + (table.a - 5) ** 2)
    assert "5, where the curve turns," in page_one(table, ["a", "a^2", "b", "g"])


def test_a_copied_column_is_not_said_to_add_nothing():
    said = words(analyse(linear().assign(twice=lambda table: 2 * table.a), ["a", "twice", "b"]))
    assert "increase of 1 in a goes with a rise" in said
    assert "cannot separate the effect of twice" in said
    assert "only b" not in said


def test_figures_that_are_turned_back_name_their_column():
    table = linear()
    table.loc[7, "y"] += 12
    report = analyse(table, response="y/1000")._run.report
    assert "error in y" in report.summary.figures[-1][0]
    assert "row 8: its y is" in report.summary.findings[0].message


def test_a_currency_sign_stands_first():
    said = page_one(linear(noise=0.01), columns={"y": {"unit": "$"}, "a": {"unit": "€"}})
    assert "each extra €1 of a goes with a rise of $" in said


def test_robust_errors_are_said_to_keep_every_result_only_if_they_do():
    kinds = set()
    for seed in range(40):
        table = linear(100, seed, noise=0)
        table["y"] = 0.3 * table.a + np.exp(table.b - 4.5) * np.random.default_rng(seed).normal(size=100)
        plain, robust = (results(table, ["a", "b"], errors=errors) for errors in ("classical", "hc3"))
        if raised := next((own for own in plain["findings"] if "HC3" in own["message"]), None):
            flips = any((estimates(plain, "p")[name] < 0.05) != (estimates(robust, "p")[name] < 0.05) for name in "ab")
            kinds.add((flips, "keeps its result" in raised["message"]))
    assert kinds == {(True, False), (False, True)}


def test_newey_west_is_not_said_to_cure_random_walks():
    walks = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 2)).cumsum(axis=0), columns=["x", "y"])
    found = results(walks.assign(t=range(100)), ["x"], time="t", errors={"hac": 4})
    assert (found["verdict"], found["findings"][0]["code"]) == ("review", "common_trend")
    assert "response: diff(y)" in found["findings"][0]["yaml"]


def test_clustered_errors_of_the_clusters_own_levels_stay_off_page_one():
    table = linear(600).assign(g=[f"s{at % 30}" for at in range(600)])
    found = results(table, ["a", "g"], errors={"cluster": "g"})
    assert (finding(found, "few_clusters")["subject"], found["verdict"]) == ("g", "sound")
    assert " g " not in page_one(table, ["a", "g"], errors={"cluster": "g"})
    assert results(linear(), ["a"], errors={"cluster": "g"})["verdict"] == "review"


def test_one_wild_row_is_one_serious_finding():
    table = linear(100)
    table.loc[0, "a"] = 40
    assert [each["code"] for each in results(table)["findings"] if each["severity"] == "serious"] == ["outlier"]


def test_two_rows_that_hide_each_other_are_found():
    x = np.append(np.linspace(0, 1, 30), [2.2, 2.0])
    table = pd.DataFrame({"x": x, "y": np.append(2 * x[:30] + np.resize([-0.6, 0.6], 30), [1.9, 1.9])})
    slope = np.polyfit(x[:30], table.y[:30], 1)[0]
    (pair,) = (each for each in results(table)["influence"]["deletions"] if len(each["ids"]) == 2)
    assert (sorted(pair["ids"]), by(pair["changes"])["x"]["after"]) == (["31", "32"], pytest.approx(slope))


def test_a_transform_is_judged_by_its_likelihood_and_not_by_the_raw_error():
    chicks = pd.read_csv(ROOT / "tests/reference/public/chickweight/data.csv").astype({"Diet": "category"})
    found = results(chicks, ["Time", "Diet"], "weight")
    assert found["transforms"]["evidence"]["trial"]["loo_rmse"] > found["model"]["loo_rmse"]
    assert found["transforms"]["suggested"]["response"] != "weight"


def test_a_default_weight_far_from_the_datas_is_pointed_out():
    table, row = linear().assign(w=lambda table: 1000 * table.b), {"a": 4, "b": 5, "g": "p"}
    assert "too wide" in finding(results(table, weights="w", predict=[row]), "extrapolation")["message"]
    assert not finding(results(table, weights="w", predict=[row | {"w": 5000}]), "extrapolation")


def test_a_slope_that_rests_on_one_row_is_serious_but_a_flag_for_that_row_is_not():
    table = linear(30).assign(flag=[1] + [0] * 29, dose=[19] + [8] * 29)
    severities = [finding(results(table, ["a", "b", name]), "leverage")["severity"] for name in ("dose", "flag")]
    assert severities == ["serious", "caution"]


def test_a_wild_row_does_not_hide_its_own_pull_behind_the_errors_that_it_widens():
    x = np.arange(4.0, 15)
    table = pd.DataFrame({"x": x, "y": 4 + 0.345 * x + 4.2 * (x == 13) + np.resize([-0.003, 0.003], 11)})
    assert "the x coefficient shrinks" in finding(results(table), "outlier")["message"]


def test_a_missing_intercept_is_tried():
    assert finding(results(linear(), ["a", "b"], intercept=False), "intercept")["severity"] == "serious"
    through_zero = linear().assign(y=lambda table: table.y - 10 - (table.g == "q"))
    assert not finding(results(through_zero, ["a", "b"], intercept=False), "intercept")


def test_a_term_that_the_others_cannot_stand_in_for_is_not_advised_away():
    rng = np.random.default_rng(0)
    table = linear().assign(c=lambda table: table.a + rng.normal(0, 0.3, 200))
    assert finding(results(table, ["a", "b", "c"]), "collinearity")["yaml"]
    assert not finding(results(table.assign(y=table.y - 2 * table.a + 5 * (table.c - table.a))), "collinearity")["yaml"]


def test_neither_a_muted_model_nor_merged_levels_is_recommended():
    noise = linear(24).assign(y=np.random.default_rng(3).normal(size=24), g=np.resize(list("abcdef"), 24))
    compared = results(noise, ["a", "b", "g"], keep=["a", "b", "g"])["comparison"]
    errors = {model["name"]: model["error"] for model in compared["models"]}
    assert (errors["Ridge"] < 0.95 * errors["Declared"], compared["recommended"]) == (True, "Declared")


def test_a_few_chance_replicates_do_not_judge_the_fit():
    table = linear(200)
    twins = pd.concat([table, table[:5].assign(y=table.y[:5] + 0.01)])
    assert by(results(twins)["checks"])["lack_of_fit"]["status"] == "not assessed"


def test_robust_errors_do_not_mend_intervals_for_one_row():
    found = results(example("mtcars"), ["wt"], "1/mpg", errors="hc3", predict=[{"wt": 2}])
    assert "interval around a prediction" in finding(found, "heteroskedasticity")["message"]
