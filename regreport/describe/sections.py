"""The report's sections, in order."""

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import replace

from regreport.describe import (
    calibration,
    challenges,
    changes,
    checks,
    collinearity,
    comparison,
    data,
    decisions,
    effects,
    finding_list,
    holdout,
    hypotheses,
    model,
    predictions,
    predictors,
    remedies,
    residuals,
    ridge,
    selection,
    series,
    side_by_side,
    transforms,
)
from regreport.describe.findings.challenges import MOST_NAMED
from regreport.document import Block, Figure, Finding, Points, Section
from regreport.judge.judgement import Judgement
from regreport.measures import Measures


def sections_of(
    found: Measures, judged: Judgement, findings: Sequence[Finding], as_of: datetime.date, on_page_one: Figure | None
) -> list[Section]:
    study, plotted, error = found.study, found.plotted, found.declared.error
    parts = [
        finding_list.describe(findings),
        calibration.describe(found.calibration, study),
        holdout.describe(found),
        data.describe(found.data, found.correlation, found.marginal, study, plotted),
        model.describe(found.model, error, study),
        effects.describe(found.effects, study, plotted),
        hypotheses.describe(found.hypotheses, study),
        predictions.describe(found.predictions, study),
        challenges.describe(judged.outcomes, found),
        checks.describe(found.checks, found.influence.extremes.check, study),
        series.describe(found),
        collinearity.describe(found.collinearity, found.model, study),
        remedies.describe(found.remedies, found.collinearity, found.ridge, error, study),
        predictors.describe(found.added_variable, found.component_residual, study, plotted),
        residuals.describe(found.influence, found.every_check, study, plotted),
        transforms.describe(judged.transforms, error, found.every_check, study, plotted),
        selection.describe(found.selection, study),
        ridge.describe(found.ridge, error, study),
        comparison.describe(comparison.comparison_of(judged.ranking, study), found.influence.has_wild_row, study),
        side_by_side.describe(found),
        changes.describe(judged.since),
        decisions.describe(decisions.worded_gates(judged.gates, study), findings, study, as_of),
    ]
    parts.append(residuals.unusual_rows(found.influence, list(_named_rows(parts, findings)), study, plotted))
    parts = [replace(own, blocks=[each for each in own.blocks if not _repeats(each, on_page_one)]) for own in parts]
    # A study that declares no time, holds nothing out or solves nothing has no such section.
    optional = ("time", "holdout", "calibration")
    return [own for own in _joined(parts, findings) if own.key not in optional or own.blocks or own.findings]


def _repeats(block: Block, shown: Figure | None) -> bool:
    """A figure that findings link to stays in its section."""
    if shown is None or not isinstance(block, Figure) or block.key:
        return False
    return block.caption == shown.caption and len(block.panels) == len(shown.panels)


def _named_rows(parts: Sequence[Section], findings: Sequence[Finding]) -> Iterator[str]:
    yield from (name for finding in findings for name in finding.rows[:MOST_NAMED])
    panels = (panel for part in parts for block in part.blocks if isinstance(block, Figure) for panel in block.panels)
    for layer in (layer for panel in panels for layer in panel.layers if isinstance(layer, Points)):
        yield from (layer.ids[at] for at in layer.named)


def _joined(parts: Sequence[Section], findings: Sequence[Finding]) -> list[Section]:
    """Parts with one key make one section, under the title and lead of the first."""
    joined: dict[str, Section] = {}
    for part in parts:
        first = joined.get(part.key, replace(part, blocks=()))
        own = [finding for finding in findings if finding.section == part.key]
        joined[part.key] = replace(first, blocks=[*first.blocks, *part.blocks], findings=own)
    return list(joined.values())
