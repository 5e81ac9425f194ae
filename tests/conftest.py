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
