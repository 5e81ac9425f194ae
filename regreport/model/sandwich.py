"""Standard errors that do not assume equal, independent errors, as R's sandwich package computes them."""

from dataclasses import replace

import numpy as np

from regreport.config.schema import Errors, clusters_of
from regreport.data.frame import Frame
from regreport.data.scan import in_sequence, total
from regreport.design.evaluate import numbers
from regreport.design.plan import Plan
from regreport.design.syntax import Node
from regreport.errors import Refusal
from regreport.model.clustered import clustered
from regreport.model.fit import NO_LEVERAGE, Fit
from regreport.stats.arrays import Floats
from regreport.stats.least_squares import covariance_root
from regreport.wording import count, listing


def errors_name(errors: Errors, fit: Fit) -> str:
    """`fit` has these errors."""
    if isinstance(errors, str):
        return "classical standard errors" if errors == "classical" else f"{errors.upper()} robust standard errors"
    if errors.cluster is not None:
        return f"standard errors clustered by {listing(fit.clusters or clusters_of(errors))}"
    authors = "Driscoll-Kraay" if (fit.periods or fit.n) < fit.n else "Newey-West"
    return f"{authors} standard errors (lags up to {errors.hac})"


async def with_errors(fit: Fit, errors: Errors, plan: Plan) -> Fit:
    """The meat is summed over the orthonormal basis, where the bread is the identity."""
    if errors == "classical" or fit.obstacle:
        return fit
    periods = None
    if isinstance(errors, str):
        meat = await _heteroskedastic(fit, errors)
    elif errors.cluster is not None:
        return await clustered(fit, list(dict.fromkeys(map(plan.names.variable, clusters_of(errors)))))
    else:
        assert plan.time is not None
        meat, periods = await _autocorrelated(fit, plan.time, errors.hac or 0)
    return replace(
        fit, root=fit.inverse @ covariance_root(meat), df_test=fit.df, periods=periods, clusters={}, is_repaired=False
    )


async def _heteroskedastic(fit: Fit, kind: str) -> Floats:
    def meat(frame: Frame) -> Floats:
        rows = fit.on(frame)
        errors = rows.e
        if kind in ("hc2", "hc3"):
            # A row of leverage 1 has no residual to judge its variance by, so it gets the model's.
            errors = np.where(rows.leverage < 1, errors / rows.slack ** (0.5 if kind == "hc2" else 1), fit.sigma)
        scores = rows.q * errors[:, None]
        return scores.T @ scores

    if kind in ("hc2", "hc3") and not fit.has_leverage:
        raise Refusal(f"errors: {kind} needs each row's leverage, and {NO_LEVERAGE}. Use hc1, or clusters.")
    return await total(meat) * (fit.n / fit.df if kind == "hc1" else 1)


async def _autocorrelated(fit: Fit, time: Node, lags: int) -> tuple[Floats, int]:
    """Newey and West's meat over each period's summed scores (Driscoll and Kraay 1998), and the number of periods."""

    def by_period(rows: Floats) -> Floats:
        """The time is in the first column."""
        starts = np.flatnonzero(np.diff(rows[:, 0], prepend=np.nan))
        if len(starts) == len(rows):
            return rows
        return np.column_stack([rows[starts, 0], np.add.reduceat(rows[:, 1:], starts)])

    def series(frame: Frame) -> Floats:
        return by_period(np.column_stack([numbers(time, frame), fit.on(frame).scores]))

    def meat(periods: Floats) -> tuple[Floats, int]:
        # Bartlett weights are what the moving sums of lags + 1 periods give each pair.
        padding = np.zeros((lags + 1, periods.shape[1] - 1))
        running = np.cumsum(np.vstack([padding, periods[:, 1:], padding[1:]]), axis=0)
        windows = running[lags + 1 :] - running[: len(running) - lags - 1]
        return windows.T @ windows / (lags + 1), len(periods)

    (sums, periods), _, _ = await in_sequence(series, meat, lags + 1, lambda a, b: by_period(np.vstack([a, b])))
    if max(lags, 1) >= periods:
        raise Refusal(
            f"errors.hac: the rows cover {count(periods, 'time')}, too few for {count(lags, 'lag')}. Choose fewer."
        )
    return np.asarray(sums * (fit.n / fit.df)), periods
