"""Delimited text, row by row. Arrow parses the regular blocks; this looks at the head and mends the others."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from regreport.data.sources.layout import HEAD_ROWS, is_note
from regreport.data.sources.quantities import WRAPPED
from regreport.data.sources.text import count_lines
from regreport.data.table import SPACE
from regreport.errors import Refusal

DELIMITERS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_LINE = re.compile(r"([^\r\n]*)(?:\r*\n|\r|\Z)")
_LINE_END = re.compile(r"\r*\n|\r")
_WRAPPED = re.compile(WRAPPED)
_ENDINGS = (b"\r\r\n", b"\r\n", b"\n", b"\r", b"")


class Record(NamedTuple):
    fields: list[str]  # as written, with their quotes
    line: int
    end: int  # in the text
    unclosed: bool

    def cells(self) -> list[str]:
        return [_WRAPPED.sub(r"\1", _unquoted(field).strip(SPACE)) for field in self.fields]


def _unquoted(field: str) -> str:
    field = field.rstrip(SPACE)
    return field[1:-1].replace('""', '"') if len(field) > 1 and field[0] == field[-1] == '"' else field


def records(text: str, delimiter: str, line: int = 1) -> Iterator[Record]:
    mark = re.escape(delimiter)
    field = re.compile(rf' *+(?:("(?:[^"]++|"")*+")|("))?([^{mark}\r\n]*+)({mark}?)')
    at = 0
    while at < len(text):
        whole = _LINE.match(text, at)
        assert whole
        if '"' not in whole[1]:
            yield Record(whole[1].split(None if delimiter == " " else delimiter), line, whole.end(), False)
            at, line = whole.end(), line + 1
            continue
        fields, unclosed, start, more = [], False, at, True
        while more and (match := field.match(text, at)):
            quoted, lone, rest, separator = match.groups("")
            # A quote that is never closed pairs with the next one, which then has text right after it.
            unclosed |= bool(lone or (rest.strip(SPACE) and _LINE_END.search(quoted)))
            fields.append(quoted + lone + rest)
            at, more = match.end(), bool(separator)
        at = ending.end() if (ending := _LINE_END.match(text, at)) else at
        yield Record(fields, line, at, unclosed)
        line += len(_LINE_END.findall(text, start, at))


def find_delimiter(head: str) -> str:
    """The one that splits most rows into the same number of fields."""

    def regular_rows(delimiter: str) -> int:
        rows = islice(records(head, delimiter), HEAD_ROWS // 2)
        widths = Counter(len(row.fields) for row in rows if len(row.fields) > 1 and any(row.fields))
        return max(widths.values(), default=0)

    scores = {delimiter: regular_rows(delimiter) for delimiter in DELIMITERS if delimiter in head}
    spaces = scores.pop(" ", 0)
    best = max(scores, key=scores.__getitem__, default=",")
    return " " if spaces > 2 * scores.get(best, 0) + 1 else best


@dataclass(frozen=True)
class Shape:
    """What the rows of a file must look like."""

    name: str
    delimiter: str
    header: Record
    named: int  # the columns up to the last that has a name
    width: int  # the usual number of fields, with any trailing separators

    @cached_property
    def _names(self) -> list[str]:
        return self.header.cells()[: self.named]

    def mend(self, text: str, line: int, skipped: Counter[str]) -> tuple[str, list[int]]:
        """The data rows at their usual width, and the line of each."""
        rows, lines = [], []
        for record in records(text, self.delimiter, line):
            if record.unclosed:
                raise Refusal(
                    f"{self.name}, line {record.line}: a quote is opened and never closed. "
                    'Close it, or remove it. Inside quotes, a quote is written twice: "".'
                )
            if reason := self._not_data(record):
                skipped[reason] += 1
                continue
            fields = record.fields
            if len(fields) != self.width or self.width > len(self.header.fields):
                self._check_width(record)
                fields = [*fields[: self.named], *[""] * (self.width - self.named)]
            rows.append(self.delimiter.join("NA" if field.strip() == "NA" else field for field in fields))
            lines.append(record.line)
        return "\n".join([*rows, ""]), lines

    def without_empty_end(self, block: bytes, skipped: Counter[str]) -> bytes:
        """A spreadsheet may save a million rows of nothing but separators."""
        blank = b"\r\n" + self.delimiter.encode()
        if block[-len(self.header.fields) - 3 :].strip(blank):
            return block
        filled = len(block.rstrip(blank))
        ending = re.compile(_LINE_END.pattern.encode()).search(block, filled)
        end = 0 if not filled else ending.end() if ending else len(block)
        skipped["empty row"] += count_lines(block[end:]) if end < len(block) else 0
        return block[:end]

    def without_notes(self, block: bytes, skipped: Counter[str]) -> bytes:
        """Of the file's last block."""
        block = self.without_empty_end(block.rstrip(b"\x1a"), skipped)
        end = len(block)
        while end:
            stop = end - next(len(ending) for ending in _ENDINGS if block.endswith(ending, 0, end))
            start = block.rfind(b"\n", 0, stop) + 1
            start = block.rfind(b"\r", start, stop) + 1 or start
            line = block[start:stop].decode()
            cells = next(records(line + "\n", self.delimiter)).cells()
            if line.count('"') % 2 or (any(cells) and not (is_note(cells) and self.named > 1)):
                break
            skipped["note" if any(cells) else "empty row"] += 1
            end = start
        return block[:end]

    def _not_data(self, record: Record) -> str | None:
        first = _unquoted(record.fields[0]).strip(SPACE) if record.fields else ""
        if not first and not any(record.cells()):
            return "empty row"
        if first == self._names[0] and record.cells()[: self.named] == self._names:
            return "repeated header"
        return "note" if first.startswith("# ") and len(record.fields) < self.named else None

    def _check_width(self, record: Record) -> None:
        cells = record.cells()
        if len(cells) < self.named or any(cells[self.named :]):
            fix = "Complete the row" if len(cells) < self.named else "Put quotes round a value that holds the separator"
            raise Refusal(
                f"{self.name}, line {record.line}: the row has {len(cells)} fields where the header has {self.named}: "
                f"{self.delimiter.join(record.fields)[:80]!r}. {fix}, or if the header on line {self.header.line} "
                "is misread, set data.header_row or data.delimiter."
            )
