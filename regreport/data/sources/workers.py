"""Lets a cluster's workers read and hash the files, with the same outcome as one process that reads them in order.

How a span is read depends on the rows above it: on their number, and on what they showed about each column. So
workers read ahead, supposing that the spans in between hold the rows that they promise and show nothing new. That is
nearly always so. Where it is not, what was read ahead is thrown away and read again.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from regreport.config.schema import DataSettings
from regreport.data.engine import Engine
from regreport.data.sources.assembly import Assembly
from regreport.data.sources.files import DataFile, Files
from regreport.data.sources.raw import Span
from regreport.data.spool import Spool, StoredBatch, parts_of, store
from regreport.data.table import Part
from regreport.errors import RegreportError

T = TypeVar("T")
Task = Any  # a Dask future


class NotShared(Exception):
    """A worker does not see a file, or the scratch folder, as this process does."""


@dataclass(frozen=True)
class _Read:
    fork: Assembly
    stored: list[StoredBatch]


def read_on_workers(
    assembly: Assembly, files: Files, settings: DataSettings, spool: Spool, engine: Engine
) -> tuple[list[Part], str]:
    """The parts and the SHA-256. The assembly learns what it would have from the rows themselves."""
    workers = _Workers(engine, settings, spool.folder())
    with files.unchanged():
        asked = [workers.start(file, partial(_spans, file, settings)) for file in files.each]
        spans = [(file, span) for file, task in zip(files.each, asked, strict=True) for span in _result(task)]
        hashes = [workers.start(file, file.sha256) for file in files.each]
        return parts_of(_in_order(assembly, spans, workers)), files.sha256(map(_result, hashes))


@dataclass(frozen=True)
class _Workers:
    engine: Engine
    settings: DataSettings
    folder: Path

    def start(self, file: DataFile, job: Callable[[], object]) -> Task:
        assert self.engine.submit is not None
        return self.engine.submit(partial(_if_shared, file, self.folder), job)

    def read(self, fork: Assembly, file: DataFile, span: Span) -> Task:
        return self.start(file, partial(_read, fork, file, span, self.settings, self.folder))


def _in_order(assembly: Assembly, spans: list[tuple[DataFile, Span]], workers: _Workers) -> Iterator[StoredBatch]:
    ahead: dict[int, Task] = {}  # all were started with what the assembly still knows
    surprises = 0  # in a row: while every span shows something new, reading ahead is wasted
    try:
        for at, (file, span) in enumerate(spans):
            workers.engine.progress("Reading the data", at, len(spans))
            was_early = at in ahead
            task = ahead.pop(at) if was_early else workers.read(assembly.fork(0), file, span)
            if at > 0 and surprises < 2:
                _read_ahead(assembly, spans, at, ahead, workers)
            early = task.result() if was_early else None
            # A refusal is also made again, since its words may count the rows above.
            if was_early and not (isinstance(early, _Read) and assembly.can_add(early.fork, span)):
                _discard(task)
                task, was_early = workers.read(assembly.fork(0), file, span), False
            read: _Read = early if was_early and early else _result(task)
            as_supposed = read.fork.rows == assembly.rows + span.rows and assembly.knows_the_same(read.fork)
            surprises = 0 if as_supposed else surprises + 1
            while surprises and ahead:
                _discard(ahead.popitem()[1])
            assembly.add(read.fork, span, was_early)
            yield from read.stored
    except (RegreportError, NotShared):
        for task in ahead.values():  # so that none still writes when the scratch folder is removed
            _discard(task)
        raise


def _read_ahead(
    assembly: Assembly, spans: list[tuple[DataFile, Span]], at: int, ahead: dict[int, Task], workers: _Workers
) -> None:
    rows_between = spans[at][1].rows
    for later, (file, span) in enumerate(spans[at + 1 : at + 1 + 2 * workers.engine.width], at + 1):
        # A file's last row is compared with the sums of all its others, so that span waits for them.
        if later not in ahead and (span.is_first or not span.is_last):
            ahead[later] = workers.read(assembly.fork(rows_between), file, span)
        rows_between += span.rows


def _result(task: Task) -> Any:
    if isinstance(result := task.result(), Exception):
        raise result
    return result


def _discard(task: Task) -> None:
    if isinstance(read := task.result(), _Read) and read.stored:
        Path(read.stored[0].piece.path).unlink(missing_ok=True)


def _if_shared(file: DataFile, folder: Path, job: Callable[[], T]) -> T | Exception:
    """On a worker, which has its own view of the files. A refusal is returned, since Dask would log it as a crash."""
    result: T | Exception
    if not (file.is_as_found() and folder.is_dir()):
        return NotShared()
    try:
        result = job()
    except RegreportError as error:
        result = error
    except OSError:
        result = NotShared()
    return result if file.is_as_found() else NotShared()


def _spans(file: DataFile, settings: DataSettings) -> list[Span]:
    file.path.open("rb").close()  # a worker may run as a user who may not read it
    with suppress(RegreportError):  # it is refused in its turn, after any file before it
        if spans := file.open(settings).spans:
            return spans()
    return [Span()]


def _read(fork: Assembly, file: DataFile, span: Span, settings: DataSettings, folder: Path) -> _Read:
    return _Read(fork, store(fork.batches(file.open(settings, span.groups), span), folder))
