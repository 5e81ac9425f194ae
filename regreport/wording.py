"""Numbers and lists as a reader wants them: rounded, with true minus signs, never `nan` or `-0.00`."""

import math
from collections.abc import Iterable
from decimal import Decimal

BLANK = "–"
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def fixed(value: float, places: int) -> str:
    if not math.isfinite(value):
        return BLANK
    return f"{round(float(value), places):z,.{max(places, 0)}f}".replace("-", "−")


def _magnitude(value: float) -> int:
    return math.floor(math.log10(abs(value)))


def number(value: float, digits: int = 3) -> str:
    """To so many significant digits, but never rounding away the digits before the point."""
    if not math.isfinite(value):
        return BLANK
    if value == 0:
        return "0"
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    if -5 <= int(exponent) < 10:
        return fixed(value, max(digits - 1 - int(exponent), 0))
    return f"{mantissa.replace('-', '−')}×10{str(int(exponent)).translate(_SUPERSCRIPTS)}"


def short(value: float, digits: int = 4) -> str:
    """As `number`, without trailing zeros: for a value of the data or a setting."""
    if not math.isfinite(value):
        return BLANK
    return number(value, len(Decimal(f"{value:.{digits}g}").normalize().as_tuple().digits))


def supported(value: float, error: float) -> str:
    """Rounded at the second significant digit of its error."""
    if not (math.isfinite(value) and math.isfinite(error) and error > 0):
        return short(value, 6)
    places = 1 - _magnitude(error)
    if -8 <= places <= 7 and abs(value) < 1e10:
        return fixed(value, max(places, 0))
    return number(value, min(max(_magnitude(value) + places + 1, 1), 12)) if value else "0"


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else fixed(p, 3 if p < 0.1 else 2)


def p_clause(p: float) -> str:
    return "p\u00a0<\u00a00.001" if p < 0.001 else f"p\u00a0=\u00a0{p_value(p)}"


def percent(share: float) -> str:
    if not math.isfinite(share):
        return BLANK
    if 0 < abs(share) < 0.0005:
        return "under 0.1%"
    needs_decimal = abs(share) < 0.0995 or 0.99 < share < 1
    return fixed(min(100 * share, 99.9) if share < 1 else 100 * share, int(needs_decimal)).removesuffix(".0") + "%"


def level(confidence: float) -> str:
    return f"{100 * confidence:.10g}%"


def r_squared(value: float) -> str:
    """With enough digits that only a perfect fit reads as 1."""
    return fixed(value, min(max(3, -_magnitude(1 - value)), 10) if value < 1 else 3)


def count(amount: int, noun: str, plural: str | None = None) -> str:
    return f"{amount:,} {noun if amount == 1 else plural or noun + 's'}"


def listing(items: Iterable[str], most: int = 6, joiner: str = "and") -> str:
    words = list(items)
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} others"]
    return f"{', '.join(words[:-1])} {joiner} {words[-1]}" if len(words) > 1 else "".join(words)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def sentences(*parts: str | None) -> str:
    return " ".join(part for part in parts if part)
