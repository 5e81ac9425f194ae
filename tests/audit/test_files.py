"""What a run does to the folders that it writes in."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from audit.folder_edits import contents, read
from support import linear, project

# Spools every row, and sends itself a signal at the nth renaming of a file whose path has this word.
SIGNALLED = """
import os, sys
from regreport.cli import main
from regreport.data.spool import Spool
Spool.__init__.__defaults__ = (None, False, 0)
left, word, number = int(sys.argv.pop()), sys.argv.pop(), int(sys.argv.pop())
def watch(event, args):
    global left
    if event == "os.rename" and word in str(args[0]):
        left -= 1
        left or os.kill(os.getpid(), number)
sys.addaudithook(watch)
main()
"""
SCRATCH = "engine: {scratch: scratch}"


def interrupt(folder, number, word, nth):
    command = [sys.executable, "-c", SIGNALLED, "run", "model.yaml", "--out", "out", str(int(number)), word, str(nth)]
    return subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL)


@pytest.mark.parametrize("name", ["manifest.json", "results.json", "report.html", "tables/coefficients.csv"])
def test_a_users_file_is_never_replaced(run, tmp_path, name):
    (tmp_path / "out/tables").mkdir(parents=True)
    (tmp_path / "out" / name).write_text("mine")
    assert run(linear(40), "", "--out", tmp_path / "out", "--formats", "html,csv")[0] == 2
    assert contents(tmp_path / "out") == {name: b"mine"}


def test_a_report_that_was_edited_is_the_users(run, tmp_path):
    run(linear(40), "", "--out", tmp_path / "out")
    (tmp_path / "out/report.html").write_text("with my remarks")
    before = contents(tmp_path / "out")
    assert run(linear(50), "", "--out", tmp_path / "out")[0] == 2
    assert contents(tmp_path / "out") == before


def test_a_users_index_stays(run, tmp_path):
    index = tmp_path / "reports/model/index.html"
    index.parent.mkdir(parents=True)
    index.write_text("mine")
    code, said = run(linear(40), "", "--formats", "")
    assert (code, "left alone" in said, index.read_text()) == (0, True, "mine")


def test_nothing_of_the_earlier_run_stays_in_out(run, cli, tmp_path):
    out = tmp_path / "out"
    run(linear(80).assign(site=["x", "y"] * 40), "by: site", "--out", out, "--formats", "csv")
    cli("approve", out, "--name", "Reviewer", "--reason", "Read")
    run(linear(40), "", "--out", out, "--formats", "")
    assert sorted(path.name for path in out.iterdir()) == ["manifest.json", "results.json"]


@pytest.mark.parametrize("failing", range(6))
def test_an_error_at_any_move_brings_the_earlier_run_back(run, tmp_path, monkeypatch, failing):
    run(linear(40), "", "--out", tmp_path / "out")
    before, moves, rename = contents(tmp_path / "out"), [], Path.rename

    def fragile(source, target):
        if source.suffix in (".json", ".html"):
            moves.append(source)
            if len(moves) == failing + 1:
                raise OSError(5, "Input/output error")
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", fragile)
    assert run(linear(50), "", "--out", tmp_path / "out")[0] == 1
    assert contents(tmp_path / "out") == before


def test_sigterm_leaves_neither_data_nor_half_a_run(run, tmp_path):
    run(linear(40), SCRATCH, "--out", tmp_path / "out")
    before = contents(tmp_path / "out")
    project(tmp_path, linear(50), SCRATCH)
    assert interrupt(tmp_path, signal.SIGTERM, "results.json", 2).wait(60) == 128 + signal.SIGTERM
    assert contents(tmp_path / "out") == before
    assert list((tmp_path / "scratch").iterdir()) == []


def test_a_later_run_removes_what_a_killed_one_left_and_nothing_of_a_live_one(run, tmp_path):
    run(linear(40), SCRATCH, "--out", tmp_path / "out")
    (tmp_path / "scratch/regreport-research").mkdir(parents=True)
    project(tmp_path, linear(50), SCRATCH)
    stopped = interrupt(tmp_path, signal.SIGSTOP, "results.json", 2)
    try:
        os.waitpid(stopped.pid, os.WUNTRACED)
        spooled = contents(tmp_path / "scratch")
        assert any(name.endswith(".arrow") for name in spooled)
        assert run(linear(40), SCRATCH, "--formats", "")[0] == 0
        assert contents(tmp_path / "scratch") == spooled
    finally:
        stopped.kill()
        stopped.wait()
    for name in ("manifest.json", "results.json"):
        assert not (path := tmp_path / "out" / name).exists() or '"rows_used": 40' not in path.read_text("utf-8")

    assert run(linear(60), SCRATCH, "--out", tmp_path / "out")[0] == 0
    assert [path.name for path in (tmp_path / "scratch").iterdir()] == ["regreport-research"]
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        "manifest.json",
        "report.html",
        "results.json",
    ]
    assert read(tmp_path / "out/results.json")["data"]["rows_used"] == 60
