"""Everything before the fit: read the data, and refuse what cannot be fitted."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import pyarrow as pa

from regreport.config.schema import ConfigFile
from regreport.data.arrange import in_order
from regreport.data.arrays import of_floats
from regreport.data.engine import Engine
from regreport.data.frame import Frame, from_arrow
from regreport.data.rows import Batches, Rows, batch_rows_for
from regreport.data.scan import each
from regreport.data.sources import open_source
from regreport.data.spool import Spool
from regreport.data.table import Column, Part, Table
from regreport.design.claims import Claim, read_claims
from regreport.design.conditions import check_dates
from regreport.design.evaluate import numbers
from regreport.design.learn import learn_design
from regreport.design.matrix import Design
from regreport.design.names import Names
from regreport.design.new_rows import NewRows, rows_to_predict
from regreport.design.plan import Plan, make_plan
from regreport.design.questions import ask_about_columns, product_hints
from regreport.design.selection import Selection
from regreport.design.settle import settle
from regreport.design.survey import Survey, take_survey
from regreport.design.syntax import Node
from regreport.errors import Refusal
from regreport.judge.codes import check_codes
from regreport.model.predictions import checked_rows


@dataclass(frozen=True)
class Loaded:
    plan: Plan
    table: Table
    new_rows: NewRows | None


@dataclass(frozen=True)
class Prepared:
    plan: Plan
    survey: Survey
    design: Design
    claims: list[Claim]
    new_rows: Frame | None
    rows: Rows  # those that are used, in time order if there is one


def load(file: ConfigFile, spool: Spool, frame: object | None = None) -> Loaded:
    """The source is read here, once."""
    check_codes(file)
    source = open_source(file.config.source, file.folder, spool, frame)
    plan = make_plan(file, Names(source.names, file.config.derive, source.other_headers))
    table = source.read(plan.wanted(), plan.unused(), file.config.seed)
    plan = settle(plan, table)
    check_dates(plan)
    ask_about_columns(plan)
    table = replace(table, reading=replace(table.reading, notes=(*table.reading.notes, *product_hints(plan))))
    if file.config.gates.max_age_days is not None and plan.time and plan.kind(plan.time) != "date":
        raise Refusal(f"{file.place('gates', 'max_age_days')}: this needs `time` to hold dates, and it holds numbers.")
    return Loaded(plan, _in_time_order(table, plan.time, spool) if plan.time else table, rows_to_predict(plan, spool))


def prepare(loaded: Loaded, engine: Engine) -> Prepared:
    plan = loaded.plan
    survey = Rows(loaded.table, engine).run(take_survey(plan))
    selection = Selection.of_plan(plan)
    formulas = (plan.declared, *plan.challengers.values())
    learning = each(learn_design(plan, formula, survey.counts, {}, survey.rows_used) for formula in formulas)
    design, *others = Rows(loaded.table, engine, Batches(selection)).run(learning)
    new_rows = checked_rows(plan, design, loaded.new_rows.frame) if loaded.new_rows else None
    widest = max(len(own.names) for own in (design, *others))
    rows = Rows(loaded.table, engine, Batches(selection, batch_rows_for(widest)))
    return Prepared(plan, survey, design, read_claims(plan.file, design), new_rows, rows)


def check_exclusions(plan: Plan, found: Mapping[str, int]) -> None:
    """A misspelt id would leave its row in the fit, while the report said otherwise."""
    for place, exclusion in enumerate(plan.config.exclude):
        if not found.get(exclusion.id.strip()):
            rule = (
                f"has '{exclusion.id}' as its {plan.id.name}"
                if plan.id
                else f"has the number '{exclusion.id}', and no `id` column is declared"
            )
            raise Refusal(f"{plan.file.place('exclude', place)}: no row {rule}. Correct the id, or remove it.")


@dataclass(frozen=True)
class _WithDerived:
    part: Part
    node: Node

    def read(self) -> Iterator[pa.RecordBatch]:
        for batch in self.part.read():
            yield batch.append_column(self.node.name, of_floats(numbers(self.node, from_arrow(batch))))


def _in_time_order(table: Table, time: Node, spool: Spool) -> Table:
    if time.op == "derived":
        parts = [_WithDerived(part, time) for part in table.parts]
        table = replace(table, columns={**table.columns, time.name: Column("number")}, parts=parts)
    return in_order(table, time.name, spool)
