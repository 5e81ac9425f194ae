"""What rendering gives. It stands apart so that the process which receives it need not import the renderers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Rendered:
    """`problem` says why a file that was asked for is missing. `warning` says what is wrong with one that is there."""

    files: dict[str, bytes]
    problem: str | None = None
    warning: str | None = None


@dataclass(frozen=True)
class Document:
    content: bytes
    warning: str | None = None


@dataclass(frozen=True)
class Drawing:
    """`svg` is the content of an svg element. `ids` name the dots inside its groups, in order and as many each."""

    name: str
    width: float
    height: float
    svg: str
    ids: Sequence[str] = ()


@dataclass(frozen=True)
class Printable:
    """All that the PDF is made from."""

    html: str
    drawings: Sequence[Drawing]
    attachments: Mapping[str, bytes]
    date: datetime
    has_own_templates: bool
