"""Sets a table: what each cell shows, and column widths that always fit the page.

With widths given, WeasyPrint measures no cell twice, and no long name can push a number off the paper.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from statistics import median
from typing import Literal
from urllib.parse import quote

from regreport.document import Cell, Link, Number, Status, Table
from regreport.render.abridge import LONGEST_CELL, abridge
from regreport.render.figures.lettering import shorten, text_width

_SIZE = 8.5
_PADDING = 1.25  # ems between columns
_APART = 1.0  # ems more
_DIGIT, _POINT = 2, 1  # quarters of an em
_SHORT_NAME = 7.0  # ems
_LONG_NAME = 20.0  # ems
_LONGEST_HEAD = 24  # ems
_SMALLEST_ROOMY_SIZE = 7.5
# What a wide table gives up in turn: aligned decimal points, then words longer than so many ems.
_CONCESSIONS = ((True, 10.0), (False, 10.0), (False, 7.0), (False, 5.0))
_MOST_SPARE = 5.0  # ems a column; past that the eye loses the row
_DECIMAL = re.compile(r"[<>]? ?[−+]?[\d,]+(\.\d+)?|–")
_WORD_END = re.compile(r"[ \n]")


@dataclass(frozen=True)
class SetCell:
    """`indent` is the room, in quarters of an em, that brings a number's decimal point into line."""

    kind: Literal["text", "number", "status", "link"]
    text: str
    value: float | None = None
    strong: bool = False
    href: str = ""
    indent: int = 0
    key: str = ""


@dataclass(frozen=True)
class Column:
    head: str
    numeric: bool
    apart: bool  # text after numbers: the two lean towards each other, so they get a wider gap
    share: float  # of the table's width, in percent


@dataclass(frozen=True)
class SetTable:
    """`size` is the type size in print, in points; `share` is percent of the text's width; `least_width` is in ems."""

    key: str
    number: int
    caption: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[SetCell]]
    all_rows: int
    size: float
    share: float
    least_width: float
    wraps: bool
    kind: str = "table"


def set_table(table: Table, number: int, width: float) -> SetTable:
    rows = table.rows[: table.shown]
    columns = [[row[index] for row in rows] for index in range(len(table.heads))]
    numeric = [any(isinstance(cell, Number) for cell in column) for column in columns]
    apart = [False, *(before and not this for before, this in pairwise(numeric))]
    heads = [shorten(head, _LONGEST_HEAD, 1, bold=True) for head in table.heads]
    for align_points, longest_word in _CONCESSIONS:
        cells = [_set_column(column, align_points) for column in columns]
        least, ideal = zip(*map(partial(_width_range, longest_word), heads, cells, apart), strict=True)
        if sum(least) * _SMALLEST_ROOMY_SIZE <= width:
            break
    size = min(_SIZE, int(10 * width / sum(least)) / 10)
    widths = _share_out(least, ideal, width / size)
    shares = [round(100 * each / sum(widths), 2) for each in widths]
    return SetTable(
        table.key,
        number,
        table.caption,
        columns=list(map(Column, heads, numeric, apart, shares)),
        rows=list(zip(*cells, strict=True)),
        all_rows=len(table.rows),
        size=size,
        share=round(100 * sum(widths) * size / width, 1),
        least_width=round(sum(max(low, min(high, 11)) for low, high in zip(least, ideal, strict=True))),
        wraps=any(_wraps(column, room) for column, room in zip(cells, widths, strict=True)),
    )


def _set_column(cells: Sequence[Cell], align_points: bool) -> list[SetCell]:
    tails = [_tail(cell) if align_points else None for cell in cells]
    longest = max((tail for tail in tails if tail is not None), default=0)
    return [_set_cell(cell, 0 if tail is None else longest - tail) for cell, tail in zip(cells, tails, strict=True)]


def _tail(cell: Cell) -> int | None:
    """The width of a plain number from its decimal point on."""
    if isinstance(cell, Number) and (match := _DECIMAL.fullmatch(cell.text)):
        return _POINT + _DIGIT * (len(match[1]) - 1) if match[1] else 0
    return None


def _set_cell(cell: Cell, indent: int) -> SetCell:
    match cell:
        case Number():
            return SetCell("number", cell.text, cell.value, cell.strong, indent=indent)
        case Status():
            return SetCell("status", cell.word)
        case Link():
            href = quote(cell.path, errors="replace")
            return SetCell("link", abridge(cell.text, LONGEST_CELL), href=href, key=cell.key)
    return SetCell("text", abridge(cell, LONGEST_CELL))


def _width_range(longest_word: float, head: str, cells: Sequence[SetCell], apart: bool) -> tuple[float, float]:
    """In ems: the width below which a number or a word would break, and the width that the column would like."""
    least, wholes = min(_widest_word(head, bold=True), longest_word), []
    for cell in cells:
        whole = text_width(cell.text, 1, cell.strong) + cell.indent / 4
        if cell.kind == "status":
            whole = text_width(cell.text.capitalize(), 1, bold=True)
        # A short name is not worth breaking.
        unbroken = cell.kind in ("number", "status") or whole < _SHORT_NAME
        least = max(least, whole if unbroken else max(min(_widest_word(cell.text), longest_word), _SHORT_NAME))
        wholes.append(whole)
    # One long name among many short ones wraps, or it would part all the rest from their numbers.
    usual = max(_LONG_NAME, 3 * median(wholes or [0]))
    ideal = max(least, text_width(head, 1, bold=True), min(max(wholes, default=0), usual))
    padding = _PADDING + _APART * apart
    return least + padding, ideal + padding


def _wraps(cells: Sequence[SetCell], width: float) -> bool:
    return any(text_width(cell.text, 1) > width - _PADDING + 0.01 for cell in cells if cell.kind != "number")


def _widest_word(text: str, bold: bool = False) -> float:
    return max(text_width(word, 1, bold) for word in _WORD_END.split(text))


def _share_out(least: Sequence[float], ideal: Sequence[float], room: float) -> list[float]:
    """Meet the smallest wishes first, so that only the longest text wraps."""
    widths = list(least)
    spare = max(room - sum(least), 0)
    by_wish = sorted(range(len(widths)), key=lambda index: ideal[index] - least[index])
    for served, index in enumerate(by_wish):
        granted = min(ideal[index] - least[index], spare / (len(widths) - served))
        widths[index] += granted
        spare -= granted
    extra = spare / len(widths)
    return [each + (extra if extra < 1.5 * _MOST_SPARE else _MOST_SPARE) for each in widths]
