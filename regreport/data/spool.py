"""Keeps parsed batches for the later passes: in memory up to a budget, and then in temporary files."""

import itertools
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeVar

import pyarrow as pa

from regreport.data.table import Part
from regreport.errors import RegreportError
from regreport.temporary import remove_abandoned, temporary_folder

SCRATCH_PREFIX = "regreport-scratch-"
MEMORY_BUDGET = 256 * 2**20
PART_ROWS = 131_072
PART_BYTES = 32 * 2**20


@dataclass(frozen=True)
class MemoryPart:
    batches: tuple[pa.RecordBatch, ...]

    def read(self) -> Iterator[pa.RecordBatch]:
        return iter(self.batches)


@dataclass(frozen=True)
class FilePart:
    path: str
    start: int = 0  # in bytes

    def read(self) -> Iterator[pa.RecordBatch]:
        try:
            # A memory map would count every page that it touches towards the process's memory.
            with pa.OSFile(self.path) as file:
                file.seek(self.start)
                yield from pa.ipc.open_stream(file)
        except OSError as error:
            raise RegreportError(
                f"Cannot read the spooled data: {error}\nOn a cluster, set engine.scratch to a folder that all share."
            ) from None


@dataclass(frozen=True)
class JoinedPart:
    """Batches that workers have stored. Their files also hold those of other parts."""

    pieces: tuple[FilePart, ...]

    def read(self) -> Iterator[pa.RecordBatch]:
        return (batch for piece in self.pieces for batch in piece.read())


@dataclass(frozen=True)
class StoredBatch:
    """A batch in a file, with as much about it as is needed to put it in a part."""

    piece: FilePart
    num_rows: int
    nbytes: int
    schema: pa.Schema


Batch = TypeVar("Batch", pa.RecordBatch, StoredBatch)


def store(batches: Iterable[pa.RecordBatch], folder: Path) -> list[StoredBatch]:
    """For a worker. The file has a new name each time, since a task may run twice."""
    path, stored = str(folder / f"{uuid.uuid4().hex}.arrow"), []
    with _writing():
        file = pa.OSFile(path, "wb")
    with file:
        for batch in _cut(batches):
            stored.append(StoredBatch(FilePart(path, file.tell()), batch.num_rows, batch.nbytes, batch.schema))
            with _writing():
                _write([batch], file)
    return stored


def parts_of(stored: Iterable[StoredBatch]) -> list[Part]:
    """The same parts as `Spool.add_all` makes of these batches, whoever stored them."""
    return [JoinedPart(tuple(batch.piece for batch in group)) for group in _grouped(stored)]


def _cut(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    return (whole.slice(start, PART_ROWS) for whole in batches for start in range(0, whole.num_rows, PART_ROWS))


def _grouped(batches: Iterable[Batch]) -> Iterator[list[Batch]]:
    held: list[Batch] = []
    rows = size = 0
    for batch in batches:
        if held and (rows + batch.num_rows > PART_ROWS or size > PART_BYTES or batch.schema != held[0].schema):
            yield held
            held, rows, size = [], 0, 0
        held.append(batch)
        rows, size = rows + batch.num_rows, size + batch.nbytes
    if held:
        yield held


def _write(batches: Sequence[pa.RecordBatch], file: pa.NativeFile) -> None:
    with pa.ipc.new_stream(file, batches[0].schema) as writer:
        for batch in batches:
            writer.write_batch(batch)


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RegreportError(
            f"Cannot write temporary data: {error}\nFree some space, or set engine.scratch to another folder."
        ) from None


class Spool:
    """`on_disk` puts every part in a file under `scratch`, where other processes can read it."""

    def __init__(self, scratch: Path | None = None, on_disk: bool = False, budget: int = MEMORY_BUDGET) -> None:
        self._scratch = scratch or Path(tempfile.gettempdir())
        self._room = -1 if on_disk else budget
        self._folder: Path | None = None
        self._numbers = itertools.count()
        self._removal = ExitStack()
        self.closing = ExitStack()  # for what a source holds open until it is read

    def __enter__(self) -> Self:
        remove_abandoned(self._scratch, SCRATCH_PREFIX)
        return self

    def __exit__(self, *_: object) -> None:
        with self._removal:
            self.closing.close()

    def add(self, batches: Sequence[pa.RecordBatch]) -> Part:
        """Keep one or more batches of the same schema as a part."""
        size = sum(batch.nbytes for batch in batches)
        # Once parts spill, a small one may be the slice of a large batch, which it would keep in memory.
        if size <= self._room and self._folder is None:
            self._room -= size
            return MemoryPart(tuple(batches))
        path = str(self.folder() / f"{next(self._numbers)}.arrow")
        with _writing(), pa.OSFile(path, "wb") as file:
            _write(batches, file)
        return FilePart(path)

    def add_all(self, batches: Iterable[pa.RecordBatch]) -> Iterator[Part]:
        """Keep a stream of batches, as parts of about PART_ROWS rows."""
        return map(self.add, _grouped(_cut(batches)))

    def release(self, part: Part) -> None:
        """Give back the room of a part that will not be read again."""
        if isinstance(part, FilePart):
            Path(part.path).unlink(missing_ok=True)
        elif isinstance(part, MemoryPart):
            self._room += sum(batch.nbytes for batch in part.batches)

    def folder(self) -> Path:
        if self._folder is None:
            with _writing():
                self._folder = self._removal.enter_context(temporary_folder(self._scratch, SCRATCH_PREFIX))
        return self._folder
