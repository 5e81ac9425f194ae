"""index.html: a config's runs as a table, and their course as a figure."""

import datetime
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np

from regreport import cells
from regreport.archive.folders import staging, write_file
from regreport.archive.history import History, PastRun, read_history
from regreport.archive.manifest import MANIFEST, RESULTS, check_results, read_json, run_key
from regreport.archive.outline import Outline
from regreport.document import (
    Axis,
    Band,
    Block,
    Cell,
    Figure,
    Layer,
    Line,
    Link,
    Panel,
    Points,
    Report,
    Rule,
    Section,
    Status,
    Table,
    Values,
)
from regreport.errors import Refusal
from regreport.formats import documents_among
from regreport.render.links import INDEX
from regreport.stats.arrays import or_nan
from regreport.temporary import locked
from regreport.wording import count, sentences

PLOTTED_RUNS = 36
_OUR_MARK = b'<meta name="generator" content="regreport">'
_EPOCH = datetime.date(1970, 1, 1)


@dataclass(frozen=True)
class _Entry:
    run: PastRun
    trouble: str
    model: object  # equal for runs of one model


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
    entries, unreadable = [], set(history.unreadable)
    for run in history.runs:
        try:
            check_results(run.folder, run.files)
            outline = read_json(run.folder, RESULTS, Outline)
            entries.append(_Entry(run, outline.trouble, (outline.model_sha256, run.absorbed)))
        except Refusal:
            unreadable.add(run.folder.name)
    blocks: list[Block] = [_table(entries), *_trends(_plotted(entries))]
    if unreadable:
        blocks.insert(1, f"These folders are unreadable: {', '.join(sorted(unreadable))}.")
    failed = sum(entry.run.digest.verdict == "failed" for entry in entries)
    lead = sentences(f"{count(len(entries), 'run')} so far.", f"{failed:,} failed." if failed else None)
    title = entries[-1].run.digest.title if entries else "Reports"
    return Report(title, None, [Section("runs", "Runs", lead, blocks)])


def _table(entries: Sequence[_Entry]) -> Table:
    """A column with nothing in it is left out."""
    runs = [entry.run for entry in entries]
    digests, notes = [run.digest for run in runs], [_note(entry) for entry in entries]
    times = Counter(run.time for run in runs)
    columns: dict[str, Sequence[Cell]] = {
        "As of": [_link(run, times[run.time] == 1) for run in runs],
        "Verdict": [Status(own.verdict) for own in digests],
        "Rows": [cells.whole(own.rows_used) for own in digests],
    }
    if any(own.r_squared is not None for own in digests):
        columns["R²"] = [cells.r_squared(or_nan(own.r_squared)) for own in digests]
        columns["Error"] = [cells.number(or_nan(own.error)) for own in digests]
    columns["Made (UTC)"] = [run.time[:16].replace("T", "\N{NO-BREAK SPACE}") for run in runs]
    columns["Run"] = [run.run_id for run in runs]
    if any(notes):
        columns["Note"] = notes
    return Table("runs", "The last one made comes first.", list(columns), [*zip(*columns.values(), strict=True)][::-1])


def _link(run: PastRun, has_own_time: bool) -> Link:
    """Runs of one second cannot be told apart by their key, so a link to one of them ends at the index."""
    page = next(iter(documents_among(run.files)), MANIFEST)
    return Link(run.as_of.isoformat(), f"{run.folder.name}/{page}", run_key(run.time) if has_own_time else "")


def _note(entry: _Entry) -> str:
    trial = "A trial on other data." if entry.run.is_trial else None
    return sentences(trial, entry.trouble, "; ".join(map(str, entry.run.approvals)))


def _plotted(entries: Sequence[_Entry]) -> list[_Entry]:
    """This config's own runs by date. Of those with one date, the last stands for it."""
    by_date = {
        entry.run.as_of: entry
        for entry in entries
        if not entry.run.is_trial and entry.run.config_key in (None, entries[-1].run.config_key)
    }
    return [by_date[date] for date in sorted(by_date)[-PLOTTED_RUNS:]]


def _trends(entries: Sequence[_Entry]) -> list[Figure]:
    digests = [entry.run.digest for entry in entries]
    if len(entries) < 2 or digests[-1].r_squared is None:
        return []
    stretches = [list(places) for _, places in groupby(range(len(entries)), lambda place: entries[place].model)]
    dates = [entry.run.as_of for entry in entries]
    errors = np.array([or_nan(own.error) for own in digests])
    panels = [_trend("Leave-one-out error", dates, stretches, errors, None)]
    for name in (row.name for row in digests[-1].coefficients):
        rows = [next((row for row in own.coefficients if row.name == name), None) for own in digests]
        estimates, spreads = np.array([(row.estimate, row.std_error) if row else (None, None) for row in rows], float).T
        panels.append(_trend(name, dates, stretches, estimates, 2 * spreads))
    caption = sentences(
        "The error and the clearest coefficients, from the last run for each date. Bands are two standard errors.",
        "The lines break at an upright rule, where the model changed." if len(stretches) > 1 else None,
    )
    return [Figure(caption, panels)]


def _trend(
    title: str, dates: list[datetime.date], stretches: list[list[int]], values: Values, margins: Values | None
) -> Panel:
    """`stretches` are the places of the runs that share a model."""
    days = np.array([(date - _EPOCH).days for date in dates], float)
    layers: list[Layer] = [Points(days, values, [date.isoformat() for date in dates])]
    layers += [Line(days[own], values[own]) for own in stretches]
    if margins is not None:
        layers += [Band(days[own], (values - margins)[own], (values + margins)[own]) for own in stretches]
    layers += [Rule("x", (days[own[0] - 1] + days[own[0]]) / 2) for own in stretches[1:]]
    return Panel(title, Axis(time="days"), Axis(), layers)
