"""The checks of a run's record that need no data: its hashes, its approvals, their signatures and its baseline."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgspec

from regreport.archive.approval import SIGNED_PDF, read_approvals
from regreport.archive.folders import edited_files, inside
from regreport.archive.history import history_folder, runs_in
from regreport.archive.manifest import (
    MANIFEST,
    RESULTS,
    Inputs,
    Manifest,
    read_group_names,
    read_manifest,
    read_snapshot,
)
from regreport.audit.checklist import Checklist
from regreport.config.schema import ConfigFile
from regreport.errors import Refusal
from regreport.formats import FORMATS
from regreport.monitor.snapshot import Snapshot
from regreport.run.groups import folder_of
from regreport.wording import count

INSTALL_SIGNING = 'Install it with: pip install "regreport[sign]"'


def check_hashes(folder: Path, manifest: Manifest, checklist: Checklist) -> None:
    found = list(edited_files(folder, manifest.outputs))
    ours = [RESULTS, *(each.file_name for each in FORMATS.values() if each.is_document)]
    found += [
        f"{name} is not in the manifest." for name in ours if name not in manifest.outputs and inside(folder, name)
    ]
    if manifest.inputs.run_id != manifest.run_id:
        found.append(f"{MANIFEST} was edited: its inputs do not give the run id {manifest.run_id}.")
    if not manifest.inputs.has_intact_baseline():
        found.append(f"{MANIFEST} was edited: its baseline is not the one that the run id was made from.")
    checklist.add_differences(found)
    if not found:
        files = count(len(manifest.outputs), "file")
        checklist.confirmed.append(f"The hashes of {files} match the manifest of run {manifest.run_id}.")


def check_approvals(folder: Path, trusted: Sequence[Path], checklist: Checklist) -> None:
    """`trusted` are the reviewer's files of certificates. Whoever gives one expects a signature."""
    try:
        approvals = read_approvals(folder)
    except Refusal as refusal:
        checklist.differences.append(str(refusal))
        return
    checklist.confirmed += map(str, approvals)
    if not inside(folder, SIGNED_PDF):
        if any(approval.signed for approval in approvals):
            checklist.differences.append(f"{SIGNED_PDF} is missing.")
        elif trusted:
            checklist.differences.append(f"--trust asks for a signature, and the run has no {SIGNED_PDF}.")
    elif find_spec("pyhanko"):
        from regreport.audit.signatures import check_signatures

        check_signatures(folder, approvals, trusted, checklist)
    else:
        checklist.unchecked.append(f"{SIGNED_PDF} was not checked: that needs pyHanko. {INSTALL_SIGNING}")


def check_baselines(folder: Path, manifests: dict[str, Manifest], file: ConfigFile, checklist: Checklist) -> None:
    """`manifests` are the run's and its groups'. Each recorded baseline is compared with the run that it came from."""
    top = folder.resolve() if manifests[""].inputs.group is None else folder.resolve().parent.parent
    declared = [file.folder / file.config.baseline] if file.config.baseline else []
    near = dict.fromkeys(run.resolve() for run in [*runs_in(history_folder(file)), *runs_in(top.parent), *declared])
    others = [run for run in reversed(near) if run != top]
    found = Checklist()
    for manifest in manifests.values():
        inputs = manifest.inputs
        if baseline := inputs.snapshot():
            within = "" if inputs.group is None else folder_of(inputs.group)
            _check_snapshot(inputs, baseline, [run / within for run in others], found)
        elif inputs.earlier_groups is not None:
            _check_groups(inputs.earlier_groups, others, found)
        elif declared and inputs.group is None:
            found.differences.append(f"{MANIFEST} was edited: the config names a baseline, and none is recorded.")
    checklist.confirmed += [] if found.differences or found.unchecked else found.confirmed[:1]
    checklist.unchecked += found.unchecked[:1]
    checklist.add_differences(found.differences)


def _check_snapshot(inputs: Inputs, recorded: Snapshot, folders: list[Path], checklist: Checklist) -> None:
    name, is_at_hand = f"run {recorded.run_id} of {recorded.time[:10]}", False
    for original in _snapshots_like(recorded, folders):
        if _is_copy_of(original, inputs):
            checklist.confirmed.append(f"The recorded baseline is that of {name}.")
            return
        is_at_hand = True
    if is_at_hand:
        checklist.differences.append(f"The recorded baseline is not what {name} holds.")
    else:
        checklist.unchecked.append(f"The baseline, {name}, is not at hand, so it was taken as recorded.")


def _is_copy_of(original: Snapshot, inputs: Inputs) -> bool:
    """Another version may have copied fewer or more of the original's fields."""
    if inputs.is_our_version:
        return inputs.snapshot() == original
    return _agree_on_shared_keys(
        msgspec.json.decode(inputs.baseline), msgspec.json.decode(msgspec.json.encode(original))
    )


def _agree_on_shared_keys(first: Any, second: Any) -> bool:
    if isinstance(first, dict) and isinstance(second, dict):
        return all(_agree_on_shared_keys(first[key], second[key]) for key in first.keys() & second.keys())
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(_agree_on_shared_keys, first, second))
    return bool(first == second)


def _snapshots_like(recorded: Snapshot, folders: list[Path]) -> Iterator[Snapshot]:
    for folder in folders:
        with suppress(Refusal):
            manifest = read_manifest(folder)
            if (manifest.run_id, manifest.time) == (recorded.run_id, recorded.time):
                yield read_snapshot(folder)


def _check_groups(recorded: list[str], folders: list[Path], checklist: Checklist) -> None:
    for folder in folders:
        with suppress(Refusal):
            if read_group_names(folder) == recorded:
                checklist.confirmed.append(f"The recorded baseline is that of the run in {folder.name}.")
                return
    checklist.unchecked.append("No run with the baseline's groups is at hand, so they were taken as recorded.")
