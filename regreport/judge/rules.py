"""The table of findings: when each is raised, when it is serious, and what it explains.

A rule reads numbers alone. Its words are in describe/findings/, and docs/methods.md restates its limits.
"""

from dataclasses import replace
from typing import Any, TypeVar

from regreport.challenges.calendar import Added
from regreport.challenges.powers import Candidate
from regreport.challenges.rows import Group, Tails
from regreport.challenges.shapes import Curve
from regreport.challenges.spread import Spread
from regreport.diagnostics.assumptions import MIN_CHECKED_DF
from regreport.diagnostics.check import FINDING_P, Check
from regreport.diagnostics.checks import Remedy
from regreport.diagnostics.dependency import Aliased, aliased_terms
from regreport.diagnostics.influence import SERIOUS_COOKS, Deletion, Row
from regreport.diagnostics.quality import OutOfRange
from regreport.diagnostics.series import Series
from regreport.diagnostics.suitability import MIN_DF, Intercept, Leak, leaks
from regreport.judge import advice_evidence as advice
from regreport.judge import calibration_evidence as calibration
from regreport.judge import challenge_evidence as challenge
from regreport.judge import data_evidence as data
from regreport.judge import model_evidence as model
from regreport.judge import row_evidence as rows
from regreport.judge import time_evidence as time
from regreport.judge.challenge_evidence import Explanation
from regreport.judge.rule import Rule, always
from regreport.measures import Measures
from regreport.model.calibration import Calibration
from regreport.model.offers import Offer
from regreport.model.predictions import Prediction
from regreport.wording import listing

E = TypeVar("E")
RULES: list[Rule[Measures, Any]] = []
On = Rule[Measures, E]

FEW_CLUSTERS = 20
TOO_FEW_CLUSTERS = 5
PERSISTENT = 0.7  # past this lag-1 correlation, Newey-West errors are far too small as well
LARGE_SAMPLE = 100
SERIOUS_FALL = 0.1  # in the residual standard error
_RESIDUAL_SYMPTOMS = ("non_normality", "heteroskedasticity", "nonlinearity", "outlier", "influence")
_SHAPES = ("transform", "interaction", "outlier_group")


def _add(rule: Rule[Measures, E]) -> Rule[Measures, E]:
    RULES.append(rule)
    return rule


def _matters(remedy: Remedy | None) -> bool:
    return remedy is not None and bool(remedy.changes or remedy.widening > 2)


def _outliers_matter(e: rows.Outliers) -> bool:
    return e.deletion is not None and bool(e.deletion.changes or e.sigma_fall >= SERIOUS_FALL)


def _moves_an_estimate(deletion: Deletion) -> bool:
    return any(change.kind in ("sign", "size") for change in deletion.changes)


def _is_ill_suited(e: challenge.Limited) -> bool:
    own = e.response
    return e.kind != "count" or own.share_at_bound >= 0.3 or own.share_impossible >= 0.02 or e.has_uneven_spread


def _overturns(e: Explanation[Any]) -> bool:
    """It changes a conclusion, or shows that the declared form is far from the data."""
    if e.to_predict:
        return bool(e.changes) or e.error_gain >= SERIOUS_FALL or e.narrowing >= SERIOUS_FALL
    return bool(e.changes) or (e.touches_focus and (e.narrowing >= 0.08 or e.missed >= 0.5))


def _explanation(rule: Rule[Measures, Explanation[E]]) -> Rule[Measures, Explanation[E]]:
    return _add(
        replace(
            rule,
            subject=lambda e: e.subject,
            is_explanation=True,
            leads=lambda e: e.leads,
            offers=lambda e: e.offer,
            changes=lambda e: e.changes,
            explains=lambda e: [*e.symptoms, *rule.explains(e)],
        )
    )


# fmt: off
# The data
MISSING_CODE = _add(On[data.Coded](
    "missing_code", 10, "data", data.missing_codes, subject=lambda e: e.found.node.name,
    serious=always,
    offers=lambda e: Offer({"where": e.where}), rows=lambda e: e.found.ids,
    explains=lambda e: [(code, row) for row in e.found.ids for code in ("outlier", "influence")],
    may_explain=(*_RESIDUAL_SYMPTOMS, *_SHAPES, "response_kind"),
))
OUT_OF_RANGE = _add(On[OutOfRange](
    "out_of_range", 9, "data", lambda found: found.quality.out_of_range, subject=lambda e: e.node.name,
))
DUPLICATE_ID = _add(On[data.Repeats](
    "duplicate_id", 4, "data", data.repeated_ids, subject=lambda e: e.found.node.name,
    note=lambda e: e.is_expected,
))
LEVEL_CASE = _add(On[data.Spellings](
    "level_case", 9, "data", data.spellings, subject=lambda e: e.column,
    when=lambda e: e.groups,
))
LOST_LEVEL = _add(On[data.LostLevels](
    "lost_level", 3, "data", data.lost_levels, subject=lambda e: e.column,
    when=lambda e: e.levels,
))
ABSENT_LEVEL = _add(On[data.AbsentLevel](
    "absent_level", 9, "data", data.absent_levels, subject=lambda e: e.column,
    note=lambda e: e.in_group,
))
MISSING_ROWS = _add(On[data.Losses](
    "missing_rows", 4, "data", data.losses, subject=lambda e: e.worst_column,
    when=lambda e: e.share > 0.1,
    serious=lambda e: e.share > 1 / 3,
    offers=lambda e: e.offer,
))
LEFT_OUT = _add(On[data.LeftOut](
    "left_out", 0, "data", data.left_out, subject=lambda e: e.column,
    note=always,
))

# The model as a whole
BINARY_RESPONSE = _add(On[model.Overall](
    "binary_response", 10, "model", model.overall, subject=lambda e: e.response,
    when=lambda e: e.response_values == 2,
    serious=always,
    explains=lambda _: [("non_normality", None)],
    may_explain=(*_RESIDUAL_SYMPTOMS, *_SHAPES),
))
LIMITED_RESPONSE = _add(On[challenge.Limited](
    "response_kind", 10, "challenges", challenge.limited_response, subject=lambda e: e.kind,
    when=_is_ill_suited,
    serious=lambda e: not e.is_allowed_for,
    explains=lambda _: [("non_normality", None)],
    may_explain=(*_RESIDUAL_SYMPTOMS, *_SHAPES),
))
SMALL_COUNTS = _add(On[challenge.Limited](
    "response_kind", 3, "challenges", challenge.limited_response, subject=lambda e: e.kind,
    when=lambda e: not _is_ill_suited(e),
))
LEAKAGE = _add(On[Leak](
    "leakage", 11, "model", lambda found: leaks(found.marginal, found.study), subject=lambda e: e.term.text,
    serious=always,
    may_explain=(*_RESIDUAL_SYMPTOMS, "perfect_fit", *_SHAPES, "omitted_variable"),
))
TOO_FEW_ROWS = _add(On[model.Overall](
    "too_few_rows", 10, "model", model.overall,
    when=lambda e: e.df < MIN_DF,
    serious=lambda e: e.df < MIN_CHECKED_DF,
))
PERFECT_FIT = _add(On[model.Overall](
    "perfect_fit", 10, "model", model.overall,
    when=lambda e: e.df >= MIN_DF and e.is_perfect,
    serious=always,
))
WEAK_MODEL = _add(On[model.Overall](
    "weak_model", 2, "model", model.overall,
    when=lambda e: e.df >= MIN_DF and e.f_p >= e.alpha,
    serious=lambda e: e.to_predict,
))
INTERCEPT = _add(On[Intercept](
    "intercept", 9, "model", lambda found: [found.intercept],
    when=lambda e: e.p < FINDING_P,
    serious=lambda e: e.changes,
    offers=lambda e: Offer(e.settings), changes=lambda e: e.changes,
    may_explain=("nonlinearity",),
))
SIGN = _add(On[model.Sign](
    "sign", 6, "model", lambda found: () if found.study.fit.obstacle else model.signs(found),
    subject=lambda e: e.effect.name,
    when=lambda e: e.is_opposite,
    serious=lambda e: e.is_significant and not e.is_control,
    note=always,
))
EXTRAPOLATION = _add(On[list[Prediction]](
    "extrapolation", 0, "model", model.predictions,
    when=lambda e: any(row.extrapolation for row in e),
))
DEFAULT_WEIGHT = _add(On[model.DefaultWeight](
    "extrapolation", 0, "model", model.default_weight, subject=lambda e: e.term,
    when=lambda e: not e.low <= 1 <= e.high,
))

# Calibration
CURVE_TURNS = _add(On[Calibration](
    "not_monotone", 10, "calibration", lambda found: [found.calibration],
    when=lambda e: e.turns,
    serious=always,
))
STANDARDS_OFF = _add(On[calibration.Recovery](
    "back_calculation", 8, "calibration", calibration.recovery, rows=lambda e: [own.id for own in e.off[:100]],
    when=lambda e: e.off,
    serious=lambda e: e.share > 0.25,
))
OUTSIDE_STANDARDS = _add(On[calibration.Unknowns](
    "extrapolation", 9, "calibration", calibration.unknowns, subject=lambda _: "solve",
    when=lambda e: e.outside,
))
UNSOLVED = _add(On[calibration.Unknowns](
    "unsolved", 9, "calibration", calibration.unknowns,
    when=lambda e: e.unsolved,
))
SCATTERED_READINGS = _add(On[list[str]](
    "replicates", 8, "calibration", calibration.scattered,
    when=lambda ids: ids,
    serious=always,
))

# The assumptions
HETEROSKEDASTICITY = _add(On[model.Variance](
    "heteroskedasticity", 3, "checks", model.variance,
    when=lambda e: e.check.is_finding,
    serious=lambda e: _matters(e.remedy) or (e.has_predictions and e.check.status == "fail"),
    note=lambda e: e.remedy is None and not e.has_predictions,
    offers=lambda e: Offer(e.remedy.settings) if e.remedy else None,
    changes=lambda e: e.remedy.changes if e.remedy else (),
))
NONLINEARITY = _add(On[Check](
    "nonlinearity", 4, "checks", model.worst_shape, subject=lambda e: "replicates" if e.name == "lack_of_fit" else None,
    serious=lambda e: e.status == "fail" and e.size >= 0.2,
))
NON_NORMALITY = _add(On[model.Normality](
    "non_normality", 1, "checks", model.normality,
    when=lambda e: e.check.is_finding,
    note=lambda e: e.rows >= LARGE_SAMPLE and not e.has_predictions,
))
DRIFTING_ERRORS = _add(On[model.Autocorrelation](
    "autocorrelation", 6, "checks", model.autocorrelation,
    when=lambda e: e.correlation >= PERSISTENT and not e.in_panel,
    serious=always,
))
AUTOCORRELATION = _add(On[model.Autocorrelation](
    "autocorrelation", 3, "checks", model.autocorrelation,
    when=lambda e: e.correlation < PERSISTENT or e.in_panel,
    serious=lambda e: _matters(e.remedy),
    note=lambda e: e.remedy is None,
    offers=lambda e: Offer(e.remedy.settings) if e.remedy else None,
    changes=lambda e: e.remedy.changes if e.remedy else (),
))
FORECAST = _add(On[model.Ahead](
    "forecast", 6, "checks", model.ahead,
    when=lambda e: e.check.is_finding,
    serious=lambda e: e.check.status == "fail",
))
FAR_TOO_FEW_CLUSTERS = _add(On[model.Clusters](
    "few_clusters", 9, "checks", model.clusters, subject=lambda e: e.column,
    when=lambda e: e.count < TOO_FEW_CLUSTERS,
    serious=always,
))
RATHER_FEW_CLUSTERS = _add(On[model.Clusters](
    "few_clusters", 0, "checks", model.clusters, subject=lambda e: e.column,
    when=lambda e: TOO_FEW_CLUSTERS <= e.count < FEW_CLUSTERS,
))
FOCUS_IN_ONE_CLUSTER = _add(On[str](
    "few_clusters", 8, "checks", lambda found: [node.name for node in found.study.flags_of_one_cluster],
    subject=lambda name: name,
    serious=always,
))
LEVEL_IN_ONE_CLUSTER = _add(On[str](
    "few_clusters", 0, "checks", model.levels_in_one_cluster, subject=lambda e: e,
))

# Overlap among the predictors
ALIASED = _add(On[Aliased](
    "aliased", 5, "collinearity", lambda found: aliased_terms(found.study.fit), subject=lambda e: e.coded.term.text,
))
COLLINEARITY = _add(On[advice.Overlap](
    "collinearity", 6, "collinearity", advice.overlap, subject=lambda e: e.worst_term,
    serious=lambda e: e.vif > 10 and (e.swing or e.unmasked),
    note=lambda e: not e.touches_focus or (e.vif <= 10 and not e.is_unclear),
    offers=lambda e: e.remedies.dropped.offer if e.remedies.dropped and e.may_drop else None,
))
UNCENTRED_POWERS = _add(On[advice.Centring](
    "uncentred_powers", 0, "collinearity", advice.centring,
    when=lambda e: e.vif_after < e.vif_before / 2,
    note=always,
    offers=lambda e: e.model.offer,
))

# Unusual rows
OUTLIER = _add(On[rows.Outliers](
    "outlier", 8, "residuals", rows.outliers, subject=lambda e: e.id, rows=lambda e: [row.id for row in e.rows],
    serious=lambda e: e.deletion and (e.deletion.changes or (e.sigma_fall >= SERIOUS_FALL and e.is_gross)),
    note=lambda e: e.deletion is None,
    offers=lambda e: e.exclusion, changes=lambda e: e.deletion.changes if e.deletion else (),
    explains=lambda e: [*(("influence", row.id) for row in e.rows), *(e.cured if _outliers_matter(e) else [])],
))
INFLUENTIAL_PAIR = _add(On[Deletion](
    "influence", 7, "residuals", rows.pair_pulls, subject=lambda e: listing(e.ids), rows=lambda e: e.ids,
    when=lambda e: _moves_an_estimate(e) and e.p < 0.005,
    serious=always,
    changes=lambda e: e.changes,
))
# A far-out row that agrees with the others only adds precision, unless it carries the slope alone.
INFLUENTIAL_ROW = _add(On[rows.Pull](
    "influence", 7, "residuals", rows.single_pulls, subject=lambda e: e.row.id, rows=lambda e: [e.row.id],
    serious=lambda e: e.row.cooks_d > SERIOUS_COOKS and (
        abs(e.row.studentized) > 2.5 or e.row.leverage > 0.9
        or (e.row.cooks_d > 2 and e.deletion.changes[0].kind != "lost")
    ),
    changes=lambda e: e.deletion.changes,
))
SLOPE_ON_ONE_ROW = _add(On[Row](
    "leverage", 7, "residuals", rows.slope_carriers, subject=lambda e: e.id,
    serious=always,
))
FITTED_EXACTLY = _add(On[rows.Exact](
    "leverage", 2, "residuals", rows.fitted_exactly, subject=lambda e: e.ids[0] if len(e.ids) == 1 else None,
    offers=lambda e: e.offer,
))

# The explanations, which story.py ranks against each other
OUTLIER_GROUP = _explanation(On[Explanation[Group]](
    "outlier_group", 7, "challenges", challenge.group, rows=lambda e: e.detail.ids,
    serious=always,
    may_explain=("nonlinearity", "non_normality", "autocorrelation", "forecast", "weak_model"),
))
OMITTED_VARIABLE = _explanation(On[Explanation[challenge.Column]](
    "omitted_variable", 6, "challenges", challenge.column,
    when=lambda e: e.changes or (e.to_predict and e.narrowing >= SERIOUS_FALL),
    serious=lambda e: e.changes and (e.detail.reverses or e.detail.has_focus),
))
TRANSFORM = _explanation(On[Explanation[Candidate]](
    "transform", 5, "transforms", challenge.powers,
    serious=_overturns,
    may_explain=("nonlinearity", "non_normality"),
))
CURVE = _explanation(On[Explanation[Curve]](
    "transform", 5, "challenges", challenge.curve,
    serious=_overturns,
    may_explain=("nonlinearity", "non_normality"),
))
INTERACTION = _explanation(On[Explanation[challenge.Slopes]](
    "interaction", 5, "challenges", challenge.slopes,
    serious=lambda e: _overturns(e) or e.detail.reverses or (e.detail.share >= 0.1 and e.detail.differing),
))
WEIGHTS = _explanation(On[Explanation[Spread]](
    "heteroskedasticity", 4, "challenges", challenge.spread,
    serious=lambda e: e.changes or (e.narrowing >= 0.2 and not e.has_robust_errors) or e.to_predict,
    may_explain=("non_normality",),
))

TREND = _explanation(On[Explanation[Added]](
    "common_trend", 7, "time", challenge.trend,
    serious=lambda e: e.changes or (e.to_predict and _overturns(e)),
    explains=lambda e: [("common_trend", None)] if any(own.name == "breusch_godfrey" for own in e.mended) else [],
    may_explain=("autocorrelation", "forecast"),
))
SEASON = _explanation(On[Explanation[Added]](
    "seasonality", 6, "time", challenge.season,
    serious=lambda e: e.changes or e.narrowing >= 0.25 or (e.to_predict and _overturns(e)),
    explains=lambda _: [("seasonality", None)],
    may_explain=("autocorrelation",),
))

# Time, and later rows
# Series that wander together, with errors that do not, are truly related.
WANDERING = _add(On[time.Wandering](
    "common_trend", 9, "time", time.wandering,
    when=lambda e: e.correlation >= 0.3 and (not e.residuals.is_steady or (e.lost and e.correlation >= 0.4)),
    serious=lambda e: e.lost or e.correlation >= PERSISTENT,
    offers=lambda e: e.differences.offer, changes=lambda e: e.lost,
    explains=lambda _: [("autocorrelation", None)],
    may_explain=(*_RESIDUAL_SYMPTOMS, *_SHAPES, "forecast", "omitted_variable", "common_trend"),
))
SEASONAL_ERRORS = _add(On[Check](
    "seasonality", 5, "time", time.seasonal_errors,
    when=lambda e: e.is_finding,
))
GAPS = _add(On[Series](
    "gaps", 0, "time", time.series,
    when=lambda e: e.absent,
    note=always,
))
# To explain, a shift in the held-out rows is the answer, and no fault.
HELD_OUT_SHIFT = _add(On[time.HeldOut](
    "forecast", 9, "holdout", time.held_out, subject=lambda _: "holdout",
    when=lambda e: e.to_predict and (
        (e.scores.shift_p < 0.01 and abs(e.scores.shift) >= 0.25) or (e.coverage_p < 0.01 and e.shortfall >= 0.1)
    ),
    serious=always,
))
HELD_OUT_BEYOND = _add(On[time.HeldOut](
    "extrapolation", 2, "holdout", time.held_out, subject=lambda _: "holdout",
    when=lambda e: e.scores.extrapolated > 0.25 or e.scores.unscored,
))

# Other challenges
CLUSTERING = _add(On[challenge.Clustered](
    "clustering", 7, "challenges", challenge.clustering, subject=lambda e: e.found.column,
    when=lambda e: e.found.widening >= 1.2,
    serious=lambda e: e.found.widening >= 1.5 or e.found.changes,
    offers=lambda e: e.offer, changes=lambda e: e.found.changes,
    explains=lambda e: [("duplicate_id", e.found.column), ("nonlinearity", "replicates")],
))
HEAVY_TAILS = _add(On[Tails](
    "non_normality", 6, "challenges", lambda found: [found.challenges.tails], subject=lambda _: rows.HEAVY_TAILS,
    when=lambda e: e.gain > 6 and any(change.kind in ("sign", "size") for change in e.changes),
    serious=always,
    changes=lambda e: e.changes,
))

# Smaller models. To explain, a term is kept for what it controls, and not for the error.
SELECTION = _add(On[advice.Smaller](
    "selection", 0, "selection", advice.smaller,
    note=always,
    offers=lambda e: e.model.offer if e.to_predict else None,
))
ALIKE_LEVELS = _add(On[advice.Merged](
    "alike_levels", 0, "selection", advice.merged, subject=lambda e: listing(e.merging.groups),
    note=always,
    offers=lambda e: e.merging.merged.offer if e.to_predict else None,
))
# fmt: on
