"""Parquet and Feather."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from regreport.config.schema import DataSettings
from regreport.data.sources.frames import text_columns
from regreport.data.sources.periods import with_periods_read
from regreport.data.sources.raw import Chunk, Opened, Request, Span, Strips, Style, chunk_rows
from regreport.data.table import clean_name
from regreport.errors import Refusal

_BUFFER_BYTES = 2**16  # for each column
_THREADED_ROWS = 20_000  # in shorter batches, handing each column to a thread costs more than decoding it
SPAN_ROWS = 500_000
STRIP_COLUMNS = 16  # Parquet holds a page and a dictionary, some megabytes, for each column that is being read

Batches = Callable[[list[int], int], Iterator[pa.RecordBatch]]  # of the columns at these places, by so many rows


def open_columnar(path: Path, name: str, settings: DataSettings, groups: range | None = None) -> Opened:
    """`groups` are the row groups to read, if not all."""
    is_parquet = path.suffix.lower() in (".parquet", ".pq")
    with _reading(path, name) as file:
        schema = _parquet(file).schema_arrow if is_parquet else _feather(file, []).schema
        # pandas saves its unnamed index as a column, which is no variable.
        names = ["" if each.startswith("__index_level_") else clean_name(each) for each in schema.names]

    @contextmanager
    def reader() -> Iterator[Batches]:
        with _reading(path, name) as file:
            yield _parquet_batches(file, groups) if is_parquet else lambda places, _: _feather_batches(file, places)

    def chunks_of(batches: Batches, request: Request) -> Iterator[Chunk]:
        places, step = sorted(request), chunk_rows(len(request))
        with _refusing(name):
            for batch in batches(places, step):
                columns = dict(zip(places, batch.columns, strict=True))
                damaged = {place: damage for place, array in columns.items() if (damage := _damage(array, name))}
                for start in range(0, batch.num_rows, step):
                    arrays = {
                        place: with_periods_read(array.slice(start, step), schema.field(place), request[place])
                        for place, array in columns.items()
                        if place not in damaged
                    }
                    yield Chunk(arrays, damaged=damaged)

    def chunks(request: Request) -> Iterator[Chunk]:
        with reader() as batches:
            yield from chunks_of(batches, request)

    def in_strips(places: Sequence[int]) -> Iterator[Iterator[Chunk]]:
        with reader() as batches:
            for start in range(0, len(places), STRIP_COLUMNS):
                yield chunks_of(batches, dict.fromkeys(places[start : start + STRIP_COLUMNS]))

    def spans() -> list[Span]:
        with _reading(path, name) as file:
            if is_parquet:
                return _parquet_spans(_parquet(file))
            return [Span(sum(batch.num_rows for batch in _feather_batches(file, [0])))]

    strips = Strips(range(len(names)), in_strips)
    return Opened(name, names, chunks, text_columns(schema), Style(typed=True), spans=spans, strips=strips)


@contextmanager
def _reading(path: Path, name: str) -> Iterator[pa.NativeFile]:
    with _refusing(name), pa.OSFile(str(path)) as file:
        yield file


@contextmanager
def _refusing(name: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise _unreadable(name, error) from None


def _damage(array: pa.Array, name: str) -> Refusal | None:
    try:
        array.validate(full=True)
    except pa.ArrowException as error:
        return _unreadable(name, error)
    return None


def _unreadable(name: str, error: Exception) -> Refusal:
    return Refusal(f"Cannot read {name}: {str(error).strip()[:200]} Save it again.")


def _parquet(file: pa.NativeFile) -> "pa.parquet.ParquetFile":
    from pyarrow import parquet

    # Buffered like this, a row group is never in memory whole.
    return parquet.ParquetFile(
        file,
        buffer_size=_BUFFER_BYTES,
        pre_buffer=False,
        page_checksum_verification=True,
        coerce_int96_timestamp_unit="us",  # in nanoseconds, Spark's 9999-12-31 would wrap round to 1816
    )


def _parquet_spans(parquet: "pa.parquet.ParquetFile") -> list[Span]:
    """Runs of whole row groups, each of at least SPAN_ROWS rows unless the file has fewer."""
    count, left = parquet.num_row_groups, parquet.metadata.num_rows
    if _plain_categories(parquet.schema_arrow):  # every span would read the whole column for its levels
        return [Span(left)]
    spans, start, rows = [], 0, 0
    for group in range(count):
        rows += parquet.metadata.row_group(group).num_rows
        if SPAN_ROWS <= rows <= left - SPAN_ROWS:
            spans.append(Span(rows, range(start, group + 1), is_first=start == 0, is_last=False))
            start, rows, left = group + 1, 0, left - rows
    return [*spans, Span(rows, range(start, count), is_first=start == 0)]


def _parquet_batches(file: pa.NativeFile, groups: range | None) -> Batches:
    parquet = _parquet(file)
    every, lost = parquet.schema_arrow.names, _plain_categories(parquet.schema_arrow)

    def batches(places: list[int], rows: int) -> Iterator[pa.RecordBatch]:
        names = [every[place] for place in places]
        categories = {name: _levels(parquet, name) for name in names if name in lost}
        for group in groups or range(parquet.num_row_groups):
            is_long = min(rows, parquet.metadata.row_group(group).num_rows) > _THREADED_ROWS
            for batch in parquet.iter_batches(rows, [group], list(dict.fromkeys(names)), use_threads=is_long):
                first = {name: at for at, name in reversed(list(enumerate(batch.schema.names)))}
                arrays = {name: batch.column(first[name]) for name in names}
                for name, levels in categories.items():
                    codes = pc.index_in(arrays[name], value_set=levels)
                    arrays[name] = pa.DictionaryArray.from_arrays(codes, levels, ordered=lost[name])
                yield pa.RecordBatch.from_arrays([arrays[name] for name in names], names)

    return batches


def _levels(parquet: "pa.parquet.ParquetFile", name: str) -> pa.Array:
    """Of a column that was a category."""
    levels = pa.nulls(0, parquet.schema_arrow.field(name).type)
    for batch in parquet.iter_batches(columns=[name]):
        levels = pa.concat_arrays([levels, batch.column(0).drop_null()]).unique()
    return levels.sort()


def _plain_categories(schema: pa.Schema) -> dict[str, bool]:
    """Each pandas category that is not of texts, and whether it is ordered.

    Parquet gives such a column back as plain values, and only pandas' metadata says what it was.
    """
    return {
        name: bool(column["metadata"]["ordered"])
        for column in (schema.pandas_metadata or {}).get("columns", ())
        if column.get("pandas_type") == "categorical"
        and schema.names.count(name := column.get("field_name")) == 1
        and pa.types.is_primitive(schema.field(name).type)
    }


def _feather(file: pa.NativeFile, places: list[int]) -> pa.ipc.RecordBatchFileReader:
    return pa.ipc.open_file(file, options=pa.ipc.IpcReadOptions(included_fields=places))


def _feather_batches(file: pa.NativeFile, places: list[int]) -> Iterator[pa.RecordBatch]:
    reader = _feather(file, places)
    return (reader.get_batch(at) for at in range(reader.num_record_batches))
