"""`regreport approve`: a person accepts a run, which so becomes the baseline."""

from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from regreport.archive.approval import APPROVALS, SIGNED_PDF, Approval, Approvals, read_approvals
from regreport.archive.folders import edited_files, staging, write_file
from regreport.archive.history import runs_in
from regreport.archive.index import write_index
from regreport.archive.manifest import FORMAT, MANIFEST, Manifest, file_sha256, now, read_manifest, to_json
from regreport.audit.record import INSTALL_SIGNING
from regreport.config.load import config_from_text
from regreport.errors import Refusal
from regreport.render.look import Look, load_look
from regreport.render.renderer import Renderer
from regreport.temporary import locked


def approve(folder: Path, name: str, reason: str, key: Path | None = None) -> list[str]:
    """Gives the lines to print. `key` is a PKCS #12 file, with which to sign a copy of the PDF."""
    name, reason = " ".join(name.split()), " ".join(reason.split())
    if not name or not reason:
        raise Refusal("An approval needs a --name and a --reason, and neither may be blank.")
    manifest = read_manifest(folder)
    if manifest.inputs.group is not None:
        raise Refusal(f"{folder} is one group of a run. Approve the whole run, two folders up.")
    if edit := next(edited_files(folder, manifest.outputs), None):
        raise Refusal(f"{folder} cannot be approved: {edit} Restore it, or run the config again.")
    history = folder.resolve().parent
    runs = runs_in(history)
    is_kept = folder.resolve() in runs
    approval = Approval(name, reason, now(), runs[-1].name if is_kept else "", signed=key is not None)
    _record(approval, folder, key)
    said = f"Run {manifest.run_id} is approved by {name}{f', and signed in {folder / SIGNED_PDF}' if key else ''}."
    if not is_kept:
        return [said, "It is outside its config's reports, so set `baseline` to its folder to compare later runs."]
    look = _look_of(manifest, folder)
    warning = write_index(history, lambda report: Renderer().page(report, look))
    return [f"{said} It is now the baseline, unless the config sets `baseline`.", *filter(None, [warning])]


def _record(approval: Approval, folder: Path, key: Path | None) -> None:
    with locked(folder), staging(folder) as staged:
        record = Approvals(FORMAT, file_sha256(folder / MANIFEST), [*read_approvals(folder), approval])
        write_file(staged / APPROVALS, [to_json(record)])
        if key is not None:
            write_file(staged / SIGNED_PDF, [_signed(approval, folder, key)])
            (staged / SIGNED_PDF).replace(folder / SIGNED_PDF)
        (staged / APPROVALS).replace(folder / APPROVALS)


def _signed(approval: Approval, folder: Path, key: Path) -> bytes:
    if not find_spec("pyhanko"):
        raise Refusal(f"Signing needs pyHanko. {INSTALL_SIGNING}")
    from regreport.audit.signing import signed_copy

    return signed_copy(folder, approval, key)


def _look_of(manifest: Manifest, folder: Path) -> Look:
    """The run's own, if its logo and templates are at hand."""
    config = manifest.inputs.config
    with suppress(Refusal):
        return load_look(config_from_text(config.text, config.name, folder / (manifest.config_folder or "")))
    return Look()
