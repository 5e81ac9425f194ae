"""How strong an unmeasured confounder would have to be to overturn a conclusion (Cinelli and Hazlett 2020)."""

from dataclasses import dataclass

import numpy as np

from regreport.model.conclusions import Conclusions
from regreport.stats.distributions import t_critical
from regreport.stats.least_squares import row_squares


@dataclass(frozen=True)
class Robustness:
    """Each is the share of the residual variance, of both the predictor and the response, that it must explain."""

    name: str
    to_zero: float
    to_insignificance: float


def robustness_value(t: float, df: int, critical: float = 0.0) -> float:
    """RV = (√(f⁴ + 4f²) − f²)/2, with f = |t|/√df less the critical value's own."""
    partial, needed = abs(t) / np.sqrt(df), critical / np.sqrt(df - 1)
    f = partial - needed
    if f <= 0:
        return 0.0
    if (
        partial * needed > 1
    ):  # the paper's extreme case, where explaining more of the response would narrow the interval
        return float((partial**2 - needed**2) / (1 + partial**2))
    return float(2 / (1 + np.sqrt(1 + 4 / f**2)))


def measure(conclusions: Conclusions) -> list[Robustness]:
    """From the classical t, as the formula requires."""
    fit = conclusions.study.fit
    if fit.df < 2:
        return []
    critical = t_critical(conclusions.study.config.confidence, fit.df - 1)
    weights = conclusions.weights
    ts = weights @ fit.beta / (fit.sigma * np.sqrt(row_squares(weights @ fit.inverse)))
    return [
        Robustness(own.name, robustness_value(t, fit.df), robustness_value(t, fit.df, critical))
        for own, t in zip(conclusions.items, ts, strict=True)
    ]
