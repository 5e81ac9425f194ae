"""The user's own criteria, in words."""

import re

import numpy as np

from regreport.judge.criteria import Criterion, CriterionGate, Limit, Subject
from regreport.wording import capitalised, level, listing, number, short, supported

_NAMES = {
    "rows": "the number of rows",
    "r_squared": "R²",
    "adj_r_squared": "adjusted R²",
    "sigma": "the residual standard error",
    "f_p": "the p-value of the model's F test",
    "cv_rmse": "the error as a share of the mean, CV(RMSE),",
    "loo_rmse": "the leave-one-out error",
    "holdout_rmse": "the held-out error",
    "holdout_bias": "the held-out bias",
    "holdout_mape": "the held-out mean relative error",
    "holdout_median_ratio": "the held-out median of predicted ÷ actual",
    "holdout_coverage": "the held-out coverage",
    "coef": "the coefficient of {}",
    "se": "the standard error of {}",
    "t": "the t statistic of {}",
    "p": "the p-value of {}",
    "lower": "the lower end of the interval for {}",
    "upper": "the upper end of the interval for {}",
    "vif": "the VIF of {}",
}
_SIDES = {(False, True): "at least", (False, False): "above", (True, True): "at most", (True, False): "below"}


def _name(subject: Subject) -> str:
    return _NAMES[subject.statistic].format(subject.of)


def _allowed(limits: list[Limit]) -> str:
    if len(limits) == 2 and all(own.is_allowed for own in limits):
        return f"from {short(limits[0].at, 12)} to {short(limits[1].at, 12)}"
    return listing(f"{_SIDES[own.is_ceiling, own.is_allowed]} {short(own.at, 12)}" for own in limits)


def asked(criterion: Criterion) -> str:
    """As it was typed, unless it only sets limits on one statistic."""
    if not criterion.limits:
        return criterion.text
    return f"{capitalised(_name(*criterion.subjects.values()))} is {_allowed(criterion.limits)}"


def found(gate: CriterionGate, confidence: float) -> str:
    """To stand beside what was asked."""
    if not gate.criterion.limits:
        return _values(gate)
    (value,) = gate.values.values()
    return _apart_from(value, gate.criterion.text) + _interval(gate, confidence)


def message(gate: CriterionGate, confidence: float) -> str:
    """To stand alone."""
    said, limits = _values(gate), gate.criterion.limits
    if gate.status == "pass":
        return said + _interval(gate, confidence)
    said += f", but must be {_allowed(limits)}" if limits else f", against the criterion {gate.criterion.text}"
    if gate.interval is None:
        return said
    share, ends = level(confidence), _ends(*gate.interval)
    if gate.is_close:
        return f"{said} (a narrow miss: part of its {share} interval, {ends}, would pass)"
    return f"{said} (a clear miss: all of its {share} interval, {ends}, fails)"


def _values(gate: CriterionGate) -> str:
    return listing(f"{_name(own)} is {_apart_from(value, gate.criterion.text)}" for own, value in gate.values.items())


def _ends(low: float, high: float) -> str:
    return " to ".join(supported(end, (high - low) / 4) for end in (low, high))


def _interval(gate: CriterionGate, confidence: float) -> str:
    if gate.interval is None:
        return ""
    return f" ({level(confidence)} CI {_ends(*gate.interval)}{', which spans a limit' if gate.is_close else ''})"


def _apart_from(value: float, criterion: str) -> str:
    """With digits enough to tell it from each limit."""
    if not np.isfinite(value):
        return "undefined"
    limits = [float(own) for own in re.findall(r"\d*\.?\d+", criterion) if float(own) != abs(value)]
    fitting = (digits for digits in range(3, 12) if float(f"{abs(value):.{digits}g}") not in limits)
    return (short if value.is_integer() else number)(value, next(fitting, 12))
