"""Finds the files that a path, folder or pattern names, and the reader for each."""

import glob
import hashlib
import importlib
import os
import re
import stat
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from regreport.config.schema import DataSettings
from regreport.data.sources.partitions import Partition, partitions_of, refuse_logged_tables, with_partition
from regreport.data.sources.raw import Opened
from regreport.data.sources.text import COMPRESSED
from regreport.errors import Refusal, suggest

_FORMATS = {
    "delimited": (".csv", ".tsv", ".tab", ".psv", ".txt"),
    "columnar": (".parquet", ".pq", ".feather", ".arrow", ".ipc"),
    "json_lines": (".jsonl", ".ndjson", ".json"),
    "spreadsheet": (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    "labelled": (".dta", ".sav", ".zsav", ".por", ".sas7bdat", ".xpt"),
}
_DATABASES = (".db", ".sqlite", ".sqlite3")


def _extension(path: Path) -> str:
    suffix = path.suffix.lower()
    return Path(path.stem).suffix.lower() or ".csv" if suffix in COMPRESSED else suffix


def _format(path: Path) -> str | None:
    return next((name for name, extensions in _FORMATS.items() if _extension(path) in extensions), None)


def open_file(path: Path, name: str, partition: Partition, settings: DataSettings, groups: range | None) -> Opened:
    if _extension(path) in _DATABASES:
        raise Refusal(f"{name} is a database. Give a query with it: data: {{path: {name}, sql: select * from TABLE}}")
    kind = _format(path) or "delimited"
    if path.suffix.lower() in COMPRESSED and kind not in ("delimited", "json_lines"):
        raise Refusal(f"{name}: only text files can be read while compressed. Unpack it.")
    if settings.sheet is not None and kind != "spreadsheet":
        raise Refusal(f"{name} is not a workbook, so it has no sheet. Remove data.sheet.")
    # Only the reader in use is imported.
    reader = importlib.import_module(f"regreport.data.sources.{kind}")
    opened: Opened = getattr(reader, f"open_{kind}")(path, name, settings, *([groups] if groups else []))
    return with_partition(opened, partition)


@dataclass(frozen=True)
class DataFile:
    """One file as it was found. It can be sent to a worker."""

    name: str  # to show
    path: Path
    state: tuple[int, ...] | None
    partition: Partition

    def open(self, settings: DataSettings, groups: range | None = None) -> Opened:
        return open_file(self.path, self.name, self.partition, settings, groups)

    def sha256(self, is_stopped: Callable[[], bool] = lambda: False) -> str:
        digest, buffer = hashlib.sha256(), memoryview(bytearray(2**22))
        with self.path.open("rb", buffering=0) as file:
            while not is_stopped() and (size := file.readinto(buffer)):
                digest.update(buffer[:size])
        return digest.hexdigest()

    def is_as_found(self) -> bool:
        return _state(self.path) == self.state


@dataclass(frozen=True)
class Files:
    name: str
    each: list[DataFile]

    @contextmanager
    def watch(self) -> Iterator[Callable[[], str]]:
        """Hashes beside the reading."""
        stop = threading.Event()
        with self.unchanged(), ThreadPoolExecutor(1) as pool:
            try:
                yield pool.submit(self.sha256, (file.sha256(stop.is_set) for file in self.each)).result
            finally:
                stop.set()

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        """A file that changed explains any other trouble, so that is told first."""
        try:
            yield
        except (Refusal, OSError):
            self._check_unchanged()
            raise
        self._check_unchanged()

    def sha256(self, of_each: Iterable[str]) -> str:
        digests, partitions = list(of_each), [file.partition for file in self.each]
        if any(partitions):
            digests.append(repr(partitions))
        return digests[0] if len(digests) == 1 else hashlib.sha256("\n".join(digests).encode()).hexdigest()

    def _check_unchanged(self) -> None:
        for file in self.each:
            if not file.is_as_found():
                raise Refusal(f"{file.name} changed while it was being read. Run again once it is fully written.")


def find_files(text: str, folder: Path) -> Files:
    if re.match(r"[A-Za-z][\w+]+://", text):  # not shown, since it may hold a password
        raise Refusal("data: give a file on this machine, not an address. For a database, use data.url_env and sql.")
    path = folder / os.path.expanduser(text)  # noqa: PTH111 (Path's own fails on a name such as ~draft.csv)
    if "\\" in text and _state(path) is None:  # as typed on Windows
        return find_files(text.replace("\\", "/"), folder)
    name = Path(os.path.abspath(path)).name  # noqa: PTH100 (a link keeps its own name)
    if _state(path) is None:
        paths = _matching(text, folder)
    elif path.is_dir():
        paths = _in_folder(path, name)
    else:
        paths = [path]
    root = Path(os.path.commonpath([each.parent for each in paths]))
    named = {each.relative_to(root).as_posix(): each for each in sorted(paths, key=_natural_order)}
    for shown, each in named.items():
        if not stat.S_ISREG(each.stat().st_mode) or not os.access(each, os.R_OK):
            raise Refusal(f"Cannot read {shown}: it must be an ordinary file that this user may read.")
    if not path.is_file():
        refuse_logged_tables(paths)
    # A pattern's partitions are those below its last folder that is spelt out.
    top = next(each for each in (path, *path.parents) if each.is_dir())
    partitions = partitions_of(Path(os.path.relpath(each, top)) for each in named.values())
    pairs = zip(named.items(), partitions, strict=True)
    return Files(name, [DataFile(shown, each.absolute(), _state(each), keys) for (shown, each), keys in pairs])


def one_file(path: Path) -> Files:
    return Files(path.name, [DataFile(path.name, path, _state(path), {})])


def _matching(text: str, folder: Path) -> list[Path]:
    pattern = os.path.expanduser(text)  # noqa: PTH111
    found = [folder / each for each in glob.glob(pattern, root_dir=folder, recursive=True)]  # noqa: PTH207
    if paths := [path for path in found if path.is_file() and not _is_litter(path.name)]:
        return paths
    parent = (folder / pattern).parent
    beside = sorted(path.name for path in parent.glob("*") if _format(path)) if _state(parent) else []
    advice = suggest(Path(text).name, beside) if beside else "A path in a config is relative to the config file."
    raise Refusal(f"data: there is no file {text}. {advice}")


def _in_folder(folder: Path, name: str) -> list[Path]:
    inside = (path for path in folder.rglob("*") if not any(map(_is_litter, path.relative_to(folder).parts)))
    paths = [path for path in inside if path.is_file() and _format(path)]
    # A README.txt or a metadata.json beside the tables is not one of them.
    paths = [path for path in paths if _extension(path) not in (".txt", ".json")] or paths
    extensions = sorted({_extension(path) for path in paths})
    if not paths:
        raise Refusal(f"data: the folder {name} holds no data files.")
    if len(extensions) > 1:
        raise Refusal(
            f"data: the folder {name} holds several formats ({', '.join(extensions)}), perhaps of the same rows. "
            f"Choose with a pattern, such as {name}/*{extensions[0]}"
        )
    return paths


def _is_litter(name: str) -> bool:
    return name.startswith((".", "_", "~$"))


def _natural_order(path: Path) -> list[tuple[str, int]]:
    """So that part-2 comes before part-10."""
    return [(word, int(digits or -1)) for word, digits in re.findall(r"([^0-9]*)([0-9]*)", path.as_posix())]


def _state(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
