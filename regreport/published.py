"""Which fields of a record reach results.json, and how."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

import msgspec
import numpy as np

INTERNAL = {"internal": True}  # as a field's metadata, keeps it out of results.json


def plain(value: Any) -> Any:
    """A record as strict JSON values, with None for what is undefined."""
    if isinstance(value, float):
        return float(value) + 0.0 if math.isfinite(value) else None
    if value is None or isinstance(value, str):
        return str(value) if value else value
    if isinstance(value, Mapping):
        # A wide model has millions of floats here, which are spared a call each.
        return {
            key: item + 0.0 if type(item) is float and math.isfinite(item) else plain(item)
            for key, item in value.items()
        }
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
