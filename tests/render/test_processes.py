"""Rendering in a fresh process, on machines less friendly than a desk's."""

import os
import subprocess
import sys
from pathlib import Path

RENDER = """
import pathlib, sys
from regreport.render.documents import preload, render_documents
from regreport.render.look import Look
from render.sample_reports import ATTACHMENTS, ordinary
formats = sys.argv[1:]
preload(formats)
done = render_documents(ordinary(), Look(), formats, ATTACHMENTS)
for name, content in done.files.items():
    pathlib.Path(name).write_bytes(content)
print(done.problem or "", end="", flush=True)
"""
WITHOUT_PANGO = """
import cffi
def dlopen(self, name, flags=0):
    raise OSError(f"cannot load library {name}")
cffi.FFI.dlopen = dlopen
"""


def render_in(folder, script, formats, **settings):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "MPL"))}
    environment = inherited | {"PYTHONPATH": str(Path(__file__).parents[1]), **settings}
    command = [sys.executable, "-c", script, *formats]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=True)


def test_no_home_and_an_ascii_locale_quietly_give_the_same_bytes(tmp_path, rendered):
    # A file for a home: not even root can write inside it.
    (tmp_path / "home").touch()
    (tmp_path / "scratch").mkdir()
    hostile = {"HOME": str(tmp_path / "home"), "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    killed = RENDER + "import os; os._exit(0)"
    run = render_in(tmp_path, killed, ["html", "pdf"], TMPDIR=str(tmp_path / "scratch"), TZ="Asia/Tokyo", **hostile)
    assert (run.stdout, run.stderr) == ("", "")
    assert list((tmp_path / "scratch").iterdir()) == []
    for kind in ("html", "pdf"):
        assert (tmp_path / f"report.{kind}").read_bytes() == rendered("ordinary", kind).read_bytes()


def test_without_pango_the_html_is_written_and_the_fix_is_named(tmp_path):
    run = render_in(tmp_path, WITHOUT_PANGO + RENDER, ["pdf"], HOME=os.devnull)
    assert [path.name for path in tmp_path.iterdir()] == ["report.html"]
    assert run.stdout.startswith("The PDF was not written, because the Pango library is missing.")
    assert "Install it with" in run.stdout
    assert run.stderr == ""


def test_loading_a_look_imports_nothing_heavy(tmp_path):
    run = render_in(tmp_path, "import sys, regreport.render.look; print(*sys.modules)", [])
    assert {"numpy", "matplotlib", "jinja2", "weasyprint", "PIL"}.isdisjoint(run.stdout.split())
