"""Comparisons that can be computed, but cannot mean what was typed."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

from regreport.data.frame import Frame, Labels
from regreport.data.scan import Reducer, each
from regreport.design.plan import Plan
from regreport.design.syntax import COMPARISONS, Node, Term
from regreport.errors import Refusal, suggest


def check_dates(plan: Plan) -> None:
    """To arithmetic, 6/1/2024 is a division, and 2024 a day in 1975."""
    for term, _, column, other in _comparisons(plan):
        if plan.kind(column) == "date" and all(node.op not in ("text", "column") for node in other.walk()):
            raise Refusal(
                f"'{term.text}' compares the dates in '{column.name}' with a number. Write a date as 2024-12-31."
            )
        if plan.kind(column) == "number" and other.op == "text" and re.match(r"\d{4}-\d\d", other.name):
            raise Refusal(
                f"'{term.text}' compares '{column.name}' with a date, but it holds numbers. If they are a "
                "spreadsheet's day numbers, format them as dates there. For 20241231, give it 'type: date'."
            )


async def absent_levels(plan: Plan) -> list[tuple[str, str]]:
    """Each column and level that a condition names and no row has. That may be so this month only."""
    named = dict.fromkeys(
        (column.name, other.name)
        for _, op, column, other in _comparisons(plan)
        if op in ("==", "!=") and other.op == "text" and plan.kind(column) == "category"
    )
    found = await each(Reducer(partial(_spellings, *pair), lambda a, b: a + b) for pair in named)
    for (name, level), spellings in zip(named, found, strict=True):
        if spellings and level not in spellings:
            raise Refusal(f"No row has '{level}' as its {name}. {suggest(level, spellings)}")
    return [pair for pair, spellings in zip(named, found, strict=True) if not spellings and not _is_by(plan, pair[0])]


def _is_by(plan: Plan, name: str) -> bool:
    return plan.by is not None and plan.by.name == name


def _spellings(name: str, level: str, frame: Frame) -> Counter[str]:
    column, folded = frame.columns[name], level.strip().casefold()
    assert isinstance(column, Labels)
    return Counter({own: rows for own, rows in column.counts().items() if own.casefold() == folded})


def _comparisons(plan: Plan) -> Iterator[tuple[Term, str, Node, Node]]:
    """Each with a column on one side, and what stands on the other."""
    for term in filter(None, (*plan.terms(), plan.where, plan.weights)):
        for node in term.node.walk():
            if node.op in COMPARISONS:
                yield from ((term, node.op, a, b) for a, b in (node.args, node.args[::-1]) if a.op == "column")
