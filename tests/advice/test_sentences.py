"""Page one and the findings must agree with the tables behind them."""

import numpy as np
import pandas as pd
import pytest
from support import ROOT, analyse, by, estimates, finding, linear, results, words


def page_one(*args, **config):
    return " ".join(analyse(*args, **config)._run.report.summary.effects)


def levels(means, sizes):
    names = np.repeat(list("abcdefghijkl")[: len(means)], sizes)
    return pd.DataFrame({"g": names, "y": np.repeat(means, sizes) + np.resize([-1.0, 1.0], len(names))})


def test_levels_that_differ_are_shown_though_none_differs_from_the_reference():
    assert "from c to b goes with a rise of 1.00 " in page_one(levels([0, 0.5, -0.5], [4, 30, 30]))


def test_one_pair_among_many_alike_levels_is_not_called_an_effect():
    table = levels([0, 0.75, *[0.375] * 10], 20)
    assert estimates(results(table), "p")["g[b]"] < 0.05
    assert "levels of g do not differ clearly" in page_one(table)


def test_an_interaction_is_named():
    table = linear().assign(y=lambda table: table.y + table.a * (table.g == "r"))
    assert "The effect of a varies with g" in page_one(table, ["a", "b", "g", "a:g"])
    assert "varies" not in page_one(linear(), ["a", "b", "g", "a:g"])


def test_a_u_shape_is_told_from_its_turning_point():
    table = linear(noise=0.1).assign(y=lambda table: table.y - 2 * table.a + (table.a - 5) ** 2)
    assert "from 5, where the curve turns," in page_one(table, ["a", "a^2", "b", "g"])


def test_a_copied_column_is_not_said_to_add_nothing():
    said = words(analyse(linear().assign(twice=lambda table: 2 * table.a), ["a", "twice", "b"]))
    assert "cannot separate the effect of a and twice" in said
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
        if raised := finding(plain, "heteroskedasticity"):
            flips = any((estimates(plain, "p")[name] < 0.05) != (estimates(robust, "p")[name] < 0.05) for name in "ab")
            kinds.add((flips, "keeps its result" in raised["message"]))
    assert kinds == {(True, False), (False, True)}


def test_newey_west_is_not_said_to_cure_random_walks():
    walks = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 2)).cumsum(axis=0), columns=["x", "y"])
    found = results(walks.assign(t=range(100)), ["x"], time="t", errors={"hac": 4})
    assert (found["verdict"], "changes between periods" in finding(found, "autocorrelation")["action"]) == (
        "review",
        True,
    )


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


def test_a_transform_that_predicts_worse_and_passes_nothing_is_not_suggested():
    chicks = pd.read_csv(ROOT / "tests/reference/public/chickweight/data.csv").astype({"Diet": "category"})
    found = results(chicks, ["Time", "Diet"], "weight")
    assert found["transforms"]["rejected"]["trial"]["loo_rmse"] > found["model"]["loo_rmse"]
    assert found["transforms"]["suggested"] is None


def test_a_default_weight_far_from_the_datas_is_pointed_out():
    table, row = linear().assign(w=lambda table: 1000 * table.b), {"a": 4, "b": 5, "g": "p"}
    assert "too wide" in finding(results(table, weights="w", predict=[row]), "extrapolation")["message"]
    assert not finding(results(table, weights="w", predict=[row | {"w": 5000}]), "extrapolation")
