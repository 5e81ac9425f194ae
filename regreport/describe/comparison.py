"""Every model in one table, and the recommendation."""

from dataclasses import dataclass, field

import numpy as np

from regreport import cells
from regreport.describe import phrases
from regreport.document import Block, Cell, Code, Section, Table
from regreport.judge.ranking import MARGIN, Entrant, Ranking
from regreport.model.alternatives import Alternative
from regreport.model.study import Study
from regreport.model.validation import folds_of
from regreport.published import INTERNAL
from regreport.wording import count, listing, number, percent, sentences, short

LONGEST_TERM = 24  # characters, in a table


@dataclass(frozen=True)
class Standing:
    name: str
    response: str
    predictors: list[str]
    coefficients: int
    r_squared: float
    aic: float
    error: float
    optimistic: bool
    yaml: str
    penalty: float | None = field(metadata=INTERNAL)
    is_reweighted: bool = field(metadata=INTERNAL)
    other_keys: list[str] = field(metadata=INTERNAL)  # that it sets, beyond its terms and weights


@dataclass(frozen=True)
class Comparison:
    method: str
    models: list[Standing]  # the declared one first
    recommended: str
    reason: str
    best: Standing = field(metadata=INTERNAL)


def comparison_of(ranking: Ranking, study: Study) -> Comparison:
    def standing(entrant: Entrant) -> Standing:
        model = entrant.model
        coefficients = len(model.fit.design.columns) - (0 if model.ridge else len(model.fit.aliased))
        facts = (model.name, model.response, model.predictors, coefficients, model.r_squared, model.aic)
        return Standing(
            *facts,
            entrant.error,
            entrant.is_searched,
            model.yaml,
            model.proposal.penalty,
            model.proposal.weights is not None,
            [key for key in ("absorb", "errors") if getattr(model.proposal, key) is not None],
        )

    models = [standing(entrant) for entrant in ranking.entrants]
    best = next(own for own, entrant in zip(models, ranking.entrants, strict=True) if entrant is ranking.recommended)
    return Comparison(_method(ranking.entrants[0].model, study), models, best.name, _reason(ranking), best)


def _method(declared: Alternative, study: Study) -> str:
    if folds := folds_of(study):
        ahead = "forecasts of each tenth of the later half from all the rows before it"
        return ahead if folds.kind == "time" else f"{folds.count} folds of whole clusters"
    if study.fit.df and 0 < declared.left_out.unscored < study.fit.n:
        return "leave-one-out, on the rows that the declared model can do without"
    return "leave-one-out"


def _reason(ranking: Ranking) -> str:
    rise = ranking.recommended.error / np.float64(ranking.entrants[0].error) - 1
    match ranking.reason:
        case "lower error":
            return (
                f"its error is {percent(-rise)} lower" if np.isfinite(rise) else "the declared model cannot be scored"
            )
        case "advised":
            price = f", though its error is {percent(rise)} higher" if rise > MARGIN else ""
            return f"it mends the first finding about the model{price}"
        case "open finding":
            return "none of these models settles the open findings"
        case "only tuned models win":
            return (
                "the lower errors here come from tuning, shrinking or a change of scale, and are no reason to change it"
            )
    return "none predicts clearly better"


def describe(result: Comparison, has_wild_row: bool, study: Study) -> Section:
    declared, best = result.models[0], result.best

    def line(model: Standing) -> list[Cell]:
        is_alike = model.response == declared.response
        return [
            f"{model.name} *" if model.optimistic else model.name,
            _difference(model, declared),
            cells.whole(model.coefficients),
            cells.r_squared(model.r_squared if is_alike and not model.is_reweighted else np.nan),
            cells.fixed(model.aic if is_alike else np.nan, 1),
            cells.number(model.error, strong=model is best),
        ]

    unit = phrases.unit(study, study.scale.base) or f"the units of {phrases.own_response(study)}"
    unit = "percentage points" if unit == "%" else unit
    caption = sentences(
        f"All on the same {study.fit.n:,} rows. The error is in {unit}, by {result.method}.",
        "* Tuned on these rows, so its error is optimistic."
        if any(model.optimistic for model in result.models)
        else None,
        "R² and AIC are left out where the response's scale differs."
        if any(model.response != declared.response for model in result.models)
        else None,
    )
    blocks: list[Block] = [
        Table(
            "models",
            caption,
            ["Model", "Differs in", "Coefficients", "R²", "AIC", "Error"],
            list(map(line, result.models)),
        )
    ]
    if best is declared:
        return Section("models", "Models compared", f"No other model is recommended: {result.reason}.", blocks)
    blocks += [Code(best.yaml)] if best.yaml else []
    errors = f" ({number(best.error)} against {number(declared.error)})" if np.isfinite(declared.error) else ""
    lead = sentences(
        f"Recommended: “{best.name}”, because {result.reason}{errors}.",
        "An unusual row may decide this, so check that first." if has_wild_row else None,
        "The declared model stays the model of record until the config changes.",
    )
    return Section("models", "Models compared", lead, blocks)


def _difference(model: Standing, declared: Standing) -> str:
    added = [text for text in model.predictors if text not in declared.predictors]
    dropped = [text for text in declared.predictors if text not in model.predictors]
    if any(len(text) > LONGEST_TERM for text in added):
        return f"{count(len(added), 'term')} in place of {listing(dropped, 4) or 'none'}"
    parts = [
        f"response {model.response}" if model.response != declared.response else None,
        f"adds {listing(added, 4)}" if added else None,
        f"drops {listing(dropped, 4)}" if dropped else None,
        "weights" if model.is_reweighted else None,
        *model.other_keys,
        None if model.penalty is None else f"λ = {short(model.penalty, 3)}",
    ]
    return "; ".join(filter(None, parts))
