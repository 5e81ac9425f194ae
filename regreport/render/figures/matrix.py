"""Draws a scatterplot matrix: each pair of columns once, in square cells. The first column gets the bottom row."""

from collections.abc import Sequence

import numpy as np

from regreport.document import Axis, ScatterMatrix, Values
from regreport.render.colours import INK, MUTED
from regreport.render.figures.canvas import Canvas, Drawing, Pen, Type
from regreport.render.figures.frame import AXIS_PEN, ticks_across
from regreport.render.figures.layers import dot_style
from regreport.render.figures.lettering import wrap
from regreport.render.figures.scales import Scale, Tick, span_of

_TICK = Type(6.5, MUTED)
_NAME = Type(7.5, INK, bold=True)
_CELL_PEN = Pen("#cfd4d9", 0.5)
_GAP = 4.0
_INSET = 1.5
_LARGEST_CELL = 100
_TALLEST = 370  # a taller one would leave too great a gap when it moves to the next page
_NAME_LINES = 3


def draw_matrix(matrix: ScatterMatrix, name: str, width: float, accent: str) -> Drawing:
    labels, values = [*matrix.labels[1:], matrix.labels[0]], np.roll(matrix.values, -1, axis=1)
    spans, count = [span_of(Axis(), [column]) for column in values.T], len(labels) - 1
    y_names = [wrap(label, 0.17 * width, _NAME.size, _NAME_LINES, bold=True) for label in labels[1:]]
    y_ticks = [span.ticks(4 if count <= 5 else 3) for span in spans[1:]]
    names_end = max((_NAME.width(line) for lines in y_names for line in lines), default=0) + 1
    left = names_end + max((_TICK.width(text) for ticks in y_ticks for _, text in ticks), default=0) + 10
    side = min((min(width - left - 1, _TALLEST) + _GAP) / count - _GAP, _LARGEST_CELL)
    lefts, tops = (start + (side + _GAP) * np.arange(count) for start in (left, 2))
    x_names = [wrap(label, side, _NAME.size, _NAME_LINES, bold=True) for label in labels[:-1]]
    bottom = tops[-1] + side
    canvas = Canvas(name, width, bottom + 15 + _NAME.height(max(map(len, x_names))))

    rows, columns = np.tril_indices(count)
    canvas.rectangles(lefts[columns], tops[rows], lefts[columns] + side, tops[rows] + side, None, _CELL_PEN)
    xs = [Scale(span, at + _INSET, at + side - _INSET) for span, at in zip(spans[:-1], lefts, strict=True)]
    ys = [Scale(span, at + side - _INSET, at + _INSET) for span, at in zip(spans[1:], tops, strict=True)]
    across = np.column_stack([x(column) for x, column in zip(xs, values.T[:-1], strict=True)])
    down = np.column_stack([y(column) for y, column in zip(ys, values.T[1:], strict=True)])
    _draw_dots(canvas, across[:, columns], down[:, rows], matrix.ids, accent, 1.0 if side > 80 else 0.8)
    for y, lines, ticks in zip(ys, y_names, y_ticks, strict=True):
        canvas.text(names_end, (y.start + y.end - _NAME.height(len(lines))) / 2, lines, _NAME, "right")
        _draw_y_ticks(canvas, y, ticks, left)
    for x, lines in zip(xs, x_names, strict=True):
        canvas.text((x.start + x.end) / 2, bottom + 13, lines, _NAME, "centre")
        _draw_x_ticks(canvas, x, bottom)
    return canvas.finish()


def _draw_dots(canvas: Canvas, x: Values, y: Values, ids: Sequence[str], colour: str, size: float) -> None:
    """`x` and `y` are rows by cells. Taken row by row, each path spreads over all the cells."""
    diameter, opacity = dot_style(len(x))
    diameter = round(size * diameter, 1)
    named = np.isfinite(x + y).all(axis=1) & (len(ids) > 0)
    if named.any():
        with canvas.hoverable([ids[row] for row in np.flatnonzero(named).tolist()]):
            canvas.dots(x[named].ravel(), y[named].ravel(), colour, diameter, opacity)
    canvas.dots(x[~named].ravel(), y[~named].ravel(), colour, diameter, opacity)


def _draw_y_ticks(canvas: Canvas, y: Scale, ticks: list[Tick], edge: float) -> None:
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
