"""The subset of terms with the lowest BIC, from a cross-product matrix whose last column is the response."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regreport.stats.arrays import Floats, Mask

MOST_EXACT_TERMS = 14
MOST_EXACT_CELLS = 4_000_000
_DEPENDENT = 1e-8  # what is left of a column of unit length
_NUDGE = 1e-13  # keeps dependent columns from dividing by zero
_CACHED_ROWS = 64  # are updated at a time, so that a wide matrix is not copied for each step


@dataclass(frozen=True)
class Subsets:
    """Terms take consecutive columns."""

    widths: Sequence[int]
    needs: Mask  # [i, j]: term i may be in only if term j is
    forced: Mask
    rows: int

    @property
    def is_exact(self) -> bool:
        left = np.cumsum(self.widths[::-1])[::-1] + 1
        return len(self.widths) <= MOST_EXACT_TERMS and max(2.0 ** np.arange(len(left)) * left**2) <= MOST_EXACT_CELLS

    def best(self, gram: Floats) -> Mask:
        """A mask of terms."""
        gram = gram + _NUDGE * np.eye(len(gram))
        return self._exhaustive(gram) if self.is_exact else self._stepwise(gram)

    def _bic(self, rss: Floats, columns: Floats) -> Floats:
        return np.asarray(self.rows * np.log(np.maximum(rss, _NUDGE)) + np.log(self.rows) * columns)

    def _exhaustive(self, gram: Floats) -> Mask:
        """Each term doubles the stack of matrices: it is left out of one half, and regressed out of the other."""
        stack, columns = gram[:, :, None], np.zeros(1)
        for width in self.widths:
            inside = stack
            for _ in range(width):
                inside = inside[1:, 1:] - inside[1:, :1] * (inside[:1, 1:] / np.maximum(inside[0, 0], _NUDGE))
            stack, columns = (
                np.concatenate([stack[width:, width:], inside], axis=2),
                np.append(columns, columns + width),
            )
        bits, subsets = 1 << np.arange(len(self.widths)), np.arange(len(columns))
        scores, forced = self._bic(stack[0, 0], columns), bits @ self.forced
        scores[subsets & forced != forced] = np.inf
        for bit, needed in zip(bits, self.needs @ bits, strict=True):
            if needed:
                scores[(subsets & bit > 0) & (subsets & needed != needed)] = np.inf
        return np.asarray(np.argmin(scores) & bits > 0)

    def _stepwise(self, gram: Floats) -> Mask:
        """From the full model, drop or restore the term that lowers BIC most, until none does."""
        widths, inside = np.array(self.widths), np.ones(len(self.widths), bool)
        starts = np.cumsum(widths) - widths
        spans = [slice(start, start + width) for start, width in zip(starts, widths, strict=True)]
        needing, needed = np.nonzero(self.needs)
        swept = _without_dependencies(gram)
        _sweep(swept, slice(0, len(gram) - 1), 1)
        for _ in range(3 * len(widths)):
            change = swept[starts, -1] ** 2 / swept[starts, starts]
            for term in np.flatnonzero(widths > 1):
                span = spans[term]
                change[term] = swept[-1, span] @ np.linalg.solve(swept[span, span], swept[span, -1])
            gains = self._bic(swept[-1, -1] - change, np.where(inside, -widths, widths)) - self._bic(
                swept[-1, -1], np.zeros(1)
            )
            is_free = ~(inside & self.forced)
            is_free[needed[inside[needing] & inside[needed]]] = False
            is_free[needing[~inside[needing] & ~inside[needed]]] = False
            best = int(np.argmin(np.where(is_free, gains, np.inf)))
            if not (is_free[best] and gains[best] < -1e-6):
                break
            _sweep(swept, spans[best], -1 if inside[best] else 1)
            inside[best] ^= True
        return inside


def _without_dependencies(gram: Floats) -> Floats:
    """With a column unrelated to all in place of each that the earlier ones give. A resample may lack a level."""
    predictors = gram[:-1, :-1]
    pivots = np.diag(np.linalg.cholesky(predictors + _DEPENDENT / 100 * np.eye(len(predictors)))) ** 2
    dependent = np.flatnonzero(pivots < _DEPENDENT)
    result = gram.copy()
    result[dependent], result[:, dependent] = 0, 0
    result[dependent, dependent] = 1
    return result


def _sweep(matrix: Floats, span: slice, direction: int) -> None:
    """The symmetric sweep operator, in place: 1 brings the columns into the regression, and −1 takes them out."""
    inverse = np.linalg.inv(matrix[span, span])
    slopes = inverse @ matrix[span]
    for start in range(0, len(matrix), _CACHED_ROWS):
        rows = matrix[start : start + _CACHED_ROWS]
        rows -= np.dot(rows[:, span], slopes)
    matrix[span], matrix[:, span], matrix[span, span] = direction * slopes, direction * slopes.T, -inverse
