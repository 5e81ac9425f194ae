"""A text file, perhaps compressed, as blocks of UTF-8."""

import codecs
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa

from regreport.config.load import detect_encoding
from regreport.errors import Refusal

BLOCK_BYTES = 8 * 2**20
LONGEST_ROW = 32 * 2**20
_CODECS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".lz4": "lz4"}
COMPRESSED = (*_CODECS, ".xz", ".zip")
_ENCODING_NAMES = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}


class TextFile:
    def __init__(self, path: Path, name: str, encoding: str | None) -> None:
        self.path, self.name = path, name
        self._encoding = encoding

    @property
    def encoding(self) -> str:
        return _ENCODING_NAMES.get(self._encoding or "utf_8") or str(self._encoding)

    def blocks(self, size: int | None = None) -> Iterator[bytes]:
        """They end anywhere in a line. The encoding is found at the first block that is not ASCII."""
        decoder, first = None, True
        for block in self._raw_blocks(size or BLOCK_BYTES):
            if decoder is None and (self._encoding or not block.isascii() or (first and b"\0" in block[:1000])):
                self._encoding = self._encoding or self._detect(block)
                decoder = codecs.getincrementaldecoder(self._encoding)()
            try:
                block = decoder.decode(block, final=not block).encode() if decoder else block
            except UnicodeError:
                raise Refusal(
                    f"{self.name} is not {self.encoding} text throughout. Set data.encoding, or save it as UTF-8."
                ) from None
            if block:
                yield block.removeprefix(codecs.BOM_UTF8) if first else block
            first = False

    def _detect(self, block: bytes) -> str:
        # Of a long file, look at whole lines only, in an even number of bytes.
        end = max(block.rfind(b"\n"), block.rfind(b"\r")) if len(block) >= 2**16 else -1
        if encoding := detect_encoding(block[: end + end % 2] if end > 0 else block):
            return encoding
        raise Refusal(
            f"{self.name} is not text in UTF-8, UTF-16 or Windows-1252. Set data.encoding, or if it is not a text "
            "file, give it its format's own extension."
        )

    def _raw_blocks(self, size: int) -> Iterator[bytes]:
        """The last one is empty."""
        try:
            with ExitStack() as stack:
                stream = self._open(stack)
                while block := stream.read(size):
                    yield block
        except (OSError, EOFError, lzma.LZMAError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
            raise Refusal(f"Cannot read {self.name}: {getattr(error, 'strerror', None) or error}") from None
        yield b""

    def _open(self, stack: ExitStack) -> IO[bytes]:
        file, suffix = stack.enter_context(self.path.open("rb")), self.path.suffix.lower()
        if suffix == ".xz":
            return stack.enter_context(lzma.open(file))
        if suffix == ".zip":
            archive = stack.enter_context(zipfile.ZipFile(file))
            members = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
            if len(members) != 1:
                raise Refusal(f"{self.name} holds {len(members)} files, not one. Unpack it, and name the folder.")
            return stack.enter_context(archive.open(members[0]))
        return stack.enter_context(pa.CompressedInputStream(file, _CODECS[suffix])) if suffix in _CODECS else file


def count_byte(block: bytes, byte: bytes) -> int:
    """Several times faster than `bytes.count`, and other threads can run meanwhile."""
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(byte))) if byte in block else 0


def count_lines(block: bytes) -> int:
    return (count_byte(block, b"\n") or count_byte(block, b"\r")) + (not block.endswith((b"\n", b"\r")))


def holds(block: bytes, sign: bytes) -> bool:
    """As `sign in block`, but several times faster."""
    if not all(byte in block for byte in sign):
        return False
    data = np.frombuffer(block, np.uint8)
    places = np.flatnonzero(data[: len(data) - len(sign) + 1] == sign[0])
    for offset, byte in enumerate(sign[1:], 1):
        places = places[data[places + offset] == byte]
    return bool(len(places))


def end_of_lines(block: bytes, before: int | None = None) -> int:
    """Where the last whole line ends."""
    return block.rfind(b"\n", 0, before) + 1 or block.rfind(b"\r", 0, -1) + 1
