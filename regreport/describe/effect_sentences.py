"""Effects as sentences."""

import re
from collections.abc import Sequence

import numpy as np

from regreport.describe import phrases
from regreport.describe.phrases import CURRENCY_SIGNS
from regreport.design.matrix import CodedTerm
from regreport.design.syntax import Node
from regreport.model.conclusions import Estimate
from regreport.model.effects import Effect, common_levels, farthest_case, whole_effects
from regreport.model.study import Study
from regreport.model.term_tests import TermTest
from regreport.stats.arrays import Floats
from regreport.wording import capitalised, level, listing, p_clause, short, supported

LARGEST_LOG_RATIO = 10  # past this, a change in per cent cannot be read
_REGULAR_PLURAL = r"[a-z]{2,}([b-dgk-rtwy]|[^hsi]e)s"  # miles and hours, but not inches or ms


def main_effects(effects: Sequence[Effect], tests: Sequence[TermTest], study: Study, most: int = 4) -> list[str]:
    """For page one: the clear effects, or else the least unclear."""
    if study.fit.obstacle:
        return []
    inputs = [node for node in study.plan.declared.inputs() if study.varies(node)]
    estimated = {effect.node for effect in effects}
    effects = [effect for effect in effects if study.is_focus(effect.node) and effect.node not in study.unclustered]
    whole = whole_effects(study)
    parts = {node for own in whole for node in own.node.walk() if node in study.input_of.values()}
    effects = (
        sorted(
            [*(own for own in effects if own.node not in parts), *whole], key=lambda own: np.nan_to_num(own.p, nan=1)
        )
        if whole
        else effects
    )
    clear = [effect for effect in effects if effect.p < study.alpha and not effect.overall_p >= study.alpha]
    shown = effects if len(effects) <= most else clear[:most] or effects[:2]
    held = "With the other predictors held fixed, " if len(inputs) > 1 else ""
    if absorbed := study.fit.design.absorbed:
        held = f"With {listing([*absorbed, *['the other predictors'] * (len(inputs) > 1)])} held fixed, "
    lines = [(held if not place else "") + sentence(effect, study) for place, effect in enumerate(shown)]
    if more := [phrases.label(study, effect.node, effect.name) for effect in clear[most:]]:
        lines.append(f"There is a clear relation with {listing(more, 4)} too.")
    if study.plan.focus and shown and not clear:
        lines.append(
            f"These data do not settle whether there is an effect{' once those are held fixed' * bool(held)}. "
            "That is not proof that there is none: report the interval, and not “no effect”."
        )
    crossed = _crossed_terms(study, estimated | parts)
    lines += [_coefficient(coded, study) for coded in crossed[:most]] or _interaction(effects, tests, study)
    estimated |= parts.union(*(coded.term.node.variables() for coded in crossed))
    if tangled := [phrases.label(study, node) for node in inputs if study.is_focus(node) and node not in estimated]:
        lines.append(f"The data cannot separate the effect of {listing(tangled, 4)} from the others.")
    return list(map(capitalised, lines))


def _crossed_terms(study: Study, stated: set[Node]) -> list[CodedTerm]:
    """Interactions whose parts are all absorbed, as in a difference in differences. The coefficient is the answer."""
    fit = study.fit
    return [
        coded
        for coded in (fit.design.terms if fit.design.factors else ())
        if len(coded.term.factors) > 1 and len(fit.kept_of(coded)) == 1 and study.is_focus(coded.term.node)
        if not stated.intersection(coded.term.node.variables())
    ]


def _coefficient(coded: CodedTerm, study: Study) -> str:
    fit, (column,), confidence = study.fit, study.fit.kept_of(coded), study.config.confidence
    own = Estimate.of(fit.design.names[column], fit.beta[column], fit.std_errors[column], fit.df_test, confidence)
    size, low, high = (supported(end, own.std_error) for end in (own.estimate, own.lower, own.upper))
    return (
        f"With {listing(fit.design.absorbed)} held fixed, the coefficient of {own.name} is "
        f"{size} ({level(confidence)} CI {low} to {high})."
    )


def _interaction(effects: Sequence[Effect], tests: Sequence[TermTest], study: Study) -> list[str]:
    """The clearest, since an effect is stated at just one value of its partners."""
    pairs = zip(study.plan.declared.predictors, tests, strict=True)
    clear = [
        (test.p, term)
        for term, test in pairs
        if len(term.factors) > 1 and test.p < study.alpha and study.is_focus(term.node)
    ]
    if not clear:
        return []
    p, term = min(clear, key=lambda pair: pair[0])
    nodes = sorted(
        term.node.variables(), key=lambda node: (not study.is_focus(node), len(study.survey.counts.get(node.name, ())))
    )
    first, *others = (phrases.label(study, node) for node in nodes)
    if not others:
        return []
    varies = f"The effect of {first} varies with {listing(others)} ({p_clause(p)})"
    effect = next((effect for effect in effects if effect.node == nodes[0]), None)
    if effect is None or len(others) > 1 or nodes[1] not in effect.given:
        return [f"{varies}."]
    case, there = farthest_case(study, effect, nodes[1])
    where = f"where {others[0]} is {phrases.value(study, nodes[1], case)}"
    return [f"{varies}: {where}, {step_in_words(there, study)} goes with {_change(there, study)}."]


def sentence(effect: Effect, study: Study) -> str:
    if effect.node not in study.input_of.values():
        return f"each increase of {short(float(effect.end))} in {effect.name} goes with {_change(effect, study)}."
    given = listing(
        (
            f"{phrases.label(study, node)} is {phrases.value(study, node, value)}"
            for node, value in effect.given.items()
        ),
        3,
    )
    where = f", where {given}" if given else ""
    if study.is_category(effect.node) and len(common_levels(study, effect.node)) < 2:
        return f"{phrases.label(study, effect.node)} has too few rows in all but one of its levels to compare them."
    # Among many levels, some pair differs by chance.
    if effect.overall_p >= study.alpha and len(study.survey.counts.get(effect.name, ())) > 2:
        unlike = f"do not differ clearly in {phrases.own_response(study)} ({p_clause(effect.overall_p)})"
        return f"the levels of {phrases.label(study, effect.node)} {unlike}{where}."
    if isinstance(effect.end, str):
        return f"{_contrast(effect, study)}{f', given that {given}' if given else ''}."
    return f"{step_in_words(effect, study)} goes with {_change(effect, study)}{where}."


def _contrast(effect: Effect, study: Study) -> str:
    ends, error, sign, response = ends_of(effect, study)
    size, share = _amount(supported(abs(ends[0]), error), sign, study), level(study.config.confidence)
    gap = (
        f"{size} {'higher' if effect.estimate > 0 else 'lower'} where {phrases.label(study, effect.node)} is "
        f"{effect.end} than where it is {effect.start}"
    )
    if effect.p < study.alpha:
        near, far = (supported(end, error) for end in sorted(np.abs(ends[1:])))
        return f"on average, {response} is {gap} ({share} CI {near} to {far})"
    low, high = (_amount(supported(abs(end), error), sign, study) for end in ends[1:])
    return f"on average, {response} is {gap}, but that is within chance ({share} CI {low} lower to {high} higher)"


def drivers(effects: Sequence[Effect], study: Study) -> str | None:
    """For a model that is only to predict, whose effects are not its conclusions."""
    clear = [phrases.label(study, own.node) for own in effects if min(own.p, own.overall_p) < study.alpha]
    return f"The predictions draw most clearly on {listing(clear, 5)}." if clear else None


def _amount(text: str, sign: str, study: Study) -> str:
    return text + sign if study.scale.steps else phrases.amount(study, text)


def ends_of(effect: Effect, study: Study) -> tuple[Floats, float, str, str]:
    """The estimate and its interval, their precision, "%" under a log response, and what they are a change in."""
    reach = study.fit.critical(study.config.confidence) * effect.std_error
    ends, log_factor = effect.estimate + np.array([0, -reach, reach]), study.scale.log_factor
    if log_factor and np.abs(ends).max() * log_factor < LARGEST_LOG_RATIO:
        ends = 100 * np.expm1(ends * log_factor)
        return ends, (ends[2] - ends[1]) / 4, "%", phrases.own_response(study)
    return ends, effect.std_error, "", study.response.text if study.scale.steps else phrases.own_response(study)


def _change(effect: Effect, study: Study) -> str:
    ends, error, sign, response = ends_of(effect, study)
    share, (middle, low, high) = level(study.config.confidence), (supported(end, error) for end in ends)
    if not effect.p < study.alpha:
        middle, high = _amount(middle, sign, study), _amount(high, sign, study)
        return f"no clear change in {response} (estimate {middle}; {share} CI {low} to {high})"
    near, far = (supported(end, error) for end in sorted(np.abs(ends[1:])))
    way = "rise" if effect.estimate > 0 else "fall"
    change = f"a {way} of {_amount(middle.removeprefix('−'), sign, study)} in {response} ({share} CI {near} to {far})"
    return change if sign else change + _turned_back(effect, study)


def _turned_back(effect: Effect, study: Study) -> str:
    """On a scale such as a square root, what the change comes to for a typical row."""
    typical = study.quartiles(study.response.node)[1]
    before, after = study.scale.back(typical + np.array([0, effect.estimate]))
    if study.scale.is_linear or not np.isfinite(after - before):
        return ""
    start, end = (supported(own, abs(after - before)) for own in (before, after))
    amount = phrases.amount(study, end, study.scale.base)
    return f", which takes a typical {phrases.own_response(study)} from {start} to {amount}"


def step_in_words(effect: Effect, study: Study) -> str:
    node, label = effect.node, phrases.label(study, effect.node)
    start, end = phrases.value(study, node, effect.start), phrases.value(study, node, effect.end)
    if isinstance(effect.end, str) or study.distinct(node) <= 2:
        return f"a change in {label} from {start} to {end}"
    if not effect.constant:
        turns = [", where the curve turns," * (value == effect.turn) for value in (effect.start, effect.end)]
        return f"a move in {label} from {start}{turns[0]} to {phrases.amount(study, end, node)}{turns[1]}"
    unit = "days" if study.plan.kind(node) == "date" else phrases.unit(study, node)
    if unit is None:
        return f"each increase of {short(effect.end)} in {label}"
    if unit in CURRENCY_SIGNS:
        return f"each extra {phrases.amount(study, short(effect.end), node)} of {label}"
    if unit == "%":
        unit = "percentage points"
    if effect.end == 1 and (unit == "percentage points" or re.fullmatch(_REGULAR_PLURAL, unit)):
        return f"each extra {unit[:-1]} of {label}"
    if unit[0].isdigit():
        return f"each extra {'' if effect.end == 1 else short(effect.end) + ' × '}{unit} of {label}"
    return f"each increase of {short(effect.end)} {unit} in {label}"
