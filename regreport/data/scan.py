"""Statistics as summaries of batches that merge.

A statistic is a coroutine that awaits reducers. `together` runs coroutines in step, so that whatever they are
waiting for at the same time shares one pass over the rows. No event loop is involved: `Rows.run` drives them.
"""

from __future__ import annotations

import math
from collections.abc import Awaitable, Callable, Generator, Iterable
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar, overload

import numpy as np

from regreport.data.frame import Frame, joined
from regreport.stats.arrays import Floats, Hashes, Ints, Mask
from regreport.stats.hashing import run_starts

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
T = TypeVar("T")
Sums = TypeVar("Sums", bound=Floats | tuple[Any, ...])
Steps = Generator[list["Reducer[Any]"], list[Any], T]


@dataclass(frozen=True)
class Reducer(Generic[T]):
    """`merge` always gets neighbours, the earlier rows first. Both functions may be sent to other machines,
    so they should not hold on to rows."""

    of_batch: Callable[[Frame], T]
    merge: Callable[[T, T], T]

    def __await__(self) -> Steps[T]:
        result: T
        (result,) = yield [self]
        return result


@dataclass(frozen=True)
class _InStep:
    jobs: tuple[Awaitable[Any], ...]
    adapt: Callable[[Reducer[Any]], Reducer[Any]] = lambda reducer: reducer

    def __await__(self) -> Steps[list[Any]]:
        running = [job.__await__() for job in self.jobs]
        try:
            return (yield from self._drive(running))
        finally:
            # After a refusal, a job that never started would otherwise warn the user about it.
            for steps in running:
                steps.close()

    def _drive(self, running: list[Steps[Any]]) -> Steps[list[Any]]:
        results: list[Any] = [None] * len(running)
        replies: dict[int, Any] = dict.fromkeys(range(len(running)))
        while True:
            asked: dict[int, list[Reducer[Any]]] = {}
            for place, reply in replies.items():
                try:
                    asked[place] = running[place].send(reply)
                except StopIteration as finished:
                    results[place] = finished.value
            if not asked:
                return results
            answers = iter((yield [self.adapt(reducer) for reducers in asked.values() for reducer in reducers]))
            replies = {place: [next(answers) for _ in reducers] for place, reducers in asked.items()}


@overload
async def together(a: Awaitable[A], b: Awaitable[B], /) -> tuple[A, B]: ...
@overload
async def together(a: Awaitable[A], b: Awaitable[B], c: Awaitable[C], /) -> tuple[A, B, C]: ...
@overload
async def together(a: Awaitable[A], b: Awaitable[B], c: Awaitable[C], d: Awaitable[T], /) -> tuple[A, B, C, T]: ...
async def together(*jobs: Awaitable[Any]) -> tuple[Any, ...]:
    return tuple(await _InStep(jobs))


class Jobs:
    """Any number of jobs that share their passes. `add` gives a function that has the result once they are run."""

    def __init__(self) -> None:
        self._jobs: list[Awaitable[Any]] = []
        self._results: list[Any] = []

    def add(self, job: Awaitable[T]) -> Callable[[], T]:
        place = len(self._jobs)
        self._jobs.append(job)
        return lambda: self._results[place]

    async def run(self) -> None:
        self._results = await each(self._jobs)


async def each(jobs: Iterable[Awaitable[T]]) -> list[T]:
    return await _InStep(tuple(jobs))


async def among(keep: Callable[[Frame], Mask], job: Awaitable[T]) -> T:
    """Run a job as though only these rows were there."""

    def adapt(reducer: Reducer[Any]) -> Reducer[Any]:
        def of_batch(frame: Frame) -> Any:
            rest = frame.subset(keep)
            return reducer.of_batch(rest) if len(rest) else None

        return replace(reducer, of_batch=of_batch)

    result: T
    (result,) = await _InStep((job,), adapt)
    return result


def added(first: Any, second: Any) -> Any:
    if isinstance(first, tuple):
        return tuple(added(a, b) for a, b in zip(first, second, strict=True))
    return first + second


def total(of_batch: Callable[[Frame], Sums]) -> Reducer[Sums]:
    """Sums over rows: an array, or a tuple of anything that adds."""
    return Reducer(of_batch, added)


def chosen(choose: Callable[[Frame], Ints | Mask]) -> Reducer[Frame]:
    """The rows that `choose` picks from any frame that holds them, such as those with the top scores."""

    def of_batch(frame: Frame) -> Frame:
        return frame.take(choose(frame))

    def merge(first: Frame, second: Frame) -> Frame:
        both = joined(first, second)
        best = of_batch(both) if len(both) else both
        both.forget()
        return best

    return Reducer(of_batch, merge)


def largest(scores: Floats, count: int) -> Ints:
    """The places of the top scores, largest first. NaN never counts."""
    places = np.flatnonzero(~np.isnan(scores))
    if len(places) > count:
        places = places[scores[places] >= np.partition(scores[places], -count)[-count]]
    return places[np.argsort(-scores[places], kind="stable")][:count]


def by_key(of_batch: Callable[[Frame], tuple[Hashes, Floats]]) -> Reducer[tuple[Hashes, Floats]]:
    """Sums of rows that share a key. Memory grows with the number of keys."""

    def grouped(frame: Frame) -> tuple[Hashes, Floats]:
        keys, rows = of_batch(frame)
        keys, group = np.unique(keys, return_inverse=True)
        width = math.prod(rows.shape[1:])
        cells = group * width + np.arange(width)[:, None]
        sums = np.bincount(cells.ravel(), rows.T.ravel(), len(keys) * width)
        return keys, np.asarray(sums, float).reshape(len(keys), *rows.shape[1:])

    def merge(a: tuple[Hashes, Floats], b: tuple[Hashes, Floats]) -> tuple[Hashes, Floats]:
        keys, rows = np.concatenate([a[0], b[0]]), np.concatenate([a[1], b[1]])
        order = np.argsort(keys, kind="stable")  # which merges two sorted runs in one sweep
        is_first = run_starts(keys[order])
        first, repeats = order[is_first], np.flatnonzero(~is_first)
        sums = rows.take(first, axis=0)
        sums[repeats - np.arange(len(repeats)) - 1] += rows.take(order[repeats], axis=0)
        return keys[first], sums

    return Reducer(grouped, merge)


def in_sequence(
    series: Callable[[Frame], Floats],
    statistic: Callable[[Floats], tuple[Any, ...]],
    reach: int,
    join: Callable[[Floats, Floats], Floats] = lambda first, second: np.vstack([first, second]),
) -> Reducer[tuple[tuple[Any, ...], Floats, Floats]]:
    """Sums whose every term involves rows at most `reach` apart, with the first and last `reach` rows.

    `join` puts two stretches end to end, and may fuse the rows that meet.
    """

    def of_batch(frame: Frame) -> tuple[tuple[Any, ...], Floats, Floats]:
        rows = series(frame)
        return statistic(rows), rows[:reach].copy(), rows[max(len(rows) - reach, 0) :].copy()

    def merge(a: Any, b: Any) -> tuple[tuple[Any, ...], Floats, Floats]:
        pieces = zip(a[0], b[0], statistic(join(a[2], b[1])), statistic(a[2]), statistic(b[1]), strict=True)
        sums = tuple(left + right + (seam - tail - head) for left, right, seam, tail, head in pieces)
        tail = join(a[2], b[2])
        return sums, join(a[1], b[1])[:reach], tail[max(len(tail) - reach, 0) :]

    return Reducer(of_batch, merge)
