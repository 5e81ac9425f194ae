"""Whole processes, timed, and the tables that they run on."""

import compileall
import contextlib
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

HERE = Path(__file__).resolve().parent
DATA = HERE / "data"
REGREPORT = [str(Path(sys.executable).with_name("regreport"))]

# pip compiles what it installs. A checkout under PYTHONDONTWRITEBYTECODE would be compiled in every timed run.
compileall.compile_dir(HERE.parent / "regreport", quiet=1)


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float


def timed(command, most_repeats=5):
    """A first run warms the disk cache and gives the peak memory of all its processes. Quick ones then repeat."""
    command, start, peak = list(map(str, command)), time.perf_counter(), 0
    process = psutil.Popen(command, cwd=DATA, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
        time.sleep(0.03)
    if process.returncode:
        raise SystemExit(f"Exit {process.returncode}: {' '.join(command)}")
    first, times = time.perf_counter() - start, []
    for _ in range(min(5 if first < 3 else 3 if first < 15 else 0, most_repeats)):
        start = time.perf_counter()
        subprocess.run(command, cwd=DATA, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return Timing(statistics.median(times or [first]), peak / 1e6)


def table(rows, width, suffix="csv", seed=7):
    path = DATA / f"{rows}x{width}-{seed}.{suffix}"
    if not path.exists():
        DATA.mkdir(exist_ok=True)
        subprocess.run([sys.executable, HERE / "make_data.py", str(rows), str(width), path, str(seed)], check=True)
    return path


def with_labels(path, name, levels):
    """The table with one more column, a category."""
    target = path.with_stem(f"{path.stem}-{name}{levels}")
    if not target.exists():
        frame = pd.read_csv(path)
        labels = pd.Series(frame.index * 7919 % levels)
        frame.assign(y=frame.y + labels % 7, **{name: labels.map("L{:03}".format)}).to_csv(target, index=False)
    return target


def config(data, response="y", more="", predictors="all"):
    DATA.mkdir(exist_ok=True)
    (path := DATA / "config.yaml").write_text(f"data: {data}\nresponse: {response}\npredictors: {predictors}\n{more}\n")
    return path


def run(path, formats="html", out="out"):
    shutil.rmtree(DATA / out, ignore_errors=True)
    return timed([*REGREPORT, "run", path, "--out", out, "--formats", formats])


def panel(rows, seed=7):
    """Ten years of each worker, who moves to another firm in one year of five."""
    path = DATA / f"panel{rows}-{seed}.csv"
    if not path.exists():
        rng = np.random.default_rng(seed)
        worker, year = np.divmod(np.arange(rows), 10)
        spell = np.cumsum((year == 0) | (rng.random(rows) < 0.2)) - 1
        firm = rng.integers(rows // 200, size=spell[-1] + 1)[spell]
        level = rng.normal(size=worker[-1] + 1)[worker] + rng.normal(size=rows // 200)[firm] + year / 20
        frame = pd.DataFrame({f"x{place}": 0.3 * level + rng.normal(size=rows) for place in range(1, 6)})
        frame["y"] = level + frame @ rng.normal(size=5) + rng.normal(size=rows)
        frame.round(5).assign(worker=worker, firm=firm, year=2010 + year).to_csv(path, index=False)
    return path
