import numpy as np
import pandas as pd
import pytest
from support import analyse, by, estimates, finding, linear, results, words

from regreport import Refusal


def test_a_dependency_is_spelt_out():
    found = results(
        linear().assign(total=lambda table: table.a + table.b, same=3.0, other=lambda table: 32 + 1.8 * table.a)
    )
    messages = " ".join(each["message"] for each in found["findings"] if each["code"] == "aliased")
    assert all(text in messages for text in ("total = a + b", "same is the same on every row", "other = 1.8 × a + 32"))
    assert [estimates(found)[name] for name in ("total", "same", "other")] == [None] * 3


def test_a_perfect_fit_has_estimates_and_no_tests():
    found = results(linear(noise=0))
    assert estimates(found)["a"] == pytest.approx(2, rel=1e-14)
    assert set(estimates(found, "p").values()) == {None}
    assert {check["status"] for check in found["checks"]} == {"not assessed"}
    assert finding(found, "perfect_fit")


def test_no_residual_degrees_of_freedom():
    found = results(linear(5).assign(c=[1, 5, 2, 8, 3], d=[0, 0, 1, 7, 2]), ["a", "b", "c", "d"])
    assert (found["model"]["df_residual"], found["model"]["sigma"], found["verdict"]) == (0, None, "review")


def test_more_columns_than_rows_get_ridge():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(12, 1)) + rng.normal(size=(12, 30))
    y = x.sum(axis=1) + rng.normal(size=12)
    found = results(pd.DataFrame(x).add_prefix("x").assign(y=y), ridge={"lambda": 3})
    z = (x - x.mean(axis=0)) / x.std(axis=0)
    expected = np.linalg.solve(z.T @ z + 3 * np.eye(30), z.T @ y) / x.std(axis=0)
    assert [row["estimate"] for row in found["ridge"]["coefficients"]][1:] == pytest.approx(expected)
    assert set(estimates(found).values()) == {None}
    assert found["comparison"]["recommended"] == "Ridge"


def test_box_cox_says_why_it_does_not_apply():
    assert "do not apply: the response has zero or negative values" in words(
        analyse(linear().assign(y=lambda table: table.y - 15))
    )


def test_an_identifier_is_left_out_of_all_and_refused_by_name():
    table = linear().assign(ticket=[f"T{row}" for row in range(200)])
    assert finding(results(table), "left_out")["subject"] == "ticket"
    with pytest.raises(Refusal, match="identifier"):
        results(table, ["a", "ticket"])


def changed(column, rows, value):
    table = linear()
    table.loc[rows, column] = value
    return table


@pytest.mark.parametrize(
    ("code", "subject", "table", "config"),
    [
        ("binary_response", "y", linear().assign(y=lambda table: 1.0 * (table.y > 15)), {}),
        ("leakage", "copy", linear().assign(copy=lambda table: (1.2 * table.y).round(2)), {}),
        ("leakage", "cube", linear().assign(cube=lambda table: table.y**3 + table.y), {}),
        ("leakage", "y / a", linear(), {"predictors": ["a", "y / a"]}),
        ("missing_code", "b", changed("b", [3, 8], -999), {}),
        ("level_case", "g", changed("g", range(9), "P"), {"columns": {"g": {"type": "category"}}}),
        ("lost_level", "g", linear().assign(a=lambda table: table.a.where(table.g != "r")), {}),
        ("missing_rows", "a", changed("a", range(40), np.nan), {}),
        ("out_of_range", "a", changed("a", [5], 11), {"columns": {"a": {"range": [0, 10]}}}),
        ("duplicate_id", "n", linear().assign(n=[f"n{row % 198}" for row in range(200)]), {"id": "n"}),
        ("leverage", "1", changed("g", [0], "s"), {}),
        ("weak_model", None, linear().assign(y=linear(seed=1).y), {}),
        ("few_clusters", "c", linear().assign(c=np.arange(200) % 5), {"errors": {"cluster": "c"}}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_fault_gets_its_finding(code, subject, table, config):
    assert finding(results(table, **config), code)["subject"] == subject
    assert not finding(results(linear()), code)


def test_a_missing_code_explains_the_outliers_that_it_makes():
    found = results(changed("y", [3], -999))
    assert [each["code"] for each in found["findings"] if each["severity"] == "serious"] == ["missing_code"]
    assert finding(found, "outlier")["cause"] == "missing_code"


def test_slight_departures_in_many_rows_pass():
    rng = np.random.default_rng(1)
    table = linear(300_000, noise=0)
    table["y"] += 0.02 * (table.a - 5) ** 2 / 2 + (1 + 0.01 * table.a) * rng.standard_t(25, len(table))
    found = results(table)
    checks = by(found["checks"])
    assert checks["breusch_pagan"]["p"] < 1e-6
    assert checks["reset"]["p"] < 1e-6
    assert {check["status"] for check in checks.values()} == {"pass", "not assessed"}
    assert (found["verdict"], found["transforms"]["suggested"]) == ("sound", None)


def test_a_large_table_plots_a_sample_and_its_extreme_rows(tmp_path):
    table = linear(60_000)
    table.loc[41_234, "y"] += 30
    result = analyse(table)
    assert "seeded sample of 800 of the 60,000 rows" in words(result)
    page = (result.write(tmp_path, ["html"]) / "report.html").read_text("utf-8")
    assert ">41235<" in page
    assert len(page) < 1_500_000
    assert (tmp_path / "results.json").stat().st_size < 60_000
