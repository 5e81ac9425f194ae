"""How the rows fall into the levels of the absorbed factors. Levels are known by their keys, and never by name."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from regreport.data.frame import Frame, keys_of
from regreport.data.scan import Reducer
from regreport.design.evaluate import values
from regreport.design.syntax import Term
from regreport.stats.arrays import Floats, Hashes, Ints
from regreport.stats.factors import Factors, emptied_levels
from regreport.stats.hashing import scrambled

Weights = Callable[[Frame], Floats]


def joint_keys(keys: Iterable[Hashes]) -> Hashes:
    joint, *others = keys
    for own in others:
        joint = scrambled(scrambled(joint) ^ own)
    return joint


def level_keys(factor: Term, frame: Frame) -> Hashes:
    """An interaction has a level for each combination."""
    return frame.once((factor, "keys"), lambda: joint_keys(keys_of(values(node, frame)) for node in factor.factors))


def places_of(keys: Hashes, known: Hashes) -> Ints:
    """Among sorted keys; −1 for one that they lack."""
    if not len(known):
        return np.full(len(keys), -1)
    places = np.minimum(np.searchsorted(known, keys), len(known) - 1)
    return np.where(known[places] == keys, places, -1)


@dataclass(frozen=True)
class _Cells:
    """The combinations of levels that occur, in the order of their joint keys."""

    keys: Hashes  # a row for each factor
    rows: Floats
    weights: Floats

    def pooled(self) -> "_Cells":
        _, first, cell = np.unique(joint_keys(self.keys), return_index=True, return_inverse=True)
        rows, weights = (np.asarray(np.bincount(cell, own), float) for own in (self.rows, self.weights))
        return _Cells(self.keys[:, first], rows, weights)

    def merged(self, other: "_Cells") -> "_Cells":
        rows, weights = np.append(self.rows, other.rows), np.append(self.weights, other.weights)
        return _Cells(np.hstack([self.keys, other.keys]), rows, weights).pooled()


def _cells(factors: Sequence[Term], weights_of: Weights) -> Reducer[_Cells]:
    def of_batch(frame: Frame) -> _Cells:
        keys = np.array([level_keys(factor, frame) for factor in factors])
        return _Cells(keys, np.ones(len(frame)), weights_of(frame)).pooled()

    return Reducer(of_batch, _Cells.merged)


def _numbered(levels: Sequence[Hashes], keys: Iterable[Hashes]) -> Ints:
    """Through all the factors; −1 for an unknown level."""
    starts = np.cumsum([0, *map(len, levels[:-1])])[:, None]
    places = np.array([places_of(own, known) for own, known in zip(keys, levels, strict=True)])
    return np.where(places < 0, -1, places + starts)


async def find_singletons(factors: Sequence[Term]) -> tuple[Hashes, ...]:
    """For each factor, the levels whose rows go because an effect would fit them exactly."""
    cells: _Cells | None = await _cells(factors, lambda frame: np.ones(len(frame)))
    if cells is None:
        return ()
    levels = [np.unique(own) for own in cells.keys]
    ends = np.cumsum(list(map(len, levels)))
    is_empty = np.split(emptied_levels(_numbered(levels, cells.keys), cells.rows, int(ends[-1])), ends[:-1])
    return tuple(own[gone] for own, gone in zip(levels, is_empty, strict=True))


@dataclass(frozen=True, eq=False)
class Layout:
    terms: tuple[Term, ...]  # the widest first
    levels: tuple[Hashes, ...]
    factors: Factors  # an entry for each cell
    cells: Hashes
    rows: Floats  # in each cell
    leverages: Floats | None  # of each cell, per unit of weight; None if there are too many levels to compute them
    rank: int
    weight: float  # of all the rows

    def size_of(self, factor: Term) -> int:
        return self.factors.sizes[self.terms.index(factor)]

    def codes(self, frame: Frame) -> Ints:
        return frame.once(self, lambda: _numbered(self.levels, (level_keys(term, frame) for term in self.terms)))

    def leverage(self, frame: Frame) -> Floats:
        """Per unit of weight. NaN if it is not known."""
        if self.leverages is None:
            return np.full(len(frame), np.nan)
        places = places_of(joint_keys(level_keys(term, frame) for term in self.terms), self.cells)
        return np.where(places < 0, np.nan, self.leverages[places])

    def least_leverage(self, frame: Frame) -> Floats:
        """That of the widest factor alone, which is most of it, and is always known."""
        return np.asarray(1 / self.factors.totals[self.codes(frame)[0]])


async def learn_layout(factors: Sequence[Term], weights_of: Weights) -> Layout:
    cells = await _cells(factors, weights_of)
    distinct = [np.unique(own) for own in cells.keys]
    order = sorted(range(len(factors)), key=lambda at: -len(distinct[at]))
    levels, keys = tuple(distinct[at] for at in order), cells.keys[order]
    joint = joint_keys(keys)
    by_key = np.argsort(joint)
    own = Factors(_numbered(levels, keys[:, by_key]), tuple(map(len, levels)), cells.weights[by_key])
    terms, rows = tuple(factors[at] for at in order), cells.rows[by_key]
    return Layout(terms, levels, own, joint[by_key], rows, own.leverages(), own.rank, float(own.weights.sum()))
