"""The SHA-256 of rows that are not in a file."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa

from regreport.data.arrays import decoded, of_texts, text_bytes, to_floats, to_mask, to_values


class RowDigest:
    """Column by column, so that it does not depend on where batches end."""

    def __init__(self, *heading: str) -> None:
        self._heading = heading
        self._streams: dict[tuple[int, int], Any] = defaultdict(hashlib.sha256)

    def add(self, place: int, pieces: Iterable[pa.Array]) -> None:
        """More of one column. Each column may have its own thread."""
        for array in pieces:
            for stream, content in enumerate(_content(array)):
                self._streams[place, stream].update(np.ascontiguousarray(content))

    def sha256(self) -> str:
        whole = hashlib.sha256("\0".join(self._heading).encode(errors="replace"))
        for key in sorted(self._streams):
            whole.update(self._streams[key].digest())
        return whole.hexdigest()


def _content(array: pa.Array) -> list[np.ndarray]:
    if pa.types.is_floating(array.type):
        return [to_floats(array.cast(pa.float64()))]
    present = to_mask(array.is_valid())
    if pa.types.is_signed_integer(array.type) or pa.types.is_timestamp(array.type):
        return [present, to_values(array.drop_null().cast(pa.int64()), np.int64)]
    try:
        texts = decoded(array).cast(pa.string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        texts = of_texts([repr(value) for value in array.to_pylist()])
    starts, data = text_bytes(texts.drop_null())
    return [present, np.diff(starts), data]
