"""Puts labels beside points and lines, where they cover no other label and as little else as possible."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regreport.document import Values
from regreport.render.figures.canvas import Box, Canvas, Pen, Type
from regreport.render.figures.lettering import shorten

# Sides in order of preference, at three distances. Past the first distance a leader joins label and point.
_SIDES = np.array([(1, 0), (-1, 0), (1, -1), (-1, -1), (0, -1), (1, 1), (-1, 1), (0, 1)] * 3, dtype=float)
_DISTANCES = np.repeat([3.6, 11.0, 20.0], 8)
_OFFSETS = _SIDES / np.hypot(*_SIDES.T)[:, None] * _DISTANCES[:, None]
_PREFERENCE = np.arange(len(_SIDES)) * 0.02 + np.repeat([0, 0.9, 1.6], 8)
_LINE_STEP = 3.0
_MOST_ANCHORS = 7


@dataclass(frozen=True)
class Label:
    """It may stand beside any of the anchors; the earlier are preferred."""

    text: str
    style: Type
    anchors: Values


def trace(x: Values, y: Values, plot: Box) -> Values:
    """Evenly spaced places along the part of a line that shows."""
    x, y = np.clip(x, plot.left - 500, plot.right + 500), np.clip(y, plot.top - 500, plot.bottom + 500)
    known = np.isfinite(x + y)
    if not known.any():
        return np.empty((0, 2))
    x, y = x[known], y[known]
    along = np.append(0, np.hypot(np.diff(x), np.diff(y)).cumsum())
    steps = np.linspace(0, along[-1], min(int(along[-1] / _LINE_STEP) + 1, 500))
    x, y = np.interp(steps, along, x), np.interp(steps, along, y)
    return np.column_stack([x, y])[inside(x, y, plot)]


def inside(x: Values, y: Values, box: Box) -> np.typing.NDArray[np.bool_]:
    return (x >= box.left - 0.1) & (x <= box.right + 0.1) & (y >= box.top - 0.1) & (y <= box.bottom + 0.1)


def along_line(text: str, style: Type, places: Values) -> Label:
    """A label for a traced line, as near its end as there is room."""
    picks = np.linspace(0.97 * (len(places) - 1), 0.03 * len(places), _MOST_ANCHORS if len(places) else 0)
    return Label(text, style, places[picks.astype(int)])


def place_labels(canvas: Canvas, plot: Box, labels: Sequence[Label], dots: Values, lines: Values) -> None:
    """In order of importance. A label with no free place is left out."""
    marked = [label.anchors for label in labels if len(label.anchors) == 1]
    obstacles = np.concatenate([dots, lines, *marked])
    weights = np.repeat([1.0, 0.5, 20.0], [len(dots), len(lines), len(marked)])
    taken: list[Box] = []
    for label in labels:
        text = shorten(label.text, 0.5 * (plot.right - plot.left), label.style.size)
        if not text or not len(label.anchors):
            continue
        boxes, costs = _candidates(label, label.style.width(text))
        left, top, right, bottom = boxes.T
        free = (left >= plot.left) & (right <= plot.right + 2) & (top >= plot.top - 3) & (bottom <= plot.bottom)
        for box in taken:
            free &= (left > box.right + 2) | (right < box.left - 2) | (top > box.bottom) | (bottom < box.top)
        if not free.any():
            continue
        choices = np.flatnonzero(free)
        covered = _cover(boxes[choices], obstacles) @ weights
        best = int(np.argmin(costs[choices] + covered))
        taken.append(Box(*boxes[choices[best]]))
        _draw(canvas, text, label, taken[-1], int(choices[best]), crowded=bool(covered[best]))


def _candidates(label: Label, width: float) -> tuple[Values, Values]:
    """Boxes round each anchor, and what each costs before it covers anything."""
    half = np.array([width, label.style.height(1)]) / 2
    sides = slice(None if len(label.anchors) == 1 else 8)
    centres = (label.anchors[:, None] + _OFFSETS[sides] + _SIDES[sides] * half).reshape(-1, 2)
    costs = (0.1 * np.arange(len(label.anchors))[:, None] + _PREFERENCE[sides]).ravel()
    return np.hstack([centres - half, centres + half]), costs


def _cover(boxes: Values, places: Values) -> np.typing.NDArray[np.bool_]:
    left, top, right, bottom = boxes.T[:, :, None]
    x, y = np.ascontiguousarray(places.T)
    covers: np.typing.NDArray[np.bool_] = (x > left - 2) & (x < right + 2) & (y > top - 0.8) & (y < bottom + 0.8)
    return covers


def _draw(canvas: Canvas, text: str, label: Label, box: Box, choice: int, crowded: bool) -> None:
    if len(label.anchors) == 1 and choice >= 8:
        anchor, offset = label.anchors[0], _OFFSETS[choice]
        canvas.segments(*anchor, *(anchor + 0.92 * offset), Pen(label.style.colour, 0.4))  # type: ignore[call-arg]
    if crowded:
        canvas.rectangles(
            box.left - 1, box.top + 1, box.right + 1, box.bottom, "#ffffff", Pen("#ffffff", 0, opacity=0.75)
        )
    canvas.text(box.left, box.top, [text], label.style)


def spread(wanted: Values, pitch: float, low: float, high: float) -> Values:
    """Positions near the wanted ones, in the same order, at least `pitch` apart and between `low` and `high`."""
    order = np.argsort(wanted, kind="stable")
    steps = pitch * np.arange(len(wanted))
    slack = wanted[order] - steps
    # Pushing all down and pushing all up each clear the overlaps; so does their mean, which moves labels least.
    level = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    positions = np.empty(len(wanted))
    positions[order] = np.clip(level, low, high - steps[-1]) + steps
    return positions
