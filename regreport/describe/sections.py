"""The report's sections, in order."""

import datetime
from collections.abc import Sequence
from dataclasses import replace

from regreport.describe import (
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
from regreport.document import Finding, Section
from regreport.judge.judgement import Judgement
from regreport.measures import Measures


def sections_of(found: Measures, judged: Judgement, findings: Sequence[Finding], as_of: datetime.date) -> list[Section]:
    study, plotted, error = found.study, found.plotted, found.declared.error
    parts = [
        finding_list.describe(findings),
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
        decisions.describe([decisions.worded_gate(gate) for gate in judged.gates], findings, study, as_of),
    ]
    # A study that declares no time, or holds nothing out, has no such section.
    return [own for own in _joined(parts, findings) if own.key not in ("time", "holdout") or own.blocks or own.findings]


def _joined(parts: Sequence[Section], findings: Sequence[Finding]) -> list[Section]:
    """Parts with one key make one section, under the title and lead of the first."""
    joined: dict[str, Section] = {}
    for part in parts:
        first = joined.get(part.key, replace(part, blocks=()))
        own = [finding for finding in findings if finding.section == part.key]
        joined[part.key] = replace(first, blocks=[*first.blocks, *part.blocks], findings=own)
    return list(joined.values())
