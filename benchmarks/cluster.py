#!/usr/bin/env python3
"""The coordinating process's share of the CPU time of a run on a Dask cluster, over a folder of files.

Usage: cluster.py [ROWS [parquet|csv [FOLDER]]]
"""

import resource
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psutil
from distributed import Client

HERE = Path(__file__).resolve().parent
FILE_ROWS, PREDICTORS, WORKERS = 1_000_000, 20, 2
PRIVATE = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]


def write_files(folder, rows, suffix):
    """Copies of one file, which cost as much to read and fit as different files would."""
    folder.mkdir(parents=True)
    first = folder / f"part-0.{suffix}"
    size = min(rows, FILE_ROWS)
    subprocess.run([sys.executable, HERE / "make_data.py", str(size), str(PREDICTORS), first], check=True)
    for number in range(1, rows // size):
        first.with_stem(f"part-{number}").hardlink_to(first)


@contextmanager
def cluster(work):
    """The scheduler's address, its process, and the workers' processes."""

    def start(*args):
        command = [sys.executable, "-m", "dask", *args, "--scheduler-file", contact, *PRIVATE]
        return psutil.Popen(command, cwd=work, stderr=subprocess.DEVNULL)

    contact = str(work / "scheduler.json")
    scheduler = start("scheduler", "--port", "0")
    workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(WORKERS)]
    try:
        with Client(scheduler_file=contact, timeout=60) as client:
            client.wait_for_workers(WORKERS, timeout=60)
            address = client.scheduler.address
        yield address, scheduler, workers
    finally:
        for process in (scheduler, *workers):
            process.kill()
            process.wait()


def spent(scheduler, workers):
    """CPU seconds so far. The coordinator's include its imports, and the process that it starts to draw the report."""
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    return {
        "Coordinator": ended.ru_utime + ended.ru_stime,
        "Scheduler": sum(scheduler.cpu_times()[:2]),
        "Workers": sum(sum(worker.cpu_times()[:2]) for worker in workers),
    }


def main(rows="20000000", suffix="parquet", parent=None):
    with tempfile.TemporaryDirectory(dir=parent) as name:
        work = Path(name)
        write_files(work / "rows", int(rows), suffix)
        with cluster(work) as (address, *processes):
            (work / "config.yaml").write_text(
                f"data: rows\nresponse: y\npredictors: all\nengine: {{dask: '{address}', scratch: scratch}}\n"
            )
            before = spent(*processes)
            command = [sys.executable, "-m", "regreport", "run", "config.yaml", "--out", "out", "--formats", "html"]
            subprocess.run(command, cwd=work, check=True, stdout=subprocess.DEVNULL)
            seconds = {who: after - before[who] for who, after in spent(*processes).items()}
    print("| Process | CPU seconds | Share |\n|---|--:|--:|")
    for who, own in seconds.items():
        print(f"| {who} | {own:.1f} | {own / sum(seconds.values()):.1%} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
