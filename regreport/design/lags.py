"""Lags and differences, added to the table once it is in time order, and before any row is chosen."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa

from regreport.data.arrays import of_floats, of_numpy, of_texts
from regreport.data.frame import Frame, Labels, Values, either, from_arrow, is_missing, joined, keys_of
from regreport.data.spool import Spool
from regreport.data.table import Table
from regreport.design.comparisons import on_own_clock
from regreport.design.evaluate import day_text, numbers, values
from regreport.design.functions import FUNCTIONS
from regreport.design.periods import Step, step_of
from regreport.design.plan import Plan
from regreport.design.syntax import Node
from regreport.errors import Refusal
from regreport.stats.arrays import Floats, Hashes, Ints
from regreport.stats.hashing import scrambled

STEP_TIMES = 200_000  # enough to find the step, where no lag needs them all


def clock_of(plan: Plan, table: Table) -> Node:
    """`time`, on its own zone's clocks if it counts days, which are not all of one length in UTC."""
    assert plan.time is not None
    local = on_own_clock(plan.time, plan.columns)
    first = np.unique(numbers(local, from_arrow(next(table.parts[0].read()))))
    first = first[np.isfinite(first)]
    is_daily = len(first) > 1 and np.median(np.diff(first)) > 0.9
    return local if is_daily or not (first % 1).any() else plan.time


def find_step(plan: Plan, clock: Node, table: Table) -> Step:
    times, count = [], 0
    for batch in (batch for part in table.parts for batch in part.read()):
        times.append(np.unique(numbers(clock, from_arrow(batch))))
        if (count := count + len(times[-1])) > STEP_TIMES and not plan.over_time():
            break
    distinct = np.unique(np.concatenate(times))
    distinct = distinct[np.isfinite(distinct)]
    assert plan.time is not None
    if plan.column(plan.time).doubt and not plan.setting(plan.time).type:
        return Step("irregular", 1, 0, distinct)  # 202301 follows 202212 with no gap
    return step_of(distinct, plan.kind(plan.time) == "date")


def series_keys(plan: Plan, frame: Frame) -> Hashes:
    """The same for the rows of one series: one value of `panel`, in one group of `by`."""
    keys = np.zeros(len(frame), np.uint64)
    for node in filter(None, (plan.panel, plan.by)):
        keys = scrambled(keys ^ keys_of(values(node, frame)))
    return keys


def rows_before(series: Hashes, periods: Floats, back: int) -> Ints:
    """For each row, the place of the row of its series so many periods earlier, or −1."""
    own, wanted = _keys(series, periods), _keys(series, periods - back)
    order = np.argsort(own)
    places = order[np.minimum(np.searchsorted(own[order], wanted), len(own) - 1)]
    return np.where((own[places] == wanted) & ~np.isnan(periods), places, -1)


def _keys(series: Hashes, periods: Floats) -> Hashes:
    return scrambled(series ^ scrambled(keys_of(periods)))


def picked(column: Values, places: Ints) -> Values:
    """Missing where the place is −1."""
    if isinstance(column, Labels):
        return Labels(np.append(column.codes, -1)[places], column.levels)
    return np.append(column, np.nan)[places]


def looked_back(node: Node, now: Frame, earlier: Frame, places: Ints) -> Values:
    """A lag or a difference on the rows of `now`, given the place of each one's earlier row."""
    (call,) = node.args
    term = call.args[0]
    if call.op == "lag":
        return picked(values(term, earlier), places)
    current, before = numbers(term, now), np.append(numbers(term, earlier), np.nan)[places]
    with np.errstate(invalid="ignore"):
        return np.where(np.isinf(current) & np.isinf(before), np.inf, FUNCTIONS[call.op].evaluate(current, before))


def periods_back(node: Node) -> int:
    return int(node.args[0].args[1].value)


def with_lags(plan: Plan, table: Table, spool: Spool) -> Table:
    """Only the rows that a lag can still reach are held in memory."""
    nodes = plan.over_time()
    reach = max(map(periods_back, nodes))
    roles = [node for node in (plan.clock, plan.panel, plan.by) if node]
    kept = {name for node in (*roles, *nodes, *(own.args[0] for own in nodes)) for name in node.columns()}

    def batches() -> Iterator[pa.RecordBatch]:
        recent: Frame | None = None
        for part in table.parts:
            for batch in part.read():
                frame = from_arrow(batch)
                blank = {node.name: _blank(plan, node, len(frame)) for node in nodes}
                frame = Frame(frame.row, {name: own for name, own in frame.columns.items() if name in kept} | blank)
                both = _filled(plan, frame if recent is None else joined(recent, frame))
                for node in nodes:
                    batch = batch.append_column(
                        node.name, _to_arrow(both.columns[node.name][np.arange(-len(frame), 0)])
                    )
                periods = plan.periods(both)
                recent = both.take(periods >= np.fmax.reduce(periods, initial=-np.inf) - reach)
                yield batch
            spool.release(part)

    return replace(table, parts=list(spool.add_all(batches())))


def _blank(plan: Plan, node: Node, rows: int) -> Values:
    return Labels(np.full(rows, -1), []) if plan.kind(node) == "category" else np.full(rows, np.nan)


def _filled(plan: Plan, frame: Frame) -> Frame:
    """Rows of an earlier batch keep the values that they have."""
    series, periods = series_keys(plan, frame), plan.periods(frame)
    for role in filter(None, (plan.panel, plan.by)):
        periods = np.where(is_missing(values(role, frame)), np.nan, periods)
    _refuse_repeats(plan, frame, series, periods)
    for node in plan.over_time():
        old, new = (
            frame.columns[node.name],
            looked_back(node, frame, frame, rows_before(series, periods, periods_back(node))),
        )
        frame = Frame(frame.row, {**frame.columns, node.name: either(is_missing(old), new, old)})
    return frame


def _refuse_repeats(plan: Plan, frame: Frame, series: Hashes, periods: Floats) -> None:
    own = rows_before(series, periods, 0)
    if len(repeats := np.flatnonzero((own >= 0) & (own != np.arange(len(frame))))):
        assert plan.time is not None and plan.clock is not None
        first, second = sorted(frame.row[[repeats[0], own[repeats[0]]]].tolist())
        time = float(numbers(plan.clock, frame)[repeats[0]])
        when = day_text(time) if plan.kind(plan.time) == "date" else f"{time:.15g}"
        fix = "Remove one of them." if plan.panel else "If the rows are several series, name their column with `panel`."
        raise Refusal(
            f"'{plan.over_time()[0].name}' needs one row for each "
            f"time{' of each ' + plan.panel.name if plan.panel else ''}, "
            f"but rows {first} and {second} are both at {when}. {fix}"
        )


def _to_arrow(column: Values) -> pa.Array:
    if isinstance(column, Labels):
        return of_texts(list(column.levels)).take(of_numpy(column.codes, column.codes >= 0))
    return of_floats(column)
