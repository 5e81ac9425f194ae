"""Signs that the data are not what the analyst takes them for."""

from dataclasses import dataclass

import numpy as np

from regreport.data.frame import Frame, is_missing, keys_of
from regreport.data.scan import by_key, chosen, each, together, total
from regreport.design.evaluate import numbers, values
from regreport.design.syntax import Node
from regreport.model.study import Study
from regreport.stats.arrays import Floats, Hashes, Ints
from regreport.stats.hashing import seeded_uniform

MISSING_CODES = frozenset(sign * (10.0**digits - 1) for sign in (1, -1) for digits in range(1, 10)) - {9}
MOST_IDS = 2_000_000  # past this, a share of the ids is checked, so that memory stays bounded
MOST_CODED_ROWS = 100


@dataclass(frozen=True)
class MissingCode:
    node: Node
    code: float
    rows: int
    ids: list[str]  # of the first of them


@dataclass(frozen=True)
class OutOfRange:
    node: Node
    rows: int
    examples: list[tuple[str, float]]  # an id and its value


@dataclass(frozen=True)
class RepeatedIds:
    node: Node
    ids: int
    examples: list[str]
    is_sampled: bool


@dataclass(frozen=True)
class Quality:
    missing_codes: list[MissingCode]
    out_of_range: list[OutOfRange]
    repeated_ids: RepeatedIds | None


async def measure(study: Study) -> Quality:
    numeric = [node for node in study.survey.spreads if node.is_variable]
    codes, ranges, ids = await together(
        each(_missing_code(study, node, code) for node in numeric for code in _likely_codes(study, node)),
        each(_out_of_range(study, node) for node in numeric if study.plan.setting(node).range),
        _repeated_ids(study),
    )
    return Quality(codes, [found for found in ranges if found], ids)


def _likely_codes(study: Study, node: Node) -> list[float]:
    """An extreme value such as −999, further from the rest than they are from each other."""
    spread = study.spread(node)
    codes = sorted({spread.low, spread.high} & MISSING_CODES)
    if not codes or study.plan.kind(node) == "date":
        return []
    column = numbers(node, study.sample)
    rest = column[~np.isin(column, list(MISSING_CODES))]
    if not len(rest) or not np.ptp(rest):
        return []
    return [
        code
        for code in codes
        if max(rest.min() - code, code - rest.max()) > np.ptp(rest) or (code < -9 and rest.min() >= 0)
    ]


async def _missing_code(study: Study, node: Node, code: float) -> MissingCode:
    def coded(frame: Frame) -> Ints:
        return np.flatnonzero(numbers(node, frame) == code)

    (rows,), first = await together(
        total(lambda frame: (len(coded(frame)),)), chosen(lambda frame: coded(frame)[:MOST_CODED_ROWS])
    )
    return MissingCode(node, code, rows, study.row_names(first))


async def _out_of_range(study: Study, node: Node) -> OutOfRange | None:
    low, high = study.plan.setting(node).range or (None, None)
    least, most = -np.inf if low is None else low, np.inf if high is None else high
    if least <= study.spread(node).low and study.spread(node).high <= most:
        return None

    def outside(frame: Frame) -> Ints:
        return np.flatnonzero((numbers(node, frame) < least) | (numbers(node, frame) > most))

    (rows,), first = await together(
        total(lambda frame: (len(outside(frame)),)), chosen(lambda frame: outside(frame)[:3])
    )
    return OutOfRange(node, rows, list(zip(study.row_names(first), numbers(node, first).tolist(), strict=True)))


async def _repeated_ids(study: Study) -> RepeatedIds | None:
    node, names, share = study.plan.id, study.row_names, MOST_IDS / study.fit.n
    if node is None:
        return None

    def keyed(frame: Frame) -> tuple[Hashes, Floats]:
        column = values(node, frame)
        keys = keys_of(column)
        keys = keys[~is_missing(column) & (seeded_uniform(keys, 0) < share)]
        return keys, np.ones(len(keys))

    keys, totals = await by_key(keyed)
    if not (repeated := int((totals > 1).sum())):
        return None
    shown = keys[totals > 1][:3]

    def one_of_each(frame: Frame) -> Ints:
        own = keys_of(values(node, frame))
        return np.array(sorted(place for key in shown for place in np.flatnonzero(own == key)[:1]), np.int64)

    return RepeatedIds(node, repeated, names(await chosen(one_of_each)), share < 1)
