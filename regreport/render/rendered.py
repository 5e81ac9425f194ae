"""What rendering gives. It stands apart so that the process which receives it need not import the renderers."""

from dataclasses import dataclass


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
