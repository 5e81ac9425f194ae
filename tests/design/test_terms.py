import random

import numpy as np
import pandas as pd
import pytest
from support import estimates, finding, linear, project, results

from regreport import Refusal
from regreport.data.frame import Frame, Labels
from regreport.design.evaluate import numbers
from regreport.design.names import Names

FRAME = Frame(
    np.arange(1, 4),
    {"x": np.array([1.0, 4, 9]), "Revenue ($)": np.array([2.0, 0, np.nan]), "class": Labels.of(["a", "b", None])},
)


def value(text, **derive):
    return numbers(Names(list(FRAME.columns), derive).term(text).node, FRAME).tolist()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x^2 + 1", [2, 17, 82]),
        ("-x^2", [-1, -16, -81]),
        ('`class` in ("z", "b")', [0, 1, np.nan]),
        ('`class` not in ("a", "z")', [0, 1, np.nan]),
        ('"a" == `class` or x > 5 or `class` == "z"', [1, 0, 1]),
        ('`class` == "z" or `class` != "a"', [0, 1, np.nan]),
        ("2^-1 * x", [0.5, 2, 4.5]),
        ("1/sqrt(x)", [1, 0.5, 1 / 3]),
        ("Revenue ($)", [2, 0, np.nan]),
        ("`Revenue ($)` / 2", [1, 0, np.nan]),
        ("1 < x <= 4", [0, 1, 0]),
        ('class in ["b", "c"]', [0, 1, np.nan]),
        ('x > 5 or class == "a"', [1, 0, 1]),
        ("not X > 1", [1, 0, 0]),
    ],
)
def test_terms_mean_arithmetic(text, expected):
    assert value(text) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os')",
        "x.real",
        "x[0]",
        "lambda: x",
        "open('f')",
        "x if x else x",
        "x; x",
        "x @ x",
        "(" * 500 + "x" + ")" * 500,
        "x+" * 1500 + "x",
    ],
)
def test_nothing_else_is_a_term(text):
    with pytest.raises(Refusal):
        value(text)


def test_derived_columns_cannot_loop_or_explode():
    with pytest.raises(Refusal, match="derived from itself"):
        value("p", p="q + 1", q="p * 2")
    with pytest.raises(Refusal, match="expands to more"):
        value("d9", d0="x", **{f"d{step}": " + ".join([f"d{step - 1}"] * 9) for step in range(1, 10)})


def test_random_text_ends_in_numbers_or_a_refusal():
    pieces = [
        "x",
        "class",
        "`Revenue ($)`",
        "log",
        "2",
        "1e999",
        '"a"',
        "in",
        "not",
        "and",
        *"()[]+-*/^<=,:`'\\\0é",
        "(",
        ")",
        "x",
    ]
    draw, parsed = random.Random(0), 0
    for _ in range(8000):
        try:
            parsed += len(value(" ".join(draw.choices(pieces, k=draw.randint(1, 7))))) == 3
        except Refusal:
            continue
    assert parsed > 100


def test_all_mistakes_are_listed_at_once():
    with pytest.raises(Refusal) as refusal:
        results(linear(), ["aa", "log(b", "g"], id="nome")
    assert len(str(refusal.value).splitlines()) >= 3
    assert all(word in str(refusal.value) for word in ("Did you mean 'a'", "log(b", "nome"))


def test_an_undefined_term_names_its_column_and_rows():
    table = linear()
    table.loc[[4, 9], "a"] = 0
    with pytest.raises(Refusal, match=r"undefined on 2 rows: row 5 has a = 0; row 10 has a = 0"):
        results(table, ["log(a)"])


def test_every_row_is_accounted_for_once():
    table = linear(50).assign(w=1.0, unused=np.nan)
    table.loc[0, "a"], table.loc[1, "w"], table.loc[2, "b"], table.loc[3, "g"] = 99, 0, np.nan, None
    data = results(
        table,
        ["a", "b"],
        where="a < 50",
        weights="w",
        exclude=[{"id": 7, "reason": "Spilt"}],
        models={"more": {"predictors": ["g"]}},
    )["data"]
    assert (data["rows_used"], data["dropped"]) == (
        45,
        {"where": 1, "excluded": 1, "missing": 2, "no_lag": 0, "zero_weight": 1, "held_out": 0, "singleton": 0},
    )


DAILY = linear(60).assign(day=pd.date_range("2024-01-01", periods=60))


@pytest.mark.parametrize("where", ["day >= 2024-02-01", '"2024-02-01" <= day', "day > 2024-01-31 12:00"])
def test_a_date_needs_no_quotes(where):
    assert results(DAILY, ["a"], where=where)["data"]["rows_used"] == 29


@pytest.mark.parametrize("where", ["day >= 2/1/2024", "2024 < day", "a > 0 and day > 2024-2-1"])
def test_a_date_is_not_compared_with_a_number(where):
    with pytest.raises(Refusal, match="Write a date as 2024-12-31"):
        results(DAILY, ["a"], where=where)


def test_a_spreadsheets_day_numbers_are_not_compared_with_a_date():
    with pytest.raises(Refusal, match="holds numbers"):
        results(DAILY.assign(day=range(45292, 45352)), ["a"], where="day >= 2024-02-01")


def test_a_misspelt_level_in_a_condition_does_not_pass_unseen():
    with pytest.raises(Refusal, match="Did you mean 'q'"):
        results(linear(), ["a"], where='g != "Q"')
    assert "'z'" in finding(results(linear(), ["a"], where='g in ("p", "z")'), "absent_level")["message"]
    assert not finding(results(linear(), ["a"], where='g != "p"'), "absent_level")


def test_a_formula_is_not_taken_for_a_sum(tmp_path, cli):
    config = project(tmp_path) / "model.yaml"
    config.write_text("data: data.csv\nresponse: y\npredictors: a + b")
    code, said = cli("check", config)
    assert (code, "as [a, b]" in said) == (2, True)


def test_a_row_whose_condition_is_unknown_is_missing():
    table = linear(30).assign(state=["ok", "cancelled", None] * 10)
    dropped = results(table, ["a"], where='state != "cancelled"')["data"]["dropped"]
    assert (dropped["where"], dropped["missing"]) == (10, 10)


@pytest.mark.parametrize("where", ["kept", "kept == True", "kept != false", 'kept == "TRUE"'])
def test_truth_values_in_a_condition(where):
    assert results(linear(30).assign(kept=[True, False, False] * 10), ["a"], where=where)["data"]["rows_used"] == 10


def test_shares_are_not_called_percentages():
    table = linear(30).assign(a=[f"{at}%" for at in range(30)])
    with pytest.raises(Refusal, match="read as shares"):
        results(table, ["a"], columns={"a": {"unit": "%"}})


def test_an_exclusion_must_match_a_row():
    with pytest.raises(Refusal, match="no row has the number '999'"):
        results(linear(), exclude=[{"id": 999, "reason": "Spilt"}])


def test_an_ordered_column_keeps_its_order():
    table = linear().assign(g=lambda table: pd.Categorical(table.g, ["r", "q", "p"], ordered=True))
    assert list(estimates(results(table, ["g"]))) == ["(Intercept)", "g[q]", "g[p]"]


def test_time_may_be_derived():
    table = linear().assign(year=np.arange(200)[::-1] // 12, month=np.arange(200)[::-1] % 12)
    derived = results(table, ["a"], derive={"t": "12 * year + month"}, time="t", errors={"hac": 3})
    plain = results(table.assign(t=np.arange(200)[::-1]), ["a"], time="t", errors={"hac": 3})
    assert estimates(derived, "std_error") == pytest.approx(estimates(plain, "std_error"))


def test_too_many_levels_or_columns_are_refused():
    table = linear(6000).assign(
        many=[f"l{row % 1500}" for row in range(6000)], some=[f"l{row % 900}" for row in range(6000)]
    )
    with pytest.raises(Refusal, match="more than 1,000 levels"):
        results(table, ["many"])
    with pytest.raises(Refusal, match="the limit is 2,000"):
        results(table, ["some:g"])


def test_no_break_spaces_in_a_condition_are_spaces():
    table = linear()
    where = 'g\xa0in\xa0("p",\xa0"q")\xa0and\xa0abs\xa0(a)\xa0>\xa02'
    assert results(table, ["a"], where=where)["data"]["rows_used"] == ((table.g != "r") & (table.a > 2)).sum()


def test_a_word_compared_with_an_empty_column_is_refused_by_that_columns_name():
    with pytest.raises(Refusal, match="'g' holds numbers, or is empty, so it cannot be compared with 'p'"):
        results(linear().assign(g=np.nan), ["a"], where='g == "p"')
