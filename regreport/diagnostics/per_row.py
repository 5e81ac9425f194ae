"""Every row's diagnostics, batch by batch, for the CSV output."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regreport.data.frame import Frame, Labels
from regreport.data.rows import Rows
from regreport.design.comparisons import on_own_clock
from regreport.design.evaluate import day_text, numbers, values
from regreport.design.syntax import Node
from regreport.model.study import Study


def per_row(rows: Rows, study: Study) -> Iterator[dict[str, Any]]:
    """`response`, `predicted` and `difference` are in the response's own units; the rest is on the modelled scale."""
    for frame in (frame for part in rows.table.parts for frame in rows.batches.of(part)):
        own = study.fit.on(frame)
        with np.errstate(all="ignore"):
            columns = {
                "row": frame.row,
                **({"id": np.array(study.row_names(frame), object)} if study.plan.id else {}),
                "actual": own.y,
                "fitted": own.fitted,
                "residual": own.raw,
                "leverage": own.leverage,
                "studentized": own.studentized,
                "cooks_d": own.cooks,
                "dffits": own.dffits,
                "response": (response := numbers(study.scale.base, frame)),
                "predicted": (predicted := study.scale.back(own.fitted)),
                "difference": response - predicted,
            }
        for node in study.plan.declared.inputs():
            columns[f"input {node.name}" if node.name in columns else node.name] = _input(study, node, frame)
        yield columns


def _input(study: Study, node: Node, frame: Frame) -> NDArray[Any]:
    column = values(node, frame)
    if isinstance(column, Labels):
        return np.array([*column.levels, None], object)[column.codes]
    if study.plan.kind(node) != "date":
        return column
    days, codes = np.unique(numbers(on_own_clock(node, study.plan.columns), frame), return_inverse=True)
    return np.array([day_text(day) for day in days.tolist()], object)[codes]
