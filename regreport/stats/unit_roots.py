"""Tests of whether a series wanders: augmented Dickey-Fuller, and KPSS."""

import numpy as np

from regreport.stats.arrays import Floats
from regreport.stats.least_squares import triangular

KPSS_LIMIT = 0.463  # at 5%, about a level (Kwiatkowski, Phillips, Schmidt and Shin 1992)
# The 5% critical value for 1, 2, ... series with a constant is a + b/n + c/n² + d/n³ (MacKinnon 2010, table 2).
_SURFACES = (
    (-2.86154, -2.8903, -4.234, -40.040),
    (-3.33613, -6.1101, -6.823, 0),
    (-3.74066, -8.5632, -10.852, 27.982),
    (-4.09600, -11.2349, -11.175, 0),
    (-4.41519, -14.0405, -12.575, 0),
    (-4.70693, -16.9178, -17.492, 60.007),
)


def critical_value(series: int, rows: int) -> float:
    """At 5%, for one series, or for the residuals of a relation among several. Past six, each adds about a quarter."""
    beyond = max(series - len(_SURFACES), 0)
    return float(np.polyval(_SURFACES[series - beyond - 1][::-1], 1 / rows) - beyond * (0.25 + 3 / rows))


def usual_lags(rows: int) -> int:
    return int((rows - 1) ** (1 / 3) + 1e-9)


def _regression(y: Floats, lags: int, start: int, constant: bool) -> tuple[float, float, int]:
    """Of the change on the level before and on the earlier changes: the level's t, the RSS and the rows."""
    changes = np.diff(y)
    earlier = [changes[start - lag : len(changes) - lag] for lag in range(1, lags + 1)]
    ones = [np.ones(len(changes) - start)] if constant else []
    factor = triangular(np.column_stack([*ones, *earlier, y[start:-1], changes[start:]]))
    rows, rss = len(changes) - start, factor[-1, -1] ** 2
    if abs(factor[-2, -2]) <= 1e-10 * np.linalg.norm(y) or rss <= 1e-20 * (changes @ changes):
        return np.nan, rss, rows
    return float(np.sign(factor[-2, -2]) * factor[-2, -1] / np.sqrt(rss / (rows - len(factor) + 1))), rss, rows


def dickey_fuller(y: Floats, lags: int, constant: bool = True) -> float:
    """As urca::ur.df. NaN for a series with no noise, such as time itself."""
    return _regression(y - y.mean() * constant, lags, lags, constant)[0]


def lags_by_bic(residuals: Floats, most: int) -> int:
    fits = [_regression(residuals, lags, most, False) for lags in range(most + 1)]
    return int(np.argmin([rows * np.log(rss) + lags * np.log(rows) for lags, (_, rss, rows) in enumerate(fits)]))


def kpss_lags(rows: int) -> int:
    return int(4 * (rows / 100) ** 0.25)


def kpss(y: Floats, lags: int) -> float:
    """As tseries::kpss.test: the partial sums' squares over n² times the long-run variance."""
    errors = y - y.mean()
    products = sum((1 - lag / (lags + 1)) * (errors[lag:] @ errors[:-lag]) for lag in range(1, lags + 1))
    return float((np.cumsum(errors) ** 2).sum() / len(y) / (errors @ errors + 2 * products))
