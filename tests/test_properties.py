"""What must not depend on how the table is laid out, and closed forms against real refits."""

import math
import re

import numpy as np
import pytest
from awkward import awkward_case
from support import analyse, estimates, linear, results, words

import regreport
from regreport.data import rows
from regreport.design import matrix

SETTINGS = [
    {},
    {"weights": "w", "errors": "hc3"},
    {"time": "t", "errors": {"hac": 5}},
    {"errors": {"cluster": "c"}},
    {"intercept": False},
]
TERMS = ["a", "b", "g", "a:g"]


def table_of(seed, size=150):
    rng = np.random.default_rng(seed)
    table = linear(size, seed).assign(w=rng.uniform(0.5, 2, size), t=rng.permutation(size), c=rng.integers(0, 25, size))
    return table.assign(
        name=[f"n{row}" for row in range(size)], y=table.y + 9 * (table.index == 7) + (table.b - 5) ** 2
    )


def differences(first, second, *ignored, path=""):
    """Numbers agree to six digits, or are both rounding error. All else is equal, wording included."""
    if isinstance(first, dict) and isinstance(second, dict) and first.keys() == second.keys():
        parts = [(key, first[key], second[key]) for key in first if key not in ("sha256", *ignored)]
    elif isinstance(first, list) and isinstance(second, list) and len(first) == len(second):
        parts = list(zip(range(len(first)), first, second, strict=True))
    else:
        are_numbers = isinstance(first, float) and isinstance(second, float)
        agree = math.isclose(first, second, rel_tol=1e-6, abs_tol=1e-12) if are_numbers else first == second
        return [] if agree else [f"{path}: {first!r:.200} against {second!r:.200}"]
    return [line for key, *pair in parts for line in differences(*pair, *ignored, path=f"{path}.{key}")]


def test_the_comparer_sees_each_kind_of_difference():
    record = {"rows": [{"row": 1, "size": 2.0, "says": "low"}]}
    assert not differences(record, {"rows": [{"row": 9, "size": 2.000001, "says": "low"}]}, "row")
    for change in ({"row": 9}, {"size": 2.00001}, {"size": None}, {"says": "high"}, {"more": 1}):
        assert differences(record, {"rows": [record["rows"][0] | change]})
    assert differences(record, {"rows": []})


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_batch_size_changes_nothing(settings, monkeypatch):
    whole = results(table_of(1), TERMS, id="name", **settings)
    for size in (4, 37):
        monkeypatch.setattr(rows, "BATCH_ROWS", size)
        assert not differences(whole, results(table_of(1), TERMS, id="name", **settings))


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_row_order_changes_only_row_numbers_and_seeded_resamples(settings):
    ordered, shuffled = (
        results(table, TERMS, id="name", **settings)
        for table in (table_of(2), table_of(2).sample(frac=1, random_state=0))
    )
    assert not differences(ordered, shuffled, "row", "frequency", "distinct_models")


def test_column_order_changes_no_estimate():
    forward, backward = results(table_of(3), ["a", "b", "g"]), results(table_of(3).iloc[:, ::-1], ["g", "b", "a"])
    assert estimates(backward) == pytest.approx(estimates(forward), rel=1e-12)
    assert backward["ridge"]["lambda"] == pytest.approx(forward["ridge"]["lambda"], rel=1e-5)
    assert backward["verdict"] == forward["verdict"]


@pytest.mark.parametrize("factor", [1e-19, 1e3, 1e19])
def test_units_change_only_what_has_units(factor):
    plain, scaled = (
        results(table_of(4), ["a", "b", "g"]),
        results(table_of(4).assign(a=lambda t: t.a * factor, y=lambda t: t.y / factor), ["a", "b", "g"]),
    )
    assert estimates(scaled)["a"] == pytest.approx(estimates(plain)["a"] / factor**2, rel=1e-10, abs=0)
    assert estimates(scaled, "t") == pytest.approx(estimates(plain, "t"))
    for key in ("checks", "component_residual", "marginal", "correlation"):
        assert not differences(plain[key], scaled[key])
    assert scaled["transforms"]["suggested"] == plain["transforms"]["suggested"] is not None
    assert scaled["ridge"]["rules"] == pytest.approx(plain["ridge"]["rules"], rel=1e-4)


def test_each_added_variable_plot_has_its_coefficient_as_its_slope():
    table = table_of(5)
    result = analyse(table, TERMS, weights="w")
    section = next(section for section in result._run.report.sections if section.key == "predictors")
    clouds = [
        panel.layers[1]
        for block in section.blocks
        for panel in getattr(block, "panels", ())
        if panel.title == "Added variable"
    ]
    slopes = [cloud.x @ cloud.y / (cloud.x @ cloud.x) for cloud in clouds]
    assert slopes == pytest.approx(list(estimates(result.to_dict()).values())[1:])
    others = np.column_stack(
        [
            np.ones(len(table)),
            table.a,
            table.g == "q",
            table.g == "r",
            table.a * (table.g == "q"),
            table.a * (table.g == "r"),
        ]
    )
    others, column = others * np.sqrt(table.w.to_numpy())[:, None], table.b * np.sqrt(table.w)
    assert clouds[1].x == pytest.approx((column - others @ np.linalg.lstsq(others, column)[0]).to_numpy())


def test_closed_forms_for_deleting_a_row_equal_real_refits():
    table = table_of(6, 25)
    result = analyse(table, ["a", "b"], weights="w")
    x, y = (
        np.sqrt(table.w.to_numpy())[:, None] * part
        for part in (table[["a", "b"]].assign(one=1).to_numpy(), table[["y"]].to_numpy())
    )
    beta, rss = np.linalg.lstsq(x, y[:, 0])[:2]
    misses = []
    for at, row in result.rows.iterrows():
        rest = np.delete(x, at, 0)
        own, own_rss = np.linalg.lstsq(rest, np.delete(y, at))[:2]
        misses.append(y[at, 0] - x[at] @ own)
        assert row.studentized == pytest.approx(
            misses[-1] / np.sqrt(own_rss[0] / 21 * (1 + x[at] @ np.linalg.solve(rest.T @ rest, x[at])))
        )
        assert row.cooks_d == pytest.approx(((x @ (beta - own)) ** 2).sum() / (3 * rss[0] / 22))
    assert result.to_dict()["model"]["loo_rmse"] == pytest.approx(np.sqrt(np.square(misses).sum() / table.w.sum()))


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_ridge_at_zero_is_least_squares(settings):
    found = results(table_of(7), TERMS, ridge={"lambda": 0}, **settings)
    assert {row["name"]: row["estimate"] for row in found["ridge"]["coefficients"]} == pytest.approx(estimates(found))
    assert found["ridge"]["loo_rmse"] == pytest.approx(found["model"]["loo_rmse"])


@pytest.mark.parametrize("first", range(0, 200, 50))
def test_awkward_models_end_in_a_report_or_a_refusal(first):
    reported = 0
    for config, table in map(awkward_case, range(first, first + 50)):
        try:
            result = regreport.analyze(config, data=table)
        except regreport.Refusal:
            continue
        reported += 1
        assert not re.search(r"\b(nan|None|inf)\b|−0\.0+\b", words(result)), config
    assert reported > 25


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
@pytest.mark.parametrize("terms", [["a", "g", "b"], ["b", "g", "a:g"]], ids=str)
def test_a_category_kept_sparse_changes_nothing(terms, settings, monkeypatch):
    dense = results(table_of(9), terms, **settings)
    monkeypatch.setattr(matrix, "SPARSE_COLUMNS", 2)
    monkeypatch.setattr(rows, "BATCH_ROWS", 4)  # so that batches lack levels
    assert not differences(dense, results(table_of(9), terms, **settings))


def test_many_levels_on_many_rows_give_the_slope_within_levels():
    rng = np.random.default_rng(10)
    table = linear(40_000, 10).assign(store=rng.integers(0, 90, 40_000))
    table = table.assign(y=table.y + table.store % 5, store=table.store.map("s{}".format))
    within = table[["a", "y"]] - table.groupby("store")[["a", "y"]].transform("mean")
    slope = (within.a @ within.y) / (within.a @ within.a)
    assert estimates(results(table, ["a", "store"]))["a"] == pytest.approx(slope, rel=1e-11)


def test_clusters_named_by_text_or_by_number_give_the_same_errors(monkeypatch):
    table = table_of(11)
    numbered = results(table, TERMS, errors={"cluster": "c"})
    monkeypatch.setattr(rows, "BATCH_ROWS", 7)  # fewer rows than names
    named = results(table.assign(c=table.c.map("École {}".format)), TERMS, errors={"cluster": "c"})
    assert estimates(named, "std_error") == pytest.approx(estimates(numbered, "std_error"), rel=1e-10)


def test_errors_over_repeated_times_depend_on_neither_batches_nor_the_files_order(monkeypatch):
    table, config = table_of(12).assign(t=lambda table: table.t // 9), {"time": "t", "errors": {"hac": 3}}
    x = np.column_stack([np.ones(150), table.a])
    scores = x * (table.y.to_numpy() - x @ np.linalg.lstsq(x, table.y)[0])[:, None]
    weights = np.maximum(1 - np.abs(np.subtract.outer(*[table.t.to_numpy()] * 2)) / 4, 0)
    bread = np.linalg.inv(x.T @ x)
    expected = np.sqrt(np.diag(bread @ scores.T @ weights @ scores @ bread) * 150 / 148)
    for size in (4, 37, 1000):
        monkeypatch.setattr(rows, "BATCH_ROWS", size)
        found = results(table, ["a"], **config)
        assert list(estimates(found, "std_error").values()) == pytest.approx(expected)
    assert found["model"]["errors"].startswith("Driscoll-Kraay")
