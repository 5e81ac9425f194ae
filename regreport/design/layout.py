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
class Cells:
    """The combinations of levels that occur, in the order of their joint keys."""

    joint: Hashes
    keys: Hashes  # a row for each factor
    rows: Floats
    weights: Floats

    def pooled(self, order: Ints) -> "Cells":
        """`order` sorts the joint keys."""
        joint = self.joint[order]
        rows, weights = self.rows[order], self.weights[order]
        if not (is_first := run_starts(joint)).all():
            cell = np.cumsum(is_first) - 1
            rows, weights = (np.asarray(np.bincount(cell, own), float) for own in (rows, weights))
            joint, order = joint[is_first], order[is_first]
        return Cells(joint, self.keys.take(order, axis=1), rows, weights)

    def merged(self, other: "Cells") -> "Cells":
        rows, weights = np.append(self.rows, other.rows), np.append(self.weights, other.weights)
        both = Cells(np.append(self.joint, other.joint), np.hstack([self.keys, other.keys]), rows, weights)
        return both.pooled(np.argsort(both.joint, kind="stable"))  # which merges two sorted runs in one sweep

    def singletons(self) -> tuple[Hashes, ...]:
        """For each factor, the levels whose rows go because an effect would fit them exactly."""
        levels = self.levels()
        ends = np.cumsum(list(map(len, levels)))
        is_empty = np.split(emptied_levels(_numbered(levels, self.keys), self.rows, int(ends[-1])), ends[:-1])
        return tuple(own.keys[gone] for own, gone in zip(levels, is_empty, strict=True))

    def without(self, levels: Sequence[Hashes]) -> "Cells":
        kept = (_numbered(list(map(KeyIndex, levels)), self.keys) < 0).all(axis=0)
        if kept.all():
            return self
        return Cells(self.joint[kept], self.keys.compress(kept, axis=1), self.rows[kept], self.weights[kept])

    def levels(self) -> list[KeyIndex]:
        return [KeyIndex(own[run_starts(own)]) for own in map(np.sort, self.keys)]


def count_cells(factors: Sequence[Term], weights_of: Weights) -> Reducer[Cells]:
    def of_batch(frame: Frame) -> Cells:
        keys = np.array([level_keys(factor, frame) for factor in factors])
        joint = joint_keys(keys)
        return Cells(joint, keys, np.ones(len(frame)), weights_of(frame)).pooled(np.argsort(joint))

    return Reducer(of_batch, Cells.merged)


def _numbered(levels: Sequence[KeyIndex], keys: Iterable[Hashes]) -> Ints:
    """Through all the factors; −1 for an unknown level."""
    places = np.array([known.places_of(own) for own, known in zip(keys, levels, strict=True)])
    np.add(places, np.cumsum([0, *map(len, levels[:-1])])[:, None], out=places, where=places >= 0)
    return places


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
    return layout_of(factors, await count_cells(factors, weights_of))


def layout_of(factors: Sequence[Term], cells: Cells) -> Layout:
    distinct = cells.levels()
    order = sorted(range(len(factors)), key=lambda at: -len(distinct[at]))
    terms, levels = tuple(factors[at] for at in order), tuple(distinct[at] for at in order)
    keys = [cells.keys[at] for at in order]
    own = Factors(_numbered(levels, keys), tuple(map(len, levels)), cells.weights)
    leverages = own.leverages()
    index = None if leverages is None else KeyIndex(joint_keys(keys))
    return Layout(terms, levels, own, index, cells.rows, leverages, own.rank, float(own.weights.sum()))
