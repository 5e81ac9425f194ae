"""What a later run needs from this one. It is all in results.json and the manifest, and none of it is a row."""

from collections.abc import Collection
from typing import Any, TypeVar

import msgspec
import numpy as np

from regreport.data.table import match_name
from regreport.design.evaluate import numbers
from regreport.design.recoding import POOLED, Recoding, filling
from regreport.design.syntax import Node
from regreport.model.study import Study
from regreport.monitor.fingerprint import Fingerprint

T = TypeVar("T")
PERCENTILES = 100


class Profile(msgspec.Struct, frozen=True, omit_defaults=True):
    """A column's distribution: a category's counts, or a number's percentiles among `rows` rows."""

    rows: int
    levels: dict[str, int] | None = None
    percentiles: list[float] | None = None
    low: float = 0.0
    high: float = 0.0
    is_time: bool = False


class Recipe(msgspec.Struct, frozen=True):
    """What rebuilds the design, beside the model's own terms."""

    derive: dict[str, str]
    intercept: bool
    weights: str | None
    levels: dict[str, list[str]]
    knots: dict[str, list[float]] = {}
    fill: dict[str, str] = {}
    pooled: list[str] = []  # the columns in which any level that the model lacks is pooled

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
    covariance: dict[str, dict[str, float | None]]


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
    return Recipe(study.config.derive, study.config.intercept, study.config.weights, levels, knots, fill, pooled)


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
