"""A conclusion in the units of its sentence, for the figures and tables that follow it from one fit to another."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regreport.describe import phrases
from regreport.describe.effect_sentences import LARGEST_LOG_RATIO, step_in_words
from regreport.document import Axis, Intervals, Layer, Panel, Rule
from regreport.measures import Measures
from regreport.model.conclusions import Estimate
from regreport.stats.arrays import Floats
from regreport.wording import supported


@dataclass(frozen=True)
class Stated:
    name: str  # within a sentence
    title: str
    axis: str
    sign: str  # "%" or nothing
    ends: Floats  # for each fit: the estimate, and its interval

    def text(self, value: float) -> str:
        return supported(value, float(np.nan_to_num(self.ends[:, 2] - self.ends[:, 1]).max()) / 4)

    def with_interval(self, fit: int) -> str:
        size, low, high = map(self.text, self.ends[fit])
        return f"{size}{self.sign} ({low} to {high})"

    @property
    def span(self) -> str:
        low, high = (self.text(end.reduce(self.ends[:, 0])) + self.sign for end in (np.fmin, np.fmax))
        return f"between {low} and {high}" if low != high else f"at {low}"

    def panel(self, fits: Sequence[str]) -> Panel:
        layers: list[Layer] = [Rule("x", 0), Intervals(*self.ends.T)]
        return Panel(self.title, Axis(self.axis), Axis(names=fits), layers)


def stated(at: int, estimates: Sequence[Estimate], found: Measures) -> Stated:
    """The conclusion at this place, by each of several fits."""
    study, items = found.study, found.challenges.conclusions.items
    own, declared = items[at], found.challenges.declared[at]
    ends = np.array([(each.estimate, each.lower, each.upper) for each in estimates])
    effect = next((each for each in found.effects if own.step and each.node == own.step.node), None)
    if own.step and isinstance(own.step.end, str):
        label, contrast = phrases.label(study, own.step.node), f"{own.step.end} against {own.step.start}"
        name, title = f"{contrast} in {label}", f"{label}: {contrast}"
    elif effect and declared.estimate and sum(effect.node in each.inputs for each in items) == 1:
        name, title = phrases.label(study, effect.node), f"For {step_in_words(effect, study)}"
        ends *= effect.estimate / declared.estimate
        ends[:, 1:].sort()
    else:
        return Stated(own.name, own.name, "Coefficient" if own.is_coefficient else "Effect", "", ends)
    factor, response = study.scale.log_factor, phrases.own_response(study)
    if factor and not (np.abs(ends) * factor >= LARGEST_LOG_RATIO).any():
        return Stated(name, title, f"Change in {response} (%)", "%", 100 * np.expm1(ends * factor))
    changed = study.response.text if study.scale.steps else phrases.titled(study, study.scale.base, response)
    return Stated(name, title, f"Change in {changed}", "", ends)
