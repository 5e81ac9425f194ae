"""Page one."""

from collections.abc import Sequence

import numpy as np

from regreport.describe import changes, decisions, phrases
from regreport.describe.effects import main_effects
from regreport.document import Finding, Summary, Verdict
from regreport.judge.judgement import Judgement
from regreport.measures import Measures
from regreport.wording import count, number, r_squared, sentences

PAGE_ONE_FINDINGS = 3


def summary_of(found: Measures, judged: Judgement, findings: Sequence[Finding]) -> Summary:
    return Summary(
        judged.verdict,
        _reason(judged.verdict, [decisions.worded_gate(gate) for gate in judged.gates], findings),
        _figures(found),
        main_effects(found.effects, found.model.term_tests, found.study),
        _most_pressing(findings),
        changes.headline(judged.since.changes, judged.since.earlier) if judged.since else None,
    )


def _most_pressing(findings: Sequence[Finding]) -> list[Finding]:
    """Within a severity, one of each kind comes before a second of any."""
    open_ = [finding for finding in findings if finding.severity != "note" and not finding.accepted]
    codes = [finding.code for finding in open_]
    order = sorted(range(len(open_)), key=lambda at: (open_[at].severity != "serious", codes[at] in codes[:at]))
    return [open_[at] for at in sorted(order[:PAGE_ONE_FINDINGS])]


def _reason(verdict: Verdict, judged: Sequence[decisions.Gate], findings: Sequence[Finding]) -> str:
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
        decisions.unassessed(judged),
    )


def _figures(found: Measures) -> list[tuple[str, str]]:
    study, model = found.study, found.model
    unit = phrases.unit(study, study.scale.base)
    figures = [("rows used", f"{study.fit.n:,} of {study.survey.rows_read:,}")]
    if study.fit.df:
        scale = f" of {study.response.text}" if study.scale.steps else "" if study.config.intercept else ", about zero"
        figures.append((f"R²{scale}", r_squared(model.r_squared)))
    if study.fit.rss and np.isfinite(model.left_out.rmse):
        is_sign, error = unit in phrases.CURRENCY_SIGNS, model.left_out.rmse
        kind = "weighted error" if study.plan.weights else "error"
        measured = f"{unit} of " if unit and not is_sign else ""
        label = f"{measured}{kind}{phrases.turned_back(study)} on a row left out of the fit"
        figures.append((label, phrases.amount(study, error) if is_sign else number(error)))
    return figures
