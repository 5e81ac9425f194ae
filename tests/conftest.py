import os
import shutil

import pytest


@pytest.fixture(scope="session")
def needs():
    """Find a system program. Without it a test skips on a user's machine, and fails in CI."""

    def find(program):
        if path := shutil.which(program):
            return path
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        return stop(f"{program} is not on PATH")

    return find


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run a command in this process, which spares its imports. Gives the exit code and all that it printed."""
    from contextlib import nullcontext

    from regreport.cli import exit_code_of
    from regreport.render import renderer

    monkeypatch.setattr(renderer, "start_renderer", lambda *_, **__: nullcontext(renderer.Renderer()))

    def run(*args):
        code = exit_code_of(list(map(str, args)))
        return code, "".join(capsys.readouterr())

    return run


@pytest.fixture
def run(tmp_path, cli):
    """Run model.yaml on this table, with more lines of config and these arguments."""
    from support import project

    return lambda table, more="", *args: cli("run", project(tmp_path, table, more) / "model.yaml", *args)
