"""Real processes that repeat, race, run out of room and get killed."""

import hashlib
import json
import resource
import signal
import subprocess
import sys

import pytest
from audit.folder_edits import contents
from support import COMMAND, command, linear, project

# Dies by SIGKILL just before its nth change to the reports folder.
KILLED = """
import os, sys
from regreport.cli import main
left = int(sys.argv.pop())
def watch(event, args):
    global left
    is_output = "reports" in str(args[:1]) and "in-use" not in str(args[:1])
    if is_output and (event == "os.rename" or event == "open" and "w" in str(args[1])):
        left -= 1
        left or os.kill(os.getpid(), 9)
sys.addaudithook(watch)
main()
"""


def whole_runs(history):
    runs = [path for path in history.iterdir() if path.is_dir() and not path.name.startswith(".")]
    for run in runs:
        outputs = json.loads((run / "manifest.json").read_text("utf-8"))["outputs"]
        assert {
            name: hashlib.sha256(content).hexdigest()
            for name, content in contents(run).items()
            if name != "manifest.json"
        } == outputs
    assert (history / "index.html").read_text("utf-8").rstrip().endswith("</html>")
    return runs


def test_the_same_inputs_give_the_same_bytes(tmp_path):
    project(tmp_path)
    for name, seed in (("first", "1"), ("second", "2")):
        command(
            "run",
            "model.yaml",
            "--out",
            name,
            "--formats",
            "html,pdf,csv",
            cwd=tmp_path,
            env={"SOURCE_DATE_EPOCH": "1700000000", "PYTHONHASHSEED": seed},
        )
    first = contents(tmp_path / "first")
    assert {"report.html", "report.pdf", "results.json", "tables/coefficients.csv", "tables/row-diagnostics.csv"} < set(
        first
    )
    assert first == contents(tmp_path / "second")
    assert not any(str(tmp_path).encode() in content for content in first.values())
    inputs = json.loads(first["manifest.json"])["inputs"]
    assert [inputs[key]["sha256"] for key in ("config", "data")] == [
        hashlib.sha256((tmp_path / name).read_bytes()).hexdigest() for name in ("model.yaml", "data.csv")
    ]


def test_a_failed_gate_still_writes_the_report(tmp_path):
    done = command("run", "model.yaml", "--quiet", "--out", "out", cwd=project(tmp_path, more="gates: {min_rows: 500}"))
    assert (done.returncode, done.stdout) == (3, "")
    assert "below the limit of 500" in done.stderr
    assert "below the limit of 500" in (tmp_path / "out/report.html").read_text("utf-8")


def test_a_kill_at_any_point_damages_nothing(tmp_path):
    command("run", "model.yaml", cwd=project(tmp_path))
    history = tmp_path / "reports/model"
    (first,) = whole_runs(history)
    before, counts = contents(first), []
    for point in range(1, 7):
        done = subprocess.run(
            [sys.executable, "-c", KILLED, "run", "model.yaml", str(point)],
            cwd=tmp_path,
            capture_output=True,
            timeout=60,
        )
        assert done.returncode == -signal.SIGKILL
        counts.append(len(whole_runs(history)))
    assert counts == [1, 1, 1, 1, 2, 3]
    assert contents(first) == before
    assert command("run", "model.yaml", cwd=tmp_path).returncode == 0
    assert (history / "index.html").read_text("utf-8").count("/report.html") == 4
    assert not list(history.glob(".*"))


def test_a_full_disk_damages_nothing(tmp_path):
    command("run", "model.yaml", cwd=project(tmp_path))
    before = contents(tmp_path / "reports")
    done = command(
        "run",
        "model.yaml",
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000)),
    )
    assert done.returncode == 1
    assert done.stderr.startswith("Cannot write in")
    assert contents(tmp_path / "reports") == before


def test_concurrent_runs_all_arrive(tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    project(tmp_path)
    racing = [subprocess.Popen([*COMMAND, "run", "model.yaml", "--quiet"], cwd=tmp_path) for _ in range(4)]
    assert [process.wait(120) for process in racing] == [0] * 4
    assert len(whole_runs(tmp_path / "reports/model")) == 4
    assert (tmp_path / "reports/model/index.html").read_text("utf-8").count("/report.html") == 4


def test_no_home_folder_and_an_ascii_locale(tmp_path):
    table = linear().assign(g=lambda table: table.g.map({"p": "α", "q": "б", "r": "ü"}))
    table.loc[3, "y"] -= 30
    plain = {"HOME": "/proc/none", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = command("run", "model.yaml", "--out", "out", cwd=project(tmp_path, table, "id: g"), env=plain)
    assert (done.returncode, done.stderr) == (0, "")
    assert "g[б]" in (tmp_path / "out/report.html").read_text("utf-8")


@pytest.mark.parametrize("own", ["notes.txt", "tables/mine.csv"])
def test_out_replaces_its_own_files_and_no_others(tmp_path, cli, own):
    cli("run", project(tmp_path) / "model.yaml", "--out", tmp_path, "--formats", "html,csv")
    (tmp_path / own).write_text("mine")
    cli("run", tmp_path / "model.yaml", "--out", tmp_path, "--formats", "")
    assert set(contents(tmp_path)) == {"model.yaml", "data.csv", own, "results.json", "manifest.json"}
