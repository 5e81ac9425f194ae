"""Where the table lies in a grid that people typed: below titles and a units row, and above notes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from regreport.data.sources.numbers import NO_NUMBER
from regreport.data.table import clean_name
from regreport.errors import Refusal

HEAD_ROWS = 200
Cells = Sequence[str]  # without the space round them

_FIGURES = re.compile(r"[-−+(]?[$€£¥]? ?[-−]?[.,]?\d[-+\d.,'’\s:/eET]*[%$€£)]?")
_REMARK = re.compile(r"[#*†©]|\(\d+ \w+( \w+)?\)$|(?i:(data )?(sources?|notes?|quelle|n\.?b\.?)) ?\d?:")
_BRACKETED = re.compile(r"[(\[].*[)\]]|[-=]*")


@dataclass(frozen=True)
class Layout:
    header: int  # places among the rows given
    first_row: int
    names: list[str]
    captions: list[int]
    skipped: Counter[str]
    other_headers: dict[str, int]  # the words in other rows that hold no figure, each with its first row


def find_layout(rows: Sequence[Cells], header: int | None, name: str) -> Layout:
    filled = [at for at, row in enumerate(rows) if any(row)]
    if not filled:
        raise Refusal(f"{name} is empty.")
    if header is not None and header not in filled:
        raise Refusal(f"{name}: the row that data.header_row names is empty, or is past the end. Rows count from 1.")
    below = [at for at in filled if header is None or at > header]
    body = [rows[at] for at in below[len(below) // 3 :] if not is_note(rows[at])]
    used, numeric = _profile(body)
    if header is None:
        header = _find_header(rows, filled, used, numeric)
        if _is_data(rows[header], [rows[at] for at in filled if at > header], numeric):
            raise Refusal(
                f"{name} seems to have no header: its first row is like the others. Add a row of column names above "
                "it or, if these are the names, give their row in data.header_row."
            )
    units = []
    for at in [at for at in filled if at > header][:2]:
        if not _is_units(rows[at], numeric):
            break
        units.append(at)
    first_row = max([header, *units]) + 1
    titles = sum(at < header for at in filled)
    skipped = Counter({"title row": titles, "units row": len(units), "empty row": first_row - 1 - titles - len(units)})
    names = [" ".join(clean_name(cell).splitlines()) for cell in rows[header]]
    while names and not names[-1]:
        names.pop()
    captions = sorted({min(used, default=0), *sorted(used - numeric)[:3]} & set(range(len(names))))
    return Layout(header, first_row, names, captions, +skipped, _other_headers(rows, header))


def _other_headers(rows: Sequence[Cells], header: int) -> dict[str, int]:
    found: dict[str, int] = {}
    for at, row in enumerate(rows):
        words = [clean_name(cell) for cell in row if cell]
        if at != header and len(words) > 1 and not any(map(_FIGURES.fullmatch, words)):
            found = dict.fromkeys(words, at) | found
    return found


def is_note(cells: Cells) -> bool:
    """Whether a row below the table is a remark: "Source: ...", or one cell of several words."""
    filled = [cell for cell in cells if cell]
    if not filled or len(filled) > 2 or any(_FIGURES.fullmatch(cell) for cell in filled):
        return False
    return bool(_REMARK.match(filled[0])) or (len(filled) == 1 and (" " in filled[0] or ":" in filled[0]))


def _profile(body: Sequence[Cells]) -> tuple[set[int], set[int]]:
    """The columns that are in use, and those that hold mostly numbers or dates."""
    present: Counter[int] = Counter()
    figures: Counter[int] = Counter()
    for row in body[:: max(1, len(body) // 30)]:
        present.update(at for at, cell in enumerate(row) if cell not in NO_NUMBER)
        figures.update(at for at, cell in enumerate(row) if _FIGURES.fullmatch(cell))
    return set(present), {at for at, count in figures.items() if 2 * count > present[at]}


def _words(row: Cells, numeric: set[int]) -> int:
    """How many words stand where the rows below have numbers."""
    return sum(at < len(row) and row[at] not in NO_NUMBER and not _FIGURES.fullmatch(row[at]) for at in numeric)


def _find_header(rows: Sequence[Cells], filled: list[int], used: set[int], numeric: set[int]) -> int:
    """The first wide row, unless it is a title above a better one."""
    cover = {at: sum(place < len(rows[at]) and bool(rows[at][place]) for place in used) for at in filled}
    wide = [at for at in filled if 2 * cover[at] > len(used) or (cover[at] and _is_all_but_first(rows[at], used))]
    header = (wide or filled)[0]
    for at in wide[1:20]:
        if 2 * _words(rows[at], numeric) < max(len(numeric), 1) or _looks_like_units(rows[at]):
            if _is_title(rows[header]) and _is_title(rows[at]):
                continue
            break
        set_apart = len(used) <= 3 and not all(any(row) for row in rows[header:at])
        if cover[at] > cover[header] or (cover[at] == cover[header] and (set_apart or _is_title(rows[header]))):
            header = at
    return header


def _is_data(row: Cells, below: Sequence[Cells], numeric: set[int]) -> bool:
    """Years and other whole numbers may be names, but not measurements, nor a level of the column itself."""
    if not numeric or _words(row, numeric):
        return False
    measured = any(re.fullmatch(r"-?\d+[.,]\d+", row[at]) for at in numeric if at < len(row))
    texts = [at for at, cell in enumerate(row) if cell and at not in numeric]
    others = [other for other in below if other != row]
    recurring = any(row[at] in other[at : at + 1] for at in texts for other in others)
    return recurring or measured


def _is_all_but_first(row: Cells, used: set[int]) -> bool:
    return len(used) == 2 and not row[0] and len(row) > max(used)


def _is_title(row: Cells) -> bool:
    return row[0].endswith(":") or row[0].startswith("# ")


def _looks_like_units(row: Cells) -> bool:
    return all(_BRACKETED.fullmatch(cell) for cell in row)


def _is_units(row: Cells, numeric: set[int]) -> bool:
    if any(at < len(row) and _FIGURES.fullmatch(row[at].lstrip("<>≤≥~ ")) for at in numeric):
        return False
    words = _words(row, numeric)
    rest = [cell for at, cell in enumerate(row) if at not in numeric and not re.fullmatch("(?i)units?:?", cell)]
    return words >= 2 or (words == 1 and _looks_like_units(rest))
