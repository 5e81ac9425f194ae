"""The plan, finished once the data is read and its columns are known."""

import re
from dataclasses import replace

import msgspec
import numpy as np

from regreport.config.schema import ColumnSettings
from regreport.data.frame import Frame
from regreport.data.rows import first_rows
from regreport.data.sources.quantities import DAYS
from regreport.data.table import Table
from regreport.design.comparisons import rank
from regreport.design.evaluate import labels_of
from regreport.design.names import Names
from regreport.design.plan import Formula, Plan, make_plan
from regreport.design.syntax import Node, quoted
from regreport.errors import Refusal

IDENTIFIER_ROWS = 5000  # a text column is judged on its first rows
IDENTIFIER_SHARE = 0.9


def settle(plan: Plan, table: Table) -> Plan:
    """The terms are resolved anew, since a comparison depends on its column's order, precision and zone."""
    names = Names(plan.names.columns, plan.names.definitions, read=table.columns)
    plan = replace(make_plan(plan.file, names), columns=table.columns)
    plan = replace(plan, columns={**table.columns, **{node.name: plan.column(node) for node in plan.over_time()}})
    _check_units(plan)
    plan = replace(plan, settings=_with_own_facts(plan))
    place, response = plan.file.place, plan.declared.response
    head = first_rows(table, IDENTIFIER_ROWS)
    _check_response(plan, head)
    plan = replace(plan, time=_time_order(plan, head))
    reasons = {term: _unfit(plan, term.node, head) for term in plan.declared.predictors}
    left_out = {term: why for term, why in reasons.items() if why} if plan.config.predictors == "all" else {}
    declared = Formula(response, tuple(term for term in plan.declared.predictors if term not in left_out))
    challengers = {
        name: replace(rival, predictors=declared.predictors) if not plan.config.models[name].predictors else rival
        for name, rival in plan.challengers.items()
    }
    for term in plan.focus:
        if term in left_out:
            raise Refusal(f"{place('focus')}: '{term.text}' is no predictor, because {left_out[term]}.")
    reasons_by_name = {term.text: why for term, why in left_out.items()}
    plan = replace(plan, declared=declared, challengers=challengers, left_out=reasons_by_name)
    if not declared.predictors:
        raise Refusal(f"{place('predictors')}: no column is left to be a predictor. Name at least one.")
    for factor in (factor for term in plan.terms() for factor in term.factors):
        if _names_rows(plan, factor, head):
            raise Refusal(
                f"{place('predictors')}: '{factor.name}' has nearly one level for each row, so it is an identifier, "
                f"not a predictor. Remove it, or use it to name the rows: id: {factor.name}\n"
                f"If its levels repeat further down, as in a panel, move it to `absorb: [{factor.name}]`."
            )
    read = {**table.spare.columns, **table.columns}
    return replace(plan, spare={name: read[name] for name in plan.unused() if name in read})


def _time_order(plan: Plan, head: Frame) -> Node | None:
    time = plan.time
    if time is None or plan.kind(time) != "category":
        return time
    column = plan.column(time)
    if column.order:
        return Node("derived", (rank(time, column.order),), f"the order of {time.name}")
    example = next(iter(labels_of(time, head).levels), "")
    problem = column.doubt.question if column.doubt else f"holds text, such as '{example}', not numbers or dates."
    raise Refusal(f"{plan.file.place('time')}: '{time.name}' {problem}")


def _check_response(plan: Plan, head: Frame) -> None:
    response = plan.declared.response
    if plan.kind(response.node) != "category":
        return
    example = "yes" if response.node.args else next(iter(labels_of(response.node, head).levels), "yes")
    doubt = plan.column(response.node).doubt
    problem = (
        f"holds text, such as '{example}', and a response must be a number. "
        f'To model the share of one level, write: response: {response.text} == "{example}"'
    )
    raise Refusal(f"{plan.file.place('response')}: '{response.text}' {doubt.question if doubt else problem}")


def _with_own_facts(plan: Plan) -> dict[str, ColumnSettings]:
    """With the unit that a column's values give, and its range in the precision in which they are stored."""
    settings = dict(plan.settings)
    for name, column in plan.columns.items():
        setting = settings.get(name, ColumnSettings())
        if column.unit and not setting.unit:
            settings[name] = setting = msgspec.structs.replace(setting, unit=column.unit)
        if setting.range and column.precision != "float64":
            with np.errstate(over="ignore"):
                low, high = (end and float(np.array(end, column.precision)) for end in setting.range)
            settings[name] = msgspec.structs.replace(setting, range=(low, high))
    for node in plan.over_time():
        term = node.args[0].args[0]
        if term.is_variable and term.name in settings:
            settings[node.name] = ColumnSettings(unit=settings[term.name].unit, sign=settings[term.name].sign)
    return settings


def _check_units(plan: Plan) -> None:
    for name, setting in plan.settings.items():
        is_duration = name in plan.columns and plan.columns[name].unit == DAYS
        if is_duration and setting.unit and setting.unit.casefold() not in ("d", "day", DAYS):
            raise Refusal(
                f"{plan.file.place('columns', name, 'unit')}: '{name}' holds durations, which are read in days. Remove "
                f"the unit, or give it to a column made with `derive`, such as the hours: 24 * {quoted(name)}"
            )
        if name in plan.columns and plan.columns[name].shares and re.search("(?i)%|per ?cent", setting.unit or ""):
            raise Refusal(
                f"{plan.file.place('columns', name, 'unit')}: '{name}' is read as shares, so that 5% is 0.05. Remove "
                f"the unit, or give it to a column made with `derive`: 100 * {quoted(name)}"
            )


def _names_rows(plan: Plan, node: Node, head: Frame) -> bool:
    """Quantities written as text also differ from row to row, but they are asked about."""
    if plan.kind(node) != "category" or plan.column(node).doubt or node.args:
        return False
    counts = labels_of(node, head).counts()
    return len(counts) >= max(5, IDENTIFIER_SHARE * sum(counts.values()))


def _unfit(plan: Plan, node: Node, head: Frame) -> str | None:
    if node.op != "column":
        return None
    if plan.columns[node.name].empty:
        return "it is empty"
    if plan.kind(node) == "date":
        return "it is a date"
    if _names_rows(plan, node, head):
        return "it has nearly one level for each row, like an identifier"
    return None
