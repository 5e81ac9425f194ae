"""Ticks for an axis of time. They fall on the calendar's own boundaries, and are worded as dates."""

import math
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta

import numpy as np

from regreport.document import Values

Tick = tuple[float, str]
_EPOCH = datetime(1970, 1, 1)
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_DAY = 86_400  # seconds
_YEAR = 365.2425  # days
_CLOCK_STEPS = (1, 2, 5, 15, 30, 60, 120, 300, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200)
_DAY_STEPS = (1, 2, 7, 14)
_MONTH_STEPS = (1, 2, 3, 6, *(12 * years * 10**power for power in range(4) for years in (1, 2, 5)))
_FIRST_DAY, _LAST_DAY = -700_000, 2_900_000  # within the years 1 to 9999
_FIRST_MONDAY = 4  # days since 1970


def day_ticks(low: float, high: float, most: int) -> list[Tick]:
    """For days since 1970. There are none outside the calendar."""
    if low < _FIRST_DAY or high > _LAST_DAY:
        return []

    def choices() -> Iterator[list[Tick]]:
        if high - low < 2.2:
            yield from (_clock(low, high, step) for step in _CLOCK_STEPS if (high - low) * _DAY < 4 * most * step)
        if high - low < 80:
            yield from (_days(low, high, step) for step in _DAY_STEPS)
        for step in _month_steps((high - low) / _YEAR, most):
            yield _months(low, high, step, _first_day, _month_name if step < 12 else _year_name)

    return _finest(choices(), most)


def quarter_ticks(low: float, high: float, most: int, at_ends: bool) -> list[Tick]:
    """A quarter is ticked where the data put it: on its first day, or on its last."""
    if low < _FIRST_DAY or high > _LAST_DAY:
        return []
    place = (lambda month: _first_day(month + 3) - 1) if at_ends else _first_day
    steps = (step for step in _month_steps((high - low) / _YEAR, most) if step % 3 == 0)
    return _finest((_months(low, high, step, place, _quarter_name) for step in steps), most)


def year_ticks(low: float, high: float, most: int) -> list[Tick]:
    """For decimal years, in which a month is a twelfth. Months are named only where too few years begin."""

    def ticks(step: int) -> list[Tick]:
        months = range(math.ceil(12 * low / step) * step, math.floor(12 * high) + 1, step)
        return [(month / 12, _month_name(month) if step < 12 else _year_name(month)) for month in months]

    steps = (step for step in _month_steps(high - low, most) if step >= 12 or math.floor(high) <= math.ceil(low))
    return _finest(map(ticks, steps), most)


def are_quarter_ends(days: Values) -> bool:
    dates = days[(days > _FIRST_DAY) & (days < _LAST_DAY)].astype(np.int64).astype("datetime64[D]")
    return len(dates) > 0 and bool(np.median(dates.astype("datetime64[M]").astype(np.int64) % 3) == 2)


def _finest(choices: Iterator[list[Tick]], most: int) -> list[Tick]:
    """The first with few enough ticks. One tick alone gives no scale, so then the ends of the one before serve."""
    finer: list[Tick] = []
    for ticks in choices:
        if len(ticks) <= most + 1:
            return ticks if len(ticks) > 1 or not finer else [finer[0], finer[-1]]
        finer = ticks
    return []


def _month_steps(years: float, most: int) -> list[int]:
    return [step for step in _MONTH_STEPS if 12 * years < 4 * most * step]


def _clock(low: float, high: float, step: int) -> list[Tick]:
    """The date is given once a day."""
    ticks, last = [], None
    for second in range(math.ceil(low * _DAY / step) * step, math.floor(high * _DAY) + 1, step):
        moment = _EPOCH + timedelta(seconds=second)
        time = f"{moment:%H:%M:%S}" if step < 60 else f"{moment:%H:%M}"
        ticks.append((second / _DAY, time if moment.date() == last else f"{_day_name(moment)} {time}"))
        last = moment.date()
    return ticks


def _days(low: float, high: float, step: int) -> list[Tick]:
    """Weeks begin on Mondays, and the year is given once a year."""
    ticks, last = [], None
    for day in range(math.ceil(low), math.floor(high) + 1):
        if (day - _FIRST_MONDAY) % step == 0:
            moment = _EPOCH + timedelta(days=day)
            ticks.append((float(day), _day_name(moment) + ("" if moment.year == last else f" {moment.year}")))
            last = moment.year
    return ticks


def _months(
    low: float, high: float, step: int, place: Callable[[int], float], name: Callable[[int], str]
) -> list[Tick]:
    """Months are counted from January of the year 0."""
    first, last = ((_EPOCH + timedelta(days=day)).year for day in (low, high))
    months = range(math.ceil(12 * first / step) * step, 12 * (last + 1), step)
    return [(day, name(month)) for month in months if low <= (day := place(month)) <= high]


def _first_day(month: int) -> float:
    return (datetime(month // 12, month % 12 + 1, 1) - _EPOCH).days


def _day_name(moment: datetime) -> str:
    return f"{moment.day} {_MONTHS[moment.month - 1]}"


def _month_name(month: int) -> str:
    return f"{_MONTHS[month % 12]} {month // 12}"


def _quarter_name(month: int) -> str:
    return f"{month // 12} Q{month % 12 // 3 + 1}"


def _year_name(month: int) -> str:
    return str(month // 12)
