"""`regreport verify`: check a run's record, then compute it and draw it again.

Nothing that a manifest says can excuse a check. It can only turn a difference in the last digits into "unchecked".
"""

import datetime
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec

from regreport.analysis.prepare import Loaded
from regreport.archive.baseline import Precedent
from regreport.archive.manifest import (
    MANIFEST,
    RESULTS,
    DataRecord,
    Inputs,
    Manifest,
    machine,
    read_group_manifests,
    read_json,
    read_manifest,
    software,
    to_json,
)
from regreport.audit.checklist import Checklist
from regreport.audit.locate import WrongOption, locate_data
from regreport.audit.record import check_approvals, check_baselines, check_hashes
from regreport.audit.recorded_rows import load_as_recorded
from regreport.audit.redraw import FLOOR, TOLERANCE, check_files
from regreport.config.load import config_from_text
from regreport.config.schema import ConfigFile
from regreport.data.engine import start_engine
from regreport.data.sources import frames
from regreport.data.spool import Spool
from regreport.data.table import Reading
from regreport.errors import Refusal
from regreport.monitor.changes import software_changes
from regreport.run.compute import run_loaded
from regreport.run.groups import folder_of
from regreport.run.runs import Run, with_defaults
from regreport.wording import listing

_WORDING = ("message", "action", "reason", "notes", "refusal")
_COUNTS = ("rows_read", "rows_used", "dropped", "rows_without_group")


def verify(folder: Path, data: Path | None = None, query: bool = False, trusted: Sequence[Path] = ()) -> Checklist:
    manifest, checklist = read_manifest(folder), Checklist()
    check_hashes(folder, manifest, checklist)
    check_approvals(folder, trusted, checklist)
    checklist.unchecked += _other_installation(manifest)
    config = manifest.inputs.config
    with _refusal_noted(manifest, checklist):
        recorded = config_from_text(config.text, config.name, folder / (manifest.config_folder or ""), config.file_name)
        manifests = {"": manifest, **read_group_manifests(folder, manifest)}
        file = _with_its_data(recorded, folder, manifest, data, query, checklist)
        check_baselines(folder, manifests, file or recorded, checklist)
        if file:
            _check_by_repeating(folder, manifests, recorded, file, checklist)
    return checklist


def _other_installation(manifest: Manifest) -> list[str]:
    """How the run's installation differs from this one, which cannot confirm what the manifest says of it."""
    lines = []
    if manifest.inputs.software != software():
        changes = listing(software_changes(manifest.inputs.software, software()))
        lines.append(f"Other software: {changes or 'another list of packages'}.")
    if manifest.platform != machine():
        lines.append(f"Another platform: the run names {manifest.platform}, and this is {machine()}.")
    if not manifest.inputs.is_our_version:
        lines.append("The advice and the documents could not be checked: that needs the run's version of regreport.")
    return lines


@contextmanager
def _refusal_noted(manifest: Manifest, checklist: Checklist) -> Iterator[None]:
    """Another version may well refuse what the run's own accepted."""
    try:
        yield
    except WrongOption:
        raise
    except Refusal as refusal:
        if manifest.inputs.is_our_version:
            checklist.differences.append(f"Other data, or another config: the run cannot be repeated. {refusal}")
        else:
            checklist.unchecked.append(f"This version cannot repeat the run, so no number was recomputed. {refusal}")


def _with_its_data(
    recorded: ConfigFile, folder: Path, manifest: Manifest, data: Path | None, query: bool, checklist: Checklist
) -> ConfigFile | None:
    variable = None if data or manifest.inputs.data.replaced else recorded.config.source.url_env
    if variable and not query:
        # A delivered config's query must not run on the reviewer's database unasked.
        checklist.unchecked.append(
            "The data is a query, so no number was recomputed. "
            f"Read it in {MANIFEST}, then add --query to run it on the database in {variable}."
        )
        return None
    if variable and not os.environ.get(variable):
        raise WrongOption(f"--query needs the database's URL in the environment variable {variable}.")
    file = locate_data(recorded, folder, manifest, data)
    if file is None:
        checklist.unchecked.append(
            f"The data, {manifest.inputs.data.name}, was not found, so no number was recomputed. Give it with --data."
        )
    return file


def _check_by_repeating(
    folder: Path, manifests: dict[str, Manifest], recorded: ConfigFile, file: ConfigFile, checklist: Checklist
) -> None:
    manifest, dask = manifests[""], file.config.engine.dask
    exactly = not _other_installation(manifest) and dask in (None, "local")
    # Parts on disk are summed in the order in which Dask's workers summed them.
    with Spool(on_disk=dask is not None) as spool:
        run = _repeat(manifests, recorded, load_as_recorded(file, folder, manifest, spool), spool, checklist)
        stored = {within: read_json(folder / within, RESULTS, dict) for within in _parts(run)}
        if not manifest.inputs.is_our_version:
            _compare_models(stored, run, checklist)
        elif _compare_numbers(stored, run, exactly, checklist):
            _compare_manifests(manifests, run, 0 if exactly else TOLERANCE, checklist)
            check_files(folder, manifest.outputs, _with_results(run, stored), file, exactly, checklist)


def _repeat(
    manifests: dict[str, Manifest], recorded: ConfigFile, loaded: Loaded, spool: Spool, checklist: Checklist
) -> Run:
    manifest, by_group = manifests[""], {each.inputs.group: each for each in manifests.values()}

    def precedent_of(inputs: Inputs, within: str) -> Precedent:
        own = by_group.get(inputs.group)
        return Precedent(own.inputs.baseline, own.repeats, own.inputs.earlier_groups) if own else Precedent()

    config = msgspec.structs.replace(manifest.inputs.config, resolved=with_defaults(recorded.config))
    inputs = msgspec.structs.replace(manifest.inputs, config=config, seed=recorded.config.seed, group=None)
    with start_engine(None) as engine:
        table = replace(loaded.table, reading=_checked(loaded.table.reading, manifest.inputs.data, checklist))
        moment = datetime.datetime.fromisoformat(manifest.time)
        run = run_loaded(replace(loaded, table=table), spool, engine, inputs, precedent_of, moment)
    if (group := manifest.inputs.group) is None:
        return run
    if folder_of(group) not in run.groups:
        raise Refusal(f"The group '{group}' cannot be fitted.")
    return run.groups[folder_of(group)]


def _parts(run: Run) -> dict[str, Run]:
    """The run and its groups, by their folder within the run's."""
    return {"": run, **run.groups}


def _with_results(run: Run, stored: dict[str, dict[str, Any]]) -> Run:
    """A PDF carries results.json, whose last digits may be another machine's."""
    groups = {within: replace(group, results=stored[within]) for within, group in run.groups.items()}
    return replace(run, results=stored[""], groups=groups)


def _checked(reading: Reading, record: DataRecord, checklist: Checklist) -> Reading:
    """Under the recorded name, since the file may have been renamed."""
    if record.name == frames.NAME:
        checklist.confirmed.append("The run was of a DataFrame, whose hash no file has. Its numbers stand in for that.")
        return replace(reading, name=record.name, sha256=record.sha256)
    if reading.sha256 != record.sha256:
        checklist.differences.append(f"Other data: the SHA-256 of {reading.name} is not that of the data in this run.")
    else:
        checklist.confirmed.append("The data is that of the run.")
    return replace(reading, name=record.name)


def _compare_numbers(stored: dict[str, dict[str, Any]], run: Run, exactly: bool, checklist: Checklist) -> bool:
    """Whether they agree. On the installation that made it, a run must come out digit for digit."""

    def differences(tolerance: float) -> list[str]:
        return [
            f"{PurePosixPath(within, RESULTS)}: {line}"
            for within, part in _parts(run).items()
            for line in mismatches(stored[within], part.results, tolerance, wording=True)
        ]

    found = differences(0)
    if not found:
        checklist.confirmed.append("Every number was recomputed, and agrees exactly.")
    elif not exactly and not (found := differences(TOLERANCE)):
        checklist.unchecked.append(f"Every number agrees within {TOLERANCE:g}, relative, but the last digits differ.")
    checklist.add_differences(found)
    return not found


def _compare_models(stored: dict[str, dict[str, Any]], run: Run, checklist: Checklist) -> None:
    """What every version computes alike: the counts of rows, and the declared model."""
    found = []
    for within, part in _parts(run).items():
        data = stored[within].get("data")
        counts = {key: data[key] for key in _COUNTS if key in data} if isinstance(data, dict) else None
        declared = {"data": counts} | ({"model": stored[within].get("model")} if "model" in part.results else {})
        lines = mismatches(declared, part.results, TOLERANCE, wording=False)
        found += [f"{PurePosixPath(within, RESULTS)}: {line}" for line in lines]
    checklist.add_differences(found)
    if not found:
        checklist.confirmed.append(f"The rows and the declared model were recomputed, and agree within {TOLERANCE:g}.")


def _compare_manifests(manifests: dict[str, Manifest], run: Run, tolerance: float, checklist: Checklist) -> None:
    """The index and the choice of a baseline trust what a manifest says of its run."""
    for within, part in _parts(run).items():
        name = PurePosixPath(within, MANIFEST)
        if (own := manifests.get(within)) is None:
            checklist.differences.append(f"{name} is not in the manifest.")
            continue
        stored = {"run_id": own.run_id, "inputs": own.inputs, "digest": own.digest}
        fresh = {"run_id": part.inputs.run_id, "inputs": part.inputs, "digest": part.digest}
        lines = mismatches(msgspec.json.decode(to_json(stored)), msgspec.json.decode(to_json(fresh)), tolerance, True)
        checklist.add_differences([f"{name}: {line}" for line in lines])


def mismatches(
    stored: Any, fresh: Any, tolerance: float, wording: bool, path: str = "", floor: float = 0.0
) -> Iterator[str]:
    """Another version of regreport may word things differently, and add keys."""
    if isinstance(stored, dict) and isinstance(fresh, Mapping):
        floor = (
            FLOOR
            * max((abs(value) for value in fresh.values() if isinstance(value, float)), default=0)
            * bool(tolerance)
        )
        for key in stored | dict.fromkeys(fresh) if wording else (key for key in stored if key not in _WORDING):
            yield from mismatches(
                stored.get(key, "absent"),
                fresh.get(key, "absent"),
                tolerance,
                wording,
                f"{path}.{key}".lstrip("."),
                floor,
            )
    elif isinstance(stored, list) and isinstance(fresh, list) and len(stored) == len(fresh):
        for place, (old, new) in enumerate(zip(stored, fresh, strict=True)):
            label = new.get("name", new.get("term", place)) if isinstance(new, dict) else place
            yield from mismatches(old, new, tolerance, wording, f"{path}[{label}]")
    elif not (
        math.isclose(stored, fresh, rel_tol=tolerance, abs_tol=floor)
        if isinstance(stored, float) and isinstance(fresh, float)
        else stored == fresh
    ):
        yield f"{path} is {stored!r:.80}, but recomputes as {fresh!r:.80}."
