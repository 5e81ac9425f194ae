"""Predictions for new rows, with both kinds of interval, flagged when they extrapolate."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from regreport.data.frame import Frame, Labels
from regreport.data.scan import Reducer
from regreport.data.table import match_name
from regreport.design.evaluate import day_text, values
from regreport.design.matrix import Design
from regreport.design.plan import Plan
from regreport.design.syntax import Node
from regreport.errors import Refusal, suggest
from regreport.model.study import Study
from regreport.published import INTERNAL
from regreport.stats.arrays import Floats
from regreport.stats.least_squares import row_squares
from regreport.wording import listing


@dataclass(frozen=True)
class Prediction:
    inputs: dict[str, float | str]
    fit: float
    lower: float
    upper: float
    mean_lower: float
    mean_upper: float
    extrapolation: str | None  # why, if it is one
    has_weight: bool = field(metadata=INTERNAL)  # of its own, and not 1 by default


def checked_rows(plan: Plan, design: Design, frame: Frame) -> Frame:
    """With each level spelt as in the data."""
    columns = dict(frame.columns)
    for node in design.formula.variables():
        name, column = node.name, values(node, frame)
        if isinstance(column, Labels) and name in design.levels:
            known = {text: match_name(text, design.levels[name]) for text in column.counts()}
            if unseen := [text for text, found in known.items() if found is None]:
                raise Refusal(
                    f"{plan.file.place('predict')}: no row of the fit has '{unseen[0]}' as its {name}, so the model "
                    f"cannot predict it. {suggest(unseen[0], design.levels[name])}"
                )
            if name in columns:
                columns[name] = Labels.of([known[str(text)] for text in column.texts()])
    frame = Frame(frame.row, columns)
    for row, column in np.argwhere(~np.isfinite(design.predictors(frame)))[:1]:
        raise Refusal(f"{plan.file.place('predict')}: '{design.names[column]}' is undefined on row {frame.row[row]}.")
    return frame


async def measure(frame: Frame | None, study: Study) -> list[Prediction]:
    if frame is None:
        return []
    fit, forecaster = study.fit, study.forecaster(study.fit)
    farthest = await Reducer(lambda rows: np.max(fit.on(rows).leverage / fit.design.weights_of(rows)), max)
    x = fit.design.predictors(frame)
    estimable, remote = fit.estimable(x), row_squares(x @ fit.inverse) > farthest * (1 + 1e-9)
    forecast, outside = forecaster.predict(frame), forecaster.outside(frame)
    ends: Floats = np.transpose(
        [forecast.fit, forecast.lower, forecast.upper, forecast.mean_lower, forecast.mean_upper]
    )
    shown = {name: _shown(study, name, column) for name, column in frame.columns.items()}

    def prediction(row: int) -> Prediction:
        beyond = [name for name, rows in outside.items() if rows[row]]
        why = f"{listing(beyond, 3)} out of range" if beyond else "unusual combination" if remote[row] else None
        centre, lower, upper, mean_lower, mean_upper = ends[row] if estimable[row] else ends[row] * np.nan
        inputs = {name: column[row] for name, column in shown.items()}
        why = why if estimable[row] else "no such rows in the data"
        return Prediction(inputs, centre, lower, upper, mean_lower, mean_upper, why, forecaster.has_weights(frame))

    return [prediction(row) for row in range(len(frame))]


def _shown(study: Study, name: str, column: Floats | Labels) -> Sequence[float | str]:
    if isinstance(column, Labels):
        return [str(text) for text in column.texts()]
    is_date = name in study.plan.columns and study.plan.kind(Node("column", value=name)) == "date"
    return [day_text(value) if is_date else value for value in column.tolist()]
