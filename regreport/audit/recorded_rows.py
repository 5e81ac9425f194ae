"""Rows to predict or solve for are in the results, so their file is not needed to repeat a run."""

from collections.abc import Mapping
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
    loaded = _with_predicted(_with_readings(file, folder, manifest), folder, manifest, spool)
    if manifest.inputs.split_by is None or not (file.config.predict_path or file.config.solve_path):
        return loaded
    return replace(loaded, unknown_groups=read_json(folder, RESULTS, dict).get("unknown_groups", ()))


def _with_predicted(file: ConfigFile, folder: Path, manifest: Manifest, spool: Spool) -> Loaded:
    config = file.config
    if config.predict_path is None:
        return load(file, spool)
    rows = _in_one_list(_stored(folder, manifest, "predictions"))
    given = tuple(_as_typed(row["inputs"]) for row in rows)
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
    parts = [
        [{"id": own["id"], "inputs": reading} for own in solved for reading in own["readings"]]
        for solved in _stored(folder, manifest, "solved")
    ]
    rows = tuple({"id": row["id"], **_as_typed(row["inputs"])} for row in _in_one_list(parts))
    solve = msgspec.structs.replace(file.config.solve, rows=rows)
    return replace(file, config=msgspec.structs.replace(file.config, solve=solve))


def _as_typed(inputs: Mapping[str, object]) -> dict[str, str]:
    return {name: "" if own is None else str(own) for name, own in inputs.items()}


def _in_one_list(groups: list[list[Any]]) -> list[Any]:
    """Each group's rows, in their order. A row that names no group is in all of them, and is kept once."""
    keys = [[tuple(row["inputs"].items()) for row in rows] for rows in groups]
    in_all = set(keys[0]).intersection(*keys[1:]) if keys else set()
    placed = []
    for group, rows in enumerate(groups):
        shared_before = 0
        for key, row in zip(keys[group], rows, strict=True):
            is_shared = key in in_all
            if not (is_shared and group):
                placed.append(((shared_before, is_shared), row))
            shared_before += is_shared
    return [row for _, row in sorted(placed, key=lambda own: own[0])]
