"""A matrix with a block of columns in which each row has one entry, as a category of many levels has.

Its products and its factor cost rows × columns, where a dense matrix's cost rows × columns².
"""

from dataclasses import dataclass, replace

import numpy as np

from regreport.stats.arrays import Floats, Ints
from regreport.stats.least_squares import triangular

PANEL_COLUMNS = 256


@dataclass(frozen=True)
class SplitMatrix:
    dense: Floats  # the columns outside the block
    block: range
    place: Ints  # of each row's entry, within the block
    entry: Floats  # zero for a row that has none

    def _outside(self, width: int) -> Ints:
        return np.append(np.arange(self.block.start), np.arange(self.block.stop, width))

    def times(self, right: Floats) -> Floats:
        """All but the last column, times a matrix."""
        product = _product(self.dense[:, :-1], right[self._outside(len(right))] if self.block else right)
        if self.block:
            picked = right[self.block.start : self.block.stop].take(self.place, axis=0)
            product += np.multiply(picked, self.entry[:, None], out=picked)
        return product

    def reduced(self) -> "SplitMatrix":
        """Under twice as many rows as columns, with the same cross-products.

        The block's columns are orthogonal, so projecting them out of the rest takes only sums by column.
        """
        if not self.block:
            # With fewer, the factor is hardly smaller, and the work would be done again when more rows come.
            is_short = len(self.dense) < 2 * self.dense.shape[1]
            return self if is_short else replace(self, dense=triangular(self.dense))
        size, blank = len(self.block), np.zeros(self.dense.shape[1], np.int64)
        lengths = np.sqrt(np.bincount(self.place, self.entry**2, size))
        unit = self.entry / np.where(lengths > 0, lengths, 1)[self.place]
        along = np.transpose([np.bincount(self.place, unit * column, size) for column in self.dense.T])
        dense = np.vstack([along, triangular(self.dense - unit[:, None] * along[self.place])])
        return SplitMatrix(dense, self.block, np.append(np.arange(size), blank), np.append(lengths, blank))

    def stacked(self, below: "SplitMatrix") -> "SplitMatrix":
        place, entry = np.append(self.place, below.place), np.append(self.entry, below.entry)
        return SplitMatrix(np.vstack([self.dense, below.dense]), self.block, place, entry).reduced()

    def factor(self) -> Floats:
        """The triangular R."""
        if not self.block:
            return triangular(self.dense)
        whole = np.zeros((len(self.dense), self.dense.shape[1] + len(self.block)))
        whole[:, self._outside(whole.shape[1])] = self.dense
        whole[np.arange(len(self.place)), self.block.start + self.place] = self.entry
        return triangular(whole)


def _product(left: Floats, right: Floats) -> Floats:
    """Without the zeros at the foot of each panel of `right`, which are half of an R⁻¹."""
    product = np.empty((len(left), right.shape[1]))
    for start in range(0, right.shape[1], PANEL_COLUMNS):
        panel = slice(start, start + PANEL_COLUMNS)
        depth = np.flatnonzero(right[:, panel].any(axis=1)).max(initial=0) + 1
        np.matmul(left[:, :depth], right[:depth, panel], out=product[:, panel])
    return product
