"""The held-out rows: their scores, each period's difference from the prediction, and the running total."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from regreport.data.frame import Frame, keys_of
from regreport.data.scan import Reducer, by_key, chosen, each, together
from regreport.design.evaluate import numbers, values
from regreport.model.alternatives import Alternative
from regreport.model.breakdown import Breakdown, Scores, score_by_level
from regreport.model.forecaster import Forecaster
from regreport.model.scoring import Predicted, score
from regreport.model.study import Study
from regreport.published import INTERNAL
from regreport.stats.arrays import Floats, Hashes
from regreport.stats.distributions import binomial_at_most, t_two_sided
from regreport.stats.least_squares import row_squares

LISTED_ROWS = 20_000


@dataclass(frozen=True)
class Total:
    actual: float
    predicted: float
    difference: float
    lower: float
    upper: float


@dataclass(frozen=True)
class Periods:
    """On the modelled scale. Each reach is the half-width of the interval of a difference."""

    times: Floats
    actual: Floats
    predicted: Floats
    reach: Floats
    running_reach: Floats


@dataclass(frozen=True)
class Holdout(Scores):
    total: Total | None  # of an untransformed response
    shift: float  # the mean miss on the modelled scale, in residual standard errors
    shift_p: float
    mean_miss: Floats = field(metadata=INTERNAL)  # on the modelled scale, then the ends of its interval
    periods: Periods | None = field(metadata=INTERNAL)  # with `time`, and an untransformed response
    listed: Frame = field(metadata=INTERNAL)  # the first rows
    span: Floats = field(metadata=INTERNAL)  # the first and the last time
    breakdown: list[Breakdown] = field(metadata=INTERNAL)
    errors: dict[int, float] = field(metadata=INTERNAL)  # of every other model, by its id()


def coverage_p(scores: Scores, confidence: float) -> float:
    """The chance that intervals of this level cover so few of the rows."""
    if not scores.coverage >= 0:
        return 1.0
    return binomial_at_most(round(scores.coverage * scores.rows), scores.rows, confidence)


async def measure(study: Study, models: Sequence[Alternative]) -> Holdout:
    """Runs on the held-out rows."""
    forecaster, time = study.forecaster(study.fit), study.plan.time
    by_time = time is not None and not study.scale.steps

    def sums(frame: Frame) -> tuple[Hashes, Floats]:
        """For each period: the response, the errors' variance over σ², and the columns of [1 X]."""
        table = np.column_stack(
            [numbers(study.response.node, frame), 1 / forecaster.design.weights_of(frame), forecaster.rows(frame)]
        )
        is_known = np.isfinite(table).all(axis=1)
        return keys_of(numbers(time, frame) if time and by_time else np.zeros(len(frame)))[is_known], table[is_known]

    (scores, breakdown), (keys, by_period), errors, (listed, span, crowding) = await together(
        score_by_level(study, _strictly(forecaster), study.survey.dropped["held_out"]),
        by_key(sums),
        each(_error(study, model) for model in models),
        together(
            chosen(lambda frame: np.arange(min(len(frame), LISTED_ROWS))),
            time_span(study),
            _cluster_sizes(study),
        ),
    )
    order = np.argsort(keys.view(float))
    periods = _periods(study, forecaster, keys.view(float)[order], by_period[order], crowding)
    difference = (periods.actual - periods.predicted).sum()
    reach = periods.running_reach[-1] if len(order) else np.nan
    total = Total(periods.actual.sum(), periods.predicted.sum(), difference, difference - reach, difference + reach)
    return Holdout(
        **vars(scores),
        total=total if len(order) and not study.scale.steps else None,
        shift=difference / np.sqrt(by_period[:, 2].sum() * by_period[:, 1].sum()) / study.fit.sigma,
        shift_p=t_two_sided(difference / reach * forecaster.critical, study.fit.df_test),
        mean_miss=np.array([difference, total.lower, total.upper]) / by_period[:, 2].sum(),
        periods=periods if by_time and len(order) else None,
        listed=listed,
        span=span,
        breakdown=breakdown,
        errors={id(model): error for model, error in zip(models, errors, strict=True)},
    )


def time_span(study: Study) -> Reducer[Floats]:
    time = study.plan.time

    def ends(times: Floats) -> Floats:
        return np.array([times.min(), times.max()])

    return Reducer(
        lambda frame: ends(numbers(time, frame) if time else np.full(1, np.nan)), lambda a, b: ends(np.append(a, b))
    )


def _strictly(forecaster: Forecaster) -> Callable[[Frame], Predicted]:
    """A row that the model cannot predict is not scored."""

    def predict(frame: Frame) -> Predicted:
        predicted = forecaster.predicted(frame)
        return replace(predicted, centre=predicted.centre * forecaster.rows(frame)[:, 0])

    return predict


async def _error(study: Study, model: Alternative) -> float:
    forecaster = study.forecaster(model.fit)
    forecaster = replace(forecaster, beta=model.ridge.beta) if model.ridge else forecaster
    return (await score(_strictly(forecaster), model.scale, lambda frame: np.ones(len(frame)))).rmse


async def _cluster_sizes(study: Study) -> float:
    """The mean size of a held-out row's cluster, among those rows."""
    cluster = study.plan.cluster
    if cluster is None:
        return 1.0
    _, sizes = await by_key(lambda frame: (keys_of(values(cluster, frame)), np.ones(len(frame))))
    return float(sizes @ sizes / sizes.sum())


def _dependence(study: Study, crowding: float) -> float:
    """How much more a sum of errors varies than if they were independent: as the errors of the fitted mean show it."""
    fit = study.fit
    if isinstance(study.config.errors, str):
        return 1.0
    means = fit.means[:-1]
    factor = float(row_squares(means[None] @ fit.root)[0] / (fit.sigma**2 * row_squares(means[None] @ fit.inverse)[0]))
    if study.plan.cluster:
        correlation = min((factor - 1) / max(fit.n / (fit.df_test + 1) - 1, 1), 1)
        factor = 1 + (crowding - 1) * correlation
    return max(factor, 1.0)


def _periods(study: Study, forecaster: Forecaster, times: Floats, sums: Floats, crowding: float) -> Periods:
    """With m rows whose columns sum to s, a sum of misses has the variance m·σ² + sᵀVs."""
    dependence = _dependence(study, crowding)

    def reach(sums: Floats) -> Floats:
        own = forecaster.sigma**2 * sums[:, 1] * np.minimum(dependence, sums[:, 2])
        return np.asarray(forecaster.critical * np.sqrt(own + row_squares(sums[:, 2:] @ forecaster.root)))

    return Periods(times, sums[:, 0], sums[:, 2:] @ forecaster.beta, reach(sums), reach(np.cumsum(sums, axis=0)))
