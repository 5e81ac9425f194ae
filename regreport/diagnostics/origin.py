"""What forcing the model through zero does to its coefficients."""

from dataclasses import replace

from regreport.config.write import to_yaml
from regreport.diagnostics.check import FINDING_P
from regreport.document import Finding, Severity
from regreport.model.consequence import changes
from regreport.model.study import Study
from regreport.wording import number, p_clause, sentences


async def findings(study: Study) -> list[Finding]:
    fit = study.fit
    if fit.with_intercept.design.intercept or fit.obstacle:
        return []
    free = await study.refit(replace(fit.design, intercept=True))
    if not free.p_values[0] < FINDING_P:
        return []
    moved = changes(fit, free, study.alpha)
    evidence = f"{number(free.beta[0])}, {p_clause(free.p_values[0])}"
    message = sentences(
        f"The model has no intercept, but the data call for one ({evidence}).",
        f"With it, {moved[0]}." if moved else None,
    )
    action = "Unless theory rules it out, add it:"
    severity: Severity = "serious" if moved else "caution"
    yaml = to_yaml({"intercept": True})
    return [Finding("intercept", severity, None, message, action, yaml, weight=9, may_explain=("nonlinearity",))]
