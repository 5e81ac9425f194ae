"""`spline` against R's splines::ns, and `category` against the means of its levels."""

import pandas as pd
import pytest
from challenges.tables import FROM_R, assert_agrees, public
from support import analyse, estimates, results

from regreport import Refusal

INSULATED = [{"Temp": -2, "Insul": "Before"}, {"Temp": 5, "Insul": "Before"}, {"Temp": 5, "Insul": "After"}]


@pytest.mark.parametrize(
    ("key", "table", "response", "terms", "rows"),
    [
        (
            "spline",
            ("MASS", "mcycle"),
            "accel",
            ["spline(times, 5)"],
            [{"times": x} for x in (-5, 2.4, 21.5, 57.6, 70)],
        ),
        (
            "spline_of_a_log",
            ("datasets", "mtcars"),
            "mpg",
            ["spline(log(hp), 3)", "wt"],
            [{"hp": hp, "wt": 3} for hp in (40, 150)],
        ),
        (
            "spline_by_level",
            ("MASS", "whiteside"),
            "Gas",
            ["spline(Temp, 3)", "Insul", "spline(Temp, 3):Insul"],
            INSULATED,
        ),
    ],
)
def test_a_spline_has_the_coefficients_and_predictions_of_ns(key, table, response, terms, rows):
    found = results(public(*table), terms, response, predict=rows)
    assert_agrees(found["model"]["coefficients"], FROM_R[key]["coefficients"])
    assert_agrees(found["predictions"], FROM_R[key]["predictions"])


def test_a_baseline_predicts_new_rows_from_its_own_knots(tmp_path):
    """Without the table's one repeated row, which would not count as new."""
    table, expected = public("MASS", "mcycle").drop_duplicates(), dict(FROM_R["baseline"])
    first = analyse(table[::2].query("times <= 50"), ["spline(times, 5)"], "accel")
    assert first.to_dict()["recipe"]["knots"] == {"spline(times, 5)": pytest.approx(expected.pop("knots"))}
    later = results(table[1::2], ["spline(times, 5)"], "accel", baseline=str(first.write(tmp_path, [])))
    assert_agrees([later["changes"]["frozen"]], [expected])


def test_a_spline_needs_more_values_than_degrees_of_freedom():
    with pytest.raises(Refusal, match="needs 4 distinct values, and the rows have 3"):
        results(public("datasets", "mtcars"), ["spline(cyl, 3)"], "mpg")


@pytest.mark.parametrize(
    ("values", "levels"),
    [
        ([10, -1, 2.5], ["-1", "2.5", "10"]),
        (pd.to_datetime(["2024-02-01", "2023-12-31", "2024-01-15"]), ["2023-12-31", "2024-01-15", "2024-02-01"]),
    ],
    ids=["numbers", "dates"],
)
def test_a_category_of_numbers_or_dates_gives_the_means_of_its_levels_in_their_order(values, levels):
    """The means are 21, 4 and 9."""
    table = pd.DataFrame({"x": pd.Series(values).repeat(3).to_numpy(), "y": [20, 21, 22, 2, 4, 6, 8, 8, 11]})
    found = results(table, ["category(x)"], predict=[{"x": values[0] if isinstance(values, list) else levels[2]}])
    assert list(estimates(found)) == ["(Intercept)", *(f"category(x)[{level}]" for level in levels[1:])]
    assert list(estimates(found).values()) == pytest.approx([4, 5, 17])
    assert found["predictions"][0]["fit"] == pytest.approx(21)
