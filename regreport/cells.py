"""Numbers as table cells."""

from regreport import wording
from regreport.document import Number


def number(value: float, digits: int = 3, strong: bool = False) -> Number:
    return Number(value, wording.number(value, digits), strong)


def short(value: float) -> Number:
    return Number(value, wording.short(value))


def fixed(value: float, places: int = 2, strong: bool = False) -> Number:
    return Number(value, wording.fixed(value, places) if abs(value) < 1e9 else wording.number(value), strong)


def whole(value: int) -> Number:
    return Number(value, f"{value:,}")


def supported(value: float, error: float) -> Number:
    return Number(value, wording.supported(value, error))


def p_value(p: float, alpha: float = 0.0) -> Number:
    return Number(p, wording.p_value(p), p < alpha)


def percent(share: float) -> Number:
    return Number(share, wording.percent(share))


def r_squared(value: float) -> Number:
    return Number(value, wording.r_squared(value))
