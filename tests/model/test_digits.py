"""Ill-conditioned fits against exact rational arithmetic."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from support import estimates, results


def exact_least_squares(columns, response):
    rows = [[Fraction(1), *map(Fraction, row)] for row in np.column_stack([*columns, response]).tolist()]
    width = len(rows[0]) - 1
    system = [[sum(row[i] * row[j] for row in rows) for j in range(width + 1)] for i in range(width)]
    for pivot in range(width):
        top = system[pivot] = [value / system[pivot][pivot] for value in system[pivot]]
        system = [row if row is top else [a - row[pivot] * b for a, b in zip(row, top, strict=True)] for row in system]
    return [float(row[-1]) for row in system]


@pytest.mark.parametrize(
    ("start", "degree", "noise", "digits"), [(0, 5, 0, 13), (0, 5, 1e7, 13), (1940, 3, 100, 13), (-9, 9, 1e-3, 9)]
)
def test_polynomials_keep_their_digits(start, degree, noise, digits):
    rng = np.random.default_rng(degree)
    x = start + np.linspace(0, 6 if start < 0 else 20, 41)
    powers = {f"p{power}": x**power for power in range(1, degree + 1)}
    y = 1 + sum(powers.values()) + noise * rng.normal(size=len(x))
    found = estimates(results(pd.DataFrame(powers).assign(y=y)))
    assert list(found.values()) == pytest.approx(exact_least_squares(powers.values(), y), rel=10.0**-digits, abs=0)
