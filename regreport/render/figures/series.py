"""Several lines in one panel, each in its own colour and named at its end."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from regreport.document import Layer, Line
from regreport.render.colours import SERIES
from regreport.render.figures.canvas import Pen, Type
from regreport.render.figures.frame import TICK, Frame, Shape
from regreport.render.figures.labels import spread
from regreport.render.figures.lettering import shorten

_DASHES = (None, (4.0, 1.5), (1.0, 1.2))
_LEADER = 11
_PITCH = TICK.height(1)
_MOST_NAMED = 24


@dataclass(frozen=True)
class Series:
    line: Line
    pen: Pen
    name: str


def series_in(layers: Sequence[Layer], width: float) -> list[Series]:
    lines = [layer for layer in layers if isinstance(layer, Line) and layer.style == "series"]
    # Of very many lines, those that reach furthest from zero are named.
    reach = [np.abs(line.y[np.isfinite(line.y)]).max(initial=-1) for line in lines]
    named = {index for index in np.argsort(reach, kind="stable")[-_MOST_NAMED:] if reach[index] >= 0}
    return [
        Series(
            line,
            Pen(SERIES[index % len(SERIES)], 1.1, _DASHES[index // len(SERIES) % len(_DASHES)]),
            shorten(line.label or "", 0.28 * width, TICK.size) if index in named else "",
        )
        for index, line in enumerate(lines)
    ]


def make_room(shape: Shape, series: Sequence[Series]) -> Shape:
    """Names go on the side where the lines lie further apart: a ridge trace ends in one point."""
    named = [each for each in series if each.name]
    if not named:
        return shape
    ends = np.array([each.line.y[np.isfinite(each.line.y)][[0, -1]] for each in named])
    first_spread, last_spread = np.ptp(ends, axis=0)
    gutter = max(TICK.width(each.name) for each in named) + _LEADER + 3
    gutters = (gutter, 0.0) if first_spread > 2 * last_spread else (0.0, gutter)
    return replace(shape, plot_height=max(shape.plot_height, _PITCH * (len(named) + 1)), gutters=gutters)


def draw_series(frame: Frame, series: Sequence[Series], on_left: bool) -> None:
    canvas, plot = frame.canvas, frame.plot
    named, ends = [], []
    for each in series:
        x, y = frame.x(each.line.x), frame.y(each.line.y)
        canvas.line(x, y, each.pen, plot)
        known = np.flatnonzero(np.isfinite(x + y))
        if each.name and len(known):
            named.append(each)
            ends.append(np.clip(y[known[0 if on_left else -1]], plot.top, plot.bottom))
    if not named:
        return
    edge, outwards = (plot.left, -1) if on_left else (plot.right, 1)
    heights = spread(np.array(ends), _PITCH, plot.top + 2, plot.bottom - 2)
    for each, end, height in zip(named, ends, heights, strict=True):
        canvas.segments(edge + outwards, end, edge + outwards * _LEADER, height, Pen(each.pen.colour, 0.4))
        x_text, style = edge + outwards * (_LEADER + 2), Type(TICK.size, each.pen.colour)
        canvas.text(x_text, height - _PITCH / 2, [each.name], style, "right" if on_left else "left")
