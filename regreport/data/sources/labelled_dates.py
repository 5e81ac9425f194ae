"""Dates and durations in Stata, SPSS and SAS files. They are plain numbers, and only their format says of what."""

import re
from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa

from regreport.data.arrays import of_numpy
from regreport.stats.arrays import Floats

Conversion = Callable[[Floats], pa.Array]
_DAY = 86_400
_FROM_1960 = -3_653 * _DAY
_FROM_1582 = -141_428 * _DAY  # 14 October


def _microseconds(seconds: Floats, kind: pa.DataType) -> pa.Array:
    present = np.abs(seconds) < 9e12
    return of_numpy(np.round(np.where(present, seconds, 0) * 1e6).astype(np.int64), present).view(kind)


def _moments(step: float, start: int, counts: Floats) -> pa.Array:
    return _microseconds(counts * step + start, pa.timestamp("us"))


def _durations(step: float, counts: Floats) -> pa.Array:
    return _microseconds(counts * step, pa.duration("us"))


def _month_starts(months: Floats) -> Floats:
    """From months since 1960 to seconds since 1970."""
    starts = np.datetime64("1960-01") + np.floor(np.nan_to_num(months)).astype("timedelta64[M]")
    return np.where(np.isnan(months), np.nan, starts.astype("datetime64[s]").astype(float))


def _periods(months: int, counts: Floats) -> pa.Array:
    return _moments(1, 0, _month_starts(months * np.floor(counts)))


def _stata_weeks(counts: Floats) -> pa.Array:
    """Each year has 52, and the first starts on 1 January."""
    years, weeks = np.divmod(np.floor(counts), 52)
    return _moments(1, 0, _month_starts(12 * years) + 7 * _DAY * weeks)


# The first pattern that matches the start of a format decides. Stata's %ty is the year itself, and stays a number.
_STATA: dict[str, Conversion] = {
    r"%-?t[cC]_?[Hh]{2}:MM(:SS)?(\.s+)?(_?[aA][mM])?$": partial(_durations, 1e-3),
    r"%-?t[cC]": partial(_moments, 1e-3, _FROM_1960),
    r"%-?t?d": partial(_moments, _DAY, _FROM_1960),
    r"%-?tw": _stata_weeks,
    r"%-?tm": partial(_periods, 1),
    r"%-?tq": partial(_periods, 3),
    r"%-?th": partial(_periods, 6),
}
_WIDTH = r"[\d.]*$"
_SPSS: dict[str, Conversion] = {
    rf"([AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR){_WIDTH}": partial(_moments, 1, _FROM_1582),
    rf"[DM]?TIME{_WIDTH}": partial(_durations, 1),
}
_SAS: dict[str, Conversion] = {
    rf"(DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|NLDATM[A-Z]*|([BE]|IS)8601D[NTXZ]|EURDFDT){_WIDTH}": (
        partial(_moments, 1, _FROM_1960)
    ),
    rf"(TIME|TIMEAMPM|TOD|HHMM|HOUR|MMSS|NLTIM[A-Z]*|([BE]|IS)8601(T[MXZ]|LZ)){_WIDTH}": partial(_durations, 1),
    r"(DATE|DAY|DOWNAME|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|JULDAY|JULIAN|MONNAME|MONTH|MONYY|QTRR?|YEAR"
    rf"|YYMON|WEEK(DAT[EX]|DAY|[UVW])|WORDDAT[EX]|NLDATE[A-Z]*|([BE]|IS)8601DA|EURDF[A-Z]+|MINGUO|NENGO){_WIDTH}": (
        partial(_moments, _DAY, _FROM_1960)
    ),
}
_FORMATS = {"dta": _STATA, "sav": _SPSS, "por": _SPSS, "sas7bdat": _SAS, "xport": _SAS}


def time_conversion(reader: str, display_format: str) -> Conversion | None:
    """What turns a column of this format into Arrow's timestamps or durations, if it holds such."""
    spelt = display_format if reader == "dta" else display_format.upper()
    return next((convert for pattern, convert in _FORMATS[reader].items() if re.match(pattern, spelt)), None)
