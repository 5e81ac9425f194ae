"""What a design takes from the rows: its categories' levels and its splines' knots."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from regreport.data.scan import Reducer, each, together, total
from regreport.design.evaluate import labels_of, numbers
from regreport.design.matrix import Design, Knots, make_design
from regreport.design.plan import Formula, Plan
from regreport.design.survey import ordered_levels
from regreport.design.syntax import Node
from regreport.errors import Refusal
from regreport.stats.arrays import Floats
from regreport.stats.hashing import seeded_uniform
from regreport.stats.splines import quantile_knots

KNOT_ROWS = 1_000_000  # past this, the quantiles are those of a seeded sample


async def learn_design(
    plan: Plan, formula: Formula, levels: Mapping[str, Iterable[str]], knots: Knots, rows: int
) -> Design:
    """With a pass over the rows only if the formula needs levels or knots beyond those given."""
    factors = dict.fromkeys(factor for term in formula.predictors for factor in term.factors)
    categories = [node for node in factors if plan.kind(node) == "category" and node.name not in levels]
    splines = {node: text for node, text in formula.splines().items() if node not in knots}
    new_levels, new_knots = await together(
        each(_levels(plan, node) for node in categories),
        each(_knots(node, text, KNOT_ROWS / rows, plan.config.seed) for node, text in splines.items()),
    )
    levels = {**levels, **{node.name: own for node, own in zip(categories, new_levels, strict=True)}}
    knots = {**knots, **dict(zip(splines, new_knots, strict=True))}
    design = make_design(formula, levels, knots, plan.config.intercept, plan.weights and plan.weights.node)
    return replace(design, factors=plan.absorb)


async def _levels(plan: Plan, node: Node) -> list[str]:
    (counts,) = await total(lambda frame: (Counter(labels_of(node, frame).counts()),))
    return list(ordered_levels(plan, node, counts))


async def _knots(spline: Node, text: str, share: float, seed: int) -> tuple[float, ...]:
    """Where ties make some quantiles equal, those of the distinct values serve."""
    x = await Reducer[Floats](lambda frame: numbers(spline, frame)[seeded_uniform(frame.row, seed) < share], np.append)
    df, distinct = int(spline.args[1].value), np.unique(x)
    if len(distinct) <= df:
        raise Refusal(f"'{text}' needs {df + 1} distinct values, and the rows have {len(distinct)}. Lower its df.")
    knots = quantile_knots(x, df)
    return knots if len(set(knots)) == len(knots) else quantile_knots(distinct, df)
