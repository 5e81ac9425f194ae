"""Run folders on disk. A run is written aside and then moved, so a folder never holds parts of two."""

import datetime
import errno
import itertools
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from regreport.archive.approval import APPROVALS, read_approvals
from regreport.archive.manifest import MANIFEST, file_sha256, read_manifest
from regreport.errors import Refusal, RegreportError
from regreport.temporary import locked, remove_abandoned, temporary_folder

_PARTIAL = ".regreport-partial-"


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
    """An empty, hidden folder on the same file system, gone afterwards."""
    try:
        remove_abandoned(parent, _PARTIAL)
        with temporary_folder(parent, _PARTIAL) as folder:
            staged = folder / "new"
            staged.mkdir()
            yield staged
    except OSError as error:
        raise RegreportError(
            f"Cannot write in {parent}: {error.strerror}.\nMake room there, or choose another folder with --out."
        ) from None


def publish_new(staged: Path, history: Path, moment: datetime.datetime) -> Path:
    """Under the time's name, numbered if another run has it."""
    for attempt in itertools.count(1):
        target = history / (f"{moment:%Y%m%dT%H%M%SZ}" + (f"-{attempt}" if attempt > 1 else ""))
        try:
            return staged.rename(target)
        except OSError as error:
            if error.errno not in (errno.EEXIST, errno.ENOTEMPTY, errno.ENOTDIR):
                raise
    raise AssertionError


def publish_into(staged: Path, target: Path) -> None:
    """Move the earlier run out and then this one in, or on any error move everything back.

    The old manifest leaves last and the new one comes first, so even after a kill it lists every file of ours.
    """
    files = (path.relative_to(staged).as_posix() for path in staged.rglob("*") if path.is_file())
    arriving = sorted(files, key=lambda name: name != MANIFEST)
    with locked(target), staging(target) as retired, ExitStack() as undo:
        leaving = _own_files(target)
        for name in arriving:
            _check_is_free(name, leaving, target)
        moves = [(target / name, retired / name) for name in leaving]
        moves += [(staged / name, target / name) for name in arriving]
        for source, destination in moves:
            undo.callback(_move_back, source, destination)
            destination.parent.mkdir(parents=True, exist_ok=True)
            source.rename(destination)
        undo.pop_all()
        _remove_empty_folders(target, leaving)


def _own_files(folder: Path) -> list[str]:
    """Those that regreport wrote and nobody has changed since, the manifest last."""
    try:
        outputs = read_manifest(folder).outputs
    except Refusal:
        return []
    names = [name for name, digest in outputs.items() if (path := inside(folder, name)) and file_sha256(path) == digest]
    with suppress(Refusal):
        if read_approvals(folder):
            names.append(APPROVALS)
    return [*names, MANIFEST]


def _check_is_free(name: str, leaving: list[str], target: Path) -> None:
    if name not in leaving and os.path.lexists(target / name):
        raise Refusal(
            f"{target / name} is not from regreport, or was edited, and would be replaced. "
            "Move it, or use another folder."
        )


def _move_back(source: Path, destination: Path) -> None:
    if not source.exists():
        destination.rename(source)


def _remove_empty_folders(target: Path, names: list[str]) -> None:
    folders = {folder for name in names for folder in Path(name).parents[:-1]}
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            (target / folder).rmdir()


def inside(folder: Path, name: str) -> Path | None:
    """The file that a manifest names, if it is there. A manifest may have been edited to point anywhere."""
    if "\0" in name or Path(name).is_absolute() or ".." in Path(name).parts:
        return None
    path = folder / name
    return path if path.is_file() and path.resolve().is_relative_to(folder.resolve()) else None


def edited_files(folder: Path, outputs: dict[str, str]) -> Iterator[str]:
    """A sentence for each file that is not as the manifest says."""
    for name, digest in outputs.items():
        if (path := inside(folder, name)) is None:
            yield f"{name} is missing."
        elif file_sha256(path) != digest:
            yield f"{name} was edited: its SHA-256 is not the manifest's."
