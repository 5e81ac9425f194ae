"""Which fields of a record reach results.json, and how."""

import dataclasses
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

INTERNAL = {"internal": True}  # as a field's metadata, keeps it out of results.json


class NamedMatrix(Mapping[str, dict[str, Any]]):
    """A square matrix by the names of its rows and columns. As dicts, all at once, it would be eight times as large."""

    def __init__(self, names: Sequence[str], values: NDArray[np.float64], is_plain: bool = False) -> None:
        self._names, self._values, self._is_plain = names, values, is_plain
        self._places = {name: place for place, name in enumerate(names)}
        self._last: tuple[str | None, dict[str, Any]] = None, {}

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __getitem__(self, name: str) -> dict[str, Any]:
        last, row = self._last  # cells are looked up along a row
        if name != last:
            values = self._values[self._places[name]]
            row = dict(zip(self._names, plain(values) if self._is_plain else values.tolist(), strict=True))
            self._last = name, row
        return row

    def as_plain(self) -> "NamedMatrix":
        return NamedMatrix(self._names, self._values, is_plain=True)


def plain(value: Any) -> Any:
    """A record as strict JSON values, with None for what is undefined. A `NamedMatrix` stays one, of such values."""
    if isinstance(value, float):
        return float(value) + 0.0 if math.isfinite(value) else None
    if value is None or isinstance(value, str):
        return str(value) if value else value
    if isinstance(value, NamedMatrix):
        return value.as_plain()
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray) and value.dtype == float and np.isfinite(value).all():
        return (value + 0.0).tolist()  # a wide model has millions of floats here, which are spared a call each
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, np.generic | np.ndarray):
        return plain(value.tolist())
    if isinstance(value, msgspec.Struct):
        return msgspec.json.decode(msgspec.json.encode(value))
    if dataclasses.is_dataclass(value):
        published = (field for field in dataclasses.fields(value) if field.metadata != INTERNAL)
        return {field.name.rstrip("_"): plain(getattr(value, field.name)) for field in published}
    return value
