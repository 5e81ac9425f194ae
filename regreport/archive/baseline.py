"""Which run a new one is compared with: the declared one, or else this config's last that passed or was approved."""

from pathlib import Path

import msgspec

from regreport.archive.history import History, PastRun, history_folder, read_history
from regreport.archive.manifest import NO_BASELINE, Inputs, read_group_names, read_manifest, read_snapshot
from regreport.config.schema import ConfigFile
from regreport.errors import Refusal
from regreport.judge.gates import needs_baseline


class Precedent(msgspec.Struct, frozen=True):
    """What earlier runs give this one."""

    baseline: msgspec.Raw = NO_BASELINE  # a Snapshot, as JSON
    repeats: str | None = None  # the time of the last run, if it had the same inputs
    groups: list[str] | None = None  # the baseline of an overview


class Baselines:
    """Finds the precedent of a run, and of each of its groups. `is_kept` is whether the run will join the history."""

    def __init__(self, file: ConfigFile, is_kept: bool, is_trial: bool) -> None:
        self._file, self._is_needed = file, needs_baseline(file.config.gates)
        consults_history = file.config.baseline is None and (is_kept or (self._is_needed and file.file_name))
        history = read_history(history_folder(file)) if consults_history else History([], {})
        own, moved = ([run for run in history.runs if run.owner(file) == owner] for owner in ("this", "moved"))
        self._accepted = [*_last_accepted_first(own), *_last_accepted_first(moved)]
        self._previous = next((run for run in reversed(moved + own) if run.is_trial == is_trial), None)
        if self._is_needed and file.config.baseline is None and not self._accepted:
            self._check_is_first(history, is_kept, is_trial)

    def precedent(self, inputs: Inputs, within: str) -> Precedent:
        """`within` is a group's folder, or empty."""
        if self._file.config.baseline is None:
            return msgspec.structs.replace(self._last_accepted(inputs, within), repeats=self._repeated(inputs))
        try:
            return _declared(self._file.folder / self._file.config.baseline, within, inputs)
        except Refusal as refusal:
            raise Refusal(f"{self._file.place('baseline')}: {refusal}") from None

    def _check_is_first(self, history: History, is_kept: bool, is_trial: bool) -> None:
        """Only a run that can start the history may leave its gates unassessed. Any other would do so for good."""
        if not is_kept:
            cause = "a run with --out, or from Python, never becomes one. Run the config once without --out"
        elif is_trial and self._previous:
            cause = "a run with --data is only a trial. Accept one with `regreport approve`"
        elif history.unreadable:
            cause = f"none can be read. {next(reversed(history.unreadable.values()))} Restore it, move it away"
        elif not self._previous and any(run.owner(self._file) == "unknown" for run in history.runs):
            cause = "the earlier runs are of a config of this name in another folder. Rename one of the two"
        else:
            return
        raise Refusal(f"{self._file.place('gates')}: these need a baseline, and {cause}, or set `baseline`.")

    def _last_accepted(self, inputs: Inputs, within: str) -> Precedent:
        damage = None
        for run in self._accepted:
            if run.by != self._file.config.by or not (run.folder / within).is_dir():
                continue
            try:
                return _after(run, within, inputs)
            except Refusal as refusal:
                damage = damage or refusal
        if damage and self._is_needed:
            raise Refusal(f"The gates need an earlier run, and none can be read. {damage} Restore it, or move it away.")
        return Precedent()

    def _repeated(self, inputs: Inputs) -> str | None:
        return self._previous.time if self._previous and _are_same(self._previous, inputs) else None


def _last_accepted_first(runs: list[PastRun]) -> list[PastRun]:
    return sorted((run for run in runs if run.is_accepted), key=lambda run: run.accepted_at)[::-1]


def _are_same(run: PastRun, inputs: Inputs) -> bool:
    return run.origin_sha256 == inputs.origin_sha256


def _declared(folder: Path, within: str, inputs: Inputs) -> Precedent:
    if within and not (folder / within).exists():
        return Precedent()
    if read_manifest(folder / within).inputs.split_by != inputs.split_by:
        raise Refusal("that run was made with another `by`, so it cannot be compared. Make a new baseline.")
    return _precedent_in(folder / within, inputs)


def _after(run: PastRun, within: str, inputs: Inputs) -> Precedent:
    """A repeat keeps the first try's baseline, and so its findings, until a person approves them."""
    if _are_same(run, inputs) and not run.approvals:
        earlier = read_manifest(run.folder / within).inputs
        earlier.snapshot()  # refuses a damaged one
        return Precedent(earlier.baseline, groups=earlier.earlier_groups)
    return _precedent_in(run.folder / within, inputs)


def _precedent_in(folder: Path, inputs: Inputs) -> Precedent:
    if inputs.split_by:
        return Precedent(groups=read_group_names(folder))
    return Precedent(msgspec.Raw(msgspec.json.encode(read_snapshot(folder))))
