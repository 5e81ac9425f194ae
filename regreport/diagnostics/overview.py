"""The data before any model: where the rows went, each column, and each pair."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from regreport.data.table import Reading
from regreport.design.survey import DROP_REASONS
from regreport.model.fit import Fit
from regreport.model.study import Study
from regreport.published import NamedMatrix
from regreport.stats.least_squares import generalised_inverse, norms


@dataclass(frozen=True)
class Data:
    source: str
    sha256: str
    rows_read: int
    rows_used: int
    dropped: Mapping[str, int]
    missing: Mapping[str, int]
    skipped_lines: Mapping[str, int]
    left_out: Mapping[str, str]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Marginal:
    term: str
    r_squared: float


def account(study: Study, reading: Reading) -> Data:
    survey = study.survey
    dropped = {reason: survey.dropped.get(reason, 0) for reason in DROP_REASONS}
    facts = (
        survey.rows_read,
        survey.rows_used,
        dropped,
        survey.missing,
        reading.skipped,
        study.plan.left_out,
        reading.notes,
    )
    return Data(reading.name, reading.sha256, *facts)


def correlations(fit: Fit) -> NamedMatrix:
    """Of the response and the numeric terms."""
    columns = {fit.design.formula.response.text: -1} | {
        coded.term.text: coded.columns.start for coded in fit.design.terms if coded.is_number
    }
    unit = _unit_columns(fit)[:, list(columns.values())]
    matrix = np.clip(unit.T @ unit, -1, 1)
    np.fill_diagonal(matrix, np.diag(matrix).round())
    return NamedMatrix(list(columns), matrix)


def _unit_columns(fit: Fit) -> np.ndarray:
    spreads = norms(fit.factor[1:])
    return np.asarray(fit.factor[1:] / np.where(spreads > 1e-14 * norms(fit.factor), spreads, np.nan))


def marginals(fit: Fit) -> list[Marginal]:
    """Each term's R², alone with an intercept."""
    unit = np.nan_to_num(_unit_columns(fit))

    def alone(columns: range) -> float:
        block = unit[:, columns.start : columns.stop]
        products = block.T @ unit[:, -1]
        return min(
            float(
                products[0] ** 2 if len(columns) == 1 else products @ generalised_inverse(block.T @ block) @ products
            ),
            1.0,
        )

    return [Marginal(coded.term.text, alone(coded.columns)) for coded in fit.design.terms]
