"""A delivered model, applied to new rows: a prediction, its interval and a note for each."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from regreport.config.schema import Kind
from regreport.data.frame import Frame, Labels, Values, is_missing
from regreport.data.rows import batch_rows_for
from regreport.data.table import Column, match_name
from regreport.design.evaluate import numbers
from regreport.design.given_rows import as_in_column
from regreport.design.names import Names
from regreport.design.syntax import Node
from regreport.errors import Refusal, suggest
from regreport.model.forecaster import Forecaster
from regreport.monitor.frozen import stored_forecaster
from regreport.monitor.snapshot import State
from regreport.stats.arrays import Floats, Mask

_WEIGHT = Node("column", value="\0weight")  # no header can hold a NUL


@dataclass(frozen=True)
class Scored:
    ends: Floats  # fit, lower and upper, by rows
    notes: np.ndarray  # of text, empty where there is nothing to say

    @classmethod
    def blank(cls, rows: int) -> "Scored":
        return cls(np.full((3, rows), np.nan), np.full(rows, "", object))

    def add_note(self, rows: Mask, words: str) -> None:
        earlier = self.notes[rows]
        self.notes[rows] = np.where(earlier == "", earlier, earlier + "; ") + words


@dataclass(frozen=True)
class Scorer:
    state: State
    forecaster: Forecaster
    columns: Mapping[str, Column]
    sources: Mapping[str, str]  # for each variable that the rows give, their name for it
    weights: Node | None  # if the rows give them

    @property
    def wanted(self) -> dict[str, Kind | None]:
        return {source: self._kind(name) for name, source in self.sources.items()}

    @property
    def predictors(self) -> set[str]:
        """The rows' columns that the prediction rests on."""
        used = {node.name for own in self.forecaster.design.formula.variables() for node in own.walk()}
        return {source for name, source in self.sources.items() if name in used}

    def _kind(self, name: str) -> Kind | None:
        """Runs that stored no kinds leave it to the values."""
        if name in self.columns:
            return self.columns[name].kind
        return "category" if name in self.state.recipe.levels else "number" if self.columns else None

    def __call__(self, given: Frame, zoned: Collection[str]) -> Scored:
        scored, step = Scored.blank(len(given)), batch_rows_for(len(self.forecaster.design.names))
        own = Frame(given.row, {name: self._as_fitted(name, given, zoned) for name in self.sources})
        for start in range(0, len(given), step):
            rows = np.arange(start, min(start + step, len(given)))
            with np.errstate(all="ignore"):
                part = self._score(own.take(rows))
            scored.ends[:, rows], scored.notes[rows] = part.ends, part.notes
        return scored

    def _as_fitted(self, name: str, given: Frame, zoned: Collection[str]) -> Values:
        column = given.columns[self.sources[name]]
        if isinstance(column, Labels) or name not in self.columns:
            return column
        return as_in_column(self.columns[name], column, np.full(len(given), self.sources[name] in zoned))

    def _score(self, given: Frame) -> Scored:
        recoding = self.state.recipe.recoding
        frame = recoding(given)
        weights = numbers(self.weights, frame) if self.weights else np.ones(len(frame))
        has_weight = np.isfinite(weights) & (weights > 0)
        frame = Frame(frame.row, {**frame.columns, _WEIGHT.name: np.where(has_weight, weights, np.nan)})
        forecast, notes = self.forecaster.predict(frame), self.forecaster.notes(frame)
        scored = Scored(
            np.array([forecast.fit, forecast.lower, forecast.upper]), np.array([*notes.levels, ""], object)[notes.codes]
        )
        has_fit = np.isfinite(forecast.fit)
        scored.ends[1:, ~has_fit] = np.nan
        scored.add_note(~has_fit & (notes.codes < 0), "no response could give this prediction")
        for name, kept in recoding.kept.items():
            if isinstance(levels := given.columns.get(name), Labels):
                scored.add_note((levels.places_in(kept) < 0) & ~is_missing(levels), f"rare or new {name}, pooled")
        if not self.state.model.sigma:
            scored.ends[1:] = np.nan
            scored.add_note(has_fit, "no interval: the fit has no scatter")
            return scored
        scored.add_note(has_fit & ~has_weight, "no interval: no usable weight")
        scored.add_note(has_fit & has_weight & np.isnan(scored.ends[1:]).any(axis=0), "the interval has an open end")
        if self.state.recipe.weights and not self.weights:
            scored.add_note(has_fit, "no weight given: the interval is for weight 1")
        return scored


def scorer_for(state: State, offered: Sequence[str], place: str) -> Scorer:
    """For rows with these columns. `place` names them in a refusal."""
    state = state if state.recipe.columns else state.respelt(offered)
    names = _names(state, offered)
    forecaster = stored_forecaster(state, names, _readable(state.recipe.weights, names))
    if forecaster is None:
        raise Refusal("This run's model has no estimates, so there is nothing to apply.")
    design = forecaster.design
    sources = dict(_sources(design.formula.variables(), offered))
    for node, source in sources.items():
        if source is None and node.over_time():
            raise Refusal(
                f"{place} has no column '{node.name}'. Rows are scored one by one, so give each lag or difference "
                "as a column of that name, or else use `predict`."
            )
        if source is None:
            raise Refusal(f"{place} has no column '{node.name}', which the model needs. {suggest(node.name, offered)}")
    of_weights = dict(_sources(design.weights.variables() if design.weights else (), offered))
    weights = design.weights if all(of_weights.values()) else None
    sources |= of_weights if weights else {}
    ranges = {
        node: ends
        for node, ends in forecaster.ranges.items()
        if {own for own, _ in _sources([node], offered)} <= sources.keys()
    }
    forecaster = replace(forecaster, design=replace(design, weights=_WEIGHT), ranges=ranges)
    return Scorer(state, forecaster, names.read, {node.name: own for node, own in sources.items() if own}, weights)


def _names(state: State, offered: Sequence[str]) -> Names:
    """Release 0.1.0 stored no columns, so its terms are read against the rows' header and its own profile."""
    stored, derive = state.recipe.columns, state.recipe.derive
    known = [name for name, own in stored.items() if not own.is_lag]
    known = known or [name for name in dict.fromkeys([*offered, *state.profile]) if name not in derive]
    return Names(known, derive, read={name: own.column for name, own in stored.items()})


def _readable(text: str | None, names: Names) -> str | None:
    try:
        return text and names.term(text).text
    except Refusal:
        return None


def _sources(variables: Iterable[Node], offered: Sequence[str]) -> Iterator[tuple[Node, str | None]]:
    """Each variable with its name among those offered. A derived one may come ready, or in its parts."""
    for variable in variables:
        name = match_name(variable.name, offered)
        if name is None and variable.op != "column":
            yield from _sources(variable.args[0].variables(), offered)
        else:
            yield variable, name
