"""Arranges a figure's panels in rows, each low enough that a page break before it leaves no great gap."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, groupby

from regreport.document import Band, Boxes, Figure, Intervals, Layer, Line, Panel, Points, Rule
from regreport.render.figures.frame import names_fit_across
from regreport.render.figures.panels import spans_of

_TICK_ROOM = 40
_MOST_NAMES = 22
_MOST_PIECES = 6


def arrange(figure: Figure, columns: int, width: float) -> Iterator[list[Panel]]:
    """`width` is a panel's. The pieces of a divided panel get rows of their own."""
    for start in range(0, len(figure.panels), columns):
        row = figure.panels[start : start + columns]
        divided = [_pieces(_with_legible_names(panel, width)) for panel in row]
        for _, alike in groupby(divided, key=len):
            pieces = list(chain.from_iterable(alike))
            yield from (pieces[first : first + columns] for first in range(0, len(pieces), columns))


def _with_legible_names(panel: Panel, width: float) -> Panel:
    """Categories too many or too long to stand side by side are listed down the page. A line keeps its direction."""
    if not panel.x.names or panel.y.names or names_fit_across(panel.x.names, width - _TICK_ROOM) or _is_joined(panel):
        return panel
    return Panel(panel.title, panel.y, panel.x, [_transposed(layer) for layer in panel.layers])


def _pieces(panel: Panel) -> list[Panel]:
    """A long list of names goes on in further panels, on one scale. A very long one keeps to one, and names fewer."""
    names = panel.y.names
    count = math.ceil(len(names) / _MOST_NAMES)
    if not 1 < count <= _MOST_PIECES or _is_joined(panel):
        return [panel]
    x, size = replace(panel.x, limits=spans_of(panel)[0].limits), math.ceil(len(names) / count)
    continued = f"{panel.title} (continued)" if panel.title else ""
    parts = [slice(start, start + size) for start in range(0, len(names), size)]
    return [
        Panel(
            continued if part.start else panel.title,
            x,
            replace(panel.y, names=names[part]),
            [_part_of(layer, part) for layer in panel.layers],
        )
        for part in parts
    ]


def _is_joined(panel: Panel) -> bool:
    return any(isinstance(layer, Line | Band) for layer in panel.layers)


def _transposed(layer: Layer) -> Layer:
    if isinstance(layer, Points):
        return replace(layer, x=layer.y, y=layer.x)
    if isinstance(layer, Rule):
        return replace(layer, axis="y" if layer.axis == "x" else "x")
    return layer


def _part_of(layer: Layer, part: slice) -> Layer:
    match layer:
        case Intervals():
            return Intervals(layer.estimate[part], layer.lower[part], layer.upper[part])
        case Boxes():
            return Boxes(layer.summaries[part])
        case Points():
            return replace(layer, y=layer.y - part.start)
        case Rule(axis="y"):
            return replace(layer, at=layer.at - part.start)
    return layer
