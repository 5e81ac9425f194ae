"""The speed targets, as ratios from one run. Usage: python benchmarks/speed.py [PART ...], each a function below

The peers need statsmodels and pyfixest, and Rscript on PATH with car, fixest, data.table, rmarkdown, pandoc and LaTeX.
"""

import shutil
import sys

import pandas as pd
import pyarrow.parquet as pq
from timing import DATA, HERE, REGREPORT, config, panel, run, table, timed, with_labels

ROOT = HERE.parent
R_ROWS = 10_000  # past this, R takes many minutes and is far the slower peer


def line(work, ours, against, other, target):
    """A target with a ceiling is on our time over the other's; otherwise on the other's over ours."""
    ratio = ours.seconds / other if target.startswith("≤") else other / ours.seconds
    print(
        f"| {work} | {ours.seconds:.2f} | {ours.megabytes:,.0f} | {against} | {other:.2f} | {ratio:.2f}× | {target} |",
        flush=True,
    )


def against_peers(work, ours, data, response, formats, target, rows=0):
    peers = {"statsmodels": [sys.executable, HERE / "peers/py_statsmodels.py"]}
    if rows <= R_ROWS:
        if not shutil.which("Rscript"):
            raise SystemExit("Rscript is not on PATH, and R is the faster peer on small tables.")
        peers["R"] = ["Rscript", HERE / "peers/r_car.R"]
    (DATA / "peer").mkdir(exist_ok=True)
    times = {name: timed([*command, data, response, DATA / "peer", formats]).seconds for name, command in peers.items()}
    fastest = min(times, key=times.get)
    line(f"{work}, {formats.upper().replace(',', ' and ')}", ours, fastest, times[fastest], target)


def small():
    # The peers take every column as a predictor, so they get no column of ids.
    for name in ("hills", "glass"):
        pd.read_csv(ROOT / f"examples/{name}.csv").drop(columns="race", errors="ignore").to_csv(
            DATA / f"{name}.csv", index=False
        )
    for formats, target in (("html", "≥ 2×"), ("html,pdf", "≥ 2×")):
        for name, response in (("hills", "time"), ("glass", "RI")):
            ours = run(ROOT / f"configs/{name}.yaml", formats)
            against_peers(name, ours, DATA / f"{name}.csv", response, formats, target)


def medium():
    for rows, width, target in ((10_000, 10, "≥ 5×"), (100_000, 20, "≥ 25×")):
        data = table(rows, width)
        against_peers(f"{rows:,} × {width}", run(config(data)), data, "y", "html", target, rows)


def large():
    data = table(1_000_000, 20)
    bare = timed([sys.executable, HERE / "peers/bare_lstsq.py", data]).seconds
    line("1,000,000 × 20 CSV, HTML", run(config(data)), "read_csv and lstsq", bare, "≤ 3×, 1,000 MB")


def huge():
    tenth = run(config(table(2_000_000, 20, "parquet"))).seconds
    line(
        "20,000,000 × 20 Parquet, HTML",
        run(config(table(20_000_000, 20, "parquet"))),
        "our 2,000,000 rows",
        tenth,
        "≤ 12×, 1,000 MB",
    )


def wide():
    glass = run(ROOT / "configs/glass.yaml").seconds
    line("5,000 × 200, HTML", run(config(table(5_000, 200))), "our glass", glass, "≤ 10×")
    line(
        "100,000 × 5 and 500 levels, HTML",
        run(config(with_labels(table(100_000, 5), "store", 500))),
        "our glass",
        glass,
        "≤ 10×",
    )


def groups():
    one = run(config(table(200, 5))).seconds
    ours = run(config(with_labels(table(10_000, 5), "site", 50), more="by: site"))
    line("50 groups of 200 × 5, HTML", ours, "50 of our runs", 50 * one, "≤ 0.25×")


def widest():
    half = run(config(table(4_000, 1_000, "parquet"))).seconds
    line(
        "4,000 × 1,990, HTML", run(config(table(4_000, 1_990, "parquet"))), "our 1,000 columns", half, "≤ 8×, 2,000 MB"
    )


def unused():
    data = table(200_000, 500, "parquet")
    names = [name for name in pq.read_schema(data).names if name != "y"]
    ignoring = run(config(data, predictors=names[:5], more=f"ignore: {names[5:]}")).seconds
    line("200,000 × 5 of 500 Parquet, HTML", run(config(data, predictors=names[:5])), "with `ignore`", ignoring, "≤ 2×")


def absorbed():
    data = panel(1_000_000)
    ours = run(config(data, more="absorb: [worker, firm, year]\nerrors: {cluster: firm}"))
    work = "1,000,000 × 5, three factors absorbed, HTML"
    line(
        work,
        ours,
        "pyfixest's fit",
        timed([sys.executable, HERE / "peers/py_fixest.py", data]).seconds,
        "≤ 1×, 1,000 MB",
    )
    line(work, ours, "fixest's fit", timed(["Rscript", HERE / "peers/r_fixest.R", data]).seconds, "≤ (none)")


def scoring():
    run(config(table(10_000, 10)), out="delivered")
    data = table(10_000_000, 10, "parquet")
    bare = timed([sys.executable, HERE / "peers/bare_score.py", data, "scored.parquet"]).seconds
    ours = timed([*REGREPORT, "score", "delivered", data, "--out", "scored.parquet"])
    line("`score`, 10,000,000 × 10 Parquet", ours, "read, multiply, write", bare, "≤ 2×")


if __name__ == "__main__":
    DATA.mkdir(exist_ok=True)
    print("| Work | Seconds | Peak MB | Against | Seconds | Ratio | Target |\n|---|--:|--:|---|--:|--:|---|")
    for part in (small, medium, large, huge, wide, widest, unused, groups, absorbed, scoring):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
