"""Excel and OpenDocument workbooks."""

import datetime
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import pyarrow as pa
import python_calamine as calamine

from regreport.config.schema import DataSettings
from regreport.data.sources.cells import cell_text, of_cells
from regreport.data.sources.layout import HEAD_ROWS, find_layout, is_note
from regreport.data.sources.numbers import decimal_in_rows
from regreport.data.sources.raw import Chunk, Opened, Request, Style
from regreport.data.sources.xlsx import Package
from regreport.data.table import SPACE, match_name
from regreport.errors import Refusal, suggest
from regreport.wording import listing

Row = Sequence[Any]


def open_spreadsheet(path: Path, name: str, settings: DataSettings) -> Opened:
    try:
        with (
            path.open("rb") as file,
            calamine.CalamineWorkbook.from_filelike(file) as book,
            _package(path, name) as xlsx,
        ):
            visible = [each.name for each in book.sheets_metadata if each.visible == calamine.SheetVisibleEnum.Visible]
            choices = visible if settings.sheet is None else [_named_sheet(settings.sheet, book.sheet_names, name)]
            sheet, rows = _first_table(book, choices, path, xlsx)
            day_zero = xlsx.day_zero() if xlsx else None
    except (calamine.CalamineError, OSError, zipfile.BadZipFile, zlib.error, ParseError, KeyError) as error:
        raise Refusal(f"Cannot read {name}: {error}. Save it again as .xlsx, with no password.") from None
    place = f"{name}, sheet '{sheet}'"
    head = [_texts(row) for row in rows[: HEAD_ROWS + (settings.header_row or 0)]]
    layout = find_layout(head, settings.header_row and settings.header_row - 1, place)
    notes = [f"Sheet '{sheet}', with the header in row {layout.header + 1}."]
    if len(choices) > 1:
        notes.append(f"The workbook also has {listing(repr(each) for each in choices if each != sheet)}, not read.")

    def chunks(request: Request) -> Iterator[Chunk]:
        kept = _data_rows(rows, layout.first_row, head[layout.header], layout.skipped)
        body = [rows[at] for at in kept]
        columns = {at: _column([row[at] for row in body]) for at in request}
        yield Chunk(columns, [at + 1 for at in kept])

    shown = decimal_in_rows(rows[layout.first_row :][:HEAD_ROWS])
    style = Style(shown, shown, bare=frozenset(range(len(layout.names))), day_zero=day_zero)
    opened = Opened(place, layout.names, chunks, layout.captions, style, notes, layout.skipped, line_word="sheet row")
    return replace(opened, other_headers={word: at + 1 for word, at in layout.other_headers.items()})


@contextmanager
def _package(path: Path, name: str) -> Iterator[Package | None]:
    """None for a workbook in any other format."""
    if not zipfile.is_zipfile(path):
        yield None
        return
    with zipfile.ZipFile(path) as archive:
        yield Package(archive, name) if "xl/workbook.xml" in archive.namelist() else None


def _named_sheet(sheet: str, sheets: list[str], name: str) -> str:
    if found := match_name(sheet, sheets):
        return found
    if sheet in map(str, range(1, len(sheets) + 1)):
        return sheets[int(sheet) - 1]
    raise Refusal(f"{name} has no sheet '{sheet}'. {suggest(sheet, sheets)}")


def _first_table(book: Any, sheets: list[str], path: Path, xlsx: Package | None) -> tuple[str, list[Row]]:
    """Passes over a cover sheet."""
    first: tuple[str, list[Row]] | None = None
    for sheet in sheets:
        copy = xlsx.compacted(sheet) if xlsx else None
        rows = _rows(calamine.CalamineWorkbook.from_filelike(copy) if copy else book, sheet, path)
        first = first or (sheet, rows)
        if sum(any(type(cell) in (float, int) for cell in row) for row in rows[:HEAD_ROWS]) >= 3:
            return sheet, rows
    return first or ("", [])


def _rows(book: Any, name: str, path: Path) -> list[Row]:
    """A cell that is merged down a column holds its value for each of those rows."""
    knows_merges = path.suffix.lower() != ".ods"
    sheet = book.get_sheet_by_name(name, load_merged_cells=knows_merges)
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if knows_merges else ():
        for row in rows[top + 1 : bottom + 1] if left == right else ():
            row[left : left + 1] = rows[top][left : left + 1]
    return list(rows)


def _texts(row: Row) -> list[str]:
    return [cell_text(cell).strip(SPACE) for cell in row]


def _data_rows(rows: list[Row], start: int, header: list[str], skipped: Counter[str]) -> list[int]:
    kept = []
    for at, row in enumerate(rows[start:], start):
        first = row[0].strip(SPACE) if isinstance(row[0], str) else None
        if first == "" and not any(not isinstance(cell, str) or cell.strip(SPACE) for cell in row):
            skipped["empty row"] += 1
        elif first == header[0] and _texts(row) == header:
            skipped["repeated header"] += 1
        else:
            kept.append(at)
    while kept and len(header) > 1 and is_note(_texts(rows[kept[-1]])):
        skipped["note"] += 1
        kept.pop()
    return kept


def _column(cells: list[Any]) -> pa.Array:
    kinds = set(map(type, cells))
    if datetime.time in kinds:
        cells = list(map(_as_duration, cells))
    if str not in kinds:
        return of_cells(cells)
    if all(cell == "" for cell in cells if isinstance(cell, str)):
        numbers = of_cells([None if cell == "" else cell for cell in cells])
        if numbers.type != pa.string():
            return numbers
    return of_cells([None if text.strip() == "NA" else text for text in map(cell_text, cells)])


def _as_duration(cell: Any) -> Any:
    """Shown as h:mm:ss, a duration of a day or more comes as a date early in 1900."""
    if isinstance(cell, datetime.date) and cell.year <= 1900:
        return datetime.datetime.fromisoformat(cell.isoformat()) - datetime.datetime(1899, 12, 31)
    return cell
