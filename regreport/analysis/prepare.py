"""Everything before the fit: read the data, and refuse what cannot be fitted."""

import datetime
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import pyarrow as pa

from regreport.config.schema import ConfigFile
from regreport.data.arrange import in_order
from regreport.data.arrays import of_floats
from regreport.data.engine import Engine
from regreport.data.frame import from_arrow
from regreport.data.rows import Batches, Rows, batch_rows_for
from regreport.data.scan import each
from regreport.data.sources import open_source
from regreport.data.spool import Spool
from regreport.data.table import Column, Part, Table
from regreport.design.claims import Claim, read_claims
from regreport.design.conditions import check_dates
from regreport.design.evaluate import numbers
from regreport.design.lags import clock_of, find_step, with_lags
from regreport.design.layout import Cells, Layout, count_cells, layout_of
from regreport.design.learn import learn_design
from regreport.design.matrix import Design, row_weights
from regreport.design.names import Names
from regreport.design.new_rows import NewRows, rows_to_predict
from regreport.design.periods import window_start
from regreport.design.plan import Plan, make_plan
from regreport.design.questions import ask_about_columns, product_hints
from regreport.design.readings import Readings, readings_to_solve
from regreport.design.recoding import Recoding, filled, filling, pooling
from regreport.design.selection import Selection
from regreport.design.settle import settle
from regreport.design.survey import Survey, take_survey
from regreport.design.syntax import Node, Term, spelt
from regreport.errors import Refusal
from regreport.judge.codes import check_codes
from regreport.judge.criteria import read_criteria
from regreport.model.scenarios import fitted_to


@dataclass(frozen=True)
class Loaded:
    plan: Plan
    table: Table
    new_rows: NewRows | None
    readings: Readings | None
    unknown_groups: Sequence[str] = ()  # of a run that is repeated: rows that named these left no other record


@dataclass(frozen=True)
class Prepared:
    plan: Plan
    survey: Survey
    design: Design
    layout: Layout | None  # of the absorbed factors, if it is known already
    claims: list[Claim]
    new_rows: NewRows | None
    rows: Rows  # those that are used, in time order if there is one
    held_out: Rows | None
    readings: Readings | None


def load(file: ConfigFile, spool: Spool, frame: object | None = None, engine: Engine | None = None) -> Loaded:
    """The source is read here, once."""
    check_codes(file)
    source = open_source(file.config.source, file.folder, spool, frame)
    plan = make_plan(file, Names(source.names, file.config.derive, source.other_headers))
    table = source.read(plan.wanted(), plan.unused(), file.config.seed, engine)
    plan = settle(plan, table)
    check_dates(plan)
    ask_about_columns(plan)
    table = replace(table, reading=replace(table.reading, notes=(*table.reading.notes, *product_hints(plan))))
    for key, is_set in (
        (("gates", "max_age_days"), file.config.gates.max_age_days is not None),
        (("window",), file.config.window),
    ):
        if is_set and plan.time and plan.kind(plan.time) != "date":
            raise Refusal(
                f"{file.place(*key)}: this needs `time` to hold dates. If it does, give it 'type: date' under columns."
            )
    table = filled(plan, table)
    if plan.time:
        table = _in_time_order(table, plan.time, spool)
        clock = clock_of(plan, table)
        plan = replace(plan, clock=clock, step=find_step(plan, clock, table))
        table = with_lags(plan, table, spool) if plan.over_time() else table
    return _recoded(Loaded(plan, table, rows_to_predict(plan, spool), readings_to_solve(plan, spool)), filling(plan))


def _recoded(loaded: Loaded, recoding: Recoding) -> Loaded:
    """With the rows to predict and to solve read as the data's are."""
    new, readings = loaded.new_rows, loaded.readings
    return replace(
        loaded,
        new_rows=new and replace(new, frame=recoding(new.frame)),
        readings=readings and replace(readings, frame=recoding(readings.frame)),
    )


def as_of_date(loaded: Loaded, date: datetime.date) -> Loaded:
    """With the `window` up to that date as a part of `where`."""
    plan = loaded.plan
    if plan.config.window is None or plan.time is None:
        return loaded
    window = plan.names.term(f"{window_start(plan.config.window, date)} < {spelt(plan.time)} <= {date}")
    if plan.where:
        window = Term(plan.where.text, (Node("and", (plan.where.node, window.node)),), plan.where.spellings)
    return replace(loaded, plan=replace(plan, where=window))


def prepare(loaded: Loaded, engine: Engine) -> Prepared:
    cells = _usable_cells(loaded, engine)
    plan = replace(loaded.plan, singletons=cells.singletons()) if cells else loaded.plan
    survey = Rows(loaded.table, engine).run(take_survey(plan))
    pooled, notes = pooling(plan, survey.counts)
    if pooled.kept:
        loaded = _recoded(replace(loaded, table=pooled.of_table(loaded.table, notes)), pooled)
        survey = Rows(loaded.table, engine).run(take_survey(plan))
    selection = Selection.of_plan(plan)
    formulas = (plan.declared, *plan.challengers.values())
    learning = each(learn_design(plan, formula, survey.counts, {}, survey.rows_used) for formula in formulas)
    design, *others = Rows(loaded.table, engine, Batches(selection)).run(learning)
    size = batch_rows_for(max(len(own.names) for own in (design, *others)))
    rows = Rows(loaded.table, engine, Batches(selection, size))
    held_out = Rows(loaded.table, engine, Batches(selection.held_out, size)) if plan.config.holdout else None
    read_criteria(plan, design)
    new_rows = loaded.new_rows and Rows(loaded.table, engine).run(fitted_to(plan, design, loaded.new_rows))
    claims = read_claims(plan.file, design)
    # Pooling may have merged levels since the cells were counted.
    layout = layout_of(plan.absorb, cells.without(plan.singletons)) if cells and not pooled.kept else None
    return Prepared(plan, survey, design, layout, claims, new_rows, rows, held_out, loaded.readings)


def _usable_cells(loaded: Loaded, engine: Engine) -> Cells | None:
    """Of the absorbed factors, before any singletons go. None if there are no such factors, or no rows."""
    plan = loaded.plan
    if not plan.absorb:
        return None
    usable = Rows(loaded.table, engine, Batches(Selection.of_plan(plan)))
    return usable.run(count_cells(plan.absorb, partial(row_weights, plan.weights and plan.weights.node)))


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
