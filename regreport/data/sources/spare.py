"""The columns that no term uses, kept for a seeded sample of the rows. They never cause a refusal."""

import copy
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from regreport.config.schema import DataSettings, Kind
from regreport.data.arrays import decoded, of_numpy, to_values
from regreport.data.sources.columns import ColumnReader
from regreport.data.sources.raw import AmbiguousValue, BadValue, Chunk, Opened, Strips, Style
from regreport.data.table import ROW, Column, Doubt, Spare, match_name
from regreport.stats.arrays import Floats, Ints
from regreport.stats.hashing import seeded_uniform

# More than a study's own sample, so that enough are left after `where`, or in each group of `by`.
LEAST_ROWS = 12_000
MOST_ROWS = 100_000
CELLS = 1_000_000
_SLACK = 2.5  # how many times the sample's rows may be held on the way
POSITION = "\0position"  # a column of each row's place in what was read, until `fetch` has used it


@dataclass(frozen=True)
class _Piece:
    batch: pa.RecordBatch  # as the source stores it
    draws: Floats
    style: Style
    places: dict[str, int]
    file: str

    @property
    def is_waiting(self) -> bool:
        return bool(self.batch.schema.get_field_index(POSITION) >= 0)

    def below(self, limit: float) -> "_Piece":
        kept = np.flatnonzero(self.draws <= limit)
        return (
            self
            if len(kept) == len(self.draws)
            else replace(self, batch=_taken(self.batch, kept), draws=self.draws[kept])
        )


def _taken(batch: pa.RecordBatch, rows: np.ndarray) -> pa.RecordBatch:
    """Without any column of a type from which Arrow cannot take rows."""
    indices, columns = of_numpy(rows), {}
    if pa.string_view() not in batch.schema.types:
        with suppress(pa.ArrowNotImplementedError):  # in one call, which a wide table repays
            return batch.take(indices)
    for name, array in zip(batch.schema.names, batch.columns, strict=True):
        is_view = pa.types.is_string_view(array.type)
        try:
            columns[name] = (array.cast(pa.string()) if is_view else array).take(indices)
        except pa.ArrowNotImplementedError:
            continue
    return pa.RecordBatch.from_arrays(list(columns.values()), list(columns))


class SpareSampler:
    """Keeps the rows with the lowest draws, and converts only those."""

    def __init__(self, names: Sequence[str], seed: int) -> None:
        self._names, self._seed = list(names), seed
        self._most = min(max(CELLS // max(len(names), 1), LEAST_ROWS), MOST_ROWS)
        self._limit, self._lowest = 1.0, np.empty(0)
        self._pieces: list[_Piece] = []
        self._file, self._style, self._places = "", Style(), dict[str, int]()

    @property
    def names(self) -> Sequence[str]:
        """Of the columns that have been readable so far."""
        return self._names

    def fork(self) -> "SpareSampler":
        """For later rows, whose sample is then given to `add`."""
        fork = copy.copy(self)
        fork._names, fork._pieces, fork._lowest = list(self._names), [], np.empty(0)
        return fork

    def add(self, later: "SpareSampler") -> None:
        self._names = later._names
        self._keep(later._pieces)

    def start_file(self, file: Opened) -> dict[str, int]:
        """Each column's place in it."""
        uses, places = Counter(file.names), {name: place for place, name in enumerate(file.names)}
        found = {name: name if name in places else match_name(name, file.names) for name in self._names}
        self._file, self._style = file.name, file.style
        self._places = {name: places[own] for name, own in found.items() if own and uses[own] == 1}
        return self._places

    def leave_out(self, names: Iterable[str]) -> None:
        for name in set(names).intersection(self._names):
            self._names.remove(name)

    def split(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        """Takes its sample from a batch, and gives the batch's other columns."""
        if not self._places:
            return batch
        draws = seeded_uniform(to_values(batch[ROW], np.int64), self._seed)
        names = list(enumerate(batch.schema.names))
        own = batch.select([at for at, name in names if name in self._places or name in (ROW, POSITION)])
        self._keep([_Piece(own, draws, self._style, self._places, self._file)])
        return batch.select([at for at, name in names if name not in self._places and name != POSITION])

    def fetch(self, strips: Strips, places: Mapping[str, int]) -> None:
        """Adds these columns to the sampled rows that came with a POSITION."""
        done = [piece for piece in self._pieces if not piece.is_waiting]
        waiting = self._thinned(piece for piece in self._pieces if piece.is_waiting)
        positions = [to_values(piece.batch[POSITION], np.int64) for piece in waiting]
        wanted, names = np.concatenate([np.empty(0, np.int64), *positions]), {at: name for name, at in places.items()}
        found: list[dict[str, pa.Array]] = [{} for _ in waiting]
        for chunks in strips.read(sorted(names)):
            for name, column in self._picked(chunks, names, wanted).items():
                start = 0
                for added, rows in zip(found, map(len, positions), strict=True):
                    added[name] = pa.concat_arrays(column.slice(start, rows).chunks)
                    start += rows
        for piece, added in zip(waiting, found, strict=True):
            batch = piece.batch.drop_columns(POSITION)
            batch = pa.RecordBatch.from_arrays([*batch.columns, *added.values()], [*batch.schema.names, *added])
            done.append(replace(piece, batch=batch))
        self._pieces = done

    def _picked(self, chunks: Iterable[Chunk], names: Mapping[int, str], wanted: Ints) -> dict[str, pa.ChunkedArray]:
        """The wanted rows of each column that gives them all."""
        start, taken = 0, defaultdict(list)
        is_all = len(wanted) and wanted[-1] < len(wanted)  # then a column of any type can be kept
        for chunk in chunks:
            self.leave_out(names[place] for place in chunk.damaged)
            batch = pa.RecordBatch.from_arrays(list(chunk.columns.values()), [names[place] for place in chunk.columns])
            low, high = np.searchsorted(wanted, [start, start + batch.num_rows])
            own = batch.slice(0, high - low) if is_all else _taken(batch, wanted[low:high] - start)
            for name, array in zip(own.schema.names, own.columns, strict=True):
                taken[name].append(array)
            start += batch.num_rows
        return {name: column for name, own in taken.items() if len(column := pa.chunked_array(own)) == len(wanted)}

    def _keep(self, pieces: Sequence[_Piece]) -> None:
        """The limit falls at once, but rows that it has passed are dropped only now and then: that copies the rest."""
        self._lowest = np.concatenate([self._lowest, *(own.draws[own.draws <= self._limit] for own in pieces)])
        if len(self._lowest) > self._most:
            self._lowest = np.partition(self._lowest, self._most - 1)[: self._most]
            self._limit = float(self._lowest[-1])
        self._pieces += [piece.below(self._limit) for piece in pieces]
        if sum(len(piece.draws) for piece in self._pieces) > _SLACK * self._most:
            self._pieces = self._thinned(self._pieces)

    def _thinned(self, pieces: Iterable[_Piece]) -> list[_Piece]:
        return [own for piece in pieces if len((own := piece.below(self._limit)).draws)]

    def finished(self, settings: DataSettings) -> Spare:
        """It lets go of the rows."""
        if not self._pieces:
            return Spare()
        pieces, self._pieces = self._thinned(self._pieces), []
        runs = [_joined(list(run)) for _, run in itertools.groupby(pieces, lambda own: (own.file, own.batch.schema))]
        read = {name: own for name in self._names if (own := _converted(name, runs, settings))}
        rows = pa.concat_arrays([piece.batch[ROW] for piece in pieces])
        batch = pa.RecordBatch.from_arrays([*(array for _, array in read.values()), rows], [*read, ROW])
        return Spare({name: column for name, (column, _) in read.items()}, batch)


@dataclass(frozen=True)
class _Run:
    """Neighbouring pieces of one file, column by column."""

    first: _Piece
    columns: dict[str, pa.ChunkedArray]


def _joined(pieces: list[_Piece]) -> _Run:
    table = pa.Table.from_batches([piece.batch for piece in pieces])
    return _Run(pieces[0], dict(zip(table.column_names, table.columns, strict=True)))


def _converted(
    name: str, runs: list[_Run], settings: DataSettings, kind: Kind | None = None
) -> tuple[Column, pa.Array] | None:
    """None for a column that cannot be read, that some file lacks, or that is empty."""
    if any(name not in run.columns for run in runs):
        return None
    reader, arrays = ColumnReader(kind, settings), []
    try:
        for _, group in itertools.groupby(runs, lambda run: (run.first.file, run.columns[name].type)):
            alike = list(group)
            style, place = alike[0].first.style, alike[0].first.places[name]
            reader.start_file(style, place in style.bare)
            array = reader.convert(pa.concat_arrays([chunk for run in alike for chunk in run.columns[name].chunks]))
            arrays.append(decoded(array) if reader.kind else pa.nulls(len(array)))
    except AmbiguousValue:
        return _converted(name, runs, settings, "category")
    except BadValue:
        return None
    if reader.kind is None:
        return None
    column = (
        replace(reader.column(None), doubt=Doubt("can be read in two ways.", kind)) if kind else reader.column(None)
    )
    return column, pa.concat_arrays([array.cast(arrays[-1].type) for array in arrays])
