"""CSV and its kin."""

import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from regreport.config.schema import DataSettings
from regreport.cores import cores
from regreport.data.arrays import among, contiguous, of_texts
from regreport.data.sources.layout import HEAD_ROWS, find_layout
from regreport.data.sources.numbers import decimal_in_rows
from regreport.data.sources.pool import generator_pool
from regreport.data.sources.raw import Chunk, Opened, Request, Span, Style
from regreport.data.sources.records import DELIMITERS, Record, Shape, find_delimiter, records
from regreport.data.sources.text import LONGEST_ROW, TextFile, count_byte, count_lines, end_of_lines, holds
from regreport.data.table import SPACE
from regreport.errors import Refusal

_HEAD_BYTES = 2**20


def open_delimited(path: Path, name: str, settings: DataSettings) -> Opened:
    file = TextFile(path, name, settings.encoding)
    head = _head(file)
    declared = re.match(r'"?sep=(.)"?[,;\t]*(\r\n|\r|\n)', head, re.IGNORECASE)
    delimiter = {"tab": "\t", "\\t": "\t"}.get(settings.delimiter or "", settings.delimiter)
    delimiter = delimiter or (declared[1] if declared and declared[1] in DELIMITERS else find_delimiter(head))
    rows = list(islice(records(head, delimiter), HEAD_ROWS + (settings.header_row or 0)))
    cells = [[] if declared and at == 0 else row.cells() for at, row in enumerate(rows)]
    header = settings.header_row and next((at for at, row in enumerate(rows) if row.line == settings.header_row), -1)
    layout = find_layout(cells, header, name)
    if any(row.unclosed for row in rows[: layout.first_row]):
        line = next(row.line for row in rows if row.unclosed)
        raise Refusal(f"{name}, line {line}: a quote is opened and never closed. Close it, or remove it.")
    body, named = rows[layout.first_row :], len(layout.names)
    widths = Counter(len(row.fields) for row in body if len(row.fields) >= named)
    shape = Shape(name, delimiter, rows[layout.header], named, max(widths, key=widths.__getitem__, default=named))
    above = head[: rows[layout.first_row - 1].end].encode()
    reader = _Reader(file, shape, above, layout.skipped)
    style = _style(delimiter, cells[layout.first_row :], _unquoted_columns(body, named))
    others = {word: rows[at].line for word, at in layout.other_headers.items()}
    return Opened(
        name,
        layout.names,
        reader.chunks,
        layout.captions,
        style,
        reader.notes,
        reader.skipped,
        other_headers=others,
        null_word="NA",
        spans=reader.spans,
    )


def _head(file: TextFile) -> str:
    blocks = file.blocks(_HEAD_BYTES)
    head = next(blocks, b"")
    while (more := next(blocks, None)) and count_lines(head) < 20 and len(head) < LONGEST_ROW:
        head += more
    if b"\0" in head[:1000] or head.startswith(b"PK\3\4"):
        raise Refusal(f"{file.name} is not a text file. Give it its format's own extension, or set data.encoding.")
    if more and not end_of_lines(head):
        raise Refusal(f"{file.name}: the first line is longer than {LONGEST_ROW:,} bytes. Is it a table?")
    return (head[: end_of_lines(head)] if more else head).decode()


def _style(delimiter: str, body: Sequence[Sequence[str]], bare: frozenset[int]) -> Style:
    shown = decimal_in_rows(body)
    # Spreadsheets separate with commas where the decimal mark is a point, and with semicolons where it is a comma.
    usual = {",": ".", ";": ","}.get(delimiter)
    if shown and usual and shown != usual:  # the signs disagree, and codes such as "1,2" may have misled us
        return Style(None, "." if shown == "." else None, bare=bare)
    return Style(shown or usual, shown or (None if delimiter == ";" else "."), bare=bare)


def _unquoted_columns(body: Sequence[Record], width: int) -> frozenset[int]:
    def quotes_its_text(place: int) -> bool:
        texts = {row.fields[place] for row in body if place < len(row.fields)} - {"", "NA"}
        return bool(texts) and all(text.startswith('"') for text in texts)

    return frozenset(place for place in range(width) if not quotes_its_text(place))


@dataclass
class _Reader:
    file: TextFile
    shape: Shape
    above: bytes  # all that comes before the first data row
    skipped: Counter[str]
    notes: list[str] = field(default_factory=list)

    def chunks(self, request: Request) -> Iterator[Chunk]:
        width = min(cores(), 4)
        running: deque[Future[tuple[Chunk, Counter[str]]]] = deque()

        def finished(leave: int) -> Iterator[Chunk]:
            while len(running) > leave:
                chunk, skipped = running.popleft().result()
                self.skipped.update(skipped)
                yield chunk

        with generator_pool(width) as pool:
            line = count_lines(self.above) + 1
            for block in filter(None, self._blocks()):
                lines = count_lines(block)
                running.append(pool.submit(self._chunk, block, range(line, line + lines), list(request)))
                line += lines
                yield from finished(width)
            yield from finished(0)
        between = DELIMITERS.get(self.shape.delimiter, f"'{self.shape.delimiter}'")
        header = f"with the header on line {self.shape.header.line}"
        self.notes.append(f"{self.file.encoding} text, separated by {between}, {header}.")

    def spans(self) -> list[Span]:
        """Most often, each line is a row."""
        return [Span(sum(map(count_lines, filter(None, self._blocks()))))]

    def _blocks(self) -> Iterator[bytes]:
        """Each holds whole rows."""
        held, skip = b"", len(self.above)
        for block in self.file.blocks():
            block, skip = block[skip:], max(skip - len(block), 0)
            end = self._end_of_rows(held)
            if len(held) - end > LONGEST_ROW:
                yield held  # to be refused, with its line
                raise Refusal(f"{self.file.name} has a row of more than {LONGEST_ROW:,} bytes. Is it a table?")
            yield held[:end]
            held = held[end:] + block
        yield self.shape.without_notes(held, self.skipped)

    def _end_of_rows(self, block: bytes) -> int:
        end = end_of_lines(block)
        if (count_byte(block, b'"') - block.count(b'"', end)) % 2 == 0:
            return end
        # The last line may end inside a quoted value. In Latin-1 each byte is a character.
        rows = records(block[:end].decode("latin-1"), self.shape.delimiter)
        whole = 0
        for row in rows:
            if row.unclosed:
                break
            whole = row.end
        return whole

    def _chunk(self, block: bytes, lines: range, places: list[int]) -> tuple[Chunk, Counter[str]]:
        skipped: Counter[str] = Counter()
        block = self.shape.without_empty_end(block, skipped)
        lines = lines[: len(lines) - skipped.total()]
        columns = self._regular(block, len(lines), places) if block else None
        if columns is not None:
            return Chunk(columns, lines), skipped
        text, kept = self.shape.mend(block.decode(), lines.start, skipped)
        return Chunk(self._parse(text.encode(), places) if kept else dict.fromkeys(places, of_texts([])), kept), skipped

    def _regular(self, block: bytes, lines: int, places: list[int]) -> dict[int, pa.Array] | None:
        """The columns, if each line is one row of data that needs no mending."""
        shape = self.shape
        if shape.delimiter == " " or block.count(b'"', end_of_lines(block, -1)) % 2 or self._misleads_arrow(block):
            return None
        spare = range(len(shape.header.fields), shape.width)
        try:
            columns = self._parse(block, sorted({0, *places, *spare}))
        except pa.ArrowInvalid:
            return None
        if len(columns[0]) != lines or not all(among(columns[place], [""]).all() for place in spare):
            return None
        # Empty rows and repeated headers show in every column, so that the first few rule them out.
        names, suspect = shape.header.cells(), np.ones(lines, bool)
        for place, texts in columns.items():
            suspect &= among(pc.utf8_trim(texts, SPACE), ["", *names[place : place + 1]])
            if not suspect.any():
                return columns
        return None

    def _misleads_arrow(self, block: bytes) -> bool:
        """Arrow takes a quote after a space as part of the value, and NA beside a space as a word."""
        mark = re.escape(self.shape.delimiter)
        start, end = rf"(?:^|[{mark}\r])", rf"(?:$|[{mark}\r])"
        traps = {b' "': rf'{start} +"', b" NA": rf"{start} +NA *{end}", b"NA ": rf"{start}NA +{end}"}
        return any(holds(block, sign) and re.search(f"(?m){trap}".encode(), block) for sign, trap in traps.items())

    def _parse(self, block: bytes, places: list[int]) -> dict[int, pa.Array]:
        names = [str(place) for place in places]
        every = [str(place) for place in range(self.shape.width)]
        table = csv.read_csv(
            pa.BufferReader(block),
            csv.ReadOptions(use_threads=False, block_size=len(block) + 16, column_names=every),
            csv.ParseOptions(delimiter=self.shape.delimiter, newlines_in_values=True),
            csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(names, pa.string()),
                include_columns=names,
                null_values=["NA"],
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
            ),
        )
        return dict(zip(places, map(contiguous, table.columns), strict=True))
