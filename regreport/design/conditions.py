"""Comparisons that can be computed, but cannot mean what was typed."""

import re
from collections import Counter
from collections.abc import Collection, Iterator

from regreport.data.frame import Frame, Labels
from regreport.data.scan import total
from regreport.data.sources.doubts import plain_spelling, twins_question
from regreport.design.evaluate import COMPARISONS
from regreport.design.plan import Plan
from regreport.design.syntax import Node, Term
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
                "workbook's day numbers, or are written as 20241231, give it 'type: date' under columns."
            )


async def absent_levels(plan: Plan) -> list[tuple[str, str]]:
    """Each column and level that a condition names and no row has. That may be so this month only."""
    named = dict.fromkeys(
        (column.name, other.name)
        for _, op, column, other in _comparisons(plan)
        if op in ("==", "!=") and other.op == "text" and plan.kind(column) == "category"
    )
    if not named:
        return []
    (found,) = await total(lambda frame: (_spellings(named, frame),))
    absent = []
    for name, level in named:
        spellings = sorted(
            own for column, own in found if column == name and plain_spelling(own) == plain_spelling(level)
        )
        if spellings and level not in spellings:
            raise Refusal(f"No row has '{level}' as its {name}. {suggest(level, spellings)}")
        if len(spellings) > 1 and not plan.setting(Node("column", value=name)).type:
            raise Refusal(twins_question(name, spellings))
        if not spellings and not (plan.by and plan.by.name == name):
            absent.append((name, level))
    return absent


def _spellings(named: Collection[tuple[str, str]], frame: Frame) -> Counter[tuple[str, str]]:
    """The named levels as the rows spell them, in any letter case."""
    wanted = {(name, plain_spelling(level)) for name, level in named}
    found: Counter[tuple[str, str]] = Counter()
    for name in {name for name, _ in named}:
        column = frame.columns[name]
        assert isinstance(column, Labels)
        found.update((name, own) for own in column.counts() if (name, plain_spelling(own)) in wanted)
    return found


def _comparisons(plan: Plan) -> Iterator[tuple[Term, str, Node, Node]]:
    """Each with a column on one side, and what stands on the other."""
    for term in filter(None, (*plan.terms(), plan.where, plan.weights, plan.holdout)):
        for node in term.node.walk():
            if node.op in COMPARISONS:
                yield from ((term, node.op, a, b) for a, b in (node.args, node.args[::-1]) if a.op == "column")
