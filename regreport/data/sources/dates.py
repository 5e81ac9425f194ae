"""Dates in their usual spellings, as days since 1970. Day against month is never guessed."""

import datetime
import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regreport.data.arrays import among, of_floats, to_floats
from regreport.data.sources.raw import BadValue
from regreport.stats.arrays import Floats

_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:end]: month for month, name in enumerate(_NAMES.split(), 1) for end in (3, 9)} | {"sept": 9}
_MONTH = rf"(?P<m>{'|'.join(_MONTHS)})\.?"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<y>\d{4}|\d\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_BEFORE_TIME = r"(?:T|,?\s+)"
_TIME = re.compile(
    r"(?P<H>\d\d?):(?P<M>\d\d)(?::(?P<S>\d\d(?:[.,]\d+)?))?\s?(?P<half>[ap]m)?"
    r" ?(?:Z|UTC|GMT|(?P<sign>[-+])(?P<zh>\d\d):?(?P<zm>\d\d)?)?",
    re.IGNORECASE,
)
_SPELLINGS = (
    r"(?P<y>\d{4})[-/.](?P<m>\d\d?)[-/.](?P<d>\d\d?)",
    rf"(?P<a>\d\d?)[-/](?P<b>\d\d?)[-/]{_YEAR}",
    r"(?P<a>\d\d?)\. ?(?P<b>\d\d?)\. ?(?P<y>\d{4})",
    r"(?P<a>\d\d)\.(?P<b>\d\d)\.(?P<y>\d\d)",
    rf"{_WEEKDAY}{_DAY}[-/ ]?{_MONTH}[-/, ]*{_YEAR}",
    rf"{_WEEKDAY}{_MONTH}[-/ ]{_DAY}[-/, ]+{_YEAR}",
    rf"(?P<y>\d{{4}})[-/ ]{_MONTH}(?:[-/ ]{_DAY})?",
    rf"{_MONTH}[-/ ](?P<y>\d{{4}})",
    rf"{_MONTH}-(?P<y>\d\d)",  # a spreadsheet's mmm-yy; it writes a day before the month
    r"(?P<y>[12]\d{3})[-/M](?P<m>0[1-9]|1[0-2])",
    r"(?P<m>0[1-9]|1[0-2])/(?P<y>[12]\d{3})",
    r"(?P<y>\d{4})[- ]?Q(?P<q>[1-4])",
    r"Q(?P<q>[1-4])[- ](?P<y>\d{4})",
)
# These are numbers too, so they are dates only in a column that is known to hold dates.
_DIGITS_ONLY = r"(?P<y>\d{4})(?:(?P<m>\d\d)(?P<d>\d\d)?)?"
DATE = "(?i:" + re.sub(r"\(\?P<\w+>", "(?:", f"(?:{'|'.join(_SPELLINGS)})(?:{_BEFORE_TIME}{_TIME.pattern})?") + ")"

_EPOCH = datetime.date(1970, 1, 1)
_PER_DAY = {"s": 86_400, "ms": 86_400e3, "us": 86_400e6, "ns": 86_400e9}
_NOT_A_DATE = (
    "which is not a date such as 2024-01-31. Correct it, list it in data.missing if it means no value, "
    "or give the column 'type: category' under columns."
)


def days(array: pa.Array) -> pa.Array:
    """Of Arrow dates, timestamps or durations. A timestamp with a zone counts in UTC."""
    if pa.types.is_date(array.type):
        array = array.cast(pa.timestamp("ms"))
    ticks = array.cast(pa.int64()).cast(pa.float64(), safe=False)
    return of_floats(to_floats(ticks) / _PER_DAY[array.type.unit])


@dataclass
class DateParser:
    order: str | None

    def parse(self, texts: pa.Array) -> pa.Array:
        """The texts are trimmed, and null where missing."""
        for zone in (None, "UTC"):
            try:
                texts[:20].cast(pa.timestamp("us", zone))  # failing is slow, so fail early
                return days(texts.cast(pa.timestamp("us", zone)))
            except pa.ArrowInvalid:
                continue
        # Apart, days and times of day have few distinct values.
        day_texts = pc.replace_substring_regex(texts, rf"{_BEFORE_TIME}\d\d?:\d\d.*", "")
        times = pc.extract_regex(texts, r"(?P<time>\d\d?:\d\d.*)").flatten()[0]
        patterns = [re.compile(spelling, re.IGNORECASE) for spelling in (*_SPELLINGS, _DIGITS_ONLY)]
        found = {text: _fields(text, patterns) for text in day_texts.drop_null().unique().to_pylist()}
        self._settle_order(found, day_texts)
        midnights = _each(day_texts, lambda text: 86_400 * self._day(found[text]))
        return of_floats((midnights + np.nan_to_num(_each(times, _seconds))) / 86_400)

    def _day(self, fields: dict[str, str]) -> int:
        if "a" not in fields:
            return _day(fields)
        first, second = "md" if self.order == "mdy" else "dm"
        try:
            return _day(fields | {first: fields["a"], second: fields["b"]})
        except ValueError:
            lead = "month" if self.order == "mdy" else "day"
            raise BadValue(0, f"which is no date with the {lead} first. Correct it, or set data.date_order.") from None

    def _settle_order(self, found: dict[str, dict[str, str]], texts: pa.Array) -> None:
        pairs = {text: (int(fields["a"]), int(fields["b"])) for text, fields in found.items() if "a" in fields}
        unequal = [text for text, (first, second) in pairs.items() if first != second]
        if self.order or not unequal:
            return
        # One mistyped value must not decide for all the others.
        day_first, month_first = (sum(pair[side] > 12 for pair in pairs.values()) for side in (0, 1))
        if day_first == month_first == 0:
            raise BadValue(
                among(texts, unequal[:1]).argmax(),
                "in which the day or the month may come first. Set data.date_order to dmy or mdy.",
            )
        self.order = "dmy" if day_first >= month_first else "mdy"


def _fields(text: str, patterns: list[re.Pattern[str]]) -> dict[str, str]:
    for pattern in patterns:
        if match := pattern.fullmatch(text):
            return {name: value.lower() for name, value in match.groupdict().items() if value}
    return {}


def _each(texts: pa.Array, value_of: Callable[[str], float]) -> Floats:
    encoded, values = texts.dictionary_encode(), []
    for text in encoded.dictionary.to_pylist():
        try:
            values.append(value_of(text))
        except (BadValue, KeyError, ValueError) as error:
            problem = str(error) if isinstance(error, BadValue) else _NOT_A_DATE
            raise BadValue(among(texts, [text]).argmax(), problem) from None
    return to_floats(of_floats(np.array(values, float)).take(encoded.indices))


def _day(fields: dict[str, str]) -> int:
    year = int(fields["y"])
    if len(fields["y"]) == 2:
        year += 1900 if year >= 69 else 2000
    month = 3 * int(fields["q"]) - 2 if "q" in fields else _MONTHS.get(name := fields.get("m", "1")) or int(name)
    return (datetime.date(year, month, int(fields.get("d", 1))) - _EPOCH).days


def _seconds(text: str) -> float:
    """Since midnight in UTC."""
    fields = _fields(text, [_TIME])
    hour, minute, second = int(fields["H"]), int(fields["M"]), float(fields.get("S", "0").replace(",", "."))
    if hour > 24 or minute > 59 or second >= 61:
        raise ValueError(text)
    if "half" in fields:
        hour = hour % 12 + 12 * (fields["half"] == "pm")
    ahead = (int(fields.get("zh", 0)) * 60 + int(fields.get("zm", 0))) * (-1 if fields.get("sign") == "-" else 1)
    return (hour * 60 + minute - ahead) * 60 + second
