"""The results of a run with `by`. The fields are the keys of its results.json."""

from collections import Counter
from dataclasses import dataclass

from regreport.document import Outcome, Verdict

MOST_UNGROUPED = 1 / 3  # of the rows; more needs review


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
class GroupConclusion:
    name: str
    estimate: float
    std_error: float | None
    p: float | None
    lower: float | None
    upper: float | None


@dataclass(frozen=True)
class GroupGate:
    name: str
    limit: float | str
    value: float | bool | None
    status: Outcome
    message: str
    bounds: dict[str, list[float]]
    is_close: bool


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
    conclusions: list[GroupConclusion]
    gates: list[GroupGate]
    reason: str

    def effect(self, name: str) -> GroupConclusion | None:
        return next((row for row in self.conclusions if row.name == name), None)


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
    unknown_groups: list[str]  # that rows to predict or to solve name, and the data lacks
    differences: list[Difference]
    reason: str = ""

    @property
    def fitted(self) -> list[FittedGroup]:
        return [group for group in self.groups if isinstance(group, FittedGroup)]

    @property
    def passing(self) -> list[FittedGroup]:
        return [group for group in self.fitted if group.verdict == "sound"]

    @property
    def effect_names(self) -> list[str]:
        """Those that most groups have come first."""
        return [name for name, _ in Counter(row.name for own in self.fitted for row in own.conclusions).most_common()]

    @property
    def rows_wanted(self) -> int:
        """Those that `where` keeps."""
        return self.data.rows_without_group + sum(group.rows_read - group.rows_filtered for group in self.groups)

    @property
    def ungrouped_share(self) -> float:
        return self.data.rows_without_group / self.rows_wanted

    @property
    def leaves_many_out(self) -> bool:
        return self.ungrouped_share > MOST_UNGROUPED
