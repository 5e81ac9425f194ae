"""Passes over a table: the one loop over batches."""

from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import numpy as np

from regreport.data.engine import Engine
from regreport.data.frame import Frame, from_arrow, joined
from regreport.data.scan import Reducer
from regreport.data.spool import MemoryPart
from regreport.data.table import Part, Table
from regreport.errors import Refusal

T = TypeVar("T")
# Large enough to keep Python's share of the time small, and small enough for the processor's cache.
BATCH_ROWS = 16_384
BATCH_CELLS = 2_500_000
TASK_BATCHES = 2


def batch_rows_for(width: int) -> int:
    return min(BATCH_ROWS, max(BATCH_CELLS // width, 2 * width))


def every_row(frame: Frame) -> Frame:
    return frame


@dataclass(frozen=True)
class Batches:
    """How a part becomes frames."""

    select: Callable[[Frame], Frame] = every_row
    size: int = BATCH_ROWS

    def of(self, part: Part) -> Iterable[Frame]:
        for batch in part.read():
            for start in range(0, batch.num_rows, self.size):
                whole = from_arrow(batch.slice(start, self.size))
                if len(frame := self.select(whole)):
                    yield frame
                frame.forget()
                whole.forget()


def first_rows(table: Table, count: int) -> Frame:
    head = None
    for frame in (frame for part in table.parts for frame in Batches(size=count).of(part)):
        head = frame if head is None else joined(head, frame)
        if len(head) >= count:
            break
    if head is None:
        raise Refusal(f"{table.reading.name} has no rows of data.")
    return head.where(np.arange(len(head)) < count)


@dataclass(frozen=True)
class Rows:
    table: Table
    engine: Engine
    batches: Batches = Batches()

    def run(self, job: Awaitable[T]) -> T:
        """Make as many passes as the job asks for."""
        tasks = list(self._tasks())

        def one_pass(reducers: Sequence[Reducer[Any]]) -> list[Any]:
            return _merged(reducers, self.engine.map(partial(_summarise, self.batches, reducers), tasks))

        return _drive(job, one_pass)

    def _tasks(self) -> Iterator[Part]:
        """A part in memory is cut up, so that even a table of one part keeps every core busy."""
        step = TASK_BATCHES * self.batches.size
        for part in self.table.parts:
            if isinstance(part, MemoryPart):
                yield from (
                    MemoryPart((batch.slice(start, step),))
                    for batch in part.batches
                    for start in range(0, batch.num_rows, step)
                )
            else:
                yield part


def run_on(frame: Frame, job: Awaitable[T]) -> T:
    """Run a job on one frame alone, such as the sample."""
    return _drive(job, lambda reducers: [reducer.of_batch(frame) for reducer in reducers])


def _drive(job: Awaitable[T], one_pass: Callable[[Sequence[Reducer[Any]]], list[Any]]) -> T:
    steps, reply = job.__await__(), None
    while True:
        try:
            reducers = steps.send(reply)
        except StopIteration as finished:
            result: T = finished.value
            return result
        reply = one_pass(reducers)


def _summarise(batches: Batches, reducers: Sequence[Reducer[Any]], part: Part) -> list[Any]:
    with np.errstate(all="ignore"):
        return _merged(reducers, ([reducer.of_batch(frame) for reducer in reducers] for frame in batches.of(part)))


def _merged(reducers: Sequence[Reducer[Any]], summaries: Iterable[list[Any]]) -> list[Any]:
    """Merge as a balanced tree in a fixed order, so that growing summaries cost n log n. None is no rows."""

    def merge(first: list[Any], second: list[Any]) -> list[Any]:
        trios = zip(reducers, first, second, strict=True)
        return [b if a is None else a if b is None else reducer.merge(a, b) for reducer, a, b in trios]

    waiting: list[list[Any]] = []
    for count, summary in enumerate(summaries, 1):
        waiting.append(summary)
        while count % 2 == 0:
            waiting[-2:] = [merge(*waiting[-2:])]
            count //= 2
    result: list[Any] = [None] * len(reducers)
    for summary in reversed(waiting):
        result = merge(summary, result)
    return result
