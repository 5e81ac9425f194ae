"""Folders that last as long as a run. The system frees a killed run's locks, which is how a later run knows them."""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_LOCK = "in-use"
_ABANDONED_SECONDS = 86_400  # for a folder that has no lock


@contextmanager
def temporary_folder(parent: Path, prefix: str) -> Iterator[Path]:
    parent.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix=prefix, dir=parent)).absolute()
    try:
        with _in_use(folder):
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def remove_abandoned(parent: Path, prefix: str) -> None:
    for folder in parent.glob(f"{prefix}*"):
        with suppress(OSError):  # it is in use, or another user's
            if (folder / _LOCK).exists():
                _raise_if_in_use(folder)
                shutil.rmtree(folder)
            elif time.time() - folder.stat().st_mtime > _ABANDONED_SECONDS:
                shutil.rmtree(folder)


if sys.platform == "win32":  # It has no flock, so there only age marks a folder as abandoned.
    from contextlib import nullcontext

    locked = _in_use = _raise_if_in_use = nullcontext
else:
    import fcntl

    @contextmanager
    def locked(folder: Path) -> Iterator[None]:
        """Waits until no other process or thread holds this folder."""
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)

    @contextmanager
    def _in_use(folder: Path) -> Iterator[None]:
        # It gets its name only once it is held, so that nobody finds it free in between.
        unnamed = folder / f"{_LOCK}.new"
        with unnamed.open("wb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            unnamed.rename(folder / _LOCK)
            yield

    def _raise_if_in_use(folder: Path) -> None:
        with (folder / _LOCK).open("r+b") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
