"""What surrounds a panel's data: title, axis labels, ticks and grid. It decides how large the panel is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from regreport.document import Axis
from regreport.render.colours import GRID, GUIDE, INK, MUTED
from regreport.render.figures.canvas import Box, Canvas, Pen, Type
from regreport.render.figures.lettering import one_line, shorten, wrap
from regreport.render.figures.scales import Scale, Span, Tick

TITLE = Type(8.5, INK, bold=True)
LABEL = Type(7.5, MUTED)
NAME = Type(7.5, INK)
TICK = Type(7, MUTED)
AXIS_PEN = Pen(GUIDE, 0.5)
_GRID_PEN = Pen(GRID, 0.5)
_TALLEST = 260
_GAP = 4


@dataclass(frozen=True)
class Shape:
    """`head` is the room above the plot, the same along a row. `gutters` are kept clear for the names of series."""

    width: float
    plot_height: float
    head: float
    gutters: tuple[float, float] = (0, 0)


@dataclass(frozen=True)
class Frame:
    canvas: Canvas
    plot: Box
    x: Scale
    y: Scale


def head_height(title: str, y: Axis, width: float) -> float:
    return TITLE.height(len(_title(title, width))) + LABEL.height(len(_label("↑ {}", y, width))) + 5


def names_fit_across(names: Sequence[str], width: float) -> bool:
    """Whether each name fits under its place in two lines, with no word broken."""
    slot = width / len(names) - 2
    return all(" ".join(wrap(name, slot, TICK.size, 2)) == one_line(name) for name in names)


def draw_frame(name: str, title: str, axes: tuple[Axis, Axis], spans: tuple[Span, Span], shape: Shape) -> Frame:
    (x_axis, y_axis), (x_span, y_span) = axes, spans
    plot_height, y_marks = _y_marks(y_axis, y_span, shape)
    y_type = NAME if y_axis.names else TICK
    y_room = max((y_type.width(line) for _, lines in y_marks for line in lines), default=0) + _GAP + 1
    # The names of series on the left send the ticks to the right.
    ticks_right = shape.gutters[0] > 0 and not y_axis.names
    left = shape.gutters[0] + (0 if ticks_right else y_room)
    right = shape.width - shape.gutters[1] - (y_room if ticks_right else 3)
    plot = Box(left, shape.head, right, shape.head + plot_height)
    x = Scale(x_span, left, right)
    y = Scale(y_span, plot.top, plot.bottom) if y_axis.names else Scale(y_span, plot.bottom, plot.top)

    upright = bool(x_axis.names) and not names_fit_across(x_axis.names, right - left)
    x_marks = _x_marks(x_axis, x, upright)
    x_room = max((TICK.width(lines[0]) if upright else TICK.height(len(lines)) for _, lines in x_marks), default=0)
    x_label = _label("{} →", x_axis, shape.width)
    canvas = Canvas(name, shape.width, plot.bottom + x_room + LABEL.height(len(x_label)) + 7)

    canvas.text(0, 0, _title(title, shape.width), TITLE)
    y_label = _label("↑ {}", y_axis, shape.width)
    y_label_top = plot.top - LABEL.height(len(y_label)) - 4
    canvas.text(shape.width if ticks_right else 0, y_label_top, y_label, LABEL, "right" if ticks_right else "left")
    x_label_end = max(right, *map(LABEL.width, x_label), 0)
    canvas.text(x_label_end, plot.bottom + x_room + 5, x_label, LABEL, "right")
    frame = Frame(canvas, plot, x, y)
    _draw_y_marks(frame, y_marks, y_type, right + y_room - 1 if ticks_right else left - _GAP)
    _draw_x_marks(frame, x_marks, upright)
    return frame


def ticks_across(x: Scale, style: Type) -> list[Tick]:
    """As many ticks as leave clear space between their labels."""
    ticks: list[Tick] = []
    for most in range(max(min(round((x.end - x.start) / 30), 9), 2), 0, -1):
        ticks = x.span.ticks(most)
        placed = zip(x([value for value, _ in ticks]), (style.width(text) for _, text in ticks), strict=True)
        if all(b - a > (a_width + b_width) / 2 + 10 for (a, a_width), (b, b_width) in pairwise(placed)):
            return ticks
    return ticks[:1]


Marks = list[tuple[float, list[str]]]


def _title(title: str, width: float) -> list[str]:
    return wrap(title, width, TITLE.size, 2, bold=True)


def _label(pattern: str, axis: Axis, width: float) -> list[str]:
    """An arrow shows which axis a label belongs to, since both labels lie level."""
    text = axis.label if axis.names or not axis.label else pattern.format(axis.label)
    return wrap(text, width - 3, LABEL.size, 2)


def _y_marks(axis: Axis, span: Span, shape: Shape) -> tuple[float, Marks]:
    """The height of the plot, and what is written beside it."""
    if not axis.names:
        ticks = span.ticks(max(round(shape.plot_height / 14), 3))
        return shape.plot_height, [(value, [text]) for value, text in ticks]
    count = len(axis.names)
    most_lines = 2 if count * (NAME.height(2) + 2) <= _TALLEST else 1
    names = [wrap(name, 0.4 * shape.width, NAME.size, most_lines) for name in axis.names]
    pitch = NAME.height(max(map(len, names))) + 2
    roomy = min(count * (pitch + 6), shape.plot_height) if shape.width > 300 else shape.plot_height
    height = min(max(count * pitch, roomy, 30), _TALLEST)
    return height, list(enumerate(names))[:: math.ceil(count * NAME.height(1) / height)]  # type: ignore[return-value]


def _x_marks(axis: Axis, x: Scale, upright: bool) -> Marks:
    if not axis.names:
        return [(value, [text]) for value, text in ticks_across(x, TICK)]
    slot = (x.end - x.start) / len(axis.names)
    if not upright:
        return [(index, wrap(name, slot - 2, TICK.size, 2)) for index, name in enumerate(axis.names)]
    shown = range(0, len(axis.names), math.ceil(TICK.height(1) / slot))
    return [(index, [shorten(axis.names[index], 64, TICK.size)]) for index in shown]


def _draw_y_marks(frame: Frame, marks: Marks, style: Type, text_end: float) -> None:
    heights = frame.y([value for value, _ in marks])
    frame.canvas.segments(frame.plot.left, heights, frame.plot.right, heights, _GRID_PEN)
    for height, (_, lines) in zip(heights, marks, strict=True):
        frame.canvas.text(text_end, height - style.height(len(lines)) / 2, lines, style, "right")


def _draw_x_marks(frame: Frame, marks: Marks, upright: bool) -> None:
    canvas, plot = frame.canvas, frame.plot
    places = frame.x([value for value, _ in marks])
    starts, ends = np.append(places, plot.left), np.append(places, plot.right)
    canvas.segments(starts, plot.bottom, ends, plot.bottom + 2.5 * (starts == ends), AXIS_PEN)
    for place, (_, lines) in zip(places, marks, strict=True):
        if upright:
            canvas.upright_text(place, plot.bottom + _GAP, lines[0], TICK)
        else:
            half = max(map(TICK.width, lines), default=0) / 2 + 1  # a raster's letters can be a little wider
            canvas.text(min(max(place, half), canvas.width - half), plot.bottom + 3, lines, TICK, "centre")
