"""CSV files that a spreadsheet opens as they were meant: UTF-8 with its mark, and text that stays text."""

import codecs
import csv
import io
import math
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from regreport.document import Cell, Link, Number, Status, Table

# What a spreadsheet would run. A plain number with a sign is safe, and may be a row's id.
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_PLAIN_NUMBER = r"^[+\-][0-9]+(\.[0-9]+)?$"


def of_table(table: Table) -> bytes:
    """Every row, with numbers at full precision."""
    output = io.StringIO()
    csv.writer(output).writerows([_value(cell) for cell in row] for row in [table.heads, *table.rows])
    return output.getvalue().encode("utf-8-sig", errors="replace")


def rows_csv(columns: Mapping[str, NDArray[Any]], header: bool) -> bytes:
    """One batch of a file; the first batch has the header. What is not finite is blank."""
    import pyarrow as pa
    import pyarrow.csv

    table = pa.table({_as_text(name): _arrow_column(values) for name, values in columns.items()})
    output = io.BytesIO()
    output.write(codecs.BOM_UTF8 if header else b"")
    pyarrow.csv.write_csv(table, output, pyarrow.csv.WriteOptions(include_header=header, batch_size=16_384))
    return output.getvalue()


def read_text(path: Path) -> Iterator[str]:
    """Each cell, and a line break after each row."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.reader(file):
            yield from (*row, "\n")


def _value(cell: Cell) -> str | float:
    match cell:
        case Number(value=value):
            return "" if value is None or not math.isfinite(value) else repr(float(value)).removesuffix(".0")
        case Status():
            return cell.word
        case Link():
            return _as_text(cell.text)
    return _as_text(cell)


def _as_text(text: str) -> str:
    return f"'{text}" if re.match(_FORMULA, text) and not re.match(_PLAIN_NUMBER, text) else text


def _arrow_column(values: NDArray[Any]) -> Any:
    import numpy as np
    import pyarrow as pa
    import pyarrow.compute as pc

    if values.dtype.kind == "f":
        return pa.array(values, mask=~np.isfinite(values))
    column = pa.array(values.tolist() if values.dtype.kind == "T" else values, from_pandas=True)
    if not pa.types.is_string(column.type):
        return column
    runs = pc.and_not(pc.match_substring_regex(column, _FORMULA), pc.match_substring_regex(column, _PLAIN_NUMBER))
    return pc.if_else(runs, pc.binary_join_element_wise("'", column, ""), column)
