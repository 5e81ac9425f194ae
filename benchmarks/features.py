"""Each command and option, as a multiple of a plain run on the same table. Usage: python benchmarks/features.py"""

import sys

from timing import REGREPORT, config, run, table, timed

SIZES = (1_000, 100_000, 1_000_000)
OPTIONS = {
    "`errors: hc3`": "errors: hc3",
    "Clustered errors": "errors: {cluster: x2}",
    "`time`, unsorted, with Newey-West": "time: x2\nerrors: {hac: 8}",
    "`weights`": "weights: x2",
    "`baseline`": "baseline: earlier",
    "`engine: {dask: local}`": "engine: {dask: local}",
}


def seconds_of(rows):
    data = table(rows, 12, seed=11)
    yield "`run`, HTML", run(config(data), out="earlier")
    yield "`run`, HTML and PDF", run(config(data), "html,pdf")
    yield "`run`, CSV", run(config(data), "csv")
    yield "`analyze`, with imports", timed([sys.executable, "-c", "import regreport; regreport.analyze('config.yaml')"])
    yield "`check`", timed([*REGREPORT, "check", "config.yaml"])
    yield "`init`", timed([*REGREPORT, "init", data.name])
    yield "`verify`", timed([*REGREPORT, "verify", "earlier"])
    yield "`diff`", timed([*REGREPORT, "diff", "earlier", "out"])
    for name, setting in OPTIONS.items():
        yield name, run(config(data, more=setting))


if __name__ == "__main__":
    columns = [dict(seconds_of(rows)) for rows in SIZES]
    print(f"| Work | {' | '.join(f'{rows:,} rows' for rows in SIZES)} |\n|---|{'--:|' * len(SIZES)}")
    for place, name in enumerate(columns[0]):
        plain = [next(iter(column.values())).seconds for column in columns]
        cells = [
            f"{column[name].seconds / own:.1f}×" if place else f"{own:.2f} s"
            for column, own in zip(columns, plain, strict=True)
        ]
        print(f"| {name} | {' | '.join(cells)} |")
