"""Tables saved as folders: columns that stand in the folders' names, as in year=2024/, and tables with a log."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from regreport.data.arrays import of_numpy
from regreport.data.sources.cells import of_cells
from regreport.data.sources.raw import Chunk, Opened, Request
from regreport.data.table import clean_name, match_name
from regreport.errors import Refusal

Partition = Mapping[str, str | int | None]
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
_LOGS = {"_delta_log": "a Delta", ".hoodie": "a Hudi", "metadata/*.metadata.json": "an Iceberg"}


def refuse_logged_tables(paths: Iterable[Path]) -> None:
    """Their folders keep the files that updates have replaced."""
    for folder in sorted({parent for path in paths for parent in path.absolute().parents}):
        for log, kind in _LOGS.items():
            if next(folder.glob(log), None):
                raise Refusal(
                    f"data: {folder.name} is {kind} table. Its files also hold replaced and deleted rows, and only "
                    "its log says which. Export the live rows to Parquet, or pass them to analyze as a DataFrame."
                )


def partitions_of(paths: Iterable[Path]) -> list[Partition]:
    """The keys and values in the folders of each relative path. A key has whole numbers if all its values are such."""
    texts = [dict(_keys(path)) for path in paths]
    worded = {
        key for keys in texts for key, text in keys.items() if text and not re.fullmatch(r"0|-?[1-9]\d{0,17}", text)
    }
    return [{key: int(text) if text and key not in worded else text for key, text in keys.items()} for keys in texts]


def _keys(path: Path) -> Iterator[tuple[str, str | None]]:
    for folder in path.parent.parts:
        key, equals, value = folder.partition("=")
        if key and equals:
            yield clean_name(unquote(key)), None if value in ("", _NO_VALUE) else unquote(value)


def with_partition(file: Opened, partition: Partition) -> Opened:
    """The file with a column for each key that it does not hold itself."""
    added = {key: value for key, value in partition.items() if not match_name(key, file.names)}
    if not added:
        return file
    values = {place: of_cells([value]) for place, value in enumerate(added.values(), len(file.names))}

    def chunks(request: Request) -> Iterator[Chunk]:
        own = {place: kind for place, kind in request.items() if place not in values}
        for chunk in file.chunks(own or {0: None}):
            each_row = of_numpy(np.zeros(len(next(iter(chunk.columns.values()))), np.int32))
            repeated = {place: value.take(each_row) for place, value in values.items() if place in request}
            yield replace(chunk, columns={**chunk.columns, **repeated})

    return replace(file, names=[*file.names, *added], chunks=chunks)
