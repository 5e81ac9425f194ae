"""Writes a run's files, and the manifest that holds their hashes."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from regreport.archive.approval import SIGNED_PDF
from regreport.archive.folders import publish_into, publish_new, staging, write_file
from regreport.archive.history import config_key
from regreport.archive.index import write_index
from regreport.archive.manifest import FORMAT, MANIFEST, RESULTS, Manifest, json_pieces, machine, to_json
from regreport.config.schema import ConfigFile
from regreport.document import Table
from regreport.errors import Refusal
from regreport.formats import FORMATS
from regreport.render.look import Look
from regreport.render.numbered import sections_left_out
from regreport.render.renderer import Renderer
from regreport.render.spreadsheet import rows_csv
from regreport.run.runs import Run, timestamp
from regreport.run.shown_config import shown_config

_ROWS_KEY = "row-diagnostics"


@dataclass(frozen=True)
class Written:
    folder: Path
    hashes: dict[str, str]  # of each file
    problem: str | None  # why a format that was asked for is missing
    warnings: list[str]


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
        if (folder / SIGNED_PDF).exists():
            raise Refusal(f"{folder} holds a signed run. Write to another folder, or move {SIGNED_PDF} away.")
        with staging(folder) as staged:
            written = self._begin(run, folder)(staged)
            self._check_spares_inputs(folder, written.hashes)
            publish_into(staged, folder)
        return replace(written, folder=folder)

    def as_new_run(self, run: Run, history: Path) -> Written:
        with staging(history) as staged:
            written = self._begin(run, history / "not-yet-named")(staged)
            folder = publish_new(staged, history, run.time)
        warning = write_index(history, lambda report: self.renderer.page(report, self.look))
        return replace(written, folder=folder, warnings=[*written.warnings, *filter(None, [warning])])

    def _check_spares_inputs(self, folder: Path, names: Iterable[str]) -> None:
        config = self.file.config
        inputs = {
            (self.file.folder / path).resolve()
            for path in (config.source.path, config.predict_path, config.solve_path)
            if isinstance(path, str)
        }
        for name in names:
            if (folder / name).resolve() in inputs:
                raise Refusal(f"{folder / name} is an input, which this run would replace. Write to another folder.")

    def _begin(self, run: Run, home: Path) -> Callable[[Path], Written]:
        """Starts the documents, those of every group too. What it gives waits for them, and writes."""
        attachments = self._attachments(run)
        results = [attachments[RESULTS]] if attachments else json_pieces(run.results)
        documents = self.renderer.start(run.report, self.look, self.formats, attachments)
        groups = {name: self._begin(group, home / name) for name, group in run.groups.items()}

        def finish(folder: Path) -> Written:
            hashes = {name: write_file(folder / name, chunks) for name, chunks in self._data_files(run, results)}
            rendered = documents()
            hashes |= {name: write_file(folder / name, [content]) for name, content in rendered.files.items()}
            warning = rendered.warning
            for within, finish_group in groups.items():
                own = finish_group(folder / within)
                hashes |= {f"{within}/{name}": digest for name, digest in own.hashes.items()}
                warning = warning or next(iter(own.warnings), None)
            manifest_hash = write_file(folder / MANIFEST, [to_json(self._manifest(run, hashes, home))])
            return Written(folder, hashes | {MANIFEST: manifest_hash}, rendered.problem, [warning] if warning else [])

        return finish

    def _attachments(self, run: Run) -> dict[str, bytes]:
        """Only a PDF carries them. They cover every section, so one that leaves one out has none."""
        if "pdf" not in self.formats or sections_left_out(run.report.sections, self.look.sections):
            return {}
        config = run.inputs.config
        return {RESULTS: b"".join(json_pieces(run.results)), f"{config.name}.yaml": shown_config(config).encode()}

    def _data_files(self, run: Run, results: Iterable[bytes]) -> Iterator[tuple[str, Iterable[bytes]]]:
        yield RESULTS, results
        for own in (each for name, each in FORMATS.items() if name in self.formats and not each.is_document):
            yield from ((own.file_name.format(table.key), [own.module.of_table(table)]) for table in tables_of(run))
        if "csv" in self.formats and run.rows:
            batches = (rows_csv(columns, not place) for place, columns in enumerate(run.rows()))
            yield FORMATS["csv"].file_name.format(_ROWS_KEY), batches

    def _manifest(self, run: Run, outputs: dict[str, str], home: Path) -> Manifest:
        return Manifest(
            format=FORMAT,
            run_id=run.inputs.run_id,
            time=timestamp(run.time),
            platform=machine(),
            inputs=run.inputs,
            repeats=run.repeats,
            digest=run.digest,
            outputs=outputs,
            config_folder=_way(home, self.file.folder),
            config_key=config_key(self.file),
        )


def tables_of(run: Run) -> list[Table]:
    """One for each key. Where page one repeats a section's table, the section's is the whole one."""
    report = run.report
    tables = [block for section in report.sections for block in section.blocks if isinstance(block, Table)]
    keys = {table.key for table in tables}
    return tables + [table for table in (report.summary.tables if report.summary else ()) if table.key not in keys]


def possible_files(run: Run) -> dict[str, str]:
    """Each file that a format would give this run and its groups, with that format."""
    files = {each.file_name: name for name, each in FORMATS.items() if each.is_document}
    files |= {each.file_name.format(table.key): name for name, each in FORMATS.items() for table in tables_of(run)}
    if run.rows:
        files[FORMATS["csv"].file_name.format(_ROWS_KEY)] = "csv"
    for within, group in run.groups.items():
        files |= {f"{within}/{file}": name for file, name in possible_files(group).items()}
    return files


def _way(start: Path, end: Path) -> str | None:
    """From a run to its config. A way through the top of the file system would give the author's folders away."""
    start, end = start.resolve(), end.resolve()
    shared = [parent for parent in (start, *start.parents) if end.is_relative_to(parent)]
    return Path(os.path.relpath(end, start)).as_posix() if len(shared) > 2 else None
