"""What each input goes with, in the user's units, while the others stay at typical values."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from regreport.data.frame import Frame, Labels, Values
from regreport.design.syntax import Node
from regreport.model.study import Study
from regreport.stats.arrays import Floats
from regreport.stats.distributions import t_two_sided

CURVE_POINTS = 25
Setting = Mapping[Node, float | str]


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
    node: Node = field(repr=False)
    partners: tuple[Node, ...] = field(repr=False)  # the inputs that it depends on


def typical(study: Study, node: Node) -> float | str:
    """The most common level, or the median."""
    if study.is_category(node):
        counts = study.survey.counts[node.name]
        return max(counts, key=counts.__getitem__)
    return study.spread(node).low if study.distinct(node) <= 2 else float(study.quartiles(node)[1])


def design_rows(study: Study, settings: Sequence[Setting]) -> Floats:
    """Rows of [1 X], with every input that is not set at its typical value."""
    columns: dict[str, Values] = {}
    for node in study.plan.declared.inputs():
        usual = typical(study, node)
        values = [setting.get(node, usual) for setting in settings]
        columns[node.name] = Labels.of(list(map(str, values))) if isinstance(usual, str) else np.array(values, float)
    return study.fit.design.predictors(Frame(np.arange(len(settings)), columns))


def grid(study: Study, node: Node) -> Sequence[float] | Sequence[str]:
    if study.is_category(node):
        return list(study.survey.counts[node.name])
    points = 2 if study.distinct(node) <= 2 else CURVE_POINTS
    return [float(value) for value in np.linspace(study.spread(node).low, study.spread(node).high, points)]


def measure(study: Study) -> list[Effect]:
    """The clearest first. A category gives the level that differs most clearly from its reference."""
    fit, inputs = study.fit, study.plan.declared.inputs()
    terms = [(term, set(term.node.columns())) for term in study.plan.declared.predictors]
    owner = {name: node for node in inputs for name in node.columns()}
    steps: list[tuple[Node, float | str, float | str]] = []
    shapes: dict[Node, tuple[bool, tuple[Node, ...]]] = {}
    for node in inputs:
        own = [(term, columns) for term, columns in terms if node.columns()[0] in columns]
        is_straight = all(node in term.factors and len(term.node.variables()) == len(term.factors) for term, _ in own)
        partners = tuple(dict.fromkeys(owner[name] for _, columns in own for name in sorted(columns)))
        shapes[node] = is_straight, tuple(other for other in partners if other != node)
        steps += [(node, start, end) for start, end in _steps(study, node, is_straight)]
    rows = design_rows(study, [{node: value} for node, *ends in steps for value in ends])
    estimates, errors = fit.combinations(rows[1::2] - rows[::2])
    clearness = np.nan_to_num(np.abs(estimates / errors))
    effects: dict[Node, Effect] = {}
    for place in np.argsort(-clearness, kind="stable"):
        node, start, end = steps[place]
        if node not in effects and np.isfinite(estimates[place]):
            p = t_two_sided(estimates[place] / errors[place], fit.df_test)
            effects[node] = Effect(
                node.name, start, end, estimates[place], errors[place], p, shapes[node][0], node, shapes[node][1]
            )
    return list(effects.values())


def _steps(study: Study, node: Node, is_straight: bool) -> Sequence[tuple[float | str, float | str]]:
    if study.is_category(node):
        reference, *others = study.survey.counts[node.name]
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
    return [(float(first), float(third)) if first < third else (spread.low, spread.high)]
