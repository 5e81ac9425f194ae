"""The rows under `solve`: measured responses, each with all that the model needs but the unknown."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from regreport.config.schema import Kind
from regreport.data.frame import Frame, Labels, Values, keys_of
from regreport.data.rows import first_rows
from regreport.data.spool import Spool
from regreport.data.table import clean_name, match_name
from regreport.design.evaluate import values
from regreport.design.given_rows import MAX_ROWS, Typed, as_stored, frame_of, names_in, needed_columns, open_rows
from regreport.design.plan import Plan
from regreport.design.syntax import Node
from regreport.errors import Refusal, suggest


@dataclass(frozen=True)
class Readings:
    unknown: Node
    frame: Frame
    ids: Sequence[str]  # rows with one id are replicates
    sha256: str | None = None  # of the file, if they came from one


def readings_to_solve(plan: Plan, spool: Spool) -> Readings | None:
    solve = plan.config.solve
    if solve is None:
        return None
    unknown = _unknown(plan, solve.unknown)
    if not solve.rows:
        return Readings(unknown, Frame(np.empty(0, np.int64), {}), [])
    if isinstance(solve.rows, str):
        readings = _from_file(plan, unknown, solve.rows, spool)
    else:
        readings = _from_config(plan, unknown, solve.rows)
    if len(readings.frame) > MAX_ROWS:
        raise Refusal(f"{plan.file.place('solve', 'rows')}: more than {MAX_ROWS:,} rows, the limit for one report.")
    _check_replicates(plan, readings)
    return readings


def _unknown(plan: Plan, name: str) -> Node:
    place, formula = plan.file.place("solve", "for"), plan.declared
    weights = [plan.weights.node] if plan.weights else []
    if plan.config.absorb or any(node.over_time() for node in (formula.response.node, *formula.variables(), *weights)):
        raise Refusal(f"{plan.file.place('solve')}: a model with lags, differences or `absorb` cannot be solved.")
    used = [node for variable in formula.variables() for node in variable.walk() if node.is_variable]
    unknown = plan.names.lookup(name)
    if unknown is None or unknown not in used:
        raise Refusal(f"{place}: no predictor is made from '{name}'. {suggest(name, [node.name for node in used])}")
    if plan.kind(unknown) != "number" or any(node.op == "levels" and unknown in node.walk() for node in used):
        raise Refusal(f"{place}: the model does not take '{name}' as a number, so there is no curve to read it from.")
    if set(unknown.columns()) & set(formula.response.node.columns()):
        raise Refusal(f"{place}: the response is made from '{name}' too, so it cannot be measured without it.")
    for other in _beside(unknown, [*formula.variables(), *(own for node in weights for own in node.variables())]):
        if shared := sorted(set(other.columns()) & set(unknown.columns())):
            raise Refusal(f"{place}: '{name}' and '{other.name}' both rest on '{shared[0]}'. Solve for that column.")
    return unknown


def _beside(unknown: Node, variables: Iterable[Node]) -> Iterator[Node]:
    """The variables that a reading must give: one that is made from the unknown gives way to its other parts."""
    for variable in variables:
        if unknown not in variable.walk():
            yield variable
        elif variable != unknown:
            yield from _beside(unknown, variable.args[0].variables())


def _needed(plan: Plan, unknown: Node, offered: Sequence[str]) -> dict[Node, str]:
    weights = plan.weights.node.variables() if plan.weights else ()
    group = [plan.by] if plan.by and match_name(plan.by.name, offered) else []
    variables = [*plan.declared.response.node.variables(), *plan.declared.variables(), *weights, *group]
    return needed_columns(plan, offered, list(_beside(unknown, variables)), plan.file.place("solve", "rows"))


def _id_among(plan: Plan, offered: Sequence[str]) -> str | None:
    return match_name("id", offered) or (plan.id and match_name(plan.id.name, offered))


def _named(ids: Sequence[str | None]) -> list[str]:
    return [own or f"reading {place}" for place, own in enumerate(ids, 1)]


def _from_config(plan: Plan, unknown: Node, rows: Typed) -> Readings:
    offered = names_in(plan, rows, "solve", "rows")
    frame, row_id = frame_of(plan, rows, _needed(plan, unknown, offered), "solve", "rows"), _id_among(plan, offered)
    return Readings(unknown, frame, _named([clean_name(row.get(row_id or "", "")) for row in rows]))


def _from_file(plan: Plan, unknown: Node, path: str, spool: Spool) -> Readings:
    try:
        source = open_rows(plan, path, spool)
    except Refusal as refusal:
        raise Refusal(f"{plan.file.place('solve', 'rows')}: {str(refusal).removeprefix('data: ')}") from None
    names, row_id = _needed(plan, unknown, source.names), _id_among(plan, source.names)
    labelling: dict[str, Kind | None] = {row_id: "category"} if row_id else {}
    table = source.read(labelling | {name: plan.kind(node) for node, name in names.items()})
    frame = first_rows(table, MAX_ROWS + 1)

    def column(node: Node, name: str) -> Values:
        given, zoned = frame.columns[name], np.full(len(frame), table.columns[name].zoned)
        return given if isinstance(given, Labels) else as_stored(plan, node, given, zoned)

    labels = frame.columns.get(row_id or "")
    ids = _named(labels.texts() if isinstance(labels, Labels) else [None] * len(frame))
    columns = {node.name: column(node, name) for node, name in names.items()}
    return Readings(unknown, Frame(frame.row, columns), ids, table.reading.sha256)


def _check_replicates(plan: Plan, readings: Readings) -> None:
    """Their mean is read from one curve, so they must agree on what picks it."""
    frame = readings.frame
    group = frame.columns.get(plan.by.name) if plan.by else None
    samples = list(zip(readings.ids, group.texts() if isinstance(group, Labels) else readings.ids, strict=True))
    for node in _beside(readings.unknown, plan.declared.variables()):
        first: dict[tuple[str, str | None], int] = {}
        for sample, key in zip(samples, keys_of(values(node, frame)).tolist(), strict=True):
            if first.setdefault(sample, key) != key:
                raise Refusal(
                    f"{plan.file.place('solve', 'rows')}: the rows with the id '{sample[0]}' are replicates, but they "
                    f"differ in '{node.name}'. Give them one value of it, or different ids."
                )
