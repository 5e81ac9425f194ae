"""How wide text is in the report's typeface, and how to fit it into a width. All lengths are in points."""

import re
import unicodedata
from functools import cache, lru_cache

from matplotlib.ft2font import FT2Font, LoadFlags

from regreport.characters import printable
from regreport.render.fonts import font_path

FAMILY = "Regreport Sans"
LEADING = 1.2


@cache
def _font(bold: bool) -> FT2Font:
    return FT2Font(str(font_path("sans-bold" if bold else "sans")))


@cache
def _advance(character: str, bold: bool) -> float:
    font = _font(bold)
    if font.get_char_index(ord(character)):
        return font.load_char(ord(character), LoadFlags.NO_SCALE).horiAdvance / font.units_per_EM
    # The reader's own fonts will draw it.
    return 1.0 if unicodedata.east_asian_width(character) in "WF" else 0.75


@lru_cache(maxsize=8192)
def _ems(text: str, bold: bool) -> float:
    return sum(_advance(character, bold) for character in text)


def text_width(text: str, size: float, bold: bool = False) -> float:
    return size * _ems(text, bold)


def one_line(text: str) -> str:
    return re.sub(r"[ \t\n\u2028\u2029]+", " ", printable(text)).strip()


def shorten(text: str, width: float, size: float, bold: bool = False) -> str:
    """Cut from the middle, since long names tend to differ at their ends."""
    text = one_line(text)
    if text_width(text, size, bold) <= width:
        return text
    room = width - text_width("…", size, bold)
    head = text[: _fitting(text, 0.5 * room, size, bold)]
    kept = _fitting(text[::-1], room - text_width(head, size, bold), size, bold)
    return f"{head.rstrip()}…{text[len(text) - kept :].lstrip()}"


def wrap(text: str, width: float, size: float, most_lines: int, bold: bool = False) -> list[str]:
    """Break after a space or an underscore where that fills half a line, else anywhere. The last line is shortened."""
    rest = one_line(text)
    lines: list[str] = []
    while len(lines) < most_lines - 1 and text_width(rest, size, bold) > width:
        end = max(_fitting(rest, width, size, bold), 1)
        natural = max(rest.rfind(" ", 0, end + 1) + 1, rest.rfind("_", 0, end) + 1, rest.rfind("[", 0, end))
        end = natural if natural > 0.4 * end else end
        lines.append(rest[:end].rstrip())
        rest = rest[end:].lstrip()
    return [*lines, shorten(rest, width, size, bold)] if rest else lines


def _fitting(text: str, width: float, size: float, bold: bool) -> int:
    """How many characters fit."""
    for index, character in enumerate(text):
        width -= size * _advance(character, bold)
        if width < 0:
            return index
    return len(text)
