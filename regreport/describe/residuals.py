"""The residual plots, and the table of unusual rows."""

from collections.abc import Sequence

import numpy as np

from regreport import cells
from regreport.describe import phrases, time_axis
from regreport.design.evaluate import numbers
from regreport.diagnostics.check import WARN_P, Check
from regreport.diagnostics.influence import SERIOUS_COOKS, TAIL_ROWS, Influence, Row, rows_at
from regreport.diagnostics.plotted import Plotted, standing_out
from regreport.document import Axis, Block, Cell, Figure, Line, Panel, Rule, Section, Table
from regreport.model.fit import NO_LEVERAGE, Fit
from regreport.model.study import Study
from regreport.stats.arrays import Floats
from regreport.stats.distributions import normal_quantiles
from regreport.wording import count, listing, number, sentences

TITLE = "Residuals and influence"
SHOWN_ROWS = 12
MOST_SHOWN = 40
MOST_NAMED = 3


def describe(influence: Influence, checks: dict[str, Check], study: Study, plotted: Plotted) -> Section:
    if study.fit.obstacle:
        return Section("residuals", TITLE, f"There are no residuals to examine: {study.fit.obstacle}.")
    if not study.fit.has_leverage:
        lead = f"Outliers and influence are not assessed: they need each row's leverage, and {NO_LEVERAGE}."
        caption = sentences("The dashed curve is a robust smoother.", plotted.note)
        panel = residual_panel("Residuals against fitted values", study.fit, plotted)
        return Section("residuals", TITLE, lead, [Figure(caption, [panel], columns=1)])
    blocks: list[Block] = [_figure(checks, study, plotted)]
    return Section("residuals", TITLE, _lead(influence, study), blocks)


def _lead(influence: Influence, study: Study) -> str:
    outliers = (
        count(influence.outliers, "row is an outlier", "rows are outliers")
        if influence.outliers
        else "No row is an outlier"
    )
    pulls = (row for row in influence.rows if np.isfinite(row.cooks_d))
    pull = next(
        (
            f"The largest Cook's distance is {number(row.cooks_d, 2)}, for {phrases.called(study, row.id)}."
            for row in pulls
        ),
        None,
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
        points = plotted.points(time_axis.drawn(study, numbers(time, plotted.frame)), rows.e, far)
        panels.append(
            Panel("Residuals over time", time_axis.axis(study, time), Axis("Residual"), [Rule("y", 0), points])
        )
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
    if fit.design.factors:  # Cook's distance then follows only the slopes' part of the leverage
        guides = []
    points = plotted.points(rows.leverage, rows.standardized, standing_out(rows.cooks, 4 / fit.n, MOST_NAMED))
    return Panel(
        "Leverage and influence", Axis("Leverage"), Axis("Standardised residual"), [Rule("y", 0), *guides, points]
    )


def unusual_rows(influence: Influence, named: Sequence[str], study: Study, plotted: Plotted) -> Section:
    """With every row that a finding or a plot names."""
    if study.fit.obstacle or not study.fit.has_leverage:
        return Section("residuals", "", "")
    rows = list(influence.rows)
    for frame in (plotted.frame, study.sample):
        if lacking := set(named) - {row.id for row in rows}:
            places = {name: at for at, name in enumerate(study.row_names(frame)) if name in lacking}
            rows += (
                rows_at(frame.take(np.array(list(places.values()), int)), range(len(places)), study) if places else []
            )
    return Section("residuals", "", "", [_table(rows, set(named), study)])


def _table(rows: Sequence[Row], named: set[str], study: Study) -> Table:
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
        rows,
        key=lambda row: (
            not row.bonferroni_p < WARN_P and not row.cooks_d > SERIOUS_COOKS,
            row.id not in named,
            row.leverage == 1,
        ),
    )
    heads = ["Row", "Actual", "Fitted", "Studentized", "Leverage", "Cook's", "DFFITS", "DFBETAS", "in"]
    caption = "The most unusual rows. DFBETAS is the largest shift that a row gives a coefficient, in standard errors."
    if study.fit.design.factors:
        caption += " Leverage includes the absorbed effects; Cook's distance is that of the listed coefficients alone."
    if study.scale.steps:
        caption += (
            f" Actual and fitted are {phrases.own_response(study)}; the rest is on the scale of {study.response.text}."
        )
    shown = max([SHOWN_ROWS, *(at + 1 for at, row in enumerate(ordered) if row.id in named)])
    return Table("unusual-rows", caption, heads, [line(row) for row in ordered], min(shown, MOST_SHOWN), of_rows=True)
