"""Each feature and command, as a multiple of a plain run on the same table.

    python benchmarks/features.py [WORD ...]

Words choose the rows whose names hold them. The command is timed as a whole process, and Python after its imports.
"""

import os
import shutil
import sys
import time

import numpy as np
import pandas as pd
import yaml
from timing import DATA, REGREPORT, timed

import regreport

SIZES = (1_000, 300_000)
SITES = 20
PLAIN = {"data": "sales.csv", "response": "sales", "predictors": ["price", "area", "age", "rating", "kind"]}
SERIES = {"time": "day", "predictors": ["lag(sales)", "diff(price)", "area", "weekday(day)"]}
FEATURES = {
    "Plain": {},
    "`errors: hc3`": {"errors": "hc3"},
    "Two-way clusters": {"errors": {"cluster": ["shop", "site"]}},
    "`weights`": {"weights": "area"},
    "Splines and interactions": {"predictors": ["spline(price, 4)", "spline(age, 3)", "area", "kind", "area:kind"]},
    "`focus`, `hypotheses` and `require`": {
        "focus": ["price"],
        "hypotheses": ["price < 0", ["age = 0", "rating = 0"]],
        "gates": {"require": ["coef(price) < 0", "r_squared > 0.1"]},
    },
    "Three `models`": {"models": {f"First {size}": {"predictors": PLAIN["predictors"][:size]} for size in (1, 2, 3)}},
    "`absorb`": {"absorb": ["shop", "site"], "errors": {"cluster": "shop"}},
    "`in (...)` on many levels": {"where": f"shop not in ({', '.join(repr(f'S{at}') for at in range(30))})"},
    "`fill` and `min_rows`": {
        "predictors": ["price", "area", "staff", "site"],
        "columns": {"staff": {"fill": 0}, "site": {"min_rows": 50}},
    },
    "`holdout` and `breakdown`": {"goal": "predict", "holdout": 0.2, "breakdown": ["kind", "site"]},
    "`time`, lags and Newey-West": {**SERIES, "errors": {"hac": 8}},
    "Scenarios": {**SERIES, "predict": {"path": "scenarios.csv", "by": "scenario"}},
    "`predict`, 10,000 rows": {"predict": {"path": "new.csv"}},
    "`solve`, 1,000 unknowns": {
        "response": "reading",
        "predictors": ["area", "area^2"],
        "solve": {"for": "area", "rows": "readings.csv"},
    },
    f"`by`, {SITES} groups": {"by": "site"},
    "`baseline`": {"baseline": "earlier"},
    "`engine: {dask: local}`": {"engine": {"dask": "local"}},
}
FORMATS = ("pdf", "docx", "tex", "csv")


def sales(rows, seed):
    """Skewed sizes, heavy tails, shops and blanks: unlike the tables that the code was tuned on."""
    random = np.random.default_rng(seed)
    shop, kind = random.integers(0, rows // 8, rows), random.choice(5, rows, p=[0.5, 0.25, 0.15, 0.07, 0.03])
    price, area, age = random.gamma(9, 2, rows), random.lognormal(4, 0.5, rows), random.integers(0, 60, rows)
    rating = random.beta(5, 2, rows) * 5
    level = 300 - 4 * price + 0.8 * area - 6 * np.sqrt(age) + 9 * rating + 7 * kind + 10 * np.sin(shop)
    return (
        pd.DataFrame(
            {
                "sales": level + 20 * random.standard_t(5, rows),
                "price": price,
                "area": area,
                "age": age,
                "rating": rating,
                "kind": np.array(list("ABCDE"))[kind],
                "shop": [f"S{at}" for at in shop],
                "site": [f"T{at}" for at in random.integers(0, SITES, rows)],
                "staff": np.where(random.random(rows) < 0.2, np.nan, random.integers(1, 9, rows)),
                "reading": 2 * area + 0.001 * area**2 + random.normal(0, 1, rows),
            }
        )
        .round(3)
        .assign(day=pd.date_range("1990-01-01", periods=rows, freq="h"))
    )


def write_tables(rows):
    table, new = sales(rows, 11), sales(10_000, 12)
    table.to_csv("sales.csv", index=False)
    new.drop(columns="sales").to_csv("new.csv", index=False)
    new[["reading"]].head(1000).to_csv("readings.csv", index_label="id")
    later = table.day.iloc[-1] + pd.to_timedelta(np.arange(1, 49), "h")
    paths = [new[["price", "area"]].head(48).assign(day=later, scenario=name) for name in ("low", "middle", "high")]
    pd.concat(paths).to_csv("scenarios.csv", index=False)


def in_python(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def both_ways(changes, formats="html", out="out"):
    (DATA / "config.yaml").write_text(yaml.safe_dump(PLAIN | changes, sort_keys=False))
    shutil.rmtree(out, ignore_errors=True)
    python = in_python(lambda: regreport.analyze("config.yaml").write(out, formats))
    return timed([*REGREPORT, "run", "config.yaml", "--out", out, "--formats", formats], 1).seconds, python


def works():
    """Each gives the seconds of the command, and of Python where that can do the same."""

    def command(*arguments):
        return timed([*REGREPORT, *arguments], 1).seconds

    def scoring():
        result, rows = regreport.analyze(PLAIN), pd.read_csv("sales.csv")
        return command("score", "earlier", "sales.csv", "--out", "scored.csv"), in_python(lambda: result.score(rows))

    yield from ((name, lambda changes=changes: both_ways(changes)) for name, changes in FEATURES.items())
    yield from ((f"With `{name}`", lambda name=name: both_ways({}, f"html,{name}")) for name in FORMATS)
    yield "`score`", scoring
    yield "`check`", lambda: (command("check", "config.yaml"), None)
    yield "`verify`", lambda: (command("verify", "earlier"), None)
    yield "`diff`", lambda: (command("diff", "earlier", "out"), None)


def seconds_at(rows, words):
    write_tables(rows)
    both_ways({}, ",".join(["html", *FORMATS]))  # which loads every library
    both_ways({}, out="earlier")
    return {name: work() for name, work in works() if name == "Plain" or any(word in name for word in words or [""])}


if __name__ == "__main__":
    DATA.mkdir(exist_ok=True)
    os.chdir(DATA)
    columns = [seconds_at(rows, sys.argv[1:]) for rows in SIZES]
    heads = [f"{way}, {rows:,} rows" for rows in SIZES for way in ("Command", "Python")]
    print(f"| Work | {' | '.join(heads)} |\n|---|{'--:|' * len(heads)}")
    for name in columns[0]:
        pairs = [pair for column in columns for pair in zip(column[name], column["Plain"], strict=True)]
        cells = [f"{own:.2f} s" if name == "Plain" else f"{own / plain:.1f}×" if own else "" for own, plain in pairs]
        print(f"| {name} | {' | '.join(cells)} |")
