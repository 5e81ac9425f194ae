"""`fill` and `min_rows`: what a blank stands for, and which levels are pooled."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import msgspec
import numpy as np
import pyarrow as pa

from regreport.data.arrays import of_floats, of_numpy, of_texts
from regreport.data.frame import Frame, Labels, Values, from_arrow
from regreport.data.table import ROW, Part, Table, match_name
from regreport.design.evaluate import number_or_day
from regreport.design.plan import Plan
from regreport.errors import Refusal
from regreport.wording import count, listing

POOLED = "other"
RARE = 10  # rows, in suggested YAML
MANY_BLANKS = 0.02  # of the rows: a column of numbers with more is better left out than filled


@dataclass(frozen=True)
class Recoding:
    fill: Mapping[str, str] = field(default_factory=dict)
    kept: Mapping[str, Sequence[str]] = field(default_factory=dict)  # any other level of these columns is pooled

    def __call__(self, frame: Frame) -> Frame:
        return Frame(frame.row, {name: self._column(name, own) for name, own in frame.columns.items()})

    def _column(self, name: str, column: Values) -> Values:
        if name not in self.fill and name not in self.kept:
            return column
        if not isinstance(column, Labels):
            return np.where(np.isnan(column), number_or_day(self.fill[name], ""), column)
        texts, kept = [*column.levels, self.fill.get(name)], set(self.kept.get(name, ()))
        new = Labels.of([POOLED if name in self.kept and text and text not in kept else text for text in texts])
        return Labels(new.codes[column.codes], new.levels)

    def of_batch(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        names = [name for name in batch.schema.names if name in self.fill or name in self.kept]
        for name, own in self(from_arrow(batch.select([ROW, *names]))).columns.items():
            if isinstance(own, Labels):
                array = of_texts(own.levels).take(of_numpy(own.codes, own.codes >= 0))
            else:
                array = of_floats(own)
            batch = batch.set_column(batch.schema.get_field_index(name), name, array)
        return batch

    def of_table(self, table: Table, notes: Sequence[str]) -> Table:
        spare = replace(table.spare, batch=table.spare.batch and self.of_batch(table.spare.batch))
        reading = replace(table.reading, notes=(*table.reading.notes, *notes))
        return replace(table, parts=[_Recoded(part, self) for part in table.parts], spare=spare, reading=reading)


@dataclass(frozen=True)
class _Recoded:
    part: Part
    recoding: Recoding

    def read(self) -> Iterator[pa.RecordBatch]:
        return map(self.recoding.of_batch, self.part.read())


def filling(plan: Plan) -> Recoding:
    known = {**plan.spare, **plan.columns}
    fill = {}
    for name, setting in plan.settings.items():
        place = plan.file.place("columns", name)
        if name in plan.names.definitions and (setting.fill is not None or setting.min_rows):
            raise Refusal(f"{place}: `fill` and `min_rows` are for a column of the data, not for a derived one.")
        if name not in known:
            continue
        if setting.min_rows and known[name].kind != "category":
            raise Refusal(f"{place}: `min_rows` pools levels, and this holds numbers. Give it 'type: category'.")
        if setting.fill is not None:
            fill[name] = setting.fill.strip()
            if not fill[name]:
                raise Refusal(f"{place}: `fill` is blank. Give it a level or a number.")
            if known[name].kind != "category":
                number_or_day(
                    fill[name],
                    (
                        f"{place}: '{name}' is a {known[name].kind}, and `fill` is '{setting.fill}'. Give "
                        "the value that a blank stands for; none is estimated."
                    ),
                )
    return Recoding(fill)


def filled(plan: Plan, table: Table) -> Table:
    recoding = filling(plan)
    by_value: dict[str, list[str]] = {}
    for name, value in recoding.fill.items():
        by_value.setdefault(value, []).append(name)
    notes = [f"A blank in {listing(names, 40)} is read as '{value}'." for value, names in by_value.items()]
    return recoding.of_table(table, notes) if recoding.fill else table


def pooling(plan: Plan, counts: Mapping[str, Mapping[str, int]]) -> tuple[Recoding, list[str]]:
    """By the counts among the fitted rows, with a note on each column that has a rare level."""
    kept, notes = {}, []
    roles = [plan.where and plan.where.node, plan.holdout and plan.holdout.node, plan.id, *plan.clusters, plan.panel]
    roles += plan.absorbed()
    for name, levels in counts.items():
        least = plan.settings[name].min_rows if name in plan.settings else None
        if rare := [level for level, rows in levels.items() if least and rows < least]:
            if any(name in node.sources() for node in roles if node):
                raise Refusal(
                    f"{plan.file.place('columns', name, 'min_rows')}: '{name}' also chooses, names or groups the "
                    "rows, which pooling would change. Remove one of the two uses."
                )
            kept[name] = [level for level in levels if level not in rare]
            notes.append(
                f"In {name}, '{POOLED}' pools {count(len(rare), 'level')} with "
                f"fewer than {least} rows: {listing(rare)}."
            )
    return Recoding(kept=kept), notes


def with_settings(plan: Plan, key: str, values: Mapping[str, object]) -> dict[str, object]:
    """The config's `columns`, with that key set for these."""
    columns = msgspec.to_builtins(plan.config.columns)
    for name, value in values.items():
        own = match_name(name, columns) or name
        columns[own] = columns.get(own, {}) | {key: value}
    return {"columns": columns} if values else {}


def remedy_for_blanks(plan: Plan, missing: Mapping[str, int], rows: int) -> dict[str, object]:
    """A level for the blanks of each category. Under `predictors: all`, numbers with many blanks are left out."""
    predictors = {name for node in plan.declared.variables() for name in node.sources()}
    names = [name for name in missing if name in predictors]
    categories = [name for name in names if plan.columns[name].kind == "category"]
    numeric = [name for name in names if name not in categories and missing[name] > MANY_BLANKS * rows]
    ignored = {"ignore": [*plan.config.ignore, *numeric]} if numeric and plan.config.predictors == "all" else {}
    return with_settings(plan, "fill", dict.fromkeys(categories, "none")) | ignored


def remedy_for_rare_levels(plan: Plan, counts: Mapping[str, Mapping[str, int]]) -> dict[str, object]:
    """For each category that has a level of one row, and would still have two levels."""
    names = [
        name
        for name, levels in counts.items()
        if name in plan.columns and not (name in plan.settings and plan.settings[name].min_rows)
        if min(levels.values()) == 1
        and max(levels.values()) >= RARE
        and sum(rows < RARE for rows in levels.values()) > 1
    ]
    return with_settings(plan, "min_rows", dict.fromkeys(names, RARE))
