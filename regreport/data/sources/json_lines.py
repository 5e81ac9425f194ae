"""JSON Lines: one object a line."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.json

from regreport.config.schema import DataSettings
from regreport.data.sources.cells import of_cells
from regreport.data.sources.columns import is_text
from regreport.data.sources.raw import Chunk, Opened, Request
from regreport.data.sources.text import LONGEST_ROW, TextFile, count_lines
from regreport.data.table import clean_name
from regreport.errors import Refusal

_HEAD_BYTES = 2**20


def open_json_lines(path: Path, name: str, settings: DataSettings) -> Opened:
    file = TextFile(path, name, settings.encoding)
    head = _columns(next(_blocks(file, _HEAD_BYTES), b""), 1, name)
    if not head:
        raise Refusal(f"{name} is empty.")
    keys = list(head)
    skipped: Counter[str] = Counter()

    def chunks(request: Request) -> Iterator[Chunk]:
        line = 1
        for block in _blocks(file):
            columns, lines = _columns(block, line, name), count_lines(block)
            rows = max(map(len, columns.values()), default=0)
            skipped["empty row"] += max(lines - rows, 0)
            arrays = {place: columns.get(keys[place], pa.nulls(rows)) for place in request}
            yield Chunk(arrays, range(line, line + lines) if lines == rows else None)
            line += lines

    captions = [place for place, values in enumerate(head.values()) if is_text(values.type)][:3]
    return Opened(name, [clean_name(key) for key in keys], chunks, captions, skipped=skipped)


def _blocks(file: TextFile, size: int | None = None) -> Iterator[bytes]:
    held = b""
    for block in file.blocks(size):
        end = held.rfind(b"\n") + 1
        if end:
            yield held[:end]
        elif len(held) > LONGEST_ROW:
            raise Refusal(f"{file.name} has a line of more than {LONGEST_ROW:,} bytes. Save it with one object a line.")
        held = held[end:] + block
    if held:
        yield held


def _columns(block: bytes, line: int, name: str) -> dict[str, pa.Array]:
    try:
        table = pyarrow.json.read_json(pa.BufferReader(block))
        return {key: column.combine_chunks() for key, column in zip(table.column_names, table.columns, strict=True)}
    except (pa.ArrowException, UnicodeError):
        pass
    # Arrow allows no column of mixed types, and does not say on which line a fault is.
    rows = [_object(text, f"{name}, line {at}") for at, text in enumerate(block.split(b"\n"), line) if text.strip()]
    keys = dict.fromkeys(key for row in rows for key in row)
    return {key: of_cells([row.get(key) for row in rows]) for key in keys}


def _object(text: bytes, place: str) -> dict[str, Any]:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(row := dict(pairs)) < len(pairs):
            key = Counter(key for key, _ in pairs).most_common(1)[0][0]
            raise Refusal(f"{place}: the key '{key}' is repeated. Keep one of the two.")
        return row

    try:
        row = json.loads(text, object_pairs_hook=without_repeats)
    except (ValueError, RecursionError):
        row = None
    if not isinstance(row, dict):
        raise Refusal(
            f"{place}: {text.decode().strip()[:60]!r} is not a JSON object. Each line must be one whole row, "
            'such as {"x": 1, "y": 2}.'
        )
    return row
