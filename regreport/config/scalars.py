"""A scalar's text to the type that the schema gives it. A ValueError's message says what was expected."""

import datetime
import math
import re

from msgspec import inspect

from regreport.errors import suggest

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}


def convert_scalar(text: str, kind: inspect.Type) -> object:
    shown = repr(text[:60])
    match kind:
        case inspect.IntType() | inspect.FloatType():
            return _number(text, kind)
        case inspect.BoolType():
            if text.lower() not in _BOOLEANS:
                raise ValueError(f"expected true or false, not {shown}.")
            return _BOOLEANS[text.lower()]
        case inspect.DateType():
            try:
                return datetime.date.fromisoformat(text)
            except ValueError:
                raise ValueError(f"expected a date as year-month-day, such as 2030-12-31, not {shown}.") from None
        case inspect.LiteralType(values=choices):
            if text.lower() not in choices:
                raise ValueError(f"{shown} is not a choice. {suggest(text, map(str, choices))}")
            return text.lower()
        case inspect.StrType(pattern=str(pattern)) if not re.search(pattern, text):
            raise ValueError(f"{shown} is not a colour such as '#1f4e79'.")  # the only text with a pattern
        case inspect.StrType(max_length=int(limit)) if len(text) > limit:
            raise ValueError(f"{shown}... is longer than {limit:,} characters, the limit. Shorten it.")
    if re.search("[\0\ud800-\udfff]", text):
        raise ValueError(f"{shown} holds a character that is not text.")
    return text


def _number(text: str, kind: inspect.IntType | inspect.FloatType) -> float:
    whole = isinstance(kind, inspect.IntType)
    try:
        value = float(text[:-1]) / 100 if text.endswith("%") and _is_share(kind) else float(text)
    except ValueError:
        value = math.nan
    bounds = {name: bound for name in _BOUNDS if (bound := getattr(kind, name)) is not None}
    within = all(getattr(value, f"__{name}__")(bound) for name, bound in bounds.items())
    if not math.isfinite(value) or not within or (whole and not value.is_integer()):
        limits = " and ".join(f"{_BOUNDS[name]} {bound:,}" for name, bound in bounds.items())
        expected = ", ".join(filter(None, ["a whole number" if whole else "a number", limits]))
        raise ValueError(f"expected {expected}, not {text[:60]!r}.")
    return int(value) if whole else value


def _is_share(kind: inspect.IntType | inspect.FloatType) -> bool:
    return 1 in (kind.le, kind.lt)
