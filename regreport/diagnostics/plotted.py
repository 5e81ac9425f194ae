"""The rows that plots show: all of a small table, or a seeded sample and the extreme rows of a large one."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from regreport.data.frame import Frame, joined
from regreport.data.scan import chosen, largest
from regreport.document import Layer, Line, Points
from regreport.model.study import Study
from regreport.stats.arrays import Floats, Ints, Mask
from regreport.stats.hashing import seeded_uniform
from regreport.stats.smoother import loess

PLOT_ROWS = 800
MOST_NAMED = 3
MOST_COLUMNS = 30


@dataclass(frozen=True)
class Plotted:
    frame: Frame
    ids: list[str]
    random: Mask  # the rows that are there by lot, which alone may shape a curve
    note: str | None

    def points(self, x: Floats, y: Floats, named: Iterable[int] = ()) -> Points:
        return Points(x, y, self.ids, [int(place) for place in dict.fromkeys(named)][:MOST_NAMED])

    def smooth(self, x: Floats, y: Floats) -> list[Layer]:
        knots, curve = loess(x[self.random], y[self.random])
        return [Line(knots, curve, "smooth")] if len(knots) else []


def standing_out(scores: Floats, above: float, most: int = 2) -> list[int]:
    return [int(place) for place in largest(scores, most) if scores[place] > above]


async def outermost(study: Study) -> Frame:
    """The rows that hold the least and the greatest of each column."""
    design = study.fit.design
    if study.fit.n <= PLOT_ROWS:
        return study.sample
    numeric = [coded.columns.start for coded in design.terms if coded.is_number]
    columns = [-1, *sorted(numeric, key=lambda column: np.nan_to_num(study.fit.p_values[column], nan=1))[:MOST_COLUMNS]]

    def choose(frame: Frame) -> Ints:
        matrix = design.matrix(frame)
        return np.unique([[matrix[:, column].argmin(), matrix[:, column].argmax()] for column in columns])

    return await chosen(choose)


def choose_plotted(study: Study, outermost: Frame, unusual: Frame) -> Plotted:
    if study.fit.n <= PLOT_ROWS:
        return Plotted(study.sample, study.row_names(study.sample), np.ones(study.fit.n, bool), None)
    drawn = study.sample.take(largest(-seeded_uniform(study.sample.row, study.config.seed), PLOT_ROWS))
    every = joined(drawn, joined(outermost, unusual))
    frame = every.take(np.unique(every.row, return_index=True)[1])
    note = f"Points show a seeded sample of {PLOT_ROWS} of the {study.fit.n:,} rows, and the extreme ones."
    return Plotted(frame, study.row_names(frame), np.isin(frame.row, drawn.row), note)
