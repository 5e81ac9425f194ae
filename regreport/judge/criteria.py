"""The user's own criteria, under `gates.require`: conditions on any statistic."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from regreport.data.frame import Frame
from regreport.data.table import match_name
from regreport.design.claims import named_statistics
from regreport.design.evaluate import COMPARISONS, ORDERINGS, numbers
from regreport.design.matrix import Design
from regreport.design.plan import Plan
from regreport.design.syntax import Node, parse_expression
from regreport.document import Outcome
from regreport.errors import Refusal, suggest
from regreport.measures import Measures
from regreport.stats.arrays import Floats, Mask

Statistic = Callable[[Measures], float]
INTERVAL_POINTS = 1001
_OF_COEFFICIENT = {"coef": "estimate", "se": "std_error", "t": "t", "p": "p", "lower": "lower", "upper": "upper"}


def _held_out(name: str) -> Statistic:
    return lambda found: getattr(found.holdout, name)


STATISTICS: dict[str, Statistic] = {
    "rows": lambda found: found.study.fit.n,
    "r_squared": lambda found: found.model.r_squared,
    "adj_r_squared": lambda found: found.model.adj_r_squared,
    "sigma": lambda found: found.model.sigma,
    "f_p": lambda found: found.model.f_p,
    "cv_rmse": lambda found: found.model.cv_rmse,
    "loo_rmse": lambda found: found.model.loo_rmse,
    **{f"holdout_{name}": _held_out(name) for name in ("rmse", "bias", "mape", "median_ratio", "coverage")},
}


@dataclass(frozen=True)
class Subject:
    """A statistic, and the coefficient or term that it is of, if any."""

    statistic: str
    of: str = ""

    def value(self, found: Measures) -> float:
        if self.statistic == "vif":
            return next((row.per_df for row in found.collinearity.terms if row.term == self.of), np.nan)
        if not self.of:
            return float(STATISTICS[self.statistic](found))
        field = _OF_COEFFICIENT[self.statistic]
        return next((float(getattr(row, field)) for row in found.model.coefficients if row.name == self.of), np.nan)


@dataclass(frozen=True)
class Limit:
    at: float
    is_ceiling: bool
    is_allowed: bool  # the limit itself passes


@dataclass(frozen=True)
class Criterion:
    text: str
    condition: Node
    subjects: dict[str, Subject]

    def is_met(self, values: Mapping[str, Floats]) -> Mask:
        rows = np.arange(len(next(iter(values.values()))))
        return np.asarray(numbers(self.condition, Frame(rows, dict(values))) == 1)

    @property
    def limits(self) -> list[Limit]:
        """A floor, a ceiling, or both in that order. Empty for any other kind of condition."""
        parts = self.condition.args if self.condition.op == "and" else (self.condition,)
        limits = sorted(filter(None, map(_limit, parts)), key=lambda own: own.is_ceiling)
        is_plain = len(self.subjects) == 1 and len({own.is_ceiling for own in limits}) == len(parts)
        return limits if is_plain else []


@dataclass(frozen=True)
class CriterionGate:
    criterion: Criterion
    values: dict[Subject, float]
    status: Outcome
    interval: tuple[float, float] | None  # of the coefficient, in a criterion on one alone
    is_close: bool  # some value in that interval would give the other result


def _limit(comparison: Node) -> Limit | None:
    if comparison.op not in ORDERINGS:
        return None
    statistic, constant = sorted(comparison.args, key=lambda side: not side.columns())
    if statistic.op != "column" or constant.columns():
        return None
    at = float(numbers(constant, Frame(np.ones(1, np.int64), {}))[0])
    return Limit(at, ("<" in comparison.op) == (statistic is comparison.args[0]), "=" in comparison.op)


def read_criteria(plan: Plan, design: Design) -> list[Criterion]:
    criteria, mistakes = [], []
    for place, text in enumerate(plan.config.gates.require):
        try:
            criteria.append(_criterion(text, plan, design))
        except Refusal as refusal:
            mistakes.append(f"{plan.file.place('gates', 'require', place)}: {refusal}")
    if mistakes:
        raise Refusal("\n".join(mistakes))
    return criteria


def _criterion(text: str, plan: Plan, design: Design) -> Criterion:
    calls = {call: _of_name(*parts, design) for call, parts in named_statistics(text).items()}
    known = {name: Subject(name) for name in STATISTICS} | calls
    marked = re.sub("|".join(map(re.escape, calls)) or "(?!)", lambda call: f"`{call[0].replace('`', '``')}`", text)

    def unknown(name: str) -> str:
        return (
            f"there is no statistic '{name}'. "
            f"{suggest(name, [*STATISTICS, *(f'{own}(NAME)' for own in _OF_COEFFICIENT)])}"
        )

    node = parse_expression(marked, lambda name: Node("column", value=name) if name in known else None, unknown)
    if node.op not in (*COMPARISONS, "and", "or", "not") or not node.columns() or node.over_time():
        raise Refusal(f"'{text}' must compare a statistic with a limit, as in: r_squared >= 0.8")
    if plan.config.holdout is None and any(name.startswith("holdout_") for name in node.columns()):
        raise Refusal(f"'{text}' can never be assessed without `holdout`. Declare that, or remove this.")
    return Criterion(text, node, {name: known[name] for name in node.columns()})


def _of_name(statistic: str, name: str, design: Design) -> Subject:
    names = design.formula.texts if statistic == "vif" else [design.names[column] for column in design.columns]
    if (own := match_name(name, names)) is None:
        raise Refusal(
            f"the model has no {'term' if statistic == 'vif' else 'coefficient'} '{name}'. {suggest(name, names)}"
        )
    return Subject(statistic, own)


def judge_criteria(found: Measures) -> list[CriterionGate]:
    return [_judged(criterion, found) for criterion in read_criteria(found.study.plan, found.study.fit.design)]


def _judged(criterion: Criterion, found: Measures) -> CriterionGate:
    """A criterion on a figure that is undefined is not met."""
    values = {subject: subject.value(found) for subject in criterion.subjects.values()}
    (is_met,) = criterion.is_met({name: np.array([values[own]]) for name, own in criterion.subjects.items()})
    interval, is_close = None, False
    (first, *others) = values
    if first.statistic == "coef" and not others:
        low, high = (Subject(end, first.of).value(found) for end in ("lower", "upper"))
        if np.isfinite(high - low):
            within = np.linspace(low, high, INTERVAL_POINTS)
            interval, is_close = (low, high), any(criterion.is_met(dict.fromkeys(criterion.subjects, within)) != is_met)
    return CriterionGate(criterion, values, "pass" if is_met else "fail", interval, is_close)
