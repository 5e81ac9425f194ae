"""Prints the page as tagged PDF/A-3. Importing this module fails with OSError where Pango is missing."""

import os
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from io import BytesIO
from typing import Any
from urllib.request import DataHandler, OpenerDirector

import weasyprint
from weasyprint.text.ffi import ffi, fontconfig, pangoft2
from weasyprint.text.fonts import FontConfiguration
from weasyprint.urls import URLFetcher, URLFetcherResponse

from regreport.errors import Refusal
from regreport.render.fonts import FONT_NAMES, font_path
from regreport.render.page import Page
from regreport.render.pdf_figures import PdfFigure

# Relative addresses resolve against this, and so reach the fetcher to be refused instead of vanishing.
_BASE = "file:///"
_VARIANT = "pdf/a-3a"
_WARM_UP_PAGE = """<p style="font: 9pt 'Regreport Sans'; overflow-wrap: anywhere; width: 2em">Two words"""


@dataclass(frozen=True)
class Printed:
    """`missing` holds the characters that no font could draw."""

    pdf: bytes
    missing: str


class _Fetcher(URLFetcher):  # type: ignore[misc]
    """Serves data: URLs. It has no means to open a file or a connection."""

    def __init__(self) -> None:
        OpenerDirector.__init__(self)
        self._fail_on_errors = False
        self.refused: list[str] = []

    def fetch(self, url: str, headers: object = None) -> Any:
        if url.startswith("data:"):
            opener = OpenerDirector()
            opener.add_handler(DataHandler())
            response = opener.open(url)
            return URLFetcherResponse(url, response.read(), response.headers)
        self.refused.append(url.removeprefix(_BASE))
        raise ValueError(url)


def warm_up() -> None:
    """WeasyPrint's first document pays for loading fonts and for parsing C types."""
    weasyprint.HTML(string=_WARM_UP_PAGE).write_pdf(font_config=_shared_fonts(), pdf_variant=_VARIANT)


def print_pdf(html: str, page: Page, attachments: Mapping[str, bytes], own_fonts: bool) -> Printed:
    """A template's fonts stay in the configuration that loaded them, so with `own_fonts` it is not shared."""
    fetcher = _Fetcher()
    lines: dict[tuple[str, int], Any] = {}
    images = {f"figure:{drawing.name}": PdfFigure(drawing, lines) for drawing in page.drawings}
    date = page.moment or datetime.now(UTC)
    attached = [
        weasyprint.Attachment(
            file_obj=BytesIO(content),
            name=name,
            url_fetcher=fetcher,
            created=date,
            modified=date,
            relationship="Data" if name.endswith(".json") else "Source",
        )
        for name, content in attachments.items()
    ]
    options = {"cache": images, "attachments": attached, "pdf_variant": _VARIANT}
    source = weasyprint.HTML(string=html, base_url=_BASE, url_fetcher=fetcher)
    document = source.render(font_config=_fonts() if own_fonts else _shared_fonts(), **options)
    pdf = document.write_pdf(finisher=_compress_lightly, **options)
    if fetcher.refused:
        raise Refusal(
            f"A template or the logo asks for '{fetcher.refused[0][:200]}', but a report loads nothing from outside.\n"
            'Put the file in the templates folder, and write {{ asset("NAME") }} for its address.'
        )
    return Printed(pdf, "".join(sorted({chr(code) for font in document.fonts.values() for code in font.missing})))


def _compress_lightly(document: Any, pdf: Any) -> None:
    """Left to itself, the writer compresses each stream twice at level 9, which takes seconds on crowded plots."""
    for stream in pdf.objects:
        if getattr(stream, "compress", False):
            stream.compress = False
            content = stream.data.partition(b"\nstream\n")[2].removesuffix(b"\nendstream")
            stream.stream = [zlib.compress(content, 3)]
            stream.extra = {**stream.extra, "Filter": "/FlateDecode"}


def _fonts() -> Any:
    """The system's fonts and ours. With @font-face, a process that ends abruptly would leave copies of them behind."""
    fonts = FontConfiguration()
    for name in FONT_NAMES:
        fontconfig.FcConfigAppFontAddFile(fonts._config, os.fsencode(font_path(name)))
    pangoft2.pango_fc_font_map_config_changed(ffi.cast("PangoFcFontMap *", fonts.font_map))
    return fonts


_shared_fonts = cache(_fonts)
