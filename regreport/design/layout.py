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
from regreport.stats.hashing import run_starts, scrambled
from regreport.stats.key_index import KeyIndex

Weights = Callable[[Frame], Floats]


def joint_keys(keys: Iterable[Hashes]) -> Hashes:
    joint, *others = keys
    for own in others:
        joint = scrambled(scrambled(joint) ^ own)
    return joint


def level_keys(factor: Term, frame: Frame) -> Hashes:
    """An interaction has a level for each combination."""
    return frame.once((factor, "keys"), lambda: joint_keys(keys_of(values(node, frame)) for node in factor.factors))


@dataclass(frozen=True)
class _Cells:
    """The combinations of levels that occur, in the order of their joint keys."""

    joint: Hashes
    keys: Hashes  # a row for each factor
    rows: Floats
    weights: Floats

    def pooled(self, order: Ints) -> "_Cells":
        """`order` sorts the joint keys."""
        joint = self.joint[order]
        rows, weights = self.rows[order], self.weights[order]
        if not (is_first := run_starts(joint)).all():
            cell = np.cumsum(is_first) - 1
            rows, weights = (np.asarray(np.bincount(cell, own), float) for own in (rows, weights))
            joint, order = joint[is_first], order[is_first]
        return _Cells(joint, self.keys.take(order, axis=1), rows, weights)

    def merged(self, other: "_Cells") -> "_Cells":
        rows, weights = np.append(self.rows, other.rows), np.append(self.weights, other.weights)
        both = _Cells(np.append(self.joint, other.joint), np.hstack([self.keys, other.keys]), rows, weights)
        return both.pooled(np.argsort(both.joint, kind="stable"))  # which merges two sorted runs in one sweep

    def levels(self) -> list[KeyIndex]:
        return [KeyIndex(own[run_starts(own)]) for own in map(np.sort, self.keys)]


def _cells(factors: Sequence[Term], weights_of: Weights) -> Reducer[_Cells]:
    def of_batch(frame: Frame) -> _Cells:
        keys = np.array([level_keys(factor, frame) for factor in factors])
        joint = joint_keys(keys)
        return _Cells(joint, keys, np.ones(len(frame)), weights_of(frame)).pooled(np.argsort(joint))

    return Reducer(of_batch, _Cells.merged)


def _numbered(levels: Sequence[KeyIndex], keys: Iterable[Hashes]) -> Ints:
    """Through all the factors; −1 for an unknown level."""
    places = np.array([known.places_of(own) for own, known in zip(keys, levels, strict=True)])
    return np.add(places, np.cumsum([0, *map(len, levels[:-1])])[:, None], out=places, where=places >= 0)


async def find_singletons(factors: Sequence[Term]) -> tuple[Hashes, ...]:
    """For each factor, the levels whose rows go because an effect would fit them exactly."""
    cells: _Cells | None = await _cells(factors, lambda frame: np.ones(len(frame)))
    if cells is None:
        return ()
    levels = cells.levels()
    ends = np.cumsum(list(map(len, levels)))
    is_empty = np.split(emptied_levels(_numbered(levels, cells.keys), cells.rows, int(ends[-1])), ends[:-1])
    return tuple(own.keys[gone] for own, gone in zip(levels, is_empty, strict=True))


@dataclass(frozen=True, eq=False)
class Layout:
    terms: tuple[Term, ...]  # the widest first
    levels: tuple[KeyIndex, ...]
    factors: Factors  # an entry for each cell
    cells: KeyIndex | None  # by their joint keys, to look up the leverages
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
        if self.leverages is None or self.cells is None:
            return np.full(len(frame), np.nan)
        places = self.cells.places_of(joint_keys(level_keys(term, frame) for term in self.terms))
        return np.where(places < 0, np.nan, self.leverages[places])

    def least_leverage(self, frame: Frame) -> Floats:
        """That of the widest factor alone, which is most of it, and is always known."""
        return np.asarray(1 / self.factors.totals[self.codes(frame)[0]])


async def learn_layout(factors: Sequence[Term], weights_of: Weights) -> Layout:
    cells = await _cells(factors, weights_of)
    distinct = cells.levels()
    order = sorted(range(len(factors)), key=lambda at: -len(distinct[at]))
    terms, levels = tuple(factors[at] for at in order), tuple(distinct[at] for at in order)
    keys = [cells.keys[at] for at in order]
    own = Factors(_numbered(levels, keys), tuple(map(len, levels)), cells.weights)
    leverages = own.leverages()
    index = None if leverages is None else KeyIndex(joint_keys(keys))
    return Layout(terms, levels, own, index, cells.rows, leverages, own.rank, float(own.weights.sum()))
