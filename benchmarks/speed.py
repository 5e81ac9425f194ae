"""The speed targets, as ratios from one run. Usage: python benchmarks/speed.py [small medium large huge wide groups]

The peers need statsmodels, and Rscript on PATH with car, rmarkdown, pandoc and LaTeX.
"""

import shutil
import sys

import pandas as pd
from timing import DATA, HERE, config, run, table, timed, with_labels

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
    for formats, target in (("html", "≥ 2×"), ("html,pdf", "≥ 1.25×")):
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
        "≤ 12×, 1,500 MB",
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


if __name__ == "__main__":
    DATA.mkdir(exist_ok=True)
    print("| Work | Seconds | Peak MB | Against | Seconds | Ratio | Target |\n|---|--:|--:|---|--:|--:|---|")
    for part in (small, medium, large, huge, wide, groups):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
