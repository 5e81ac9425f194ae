"""Sums and products that keep their rounding errors, for refining a solution in twice the working precision."""

import numpy as np

from regreport.stats.arrays import Floats

Pair = tuple[Floats, Floats]  # a value as high + low


def _two_sum(a: Floats, b: Floats) -> Pair:
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


def _halves(a: Floats) -> Pair:
    spread = 134217729.0 * a  # 2²⁷ + 1
    high = spread - (spread - a)
    return high, a - high


def _two_product(a: Floats, b: Floats) -> Pair:
    product = a * b
    (a_high, a_low), (b_high, b_low) = _halves(a), _halves(b)
    return product, a_low * b_low - (product - a_high * b_high - a_low * b_high - a_high * b_low)


def _column_sums(high: Floats, low: Floats) -> Pair:
    low = low.sum(axis=0)
    while len(high) > 1:
        half = len(high) // 2
        paired, errors = _two_sum(high[:half], high[half : 2 * half])
        high = np.concatenate([paired, high[2 * half :]])
        low += errors.sum(axis=0)
    return _two_sum(high[0], low)


def add(first: Pair, second: Pair) -> Pair:
    high, error = _two_sum(first[0], second[0])
    return high, error + first[1] + second[1]


def residual_products(matrix: Floats, beta: Floats, weights: Floats) -> Pair:
    """[X r]ᵀWr, where matrix is [X y] and r = y − Xβ: the normal equations' defect, then the RSS."""
    high, low = _column_sums(*_two_product(matrix.T, np.append(-beta, 1)[:, None]))
    columns = np.column_stack([matrix[:, :-1], high])
    weighted, error = _two_product(high, weights)
    products, errors = _two_product(columns, weighted[:, None])
    return _column_sums(products, errors + columns * (error + low * weights)[:, None])
