"""The overview of a run with `by`, in words, tables and figures."""

import numpy as np

from regreport import cells
from regreport.document import (
    Axis,
    Block,
    Cell,
    Figure,
    Intervals,
    Link,
    Panel,
    Section,
    Status,
    Summary,
    Table,
)
from regreport.render.formats import FORMATS
from regreport.run.overview import Difference, FittedGroup, Overview, RefusedGroup
from regreport.wording import count, level, listing, sentences

PLOTTED_COEFFICIENTS = 6
PLOTTED_GROUPS = 60
DIFFERS_P = 0.01
DOUBTFUL_P = 0.05


def summary(overview: Overview, loses_rows: bool) -> Summary:
    groups, data = overview.groups, overview.data
    troubles = {"failed": "A gate is broken for", "review": "Review is needed for", None: "No model can be fitted for"}
    named = {words: [group.name for group in groups if group.verdict == key] for key, words in troubles.items()}
    named |= {"Gone since the last run:": overview.gone_groups, "New since the last run:": overview.new_groups}
    reason = sentences(
        "No group's model has a serious finding that is open." if overview.verdict == "sound" else None,
        *(f"{words} {listing(names)}." for words, names in named.items() if names),
        _ungrouped(overview),
        "With those, too many rows are dropped (max_dropped)." if loses_rows else None,
    )
    figures = [
        ("groups fitted", f"{len(overview.fitted):,} of {len(groups):,}"),
        ("rows used", f"{data.rows_used:,} of {data.rows_read:,}"),
    ]
    return Summary(overview.verdict, reason, figures, [_lead(overview.differences)])


def describe(overview: Overview, confidence: float) -> list[Section]:
    lead = f"Each value of {overview.by} has a report of its own."
    return [
        Section("groups", "The groups", lead, [_groups_table(overview)]),
        Section("coefficients", "Coefficients compared", _lead(overview.differences), _compared(overview, confidence)),
    ]


def _ungrouped(overview: Overview) -> str | None:
    rows = overview.data.rows_without_group
    return f"{count(rows, 'row has', 'rows have')} no {overview.by}, and so no group." if rows else None


def _lead(differences: list[Difference]) -> str:
    if differing := [row.name for row in differences if row.p < DIFFERS_P]:
        return f"The groups differ in the coefficient of {listing(differing)}."
    if doubtful := [row.name for row in differences if row.p < DOUBTFUL_P]:
        return f"The groups may differ in the coefficient of {listing(doubtful)} (p < {DOUBTFUL_P})."
    tested = any(np.isfinite(row.p) for row in differences)
    return "No coefficient differs clearly between the groups." if tested else "No coefficient can be compared."


def _groups_table(overview: Overview) -> Table:
    heads = ["Group", "Verdict", "Rows", "R²", "Error"]
    if len(overview.fitted) < len(overview.groups):
        heads.append("Why not")
    rows = [_line(group)[: len(heads)] for group in overview.groups]
    return Table("groups", "Each group's verdict, fit and leave-one-out error.", heads, rows)


def _line(group: FittedGroup | RefusedGroup) -> list[Cell]:
    if isinstance(group, RefusedGroup):
        blank = cells.number(np.nan)
        return [group.name, Status("not assessed"), cells.whole(0), blank, blank, group.refusal]
    r_squared, error = (np.nan if value is None else value for value in (group.r_squared, group.loo_rmse))
    link = Link(group.name, f"{group.folder}/{FORMATS['html'].file_name}")
    facts = [cells.whole(group.rows_used), cells.r_squared(r_squared), cells.number(error)]
    return [link, Status(group.verdict), *facts, ""]


def _compared(overview: Overview, confidence: float) -> list[Block]:
    ranked = sorted(overview.differences, key=lambda row: -row.q)
    if not ranked:
        return []
    rows: list[list[Cell]] = [
        [
            row.name,
            cells.whole(row.groups),
            *map(cells.number, (row.lowest, row.pooled, row.highest)),
            cells.p_value(row.p, DIFFERS_P),
        ]
        for row in ranked
    ]
    heads = ["Coefficient", "Groups", "Lowest", "Pooled", "Highest", "p"]
    table = Table("differences", "Cochran's Q test that a coefficient is the same in every group.", heads, rows, 40)
    first = f" The first {PLOTTED_GROUPS} groups are shown." if len(overview.groups) > PLOTTED_GROUPS else ""
    caption = f"The coefficients that vary most, by group, with {level(confidence)} intervals.{first}"
    panels = [_panel(row.name, overview.fitted[:PLOTTED_GROUPS]) for row in ranked[:PLOTTED_COEFFICIENTS]]
    return [table, Figure(caption, panels)]


def _panel(name: str, groups: list[FittedGroup]) -> Panel:
    rows = (next((row for row in group.coefficients if row.name == name), None) for group in groups)
    ends = np.array([(row.estimate, row.lower, row.upper) if row else (None, None, None) for row in rows], float)
    return Panel(name, Axis("Coefficient"), Axis(names=[group.name for group in groups]), [Intervals(*ends.T)])
