"""What a study concludes, and whether another fit concludes otherwise."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from regreport.design.evaluate import numbers
from regreport.design.matrix import CodedTerm, Design
from regreport.design.syntax import Node
from regreport.model.effects import Effect, Setting, common_levels, design_rows
from regreport.model.fit import Fit
from regreport.model.study import Study
from regreport.published import INTERNAL
from regreport.stats.arrays import Floats
from regreport.stats.distributions import t_critical, t_two_sided

# Any refit moves every p-value a little, so one that crosses the level must also move by this factor.
P_MARGIN = 3
SIZE_SHARE = 0.25
SIZE_ERRORS = 1.5
MOST_LEVELS = 6  # past this, a category concludes only its clearest contrast
Kind = Literal["sign", "lost", "gained", "size"]
KINDS: tuple[Kind, ...] = ("sign", "lost", "gained", "size")  # the gravest first


@dataclass(frozen=True)
class Step:
    """One input's move, with those that it depends on held at `given`."""

    node: Node
    start: float | str
    end: float | str
    given: Setting
    per: float = 1.0  # what turns the change in the response into a coefficient


@dataclass(frozen=True, eq=False)
class Conclusion:
    """A combination of the declared coefficients: one of them, or the effect of a step."""

    name: str
    weights: Floats
    inputs: frozenset[Node]
    step: Step | None
    is_coefficient: bool


@dataclass(frozen=True)
class Estimate:
    name: str
    estimate: float
    std_error: float
    p: float
    lower: float
    upper: float

    @classmethod
    def of(cls, name: str, size: float, error: float, df: int, confidence: float) -> "Estimate":
        reach = t_critical(confidence, df) * error
        return cls(name, size, error, t_two_sided(np.divide(size, error), df), size - reach, size + reach)


@dataclass(frozen=True)
class Change:
    name: str
    kind: Kind
    before: float
    after: float
    std_error: float
    p_before: float
    p_after: float
    is_coefficient: bool = field(default=True, metadata=INTERNAL)


def kind_of_change(before: Estimate, after: Estimate, alpha: float, margin: float = P_MARGIN) -> Kind | None:
    """The one rule for whether a conclusion changed: it reversed, crossed α, or moved much."""
    was, now = before.p < alpha, after.p < alpha
    if now and before.estimate * after.estimate < 0:
        return "sign"
    if was and after.p >= alpha and after.p > margin * before.p:
        return "lost"
    if now and before.p >= alpha and before.p > margin * after.p:
        return "gained"
    moved = abs(after.estimate - before.estimate)
    is_far = moved > SIZE_SHARE * abs(before.estimate) and moved > SIZE_ERRORS * min(before.std_error, after.std_error)
    return "size" if was and is_far else None


@dataclass(frozen=True)
class Conclusions:
    study: Study
    items: Sequence[Conclusion]

    @property
    def inputs(self) -> frozenset[Node]:
        return frozenset(node for conclusion in self.items for node in conclusion.inputs)

    @cached_property
    def weights(self) -> Floats:
        """On the declared coefficients, with a row for each conclusion."""
        return np.reshape([own.weights for own in self.items], (-1, len(self.study.fit.beta)))

    @cached_property
    def _declared(self) -> tuple[Floats, Floats]:
        """Every challenge compares with these."""
        return self.study.fit.combinations(self._weights(self.study.fit, {}))

    def under(self, fit: Fit, stretch: float = 1.0, at: Setting | None = None) -> list[Estimate]:
        """By any fit. `stretch` turns its response's scale into the declared one, and `at` sets other inputs."""
        is_declared = fit is self.study.fit and not at
        estimates, errors = self._declared if is_declared else fit.combinations(self._weights(fit, at or {}))
        return [
            Estimate.of(own.name, size, error, fit.df_test, self.study.config.confidence)
            for own, size, error in zip(self.items, stretch * estimates, abs(stretch) * errors, strict=True)
        ]

    def changes(self, before: Sequence[Estimate], after: Sequence[Estimate], margin: float = P_MARGIN) -> list[Change]:
        """The gravest first."""
        found = [
            Change(own.name, kind, old.estimate, new.estimate, old.std_error, old.p, new.p, own.is_coefficient)
            for own, old, new in zip(self.items, before, after, strict=True)
            if (kind := kind_of_change(old, new, self.study.alpha, margin))
        ]
        return sorted(found, key=lambda own: (KINDS.index(own.kind), -abs(own.after - own.before) / own.std_error))

    def recoded_by(self, design: Design) -> set[str]:
        """The names of the conclusions whose inputs have other terms in this design."""
        new_terms = set(design.formula.predictors) ^ set(self.study.fit.design.formula.predictors)
        columns = {name for term in new_terms for name in term.node.columns()}
        return {own.name for own in self.items if any(columns.intersection(node.columns()) for node in own.inputs)}

    def changed_by(self, fit: Fit, margin: float = P_MARGIN) -> list[Change]:
        return self.changes(self.under(self.study.fit), self.under(fit), margin)

    def _weights(self, fit: Fit, at: Setting) -> Floats:
        """The same coefficients, where the other model has the same terms in their inputs; else the same step."""
        declared, design = self.study.fit.design, fit.design
        places = {name: place for place, name in enumerate(design.names)}
        recoded = self.recoded_by(design)
        rows = np.full((len(self.items), len(design.names)), np.nan)
        for row, own in zip(rows, self.items, strict=True):
            used = {declared.names[column]: own.weights[column] for column in np.flatnonzero(own.weights)}
            if own.name not in recoded and used.keys() <= places.keys():
                row[:] = 0
                row[[places[name] for name in used]] = list(used.values())
            elif own.step:
                row[:] = _step_weights(self.study, own.step, fit, at)
        return rows


def _step_weights(study: Study, step: Step, fit: Fit, at: Setting) -> Floats:
    settings = [{**step.given, **at, step.node: value} for value in (step.start, step.end)]
    start, end = design_rows(study, settings, fit, step.node)
    return np.asarray((end - start) / step.per)


def conclusions_of(study: Study, effects: Sequence[Effect]) -> Conclusions:
    """Those about the `focus`. A model that is only to predict, and has no focus, concludes nothing."""
    if study.fit.obstacle or (study.config.goal == "predict" and not study.plan.focus):
        return Conclusions(study, [])
    stated = [effect for effect in effects if study.is_focus(effect.node) and effect.node not in study.unclustered]
    parts = {name for coded in study.whole_terms for name in coded.term.node.columns()}
    items = [_of_step(study, step) for own in stated if own.name not in parts for step in _steps(study, own)]
    items += [_of_coefficient(study.fit.design, coded, coded.columns.start) for coded in study.whole_terms]
    return Conclusions(study, [*items, *_of_interactions(study)])


def _steps(study: Study, effect: Effect) -> Iterator[Step]:
    node, terms = effect.node, study.fit.design.terms_in(effect.node)
    if study.is_category(node):
        first, *others = common_levels(study, node) or [""]
        if len(others) < MOST_LEVELS:
            yield from (Step(node, first, level, effect.given) for level in others)
        elif effect.overall_p < study.alpha:
            yield Step(node, effect.start, effect.end, effect.given)
    elif (len(terms) > 1 and not effect.constant) or not terms[0].is_number:
        yield Step(node, effect.start, effect.end, effect.given)
    else:
        # Between values that occur, so that a model which takes the input as levels can make the same step.
        low, high = np.quantile(numbers(node, study.sample), [0.25, 0.75], method="inverted_cdf").tolist()
        low, high = (low, high) if low < high else (study.spread(node).low, study.spread(node).high)
        step = Step(node, low, high, effect.given)
        per = _step_weights(study, step, study.fit, {})[terms[0].columns.start] if len(terms) == 1 else high - low
        if per:
            yield Step(node, low, high, effect.given, float(per))


def _of_step(study: Study, step: Step) -> Conclusion:
    weights = _step_weights(study, step, study.fit, {})
    columns = np.flatnonzero(weights)
    if len(columns) == 1 and np.isclose(weights[columns[0]], 1):
        return Conclusion(study.fit.design.names[columns[0]], weights.round(), frozenset([step.node]), step, True)
    name = f"{step.node.name} ({step.end} against {step.start})" if isinstance(step.end, str) else step.node.name
    return Conclusion(name, weights, frozenset([step.node]), step, False)


def _of_interactions(study: Study) -> Iterator[Conclusion]:
    design = study.fit.design
    for coded in design.terms:
        inputs = frozenset(coded.term.node.variables())
        if len(coded.term.factors) > 1 and len(coded.columns) < MOST_LEVELS and any(map(study.is_focus, inputs)):
            for column in study.fit.kept_of(coded):
                yield _of_coefficient(design, coded, column)


def _of_coefficient(design: Design, coded: CodedTerm, column: int) -> Conclusion:
    weights = np.eye(1, len(design.names), column)[0]
    return Conclusion(design.names[column], weights, frozenset(coded.term.node.variables()), None, True)
