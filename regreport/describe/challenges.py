"""Each challenge and how the conclusions came out of it: one table, one figure, and the robustness values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from regreport import cells
from regreport.describe import absorbed, phrases
from regreport.describe.effect_units import Stated, stated
from regreport.describe.transforms import new_forms
from regreport.document import (
    Block,
    Cell,
    Figure,
    Heading,
    Number,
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
# What was refitted, where the challenge's result does not say.
_REFITS = {
    "tails": "Far rows count less",
    "trend": "With a trend",
    "season": "With the season",
    "differences": "Changes between periods",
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
    untried = len(challenges) - len(tried)
    return sentences(
        f"The model withstands {count(len(tried), 'challenge')}, and none overturns it.",
        f"Another {untried} could not be tried." if untried else None,
    )


def _changed(results: Sequence[outcomes.Outcome]) -> set[str]:
    return {change.name for own in results if own.finding for change in own.finding.changes}


def _most_telling(results: Sequence[outcomes.Outcome], found: Measures) -> list[int]:
    """The conclusions' places: first those that some challenge changed, then the clearest."""
    changed, declared = _changed(results), found.challenges.declared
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

    has_errors = any(np.isfinite(own.error) for own in results)

    def error(size: float) -> list[Cell]:
        return [cells.number(size) if np.isfinite(size) else Number(None, "")] if has_errors else []

    first: list[Cell] = ["Declared model", "", "", *effects(declared), *error(found.declared.error.rmse)]
    rows = [first] if places or has_errors else []
    rows += [
        [own.name, Status(own.status), own.reason, *effects(result.estimates), *error(result.error)]
        for own, result in zip(challenges, results, strict=True)
    ]
    caption = sentences(
        "Each challenge, and the effects in its refit. Significant ones are bold." if places else "Each challenge.",
        f"The last column is the {phrases.error_name(found.study)}." if has_errors else None,
        "Under another form or scale, an effect is that of a step between the quartiles, in the declared units."
        if places and any(own.estimates and own.key in ("scale", "curve", "slopes") for own in results)
        else None,
        f"Of {len(declared):,} conclusions, all were tested and {len(places)} are shown."
        if len(declared) > len(places)
        else None,
        f"The searches use a seeded sample of {len(found.study.sample):,} rows." if found.study.is_sampled else None,
    )
    heads = ["Challenge", "Result", "Found", *(declared[at].name for at in places), *["Error"] * has_errors]
    return Table("challenges", caption, heads, rows)


def _figure(
    challenges: Sequence[Challenge], results: Sequence[outcomes.Outcome], places: list[int], found: Measures
) -> list[Figure]:
    refits = [(own, result) for own, result in zip(challenges, results, strict=True) if result.estimates]
    if not refits or not places:
        return []
    names = ["Declared model", *(_REFITS.get(result.key, own.reason) for own, result in refits)]
    effects = [_under_refits(at, results, found) for at in places]
    spans = ", and ".join(f"{own.span} for {own.name}" for own in effects[:2])
    caption = (
        f"The declared model and {count(len(refits), 'refit')} put the estimate {spans}. "
        f"The bars are {level(found.study.config.confidence)} intervals; one that crosses 0 shows no clear effect."
    )
    return [Figure(caption, [own.panel(names) for own in effects], columns=min(len(places), 2))]


def _under_refits(at: int, results: Sequence[outcomes.Outcome], found: Measures) -> Stated:
    return stated(at, [found.challenges.declared[at], *(own.estimates[at] for own in results if own.estimates)], found)


def unsettled(results: Sequence[outcomes.Outcome], found: Measures) -> str:
    """For page one: the conclusions that a challenge changed, and how far."""
    changed = _changed([own for own in results if own.status == "changed" and own.estimates])
    places = [at for at in _most_telling(results, found) if found.challenges.declared[at].name in changed]
    effects = [_under_refits(at, results, found) for at in places[:2]]
    return sentences(*(f"The figure for {own.name} is not settled: the refits put it {own.span}." for own in effects))


def _robustness(places: list[int], found: Measures) -> list[Block]:
    values, study = found.challenges.robustness, found.study
    clear = [values[at] for at in places if values and found.challenges.declared[at].p < study.alpha]
    # The analyst sets a calibration's standards, so nothing can confound them.
    if not clear or found.calibration:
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
