"""index.html: a config's runs as a table, and their course as a figure."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from regreport import cells
from regreport.archive.folders import staging, write_file
from regreport.archive.history import History, PastRun, read_history
from regreport.archive.manifest import MANIFEST, check_results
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
from regreport.render.formats import documents_among
from regreport.temporary import locked
from regreport.wording import count

INDEX = "index.html"
PLOTTED_RUNS = 36
_OUR_MARK = b'<meta name="generator" content="regreport">'


def write_index(history: Path, render: Callable[[Report], bytes]) -> str | None:
    """Gives a warning if the name is taken. Writers take turns, so the last one lists every run."""
    path = history / INDEX
    if path.exists() and not (path.is_file() and _OUR_MARK in path.read_bytes()):
        return f"{path} is not from regreport, so it was left alone. Move it to get the index of runs."
    with locked(history), staging(history) as staged:
        write_file(staged / INDEX, [render(_index(read_history(history)))])
        (staged / INDEX).replace(path)
    return None


def _index(history: History) -> Report:
    runs, unreadable = [], set(history.unreadable)
    for run in history.runs:
        try:
            check_results(run.folder, run.files)
            runs.append(run)
        except Refusal:
            unreadable.add(run.folder.name)
    plotted = [run for run in runs if not run.is_trial and run.config_key in (None, runs[-1].config_key)]
    blocks: list[Block] = [*_trends(plotted[-PLOTTED_RUNS:]), _table(runs)]
    if unreadable:
        blocks.append(f"These folders are unreadable: {', '.join(sorted(unreadable))}.")
    title = runs[-1].digest.title if runs else "Reports"
    return Report(title, None, [Section("runs", "Runs", f"{count(len(runs), 'run')} so far.", blocks)])


def _table(runs: Sequence[PastRun]) -> Table:
    heads = ["Time (UTC)", "Verdict", "Rows", "R²", "Error", "Run"]
    rows, notes = [_line(run) for run in runs], [_note(run) for run in runs]
    if any(notes):
        heads.append("Note")
        rows = [[*row, note] for row, note in zip(rows, notes, strict=True)]
    return Table("runs", "The newest first.", heads, rows[::-1])


def _line(run: PastRun) -> list[Cell]:
    page = next(iter(documents_among(run.files)), MANIFEST)
    return [
        Link(run.time.replace("T", " ").removesuffix("Z"), f"{run.folder.name}/{page}"),
        Status(run.digest.verdict),
        cells.whole(run.digest.rows_used),
        cells.r_squared(_or_nan(run.digest.r_squared)),
        cells.number(_or_nan(run.digest.error)),
        run.run_id,
    ]


def _note(run: PastRun) -> str:
    return "; ".join(map(str, run.approvals)) or ("A trial on other data" if run.is_trial else "")


def _or_nan(value: float | None) -> float:
    return np.nan if value is None else value


def _trends(runs: Sequence[PastRun]) -> list[Figure]:
    if len(runs) < 2 or runs[-1].digest.r_squared is None:
        return []
    dates = [run.time[:10] for run in runs]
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
