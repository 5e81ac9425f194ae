"""Findings about the model's assumptions."""

import math

from regreport.describe import phrases
from regreport.describe.findings.table import Said, words_for
from regreport.diagnostics.check import Check
from regreport.diagnostics.checks import Remedy
from regreport.judge import rules
from regreport.judge.model_evidence import Ahead, Autocorrelation, Clusters, Normality, Variance
from regreport.measures import Measures
from regreport.model.sandwich import errors_name
from regreport.wording import fixed, level, p_clause, percent, sentences


def _remedied(opening: str, remedy: Remedy | None, found: Measures) -> tuple[str, str]:
    if remedy is None:
        return opening, f"The {found.model.errors} allow for this."
    name = errors_name(remedy.errors, remedy.fit)
    wider = (
        f"an interval widens by {percent(remedy.widening - 1)}" if remedy.widening > 1.05 else "no interval widens much"
    )
    if not remedy.estimates:
        return f"{opening} The predictions stand, but the coefficients' tests do not allow for it.", f"Use {name}."
    kept = f"every test{' of the focus' if found.study.plan.focus else ''} keeps its result, and {wider}"
    effect = phrases.change(remedy.changes[0]) if remedy.changes else kept
    return f"{opening} With {name}, {effect}.", f"Use {name}."


@words_for(rules.HETEROSKEDASTICITY, "checks")
def _heteroskedasticity(e: Variance, found: Measures) -> Said:
    opening = f"The errors' spread changes with the predictors ({p_clause(e.check.p)})."
    message, action = _remedied(opening, e.remedy, found)
    if e.is_serial:
        action = "Newey-West errors would allow for this too."
    if not e.has_predictions:
        return message, action
    return (
        f"{opening} So the interval around a prediction is too wide for some rows, and too narrow for others.",
        sentences(
            "For truer intervals, weight the rows or transform the response.",
            f"For the coefficients, {action[0].lower()}{action[1:]}" if e.remedy and not e.is_serial else None,
            action if e.remedy and e.is_serial else None,
        ),
        message.removeprefix(opening).strip(),
    )


@words_for(rules.NONLINEARITY, "checks")
def _nonlinearity(e: Check, found: Measures) -> Said:
    message = (
        f"The model misses a pattern that makes up {percent(e.size)} of its residual variance "
        f"({e.test.method}, {p_clause(e.p)})."
    )
    declared = found.study.plan.declared
    can_interact = sum(len(term.factors) == 2 for term in declared.predictors) < math.comb(len(declared.inputs()), 2)
    otherwise = "try an interaction" if can_interact else "a predictor may be missing"
    return message, f"Look for a bend in the component+residual plots. If there is none, {otherwise}."


@words_for(rules.NON_NORMALITY, "checks")
def _non_normality(e: Normality, _: Measures) -> Said:
    message = f"The errors are not normal ({p_clause(e.check.p)})."
    if e.rows < rules.LARGE_SAMPLE:
        return message, "With so few rows, treat intervals and p-values as approximate."
    return message, "The coefficients' intervals hold at this size. Treat intervals for single rows as approximate."


def _correlated(e: Autocorrelation) -> str:
    return f"Successive errors are correlated (r = {fixed(e.correlation, 2)}, {p_clause(e.p)})."


@words_for(rules.DRIFTING_ERRORS, "checks")
def _drifting_errors(e: Autocorrelation, _: Measures) -> Said:
    message = f"{_correlated(e)} Series that drift like this often seem related by chance, even with Newey-West errors."
    return message, "Do not rely on the tests. Model the changes between periods, or add what drives the drift."


@words_for(rules.AUTOCORRELATION, "checks")
def _autocorrelation(e: Autocorrelation, found: Measures) -> Said:
    return _remedied(_correlated(e), e.remedy, found)


@words_for(rules.FORECAST, "checks")
def _forecast(e: Ahead, found: Measures) -> Said:
    message = sentences(
        f"Fitted on the earlier rows, the {level(found.study.config.confidence)} intervals cover only "
        f"{percent(e.score.coverage)} of the last {e.score.rows:,}.",
        f"Of those rows, {percent(e.score.extrapolated)} are extrapolations." if e.score.extrapolated >= 0.1 else None,
    )
    return message, "Find out what changed in those rows before you forecast with this model."


@words_for(rules.FAR_TOO_FEW_CLUSTERS)
def _far_too_few_clusters(e: Clusters, _: Measures) -> Said:
    message = f"With only {e.count} clusters, the intervals may be far too narrow, and no p-value can be trusted."
    return message, "Cluster by a smaller unit, or collect more clusters."


@words_for(rules.RATHER_FEW_CLUSTERS)
def _rather_few_clusters(e: Clusters, _: Measures) -> Said:
    message = (
        f"There are only {e.count} clusters, and clustered errors tend to be too small below {rules.FEW_CLUSTERS}."
    )
    return message, "Do not rely on a p-value near the limit."


@words_for(rules.LEVEL_IN_ONE_CLUSTER, "coefficients")
def _level_in_one_cluster(name: str, _: Measures) -> Said:
    message = f"A level of {name} lies in one cluster, so its clustered error is meaningless, and may be near 0."
    return message, f"Ignore the tests and intervals of {name}."


@words_for(rules.FOCUS_IN_ONE_CLUSTER, "coefficients")
def _focus_in_one_cluster(name: str, _: Measures) -> Said:
    message = f"{name} is 1 in just one cluster, so its clustered error is far too small."
    return message, (
        "Trust its estimate, but not its interval. Compare it with the same estimate for each other cluster."
    )
