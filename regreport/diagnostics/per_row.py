"""Every row's diagnostics, batch by batch, for the CSV output."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from regreport.data.rows import Rows
from regreport.model.study import Study


def per_row(rows: Rows, study: Study) -> Iterator[dict[str, Any]]:
    """On the modelled scale."""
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
            }
        yield columns
