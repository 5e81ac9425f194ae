"""Comparisons made as the data means them: in a column's own order, precision and time zone."""

import re
from collections.abc import Mapping

from regreport.data.table import Column
from regreport.design.evaluate import COMPARISONS, ORDERINGS, number_or_day
from regreport.design.functions import FUNCTIONS
from regreport.design.syntax import Node, quoted, spelt
from regreport.errors import Refusal, suggest

Columns = Mapping[str, Column]
_CLOCK_TIME = re.compile(r"\d{4}-\d\d-\d\d([T ][\d:.]+)?")  # with no zone of its own


def as_meant(node: Node, columns: Columns) -> Node:
    if node.op == "levels":
        return _as_levels(node, columns)
    if node.op == "derived" or not node.args:  # a derived column was seen to when it was defined
        return node
    args = tuple(as_meant(arg, columns) for arg in node.args)
    if node.op in COMPARISONS:
        _check_comparable(args, columns)
    if node.op in FUNCTIONS and FUNCTIONS[node.op].of_date:
        args = (_as_days(node.op, args[0], columns),)
    elif node.op in ORDERINGS and any(_column(arg, columns).kind == "category" for arg in args):
        args = _in_own_order(args, columns)
    elif node.op in COMPARISONS and any(arg.op == "text" and _CLOCK_TIME.fullmatch(arg.name) for arg in args):
        args = tuple(on_own_clock(arg, columns) for arg in args)
    elif node.op in COMPARISONS and all(arg.op != "text" for arg in args):
        args = _in_own_precision(node, args, columns)
    return node._replace(args=args)


def _check_comparable(sides: tuple[Node, ...], columns: Columns) -> None:
    for column, other in (sides, sides[::-1]):
        kind = _column(column, columns).kind
        if column.op == "column" and column.name in columns and kind != "category" and other.op == "text":
            refusal = f"'{column.name}' holds {kind}s, or is empty, so it cannot be compared with '{other.name}'."
            number_or_day(other.name, f'{refusal} Write a date as "2024-12-31".')


def _as_levels(node: Node, columns: Columns) -> Node:
    """A category is its own levels, and a date's are written as dates."""
    (call,) = node.args
    column = call.args[0]
    if call.op != "category" or _column(column, columns).kind == "number":
        return node._replace(args=(as_meant(call, columns),))
    if _column(column, columns).kind == "category":
        return column
    return node._replace(args=(Node("dates", (on_own_clock(column, columns),)),))


def _as_days(function: str, argument: Node, columns: Columns) -> Node:
    kind = _column(argument, columns).kind
    if kind == "date" or not columns:
        return on_own_clock(argument, columns)
    if kind == "category" or FUNCTIONS[function].of_date == "day":
        raise Refusal(
            f"{function}() takes dates, and '{spelt(argument)}' holds none. Give it 'type: date' under columns."
        )
    return Node("decimal_year", (argument,))


def rank(column: Node, order: tuple[str, ...]) -> Node:
    """Each row's place among the levels, from 0."""
    return Node("rank", (column, *(Node("text", value=level) for level in order)))


def on_own_clock(node: Node, columns: Columns) -> Node:
    """A column of time stamps as its own zone's clocks showed them. Anything else as it is."""
    offsets = _column(node, columns).offsets
    if not any(ahead for _, ahead in offsets):
        return node
    return Node("clock", (node, *(Node("number", value=figure) for change in offsets for figure in change)))


def _column(node: Node, columns: Columns) -> Column:
    return columns[node.name] if node.op == "column" and node.name in columns else Column("number")


def _in_own_order(sides: tuple[Node, ...], columns: Columns) -> tuple[Node, ...]:
    """The alphabet never decides. Levels with no order are compared as numbers or dates, which they must then be."""
    column = next(side for side in sides if _column(side, columns).kind == "category")
    other = sides[1] if column is sides[0] else sides[0]
    order = columns[column.name].order
    if order and _column(other, columns).order == order:
        return tuple(rank(side, order) for side in sides)
    if other.op != "text":
        return sides
    if order and other.name in order:
        place = Node("number", value=float(order.index(other.name)))
        return tuple(rank(side, order) if side is column else place for side in sides)
    if _CLOCK_TIME.fullmatch(other.name):
        return sides
    if order:
        raise Refusal(f"'{other.name}' is not a level of '{column.name}'. {suggest(other.name, order)}")
    raise Refusal(
        f"the levels of '{column.name}' have no order, so none is above or below '{other.name}'. "
        f'List those that you mean: {quoted(column.name)} in ("{other.name}", ...)'
    )


def _in_own_precision(comparison: Node, sides: tuple[Node, ...], columns: Columns) -> tuple[Node, ...]:
    """In single precision 0.3 is 0.30000001192, which is still meant as 0.3."""
    precisions = {columns[name].precision if name in columns else "float64" for name in comparison.columns()}
    if not precisions or "float64" in precisions:
        return sides
    return tuple(Node("rounded", (side,), min(precisions)) for side in sides)
