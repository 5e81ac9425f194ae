"""How often the advice is right, on simulated tables whose true model is known.

Usage: python benchmarks/advice.py [SEED [TABLES]]
"""

import sys

import numpy as np
import pandas as pd

import regreport

SIZES = (30, 100, 1_000, 10_000, 100_000)
SHAPES = {
    "normal": lambda rng, shape: 10 + rng.normal(size=shape),
    "uniform": lambda rng, shape: rng.uniform(1, 10, shape),
    "lognormal": lambda rng, shape: rng.lognormal(0, 0.6, shape),
    "gamma": lambda rng, shape: rng.gamma(3, 2, shape) + 0.3,
}
BENDS = {"log({})": np.log, "1/{}": np.reciprocal, "{}^2": np.square}
UNDO = {"log({})": np.exp, "1/{}": np.reciprocal, "sqrt({})": np.square}


def predictors(rng, rows, shape):
    width = rng.integers(2, 7)
    values = SHAPES[shape](rng, (rows, width))
    values[:, 1:] += 0.3 * values[:, :1]
    return pd.DataFrame(values, columns=[f"x{place}" for place in range(width)])


def signal(rng, table):
    slopes = rng.choice([-1, 1], table.shape[1]) * rng.uniform(0.7, 1.3, table.shape[1])
    return ((table - table.mean()) / table.std()).to_numpy() @ slopes


def analysed(table):
    return regreport.analyze({"response": "y", "predictors": "all"}, data=table).to_dict()


def false_alarm(rng, rows):
    """A true linear model with normal errors, from weak to strong, sometimes with a category and an idle column."""
    table = predictors(rng, rows, rng.choice(list(SHAPES)))
    table["y"] = 20 + signal(rng, table) + rng.choice([0.3, 1, 3]) * rng.normal(size=rows)
    if rng.random() < 0.5:
        table["idle"], table["group"] = rng.normal(size=rows), rng.choice(list("abc"), rows)
        table["y"] += table["group"] == "b"
    return analysed(table)["verdict"] != "sound"


def right_advice(rng, kind):
    rows = rng.choice([60, 150, 500, 2_000])
    table = predictors(rng, rows, rng.choice(["uniform", "lognormal", "gamma"]))
    texts, true = list(table), table.copy()
    if kind in ("a predictor", "both"):
        bend = str(rng.choice(list(BENDS)))
        texts[0], true["x0"] = bend.format("x0"), BENDS[bend](table["x0"])
    noise = rng.standard_t(3, rows) if kind == "heavy tails" else rng.normal(size=rows)
    y = signal(rng, true) + 0.25 * noise
    if kind == "a wrong response":
        y[rng.integers(rows)] += rng.choice([-1, 1]) * rng.uniform(3, 10)
    if kind == "a wrong predictor":
        table.loc[rng.integers(rows), "x0"] *= 10
    response = str(rng.choice(list(UNDO))) if kind in ("the response", "both") else "{}"
    table["y"] = UNDO.get(response, np.asarray)(0.5 + 3.5 * (y - y.min()) / np.ptp(y))
    suggested = analysed(table)["transforms"]["suggested"] or {"response": "y", "predictors": list(true)}
    return suggested == {"response": response.format("y"), "predictors": texts}


def main(seed=1, tables=200):
    rng = np.random.default_rng(seed)
    print("True linear model: share of reports that say 'review needed'")
    for rows in SIZES:
        runs = tables if rows <= 10_000 else tables // 5
        print(f"  {rows:>7,} rows  {np.mean([false_alarm(rng, rows) for _ in range(runs)]):6.1%} of {runs}")
    for title, kinds in (
        (
            "Nothing to transform: share with no advice",
            ("clean", "heavy tails", "a wrong response", "a wrong predictor"),
        ),
        (
            "Something to transform: share where the whole true model is suggested",
            ("a predictor", "the response", "both"),
        ),
    ):
        print(title)
        for kind in kinds:
            print(f"  {kind:18}{np.mean([right_advice(rng, kind) for _ in range(tables)]):6.1%} of {tables}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
