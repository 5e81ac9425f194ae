"""The held-out rows: what was predicted, what happened, and the total."""

from collections.abc import Iterator, Sequence

import numpy as np

from regreport import cells
from regreport.data.frame import Frame
from regreport.describe import phrases, time_axis
from regreport.describe.effect_sentences import LARGEST_LOG_RATIO
from regreport.design.evaluate import numbers
from regreport.document import (
    Axis,
    Band,
    Block,
    Cell,
    Facts,
    Figure,
    Heading,
    Layer,
    Line,
    Panel,
    Points,
    Rule,
    Section,
    Table,
)
from regreport.measures import Measures
from regreport.model.breakdown import Breakdown
from regreport.model.holdout import Holdout, Periods, Total, coverage_p
from regreport.model.scenarios import feeds_back
from regreport.model.study import Study
from regreport.wording import count, fixed, level, percent, sentences, supported

TITLE = "Held-out rows"
SHOWN_ROWS = 36
LISTED_ROWS = 2000


def headline(held: Holdout, study: Study) -> tuple[str, str]:
    """Page one's large figure."""
    if study.config.goal == "predict" or held.total is None:
        return phrases.headline_error(study, held.rmse, "typical error", "on the held-out rows")
    size = supported(held.total.difference, (held.total.upper - held.total.lower) / 4)
    side = "less" if held.total.difference < 0 else "more"
    what = f"{side} {phrases.own_response(study)} than predicted, over the held-out rows"
    return what, phrases.amount(study, size.removeprefix("−"))


def answer(held: Holdout, study: Study) -> str:
    """For page one: the difference, to explain; the error, to predict."""
    if not held.rows:
        return "The model can predict none of the held-out rows."
    rows = count(held.rows, "held-out row") + (f" ({time_axis.span(study, *held.span)})" if study.plan.time else "")
    if study.config.goal == "predict":
        said = _error(held, study, rows)
    else:
        said = _total(held.total, study, rows) if held.total else _mean_miss(held, study, rows)
    absent = _absent(held, study)
    return sentences(
        said,
        f"This leaves out {phrases.periods(study, absent)} with no usable row." if absent else None,
        f"Each prediction uses the actual {phrases.own_response(study)} of earlier periods."
        if feeds_back(study.plan)
        else None,
    )


def _absent(held: Holdout, study: Study) -> int:
    """The periods without a row, in held-out rows that follow all the fitted ones."""
    plan = study.plan
    if held.periods is None or plan.time is None or plan.step is None or held.span[0] <= study.spread(plan.time).high:
        return 0
    times = held.periods.times
    periods = np.unique(plan.periods(Frame(np.arange(len(times)), {plan.time.name: times})))
    return int(np.ptp(periods)) + 1 - len(periods)


def _error(held: Holdout, study: Study, rows: str) -> str:
    is_chance = coverage_p(held, study.config.confidence) >= 0.05
    chance = ", which on so few rows is no sign of a fault" if is_chance else ", which is too few: they are too narrow"
    has_ratio = np.isfinite(held.median_ratio) and (numbers(study.scale.base, held.listed) > 0).all()
    return sentences(
        f"On {rows}, which the fit never saw, the typical error is {phrases.amount(study, held.rmse)}.",
        f"The {level(study.config.confidence)} intervals hold {percent(held.coverage)} of the actual values"
        f"{chance if held.coverage < study.config.confidence - 0.05 else ''}.",
        f"The median prediction is {percent(held.median_ratio)} of the actual {phrases.own_response(study)}."
        if has_ratio
        else None,
    )


def _total(total: Total, study: Study, rows: str) -> str:
    precision = (total.upper - total.lower) / 4
    actual, predicted, gap, low, high = (
        supported(own, precision) for own in (total.actual, total.predicted, total.difference, total.lower, total.upper)
    )
    side = "below" if total.difference < 0 else "above"
    has_share = total.predicted > 10 * precision
    share = (
        f", or {fixed(100 * abs(total.difference) / total.predicted, 1)}% {side} the prediction" if has_share else ""
    )
    return sentences(
        f"Over {rows}, {phrases.own_response(study)} totals {phrases.amount(study, actual, study.scale.base)}, "
        f"against {predicted} predicted.",
        f"The difference is {phrases.amount(study, gap)} ({level(study.config.confidence)} CI {low} to {high}){share}.",
        "That is within chance." if total.lower <= 0 <= total.upper else None,
    )


def _mean_miss(held: Holdout, study: Study, rows: str) -> str:
    """A transformed response has no total, but its shift is still the answer."""
    ends, name, sign = held.mean_miss, study.response.text, ""
    if (factor := study.scale.log_factor) and np.abs(ends).max() * factor < LARGEST_LOG_RATIO:
        ends, name, sign = 100 * np.expm1(ends * factor), phrases.own_response(study), "%"
    gap, low, high = (supported(own, (ends[2] - ends[1]) / 4) + sign for own in ends)
    return sentences(
        f"Over {rows}, {name} differs from its prediction by {gap} on average "
        f"({level(study.config.confidence)} CI {low} to {high}).",
        "That is within chance." if ends[1] <= 0 <= ends[2] else None,
    )


def describe(found: Measures) -> Section:
    study, held = found.study, found.holdout
    if held is None:
        own = list(_breakdowns(found.breakdown, study, "Each row is predicted from a fit to all the others."))
        lead = "The errors by level, on rows left out of the fit." if own else "The config declares no `holdout`."
        return Section("holdout", "Errors by level" if own else TITLE, lead, own)
    blocks: list[Block] = [
        "The fit, the checks and every search saw only the other rows.",
        _scores(held, found),
        *(_periods(held.periods, study) if held.periods else [_rows(held, study)]),
        *_breakdowns(held.breakdown, study, ""),
        *_other_models(held, found),
    ]
    return Section("holdout", TITLE, answer(held, study), blocks)


def _scores(held: Holdout, found: Measures) -> Facts:
    study, expected = found.study, found.declared.error.rmse
    pairs = [
        (
            "Rows scored",
            f"{held.rows:,}" + (f"; {held.unscored:,} more could not be predicted" if held.unscored else ""),
        ),
        ("Root mean squared error", phrases.against(study, held.rmse, expected, " expected from the fitted rows")),
        ("Bias (actual − predicted)", phrases.amount(study, supported(held.bias, held.rmse / 10))),
        ("Mean absolute percentage error", percent(held.mape)),
        ("Median of predicted ÷ actual", fixed(held.median_ratio, 3)),
        (f"Within the {level(study.config.confidence)} intervals", percent(held.coverage)),
        ("Extrapolations", percent(held.extrapolated)),
    ]
    return Facts(pairs)


def _periods(periods: Periods, study: Study) -> Iterator[Block]:
    assert study.plan.time is not None
    share, misses = level(study.config.confidence), periods.actual - periods.predicted
    running, reach = np.cumsum(misses), periods.running_reach
    precision = float(np.median(periods.reach)) / 4
    columns = [periods.actual, periods.predicted, misses, misses - periods.reach, misses + periods.reach]
    rows: list[list[Cell]] = [
        [time_axis.period(study, time), *(cells.supported(value, precision) for value in values)]
        for time, *values in zip(periods.times, *columns, running, running - reach, running + reach, strict=True)
    ]
    heads = ["Period", "Actual", "Predicted", "Difference", "from", "to", "Running total", "from", "to"]
    caption = (
        f"Actual and predicted {_titled(study)} in each held-out period. The difference is actual − predicted. "
        f"Each {share} interval allows for new errors and for the fit's own: over m rows whose terms sum to s, "
        "the variance is mσ² + s′Vs, where V is the coefficients' covariance."
        + ("" if isinstance(study.config.errors, str) else " The first part is widened for dependent errors.")
    )
    yield Table("holdout", caption, heads, rows, SHOWN_ROWS)
    if len(rows) > 1:
        times = time_axis.drawn(study, periods.times)
        layers: list[Layer] = [Band(times, running - reach, running + reach), Rule("y", 0), Line(times, running)]
        panel = Panel(
            "", time_axis.axis(study, study.plan.time), Axis(f"Running difference in {_titled(study)}"), layers
        )
        yield Figure(f"The running total of actual − predicted, with its {share} interval.", [panel], columns=1)


def _titled(study: Study) -> str:
    return phrases.titled(study, study.scale.base, phrases.own_response(study))


def _rows(held: Holdout, study: Study) -> Table:
    frame, time = held.listed.take(np.arange(min(len(held.listed), LISTED_ROWS))), study.plan.time
    forecast, actual = study.forecaster(study.fit).predict(frame), numbers(study.scale.base, frame)
    ends = np.transpose([actual, forecast.fit, actual - forecast.fit, forecast.lower, forecast.upper])
    times = [[time_axis.period(study, own)] for own in numbers(time, frame)] if time else [[]] * len(frame)
    rows: list[list[Cell]] = [
        [name, *when, *(cells.supported(value, (own[4] - own[3]) / 8) for value in own)]
        for name, when, own in zip(study.row_names(frame), times, ends, strict=True)
    ]
    caption = sentences(
        f"Actual and predicted {_titled(study)} in the held-out rows, "
        f"with the {level(study.config.confidence)} interval of each prediction.",
        "Turned back from the modelled scale, each is a median, so no total is given." if study.scale.steps else None,
        f"The first {len(frame):,} are listed." if len(frame) < held.rows else None,
    )
    heads = ["Row", *(["Period"] if time else []), "Actual", "Predicted", "Difference", "Interval: from", "to"]
    return Table("holdout", caption, heads, rows, SHOWN_ROWS // 3 if len(rows) > SHOWN_ROWS else None)


def against_actual(held: Holdout, study: Study) -> Figure:
    predicted = study.forecaster(study.fit).predict(held.listed).fit[:500]
    actual, name = numbers(study.scale.base, held.listed)[:500], phrases.own_response(study)
    ends = np.array([np.nanmin(actual), np.nanmax(actual)])
    panel = Panel(
        "", Axis(f"Predicted {name}"), Axis(f"Actual {name}"), [Line(ends, ends, "guide"), Points(predicted, actual)]
    )
    caption = f"Actual against predicted, in {count(len(actual), 'held-out row')}. A point on the line has no error."
    return Figure(caption, [panel], columns=1)


def _breakdowns(breakdowns: Sequence[Breakdown], study: Study, method: str) -> Iterator[Table]:
    heads = ["Rows", "Error", "Bias", "MAPE", "Median ratio", "Covered"]
    for place, own in enumerate(breakdowns, 1):
        rows: list[list[Cell]] = [
            [
                row.name,
                cells.whole(row.rows),
                cells.number(row.rmse),
                cells.supported(row.bias, row.rmse / 10),
                cells.percent(row.mape),
                cells.fixed(row.median_ratio, 3),
                cells.percent(row.coverage),
            ]
            for row in own.levels
        ]
        caption = sentences(
            f"Errors in {phrases.own_response(study)} by {own.name}. Bias is actual − predicted, and the ratio is "
            "predicted ÷ actual.",
            method,
            "From a seeded sample of a million rows." if own.is_sampled else None,
        )
        yield Table(f"breakdown-{place}", caption, [own.name, *heads], rows, SHOWN_ROWS)


def _other_models(held: Holdout, found: Measures) -> list[Block]:
    others = [model for model in found.models if model is not found.declared and id(model) in held.errors]
    rows: list[list[Cell]] = [["Declared model", cells.number(held.rmse)]]
    rows += [[model.name, cells.number(held.errors[id(model)])] for model in others]
    caption = (
        "Every model that was tried, scored on the held-out rows. These rows played no part in choosing among them."
    )
    return [Heading("Other models"), Table("holdout-models", caption, ["Model", "Error"], rows)] if others else []
