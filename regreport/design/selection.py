"""Which rows are used, and why the others are not."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from regreport.data.frame import Frame, Labels, is_missing, keys_of
from regreport.design.comparisons import on_own_clock
from regreport.design.evaluate import day_text, labels_of, numbers, values
from regreport.design.layout import level_keys
from regreport.design.plan import Plan
from regreport.design.syntax import Node, Term
from regreport.stats.arrays import Floats, Mask
from regreport.stats.hashing import seeded_uniform
from regreport.stats.key_index import KeyIndex


@dataclass(frozen=True)
class RowNames:
    """A row is named by its id, or else by its number."""

    id: Node | None
    dated: bool = False

    @classmethod
    def of_plan(cls, plan: Plan) -> "RowNames":
        if plan.id and plan.kind(plan.id) == "date":
            return cls(on_own_clock(plan.id, plan.columns), dated=True)
        return cls(plan.id)

    def labels(self, frame: Frame) -> Labels:
        if self.id is None:
            return Labels(np.arange(len(frame)), list(map(str, frame.row.tolist())))
        column = values(self.id, frame)
        if isinstance(column, Labels):
            return column
        spell = day_text if self.dated else "{:.15g}".format
        return Labels.of([spell(value) if np.isfinite(value) else None for value in column.tolist()])

    def __call__(self, frame: Frame) -> list[str]:
        pairs = zip(self.labels(frame).texts(), frame.row.tolist(), strict=True)
        return [f"row {row}" if text is None else text for text, row in pairs]

    def among(self, ids: tuple[str, ...], frame: Frame) -> Mask:
        if self.id is None:
            return np.isin(frame.row, [int(text) for text in ids if text.isdecimal() and len(text) < 18])
        return self.labels(frame).places_in(ids) >= 0


@dataclass(frozen=True)
class Selection:
    where: Node | None
    names: RowNames
    excluded: tuple[tuple[str | None, tuple[str, ...]], ...]  # the ids for each group; None is every group
    by: Node | None
    needed: tuple[str, ...]
    lagged: tuple[tuple[str, tuple[str, ...]], ...]  # those of them that look back, each with its columns of the day
    weights: tuple[Node, ...]
    holdout: Callable[[Frame], Floats] | None
    singletons: tuple[tuple[Term, KeyIndex], ...]

    @classmethod
    def of_plan(cls, plan: Plan) -> "Selection":
        excluded: dict[str | None, tuple[str, ...]] = {}
        for exclusion in plan.config.exclude:
            excluded[exclusion.group] = (*excluded.get(exclusion.group, ()), exclusion.id.strip())
        needed = plan.needed()
        calls = {node.name: node.args[0] for node in plan.over_time() if node.name in needed}
        lagged = tuple((name, call.sources() if call.op == "diff" else ()) for name, call in calls.items())
        where, weights = plan.where and plan.where.node, (plan.weights.node,) if plan.weights else ()
        names, singletons = (
            RowNames.of_plan(plan),
            tuple(zip(plan.absorb, map(KeyIndex, plan.singletons), strict=False)),
        )
        return cls(where, names, tuple(excluded.items()), plan.by, needed, lagged, weights, _holdout(plan), singletons)

    @property
    def consulted(self) -> tuple[str, ...]:
        """The columns in which a missing value may remove a row."""
        return tuple(dict.fromkeys([*self.needed, *(self.where.columns() if self.where else ())]))

    def is_excluded(self, frame: Frame) -> Mask:
        is_excluded = np.zeros(len(frame), bool)
        for group, ids in self.excluded:
            in_group = labels_of(self.by, frame).places_in([group]) == 0 if group and self.by else True
            is_excluded |= self.names.among(ids, frame) & in_group
        return is_excluded

    def dropped(self, frame: Frame) -> tuple[dict[str, Mask], Mask]:
        """The rows lost to each reason, under the first that applies, and those that remain."""
        reasons: dict[str, Mask] = {}
        lagged = dict(self.lagged)
        own = [
            *(name for name in self.needed if name not in lagged),
            *(name for names in lagged.values() for name in names),
        ]
        missing = [is_missing(frame.columns[name]) for name in own]
        if self.where:
            matches = numbers(self.where, frame)
            reasons["where"] = matches == 0
            missing.append(np.isnan(matches))
        if self.excluded:
            reasons["excluded"] = self.is_excluded(frame)
        held_out = self.holdout(frame) if self.holdout else None
        missing += [] if held_out is None else [np.isnan(held_out)]
        reasons["missing"] = reduce(np.logical_or, missing)
        if lagged:
            reasons["no_lag"] = reduce(np.logical_or, (is_missing(frame.columns[name]) for name in lagged))
        if self.weights:
            reasons["zero_weight"] = reduce(np.logical_or, (numbers(node, frame) == 0 for node in self.weights))
        if held_out is not None:
            reasons["held_out"] = held_out != 0
        if lone := [keys.places_of(level_keys(factor, frame)) >= 0 for factor, keys in self.singletons if len(keys)]:
            reasons["singleton"] = reduce(np.logical_or, lone)
        remaining = np.ones(len(frame), bool)
        for reason, rows in reasons.items():
            reasons[reason] = rows & remaining
            remaining &= ~rows
        return reasons, remaining

    def __call__(self, frame: Frame) -> Frame:
        return frame.where(self.dropped(frame)[1])

    def held_out(self, frame: Frame) -> Frame:
        return frame.where(self.dropped(frame)[0]["held_out"])


def _holdout(plan: Plan) -> Callable[[Frame], Floats] | None:
    """1 for a row that is held out. A share takes whole clusters, and goes by the id, to outlast a new export."""
    if plan.holdout:
        return partial(numbers, plan.holdout.node)
    share, unit, seed = plan.config.holdout_share, plan.cluster or plan.id, plan.config.seed + 2
    if share is None:
        return None
    return lambda frame: (seeded_uniform(keys_of(values(unit, frame)) if unit else frame.row, seed) < share).astype(
        float
    )
