"""The config's keys and types."""

import datetime
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, get_args

import msgspec
from msgspec import Meta

from regreport.config.limits import MAX_DECISIONS, MAX_LABEL, MAX_SENTENCES
from regreport.errors import Refusal, suggest
from regreport.formats import FORMATS

Kind = Literal["number", "category", "date"]
if TYPE_CHECKING:
    Format = str
else:
    Format = Literal[tuple(FORMATS)]
Share = Annotated[float, Meta(ge=0, le=1)]
Limit = Annotated[float, Meta(ge=0)]
Count = Annotated[int, Meta(ge=0)]
Label = Annotated[str, Meta(max_length=MAX_LABEL)]
Sentences = Annotated[str, Meta(max_length=MAX_SENTENCES)]
KeyPath = tuple[str | int, ...]

WINDOW = r"(?i)([1-9]\d{0,4}) *(day|week|month|quarter|year)s?"

# It stands in suggested YAML, for the user to replace.
PLACEHOLDER_REASON = "Give the reason"


class Keys(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A mapping of the config that allows no other keys."""


class DataSettings(Keys, frozen=True):
    path: str | None = None
    sheet: str | None = None
    header_row: Annotated[int, Meta(ge=1)] | None = None
    delimiter: str | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    missing: tuple[str, ...] | None = None
    sql: str | None = None
    url_env: str | None = None


class ColumnSettings(Keys, frozen=True):
    label: Label | None = None
    unit: Label | None = None
    sign: Literal["positive", "negative"] | None = None
    type: Kind | None = None
    reference: str | None = None
    range: tuple[float | None, float | None] | None = None
    fill: Label | None = None
    min_rows: Annotated[int, Meta(ge=1)] | None = None


class Exclusion(Keys, frozen=True):
    id: Label
    reason: Sentences
    group: Label | None = None


class DependentErrors(Keys, frozen=True):
    """Exactly one of the two."""

    cluster: str | Annotated[tuple[str, ...], Meta(min_length=1, max_length=2)] | None = None
    hac: Annotated[int, Meta(ge=0, le=1000)] | None = None


Errors = Literal["classical", "hc0", "hc1", "hc2", "hc3"] | DependentErrors


def clusters_of(errors: Errors | None) -> tuple[str, ...]:
    named = errors.cluster if isinstance(errors, DependentErrors) else None
    return (named,) if isinstance(named, str) else named or ()


class Challenger(Keys, frozen=True):
    predictors: tuple[str, ...] | None = None
    response: str | None = None
    weights: str | None = None
    errors: Errors | None = None
    absorb: tuple[str, ...] | None = None


class Scenarios(Keys, frozen=True):
    path: str
    by: str | None = None


class Solve(Keys, frozen=True):
    unknown: str = msgspec.field(name="for")
    rows: str | tuple[dict[str, str], ...] = ()


class RidgeSettings(Keys, frozen=True):
    penalty: Limit | None = msgspec.field(default=None, name="lambda")


class Gates(Keys, frozen=True):
    max_vif: Annotated[Limit | None, Meta(description="The largest variance inflation factor allowed.")] = None
    min_r_squared: Annotated[Share | None, Meta(description="The smallest R² allowed.")] = None
    min_rows: Annotated[Count | None, Meta(description="The fewest rows that the model may use.")] = None
    max_dropped: Annotated[Share | None, Meta(description="The largest share of rows that may be dropped.")] = None
    fail_on: Annotated[tuple[str, ...], Meta(description="The codes of findings that fail the run.")] = ()
    max_drift: Annotated[
        Limit | None, Meta(description="The largest population stability index against the baseline, at p < 0.001.")
    ] = None
    max_coefficient_shift: Annotated[
        Limit | None, Meta(description="The largest change in a coefficient, in standard errors of the difference.")
    ] = None
    min_coverage: Annotated[
        Share | None, Meta(description="The smallest share of new rows inside the baseline's prediction intervals.")
    ] = None
    require: Annotated[tuple[Sentences, ...], Meta(description="Conditions on any statistic, each one gate.")] = ()
    max_age_days: Annotated[Limit | None, Meta(description="The greatest age of the newest 'time' date.")] = None


class Acceptance(Keys, frozen=True):
    finding: str
    reason: Sentences
    until: datetime.date
    subject: Sentences | None = None
    group: Label | None = None


SectionKey = Literal[
    "findings",
    "calibration",
    "data",
    "model",
    "holdout",
    "challenges",
    "checks",
    "time",
    "collinearity",
    "predictors",
    "residuals",
    "transforms",
    "selection",
    "ridge",
    "models",
    "changes",
    "decisions",
    "methods",
]


class DocumentSettings(Keys, frozen=True):
    purpose: str | None = None
    owner: str | None = None
    limitations: str | None = None
    signoff: tuple[Label, ...] = ()
    logo: str | None = None
    accent: Annotated[str, Meta(pattern="^#[0-9a-fA-F]{6}$")] = "#1f4e79"
    paper: Literal["a4", "letter"] = "a4"
    sections: tuple[SectionKey, ...] | None = None
    commentary: dict[Literal[SectionKey, "summary"], str] = {}


class OutputSettings(Keys, frozen=True):
    dir: str = "reports"
    formats: tuple[Format, ...] = ("html", "pdf")
    templates: str | None = None


class EngineSettings(Keys, frozen=True):
    dask: str | None = None
    scratch: str | None = None


class Config(Keys, frozen=True, kw_only=True):
    title: Label | None = None
    data: str | DataSettings | None = None
    id: str | None = None
    response: str
    predictors: Literal["all"] | tuple[str, ...]
    goal: Literal["explain", "predict"] = "explain"
    focus: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    columns: dict[str, ColumnSettings] = {}
    derive: dict[Label, str] = {}
    where: str | None = None
    exclude: Annotated[tuple[Exclusion, ...], Meta(max_length=MAX_DECISIONS)] = ()
    absorb: tuple[str, ...] = ()
    weights: str | None = None
    intercept: bool = True
    time: str | None = None
    panel: str | None = None
    window: str | None = None
    errors: Errors = "classical"
    confidence: Annotated[float, Meta(gt=0, lt=1)] = 0.95
    hypotheses: tuple[Sentences | tuple[Sentences, ...], ...] = ()
    predict: str | Scenarios | tuple[dict[str, str], ...] = ()
    solve: Solve | None = None
    holdout: str | None = None
    breakdown: tuple[str, ...] = ()
    models: dict[Label, Challenger] = {}
    keep: tuple[str, ...] = ()
    ridge: RidgeSettings = RidgeSettings()
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 0
    by: str | None = None
    baseline: str | None = None
    gates: Gates = Gates()
    accept: Annotated[tuple[Acceptance, ...], Meta(max_length=MAX_DECISIONS)] = ()
    document: DocumentSettings = DocumentSettings()
    output: OutputSettings = OutputSettings()
    engine: EngineSettings = EngineSettings()

    @property
    def source(self) -> DataSettings:
        return self.data if isinstance(self.data, DataSettings) else DataSettings(path=self.data)

    @property
    def predict_path(self) -> str | None:
        return (
            self.predict.path
            if isinstance(self.predict, Scenarios)
            else self.predict
            if isinstance(self.predict, str)
            else None
        )

    @property
    def solve_path(self) -> str | None:
        return self.solve.rows if self.solve and isinstance(self.solve.rows, str) else None

    @property
    def holdout_share(self) -> float | None:
        """If `holdout` is a share, and not a condition."""
        found = re.fullmatch(r"(\d*\.?\d+) ?(%?)", (self.holdout or "").strip())
        return float(found[1]) / (100 if found[2] else 1) if found else None

    @property
    def clusters(self) -> tuple[str, ...]:
        return clusters_of(self.errors)

    @property
    def cluster(self) -> str | None:
        """The first, by which rows are held out together."""
        return next(iter(self.clusters), None)


@dataclass(frozen=True)
class ConfigFile:
    """A config with where it came from. `text` is the YAML as written, or a dict written out as YAML."""

    config: Config
    name: str
    folder: Path
    text: str
    sha256: str  # of the file
    file_name: str | None = None
    lines: dict[KeyPath, int] = field(default_factory=dict)

    def place(self, *path: str | int) -> str:
        """Where a key stands, to open a message: "hills.yaml, line 4, predictors"."""
        known = next((path[:end] for end in range(len(path), 0, -1) if path[:end] in self.lines), None)
        keys = ".".join(key for key in path if isinstance(key, str))
        return ", ".join(filter(None, [self.file_name, f"line {self.lines[known]}" if known else None, keys]))


def chosen_formats(formats: Iterable[str] | str) -> tuple[str, ...]:
    """The output formats, as a command line or a call names them."""
    names = tuple(
        filter(None, (name.strip().lower() for name in (formats.split(",") if isinstance(formats, str) else formats)))
    )
    for name in names:
        if name not in get_args(Format):
            raise Refusal(f"There is no format '{name}'. {suggest(name, get_args(Format))}")
    return names
