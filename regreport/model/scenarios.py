"""Rows to predict that continue the data's series: their lags reach back into it, and a lagged response rolls on."""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from regreport.data.frame import Frame, Labels, Values, either, is_missing, joined, keys_of
from regreport.data.scan import chosen
from regreport.data.table import match_name
from regreport.design.evaluate import labels_of, numbers
from regreport.design.inverse import scale_of
from regreport.design.lags import looked_back, periods_back, picked, series_keys
from regreport.design.matrix import Design
from regreport.design.new_rows import NewRows
from regreport.design.plan import Plan
from regreport.design.syntax import Node
from regreport.errors import Refusal
from regreport.model.forecaster import Forecaster
from regreport.stats.arrays import Floats, Hashes, Ints, Mask
from regreport.stats.hashing import scrambled
from regreport.stats.least_squares import row_squares

NUDGE = 1e-4  # of a standard error, for the slope of a path
EARLIER_PERIODS = 24  # kept for a chart, even where no lag reaches them
_CORE = Node("column", value="\0core")  # no column can have this name


def _lags(plan: Plan) -> list[Node]:
    formula = plan.declared
    return list(dict.fromkeys(own for term in (*formula.predictors, formula.response) for own in term.node.over_time()))


def feeds_back(plan: Plan) -> bool:
    """Whether a predictor looks back at the response."""
    answer = set(plan.declared.response.node.sources())
    return any(answer & set(own.sources()) for term in plan.declared.predictors for own in term.node.over_time())


def _continued(plan: Plan, frame: Frame) -> Plan:
    """Where a period is any time that occurs, the new rows' times are periods too."""
    assert plan.step is not None and plan.clock is not None
    return replace(plan, step=replace(plan.step, times=np.union1d(plan.step.times, numbers(plan.clock, frame))))


async def fitted_to(plan: Plan, design: Design, new: NewRows) -> NewRows | None:
    """With each level spelt as in the data, and with the rows of the data that their lags reach."""
    if plan.by and any(names := plan.groups_named(new.frame)):
        (group,) = labels_of(plan.by, await chosen(lambda frame: np.arange(min(len(frame), 1)))).texts()
        new = new.take(np.flatnonzero([name in (group, None) for name in names]))
        if not len(new.frame):
            return None
    columns = dict(new.frame.columns)
    for name, column in columns.items():
        if isinstance(column, Labels) and name in design.levels:
            spelling = {text: match_name(text, design.levels[name]) or text for text in column.levels}
            columns[name] = Labels.of([text and spelling[text] for text in column.texts()])
    new = replace(new, frame=Frame(new.frame.row, columns))
    lacking = [node for term in plan.declared.predictors for node in term.node.columns() if node not in columns]
    if not any(node.name in lacking for node in _lags(plan)):
        return new
    plan = _continued(plan, new.frame)
    periods = plan.periods(new.frame)
    if np.isnan(periods).any():
        raise Refusal(f"{plan.file.place('predict')}: row {np.isnan(periods).argmax() + 1} has no time. Give it one.")
    reach, last = max(map(periods_back, _lags(plan))), periods.max()
    first = periods.min() - max(reach, EARLIER_PERIODS)
    history = await chosen(lambda frame: (plan.periods(frame) >= first) & (plan.periods(frame) < last))
    if not (plan.periods(history) >= periods.min() - reach).any():
        raise Refusal(
            f"{plan.file.place('predict')}: the data has no row for the period before these rows, so their lags "
            "have no value. Begin them in the period after the data's last."
        )
    return replace(new, history=history)


@dataclass(frozen=True)
class Paths:
    frame: Frame  # with its lags
    centre: Floats
    mean_variance: Floats  # from the coefficients
    error_variance: Floats  # from this period's error, and from those that the lagged response carries in


def roll_forward(plan: Plan, forecaster: Forecaster, new: NewRows) -> Paths:
    """Period by period. Beside each path run others, with one coefficient or one error nudged: the delta method."""
    assert new.history is not None
    plan, frame = _continued(plan, new.frame), new.frame
    periods, core = plan.periods(frame), _core(plan.declared.response.node)
    response, *lags = (_with_core_as_column(node, core) for node in (plan.declared.response.node, *_lags(plan)))
    history = Frame(new.history.row, {**new.history.columns, _CORE.name: numbers(core, new.history)})
    grid = _Grid.of(plan, replace(new, history=history))
    order = np.unique(periods).tolist()
    width = forecaster.root.shape[1]
    runs = 1 + width + len(order) if feeds_back(plan) else 1
    betas = np.tile(forecaster.beta, (runs, 1))
    betas[1 : 1 + width] += NUDGE * forecaster.root.T[: runs - 1]
    spread = forecaster.sigma / np.sqrt(
        forecaster.design.weights_of(frame) if forecaster.has_weights(frame) else np.ones(len(frame))
    )
    outcomes, done, filled = np.full((runs, len(frame)), np.nan), dict[float, Frame](), []
    for step, period in enumerate(order):
        now, places = grid.rows_at(period, runs)
        earlier = {
            node: done.get(period - periods_back(node)) or grid.rows_at(period - periods_back(node), runs)[0]
            for node in lags
        }
        now = _with_lags(now, earlier, np.tile(places >= 0, runs))
        centres = (forecaster.rows(now).reshape(runs, len(places), -1) * betas[:, None]).sum(axis=2)
        centres[1 + width + step : 2 + width + step] += NUDGE * spread[places]
        outcomes[:, places[places >= 0]] = centres[:, places >= 0]
        done[period] = _with_response(response, now, centres.ravel(), earlier, np.tile(places >= 0, runs))
        done.pop(period - max(map(periods_back, lags)) - 1, None)
        filled.append((places[places >= 0], now.take(np.flatnonzero(places >= 0))))
    whole = _in_order(filled)
    if not feeds_back(plan):
        return Paths(whole, outcomes[0], row_squares(forecaster.rows(whole) @ forecaster.root), spread**2)
    slopes = ((outcomes[1:] - outcomes[0]) / NUDGE) ** 2
    return Paths(whole, outcomes[0], slopes[:width].sum(axis=0), slopes[width:].sum(axis=0))


def _core(response: Node) -> Node:
    """What is left of the response once all is undone that can be: a column, or a formula such as log(p / (1 - p))."""
    base = scale_of(response, frozenset(response.variables())).base
    if base.op == "derived":
        return _core(base.args[0])
    return _core(base.args[0].args[0]) if _is_difference(base) else base


def _is_difference(node: Node) -> bool:
    return node.op == "column" and bool(node.args) and node.args[0].op == "diff"


def _with_core_as_column(node: Node, core: Node) -> Node:
    """So that a prediction can be put in its place, for the lags to find."""
    if node == core and not core.is_variable:
        return _CORE
    return node._replace(args=tuple(_with_core_as_column(arg, core) for arg in node.args))


def _in_order(pieces: list[tuple[Ints, Frame]]) -> Frame:
    whole = reduce(joined, (frame for _, frame in pieces))
    return whole.take(np.argsort(np.concatenate([places for places, _ in pieces])))


@dataclass(frozen=True)
class _Grid:
    """The new rows and the data's last ones, by path and period."""

    rows: Frame  # the new ones first
    count: int  # of the new ones
    paths: list[tuple[int, int]]  # each one's own key, and that of its series in the data
    new: dict[tuple[int, float], int]
    old: dict[tuple[int, float], int]

    @classmethod
    def of(cls, plan: Plan, new: NewRows) -> "_Grid":
        frame, history = new.frame, new.history
        assert history is not None
        plan = replace(plan, by=None)  # the history is that of one group already
        series: Hashes = series_keys(plan, frame)
        own = scrambled(series ^ keys_of(Labels.of(new.labels[new.scenario]))) if new.scenario else series
        places = {key: at for at, key in enumerate(zip(own.tolist(), plan.periods(frame).tolist(), strict=True))}
        if len(places) < len(frame):
            fix = (
                "Give each scenario one row for each period of the data."
                if new.scenario
                else "If they are scenarios, write: predict: {path: FILE, by: COLUMN}"
            )
            raise Refusal(f"{plan.file.place('predict')}: some rows share a period, so their lags are unclear. {fix}")
        keys = zip(series_keys(plan, history).tolist(), plan.periods(history).tolist(), strict=True)
        absent = np.full(len(frame), -1)
        columns = {name: frame.columns.get(name, picked(column, absent)) for name, column in history.columns.items()}
        extra = {
            name: picked(own, np.full(len(history), -1)) for name, own in frame.columns.items() if name not in columns
        }
        rows = joined(Frame(frame.row, {**frame.columns, **columns}), Frame(history.row, {**history.columns, **extra}))
        paths = list(dict.fromkeys(zip(own.tolist(), series.tolist(), strict=True)))
        return cls(rows, len(frame), paths, places, {key: len(frame) + at for at, key in enumerate(keys)})

    def rows_at(self, period: float, runs: int) -> tuple[Frame, Ints]:
        """A row for each path in each run; and each path's place among the new rows, or −1."""
        places = np.array(
            [self.new.get((own, period), self.old.get((series, period), -1)) for own, series in self.paths]
        )
        every = np.tile(places, runs)
        frame = Frame(self.rows.row[every], {name: picked(column, every) for name, column in self.rows.columns.items()})
        return frame, np.where(places < self.count, places, -1)


def _replaced(frame: Frame, name: str, column: Values, rows: Mask) -> Frame:
    return Frame(frame.row, {**frame.columns, name: either(rows, column, frame.columns[name])})


def _with_lags(now: Frame, earlier: dict[Node, Frame], is_new: Mask) -> Frame:
    for node, before in earlier.items():
        is_blank = is_new & is_missing(now.columns[node.name])
        now = _replaced(now, node.name, looked_back(node, now, before, np.arange(len(now))), is_blank)
    return now


def _with_response(node: Node, now: Frame, predicted: Floats, earlier: dict[Node, Frame], is_new: Mask) -> Frame:
    """With the prediction put in the columns that the response is made from, as far back as it can be undone."""
    scale = scale_of(node, frozenset(node.variables()))
    base, own = scale.base, scale.back(predicted)
    if base.op == "derived":
        now = _replaced(now, base.name, own, is_new) if base.name in now.columns else now
        return _with_response(base.args[0], now, own, earlier, is_new)
    now = _replaced(now, base.name, own, is_new) if base.op == "column" else now
    if not _is_difference(base):
        return _with_lags(now, earlier, is_new)
    term = base.args[0].args[0]
    return _with_response(term, now, numbers(term, earlier[base]) + own, earlier, is_new)
