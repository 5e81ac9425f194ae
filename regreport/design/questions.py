"""What the user may have meant otherwise: questions that stop a run, and hints that do not."""

from collections.abc import Iterator

from regreport.config.limits import MAX_LABEL
from regreport.data.sources.doubts import twins_question
from regreport.design.evaluate import COMPARISONS
from regreport.design.plan import Plan
from regreport.design.syntax import Node, Term, quoted
from regreport.errors import Refusal


def ask_about_columns(plan: Plan) -> None:
    """Only where the answer changes a number: not of a column that just names, orders or picks the rows."""
    nodes = [term.node for term in (*plan.terms(), plan.weights, plan.where, plan.holdout) if term]
    nodes += [plan.time] if plan.time and plan.over_time() else []
    nodes += [role for role in (plan.by, *plan.clusters, *plan.absorbed()) if role]
    used = dict.fromkeys(name for node in nodes for name in _measured(node, plan))
    questions = [question for name in used if (question := _question(plan, name))]
    for name in dict.fromkeys([*used, *(plan.id.columns() if plan.id else ())]):
        if len(name) > MAX_LABEL:
            questions.append(f"The name '{name[:30]}...' is longer than {MAX_LABEL} characters, the limit. Shorten it.")
        elif (longest := plan.columns[name].longest) > MAX_LABEL:
            questions.append(
                f"'{name}' holds a text of {longest:,} characters, and the limit for a level or an id is {MAX_LABEL}. "
                "Shorten it, or leave the column out."
            )
    if questions:
        raise Refusal("\n".join(questions))


def _measured(node: Node, plan: Plan) -> Iterator[str]:
    """The columns that it rests on, less those that are only compared with a constant of their own kind."""
    if node.op == "column" and not node.args:
        yield node.name
    elif node.op != "rank":
        for arg in node.args:
            if not (node.op in COMPARISONS and _is_only_matched(arg, node, plan)):
                yield from _measured(arg, plan)


def _is_only_matched(side: Node, comparison: Node, plan: Plan) -> bool:
    constant = "text" if plan.kind(side) == "category" else "number"
    return side.op == "column" and any(arg.op == constant for arg in comparison.args)


def _question(plan: Plan, name: str) -> str | None:
    column = plan.columns[name]
    if plan.setting(Node("column", value=name)).type:
        return None
    if column.doubt:
        return f"'{name}' {column.doubt.question}"
    return twins_question(name, column.twins) if column.twins else None


def product_hints(plan: Plan) -> list[str]:
    """In R, a*b stands for a + b + a:b. Here it is one column, the product."""
    formulas = (plan.declared, *plan.challengers.values())
    hints = (_product_hint(term, formula.predictors) for formula in formulas for term in formula.predictors)
    return list(dict.fromkeys(filter(None, hints)))


def _product_hint(term: Term, predictors: tuple[Term, ...]) -> str | None:
    factors = _multiplied(term.factors[0]) if len(term.factors) == 1 else []
    if len(set(factors)) < 2 or not all(factor.variables() for factor in factors):
        return None
    if set(factors) <= {other.node for other in predictors}:
        return None
    a, b = (quoted(factor.name) for factor in factors) if _is_pair(factors) else ("a", "b")
    return (
        f"'{term.text}' is one predictor, the product. For what R means by it, list each factor and their "
        f"interaction, as in [{a}, {b}, {a}:{b}]."
    )


def _multiplied(node: Node) -> list[Node]:
    return [factor for arg in node.args for factor in _multiplied(arg)] if node.op == "*" else [node]


def _is_pair(factors: list[Node]) -> bool:
    return len(factors) == 2 and all(factor.is_variable for factor in factors)
