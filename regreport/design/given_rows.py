"""Rows that a config gives, in its text or in a file, read as the data's own columns are."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from regreport.config.schema import DataSettings
from regreport.data.frame import Frame, Labels, Values
from regreport.data.sources import open_source
from regreport.data.spool import Spool
from regreport.data.table import Column, Source, clean_name, match_name
from regreport.design.evaluate import number_or_day
from regreport.design.plan import Plan
from regreport.design.syntax import Node
from regreport.errors import Refusal
from regreport.stats.arrays import Floats, Mask

MAX_ROWS = 10_000
_ZONED = re.compile(r":\d\d.*[-+Z]")

Typed = Sequence[Mapping[str, str]]


def open_rows(plan: Plan, path: str | None, spool: Spool) -> Source:
    own = plan.config.source
    return open_source(DataSettings(path=path, date_order=own.date_order, missing=own.missing), plan.file.folder, spool)


def names_in(plan: Plan, rows: Typed, *key: str) -> list[str]:
    """A misspelt one is refused."""
    offered, lags = list(dict.fromkeys(name for row in rows for name in row)), [node.name for node in plan.over_time()]
    for name in offered:
        if not (plan.names.lookup(name) or match_name(name, ["id", *lags])):
            raise Refusal(f"{plan.file.place(*key)}: {plan.names.unknown(name)}")
    return offered


def frame_of(plan: Plan, rows: Typed, names: Mapping[Node, str], *key: str) -> Frame:
    def number(place: int, node: Node, name: str) -> float:
        text, kind = rows[place].get(name), "an ISO date" if plan.kind(node) == "date" else "a number"
        refusal = f"{plan.file.place(*key, place)}: '{name}' must be {kind}, not '{text}'."
        return number_or_day(text, refusal) if text else np.nan

    def column(node: Node, name: str) -> Values:
        if plan.kind(node) == "category":
            return Labels.of([clean_name(row.get(name, "")) or None for row in rows])
        zoned = np.array([bool(_ZONED.search(row.get(name, ""))) for row in rows])
        return as_stored(plan, node, np.array([number(place, node, name) for place in range(len(rows))]), zoned)

    return Frame(np.arange(1, len(rows) + 1), {node.name: column(node, name) for node, name in names.items()})


def needed_columns(plan: Plan, offered: Sequence[str], variables: Sequence[Node], place: str) -> dict[Node, str]:
    """Each variable with its name among those offered. A derived one may come ready or in parts, and a lag too."""
    names: dict[Node, str] = {}
    continues = plan.time is not None and all(match_name(name, offered) for name in plan.time.sources())
    for variable in variables:
        is_lag = variable.op == "column" and bool(variable.args)
        if name := match_name(variable.name, offered):
            names[variable] = name
        elif is_lag and continues:
            inner = _given_parts(plan, offered, variable.args[0])
            names |= needed_columns(plan, offered, [*inner, *filter(None, [plan.panel])], place)
        elif variable.args and not is_lag:
            names |= needed_columns(plan, offered, variable.args[0].variables(), place)
        else:
            hint = f" Give it, or give each row its {plan.time.name}." if is_lag and plan.time else ""
            raise Refusal(f"{place}: the rows have no '{variable.name}'. The model needs it.{hint}")
    return names


def _given_parts(plan: Plan, offered: Sequence[str], node: Node) -> list[Node]:
    """The variables under a lag, less those that the predictions themselves supply."""
    response, parts = plan.declared.response.node, []
    for own in node.variables():
        is_offered = match_name(own.name, offered) is not None
        if own not in response.walk():
            is_opened = own.op == "derived" and not is_offered
            parts += _given_parts(plan, offered, own.args[0]) if is_opened else [own]
        elif is_offered and not set(response.sources()) <= set(own.sources()):
            parts.append(own)  # such as the divisor of a ratio
    return parts


def as_stored(plan: Plan, node: Node, values: Floats, zoned: Mask) -> Floats:
    own = plan.columns.get(node.name)
    return values if own is None else as_in_column(own, values, zoned)


def as_in_column(own: Column, values: Floats, zoned: Mask) -> Floats:
    """In the precision of the data's column, and with a time that names no zone taken in that column's own."""
    if own.offsets:
        starts, ahead = np.transpose(own.offsets)
        in_force = ahead[np.searchsorted((starts + ahead)[1:], values, side="right")]
        return np.where(zoned, values, values - in_force)
    with np.errstate(over="ignore"):
        return values.astype(own.precision).astype(float)
