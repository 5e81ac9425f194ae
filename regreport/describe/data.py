"""The data before any model: where the rows went, each column, and each pair."""

import numpy as np

from regreport import cells
from regreport.describe import absorbed, phrases
from regreport.design.evaluate import numbers
from regreport.design.survey import DROP_REASONS
from regreport.design.syntax import Node
from regreport.diagnostics.overview import Data, Marginal
from regreport.diagnostics.plotted import Plotted
from regreport.document import Block, Cell, Facts, Number, ScatterMatrix, Section, Table
from regreport.model.study import Study
from regreport.published import NamedMatrix
from regreport.wording import count, fixed, listing, sentences, supported

MOST_SCATTERED = 6
MOST_CORRELATED = 11
SHOWN_ROWS = 40


def describe(data: Data, correlation: NamedMatrix, marginal: list[Marginal], study: Study, plotted: Plotted) -> Section:
    alone = {row.term: row.r_squared for row in marginal}
    blocks: list[Block] = [
        Facts([("How it was read", sentences(*data.notes, _skipped(data)) or "As it stands.")]),
        _numbers(alone, study),
        *_categories(alone, study),
    ]
    blocks += _pairs(correlation, study, plotted)
    return Section("data", "Data", _lead(data, study), blocks)


def _lead(data: Data, study: Study) -> str:
    if data.rows_used == data.rows_read:
        return f"All {data.rows_read:,} rows of {data.source} are used."
    gaps = listing(f"{name} ({rows:,})" for name, rows in sorted(data.missing.items(), key=lambda pair: -pair[1]))
    return sentences(
        f"Of {data.rows_read:,} rows in {data.source}, {data.rows_used:,} are used.",
        f"Left out of the fit: {losses(data, study)}.",
        f"Values are missing in {gaps}." if gaps else None,
    )


def losses(data: Data, study: Study, most: int = len(DROP_REASONS)) -> str:
    """Empty if there are none, or more kinds than `most`."""
    where = "the window or the filter" if study.config.window else "the filter"
    kinds = [f"{rows:,} {DROP_REASONS[why]}".replace("`where`", where) for why, rows in data.dropped.items() if rows]
    return listing(kinds, most) if len(kinds) <= most else ""


def _skipped(data: Data) -> str | None:
    lines = listing(count(lines, kind) for kind, lines in data.skipped_lines.items())
    return f"Not read as data: {lines}." if lines else None


def _numbers(alone: dict[str, float], study: Study) -> Table:
    formula = study.plan.declared
    columns = [coded.term for coded in study.fit.design.terms if coded.is_number and len(coded.term.factors) == 1]
    mains = [formula.response, *columns]
    nodes = {term.node: term.text for term in mains} | {
        node: node.name for node in (study.scale.base, *formula.variables()) if node.is_variable
    }

    def line(node: Node, name: str) -> list[Cell]:
        spread = study.spread(node)
        values = (spread.low, study.quartiles(node)[1], spread.high)
        places = [Number(value, phrases.value(study, node, value)) for value in values]
        mean = (
            Number(spread.mean, phrases.value(study, node, spread.mean))
            if study.plan.kind(node) == "date"
            else Number(spread.mean, phrases.as_year(study, node, supported(spread.mean, spread.sd / 10)))
        )
        title = phrases.titled(study, node, name)
        return [
            name if title == name else f"{name}: {title}" if phrases.label(study, node, name) != name else title,
            mean,
            cells.number(spread.sd),
            *places,
            cells.fixed(alone.get(name, np.nan), 3),
        ]

    rows = [line(node, name) for node, name in nodes.items() if not study.is_category(node)]
    sampled = f" (medians from a seeded sample of {len(study.sample):,} rows)" if study.is_sampled else ""
    caption = f"The response and the numeric predictors{sampled}. R² alone is that of a model with no other term."
    caption = sentences(caption, absorbed.taken_out(study, "It is"))
    return Table(
        "numeric-columns",
        caption,
        ["Column", "Mean", "SD", "Minimum", "Median", "Maximum", "R² alone"],
        rows,
        SHOWN_ROWS,
    )


def _categories(alone: dict[str, float], study: Study) -> list[Block]:
    rows: list[list[Cell]] = [
        [
            phrases.label(study, node),
            cells.whole(len(levels := study.survey.counts[node.name])),
            listing((f"{level} ({total:,})" for level, total in levels.items()), 12),
            cells.fixed(alone.get(node.name, np.nan), 3),
        ]
        for node in study.plan.declared.variables()
        if study.is_category(node)
    ]
    heads = ["Category", "Levels", "Rows in each", "R² alone"]
    return (
        [Table("categories", "The categories, each with its reference level first.", heads, rows, SHOWN_ROWS)]
        if rows
        else []
    )


def _pairs(correlation: NamedMatrix, study: Study, plotted: Plotted) -> list[Block]:
    response, *others = correlation
    ranked = sorted(
        (name for name in others if np.isfinite(correlation[response][name])),
        key=lambda name: -abs(correlation[response][name]),
    )
    if not ranked:
        return []

    def strongest(most: int) -> list[str]:
        return [response, *(name for name in others if name in ranked[: most - 1])]

    def limited(shown: list[str]) -> str | None:
        return (
            f"Of {len(others):,} numeric terms, the {len(shown) - 1} most correlated with it are shown."
            if len(shown) <= len(ranked)
            else None
        )

    nodes = {term.text: term.node for term in (study.response, *study.plan.declared.predictors)}
    drawn, listed = strongest(MOST_SCATTERED), strongest(MOST_CORRELATED)
    values = np.column_stack([numbers(nodes[name], plotted.frame) for name in drawn])
    if (design := study.fit.design).factors:
        places = {response: -1} | {coded.term.text: coded.columns.start for coded in design.terms}
        values = design.matrix(plotted.frame)[:, [places[name] for name in drawn]]
    caption = sentences(
        f"Of the numeric terms, {ranked[0]} is the most closely correlated with the response, {response} (r = "
        f"{fixed(correlation[response][ranked[0]], 2)}).",
        absorbed.taken_out(study, "All are"),
        limited(drawn),
        plotted.note,
    )
    rows: list[list[Cell]] = [
        [
            name,
            *(
                cells.fixed(r := correlation[name][other], strong=abs(r) >= 0.8) if place <= at else Number(None, "")
                for place, other in enumerate(listed[:-1])
            ),
        ]
        for at, name in enumerate(listed[1:])
    ]
    about = sentences(
        f"{'Weighted c' if study.plan.weights else 'C'}orrelations of {response} and the terms; "
        "those of 0.8 or more are bold.",
        absorbed.taken_out(study, "They are"),
        limited(listed),
    )
    table = [Table("correlations", about, ["Term", *listed[:-1]], rows)] if len(ranked) > 1 else []
    return [ScatterMatrix(caption, drawn, values, plotted.ids), *table]
