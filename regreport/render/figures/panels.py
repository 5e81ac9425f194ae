"""Draws a row of panels."""

from collections.abc import Sequence

from numpy.typing import ArrayLike

from regreport.document import Band, Boxes, Intervals, Line, Panel, Points, Rule
from regreport.render.figures.canvas import Drawing
from regreport.render.figures.frame import Shape, draw_frame, head_height
from regreport.render.figures.layers import Painter
from regreport.render.figures.scales import Span, span_of
from regreport.render.figures.series import draw_series, make_room, series_in

_FULL_HEIGHT, _COMPACT_HEIGHT = 125, 92


def draw_row(panels: Sequence[Panel], name: str, width: float, accent: str, compact: bool = False) -> list[Drawing]:
    """Each is `width` wide, and their plots are level."""
    head = max(head_height(panel.title, panel.y, width) for panel in panels)
    shape = Shape(width, min(62 + 0.16 * width, _COMPACT_HEIGHT if compact else _FULL_HEIGHT), head)
    return [_draw_panel(panel, f"{name}-{index}", shape, accent) for index, panel in enumerate(panels, 1)]


def _draw_panel(panel: Panel, name: str, shape: Shape, accent: str) -> Drawing:
    series = series_in(panel.layers, shape.width)
    shape = make_room(shape, series)
    frame = draw_frame(name, panel.title, (panel.x, panel.y), spans_of(panel), shape)
    painter = Painter(frame, accent, names_down=bool(panel.y.names))
    painter.paint(panel.layers)
    draw_series(frame, series, on_left=shape.gutters[0] > 0)
    painter.label()
    return frame.canvas.finish()


def spans_of(panel: Panel) -> tuple[Span, Span]:
    lines_lead = all(isinstance(layer, Line | Rule | Band) for layer in panel.layers)
    xs: list[ArrayLike] = []
    ys: list[ArrayLike] = []
    by_name = xs if panel.y.names else ys
    for layer in panel.layers:
        match layer:
            case Points() | Line() if lines_lead or isinstance(layer, Points):
                xs.append(layer.x)
                ys.append(layer.y)
            case Band():
                xs.append(layer.x)
                ys += [layer.lower, layer.upper]
            case Rule():
                (xs if layer.axis == "x" else ys).append(layer.at)
            case Intervals():
                by_name += [layer.estimate, layer.lower, layer.upper]
            case Boxes():
                by_name.append(layer.summaries)
    return span_of(panel.x, xs), span_of(panel.y, ys)
