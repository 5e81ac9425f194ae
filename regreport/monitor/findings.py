"""Findings as a whole: symptoms folded into their cause, waivers applied, the gravest first."""

import datetime
from collections.abc import Sequence
from dataclasses import replace

from regreport.config.schema import Acceptance, Config, ConfigFile, KeyPath
from regreport.document import Finding, Severity
from regreport.errors import Refusal, suggest
from regreport.monitor.changes import OWN_CODES

CODES = (
    *("outlier", "influence", "leverage", "collinearity", "uncentred_powers", "aliased", "sign", "extrapolation"),
    *("nonlinearity", "heteroskedasticity", "non_normality", "autocorrelation", "forecast", "few_clusters"),
    *("transform", "selection", "alike_levels", "weak_model", "binary_response", "leakage", "perfect_fit"),
    *("too_few_rows", "missing_code", "missing_rows", "out_of_range", "duplicate_id", "level_case", "lost_level"),
    *("absent_level", "intercept", "left_out", *OWN_CODES),
)
_GRAVITY: tuple[Severity, ...] = ("serious", "caution", "note")


def check_codes(file: ConfigFile) -> None:
    """A misspelt code would switch its gate off without a word."""
    named: list[tuple[str, KeyPath]] = [
        *((code, ("gates", "fail_on", at)) for at, code in enumerate(file.config.gates.fail_on)),
        *((waiver.finding, ("accept", at, "finding")) for at, waiver in enumerate(file.config.accept)),
    ]
    mistakes = [
        f"{file.place(*path)}: no finding has the code '{code}'. {suggest(code, CODES)}"
        for code, path in named
        if code not in CODES
    ]
    mistakes += [
        f"{file.place('gates', 'fail_on', at)}: '{code}' is never raised without `{key}`. Declare that, or remove this."
        for at, code in enumerate(file.config.gates.fail_on)
        if (key := _lacking(file.config).get(code))
    ]
    if mistakes:
        raise Refusal("\n".join(mistakes))


def _lacking(config: Config) -> dict[str, str]:
    """The findings that this config cannot raise, each with the key that it needs."""
    needs = {
        "duplicate_id": ("id", config.id),
        "autocorrelation": ("time", config.time),
        "forecast": ("time", config.time),
        "out_of_range": ("range", any(column.range for column in config.columns.values())),
        "sign": ("sign", any(column.sign for column in config.columns.values())),
        "extrapolation": ("predict", config.predict),
        "few_clusters": ("errors: {cluster: ...}", config.cluster),
        "intercept": ("intercept: false", not config.intercept),
        "left_out": ("predictors: all", config.predictors == "all"),
    }
    return {code: key for code, (key, declared) in needs.items() if not declared}


def waives(waiver: Acceptance, finding: Finding) -> bool:
    return waiver.finding == finding.code and waiver.subject in (None, finding.subject)


def folded(findings: Sequence[Finding], waivers: Sequence[Acceptance], as_of: datetime.date) -> list[Finding]:
    """A cause takes on the gravity of its symptoms, which become notes.

    A waived one keeps only those that it is shown to cause.
    """

    def reason(finding: Finding) -> str | None:
        return next((waiver.reason for waiver in waivers if waives(waiver, finding) and as_of <= waiver.until), None)

    result = sorted(
        (replace(finding, accepted=reason(finding)) for finding in findings), key=lambda finding: -finding.weight
    )
    for place in range(len(result)):
        for other in [*range(len(result))] * 2:
            cause, symptom = result[place], result[other]
            is_explained = {(symptom.code, None), (symptom.code, symptom.subject)} & set(cause.explains)
            is_presumed = symptom.code in cause.may_explain and not cause.accepted
            if (is_explained or is_presumed) and not symptom.cause and not cause.cause:
                gravest = min(cause.severity, "note" if symptom.accepted else symptom.severity, key=_GRAVITY.index)
                action = f"This is likely a symptom: deal with the {cause.code.replace('_', ' ')} finding first."
                result[place] = replace(
                    cause,
                    severity=gravest,
                    explains=cause.explains + symptom.explains * bool(is_explained and cause.accepted),
                )
                result[other] = replace(symptom, severity="note", cause=cause.code, action=action, yaml=None)
    return sorted(result, key=lambda finding: (_GRAVITY.index(finding.severity), -finding.weight))
