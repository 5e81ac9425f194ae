"""Word's own tables: of results, of facts, of headline numbers and for signatures."""

from collections.abc import Sequence

from docx.document import Document
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Pt
from docx.table import Table, _Cell
from docx.text.paragraph import Paragraph

from regreport.render.page import TEXT_WIDTH
from regreport.render.tables import Column, SetCell, SetTable
from regreport.render.word.markup import element, shown
from regreport.render.word.styles import TABLE_TYPE_SIZE, style_id, style_of_status

_MOST_ROWS_KEPT_TOGETHER = 12
_ROOMY_SIZE = 8.5  # that of a table which did not have to shrink


def add_results(document: Document, table: SetTable) -> None:
    size = TABLE_TYPE_SIZE if table.size >= _ROOMY_SIZE else int(2 * table.size) / 2
    widths = [TEXT_WIDTH * table.share * column.share / 100**2 for column in table.columns]
    head, *rows = _add_grid(document, "Report Table", 1 + len(table.rows), widths).rows
    head._tr.get_or_add_trPr().append(element("tblHeader"))
    for cell, column in zip(head.cells, table.columns, strict=True):
        cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.BOTTOM
        _fill(_paragraph_of(cell, "Table Head"), SetCell("text", column.head), column, size)
    for place, (row, contents) in enumerate(zip(rows, table.rows, strict=True)):
        for cell, content, column in zip(row.cells, contents, table.columns, strict=True):
            paragraph = _paragraph_of(cell, "Table Text", _keeps_with_next(place, len(rows)))
            _fill(paragraph, content, column, size)
    document.add_paragraph(style="After Table")


def add_facts(document: Document, pairs: Sequence[tuple[str, str]]) -> None:
    rows = _add_grid(document, "Report Facts", len(pairs), [0.3 * TEXT_WIDTH, 0.7 * TEXT_WIDTH]).rows
    for place, (row, pair) in enumerate(zip(rows, pairs, strict=True)):
        for cell, text, style in zip(row.cells, pair, ("Status Neutral", None), strict=True):
            _paragraph_of(cell, "Table Text", _keeps_with_next(place, len(pairs))).add_run(shown(text), style)
    document.add_paragraph(style="After Table")


def add_headline(document: Document, figures: Sequence[tuple[str, str]]) -> None:
    [row] = _add_grid(document, "Report Layout", 1, [TEXT_WIDTH / len(figures)] * len(figures)).rows
    for cell, (what, value) in zip(row.cells, figures, strict=True):
        _paragraph_of(cell, "Headline Value").add_run(shown(value))
        cell.add_paragraph(shown(what), "Headline Label")


def add_sign_off(document: Document, roles: Sequence[str]) -> None:
    widths = [share * TEXT_WIDTH for share in (0.19, 0.3, 0.3, 0.21)]
    rows = _add_grid(document, "Report Layout", len(roles), widths).rows
    for place, (row, role) in enumerate(zip(rows, roles, strict=True), 1):
        first, *blanks = row.cells
        _paragraph_of(first, "Signature Role", place < len(roles)).add_run(shown(role))
        for cell, label in zip(blanks, ("Name", "Signature", "Date"), strict=True):
            _paragraph_of(cell, "Signature Line", place < len(roles)).add_run(label)
    document.add_paragraph(style="After Table")


def _add_grid(document: Document, style: str, rows: int, widths: Sequence[float]) -> Table:
    table: Table = document.add_table(rows, len(widths), style)
    table.autofit = False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Pt(width)
    for row in table.rows:
        row._tr.get_or_add_trPr().append(element("cantSplit"))
        for cell, width in zip(row.cells, widths, strict=True):
            cell.width = Pt(width)
    return table


def _keeps_with_next(place: int, rows: int) -> bool:
    """A short table stays on one page, and a long one leaves no row alone."""
    return place < rows - 1 and (rows <= _MOST_ROWS_KEPT_TOGETHER or place in (0, rows - 2))


def _paragraph_of(cell: _Cell, style: str, keeps_with_next: bool = False) -> Paragraph:
    paragraph: Paragraph = cell.paragraphs[0]
    paragraph._p.style = style_id(style)  # by name, python-docx would search the styles for each cell
    if keeps_with_next:
        paragraph.paragraph_format.keep_with_next = True
    return paragraph


def _fill(paragraph: Paragraph, content: SetCell, column: Column, size: float) -> None:
    if content.kind == "status":
        run = paragraph.add_run(content.text.capitalize(), style_of_status(content.text))
    else:
        run = paragraph.add_run(shown(content.text), "Strong" if content.strong else None)
    if size != TABLE_TYPE_SIZE:
        run.font.size = Pt(size)
    if column.numeric:
        paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    if content.indent:
        paragraph.paragraph_format.right_indent = Pt(size * content.indent / 4)
    if column.apart:
        paragraph.paragraph_format.left_indent = Pt(size)
