"""One column's values, chunk after chunk, to one kind. The first values settle it, and later ones must agree."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regreport.config.limits import MAX_LABEL
from regreport.config.schema import DataSettings, Kind
from regreport.data.arrays import among, matches, nulled, of_floats, of_numpy, of_texts, to_floats, to_mask, to_values
from regreport.data.sources import doubts
from regreport.data.sources.dates import DATE, DateParser, days
from regreport.data.sources.levels import FEW_LEVELS, LevelParser, as_is, as_text
from regreport.data.sources.numbers import INFINITE, NUMBER, NumberParser, padded_codes, plain_numbers, trimmed
from regreport.data.sources.quantities import DURATION, Duration, Notation, notation_of, unwrapped
from regreport.data.sources.raw import AmbiguousValue, BadValue, Style
from regreport.data.table import Column, Precision

_SAMPLE = 2_000
_MOST_COUNTS = 12
_SAY_WHICH = "Give the column 'type: category' or 'type: number' under columns."
_NARROW: dict[pa.DataType, Precision] = {pa.float16(): "float16", pa.float32(): "float32"}


def is_text(kind: pa.DataType) -> bool:
    if pa.types.is_dictionary(kind):
        return is_text(kind.value_type)
    return bool(kind in (pa.string(), pa.large_string(), pa.string_view()))


def _is_number(kind: pa.DataType) -> bool:
    return any(test(kind) for test in (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal))


def _is_date(kind: pa.DataType) -> bool:
    return bool(pa.types.is_date(kind) or pa.types.is_timestamp(kind))


class ColumnReader:
    def __init__(self, kind: Kind | None, settings: DataSettings) -> None:
        self.kind = kind
        self.bare_na: str | None = None  # where the first unquoted NA stands
        self._na_is_level: bool | None = None
        self._levels = LevelParser(settings.missing or ())
        self._settings = settings
        self._missing = settings.missing or ()
        self._missing_numbers = list(_numbers_among(self._missing))
        self._dates = DateParser(settings.date_order, one_period=kind is None)
        self._order: dict[str, None] = {}
        self._notation: Notation | None = None
        self._precision: Precision = "float64"
        self._guessed = kind is None  # neither the config nor the source gives the kind
        self._may_be_dates = kind is None
        self._may_be_codes = False
        self._empty = True
        self.start_file(Style(), bare=False)

    def start_file(self, style: Style, bare: bool) -> None:
        self._bare = bare
        self._dates.day_zero = style.day_zero
        self._numbers = NumberParser(style, self._missing, self._settings.decimal)

    def convert(self, array: pa.Array) -> pa.Array:
        """While the kind is still open, the values are all blank or words for it, and stay text."""
        array = self._unpacked(array)
        self.kind = self.kind or self._infer(array)
        if self.kind is None:
            return as_is(nulled(array, np.ones(len(array), bool)) if array.type != pa.string() else array)
        values = {"number": self._to_numbers, "date": self._to_dates, "category": self._to_levels}[self.kind](array)
        self._empty &= values.null_count == len(values)
        self._may_be_dates = self._may_be_dates and self.kind == "number" and doubts.could_be_dates(to_floats(values))
        return values

    def has_bare_na(self, array: pa.Array) -> bool:
        return bool(self._bare and array.type == pa.string() and array.null_count)

    def doubtful_codes(self) -> list[str]:
        """Some of the levels, if an unquoted NA may be one more of them and the config does not say."""
        in_doubt = self.bare_na and self._settings.missing is None and "NA" not in self._levels.seen
        return self._levels.codes() if in_doubt else []

    def column(self, label: str | None) -> Column:
        column = self._category() if self.kind == "category" else self._measure()
        return replace(column, label=label, empty=self._empty)

    def _measure(self) -> Column:
        if self.kind == "date":
            return Column("date", zoned=self._dates.zone.is_given, offsets=self._dates.zone.offsets())
        return Column(
            "number",
            shares=self._numbers.unit == "%",
            unit=self._notation.unit if self._notation else None,
            precision=self._precision,
            doubt=doubts.DIGITS_OR_DATES if self._may_be_dates and not self._empty else None,
        )

    def _category(self) -> Column:
        seen, longest = self._levels.seen, self._levels.longest
        if self._order:
            return Column("category", tuple(self._order), longest=longest)
        # Overlong levels are refused where they are used, and are slow to search.
        short = {level for level in seen if len(level) <= MAX_LABEL}
        return Column(
            "category",
            doubts.order_in_time(seen) if len(seen) < FEW_LEVELS else None,
            doubt=doubts.doubt_about(short) if self._guessed else None,
            twins=doubts.twins_among(short),
            longest=longest,
        )

    def remarks(self) -> Iterator[str]:
        """How values were read, each to follow "Read ..."."""
        if self.kind == "number":
            if self._notation:
                yield self._notation.remark
            if self._numbers.decimal == ",":
                yield "with a decimal comma"
            if self._numbers.grouped:
                yield "with thousands separators"
            if unit := self._numbers.unit:
                yield "as shares, so that 5% is 0.05" if unit == "%" else f"without the sign {unit}"
        if self.kind == "date":
            yield from self._dates.remarks()
        if self.kind == "category" and self.bare_na:
            yield f"with NA as a {'level' if self._na_is_level else 'missing value'}"

    def _unpacked(self, array: pa.Array) -> pa.Array:
        try:
            if pa.types.is_dictionary(array.type):
                self.kind, self._guessed = self.kind or "category", False
                levels = self._unpacked(array.dictionary)
                if array.type.ordered and self.kind == "category":
                    self._order |= dict.fromkeys(self._levels.clean(as_text(levels)).drop_null().to_pylist())
                return levels.take(array.indices)
            if array.type in _NARROW:
                self._precision = _NARROW[array.type]
                return array.cast(pa.float32())
            if pa.types.is_duration(array.type) or (pa.types.is_time(array.type) and self.kind != "category"):
                self._notation = Duration()
                return days(array)
            if _is_number(array.type) or _is_date(array.type) or pa.types.is_boolean(array.type):
                return array
            return unwrapped(as_text(array))
        except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
            problem = (
                f"of the type {array.type}, which is no number, date or text. Convert it, or leave the column out."
            )
            raise BadValue(to_mask(array.is_valid()).argmax(), problem) from None

    def _infer(self, array: pa.Array) -> Kind | None:
        if array.type == pa.string():
            return self._infer_from_text(trimmed(array, self._missing))
        if array.null_count == len(array):
            return None
        return "number" if _is_number(array.type) else "date" if _is_date(array.type) else "category"

    def _infer_from_text(self, texts: pa.Array) -> Kind | None:
        present = texts.drop_null()
        if not len(present):
            return None
        sample = _sample(present)
        if plain_numbers(sample) is None and (not _mostly(sample, NUMBER) or _are_capped_counts(present)):
            return _kind_of_words(sample)
        if matches(sample, r"\d+|.*[A-Za-z].*").all() and padded_codes(present).any():
            return "category"
        self._may_be_codes = bool(matches(sample, r"\d+").all())
        if self._numbers.style.typed and self._may_be_codes and matches(present, r"\d+").all():
            raise AmbiguousValue(to_mask(texts.is_valid()).argmax(), f"a number that is stored as text. {_SAY_WHICH}")
        return "number"

    def _to_numbers(self, array: pa.Array) -> pa.Array:
        if array.type == pa.string():
            if self._may_be_codes and (padded := padded_codes(array) & ~among(array, self._missing)).any():
                raise BadValue(padded.argmax(), f"a zero-padded code below many plain numbers. {_SAY_WHICH}")
            numbers = self._parse_numbers(array)
        elif _is_date(array.type):
            numbers = days(array)
        else:  # a decimal's own cast to double is not correctly rounded
            numbers = (as_is(array) if pa.types.is_decimal(array.type) else array).cast(pa.float64(), safe=False)
        if not self._missing and np.isfinite(to_values(numbers, np.float64)).all():
            return numbers
        values = to_floats(numbers)
        with np.errstate(over="ignore"):
            codes = np.array(self._missing_numbers, self._precision if array.type in _NARROW else float)
        values = np.where(np.isin(values, codes), np.nan, values)
        if (infinite := np.isinf(values)).any():
            raise BadValue(infinite.argmax(), INFINITE)
        return of_floats(values)

    def _parse_numbers(self, texts: pa.Array) -> pa.Array:
        if self._empty and len(present := trimmed(texts, self._missing).drop_null()):
            sample = _sample(present)
            self._notation = notation_of(sample) if plain_numbers(sample) is None else None
        if self._notation:
            return self._notation.parse(trimmed(texts, self._missing), self._numbers)
        return self._numbers.parse(texts)

    def _to_dates(self, array: pa.Array) -> pa.Array:
        if _is_date(array.type) and not self._missing:
            return self._dates.of_stamps(array)
        return self._dates.parse(trimmed(as_text(array), self._missing))

    def _to_levels(self, array: pa.Array) -> pa.Array:
        levels, listed = self._levels.parse(as_text(array)), self._settings.missing
        if listed is None or "NA" in listed or not self.has_bare_na(array):
            return levels
        if self._na_is_level is None:  # a list of other words, such as -999, says nothing of NA unless it is in doubt
            self._na_is_level = not listed or "" in listed or bool(self._levels.codes())
        return self._levels.parse(pc.coalesce(array, of_texts(["NA"])[0])) if self._na_is_level else levels


def _sample(texts: pa.Array) -> pa.Array:
    return texts.take(of_numpy(np.arange(0, len(texts), -(-len(texts) // _SAMPLE))))


def _are_capped_counts(texts: pa.Array) -> bool:
    """Such as 0, 1, 2 and 3+."""
    levels = pc.unique(texts)
    return len(levels) <= _MOST_COUNTS and bool(matches(levels, r"\d+\+?").all() and matches(levels, r".*\+").any())


def _kind_of_words(sample: pa.Array) -> Kind:
    """Of texts that are not plain numbers."""
    if all(map(doubts.is_season, pc.unique(sample).to_pylist())):
        return "category"
    if _mostly(sample, DATE):
        return "date"
    return "number" if _mostly(sample, DURATION) else "category"


def _mostly(texts: pa.Array, pattern: str) -> bool:
    """By rows or by distinct values, so that one frequent word does not hide a column of numbers."""
    return any(2 * matches(values, pattern).sum() > len(values) for values in (texts, pc.unique(texts)))


def _numbers_among(words: tuple[str, ...]) -> Iterator[float]:
    for word in words:
        with contextlib.suppress(ValueError):
            yield float(word.replace("−", "-"))


def shown(array: pa.Array, index: int) -> str:
    value = array[index : index + 1]
    try:
        text = str(value.to_pylist()[0])
    except (ValueError, OverflowError, KeyError):
        text = "?"
    return repr(text if len(text) <= 60 else text[:57] + "...")
