"""Raw chunks to a typed table: the steps that every source shares."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from regreport.config.schema import DataSettings, Kind
from regreport.cores import cores
from regreport.data.arrays import of_numpy, to_mask
from regreport.data.sources.columns import ColumnReader, is_text, shown
from regreport.data.sources.raw import BadValue, Chunk, ColumnRefusal, Opened, Watch
from regreport.data.sources.spare import SpareSampler
from regreport.data.sources.totals import Captioned, Totals, captions_of
from regreport.data.spool import Spool
from regreport.data.table import ROW, Part, Reading, Table, match_name
from regreport.errors import Refusal, suggest
from regreport.wording import listing

_THREADED_ROWS = 5_000


@dataclass(frozen=True)
class RawSource:
    name: str
    first: Opened
    watch: Watch
    settings: DataSettings
    spool: Spool
    others: Sequence[Callable[[], Opened]] = ()

    @property
    def names(self) -> Sequence[str]:
        return self.first.names

    @property
    def other_headers(self) -> Mapping[str, int]:
        return self.first.other_headers

    def read(self, wanted: Mapping[str, Kind | None], optional: Collection[str] = (), seed: int = 0) -> Table:
        readers = {name: ColumnReader(kind, self.settings) for name, kind in wanted.items()}
        spare = SpareSampler([name for name in optional if name not in wanted], seed)
        with self.watch() as digest, ThreadPoolExecutor(cores()) as pool:
            assembly = _Assembly(readers, spare, pool)
            parts = list(self.spool.add_all(batch for file in self._files() for batch in assembly.batches(file)))
            sha256 = digest()
        if not assembly.rows:
            raise Refusal(f"{self.name} has no rows of data.")
        parts = [assembly.completed(part, self.spool) for part in parts] if assembly.needs_completing else parts
        assembly.check_bare_na()
        labels = {self.names[place]: label for place, label in self.first.labels.items()}
        columns = {name: reader.column(labels.get(name)) for name, reader in assembly.readers.items()}
        files = [f"{len(self.others) + 1:,} files, in the order of their names."] if self.others else []
        reading = Reading(self.name, sha256, (*files, *assembly.notes()), dict(assembly.skipped))
        return Table(columns, parts, assembly.rows, reading, spare.finished(self.settings))

    def _files(self) -> Iterator[Opened]:
        yield self.first
        for open_file in self.others:
            file = open_file()
            for one, other in ((self.first, file), (file, self.first)):
                for name in filter(None, one.names):
                    if match_name(name, other.names) is None:
                        raise Refusal(
                            f"{one.name} has the column '{name}' and {other.name} does not. "
                            "The files must have the same columns: correct one, or narrow data.path."
                        )
            yield file


class _Assembly:
    def __init__(self, readers: dict[str, ColumnReader], spare: SpareSampler, pool: Executor) -> None:
        self.readers, self._spare, self._pool = readers, spare, pool
        self.rows = 0
        self.skipped: Counter[str] = Counter()
        self.needs_completing = False
        self._notes: dict[str, None] = {}
        self._remarks: dict[str, dict[str, None]] = defaultdict(dict)

    def batches(self, file: Opened) -> Iterator[pa.RecordBatch]:
        places = {name: _place(name, file) for name in self.readers} | self._spare.start_file(file)
        request = dict.fromkeys([*file.captions, *places.values()]) | {
            places[name]: reader.kind for name, reader in self.readers.items()
        }
        for name, reader in self.readers.items():
            reader.start_file(file.style, places[name] in file.style.bare)
        for batch in Totals(file, list(self.readers)).removed(self._typed(file, places, file.chunks(request))):
            if batch.num_rows:
                numbers = of_numpy(np.arange(self.rows + 1, self.rows + batch.num_rows + 1))
                self.rows += batch.num_rows
                yield self._spare.split(batch.append_column(ROW, numbers))
        self.skipped += file.skipped
        self._notes |= dict.fromkeys(file.notes)
        for name, reader in self.readers.items():
            for remark in reader.remarks():
                self._remarks[remark][name] = None

    def _typed(self, file: Opened, places: dict[str, int], chunks: Iterable[Chunk]) -> Iterator[Captioned]:
        before = 0
        for chunk in chunks:
            for place in {*file.captions, *(places[name] for name in self.readers)} & chunk.damaged.keys():
                raise chunk.damaged[place]
            self._spare.leave_out(name for name, place in places.items() if place in chunk.damaged)
            captions, certain = captions_of(chunk, file.captions)
            if certain:
                file.skipped["totals row"] += len(set(certain))
                chunk = _without(chunk, certain)
                captions = captions_of(chunk, file.captions)[0]
            if rows := len(next(iter(chunk.columns.values()))):
                yield Captioned(self._converted(_Conversion(file, chunk, before), places, rows), captions)
                before += rows

    def _converted(self, conversion: "_Conversion", places: dict[str, int], rows: int) -> pa.RecordBatch:
        names = list(self.readers)
        # Only text takes long enough to repay the threads.
        texts = sum(is_text(conversion.chunk.columns[places[name]].type) for name in names)
        run = self._pool.map if rows > _THREADED_ROWS and texts > 1 else map
        results = run(conversion.column, names, [places[name] for name in names], self.readers.values())
        arrays = dict(zip(names, results, strict=True))
        self.needs_completing |= any(reader.kind is None for reader in self.readers.values())
        unconverted = {
            name: conversion.chunk.columns[place]
            for name, place in places.items()
            if name not in arrays and place not in conversion.chunk.damaged
        }
        return pa.RecordBatch.from_arrays([*arrays.values(), *unconverted.values()], [*arrays, *unconverted])

    def completed(self, part: Part, spool: Spool) -> Part:
        """Convert the columns that had shown no value yet when this part was read."""
        batches, changed = list(part.read()), False
        for name, reader in self.readers.items():
            reader.kind = reader.kind or "number"
            for at, batch in enumerate(batches):
                if batch[name].type == pa.string():
                    values = reader.convert(batch[name])
                    batches[at] = batch.set_column(batch.schema.get_field_index(name), name, values)
                    changed = True
        if not changed:
            return part
        spool.release(part)
        return spool.add(batches)

    def check_bare_na(self) -> None:
        for name, reader in self.readers.items():
            if codes := reader.doubtful_codes():
                raise ColumnRefusal(
                    f"{reader.bare_na}: '{name}' holds NA among codes such as {listing(codes)}, so it may be a code or "
                    "a missing value. Set data.missing to [NA] if it is missing, or to [] if it is a code."
                ).of(name)

    def notes(self) -> Iterator[str]:
        yield from self._notes
        for remark, names in self._remarks.items():
            yield f"Read {listing(names)} {remark}."


@dataclass(frozen=True)
class _Conversion:
    file: Opened
    chunk: Chunk
    rows_before: int

    def column(self, name: str, place: int, reader: ColumnReader) -> pa.Array:
        array = self.chunk.columns[place]
        if not reader.bare_na and reader.has_bare_na(array):
            reader.bare_na = self._where(int(to_mask(array.is_null()).argmax()))
        try:
            return reader.convert(array)
        except BadValue as bad:
            message = f"{self._where(bad.index)}: '{name}' holds {shown(array, bad.index)}, {bad}"
            raise ColumnRefusal(message).of(name) from None

    def _where(self, index: int) -> str:
        line = "" if self.chunk.lines is None else f" ({self.file.line_word} {self.chunk.lines[index]})"
        return f"{self.file.name}, data row {self.rows_before + index + 1}{line}"


def _place(name: str, file: Opened) -> int:
    found = match_name(name, file.names)
    places = [place for place, each in enumerate(file.names) if each == found]
    if not places:
        raise Refusal(f"{file.name} has no column '{name}'. {suggest(name, file.names)}")
    if len(places) > 1:
        numbers = listing(str(place + 1) for place in places)
        raise Refusal(f"{file.name}: columns {numbers} are each named '{name}'. Give them different names.")
    return places[0]


def _without(chunk: Chunk, rows: list[int]) -> Chunk:
    kept = np.delete(np.arange(len(next(iter(chunk.columns.values())))), rows)
    lines = None if chunk.lines is None else [chunk.lines[row] for row in kept.tolist()]
    return Chunk({place: array.take(of_numpy(kept)) for place, array in chunk.columns.items()}, lines)
