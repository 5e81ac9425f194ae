"""Prints the page as tagged PDF/A-3. Importing this module fails with OSError where Pango is missing."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from io import BytesIO
from typing import Any
from urllib.request import DataHandler, OpenerDirector

import weasyprint
from weasyprint.text.fonts import FontConfiguration
from weasyprint.urls import URLFetcher, URLFetcherResponse

from regreport.errors import Refusal
from regreport.render.figures.canvas import Drawing
from regreport.render.pdf_figures import PdfFigure
from regreport.render.templating import font_file

# Relative addresses resolve against this, and so reach the fetcher to be refused instead of vanishing.
_BASE = "file:///"


class _Fetcher(URLFetcher):  # type: ignore[misc]
    """Serves the built-in fonts and data: URLs. It has no means to open a file or a connection."""

    def __init__(self) -> None:
        OpenerDirector.__init__(self)
        self._fail_on_errors = False
        self.refused: list[str] = []

    def fetch(self, url: str, headers: object = None) -> Any:
        if url.startswith("font:"):
            return URLFetcherResponse(url, font_file(url.removeprefix("font:")))
        if url.startswith("data:"):
            opener = OpenerDirector()
            opener.add_handler(DataHandler())
            response = opener.open(url)
            return URLFetcherResponse(url, response.read(), response.headers)
        self.refused.append(url.removeprefix(_BASE))
        raise ValueError(url)


@cache
def fonts() -> Any:
    """Reading the system's fonts is slow enough to do once."""
    return FontConfiguration()


def print_pdf(html: str, drawings: Sequence[Drawing], attachments: Mapping[str, bytes], date: datetime | None) -> bytes:
    fetcher = _Fetcher()
    lines: dict[tuple[str, int], Any] = {}
    images = {f"figure:{drawing.name}": PdfFigure(drawing, lines) for drawing in drawings}
    date = date or datetime.now(UTC)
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
    document = weasyprint.HTML(string=html, base_url=_BASE, url_fetcher=fetcher)
    pdf: bytes = document.write_pdf(font_config=fonts(), cache=images, attachments=attached, pdf_variant="pdf/a-3a")
    if fetcher.refused:
        raise Refusal(
            f"A template or the logo asks for '{fetcher.refused[0][:200]}', but a report loads nothing from outside.\n"
            'Put the file in the templates folder, and write {{ asset("NAME") }} for its address.'
        )
    return pdf
