"""One batch of rows, as NumPy arrays."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from regreport.data.arrays import among, of_numpy, of_texts, text_bytes, to_floats, to_mask, to_values
from regreport.data.table import ROW
from regreport.stats.arrays import Floats, Hashes, Ints, Mask
from regreport.stats.hashing import text_keys

T = TypeVar("T")


@dataclass(frozen=True)
class Labels:
    """A text column: each row's place in `levels`, or −1 where it is missing."""

    codes: Ints
    levels: Sequence[str]

    @classmethod
    def of(cls, texts: Sequence[str | None]) -> Labels:
        places: dict[str, int] = {}
        codes = [-1 if text is None else places.setdefault(text, len(places)) for text in texts]
        return cls(np.array(codes, np.int64), list(places))

    def __getitem__(self, rows: Ints | Mask) -> Labels:
        codes = self.codes[rows]
        if len(self.levels) <= 8 * len(codes):
            return Labels(codes, self.levels)
        return Labels.of([self.levels[code] if code >= 0 else None for code in codes.tolist()])

    def texts(self) -> list[str | None]:
        levels = [*self.levels, None]
        return [levels[code] for code in self.codes.tolist()]

    def mapped(self, value_of: Callable[[str], float], missing: float = np.nan) -> Floats:
        return np.array([*map(value_of, self.levels), missing], float)[self.codes]

    def among(self, texts: Sequence[str]) -> Floats:
        """1 or 0 for each row, or NaN where it is missing."""
        return np.append(among(self._array, texts), np.nan)[self.codes]

    def places_in(self, levels: Sequence[str]) -> Ints:
        """Codes against another list of levels, with −1 for those it lacks."""
        places = {level: place for place, level in enumerate(levels)}
        return np.array([*(places.get(level, -1) for level in self.levels), -1])[self.codes]

    @property
    def _array(self) -> pa.Array:
        return self.levels.array if isinstance(self.levels, _Texts) else of_texts(self.levels)

    @cached_property
    def keys(self) -> Hashes:
        texts = self._array
        if len(texts) <= len(self.codes):
            return np.append(text_keys(*text_bytes(texts)), np.uint64(0))[self.codes]
        return text_keys(*text_bytes(texts.take(of_numpy(self.codes, self.codes >= 0))))

    def counts(self) -> dict[str, int]:
        totals = np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:]
        return {level: total for level, total in zip(self.levels, totals.tolist(), strict=True) if total}


Values = Floats | Labels


def is_missing(values: Values) -> Mask:
    return values.codes < 0 if isinstance(values, Labels) else np.isnan(values)


def keys_of(values: Values) -> Hashes:
    """Equal values get equal keys, in any batch and any process."""
    # Adding zero turns −0 into 0.
    return values.keys if isinstance(values, Labels) else (values + 0.0).view(np.uint64)


@dataclass(frozen=True, eq=False)
class Frame:
    row: Ints  # each data row's number, from 1
    columns: Mapping[str, Values]
    _memo: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(self.row)

    def __reduce__(self) -> tuple[type[Frame], tuple[Ints, Mapping[str, Values]]]:
        return Frame, (self.row, self.columns)

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Share a result among all that look at this batch."""
        if key not in self._memo:
            self._memo[key] = compute()
        result: T = self._memo[key]
        return result

    def forget(self) -> None:
        """Remembered results refer back to the frame, which would keep it alive until the next collection."""
        for result in self._memo.values():
            if isinstance(result, Frame) and result is not self:
                result.forget()
        self._memo.clear()

    def subset(self, keep: Callable[[Frame], Mask]) -> Frame:
        """Where it keeps every row, as it mostly does when a few are left out, it shares this frame's results."""
        return self.once(keep, lambda: self.where(keep(self)))

    def take(self, rows: Ints | Mask) -> Frame:
        return Frame(self.row[rows], {name: values[rows] for name, values in self.columns.items()})

    def where(self, keep: Mask) -> Frame:
        return self if keep.all() else self.take(keep)


def joined(first: Frame, second: Frame) -> Frame:
    def both(a: Values, b: Values) -> Values:
        if isinstance(a, Labels) and isinstance(b, Labels):
            levels = list(dict.fromkeys([*a.levels, *b.levels]))
            return Labels(np.concatenate([a.places_in(levels), b.places_in(levels)]), levels)
        return np.concatenate([np.asarray(a), np.asarray(b)])

    columns = {name: both(values, second.columns[name]) for name, values in first.columns.items()}
    return Frame(np.concatenate([first.row, second.row]), columns)


def either(rows: Mask, chosen: Values, other: Values) -> Values:
    """The first on these rows, and the second on the rest."""
    places = np.arange(len(rows))
    both = joined(Frame(places, {"": chosen}), Frame(places, {"": other})).columns[""]
    return both[np.where(rows, places, places + len(rows))]


def from_arrow(batch: pa.RecordBatch) -> Frame:
    arrays = dict(zip(batch.schema.names, batch.columns, strict=True))
    return Frame(to_values(arrays.pop(ROW), np.int64), {name: _values(array) for name, array in arrays.items()})


class _Texts(Sequence[str]):
    """Stays in Arrow until it is read: most passes look at only a few of a million ids."""

    def __init__(self, array: pa.Array) -> None:
        self.array = array

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, place: Any) -> Any:
        return self.array[place].as_py()

    def __iter__(self) -> Iterator[str]:
        yield from self.array.to_pylist()


def _values(array: pa.Array) -> Values:
    if pa.types.is_floating(array.type):
        return to_floats(array)
    encoded = array if pa.types.is_dictionary(array.type) else array.dictionary_encode()
    codes = to_values(encoded.indices.cast(pa.int64()), np.int64)
    return Labels(
        np.where(to_mask(encoded.is_valid()), codes, -1) if encoded.null_count else codes, _Texts(encoded.dictionary)
    )
