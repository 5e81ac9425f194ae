"""The remedies for collinearity, side by side."""

from collections.abc import Sequence

import numpy as np

from regreport import cells
from regreport.advice.remedies import (
    Remedies,
)
from regreport.advice.ridge import Ridge
from regreport.describe import phrases
from regreport.diagnostics.collinearity import Collinearity, highest_vif
from regreport.diagnostics.dependency import NearDependency
from regreport.document import Cell, Section, Table
from regreport.model.scoring import Score
from regreport.model.study import Study
from regreport.wording import capitalised, listing, short, supported


def describe(remedies: Remedies, result: Collinearity, ridge: Ridge, error: Score, study: Study) -> Section:
    if remedies.dependency is None or result.worst is None:
        return Section("collinearity", "", "")
    table = _table(remedies, remedies.dependency, result, ridge, error, study)
    return Section("collinearity", "", "", [table])


def _table(
    remedies: Remedies, dependency: NearDependency, result: Collinearity, ridge: Ridge, error: Score, study: Study
) -> Table:
    def row(remedy: str, vif: float, rmse: float, price: str) -> Sequence[Cell]:
        return [remedy, cells.number(vif), cells.number(rmse), price]

    assert result.worst is not None
    rows = [
        row(
            "Leave it",
            result.worst.per_df,
            error.rmse,
            "Enough if only prediction matters; single coefficients stay vague.",
        )
    ]
    if remedies.dropped:
        rows.append(
            row(
                f"Drop {listing(remedies.leaving, 3)}",
                highest_vif(remedies.dropped.fit, study),
                remedies.dropped.error.rmse,
                "The other coefficients change their meaning.",
            )
        )
    rows.append(
        row(
            f"Ridge, λ = {short(ridge.lambda_, 3)}",
            ridge.largest_vif,
            ridge.trial.error.rmse,
            "Steadier, but biased, and with no p-values.",
        )
    )
    low, high = (supported(dependency.mean + side * 3 * dependency.sd, dependency.sd) for side in (-1, 1))
    wanted = (
        f"{dependency.combination} below {low} or above {high}"
        if dependency.is_readable
        else f"with {dependency.terms[0]} unusual for their {listing(dependency.terms[1:], 4)}"
    )
    rows.append(
        row(
            "Collect rows",
            np.nan,
            np.nan,
            f"The only cure, if such rows can exist: {wanted}.",
        )
    )
    return Table(
        "remedies",
        "The remedies, side by side.",
        ["Remedy", "Largest VIF", capitalised(phrases.error_name(study)), "What it takes"],
        rows,
    )
