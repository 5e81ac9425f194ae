"""The functions that a term may call. The grammar, the evaluation and the way back all read this table."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from regreport.stats.arrays import Floats


@dataclass(frozen=True)
class Function:
    """It works row by row. A row on which an argument is missing or undefined is so too, whatever `evaluate` gives."""

    name: str
    parameters: tuple[str, ...]
    evaluate: Callable[..., Floats]
    inverse: Callable[[Floats], Floats] | None = None
    is_monotone: bool = False  # strictly rising
    is_log: bool = False
    log_factor: float | None = None  # turns a difference of its values into the natural log of a ratio
    level: Callable[[float], str] | None = None  # makes it a category, and names the level of each value
    order: tuple[str, ...] = ()  # of its levels, if not that of their values
    of_date: Literal["day", "year"] | None = None  # it takes a date; with "year", a decimal year too
    looks_back: bool = False  # `evaluate` takes the values now, and those of so many periods before
    is_basis: bool = False  # it takes several columns of the design, all made from what `evaluate` gives

    @property
    def usage(self) -> str:
        return f"{self.name}({', '.join(self.parameters)})"


def _square_of_root(roots: Floats) -> Floats:
    return np.square(np.maximum(roots, 0))


def _power_of_ten(exponents: Floats) -> Floats:
    return np.power(10.0, exponents)


_QUARTERS = ("Q1", "Q2", "Q3", "Q4")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_HOURS = tuple(map(str, range(24)))


def months_since_1970(days: Floats) -> Floats:
    known = np.where(np.isfinite(days), np.floor(days), 0).astype("datetime64[D]")
    return np.where(np.isfinite(days), known.astype("datetime64[M]").astype(float), days)


def _part_of_date(
    name: str, place: Callable[[Floats], Floats], order: tuple[str, ...], of_date: Literal["day", "year"]
) -> Function:
    return Function(name, ("d",), place, level=lambda at: order[int(at)], order=order, of_date=of_date)


FUNCTIONS = {
    function.name: function
    for function in (
        Function("log", ("x",), np.log, np.exp, is_monotone=True, is_log=True, log_factor=1.0),
        Function("log10", ("x",), np.log10, _power_of_ten, is_monotone=True, is_log=True, log_factor=math.log(10)),
        Function("log1p", ("x",), np.log1p, np.expm1, is_monotone=True, is_log=True),
        Function("exp", ("x",), np.exp, np.log, is_monotone=True),
        Function("sqrt", ("x",), np.sqrt, _square_of_root, is_monotone=True),
        Function("abs", ("x",), np.abs),
        Function("min", ("a", "b"), np.minimum),
        Function("max", ("a", "b"), np.maximum),
        Function("category", ("x",), np.asarray, level="{:z.15g}".format),
        Function("spline", ("x", "df"), lambda x, df: x, is_basis=True),
        Function("lag", ("x", "periods"), lambda now, before: before, looks_back=True),
        Function("diff", ("x", "periods"), np.subtract, looks_back=True),
        Function("year", ("d",), lambda days: 1970 + months_since_1970(days) // 12, of_date="year"),
        _part_of_date("quarter", lambda days: months_since_1970(days) % 12 // 3, _QUARTERS, "year"),
        _part_of_date("month", lambda days: months_since_1970(days) % 12, _MONTHS, "year"),
        _part_of_date("weekday", lambda days: (np.floor(days) + 3) % 7, _WEEKDAYS, "day"),
        _part_of_date("hour", lambda days: np.round(days * 86_400) // 3600 % 24, _HOURS, "day"),
    )
}
