"""The content of results.json. A field here is a key there."""

from dataclasses import dataclass

from regreport.advice.merging import Merging
from regreport.advice.remedies import Remedies
from regreport.advice.ridge import Ridge
from regreport.advice.selection import Selection
from regreport.challenges.confounding import Robustness
from regreport.describe.challenges import Challenge, worded_challenge
from regreport.describe.comparison import Comparison, comparison_of
from regreport.describe.decisions import Gate, worded_gates
from regreport.diagnostics.check import Check
from regreport.diagnostics.collinearity import Collinearity
from regreport.diagnostics.influence import Influence
from regreport.diagnostics.overview import Data, Marginal
from regreport.diagnostics.partial import AddedVariable, Curvature
from regreport.diagnostics.series import Cointegration, Stationarity
from regreport.document import Finding, Verdict
from regreport.judge.judgement import Judgement
from regreport.judge.transforms import Transforms
from regreport.measures import Measures
from regreport.model.alternatives import Alternative
from regreport.model.breakdown import Breakdown
from regreport.model.calibration import Limits, Solved, Standard
from regreport.model.coefficients import Model
from regreport.model.conclusions import Estimate
from regreport.model.effects import Effect
from regreport.model.holdout import Holdout
from regreport.model.hypotheses import Hypothesis
from regreport.model.predictions import Prediction
from regreport.model.scoring import Score
from regreport.monitor.changes import Changes
from regreport.monitor.fingerprint import Fingerprint
from regreport.monitor.snapshot import Profile, Recipe
from regreport.published import NamedMatrix

FORMAT = 1


@dataclass(frozen=True)
class Results:
    format: int
    verdict: Verdict
    findings: list[Finding]
    data: Data
    model: Model
    hypotheses: list[Hypothesis]
    predictions: list[Prediction]
    solved: list[Solved]
    standards: list[Standard]
    limits: Limits | None
    effects: list[Effect]
    conclusions: list[Estimate]
    challenges: list[Challenge]
    robustness: list[Robustness]
    correlation: NamedMatrix
    marginal: list[Marginal]
    collinearity: Collinearity
    added_variable: list[AddedVariable]
    component_residual: list[Curvature]
    influence: Influence
    transforms: Transforms
    selection: Selection | None
    merging: Merging | None
    remedies: Remedies
    ridge: Ridge
    models: list[Alternative]
    checks: list[Check]
    forecast: Score | None
    holdout: Holdout | None
    breakdown: list[Breakdown]
    stationarity: list[Stationarity]
    cointegration: Cointegration | None
    comparison: Comparison
    recipe: Recipe
    profile: dict[str, Profile]
    fingerprint: Fingerprint
    gates: list[Gate]
    changes: Changes | None


def results_of(found: Measures, judged: Judgement, findings: list[Finding]) -> Results:
    return Results(
        format=FORMAT,
        verdict=judged.verdict,
        findings=findings,
        data=found.data,
        model=found.model,
        hypotheses=found.hypotheses,
        predictions=found.predictions,
        solved=found.calibration.solved if found.calibration else [],
        standards=found.calibration.standards if found.calibration else [],
        limits=found.calibration.limits if found.calibration else None,
        effects=found.effects,
        conclusions=found.challenges.declared,
        challenges=[worded_challenge(outcome, found) for outcome in judged.outcomes],
        robustness=found.challenges.robustness,
        correlation=found.correlation,
        marginal=found.marginal,
        collinearity=found.collinearity,
        added_variable=found.added_variable,
        component_residual=found.component_residual,
        influence=found.influence,
        transforms=judged.transforms,
        selection=found.selection,
        merging=found.merging,
        remedies=found.remedies,
        ridge=found.ridge,
        models=found.models,
        checks=list(found.every_check.values()),
        forecast=found.checks.forecast,
        holdout=found.holdout,
        breakdown=found.breakdown,
        stationarity=found.checks.series.stationarity if found.checks.series else [],
        cointegration=found.checks.series.cointegration if found.checks.series else None,
        comparison=comparison_of(judged.ranking, found.study),
        recipe=judged.state.recipe,
        profile=judged.state.profile,
        fingerprint=found.fingerprint,
        gates=worded_gates(judged.gates, found.study),
        changes=judged.since.changes if judged.since else None,
    )
