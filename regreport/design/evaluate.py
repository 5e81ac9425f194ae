"""The values of a term on a batch. NaN stands for missing, and infinity for undefined, such as log(0)."""

import datetime
import operator
import re
from collections import defaultdict
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from regreport.data.frame import Frame, Labels, Values
from regreport.design.functions import FUNCTIONS
from regreport.design.syntax import TRUTHS, Node
from regreport.errors import Refusal
from regreport.stats.arrays import Floats

_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
ORDERINGS = ("<", "<=", ">", ">=")
_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": lambda *factors: reduce(np.multiply, factors),
    "/": np.divide,
    "^": np.power,
    "neg": np.negative,
    "not": np.logical_not,
    **{name: function.evaluate for name, function in FUNCTIONS.items()},
    **COMPARISONS,
}


def values(node: Node, frame: Frame) -> Values:
    if node.is_variable and node.name in frame.columns:
        return frame.columns[node.name]
    if node.op == "derived":
        return frame.once(node.name, lambda: values(node.args[0], frame))
    if node.op == "levels":
        return frame.once(node.name, lambda: _levels(node.args[0], frame))
    with np.errstate(all="ignore"):
        return np.broadcast_to(_computed(node, frame), len(frame))


def labels_of(node: Node, frame: Frame) -> Labels:
    column = values(node, frame)
    assert isinstance(column, Labels)
    return column


def _levels(call: Node, frame: Frame) -> Labels:
    name_of = day_text if call.op == "dates" else FUNCTIONS[call.op].level
    assert name_of is not None
    distinct, codes = np.unique(numbers(call.args[0] if call.op == "dates" else call, frame), return_inverse=True)
    return Labels.of([name_of(value) if np.isfinite(value) else None for value in distinct.tolist()])[codes]


def numbers(node: Node, frame: Frame) -> Floats:
    column = values(node, frame)
    if isinstance(column, Labels):
        return column.mapped(partial(_level_as_number, node.name))
    return column


def _level_as_number(name: str, level: str) -> float:
    if level in TRUTHS:
        return TRUTHS.index(level)
    return number_or_day(
        level,
        f"'{name}' is a category, so no arithmetic can be done on it: it holds '{level}'. "
        "List each predictor by itself, and write an interaction as a:b.",
    )


def number_or_day(text: str, refusal: str) -> float:
    """A number, a duration such as 1:15:00 in days, or an ISO date as days since 1970."""
    if duration := re.fullmatch(r"(\d+):([0-5]\d):([0-5]\d)", text):
        hours, minutes, seconds = map(int, duration.groups())
        return (3600 * hours + 60 * minutes + seconds) / 86_400
    try:
        if np.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    try:
        moment = datetime.datetime.fromisoformat(text)
    except ValueError:
        raise Refusal(refusal) from None
    return (moment.replace(tzinfo=moment.tzinfo or datetime.UTC) - _EPOCH) / datetime.timedelta(days=1)


def day_text(days: float) -> str:
    return str(np.datetime64(round(days * 86400), "s")).removesuffix("T00:00:00")


def _computed(node: Node, frame: Frame) -> Floats:
    if node.op == "number":
        return np.array(node.value, float)
    if node.op == "text":
        refusal = f"'{node.name}' stands where a number or a date belongs. Write a date as \"2024-12-31\"."
        return np.array(number_or_day(node.name, refusal))
    if node.op in _READINGS:
        return _READINGS[node.op](node, frame)
    if node.op in ("==", "!=") and (compared := _text_comparison(node, frame)) is not None:
        return compared
    if node.op == "or":
        return _logical(_alternatives(node, frame), deciding=True)
    args = [_operand(arg, frame) for arg in node.args]
    if node.op in COMPARISONS and any(arg.op == "text" and _DAY.fullmatch(arg.name) for arg in node.args):
        args = [np.floor(arg) for arg in args]  # a date with no time means that whole day
    if node.op == "and":
        return _logical(args, deciding=False)
    result = np.asarray(_ARITHMETIC[node.op](*args), float)
    return _flagged(np.where(np.isfinite(result), result, np.inf), args)


def _operand(node: Node, frame: Frame) -> Floats:
    if not node.is_variable:
        return _computed(node, frame)
    return frame.once((node, "numbers"), lambda: numbers(node, frame))  # a category's levels are slow to read


def _alternatives(node: Node, frame: Frame) -> list[Floats]:
    """The sides of an `or`. Those that name levels of one category, as `in` does, become one lookup."""
    sides, listed = [], defaultdict(list)
    for side in node.args:
        if side.op == "==" and (named := _named_level(side, frame)):
            listed[named[0]].append(named[1])
        else:
            sides.append(_operand(side, frame))
    return [*sides, *(labels_of(column, frame).among(levels) for column, levels in listed.items())]


def _named_level(comparison: Node, frame: Frame) -> tuple[Node, str] | None:
    """If it compares a category with a text."""
    for column, other in (comparison.args, comparison.args[::-1]):
        if other.op == "text" and column.is_variable and isinstance(values(column, frame), Labels):
            return column, other.name
    return None


def _rank(node: Node, frame: Frame) -> Floats:
    column, *levels = node.args
    places = labels_of(column, frame).places_in([level.name for level in levels])
    return np.where(places < 0, np.nan, places)


def _clock(node: Node, frame: Frame) -> Floats:
    column, *changes = node.args
    starts, ahead = np.reshape([change.value for change in changes], (-1, 2)).T
    instants = numbers(column, frame)
    local = instants + ahead[np.searchsorted(starts[1:], instants, side="right")]
    return np.asarray(np.round(local * 86_400e3) / 86_400e3)  # so that midnight is a whole number


def _decimal_year(node: Node, frame: Frame) -> Floats:
    """The first day of its month. 1949.083 is February, a little short as it is."""
    years = numbers(node.args[0], frame)
    is_year = (years >= 1000) & (years < 3000)
    months = np.floor(np.where(is_year, years - 1970, 0) * 12 + 0.05).astype("datetime64[M]")
    return np.where(is_year, months.astype("datetime64[D]").astype(float), np.where(np.isnan(years), np.nan, np.inf))


def _rounded(node: Node, frame: Frame) -> Floats:
    exact = numbers(node.args[0], frame)
    narrow = exact.astype(node.name).astype(float)
    return np.where(np.isinf(narrow), exact, narrow)


# What comparisons.py puts round the sides of a comparison. No term spells them.
_READINGS: dict[str, Callable[[Node, Frame], Floats]] = {
    "rank": _rank,
    "clock": _clock,
    "rounded": _rounded,
    "decimal_year": _decimal_year,
}


def _flagged(result: Floats, args: list[Floats]) -> Floats:
    """Missing or undefined wherever an argument is."""
    for arg in args:
        if not np.isfinite(arg).all():
            result = np.where(np.isfinite(arg) | np.isnan(result), result, np.abs(arg))
    return result


def _logical(args: list[Floats], deciding: bool) -> Floats:
    """Three-valued, as in SQL and R: one true settles an `or`, and one false an `and`."""
    settled = reduce(np.logical_or, (np.isfinite(arg) & ((arg != 0) == deciding) for arg in args))
    return np.where(settled, float(deciding), _flagged(np.array(float(not deciding)), args))


def _text_comparison(node: Node, frame: Frame) -> Floats | None:
    compare = COMPARISONS[node.op]
    if named := _named_level(node, frame):
        is_level = labels_of(named[0], frame).among([named[1]])
        return is_level if node.op == "==" else 1 - is_level
    match [values(arg, frame) if arg.is_variable else None for arg in node.args]:
        case [Labels() as left, Labels() as right]:
            pairs = zip(left.texts(), right.texts(), strict=True)
            return np.array([np.nan if a is None or b is None else compare(a, b) for a, b in pairs], float)
    return None
