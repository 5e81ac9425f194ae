"""The runs that are kept in reports/<config name>/, each in a few facts, so that years of them fit in memory."""

import datetime
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from regreport.archive.approval import Approval, read_approvals
from regreport.archive.manifest import Digest, read_manifest, sha256
from regreport.config.schema import ConfigFile
from regreport.errors import Refusal

# Whose a run is: this config's; that of one which no longer stands where it stood; another's; or there is no telling.
Owner = Literal["this", "moved", "other", "unknown"]
_RUN_NAME = re.compile(r"(\d{8}T\d{6}Z)(?:-(\d+))?")


@dataclass(frozen=True)
class PastRun:
    folder: Path
    run_id: str
    time: str
    digest: Digest
    files: dict[str, str]  # those at the top of its folder, with their hashes
    origin_sha256: str
    by: str | None
    is_trial: bool
    approvals: list[Approval]
    config_key: str | None
    config_path: Path | None
    as_of: datetime.date
    absorbed: object  # as the config has it

    @property
    def is_accepted(self) -> bool:
        return bool(self.approvals) or not (self.is_trial or self.digest.verdict == "failed")

    @property
    def accepted_at(self) -> tuple[tuple[str, int], float]:
        """Sorts runs by when they were accepted. An approval comes after every run that was there at the time."""
        if not self.approvals:
            return order_of(self.folder.name), 0
        last = self.approvals[-1]
        return order_of(last.newest_run), last.time.timestamp()

    def owner(self, file: ConfigFile) -> Owner:
        if self.config_key == config_key(file):
            return "this"
        if self.config_path is None:
            return "unknown" if self.config_key else "moved"
        if not os.path.exists(self.config_path):  # noqa: PTH110 (a folder that may not be entered is no error)
            return "moved"
        return "this" if self.config_path.samefile(_config_path(file)) else "other"


@dataclass(frozen=True)
class History:
    runs: list[PastRun]  # the oldest first
    unreadable: dict[str, str]  # why, by the folder's name


def history_folder(file: ConfigFile) -> Path:
    return file.folder / file.config.output.dir / file.name


def config_key(file: ConfigFile) -> str:
    """Tells configs of one name apart by the way from their runs to them. As a hash, it gives no folder away."""
    return sha256(os.fsencode(Path(os.path.relpath(_config_path(file), history_folder(file))).as_posix()))[:16]


def _config_path(file: ConfigFile) -> Path:
    return file.folder / (file.file_name or "")


def order_of(name: str) -> tuple[str, int]:
    """A run folder's time, and its number among the runs of that second."""
    match = _RUN_NAME.fullmatch(name)
    return (match[1], int(match[2] or 1)) if match else ("", 0)


def runs_in(history: Path) -> list[Path]:
    """The oldest first."""
    folders = (path for path in history.glob("*") if _RUN_NAME.fullmatch(path.name))
    return sorted(folders, key=lambda path: order_of(path.name))


def read_history(history: Path) -> History:
    runs, unreadable = [], {}
    for folder in runs_in(history):
        try:
            runs.append(_read_run(folder))
        except Refusal as refusal:
            unreadable[folder.name] = str(refusal)
    return History(runs, unreadable)


def _read_run(folder: Path) -> PastRun:
    manifest = read_manifest(folder)
    config, way = manifest.inputs.config, manifest.config_folder
    return PastRun(
        folder,
        manifest.run_id,
        manifest.time,
        manifest.digest,
        files={name: digest for name, digest in manifest.outputs.items() if "/" not in name},
        origin_sha256=manifest.inputs.origin_sha256,
        by=manifest.inputs.split_by,
        is_trial=manifest.inputs.data.replaced,
        approvals=read_approvals(folder),
        config_key=manifest.config_key,
        config_path=None if way is None else folder / way / (config.file_name or f"{config.name}.yaml"),
        as_of=manifest.inputs.as_of,
        absorbed=config.resolved.get("absorb") or None,
    )
