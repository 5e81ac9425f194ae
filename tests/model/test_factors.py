"""The arithmetic under absorbed effects, against dense least squares and plain dictionaries."""

import pickle

import numpy as np
import pytest

from regreport.stats import factors
from regreport.stats.factors import Factors
from regreport.stats.key_index import KeyIndex


def panel(moves, more, seed=0):
    """The factors of 80 workers, and their weighted indicator columns."""
    rng = np.random.default_rng(seed)
    worker, year = np.divmod(np.arange(400), 5)
    firm = rng.integers(40, size=400)[np.cumsum((year == 0) | (rng.random(400) < moves)) - 1]
    columns = {"year": year, "sector": firm // 4, "age": year + worker % 3}
    codes = [np.unique(own, return_inverse=True)[1] for own in (worker, firm, *map(columns.get, more))]
    sizes, weights = [int(own.max()) + 1 for own in codes], rng.lognormal(size=400)
    dense = np.hstack([np.eye(size)[own] for size, own in zip(sizes, codes, strict=True)]) * np.sqrt(weights)[:, None]
    return Factors(codes + np.cumsum([0, *sizes[:-1]])[:, None], tuple(sizes), weights), dense


@pytest.mark.parametrize("most_filled", [-1, factors.MOST_FILLED])
@pytest.mark.parametrize("moves", [0, 0.05, 0.6])
@pytest.mark.parametrize("more", [(), ("sector",), ("year",), ("year", "age")])
def test_the_projection_is_that_on_the_indicators(more, moves, most_filled, monkeypatch):
    monkeypatch.setattr(factors, "MOST_FILLED", most_filled)
    own, dense = panel(moves, more)
    hat, columns = dense @ np.linalg.pinv(dense, 1e-10), np.random.default_rng(1).normal(size=(400, 3))
    assert own.within(columns) == pytest.approx(columns - hat @ columns, abs=1e-9)
    assert own.rank == np.linalg.matrix_rank(dense)
    assert own.leverages() * own.weights == pytest.approx(np.diag(hat), abs=1e-9)


def test_factors_can_go_to_a_worker_after_a_solve():
    own, dense = panel(0.05, ("year",))
    own.within(np.arange(400.0)[:, None])
    assert pickle.loads(pickle.dumps(own)).totals == pytest.approx((dense**2).sum(axis=0))


@pytest.mark.parametrize("count", [0, 1, 2, 3, 255, 256, 5000])
def test_a_key_is_found_at_its_place_or_not_at_all(count):
    rng = np.random.default_rng(count)
    random = rng.integers(2**64, size=2 * count + 9, dtype=np.uint64)
    for keys in (random, np.arange(len(random), dtype=float).view(np.uint64)):
        places = {key: place for place, key in enumerate(keys[:count].tolist())}
        asked = rng.permutation(np.tile(keys, 2))
        assert KeyIndex(keys[:count]).places_of(asked).tolist() == [places.get(key, -1) for key in asked.tolist()]
