"""Hypotheses, predictions and effects."""

import numpy as np
import pytest
from support import analyse, by, estimates, example, finding, linear, results, words

from regreport import Refusal


def test_hypotheses_may_name_levels_powers_and_interactions():
    claims = ["g[q] = 0", "a^2 = 0", "a:g[r] = 0", "2 * (Intercept) = 0"]
    found = results(linear(), ["a", "a^2", "g", "a:g"], hypotheses=claims)
    p = estimates(found, "p")
    assert [test["p"] for test in found["hypotheses"]] == pytest.approx(
        [p["g[q]"], p["a^2"], p["a:g[r]"], p["(Intercept)"]]
    )


def test_one_sided_tests_split_the_two_sided_one():
    above, below, either = (
        test["p"] for test in results(linear(), hypotheses=["a > 2", "2 > a", "a = 2"])["hypotheses"]
    )
    assert above + below == pytest.approx(1)
    assert either == pytest.approx(2 * min(above, below))


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        ("a * b = 1", "not linear"),
        ("aa = 1", "Did you mean 'a'"),
        ("a", "needs one of"),
        (["a = 1", "a = 2"], "contradict"),
        (["a > 1", "b = 2"], "only equations"),
    ],
)
def test_bad_hypotheses_are_refused(claim, cause):
    with pytest.raises(Refusal, match=cause):
        results(linear(), hypotheses=[claim])


def test_predictions_flag_both_kinds_of_extrapolation():
    rows = [{"dist": 7, "climb": 1800}, {"dist": 40, "climb": 1800}, {"dist": 28, "climb": 300}]
    found = results(example("hills"), ["dist", "climb"], "time", predict=rows)
    assert [row["extrapolation"] for row in found["predictions"]] == [None, "dist out of range", "unusual combination"]
    assert "2 of 3" in finding(found, "extrapolation")["message"]


def test_an_unseen_level_is_not_predicted():
    (row,) = results(linear(), predict=[{"a": 1, "b": 5, "g": "z"}])["predictions"]
    assert row["fit"] is None
    assert "g" in row["extrapolation"].split()


def test_rows_to_predict_may_come_from_a_file(tmp_path):
    rows = linear(3).drop(columns="y")
    rows.to_csv(tmp_path / "new.csv", index=False)
    assert (
        results(linear(), predict=str(tmp_path / "new.csv"))["predictions"]
        == results(linear(), predict=rows.to_dict("records"))["predictions"]
    )


def test_a_reciprocal_response_is_predicted_as_a_median_in_its_own_units():
    table, row = linear().assign(y=lambda table: 1 / table.y), [{"a": 4, "b": 5, "g": "p"}]
    result, plain = analyse(table, response="1/y", predict=row), results(linear(), predict=row)["predictions"][0]
    got = result.to_dict()["predictions"][0]
    assert [got["fit"], got["lower"], got["upper"]] == pytest.approx(
        [1 / plain["fit"], 1 / plain["upper"], 1 / plain["lower"]]
    )
    assert "median, not a mean" in words(result)


def test_effects_are_said_in_the_users_units():
    columns = {"time": {"unit": "minutes"}, "dist": {"label": "distance", "unit": "miles"}}
    said = words(analyse(example("hills"), ["dist", "climb"], "time", columns=columns))
    assert "each extra mile of distance goes with a rise of 6.22 minutes in time (95% CI 4.99 to 7.44)" in said


def test_effects_on_a_logged_response_are_percentages():
    table = linear(noise=0.001).assign(y=lambda table: 1.1**table.a * np.exp(0.01 * np.sin(table.b * 99)))
    assert "goes with a rise of 10.0" in words(analyse(table, ["a"], "log(y)"))


def test_a_declared_sign_that_is_clearly_wrong_is_serious():
    found = results(linear(), columns={"a": {"sign": "positive"}, "b": {"sign": "positive"}})
    assert [(each["subject"], each["severity"]) for each in found["findings"] if each["code"] == "sign"] == [
        ("b", "serious")
    ]


def test_standardised_coefficients_are_those_of_standardised_columns():
    table = linear()[["a", "b", "y"]]
    standard = estimates(results((table - table.mean()) / table.std()))
    assert by(results(table)["model"]["coefficients"])["b"]["standardized"] == pytest.approx(standard["b"])
