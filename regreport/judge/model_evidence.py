"""The numbers about the model and its assumptions that the rules judge."""

from collections.abc import Iterator
from dataclasses import dataclass

from regreport.diagnostics.check import Check
from regreport.diagnostics.checks import Remedy
from regreport.measures import Measures
from regreport.model.effects import Effect
from regreport.model.predictions import Prediction
from regreport.model.scoring import Score


@dataclass(frozen=True)
class Overall:
    """The fit as a whole."""

    response: str
    response_values: int  # distinct ones
    df: int
    is_perfect: bool
    f_p: float
    alpha: float
    to_predict: bool


def overall(found: Measures) -> Iterator[Overall]:
    study = found.study
    distinct = study.distinct(study.response.node)
    yield Overall(
        study.response.text,
        distinct,
        study.fit.df,
        not study.fit.rss,
        found.model.f_p,
        study.alpha,
        study.config.goal == "predict",
    )


@dataclass(frozen=True)
class Sign:
    effect: Effect
    declared: str
    is_opposite: bool
    is_significant: bool
    is_control: bool  # of a model that is only to predict


def signs(found: Measures) -> Iterator[Sign]:
    """On the response before its transform, which may turn it round."""
    study, middle = found.study, found.study.fit.means[-1:]
    is_reversed = study.scale.back(middle + study.fit.sigma / 100)[0] < study.scale.back(middle)[0]
    for effect in found.effects:
        if declared := study.plan.setting(effect.node).sign:
            rises = effect.estimate < 0 if is_reversed else effect.estimate > 0
            yield Sign(
                effect,
                declared,
                rises != (declared == "positive"),
                effect.p < study.alpha,
                study.config.goal == "predict" and effect.node not in found.challenges.conclusions.inputs,
            )


@dataclass(frozen=True)
class DefaultWeight:
    """The weights of the data, where the rows to predict have weight 1."""

    term: str
    low: float
    high: float


def predictions(found: Measures) -> Iterator[list[Prediction]]:
    if not found.study.fit.overfull:
        yield found.predictions


def default_weight(found: Measures) -> Iterator[DefaultWeight]:
    weights = found.study.plan.weights
    if weights and any(rows and not rows[0].has_weight for rows in predictions(found)):
        spread = found.study.spread(weights.node)
        yield DefaultWeight(weights.text, spread.low, spread.high)


@dataclass(frozen=True)
class Variance:
    check: Check
    remedy: Remedy | None  # None if the declared errors allow for it, or those that autocorrelation calls for
    has_predictions: bool
    is_serial: bool


def _predicts(found: Measures) -> bool:
    return bool(found.predictions) or found.study.config.goal == "predict"


def variance(found: Measures) -> Iterator[Variance]:
    checks = found.checks
    yield Variance(checks.by_name["breusch_pagan"], checks.uneven, _predicts(found), bool(checks.correlated))


@dataclass(frozen=True)
class Normality:
    check: Check
    rows: int
    has_predictions: bool


def normality(found: Measures) -> Iterator[Normality]:
    yield Normality(found.checks.by_name["anderson_darling"], found.study.fit.n, _predicts(found))


def worst_shape(found: Measures) -> Iterator[Check]:
    failing = [check for name in ("lack_of_fit", "reset") if (check := found.checks.by_name[name]).is_finding]
    if failing:
        yield max(failing, key=lambda check: (check.status == "fail", check.size))


@dataclass(frozen=True)
class Autocorrelation:
    correlation: float  # at lag 1
    p: float
    remedy: Remedy | None
    in_panel: bool = False  # where clustered errors allow for any correlation within a series


def autocorrelation(found: Measures) -> Iterator[Autocorrelation]:
    if (check := found.checks.by_name["breusch_godfrey"]).is_finding:
        yield Autocorrelation(
            found.checks.correlation, check.p, found.checks.correlated, found.study.plan.panel is not None
        )


@dataclass(frozen=True)
class Ahead:
    """The last rows, as a fit to the earlier ones predicts them."""

    check: Check
    score: Score


def ahead(found: Measures) -> Iterator[Ahead]:
    if found.checks.forecast:
        yield Ahead(found.checks.by_name["forecast"], found.checks.forecast)


@dataclass(frozen=True)
class Clusters:
    column: str
    count: int


def clusters(found: Measures) -> Iterator[Clusters]:
    if counts := found.study.fit.clusters:
        yield Clusters(*min(counts.items(), key=lambda own: own[1]))


def levels_in_one_cluster(found: Measures) -> list[str]:
    return [] if found.study.fit.obstacle else [node.name for node in found.study.unclustered]
