"""Findings that suggest another model."""

from regreport.advice.remedies import Remedies
from regreport.describe import phrases
from regreport.describe.findings.table import Said, words_for
from regreport.describe.transforms import new_forms
from regreport.judge import rules
from regreport.judge.advice_evidence import Centring, Merged, Overlap, Smaller, Transform
from regreport.measures import Measures
from regreport.wording import count, listing, number, percent, sentences, short, supported


@words_for(rules.COLLINEARITY)
def _collinearity(e: Overlap, _: Measures) -> Said:
    near, swing = e.remedies.dependency, e.swing
    assert near is not None
    message = sentences(
        f"The effects of {listing(e.inflated)} are hard to tell apart"
        if len(e.inflated) > 1
        else f"The effect of {e.inflated[0]} is hard to tell from the others",
        f"(VIF up to {number(e.vif)}): {near.combination} is nearly always {supported(near.mean, 10 * near.sd)} "
        f"(standard deviation {short(near.sd, 2)}).",
        f"The choice of term to drop changes what the rest mean: {swing.name} is {number(swing.low, 2)} without "
        f"{swing.low_without}, and {number(swing.high, 2)} without {swing.high_without}."
        if swing
        else None,
        f"This hides the effect of {listing(e.unmasked, 4)}." if e.unmasked and not swing else None,
    )
    return message, f"The overlap does not harm predictions within the data. {_remedy(e.remedies)}"


def _remedy(remedies: Remedies) -> str:
    leaving = listing(remedies.leaving, 4)
    if remedies.advised:
        them = "it" if len(remedies.leaving) == 1 else "them"
        return f"To read single coefficients, drop {leaving}, and read the rest as standing in for {them}:"
    price = f": the fit is clearly worse without {leaving}" if leaving else ""
    return f"Read these coefficients only together{price}."


@words_for(rules.UNCENTRED_POWERS)
def _uncentred_powers(e: Centring, _: Measures) -> Said:
    message = (
        f"Powers of one column overlap, which is no fault: their VIF is {number(e.vif_before)}, "
        f"and {number(e.vif_after)} once centred."
    )
    return message, "Centring changes no prediction, and makes the lower powers easier to read."


@words_for(rules.TRANSFORM)
def _transform(e: Transform, found: Measures) -> Said:
    study, candidate = found.study, e.candidate
    passing, worse = (listing(check.test.asks.lower() for check in own) for own in (e.mended, e.worsened))
    message = sentences(
        f"With {new_forms(candidate)}, the leave-one-out error{phrases.turned_back(study)} "
        f"{'falls' if e.gain > 0 else 'rises'} from {number(e.error_before)} to "
        f"{phrases.amount(study, candidate.trial.left_out.rmse)}.",
        f"The model then passes on {passing}." if passing else None,
        f"The miss on a typical row falls by {percent(candidate.narrowing)}."
        if e.gain <= 0 < candidate.narrowing
        else None,
        f"It does worse on {worse}." if worse else None,
    )
    return message, "Suggested, not applied:"


@words_for(rules.SELECTION)
def _selection(e: Smaller, found: Measures) -> Said:
    message = (
        f"Without {listing(e.dropped) if len(e.dropped) < 7 else count(len(e.dropped), 'term')}, the leave-one-out "
        f"error is {phrases.against(found.study, e.model.left_out.rmse, e.error_before)}."
    )
    action = sentences(
        "Use the smaller model if you want a simpler one; keep a term that theory or fairness of comparison needs.",
        "It may regain rows that are now missing, which would change these figures." if found.data.missing else None,
    )
    return message, action


@words_for(rules.ALIKE_LEVELS)
def _alike_levels(e: Merged, found: Measures) -> Said:
    alike = "; ".join(
        f"in {term}, {listing(group)}"
        for term, groups in e.merging.groups.items()
        for group in [levels for levels in groups if len(levels) > 1][:4]
    )
    errors = phrases.against(found.study, e.merging.merged.left_out.rmse, e.error_before)
    message = f"These levels do not differ clearly: {alike}. Merged, the leave-one-out error is {errors}."
    return message, "Merge them only if they are alike in meaning too."
