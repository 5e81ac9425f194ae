"""Parquet and Feather."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from regreport.config.schema import DataSettings
from regreport.data.sources.frames import text_columns
from regreport.data.sources.raw import Chunk, Opened, Request, Style, chunk_rows
from regreport.data.table import clean_name
from regreport.errors import Refusal

_BUFFER_BYTES = 2**20


def open_columnar(path: Path, name: str, settings: DataSettings) -> Opened:
    is_parquet = path.suffix.lower() in (".parquet", ".pq")
    with _reading(path, name) as file:
        schema = _parquet(file).schema_arrow if is_parquet else _feather(file, []).schema
        # pandas saves its unnamed index as a column, which is no variable.
        names = ["" if each.startswith("__index_level_") else clean_name(each) for each in schema.names]

    def chunks(request: Request) -> Iterator[Chunk]:
        places, step = sorted(request), chunk_rows(len(request))
        with _reading(path, name) as file:
            for batch in _parquet_batches(file, places, step) if is_parquet else _feather_batches(file, places):
                batch.validate(full=True)
                for start in range(0, batch.num_rows, step):
                    yield Chunk(dict(zip(places, batch.slice(start, step).columns, strict=True)))

    return Opened(name, names, chunks, text_columns(schema), Style(typed=True))


@contextmanager
def _reading(path: Path, name: str) -> Iterator[pa.NativeFile]:
    try:
        with pa.OSFile(str(path)) as file:
            yield file
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise Refusal(f"Cannot read {name}: {str(error).strip()[:200]} Save it again.") from None


def _parquet(file: pa.NativeFile) -> "pa.parquet.ParquetFile":
    from pyarrow import parquet

    # Buffered like this, a row group is never in memory whole.
    return parquet.ParquetFile(file, buffer_size=_BUFFER_BYTES, pre_buffer=False, page_checksum_verification=True)


def _parquet_batches(file: pa.NativeFile, places: list[int], rows: int) -> Iterator[pa.RecordBatch]:
    parquet = _parquet(file)
    every = parquet.schema_arrow.names
    names = [every[place] for place in places]
    for group in range(parquet.num_row_groups):
        for batch in parquet.iter_batches(rows, [group], list(dict.fromkeys(names))):
            first = {name: at for at, name in reversed(list(enumerate(batch.schema.names)))}
            yield batch.select([first[name] for name in names])


def _feather(file: pa.NativeFile, places: list[int]) -> pa.ipc.RecordBatchFileReader:
    return pa.ipc.open_file(file, options=pa.ipc.IpcReadOptions(included_fields=places))


def _feather_batches(file: pa.NativeFile, places: list[int]) -> Iterator[pa.RecordBatch]:
    reader = _feather(file, places)
    return (reader.get_batch(at) for at in range(reader.num_record_batches))
