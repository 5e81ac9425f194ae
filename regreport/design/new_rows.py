"""The rows under `predict`, checked against the model."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from regreport.config.schema import DataSettings
from regreport.data.frame import Frame, Labels, Values, is_missing
from regreport.data.rows import first_rows
from regreport.data.sources import open_source
from regreport.data.spool import Spool
from regreport.data.table import match_name
from regreport.design.evaluate import number_or_day
from regreport.design.plan import Plan
from regreport.design.syntax import Node
from regreport.errors import Refusal
from regreport.stats.arrays import Floats, Mask

MAX_ROWS = 10_000
_ZONED = re.compile(r":\d\d.*[-+Z]")


@dataclass(frozen=True)
class NewRows:
    frame: Frame
    sha256: str | None = None  # of the file, if they came from one


def rows_to_predict(plan: Plan, spool: Spool) -> NewRows | None:
    given = plan.config.predict
    if not given:
        return None
    new = _from_file(plan, given, spool) if isinstance(given, str) else NewRows(_from_config(plan, given))
    if len(new.frame) > MAX_ROWS:
        raise Refusal(f"{plan.file.place('predict')}: more than {MAX_ROWS:,} rows, the limit for one report.")
    for name, column in new.frame.columns.items():
        if len(blank := new.frame.row[is_missing(column)]):
            raise Refusal(f"{plan.file.place('predict')}: row {blank[0]} has no value for '{name}'. Give it one.")
    return new


def _needed(plan: Plan, offered: Sequence[str]) -> dict[Node, str]:
    """Each variable that is needed, with its name among those offered. A derived one may come ready or in parts."""

    def found(variables: Sequence[Node]) -> dict[Node, str]:
        names: dict[Node, str] = {}
        for variable in variables:
            if name := match_name(variable.name, offered):
                names[variable] = name
            elif variable.args:
                names |= found(variable.args[0].variables())
            else:
                raise Refusal(f"{plan.file.place('predict')}: the rows have no '{variable.name}'. The model needs it.")
        return names

    weights = plan.weights.node.variables() if plan.weights else ()
    return found([*plan.declared.variables(), *(node for node in weights if match_name(node.name, offered))])


def _from_config(plan: Plan, rows: Sequence[Mapping[str, str]]) -> Frame:
    offered = list(dict.fromkeys(name for row in rows for name in row))
    for name in offered:
        if not plan.names.lookup(name):
            raise Refusal(f"{plan.file.place('predict')}: {plan.names.unknown(name)}")

    def number(place: int, name: str) -> float:
        text = rows[place].get(name)
        refusal = f"{plan.file.place('predict', place)}: '{name}' must be a number or an ISO date, not '{text}'."
        return number_or_day(text, refusal) if text else np.nan

    def column(node: Node, name: str) -> Values:
        if plan.kind(node) == "category":
            return Labels.of([row.get(name) or None for row in rows])
        zoned = np.array([bool(_ZONED.search(row.get(name, ""))) for row in rows])
        return _as_stored(plan, node, np.array([number(place, name) for place in range(len(rows))]), zoned)

    columns = {node.name: column(node, name) for node, name in _needed(plan, offered).items()}
    return Frame(np.arange(1, len(rows) + 1), columns)


def _from_file(plan: Plan, path: str, spool: Spool) -> NewRows:
    source = open_source(DataSettings(path=path, date_order=plan.config.source.date_order), plan.file.folder, spool)
    names = _needed(plan, source.names)
    table = source.read({name: plan.kind(node) for node, name in names.items()})
    frame = first_rows(table, MAX_ROWS + 1)

    def column(node: Node, name: str) -> Values:
        values = frame.columns[name]
        if isinstance(values, Labels):
            return values
        return _as_stored(plan, node, values, np.full(len(frame), table.columns[name].zoned))

    columns = {node.name: column(node, name) for node, name in names.items()}
    return NewRows(Frame(frame.row, columns), table.reading.sha256)


def _as_stored(plan: Plan, node: Node, values: Floats, zoned: Mask) -> Floats:
    """In the precision of the data's column, and with a time that names no zone taken in that column's own."""
    own = plan.columns.get(node.name)
    if own is None:
        return values
    if own.offsets:
        starts, ahead = np.transpose(own.offsets)
        in_force = ahead[np.searchsorted((starts + ahead)[1:], values, side="right")]
        return np.where(zoned, values, values - in_force)
    with np.errstate(over="ignore"):
        return values.astype(own.precision).astype(float)
