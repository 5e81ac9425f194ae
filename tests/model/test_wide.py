"""Matrices that are wide enough to be taken in blocks, with exact answers."""

import json

import numpy as np
import pytest

from regreport.archive.manifest import json_pieces
from regreport.published import NamedMatrix, plain
from regreport.stats.least_squares import independent_columns, solve, triangular
from regreport.stats.split_matrix import SplitMatrix

WIDTH = 301
SUMS = np.triu(np.ones((WIDTH, WIDTH)))
DIFFERENCES = np.eye(WIDTH) - np.eye(WIDTH, k=1)


def test_running_sums_are_undone_by_differences():
    beta, factor = np.arange(WIDTH) % 7 - 3.0, np.pad(SUMS, (0, 1))
    factor[:, -1] = [*SUMS @ beta, 2]
    solution = solve(factor, range(WIDTH))
    assert (solution.beta.tolist(), solution.rss) == (beta.tolist(), 4)
    assert (solution.inverse == DIFFERENCES).all()


@pytest.mark.parametrize("right", [DIFFERENCES, DIFFERENCES.T, 0 * DIFFERENCES])
def test_a_product_skips_only_zeros(right):
    rows = np.arange(3.0 * (WIDTH + 1)).reshape(3, -1) % 11
    product = SplitMatrix(rows, range(0), np.empty(0, np.int64), np.empty(0)).times(right)
    assert (product == rows[:, :-1] @ right).all()


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("aliased", [[], [3], [200, 201, 300]])
def test_only_the_sums_of_earlier_columns_are_left_out(intercept, aliased):
    matrix = np.random.default_rng(1).integers(-9, 10, (400, WIDTH + 1)).astype(float)
    matrix[:, 0] = 1
    for column in aliased:
        matrix[:, column] = matrix[:, 1] - 2 * matrix[:, column - 1]
    kept = [column for column in range(not intercept, WIDTH) if column not in aliased]
    assert independent_columns(triangular(matrix), intercept, 400) == kept
    assert independent_columns(triangular(matrix[:150]), intercept, 150) == kept[:150]


def test_a_matrix_is_written_as_its_dicts_would_be():
    names, rows = ["a", 'b"\n'], {"a": {"a": 1.5, 'b"\n': 0.0}, 'b"\n': {"a": None, 'b"\n': 0.0}}
    matrix, empty = NamedMatrix(names, np.array([[1.5, -0.0], [np.inf, -0.0]])), NamedMatrix([], np.empty((0, 0)))
    written = json_pieces(plain({"model": {"list": [1, {}], "of": matrix}, "none": empty, "last": {"x": []}}))
    expected = {"model": {"list": [1, {}], "of": rows}, "none": {}, "last": {"x": []}}
    assert b"".join(written).decode() == json.dumps(expected, indent=1) + "\n"
