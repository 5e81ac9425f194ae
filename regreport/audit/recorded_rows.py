"""Rows to predict that came from a file are in the results, so that file is not needed to repeat a run."""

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


def _recorded(folder: Path, manifest: Manifest, by: str | None) -> list[Any]:
    """Each group has its own rows if they name their group, and else all have the same."""
    names = (name for name in manifest.outputs if name.endswith(RESULTS) and inside(folder, name))
    stored = (read_json((folder / name).parent, RESULTS, dict).get("predictions") for name in names)
    parts: list[list[Any]] = list(filter(None, stored))
    is_split = by is not None and bool(parts) and match_name(by, list(parts[0][0]["inputs"])) is not None
    return [row for part in (parts if is_split else parts[:1]) for row in part]
