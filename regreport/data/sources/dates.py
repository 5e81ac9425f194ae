"""Dates in their usual spellings, as days since 1970. Day against month is never guessed."""

import datetime
import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from regreport.data.arrays import among, of_floats, to_floats
from regreport.data.sources.raw import BadValue

_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:end]: month for month, name in enumerate(_NAMES.split(), 1) for end in (3, 9)} | {"sept": 9}
_MONTH = rf"(?P<m>{'|'.join(_MONTHS)})\.?"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<y>\d{4}|\d\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_TIME = (
    r"(?:(?:T|,?\s+)(?P<H>\d\d?):(?P<M>\d\d)(?::(?P<S>\d\d(?:[.,]\d+)?))?\s?(?P<half>[ap]m)?"
    r" ?(?:Z|UTC|GMT|(?P<sign>[-+])(?P<zh>\d\d):?(?P<zm>\d\d)?)?)?"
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
    r"(?P<y>[12]\d{3})[-/M](?P<m>0[1-9]|1[0-2])",
    r"(?P<m>0[1-9]|1[0-2])/(?P<y>[12]\d{3})",
    r"(?P<y>\d{4})[- ]?Q(?P<q>[1-4])",
    r"Q(?P<q>[1-4])[- ](?P<y>\d{4})",
)
# These are numbers too, so they are dates only in a column that is known to hold dates.
_DIGITS_ONLY = r"(?P<y>\d{4})(?:(?P<m>\d\d)(?P<d>\d\d)?)?"
DATE = "(?i:" + re.sub(r"\(\?P<\w+>", "(?:", f"(?:{'|'.join(_SPELLINGS)}){_TIME}") + ")"

_EPOCH = datetime.datetime(1970, 1, 1)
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
        encoded = texts.dictionary_encode()
        patterns = [re.compile(spelling + _TIME, re.IGNORECASE) for spelling in (*_SPELLINGS, _DIGITS_ONLY)]
        found = {text: _fields(text, patterns) for text in encoded.dictionary.to_pylist()}
        self._settle_order(found, texts)
        values = []
        for text, fields in found.items():
            try:
                values.append(_days(fields, self.order))
            except (KeyError, ValueError, OverflowError):
                first = {"dmy": "day", "mdy": "month"}.get(self.order or "") if "a" in fields else None
                problem = f"which is not a date with the {first} first. Correct it, or set data.date_order."
                raise BadValue(among(texts, [text]).argmax(), problem if first else _NOT_A_DATE) from None
        return of_floats(np.array(values, float)).take(encoded.indices)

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


def _days(fields: dict[str, str], order: str | None) -> float:
    if "a" in fields:
        fields = fields | dict(zip("md" if order == "mdy" else "dm", (fields["a"], fields["b"]), strict=True))
    year = int(fields["y"])
    if len(fields["y"]) == 2:
        year += 1900 if year >= 69 else 2000
    month = 3 * int(fields["q"]) - 2 if "q" in fields else _MONTHS.get(name := fields.get("m", "1")) or int(name)
    hour = int(fields.get("H", 0))
    if "half" in fields:
        hour = hour % 12 + 12 * (fields["half"] == "pm")
    moment = datetime.datetime(year, month, int(fields.get("d", 1)), hour, int(fields.get("M", 0)))
    ahead = (int(fields.get("zh", 0)) * 3600 + int(fields.get("zm", 0)) * 60) * (-1 if fields.get("sign") == "-" else 1)
    seconds = float(fields.get("S", "0").replace(",", "."))
    return (moment + datetime.timedelta(seconds=seconds - ahead) - _EPOCH) / datetime.timedelta(days=1)
