"""Tail areas and quantiles, from scipy.special: scipy.stats takes three times as long to import."""

import numpy as np
from scipy import special

from regreport.stats.arrays import Floats


def t_above(t: float, df: float) -> float:
    return float(special.stdtr(df, -t))


def t_two_sided(t: float, df: float) -> float:
    return 2 * t_above(abs(t), df)


def t_critical(confidence: float, df: float) -> float:
    return float(-special.stdtrit(df, (1 - confidence) / 2))


def f_above(f: float, df_top: float, df_bottom: float) -> float:
    return float(special.fdtrc(df_top, df_bottom, f))


def log_f_above(f: float, df_top: float, df_bottom: float) -> float:
    """Also far past where the tail area underflows, by the first term of the incomplete beta function."""
    if (p := f_above(f, df_top, df_bottom)) > 1e-290 or np.isnan(p):
        return float(np.log(p))
    a, b, x = df_bottom / 2, df_top / 2, df_bottom / (df_bottom + df_top * f)
    return float(a * np.log(x) + b * np.log1p(-x) - np.log(a) - special.betaln(a, b))


def log_choose(total: int, chosen: int) -> float:
    return float(-np.log(total + 1) - special.betaln(total - chosen + 1, chosen + 1))


def chi_squared_above(statistic: float, df: float) -> float:
    return float(special.chdtrc(df, statistic))


def binomial_at_most(successes: int, trials: int, chance: float) -> float:
    return float(special.bdtr(successes, trials, chance))


def normal_below(z: float) -> float:
    return float(special.ndtr(z))


def normal_quantiles(shares: Floats) -> Floats:
    return np.asarray(special.ndtri(shares))


def anderson_darling(values: Floats) -> tuple[float, float]:
    """The statistic and its p-value for normality with estimated mean and variance (Stephens 1986, table 4.9)."""
    n = len(values)
    z = np.sort((values - values.mean()) / values.std(ddof=1))
    statistic = -n - np.mean(np.arange(1, 2 * n, 2) * (special.log_ndtr(z) + special.log_ndtr(-z[::-1])))
    a = statistic * (1 + 0.75 / n + 2.25 / n**2)
    if a < 0.2:
        log_tail = np.log1p(-np.exp(-13.436 + 101.14 * a - 223.73 * a**2))
    elif a < 0.34:
        log_tail = np.log1p(-np.exp(-8.318 + 42.796 * a - 59.938 * a**2))
    elif a < 0.6:
        log_tail = 0.9177 - 4.279 * a - 1.38 * a**2
    else:
        # The fitted curve turns upwards far out, so it is held at its value for 10.
        log_tail = 1.2937 - 5.709 * a + 0.0186 * a**2 if a < 10 else np.log(3.7e-24)
    return float(statistic), float(np.exp(log_tail))
