"""Draws a scatterplot matrix: every pair of columns, with their names down the diagonal."""

import numpy as np

from regreport.document import Axis, ScatterMatrix
from regreport.render.colours import GRID, INK, MUTED, tint
from regreport.render.figures.canvas import Canvas, Drawing, Pen, Type
from regreport.render.figures.frame import AXIS_PEN, ticks_across
from regreport.render.figures.layers import dot_style
from regreport.render.figures.lettering import wrap
from regreport.render.figures.scales import Scale, span_of

_TICK = Type(6.5, MUTED)
_GAP = 3.0
_INSET = 1.5


def draw_matrix(matrix: ScatterMatrix, name: str, width: float, accent: str) -> Drawing:
    count = len(matrix.labels)
    spans = [span_of(Axis(), [column]) for column in matrix.values.T]
    cell_height = max(min(200 / count, 70), 34)
    y_ticks = [span.ticks(3) for span in spans]
    left = max((_TICK.width(text) for ticks in y_ticks for _, text in ticks), default=0) + 5
    cell_width = (width - left - 1 + _GAP) / count - _GAP
    lefts = left + (cell_width + _GAP) * np.arange(count)
    tops = 1 + (cell_height + _GAP) * np.arange(count)
    canvas = Canvas(name, width, tops[-1] + cell_height + 13)

    canvas.rectangles(lefts, tops, lefts + cell_width, tops + cell_height, tint(accent, 0.07), Pen(GRID, 0))
    all_lefts, all_tops = np.tile(lefts, count), np.repeat(tops, count)
    canvas.rectangles(all_lefts, all_tops, all_lefts + cell_width, all_tops + cell_height, None, Pen("#cfd4d9", 0.5))
    xs = [Scale(span, at + _INSET, at + cell_width - _INSET) for span, at in zip(spans, lefts, strict=True)]
    ys = [Scale(span, at + cell_height - _INSET, at + _INSET) for span, at in zip(spans, tops, strict=True)]
    _draw_dots(canvas, matrix, xs, ys, accent)
    style = Type(8 if count <= 5 else 7, INK, bold=True)
    for label, x, y, ticks in zip(matrix.labels, xs, ys, y_ticks, strict=True):
        lines = wrap(label, cell_width - 4, style.size, 4, bold=True)
        canvas.text((x.start + x.end) / 2, (y.start + y.end - style.height(len(lines))) / 2, lines, style, "centre")
        _draw_y_ticks(canvas, y, ticks, left)
        _draw_x_ticks(canvas, x, tops[-1] + cell_height)
    return canvas.finish()


def _draw_dots(canvas: Canvas, matrix: ScatterMatrix, xs: list[Scale], ys: list[Scale], accent: str) -> None:
    diameter, opacity = dot_style(len(matrix.values))
    diameter *= 0.85 if len(xs) <= 4 else 0.65
    across = np.array([x(column) for x, column in zip(xs, matrix.values.T, strict=True)])
    for row, (y, column) in enumerate(zip(ys, matrix.values.T, strict=True)):
        others = np.delete(across, row, axis=0)
        # Taken row by row of the data, so that each path spreads over all the cells.
        canvas.dots(others.T.ravel(), np.repeat(y(column), len(others)), accent, round(diameter, 1), opacity)


def _draw_y_ticks(canvas: Canvas, y: Scale, ticks: list[tuple[float, str]], edge: float) -> None:
    heights = y([value for value, _ in ticks])
    canvas.segments(edge - 2, heights, edge, heights, AXIS_PEN)
    for height, (_, text) in zip(heights, ticks, strict=True):
        top = min(max(height - _TICK.height(1) / 2, y.end - 3), y.start + 3 - _TICK.height(1))
        canvas.text(edge - 4, top, [text], _TICK, "right")


def _draw_x_ticks(canvas: Canvas, x: Scale, edge: float) -> None:
    ticks = ticks_across(x, _TICK)
    places = x([value for value, _ in ticks])
    canvas.segments(places, edge, places, edge + 2, AXIS_PEN)
    for place, (_, text) in zip(places, ticks, strict=True):
        half = _TICK.width(text) / 2
        if 2 * half <= x.end - x.start + 2:
            canvas.text(min(max(place, x.start + half - 1), x.end - half + 1), edge + 3, [text], _TICK, "centre")
