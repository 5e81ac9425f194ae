"""The columns that the table has and the model lacks, on the sample: which are fit to be tried, and as what."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regreport.data.frame import Labels, is_missing
from regreport.design.evaluate import numbers
from regreport.model.fit import layout_on
from regreport.model.study import Study
from regreport.stats.arrays import Floats, Ints, Mask
from regreport.stats.hashing import seeded_uniform
from regreport.stats.least_squares import norms, triangular

MOSTLY_PRESENT = 0.7
MIN_ROWS = 12
RESTATES = 0.98  # rank correlation
NAMESAKE = 0.8  # the same, for a column that has the response's name in its own
FUNCTION = 0.9  # Chatterjee's ξ
MOST_PARTS = 60
EXACT = 1e-4  # of the response's variance
_LABEL_NAME = re.compile(
    r"(?i)(.*[\W_])?(id|key|no|nr|num|code)\d*|.*(id|code|group|cluster|subject|person|patient|family|class|school|firm"
    r"|state|county|country|region|district|site|batch|block|plot|year|unit|team|store)"
)


@dataclass(frozen=True, eq=False)
class Spare:
    name: str
    present: Mask  # among the rows of `study.spare`
    numbers: Floats | None  # of those rows, if it holds any
    codes: Ints | None  # each row's level, from 0, if it could be a label
    places: Ints  # of each row's value among the distinct ones, in order


def has_room(study: Study) -> bool:
    """The rows that have the unused columns are drawn one by one, so absorbed effects may fit nearly all of them."""
    if not study.fit.design.factors or len(study.spare) == study.fit.n:
        return True
    layout = layout_on(study.fit.design, study.spare) if len(study.spare) else None
    return layout is not None and layout.rank <= len(study.spare) / 2


def spare_columns(study: Study) -> list[Spare]:
    """Without those that restate the response or a predictor, are a part of the response, or only number the rows."""
    frame = study.spare
    y = numbers(study.scale.base, frame)
    declared = [node for node in study.plan.declared.inputs() if not study.is_category(node)]
    known = np.column_stack([y, *(numbers(node, frame) for node in declared[:MOST_PARTS])])
    ranked = np.array([_centred_ranks(np.unique(column, return_inverse=True)[1]) for column in known.T])
    sources = study.response.node.sources()
    by_response = np.lexsort([seeded_uniform(frame.row, study.config.seed), y])
    usable = [
        own
        for own in _readable(study)
        if not (_restates(own, ranked) or _is_cut_from(own, y) or _is_function_of(own, by_response))
        and not any(_is_later_reading(own.name, name) or _is_namesake(own, name, ranked) for name in sources)
    ]
    parts = _parts_of(y, known[:, 1:], usable)
    return [own for own in usable if own.name not in parts]


def _readable(study: Study) -> Iterator[Spare]:
    for name in study.plan.spare:
        column = study.spare.columns[name]
        present = ~is_missing(column)
        held: np.ndarray = column.codes if isinstance(column, Labels) else column
        held = held if present.all() else held[present]
        distinct, codes = np.unique(held, return_inverse=True)
        if present.mean() < MOSTLY_PRESENT or len(held) < MIN_ROWS or len(distinct) < 2:
            continue
        repeats = len(distinct) <= len(held) / 2 or (study.is_sampled and len(distinct) < len(held))
        if isinstance(column, Labels):
            yield from [Spare(name, present, None, codes, codes)] if repeats else []
        elif not _counts_rows(held, study.spare.row[present]):
            is_label = repeats and bool((distinct % 1 == 0).all()) and len(distinct) > 2
            yield Spare(name, present, held, codes if is_label else None, codes)


def is_named_as_label(name: str) -> bool:
    return bool(_LABEL_NAME.fullmatch(name))


def _counts_rows(column: Floats, rows: Ints) -> bool:
    """Whole numbers that rise down the file, each once, from a small start."""
    if (np.floor(column) != column).any():
        return False
    in_order = column[np.argsort(rows)]
    return bool((np.diff(in_order) > 0).all() and in_order[0] < rows.min() + 1000)


def _centred_ranks(places: Ints) -> Floats:
    counts = np.bincount(places)
    return np.asarray((np.cumsum(counts) - counts / 2 - len(places) / 2)[places], float)


def _restates(spare: Spare, ranked: Floats, least: float = RESTATES) -> bool:
    """In other units, or through a function that keeps the order."""
    if spare.numbers is None:
        return False
    own, others = _centred_ranks(spare.places), ranked
    if not spare.present.all():
        others = ranked[:, spare.present]
        others = others - others.mean(axis=1, keepdims=True)
    return bool((np.abs(others @ own) > least * np.sqrt(own @ own * np.einsum("ij,ij->i", others, others))).any())


def _is_function_of(spare: Spare, order: Ints) -> bool:
    """Chatterjee's ξ: in the order of the response, its ranks hardly jump."""
    if spare.numbers is None:
        return False
    codes, counts = spare.places, np.bincount(spare.places)
    at_most, rows = np.cumsum(counts)[codes], len(codes)
    at_least = (rows - at_most + counts[codes]).astype(float)
    jumps = np.abs(np.diff(at_most[(np.cumsum(spare.present) - 1)[order[spare.present[order]]]])).sum()
    return bool(1 - rows * jumps / (2 * at_least @ (rows - at_least)) > FUNCTION)


def _is_namesake(spare: Spare, response: str, ranked: Floats) -> bool:
    """As price is to real_price: the same measure, adjusted."""
    shorter, longer = sorted((spare.name.casefold(), response.casefold()), key=len)
    return len(shorter) >= 3 and shorter in longer and _restates(spare, ranked[:1], NAMESAKE)


def _is_later_reading(name: str, response: str) -> bool:
    """As score3 is to score1: it cannot come before the response."""
    own, other = (re.fullmatch(r"(.{2,}?)(\d+)(\D*)", text) for text in (name, response))
    return bool(own and other and own.group(1, 3) == other.group(1, 3) and int(own[2]) > int(other[2]))


def _is_cut_from(spare: Spare, y: Floats) -> bool:
    """A flag or a band of the response: its levels cover ranges of that which do not overlap."""
    codes = spare.places
    if codes.max() >= len(codes) / 5:
        return False
    own = y[spare.present]
    lows, highs = np.full(codes.max() + 1, np.inf), np.full(codes.max() + 1, -np.inf)
    np.minimum.at(lows, codes, own)
    np.maximum.at(highs, codes, own)
    order = np.lexsort([highs, lows])
    return bool((highs[order][:-1] <= lows[order][1:]).all())


def _parts_of(y: Floats, predictors: Floats, columns: list[Spare]) -> set[str]:
    """The columns from which the response follows exactly, as a sum or as a product."""
    numeric = [own for own in columns if own.numbers is not None and own.present.mean() > 0.95]
    known = np.column_stack([predictors, y])
    complete = np.asarray(np.isfinite(known).all(axis=1))
    for own in numeric:
        complete &= own.present
        complete[own.present] &= np.isfinite(np.asarray(own.numbers))
    width = len(numeric) + known.shape[1]
    head = np.empty((min(complete.sum(), 4 * width + 500), width), order="F")  # no more rows are searched
    lows, highs = np.empty((2, width))
    whole = itertools.chain(
        (np.asarray(own.numbers)[complete[own.present]] for own in numeric), (column[complete] for column in known.T)
    )
    for place, column in enumerate(whole):
        head[:, place] = column[: len(head)]
        lows[place], highs[place] = column.min(initial=np.inf), column.max(initial=-np.inf)
    parts: set[str] = set()
    for form, usable in ((head, lows < highs), (np.log(np.where(head > 0, head, np.nan)), (lows > 0) & (lows < highs))):
        parts |= {numeric[place].name for place in _exact_terms(form, np.flatnonzero(usable)) if place < len(numeric)}
    return parts


def _exact_terms(table: Floats, usable: Ints) -> list[int]:
    """The usable columns that give the last one exactly, if any do."""
    if len(table) < MIN_ROWS:
        return []
    if len(usable) < 2 or usable[-1] != table.shape[1] - 1 or len(table) < len(usable) + 5:
        return []
    unit = table[: 4 * len(usable) + 500, usable]
    unit -= unit.mean(axis=0)
    unit /= np.maximum(norms(unit), 1e-300)
    unit = triangular(unit)
    if unit[-1, -1] ** 2 > EXACT:  # the least that any slopes leave, at a third of the cost of finding them
        return []
    slopes = np.linalg.lstsq(unit[:, :-1], unit[:, -1], rcond=1e-8)[0]
    if ((unit[:, -1] - unit[:, :-1] @ slopes) ** 2).sum() > EXACT:
        return []
    return [int(place) for place, slope in zip(usable, slopes, strict=False) if abs(slope) > 0.02]
