"""The fitted model, frozen, and what it says about each row of a batch."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from regreport.data.frame import Frame
from regreport.data.rows import run_on
from regreport.data.scan import Reducer, together, total
from regreport.design.absorber import Columns, learn_absorber
from regreport.design.evaluate import numbers
from regreport.design.layout import Layout, learn_layout
from regreport.design.matrix import CodedTerm, Design
from regreport.stats import exact
from regreport.stats.arrays import Floats, Mask
from regreport.stats.distributions import t_critical, t_two_sided
from regreport.stats.least_squares import independent_columns, norms, row_squares, solve
from regreport.stats.split_matrix import SplitMatrix

# A step of refinement takes a pass, so a large table gets it only when it could lose more than five digits.
ALWAYS_REFINE_CELLS = 50_000
REFINE_CONDITION = 1e5
FULL_LEVERAGE = 1 - 1e-10
NO_LEVERAGE = "too many levels are absorbed to compute it"


@dataclass(frozen=True, eq=False)
class Fit:
    """Vectors follow the columns of [1 X], and hold zero for a column that has no estimate."""

    design: Design
    n: int
    factor: Floats  # R of the weighted [1 X y]
    log_weights: float
    kept: tuple[int, ...]
    beta: Floats
    inverse: Floats  # R⁻¹ of the kept columns
    rss: float
    root: Floats  # root @ root.T is the covariance of beta, under the declared kind of errors
    df_test: int
    periods: int | None = None  # the distinct times, under errors that allow for autocorrelation
    clusters: Mapping[str, int] = field(default_factory=dict)  # how many each column has, under clustered errors
    is_repaired: bool = False  # two-way clusters gave some combination a negative variance

    @property
    def absorbed_df(self) -> int:
        """The absorbed effects, less the one that is the intercept."""
        return self.design.layout.rank - 1 if self.design.layout else 0

    @property
    def parameters(self) -> int:
        return len(self.kept) + self.absorbed_df

    @property
    def df(self) -> int:
        return self.n - self.parameters

    @property
    def has_leverage(self) -> bool:
        return self.design.layout is None or self.design.layout.leverages is not None

    @property
    def sigma(self) -> float:
        return float(np.sqrt(self.rss / self.df)) if self.df else np.nan

    @property
    def total_weight(self) -> float:
        return float(self.factor[0, 0] ** 2)

    @property
    def means(self) -> Floats:
        """Of the columns of [1 X y]."""
        return np.asarray(self.factor[0] / self.factor[0, 0])

    @property
    def centred(self) -> Floats:
        """The factor after the intercept, if there is one, has been taken out."""
        return self.factor[int(self.design.intercept) :]

    @property
    def tss(self) -> float:
        """Of what any absorbed effects leave."""
        return float(self.centred[:, -1] @ self.centred[:, -1])

    @property
    def whole_tss(self) -> float:
        return float(self.design.absorber.spreads[-1] ** 2) if self.design.absorber else self.tss

    @property
    def r_squared(self) -> float:
        return float(np.divide(self.whole_tss - self.rss, self.whole_tss))

    @property
    def within_r_squared(self) -> float:
        return float(np.divide(self.tss - self.rss, self.tss)) if self.design.absorber else np.nan

    @property
    def deviance(self) -> float:
        """−2 log-likelihood, as R counts it."""
        return float(self.n * (np.log(2 * np.pi * self.rss / self.n) + 1) - self.log_weights) if self.rss else np.nan

    @property
    def aic(self) -> float:
        return self.deviance + 2 * (self.parameters + 1)

    @property
    def bic(self) -> float:
        return self.deviance + float(np.log(self.n)) * (self.parameters + 1)

    @property
    def overfull(self) -> bool:
        """More columns than the rows can tell apart."""
        return not self.df and bool(self.aliased)

    @property
    def obstacle(self) -> str | None:
        """Why nothing can be tested, if so."""
        if self.overfull:
            return "the model has more columns than rows"
        if not self.df:
            return "no residual degrees of freedom are left"
        return None if self.rss else "the fit is perfect"

    @cached_property
    def aliased(self) -> tuple[int, ...]:
        return tuple(sorted(set(self.design.columns) - set(self.kept)))

    @cached_property
    def is_constant(self) -> Mask:
        """For each column of [1 X], whether it is the same on every row."""
        return np.asarray(norms(self.factor[1:]) <= 1e-12 * norms(self.factor))[:-1]

    @cached_property
    def with_intercept(self) -> "Fit":
        """The same fit with an intercept in place of a column, if its columns add up to a constant; else itself."""
        if self.design.intercept:
            return self
        free = solved(replace(self.design, intercept=True), self.factor, self.n, self.log_weights)
        if len(free.kept) > len(self.kept):
            return self
        columns = self.factor[:, :-1]
        recoding = free.inverse @ (columns @ free.inverse).T @ columns
        return replace(free, rss=self.rss, root=recoding @ self.root, df_test=self.df_test)

    @cached_property
    def slopes(self) -> list[int]:
        return [column for column in self.kept if column]

    @cached_property
    def estimates(self) -> Floats:
        has_estimate = np.isin(np.arange(len(self.beta)), self.kept) & (not self.overfull)
        return np.where(has_estimate, self.beta, np.nan)

    @cached_property
    def std_errors(self) -> Floats:
        return np.where(np.isnan(self.estimates), np.nan, np.sqrt(row_squares(self.root)))

    @cached_property
    def p_values(self) -> Floats:
        return np.array([t_two_sided(t, self.df_test) for t in self.estimates / self.std_errors])

    def critical(self, confidence: float) -> float:
        return t_critical(confidence, self.df_test)

    def kept_of(self, coded: CodedTerm) -> list[int]:
        return [column for column in coded.columns if column not in self.aliased]

    @cached_property
    def recipes(self) -> Floats:
        """For each aliased column, the mix of kept columns that equals it."""
        basis = self.factor[:, :-1] @ self.inverse
        return self.inverse @ (basis.T @ self.factor[:, list(self.aliased)])

    def estimable(self, rows: Floats) -> Mask:
        """Whether each combination of coefficients is the same whichever aliased columns were dropped."""
        own = rows[:, list(self.aliased)]
        sizes = norms(self.factor)[:-1] / np.sqrt(self.total_weight)
        reach = (np.abs(rows) / np.where(sizes > 0, sizes, np.inf)).max(axis=1, keepdims=True)
        tolerance = 1e-7 * reach * sizes[list(self.aliased)]
        return np.asarray((np.abs(own - rows @ self.recipes) <= tolerance).all(axis=1) & (not self.overfull))

    def combinations(self, rows: Floats) -> tuple[Floats, Floats]:
        """The estimate and standard error of each combination of coefficients; NaN where it has none."""
        usable = np.where(self.estimable(rows), 1, np.nan)
        return usable * (rows @ self.beta), usable * np.sqrt(row_squares(rows @ self.root))

    def without_columns(self, columns: list[int]) -> tuple[Floats, Floats]:
        """The estimates when these columns leave the model, and their errors by this model's residuals."""
        leaving = self.inverse[columns]
        shift = self.inverse @ np.linalg.pinv(leaving / norms(leaving.T)[:, None]) / norms(leaving.T)
        return self.beta - shift @ self.beta[columns], np.sqrt(row_squares(self.root - shift @ self.root[columns]))

    async def within(self, columns_of: Columns) -> Columns:
        """Other columns, less the absorbed effects on them. If the model absorbs none, this takes no pass."""
        if self.design.layout is None:
            return columns_of
        absorber = await learn_absorber(self.design.layout, columns_of, self.design.weights_of)
        return lambda frame: absorber.within(columns_of(frame), frame)

    def on(self, frame: Frame) -> "Residuals":
        return frame.once(self, lambda: Residuals(self, frame))


@dataclass(frozen=True)
class Residuals:
    fit: Fit
    frame: Frame

    @property
    def x(self) -> Floats:
        return self.fit.design.observed(self.frame)[:, :-1]

    @cached_property
    def y(self) -> Floats:
        return numbers(self.fit.design.formula.response.node, self.frame)

    @cached_property
    def root_weights(self) -> Floats:
        return np.sqrt(self.fit.design.weights_of(self.frame))

    @cached_property
    def fitted(self) -> Floats:
        """With any absorbed effects."""
        design = self.fit.design
        own = design.times(self.frame, self.fit.beta)
        return np.asarray(own + (self.y - design.matrix(self.frame)[:, -1])) if design.absorber else own

    @cached_property
    def raw(self) -> Floats:
        if self.fit.design.absorber is None:
            return self.y - self.fitted
        return np.asarray(self.fit.design.matrix(self.frame) @ np.append(-self.fit.beta, 1))

    @cached_property
    def e(self) -> Floats:
        """Weighted, so that all have one variance."""
        return self.raw * self.root_weights

    @property
    def evened(self) -> Floats:
        """`e`, without the shrinking that the effect of a small level brings. NaN for a level's only row."""
        if (layout := self.fit.design.layout) is None:
            return self.e
        leverage = self.root_weights**2 * layout.least_leverage(self.frame)
        return np.asarray(self.e / np.sqrt(np.where(leverage > FULL_LEVERAGE, np.nan, 1 - leverage)))

    @property
    def q(self) -> Floats:
        """These rows of the orthonormal basis of the weighted X. Refits with other errors share it."""
        fit = self.fit
        return self.frame.once(id(fit.inverse), lambda: fit.design.split(self.frame).times(fit.inverse))

    @property
    def scores(self) -> Floats:
        return self.q * self.e[:, None]

    def projected(self, weighted_columns: Floats) -> Floats:
        """QᵀZ, without the cost of Q."""
        # Unlike @, np.dot lets other threads run when its result is small.
        return np.asarray(self.fit.inverse.T @ np.dot(self.fit.design.weighted(self.frame)[:, :-1].T, weighted_columns))

    @cached_property
    def leverage(self) -> Floats:
        leverage = row_squares(self.q) + self.fit.design.absorbed_leverage(self.frame)
        return np.where(leverage > FULL_LEVERAGE, 1.0, leverage)

    @cached_property
    def slack(self) -> Floats:
        """1 − leverage, or NaN for a row that the model must pass through."""
        return np.where(self.leverage < 1, 1 - self.leverage, np.nan)

    @cached_property
    def standardized(self) -> Floats:
        return self.e / (self.fit.sigma * np.sqrt(self.slack))

    @cached_property
    def studentized(self) -> Floats:
        """Against the sigma of the other rows. Where those fit perfectly, rounding sets a floor under it."""
        df = self.fit.df
        others = np.maximum(df - self.standardized**2, 1e-14 * df)
        return self.standardized * np.sqrt((df - 1) / others) if df > 1 else np.full(len(self.frame), np.nan)

    @cached_property
    def cooks(self) -> Floats:
        """Absorbed effects are left out of it: thousands of them would hide a row's pull on a few slopes."""
        if self.fit.design.absorber:
            return self.standardized**2 * row_squares(self.q[:, 1:]) / (self.slack * len(self.fit.slopes))
        return self.standardized**2 * self.leverage / (self.slack * len(self.fit.kept))

    @property
    def dffits(self) -> Floats:
        return self.studentized * np.sqrt(self.leverage / self.slack)

    @property
    def left_out(self) -> Floats:
        """What the other rows predict for each."""
        return self.y - self.raw / self.slack


async def _with_effects(design: Design, layout: Layout | None) -> Design:
    if not design.factors:
        return replace(design, absorber=None) if design.absorber else design
    layout = layout or await learn_layout(design.factors, design.weights_of)
    return replace(design, absorber=await learn_absorber(layout, design.observed, design.weights_of))


def layout_on(design: Design, frame: Frame) -> Layout | None:
    """Of one frame, for all the fits to it."""
    if not design.factors:
        return None
    key = (design.factors, design.weights, "layout")
    return frame.once(key, lambda: run_on(frame, learn_layout(design.factors, design.weights_of)))


async def least_squares(design: Design, layout: Layout | None = None) -> Fit:
    """The β that minimises Σw(y − Xβ)², by Householder QR, with the classical covariance σ²(XᵀWX)⁻¹.

    `layout` spares a pass, if that of these rows, factors and weights is known.
    """
    design = await _with_effects(design, layout)
    reduced, (n, log_weights) = await together(
        Reducer(lambda frame: frame.once((design, "reduced"), design.split(frame).reduced), SplitMatrix.stacked),
        total(lambda frame: (len(frame), float(np.log(design.weights_of(frame)).sum()) if design.weights else 0.0)),
    )
    fit = solved(design, reduced.factor(), n, log_weights)
    condition = np.abs(fit.inverse * norms(fit.factor)[:-1, None]).max(initial=0)
    if n * len(fit.kept) <= ALWAYS_REFINE_CELLS or condition > REFINE_CONDITION:
        fit = await _refined(fit)
    if condition > REFINE_CONDITION:
        fit = await _refined(fit)
    return _with_classical_errors(fit)


def quick_fit(design: Design, frame: Frame, layout: Layout | None = None) -> Fit:
    """The least-squares fit to one frame, unrefined: for searches on the sample."""
    design = run_on(frame, _with_effects(design, layout or layout_on(design, frame)))
    log_weights = float(np.log(design.weights_of(frame)).sum())
    return solved(design, design.split(frame).reduced().factor(), len(frame), log_weights)


def solved(design: Design, factor: Floats, n: int, log_weights: float = 0.0) -> Fit:
    """The least-squares fit that a triangular factor of [1 X y] gives, with no pass over the rows."""
    kept = independent_columns(factor, design.intercept, n - (design.layout.rank - 1 if design.layout else 0))
    solution = solve(factor, kept)
    return _with_classical_errors(
        Fit(design, n, factor, log_weights, tuple(kept), solution.beta, solution.inverse, solution.rss, factor, 0)
    )


def _with_classical_errors(fit: Fit) -> Fit:
    # Residuals no larger than the rounding of the data are no residuals.
    rounding = 2e-15 * (np.abs(fit.beta) @ norms(fit.factor)[:-1]) + 1e-13 * np.sqrt(fit.tss)
    if len(fit.design.factors) > 1:  # whose effects are found by iteration
        rounding += 1e-10 * np.sqrt(fit.whole_tss)
    if not fit.df or np.sqrt(fit.rss) <= rounding:
        return replace(fit, rss=0.0, root=fit.inverse * np.nan, df_test=fit.df)
    return replace(fit, root=fit.inverse * fit.sigma, df_test=fit.df)


async def _refined(fit: Fit) -> Fit:
    """β += R⁻¹R⁻ᵀXᵀr, with r and Xᵀr in twice the working precision."""
    design, beta = fit.design, fit.beta
    high, low = await Reducer(
        lambda frame: exact.residual_products(design.matrix(frame), beta, design.weights_of(frame)), exact.add
    )
    defect = fit.inverse.T @ (high + low)[:-1]
    return replace(fit, beta=beta + fit.inverse @ defect, rss=max(float(high[-1] + low[-1] - defect @ defect), 0.0))
