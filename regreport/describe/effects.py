"""Effects as sentences and plots."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from regreport import cells
from regreport.describe import phrases, time_axis
from regreport.describe.phrases import CURRENCY_SIGNS
from regreport.design.evaluate import numbers
from regreport.design.matrix import CodedTerm
from regreport.design.syntax import Node
from regreport.diagnostics.plotted import Plotted
from regreport.document import (
    Axis,
    Band,
    Cell,
    Figure,
    Heading,
    Intervals,
    Layer,
    Line,
    Number,
    Panel,
    Points,
    Section,
    Table,
)
from regreport.model.conclusions import Estimate
from regreport.model.effects import Effect, common_levels, design_rows, farthest_case, grid, in_each_level
from regreport.model.study import Study
from regreport.model.term_tests import TermTest
from regreport.stats.arrays import Floats
from regreport.wording import count, level, listing, p_clause, sentences, short, supported

PLOTTED = 12
MOST_LINES = 6
MOST_LEVELS = 40
_REGULAR_PLURAL = r"[a-z]{2,}([b-dgk-rtwy]|[^hsi]e)s"  # miles and hours, but not inches or ms


def main_effects(effects: Sequence[Effect], tests: Sequence[TermTest], study: Study, most: int = 4) -> list[str]:
    """For page one: the clear effects, or else the least unclear."""
    if study.fit.obstacle:
        return []
    inputs = [node for node in study.plan.declared.inputs() if study.varies(node)]
    estimated = {effect.node for effect in effects}
    effects = [effect for effect in effects if study.is_focus(effect.node) and effect.node not in study.unclustered]
    whole = _whole_terms(study)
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
    if (more := len(clear) - most) > 0:
        lines.append(f"{count(more, 'other predictor has', 'other predictors have')} a clear effect too.")
    if study.plan.focus and shown and not clear:
        lines.append(
            "These data do not settle whether there is an effect, which is not proof that there is none. "
            "Report the interval, and not “no effect”."
        )
    crossed = _crossed_terms(study, estimated | parts)
    lines += [_coefficient(coded, study) for coded in crossed[:most]] or _interaction(effects, tests, study)
    estimated |= parts.union(*(coded.term.node.variables() for coded in crossed))
    if tangled := [phrases.label(study, node) for node in inputs if study.is_focus(node) and node not in estimated]:
        lines.append(f"The data cannot separate the effect of {listing(tangled, 4)} from the others.")
    return [line[0].upper() + line[1:] for line in lines]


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


def _whole_terms(study: Study) -> list[Effect]:
    """A ratio or a sum of columns that no other term uses is stated as itself, and not column by column."""
    fit, effects = study.fit, []
    uses = Counter(name for term in study.plan.declared.predictors for name in term.node.columns())
    for coded in fit.design.terms:
        node, column = coded.term.node, coded.columns.start
        is_whole = len(coded.term.factors) == 1 and len(node.variables()) > 1
        is_own = is_whole and coded.is_number and all(uses[name] == 1 for name in node.columns())
        if coded in study.named_whole or (is_own and fit.kept_of(coded) and study.is_focus(node)):
            spread = numbers(node, study.sample).std() or 1
            step = 1 if study.distinct(node) == 2 else 10 ** np.floor(np.log10(spread))
            size, error = fit.combinations(step * np.eye(len(fit.beta))[[column]])
            p = fit.p_values[column]
            effects.append(Effect(coded.term.text, 0, step, size[0], error[0], p, True, p, node, None, {}))
    return effects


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
    return [f"{varies}: {where}, {_step(there, study)} goes with {_change(there, study)}."]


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
    return f"{_step(effect, study)} goes with {_change(effect, study)}{where}."


def _ends(effect: Effect, study: Study) -> tuple[Floats, float, str, str]:
    """The estimate and its interval, their precision, "%" under a log response, and what they are a change in."""
    reach = study.fit.critical(study.config.confidence) * effect.std_error
    ends, log_factor = effect.estimate + np.array([0, -reach, reach]), study.scale.log_factor
    if log_factor and np.abs(ends).max() * log_factor < 10:
        ends = 100 * np.expm1(ends * log_factor)
        return ends, (ends[2] - ends[1]) / 4, "%", phrases.own_response(study)
    return ends, effect.std_error, "", study.response.text if study.scale.steps else phrases.own_response(study)


def _change(effect: Effect, study: Study) -> str:
    ends, error, sign, response = _ends(effect, study)

    def amount(text: str) -> str:
        return text + sign if study.scale.steps else phrases.amount(study, text)

    share, (middle, low, high) = level(study.config.confidence), (supported(end, error) for end in ends)
    if not effect.p < study.alpha:
        return f"no clear change in {response} (estimate {amount(middle)}; {share} CI {low} to {amount(high)})"
    near, far = (supported(end, error) for end in sorted(np.abs(ends[1:])))
    way = "rise" if effect.estimate > 0 else "fall"
    return f"a {way} of {amount(middle.removeprefix('−'))} in {response} ({share} CI {near} to {far})"


def _step(effect: Effect, study: Study) -> str:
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


def describe(effects: Sequence[Effect], study: Study, plotted: Plotted) -> Section:
    if study.fit.obstacle or not effects:
        return Section("model", "", "")
    shown = effects[:PLOTTED]
    caption = sentences(
        f"{'Median' if study.scale.steps else 'Mean'} {phrases.own_response(study)} across each predictor, with its "
        f"{level(study.config.confidence)} band"
        + (", the others at their medians or most common levels." if len(effects) > 1 else "."),
        "Each point is a row, moved to those values of the others." if len(effects) > 1 else None,
        f"The clearest relation is with {phrases.label(study, shown[0].node)}." if len(effects) > 1 else None,
        f"The {PLOTTED} clearest of {len(effects):,} are shown." if len(effects) > PLOTTED else None,
    )
    # A long list of levels makes a tall panel, so those come last.
    panels = sorted((panel(effect, study, plotted) for effect in shown), key=lambda own: len(own.x.names) > MOST_LINES)
    figure = Figure(caption, _on_one_scale(panels), columns=2 if len(shown) in (1, 2, 4) else 3)
    return Section("model", "", "", [Heading("Effects"), figure, *by_level(effects, study)])


def by_level(effects: Sequence[Effect], study: Study) -> Iterator[Table]:
    """Where a focus interacts with a category, its effect in every level."""
    pairs = [(own, node) for own in effects if study.plan.focus and study.is_focus(own.node) for node in own.given]
    for place, (effect, partner) in enumerate((pair for pair in pairs if study.is_category(pair[1])), 1):
        rows: list[list[Cell]] = []
        for name, own in in_each_level(study, effect, partner).items():
            ends, error, sign, _ = _ends(own, study)
            shown = (Number(end, supported(end, error) + sign * np.isfinite(end).item()) for end in ends)
            size = cells.whole(study.survey.counts[partner.name][name])
            rows.append([name, size, *shown, cells.p_value(own.p, study.alpha)])
        label = phrases.label(study, partner)
        caption = (
            f"What goes with {_step(effect, study)}, in each level of {label}: the change in "
            f"{_ends(effect, study)[3]}, with its {level(study.config.confidence)} interval."
        )
        yield Table(
            f"effect-by-level-{place}", caption, [label, "Rows", "Effect", "from", "to", "p"], rows, MOST_LEVELS
        )


def _on_one_scale(panels: list[Panel]) -> list[Panel]:
    """So that a flat effect looks flat."""
    spans = [layer for panel in panels for layer in panel.layers if isinstance(layer, Band | Intervals)]
    points = [layer.y for panel in panels for layer in panel.layers if isinstance(layer, Points)]
    ends = np.concatenate([*points, *(end for layer in spans for end in (layer.lower, layer.upper))])
    ends = ends[np.isfinite(ends)]
    if len(panels) < 2 or not len(ends):
        return panels
    limits = (ends.min() - 0.04 * np.ptp(ends), ends.max() + 0.04 * np.ptp(ends))
    return [replace(panel, y=replace(panel.y, limits=limits)) for panel in panels]


def panel(effect: Effect, study: Study, plotted: Plotted) -> Panel:
    node = effect.node
    values = grid(study, node)[:MOST_LEVELS]

    def along(others: dict[Node, float | str]) -> tuple[Floats, Floats, Floats]:
        centre, errors = study.fit.combinations(
            design_rows(study, [{**effect.given, node: value, **others} for value in values])
        )
        return study.scale.back(centre), *study.scale.band(centre, study.fit.critical(study.config.confidence) * errors)

    y = Axis(phrases.titled(study, study.scale.base, phrases.own_response(study)))
    centre, lower, upper = along({})
    if study.is_category(node):
        every = len(study.survey.counts[node.name])
        title = phrases.label(study, node) + (f" (first {MOST_LEVELS} of {every:,})" if every > MOST_LEVELS else "")
        return Panel("", Axis(title, names=list(map(str, values))), y, [Intervals(centre, lower, upper)])
    x = np.array(values, float)
    own_x, own_y = numbers(node, plotted.frame), numbers(study.response.node, plotted.frame)
    curve = study.fit.combinations(design_rows(study, [{**effect.given, node: value} for value in values]))[0]
    if len(study.plan.declared.inputs()) > 1:
        own_y = own_y - study.fit.on(plotted.frame).fitted + np.interp(own_x, x, curve, np.nan, np.nan)
    layers: list[Layer] = [Band(x, lower, upper), plotted.points(own_x, study.scale.back(own_y)), Line(x, centre)]
    splitters = [other for other in effect.given if study.is_category(other) and len(grid(study, other)) <= MOST_LINES]
    if splitters:
        curves = {str(name): along({splitters[0]: name}) for name in grid(study, splitters[0])}
        layers = [Band(x, *ends[1:]) for ends in curves.values()]
        layers += [Line(x, ends[0], "series", name) for name, ends in curves.items()]
    return Panel("", time_axis.axis(study, node), y, layers)
