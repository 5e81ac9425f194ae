"""Figures and the logo as PNG, for a format that cannot be relied on to show SVG."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from xml.etree import ElementTree

import resvg_py
from matplotlib.ft2font import FT2Font
from PIL import Image, ImageOps

from regreport.document import Figure, ScatterMatrix
from regreport.errors import Refusal
from regreport.render.figures.arrangement import arrange
from regreport.render.figures.canvas import Drawing
from regreport.render.figures.lettering import FAMILY
from regreport.render.figures.matrix import draw_matrix
from regreport.render.figures.panels import draw_row
from regreport.render.fonts import font_path

_PIXELS_PER_POINT = 3  # 216 dots an inch; drawing takes time in proportion to the pixels
_GUTTER = 18
_LOGO_PIXELS = 300
_FONTS = [str(font_path("sans")), str(font_path("sans-bold"))]


@dataclass(frozen=True)
class Picture:
    """Its size is in points."""

    png: bytes
    width: float
    height: float
    titles: Sequence[str] = ()  # of its panels


def figure_pictures(figure: Figure | ScatterMatrix, width: int, accent: str, compact: bool) -> Iterator[Picture]:
    """One for each row of panels, so that a page may break between them."""
    if isinstance(figure, ScatterMatrix):
        yield _side_by_side([draw_matrix(figure, "matrix", width, accent)], [])
        return
    columns = min(figure.columns, len(figure.panels))
    panel_width = (width + _GUTTER) // columns - _GUTTER
    for panels in arrange(figure, columns, panel_width):
        titles = [panel.title for panel in panels if panel.title]
        yield _side_by_side(draw_row(panels, "row", panel_width, accent, compact), titles)


def logo_picture(logo: bytes, name: str, most_width: float, most_height: float) -> Picture:
    """Only its pixels are kept: a file's comments and camera data are not for the reader."""
    source = _svg_logo(logo, name) if name.lower().endswith(".svg") else logo
    image, png = ImageOps.exif_transpose(Image.open(BytesIO(source))).convert("RGBA"), BytesIO()
    image.save(png, "PNG", icc_profile=None)
    scale = min(most_width / image.width, most_height / image.height)
    return Picture(png.getvalue(), scale * image.width, scale * image.height)


def _side_by_side(drawings: Sequence[Drawing], titles: Sequence[str]) -> Picture:
    left, groups = 0.0, []
    for drawing in drawings:
        groups.append(f'<g transform="translate({left})">{drawing.svg}</g>')
        left += drawing.width + _GUTTER
    width, height = left - _GUTTER, max(drawing.height for drawing in drawings)
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" stroke-linejoin="round">'
        f"{''.join(groups)}</svg>"
    )
    png = resvg_py.svg_to_bytes(
        svg,
        background="white",
        zoom=_PIXELS_PER_POINT,
        font_files=_FONTS,
        skip_system_fonts=set(svg) <= _own_characters(),
    )
    return Picture(png, width, height, titles)


@cache
def _own_characters() -> set[str]:
    return {"\n", *map(chr, FT2Font(_FONTS[0]).get_charmap())}


def _svg_logo(logo: bytes, name: str) -> bytes:
    root = ElementTree.fromstring(logo)
    # resvg would read any file that an image names.
    for element in (each for each in root.iter() if each.tag.endswith(("}image", "}feImage"))):
        for address in (value for key, value in element.attrib.items() if key.endswith("href")):
            if not address.startswith(("data:image/", "#")):
                raise Refusal(
                    f"The logo {name} asks for '{address[:200]}', but a report loads nothing from outside.\n"
                    "Embed that image in the logo, or save the logo as PNG."
                )
    try:
        return resvg_py.svg_to_bytes(
            ElementTree.tostring(root, "unicode"),
            height=_LOGO_PIXELS,
            dpi=96,
            font_files=_FONTS,
            font_family=FAMILY,
            sans_serif_family=FAMILY,
            serif_family=FAMILY,
        )
    except ValueError as error:
        raise Refusal(f"The logo {name} cannot be drawn: {error}.\nSave it as PNG.") from None
