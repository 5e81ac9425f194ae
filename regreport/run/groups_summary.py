"""Page one of the overview of a run with `by`: how many groups pass, which do not, and why."""

import numpy as np

from regreport.document import (
    Axis,
    Cell,
    Figure,
    Intervals,
    Layer,
    Line,
    Panel,
    Points,
    Rule,
    Summary,
    Table,
    Values,
)
from regreport.run.groups_section import differences_in_words, verdict_lines
from regreport.run.overview import FittedGroup, Overview
from regreport.wording import count, level, listing, number, percent, sentences, short

LISTED_GROUPS = 8
MOST_NAMED_DOWN = 10
MOST_NAMED_ACROSS = 50  # past this the axis skips names, so the marked points get labels


def reason(overview: Overview, loses_rows: bool) -> str:
    groups = overview.groups
    troubles = {
        "failed": "A declared limit is broken for",
        "review": "Review is needed for",
        None: "No model can be fitted for",
    }
    named = {words: [group.name for group in groups if group.verdict == key] for key, words in troubles.items()}
    named |= {"Gone since the last run:": overview.gone_groups, "New since the last run:": overview.new_groups}
    named["Rows to predict or to solve have no result, because the data has no group"] = overview.unknown_groups
    passing = len(overview.passing)
    return sentences(
        f"{passing:,} of {count(len(groups), 'group')} {'passes' if passing == 1 else 'pass'}.",
        *(f"{words} {listing(names)}." for words, names in named.items() if names),
        _ungrouped(overview),
        "With those, too many rows are dropped (max_dropped)." if loses_rows else None,
    )


def summary(overview: Overview, confidence: float) -> Summary:
    groups, data = overview.groups, overview.data
    passing = f"{len(overview.passing):,} of {len(groups):,}"
    figures = [("groups pass: within every limit, and with no serious finding", passing)]
    judged = [[gate for gate in group.gates if gate.name == "require"] for group in overview.fitted]
    if any(judged):
        meeting = sum(all(gate.status == "pass" for gate in gates) for gates in judged)
        figures.append(("meet every criterion", f"{meeting:,} of {len(groups):,}"))
    figures.append(("rows used", f"{data.rows_used:,} of {data.rows_read:,}"))
    effects = [_range(overview, name) for name in overview.effect_names[:2]]
    # Criteria are the question where there are any, and whether the groups differ is then beside the point.
    effects += [] if any(judged) else [differences_in_words(overview.differences, confidence)]
    if overview.passing:
        usable = listing((group.name for group in overview.passing), 12)
        effects.append(
            sentences(
                f"Report {usable} as passing." if any(judged) else f"The results for {usable} can be used.",
                _margins(overview.passing, confidence),
            )
        )
    if failed := [group.name for group in groups if group.verdict == "failed"]:
        effects.append(f"Report {listing(failed)} as outside the declared limits, and find out why from the data.")
    if doubtful := [group.name for group in groups if group.verdict in ("review", None)]:
        effects.append(f"Do not rely on the results for {listing(doubtful)} until the cause below is settled.")
    tables, figure = _not_passing(overview), _figure(overview, confidence)
    return Summary(overview.verdict, overview.reason, figures, effects, tables=tables, figure=figure)


def _margins(passing: list[FittedGroup], confidence: float) -> str | None:
    if not any(gate.bounds for group in passing for gate in group.gates):
        return None
    interval = f"{level(confidence)} interval"
    if close := [group.name for group in passing if any(gate.is_close for gate in group.gates)]:
        return f"The pass is narrow for {listing(close)}, where the coefficient's {interval} spans a limit."
    return f"Each passes clearly: its coefficient's whole {interval} is within the limits."


def _ungrouped(overview: Overview) -> str | None:
    rows = overview.data.rows_without_group
    if not rows:
        return None
    said = f"{count(rows, 'row has', 'rows have')} no {overview.by}, and so no group."
    if not overview.leaves_many_out:
        return said
    return f"{said} That is {percent(overview.ungrouped_share)} of the rows, so the groups may not stand for the whole."


def _range(overview: Overview, name: str) -> str:
    estimates = [(row.estimate, group.name) for group in overview.fitted if (row := group.effect(name))]
    (low, lowest), (high, highest) = min(estimates), max(estimates)
    if len(estimates) == 1:
        return f"The effect of {name} is {number(low)}, for {lowest}."
    return f"The effect of {name} runs from {number(low)}, for {lowest}, to {number(high)}, for {highest}."


def _not_passing(overview: Overview) -> list[Table]:
    gravity = ["failed", "not assessed", "review"]
    lines = [line for line in verdict_lines(overview) if line.status.word in gravity]
    rows: list[list[Cell]] = [list(line) for line in sorted(lines, key=lambda line: gravity.index(line.status.word))]
    if not rows:
        return []
    heads = ["Group", "Verdict", "Reason"]
    return [Table("groups-not-passing", "The groups that do not pass.", heads, rows, LISTED_GROUPS)]


def _figure(overview: Overview, confidence: float) -> Figure | None:
    """The first effect in focus, or else R², with the groups in its order."""
    ends: list[tuple[float | None, ...]]
    if names := overview.effect_names:
        label = f"Effect of {names[0]}"
        caption = f"The effect of {names[0]} in each group, with {level(confidence)} intervals."
        rows = [group.effect(names[0]) for group in overview.fitted]
        ends = [(row.estimate, row.lower, row.upper) if row else (None, None, None) for row in rows]
    else:
        label, caption = "R²", "R² in each group."
        ends = [(group.r_squared, None, None) for group in overview.fitted]
    values = np.array(ends, float)
    order = [place for place in np.argsort(values[:, 0], kind="stable") if np.isfinite(values[place, 0])]
    groups = [overview.fitted[place] for place in order]
    if not groups:
        return None
    bounds = sorted({at for gate in groups[0].gates for name in names[:1] for at in gate.bounds.get(name, ())})
    median = "The dashed line is the median." if len(groups) > MOST_NAMED_DOWN and not bounds else None
    marks = "Those that do not pass are orange." if any(group.verdict != "sound" for group in groups) else None
    return Figure(sentences(caption, marks, median), [_ranking(groups, values[order], Axis(label), bounds)])


def _ranking(groups: list[FittedGroup], ends: Values, axis: Axis, bounds: list[float]) -> Panel:
    """A few groups are listed down the page. More stand side by side, to take no more of it."""
    (estimates, lower, upper), names = ends.T, [group.name for group in groups]
    is_marked = np.array([group.verdict != "sound" for group in groups])
    places, marked = np.arange(len(groups), dtype=np.float64), np.flatnonzero(is_marked).tolist()
    dots = np.where(is_marked, estimates, np.nan)
    layers: list[Layer] = [Intervals(np.where(is_marked, np.nan, estimates), lower, upper)]
    is_down = len(groups) <= MOST_NAMED_DOWN
    layers += [Rule("x" if is_down else "y", at, f"limit {short(at, 12)}") for at in bounds]
    if is_down:
        return Panel("", axis, Axis(names=names), [*layers, Points(dots, places, named=marked)])
    if not bounds:
        layers.append(Line(np.array([-0.5, len(groups) - 0.5]), np.full(2, np.median(estimates)), "guide"))
    ids = names if len(groups) > MOST_NAMED_ACROSS else []
    return Panel("", Axis(names=names), axis, [*layers, Points(places, dots, ids, marked)])
