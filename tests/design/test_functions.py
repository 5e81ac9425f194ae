import numpy as np
import pytest
from support import estimates, linear, results

from regreport import Refusal
from regreport.data.frame import Frame
from regreport.design.evaluate import numbers
from regreport.design.functions import FUNCTIONS
from regreport.design.inverse import scale_of
from regreport.design.names import Names

FRAME = Frame(np.arange(1, 4), {"x": np.array([1.0, 4, 9]), "max": np.array([2.0, 0, np.nan])})


def node(text):
    return Names(list(FRAME.columns), {}).term(text).node


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("max(5 - x, 0)", [4, 1, 0]),
        ("min(x, max)", [1, 0, np.nan]),
        ("max(max, x)", [2, 4, np.nan]),
        ("min(max(x, 2), sqrt(25))", [2, 4, 5]),
        ("max(log(max), 0)", [np.log(2), np.inf, np.nan]),  # log(0) stays undefined
    ],
)
def test_min_and_max_go_row_by_row(text, expected):
    assert numbers(node(text), FRAME).tolist() == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    ("text", "usage"), [("max(x)", "max(a, b)"), ("min(x, 1, 2)", "min(a, b)"), ("log(x, 2)", "log(x)")]
)
def test_a_call_with_the_wrong_number_of_arguments_shows_the_right_one(text, usage):
    with pytest.raises(Refusal) as refusal:
        node(text)
    assert f"Write it as {usage}" in str(refusal.value)


@pytest.mark.parametrize("name", [name for name, function in FUNCTIONS.items() if function.inverse])
def test_each_inverse_leads_back(name):
    response = node(f"{name}(x)")
    assert scale_of(response, frozenset()).back(numbers(response, FRAME)) == pytest.approx([1, 4, 9])


def test_a_capped_response_is_not_turned_back():
    assert scale_of(node("min(x, 5)"), frozenset()).steps == ()


def test_a_hinge_is_fitted():
    table = linear()
    columns = np.column_stack([np.ones(len(table)), np.clip(5 - table.a, 0, None), table.b])
    expected = np.linalg.lstsq(columns, table.y)[0]
    assert list(estimates(results(table, ["max(5 - a, 0)", "b"])).values()) == pytest.approx(expected)
