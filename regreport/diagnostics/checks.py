"""All the checks at a glance, and what each failure does to the conclusions."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from regreport import cells
from regreport.config.schema import DependentErrors, Errors
from regreport.config.write import to_yaml
from regreport.data.scan import together
from regreport.diagnostics import assumptions, serial
from regreport.diagnostics.check import FAIL_P, WARN_P, Check
from regreport.document import Cell, Finding, Section, Severity, Status, Table
from regreport.model.accuracy import Score
from regreport.model.consequence import Change, changes
from regreport.model.fit import Fit
from regreport.model.sandwich import errors_name, with_errors
from regreport.model.study import Study
from regreport.wording import count, fixed, level, listing, p_clause, percent, sentences

FEW_CLUSTERS = 20
TOO_FEW_CLUSTERS = 5
PERSISTENT = 0.7  # past this lag-1 correlation, Newey-West errors are far too small as well
LARGE_SAMPLE = 100


@dataclass(frozen=True)
class Remedy:
    """The model under errors that allow for a failed check."""

    errors: Errors
    fit: Fit
    changes: list[Change]
    widening: float  # of the interval that widens most


@dataclass(frozen=True)
class Checks:
    by_name: dict[str, Check]
    forecast: Score | None
    uneven: Remedy | None
    correlated: Remedy | None


async def measure(study: Study) -> Checks:
    plain, timed = await together(assumptions.measure(study.fit, study.sample), serial.measure(study))
    by_name = {check.name: check for check in (*plain, *timed.checks)}
    errors, is_serial = study.config.errors, by_name["breusch_godfrey"].is_finding
    lags = max(int(4 * (study.fit.n / 100) ** (2 / 9)), 1)  # Newey and West 1994
    uneven, correlated = await together(
        _remedy(study, "hc3", by_name["breusch_pagan"].is_finding and errors == "classical" and not is_serial),
        _remedy(study, DependentErrors(hac=lags), is_serial and isinstance(errors, str)),
    )
    return Checks(by_name, timed.forecast, uneven, correlated)


async def _remedy(study: Study, errors: Errors, is_needed: bool) -> Remedy | None:
    if not is_needed:
        return None
    fit, robust = study.fit, await with_errors(study.fit, errors, time=study.plan.time)
    return Remedy(
        errors,
        robust,
        changes(fit, robust, study.alpha, margin=1),
        max((robust.std_errors / fit.std_errors)[fit.slopes]),
    )


def describe(checks: Checks, outliers: Check, study: Study) -> Section:
    every = [*checks.by_name.values(), outliers]
    assessed = [check for check in every if check.status != "not assessed"]
    findings = [
        *_variance(checks, study),
        *_shape(checks, study),
        *_normality(checks, study),
        *_time(checks, study),
        *_clusters(study),
    ]
    if not assessed:
        return Section("checks", "Checks", f"Nothing can be checked: {every[0].reason}.", findings=findings)
    rows: list[list[Cell]] = [
        [
            check.test.asks,
            Status(check.status),
            check.reason.replace("`", ""),
            check.test.method,
            cells.number(check.statistic),
            cells.p_value(check.p),
            cells.fixed(check.size, 3),
            f"{check.test.warn_size:g} and {check.test.fail_size:g}",
        ]
        for check in assessed
    ]
    caption = (
        f"A check warns at p < {WARN_P} if the departure's size reaches the first limit, "
        f"and fails at p < {FAIL_P} if it "
        "reaches the second. Methods says how each size is measured."
    )
    table = Table(
        "checks", caption, ["Check", "Status", "Why", "Method", "Statistic", "p", "Size", "Size limits"], rows
    )
    return Section("checks", "Checks", _lead(assessed), [table, *_skipped(every, study)], findings)


def _lead(assessed: Sequence[Check]) -> str:
    def clause(status: str, verbs: tuple[str, str]) -> str | None:
        named = [check.test.asks.lower() for check in assessed if check.status == status]
        return f"{len(named)} {verbs[len(named) > 1]} ({listing(named)})" if named else None

    troubles = listing(filter(None, [clause("fail", ("fails", "fail")), clause("warn", ("warns", "warn"))]))
    return f"Of {count(len(assessed), 'check')}, {troubles}." if troubles else f"All {len(assessed)} checks pass."


def _skipped(checks: Sequence[Check], study: Study) -> list[str]:
    methods: dict[str, list[str]] = {}
    for check in checks:
        if check.status == "not assessed":
            methods.setdefault(check.reason.replace("`", ""), []).append(
                check.test.method.replace("Coverage", "coverage")
            )
    note = sentences(
        f"Not assessed: {'; '.join(f'{listing(names)} ({reason})' for reason, names in methods.items())}."
        if methods
        else None,
        f"Normality is tested on a seeded sample of {len(study.sample):,} rows." if study.sample_note else None,
    )
    return [note] if note else []


def _remedied(code: str, opening: str, remedy: Remedy | None, study: Study) -> Finding:
    if remedy is None:
        return Finding(
            code, "note", None, opening, f"The {errors_name(study.config.errors, study.fit)} allow for this."
        )
    name = errors_name(remedy.errors, remedy.fit)
    setting = remedy.errors if isinstance(remedy.errors, str) else {"hac": remedy.errors.hac}
    severity: Severity = "serious" if remedy.changes or remedy.widening > 2 else "caution"
    wider = (
        f"an interval widens by {percent(remedy.widening - 1)}" if remedy.widening > 1.05 else "no interval widens much"
    )
    effect = str(remedy.changes[0]) if remedy.changes else f"every test keeps its result, and {wider}"
    return Finding(
        code,
        severity,
        None,
        f"{opening} With {name}, {effect}.",
        f"Use {name}.",
        to_yaml({"errors": setting}),
        weight=3,
    )


def _variance(checks: Checks, study: Study) -> list[Finding]:
    check = checks.by_name["breusch_pagan"]
    opening = f"The errors' spread changes with the predictors ({p_clause(check.p)})."
    if not check.is_finding:
        return []
    finding = _remedied("heteroskedasticity", opening, checks.uneven, study)
    if checks.correlated:
        finding = replace(finding, action="Newey-West errors would allow for this too.")
    if study.config.predict:
        message = f"{finding.message} The predictions' intervals for one row ignore this, whatever the errors."
        action = sentences("For those, give `weights` or transform the response.", finding.yaml and finding.action)
        severity: Severity = "serious" if check.status == "fail" or finding.severity == "serious" else "caution"
        finding = replace(finding, severity=severity, message=message, action=action)
    return [finding]


def _shape(checks: Checks, study: Study) -> list[Finding]:
    failing = [check for name in ("lack_of_fit", "reset") if (check := checks.by_name[name]).is_finding]
    if not failing:
        return []
    worst = max(failing, key=lambda check: (check.status == "fail", check.size))
    message = (
        f"The model misses a pattern that makes up {percent(worst.size)} of its residual variance "
        f"({worst.test.method}, {p_clause(worst.p)})."
    )
    inputs, terms = study.plan.declared.inputs(), study.plan.declared.predictors
    can_interact = sum(len(term.factors) == 2 for term in terms) < math.comb(len(inputs), 2)
    action = "Look for a bend in the component+residual plots. If there is none, " + (
        "try an interaction." if can_interact else "a predictor may be missing."
    )
    severity: Severity = "serious" if worst.status == "fail" and worst.size >= 0.2 else "caution"
    return [Finding("nonlinearity", severity, None, message, action, weight=4)]


def _normality(checks: Checks, study: Study) -> list[Finding]:
    check = checks.by_name["anderson_darling"]
    if not check.is_finding:
        return []
    is_small = study.fit.n < LARGE_SAMPLE
    action = (
        "With so few rows, treat intervals and p-values as approximate."
        if is_small
        else "The coefficients' intervals hold at this size. Treat intervals for single rows as approximate."
    )
    severity: Severity = "caution" if is_small or study.config.predict else "note"
    return [
        Finding("non_normality", severity, None, f"The errors are not normal ({p_clause(check.p)}).", action, weight=1)
    ]


def _time(checks: Checks, study: Study) -> list[Finding]:
    findings, memory, ahead = [], checks.by_name["breusch_godfrey"], checks.by_name["forecast"]
    if memory.is_finding:
        sign = 1 if checks.by_name["durbin_watson"].statistic < 2 else -1
        opening = f"Successive errors are correlated (r = {fixed(sign * memory.size, 2)}, {p_clause(memory.p)})."
        if sign * memory.size >= PERSISTENT:
            message = (
                f"{opening} Series that drift like this often seem related by chance, even with Newey-West errors."
            )
            action = "Do not rely on the tests. Model the changes between periods, or add what drives the drift."
            findings.append(Finding("autocorrelation", "serious", None, message, action, weight=6))
        else:
            findings.append(_remedied("autocorrelation", opening, checks.correlated, study))
    if ahead.is_finding and (score := checks.forecast):
        message = sentences(
            f"Fitted on the earlier rows, the {level(study.config.confidence)} intervals cover only "
            f"{percent(score.coverage)} of the last {score.rows:,}.",
            f"Of those rows, {percent(score.extrapolated)} are extrapolations." if score.extrapolated >= 0.1 else None,
        )
        action = "Do not forecast with this model. Model the changes between periods, or add what drives the trend."
        findings.append(
            Finding("forecast", "serious" if ahead.status == "fail" else "caution", None, message, action, weight=6)
        )
    return findings


def _clusters(study: Study) -> Iterator[Finding]:
    if not study.plan.cluster or study.fit.obstacle:
        return
    clusters, name = study.fit.df_test + 1, study.plan.cluster.name
    if clusters < TOO_FEW_CLUSTERS:
        message = f"With only {clusters} clusters, the intervals may be far too narrow, and no p-value can be trusted."
        yield Finding(
            "few_clusters", "serious", name, message, "Cluster by a smaller unit, or collect more clusters.", weight=9
        )
    elif clusters < FEW_CLUSTERS:
        message = f"There are only {clusters} clusters, and clustered errors tend to be too small below {FEW_CLUSTERS}."
        yield Finding("few_clusters", "caution", name, message, "Do not rely on a p-value near the limit.")
    for node in study.unclustered:
        message = (
            f"A level of {node.name} lies in one cluster, so its clustered error is meaningless, and may be near 0."
        )
        yield Finding("few_clusters", "caution", node.name, message, f"Ignore the tests and intervals of {node.name}.")
