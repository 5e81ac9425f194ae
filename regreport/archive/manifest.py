"""manifest.json: what went into a run, and the hash of all that came out."""

import datetime
import hashlib
import os
import platform
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from regreport.document import Verdict
from regreport.errors import Refusal
from regreport.monitor.snapshot import Origin, Snapshot, State, StoredCoefficient
from regreport.version import __version__

T = TypeVar("T")
FORMAT = 1
MANIFEST, RESULTS = "manifest.json", "results.json"
_PACKAGES = ("numpy", "scipy", "pyarrow", "pandas", "matplotlib", "jinja2", "weasyprint")


class ConfigRecord(msgspec.Struct, frozen=True):
    name: str
    sha256: str  # of the file
    text: str
    resolved: dict[str, Any]  # with every default filled in


class DataRecord(msgspec.Struct, frozen=True):
    name: str
    sha256: str
    replaced: bool  # by --data or a DataFrame
    predict_sha256: str | None


class Inputs(msgspec.Struct, frozen=True):
    config: ConfigRecord
    data: DataRecord
    templates: dict[str, str]
    software: dict[str, str]
    seed: int
    as_of: datetime.date
    group: str | None = None
    baseline: Snapshot | None = None
    earlier_groups: list[str] | None = None  # the baseline of an overview

    @property
    def origin(self) -> Origin:
        return Origin(self.data.sha256, self.config.resolved, self.software)

    @property
    def run_id(self) -> str:
        """The date counts only where the config makes it count."""
        resolved = self.config.resolved
        is_dated = resolved["accept"] or resolved["gates"]["max_age_days"] is not None
        parts = [
            self.config.text,
            self.data.sha256,
            self.data.predict_sha256,
            self.templates,
            self.software,
            self.group,
            self.earlier_groups,
        ]
        return sha256(
            msgspec.json.encode([*parts, self.baseline and self.baseline.run_id, self.as_of if is_dated else None])
        )[:12]


class Digest(msgspec.Struct, frozen=True):
    """For the index of runs."""

    title: str
    verdict: Verdict
    rows_used: int
    r_squared: float | None = None
    error: float | None = None
    coefficients: list[StoredCoefficient] = []


class Manifest(msgspec.Struct, frozen=True):
    format: int
    run_id: str
    time: str
    platform: str
    inputs: Inputs
    repeats: str | None  # the time of the last run, if this one had the same inputs
    digest: Digest
    outputs: dict[str, str]
    config_folder: str | None = None  # from the run's folder, when the two are near each other


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def to_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"


@cache
def software() -> dict[str, str]:
    return {
        "regreport": __version__,
        "python": platform.python_version(),
        **{name: metadata.version(name) for name in _PACKAGES},
    }


def machine() -> str:
    """With the processor's instructions and its BLAS kernels, which set the last digits."""
    import numpy as np
    from threadpoolctl import threadpool_info

    kernels = sorted(
        {str(library.get("architecture")) for library in threadpool_info() if library["user_api"] == "blas"}
    )
    instructions = np.show_config("dicts")["SIMD Extensions"].get("found", [])[-1:]
    return " ".join([platform.system(), platform.release(), platform.machine(), *kernels, *instructions])


def now() -> datetime.datetime:
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        return (
            datetime.datetime.fromtimestamp(int(epoch), datetime.UTC) if epoch else datetime.datetime.now(datetime.UTC)
        )
    except (ValueError, OverflowError, OSError):
        raise Refusal(f"SOURCE_DATE_EPOCH is '{epoch}'. Set it to whole seconds since 1970, or unset it.") from None


def read_json(folder: Path, name: str, shape: type[T]) -> T:
    try:
        content = (folder / name).read_bytes()
        if (version := msgspec.json.decode(content, type=_Versioned).format) > FORMAT:
            raise Refusal(f"{folder / name} has format {version}, from a later regreport. Upgrade to read it.")
        return msgspec.json.decode(content, type=shape)
    except OSError as error:
        raise Refusal(f"{folder} is not a run's folder: {name}: {error.strerror}.") from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise Refusal(f"{folder / name} is damaged, or is not from a single model's run: {error}") from None


class _Versioned(msgspec.Struct):
    format: int


def read_snapshot(folder: Path) -> Snapshot:
    manifest, state = read_json(folder, MANIFEST, Manifest), read_json(folder, RESULTS, State)
    if file_sha256(folder / RESULTS) != manifest.outputs.get(RESULTS):
        raise Refusal(
            f"{folder / RESULTS} was edited after its run, so it is no baseline. Restore it, or set `baseline`."
        )
    return Snapshot(manifest.run_id, manifest.time, manifest.inputs.origin, state)
