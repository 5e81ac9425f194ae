"""Which rows are used, and why the others are not."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from regreport.data.frame import Frame, Labels, is_missing
from regreport.design.comparisons import on_own_clock
from regreport.design.evaluate import day_text, numbers, values
from regreport.design.plan import Plan
from regreport.design.syntax import Node
from regreport.stats.arrays import Mask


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
    excluded: tuple[str, ...]
    needed: tuple[str, ...]
    weights: Node | None

    @classmethod
    def of_plan(cls, plan: Plan) -> "Selection":
        where, weights = (term and term.node for term in (plan.where, plan.weights))
        excluded = tuple(exclusion.id.strip() for exclusion in plan.config.exclude)
        return cls(where, RowNames.of_plan(plan), excluded, plan.needed(), weights)

    @property
    def consulted(self) -> tuple[str, ...]:
        """The columns in which a missing value may remove a row."""
        return tuple(dict.fromkeys([*self.needed, *(self.where.columns() if self.where else ())]))

    def dropped(self, frame: Frame) -> tuple[dict[str, Mask], Mask]:
        """The rows lost to each reason, under the first that applies, and those that remain."""
        reasons: dict[str, Mask] = {}
        missing = [is_missing(frame.columns[name]) for name in self.needed]
        if self.where:
            matches = numbers(self.where, frame)
            reasons["where"] = matches == 0
            missing.append(np.isnan(matches))
        if self.excluded:
            reasons["excluded"] = self.names.among(self.excluded, frame)
        reasons["missing"] = reduce(np.logical_or, missing)
        if self.weights:
            reasons["zero_weight"] = numbers(self.weights, frame) == 0
        remaining = np.ones(len(frame), bool)
        for reason, rows in reasons.items():
            reasons[reason] = rows & remaining
            remaining &= ~rows
        return reasons, remaining

    def __call__(self, frame: Frame) -> Frame:
        return frame.where(self.dropped(frame)[1])
