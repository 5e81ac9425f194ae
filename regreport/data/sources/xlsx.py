"""What calamine does not tell of an .xlsx file: its calendar, and whether a sheet would fit in memory."""

import io
import re
import zipfile
from dataclasses import dataclass
from xml.etree import ElementTree

from regreport.errors import Refusal

# calamine sets aside memory for each cell of the rectangle round a sheet's values, however few those are.
FEW_CELLS = 1_000_000
MAX_SPARSE_CELLS = 20_000_000
_DIMENSION = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d+)"')
_CELL = re.compile(rb"<(?:\w+:)?c( [^<>]*)(?<!/)>(.*?)</(?:\w+:)?c>", re.DOTALL)
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\b[^<>]* r="([A-Z]{1,3})(\d+)"[^<>]*(?<!/)>')
_TAGS_AND_FORMULA = re.compile(rb"<(?:\w+:)?f\b[^<>]*(?<!/)>[^<]*|<[^<>]*>")


@dataclass(frozen=True)
class Package:
    archive: zipfile.ZipFile
    name: str

    def day_zero(self) -> int:
        """The day that the workbook numbers 0, counted from 1970: 1904-01-01, or else 1899-12-30."""
        from_1904 = any(each.get("date1904") in ("1", "true") for each in self._elements("xl/workbook.xml", "*"))
        return -24_107 if from_1904 else -25_569

    def compacted(self, sheet: str) -> io.BytesIO | None:
        """A copy without the sheet's blank cells, if they may stretch it far beyond its table."""
        part = self._part(sheet)
        # Each value takes many bytes, so a sheet with more cells than bytes is nearly empty.
        room = max(FEW_CELLS, part.file_size)
        with self.archive.open(part) as file:
            declared = _DIMENSION.search(file.read(4096))
        if declared and _column_number(declared[1]) * int(declared[2]) <= room:
            return None
        content = self.archive.read(part)
        if _extent(content)[0] <= room:
            return None
        content = self._without_blanks(content)
        cells, farthest = _extent(content)
        if cells > max(room, MAX_SPARSE_CELLS):
            raise Refusal(
                f"{self.name}, sheet '{sheet}': a value in cell {farthest} stretches a nearly empty sheet past "
                f"{MAX_SPARSE_CELLS:,} cells, the limit. Clear the cells outside the table."
            )
        copy = io.BytesIO()
        with zipfile.ZipFile(copy, "w") as archive:
            for name in self.archive.namelist():
                archive.writestr(name, content if name == part.filename else self.archive.read(name))
        return io.BytesIO(copy.getvalue())

    def _elements(self, part: str, tag: str) -> list[ElementTree.Element]:
        if part not in self.archive.namelist():
            return []
        return ElementTree.fromstring(self.archive.read(part)).findall(f".//{{*}}{tag}")

    def _part(self, sheet: str) -> zipfile.ZipInfo:
        entries = {each.get("name"): each.attrib for each in self._elements("xl/workbook.xml", "sheet")}
        links = {each.get("Id"): each.attrib for each in self._elements("xl/_rels/workbook.xml.rels", "Relationship")}
        link = next((value for key, value in entries[sheet].items() if key.endswith("}id")), None)
        path = "xl/" + links[link]["Target"].removeprefix("/").removeprefix("xl/")
        return {part.filename.lower(): part for part in self.archive.infolist()}[path.lower()]

    def _without_blanks(self, content: bytes) -> bytes:
        texts = self._elements("xl/sharedStrings.xml", "si")
        blank_texts = {b"%d" % at for at, text in enumerate(texts) if not "".join(text.itertext()).strip()}

        def unless_blank(cell: re.Match[bytes]) -> bytes:
            value = _TAGS_AND_FORMULA.sub(b"", cell[2]).strip()
            is_blank = value in blank_texts if b't="s"' in cell[1] else not value
            return b"" if is_blank else cell[0]

        return _CELL.sub(unless_blank, content)


def _extent(content: bytes) -> tuple[int, str]:
    """The cells in the rectangle from A1 round all values, and the value that is farthest out."""
    last_rows = {column: int(row) for column, row in map(re.Match.groups, _FILLED_CELL.finditer(content))}
    if not last_rows:
        return 0, "A1"
    farthest = max(last_rows, key=lambda column: _column_number(column) * last_rows[column])
    return max(map(_column_number, last_rows)) * max(last_rows.values()), f"{farthest.decode()}{last_rows[farthest]}"


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
