"""`score`: a delivered run, applied batch by batch to any number of rows."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa

from regreport.archive.manifest import MANIFEST, read_group_manifests, read_manifest, read_snapshot
from regreport.config.schema import Config, DataSettings, Kind
from regreport.data.arrays import of_floats, of_numpy, of_texts
from regreport.data.frame import Labels
from regreport.data.sources.files import find_files
from regreport.data.sources.frames import open_frame
from regreport.data.sources.raw import Opened
from regreport.data.sources.verbatim import Verbatim, VerbatimReader
from regreport.data.table import match_name
from regreport.design.recoding import Recoding
from regreport.errors import Refusal
from regreport.monitor.scorer import Scored, scorer_for
from regreport.monitor.snapshot import State
from regreport.run.runs import Run
from regreport.run.scored_file import write_scored
from regreport.wording import count, listing

ADDED = ("fit", "lower", "upper", "note")
MOST_NOTES = 5


@dataclass(frozen=True)
class Delivered:
    config: Config
    states: Mapping[str | None, State]  # by group; a single model's is under None


def delivered_in(folder: Path) -> Delivered:
    manifest = read_manifest(folder)
    try:
        config = msgspec.convert(manifest.inputs.config.resolved, Config)
    except msgspec.ValidationError as error:
        raise Refusal(f"The config in {folder / MANIFEST} is damaged, or from a later regreport: {error}") from None
    if manifest.inputs.split_by is None:
        return Delivered(config, {None: read_snapshot(folder).state})
    groups = read_group_manifests(folder, manifest).items()
    return Delivered(config, {own.inputs.group: read_snapshot(folder / within).state for within, own in groups})


def delivered_by(run: Run, config: Config) -> Delivered:
    runs = {own.inputs.group: own for own in run.groups.values()} or {None: run}
    return Delivered(config, {group: msgspec.convert(own.results, State) for group, own in runs.items()})


class Scoring:
    """Of rows with the columns of `first`. It counts what it has scored."""

    def __init__(self, delivered: Delivered, first: Opened) -> None:
        config = delivered.config
        if config.absorb:
            raise Refusal("A run does not store its absorbed effects. To score with them, list them as predictors.")
        self._scorers = {group: scorer_for(own, first.names, first.name) for group, own in delivered.states.items()}
        self._predictors = {name for scorer in self._scorers.values() for name in scorer.predictors}
        wanted: dict[str, Kind | None] = {}
        for scorer in self._scorers.values():
            wanted |= scorer.wanted
        self._by, self._filling = None, Recoding()
        if config.by and None not in self._scorers:
            self._by = match_name(config.by, first.names)
            if self._by is None:
                raise Refusal(f"{first.name} has no column '{config.by}', which says whose model each row gets.")
            wanted[self._by] = "category"
            fill = next(iter(delivered.states.values())).recipe.fill
            if own := match_name(config.by, fill):
                self._filling = Recoding({self._by: fill[own]})
        self.reader = VerbatimReader(first.names, wanted, config.source)
        self.notes: Counter[str] = Counter()
        self.unscored = 0

    def batches(self, file: Opened) -> Iterator[tuple[Verbatim, Scored]]:
        for batch in self.reader.batches(file):
            scored = self._score(batch)
            for name, rows in batch.unreadable.items():
                # Unlike a blank, it must not pass for the value under `fill`. A weight bears on the interval alone.
                scored.ends[int(name not in self._predictors) :, rows] = np.nan
                scored.add_note(rows, f"cannot read {name}")
            self.notes.update(scored.notes[scored.notes != ""].tolist())
            self.unscored += int(np.isnan(scored.ends[0]).sum())
            yield batch, scored

    def _score(self, batch: Verbatim) -> Scored:
        if self._by is None:
            return self._scorers[None](batch.typed, batch.zoned)
        labels, scored = self._filling(batch.typed).columns[self._by], Scored.blank(len(batch.typed))
        assert isinstance(labels, Labels)
        groups = [name for name in self._scorers if name is not None]
        places = labels.places_in(groups)
        scored.add_note(labels.codes < 0, f"no value for {self._by}")
        scored.add_note((places < 0) & (labels.codes >= 0), f"no model for this {self._by}")
        for place in np.unique(places[places >= 0]).tolist():
            rows = np.flatnonzero(places == place)
            part = self._scorers[groups[place]](batch.typed.take(rows), batch.zoned)
            scored.ends[:, rows], scored.notes[rows] = part.ends, part.notes
        return scored


def renamed(names: Sequence[object]) -> dict[str, str]:
    """New names for the rows' own columns that are called as an added one is."""
    new = {}
    for name in ADDED:
        if name in names:
            new[name] = f"{name}_original"
            while new[name] in names:
                new[name] += "_"
    return new


def score_frame(delivered: Delivered, frame: object) -> Scored:
    opened = open_frame(frame)[0]
    parts = [Scored.blank(0), *(scored for _, scored in Scoring(delivered, opened).batches(opened))]
    return Scored(np.hstack([part.ends for part in parts]), np.concatenate([part.notes for part in parts]))


def score_file(folder: Path, data: Path, out: Path) -> list[str]:
    """Gives the lines that tell what was done."""
    delivered, files = delivered_in(folder), find_files(str(data), Path.cwd())
    _check_spares(
        out, [*(file.path for file in files.each), *(folder / name for name in read_manifest(folder).outputs)]
    )
    opened = (file.open(DataSettings()) for file in files.each)
    first = next(opened)
    scoring, new_names = Scoring(delivered, first), renamed(first.names)
    names = [*(new_names.get(name, name) for name in first.names), *ADDED]

    def batches() -> Iterator[pa.RecordBatch]:
        with files.unchanged():
            for file in chain([first], opened):
                for batch, scored in scoring.batches(file):
                    yield pa.record_batch([*batch.columns, *map(of_floats, scored.ends), _notes(scored)], names)
        if not scoring.reader.rows:
            raise Refusal(f"{files.name} has no rows of data.")

    write_scored(batches(), out)
    renamings = (f"The file's own '{old}' is now '{new}'." for old, new in new_names.items())
    return [*_account(scoring), *renamings, f"Wrote {out}"]


def _check_spares(out: Path, inputs: Iterable[Path]) -> None:
    if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise Refusal(f"{out} is an input, or a file of the run, which this would replace. Give --out another name.")


def _notes(scored: Scored) -> pa.Array:
    notes = Labels.of(scored.notes.tolist())
    return of_texts(notes.levels).take(of_numpy(notes.codes))


def _account(scoring: Scoring) -> Iterator[str]:
    rows, noted = scoring.reader.rows, scoring.notes.total()
    yield f"Scored {rows - scoring.unscored:,} of {count(rows, 'row')}; {count(noted, 'has', 'have')} a note."
    for note, times in scoring.notes.most_common(MOST_NOTES):
        yield f"  {count(times, 'row')}: {note}"
    if skipped := +scoring.reader.skipped:
        yield f"Left out, as not data: {listing(count(times, what) for what, times in skipped.items())}."
