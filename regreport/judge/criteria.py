"""The user's own criteria, under `gates.require`: conditions on any statistic."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from regreport.data.frame import Frame
from regreport.data.table import match_name
from regreport.design.claims import named_statistics
from regreport.design.evaluate import COMPARISONS, numbers
from regreport.design.matrix import Design
from regreport.design.plan import Plan
from regreport.design.syntax import Node, parse_expression
from regreport.document import Outcome
from regreport.errors import Refusal, suggest
from regreport.measures import Measures

Statistic = Callable[[Measures], float]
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
class Criterion:
    text: str
    condition: Node
    statistics: dict[str, Statistic]


@dataclass(frozen=True)
class CriterionGate:
    text: str
    values: dict[str, float]
    status: Outcome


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
    known = STATISTICS | calls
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


def _of_name(statistic: str, name: str, design: Design) -> Statistic:
    names = design.formula.texts if statistic == "vif" else [design.names[column] for column in design.columns]
    if (own := match_name(name, names)) is None:
        raise Refusal(
            f"the model has no {'term' if statistic == 'vif' else 'coefficient'} '{name}'. {suggest(name, names)}"
        )
    if statistic == "vif":
        return lambda found: next((row.per_df for row in found.collinearity.terms if row.term == own), np.nan)
    field = _OF_COEFFICIENT[statistic]
    return lambda found: next((getattr(row, field) for row in found.model.coefficients if row.name == own), np.nan)


def judge_criteria(found: Measures) -> list[CriterionGate]:
    """A criterion on a figure that is undefined is not met."""
    gates = []
    for criterion in read_criteria(found.study.plan, found.study.fit.design):
        values = {name: float(statistic(found)) for name, statistic in criterion.statistics.items()}
        frame = Frame(np.ones(1, np.int64), {name: np.array([value]) for name, value in values.items()})
        gates.append(
            CriterionGate(criterion.text, values, "pass" if numbers(criterion.condition, frame)[0] == 1 else "fail")
        )
    return gates
