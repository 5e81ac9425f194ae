"""The table of predictions."""

from collections.abc import Sequence

from regreport import cells
from regreport.describe import phrases
from regreport.document import Cell, Heading, Section, Table
from regreport.model.predictions import Prediction
from regreport.model.study import Study
from regreport.wording import level, sentences, short

SHOWN_ROWS = 40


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
        f"Predicted {phrases.titled(study, study.scale.base, phrases.own_response(study))}, "
        f"with {level(study.config.confidence)} "
        f"intervals for one new row and for the {centre} of such rows.",
        "Turned back from the modelled scale, each prediction is a median, not a mean." if study.scale.steps else None,
        "Each new row has weight 1." if study.plan.weights and not predictions[0].has_weight else None,
    )
    heads = ["Row", "Prediction", "One row: from", "to", f"{centre.title()}: from", "to", "Extrapolates"]
    table = Table("predictions", caption, heads, [row(each) for each in predictions], SHOWN_ROWS)
    return Section("model", "", "", [Heading("Predictions"), table])
