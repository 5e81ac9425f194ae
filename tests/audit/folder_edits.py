"""Looking into run folders, and editing them as a forger would."""

import hashlib
import json


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def kept_runs(folder):
    return sorted(folder.glob("reports/model/2*"))


def read(path):
    return json.loads(path.read_text("utf-8"))


def edit_manifest(run, change):
    manifest = read(run / "manifest.json")
    change(manifest)
    (run / "manifest.json").write_text(json.dumps(manifest))


def forge(run, name, content):
    """Replace a file, and correct its hash."""
    (run / name).write_bytes(content)
    edit_manifest(run, lambda manifest: manifest["outputs"].update({name: hashlib.sha256(content).hexdigest()}))
