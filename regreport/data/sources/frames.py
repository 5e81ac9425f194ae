"""A DataFrame in memory: pandas, or anything that offers the Arrow stream interface."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa

from regreport.cores import cores
from regreport.data.arrays import contiguous, of_floats
from regreport.data.sources.cells import of_cells
from regreport.data.sources.columns import is_text
from regreport.data.sources.digest import RowDigest
from regreport.data.sources.periods import frequency, with_periods_read
from regreport.data.sources.raw import CHUNK_ROWS, Chunk, Opened, Request, Style, Watch, chunk_rows
from regreport.data.table import clean_name
from regreport.errors import Refusal

NAME = "DataFrame"


def text_columns(schema: pa.Schema) -> list[int]:
    """The first few, in which a totals row would have its caption."""
    return [place for place, field in enumerate(schema) if is_text(field.type)][:3]


def open_frame(frame: object) -> tuple[Opened, Watch]:
    table = _to_arrow(frame)
    names = [clean_name(name) for name in table.column_names]

    def chunks(request: Request) -> Iterator[Chunk]:
        columns = (_pieces(table.column(place), chunk_rows(len(request))) for place in request)
        for pieces in zip(*columns, strict=True):
            arrays = zip(request, pieces, strict=True)
            yield Chunk({at: with_periods_read(array, table.field(at), request[at]) for at, array in arrays})

    @contextmanager
    def watch() -> Iterator[Callable[[], str]]:
        digest = RowDigest(*names)
        with ThreadPoolExecutor(cores()) as pool:
            hashing = [
                pool.submit(digest.add, place, _pieces(column, CHUNK_ROWS))
                for place, column in enumerate(table.columns)
            ]

            def sha256() -> str:
                for column in hashing:
                    column.result()
                return digest.sha256()

            yield sha256

    return Opened(NAME, names, chunks, text_columns(table.schema), Style(typed=True)), watch


def _pieces(column: pa.ChunkedArray, rows: int) -> Iterator[pa.Array]:
    return (contiguous(column.slice(start, rows)) for start in range(0, len(column), rows))


def _to_arrow(frame: Any) -> pa.Table:
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(frame, pandas.DataFrame):
        return _from_pandas(frame)
    if not hasattr(frame, "__arrow_c_stream__"):
        lazy = " Call its collect() first." if hasattr(frame, "collect") else ""
        raise Refusal(f"data must be a pandas, Polars or Arrow table, not a {type(frame).__name__}.{lazy}")
    try:
        return pa.RecordBatchReader.from_stream(frame).read_all()
    except pa.ArrowException as error:
        raise Refusal(f"data must be a table of columns, and this {type(frame).__name__} is not: {error}") from None


def _from_pandas(frame: Any) -> pa.Table:
    """Column by column, since Arrow refuses a whole frame for a repeated name or one column of mixed values."""
    index = [(name, at) for at, name in enumerate(frame.index.names) if name is not None and name not in frame.columns]
    columns = [*((name, frame.index.get_level_values(at)) for name, at in index), *frame.items()]
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name, _ in columns]
    return pa.Table.from_arrays([_from_series(values) for _, values in columns], names)


def _from_series(values: Any) -> pa.Array:
    if values.dtype == np.float64:  # NumPy finds the NaNs sooner than Arrow
        return of_floats(values.to_numpy())
    try:
        array = pa.array(values, from_pandas=True)
        is_extension = isinstance(getattr(array.type, "value_type", array.type), pa.BaseExtensionType)
        if not is_extension or frequency(pa.field("", array.type)):
            return array
    except (pa.ArrowException, OverflowError, TypeError, ValueError):
        pass
    cells = of_cells(
        [None if absent else cell for cell, absent in zip(values.to_numpy(object).tolist(), values.isna(), strict=True)]
    )
    if values.dtype != "category":
        return cells
    levels = of_cells(values.array.categories.tolist())
    codes = pa.array(values.array.codes, mask=values.array.codes < 0)
    return pa.DictionaryArray.from_arrays(codes, levels, ordered=values.array.ordered)
