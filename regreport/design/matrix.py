"""The design matrix [1 X y], with categories and interactions coded as R codes them."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from regreport.data.frame import Frame
from regreport.design.absorber import Absorber
from regreport.design.evaluate import labels_of, numbers
from regreport.design.layout import Layout
from regreport.design.plan import Formula
from regreport.design.syntax import Node, Term
from regreport.errors import Refusal
from regreport.stats.arrays import Floats, Ints
from regreport.stats.splines import natural_spline
from regreport.stats.split_matrix import SplitMatrix

INTERCEPT = "(Intercept)"
MAX_COLUMNS = 2000
SPARSE_COLUMNS = 64
Knots = Mapping[Node, tuple[float, ...]]


@dataclass(frozen=True)
class Spline:
    knots: tuple[float, ...]

    def __len__(self) -> int:
        return len(self.knots) - 1

    def __iter__(self) -> Iterator[str]:
        """The names of its columns."""
        return map(str, range(1, len(self.knots)))


Coding = tuple[tuple[str, ...] | Spline | None, ...]  # for each factor, the levels that get a column; None for a number


@dataclass(frozen=True)
class CodedTerm:
    term: Term
    coding: Coding
    columns: range

    @property
    def is_number(self) -> bool:
        return self.coding == (None,)

    @property
    def is_category(self) -> bool:
        return len(self.coding) == 1 and isinstance(self.coding[0], tuple)

    @property
    def has_spline(self) -> bool:
        return any(isinstance(coded, Spline) for coded in self.coding)

    def dense(self, frame: Frame) -> Floats:
        """Its columns, each the product of one column of each factor."""
        block = np.ones((len(frame), 1))
        for factor, coded in zip(self.term.factors, self.coding, strict=True):
            if isinstance(coded, tuple):
                own = (labels_of(factor, frame).places_in(coded)[:, None] == np.arange(len(coded))).astype(float)
            else:
                own = natural_spline(numbers(factor, frame), coded.knots) if coded else numbers(factor, frame)[:, None]
            block = (own[:, :, None] * block[:, None, :]).reshape(len(frame), own.shape[1] * block.shape[1])
        return block

    def names(self) -> list[str]:
        """The first factor varies fastest."""
        parts = [
            [spelling] if levels is None else [f"{spelling}[{level}]" for level in levels]
            for spelling, levels in zip(self.term.spellings, self.coding, strict=True)
        ]
        return [self.term.text] if self.is_number else [":".join(name[::-1]) for name in product(*parts[::-1])]

    def entries(self, frame: Frame) -> tuple[Ints, Floats]:
        """With no spline, a row has at most one entry in these columns: its place among them, and its value."""
        return frame.once(self, lambda: self._entries(frame))

    def _entries(self, frame: Frame) -> tuple[Ints, Floats]:
        entry: Floats | float = 1.0
        column, stride, present = np.zeros(len(frame), np.int64), 1, np.ones(len(frame), bool)
        for factor, levels in zip(self.term.factors, self.coding, strict=True):
            if not isinstance(levels, tuple):
                entry = entry * numbers(factor, frame)
                continue
            places = labels_of(factor, frame).places_in(levels)
            column, stride, present = column + stride * places, stride * len(levels), present & (places >= 0)
        return column * present, np.where(present, entry, 0)


@dataclass(frozen=True, eq=False)
class Design:
    """Column 0 always holds ones, even without an intercept, so that means and correlations follow from R."""

    formula: Formula
    terms: tuple[CodedTerm, ...]
    names: tuple[str, ...]
    levels: Mapping[str, tuple[str, ...]]
    intercept: bool
    weights: Node | None
    knots: Knots
    factors: tuple[Term, ...] = ()  # whose effects are absorbed
    absorber: Absorber | None = None  # of [1 X y]. A fit learns it from its own rows

    @property
    def absorbed(self) -> tuple[str, ...]:
        return tuple(factor.text for factor in self.factors)

    @property
    def layout(self) -> Layout | None:
        return self.absorber.layout if self.absorber else None

    @property
    def columns(self) -> range:
        """Those that have a coefficient. Absorbed effects take the place of the intercept's."""
        return range(int(not self.intercept or bool(self.factors)), len(self.names))

    @cached_property
    def _places_by_column(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for place, coded in enumerate(self.terms):
            for name in coded.term.node.columns():
                places.setdefault(name, []).append(place)
        return places

    def terms_in(self, node: Node) -> tuple[CodedTerm, ...]:
        """Those that rest on any of its columns."""
        places = {place for name in node.columns() for place in self._places_by_column.get(name, ())}
        return tuple(self.terms[place] for place in sorted(places))

    def predictors(self, frame: Frame, spare: int = 0, without: CodedTerm | None = None) -> Floats:
        gap = without.columns if without else range(0)
        matrix = np.zeros((len(frame), len(self.names) - len(gap) + spare), order="F")
        matrix[:, 0] = 1
        for coded in (own for own in self.terms if own is not without):
            start = coded.columns.start - len(gap) * (coded.columns.start >= gap.stop)
            if coded.is_number:
                matrix[:, start] = numbers(coded.term.node, frame)
            elif coded.has_spline:
                matrix[:, start : start + len(coded.columns)] = coded.dense(frame)
            else:
                place, entry = coded.entries(frame)
                matrix.ravel("F")[(start + place) * len(frame) + np.arange(len(frame))] = entry
        return matrix

    def observed(self, frame: Frame, without: CodedTerm | None = None) -> Floats:
        """[1 X y] as the rows have it."""

        def build() -> Floats:
            matrix = self.predictors(frame, 1, without)
            matrix[:, -1] = numbers(self.formula.response.node, frame)
            return matrix

        return frame.once((self, "observed", without and without.columns), build)

    def matrix(self, frame: Frame) -> Floats:
        """What is fitted: the columns less any absorbed effects, about their own means."""
        if (absorber := self.absorber) is None:
            return self.observed(frame)
        return frame.once((self, "matrix"), lambda: absorber.within(self.observed(frame), frame) + absorber.means)

    def absorbed_leverage(self, frame: Frame) -> Floats | float:
        """What the effects add to each row's leverage, beyond the intercept's. NaN if it is not known."""
        if self.layout is None:
            return 0.0
        return self.weights_of(frame) * (self.layout.leverage(frame) - 1 / self.layout.weight)

    def weights_of(self, frame: Frame) -> Floats:
        return row_weights(self.weights, frame)

    def weighted(self, frame: Frame) -> Floats:
        if not self.weights:
            return self.matrix(frame)
        return frame.once((self, "weighted"), lambda: self.matrix(frame) * np.sqrt(self.weights_of(frame))[:, None])

    @cached_property
    def _sparse(self) -> CodedTerm | None:
        """The widest term, if it pays to keep that sparse."""
        widest = max(self.terms, key=lambda coded: len(coded.columns), default=None)
        pays = widest and len(widest.columns) >= SPARSE_COLUMNS and not (widest.has_spline or self.factors)
        return widest if pays else None

    def split(self, frame: Frame) -> SplitMatrix:
        """The weighted matrix."""

        def build() -> SplitMatrix:
            if (sparse := self._sparse) is None:
                return SplitMatrix(self.weighted(frame), range(0), np.empty(0, np.int64), np.empty(0))
            (place, entry), roots = sparse.entries(frame), np.sqrt(self.weights_of(frame))
            return SplitMatrix(self.observed(frame, sparse) * roots[:, None], sparse.columns, place, entry * roots)

        return frame.once((self, "split"), build)

    def times(self, frame: Frame, beta: Floats) -> Floats:
        """The fitted [1 X] @ beta."""
        if (sparse := self._sparse) is None:
            return self.matrix(frame)[:, :-1] @ beta
        split = SplitMatrix(self.observed(frame, sparse), sparse.columns, *sparse.entries(frame))
        return split.times(beta[:, None])[:, 0]


def row_weights(weights: Node | None, frame: Frame) -> Floats:
    return numbers(weights, frame) if weights else np.ones(len(frame))


def make_design(
    formula: Formula, levels: Mapping[str, Iterable[str]], knots: Knots, intercept: bool, weights: Node | None
) -> Design:
    known = {name: tuple(ordered) for name, ordered in levels.items()}
    codings = _codings(formula.predictors, known, knots, intercept)
    terms, start = [], 1
    for term in formula.predictors:
        width = math.prod(len(coded) for coded in codings[term] if coded is not None)
        terms.append(CodedTerm(term, codings[term], range(start, start + width)))
        start += width
    if start - 1 > MAX_COLUMNS:
        widest = max(terms, key=lambda coded: len(coded.columns))
        can_absorb = all(isinstance(coded, tuple) for coded in widest.coding)
        raise Refusal(
            f"The model has {start - 1:,} columns, and the limit is {MAX_COLUMNS:,}. Drop predictors or merge levels: "
            f"'{widest.term.text}' takes {len(widest.columns):,}."
            + (f" If it is only a control, move it to `absorb: [{widest.term.text}]`." if can_absorb else "")
        )
    names = (INTERCEPT, *(name for coded in terms for name in coded.names()))
    return Design(formula, tuple(terms), names, known, intercept, weights, knots)


def _codings(
    terms: Sequence[Term], levels: Mapping[str, tuple[str, ...]], knots: Knots, intercept: bool
) -> dict[Term, Coding]:
    """A category drops its reference level when the rest of its term is already in the model."""
    by_degree = sorted(terms, key=lambda term: len(term.factors))
    has_constant = intercept
    codings = {}
    for position, term in enumerate(by_degree):
        coding: list[tuple[str, ...] | Spline | None] = []
        for factor in term.factors:
            if not factor.is_variable or factor.name not in levels:
                coding.append(Spline(knots[factor]) if factor.is_basis else None)
                continue
            rest = set(term.factors) - {factor}
            covered = not rest or any(rest <= set(earlier.factors) for earlier in by_degree[:position])
            every = levels[factor.name]
            coding.append(every[1:] if covered and has_constant and len(every) > 1 else every)
            has_constant = True
        codings[term] = tuple(coding)
    return codings
