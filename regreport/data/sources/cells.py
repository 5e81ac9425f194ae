"""Python values, from a spreadsheet, a database or JSON, as one Arrow array."""

import datetime
import decimal
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from regreport.data.arrays import of_floats, of_numpy, of_texts


def of_cells(cells: Sequence[Any]) -> pa.Array:
    """Numbers if all are numbers. Otherwise text, which is then read as any other text is."""
    kinds = set(map(type, cells))
    if kinds <= {str, type(None)}:
        return of_texts(cells)
    if kinds <= {float, type(None)}:
        return of_floats(np.fromiter(cells, float, len(cells)))
    try:
        if kinds == {int}:
            return of_numpy(np.array(cells, np.int64))
        if kinds <= {int, float, type(None)}:
            values = np.fromiter(cells, float, len(cells))
            if float in kinds or not (np.abs(values) >= 2**53).any():  # a long id must keep its last digits
                return of_floats(values)
    except OverflowError:
        pass
    return of_texts([None if cell is None else cell_text(cell) for cell in cells])


def cell_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, float | decimal.Decimal):
        text = re.sub(r"\.0*$", "", str(cell))
        # As it stands, 1.234 could be taken for grouped thousands.
        return text + "0" if re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text) else text
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    return bytes(cell).hex() if isinstance(cell, bytes | memoryview) else str(cell)
