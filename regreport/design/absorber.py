"""Each level's effect on some columns: learnt in three passes, and then subtracted from any batch."""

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


@dataclass(frozen=True, eq=False)
class Absorber:
    layout: Layout
    means: Floats
    spreads: Floats  # the weighted length of each centred column, before the effects are taken out
    effects: Floats  # a row for each level, and a last one of NaN for a level that is not known
    is_flat: Mask  # the columns of which nothing is left

    def within(self, columns: Floats, frame: Frame) -> Floats:
        left = columns - self.means
        for codes in self.layout.codes(frame):
            left -= self.effects[codes]
        left[:, self.is_flat] = 0
        return left


async def learn_absorber(layout: Layout, columns_of: Columns, weights_of: Weights) -> Absorber:
    """The columns are centred first, so that a large mean costs no digits."""
    factors, weight = layout.factors, layout.weight
    means = await total(lambda frame: weights_of(frame) @ columns_of(frame)) / weight

    def level_sums(factor: int, frame: Frame) -> tuple[Hashes, Floats]:
        weighted = (columns_of(frame) - means) * weights_of(frame)[:, None]
        return layout.codes(frame)[factor].astype(np.uint64), weighted

    by_factor, squares = await together(
        each(by_key(partial(level_sums, factor)) for factor in range(len(layout.terms))),
        total(lambda frame: weights_of(frame) @ (columns_of(frame) - means) ** 2),
    )
    spreads = np.sqrt(squares)
    try:
        effects = factors.effects(np.vstack([sums for _, sums in by_factor]), spreads)
    except ArithmeticError:
        names = listing(term.text for term in layout.terms)
        raise Refusal(f"absorb: too few rows link the levels of {names} to find their effects. Drop one.") from None
    effects = np.vstack([effects, np.full(len(means), np.nan)])
    found = Absorber(layout, means, spreads, effects, np.zeros(len(means), bool))
    left = await total(lambda frame: weights_of(frame) @ found.within(columns_of(frame), frame) ** 2)
    lengths = np.sqrt(squares + weight * means**2)
    return replace(found, is_flat=is_flat(np.sqrt(left), spreads, lengths) & np.isfinite(spreads))
