"""A real scheduler and two worker processes, on loopback."""

import socket
import subprocess
import sys

import numpy as np
import psutil
import pytest
from distributed import Client
from support import command, linear, project

from regreport import RegreportError, analyze
from regreport.audit.verify import mismatches
from regreport.config.load import load_config
from regreport.data.engine import start_engine
from regreport.render.look import Look
from regreport.run.compute import compute, spool_for

PRIVATE = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]


@pytest.fixture
def cluster(tmp_path):
    def start(*args):
        return subprocess.Popen(
            [sys.executable, "-m", "dask", *args, *PRIVATE], cwd=tmp_path, stderr=subprocess.DEVNULL
        )

    contact = str(tmp_path / "scheduler.json")
    processes = [start("scheduler", "--port", "0", "--scheduler-file", contact)]
    processes += [start("worker", "--scheduler-file", contact, "--nthreads", "1", "--no-nanny") for _ in range(2)]
    try:
        with Client(scheduler_file=contact, timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
            yield client, processes[1]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_workers_give_the_same_results_even_if_one_dies(cluster, tmp_path):
    client, victim = cluster
    table = linear(400_000).assign(t=np.arange(400_000))
    table.assign(y=table.y + np.log(table.a) * 3).to_parquet(tmp_path / "data.parquet", row_group_size=100_000)
    config = {
        "data": str(tmp_path / "data.parquet"),
        "response": "y",
        "predictors": "all",
        "time": "t",
        "errors": {"hac": 3},
    }
    file = load_config(config | {"engine": {"dask": client.scheduler.address}})

    def progress(what, done, steps):
        if what.startswith("Pass 4") and done == steps - 1:
            victim.kill()

    with spool_for(file) as spool:
        shared = compute(file, Look(), spool, progress=progress).results
    assert victim.poll() is not None
    assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 5
    assert not list(mismatches(analyze(config).to_dict(), shared, 1e-10, wording=True))


def test_workers_read_a_folder_even_if_one_dies(cluster, tmp_path, monkeypatch):
    client, victim = cluster
    table = linear(24_000).assign(unused=np.arange(24_000) % 7)
    (tmp_path / "rows").mkdir()
    for number in range(12):
        table[2_000 * number : 2_000 * (number + 1)].to_parquet(tmp_path / f"rows/{number}.parquet", index=False)
    config = {"data": str(tmp_path / "rows"), "response": "y", "predictors": ["a", "b"]}
    alone = analyze(config).to_dict()
    file = load_config(config | {"engine": {"dask": client.scheduler.address}})

    def progress(what, done, steps):
        if (what, done) == ("Reading the data", 4):
            victim.kill()

    # This process could now neither read a row nor hash a file.
    monkeypatch.delattr("regreport.data.sources.assembly.Assembly.batches")
    monkeypatch.setattr("regreport.data.sources.files.Files.watch", None)
    with spool_for(file) as spool:
        shared = compute(file, Look(), spool, progress=progress).results
    assert victim.poll() is not None
    assert not list(mismatches(alone, shared, 1e-10, wording=True))


def test_an_unreachable_scheduler_gets_a_clear_error(monkeypatch):
    monkeypatch.setattr("regreport.data.engine.CONNECT_SECONDS", 0.5)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        config = {
            "response": "y",
            "predictors": "all",
            "engine": {"dask": f"tcp://127.0.0.1:{closed.getsockname()[1]}"},
        }
        with pytest.raises(RegreportError, match="No Dask scheduler"):
            analyze(config, data=linear())


def test_a_local_cluster_listens_on_loopback_only():
    with start_engine("local") as engine:
        assert engine.submit(abs, -2).result() == 2
        family = [psutil.Process(), *psutil.Process().children(recursive=True)]
        hosts = {link.laddr.ip for process in family for link in process.net_connections() if link.status == "LISTEN"}
    assert hosts == {"127.0.0.1"}


def test_a_run_on_a_local_cluster_is_verified_exactly_without_one(tmp_path):
    project(tmp_path, linear(70_000), "engine: {dask: local}")
    assert command("run", "model.yaml", "--out", "run", cwd=tmp_path).returncode == 0
    verified = command("verify", "run", cwd=tmp_path)
    assert (verified.returncode, "agrees exactly" in verified.stdout) == (0, True)


def test_a_script_needs_no_main_guard_and_keeps_its_environment(tmp_path):
    (project(tmp_path, more="engine: {dask: local}") / "script.py").write_text(
        "import os, regreport\n"
        "before = dict(os.environ)\n"
        "print(regreport.analyze('model.yaml').verdict, dict(os.environ) == before)\n"
    )
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("sound True\n", "")
