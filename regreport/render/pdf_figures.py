"""Hands matplotlib's SVG to a PDF page directly.

WeasyPrint's own SVG reader lays text out letter by letter and parses a path number by number, which would take most
of a run. A drawing holds only straight paths and single lines of text, and those translate almost word for word.
This takes some of WeasyPrint's inner parts, which is why its version is capped.
"""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any
from xml.etree import ElementTree

from weasyprint.draw.text import draw_first_line
from weasyprint.matrix import Matrix
from weasyprint.text.line_break import Layout

from regreport.render.figures.canvas import Drawing

_PIXELS_PER_POINT = 4 / 3
_NUMBER = re.compile(r"-?[\d.]+")


@dataclass(frozen=True)
class _TextBox:
    """What `draw_first_line` reads of a text box."""

    text: str
    style: Any
    pango_layout: Any
    baseline: float = 0.0


class PdfFigure:
    """An image as WeasyPrint's image cache holds it. `lines` is shared, so that a tick label is shaped only once."""

    def __init__(self, drawing: Drawing, lines: dict[tuple[str, int], Any]) -> None:
        self._drawing, self._lines = drawing, lines

    def get_intrinsic_size(self, resolution: float, font_size: float) -> tuple[float, float, float]:
        width, height = self._drawing.width, self._drawing.height
        return width * _PIXELS_PER_POINT, height * _PIXELS_PER_POINT, width / height

    def draw(self, stream: Any, width: float, height: float, style: Any) -> None:
        stream.transform(a=width / self._drawing.width, d=height / self._drawing.height)
        stream.set_line_join(1)
        for element in ElementTree.fromstring(f"<svg>{self._drawing.svg}</svg>").iter():
            if element.tag == "path" and element.get("d"):
                _draw_path(stream, element.attrib["d"], _properties(element.get("style", "")))
            elif element.tag == "text":
                self._draw_text(stream, element, style)

    def _draw_text(self, stream: Any, element: ElementTree.Element, image_style: Any) -> None:
        properties = _properties(element.attrib["style"])
        line = self._line(element.text or "", int(properties.get("font-weight", 400)), image_style)
        scale = float(properties["font-size"].removesuffix("px")) / line.style["font_size"]
        x, y, *turn = [*map(float, _NUMBER.findall(element.attrib["transform"]))]
        matrix = Matrix(0, -scale, -scale, 0, x, y) if turn else Matrix(scale, 0, 0, -scale, x, y)
        stream.set_alpha(1)
        stream.stream.append(f"{_rgb(properties['fill'])} rg")
        stream.begin_text()
        draw_first_line(stream, line, "clip", "none", matrix)
        stream.end_text()

    def _line(self, text: str, weight: int, image_style: Any) -> _TextBox:
        if (text, weight) not in self._lines:
            style = image_style.copy()
            style["font_weight"] = weight
            layout = Layout(style)
            layout.set_text(text)
            self._lines[text, weight] = _TextBox(text, style, layout)
        line: _TextBox = self._lines[text, weight]
        return line


def _draw_path(stream: Any, outline: str, properties: dict[str, str]) -> None:
    are_dots = properties.get("stroke-linecap") == "round"
    fill, stroke = "none" if are_dots else properties.get("fill", "#000000"), properties.get("stroke")
    operators = []
    if fill != "none":
        stream.set_alpha(float(properties.get("fill-opacity", 1)))
        operators.append(f"{_rgb(fill)} rg")
    if stroke:
        stream.set_alpha(float(properties.get("stroke-opacity", 1)), stroke=True)
        dashes = properties.get("stroke-dasharray", "").replace(",", " ")
        operators.append(f"{_rgb(stroke)} RG {properties.get('stroke-width', 1)} w [{dashes}] 0 d {are_dots:d} J")
    operators += map(_subpath, outline.split("M")[1:])
    operators.append("S" if fill == "none" else "B" if stroke else "f")
    stream.stream.append("\n".join(operators))


def _subpath(outline: str) -> str:
    """From ` 1 2L 3 4z` to `1 2 m 3 4 l h`. A dot becomes a line to itself, which every viewer draws."""
    start, *rest = outline.rstrip("z \n").split("L")
    if not rest:
        return f"{start} m{start} l" if "z" in outline else ""
    return f"{start} m{' l'.join(rest)} l{' h' if 'z' in outline else ''}"


@cache
def _properties(style: str) -> dict[str, str]:
    return dict(declaration.split(": ", 1) for declaration in style.split("; ") if declaration)


@cache
def _rgb(colour: str) -> str:
    return " ".join(f"{channel / 255:.3f}" for channel in bytes.fromhex(colour[1:]))
