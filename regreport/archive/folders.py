"""Run folders on disk. A run is written aside and then renamed, so it appears whole or not at all."""

import datetime
import errno
import itertools
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from regreport.archive.manifest import MANIFEST, Manifest, file_sha256, read_json
from regreport.errors import Refusal, RegreportError

_PARTIAL = ".regreport-partial-"
_RUN_NAME = re.compile(r"(\d{8}T\d{6}Z)(?:-(\d+))?")
_ABANDONED_SECONDS = 86_400


def runs_in(history: Path) -> list[Path]:
    """The oldest first."""
    named = [
        (match[1], int(match[2] or 1), path)
        for path in (history.iterdir() if history.is_dir() else ())
        if (match := _RUN_NAME.fullmatch(path.name))
    ]
    return [path for _, _, path in sorted(named)]


def write_file(path: Path, chunks: Iterable[bytes]) -> str:
    """Gives the SHA-256, once the bytes are on the disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.writelines(chunks)
        file.flush()
        os.fsync(file.fileno())
    return file_sha256(path)


@contextmanager
def staging(parent: Path) -> Iterator[Path]:
    """A hidden folder on the same file system, gone afterwards."""
    folder = parent / f"{_PARTIAL}{secrets.token_hex(6)}"
    try:
        folder.mkdir(parents=True)
        for other in parent.glob(f"{_PARTIAL}*"):
            with suppress(OSError):
                if time.time() - other.stat().st_mtime > _ABANDONED_SECONDS:
                    shutil.rmtree(other)
        yield folder
    except OSError as error:
        raise RegreportError(
            f"Cannot write in {parent}: {error.strerror}.\nMake room there, or choose another folder with --out."
        ) from None
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def publish_new(staged: Path, moment: datetime.datetime) -> Path:
    """Under the time's name, numbered if another run has it."""
    for attempt in itertools.count(1):
        target = staged.with_name(f"{moment:%Y%m%dT%H%M%SZ}" + (f"-{attempt}" if attempt > 1 else ""))
        try:
            return staged.rename(target)
        except OSError as error:
            if error.errno not in (errno.EEXIST, errno.ENOTEMPTY, errno.ENOTDIR):
                raise
    raise AssertionError


def publish_into(staged: Path, target: Path) -> None:
    """Replace an earlier run's files, the manifest last, and remove those of its files that this run lacks."""
    earlier: dict[str, str] = {}
    with suppress(Refusal):
        earlier = read_json(target, MANIFEST, Manifest).outputs
    names = sorted(
        (path.relative_to(staged).as_posix() for path in staged.rglob("*") if path.is_file()), key=MANIFEST.__eq__
    )
    for name in names:
        if name not in earlier and (target / name).is_file() and _is_foreign(name, staged, target):
            raise Refusal(
                f"{target / name} is not from regreport, and would be replaced. Move it, or use another folder."
            )
    for name, digest in earlier.items():
        path = inside(target, name)
        if name not in names and path and file_sha256(path) == digest:
            path.unlink()
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (staged / name).replace(target / name)


def _is_foreign(name: str, staged: Path, target: Path) -> bool:
    """Other programs write manifests and tables too. The reports' names are taken to be ours."""
    if name == MANIFEST:
        content = (target / name).read_bytes()
        return b":" in content and b'"run_id"' not in content
    return name.startswith("tables/") and file_sha256(target / name) != file_sha256(staged / name)


def inside(folder: Path, name: str) -> Path | None:
    """The file that a manifest names, if it is there. A manifest may have been edited to point anywhere."""
    path = folder / name
    return path if "\0" not in name and path.is_file() and path.resolve().is_relative_to(folder.resolve()) else None
