"""The residual plots, the table of unusual rows, and the findings about them."""

from collections.abc import Iterator, Sequence

import msgspec
import numpy as np

from regreport import cells
from regreport.config.write import to_yaml
from regreport.design.evaluate import numbers
from regreport.diagnostics.assumptions import VARIANCE, symptoms_gone
from regreport.diagnostics.check import FINDING_P, WARN_P, Check
from regreport.diagnostics.influence import SERIOUS_COOKS, TAIL_ROWS, Deletion, Influence, Row
from regreport.diagnostics.plotted import Plotted, standing_out
from regreport.document import Axis, Block, Cell, Figure, Finding, Line, Panel, Rule, Section, Severity, Table
from regreport.model.fit import Fit
from regreport.model.study import Study
from regreport.stats.arrays import Floats
from regreport.stats.distributions import normal_quantiles
from regreport.wording import count, listing, number, p_clause, percent, sentences

TITLE = "Residuals and influence"
SHOWN_ROWS = 12
MOST_NAMED = 3
SERIOUS_FALL = 0.1  # in the residual standard error


def describe(influence: Influence, checks: dict[str, Check], study: Study, plotted: Plotted) -> Section:
    if study.fit.obstacle:
        return Section("residuals", TITLE, f"There are no residuals to examine: {study.fit.obstacle}.")
    findings = [
        *_outliers(influence, checks, study),
        *_influential(influence, study),
        *_full_leverage(influence, study),
    ]
    blocks: list[Block] = [_figure(checks, study, plotted), _table(influence, study)]
    return Section("residuals", TITLE, _lead(influence, study), blocks, findings)


def _lead(influence: Influence, study: Study) -> str:
    outliers = (
        count(influence.outliers, "row is an outlier", "rows are outliers")
        if influence.outliers
        else "No row is an outlier"
    )
    pulls = (row for row in influence.rows if np.isfinite(row.cooks_d))
    pull = next(
        (f"The largest Cook's distance is {number(row.cooks_d, 2)}, for {study.called(row.id)}." for row in pulls), None
    )
    return sentences(f"{outliers}, allowing for the {study.fit.n:,} rows tested.", pull)


def residual_panel(title: str, fit: Fit, plotted: Plotted) -> Panel:
    rows = fit.on(plotted.frame)
    points = plotted.points(rows.fitted, rows.e, standing_out(np.abs(rows.studentized), 2))
    axes = (
        Axis(f"Fitted {fit.design.formula.response.text}"),
        Axis("Weighted residual" if fit.design.weights else "Residual"),
    )
    return Panel(title, *axes, [Rule("y", 0), points, *plotted.smooth(rows.fitted, rows.e)])


def _figure(checks: dict[str, Check], study: Study, plotted: Plotted) -> Figure:
    rows = study.fit.on(plotted.frame)
    far = standing_out(np.abs(rows.studentized), 2)
    spread, expected = np.sqrt(np.abs(rows.standardized)), normal_quantiles(_positions(rows.studentized, study))
    ends = np.array([-9.0, 9.0])
    quartiles = (
        np.nanquantile(study.fit.on(study.sample).studentized, [0.25, 0.75]) if study.fit.df > 1 else ends * np.nan
    )
    through_quartiles = quartiles.mean() + ends * np.ptp(quartiles) / np.ptp(normal_quantiles(np.array([0.25, 0.75])))
    panels = [
        residual_panel("Residuals against fitted values", study.fit, plotted),
        Panel(
            "Normal Q-Q",
            Axis("Normal quantile"),
            Axis("Studentized residual"),
            [Line(ends, through_quartiles, "guide"), plotted.points(expected, rows.studentized, far)],
        ),
        Panel(
            "Scale and location",
            Axis(f"Fitted {study.response.text}"),
            Axis("√|standardised residual|"),
            [plotted.points(rows.fitted, spread, far), *plotted.smooth(rows.fitted, spread)],
        ),
        _leverage_panel(study.fit, plotted),
    ]
    if time := study.plan.time:
        points = plotted.points(numbers(time, plotted.frame), rows.e, far)
        panels.append(Panel("Residuals over time", Axis(study.titled(time)), Axis("Residual"), [Rule("y", 0), points]))
    seen = {"reset": "a bend", "breusch_pagan": "an uneven spread", "anderson_darling": "tails unlike a normal's"}
    signs = [sign for name, sign in seen.items() if checks[name].status in ("warn", "fail")]
    shows = (
        f"The residuals show {listing(signs)}."
        if signs
        else "The tests find no bend, uneven spread or odd tails in the residuals."
    )
    return Figure(sentences(shows, "Dashed curves are robust smoothers.", plotted.note), panels)


def _positions(values: Floats, study: Study) -> Floats:
    """Each plotted value's share of all rows below it: exact in the tails, and from the sample between."""
    n, known = study.fit.n, np.isfinite(values)
    ranks = np.argsort(np.argsort(values)) + 0.5
    if len(values) == n:
        return np.where(known, ranks / known.sum(), np.nan)
    sample = np.sort(study.fit.on(study.sample).studentized)
    between = np.clip((np.searchsorted(sample, values) + 0.5) / len(sample), TAIL_ROWS / n, 1 - TAIL_ROWS / n)
    from_top = known.sum() - ranks
    return np.where(
        known, np.select([ranks < TAIL_ROWS, from_top < TAIL_ROWS], [ranks / n, 1 - from_top / n], between), np.nan
    )


def _leverage_panel(fit: Fit, plotted: Plotted) -> Panel:
    rows = fit.on(plotted.frame)
    leverage = np.linspace(0, min(1.1 * rows.leverage.max(), 1), 41)[1:]
    contour = np.sqrt(len(fit.kept) * (1 - leverage) / leverage / 2)
    guides = [Line(leverage, contour, "guide", "Cook's 0.5"), Line(leverage, -contour, "guide")]
    points = plotted.points(rows.leverage, rows.standardized, standing_out(rows.cooks, 4 / fit.n, MOST_NAMED))
    return Panel(
        "Leverage and influence", Axis("Leverage"), Axis("Standardised residual"), [Rule("y", 0), *guides, points]
    )


def _table(influence: Influence, study: Study) -> Table:
    def line(row: Row) -> list[Cell]:
        name, shift = next(iter(row.dfbetas.items()), ("", np.nan))
        return [
            row.id,
            cells.short(row.actual),
            cells.number(row.fitted, 4),
            cells.fixed(row.studentized, strong=row.bonferroni_p < WARN_P),
            cells.number(row.leverage, 2),
            cells.number(row.cooks_d, 2, strong=row.cooks_d > SERIOUS_COOKS),
            cells.fixed(row.dffits),
            cells.fixed(shift),
            name,
        ]

    ordered = sorted(
        influence.rows,
        key=lambda row: (not row.bonferroni_p < WARN_P and not row.cooks_d > SERIOUS_COOKS, row.leverage == 1),
    )
    heads = ["Row", "Actual", "Fitted", "Studentized", "Leverage", "Cook's", "DFFITS", "DFBETAS", "in"]
    caption = "The most unusual rows. DFBETAS is the largest shift that a row gives a coefficient, in standard errors."
    if study.scale.steps:
        caption += f" Actual and fitted are {study.own_response}; the rest is on the scale of {study.response.text}."
    return Table("unusual-rows", caption, heads, [line(row) for row in ordered], SHOWN_ROWS)


def _gap(row: Row, study: Study) -> str:
    gap = row.actual - row.fitted
    if np.isnan(gap):
        return "it lies far from what the model predicts"
    subject = f"its {study.own_response} is" if study.scale.steps else "it lies"
    return f"{subject} {study.amount(abs(gap))} {'above' if gap > 0 else 'below'} what the model predicts"


def _without(deletion: Deletion, them: str, checks: dict[str, Check], study: Study) -> str:
    fall = 1 - deletion.sigma / study.fit.sigma
    effects = [str(change) for change in (deletion.changes or deletion.slips)[:1]] or [
        "the coefficients tell the same story"
    ]
    effects += [f"the residual standard error falls by {percent(fall)}"] if fall >= SERIOUS_FALL else []
    hidden = next(
        (check for check in deletion.checks if check.test is VARIANCE and not checks[check.name].is_finding), None
    )
    return sentences(
        f"Without {them}, {(', and ' if deletion.slips else ', but ').join(effects)}.",
        f"The other rows then show an uneven spread ({p_clause(hidden.p)})." if hidden and hidden.is_finding else None,
    )


def _exclusion(rows: Sequence[Row], study: Study) -> str:
    added = [{"id": row.id, "reason": "Give the reason"} for row in rows]
    return to_yaml({"exclude": [*msgspec.to_builtins(study.config.exclude), *added]})


def _symptoms(deletion: Deletion, checks: dict[str, Check]) -> list[tuple[str, None]]:
    """What goes away without the outliers, or at least stops failing."""
    lasting = [check for check in deletion.checks if check.status == "fail" or checks[check.name].status != "fail"]
    return [(code, None) for code in ("non_normality", *symptoms_gone(lasting))]


def _outliers(influence: Influence, checks: dict[str, Check], study: Study) -> Iterator[Finding]:
    rows = sorted((row for row in influence.rows if row.bonferroni_p < WARN_P), key=lambda row: -abs(row.studentized))
    deletion = next((deletion for deletion in influence.deletions if not deletion.ids), None)
    matters = deletion is not None and bool(deletion.changes or deletion.sigma <= (1 - SERIOUS_FALL) * study.fit.sigma)
    them = "it" if influence.outliers == 1 else f"the {influence.outliers:,} outliers"
    consequence = _without(deletion, them, checks, study) if deletion else "Among so many rows, the fit hardly notices."
    cured = _symptoms(deletion, checks) if deletion and matters else []

    def severity(row: Row) -> Severity:
        return "serious" if matters and row.bonferroni_p < FINDING_P else "caution" if deletion else "note"

    # A row that a waiver names keeps a finding of its own, for the waiver to meet.
    waived = {waiver.subject for waiver in study.config.accept if waiver.finding == "outlier"}
    rest = [row for row in rows if row.id not in waived]
    if (many := influence.outliers - len(rows) + len(rest)) > MOST_NAMED and rest:
        named = listing(study.called(row.id) for row in rest[:MOST_NAMED])
        message = f"{many:,} rows lie far from the model, most of all {named}. {consequence}"
        action = "Check those records. If they are right, the errors have heavy tails or a predictor is missing."
        yield Finding("outlier", severity(rest[0]), None, message, action, weight=8, explains=tuple(cured))
        rows = [row for row in rows if row.id in waived]
    for row in rows:
        message = sentences(
            f"Check {study.called(row.id)}: {_gap(row, study)}.", consequence if row is rows[0] else None
        )
        action = "If the record is wrong, correct it, or exclude it with the reason."
        explains = (("influence", row.id), *cured)
        yield Finding(
            "outlier", severity(row), row.id, message, action, _exclusion([row], study), weight=8, explains=explains
        )


def _influential(influence: Influence, study: Study) -> Iterator[Finding]:
    changing = [deletion for deletion in influence.deletions if deletion.ids and deletion.changes]
    singles = [deletion for deletion in changing if len(deletion.ids) == 1]
    for pair in () if singles else changing:
        message = f"Without both {listing(map(study.called, pair.ids))}, {pair.changes[0]}."
        action = "Check those records. If they are right, state the result both ways."
        yield Finding("influence", "caution", pair.ids[0], message, action, weight=7)
    for deletion in singles:
        row = next(row for row in influence.rows if row.id == deletion.ids[0])
        # A far-out row that agrees with the others only adds precision, unless it carries the slope alone.
        disagrees = abs(row.studentized) > 2.5 or row.leverage > 0.9
        severity: Severity = "serious" if row.cooks_d > SERIOUS_COOKS and disagrees else "caution"
        message = f"Without {study.called(row.id)}, {deletion.changes[0]}."
        action = "Check the record. If it is right, collect more rows like it, or state the result both ways."
        yield Finding("influence", severity, row.id, message, action, weight=7)


def _full_leverage(influence: Influence, study: Study) -> Iterator[Finding]:
    for row in [row for row in influence.rows if row.carries][:MOST_NAMED]:
        message = f"The slope of {listing(row.carries, 3)} rests on {study.called(row.id)} alone (leverage 1)."
        action = "Check the record, and collect more rows like it. Without it there is no estimate."
        yield Finding("leverage", "serious", row.id, message, action, weight=7)
    if alone := [row.id for row in influence.rows if row.leverage == 1 and not row.carries]:
        each, it = ("", "it") if len(alone) == 1 else ("each of ", "them")
        message = (
            f"The model passes exactly through {each}{listing(map(study.called, alone), 4)} (leverage 1): "
            f"a coefficient rests on that row alone, and nothing can check {it}."
        )
        yield Finding(
            "leverage",
            "caution",
            alone[0] if len(alone) == 1 else None,
            message,
            "Collect more such rows, or merge a rare level with another.",
            weight=2,
        )
