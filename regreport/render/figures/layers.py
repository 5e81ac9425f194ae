"""Draws each kind of layer inside a frame."""

from collections.abc import Sequence

import numpy as np

from regreport.document import Band, Boxes, Intervals, Layer, Line, Points, Rule, Values
from regreport.render.colours import DOT, GUIDE, MARKED, MUTED, tint
from regreport.render.figures.canvas import Pen, Type
from regreport.render.figures.frame import TICK, Frame
from regreport.render.figures.labels import Label, along_line, inside, place_labels, trace

_BACK_TO_FRONT = (Band, Rule, Boxes, Points, Line, Intervals)
_POINT_NAME = Type(TICK.size, MARKED)


def dot_style(count: int) -> tuple[float, float]:
    """Diameter and opacity: the more dots, the lighter each."""
    if count <= 60:
        return 3.2, 0.75
    return (2.5, 0.55) if count <= 300 else (1.9, 0.4)


class Painter:
    """Remembers what it drew, so that labels come last and keep clear of it."""

    def __init__(self, frame: Frame, accent: str, names_down: bool) -> None:
        self._frame, self._canvas, self._plot = frame, frame.canvas, frame.plot
        self._accent, self._names_down = accent, names_down
        self._pens = {
            "main": Pen(accent, 1.3),
            "smooth": Pen(MARKED, 1.1, (3.5, 2)),
            "guide": Pen(GUIDE, 0.6, (2, 1.5)),
        }
        self._dots = [np.empty((0, 2))]
        self._lines: list[tuple[Values, Values]] = []
        self._marked: list[tuple[Values, Values]] = []
        self._point_labels: list[Label] = []
        self._line_labels: list[Label] = []

    def paint(self, layers: Sequence[Layer]) -> None:
        for layer in sorted(layers, key=lambda layer: _BACK_TO_FRONT.index(type(layer))):
            match layer:
                case Band():
                    self._band(layer)
                case Rule():
                    self._rule(layer)
                case Boxes():
                    self._boxes(layer)
                case Points():
                    self._points(layer)
                case Line():
                    self._line(layer)
                case Intervals():
                    self._intervals(layer)
        for x, y in self._marked:
            self._canvas.dots(x, y, MARKED, 3.8)

    def label(self) -> None:
        if labels := self._point_labels + self._line_labels:
            lines = np.concatenate([np.empty((0, 2)), *(trace(x, y, self._plot) for x, y in self._lines)])
            place_labels(self._canvas, self._plot, labels, np.concatenate(self._dots), lines)

    def _points(self, points: Points) -> None:
        x, y = self._frame.x(points.x), self._frame.y(points.y)
        visible = inside(x, y, self._plot)
        shown = np.flatnonzero(visible)
        diameter, opacity = dot_style(len(shown))
        if len(points.ids) and len(shown):
            with self._canvas.hoverable([points.ids[index] for index in shown.tolist()]):
                self._canvas.dots(x[shown], y[shown], DOT, diameter, opacity)
        else:
            self._canvas.dots(x[shown], y[shown], DOT, diameter, opacity)
        self._dots.append(np.column_stack([x, y])[shown])
        named = [index for index in dict.fromkeys(points.named) if visible[index]]
        self._marked.append((x[named], y[named]))
        if len(points.ids):
            self._point_labels += [Label(points.ids[row], _POINT_NAME, np.array([[x[row], y[row]]])) for row in named]

    def _line(self, line: Line) -> None:
        x, y = self._frame.x(line.x), self._frame.y(line.y)
        if line.style == "series":
            self._lines.append((x, y))
        else:
            self._stroke(x, y, self._pens[line.style], line.label)

    def _rule(self, rule: Rule) -> None:
        plot = self._plot
        if rule.axis == "x":
            x, y = self._frame.x([rule.at] * 2), np.array([plot.bottom, plot.top])
        else:
            x, y = np.array([plot.left, plot.right]), self._frame.y([rule.at] * 2)
        self._stroke(x, y, Pen(GUIDE, 0.6), rule.label)

    def _stroke(self, x: Values, y: Values, pen: Pen, label: str | None) -> None:
        self._canvas.line(x, y, pen, self._plot)
        self._lines.append((x, y))
        if label:
            style = Type(TICK.size, MUTED if pen.colour == GUIDE else pen.colour)
            self._line_labels.append(along_line(label, style, trace(x, y, self._plot)))

    def _band(self, band: Band) -> None:
        x, lower, upper = self._frame.x.clamped(band.x), *map(self._frame.y.clamped, (band.lower, band.upper))
        known = np.isfinite(x + lower + upper)
        x, lower, upper = x[known], lower[known], upper[known]
        self._canvas.area(np.append(x, x[::-1]), np.append(lower, upper[::-1]), self._accent, 0.13)

    def _intervals(self, intervals: Intervals) -> None:
        places, (estimate, lower, upper) = self._by_name([intervals.estimate, intervals.lower, intervals.upper])
        self._canvas.segments(*self._xy(places, lower), *self._xy(places, upper), Pen(self._accent, 1.1))
        self._canvas.dots(*self._xy(places, estimate), self._accent, 4.4)
        ends = np.column_stack([lower, upper, np.full(len(places), np.nan)]).ravel()
        self._lines.append(self._xy(places.repeat(3), ends))

    def _boxes(self, boxes: Boxes) -> None:
        places, (least, lower, median, upper, most) = self._by_name(list(boxes.summaries.reshape(-1, 5).T))
        names = self._frame.y if self._names_down else self._frame.x
        half = min(0.3 * abs(float(names(1.0) - names(0.0))), 14)
        near, far, pen = places - half, places + half, Pen(self._accent, 0.7)
        self._canvas.segments(*self._xy(places, least), *self._xy(places, most), pen)
        self._canvas.rectangles(*self._xy(near, lower), *self._xy(far, upper), tint(self._accent, 0.15), pen)
        self._canvas.segments(*self._xy(near, median), *self._xy(far, median), Pen(self._accent, 1.6))

    def _by_name(self, columns: list[Values]) -> tuple[Values, list[Values]]:
        """Where each name stands, and where its values do."""
        names, values = (self._frame.y, self._frame.x) if self._names_down else (self._frame.x, self._frame.y)
        return names(np.arange(len(columns[0]))), [values.clamped(column) for column in columns]

    def _xy(self, places: Values, values: Values) -> tuple[Values, Values]:
        return (values, places) if self._names_down else (places, values)
