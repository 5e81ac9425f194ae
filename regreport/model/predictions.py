"""Predictions for new rows, with both kinds of interval, flagged when they extrapolate."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regreport import cells
from regreport.data.frame import Frame, Labels
from regreport.data.scan import Reducer
from regreport.data.table import match_name
from regreport.design.evaluate import day_text
from regreport.design.matrix import Design
from regreport.design.plan import Plan
from regreport.design.syntax import Node
from regreport.document import Cell, Finding, Heading, Section, Table
from regreport.errors import Refusal, suggest
from regreport.model.study import Study
from regreport.stats.arrays import Floats
from regreport.stats.least_squares import row_squares
from regreport.wording import count, level, listing, sentences, short

SHOWN_ROWS = 40


@dataclass(frozen=True)
class Prediction:
    inputs: dict[str, float | str]
    fit: float
    lower: float
    upper: float
    mean_lower: float
    mean_upper: float
    extrapolation: str | None  # why, if it is one


def checked_rows(plan: Plan, design: Design, frame: Frame) -> Frame:
    """With each level spelt as in the data."""
    columns = dict(frame.columns)
    for name, column in frame.columns.items():
        if isinstance(column, Labels) and name in design.levels:
            known = {text: match_name(text, design.levels[name]) for text in column.counts()}
            if unseen := [text for text, found in known.items() if found is None]:
                raise Refusal(
                    f"{plan.file.place('predict')}: no row of the fit has '{unseen[0]}' as its {name}, so the model "
                    f"cannot predict it. {suggest(unseen[0], design.levels[name])}"
                )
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
        return Prediction(
            inputs, centre, lower, upper, mean_lower, mean_upper, why if estimable[row] else "no such rows in the data"
        )

    return [prediction(row) for row in range(len(frame))]


def _shown(study: Study, name: str, column: Floats | Labels) -> Sequence[float | str]:
    if isinstance(column, Labels):
        return [str(text) for text in column.texts()]
    is_date = name in study.plan.columns and study.plan.kind(Node("column", value=name)) == "date"
    return [day_text(value) if is_date else value for value in column.tolist()]


def describe(predictions: Sequence[Prediction], study: Study) -> Section:
    if not predictions or study.fit.overfull:
        return Section("model", "", "")

    def row(each: Prediction) -> list[Cell]:
        inputs = (
            f"{name} {value if isinstance(value, str) else short(value, 8)}" for name, value in each.inputs.items()
        )
        error = (each.mean_upper - each.mean_lower) / 4
        ends = (each.fit, each.lower, each.upper, each.mean_lower, each.mean_upper)
        return [", ".join(inputs), *(cells.supported(end, error) for end in ends), each.extrapolation or "no"]

    centre = "median" if study.scale.steps else "mean"
    caption = sentences(
        f"Predicted {study.titled(study.scale.base, study.own_response)}, with {level(study.config.confidence)} "
        f"intervals for one new row and for the {centre} of such rows.",
        "Turned back from the modelled scale, each prediction is a median, not a mean." if study.scale.steps else None,
        "Each new row has weight 1." if _lacks_weight(predictions[0], study) else None,
    )
    heads = ["Row", "Prediction", "One row: from", "to", f"{centre.title()}: from", "to", "Extrapolates"]
    table = Table("predictions", caption, heads, [row(each) for each in predictions], SHOWN_ROWS)
    return Section(
        "model", "", "", [Heading("Predictions"), table], [*_findings(predictions), *_unweighted(predictions[0], study)]
    )


def _findings(predictions: Sequence[Prediction]) -> list[Finding]:
    flagged = [f"row {place} ({each.extrapolation})" for place, each in enumerate(predictions, 1) if each.extrapolation]
    if not flagged:
        return []
    verb = "lies" if len(flagged) == 1 else "lie"
    message = (
        f"{len(flagged):,} of {count(len(predictions), 'prediction')} {verb} outside the data: {listing(flagged, 3)}."
    )
    action = "Trust the intervals there only if you know that the relation carries on."
    return [Finding("extrapolation", "caution", None, message, action)]


def _lacks_weight(prediction: Prediction, study: Study) -> bool:
    return study.plan.weights is not None and not set(study.plan.weights.node.columns()) <= set(prediction.inputs)


def _unweighted(prediction: Prediction, study: Study) -> list[Finding]:
    weights = study.plan.weights
    if weights is None or not _lacks_weight(prediction, study):
        return []
    spread = study.spread(weights.node)
    if spread.low <= 1 <= spread.high:
        return []
    message = (
        f"The rows to predict have weight 1, and the data's weights run from {short(spread.low)} to "
        f"{short(spread.high)}. So the intervals for one row are too {'wide' if spread.low > 1 else 'narrow'}."
    )
    action = f"Give each row to predict its {listing(weights.node.columns())}."
    return [Finding("extrapolation", "caution", weights.text, message, action)]
