"""Columns that could be meant in two ways. Whether that matters depends on their use, so the plan does the asking."""

import re
from collections import defaultdict
from collections.abc import Collection

import numpy as np

from regreport.data.sources.quantities import SIXTIETHS, quantities_among, unit_of
from regreport.data.table import Doubt, folded
from regreport.stats.arrays import Floats
from regreport.wording import listing

_TWO_YEARS = r"(\d{4})[-–/](\d\d|\d{4})"
_MONTH = r"\d{4}[-/](0[1-9]|1[0-2])"
DIGITS_OR_DATES = Doubt(
    "holds numbers that could be dates, as 20221226 and 202212 could. As numbers, they jump at each new month or "
    "year. Give it 'type: date' or 'type: number' under columns.",
    "date",
)


def is_season(text: str) -> bool:
    """A year and the next, such as 2005-06."""
    years = re.fullmatch(_TWO_YEARS, text)
    return bool(years and str(int(years[1]) + 1).endswith(years[2]))


def could_be_dates(values: Floats) -> bool:
    """Whether all are written as yyyymmdd, or all as yyyymm."""
    values = values[~np.isnan(values)]
    if not len(values):
        return True
    if not 190_001 <= values[0] <= 20_991_231:
        return False
    months, days = np.divmod(values, 100) if values[0] > 1e6 else (values, np.ones(1))
    years, months = np.divmod(months, 100)
    whole = (values == np.floor(values)).all()
    return bool(whole and _within(years, 1900, 2099) and _within(months, 1, 12) and _within(days, 1, 31))


def _within(values: Floats, low: int, high: int) -> bool:
    return bool(low <= values.min() and values.max() <= high)


def doubt_about(levels: Collection[str]) -> Doubt | None:
    """Of text that was taken for a category, when nothing said that it is one."""
    if levels and all(re.fullmatch(_MONTH, level) for level in levels):
        return Doubt(
            f"holds values such as '{min(levels)}', which may be a season or a month. "
            "Give it 'type: category' or 'type: date' under columns.",
            "category",
        )
    if not (quantities := quantities_among(levels)):
        return None
    opening = f"holds quantities as text, such as '{quantities[0]}', and each would become a level of its own."
    as_levels = "'type: category' under columns if they are levels."
    if all(re.fullmatch(SIXTIETHS, level) for level in levels):
        return Doubt(f"{opening} Give it 'type: number' to read 1:30 as 1.5, or {as_levels}")
    units = set(map(unit_of, levels))
    if len(units) == 1 and (shared := units.pop()):
        return Doubt(f"{opening} Give it 'type: number' to read them in {shared.unit}, or {as_levels}", "number")
    return Doubt(f"{opening} Write them as plain numbers in one unit, or give it {as_levels}")


def order_in_time(levels: Collection[str]) -> tuple[str, ...] | None:
    """Seasons or months, and times such as 9:30, have the same order whichever way they are meant."""
    if not levels:
        return None
    if all(re.fullmatch(_TWO_YEARS, level) for level in levels):
        return tuple(sorted(levels))
    if all(re.fullmatch(SIXTIETHS, level) for level in levels):
        return tuple(sorted(levels, key=lambda level: [*map(float, level.split(":")), level]))
    return None


def plain_spelling(level: str) -> str:
    """The same for levels that differ only in letter case, spacing or a final stop."""
    return folded(level).rstrip(".,;") or level


def twins_among(levels: Collection[str]) -> tuple[str, ...]:
    """The first few levels that have one plain spelling."""
    spellings = defaultdict(list)
    for level in sorted(levels):
        spellings[plain_spelling(level)].append(level)
    return next((tuple(same[:3]) for same in spellings.values() if len(same) > 1), ())


def twins_question(name: str, twins: Collection[str]) -> str:
    return (
        f"'{name}' holds {listing(map(repr, twins))}, which differ only in case, spacing or a final stop. "
        "Spell them alike or, if they are different levels, give it 'type: category' under columns."
    )
