"""The results of a run with `by`. The fields are the keys of its results.json."""

from dataclasses import dataclass

from regreport.document import Verdict


@dataclass(frozen=True)
class GroupCoefficient:
    name: str
    estimate: float | None
    std_error: float | None
    t: float | None
    p: float | None
    lower: float | None
    upper: float | None
    standardized: float | None


@dataclass(frozen=True)
class FittedGroup:
    name: str
    verdict: Verdict
    folder: str
    run_id: str
    rows_read: int
    rows_filtered: int
    rows_used: int
    r_squared: float | None
    loo_rmse: float | None
    coefficients: list[GroupCoefficient]


@dataclass(frozen=True)
class RefusedGroup:
    name: str
    verdict: None
    refusal: str
    rows_read: int
    rows_filtered: int


@dataclass(frozen=True)
class Difference:
    """Cochran's Q test that a coefficient is the same in every group."""

    name: str
    groups: int
    lowest: float
    pooled: float
    highest: float
    q: float
    p: float


@dataclass(frozen=True)
class RowCounts:
    rows_read: int
    rows_used: int
    rows_without_group: int


@dataclass(frozen=True)
class Overview:
    format: int
    verdict: Verdict
    by: str
    data: RowCounts
    groups: list[FittedGroup | RefusedGroup]
    new_groups: list[str]
    gone_groups: list[str]
    differences: list[Difference]

    @property
    def fitted(self) -> list[FittedGroup]:
        return [group for group in self.groups if isinstance(group, FittedGroup)]
