"""Writes a recomputed run's documents and tables again, and compares them with the delivered ones."""

import csv
import math
import tempfile
from collections.abc import Collection
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path, PurePosixPath

from regreport.archive.folders import inside
from regreport.archive.manifest import MANIFEST, RESULTS, file_sha256
from regreport.audit.checklist import Checklist
from regreport.config.schema import ConfigFile
from regreport.data.spool import SCRATCH_PREFIX
from regreport.errors import Refusal
from regreport.formats import FORMATS, OutputFormat
from regreport.render.look import Look, load_look
from regreport.render.renderer import Renderer
from regreport.run.outputs import Writer, possible_files
from regreport.run.runs import Run
from regreport.temporary import temporary_folder
from regreport.wording import listing

TOLERANCE = 1e-6  # relative, for numbers that were computed on another installation
FLOOR = 1e-9  # below this, a value is rounding noise


def check_files(
    folder: Path, listed: Collection[str], run: Run, file: ConfigFile, exactly: bool, checklist: Checklist
) -> None:
    """`listed` are the manifest's outputs. Only identical bytes count as checked."""
    possible = possible_files(run)
    delivered = {name: kind for name, kind in possible.items() if inside(folder, name)}
    records = {str(PurePosixPath(within, name)) for within in ("", *run.groups) for name in (MANIFEST, RESULTS)}
    strangers = sorted(set(listed) - possible.keys() - records)
    checklist.add_differences([f"{name} is not a file that this run gives." for name in strangers])
    checklist.add_differences([f"{name} is not in the manifest." for name in delivered if name not in listed])
    formats = [kind for kind in FORMATS if kind in delivered.values()]
    look = _recorded_look(file, run)
    if look is None and any(FORMATS[kind].is_document for kind in formats):
        checklist.unchecked.append("The documents were not drawn again: the run's templates or logo are not at hand.")
        formats = [kind for kind in formats if not FORMATS[kind].is_document]
    # The HTML links to the formats that the run wrote, whichever of them can be drawn here.
    linked = [kind for kind in FORMATS if kind in map(possible.get, listed)]
    with temporary_folder(Path(tempfile.gettempdir()), SCRATCH_PREFIX) as scratch:
        written = Writer(replace(look or Look(), linked_formats=linked), formats, Renderer(), file).into(run, scratch)
        stored = sorted(name for name in records if name.endswith(RESULTS))
        checklist.add_differences(
            [f"{name} was rewritten." for name in stored if file_sha256(folder / name) != written.hashes[name]]
        )
        for kind in formats:
            names = [name for name in possible if possible[name] == kind]
            if all(name in written.hashes for name in names):
                _compare_format(kind, names, folder, scratch, exactly, checklist)
            else:
                checklist.unchecked.append(f"The {kind.upper()} was not drawn again: this machine cannot write it.")


def _recorded_look(file: ConfigFile, run: Run) -> Look | None:
    try:
        look = load_look(file)
    except Refusal:
        return None
    return look if look.hashes == run.inputs.templates else None


def _compare_format(
    kind: str, names: list[str], folder: Path, redrawn: Path, exactly: bool, checklist: Checklist
) -> None:
    may_vary = not exactly or FORMATS[kind].varies_by_machine
    differences, alike = [], []
    for name in names:
        if (path := inside(folder, name)) is None:
            differences.append(f"{name} is missing.")
        elif file_sha256(path) == file_sha256(redrawn / name):
            continue
        elif may_vary and _reads_alike(FORMATS[kind], path, redrawn / name):
            alike.append(name)
        else:
            differences.append(f"{name} was edited: it is not what these inputs give.")
    checklist.add_differences(differences)
    if alike:
        checklist.unchecked.append(f"Only the text of {listing(alike, 3)} was confirmed: the bytes differ.")
    if not differences and not alike:
        checklist.confirmed.append(f"The {kind.upper()} was drawn again, and is the same.")


def _reads_alike(output: OutputFormat, delivered: Path, redrawn: Path) -> bool:
    pairs = zip_longest(output.module.read_text(delivered), output.module.read_text(redrawn))
    try:
        return all(old == new or (not output.is_document and _are_close(old, new)) for old, new in pairs)
    except (ValueError, csv.Error):
        return False


def _are_close(old: str | None, new: str | None) -> bool:
    """A table's numbers have full precision, and so show the machine's rounding."""
    return math.isclose(float(old or "nan"), float(new or "nan"), rel_tol=TOLERANCE, abs_tol=FLOOR)
