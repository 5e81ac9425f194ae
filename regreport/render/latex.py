"""A table as a LaTeX fragment with booktabs' rules, to be read into the user's own document with \\input."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from regreport.document import Table
from regreport.render.captions import whole_caption
from regreport.render.latex_text import escaped, needs_unicode_engine
from regreport.render.libraries import load_matplotlib
from regreport.render.tables import Column, SetCell, SetTable, set_table

_ROOMY_WIDTH = 474  # points: a table that can be scaled down is set for a report's page
_ARTICLE_WIDTH = 345  # points: the narrowest of LaTeX's standard pages
_WIDER = 1.15  # LaTeX's own typeface, against the one that is measured
_PADDING = 1.2  # ems between columns
_SMALL = 9  # points
_MOST_LINES = 36  # in a float, which cannot break across pages
_LONGEST_CAPTION_WORD = 30
_SHRINK_TO_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"


def of_table(table: Table) -> bytes:
    """The rows and the rounding are the report's. The first line names the packages that it needs."""
    roomy = set_table(table, 0, _ROOMY_WIDTH)
    if _height_in_lines(roomy) > _MOST_LINES:
        package, lines = ", longtable", _long_table(set_table(table, 0, _ARTICLE_WIDTH / _WIDER))
    else:
        may_overflow = sum(_widths(roomy, _ROOMY_WIDTH)) * _WIDER * _SMALL > _ARTICLE_WIDTH
        package, lines = ", graphicx" if may_overflow else "", _float(roomy, may_overflow)
    body = "\n".join(lines)
    notes = [rf"% Needs \usepackage{{booktabs{package}}}"]
    if needs_unicode_engine(body):
        notes.append("% Compile with LuaLaTeX or XeLaTeX, in a font that has this table's characters.")
    return "\n".join([*notes, body, ""]).encode()


def read_text(path: Path) -> Iterator[str]:
    return iter(path.read_text("utf-8").splitlines())


def _float(table: SetTable, may_overflow: bool) -> Iterator[str]:
    head, *rows = _rows(table, _ROOMY_WIDTH)
    yield from (r"\begin{table}[htbp]", r"\centering", _caption(table), r"\smallskip\small")
    if may_overflow:
        yield _SHRINK_TO_FIT
    yield from (rf"\begin{{tabular}}{{{_alignments(table)}}}", r"\toprule", head, r"\midrule", *rows, r"\bottomrule")
    yield r"\end{tabular}" + "}" * may_overflow
    yield r"\end{table}"


def _long_table(table: SetTable) -> Iterator[str]:
    """It cannot be scaled, so its type is as small as the narrowest page asks."""
    head, *rows = _rows(table, _ARTICLE_WIDTH / _WIDER)
    size = math.floor(table.size)
    yield rf"\begingroup\fontsize{{{size}}}{{{1.25 * size:g}}}\selectfont\setlength{{\tabcolsep}}{{{_PADDING / 2}em}}"
    yield from (rf"\begin{{longtable}}{{{_alignments(table)}}}", rf"{_caption(table)} \\")
    for end in (r"\endfirsthead", r"\endhead"):
        yield from (r"\toprule", head, r"\midrule", end)
    yield from (r"\bottomrule", r"\endfoot", *rows, r"\end{longtable}", r"\endgroup")


def _caption(table: SetTable) -> str:
    return rf"\caption{{{escaped(whole_caption(table), _LONGEST_CAPTION_WORD)}}}\label{{tab:{table.key}}}"


def _alignments(table: SetTable) -> str:
    return "@{}" + "".join("r" if column.numeric else "l" for column in table.columns) + "@{}"


def _widths(table: SetTable, page_width: float) -> list[float]:
    """In ems, with the padding."""
    return [page_width * table.share * column.share / 100**2 / table.size for column in table.columns]


def _text_width(text: str) -> float:
    load_matplotlib()
    from regreport.render.figures.lettering import text_width

    return text_width(text, 1)


def _height_in_lines(table: SetTable) -> int:
    rooms = [width - _PADDING for width in _widths(table, _ROOMY_WIDTH)]
    return sum(
        max(math.ceil(_text_width(cell.text) / room) for cell, room in zip(row, rooms, strict=True))
        for row in table.rows
    )


def _rows(table: SetTable, page_width: float) -> Iterator[str]:
    """The heads come first."""
    rooms = [width - _PADDING for width in _widths(table, page_width)]
    heads: Sequence[SetCell] = [SetCell("text", column.head) for column in table.columns]
    for row in (heads, *table.rows):
        cells = zip(row, table.columns, rooms, strict=True)
        yield " & ".join(_cell(cell, column, room, is_head=row is heads) for cell, column, room in cells) + r" \\"


def _cell(cell: SetCell, column: Column, room: float, is_head: bool) -> str:
    if cell.kind == "status":
        return cell.text.capitalize()
    if cell.kind == "number":
        digits = rf"\textbf{{{escaped(cell.text)}}}" if cell.strong else escaped(cell.text)
        return digits + (rf"\hspace*{{{cell.indent / 4:g}em}}" if cell.indent else "")
    if _text_width(cell.text) <= room:
        return escaped(cell.text)
    edge, side = "b" if is_head else "t", "raggedleft" if column.numeric else "raggedright"
    return rf"\parbox[{edge}]{{{room * _WIDER:.1f}em}}{{\{side}\strut {escaped(cell.text, int(2 * room))}\strut}}"
