"""Every measurement of a study. What is added to `jobs` shares its passes over the rows."""

from dataclasses import dataclass, replace

from regreport.advice import box_cox, merging, remedies, ridge, selection
from regreport.challenges.run import Challenges, challenge
from regreport.data.scan import Jobs
from regreport.data.table import Reading
from regreport.design.readings import Readings
from regreport.diagnostics import checks, collinearity, influence, overview, partial, quality, suitability
from regreport.diagnostics.check import Check
from regreport.diagnostics.plotted import Plotted, choose_plotted, outermost
from regreport.model import calibration, coefficients, effects, holdout, hypotheses, predictions
from regreport.model.alternatives import Alternative, Proposal, evaluate
from regreport.model.breakdown import Breakdown, left_out_by_level
from regreport.model.calibration import Calibration
from regreport.model.conclusions import conclusions_of
from regreport.model.holdout import Holdout
from regreport.model.scoring import Score
from regreport.model.study import Study
from regreport.model.users_models import users_models_of
from regreport.monitor.fingerprint import Fingerprint, take_fingerprint
from regreport.monitor.frozen import score_frozen
from regreport.monitor.snapshot import Snapshot
from regreport.published import NamedMatrix


@dataclass(frozen=True)
class Measures:
    study: Study
    data: overview.Data
    correlation: NamedMatrix
    marginal: list[overview.Marginal]
    quality: quality.Quality
    intercept: suitability.Intercept | None
    declared: Alternative
    model: coefficients.Model
    effects: list[effects.Effect]
    hypotheses: list[hypotheses.Hypothesis]
    predictions: list[predictions.Prediction]
    calibration: Calibration | None
    checks: checks.Checks
    collinearity: collinearity.Collinearity
    remedies: remedies.Remedies
    added_variable: list[partial.AddedVariable]
    component_residual: list[partial.Curvature]
    influence: influence.Influence
    plotted: Plotted
    powers: tuple[box_cox.BoxCox | None, box_cox.InverseResponse | None]
    challenges: Challenges
    selection: selection.Selection | None
    merging: merging.Merging | None
    ridge: ridge.Ridge
    models: list[Alternative]
    frozen: Score | None
    fingerprint: Fingerprint
    breakdown: list[Breakdown]
    holdout: Holdout | None = None  # measured last, on other rows

    @property
    def every_check(self) -> dict[str, Check]:
        return {**self.checks.by_name, "outlier": self.influence.extremes.check}

    @property
    def alternatives(self) -> list[Alternative]:
        """Every model that was fitted and scored on all the rows; the declared one first."""
        challenged = (trial.model for kind, trial in self.challenges.trials.items() if kind != "column")
        smaller = (
            self.selection and self.selection.reduced,
            self.remedies.dropped,
            self.merging and self.merging.merged,
        )
        return [model for model in (self.declared, *self.models, *challenged, *smaller, self.ridge.trial) if model]


async def with_holdout(found: Measures) -> Measures:
    """Runs on the held-out rows."""
    scored = await holdout.measure(found.study, found.alternatives)
    return replace(found, holdout=scored, breakdown=scored.breakdown)


async def measure(study: Study, reading: Reading, baseline: Snapshot | None, to_solve: Readings | None) -> Measures:
    main_effects = effects.measure(study)
    conclusions = conclusions_of(study, main_effects)
    protected = selection.protected_terms(study)
    overlap = collinearity.measure(study, protected)
    jobs = Jobs()
    declared = jobs.add(evaluate(study, Proposal("Declared", "declared")))
    users_models = jobs.add(users_models_of(study))
    data_quality = jobs.add(quality.measure(study))
    intercept = jobs.add(suitability.missing_intercept(conclusions))
    predicted = jobs.add(predictions.measure(study))
    calibrated = jobs.add(calibration.measure(study, to_solve))
    checked = jobs.add(checks.measure(conclusions))
    remedied = jobs.add(remedies.measure(overlap, study))
    curvatures = jobs.add(partial.curvatures(study.fit))
    unusual = jobs.add(influence.measure(conclusions))
    outer = jobs.add(outermost(study))
    powers = jobs.add(box_cox.measure(study))
    challenges = jobs.add(challenge(conclusions))
    selected = jobs.add(selection.measure(study, protected))
    merged = jobs.add(merging.measure(study))
    shrunk = jobs.add(ridge.measure(study))
    frozen = jobs.add(score_frozen(baseline.state if baseline else None, study))
    fingerprint = jobs.add(take_fingerprint(study))
    by_level = jobs.add(left_out_by_level(study))
    await jobs.run()
    return Measures(
        study=study,
        data=overview.account(study, reading),
        correlation=overview.correlations(study.fit),
        marginal=overview.marginals(study.fit),
        quality=data_quality(),
        intercept=intercept(),
        declared=declared(),
        model=coefficients.measure(study, declared().left_out),
        effects=main_effects,
        hypotheses=hypotheses.measure(study.claims, study),
        predictions=predicted(),
        calibration=calibrated(),
        checks=checked(),
        collinearity=overlap,
        remedies=remedied(),
        added_variable=partial.added_variables(study.fit),
        component_residual=curvatures(),
        influence=unusual(),
        plotted=choose_plotted(study, outer(), unusual().extremes.frame),
        powers=powers(),
        challenges=challenges(),
        selection=selected(),
        merging=merged(),
        ridge=shrunk(),
        models=users_models(),
        frozen=frozen(),
        fingerprint=fingerprint(),
        breakdown=by_level(),
    )
