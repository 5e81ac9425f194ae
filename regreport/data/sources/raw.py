"""What each format's reader hands over: columns as the source stores them, not yet typed."""

import operator
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import SupportsIndex

import pyarrow as pa

from regreport.config.schema import Kind
from regreport.errors import Refusal

Request = Mapping[int, Kind | None]  # by the column's place
# Entered before reading. It gives a function to call afterwards, for the SHA-256 of what was read.
Watch = Callable[[], AbstractContextManager[Callable[[], str]]]

CHUNK_ROWS = 65_536
CHUNK_CELLS = 2_000_000


@dataclass(frozen=True)
class Chunk:
    columns: Mapping[int, pa.Array]
    lines: Sequence[int] | None = None  # where each row stands in the file
    damaged: Mapping[int, Refusal] = field(default_factory=dict)  # in place of the columns that cannot be read


@dataclass(frozen=True)
class Style:
    """How a source writes values as text."""

    # The decimal mark that is implied by values like 1,234 and like 1.234, when nothing else shows it.
    if_comma: str | None = None
    if_point: str | None = "."
    typed: bool = False  # it has number columns, so digits stored as text may be meant as codes
    bare: frozenset[int] = frozenset()  # the columns of unquoted text, in which a null stands for the word NA
    day_zero: int | None = None  # the day, counted from 1970, from which a workbook numbers its days


@dataclass(frozen=True)
class Span:
    """Rows of one file that can be read without the others. By default, all of them."""

    rows: int = 0  # as far as is known before they are read
    groups: range | None = None  # of a Parquet file's row groups
    is_first: bool = True
    is_last: bool = True


@dataclass(frozen=True)
class Strips:
    """The columns that a file stores apart, so that a few can be read from top to bottom without the others."""

    places: range
    read: Callable[[Sequence[int]], Iterator[Iterator[Chunk]]]  # the chunks of each few of these columns in turn


@dataclass(frozen=True)
class Opened:
    """One file, frame or query. `notes` and `skipped` grow as `chunks` reads."""

    name: str
    names: Sequence[str]
    chunks: Callable[[Request], Iterator[Chunk]]
    captions: Sequence[int]  # the columns in which the word "Total" may stand
    style: Style = Style()
    notes: list[str] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    labels: Mapping[int, str] = field(default_factory=dict)
    line_word: str = "line"
    other_headers: Mapping[str, int] = field(default_factory=dict)
    null_word: str | None = None  # what the file has where a text is null
    spans: Callable[[], list[Span]] | None = None  # for the formats that workers read
    strips: Strips | None = None


class BadValue(Exception):
    """The value at `index` of a column cannot be used. The message continues "... holds 'value', "."""

    def __init__(self, index: SupportsIndex, problem: str) -> None:
        super().__init__(problem)
        self.index = operator.index(index)


class AmbiguousValue(BadValue):
    """It can be read in two ways, and the config does not say which."""


class ColumnRefusal(Refusal):
    """The other columns may still be readable."""

    column = ""

    def of(self, column: str) -> "ColumnRefusal":
        self.column = column
        return self


def chunk_rows(width: int) -> int:
    return max(1000, min(CHUNK_ROWS, CHUNK_CELLS // max(width, 1)))
