"""Page one."""

from collections.abc import Sequence

import numpy as np

from regreport.describe import answer, changes, decisions, holdout, phrases
from regreport.document import Finding, Summary
from regreport.judge.judgement import Judgement
from regreport.measures import Measures
from regreport.model.study import Study
from regreport.model.validation import folds_of
from regreport.wording import count, listing, number, r_squared, sentences

PAGE_ONE_FINDINGS = 3


def summary_of(found: Measures, judged: Judgement, findings: Sequence[Finding]) -> Summary:
    shown = _most_pressing(findings)
    return Summary(
        judged.verdict,
        _reason(judged),
        _figures(found),
        answer.lines(found),
        shown,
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


def _reason(judged: Judgement) -> str:
    """It speaks of the model, and not of what the model finds."""
    gates = [decisions.worded_gate(gate) for gate in judged.gates]
    accepted = sum(own.severity == "serious" and bool(own.accepted) for own in judged.findings)
    broken = "; ".join(
        f"{gate.message} ({gate.limit if gate.name == 'require' else gate.name})"
        for gate in gates
        if gate.status == "fail"
    )
    return sentences(
        f"The run fails because {broken}." if broken else None,
        _serious_findings(judged) if judged.verdict == "review" else None,
        "Treat the results below as provisional until that is settled." if judged.verdict == "review" else None,
        _withstood(judged) if judged.verdict == "sound" else None,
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
        f"The model withstood {count(held, 'challenge')}{reservation}.",
        "It can be used as it stands, with the cautions below in mind. None is serious, or changes a conclusion."
        if has_cautions and not names
        else None,
        None if has_cautions else "Its results can be used as they stand.",
    )


def _figures(found: Measures) -> list[tuple[str, str]]:
    study, model = found.study, found.model
    unit = phrases.unit(study, study.scale.base)
    figures = [("rows used", f"{study.fit.n:,} of {study.survey.rows_read:,}")]
    if study.fit.df:
        scale = f" of {study.response.text}" if study.scale.steps else "" if study.config.intercept else ", about zero"
        if model.absorbed:
            figures.append((f"within R²{scale}, after {listing(model.absorbed, 3)}", r_squared(model.within_r_squared)))
        else:
            figures.append((f"R²{scale}", r_squared(model.r_squared)))
    if found.holdout and found.holdout.rows:
        return [*figures, holdout.headline(found.holdout, study)]
    if study.fit.rss and np.isfinite(found.declared.error.rmse) and not found.calibration:
        is_sign, error = unit in phrases.CURRENCY_SIGNS, found.declared.error.rmse
        kind = "weighted error" if study.plan.weights else "error"
        measured = f"{'percentage points' if unit == '%' else unit} of " if unit and not is_sign else ""
        label = f"{measured}{kind}{phrases.turned_back(study)} {_unseen(study)}"
        figures.append((label, phrases.amount(study, error) if is_sign else number(error)))
    return figures


def _unseen(study: Study) -> str:
    folds = folds_of(study)
    if folds is None:
        return "on a row left out of the fit"
    return "on later rows, from a fit to earlier ones" if folds.kind == "time" else "on clusters left out of the fit"
