"""The step of `time`, by which lags count and gaps show."""

import datetime
import re
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from regreport.config.schema import WINDOW
from regreport.design.functions import months_since_1970
from regreport.stats.arrays import Floats

REGULAR_SHARE = 0.5  # of the gaps, that the commonest must make up
OFF_STEP = 0.2  # how far a gap may be from a whole number of steps...
MOST_OFF_STEP = 0.05  # ...but for this share of them
Unit = Literal["months", "days", "years", "number", "working days", "irregular"]
_SEASONS_IN_DAYS = {1: 7, 7: 52}


@dataclass(frozen=True)
class Step:
    """In `working days` and `irregular` time, a period is one of the `times` that occur."""

    unit: Unit
    size: float
    origin: float
    times: Floats = field(default_factory=lambda: np.empty(0), compare=False)
    by_calendar: bool = False  # any day of a calendar quarter or year stands for it, its first as its last

    @property
    def is_regular(self) -> bool:
        return self.unit not in ("working days", "irregular")

    @property
    def months(self) -> int | None:
        """In one step, if it is a whole number of them."""
        months = {"months": self.size, "years": 12 * self.size}.get(self.unit)
        return round(months) if months and abs(months - round(months)) < 0.02 else None

    @property
    def season(self) -> int | None:
        """The steps in a year, a week or a day: whichever is the next cycle up."""
        if self.months:
            return 12 // self.months if self.months in (1, 2, 3, 4, 6) else None
        if self.unit != "days":
            return 5 if self.unit == "working days" else None
        in_day = round(1 / self.size)
        return (
            in_day
            if 1 < in_day <= 288 and abs(in_day * self.size - 1) < 1e-3
            else _SEASONS_IN_DAYS.get(round(self.size))
        )

    def periods(self, times: Floats) -> Floats:
        """Whole numbers, one apart for each step; NaN where the time is missing."""
        if not self.is_regular:
            return np.where(np.isnan(times), np.nan, np.searchsorted(self.times, times))
        if self.by_calendar:
            return np.asarray(months_since_1970(times) // self.size - self.origin // self.size)
        return np.round(((months_since_1970(times) if self.unit == "months" else times) - self.origin) / self.size)

    def time_of(self, periods: Floats) -> Floats:
        """In a regular step. A month is given by its first day."""
        times = self.origin + periods * self.size
        return times.astype("datetime64[M]").astype("datetime64[D]").astype(float) if self.unit == "months" else times


def step_of(times: Floats, is_date: bool) -> Step:
    """From the distinct times, in order."""
    if len(times) < 2:
        return Step("irregular", 1, 0, times)
    gaps = np.diff(times)
    if (
        is_date
        and np.median(gaps) >= 26
        and (np.diff(months := months_since_1970(times)) > 0).all()
        and (gaps % 28).any()
    ):
        step = _regular("months", months) or Step("irregular", 1, 0, times)
        return replace(step, by_calendar=step.is_regular and not ((months - step.origin) % step.size).any())
    days = np.floor(times)  # a price may be stamped with the hour of the close
    apart = np.diff(days)
    is_working = is_date and ((days + 3) % 7 < 5).all() and apart.min() == np.median(apart) == 1 < apart.max()
    if is_working:
        return Step("working days", 1, 0, times)
    is_years = times[0] >= 1000 and times[-1] < 3000 and times[-1] - times[0] < 500
    return _regular("days" if is_date else "years" if is_years else "number", times) or Step("irregular", 1, 0, times)


def _regular(unit: Unit, times: Floats) -> Step | None:
    gaps = np.diff(times)
    # Gaps within a few per cent of each other are one gap, as a logger's jitter and rounded years give them.
    _, sizes, counts = np.unique(np.round(np.log(gaps) * 10), return_index=True, return_counts=True)
    is_commonest = np.abs(gaps / gaps[sizes[counts.argmax()]] - 1) < OFF_STEP / 2
    steps = gaps / gaps[is_commonest].mean()
    whole = np.round(steps)
    if (
        is_commonest.mean() < REGULAR_SHARE
        or whole.min() < 1
        or (np.abs(steps - whole) > OFF_STEP).mean() > MOST_OFF_STEP
    ):
        return None
    size = float(np.median(gaps[is_commonest]) if unit == "months" else (times[-1] - times[0]) / whole.sum())
    step = Step(unit, size, float(times[0]))
    return step if (np.diff(np.round((times - step.origin) / size)) > 0).all() else None


def window_start(window: str, as_of: datetime.date) -> datetime.date:
    """The last day before the window. A month's last day goes back to a last day."""
    found = re.fullmatch(WINDOW, window.strip())
    assert found is not None
    length, unit, day = int(found[1]), found[2].lower(), np.datetime64(as_of)
    if unit in ("day", "week"):
        start = day - length * (7 if unit == "week" else 1)
    else:
        month = day.astype("datetime64[M]") - length * {"month": 1, "quarter": 3, "year": 12}[unit]
        last = (month + 1).astype("datetime64[D]") - 1
        is_last = (day + 1).astype("datetime64[M]") > day.astype("datetime64[M]")
        start = last if is_last else min(month.astype("datetime64[D]") + (as_of.day - 1), last)
    return datetime.date.fromisoformat(str(max(start, np.datetime64("0001-01-01"))))
