"""What the templates see: the report with its figures drawn and its tables set, as plain data.

No array or path may get in here, since their methods could write files from inside the sandbox.
"""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from itertools import count
from typing import Any, get_args

from regreport.config.schema import SectionKey
from regreport.document import Block, Figure, Report, ScatterMatrix, Section, Table
from regreport.render.colours import readable
from regreport.render.figures.arrangement import arrange
from regreport.render.figures.canvas import Drawing, drawing_settings
from regreport.render.figures.lettering import shorten
from regreport.render.figures.matrix import draw_matrix
from regreport.render.figures.panels import draw_row
from regreport.render.look import Look
from regreport.render.tables import SetTable, set_table

TEXT_WIDTH = 474  # points, on either paper
_GUTTER = 18
_PHONE_WIDTH = 260
_MOST_CELLS_ON_PHONES = 4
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
class Page:
    """`variables` are the templates' own."""

    variables: dict[str, Any]
    drawings: Sequence[Drawing]
    moment: datetime | None


def _moment(report: Report) -> datetime | None:
    if not report.date:
        return None
    stated = datetime.fromisoformat(report.date)
    return stated.astimezone(UTC) if stated.tzinfo else stated.replace(tzinfo=UTC)


def set_page(report: Report, look: Look, for_phones: bool) -> Page:
    setter = _Setter(readable(look.accent), for_phones)
    # A page without a summary, such as the index of runs, is not the document that the author chose and commented on.
    commentary = look.commentary if report.summary else {}
    left_out = _left_out(report.sections, look.sections) if report.summary else {}
    shown = [section for section in report.sections if section.key not in left_out]
    with drawing_settings():
        sections = [
            {
                "key": section.key,
                "number": number,
                "title": section.title,
                "lead": section.lead,
                "commentary": commentary.get(section.key),
                "findings": list(section.findings),
                "blocks": [block for block in map(setter.set, section.blocks) if block],
            }
            for number, section in enumerate(shown, 1)
        ]
    when = _moment(report)
    variables = {
        "title": report.title,
        "running_title": shorten(report.title, 0.62 * TEXT_WIDTH, 7.5),
        "purpose": report.purpose,
        "about": dict(report.about),
        "run_id": report.run_id,
        "timestamp": when.strftime("%Y-%m-%dT%H:%M:%SZ") if when else "",
        "date": f"{when.day} {_MONTHS.split()[when.month - 1]} {when.year}" if when else "",
        "summary": report.summary,
        "commentary": commentary.get("summary"),
        "sections": sections,
        "left_out": list(left_out.values()),
        "indents": sorted(setter.indents - {0}),
        "row_ids": [shorten(row_id, _LONGEST_ID, 7) for row_id in setter.row_numbers],
    }
    return Page(variables, setter.drawings, when)


def _left_out(sections: Sequence[Section], chosen: Collection[str] | None) -> dict[str, str]:
    """Titles by key. A section that the config has no word for cannot be left out."""
    unwanted = set() if chosen is None else set(get_args(SectionKey)).difference(chosen)
    return {section.key: section.title for section in sections if section.key in unwanted}


class _Setter:
    """Numbers the tables and figures, and lists each row's id once however many panels show it."""

    def __init__(self, accent: str, for_phones: bool) -> None:
        self._accent, self._for_phones = accent, for_phones
        self._tables, self._figures = count(1), count(1)
        self.row_numbers: dict[str, int] = {}
        self.indents: set[int] = set()
        self.drawings: list[Drawing] = []

    def set(self, block: Block) -> object:
        """None for a block with nothing to show."""
        match block:
            case str():
                return {"kind": "paragraph", "text": block}
            case Table():
                return self._table(block) if block.heads else None
            case Figure():
                return self._figure(block) if block.panels else None
            case ScatterMatrix():
                return self._matrix(block) if len(block.labels) > 1 else None
        return {"kind": type(block).__name__.lower(), **asdict(block)}

    def _table(self, table: Table) -> SetTable:
        done = set_table(table, next(self._tables), TEXT_WIDTH)
        self.indents.update(cell.indent for row in done.rows for cell in row)
        return done

    def _figure(self, figure: Figure) -> SetFigure:
        number = next(self._figures)
        columns = min(figure.columns, len(figure.panels))
        width = (TEXT_WIDTH + _GUTTER) // columns - _GUTTER
        rows = []
        for index, panels in enumerate(arrange(figure, columns, width), 1):
            name = f"figure-{number}-{index}"
            drawings = draw_row(panels, name, width, self._accent)
            narrow = None
            if self._for_phones and columns == 1:
                [narrow] = draw_row(panels, f"{name}-narrow", _PHONE_WIDTH, self._accent)
            rows.append([self._panel(panel.title, each, narrow) for panel, each in zip(panels, drawings, strict=True)])
        return SetFigure(number, figure.caption, columns, rows)

    def _matrix(self, matrix: ScatterMatrix) -> SetFigure:
        number = next(self._figures)
        drawing = draw_matrix(matrix, f"figure-{number}-1", TEXT_WIDTH, self._accent)
        narrow = None
        if self._for_phones and len(matrix.labels) <= _MOST_CELLS_ON_PHONES:
            narrow = draw_matrix(matrix, f"figure-{number}-1-narrow", _PHONE_WIDTH, self._accent)
        return SetFigure(number, matrix.caption, 1, [[self._panel("", drawing, narrow)]])

    def _panel(self, title: str, drawing: Drawing, narrow: Drawing | None) -> SetPanel:
        self.drawings.append(drawing)
        numbers = self.row_numbers
        return SetPanel(title, drawing, [numbers.setdefault(row_id, len(numbers)) for row_id in drawing.ids], narrow)
