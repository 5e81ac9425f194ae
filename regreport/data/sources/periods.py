"""pandas' periods, which Arrow holds as counts of them."""

import json

import pyarrow as pa

from regreport.config.schema import Kind
from regreport.data.sources.cells import of_cells

_EXTENSION = "pandas.period"


def frequency(field: pa.Field) -> str | None:
    """If the column holds periods. Arrow knows their type only once pandas has told it."""
    if getattr(field.type, "extension_name", None) == _EXTENSION:
        return str(field.type.freq)
    metadata = field.metadata or {}
    if metadata.get(b"ARROW:extension:name") == _EXTENSION.encode():
        return str(json.loads(metadata[b"ARROW:extension:metadata"])["freq"])
    return None


def with_periods_read(array: pa.Array, field: pa.Field, kind: Kind | None) -> pa.Array:
    """Periods as their starts or, for a category, as pandas writes them. Any other column as it is."""
    if (freq := frequency(field)) is None:
        return array
    import pandas as pd

    counts = getattr(array, "storage", array).fill_null(pd.NaT.value).to_numpy()
    periods = pd.PeriodIndex.from_ordinals(counts, freq=freq)
    if kind == "category":
        return of_cells([None if pd.isna(period) else str(period) for period in periods])
    return pa.array(periods.start_time, from_pandas=True)
