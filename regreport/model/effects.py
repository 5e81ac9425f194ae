"""What each input goes with, in the user's units, while the others stay at typical values."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from regreport.data.frame import Frame, Labels, Values
from regreport.design.evaluate import numbers
from regreport.design.functions import FUNCTIONS
from regreport.design.syntax import Node
from regreport.model.fit import Fit
from regreport.model.study import Study
from regreport.model.term_tests import joint_test
from regreport.published import INTERNAL
from regreport.stats.arrays import Floats
from regreport.stats.distributions import t_two_sided

CURVE_POINTS = 25
TURN_POINTS = 401
HANDFUL = 5  # rows
MOST_TRIED_LEVELS = 20
SHORT_ARM = 0.1  # of the other, below which a curve is told as going one way
_MONOTONE = [name for name, function in FUNCTIONS.items() if function.is_monotone]
Setting = Mapping[Node, float | str]
Step = tuple[Node, float | str, float | str, Setting]
Contrast = tuple[float | str, float | str, float, float, float]  # start, end, estimate, its error, p


@dataclass(frozen=True)
class Effect:
    """The change in the modelled response as one input goes from `start` to `end`."""

    name: str
    start: float | str
    end: float | str
    estimate: float
    std_error: float
    p: float
    constant: bool  # the same change goes with any such step
    overall_p: float  # for a category, that all its levels are alike
    node: Node = field(metadata=INTERNAL)
    turn: float | None = field(metadata=INTERNAL)  # of the curve, at one end of the step
    given: Setting = field(metadata=INTERNAL)  # the inputs that it depends on, each at the value where it is stated


def typical(study: Study, node: Node) -> float | str:
    """The most common level, or the median."""
    if study.is_category(node):
        counts = study.survey.counts[node.name]
        return max(counts, key=counts.__getitem__)
    return study.spread(node).low if study.distinct(node) <= 2 else float(study.quartiles(node)[1])


def common_levels(study: Study, node: Node) -> list[str]:
    """Those with more than a handful of rows, in the model's order. In a small, even design, that is all of them."""
    counts = study.survey.counts[node.name]
    enough = min(HANDFUL, max(*counts.values(), 2))
    return [level for level, rows in counts.items() if rows >= enough]


def design_rows(study: Study, settings: Sequence[Setting], fit: Fit | None = None, moved: Node | None = None) -> Floats:
    """Rows of [1 X], by default the declared one, with every input that is not set at its typical value.

    For the difference that one input makes, name it as `moved`: the terms without it may then be left at zero.
    """
    fit = fit or study.fit
    design, inputs, variables = fit.design, study.plan.declared.inputs(), fit.design.formula.variables()
    if moved is not None and not fit.aliased:
        design = replace(design, terms=design.terms_in(moved))
        variables = tuple(node for coded in design.terms for node in coded.term.node.variables())
        owners = (study.input_of.get(name) for node in variables for name in node.columns())
        inputs = tuple(dict.fromkeys(filter(None, owners)))
    columns: dict[str, Values] = {}
    varied = {node for setting in settings for node in setting}
    for node in inputs:
        usual = typical(study, node)
        values = [setting.get(node, usual) for setting in settings] if node in varied else [usual]
        column = Labels.of(list(map(str, values))) if isinstance(usual, str) else np.array(values, float)
        columns[node.name] = column[np.arange(len(settings)) % len(values)]
    # What only the other model has is held at one value, which a step between two rows cancels.
    for node in variables:
        if node.name not in columns and not set(node.columns()) <= columns.keys():
            levels = design.levels.get(node.name)
            columns[node.name] = Labels.of([levels[0]] * len(settings)) if levels else np.ones(len(settings))
    rows = design.predictors(Frame(np.arange(len(settings)), columns))
    # A term with no estimate at all counts as left out: it follows the others, as it does in the data.
    if fit.aliased:
        idle = [column for coded in design.terms if not fit.kept_of(coded) for column in coded.columns]
        rows[:, idle] = rows @ fit.recipes[:, np.searchsorted(fit.aliased, np.array(idle, int))]
    return rows


def grid(study: Study, node: Node) -> Sequence[float] | Sequence[str]:
    if study.is_category(node):
        return list(study.survey.counts[node.name])
    points = 2 if study.distinct(node) <= 2 else CURVE_POINTS
    return [float(value) for value in np.linspace(study.spread(node).low, study.spread(node).high, points)]


def whole_effects(study: Study) -> list[Effect]:
    """Of a round step in each of the study's whole terms."""
    fit, effects = study.fit, []
    for coded in study.whole_terms:
        node, column = coded.term.node, coded.columns.start
        step = 1 if study.distinct(node) == 2 else 10 ** np.floor(np.log10(numbers(node, study.sample).std() or 1))
        size, error = fit.combinations(step * np.eye(1, len(fit.beta), column))
        p = fit.p_values[column]
        effects.append(Effect(coded.term.text, 0, step, size[0], error[0], p, True, p, node, None, {}))
    return effects


def measure(study: Study) -> list[Effect]:
    """The clearest first."""
    inputs = study.plan.declared.inputs()
    steps: list[Step] = []
    shapes: dict[Node, tuple[bool, float | None, Setting]] = {}
    for node in inputs:
        own = [(coded.term, coded.term.node.columns()) for coded in study.fit.design.terms_in(node)]
        is_straight = all(node in term.factors and len(term.node.variables()) == len(term.factors) for term, _ in own)
        partners = tuple(dict.fromkeys(study.input_of[name] for _, columns in own for name in sorted(columns)))
        is_monotone = is_straight or (len(own) == 1 and own[0][0].node in (Node(op, (node,)) for op in _MONOTONE))
        turn = None if is_monotone else _turning_point(study, node)
        moves = _steps(study, node, is_straight, turn)
        given = _where_estimable(study, node, moves, [other for other in partners if other != node])
        shapes[node] = is_straight, turn, given
        steps += [(node, start, end, given) for start, end in moves]
    effects = []
    for node, (start, end, estimate, error, p), overall_p in _clearest(study, steps):
        is_straight, turn, given = shapes[node]
        if overall_p < study.alpha <= p and len(common_levels(study, node)) > 2:
            for _, contrast, _ in _clearest(study, _from_lowest(study, node, given)):
                start, end, estimate, error, p = contrast
        effects.append(Effect(node.name, start, end, estimate, error, p, is_straight, overall_p, node, turn, given))
    return effects


def _where_estimable(
    study: Study, node: Node, moves: Sequence[tuple[float | str, float | str]], partners: Sequence[Node]
) -> Setting:
    """The partners at their typical values; or, where cells are empty, at the levels that allow the most steps."""
    given = {partner: typical(study, partner) for partner in partners}
    if not study.fit.aliased or not moves:
        return given

    def estimable(setting: Setting) -> int:
        ends = design_rows(study, [{**setting, node: value} for move in moves for value in move])
        return int(study.fit.estimable(ends[1::2] - ends[::2]).sum())

    for partner in filter(study.is_category, partners):
        counts = study.survey.counts[partner.name]
        commonest = sorted(counts, key=lambda level: -counts[level])[:MOST_TRIED_LEVELS]
        given = max((given | {partner: level} for level in commonest), key=estimable)
    return given


def _clearest(study: Study, steps: Sequence[Step]) -> list[tuple[Node, Contrast, float]]:
    """For each input, its clearest step that can be estimated, and the p-value of all its levels together."""
    fit = study.fit
    ends = design_rows(study, [{**given, node: value} for node, start, end, given in steps for value in (start, end)])
    rows = ends[1::2] - ends[::2]
    estimates, errors = fit.combinations(rows)
    is_estimated = np.isfinite(estimates) & rows[:, list(fit.kept)].any(axis=1)
    places: dict[Node, list[int]] = {}
    for place in np.argsort(-np.nan_to_num(np.abs(estimates / errors)), kind="stable"):
        if is_estimated[place]:
            places.setdefault(steps[place][0], []).append(place)
    found = []
    for node, own in places.items():
        best = own[0]
        p = t_two_sided(estimates[best] / errors[best], fit.df_test)
        overall_p, contrasts = p, sum(step[0] == node for step in steps) if study.is_category(node) else 1
        if contrasts > 1:
            is_whole = len(own) == contrasts
            overall_p = joint_test(fit, node.name, estimates[own], rows[own] @ fit.root).p if is_whole else np.nan
        found.append((node, (steps[best][1], steps[best][2], estimates[best], errors[best], p), overall_p))
    return found


def cases_of(study: Study, node: Node) -> Sequence[float | str]:
    """The values of an input at which another's effect is stated: its common levels, or its quartiles."""
    if study.is_category(node):
        return common_levels(study, node) or list(study.survey.counts[node.name])
    first, _, third = study.quartiles(node).tolist()
    return (
        [first, third]
        if study.distinct(node) > 2 and first < third
        else [study.spread(node).low, study.spread(node).high]
    )


def farthest_case(study: Study, effect: Effect, partner: Node) -> tuple[float | str, Effect]:
    """The partner's level or quartile at which the effect is least like that at its typical value.

    If it is unclear there, that is where it is clearest.
    """
    cases = cases_of(study, partner)
    ends = design_rows(
        study, [{effect.node: end, partner: case} for case in cases for end in (effect.start, effect.end)]
    )
    estimates, errors = study.fit.combinations(ends[1::2] - ends[::2])
    unlike = estimates - effect.estimate if effect.p < study.alpha else estimates / errors
    at = int(np.nan_to_num(np.abs(unlike), nan=-1).argmax())
    p = t_two_sided(estimates[at] / errors[at], study.fit.df_test)
    return cases[at], replace(effect, estimate=estimates[at], std_error=errors[at], p=p)


def in_each_level(study: Study, effect: Effect, partner: Node) -> dict[str, Effect]:
    levels = list(study.survey.counts[partner.name])
    steps = [{**effect.given, effect.node: end, partner: own} for own in levels for end in (effect.start, effect.end)]
    ends = design_rows(study, steps)
    return {
        name: replace(effect, estimate=size, std_error=error, p=t_two_sided(size / error, study.fit.df_test))
        for name, size, error in zip(levels, *study.fit.combinations(ends[1::2] - ends[::2]), strict=True)
    }


def _from_lowest(study: Study, node: Node, given: Setting) -> list[Step]:
    """For a category whose levels differ from each other, but not from a reference that lies between them."""
    levels = common_levels(study, node)
    means = study.fit.combinations(design_rows(study, [{**given, node: level} for level in levels]))[0]
    lowest = levels[int(np.nan_to_num(means, nan=np.inf).argmin())]
    return [(node, lowest, level, given) for level in levels if level != lowest]


def _turning_point(study: Study, node: Node) -> float | None:
    """Between the quartiles, where a step from one to the other would hide both arms of the curve."""
    if study.is_category(node) or study.distinct(node) <= 2:
        return None
    first, _, third = study.quartiles(node)
    points = np.linspace(first, third, TURN_POINTS)
    curve = design_rows(study, [{node: float(point)} for point in points]) @ study.fit.beta
    arms = {at: np.abs(curve[[0, -1]] - curve[at]) for at in (curve.argmin(), curve.argmax())}
    inner = [at for at, both in arms.items() if both.min() > SHORT_ARM * both.max()]
    return (
        round(float(points[inner[0]]), 1 - math.floor(math.log10(third - first)))
        if inner and np.isfinite(curve).all()
        else None
    )


def _steps(
    study: Study, node: Node, is_straight: bool, turn: float | None
) -> Sequence[tuple[float | str, float | str]]:
    if study.is_category(node):
        common = common_levels(study, node)
        reference, *others = common if len(common) > 1 else study.survey.counts[node.name]
        return [(reference, other) for other in others]
    spread, (first, _, third) = study.spread(node), study.quartiles(node)
    if spread.low == spread.high:
        return []
    if study.distinct(node) <= 2:
        return [(spread.low, spread.high)]
    if is_straight:
        column = np.asarray(study.sample.columns.get(node.name, 0.5))
        step = 10.0 ** math.floor(math.log10(1.5 * spread.sd))
        return [(0.0, max(step, 1.0) if (column % 1 == 0).all() else step)]
    if turn is not None:
        return [(float(first), turn) if turn - first > third - turn else (turn, float(third))]
    return [(float(first), float(third)) if first < third else (spread.low, spread.high)]
