"""The rows under `predict`, read as the data's own columns are."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from regreport.config.schema import DataSettings, Kind, Scenarios
from regreport.data.frame import Frame, Labels, Values, from_arrow
from regreport.data.rows import first_rows
from regreport.data.sources import open_source
from regreport.data.spool import Spool
from regreport.data.table import Column, match_name
from regreport.design.comparisons import on_own_clock
from regreport.design.evaluate import number_or_day, numbers
from regreport.design.plan import Plan
from regreport.design.syntax import Node
from regreport.errors import Refusal, suggest
from regreport.stats.arrays import Floats, Ints, Mask

MAX_ROWS = 10_000
MOST_LABELS = 5
_ZONED = re.compile(r":\d\d.*[-+Z]")


@dataclass(frozen=True)
class NewRows:
    frame: Frame
    ids: Sequence[str | None]
    labels: Mapping[str, Sequence[str | None]] = field(default_factory=dict)  # text that the model does not use
    scenario: str | None = None  # the label that names each row's path
    sha256: str | None = None  # of the file, if they came from one
    history: Frame | None = None  # the data's rows before them, if they continue its series

    def take(self, places: Ints) -> "NewRows":
        labels = {name: [texts[at] for at in places] for name, texts in self.labels.items()}
        return replace(self, frame=self.frame.take(places), ids=[self.ids[at] for at in places], labels=labels)


def rows_to_predict(plan: Plan, spool: Spool) -> NewRows | None:
    given = plan.config.predict
    if not given:
        return None
    new = _from_config(plan, given) if isinstance(given, tuple) else _from_file(plan, spool)
    if len(new.frame) > MAX_ROWS:
        raise Refusal(
            f"{plan.file.place('predict')}: more than {MAX_ROWS:,} rows, the "
            "limit for one report. Use `regreport score`."
        )
    return new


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


def _needed(plan: Plan, offered: Sequence[str]) -> dict[Node, str]:
    wished = [plan.weights and plan.weights.node, plan.time, plan.panel, plan.by]
    known = (
        own
        for node in wished
        if node
        for own in node.variables()
        if all(match_name(name, offered) for name in own.sources())
    )
    return needed_columns(plan, offered, [*plan.declared.variables(), *known], plan.file.place("predict"))


def _id_among(plan: Plan, offered: Sequence[str]) -> str | None:
    return (plan.id and match_name(plan.id.name, offered)) or match_name("id", offered)


def _from_config(plan: Plan, rows: Sequence[Mapping[str, str]]) -> NewRows:
    offered = list(dict.fromkeys(name for row in rows for name in row))
    names, row_id = _needed_or_misspelt(plan, offered), _id_among(plan, offered)

    def number(place: int, name: str) -> float:
        text = rows[place].get(name)
        refusal = f"{plan.file.place('predict', place)}: '{name}' must be a number or an ISO date, not '{text}'."
        return number_or_day(text, refusal) if text else np.nan

    def column(node: Node, name: str) -> Values:
        if plan.kind(node) == "category":
            return Labels.of([row.get(name) or None for row in rows])
        zoned = np.array([bool(_ZONED.search(row.get(name, ""))) for row in rows])
        return as_stored(plan, node, np.array([number(place, name) for place in range(len(rows))]), zoned)

    frame = Frame(np.arange(1, len(rows) + 1), {node.name: column(node, name) for node, name in names.items()})
    return NewRows(frame, [row.get(row_id or "") for row in rows])


def _needed_or_misspelt(plan: Plan, offered: Sequence[str]) -> dict[Node, str]:
    lags = [node.name for node in plan.over_time()]
    for name in offered:
        if not (plan.names.lookup(name) or match_name(name, ["id", *lags])):
            raise Refusal(f"{plan.file.place('predict')}: {plan.names.unknown(name)}")
    return _needed(plan, offered)


def _from_file(plan: Plan, spool: Spool) -> NewRows:
    settings = DataSettings(path=plan.config.predict_path, date_order=plan.config.source.date_order)
    source = open_source(settings, plan.file.folder, spool)
    names, row_id = _needed(plan, source.names), _id_among(plan, source.names)
    by = plan.config.predict.by if isinstance(plan.config.predict, Scenarios) else None
    scenario = by and match_name(by, source.names)
    if by and not scenario:
        raise Refusal(f"{plan.file.place('predict', 'by')}: the rows have no '{by}'. {suggest(by, source.names)}")
    labelling: dict[str, Kind | None] = dict.fromkeys(filter(None, [row_id, scenario]), "category")
    table = source.read(labelling | {name: plan.kind(node) for node, name in names.items()}, source.names)
    frame = first_rows(table, MAX_ROWS + 1)

    def column(node: Node, name: str) -> Values:
        values = frame.columns[name]
        if isinstance(values, Labels):
            return values
        clock = on_own_clock(Node("column", value=name), table.columns)
        if node == plan.time != plan.clock and clock.args:
            # The data knows its zone's offsets only as far as its last row.
            return as_stored(plan, node, numbers(clock, frame), np.zeros(len(frame), bool))
        return as_stored(plan, node, values, np.full(len(frame), table.columns[name].zoned))

    spare = from_arrow(table.spare.batch).columns if table.spare.batch and table.rows <= MAX_ROWS else {}
    others = {
        name: own for name, own in {**frame.columns, **spare}.items() if name not in names.values() or name == scenario
    }
    texts = {name: own.texts() for name, own in others.items() if isinstance(own, Labels)}
    ids = texts.pop(row_id or "", [None] * len(frame))
    labels = dict(sorted(texts.items(), key=lambda item: item[0] != scenario)[:MOST_LABELS])
    columns = {node.name: column(node, name) for node, name in names.items()}
    return NewRows(
        Frame(frame.row, columns), ids, labels, scenario if scenario in labels else None, table.reading.sha256
    )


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
