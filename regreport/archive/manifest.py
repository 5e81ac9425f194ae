"""manifest.json: what went into a run, and the hash of all that came out."""

import datetime
import hashlib
import os
import platform
import re
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from regreport.document import Verdict
from regreport.errors import Refusal
from regreport.monitor.snapshot import Origin, Snapshot, State, StoredCoefficient
from regreport.published import NamedMatrix
from regreport.version import __version__

T = TypeVar("T")
FORMAT = 1
MANIFEST, RESULTS, GROUPS = "manifest.json", "results.json", "groups"
NO_BASELINE = msgspec.Raw(b"null")
_PACKAGES = ("numpy", "scipy", "pyarrow", "pandas", "matplotlib", "jinja2", "weasyprint")


class ConfigRecord(msgspec.Struct, frozen=True):
    name: str
    sha256: str  # of the file
    text: str
    resolved: dict[str, Any]  # with every default filled in
    file_name: str | None = None


class DataRecord(msgspec.Struct, frozen=True):
    name: str
    sha256: str
    replaced: bool  # by --data or a DataFrame
    predict_sha256: str | None
    solve_sha256: str | None = None


class Inputs(msgspec.Struct, frozen=True):
    config: ConfigRecord
    data: DataRecord
    templates: dict[str, str]
    software: dict[str, str]
    seed: int
    as_of: datetime.date
    group: str | None = None
    baseline: msgspec.Raw = NO_BASELINE  # a Snapshot as it was stored, which later releases must not respell
    baseline_sha256: str | None = None
    earlier_groups: list[str] | None = None  # the baseline of an overview

    @property
    def origin(self) -> Origin:
        return Origin(self.data.sha256, self.config.resolved, self.software)

    @property
    def origin_sha256(self) -> str:
        """Equal for runs of the same data, settings and software."""
        return sha256(msgspec.json.encode([self.origin, self.data]))

    @property
    def is_our_version(self) -> bool:
        return self.software.get("regreport") == software()["regreport"]

    @property
    def split_by(self) -> str | None:
        """Only an overview is split: a group's own run is not."""
        return self.config.resolved.get("by") if self.group is None else None

    def snapshot(self) -> Snapshot | None:
        try:
            snapshot: Snapshot | None = msgspec.json.decode(self.baseline, type=Snapshot | None)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise Refusal(f"The baseline in {MANIFEST} is damaged: {error}") from None
        return snapshot

    def with_baseline(self, baseline: msgspec.Raw) -> "Inputs":
        return msgspec.structs.replace(self, baseline=baseline, baseline_sha256=_content_sha256(baseline))

    def has_intact_baseline(self) -> bool:
        return self.baseline_sha256 in (None, _content_sha256(self.baseline))

    @property
    def run_id(self) -> str:
        """The date counts only where the config makes it count."""
        resolved = self.config.resolved
        is_dated = resolved.get("accept") or resolved.get("window") or resolved["gates"].get("max_age_days") is not None
        parts = [
            self.config.text,
            self.data.sha256,
            self.data.predict_sha256,
            self.templates,
            self.software,
            self.group,
            self.earlier_groups,
            *filter(None, [self.data.solve_sha256]),  # only if there is one, so that earlier runs keep their ids
        ]
        # Runs of 0.1.0 record no hash of their baseline, and named it by its id.
        baseline = self.baseline_sha256 or getattr(self.snapshot(), "run_id", None)
        return sha256(msgspec.json.encode([*parts, baseline, self.as_of if is_dated else None]))[:12]


def _content_sha256(stored: msgspec.Raw) -> str | None:
    """Of the JSON's values, whatever their spacing and order."""
    content = msgspec.json.decode(stored)
    return None if content is None else sha256(msgspec.json.encode(content, order="sorted"))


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
    config_key: str | None = None  # tells configs of one name apart

    def __post_init__(self) -> None:
        """msgspec reports these errors as damage."""
        datetime.datetime.fromisoformat(self.time)
        if not isinstance(self.inputs.config.resolved.get("gates"), dict):
            raise ValueError("its config is incomplete")


def run_name(time: str) -> str:
    """The folder of a run made at this time, unless another run of the same second has it."""
    return re.sub("[-:]", "", time)


def run_key(time: str) -> str:
    """What the index knows a run by. A group has an id of its own, but its time is its run's."""
    return f"run-{run_name(time)}"


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def to_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"


def json_pieces(results: Mapping[str, Any]) -> Iterator[bytes]:
    """As `to_json` writes it, but any `NamedMatrix` a row at a time: a wide model's take hundreds of megabytes."""

    def pieces(value: Mapping[str, Any], indent: bytes) -> Iterator[bytes]:
        for place, (key, item) in enumerate(value.items()):
            yield (b"," if place else b"{") + indent + b" " + msgspec.json.encode(key) + b": "
            if not isinstance(value, NamedMatrix) and _holds_matrix(item):
                yield from pieces(item, indent + b" ")
            else:
                yield to_json(item)[:-1].replace(b"\n", indent + b" ")
        yield indent + b"}" if value else b"{}"

    yield from pieces(results, b"\n")
    yield b"\n"


def _holds_matrix(value: object) -> bool:
    return isinstance(value, NamedMatrix) or (isinstance(value, dict) and any(map(_holds_matrix, value.values())))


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
    return " ".join([platform.system(), platform.machine(), *kernels, *instructions])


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
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Refusal(f"{folder / name} is damaged, or is not from a single model's run: {error}") from None


class _Versioned(msgspec.Struct):
    format: int


class _Group(msgspec.Struct):
    name: str


class _Overview(msgspec.Struct):
    groups: list[_Group]


def read_manifest(folder: Path) -> Manifest:
    return read_json(folder, MANIFEST, Manifest)


def read_group_manifests(folder: Path, manifest: Manifest) -> dict[str, Manifest]:
    """By each group's folder within the run's."""
    listed = (re.fullmatch(rf"({GROUPS}/[\w-]+)/{re.escape(MANIFEST)}", name) for name in manifest.outputs)
    return {match[1]: read_manifest(folder / match[1]) for match in listed if match}


def check_results(folder: Path, outputs: dict[str, str]) -> None:
    path = folder / RESULTS
    if not os.access(path, os.R_OK) or not path.is_file():
        raise Refusal(f"{path} is missing, or may not be read.")
    if file_sha256(path) != outputs.get(RESULTS):
        raise Refusal(f"{path} was edited after its run.")


def read_snapshot(folder: Path) -> Snapshot:
    manifest = read_manifest(folder)
    check_results(folder, manifest.outputs)
    return Snapshot(manifest.run_id, manifest.time, manifest.inputs.origin, read_json(folder, RESULTS, State))


def read_group_names(folder: Path) -> list[str]:
    check_results(folder, read_manifest(folder).outputs)
    return [group.name for group in read_json(folder, RESULTS, _Overview).groups]
