"""`regreport verify`: check a run's hashes, then compute it again."""

import datetime
import glob
import math
import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from regreport.analysis.prepare import load
from regreport.archive.folders import inside
from regreport.archive.history import Precedent
from regreport.archive.manifest import (
    MANIFEST,
    RESULTS,
    DataRecord,
    Inputs,
    Manifest,
    file_sha256,
    machine,
    read_json,
    sha256,
    software,
)
from regreport.config.load import config_from_text
from regreport.config.schema import ConfigFile
from regreport.data.engine import start_engine
from regreport.data.sources import frames
from regreport.data.spool import Spool
from regreport.data.table import Reading
from regreport.errors import Refusal
from regreport.monitor.changes import software_changes
from regreport.render.look import load_look
from regreport.render.renderer import Renderer
from regreport.run.compute import run_loaded, with_data
from regreport.run.groups import folder_of
from regreport.run.runs import Run
from regreport.wording import count, listing

# On the installation that made it, a run must come out digit for digit. Elsewhere rounding differs.
TOLERANCE = 1e-6
FLOOR = 1e-9  # of the largest number in the same record: below it, a value is rounding noise
MOST_LISTED = 8
_WORDING = ("message", "action", "reason", "notes", "refusal")


@dataclass
class Audit:
    differences: list[str] = field(default_factory=list)
    confirmed: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)


def verify(folder: Path, data: Path | None = None, query: bool = False) -> Audit:
    manifest, audit = read_json(folder, MANIFEST, Manifest), Audit()
    _check_hashes(folder, manifest, audit)
    if changed := software_changes(manifest.inputs.software, software()):
        audit.unchecked.append(f"Other software: {listing(changed)}.")
    recorded = config_from_text(manifest.inputs.config.text, manifest.inputs.config.name, folder)
    variable = None if data or manifest.inputs.data.replaced else recorded.config.source.url_env
    if variable and not query:
        # A delivered config's query must not run on the reviewer's database unasked.
        audit.unchecked.append(
            "The data is a query, so no number was recomputed. "
            f"Read it in {MANIFEST}, then add --query to run it on the database in {variable}."
        )
        return audit
    if variable and not os.environ.get(variable):
        raise Refusal(f"--query needs the database's URL in the environment variable {variable}.")
    file = _located(recorded, folder, manifest, data)
    if file is None:
        audit.unchecked.append(
            f"The data, {manifest.inputs.data.name}, was not found, so no number was recomputed. Give it with --data."
        )
        return audit
    try:
        _recompute(folder, manifest, file, audit)
    except Refusal as refusal:
        audit.differences.append(f"Other data, or another config: the run cannot be repeated. {refusal}")
    return audit


def _check_hashes(folder: Path, manifest: Manifest, audit: Audit) -> None:
    for name, digest in manifest.outputs.items():
        if (path := inside(folder, name)) is None:
            audit.differences.append(f"{name} is missing.")
        elif file_sha256(path) != digest:
            audit.differences.append(f"{name} was edited: its SHA-256 is not the manifest's.")
    unlisted = [
        name for name in (RESULTS, "report.html", "report.pdf") if name not in manifest.outputs and inside(folder, name)
    ]
    audit.differences += [f"{name} is not in the manifest." for name in unlisted]
    if manifest.inputs.run_id != manifest.run_id:
        audit.differences.append(f"{MANIFEST} was edited: its inputs do not give the run id {manifest.run_id}.")
    if not audit.differences:
        audit.confirmed.append(
            f"The hashes of {count(len(manifest.outputs), 'file')} match the manifest of run {manifest.run_id}."
        )


def _located(file: ConfigFile, folder: Path, manifest: Manifest, data: Path | None) -> ConfigFile | None:
    """The recorded config, in the nearest folder from which its data can be found."""
    record, source, here = manifest.inputs.data, file.config.source, folder.resolve()
    homes = [*([here / manifest.config_folder] if manifest.config_folder else []), here, *here.parents, Path.cwd()]
    if data is not None:
        if not glob.glob(str(data)) and not data.exists():  # noqa: PTH207
            raise Refusal(f"There is no file {data}.")
        return with_data(replace(file, folder=homes[0]), data)
    if source.url_env and not record.replaced:
        return replace(file, folder=homes[0])
    path = record.name if record.replaced else source.path or ""
    if Path(path).is_absolute():
        # The original may have been replaced since, and the run's own copy kept beside it.
        copies = (home / Path(path).name for home in homes)
        if copy := next((each for each in copies if each.is_file() and file_sha256(each) == record.sha256), None):
            return with_data(replace(file, folder=homes[0]), copy)
    home = next((home for home in homes if (home / path).exists() or glob.glob(path, root_dir=home)), None)  # noqa: PTH207
    if home is None:
        return None
    return with_data(replace(file, folder=home), home / path) if record.replaced else replace(file, folder=home)


def _recompute(folder: Path, manifest: Manifest, file: ConfigFile, audit: Audit) -> None:
    def precedent_of(inputs: Inputs, within: str) -> Precedent:
        is_own = inputs.group == manifest.inputs.group
        if not is_own and not (folder / within).is_dir():
            return Precedent()
        own = manifest if is_own else read_json(folder / within, MANIFEST, Manifest)
        return Precedent(own.inputs.baseline, own.repeats, own.inputs.earlier_groups)

    # Parts on disk are summed in the order in which Dask's workers summed them.
    dask = file.config.engine.dask
    with Spool(on_disk=dask is not None) as spool, start_engine(None) as engine:
        loaded = load(_with_recorded_rows(file, folder, manifest), spool)
        table = replace(loaded.table, reading=_checked(loaded.table.reading, manifest.inputs.data, audit))
        inputs, moment = (
            msgspec.structs.replace(manifest.inputs, group=None),
            datetime.datetime.fromisoformat(manifest.time),
        )
        run = run_loaded(replace(loaded, table=table), spool, engine, inputs, precedent_of, moment)
    if (group := manifest.inputs.group) is not None:
        if folder_of(group) not in run.groups:
            raise Refusal(f"The group '{group}' cannot be fitted.")
        run = run.groups[folder_of(group)]
    is_same = manifest.inputs.software == software() and manifest.platform == machine() and dask in (None, "local")
    _compare_numbers(
        folder,
        {"": run, **run.groups},
        is_same,
        manifest.inputs.software["regreport"] == software()["regreport"],
        audit,
    )
    _compare_pages(folder, {"": run, **run.groups}, file, is_same, audit)


def _checked(reading: Reading, record: DataRecord, audit: Audit) -> Reading:
    """Under the recorded name, since the file may have been renamed."""
    if record.name == frames.NAME:
        audit.unchecked.append("The run was of a DataFrame, whose hash no file has. Its numbers stand in for that.")
        return replace(reading, name=record.name, sha256=record.sha256)
    if reading.sha256 != record.sha256:
        audit.differences.append(f"Other data: the SHA-256 of {reading.name} is not that of the data in this run.")
    else:
        audit.confirmed.append("The data is that of the run.")
    return replace(reading, name=record.name)


def _with_recorded_rows(file: ConfigFile, folder: Path, manifest: Manifest) -> ConfigFile:
    """Rows to predict that came from a file are in the results, so that file is not needed."""
    if not isinstance(file.config.predict, str):
        return file
    stored = (
        read_json((folder / name).parent, RESULTS, dict)
        for name in manifest.outputs
        if name.endswith(RESULTS) and inside(folder, name)
    )
    rows: list[Any] = next((results["predictions"] for results in stored if "predictions" in results), [])
    given = tuple({name: str(value) for name, value in row["inputs"].items()} for row in rows)
    return replace(file, config=msgspec.structs.replace(file.config, predict=given))


def _compare_numbers(folder: Path, runs: dict[str, Run], exactly: bool, wording: bool, audit: Audit) -> None:
    found = []
    for within, run in runs.items():
        name = os.path.join(within, RESULTS)  # noqa: PTH118
        try:
            stored = read_json(folder / within, RESULTS, dict)
        except Refusal as refusal:
            found.append(str(refusal))
            continue
        found += [f"{name}: {line}" for line in mismatches(stored, run.results, 0 if exactly else TOLERANCE, wording)]
    audit.differences += found[:MOST_LISTED] + (
        [f"... and {len(found) - MOST_LISTED:,} more values."] if len(found) > MOST_LISTED else []
    )
    if not found:
        audit.confirmed.append(
            f"Every number was recomputed, and agrees {'exactly' if exactly else f'within {TOLERANCE:g}, relative'}."
        )


def mismatches(
    stored: Any, fresh: Any, tolerance: float, wording: bool, path: str = "", floor: float = 0.0
) -> Iterator[str]:
    """Another version of regreport may word things differently, and add keys."""
    if isinstance(stored, dict) and isinstance(fresh, dict):
        floor = (
            FLOOR
            * max((abs(value) for value in fresh.values() if isinstance(value, float)), default=0)
            * bool(tolerance)
        )
        for key in stored | fresh if wording else (key for key in stored if key not in _WORDING):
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


def _compare_pages(folder: Path, runs: dict[str, Run], file: ConfigFile, is_same: bool, audit: Audit) -> None:
    """A page that was edited along with its hash shows only when it is drawn again."""
    pages = {path: run for within, run in runs.items() if (path := inside(folder / within, "report.html"))}
    if inside(folder, "report.pdf"):
        audit.unchecked.append("The PDF was checked by its hash alone.")
    if not pages or audit.differences:
        return
    try:
        look = load_look(file)
    except Refusal:
        look = None
    if not is_same or look is None or look.hashes != runs[""].inputs.templates:
        audit.unchecked.append(
            "The HTML was checked by its hash alone: drawing it again needs the same software and templates."
        )
        return
    for path, run in pages.items():
        if sha256(Renderer().page(run.report, look)) != file_sha256(path):
            audit.differences.append(
                f"{path.relative_to(folder)} was edited: it is not the page that these inputs give."
            )
    if not audit.differences:
        audit.confirmed.append("The HTML was drawn again, and is the same.")
