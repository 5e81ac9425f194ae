"""What every source yields: typed columns, in parts that can be read again and again."""

import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, Protocol

import pyarrow as pa

from regreport.config.schema import Kind

if TYPE_CHECKING:
    from regreport.data.engine import Engine

# Every batch carries this int64 column: the data row's number, from 1. No header can hold a NUL.
ROW = "\0row"

# Stripped from names and values: blanks of every width, and the invisible marks that pasting leaves.
SPACE = " \t\r\n\v\f\xa0\u2002\u2003\u2007\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"


Precision = Literal["float16", "float32", "float64"]
Offsets = tuple[tuple[float, float], ...]  # from which instant on a clock is how far ahead of UTC, both in days


@dataclass(frozen=True)
class Doubt:
    """The values could be of another kind, which would give other numbers. `type` under `columns` settles it."""

    question: str  # follows the column's name
    likely: Kind | None = None


@dataclass(frozen=True)
class Column:
    """Numbers are finite float64; dates are float64 days since 1970, in UTC if they have a zone; categories are
    strings, plain or dictionary-encoded. Missing values are null."""

    kind: Kind
    order: tuple[str, ...] | None = None  # the levels of an ordered or labelled column
    label: str | None = None
    empty: bool = False  # known to hold no value at all
    shares: bool = False  # written as 5%, and held as 0.05
    unit: str | None = None  # as the values themselves give it
    precision: Precision = "float64"  # in which the source stores the numbers
    zoned: bool = False  # the dates say their time zone
    offsets: Offsets = ()  # of that zone, if they have one in common
    doubt: Doubt | None = None
    twins: tuple[str, ...] = ()  # levels that differ only in case, spacing or a final stop
    longest: int = 0  # the characters in the longest level


class Part(Protocol):
    """Consecutive rows. One that is not held in memory pickles to a few bytes, for a worker to read."""

    def read(self) -> Iterator[pa.RecordBatch]: ...


@dataclass(frozen=True)
class Reading:
    """How the source was read, for the report and the manifest. It holds no secret and no absolute path."""

    name: str
    sha256: str
    notes: tuple[str, ...] = ()  # whole sentences
    skipped: Mapping[str, int] = field(default_factory=dict)  # lines that are not data, such as "totals row": 1


@dataclass(frozen=True)
class Spare:
    """Columns that are kept for a seeded sample of the rows alone."""

    columns: Mapping[str, Column] = field(default_factory=dict)
    batch: pa.RecordBatch | None = None


@dataclass(frozen=True)
class Table:
    columns: Mapping[str, Column]
    parts: Sequence[Part]
    rows: int
    reading: Reading
    spare: Spare = field(default_factory=Spare)


class Source(Protocol):
    """An opened source, of which only the header has been looked at."""

    @property
    def names(self) -> Sequence[str]:
        """The columns in order, stripped, in Unicode NFC. A repeated name appears each time."""

    @property
    def other_headers(self) -> Mapping[str, int]:
        """The words in other rows that could be the header, each with its `header_row`."""

    def read(
        self,
        wanted: Mapping[str, Kind | None],
        optional: Collection[str] = (),
        seed: int = 0,
        engine: "Engine | None" = None,
    ) -> Table:
        """Read these columns, once, each as the given kind or else as its values show.

        An `optional` column goes into the table's `spare`, is left out if it cannot be read, and changes nothing else.
        If the `engine` is a cluster, its workers read the files.
        """


def clean_name(name: str) -> str:
    """A header or level without the space round it, in Unicode NFC."""
    return unicodedata.normalize("NFC", name.replace("\0", "").strip(SPACE))


def match_name(name: str, names: Iterable[str]) -> str | None:
    """The exact name, else the only one that is equal apart from case, spacing and Unicode form."""
    choices = set(names)
    if name in choices:
        return name
    for same in (clean_name, folded):
        target = same(name)
        if len(found := [choice for choice in choices if same(choice) == target]) == 1:
            return found[0]
    return None


def folded(name: str) -> str:
    """The same for texts that differ only in letter case, spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", clean_name(name)).casefold().split())
