"""An opened source to a typed table: the steps that every source shares."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import pyarrow as pa

from regreport.config.schema import DataSettings, Kind
from regreport.data.engine import Engine
from regreport.data.sources.assembly import Assembly
from regreport.data.sources.columns import ColumnReader
from regreport.data.sources.files import Files
from regreport.data.sources.raw import Opened, Span, Watch
from regreport.data.sources.spare import SpareSampler
from regreport.data.sources.workers import NotShared, read_on_workers
from regreport.data.spool import Spool
from regreport.data.table import Part, Reading, Table
from regreport.errors import Refusal


@dataclass(frozen=True)
class RawSource:
    name: str
    first: Opened
    watch: Watch
    settings: DataSettings
    spool: Spool
    files: Files | None = None

    @property
    def names(self) -> Sequence[str]:
        return self.first.names

    @property
    def other_headers(self) -> Mapping[str, int]:
        return self.first.other_headers

    def read(
        self,
        wanted: Mapping[str, Kind | None],
        optional: Collection[str] = (),
        seed: int = 0,
        engine: Engine | None = None,
    ) -> Table:
        def start() -> Assembly:
            readers = {name: ColumnReader(kind, self.settings) for name, kind in wanted.items()}
            return Assembly(readers, SpareSampler([name for name in optional if name not in wanted], seed), self.first)

        if engine and engine.is_cluster and self.files and self.first.spans:
            assembly = start()
            with suppress(NotShared):
                return self._table(assembly, *read_on_workers(assembly, self.files, self.settings, self.spool, engine))
        assembly = start()
        with self.watch() as digest:
            batches = (batch for file in self._opened() for batch in assembly.batches(file, Span()))
            parts, sha256 = list(self.spool.add_all(batches)), digest()
        return self._table(assembly, parts, sha256)

    def _opened(self) -> Iterator[Opened]:
        yield self.first
        if self.files:
            yield from (file.open(self.settings) for file in self.files.each[1:])

    def _table(self, assembly: Assembly, parts: list[Part], sha256: str) -> Table:
        if not assembly.rows:
            raise Refusal(f"{self.name} has no rows of data.")
        parts = [assembly.completed(part, self.spool) for part in parts] if assembly.needs_completing else parts
        assembly.check_bare_na()
        labels = {self.names[place]: label for place, label in self.first.labels.items()}
        columns = {name: reader.column(labels.get(name)) for name, reader in assembly.readers.items()}
        count = len(self.files.each) if self.files else 1
        files = [f"{count:,} files, in the order of their names."] if count > 1 else []
        reading = Reading(self.name, sha256, (*files, *assembly.notes()), dict(assembly.skipped))
        spare = assembly.spare.finished(self.settings)
        pa.default_memory_pool().release_unused()  # NumPy does the rest of the work, and cannot use Arrow's pool
        return Table(columns, parts, assembly.rows, reading, spare)
