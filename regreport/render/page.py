"""What the templates see: the report with its figures drawn and its tables set, as plain data.

No array or path may get in here, since their methods could write files from inside the sandbox.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from regreport.characters import printable
from regreport.document import Block, Figure, RowValues, ScatterMatrix, Table
from regreport.render.abridge import LONGEST_CELL, abridge
from regreport.render.colours import readable
from regreport.render.figures.arrangement import arrange
from regreport.render.figures.canvas import Drawing
from regreport.render.figures.lettering import shorten
from regreport.render.figures.matrix import draw_matrix
from regreport.render.figures.panels import draw_row
from regreport.render.links import FileLink, link_variables, table_links
from regreport.render.look import Look
from regreport.render.numbered import Numbered, NumberedReport
from regreport.render.tables import SetTable, set_table

TEXT_WIDTH = 474  # points, on either paper
_GUTTER = 18
_PHONE_WIDTH = 260
_MOST_CELLS_ON_PHONES = 5
_LONGEST_ID = 300  # points at size 7
_MONTHS = "January February March April May June July August September October November December"


@dataclass(frozen=True)
class SetPanel:
    """`narrow` stands in on a phone for a drawing too wide to shrink. `rows` index the page's row ids."""

    title: str
    drawing: Drawing
    rows: Sequence[int] = ()
    narrow: Drawing | None = None


@dataclass(frozen=True)
class SetFigure:
    number: int
    caption: str
    columns: int
    rows: Sequence[Sequence[SetPanel]]
    kind: str = "figure"


@dataclass(frozen=True)
class PageTable(SetTable):
    """`data_rows` index the page's row ids, if each line is a row of the data."""

    data_rows: Sequence[int] = ()
    files: Sequence[FileLink] = ()
    stands_alone: bool = False  # its page may be sent on without the files that its cells link to


@dataclass(frozen=True)
class Page:
    """`variables` are the templates' own."""

    variables: dict[str, Any]
    drawings: Sequence[Drawing]


def set_page(numbered: NumberedReport, look: Look, for_phones: bool) -> Page:
    report, when, formats = numbered.report, numbered.moment, look.linked_formats or ()
    setter = _Setter(readable(look.accent), for_phones, None if report.whereabouts is None else formats)
    summary = _summary(numbered, setter)
    sections = [
        {
            "key": section.key,
            "number": section.number,
            "title": section.title,
            "lead": section.lead,
            "commentary": section.commentary,
            "findings": list(section.findings),
            "blocks": [setter.set(block) for block in section.blocks],
        }
        for section in numbered.sections
    ]
    variables = {
        "title": report.title,
        "running_title": shorten(report.title, 0.62 * TEXT_WIDTH, 7.5),
        "purpose": report.purpose,
        "about": dict(report.about),
        "run_id": report.run_id,
        "timestamp": when.strftime("%Y-%m-%dT%H:%M:%SZ") if when else "",
        "date": f"{when.day} {_MONTHS.split()[when.month - 1]} {when.year}" if when else "",
        "summary": summary,
        "commentary": numbered.commentary,
        "sections": sections,
        "left_out": list(numbered.left_out),
        "indents": sorted(setter.indents - {0}),
        "row_ids": [shorten(row_id, _LONGEST_ID, 7) for row_id in setter.row_numbers],
        "row_values": _row_values(report.rows, setter.row_numbers if for_phones else ()),
    }
    return Page(variables | link_variables(numbered, formats), setter.drawings)


def _row_values(values: RowValues, shown_ids: Collection[str]) -> dict[str, Any]:
    """Of those rows alone that a plot or a table shows."""

    def texts(cells: Iterable[str]) -> list[str]:
        return [printable(abridge(cell, LONGEST_CELL)) for cell in cells]

    rows = [texts(values.by_id.get(row_id, ())) for row_id in shown_ids]
    return {"heads": texts(values.heads), "rows": rows} if any(rows) else {"heads": [], "rows": []}


def _summary(numbered: NumberedReport, setter: "_Setter") -> dict[str, Any] | None:
    summary = numbered.report.summary
    if summary is None:
        return None
    blocks = [setter.set(block, on_page_one=True) for block in numbered.summary_blocks]
    return vars(summary) | {
        "headline": summary.headline,
        "tables": [block for block in blocks if isinstance(block, SetTable)],
        "figure": next((block for block in blocks if isinstance(block, SetFigure)), None),
    }


class _Setter:
    """Sets the tables, draws the figures, and lists each row's id once however many panels show it."""

    def __init__(self, accent: str, for_phones: bool, formats: Collection[str] | None) -> None:
        """`formats` are those of the page's run, if it has one."""
        self._accent, self._for_phones, self._formats = accent, for_phones, formats
        self.row_numbers: dict[str, int] = {}
        self.indents: set[int] = set()
        self.drawings: list[Drawing] = []

    def set(self, block: Block | Numbered, on_page_one: bool = False) -> object:
        match block:
            case str():
                return {"kind": "paragraph", "text": block}
            case Numbered(number, Table() as table):
                return self._table(table, number)
            case Numbered(number, Figure() as figure):
                return self._figure(figure, number, compact=on_page_one)
            case Numbered(number, ScatterMatrix() as matrix):
                return self._matrix(matrix, number)
        return {"kind": type(block).__name__.lower(), **asdict(block)}

    def _table(self, table: Table, number: int) -> SetTable:
        done = set_table(table, number, TEXT_WIDTH)
        self.indents.update(cell.indent for row in done.rows for cell in row)
        names = (row[0] for row in table.rows[: table.shown] if table.of_rows)
        return PageTable(
            **vars(done),
            data_rows=self._numbers(name if isinstance(name, str) else getattr(name, "text", "") for name in names),
            files=table_links(table.key, self._formats or ()),
            stands_alone=self._formats is not None,
        )

    def _figure(self, figure: Figure, number: int, compact: bool) -> SetFigure:
        columns = min(figure.columns, len(figure.panels))
        width = (TEXT_WIDTH + _GUTTER) // columns - _GUTTER
        rows = []
        for index, panels in enumerate(arrange(figure, columns, width), 1):
            name = f"figure-{number}-{index}"
            drawings = draw_row(panels, name, width, self._accent, compact)
            narrow = None
            if self._for_phones and columns == 1:
                [narrow] = draw_row(panels, f"{name}-narrow", _PHONE_WIDTH, self._accent)
            rows.append([self._panel(panel.title, each, narrow) for panel, each in zip(panels, drawings, strict=True)])
        return SetFigure(number, figure.caption, columns, rows)

    def _matrix(self, matrix: ScatterMatrix, number: int) -> SetFigure:
        drawing = draw_matrix(matrix, f"figure-{number}-1", TEXT_WIDTH, self._accent)
        narrow = None
        if self._for_phones and len(matrix.labels) <= _MOST_CELLS_ON_PHONES:
            narrow = draw_matrix(matrix, f"figure-{number}-1-narrow", _PHONE_WIDTH, self._accent)
        return SetFigure(number, matrix.caption, 1, [[self._panel("", drawing, narrow)]])

    def _panel(self, title: str, drawing: Drawing, narrow: Drawing | None) -> SetPanel:
        self.drawings.append(drawing)
        return SetPanel(title, drawing, self._numbers(drawing.ids), narrow)

    def _numbers(self, ids: Iterable[str]) -> list[int]:
        return [self.row_numbers.setdefault(row_id, len(self.row_numbers)) for row_id in ids]
