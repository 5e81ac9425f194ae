"""Standard errors that do not assume equal, independent errors, as R's sandwich package computes them."""

from dataclasses import replace

import numpy as np

from regreport.config.schema import Errors
from regreport.data.frame import Frame, keys_of
from regreport.data.scan import by_key, in_sequence, total
from regreport.design.evaluate import values
from regreport.design.syntax import Node
from regreport.errors import Refusal
from regreport.model.fit import Fit
from regreport.stats.arrays import Floats
from regreport.stats.least_squares import covariance_root


def errors_name(errors: Errors) -> str:
    if isinstance(errors, str):
        return "classical standard errors" if errors == "classical" else f"{errors.upper()} robust standard errors"
    if errors.cluster is not None:
        return f"standard errors clustered by {errors.cluster}"
    return f"Newey-West standard errors (lags up to {errors.hac})"


async def with_errors(fit: Fit, errors: Errors, cluster: Node | None = None) -> Fit:
    """The meat is summed over the orthonormal basis, where the bread is the identity."""
    if errors == "classical" or fit.obstacle:
        return fit
    df = fit.df
    if isinstance(errors, str):
        meat = await _heteroskedastic(fit, errors)
    elif cluster is not None:
        meat, df = await _clustered(fit, cluster)
    else:
        meat = await _newey_west(fit, errors.hac or 0)
    return replace(fit, root=fit.inverse @ covariance_root(meat), df_test=df)


def _scores(fit: Fit, frame: Frame) -> Floats:
    rows = fit.on(frame)
    return rows.q * rows.e[:, None]


async def _heteroskedastic(fit: Fit, kind: str) -> Floats:
    def meat(frame: Frame) -> Floats:
        rows = fit.on(frame)
        errors = rows.e
        if kind in ("hc2", "hc3"):
            # A row of leverage 1 has no residual to judge its variance by, so it gets the model's.
            errors = np.where(rows.leverage < 1, errors / rows.slack ** (0.5 if kind == "hc2" else 1), fit.sigma)
        scores = rows.q * errors[:, None]
        return scores.T @ scores

    return await total(meat) * (fit.n / fit.df if kind == "hc1" else 1)


async def _clustered(fit: Fit, cluster: Node) -> tuple[Floats, int]:
    _, sums = await by_key(lambda frame: (keys_of(values(cluster, frame)), _scores(fit, frame)))
    groups = len(sums)
    if groups < 2:
        raise Refusal(f"errors.cluster: '{cluster.name}' has one value, and clustered errors need at least two.")
    return sums.T @ sums * (groups / (groups - 1) * (fit.n - 1) / fit.df), groups - 1


async def _newey_west(fit: Fit, lags: int) -> Floats:
    """Bartlett weights, with no prewhitening."""
    if lags >= fit.n:
        raise Refusal(f"errors.hac: {lags} lags need more than the {fit.n:,} rows that are used. Choose fewer.")

    def meat(scores: Floats) -> tuple[Floats]:
        # Bartlett weights are what the moving sums of lags + 1 rows give each pair.
        padding = np.zeros((lags + 1, scores.shape[1]))
        running = np.cumsum(np.vstack([padding, scores, padding[1:]]), axis=0)
        windows = running[lags + 1 :] - running[: len(running) - lags - 1]
        return (windows.T @ windows / (lags + 1),)

    (sums,), _, _ = await in_sequence(lambda frame: _scores(fit, frame), meat, lags)
    return np.asarray(sums * (fit.n / fit.df))
