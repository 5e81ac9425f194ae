"""Prints the page as tagged PDF/A-3. Importing this module fails with OSError where Pango is missing."""

import os
import zlib
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.request import DataHandler, OpenerDirector

import weasyprint
from fontTools.ttLib import TTFont  # type: ignore[import-untyped]
from weasyprint.text.ffi import ffi, fontconfig, pangoft2
from weasyprint.text.fonts import FontConfiguration
from weasyprint.urls import URLFetcher, URLFetcherResponse

from regreport.errors import Refusal
from regreport.render.fonts import FONT_NAMES, font_path
from regreport.render.job import Job
from regreport.render.page import set_page
from regreport.render.pdf_figures import PdfFigure
from regreport.render.rendered import Document
from regreport.render.templating import fill

# Relative addresses resolve against this, and so reach the fetcher to be refused instead of vanishing.
_BASE = "file:///"
_VARIANT = "pdf/a-3a"
_WARM_UP_PAGE = """<p style="font: 9pt 'Regreport Sans'; overflow-wrap: anywhere; width: 2em">Two words"""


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


def write(job: Job) -> Document:
    enclosed = [set_page(each, job.look, for_phones=False) for each in job.numbered.enclosed]
    html = fill(job.page.variables, job.look, "print", list(job.attachments), [page.variables for page in enclosed])
    fetcher = _Fetcher()
    lines: dict[tuple[str, int], Any] = {}
    drawings = (drawing for page in (job.page, *enclosed) for drawing in page.drawings)
    images = {f"figure:{drawing.name}": PdfFigure(drawing, lines) for drawing in drawings}
    date = job.numbered.moment or datetime.now(UTC)
    attached = [
        weasyprint.Attachment(
            file_obj=BytesIO(content),
            name=name,
            url_fetcher=fetcher,
            created=date,
            modified=date,
            relationship="Data" if name.endswith(".json") else "Source",
        )
        for name, content in job.attachments.items()
    ]
    options = {"cache": images, "attachments": attached, "pdf_variant": _VARIANT}
    source = weasyprint.HTML(string=html, base_url=_BASE, url_fetcher=fetcher)
    # A template's fonts stay in the configuration that loaded them, so that one is not shared.
    document = source.render(font_config=_fonts() if job.look.files else _shared_fonts(), **options)
    pdf = document.write_pdf(finisher=_compress_lightly, **options)
    if fetcher.refused:
        raise Refusal(
            f"A template or the logo asks for '{fetcher.refused[0][:200]}', but a report loads nothing from outside.\n"
            'Put the file in the templates folder, and write {{ asset("NAME") }} for its address.'
        )
    missing = sorted({chr(code) for font in document.fonts.values() for code in font.missing})
    return Document(pdf, _missing_font(missing) if missing else None)


def read_text(path: Path) -> Iterator[str]:
    """The pages' text without its spacing, which depends on the machine's Pango, and then the attachments."""
    import pypdf

    try:
        reader = pypdf.PdfReader(path)
        text = "".join(word for page in reader.pages for word in page.extract_text().split())
        attached = [f"{name} {contents}" for name, contents in sorted(reader.attachments.items())]
    except Exception as error:  # pypdf raises errors of many kinds on a damaged file
        raise ValueError(error) from None
    yield from (text, *attached)


def _missing_font(characters: list[str]) -> str:
    examples = ", ".join(f"{character} (U+{ord(character):04X})" for character in characters[:3])
    return (
        f"No font on this machine has characters such as {examples}. The PDF shows boxes for them, "
        "and so is not valid PDF/A.\n"
        "Install a font that has them, such as Noto (on Debian, fonts-noto-core and fonts-noto-cjk), and run again."
    )


def _compress_lightly(document: Any, pdf: Any) -> None:
    """Left to itself, the writer compresses each stream twice at level 9, which takes seconds on crowded plots."""
    for stream in pdf.objects:
        if getattr(stream, "compress", False):
            stream.compress = False
            content = stream.data.partition(b"\nstream\n")[2].removesuffix(b"\nendstream")
            if "Length1" in stream.extra:  # a TrueType font
                content = _undated(content)
                stream.extra["Length1"] = len(content)
            elif stream.extra.get("Subtype") == "/OpenType":
                content = _undated(content)
            stream.stream = [zlib.compress(content, 3)]
            stream.extra = {**stream.extra, "Filter": "/FlateDecode"}


def _undated(font: bytes) -> bytes:
    """Without HarfBuzz's subsetter, each font is stamped with the clock, and `verify` could not repeat the bytes."""
    parsed, output = TTFont(BytesIO(font), recalcBBoxes=False, recalcTimestamp=False), BytesIO()
    parsed["head"].modified = parsed["head"].created
    parsed.save(output)
    return output.getvalue()


def _fonts() -> Any:
    """The system's fonts and ours. With @font-face, a process that ends abruptly would leave copies of them behind."""
    fonts = FontConfiguration()
    for name in FONT_NAMES:
        fontconfig.FcConfigAppFontAddFile(fonts._config, os.fsencode(font_path(name)))
    pangoft2.pango_fc_font_map_config_changed(ffi.cast("PangoFcFontMap *", fonts.font_map))
    return fonts


_shared_fonts = cache(_fonts)
