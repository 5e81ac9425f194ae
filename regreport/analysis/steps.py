"""The steps of an analysis, in order. A new diagnostic needs a field, a line in `measure` and one in `describe`."""

from dataclasses import dataclass, replace

from regreport.advice import (
    box_cox,
    comparison,
    merging,
    remedies,
    ridge,
    ridge_section,
    selection,
    transforms,
    transforms_section,
)
from regreport.advice.comparison import Entrant
from regreport.analysis.prepare import Prepared
from regreport.config.write import to_yaml
from regreport.data.frame import Frame
from regreport.data.scan import named
from regreport.diagnostics import (
    checks,
    collinearity,
    collinearity_section,
    influence,
    influence_section,
    origin,
    overview,
    partial,
    quality,
    suitability,
)
from regreport.diagnostics.check import Check
from regreport.diagnostics.plotted import choose_plotted, outermost
from regreport.document import Finding, Section
from regreport.model import coefficients, effects, effects_section, hypotheses, predictions
from regreport.model.accuracy import Score
from regreport.model.study import Study, begin_study
from regreport.model.trial import Trial, trial_of
from regreport.monitor.fingerprint import Fingerprint, take_fingerprint
from regreport.monitor.frozen import score_frozen
from regreport.monitor.snapshot import Snapshot


@dataclass(frozen=True)
class Measures:
    study: Study
    data: overview.Data
    correlation: dict[str, dict[str, float]]
    marginal: list[overview.Marginal]
    quality: list[Finding]
    origin: list[Finding]
    model: coefficients.Model
    effects: list[effects.Effect]
    hypotheses: list[hypotheses.Hypothesis]
    predictions: list[predictions.Prediction]
    checks: checks.Checks
    collinearity: collinearity.Collinearity
    remedies: remedies.Remedies
    added_variable: list[partial.AddedVariable]
    component_residual: list[partial.Curvature]
    influence: influence.Influence
    outermost: Frame
    powers: tuple[box_cox.BoxCox | None, box_cox.InverseResponse | None]
    candidate: transforms.Candidate | None
    selection: selection.Selection | None
    merging: merging.Merging | None
    ridge: ridge.Ridge
    models: list[Trial]
    frozen: Score | None
    fingerprint: Fingerprint

    @property
    def every_check(self) -> dict[str, Check]:
        return {**self.checks.by_name, "outlier": self.influence.extremes.check}

    @property
    def transforms(self) -> transforms.Transforms:
        return transforms.conclude(self.powers, self.candidate, self.model.left_out, self.every_check)


async def measure(prepared: Prepared, baseline: Snapshot | None) -> Measures:
    """What is awaited together shares its passes over the rows."""
    study = await begin_study(prepared.plan, prepared.survey, prepared.design)
    protected = selection.protected_terms(study, prepared.claims)
    overlap = collinearity.measure(study, protected)
    scanned = await named(
        quality=quality.findings(study),
        origin=origin.findings(study),
        model=coefficients.measure(study),
        predictions=predictions.measure(prepared.new_rows, study),
        checks=checks.measure(study),
        remedies=remedies.measure(overlap, study),
        component_residual=partial.curvatures(study.fit),
        influence=influence.measure(study),
        outermost=outermost(study),
        powers=box_cox.measure(study),
        candidate=transforms.find_candidate(study),
        selection=selection.measure(study, protected),
        merging=merging.measure(study),
        ridge=ridge.measure(study),
        models=comparison.challengers(study),
        fingerprint=take_fingerprint(study),
        frozen=score_frozen(baseline.state if baseline else None, study),
    )
    return Measures(
        study=study,
        data=overview.account(study, prepared.rows.table.reading),
        correlation=overview.correlations(study.fit),
        marginal=overview.marginals(study.fit),
        effects=effects.measure(study),
        hypotheses=hypotheses.measure(prepared.claims, study),
        collinearity=overlap,
        added_variable=partial.added_variables(study.fit),
        **scanned,
    )


async def compare(found: Measures) -> comparison.Comparison:
    study, transformed = found.study, found.transforms.evidence
    entrants = [
        Entrant(trial_of(study, comparison.DECLARED, study.fit, found.model.left_out)),
        *map(Entrant, found.models),
    ]
    if transformed:
        entrants.append(
            Entrant(transformed.trial, searched=True, mends=bool(transforms.mended(transformed, found.every_check)))
        )
    searched = [found.selection and found.selection.reduced, found.remedies.dropped]
    entrants += [Entrant(trial, searched=True) for trial in searched if trial]
    # Levels merged by their outcomes score well by construction.
    if merged := found.merging and found.merging.merged:
        entrants.append(Entrant(merged, searched=True, eligible=False))
    shrunk = replace(found.ridge.trial, yaml=to_yaml({"ridge": {"lambda": float(f"{found.ridge.lambda_:.4g}")}}))
    # With no overlap to cure, ridge wins only by muting a model that has some other fault.
    is_tuned, overlaps = study.config.ridge.penalty is None, bool(found.remedies.dependency or study.fit.aliased)
    entrants.append(Entrant(shrunk, is_tuned, found.ridge.lambda_, eligible=overlaps or not is_tuned))
    return await comparison.measure(entrants, study)


def describe(found: Measures, compared: comparison.Comparison) -> list[Section]:
    """Sections with one key are joined later."""
    study, error = found.study, found.model.left_out
    plotted = choose_plotted(study, found.outermost, found.influence.extremes.frame)
    return [
        overview.describe(found.data, found.correlation, found.marginal, study, plotted),
        Section("data", "", "", findings=found.quality),
        coefficients.describe(found.model, study),
        Section("model", "", "", findings=[*suitability.findings(found.model, found.marginal, study), *found.origin]),
        effects_section.describe(found.effects, study),
        hypotheses.describe(found.hypotheses, study),
        predictions.describe(found.predictions, study),
        checks.describe(found.checks, found.influence.extremes.check, study),
        collinearity_section.describe(found.collinearity, found.model, study),
        remedies.describe(found.remedies, found.collinearity, found.ridge, error, study),
        partial.describe(found.added_variable, found.component_residual, study, plotted),
        influence_section.describe(found.influence, found.every_check, study, plotted),
        transforms_section.describe(found.transforms, error, found.every_check, study, plotted),
        selection.describe(found.selection, error, study),
        merging.describe(found.merging, error, study),
        ridge_section.describe(found.ridge, error, study),
        comparison.describe(compared, found.influence.has_wild_row, study),
    ]
