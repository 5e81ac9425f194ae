"""Tables put in order or split into groups, in bounded memory."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from regreport.data.arrays import of_numpy, to_floats, to_mask, to_values
from regreport.data.spool import Spool
from regreport.data.table import Part, Table
from regreport.errors import Refusal
from regreport.stats.arrays import Floats, Ints

MAX_GROUPS = 1_000
WORKING_BYTES = 64 * 2**20
_SAMPLE_ROWS = 50_000


def in_order(table: Table, column: str, spool: Spool) -> Table:
    """Stably sorted by a number or date, with missing values last. The table itself if it is in order already."""
    last, ordered, size, seen, samples = -np.inf, True, 0, 0, []
    step = max(1, table.rows // _SAMPLE_ROWS)
    for batch in _batches(table.parts):
        keys = _keys(batch, column)
        ordered = ordered and last <= keys[0] and bool((keys[:-1] <= keys[1:]).all())
        samples.append(_ranks(keys, seen)[::step].copy())
        last, size, seen = keys[-1], size + batch.nbytes, seen + len(keys)
    if ordered:
        return table
    runs = [table.parts]
    if size > WORKING_BYTES:
        sample, count = np.sort(np.concatenate(samples)), -(-size // WORKING_BYTES)
        runs = _ranges(table, column, sample[np.arange(1, count) * len(sample) // count], spool)

    def sorted_runs() -> Iterator[pa.RecordBatch]:
        for parts in runs:
            batch = _joined(list(_batches(parts)))
            for part in parts if parts is not table.parts else ():
                spool.release(part)
            yield batch.take(of_numpy(np.argsort(_keys(batch, column), kind="stable")))

    return replace(table, parts=list(spool.add_all(sorted_runs())))


def split(table: Table, column: str, spool: Spool) -> dict[str | None, Table]:
    """A table for each level, in the order in which they first appear. None has the rows where it is missing."""
    groups: dict[str | None, int] = {}
    bins = _Bins(spool)
    for batch in _batches(table.parts):
        values = batch[column] if pa.types.is_dictionary(batch[column].type) else batch[column].dictionary_encode()
        levels = [*values.dictionary.to_pylist(), None]
        codes = np.where(to_mask(values.is_valid()), to_values(values.indices, np.int32), len(levels) - 1)
        present, first = np.unique(codes, return_index=True)
        numbers = np.zeros(len(levels), np.int64)
        for code in present[np.argsort(first)].tolist():
            numbers[code] = groups.setdefault(levels[code], len(groups))
        if len(groups) > MAX_GROUPS:
            raise Refusal(f"by: '{column}' has more than {MAX_GROUPS:,} groups, the limit. Group by a coarser column.")
        bins.add(batch, numbers[codes])
    bins.flush()
    return {level: replace(table, parts=bins.parts[at], rows=bins.rows[at]) for level, at in groups.items()}


def _ranges(table: Table, column: str, bounds: np.ndarray, spool: Spool) -> list[Sequence[Part]]:
    """The rows dealt into ranges of keys, each small enough to sort in memory."""
    bins, seen = _Bins(spool), 0
    for batch in _batches(table.parts):
        bins.add(batch, np.searchsorted(bounds, _ranks(_keys(batch, column), seen)))
        seen += batch.num_rows
    bins.flush()
    return [bins.parts[at] for at in sorted(bins.parts)]


class _Bins:
    """Deals rows into numbered bins, keeping their order."""

    def __init__(self, spool: Spool) -> None:
        self.parts: dict[int, list[Part]] = defaultdict(list)
        self.rows: dict[int, int] = defaultdict(int)
        self._spool = spool
        self._held: list[tuple[pa.RecordBatch, Ints]] = []

    def add(self, batch: pa.RecordBatch, bins: Ints) -> None:
        self._held.append((batch, bins))
        if sum(held.nbytes for held, _ in self._held) > WORKING_BYTES:
            self.flush()

    def flush(self) -> None:
        if not self._held:
            return
        batch, bins = _joined([held for held, _ in self._held]), np.concatenate([bins for _, bins in self._held])
        self._held = []
        order = np.argsort(bins, kind="stable")
        for at, rows in enumerate(np.split(order, np.cumsum(np.bincount(bins))[:-1])):
            if len(rows):
                self.parts[at] += self._spool.add_all([batch.take(of_numpy(rows))])
                self.rows[at] += len(rows)


def _batches(parts: Sequence[Part]) -> Iterator[pa.RecordBatch]:
    return (batch for part in parts for batch in part.read() if batch.num_rows)


def _joined(batches: list[pa.RecordBatch]) -> pa.RecordBatch:
    return pa.concat_batches(batches) if len(batches) > 1 else batches[0]


def _keys(batch: pa.RecordBatch, column: str) -> Floats:
    values = to_floats(batch[column])
    return np.where(np.isnan(values), np.inf, values)


def _ranks(keys: Floats, rows_before: int) -> np.ndarray:
    """Complex numbers sort by their real part first. With the position as the other, ties can span ranges."""
    ranks = keys.astype(complex)
    ranks.imag = np.arange(rows_before, rows_before + len(keys))
    return ranks
