"""Arrow arrays to and from NumPy and Python, through their buffers.

`pa.array`, `pa.scalar` and `to_numpy` import pandas, which takes a third of a small run.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from regreport.stats.arrays import Floats, Mask


def of_numpy(values: NDArray[Any], present: Mask | None = None) -> pa.Array:
    data = _bits(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [_validity(present), data])


def of_floats(values: Floats) -> pa.Array:
    """NaN becomes null."""
    return of_numpy(values, ~np.isnan(values))


def of_texts(texts: Sequence[str | None]) -> pa.Array:
    encoded = [text.encode(errors="replace") if text else b"" for text in texts]
    ends = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    present = np.array([text is not None for text in texts], bool)
    buffers = [_validity(present), pa.py_buffer(ends), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(texts), buffers)


def to_values(array: pa.Array, dtype: type[np.generic]) -> NDArray[Any]:
    """What stands at a null is arbitrary."""
    if not len(array):
        return np.empty(0, dtype)
    return np.frombuffer(array.buffers()[1], dtype, array.offset + len(array))[array.offset :]


def to_floats(array: pa.Array) -> Floats:
    """Null becomes NaN."""
    values = to_values(array, np.float64)
    return np.where(to_mask(array.is_valid()), values, np.nan) if array.null_count else values


def to_mask(flags: pa.Array) -> Mask:
    """Null is false."""
    return to_values(pc.and_kleene(flags, flags.is_valid()).cast(pa.uint8()), np.bool_)


def contiguous(column: pa.ChunkedArray) -> pa.Array:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def decoded(array: pa.Array) -> pa.Array:
    """A dictionary of texts as plain texts. Arrow's own cast cannot do it for those that Polars makes."""
    if pa.types.is_dictionary(array.type):
        return array.dictionary.cast(pa.string()).take(array.indices)
    return array


def text_bytes(texts: pa.Array) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    """Where each text starts, with the end of the last, and their bytes."""
    _, offsets, data = texts.buffers()
    starts = np.frombuffer(offsets, np.int32, texts.offset + len(texts) + 1)[texts.offset :]
    return starts - starts[0], np.frombuffer(data or b"", np.uint8)[starts[0] : starts[-1]]


def matches(texts: pa.Array, pattern: str) -> Mask:
    """Which texts the pattern matches whole."""
    return to_mask(pc.match_substring_regex(texts, f"^(?:{pattern})$"))


def among(texts: pa.Array, words: Sequence[str]) -> Mask:
    return to_mask(pc.is_in(texts, value_set=of_texts(words)))


def nulled(array: pa.Array, where: Mask) -> pa.Array:
    return pc.if_else(of_numpy(where), pa.nulls(1, array.type)[0], array) if where.any() else array


def _bits(flags: Mask) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))


def _validity(present: Mask | None) -> pa.Buffer | None:
    return None if present is None or present.all() else _bits(present)
