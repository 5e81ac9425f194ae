"""Writes a run's files, and the manifest that holds their hashes."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from regreport.audit.folders import publish_into, publish_new, staging, write_file
from regreport.audit.history import write_index
from regreport.audit.manifest import FORMAT, MANIFEST, RESULTS, Manifest, machine, to_json
from regreport.audit.runs import Run, timestamp
from regreport.document import Table
from regreport.render.look import Look
from regreport.render.press import Press, Rendered
from regreport.render.spreadsheet import rows_csv, table_csv


@dataclass(frozen=True)
class Written:
    folder: Path
    files: list[str]
    problem: str | None  # why a format that was asked for is missing


@dataclass(frozen=True)
class Writer:
    look: Look
    formats: Collection[str]
    press: Press
    config_folder: Path

    def into(self, run: Run, folder: Path) -> Written:
        """Straight into a folder, touching only a run's own files."""
        with staging(folder) as staged:
            outputs, problem = self._begin(run, folder)(staged)
            publish_into(staged, folder)
        return Written(folder, list(outputs), problem)

    def as_new_run(self, run: Run, history: Path) -> Written:
        with staging(history) as staged:
            outputs, problem = self._begin(run, staged)(staged)
            folder = publish_new(staged, run.time)
        write_index(history, lambda report: self.press.start(report, self.look, ["html"], {})().files["report.html"])
        return Written(folder, list(outputs), problem)

    def _begin(self, run: Run, home: Path) -> Callable[[Path], tuple[dict[str, str], str | None]]:
        """Hands the documents to the press, those of every group too. What it gives waits for them, and writes."""
        results = to_json(run.results)
        attachments = {RESULTS: results, f"{run.inputs.config.name}.yaml": run.inputs.config.text.encode()}
        documents = self.press.start(run.report, self.look, self.formats, attachments)
        groups = {name: self._begin(group, home / name) for name, group in run.groups.items()}

        def finish(folder: Path) -> tuple[dict[str, str], str | None]:
            platform = machine()
            outputs = {name: write_file(folder / name, chunks) for name, chunks in self._data_files(run, results)}
            rendered: Rendered = documents()
            outputs |= {name: write_file(folder / name, [content]) for name, content in rendered.files.items()}
            for within, finish_group in groups.items():
                outputs |= {f"{within}/{name}": digest for name, digest in finish_group(folder / within)[0].items()}
            way_back = _way(home, self.config_folder)
            manifest = Manifest(
                FORMAT,
                run.inputs.run_id,
                timestamp(run.time),
                platform,
                run.inputs,
                run.repeats,
                run.digest,
                outputs,
                way_back,
            )
            return outputs | {MANIFEST: write_file(folder / MANIFEST, [to_json(manifest)])}, rendered.problem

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
