"""Added-variable and component+residual plots."""

import numpy as np

from regreport import cells
from regreport.describe import phrases, time_axis
from regreport.design.evaluate import labels_of, numbers
from regreport.design.matrix import CodedTerm
from regreport.diagnostics.partial import (
    BEND_P,
    AddedVariable,
    Curvature,
    added_variable_points,
)
from regreport.diagnostics.plotted import Plotted, standing_out
from regreport.document import Axis, Block, Boxes, Cell, Figure, Layer, Line, Panel, Section, Table
from regreport.model.fit import Fit
from regreport.model.study import Study
from regreport.wording import fixed, listing, p_clause, sentences, supported

TITLE = "Each predictor"
MOST_PLOTS = 24  # added-variable plots; past this, only those that matter most
WIDE_PLOTS = 12
MOST_LEVELS = 40
SHOWN_ROWS = 60


def component_panel(title: str, fit: Fit, coded: CodedTerm, study: Study, plotted: Plotted) -> Panel:
    rows, column = fit.on(plotted.frame), coded.columns.start
    x = numbers(coded.term.node, plotted.frame)
    partial = rows.raw + fit.beta[column] * (x - fit.means[column])
    ends = np.array([x.min(), x.max()])
    layers: list[Layer] = [
        Line(ends, fit.beta[column] * (ends - fit.means[column])),
        plotted.points(x, partial, standing_out(np.abs(rows.studentized), 2.5)),
        *plotted.smooth(x, partial),
    ]
    return Panel(title, time_axis.axis(study, coded.term.node, coded.term.text), Axis("Component + residual"), layers)


def describe(added: list[AddedVariable], bends: list[Curvature], study: Study, plotted: Plotted) -> Section:
    if study.fit.overfull or not study.fit.df:
        return Section("predictors", TITLE, f"There is nothing to plot: {study.fit.obstacle}.")
    by_term = {bend.term: bend for bend in bends}
    shown = _worth_plotting(added, by_term, study.fit)
    guide = sentences(
        "An added-variable plot shows a column and the response with the other terms taken out of both: its slope is "
        "the coefficient. A component+residual plot shows the shape of a term: "
        "its dashed curve should follow the line.",
        "The absorbed effects count among the other terms." if study.fit.design.factors else None,
        plotted.note,
    )
    blocks: list[Block] = [
        guide,
        *(_figure(coded, columns, added, by_term, study, plotted) for coded, columns in shown),
    ]
    if (drawn := sum(len(columns) for _, columns in shown)) < len(study.fit.slopes):
        blocks.append(
            f"Of {len(study.fit.slopes):,} coefficients, the {drawn} with the strongest relation or bend are plotted."
        )
        blocks.append(_table(added, by_term))
    bent = [bend.term for bend in bends if bend.bends]
    lead = f"The relation bends for {listing(bent)}." if bent else "No term shows a clear bend."
    return Section("predictors", TITLE, lead if bends else "The terms are categories, so none can bend.", blocks)


def _worth_plotting(
    added: list[AddedVariable], bends: dict[str, Curvature], fit: Fit
) -> list[tuple[CodedTerm, list[int]]]:
    def interest(column: int) -> float:
        bend = bends.get(fit.design.names[column])
        return 1 + bend.share if bend and bend.bends else abs(added[column - 1].partial_correlation)

    chosen = set(fit.slopes)
    if len(chosen) > MOST_PLOTS:
        # Each term's best column comes first, so that one large category cannot take every place.
        ranked = [sorted(fit.kept_of(coded), key=interest, reverse=True)[:5] for coded in fit.design.terms]
        order = sorted((place, -interest(column), column) for columns in ranked for place, column in enumerate(columns))
        chosen = {column for _, _, column in order[:WIDE_PLOTS]}
    pairs = ((coded, [column for column in coded.columns if column in chosen]) for coded in fit.design.terms)
    return [(coded, columns) for coded, columns in pairs if columns]


def _figure(
    coded: CodedTerm,
    columns: list[int],
    added: list[AddedVariable],
    bends: dict[str, Curvature],
    study: Study,
    plotted: Plotted,
) -> Figure:
    fit, label = study.fit, phrases.term_label(study, coded.term)
    panels = [_added_panel(column, study, plotted) for column in columns]
    best = max(columns, key=lambda column: abs(added[column - 1].partial_correlation))
    slope = (
        f"slope {supported(fit.beta[best], fit.std_errors[best])}, "
        f"partial correlation {fixed(added[best - 1].partial_correlation, 2)}"
    )
    if not coded.is_number:
        panels += [_box_panel(coded, study)] if coded.is_category else []
        caption = f"For {label}, the strongest contrast is {fit.design.names[best]} ({slope})."
        return Figure(caption, panels, columns=2 if len(panels) in (1, 2, 4) else 3)
    bend, shape = bends[coded.term.text], None
    if np.isfinite(bend.curvature_p):
        way = "upwards" if bend.curvature_t > 0 else "downwards"
        verdict = (
            f"It bends {way}" if bend.bends else "A slight bend" if bend.curvature_p < 0.05 else "No sign of a bend"
        )
        shape = f"{verdict} ({p_clause(bend.curvature_p)})."
    panels.append(component_panel("Component + residual", fit, coded, study, plotted))
    return Figure(sentences(f"For {label}: {slope}.", shape), panels)


def _added_panel(column: int, study: Study, plotted: Plotted) -> Panel:
    fit = study.fit
    x, y = added_variable_points(fit, plotted.frame, column)
    ends = np.array([x.min(), x.max()])
    pull = x * x * (fit.inverse[column] @ fit.inverse[column])
    named = [*standing_out(np.abs(fit.on(plotted.frame).studentized), 2.5), *standing_out(pull, 6 / fit.n, 1)]
    axes = Axis(f"{fit.design.names[column]} | others"), Axis(f"{study.response.text} | others")
    return Panel("Added variable", *axes, [Line(ends, fit.beta[column] * ends), plotted.points(x, y, named)])


def _box_panel(coded: CodedTerm, study: Study) -> Panel:
    fit, name = study.fit, coded.term.node.name
    rows, labels, columns = fit.on(study.sample), labels_of(coded.term.node, study.sample), list(coded.columns)
    partial = rows.raw + (rows.x[:, columns] - fit.means[columns]) @ fit.beta[columns]
    present = labels.counts()
    levels = [level for level in fit.design.levels[name] if level in present][:MOST_LEVELS]
    places = labels.places_in(levels)
    summaries = np.array([np.quantile(partial[places == at], [0, 0.25, 0.5, 0.75, 1]) for at in range(len(levels))])
    title = phrases.label(study, coded.term.node) + (
        f" (first {MOST_LEVELS} levels)" if len(present) > MOST_LEVELS else ""
    )
    return Panel("Component + residual", Axis(title, names=levels), Axis("Component + residual"), [Boxes(summaries)])


def _table(added: list[AddedVariable], bends: dict[str, Curvature]) -> Table:
    untested = Curvature("", np.nan, np.nan, np.nan)
    rows: list[list[Cell]] = [
        [
            row.name,
            cells.number(row.slope),
            cells.fixed(row.partial_correlation),
            cells.fixed(bends.get(row.name, untested).curvature_t),
            cells.p_value(bends.get(row.name, untested).curvature_p, BEND_P),
        ]
        for row in sorted(added, key=lambda row: -np.nan_to_num(abs(row.partial_correlation)))
    ]
    heads = ["Coefficient", "Slope", "Partial correlation", "Curvature t", "p"]
    return Table(
        "partial-relations", "Each coefficient given the others, the strongest first.", heads, rows, SHOWN_ROWS
    )
