"""Findings that suggest another model."""

from regreport.describe import phrases
from regreport.describe.findings.table import Said, words_for
from regreport.judge import rules
from regreport.judge.advice_evidence import Centring, Merged, Overlap, Smaller
from regreport.measures import Measures
from regreport.wording import count, listing, number, sentences, supported


@words_for(rules.COLLINEARITY, "vif")
def _collinearity(e: Overlap, found: Measures) -> Said:
    near, swing = e.remedies.dependency, e.swing
    assert near is not None
    message = sentences(
        f"The effects of {listing(e.inflated)} are hard to tell apart"
        if len(e.inflated) > 1
        else f"The effect of {e.inflated[0]} is hard to tell from the others",
        f"(VIF up to {number(e.vif)}):",
        f"{near.combination} stays between {supported(near.low, near.sd)} and "
        f"{supported(near.high, near.sd)}{phrases.sample_note(found.study)}."
        if near.is_readable
        else f"{near.terms[0]} largely follows from {listing(near.terms[1:], 4)}.",
        f"The choice of term to drop changes what the rest mean: {swing.name} is {number(swing.low, 2)} without "
        f"{swing.low_without}, and {number(swing.high, 2)} without {swing.high_without}."
        if swing
        else None,
        f"This hides the effect of {listing(e.unmasked, 4)}." if e.unmasked and not swing else None,
    )
    return message, f"The overlap does not harm predictions within the data. {_remedy(e, found)}"


def _remedy(e: Overlap, found: Measures) -> str:
    if e.may_drop:
        them = "it" if len(e.remedies.leaving) == 1 else "them"
        leaving = listing(e.remedies.leaving, 4)
        return f"If these measure much the same thing, drop {leaving}, and read the rest as standing in for {them}:"
    if found.study.plan.focus and not e.touches_focus:
        return "Nor does it harm the effects in focus, so the controls can stay."
    return "Keep every term that the question needs, and read these coefficients only together."


@words_for(rules.UNCENTRED_POWERS, "vif")
def _uncentred_powers(e: Centring, _: Measures) -> Said:
    message = (
        f"Powers of one column overlap, which is no fault: their VIF is {number(e.vif_before)}, "
        f"and {number(e.vif_after)} once centred."
    )
    return message, "Centring changes no prediction, and makes the lower powers easier to read."


@words_for(rules.SELECTION, "selection")
def _selection(e: Smaller, found: Measures) -> Said:
    dropped = listing(e.dropped) if len(e.dropped) < 7 else count(len(e.dropped), "term")
    change = phrases.error_change(found.study, e.error_before, e.model.error.rmse)
    message = f"Without {dropped}, {change}." if change else f"BIC would drop {dropped}."
    if not e.to_predict:
        return message, "That is no reason to drop a term that the study is about, or that it controls for."
    regains = (
        "It may regain rows that are now missing, which would change these figures." if found.data.missing else None
    )
    return message, sentences(regains, "Use the smaller model if you want a simpler one:")


@words_for(rules.ALIKE_LEVELS, "models")
def _alike_levels(e: Merged, found: Measures) -> Said:
    alike = "; ".join(
        f"in {term}, {listing(group)}"
        for term, groups in e.merging.groups.items()
        for group in [levels for levels in groups if len(levels) > 1][:4]
    )
    change = phrases.error_change(found.study, e.error_before, e.merging.merged.error.rmse)
    message = sentences(f"These levels do not differ clearly: {alike}.", change and f"Merged, {change}.")
    if not e.to_predict:
        return message, "That does not show that they are the same, so keep them apart."
    return message, "Merge them only if they are alike in meaning too:"
