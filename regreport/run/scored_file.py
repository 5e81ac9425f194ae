"""Writes scored rows as CSV or Parquet. The file appears only once it is whole."""

import codecs
import json
from collections.abc import Callable, Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from regreport.data.arrays import matches, of_numpy, of_texts, text_bytes
from regreport.data.sources.cells import cell_text
from regreport.data.sources.columns import is_text
from regreport.data.sources.levels import as_text
from regreport.data.sources.numbers import NUMBER
from regreport.errors import Refusal, RegreportError
from regreport.temporary import remove_abandoned, temporary_folder

_PREFIX = ".regreport-scoring-"
_FORMULA = r"(?s)(\s*[=+\-@]|[\t\r]).*"  # what a spreadsheet would run
_HARMLESS = rf"\s*(?:{NUMBER}|-+)\s*"  # a signed number in any notation, or dashes for a blank

Write = Callable[[Iterable[pa.RecordBatch], Path], None]


def write_scored(batches: Iterable[pa.RecordBatch], out: Path) -> None:
    write = _WRITERS.get(out.suffix.lower())
    if write is None or out.is_dir():
        raise Refusal(f"--out: name a file that ends in .csv or .parquet, not {out}.")
    remove_abandoned(out.parent, _PREFIX)
    try:
        with temporary_folder(out.parent, _PREFIX) as folder:
            write(batches, folder / "rows")
            (folder / "rows").replace(out)
    except OSError as error:
        raise RegreportError(f"Cannot write {out}: {error.strerror or error}") from None


def _write_csv(batches: Iterable[pa.RecordBatch], path: Path) -> None:
    comma, nothing, newline = of_texts([",", "", "\n"])
    with path.open("wb") as file:
        for place, batch in enumerate(batches):
            if not place:
                header = _fields(of_texts(batch.schema.names)).to_pylist()
                file.write(codecs.BOM_UTF8 + ",".join(header).encode() + b"\n")
            lines = pc.binary_join_element_wise(*map(_fields, batch.columns), comma)
            file.write(text_bytes(pc.binary_join_element_wise(lines, newline, nothing))[1].data)


def _fields(array: pa.Array) -> pa.Array:
    """Quoted only where they must be, and with text that would be a formula kept as text."""
    nothing, apostrophe, quote = of_texts(["", "'", '"'])
    if pa.types.is_floating(array.type) or pa.types.is_integer(array.type):
        return pc.coalesce(array.cast(pa.string()), nothing)
    texts = pc.coalesce(_texts(array), nothing)
    runs = matches(texts, _FORMULA)
    if runs.any():
        runs = runs & ~matches(texts, _HARMLESS)
        texts = pc.if_else(of_numpy(runs), pc.binary_join_element_wise(apostrophe, texts, nothing), texts)
    # Some spreadsheets split at semicolons and tabs too.
    awkward = pc.match_substring_regex(texts, '[",;\t\r\n]')
    if not awkward.true_count:
        return texts
    quoted = pc.binary_join_element_wise(quote, pc.replace_substring(texts, '"', '""'), quote, nothing)
    return pc.if_else(awkward, quoted, texts)


def _texts(array: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(array.type):
        return _texts(array.dictionary).take(array.indices)
    if pa.types.is_nested(array.type):
        return of_texts([None if cell is None else json.dumps(cell, default=cell_text) for cell in array.to_pylist()])
    if pa.types.is_decimal(array.type):
        return array.cast(pa.string())
    is_moment = pa.types.is_temporal(array.type) and not pa.types.is_duration(array.type)
    if is_text(array.type) or is_moment or pa.types.is_boolean(array.type) or pa.types.is_floating(array.type):
        return as_text(array)
    return of_texts([None if cell is None else cell_text(cell) for cell in array.to_pylist()])


def _write_parquet(batches: Iterable[pa.RecordBatch], path: Path) -> None:
    from pyarrow import parquet

    rest = iter(batches)
    first = next(rest)
    with parquet.ParquetWriter(path, first.schema) as writer:
        writer.write_batch(first)
        for batch in rest:
            writer.write_batch(pa.record_batch(list(map(_as_field, batch.columns, first.schema)), schema=first.schema))


def _as_field(array: pa.Array, field: pa.Field) -> pa.Array:
    """A workbook or a second file may change a column's type. Text is never turned into numbers: 007 is not 7."""
    if array.type == field.type:
        return array
    if array.null_count == len(array):
        return pa.nulls(len(array), field.type)
    problem = f"'{field.name}' changes from {field.type} to {array.type}, which Parquet cannot hold. Write a .csv."
    if is_text(array.type) and not is_text(field.type):
        raise Refusal(problem)
    try:
        return (_texts(array) if is_text(field.type) else array).cast(field.type)
    except pa.ArrowException:
        raise Refusal(problem) from None


_WRITERS: dict[str, Write] = {".csv": _write_csv, ".parquet": _write_parquet, ".pq": _write_parquet}
