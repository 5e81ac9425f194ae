"""What a later run needs from this one. It is all in results.json and the manifest, and none of it is a row."""

from collections.abc import Collection
from typing import Any, TypeVar

import msgspec
import numpy as np

from regreport.config.schema import Kind
from regreport.data.table import Column, Offsets, Precision, match_name
from regreport.design.evaluate import numbers
from regreport.design.recoding import POOLED, Recoding, filling
from regreport.design.syntax import Node
from regreport.diagnostics.dependency import aliased_terms
from regreport.model.study import Study
from regreport.monitor.fingerprint import Fingerprint
from regreport.published import NamedMatrix

T = TypeVar("T")
PERCENTILES = 100
ILL_CONDITIONED, SINGULAR = 1e4, 1e12


class Profile(msgspec.Struct, frozen=True, omit_defaults=True):
    """A column's distribution: a category's counts, or a number's percentiles among `rows` rows."""

    rows: int
    levels: dict[str, int] | None = None
    percentiles: list[float] | None = None
    low: float = 0.0
    high: float = 0.0
    is_time: bool = False


class StoredColumn(msgspec.Struct, frozen=True):
    """How a column was read, as far as a term's value depends on it."""

    kind: Kind
    order: tuple[str, ...] | None = None
    precision: Precision = "float64"
    offsets: Offsets = ()
    is_lag: bool = False  # or a difference: made from the data, and no part of it

    @property
    def column(self) -> Column:
        return Column(self.kind, self.order, precision=self.precision, offsets=self.offsets)


class Recipe(msgspec.Struct, frozen=True):
    """What rebuilds the design, beside the model's own terms."""

    derive: dict[str, str]
    intercept: bool
    weights: str | None
    levels: dict[str, list[str]]
    knots: dict[str, list[float]] = {}
    fill: dict[str, str] = {}
    pooled: list[str] = []  # the columns in which any level that the model lacks is pooled
    columns: dict[str, StoredColumn] = {}
    aliased: dict[str, dict[str, float]] = {}  # each column with no estimate, as the mix of others that equals it
    root: dict[str, list[float]] = {}  # of the covariance, by rows, where that alone would lose an interval's digits
    absorb: list[str] = []  # their effects are not stored, so such a model predicts nothing

    @property
    def recoding(self) -> Recoding:
        return Recoding(self.fill, {name: self.levels[name] for name in self.pooled if name in self.levels})


class StoredCoefficient(msgspec.Struct, frozen=True):
    name: str
    estimate: float | None
    std_error: float | None


class StoredModel(msgspec.Struct, frozen=True):
    response: str
    predictors: list[str]
    confidence: float
    df_test: int
    sigma: float | None
    r_squared: float | None
    loo_rmse: float | None
    coefficients: list[StoredCoefficient]
    covariance: Any  # by row and column. A declared type would copy this run's own into dicts

    def __post_init__(self) -> None:
        if not isinstance(self.covariance, NamedMatrix):
            for row in msgspec.convert(self.covariance, dict[str, Any]).values():
                msgspec.convert(row, dict[str, float | None])


class StoredFinding(msgspec.Struct, frozen=True):
    code: str
    severity: str
    subject: str | None
    section: str = ""


class StoredData(msgspec.Struct, frozen=True):
    rows_read: int
    rows_used: int


class State(msgspec.Struct, frozen=True):
    """The part of results.json that runs are compared on."""

    model: StoredModel
    recipe: Recipe
    profile: dict[str, Profile]
    findings: list[StoredFinding]
    data: StoredData | None = None
    fingerprint: Fingerprint | None = None

    def respelt(self, columns: Collection[str]) -> "State":
        """With its columns named as today's header names them."""

        def renamed(by_column: dict[str, T]) -> dict[str, T]:
            return {
                name if name in columns else match_name(name, columns) or name: own for name, own in by_column.items()
            }

        recipe = msgspec.structs.replace(self.recipe, levels=renamed(self.recipe.levels))
        return msgspec.structs.replace(self, recipe=recipe, profile=renamed(self.profile))


class Origin(msgspec.Struct, frozen=True):
    """What went into a run."""

    data_sha256: str
    config: dict[str, Any]
    software: dict[str, str]


class Snapshot(msgspec.Struct, frozen=True):
    run_id: str
    time: str
    origin: Origin
    state: State


def recipe_of(study: Study) -> Recipe:
    levels = {name: list(levels) for name, levels in study.fit.design.levels.items()}
    knots = {text: list(study.fit.design.knots[node]) for node, text in study.plan.declared.splines().items()}
    pooled = [name for name, own in study.plan.settings.items() if own.min_rows and POOLED in levels.get(name, ())]
    fill = {name: value for name, value in filling(study.plan).fill.items() if name in study.plan.columns}
    config, to_score = (
        study.config,
        (_columns_of(study), _aliased_of(study), _root_of(study), list(study.fit.design.absorbed)),
    )
    return Recipe(config.derive, config.intercept, config.weights, levels, knots, fill, pooled, *to_score)


def _columns_of(study: Study) -> dict[str, StoredColumn]:
    plan = study.plan
    terms = filter(None, [plan.declared.response, *plan.declared.predictors, plan.weights])
    columns = {node: plan.column(node) for term in terms for node in term.node.walk() if node.op == "column"}
    return {
        node.name: StoredColumn(own.kind, own.order, own.precision, own.offsets, bool(node.args))
        for node, own in columns.items()
    }


def _aliased_of(study: Study) -> dict[str, dict[str, float]]:
    names = study.fit.design.names
    return {
        names[column]: {names[at]: float(mix[at]) for at in np.flatnonzero(mix)}
        for term in aliased_terms(study.fit)
        for column, mix in term.recipes.items()
    }


def _root_of(study: Study) -> dict[str, list[float]]:
    """The Cholesky factor, which is the same on any machine. A singular covariance has no such factor."""
    fit = study.fit
    root, errors = fit.root[list(fit.kept)], fit.std_errors[list(fit.kept)]
    if not (errors > 0).all() or root.shape[1] < len(root):
        return {}
    triangle = np.asarray(np.linalg.qr(root.T, mode="r"))
    pivots = np.diag(triangle)
    if not ILL_CONDITIONED < np.max(errors / np.abs(pivots)) < SINGULAR:
        return {}
    return {fit.design.names[at]: row.tolist() for at, row in zip(fit.kept, triangle.T * np.sign(pivots), strict=True)}


def profile_of(study: Study) -> dict[str, Profile]:
    places = ((np.arange(PERCENTILES) + 0.5) * len(study.sample) / PERCENTILES).astype(int)

    def is_of_time(node: Node) -> bool:
        return bool(study.plan.time and set(study.plan.time.columns()) & set(node.columns()))

    def profile(node: Node) -> Profile:
        if study.is_category(node):
            return Profile(study.fit.n, levels=dict(study.survey.counts[node.name]), is_time=is_of_time(node))
        spread, is_time = (
            study.spread(node),
            is_of_time(node),
        )
        percentiles = np.sort(numbers(node, study.sample))[places].tolist()
        return Profile(len(study.sample), None, percentiles, spread.low, spread.high, is_time)

    return {node.name: profile(node) for node in (*study.response.node.variables(), *study.plan.declared.inputs())}
