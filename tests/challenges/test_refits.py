"""What each challenge finds and estimates, against R, a published result or exact arithmetic."""

import numpy as np
import pandas as pd
import pytest
from challenges.tables import FROM_R, assert_agrees, challenge, least_squares, public
from scipy import stats
from support import by, finding, linear, results

from regreport.challenges.confounding import robustness_value


@pytest.mark.parametrize(
    ("package", "name", "response", "rows"),
    [
        ("robustbase", "wood", "y", [4, 6, 8, 19]),
        ("robustbase", "starsCYG", "log.light", [11, 20, 30, 34]),
        ("MASS", "phones", "calls", range(15, 22)),
    ],
)
def test_the_published_rows_that_hide_each_other_are_found(package, name, response, rows):
    """Rousseeuw and Leroy (1987): the four replaced rows, the four giants, and the years 1964 to 1970."""
    found = results(public(package, name), "all", response)
    first = found["findings"][0]
    assert (first["code"], first["severity"], first["rows"]) == ("outlier_group", "serious", list(map(str, rows)))
    refitted = by(challenge(found, "High-breakdown fit")["coefficients"])
    assert_agrees([refitted[term] for term in found["model"]["predictors"]], FROM_R[name])


def test_an_unused_column_that_reverses_an_effect_gives_the_estimate_of_lm():
    found = results(public("carData", "States"), ["dollars"], "SATM")
    omitted = finding(found, "omitted_variable")
    assert (found["verdict"], omitted["subject"], omitted["changes"]) == ("review", "percent", ["dollars"])
    assert_agrees(challenge(found, "Unused columns")["coefficients"], FROM_R["omitted"])


def test_a_shared_label_gives_the_errors_of_vcovcl():
    found = results(
        public("datasets", "ChickWeight"), ["Time", "Diet"], "weight", columns={"Diet": {"type": "category"}}
    )
    assert finding(found, "clustering")["yaml"] == "errors: {cluster: Chick}\n"
    assert_agrees(challenge(found, "Shared labels")["coefficients"], FROM_R["clustered"])


@pytest.mark.parametrize(("labels", "size"), [(60, 400), (6000, 4)], ids=["large groups", "small groups"])
def test_a_sample_of_a_large_table_gives_nearly_the_clustered_error_of_all_its_rows(labels, size):
    rng = np.random.default_rng(0)
    label, rows = rng.permutation(np.repeat(np.arange(labels), size)), labels * size
    x, e = rng.normal(size=(2, labels))[:, label] + 0.5 * rng.normal(size=(2, rows))
    y, centred = 1 + x + e, x - x.mean()
    sums = np.bincount(label, centred * (y - np.polyval(least_squares(y, x)[::-1], x)))
    exact = np.sqrt(sums @ sums * labels / (labels - 1) * (rows - 1) / (rows - 2)) / (centred @ centred)
    found = results(pd.DataFrame({"x": x, "y": y, "site": [f"s{own}" for own in label]}), ["x"])
    assert challenge(found, "Shared labels")["coefficients"][0]["std_error"] == pytest.approx(exact, rel=0.05)


def test_the_robustness_values_of_the_darfur_study():
    """Cinelli and Hazlett (2020) give 13.9% and 7.6%."""
    values = [robustness_value(4.18445, 783, critical) for critical in (0, stats.t.ppf(0.975, 782))]
    assert values == pytest.approx([0.139, 0.076], abs=0.0005)
    assert robustness_value(-4.18445, 783) == values[0]
    assert robustness_value(1.9, 783, 1.96) == 0


def test_a_confounder_as_strong_as_the_robustness_value_would_just_overturn_the_effect():
    """Explaining the share r of both, it moves t by r·√df/√(1 − r), and leaves the error as it is but for one df."""
    found = results(linear(40, noise=2), ["a", "b"], errors="hc3", focus=["b"])
    table, df = linear(40, noise=2), 37
    x, y = (own - np.polyval(least_squares(own, table.a)[::-1], table.a) for own in (table.b, table.y))
    correlation = np.corrcoef(x, y)[0, 1]
    t = abs(correlation) * np.sqrt(df / (1 - correlation**2))
    (values,) = found["robustness"]
    left = [t - share * np.sqrt(df / (1 - share)) for share in (values["to_zero"], values["to_insignificance"])]
    assert left == pytest.approx([0, stats.t.ppf(0.975, df - 1) * np.sqrt(df / (df - 1))])


@pytest.mark.parametrize(("power", "weights"), [(1, "1/x"), (2, "1/x^2")])
def test_weights_follow_the_variance_of_the_replicates(power, weights):
    x = np.repeat([1.0, 3, 10, 30, 100, 300], 6)
    y = 5 + 2 * x + 0.3 * x ** (power / 2) * np.tile([-1.5, -0.7, -0.2, 0.2, 0.7, 1.5], 6)
    found = results(pd.DataFrame({"x": x, "y": y}), ["x"])
    first = found["findings"][0]
    assert (first["code"], first["yaml"]) == ("heteroskedasticity", f"weights: {weights}\n")
    assert "replicate" in first["message"]
    w = x**-power
    error = np.sqrt(w @ (y - 5 - 2 * x) ** 2 / 34 / (w @ (x - np.average(x, weights=w)) ** 2))
    assert_agrees(challenge(found, "Weights")["coefficients"], [{"estimate": 2, "std_error": error}])


@pytest.mark.parametrize(("knot", "term"), [(15, "max(x - 15, 0)"), (-5, "max(x + 5, 0)")])
def test_a_hinge_is_suggested_with_its_knot(knot, term):
    x = np.linspace(knot - 20, knot + 20, 161)
    y = 3 - 2 * x + 2.5 * np.maximum(x - knot, 0) + np.random.default_rng(1).normal(0, 0.5, len(x))
    first = results(pd.DataFrame({"x": x, "y": y}), ["x"])["findings"][0]
    assert (first["code"], first["severity"], first["subject"]) == ("transform", "serious", term)


def test_a_predictor_with_three_values_is_tried_as_levels():
    x = np.repeat([-1, 0, 1], 12)
    y = np.repeat([-3.0, 4, 3], 12) + np.tile(stats.norm.ppf((np.arange(12) + 0.5) / 12), 3)
    found = results(pd.DataFrame({"x": x, "y": y}), ["x"])
    assert challenge(found, "Other curves")["reason"] == "With category(x)"
    assert found["verdict"] == "review"


def test_slopes_that_differ_by_half_in_one_group_are_serious():
    table = linear(120).assign(y=lambda table: table.y - (table.a - 5) * (table.g == "q"))
    first = results(table, ["a", "b", "g"])["findings"][0]
    assert (first["code"], first["severity"], first["subject"]) == ("interaction", "serious", "a:g")


def test_state_effects_are_not_scored_on_whole_states_that_they_never_saw():
    table = public("AER", "Fatalities").assign(y=lambda table: 1e4 * table.fatal / table["pop"])[
        ["y", "beertax", "state"]
    ]
    x = np.column_stack([table.beertax, pd.get_dummies(table.state)]).astype(float)
    hat = x @ np.linalg.pinv(x)
    left_out = (table.y - hat @ table.y) / (1 - np.diag(hat))
    config = {"errors": {"cluster": "state"}, "focus": ["beertax"]}
    found = results(table, ["beertax", "state"], models={"pooled": {"predictors": ["beertax"]}}, **config)["comparison"]
    assert found["method"] == "leave-one-out"
    assert by(found["models"])["Declared"]["error"] == pytest.approx(np.sqrt(np.mean(left_out**2)))
    assert found["recommended"] != "pooled"
    assert "cluster" in results(table, ["beertax"], **config)["comparison"]["method"]
