"""From the measurements to the verdict, results.json and page one."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec
import numpy as np

from regreport.advice.comparison import Comparison
from regreport.analysis import steps
from regreport.analysis.plain import plain
from regreport.analysis.prepare import Prepared
from regreport.analysis.steps import Measures
from regreport.document import Finding, Section, Summary, Verdict
from regreport.model.effects_section import main_effects
from regreport.model.study import CURRENCY_SIGNS, Study
from regreport.monitor import changes_section, gates
from regreport.monitor.changes import compare
from regreport.monitor.findings import folded
from regreport.monitor.snapshot import Origin, Snapshot, State, profile_of, recipe_of
from regreport.wording import count, number, r_squared, sentences

FORMAT = 1
PAGE_ONE_FINDINGS = 3
_MEASURED = (
    *("data", "model", "hypotheses", "predictions", "effects", "correlation", "marginal", "collinearity"),
    *("added_variable", "component_residual", "influence", "transforms", "selection", "merging", "remedies"),
    *("ridge", "models"),
)


@dataclass(frozen=True)
class Analysis:
    results: dict[str, Any]
    summary: Summary
    sections: list[Section]
    study: Study


def analyse(prepared: Prepared, origin: Origin, baseline: Snapshot | None, as_of: datetime.date) -> Analysis:
    # What cannot be computed is NaN throughout, and reads as "not assessed".
    with np.errstate(all="ignore"):
        found = prepared.rows.run(steps.measure(prepared, baseline))
        return _conclude(found, prepared.rows.run(steps.compare(found)), origin, baseline, as_of)


def _conclude(
    found: Measures, compared: Comparison, origin: Origin, baseline: Snapshot | None, as_of: datetime.date
) -> Analysis:
    study, sections = found.study, steps.describe(found, compared)

    def ranked() -> list[Finding]:
        raised = [replace(finding, section=section.key) for section in sections for finding in section.findings]
        return folded(raised, study.config.accept, as_of)

    results = {"format": FORMAT, "verdict": None, "findings": plain(ranked())}
    results |= plain({key: getattr(found, key) for key in _MEASURED})
    results |= plain(
        {"checks": list(found.every_check.values()), "forecast": found.checks.forecast, "comparison": compared}
    )
    results |= plain({"recipe": recipe_of(study), "profile": profile_of(study), "fingerprint": found.fingerprint})
    changes = compare(baseline, origin, msgspec.convert(results, State), found.frozen) if baseline else None
    sections.append(changes_section.describe(changes, baseline, study.config.accept))
    findings = ranked()
    judged = gates.judge(study, found.collinearity, found.every_check, changes, findings, as_of)
    verdict = gates.verdict_of(judged, findings)
    sections.append(gates.describe(judged, findings, study, as_of))
    results |= plain({"verdict": verdict, "findings": findings, "gates": judged, "changes": changes})
    summary = Summary(
        verdict,
        _reason(verdict, judged, findings),
        _figures(found),
        main_effects(found.effects, found.model.term_tests, study),
        _most_pressing(findings),
        changes_section.headline(changes, baseline) if changes and baseline else None,
    )
    return Analysis(results, summary, _joined(sections, findings), study)


def _joined(sections: Sequence[Section], findings: Sequence[Finding]) -> list[Section]:
    joined: dict[str, Section] = {}
    for section in sections:
        first = joined.get(section.key, replace(section, blocks=()))
        own = [finding for finding in findings if finding.section == section.key]
        joined[section.key] = replace(first, blocks=[*first.blocks, *section.blocks], findings=own)
    return list(joined.values())


def _most_pressing(findings: Sequence[Finding]) -> list[Finding]:
    """Within a severity, one of each kind comes before a second of any."""
    open_ = [finding for finding in findings if finding.severity != "note" and not finding.accepted]
    codes = [finding.code for finding in open_]
    order = sorted(range(len(open_)), key=lambda at: (open_[at].severity != "serious", codes[at] in codes[:at]))
    return [open_[at] for at in sorted(order[:PAGE_ONE_FINDINGS])]


def _reason(verdict: Verdict, judged: Sequence[gates.Gate], findings: Sequence[Finding]) -> str:
    serious = [finding for finding in findings if finding.severity == "serious"]
    accepted = sum(bool(finding.accepted) for finding in serious)
    broken = "; ".join(f"{gate.message} ({gate.name})" for gate in judged if gate.status == "fail")
    reasons = {
        "failed": f"The run fails because {broken}.",
        "review": f"{count(len(serious) - accepted, 'finding changes', 'findings change')} a conclusion.",
        "sound": "No open finding changes a conclusion." if accepted else "No finding changes a conclusion.",
    }
    return sentences(
        reasons[verdict],
        f"{count(accepted, 'serious finding is', 'serious findings are')} accepted." if accepted else None,
        gates.unassessed(judged),
    )


def _figures(found: Measures) -> list[tuple[str, str]]:
    study, model = found.study, found.model
    unit = study.unit(study.scale.base)
    figures = [("rows used", f"{study.fit.n:,} of {study.survey.rows_read:,}")]
    if study.fit.df:
        scale = f" of {study.response.text}" if study.scale.steps else "" if study.config.intercept else ", about zero"
        figures.append((f"R²{scale}", r_squared(model.r_squared)))
    if study.fit.rss and np.isfinite(model.left_out.rmse):
        is_sign, error = unit in CURRENCY_SIGNS, model.left_out.rmse
        kind = "weighted error" if study.plan.weights else "error"
        label = f"{f'{unit} of ' if unit and not is_sign else ''}{kind}{study.turned_back} on a row left out of the fit"
        figures.append((label, study.amount(error) if is_sign else number(error)))
    return figures
