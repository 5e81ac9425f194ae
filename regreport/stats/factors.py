"""Least squares on the indicator columns D of some factors, without forming them.

The widest factor's block of DᵀWD is diagonal, so it is eliminated. What that leaves of the other factors' block, the
Schur complement S, is solved by conjugate gradients. They are slow where few rows link the levels, as in any sample,
but there S has sparse factors, which give them their start. SciPy is imported late, since few runs absorb anything.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from regreport.stats.arrays import Floats, Ints, Mask
from regreport.stats.least_squares import norms
from regreport.stats.scipy_threads import one_scipy_thread

MOST_INVERTED = 2000  # levels outside the widest factor: leverage needs the inverse of S
MOST_FILLED = 4_000_000  # cells that the sparse factors of S may be expected to take
MOST_WORK = 50_000  # the cube of their dense corner, for each link: past this, conjugate gradients alone are faster
SHIFT = 1e-9  # of its diagonal, added to S so that it can be factored
TOLERANCE = 1e-12  # of a column's spread
FLAT = 1e-7  # of a column's spread: with less left, the effects explain it wholly
BLOCK_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class Factors:
    """An entry is a row, or all the rows that have the same levels."""

    codes: Ints  # for each factor, the widest first, each entry's level; the numbers run on through the factors
    sizes: tuple[int, ...]
    weights: Floats

    def __getstate__(self) -> dict[str, Any]:
        """A worker solves nothing, and sparse factors cannot be pickled."""
        return {"codes": self.codes, "sizes": self.sizes, "weights": self.weights, "totals": self.totals}

    @cached_property
    def totals(self) -> Floats:
        return np.asarray(sum(np.bincount(own, self.weights, sum(self.sizes)) for own in self.codes), float)

    @cached_property
    def _blocks(self) -> tuple[Any, Any, Any]:
        """Of DᵀWD: the others with themselves, the widest with the others, and the latter as each level's means."""
        from scipy import sparse

        widest, others = self.sizes[0], sum(self.sizes[1:])
        codes = (self.codes[1:] - widest).astype(np.int32)

        def products(rows: Any, columns: Any, height: int) -> Any:
            return sparse.csr_array((self.weights, (rows, columns)), (height, others))

        cross = sum(products(self.codes[0].astype(np.int32), own, widest) for own in codes)
        own = sparse.diags_array(self.totals[widest:], format="csr")
        for first, second in combinations(codes, 2):
            block = products(second, first, others)
            own += block + block.T
        return own, cross, (sparse.diags_array(_reciprocal(self.totals[:widest])) @ cross).tocsr()

    @cached_property
    def _indicators(self) -> Any:
        from scipy import sparse

        starts = np.arange(0, self.codes.size + 1, len(self.sizes))
        shape = (len(self.weights), sum(self.sizes))
        return sparse.csr_array((np.ones(self.codes.size), self.codes.T.ravel(), starts), shape)

    def _links(self, first: int, second: int) -> Any:
        """The block of DᵀWD for two factors, the earlier first."""
        own, cross, _ = self._blocks
        ends = np.cumsum([0, *self.sizes[1:]])
        rows = own[ends[first - 1] : ends[first]] if first else cross
        return rows[:, ends[second - 1] : ends[second]] > 0

    def effects(self, sums: Floats, spreads: Floats) -> Floats:
        """A solution of DᵀWD·a = sums. They are those of centred columns, whose weighted lengths are `spreads`."""
        widest = self.sizes[0]
        first = sums[:widest] * _reciprocal(self.totals[:widest])[:, None]
        if len(self.sizes) == 1:
            return first
        _, cross, means = self._blocks
        others = self._solved(sums[widest:] - cross.T @ first, TOLERANCE * spreads)
        return np.vstack([first - means @ others, others])

    @cached_property
    def _diagonal(self) -> Floats:
        """Of S. Zero for a level that the widest factor accounts for."""
        _, cross, means = self._blocks
        totals = self.totals[self.sizes[0] :]
        diagonal = totals - cross.multiply(means).sum(axis=0)
        return np.where(diagonal > 1e-12 * totals, diagonal, 0)

    def _has_sparse_factors(self) -> bool:
        """The links of the two widest factors cost no fill where they form trees. Loops, and other factors, do."""
        links = self._links(0, 1)
        rest, loops = sum(self.sizes[2:]), links.nnz - sum(links.shape) + self._groups[0, 1]
        corner = loops + 10 * rest  # a further factor's level costs about as much as ten loops
        filled = (np.diff(links.indptr).astype(float) ** 2).sum() + rest * sum(self.sizes[1:]) + corner**2
        return bool(filled <= MOST_FILLED and corner**3 <= MOST_WORK * self._blocks[1].nnz)

    @cached_property
    def _factored(self) -> Any:
        """The shifted S of the levels that have a diagonal, or None if that would cost too much."""
        from scipy import sparse
        from scipy.sparse.linalg import splu

        free = np.flatnonzero(self._diagonal)
        if not len(free) or not self._has_sparse_factors():
            return None
        own, cross, means = self._blocks
        # The second part of the shift outweighs the rounding of S.
        shifted = own - cross.T @ means + sparse.diags_array(SHIFT * self._diagonal + 1e-14 * own.diagonal())
        return splu(shifted[free][:, free].tocsc(), diag_pivot_thresh=0, options={"SymmetricMode": True})

    def _solved(self, right: Floats, limits: Floats) -> Floats:
        """S·x = right, column by column in step, with S's diagonal as the preconditioner."""
        own, cross, means = self._blocks
        scaling, units = _reciprocal(self._diagonal)[:, None], _reciprocal(self.totals[self.sizes[0] :])
        transposed, free = cross.T, np.flatnonzero(self._diagonal)

        def times(columns: Floats) -> Floats:
            return np.asarray(own @ columns - transposed @ (means @ columns))

        solution, residual = np.zeros_like(right), right.copy()
        with one_scipy_thread():
            for _ in range(2 if self._factored else 0):  # the second undoes the shift
                solution[free] += self._factored.solve(residual[free])
                residual = right - times(solution)
        active, direction, before = np.arange(right.shape[1]), np.zeros_like(right), np.ones(right.shape[1])
        for _ in range(1000 + 20 * len(right)):
            scaled = scaling * residual
            size = np.einsum("ij,ij->j", residual, scaled)
            goes_on = (np.sqrt(units @ residual**2) > limits[active]) & (size > 0)
            if not goes_on.any():
                return solution
            direction = (scaled + size / before * direction)[:, goes_on]
            active, residual, before = active[goes_on], residual[:, goes_on], size[goes_on]
            image = times(direction)
            step = before / np.einsum("ij,ij->j", direction, image)
            solution[:, active] += step * direction
            residual -= step * image
        raise ArithmeticError("Conjugate gradients did not converge.")

    def within(self, weighted: Floats) -> Floats:
        """What the effects leave of these columns. They have a row for each entry, times the root of its weight."""
        roots = np.sqrt(self.weights)[:, None]
        centred = weighted - roots * (roots.T @ weighted) / self.weights.sum()
        indicators, spreads = self._indicators, norms(centred)
        left = centred - roots * (indicators @ self.effects(indicators.T @ (roots * centred), spreads))
        return np.asarray(left * ~is_flat(norms(left), spreads, norms(weighted)))

    @cached_property
    def rank(self) -> int:
        """Exact, unless there are three factors or more and S is too large to invert. Then it may be too high."""
        if len(self.sizes) > 2 and self._root is not None:
            return self.sizes[0] + len(self._root.T)
        return self.rank_of(list(range(len(self.sizes))))

    def rank_of(self, factors: list[int]) -> int:
        """Each loses a level for every connected group that it forms with an earlier one. Exact for up to two."""
        lost = (max(self._groups[other, own] for other in factors[:at]) for at, own in enumerate(factors) if at)
        return sum(self.sizes[own] for own in factors) - sum(lost)

    @cached_property
    def _groups(self) -> dict[tuple[int, int], int]:
        """For each two factors, the earlier first, how many connected groups their levels form."""
        from scipy import sparse
        from scipy.sparse.csgraph import connected_components

        def count(links: Any) -> int:
            rows, columns = links.shape
            starts = np.pad(links.indptr, (columns, 0))
            graph = sparse.csr_matrix((links.data, links.indices, starts), (rows + columns,) * 2)
            return int(connected_components(graph, directed=False)[0])

        return {pair: count(self._links(*pair)) for pair in combinations(range(len(self.sizes)), 2)}

    @cached_property
    def _root(self) -> Floats | None:
        """B, with BBᵀ a generalised inverse of S: by Cholesky's method, whose pivots come largest first."""
        from scipy.linalg import lapack

        widest = self.sizes[0]
        if sum(self.sizes) - widest > MOST_INVERTED:
            return None
        own, cross, means = self._blocks
        units = 1 / np.sqrt(self.totals[widest:])
        with one_scipy_thread():
            upper, order, rank, _ = lapack.dpstrf((own - cross.T @ means).toarray() * np.outer(units, units), tol=0.0)
            pivots = np.diag(upper)[:rank] ** 2
            rank = min(rank, self.rank_of([0, 1]) - widest) if len(self.sizes) == 2 else int((pivots > 1e-11).sum())
            root = np.zeros((len(units), rank))
            if rank:
                root[order[:rank] - 1] = np.triu(lapack.dtrtri(upper[:rank, :rank])[0])
        return np.asarray(units[:, None] * root)

    def leverages(self) -> Floats | None:
        """Each entry's, per unit of weight: 1/W + (d − m)ᵀS⁻(d − m), with W and m those of its widest level."""
        widest = self.sizes[0]
        leverages: Floats = 1 / self.totals[self.codes[0]]
        if len(self.sizes) == 1:
            return leverages
        if self._root is None:
            return None
        inverse, means = self._root @ self._root.T, self._blocks[2]
        order, step = np.argsort(self.codes[0], kind="stable"), max(BLOCK_CELLS // len(inverse), 1)
        starts = range(0, widest, step)
        for start, entries in zip(
            starts, np.split(order, np.searchsorted(self.codes[0][order], starts[1:])), strict=True
        ):
            block, level, others = means[start : start + step], self.codes[0, entries] - start, self.codes[1:, entries]
            pulled = block @ inverse
            leverages[entries] += block.multiply(pulled).sum(axis=1)[level]
            for own in others - widest:
                leverages[entries] += inverse[own, others - widest].sum(axis=0) - 2 * pulled[level, own]
        return leverages


def _reciprocal(values: Floats) -> Floats:
    return 1 / np.where(values > 0, values, np.inf)


def is_flat(left: Floats, spreads: Floats, lengths: Floats) -> Mask:
    """Whether all that is left of each column is the error of the solution, or the rounding of the data."""
    return np.asarray(left <= FLAT * spreads + 1e-14 * lengths)


def emptied_levels(codes: Ints, rows: Floats, levels: int) -> Mask:
    """The levels that have no row once every row that is alone in a level has gone, over and over."""
    counts, owners = np.zeros((2, levels), np.int64)
    for own in codes:
        np.add.at(counts, own, rows.astype(np.int64))
        # Where one entry is left, the sum of a level's entries names it.
        np.add.at(owners, own, np.arange(len(own)))
    lone = np.flatnonzero(counts == 1)
    while len(lone):
        leaving = np.unique(owners[lone])
        touched = codes[:, leaving].ravel()
        np.subtract.at(counts, touched, 1)
        np.subtract.at(owners, touched, np.tile(leaving, len(codes)))
        lone = touched[counts[touched] == 1]
    return np.asarray(counts == 0)
