"""A surface measured in points from its top left corner, drawn by matplotlib's SVG renderer.

A Figure with Axes costs over 13 ms a panel; the renderer alone costs a fraction of that.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from io import StringIO
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from numpy.typing import ArrayLike

from regreport.document import Values
from regreport.render.colours import INK
from regreport.render.figures.lettering import FAMILY, LEADING, text_width

Align = Literal["left", "centre", "right"]
_SHIFT = {"left": 0.0, "centre": 0.5, "right": 1.0}
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))
_FEWEST_DOTS_PER_PATH = 75
_PATHS_PER_CROWD = 6


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True)
class Pen:
    colour: str
    width: float
    dashes: tuple[float, ...] | None = None
    opacity: float = 1.0
    round_ends: bool = False


@dataclass(frozen=True)
class Type:
    size: float
    colour: str = INK
    bold: bool = False

    def width(self, text: str) -> float:
        return text_width(text, self.size, self.bold)

    def height(self, lines: int) -> float:
        return lines * self.size * LEADING


@dataclass(frozen=True)
class Drawing:
    """`svg` is the content of an svg element. `ids` name the dots inside its groups, in order and as many each."""

    name: str
    width: float
    height: float
    svg: str
    ids: Sequence[str] = ()


@cache
def _context(pen: Pen) -> GraphicsContextBase:
    context = GraphicsContextBase()
    context.set_foreground(to_rgba(pen.colour, pen.opacity), isRGBA=True)
    context.set_linewidth(pen.width)
    context.set_capstyle("round" if pen.round_ends else "butt")
    context.set_dashes(0, pen.dashes)
    return context


class Canvas:
    def __init__(self, name: str, width: float, height: float) -> None:
        self.name, self.width, self.height = name, round(width), round(height)
        self._output = StringIO()
        renderer = RendererSVG(self.width, self.height, self._output, metadata=_NO_METADATA)  # type: ignore[no-untyped-call]
        self._renderer: RendererBase = renderer
        self._writer: Any = renderer.writer
        self._content_start = self._output.tell()
        self._flip = Affine2D().scale(1, -1).translate(0, self.height)
        self._ids: list[str] = []

    def finish(self) -> Drawing:
        content = self._output.getvalue()[self._content_start :].replace(" \n", "")
        return Drawing(self.name, self.width, self.height, content, self._ids)

    def line(self, x: ArrayLike, y: ArrayLike, pen: Pen, within: Box | None = None) -> None:
        """NaN breaks the line."""
        path = Path(np.column_stack([x, y]))
        if within is not None:
            # matplotlib clips one unit outside the box that it is given.
            inset = (within.left + 1, within.top + 1, within.right - 1, within.bottom - 1)
            path = path.cleaned(remove_nans=True, clip=inset)
        self._draw(np.asarray(path.vertices), path.codes, pen)

    def segments(self, x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike, pen: Pen) -> None:
        self._repeat([x0, y0, x1, y1], [Path.MOVETO, Path.LINETO], pen)

    def rectangles(
        self, x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike, fill: str | None, pen: Pen
    ) -> None:
        codes = [Path.MOVETO, Path.LINETO, Path.LINETO, Path.LINETO, Path.CLOSEPOLY]
        self._repeat([x0, y0, x1, y0, x1, y1, x0, y1, x0, y0], codes, pen, fill)

    def area(self, x: Values, y: Values, fill: str, opacity: float) -> None:
        self._draw(np.column_stack([x, y]), None, Pen(fill, 0, opacity=opacity), fill)

    def dots(self, x: Values, y: Values, colour: str, diameter: float, opacity: float = 1.0) -> None:
        """Strokes of no length with round ends. A stroke never darkens itself, so a crowd takes several."""
        pen = Pen(colour, diameter, opacity=opacity, round_ends=True)
        per_path = max(_FEWEST_DOTS_PER_PATH, len(x) // _PATHS_PER_CROWD + 1)
        for start in range(0, len(x), per_path):
            part = slice(start, start + per_path)
            # The fill covers nothing, but without one matplotlib writes each point twice.
            self._repeat([x[part], y[part]] * 2, [Path.MOVETO, Path.CLOSEPOLY], pen, colour)

    @contextmanager
    def hoverable(self, ids: Sequence[str]) -> Iterator[None]:
        """The dots drawn meanwhile show these ids on hover."""
        self._renderer.open_group("dots", gid=f"{self.name}-dots-{len(self._ids)}")
        self._ids.extend(ids)
        yield
        self._renderer.close_group("dots")

    def text(self, x: float, top: float, lines: Sequence[str], style: Type, align: Align = "left") -> None:
        for index, line in enumerate(lines):
            baseline = top + style.height(index) + 0.92 * style.size
            self._write(x - _SHIFT[align] * style.width(line), baseline, line, style, 0)

    def upright_text(self, centre: float, top: float, line: str, style: Type) -> None:
        """Reads upwards and ends at `top`."""
        self._write(centre + 0.3 * style.size, top + style.width(line), line, style, 90)

    def _write(self, x: float, y: float, line: str, style: Type, angle: float) -> None:
        """The renderer would draw outlines, unless a setting that all threads share were changed."""
        if line:
            weight, turn = "font-weight: 600; " if style.bold else "", f" rotate({-angle:g})" if angle else ""
            css = f"{weight}font-size: {style.size:g}px; font-family: '{FAMILY}'; fill: {style.colour}"
            place = f"translate({round(float(x), 1):zg} {round(float(y), 1):zg}){turn}"
            self._writer.element("text", line, style=css, transform=place)

    def _repeat(self, corners: list[ArrayLike], codes: list[np.uint8], pen: Pen, fill: str | None = None) -> None:
        """One path of a shape for each element of the coordinates, less the shapes that have a NaN."""
        shapes = np.empty((np.broadcast(*corners).size, len(corners)))
        for index, coordinate in enumerate(corners):
            shapes[:, index] = coordinate
        shapes = shapes[np.isfinite(shapes).all(axis=1)]
        self._draw(shapes.reshape(-1, 2), np.tile(codes, len(shapes)), pen, fill)

    def _draw(self, vertices: Values, codes: ArrayLike | None, pen: Pen, fill: str | None = None) -> None:
        if len(vertices) > 1:
            face = to_rgba(fill, pen.opacity) if fill else None
            path = Path(vertices.round(1), codes)
            path.should_simplify = False
            self._renderer.draw_path(_context(pen), path, self._flip, face)
