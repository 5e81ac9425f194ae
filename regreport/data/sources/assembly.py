"""Raw chunks to typed batches, and all that the rows so far have shown."""

import copy
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from regreport.cores import cores
from regreport.data.arrays import of_numpy, to_mask
from regreport.data.sources.columns import ColumnReader, is_text, shown
from regreport.data.sources.pool import generator_pool
from regreport.data.sources.raw import BadValue, Chunk, ColumnRefusal, Opened, Span
from regreport.data.sources.spare import POSITION, SpareSampler
from regreport.data.sources.totals import Captioned, Totals, captions_of
from regreport.data.spool import Spool
from regreport.data.table import ROW, Part, match_name
from regreport.errors import Refusal, suggest
from regreport.wording import listing

_THREADED_ROWS = 5_000
_POSITION_PLACE = -1


class Assembly:
    """Takes the spans in order. A worker takes one with a `fork`, which is then given to `add`."""

    def __init__(self, readers: dict[str, ColumnReader], spare: SpareSampler, first: Opened) -> None:
        self.readers, self.spare = readers, spare
        self._first = first.name, first.names
        self._totals = Totals(first.name, list(readers))
        self.rows = self._rows_in_file = 0
        self.skipped: Counter[str] = Counter()
        self.needs_completing = False
        self._notes: dict[str, None] = {}
        self._remarks: dict[str, dict[str, None]] = defaultdict(dict)

    def fork(self, rows_between: int) -> "Assembly":
        """To read the span that starts so many rows further on, supposing that those rows teach nothing new."""
        fork = copy.copy(self)
        fork.readers, fork._totals = copy.deepcopy((self.readers, self._totals))
        fork.spare, fork.rows = self.spare.fork(), self.rows + rows_between
        fork.skipped, fork._notes, fork._remarks = Counter(), {}, defaultdict(dict)
        return fork

    def knows_the_same(self, other: "Assembly") -> bool:
        """About the columns, so that both would read the next span alike."""
        return _contents((self.readers, self.spare.names)) == _contents((other.readers, other.spare.names))

    def can_add(self, fork: "Assembly", span: Span) -> bool:
        """Whether a fork that was made early, and supposed rightly, has also dealt rightly with totals."""
        return span.is_first or self._totals.can_add(fork._totals)

    def add(self, fork: "Assembly", span: Span, was_early: bool) -> None:
        if was_early and not span.is_first:
            self._totals.add(fork._totals)
            self._rows_in_file += fork.rows - self.rows
        else:
            self._totals, self._rows_in_file = fork._totals, fork._rows_in_file
        self.readers, self.rows = fork.readers, fork.rows
        self.spare.add(fork.spare)
        self.skipped += fork.skipped
        self.needs_completing |= fork.needs_completing
        self._notes |= fork._notes
        for remark, names in fork._remarks.items():
            self._remarks[remark] |= names

    def batches(self, file: Opened, span: Span) -> Iterator[pa.RecordBatch]:
        """`file` is opened for this span."""
        self._check_names(file)
        used, unused = {name: _place(name, file) for name in self.readers}, self.spare.start_file(file)
        # Where the file allows it, unused columns wait until the sampled rows are known.
        apart = file.strips.places if file.strips and used else range(0)
        later = {name: place for name, place in unused.items() if place in apart and place not in file.captions}
        places = {name: place for name, place in (used | unused).items() if name not in later}
        request = dict.fromkeys([*file.captions, *places.values()]) | {
            places[name]: reader.kind for name, reader in self.readers.items()
        }
        chunks = file.chunks(request)
        if later:
            chunks, places[POSITION] = _with_positions(chunks), _POSITION_PLACE
        if span.is_first:
            self._totals, self._rows_in_file = Totals(file.name, list(self.readers)), 0
            for name, reader in self.readers.items():
                reader.start_file(file.style, places[name] in file.style.bare)
        with generator_pool(cores()) as pool:
            for batch in self._totals.removed(self._typed(file, places, chunks, pool), span.is_last):
                if batch.num_rows:
                    numbers = of_numpy(np.arange(self.rows + 1, self.rows + batch.num_rows + 1))
                    self.rows += batch.num_rows
                    yield self.spare.split(batch.append_column(ROW, numbers))
        if later and file.strips:
            self.spare.fetch(file.strips, later)
        file.skipped["totals row"] += self._totals.dropped
        self.skipped += file.skipped
        self._notes |= dict.fromkeys(file.notes)
        if span.is_last:
            for name, reader in self.readers.items():
                for remark in reader.remarks():
                    self._remarks[remark][name] = None

    def _check_names(self, file: Opened) -> None:
        own = file.name, file.names
        if own == self._first:
            return
        for (one, its_names), (other, other_names) in ((self._first, own), (own, self._first)):
            for name in filter(None, its_names):
                if match_name(name, other_names) is None:
                    raise Refusal(
                        f"{one} has the column '{name}' and {other} does not. "
                        "The files must have the same columns: correct one, or narrow data.path."
                    )

    def _typed(
        self, file: Opened, places: dict[str, int], chunks: Iterable[Chunk], pool: Executor
    ) -> Iterator[Captioned]:
        for chunk in chunks:
            for place in {*file.captions, *(places[name] for name in self.readers)} & chunk.damaged.keys():
                raise chunk.damaged[place]
            self.spare.leave_out(name for name, place in places.items() if place in chunk.damaged)
            captions, certain = captions_of(chunk, file.captions)
            if certain:
                file.skipped["totals row"] += len(set(certain))
                chunk = _without(chunk, certain)
                captions = captions_of(chunk, file.captions)[0]
            if rows := len(next(iter(chunk.columns.values()))):
                conversion = _Conversion(file, chunk, self._rows_in_file)
                yield Captioned(self._converted(conversion, places, rows, pool), captions)
                self._rows_in_file += rows

    def _converted(
        self, conversion: "_Conversion", places: dict[str, int], rows: int, pool: Executor
    ) -> pa.RecordBatch:
        names = list(self.readers)
        # Only text takes long enough to repay the threads.
        texts = sum(is_text(conversion.chunk.columns[places[name]].type) for name in names)
        run = pool.map if rows > _THREADED_ROWS and texts > 1 else map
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


def _contents(value: object) -> object:
    """As plain values that compare. It looks at every attribute, so that none that is added later is forgotten."""
    if isinstance(value, np.ndarray):
        return value.tobytes()
    if isinstance(value, dict):
        return [(key, _contents(each)) for key, each in value.items()]
    if isinstance(value, list | tuple):
        return [_contents(each) for each in value]
    return (type(value), _contents(vars(value))) if hasattr(value, "__dict__") else value


def _place(name: str, file: Opened) -> int:
    found = match_name(name, file.names)
    places = [place for place, each in enumerate(file.names) if each == found]
    if not places:
        raise Refusal(f"{file.name} has no column '{name}'. {suggest(name, file.names)}")
    if len(places) > 1:
        numbers = listing(str(place + 1) for place in places)
        raise Refusal(f"{file.name}: columns {numbers} are each named '{name}'. Give them different names.")
    return places[0]


def _with_positions(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """A row's number does not say where the file has it, since totals rows get none."""
    start = 0
    for chunk in chunks:
        end = start + max(map(len, chunk.columns.values()), default=0)
        yield replace(chunk, columns={**chunk.columns, _POSITION_PLACE: of_numpy(np.arange(start, end))})
        start = end


def _without(chunk: Chunk, rows: list[int]) -> Chunk:
    kept = np.delete(np.arange(len(next(iter(chunk.columns.values())))), rows)
    lines = None if chunk.lines is None else [chunk.lines[row] for row in kept.tolist()]
    return Chunk({place: array.take(of_numpy(kept)) for place, array in chunk.columns.items()}, lines)
