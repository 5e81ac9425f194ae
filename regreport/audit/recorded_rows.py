"""Rows to predict or to solve for that came from a file are in the results, so that file is not needed to repeat a run."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from regreport.analysis.prepare import Loaded, load
from regreport.archive.folders import inside
from regreport.archive.manifest import RESULTS, Manifest, read_json
from regreport.config.schema import ConfigFile, Scenarios
from regreport.data.spool import Spool
from regreport.data.table import match_name


def load_as_recorded(file: ConfigFile, folder: Path, manifest: Manifest, spool: Spool) -> Loaded:
    file = _with_readings(file, folder, manifest)
    config = file.config
    if config.predict_path is None:
        return load(file, spool)
    rows = _recorded(folder, manifest, config.by)
    given = tuple({name: "" if own is None else str(own) for name, own in row["inputs"].items()} for row in rows)
    loaded = load(replace(file, config=msgspec.structs.replace(config, predict=given)), spool)
    if loaded.new_rows is None:
        return loaded
    # An earlier version recorded no ids or labels.
    labels = {name: [row.get("labels", {}).get(name) for row in rows] for name in rows[0].get("labels", ())}
    by = config.predict.by if isinstance(config.predict, Scenarios) else None
    ids, scenario = [row.get("id") for row in rows], by and match_name(by, list(labels))
    return replace(loaded, new_rows=replace(loaded.new_rows, ids=ids, labels=labels, scenario=scenario))


def _stored(folder: Path, manifest: Manifest, key: str) -> list[list[Any]]:
    names = (name for name in manifest.outputs if name.endswith(RESULTS) and inside(folder, name))
    return list(filter(None, (read_json((folder / name).parent, RESULTS, dict).get(key) for name in names)))


def _with_readings(file: ConfigFile, folder: Path, manifest: Manifest) -> ConfigFile:
    if file.config.solve is None or not file.config.solve_path:
        return file
    parts: list[list[dict[str, str]]] = []
    for solved in _stored(folder, manifest, "solved"):
        rows = [
            {"id": own["id"], **{name: "" if value is None else str(value) for name, value in reading.items()}}
            for own in solved
            for reading in own["readings"]
        ]
        parts += [] if rows in parts else [rows]
    solve = msgspec.structs.replace(file.config.solve, rows=tuple(row for rows in parts for row in rows))
    return replace(file, config=msgspec.structs.replace(file.config, solve=solve))


def _recorded(folder: Path, manifest: Manifest, by: str | None) -> list[Any]:
    """Each group has its own rows if they name their group, and else all have the same."""
    parts = _stored(folder, manifest, "predictions")
    is_split = by is not None and bool(parts) and match_name(by, list(parts[0][0]["inputs"])) is not None
    return [row for part in (parts if is_split else parts[:1]) for row in part]
