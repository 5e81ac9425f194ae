"""What changed between two runs, from their files alone."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import msgspec
import numpy as np

from regreport.config.schema import Config
from regreport.design.matrix import INTERCEPT
from regreport.errors import Refusal
from regreport.model.scoring import Score
from regreport.monitor.drift import BEYOND_CHANCE, Drift, drifts
from regreport.monitor.snapshot import Origin, Snapshot, State
from regreport.published import INTERNAL
from regreport.stats.distributions import normal_below

LEAST_MOVE = 0.1  # of the coefficient: with many rows, smaller moves are significant and yet no news
_MODEL_KEYS = ("response", "predictors", "ignore", "derive", "intercept", "weights", "time", "panel", "absorb")
# These may hold a path, or what a section that is switched off would show.
_PRIVATE_KEYS = ("data", "predict", "solve", "baseline", "exclude", "accept", "document", "output", "engine")
_ROW_KEYS = ("where", "exclude", "window", "holdout")


@dataclass(frozen=True)
class Shift:
    name: str
    before: float
    after: float
    std_error: float  # of the difference
    z: float
    moved: bool


@dataclass(frozen=True)
class Changes:
    baseline: str  # its run id
    data_changed: bool
    config_changed: list[str]  # the keys
    software_changed: list[str]
    model_edited: bool  # in the config
    same_model: bool  # only then does a coefficient keep its meaning
    coefficients: list[Shift]
    drift: list[Drift]
    retyped: list[str]  # the columns that went from numbers to text or back, though the config did not ask it
    new_findings: list[str]
    gone_findings: list[str]
    rows_before: int | None  # those used; or those read, if the config now chooses others
    rows_after: int
    frozen: Score | None  # the baseline's model on the rows that its fit never saw
    frozen_unseen: bool  # false if the baseline's own rows could not be told from them
    error_before: float | None  # by leave-one-out
    error_after: float | None
    edits: dict[str, tuple[Any, Any]] = field(metadata=INTERNAL)  # each changed key's old and new value


def compare(earlier: Snapshot, origin: Origin, state: State, frozen: Score | None = None) -> Changes:
    then, past = earlier.origin, earlier.state.respelt(state.profile)
    old, new = _findings(past), _findings(state)
    is_same = _meaning(past, state) == _meaning(state, past)
    config_before, config_after = _as_config(then), _as_config(origin)
    edited = [key for key in Config.__struct_fields__ if getattr(config_before, key) != getattr(config_after, key)]
    is_recoded = _codings(config_before) != _codings(config_after)
    counted = "rows_read" if set(edited) & set(_ROW_KEYS) else "rows_used"
    return Changes(
        baseline=earlier.run_id,
        data_changed=then.data_sha256 != origin.data_sha256,
        config_changed=edited,
        software_changed=software_changes(then.software, origin.software),
        model_edited=is_recoded or bool(set(edited) & set(_MODEL_KEYS)),
        same_model=is_same,
        coefficients=_shifts(past, state, is_same),
        drift=drifts(past.profile, state.profile),
        retyped=[] if is_recoded else _retyped(past, state),
        new_findings=[finding for finding in new if finding not in old],
        gone_findings=[finding for finding in old if finding not in new],
        rows_before=getattr(past.data, counted, None),
        rows_after=getattr(state.data, counted, 0),
        frozen=frozen,
        frozen_unseen=past.fingerprint is not None,
        error_before=past.model.loo_rmse,
        error_after=state.model.loo_rmse,
        edits={
            key: (msgspec.to_builtins(getattr(config_before, key)), msgspec.to_builtins(getattr(config_after, key)))
            for key in edited
            if key not in _PRIVATE_KEYS
        },
    )


def _as_config(origin: Origin) -> Config:
    """With today's default for each key that its release did not have."""
    try:
        return msgspec.convert(origin.config, Config)
    except msgspec.ValidationError as error:
        raise Refusal(f"A run's recorded config is damaged, or is from a later regreport: {error}") from None


def _codings(config: Config) -> dict[str, object]:
    return {name: (own.type, own.reference) for name, own in config.columns.items() if own.type or own.reference}


def _unspaced(text: str) -> str:
    """A term or a coefficient's name, without what may differ between two spellings of it."""
    return re.sub(r"[\s`]", "", text).casefold()


def software_changes(before: dict[str, str], after: dict[str, str]) -> list[str]:
    return [
        f"{name} {before[name]} to {version}" for name, version in after.items() if before.get(name, version) != version
    ]


def _meaning(state: State, other: State) -> object:
    derived = {name: _unspaced(text) for name, text in state.recipe.derive.items() if name in other.recipe.derive}
    predictors = sorted(map(_unspaced, state.model.predictors))
    absorbed = sorted(map(_unspaced, state.recipe.absorb))
    return _unspaced(state.model.response), predictors, state.recipe.intercept, derived, absorbed


def _retyped(before: State, after: State) -> list[str]:
    shared = (name for name in after.profile if name in before.profile)
    return [name for name in shared if (before.profile[name].levels is None) != (after.profile[name].levels is None)]


def _rebased(before: State, after: State) -> Callable[[str], bool]:
    """Whether a coefficient is measured from a reference level, or from knots, that changed."""
    old, new = ({name: levels[0] for name, levels in state.recipe.levels.items()} for state in (before, after))
    changed = {name.casefold() for name in old | new if old.get(name) != new.get(name)}
    terms = [
        {piece.strip(" `").casefold() for piece in text.split(":")} | {text.casefold()}
        for text in after.model.predictors
    ]
    changed |= {text.casefold() for text, knots in after.recipe.knots.items() if before.recipe.knots.get(text) != knots}
    affected = set().union(*(pieces for pieces in terms if pieces & changed))

    def is_rebased(name: str) -> bool:
        pieces = {piece.partition("[")[0] for piece in (name.casefold(), *name.casefold().split(":"))}
        return bool(pieces & affected) or (name == INTERCEPT and bool(affected))

    return is_rebased


def _findings(state: State) -> list[str]:
    return [
        finding.code.replace("_", " ") + (f" ({finding.subject})" if finding.subject else "")
        for finding in state.findings
        if finding.severity != "note" and finding.section != "changes"
    ]


def _shifts(before: State, after: State, is_same: bool) -> list[Shift]:
    """The largest first. The two runs are taken as independent, which understates a move if they share rows."""
    earlier, shifts = {row.name: row for row in before.model.coefficients}, []
    folded, is_rebased = {_unspaced(name): row for name, row in earlier.items()}, _rebased(before, after)
    for row in after.model.coefficients:
        old = earlier.get(row.name) or folded.get(_unspaced(row.name))
        if old is None or is_rebased(row.name) or old.estimate is None or row.estimate is None:
            continue
        gap, error = row.estimate - old.estimate, float(np.hypot(old.std_error or np.nan, row.std_error or np.nan))
        is_clear = 2 * normal_below(-abs(gap / error)) < BEYOND_CHANCE / len(earlier)
        moved = is_same and is_clear and abs(gap) > LEAST_MOVE * abs(old.estimate)
        shifts.append(Shift(row.name, old.estimate, row.estimate, error, gap / error, moved))
    return sorted(shifts, key=lambda shift: -np.nan_to_num(abs(shift.z)))
