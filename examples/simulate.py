"""Writes the simulated data of the examples energy, stress and hedges: python examples/simulate.py [DIR]"""

import csv
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

Tables = dict[str, dict[str, Iterable[object]]]


def energy() -> Tables:
    """Three years of a plant's bills, then one in which it uses 7% less."""
    rng = np.random.default_rng(1)
    months = np.arange("2021-01", "2025-01", dtype="datetime64[M]")
    temp = (10.5 - 8 * np.cos(np.arange(48) * np.pi / 6) + rng.normal(0, 1.3, 48)).round(1)
    output = rng.normal(110, 14, 48).round()
    usual = 22_000 + 1450 * np.maximum(15.5 - temp, 0) + 160 * output + rng.normal(0, 1000, 48)
    kwh = usual * np.where(months >= np.datetime64("2024-01"), 0.93, 1)
    return {"energy": {"month": months, "temp": temp, "output": output.astype(int), "kwh": kwh.round().astype(int)}}


def stress() -> Tables:
    """A loss rate that follows its own past, unemployment and growth, through three recessions."""
    rng = np.random.default_rng(2)
    ends = (np.arange("2000-04", "2027-04", 3, dtype="datetime64[M]").astype("datetime64[D]") - 1).tolist()
    growth = rng.normal(2.4, 1.2, 100)
    for start, depth in ((5, 3), (33, 7), (80, 5)):
        growth[start : start + 4] -= depth * np.array([0.6, 1, 0.8, 0.4])
    jobless, loss = np.full(100, 5.0), np.full(100, 1.0)
    for now in range(1, 100):
        jobless[now] = 5.2 + 0.88 * (jobless[now - 1] - 5.2) - 0.13 * (growth[now] - 2.2) + rng.normal(0, 0.18)
        rise = jobless[now] - jobless[now - 1]
        loss[now] = 0.5 + 0.65 * loss[now - 1] + 0.3 * rise - 0.04 * growth[now - 1] + rng.normal(0, 0.07)
    paths: dict[str, tuple[Sequence[float], Sequence[float]]] = {
        "baseline": ([0] * 8, [2.2] * 8),
        "adverse": ([0.3, 0.4, 0.4, 0.3, 0.2, 0, -0.1, -0.2], [0.5, -1, -1.5, -0.5, 0.5, 1.5, 2, 2.5]),
        "severe": ([0.6, 0.9, 0.9, 0.7, 0.4, 0.1, -0.1, -0.3], [-2, -4, -3.5, -2, -0.5, 1, 2, 3]),
    }
    return {
        "stress": {
            "quarter": ends[:100],
            "loss": loss.round(2),
            "unemployment": jobless.round(1),
            "growth": growth.round(1),
        },
        "stress-scenarios": {
            "scenario": np.repeat(list(paths), 8),
            "quarter": ends[100:] * len(paths),
            "unemployment": np.concatenate([jobless[-1] + np.cumsum(rise) for rise, _ in paths.values()]).round(1),
            "growth": np.concatenate([own for _, own in paths.values()]),
        },
    }


def hedges() -> Tables:
    """Monthly changes in value. One swap is too large for its item, and one tracks its item loosely."""
    rng = np.random.default_rng(3)
    ends = np.arange("2021-02", "2025-02", dtype="datetime64[M]").astype("datetime64[D]") - 1
    slopes, noise = rng.normal(-1, 0.04, 12), rng.uniform(0.04, 0.15, 12)
    slopes[3], noise[8] = -1.4, 0.7
    sizes = rng.uniform(40, 300, (12, 1))
    item = sizes * rng.normal(size=(12, 48))
    swap = slopes[:, None] * item + sizes * noise[:, None] * rng.normal(size=(12, 48))
    return {
        "hedges": {
            "hedge": np.repeat([f"H{number:02}" for number in range(1, 13)], 48),
            "month": np.tile(ends, 12),
            "item": item.ravel().round(1),
            "swap": swap.ravel().round(1),
        }
    }


def write(folder: Path) -> None:
    for name, columns in (energy() | stress() | hedges()).items():
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, lineterminator="\n").writerows([list(columns), *zip(*columns.values(), strict=True)])


if __name__ == "__main__":
    write(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent)
