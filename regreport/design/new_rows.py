"""The rows under `predict`, with their ids and labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from regreport.config.schema import Kind, Scenarios
from regreport.data.frame import Frame, Labels, Values, from_arrow
from regreport.data.rows import first_rows
from regreport.data.spool import Spool
from regreport.data.table import match_name
from regreport.design.comparisons import on_own_clock
from regreport.design.evaluate import numbers
from regreport.design.given_rows import MAX_ROWS, Typed, as_stored, frame_of, names_in, needed_columns, open_rows
from regreport.design.plan import Plan
from regreport.design.syntax import Node
from regreport.errors import Refusal, suggest
from regreport.stats.arrays import Ints

MOST_LABELS = 5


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


def _from_config(plan: Plan, rows: Typed) -> NewRows:
    offered = names_in(plan, rows, "predict")
    row_id = _id_among(plan, offered)
    return NewRows(frame_of(plan, rows, _needed(plan, offered), "predict"), [row.get(row_id or "") for row in rows])


def _from_file(plan: Plan, spool: Spool) -> NewRows:
    source = open_rows(plan, plan.config.predict_path, spool)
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
