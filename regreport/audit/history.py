"""The earlier runs of a config: which one to compare with, and the index that lists them."""

import datetime
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from regreport import cells
from regreport.audit.folders import runs_in, staging, write_file
from regreport.audit.manifest import MANIFEST, RESULTS, Inputs, Manifest, read_json, read_snapshot
from regreport.audit.runs import Precedent
from regreport.config.schema import ConfigFile
from regreport.document import (
    Axis,
    Band,
    Block,
    Cell,
    Figure,
    Line,
    Link,
    Panel,
    Points,
    Report,
    Section,
    Status,
    Table,
)
from regreport.errors import Refusal
from regreport.judge.codes import BASELINE_CODES
from regreport.wording import count

INDEX = "index.html"
PLOTTED_RUNS = 36


class _Group(msgspec.Struct):
    name: str


class _Overview(msgspec.Struct):
    groups: list[_Group]


def history_folder(file: ConfigFile) -> Path:
    return file.folder / file.config.output.dir / file.name


def find_precedent(file: ConfigFile, history: Path | None, inputs: Inputs, within: str = "") -> Precedent:
    """The declared baseline, or else the latest run. `within` is a group's folder."""
    if file.config.baseline is not None:
        try:
            return _declared(file.folder / file.config.baseline, within, inputs)
        except Refusal as refusal:
            raise Refusal(f"{file.place('baseline')}: {refusal}") from None
    damage = None
    for run in reversed(runs_in(history) if history else []):
        # A damaged run must not stop every later one. The report names the run that it used.
        try:
            if (run / within).is_dir():
                return _after(run / within, inputs)
        except Refusal as refusal:
            damage = damage or refusal
    gates = file.config.gates
    limits = (gates.max_drift, gates.max_coefficient_shift, gates.min_coverage)
    if damage and (limits != (None, None, None) or set(gates.fail_on) & set(BASELINE_CODES)):
        raise Refusal(f"The gates need an earlier run, and none can be read. {damage} Restore it, or move it away.")
    return Precedent()


def _declared(folder: Path, within: str, inputs: Inputs) -> Precedent:
    if within and not (folder / within).exists():
        return Precedent()
    if (precedent := _precedent_in(folder / within, read_json(folder / within, MANIFEST, Manifest), inputs)) is None:
        raise Refusal("that run was made with another `by`, so it cannot be compared. Make a new baseline.")
    return precedent


def _after(folder: Path, inputs: Inputs) -> Precedent:
    last = read_json(folder, MANIFEST, Manifest)
    kept = Precedent(last.inputs.baseline, groups=last.inputs.earlier_groups)
    if (last.inputs.origin, last.inputs.data) == (inputs.origin, inputs.data):
        return replace(kept, repeats=last.time)
    is_failed = last.digest.verdict == "failed"
    if is_failed and last.inputs.data.sha256 == inputs.data.sha256:
        return kept
    return replace(_precedent_in(folder, last, inputs) or Precedent(), before_failure=kept if is_failed else None)


def _precedent_in(folder: Path, earlier: Manifest, inputs: Inputs) -> Precedent | None:
    """None if that run was split in another way."""
    if _split_by(earlier.inputs) != _split_by(inputs):
        return None
    if _split_by(inputs) is None:
        return Precedent(read_snapshot(folder))
    return Precedent(groups=[group.name for group in read_json(folder, RESULTS, _Overview).groups])


def _split_by(inputs: Inputs) -> str | None:
    """Only an overview is split: a group's own run is not."""
    return inputs.config.resolved["by"] if inputs.group is None else None


def write_index(history: Path, render: Callable[[Report], bytes]) -> None:
    """Again if another run arrived meanwhile, so that the last writer always lists them all."""
    listed = None
    while listed != (runs := runs_in(history)):
        listed = runs
        with staging(history) as staged:
            write_file(staged / INDEX, [render(_index(runs))])
            (staged / INDEX).replace(history / INDEX)


def _index(folders: Sequence[Path]) -> Report:
    runs: dict[str, Manifest] = {}
    for folder in folders:
        with suppress(Refusal):
            runs[folder.name] = read_json(folder, MANIFEST, Manifest)

    def line(name: str, run: Manifest) -> list[Cell]:
        page = next(page for page in ("report.html", "report.pdf", MANIFEST) if page in run.outputs or page == MANIFEST)
        digest = run.digest
        facts = [
            cells.whole(digest.rows_used),
            cells.r_squared(_or_nan(digest.r_squared)),
            cells.number(_or_nan(digest.error)),
        ]
        return [
            Link(run.time.replace("T", " ").removesuffix("Z"), f"{name}/{page}"),
            Status(digest.verdict),
            *facts,
            run.run_id,
        ]

    rows = [line(name, run) for name, run in reversed(runs.items())]
    table = Table("runs", "The newest first.", ["Time (UTC)", "Verdict", "Rows", "R²", "Error", "Run"], rows)
    damaged = (
        [f"These folders cannot be read: {', '.join(names)}."]
        if (names := [f.name for f in folders if f.name not in runs])
        else []
    )
    blocks: list[Block] = [*_trends(list(runs.values())[-PLOTTED_RUNS:]), table, *damaged]
    title = [run.digest.title for run in runs.values()][-1] if runs else "Reports"
    return Report(title, None, [Section("runs", "Runs", f"{count(len(runs), 'run')} so far.", blocks)])


def _or_nan(value: float | None) -> float:
    return np.nan if value is None else value


def _trends(runs: Sequence[Manifest]) -> list[Figure]:
    if len(runs) < 2 or runs[-1].digest.r_squared is None:
        return []
    dates = [f"{datetime.datetime.fromisoformat(run.time):%Y-%m-%d}" for run in runs]
    order, axis = np.arange(1.0, len(runs) + 1), Axis(f"Run, from {dates[0]} to {dates[-1]}")
    errors = np.array([_or_nan(run.digest.error) for run in runs])
    panels = [Panel("Leave-one-out error", axis, Axis(), [Line(order, errors), Points(order, errors, dates)])]
    for name in (row.name for row in runs[-1].digest.coefficients):
        rows = [next((row for row in run.digest.coefficients if row.name == name), None) for run in runs]
        estimates, spreads = np.array([(row.estimate, row.std_error) if row else (None, None) for row in rows], float).T
        panels.append(
            Panel(
                name,
                axis,
                Axis(),
                [
                    Band(order, estimates - 2 * spreads, estimates + 2 * spreads),
                    Line(order, estimates),
                    Points(order, estimates, dates),
                ],
            )
        )
    return [Figure("The error and the clearest coefficients, run by run. Bands are two standard errors.", panels)]
