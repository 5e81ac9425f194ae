"""Dates in their usual spellings, as days since 1970. Day against month is never guessed."""

import datetime
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regreport.data.arrays import among, of_floats, to_floats
from regreport.data.sources.raw import AmbiguousValue, BadValue
from regreport.data.sources.zones import ABBREVIATIONS, SEVERAL_MEANINGS, OwnZone, seconds_ahead
from regreport.stats.arrays import Floats

_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:end]: month for month, name in enumerate(_NAMES.split(), 1) for end in (3, 9)} | {"sept": 9}
_MONTH = rf"(?P<m>{'|'.join(_MONTHS)})\.?"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<y>\d{4}|\d\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_BEFORE_TIME = r"(?:T|,?\s+)"
_TIME = re.compile(
    r"(?P<H>\d\d?):(?P<M>\d\d)(?::(?P<S>\d\d(?:[.,]\d+)?))?\s?(?P<half>[ap]m\b)?"
    r" ?(?:(?:UTC|GMT)?(?P<sign>[-+])(?P<zh>[01]?\d):?(?P<zm>\d\d)?)?"
    r" ?(?:[(\[]?(?P<zone>[a-z]{1,5}|[a-z]+/[-+\w/]+)[)\]]?)?",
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
    r"(?P<y>\d{4})[- ]?W(?P<w>\d\d?)(?:-?(?P<weekday>[1-7]))?",
)
# These are numbers too, so they are dates only in a column that is known to hold dates.
_DIGITS_ONLY = r"(?P<y>\d{4})(?:(?P<m>\d\d)(?P<d>\d\d)?)?"
_DAY_NUMBER = r"(?P<number>\d{5}(?:\.\d+)?)"
DATE = "(?i:" + re.sub(r"\(\?P<\w+>", "(?:", f"(?:{'|'.join(_SPELLINGS)})(?:{_BEFORE_TIME}{_TIME.pattern})?") + ")"

_EPOCH = datetime.date(1970, 1, 1)
_PER_DAY = {"s": 86_400, "ms": 86_400e3, "us": 86_400e6, "ns": 86_400e9}
_NOT_A_DATE = (
    "which is not a date such as 2024-01-31. Correct it, list it in data.missing if it means no value, "
    "or give the column 'type: category' under columns."
)
_NOT_A_ZONE = "whose time zone is not known. Write it as an offset, such as +01:00, or as a place: Europe/Berlin."


def days(array: pa.Array) -> pa.Array:
    """Of Arrow dates, timestamps, durations or times of day. A timestamp with a zone counts in UTC."""
    if pa.types.is_date(array.type):
        array = array.cast(pa.timestamp("ms"))
    ticks = array.cast(pa.int32() if pa.types.is_time32(array.type) else pa.int64()).cast(pa.float64(), safe=False)
    return of_floats(to_floats(ticks) / _PER_DAY[array.type.unit])


@dataclass
class DateParser:
    order: str | None
    one_period: bool  # whether to refuse a mix of years, months and days, which may be totals beside their parts
    day_zero: int | None = None
    zone: OwnZone = field(default_factory=OwnZone)
    _period: str | None = None
    _assumed: set[str] = field(default_factory=set)

    def of_stamps(self, array: pa.Array) -> pa.Array:
        """Of Arrow dates or timestamps."""
        instants = days(array)
        zone = getattr(array.type, "tz", None)
        self.zone.is_given |= zone is not None
        if zone is None or zone == "UTC":
            return instants
        if zone.startswith(("+", "-")):  # older Arrows know only places
            self.zone.learn(to_floats(instants), np.full(len(array), self._offset(f"00:00{zone}") / 86_400))
            return instants
        try:
            self._learn_zone(instants, pc.local_timestamp(array))
        except pa.ArrowInvalid:
            raise BadValue(0, _NOT_A_ZONE) from None
        return instants

    def parse(self, texts: pa.Array) -> pa.Array:
        """The texts are trimmed, and null where missing."""
        if self._period in (None, "day") and (instants := self._of_iso(texts)) is not None:
            return instants
        # Apart, days and times of day have few distinct values.
        day_texts = pc.replace_substring_regex(texts, rf"{_BEFORE_TIME}\d\d?:\d\d.*", "")
        times = pc.extract_regex(texts, r"(?P<time>\d\d?:\d\d.*)").flatten()[0]
        spellings = [*_SPELLINGS, _DIGITS_ONLY, *([] if self.day_zero is None else [_DAY_NUMBER])]
        patterns = [re.compile(spelling, re.IGNORECASE) for spelling in spellings]
        found = {text: _fields(text, patterns) for text in day_texts.drop_null().unique().to_pylist()}
        self._settle_order(found, day_texts)
        midnights = _each(day_texts, lambda text: round(86_400 * self._day(found[text]), 3))
        self._check_period(found, day_texts)
        clock = midnights + np.nan_to_num(_each(times, _seconds))
        ahead = self._seconds_ahead(times, clock)
        seconds = clock - np.nan_to_num(ahead)
        self.zone.learn(np.where(np.isnan(ahead), np.nan, seconds / 86_400), ahead / 86_400)
        return of_floats(seconds / 86_400)

    def remarks(self) -> Iterator[str]:
        if self.order:
            yield f"as dates with the {'day' if self.order == 'dmy' else 'month'} first"
        for name in sorted(self._assumed):
            yield f"with {name} as {ABBREVIATIONS[name]:+} hours from UTC"
        if self.zone.is_mixed:
            yield "in UTC, as a mix of time zones"

    def _of_iso(self, texts: pa.Array) -> pa.Array | None:
        """The quick way, if Arrow can read every value."""
        for zone in (None, "UTC"):
            try:
                texts[:20].cast(pa.timestamp("us", zone))  # failing is slow, so fail early
                instants = days(texts.cast(pa.timestamp("us", zone)))
            except pa.ArrowInvalid:
                continue
            if instants.null_count < len(instants):
                self._period = "day"
                self.zone.is_given |= zone is not None
            if zone and not pc.all(pc.ends_with(texts, "Z")).as_py():
                clock = pc.replace_substring_regex(texts, r"(Z|[-+]\d\d:?(\d\d)?)$", "")
                self._learn_zone(instants, clock.cast(pa.timestamp("us")))
            return instants
        return None

    def _learn_zone(self, instants: pa.Array, clock: pa.Array) -> None:
        self.zone.learn(to_floats(instants), to_floats(days(clock)) - to_floats(instants))

    def _seconds_ahead(self, times: pa.Array, clock: Floats) -> Floats:
        """Of UTC, and NaN where no zone is given."""
        ahead = np.array(_each(times, self._offset))
        places = pc.extract_regex(times, r"(?P<place>[A-Za-z]+/[-+\w/]+)").flatten()[0]
        for place in places.drop_null().unique().to_pylist():
            rows = among(places, [place]) & np.isnan(ahead)
            try:
                ahead[rows] = seconds_ahead(place, clock[rows])
            except (KeyError, ValueError, OSError, OverflowError):
                raise BadValue(among(places, [place]).argmax(), _NOT_A_ZONE) from None
        return ahead

    def _offset(self, time: str) -> float:
        """In seconds, if it is the same all year."""
        fields = _fields(time, [_TIME])
        name = fields.get("zone", "").upper()
        if "sign" in fields:
            return (int(fields["zh"]) * 3600 + int(fields.get("zm", 0)) * 60) * (-1 if fields["sign"] == "-" else 1)
        if not name or "/" in name:
            return np.nan
        if name not in ABBREVIATIONS:
            raise BadValue(0, _NOT_A_ZONE)
        if name in SEVERAL_MEANINGS:
            self._assumed.add(name)
        return 3600 * ABBREVIATIONS[name]

    def _check_period(self, found: dict[str, dict[str, str]], texts: pa.Array) -> None:
        for text, fields in found.items() if self.one_period else ():
            period = _period(fields)
            self._period = self._period or period
            if period != self._period:
                raise AmbiguousValue(
                    among(texts, [text]).argmax(),
                    f"a {period} below {self._period}s, so some rows may sum up others. Keep the rows of one "
                    "frequency or, if each row counts, give the column 'type: date' under columns.",
                )

    def _day(self, fields: dict[str, str]) -> float:
        if "number" in fields and self.day_zero is not None:
            return self.day_zero + float(fields["number"])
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
            raise AmbiguousValue(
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
    if "w" in fields:
        return (datetime.date.fromisocalendar(year, int(fields["w"]), int(fields.get("weekday", 1))) - _EPOCH).days
    month = 3 * int(fields["q"]) - 2 if "q" in fields else _MONTHS.get(name := fields.get("m", "1")) or int(name)
    return (datetime.date(year, month, int(fields.get("d", 1))) - _EPOCH).days


def _period(fields: dict[str, str]) -> str:
    if fields.keys() & {"d", "a", "weekday", "number"}:
        return "day"
    return next((name for key, name in (("w", "week"), ("m", "month"), ("q", "quarter")) if key in fields), "year")


def _seconds(text: str) -> float:
    """Since midnight, on the value's own clock."""
    fields = _fields(text, [_TIME])
    hour, minute, second = int(fields["H"]), int(fields["M"]), float(fields.get("S", "0").replace(",", "."))
    if hour > 24 or minute > 59 or second >= 61:
        raise ValueError(text)
    if "half" in fields:
        hour = hour % 12 + 12 * (fields["half"] == "pm")
    return (hour * 60 + minute) * 60 + second
