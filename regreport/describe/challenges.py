"""Each challenge and how the conclusions came out of it: one table, one figure, and the robustness values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from regreport import cells
from regreport.describe import absorbed, phrases
from regreport.describe.transforms import new_forms
from regreport.document import (
    Axis,
    Block,
    Cell,
    Figure,
    Heading,
    Intervals,
    Layer,
    Number,
    Panel,
    Rule,
    Section,
    Status,
    Table,
)
from regreport.judge import outcomes
from regreport.judge.story import tails_explain_rows
from regreport.measures import Measures
from regreport.model.conclusions import Estimate
from regreport.model.sandwich import errors_name
from regreport.wording import capitalised, count, level, listing, percent, sentences

TITLE = "Challenges"
TABLED = 3
PLOTTED = 4
SHOWN_ROWS = 10
# Each challenge's name, what it says when it finds nothing, and why it may not be tried.
_WORDS = {
    "rows": ("High-breakdown fit", "No group of rows stands apart", "Too few rows or values, or too many columns"),
    "influence": ("Single rows", "No row that stands out decides a conclusion", "Too few rows"),
    "tails": ("Heavy-tailed errors", "Refitted with t errors", "Too few rows or values, or too many columns"),
    "column": ("Unused columns", "None adds clearly to the model", "The table has none to try"),
    "clusters": ("Shared labels", "No label's rows have alike errors", "No unused label has 10 levels or more"),
    "slopes": ("Slopes that differ", "No pair interacts clearly", "No pair to try"),
    "scale": ("Another scale", "No power fits clearly better", "Too few rows, or no intercept"),
    "curve": ("Other curves", "No spline or hinge fits clearly better", "No term to bend, or too few rows"),
    "spread": ("Weights", "No weights fit clearly better", "Weights are declared, or nothing positive could give them"),
    "trend": ("A trend", "A trend adds nothing clear", "The model has one, or too few rows"),
    "season": ("The season", "Seasonal terms add nothing clear", "The model has them, or too few seasons"),
    "differences": ("Changes between periods", "Refitted", "Not a single series in levels, or too few periods"),
    "errors": ("Robust errors", "Refitted", ""),
    "response": ("Kind of response", "No count, proportion or bound", ""),
}


@dataclass(frozen=True)
class Challenge:
    name: str
    status: outcomes.Status
    reason: str
    coefficients: Sequence[Estimate]  # the declared ones, if it found nothing to refit


def worded_challenge(outcome: outcomes.Outcome, found: Measures) -> Challenge:
    name, nothing, obstacle = _WORDS[outcome.key]
    if outcome.status == "not tried":
        reason = found.study.fit.obstacle or absorbed.obstacle(outcome.key, found.study) or obstacle
        return Challenge(name, outcome.status, capitalised(reason), [])
    return Challenge(
        name, outcome.status, _what_was_found(outcome, found) or nothing, outcome.estimates or found.challenges.declared
    )


def _what_was_found(outcome: outcomes.Outcome, found: Measures) -> str | None:
    own, finding, study = found.challenges, outcome.finding, found.study
    match outcome.key:
        case "rows" if own.group and not finding:
            return (
                "Heavy tails explain the far rows" if tails_explain_rows(own) else "Some far rows change no conclusion"
            )
        case "rows" if own.group:
            return f"Without {count(own.group.count, 'row')}"
        case "influence" if finding and finding.code == "outlier":
            return (
                f"Without {count(found.influence.outliers, 'outlier')}"
                if outcome.estimates
                else "The fit hardly notices its outliers"
            )
        case "influence" if finding:
            return f"Without {phrases.rows(study, finding.rows or [str(finding.subject)])}"
        case "column" if own.omitted:
            return own.omitted.trial.proposal.name
        case "clusters" if own.clustering:
            return f"Clustered by {own.clustering.column}"
        case "scale" if finding and own.candidate:
            return f"With {new_forms(own.candidate.swaps)}"
        case "slopes" | "curve" if finding:
            return f"With {finding.subject}"
        case "trend" if finding and own.trend:
            return f"With {own.trend.term}"
        case "season" if finding and own.season:
            return f"With {own.season.term}"
        case "spread" if finding:
            return f"Weighted by {finding.subject}"
        case "errors" if remedy := found.checks.correlated or found.checks.uneven:
            return f"With {errors_name(remedy.errors, remedy.fit)}"
        case "response" if finding:
            return "No line suits this response" if outcome.status == "changed" else "A small count"
    return None


def describe(results: Sequence[outcomes.Outcome], found: Measures) -> Section:
    if found.study.fit.obstacle:
        return Section("challenges", TITLE, f"No challenge can be tried: {found.study.fit.obstacle}.")
    challenges = [worded_challenge(outcome, found) for outcome in results]
    places = _most_telling(results, found)
    blocks: list[Block] = [
        _table(challenges, results, places[:TABLED], found),
        *_figure(challenges, results, places[:PLOTTED], found),
    ]
    return Section("challenges", TITLE, _lead(challenges), [*blocks, *_robustness(places, found)])


def answer_figure(results: Sequence[outcomes.Outcome], found: Measures) -> Figure | None:
    """For page one: the two most telling effects."""
    challenges = [worded_challenge(outcome, found) for outcome in results]
    return next(iter(_figure(challenges, results, _most_telling(results, found)[:2], found)), None)


def _lead(challenges: Sequence[Challenge]) -> str:
    tried = [own for own in challenges if own.status != "not tried"]
    if changed := [own.name.lower() for own in tried if own.status == "changed"]:
        return (
            f"Of {count(len(tried), 'challenge')}, the model does not withstand {len(changed)}: {listing(changed, 8)}."
        )
    return f"The model withstands every challenge that could be tried: {len(tried)} of {len(challenges)}."


def _most_telling(results: Sequence[outcomes.Outcome], found: Measures) -> list[int]:
    """The conclusions' places: first those that some challenge changed, then the clearest."""
    changed = {change.name for own in results if own.finding for change in own.finding.changes}
    declared = found.challenges.declared
    return sorted(
        range(len(declared)), key=lambda at: (declared[at].name not in changed, np.nan_to_num(declared[at].p, nan=1))
    )


def _table(
    challenges: Sequence[Challenge], results: Sequence[outcomes.Outcome], places: list[int], found: Measures
) -> Table:
    declared, alpha = found.challenges.declared, found.study.alpha

    def effects(estimates: Sequence[Estimate]) -> list[Cell]:
        if not estimates:
            return [Number(None, "")] * len(places)
        return [
            replace(cells.supported(estimates[at].estimate, declared[at].std_error), strong=estimates[at].p < alpha)
            for at in places
        ]

    rows: list[list[Cell]] = [["Declared model", "", "", *effects(declared)]]
    rows += [
        [own.name, Status(own.status), own.reason, *effects(result.estimates)]
        for own, result in zip(challenges, results, strict=True)
    ]
    caption = sentences(
        "Each challenge, and the effects in its refit. Significant ones are bold." if places else "Each challenge.",
        "Under another form or scale, an effect is that of a step between the quartiles, in the declared units."
        if places and any(own.estimates and own.key in ("scale", "curve", "slopes") for own in results)
        else None,
        f"Of {len(declared):,} conclusions, all were tested and {len(places)} are shown."
        if len(declared) > len(places)
        else None,
        f"The searches use a seeded sample of {len(found.study.sample):,} rows." if found.study.is_sampled else None,
    )
    return Table("challenges", caption, ["Challenge", "Result", "Found", *(declared[at].name for at in places)], rows)


def _figure(
    challenges: Sequence[Challenge], results: Sequence[outcomes.Outcome], places: list[int], found: Measures
) -> list[Figure]:
    refits = {"Declared model": found.challenges.declared}
    refits |= {
        own.name: list(result.estimates) for own, result in zip(challenges, results, strict=True) if result.estimates
    }
    if len(refits) < 2 or not places:
        return []

    def panel(at: int) -> Panel:
        ends = np.array([(own[at].estimate, own[at].lower, own[at].upper) for own in refits.values()])
        layers: list[Layer] = [Rule("x", 0), Intervals(*ends.T)]
        return Panel(found.challenges.declared[at].name, Axis("Effect"), Axis(names=list(refits)), layers)

    share = level(found.study.config.confidence)
    caption = f"Each effect under the declared model and under each refit, with {share} intervals."
    return [Figure(caption, [panel(at) for at in places], columns=min(len(places), 2))]


def _robustness(places: list[int], found: Measures) -> list[Block]:
    values, study = found.challenges.robustness, found.study
    clear = [values[at] for at in places if values and found.challenges.declared[at].p < study.alpha]
    if not clear:
        return []
    lead = (
        f"To bring the effect of {clear[0].name} to zero, a confounder that the table lacks would have to explain "
        f"{percent(clear[0].to_zero)} of the variance that is left in both it and the response."
    )
    caption = sentences(
        "Robustness values (Cinelli and Hazlett 2020), with classical errors. They inform, and decide nothing.",
    )
    rows: list[list[Cell]] = [
        [own.name, cells.percent(own.to_zero), cells.percent(own.to_insignificance)] for own in clear
    ]
    heads = ["Effect", "To bring it to zero", "To lose its significance"]
    return [Heading("Unmeasured confounders"), lead, Table("robustness", caption, heads, rows, SHOWN_ROWS)]
