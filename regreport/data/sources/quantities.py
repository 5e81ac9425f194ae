"""Quantities that are written as more than a number: durations, and numbers with their unit."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regreport.data.arrays import matches, nulled, of_floats, text_bytes, to_floats, to_mask
from regreport.data.sources.numbers import NUMBER, NumberParser
from regreport.data.sources.raw import BadValue
from regreport.stats.arrays import Floats

DAYS = "days"
# 1:15:00, and with days as Python and pandas write them.
DURATION = (
    r"(?:(?P<days>-?\d+) days?,? \+?|(?P<minus>-))?(?P<hours>\d+):(?P<minutes>[0-5]\d):(?P<seconds>[0-5]\d(?:\.\d+)?)"
)
# Hours and minutes, or minutes and seconds.
SIXTIETHS = r"(?P<whole>\d+):(?P<sixtieths>[0-5]\d(?:\.\d+)?)"
# Exports write ="20.33" to keep a spreadsheet from changing the value.
WRAPPED = r'^\s*="([^"]*)"\s*$'

_CURRENCY = (
    r"[A-Z]{0,3}[$€£¥₹₩₽₺₪₫₱฿₦]|(?:USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|AUD|CAD|NZD|SGD|HKD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN"
    r"|ZAR|AED|KRW|Rs|Rp|RM|[Kk]r|Fr|zł)\.?"
)
# A word before a number makes a label, as in Q1 and Site 12, unless it is one of these.
_BEFORE = rf"(?:{_CURRENCY}|[~≈±']|(?:ca|approx|about)\.?|PT(?=\d+[HMS]))\s*"
_QUANTITY = re.compile(rf"(?P<before>{_BEFORE})?(?P<number>[-−+]?\.?\d+(?:[.,'’\s]\d+)*)(?P<after>\D.*)?")
_LABEL = re.compile(
    r""".*\d\D{0,8}(?:[-–—]|\bto\b)\s*\D?\d.*  # a band, or a code in parts: 18-24
    |\d+\s*\+.*                                # an open band: 5+
    |\d+(?i:st|nd|rd|th|e|er|re|º|ª)\b.*       # a rank: 1st
    |\d(?![KM]$)(?:[A-Z]+|[a-e])               # a grade or a type: 2b, 4WD
    |0\d+(?:[^\d:.,].*)?                       # a zero-padded code
    |\d{4}(?:/\d+|'?s)                         # a season or a decade: 2005/06, 1990s""",
    re.VERBOSE,
)
_MOST_FORMS = 12


def quantities_among(levels: Collection[str]) -> list[str]:
    """The levels that are a number with something round it, if together they look like one measure.

    A measure has many numbers in a few forms. Numbered labels, such as "1 Poor" and "2 Fair", have a form each.
    """
    numbers = sorted(level for level in levels if _QUANTITY.fullmatch(level) and not _LABEL.fullmatch(level))
    dressed = [text for text in numbers if not re.fullmatch(r"[-−+0-9.,]+", text)]
    forms = {re.sub(r"[-−+]?\d+(?:[.,'’\s]\d+)*", "0", text) for text in dressed}
    figures = {tuple(re.findall(r"\d+", text)) for text in numbers}
    is_measure = 2 * len(numbers) > len(levels) and len(forms) < min(len(figures), _MOST_FORMS)
    return dressed if is_measure else []


def unwrapped(texts: pa.Array) -> pa.Array:
    if not (text_bytes(texts)[1] == ord("=")).any():
        return texts
    return pc.replace_substring_regex(texts, WRAPPED, r"\1")


@dataclass(frozen=True)
class Duration:
    unit = DAYS
    remark = "as durations, in days"

    def parse(self, texts: pa.Array, _: NumberParser) -> pa.Array:
        parts = _parts(texts, DURATION, "which is not a duration such as 1:15:00, as the other values are.")
        days, hours, minutes, seconds = (_floats(parts[name]) for name in ("days", "hours", "minutes", "seconds"))
        total = ((24 * np.nan_to_num(days) + hours) * 60 + minutes) * 60 + seconds
        return of_floats(np.where(matches(parts["minus"], "-"), -total, total) / 86_400)


@dataclass(frozen=True)
class Sixtieths:
    unit = None
    remark = "so that 1:30 is 1.5"

    def parse(self, texts: pa.Array, _: NumberParser) -> pa.Array:
        parts = _parts(texts, SIXTIETHS, "but other values have two parts, as 1:30 has. Write all as h:mm:ss.")
        return of_floats(_floats(parts["whole"]) + _floats(parts["sixtieths"]) / 60)


@dataclass(frozen=True)
class WithUnit:
    before: str
    after: str

    @property
    def unit(self) -> str:
        return f"{self.before} {self.after}".strip()

    @property
    def remark(self) -> str:
        return f"without the unit {self.unit}"

    def parse(self, texts: pa.Array, numbers: NumberParser) -> pa.Array:
        pattern = rf"\Q{self.before}\E\s*(?P<number>.*\d)[\s\pZ]*\Q{self.after}\E"
        problem = f"but other values are in {self.unit}. Use one unit throughout."
        return numbers.parse(_parts(texts, pattern, problem)["number"])


Notation = Duration | Sixtieths | WithUnit


def notation_of(sample: pa.Array) -> Notation | None:
    """How most of these texts are written, unless it is as plain numbers."""
    for pattern, notation in ((NUMBER, None), (DURATION, Duration()), (SIXTIETHS, Sixtieths())):
        if 2 * matches(sample, pattern).sum() > len(sample):
            return notation
    units = Counter(map(unit_of, sample.to_pylist()))
    return next((unit for unit, count in units.items() if 2 * count > len(sample)), None)


def unit_of(text: str) -> WithUnit | None:
    match = _QUANTITY.fullmatch(text)
    if not match or not (match["before"] or match["after"]) or "\\" in text:
        return None
    return WithUnit((match["before"] or "").strip(), (match["after"] or "").strip())


def _parts(texts: pa.Array, pattern: str, problem: str) -> dict[str, pa.Array]:
    """The pattern's named groups. It must match every value."""
    found = pc.extract_regex(texts, f"^(?:{pattern})$")
    if (wrong := to_mask(texts.is_valid()) & to_mask(found.is_null())).any():
        raise BadValue(wrong.argmax(), problem)
    return {field.name: part for field, part in zip(found.type, found.flatten(), strict=True)}


def _floats(digits: pa.Array) -> Floats:
    return to_floats(nulled(digits, matches(digits, "")).cast(pa.float64()))
