"""The sections of the overview of a run with `by`."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from regreport import cells
from regreport.config.schema import Config, DocumentSettings
from regreport.describe.decisions import with_limit
from regreport.document import (
    Axis,
    Block,
    Cell,
    Facts,
    Figure,
    Intervals,
    Link,
    Panel,
    Section,
    SignOff,
    Status,
    Table,
)
from regreport.formats import FORMATS
from regreport.run.overview import Difference, FittedGroup, GroupGate, Overview
from regreport.stats.arrays import or_nan
from regreport.wording import level, listing, number, p_clause, sentences, short

PLOTTED_COEFFICIENTS = 6
PLOTTED_GROUPS = 60
EFFECTS_BESIDE_VERDICT = 2
SHOWN_EFFECTS = 120
CRITERIA_ACROSS = 4
LONGEST_HEAD = 45  # characters; a table may shorten a longer one


class VerdictLine(NamedTuple):
    group: str | Link
    status: Status
    reason: str


def describe(overview: Overview, config: Config) -> list[Section]:
    lead = f"Each value of {overview.by} has a report of its own. The PDF ends with the first page of each."
    compared = [*_differences(overview, config.confidence), *_effects(overview, config.confidence)]
    differences = differences_in_words(overview.differences, config.confidence)
    return [
        Section("groups", "The groups", lead, [_groups_table(overview), *_criteria(overview)]),
        Section("coefficients", "Coefficients compared", differences, compared),
        *_decisions(config.document),
    ]


def verdict_lines(overview: Overview) -> Iterator[VerdictLine]:
    """Every group in order, and then those that are gone."""
    for group in overview.groups:
        if isinstance(group, FittedGroup):
            yield VerdictLine(_link(group), Status(group.verdict), group.reason)
        else:
            yield VerdictLine(group.name, Status("not assessed"), group.refusal)
    yield from (VerdictLine(name, Status("not assessed"), "Gone since the last run.") for name in overview.gone_groups)


def differences_in_words(differences: list[Difference], confidence: float) -> str:
    tested = [row for row in _clearest_first(differences) if np.isfinite(row.p)]
    if not tested:
        return "No coefficient can be compared."
    first, differing = tested[0], [row.name for row in tested if _differs(row, confidence)]
    test = f"Q = {number(first.q)} on {first.groups - 1:,} df, {p_clause(first.p)}"
    if not differing:
        return f"No coefficient differs clearly between the groups. The nearest is that of {first.name} ({test})."
    clearest = f"most clearly {first.name}: " if len(differing) > 1 else ""
    return f"The groups differ in the coefficient of {listing(differing)} ({clearest}{test})."


def _differs(row: Difference, confidence: float) -> bool:
    return bool(row.p < 1 - confidence)


def _clearest_first(differences: list[Difference]) -> list[Difference]:
    return sorted(differences, key=lambda row: (np.nan_to_num(row.p, nan=2), -row.q))


def _link(group: FittedGroup) -> Link:
    return Link(group.name, f"{group.folder}/{FORMATS['html'].file_name}", group.run_id)


def _groups_table(overview: Overview) -> Table:
    effects = overview.effect_names[:EFFECTS_BESIDE_VERDICT]
    facts = {_link(group): _facts(group, effects) for group in overview.fitted}
    blank = [cells.whole(0), *[cells.number(np.nan)] * (2 + len(effects))]
    rows = [
        [group, status, *(facts[group] if isinstance(group, Link) else blank), reason]
        for group, status, reason in verdict_lines(overview)
    ]
    heads = [
        "Group",
        "Verdict",
        "Rows",
        "R²",
        "Leave-one-out error",
        *(f"Effect of {name}" for name in effects),
        "Reason",
    ]
    return Table("groups", "Each group's verdict and fit.", heads, rows)


def _facts(group: FittedGroup, effects: list[str]) -> list[Cell]:
    rows = map(group.effect, effects)
    return [
        cells.whole(group.rows_used),
        cells.r_squared(or_nan(group.r_squared)),
        cells.number(or_nan(group.loo_rmse)),
        *(cells.supported(row.estimate, or_nan(row.std_error)) if row else cells.number(np.nan) for row in rows),
    ]


def _criteria(overview: Overview) -> Iterator[Table]:
    """A few to a table, so that each group keeps to one line."""
    gates = {
        _link(group): {with_limit(gate.name, gate.limit): gate for gate in group.gates} for group in overview.fitted
    }
    criteria = list(dict.fromkeys(criterion for own in gates.values() for criterion in own))
    for start in range(0, len(criteria), CRITERIA_ACROSS):
        part = dict(enumerate(criteria[start : start + CRITERIA_ACROSS], start + 1))
        heads = ["Group", *(head for place, text in part.items() for head in (f"{place}. {text}", f"Result {place}"))]
        rows = [
            [link, *(cell for criterion in part.values() for cell in _judged(own.get(criterion)))]
            for link, own in gates.items()
        ]
        key = "group-criteria" + (f"-{start // CRITERIA_ACROSS + 1}" if start else "")
        in_full = (f"Criterion {place} is {text}." for place, text in part.items() if len(text) > LONGEST_HEAD)
        yield Table(key, sentences("Each group's value and result on each criterion.", *in_full), heads, rows)


def _judged(gate: GroupGate | None) -> list[Cell]:
    return [cells.short(or_nan(gate.value if gate else None)), Status(gate.status if gate else "not assessed")]


def _effects(overview: Overview, confidence: float) -> list[Table]:
    rows: list[list[Cell]] = [
        [
            group.name,
            name,
            *(cells.supported(or_nan(end), or_nan(row.std_error)) for end in (row.estimate, row.lower, row.upper)),
            cells.p_value(or_nan(row.p), 1 - confidence),
        ]
        for name in overview.effect_names
        for group in overview.fitted
        if (row := group.effect(name))
    ]
    heads = ["Group", "Effect", "Estimate", f"Lower {level(confidence)}", f"Upper {level(confidence)}", "p"]
    return [Table("group-effects", "Each group's effects in focus.", heads, rows, SHOWN_EFFECTS)] if rows else []


def _differences(overview: Overview, confidence: float) -> list[Block]:
    ranked = _clearest_first(overview.differences)
    if not ranked:
        return []
    rows: list[list[Cell]] = [
        [
            row.name,
            cells.whole(row.groups),
            *map(cells.number, (row.lowest, row.pooled, row.highest, row.q)),
            cells.p_value(row.p, 1 - confidence),
            "Yes" if _differs(row, confidence) else "Not clearly" if np.isfinite(row.p) else "Not tested",
        ]
        for row in ranked
    ]
    heads = ["Coefficient", "Groups", "Lowest", "Pooled", "Highest", "Q", "p", "Differs"]
    about = f"Cochran's Q test of whether the groups share a coefficient. It differs at p < {short(1 - confidence)}."
    plotted = ranked[:PLOTTED_COEFFICIENTS]
    caption = sentences(
        f"Coefficients by group, with {level(confidence)} intervals.",
        f"The {len(plotted)} with the smallest p are shown." if len(plotted) < len(ranked) else None,
        f"The first {PLOTTED_GROUPS} groups are shown." if len(overview.fitted) > PLOTTED_GROUPS else None,
    )
    panels = [_panel(row.name, overview.fitted[:PLOTTED_GROUPS]) for row in plotted]
    table = Table("differences", about, heads, rows, 40)
    # Page one has the figure of a lone effect.
    return [table] if [row.name for row in ranked] == overview.effect_names[:1] else [table, Figure(caption, panels)]


def _panel(name: str, groups: list[FittedGroup]) -> Panel:
    rows = (next((row for row in group.coefficients if row.name == name), None) for group in groups)
    ends = np.array([(row.estimate, row.lower, row.upper) if row else (None, None, None) for row in rows], float)
    return Panel(name, Axis("Coefficient"), Axis(names=[group.name for group in groups]), [Intervals(*ends.T)])


def _decisions(document: DocumentSettings) -> list[Section]:
    blocks: list[Block] = [Facts([("Limitations", document.limitations)])] if document.limitations else []
    if not document.signoff:
        return [Section("decisions", "Limitations", "They apply to every group.", blocks)] if blocks else []
    lead = "It covers this overview and the report of every group."
    return [Section("decisions", "Sign-off", lead, [*blocks, SignOff(document.signoff)])]
