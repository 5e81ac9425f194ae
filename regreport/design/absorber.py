"""Each level's effect on some columns: learnt in two passes, and then subtracted from any batch."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from regreport.data.frame import Frame
from regreport.data.scan import by_key, each, together, total
from regreport.design.layout import Layout, Weights
from regreport.errors import Refusal
from regreport.stats.arrays import Floats, Hashes, Mask
from regreport.stats.factors import is_flat
from regreport.wording import listing

Columns = Callable[[Frame], Floats]
CLEARLY_LEFT = 1e-6  # of a column's sum of squares


@dataclass(frozen=True, eq=False)
class Absorber:
    layout: Layout
    means: Floats
    spreads: Floats  # the weighted length of each centred column, before the effects are taken out
    effects: Floats  # a row for each level, and a last one of NaN for a level that is not known
    is_flat: Mask  # the columns of which nothing is left

    def within(self, columns: Floats, frame: Frame) -> Floats:
        first, *others = self.layout.codes(frame)
        effects = self.effects.take(first, axis=0)
        for codes in others:
            effects += self.effects.take(codes, axis=0)
        left = np.subtract(columns, self.means, order="F")
        np.subtract(left.T, effects.T, out=left.T)  # down the columns, which are long
        left[:, self.is_flat] = 0
        return left


async def learn_absorber(layout: Layout, columns_of: Columns, weights_of: Weights) -> Absorber:
    """The columns are centred first, so that a large mean costs no digits."""
    factors, weight = layout.factors, layout.weight
    means = await total(lambda frame: weights_of(frame) @ columns_of(frame)) / weight

    def level_sums(factor: int, frame: Frame) -> tuple[Hashes, Floats]:
        return layout.codes(frame)[factor].view(np.uint64), (columns_of(frame) - means) * weights_of(frame)[:, None]

    by_factor, squares = await together(
        each(by_key(partial(level_sums, factor)) for factor in range(len(layout.terms))),
        total(lambda frame: weights_of(frame) @ (columns_of(frame) - means) ** 2),
    )
    sums, spreads = np.vstack([own for _, own in by_factor]), np.sqrt(squares)
    try:
        effects = factors.effects(sums, spreads)
    except ArithmeticError:
        names = listing(term.text for term in layout.terms)
        raise Refusal(f"absorb: too few rows link the levels of {names} to find their effects. Drop one.") from None
    explained = np.einsum("ij,ij->j", effects, sums)
    effects = np.vstack([effects, np.full(len(means), np.nan)])
    found = Absorber(layout, means, spreads, effects, np.zeros(len(means), bool))
    left, lengths = squares - explained, np.sqrt(squares + weight * means**2)
    # The difference has too few digits to tell little from nothing. That takes a third pass.
    if ((left < CLEARLY_LEFT * squares) & ~is_flat(spreads, spreads, lengths)).any():
        left = await total(lambda frame: weights_of(frame) @ found.within(columns_of(frame), frame) ** 2)
    return replace(found, is_flat=is_flat(np.sqrt(np.maximum(left, 0)), spreads, lengths) & np.isfinite(spreads))
