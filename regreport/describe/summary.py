"""Page one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regreport.describe import answer, changes, data, decisions, holdout, phrases
from regreport.document import Finding, Summary
from regreport.judge.judgement import Judgement
from regreport.measures import Measures
from regreport.model.study import Study
from regreport.model.validation import folds_of
from regreport.wording import count, listing, r_squared, sentences

PAGE_ONE_FINDINGS = 3


def summary_of(found: Measures, judged: Judgement, findings: Sequence[Finding]) -> Summary:
    shown = _most_pressing(findings)
    return Summary(
        judged.verdict,
        _reason(judged, found.study),
        _figures(found),
        answer.lines(found, judged),
        [_for_page_one(finding, judged.verdict == "sound") for finding in shown],
        changes.headline(judged.since.changes, judged.since.earlier) if judged.since else None,
        list(answer.tables(found, judged)),
        answer.figure(found, judged),
        sum(finding.severity != "note" and not finding.accepted for finding in findings) - len(shown),
    )


def _most_pressing(findings: Sequence[Finding]) -> list[Finding]:
    """Within a severity, those that change a conclusion come first, and one of each kind before a second of any."""
    open_ = [finding for finding in findings if finding.severity != "note" and not finding.accepted]
    codes = [finding.code for finding in open_]
    order = sorted(
        range(len(open_)),
        key=lambda at: (open_[at].severity != "serious", not open_[at].changes, codes[at] in codes[:at]),
    )
    return [open_[at] for at in sorted(order[:PAGE_ONE_FINDINGS])]


def _for_page_one(finding: Finding, is_sound: bool) -> Finding:
    """Without the detail, and with how pressing its action is."""
    is_optional = is_sound and finding.yaml and not finding.changes and not finding.rows
    urgency = (
        "Before use" if finding.severity == "serious" else "Optional, for the analyst" if is_optional else "Advice"
    )
    return replace(finding, message=finding.gist or finding.message, action=f"{urgency}: {finding.action}")


def _reason(judged: Judgement, study: Study) -> str:
    """It speaks of the model, and not of what the model finds."""
    gates = decisions.worded_gates(judged.gates, study)
    accepted = sum(own.severity == "serious" and bool(own.accepted) for own in judged.findings)
    broken = "; ".join(
        gate.message + ("" if gate.name == "require" else f" ({gate.name})") for gate in gates if gate.status == "fail"
    )
    return sentences(
        f"The run fails because {broken}." if broken else None,
        _serious_findings(judged) if judged.verdict == "review" else None,
        "Treat the results below as provisional until that is settled." if judged.verdict == "review" else None,
        _withstood(judged) if judged.verdict == "sound" else None,
        "“Sound” describes the model, and not its answer." if judged.verdict == "sound" and study.plan.focus else None,
        f"{count(accepted, 'serious finding is', 'serious findings are')} accepted." if accepted else None,
        decisions.unassessed(gates),
    )


def _serious_findings(judged: Judgement) -> str:
    serious = [finding for finding in judged.findings if finding.is_open_and_serious]
    changing = sum(bool(finding.changes) for finding in serious)
    opening = f"The model has {count(len(serious), 'serious finding')}"
    if not changing:
        return f"{opening}."
    if changing < len(serious):
        return f"{opening}, of which {count(changing, 'changes', 'change')} a conclusion."
    return f"{opening}, which changes a conclusion." if changing == 1 else f"{opening}, and each changes a conclusion."


def _withstood(judged: Judgement) -> str:
    held = sum(outcome.status == "held" for outcome in judged.outcomes)
    qualifying = [own for own in judged.findings if own.changes and own.severity == "caution" and not own.accepted]
    names = dict.fromkeys(change.name for finding in qualifying for change in finding.changes[:1])
    reservation = f", but read what is said below of {listing(names, 3)}" if names else ""
    has_cautions = any(own.severity == "caution" and not own.accepted for own in judged.findings)
    return sentences(
        f"The model withstood {count(held, 'challenge')} (attempts to overturn it){reservation}.",
        "Its results can be used, subject to the cautions below." if has_cautions and not names else None,
        None if has_cautions else "Its results can be used as they stand.",
    )


def _figures(found: Measures) -> list[tuple[str, str]]:
    study, model = found.study, found.model
    figures = [
        (
            "rows used" + (f"; {losses}" if (losses := data.losses(found.data, study, 2)) else ""),
            f"{study.fit.n:,} of {study.survey.rows_read:,}",
        )
    ]
    if study.fit.df:
        scale = f" of {study.response.text}" if study.scale.steps else "" if study.config.intercept else ", about zero"
        if model.absorbed:
            figures.append((f"within R²{scale}, after {listing(model.absorbed, 3)}", r_squared(model.within_r_squared)))
        else:
            figures.append((f"R²{scale}: the share of variation explained", r_squared(model.r_squared)))
    if found.holdout and found.holdout.rows:
        return [*figures, holdout.headline(found.holdout, study)]
    if study.fit.rss and np.isfinite(found.declared.error.rmse) and not found.calibration:
        kind = "typical weighted error" if study.plan.weights else "typical error"
        figures.append(phrases.headline_error(study, found.declared.error.rmse, kind, _unseen(study)))
    return figures


def _unseen(study: Study) -> str:
    folds = folds_of(study)
    if folds is None:
        return "on a row left out of the fit"
    return "on later rows, from a fit to earlier ones" if folds.kind == "time" else "on clusters left out of the fit"
