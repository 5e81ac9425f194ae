"""Every model on the same rows and in the response's own units, and one recommendation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from regreport import cells
from regreport.advice.ridge import Path
from regreport.data.frame import Frame, keys_of
from regreport.data.scan import Reducer, among, each, together, total
from regreport.design.evaluate import numbers, values
from regreport.document import Block, Cell, Code, Section, Table
from regreport.errors import Refusal
from regreport.model.accuracy import HeldOut, leave_one_out, squared_misses
from regreport.model.fit import solved
from regreport.model.study import Study
from regreport.model.trial import Trial, try_formula
from regreport.stats.arrays import Floats, Ints, Mask
from regreport.stats.hashing import lottery
from regreport.stats.least_squares import stacked, triangular
from regreport.wording import count, listing, number, percent, sentences, short

FOLDS = 5
MARGIN = 0.02  # by which a challenger's error must be lower...
SEARCHED_MARGIN = 0.05  # ...and that of a model which was tuned on these rows
UNTRANSFORMED_MARGIN = 0.1  # for undoing the transform of the response: least squares minimises this very error
LONGEST_TERM = 24  # characters, in a table
DECLARED = "Declared"


@dataclass(frozen=True)
class Entrant:
    trial: Trial
    searched: bool = False
    penalty: float | None = None  # for ridge
    mends: bool = False  # passes a check that the declared model does not
    eligible: bool = True  # to be recommended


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
    penalty: float | None = field(repr=False)


@dataclass(frozen=True)
class Comparison:
    method: str
    models: list[Standing]  # the declared one first
    recommended: str
    reason: str


async def challengers(study: Study) -> list[Trial]:
    for name, formula in study.plan.challengers.items():
        if study.is_category(formula.response.node) or study.scale_of(formula).base != study.scale.base:
            raise Refusal(
                f"{study.plan.file.place('models', name, 'response')}: "
                f"'{formula.response.text}' cannot be turned back into "
                f"the units of '{study.response.text}', so the two models cannot be compared. "
                "Give it a config of its own."
            )
    return await each(try_formula(study, name, formula) for name, formula in study.plan.challengers.items())


async def measure(entrants: Sequence[Entrant], study: Study) -> Comparison:
    """The first entrant is the declared model."""
    method, errors = await _errors(entrants, study)
    models = [
        Standing(
            trial.name,
            trial.response,
            trial.predictors,
            len(trial.fit.kept if entrant.penalty is None else trial.fit.design.columns),
            trial.fit.r_squared if entrant.penalty is not None else trial.r_squared,
            trial.aic if entrant.penalty is None else np.nan,
            error.complete,
            entrant.searched,
            trial.yaml,
            entrant.penalty,
        )
        for entrant, error in zip(entrants, errors, strict=True)
        for trial in [entrant.trial]
    ]
    return Comparison(method, models, *_recommendation(models, entrants))


async def _errors(entrants: Sequence[Entrant], study: Study) -> tuple[str, list[HeldOut]]:
    fit, cluster, time, seed = study.fit, study.plan.cluster, study.plan.time, study.config.seed
    if time and fit.df >= fit.n / 2 + FOLDS:
        cuts = np.quantile(numbers(time, study.sample), 0.5 + np.arange(FOLDS) / (2 * FOLDS), method="inverted_cdf")
        if cuts[0] < study.spread(time).high:
            ahead = each(
                _by_folds(entrant, lambda frame: np.searchsorted(cuts, numbers(time, frame)), True)
                for entrant in entrants
            )
            return "forecasts of each tenth of the later half from all the rows before it", await ahead
    if cluster and not fit.obstacle:
        keys = np.unique(lottery(keys_of(values(cluster, study.sample)), seed))
        edges = np.quantile(keys, np.arange(1, FOLDS) / FOLDS)
        apart = each(
            _by_folds(
                entrant, lambda frame: np.searchsorted(edges, lottery(keys_of(values(cluster, frame)), seed)), False
            )
            for entrant in entrants
        )
        return f"{min(FOLDS, len(keys))} folds of whole clusters", await apart
    if not 0 < entrants[0].trial.left_out.unscored < fit.n:
        return "leave-one-out", [entrant.trial.left_out for entrant in entrants]

    def can_be_left_out(frame: Frame) -> Mask:
        return np.isfinite(entrants[0].trial.scale.back(fit.on(frame).left_out))

    scores = among(can_be_left_out, each(leave_one_out(entrant.trial.fit, entrant.trial.scale) for entrant in entrants))
    return "leave-one-out, on the rows that the declared model can do without", await scores


async def _by_folds(entrant: Entrant, fold_of: Callable[[Frame], Ints], in_time: bool) -> HeldOut:
    """In time, a fold is predicted from the earlier ones; otherwise from all the others."""
    design, scale, folds = entrant.trial.fit.design, entrant.trial.scale, range(FOLDS + in_time)

    def factors(frame: Frame) -> list[Floats]:
        own = fold_of(frame)
        return [triangular(design.weighted(frame)[own == fold]) for fold in folds]

    parts, sizes = await together(
        Reducer(factors, lambda a, b: list(map(stacked, a, b))),
        total(lambda frame: np.bincount(fold_of(frame), minlength=len(folds))),
    )
    betas = np.zeros((len(folds), len(design.names)))
    for fold in folds:
        others = [other for other in folds if other < fold or (other > fold and not in_time)]
        if sizes[fold] and sizes[others].sum():
            fit = solved(design, triangular(np.vstack([parts[other] for other in others])), int(sizes[others].sum()))
            betas[fold] = (Path.of(fit).at(entrant.penalty) if entrant.penalty is not None and fit.slopes else fit).beta

    def misses(frame: Frame) -> Floats:
        return squared_misses(design, scale, frame, (design.matrix(frame)[:, :-1] * betas[fold_of(frame)]).sum(axis=1))

    return HeldOut.of(await among(lambda frame: fold_of(frame) >= in_time, total(misses)))


def _recommendation(models: Sequence[Standing], entrants: Sequence[Entrant]) -> tuple[str, str]:
    declared = models[0]

    def handicapped(model: Standing, entrant: Entrant) -> float:
        margin = 0 if model is declared else SEARCHED_MARGIN if model.optimistic else MARGIN
        if entrants[0].trial.scale.steps and not entrant.trial.scale.steps:
            margin = UNTRANSFORMED_MARGIN
        return model.error / (1 - margin) if np.isfinite(model.error) and entrant.eligible else np.inf

    best = models[int(np.argmin(list(map(handicapped, models, entrants))))]
    if best is not declared:
        gain = 1 - best.error / declared.error
        return best.name, f"its error is {percent(gain)} lower" if np.isfinite(
            gain
        ) else "the declared model cannot be scored"
    menders = (model for model, entrant in zip(models, entrants, strict=True) if entrant.mends)
    if (sounder := next(menders, None)) and np.isfinite(rise := sounder.error / declared.error - 1):
        price = f"its error is {percent(rise)} higher" if rise > MARGIN else "its error is about the same"
        return sounder.name, f"it passes a check that the declared model does not, though {price}"
    if any(model.error < (1 - SEARCHED_MARGIN) * declared.error for model in models):
        return DECLARED, "the lower errors here come from tuning, shrinking or a change of scale, and prove little"
    return DECLARED, "no other model predicts clearly better"


def describe(result: Comparison, has_wild_row: bool, study: Study) -> Section:
    declared, best = result.models[0], next(model for model in result.models if model.name == result.recommended)

    def line(model: Standing) -> list[Cell]:
        is_alike = model.response == declared.response
        return [
            model.name + " *" * model.optimistic,
            _difference(model, declared),
            cells.whole(model.coefficients),
            cells.r_squared(model.r_squared if is_alike else np.nan),
            cells.fixed(model.aic if is_alike else np.nan, 1),
            cells.number(model.error, strong=model is best),
        ]

    unit = study.unit(study.scale.base)
    caption = sentences(
        f"All on the same {study.fit.n:,} rows. The error is in {unit or 'the units of ' + study.own_response}, "
        f"by {result.method}.",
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
        return Section("models", "Models compared", f"Keep the declared model: {result.reason}.", blocks)
    blocks += [Code(best.yaml)] if best.yaml else []
    errors = f" ({number(best.error)} against {number(declared.error)})" if np.isfinite(declared.error) else ""
    lead = (
        f"Recommended: “{best.name}”, because {result.reason}{errors}. "
        + "An unusual row may decide this, so check that first. " * has_wild_row
        + "The declared model stays the model of record until the config changes."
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
        None if model.penalty is None else f"λ = {short(model.penalty, 3)}",
    ]
    return "; ".join(filter(None, parts))
