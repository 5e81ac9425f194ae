"""Writes a run's files, and the manifest that holds their hashes."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from regreport.archive.folders import publish_into, publish_new, staging, write_file
from regreport.archive.history import write_index
from regreport.archive.manifest import FORMAT, MANIFEST, RESULTS, Manifest, machine, to_json
from regreport.config.schema import ConfigFile
from regreport.document import Table
from regreport.errors import Refusal
from regreport.render.look import Look
from regreport.render.renderer import Renderer
from regreport.render.spreadsheet import rows_csv, table_csv
from regreport.run.runs import Run, timestamp


@dataclass(frozen=True)
class Written:
    folder: Path
    hashes: dict[str, str]  # of each file
    problem: str | None  # why a format that was asked for is missing
    warning: str | None


@dataclass(frozen=True)
class Writer:
    look: Look
    formats: Collection[str]
    renderer: Renderer
    file: ConfigFile

    def into(self, run: Run, folder: Path) -> Written:
        """Straight into a folder, touching only a run's own files."""
        baseline = self.file.config.baseline
        if baseline is not None and (self.file.folder / baseline).resolve() == folder.resolve():
            raise Refusal(f"{folder} holds the baseline, which this run would replace. Write to another folder.")
        with staging(folder) as staged:
            written = self._begin(run, folder)(staged)
            self._check_spares_inputs(folder, written.hashes)
            publish_into(staged, folder)
        return replace(written, folder=folder)

    def as_new_run(self, run: Run, history: Path) -> Written:
        with staging(history) as staged:
            written = self._begin(run, staged)(staged)
            folder = publish_new(staged, run.time)
        write_index(history, lambda report: self.renderer.page(report, self.look))
        return replace(written, folder=folder)

    def _check_spares_inputs(self, folder: Path, names: Iterable[str]) -> None:
        config = self.file.config
        inputs = {
            (self.file.folder / path).resolve()
            for path in (config.source.path, config.predict)
            if isinstance(path, str)
        }
        for name in names:
            if (folder / name).resolve() in inputs:
                raise Refusal(f"{folder / name} is an input, which this run would replace. Write to another folder.")

    def _begin(self, run: Run, home: Path) -> Callable[[Path], Written]:
        """Hands the documents to the renderer, those of every group too. What it gives waits for them, and writes."""
        results = to_json(run.results)
        attachments = {RESULTS: results, f"{run.inputs.config.name}.yaml": run.inputs.config.text.encode()}
        documents = self.renderer.start(run.report, self.look, self.formats, attachments)
        groups = {name: self._begin(group, home / name) for name, group in run.groups.items()}

        def finish(folder: Path) -> Written:
            origin = (FORMAT, run.inputs.run_id, timestamp(run.time), machine(), run.inputs, run.repeats)
            hashes = {name: write_file(folder / name, chunks) for name, chunks in self._data_files(run, results)}
            rendered = documents()
            hashes |= {name: write_file(folder / name, [content]) for name, content in rendered.files.items()}
            warning = rendered.warning
            for within, finish_group in groups.items():
                own = finish_group(folder / within)
                hashes |= {f"{within}/{name}": digest for name, digest in own.hashes.items()}
                warning = warning or own.warning
            manifest = to_json(Manifest(*origin, run.digest, hashes, _way(home, self.file.folder)))
            return Written(
                folder, hashes | {MANIFEST: write_file(folder / MANIFEST, [manifest])}, rendered.problem, warning
            )

        return finish

    def _data_files(self, run: Run, results: bytes) -> Iterator[tuple[str, Iterable[bytes]]]:
        yield RESULTS, [results]
        if "csv" in self.formats:
            yield from ((f"tables/{table.key}.csv", [table_csv(table)]) for table in tables_of(run))
            if run.rows:
                yield (
                    "tables/row-diagnostics.csv",
                    (rows_csv(columns, not place) for place, columns in enumerate(run.rows())),
                )


def tables_of(run: Run) -> list[Table]:
    return [block for section in run.report.sections for block in section.blocks if isinstance(block, Table)]


def _way(start: Path, end: Path) -> str | None:
    """A hint for `verify`. A way through the top of the file system would give the author's folders away."""
    start, end = start.resolve(), end.resolve()
    shared = [parent for parent in (start, *start.parents) if end.is_relative_to(parent)]
    return Path(os.path.relpath(end, start)).as_posix() if len(shared) > 2 else None
