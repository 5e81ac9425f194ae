"""Tests of constant variance, linearity and normality. All take the errors to be independent."""

import numpy as np

from regreport.data.frame import Frame, keys_of
from regreport.data.scan import by_key, together, total
from regreport.design.evaluate import values
from regreport.diagnostics.check import Check, Test
from regreport.model.fit import Fit
from regreport.stats import distributions
from regreport.stats.arrays import Floats, Hashes
from regreport.stats.hashing import scrambled
from regreport.stats.least_squares import generalised_inverse

VARIANCE = Test(
    "breusch_pagan", "Constant variance", "Breusch-Pagan (Koenker)", "how much the variance varies", 0.15, 0.5
)
SHAPE = Test("reset", "Linearity", "RESET", "share of the residual variance", 0.01, 0.05)
NORMALITY = Test("anderson_darling", "Normality", "Anderson-Darling", "A² per row", 0.003, 0.03)
REPLICATES = Test("lack_of_fit", "Fit to replicates", "Lack-of-fit F", "share of the residual variance", 0.01, 0.05)
MIN_CHECKED_DF = 3
MIN_NORMALITY_ROWS = 8
MIN_PURE_ERROR_DF = 3
MIN_PURE_ERROR_SHARE = 0.45  # of the residual degrees of freedom


async def measure(fit: Fit, sample: Frame) -> list[Check]:
    if fit.obstacle or fit.df < MIN_CHECKED_DF:
        reason = fit.obstacle or "too few residual degrees of freedom"
        return [test.skipped(reason) for test in (VARIANCE, SHAPE, NORMALITY, REPLICATES)]
    variance, shape, replicates = await together(breusch_pagan(fit), reset(fit), lack_of_fit(fit, sample))
    if fit.df_test < fit.df and replicates.status != "not assessed":
        replicates = REPLICATES.skipped("rows within a cluster are not replicates", replicates.statistic, replicates.p)
    return [variance, shape, anderson_darling(fit, sample), replicates]


async def breusch_pagan(fit: Fit) -> Check:
    """n·R² of the squared residuals on the predictors and a constant."""
    # If so, Q is the basis, and its Gram matrix is I.
    is_plain = fit.design.intercept and not fit.design.weights and not fit.design.factors
    unit = (fit.n - fit.absorbed_df) / fit.rss if fit.rss else np.nan

    def sums(frame: Frame) -> tuple[float, Floats, Floats]:
        rows = fit.on(frame)
        excess = np.nan_to_num(rows.evened**2 * unit - 1)
        if is_plain:
            return float(excess @ excess), rows.projected(excess), np.zeros(())
        if absorber := fit.design.absorber:  # the variance may follow a predictor across levels too
            unweighted = (rows.x - absorber.means[:-1])[:, fit.slopes] / absorber.spreads[fit.slopes]
        else:
            unweighted = rows.q / rows.root_weights[:, None]
        basis = np.column_stack([np.full(len(frame), fit.n**-0.5), unweighted * np.sqrt(fit.total_weight / fit.n)])
        return float(excess @ excess), basis.T @ excess, basis.T @ basis

    if not fit.rss:
        return VARIANCE.skipped("the fit is perfect")
    squares, products, gram = await total(sums)
    explained, df = float(products @ products), len(fit.slopes)
    if not is_plain:
        inverse = generalised_inverse(gram)
        explained, df = float(products @ inverse @ products), round(np.trace(inverse @ gram)) - 1
    if fit.design.factors:  # the evened squares have a mean of their own
        explained, squares = max(explained - products[0] ** 2, 0), squares - products[0] ** 2
    # The squares of a small level are alike, so they count for fewer rows.
    statistic = (fit.n - fit.absorbed_df) * explained / squares if squares > 1e-20 * fit.n else 0.0
    size = np.sqrt(max(explained - df * squares / fit.n, 0) / fit.n)
    return VARIANCE.graded(statistic, distributions.chi_squared_above(statistic, df), size)


async def reset(fit: Fit) -> Check:
    """F for adding the square and the cube of the fitted values."""
    centre = fit.means[-1] if fit.design.intercept else 0.0
    spread = np.sqrt(max(fit.whole_tss - fit.rss, 1e-20 * fit.tss) / fit.total_weight)

    def square_and_cube(frame: Frame) -> Floats:
        z = (fit.on(frame).fitted - centre) / spread
        return np.column_stack([z * z, z * z * z])

    left = await fit.within(square_and_cube)

    def sums(frame: Frame) -> tuple[Floats, Floats, Floats]:
        rows = fit.on(frame)
        powers = left(frame) * rows.root_weights[:, None]
        return powers.T @ powers, rows.projected(powers), powers.T @ rows.e

    gram, inside, products = await total(sums)
    sizes, directions = np.linalg.eigh(gram - inside.T @ inside)
    is_new = sizes > 1e-11 * np.trace(gram)
    if not (added := int(is_new.sum())):
        return SHAPE.skipped("the model already fits each group's mean")
    explained = min(((products @ directions[:, is_new]) ** 2 / sizes[is_new]).sum(), fit.rss * (1 - 1e-14))
    f = explained / added / ((fit.rss - explained) / (fit.df - added))
    return SHAPE.graded(f, distributions.f_above(f, added, fit.df - added), explained / fit.rss)


def anderson_darling(fit: Fit, sample: Frame) -> Check:
    if len(sample) < MIN_NORMALITY_ROWS:
        return NORMALITY.skipped(f"it needs {MIN_NORMALITY_ROWS} rows")
    residuals = fit.on(sample).evened
    statistic, p = distributions.anderson_darling(residuals[~np.isnan(residuals)])
    return NORMALITY.graded(statistic, p, statistic / len(sample))


def settings_of(fit: Fit, frame: Frame) -> Hashes:
    """A key that is the same for the rows that replicate each other."""
    keys = np.zeros(len(frame), np.uint64)
    for node in (*fit.design.formula.variables(), *(own for term in fit.design.factors for own in term.factors)):
        keys = scrambled(keys ^ keys_of(values(node, frame)))
    return keys


async def lack_of_fit(fit: Fit, sample: Frame) -> Check:
    """F of the model against a separate mean for each distinct setting of the predictors."""

    def sums(frame: Frame) -> tuple[Hashes, Floats]:
        rows = fit.on(frame)
        return settings_of(fit, frame), np.column_stack([rows.root_weights**2, rows.e * rows.root_weights])

    repeats = len(sample) - len(np.unique(settings_of(fit, sample)))
    if repeats < (MIN_PURE_ERROR_DF if len(sample) == fit.n else len(sample) / 10):
        return REPLICATES.skipped("too few rows are replicated")
    _, groups = await by_key(sums)
    lack, df_lack, df_pure = (groups[:, 1] ** 2 / groups[:, 0]).sum(), len(groups) - fit.parameters, fit.n - len(groups)
    if df_lack < 1:
        return REPLICATES.skipped("the model already fits each group's mean")
    if lack > fit.rss * (1 - 1e-10):
        return REPLICATES.skipped("the replicates are exact copies")
    pure = (fit.rss - lack) / df_pure
    f = lack / df_lack / pure
    p = distributions.f_above(f, df_lack, df_pure)
    if df_pure < MIN_PURE_ERROR_SHARE * fit.df:  # a few chance pairs cannot speak for all the rows
        return REPLICATES.skipped("too few rows are replicated", f, p)
    return REPLICATES.graded(f, p, max(lack - df_lack * pure, 0) / fit.rss)
