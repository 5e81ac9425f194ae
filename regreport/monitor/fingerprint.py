"""A bounded record of the rows that a fit saw, by which a later run tells which of its rows are new."""

from collections.abc import Callable, Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

from regreport.data.frame import Frame, Labels
from regreport.data.scan import Reducer, chosen, together, total
from regreport.data.table import match_name
from regreport.design.evaluate import numbers
from regreport.model.study import Study
from regreport.stats.arrays import Mask
from regreport.stats.hashing import scrambled

MOST_KEYS = 4000
MOST_NEW_ROWS = 100_000  # of those that are found by their keys
_KEY = np.dtype("<u4")
_ODD = np.uint64(0x9E3779B97F4A7C15)
Keys = NDArray[np.uint32]


class Fingerprint(msgspec.Struct, frozen=True):
    """A row's key is a hash of its values in `columns`."""

    columns: list[str]
    keys: bytes  # the lowest, sorted, with their repeats
    checksum: int  # the sum of all the keys
    last_row: int
    time: str | None
    last_time: float | None


def _keys(columns: Sequence[str], frame: Frame) -> Keys:
    """Numbers count to about seven digits, so that another export of the same rows has the same keys."""

    def compute() -> Keys:
        mixed = np.zeros(len(frame), np.uint64)
        for column in (frame.columns[name] for name in columns):
            mixed += column.keys if isinstance(column, Labels) else (column.astype(np.float32) + 0).view(np.uint32)
            mixed *= _ODD
        return scrambled(mixed).astype(np.uint32)

    return frame.once(("row keys", *columns), compute)


def _lowest(keys: Keys) -> Keys:
    return np.sort(np.partition(keys, MOST_KEYS)[:MOST_KEYS] if len(keys) > MOST_KEYS else keys)


async def take_fingerprint(study: Study) -> Fingerprint:
    time = study.plan.time
    nodes = [study.response.node, *study.plan.declared.variables(), *([time] if time else [])]
    columns = sorted({name for node in nodes for name in node.columns()})
    keys, (checksum,), last_row = await together(
        Reducer(lambda frame: _lowest(_keys(columns, frame)), lambda a, b: _lowest(np.append(a, b))),
        total(lambda frame: (int(_keys(columns, frame).sum(dtype=np.uint64)),)),
        Reducer(lambda frame: int(frame.row.max()), max),
    )
    last_time = study.spread(time).high if time else None
    return Fingerprint(columns, keys.astype(_KEY).tobytes(), checksum % 2**32, last_row, time and time.name, last_time)


async def unseen_rows(earlier: Fingerprint, study: Study) -> Callable[[Frame], Mask] | None:
    """Rows that the earlier fit surely never saw; None if today's run does not read the columns that would tell.

    That is all of them if they were added at the end, or if the earlier fit had no more than MOST_KEYS rows.
    Otherwise it is those of a later time, and a sample of the rest.
    """
    columns = [found for name in earlier.columns if (found := match_name(name, study.plan.columns))]
    if len(columns) < len(earlier.columns):
        return None
    last_row, last_time = earlier.last_row, earlier.last_time
    time = study.plan.time if study.plan.time and match_name(earlier.time or "", [study.plan.time.name]) else None
    seen = np.frombuffer(earlier.keys, _KEY, len(earlier.keys) // _KEY.itemsize)
    limit = int(seen[-1]) if len(seen) >= MOST_KEYS else 2**32

    def sampled(frame: Frame) -> Mask:
        """Below the limit, every earlier key is known. An earlier row may recur once for each time that it was seen."""
        keys = _keys(columns, frame)
        is_kept = np.isin(keys, seen)
        others = np.flatnonzero((keys < limit) & ~is_kept)
        is_kept[others[np.argsort(keys[others], kind="stable")[:MOST_NEW_ROWS]]] = True
        return is_kept & (keys < limit)

    (checksum,), candidates = await together(
        total(lambda frame: (int(_keys(columns, frame)[frame.row <= last_row].sum(dtype=np.uint64)),)), chosen(sampled)
    )
    if checksum % 2**32 == earlier.checksum:
        return lambda frame: frame.row > last_row
    new = candidates.row[_beyond(_keys(columns, candidates), seen)]

    def is_unseen(frame: Frame) -> Mask:
        is_later = numbers(time, frame) > last_time if time and last_time is not None else False
        return np.isin(frame.row, new) | is_later

    return is_unseen


def _beyond(keys: Keys, seen: Keys) -> Mask:
    """The keys that are left when each of `seen`, which is sorted, has cancelled one like it."""
    order = np.argsort(keys, kind="stable")
    ordered = keys[order]
    earlier_copies = np.arange(len(keys)) - np.searchsorted(ordered, ordered)
    times_seen = np.searchsorted(seen, ordered, "right") - np.searchsorted(seen, ordered)
    is_left = np.zeros(len(keys), bool)
    is_left[order] = earlier_copies >= times_seen
    return is_left
