"""Every row and column of a source as it is stored, batch by batch, with the columns that a model needs also typed."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regreport.config.schema import DataSettings, Kind
from regreport.data.arrays import among, decoded, nulled, of_numpy, of_texts
from regreport.data.frame import Frame, from_arrow
from regreport.data.sources.columns import ColumnReader, is_text, shown
from regreport.data.sources.raw import AmbiguousValue, BadValue, Opened
from regreport.data.table import ROW, match_name
from regreport.errors import Refusal
from regreport.stats.arrays import Mask

MOST_UNREADABLE = 50  # distinct values in one batch, past which the column is of another kind


@dataclass(frozen=True)
class Verbatim:
    columns: Sequence[pa.Array]
    typed: Frame  # a value that cannot be read is missing here
    unreadable: Mapping[str, Mask]
    zoned: frozenset[str]  # the typed columns whose dates say their time zone


class VerbatimReader:
    """For files with the columns `names`. Those in `wanted` are typed: as the given kind, or as their values show."""

    def __init__(self, names: Sequence[str], wanted: Mapping[str, Kind | None], settings: DataSettings) -> None:
        self._names, self._decimal = names, settings.decimal
        of_values = DataSettings(date_order=settings.date_order, missing=settings.missing)
        self._readers = {name: ColumnReader(kind, of_values) for name, kind in wanted.items()}
        self.rows = 0
        self.skipped: Counter[str] = Counter()  # lines that are not data

    def batches(self, file: Opened) -> Iterator[Verbatim]:
        order = self._order(file)
        places = {name: order[self._names.index(name)] for name in self._readers}
        # The run's decimal mark decides only values such as 1,234, which the file leaves open.
        mark, style = self._decimal, file.style
        style = replace(style, if_comma=mark or style.if_comma, if_point=style.if_point or mark)
        for name, reader in self._readers.items():
            if self._names.count(name) > 1:
                raise Refusal(f"{file.name}: several columns are named '{name}'. Give them different names.")
            reader.start_file(style, places[name] in style.bare)
        request = dict.fromkeys(order) | {places[name]: reader.kind for name, reader in self._readers.items()}
        start = self.rows
        for chunk in file.chunks(request):
            for damage in chunk.damaged.values():
                raise damage
            if rows := len(chunk.columns[order[0]]):
                before = self.rows - start
                typed = {name: self._typed(name, chunk.columns[at], file, before) for name, at in places.items()}
                numbers = of_numpy(np.arange(self.rows + 1, self.rows + rows + 1))
                self.rows += rows
                yield Verbatim(
                    [_as_written(chunk.columns[place], file) for place in order],
                    from_arrow(pa.record_batch([numbers, *(own[0] for own in typed.values())], [ROW, *typed])),
                    {name: own[1] for name, own in typed.items()},
                    frozenset(name for name, reader in self._readers.items() if _is_zoned(reader)),
                )
        self.skipped += file.skipped

    def _order(self, file: Opened) -> list[int]:
        """The place of each column in this file."""
        if list(file.names) == list(self._names):
            return list(range(len(self._names)))
        found = [match_name(name, file.names) for name in self._names]
        if Counter(found) != Counter(set(file.names)) or len(found) != len(file.names):
            raise Refusal(f"{file.name} has other columns than the first file. Score it by itself.")
        return [file.names.index(name) for name in found]

    def _typed(self, name: str, array: pa.Array, file: Opened, rows_before: int) -> tuple[pa.Array, Mask]:
        """With the rows whose value cannot be read."""
        reader, is_unreadable = self._readers[name], np.zeros(len(array), bool)
        for attempt in range(MOST_UNREADABLE + 1):
            try:
                values = reader.convert(array)
                break
            except BadValue as bad:
                held = f"{file.name}, data row {rows_before + bad.index + 1}: '{name}' holds {shown(array, bad.index)}"
                if isinstance(bad, AmbiguousValue):
                    advice = "Write dates as 2024-01-31, and numbers as 1234.5."
                    raise Refusal(f"{held}, which can be read in two ways. {advice}") from None
                if attempt == MOST_UNREADABLE or not (is_text(array.type) or pa.types.is_floating(array.type)):
                    raise Refusal(f"{held}, and the model needs a {reader.kind or 'number'} there.") from None
                array = decoded(array)
                texts = array.cast(pa.string())
                alike = among(texts, [texts[bad.index].as_py()])
                array, is_unreadable = nulled(array, alike), is_unreadable | alike
        # With no kind yet, it has held nothing but blanks.
        return (values if reader.kind else pa.nulls(len(array), pa.float64())), is_unreadable


def _is_zoned(reader: ColumnReader) -> bool:
    return reader.kind == "date" and reader.column(None).zoned


def _as_written(array: pa.Array, file: Opened) -> pa.Array:
    if file.null_word and array.type == pa.string() and array.null_count:
        return pc.coalesce(array, of_texts([file.null_word])[0])
    return array
