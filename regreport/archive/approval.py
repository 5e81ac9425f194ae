"""approval.json: who accepted a run, and why. It stands beside the manifest, which never changes."""

import datetime
from pathlib import Path

import msgspec

from regreport.archive.manifest import MANIFEST, file_sha256, read_json
from regreport.errors import Refusal

APPROVALS = "approval.json"
SIGNED_PDF = "report-signed.pdf"


class Approval(msgspec.Struct, frozen=True):
    name: str
    reason: str
    time: datetime.datetime
    newest_run: str  # the folder of the config's newest run at that time, which the approved one supersedes
    signed: bool = False  # whether the signed copy of the PDF has a signature for it

    def __str__(self) -> str:
        return f"Approved by {self.name} on {self.time:%Y-%m-%d}: {self.reason}"


class Approvals(msgspec.Struct, frozen=True):
    format: int
    manifest_sha256: str
    approvals: list[Approval]  # the oldest first


def read_approvals(folder: Path) -> list[Approval]:
    if not (folder / APPROVALS).exists():
        return []
    stored = read_json(folder, APPROVALS, Approvals)
    if stored.manifest_sha256 != file_sha256(folder / MANIFEST):
        raise Refusal(f"{folder / APPROVALS} approves another run, or the manifest was edited afterwards.")
    return stored.approvals
