"""Stata, SPSS and SAS files, with their variable and value labels."""

import codecs
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyreadstat

from regreport.config.schema import DataSettings, Kind
from regreport.data.arrays import of_texts
from regreport.data.sources.cells import cell_text, of_cells
from regreport.data.sources.labelled_dates import time_conversion
from regreport.data.sources.levels import as_text
from regreport.data.sources.raw import Chunk, Opened, Request, Style
from regreport.data.table import clean_name
from regreport.errors import Refusal

_READERS = {".dta": "dta", ".sav": "sav", ".zsav": "sav", ".por": "por", ".sas7bdat": "sas7bdat", ".xpt": "xport"}
# Where iconv's name is not Python's with hyphens.
_ICONV_NAMES = {"utf-8-sig": "utf-8", "mac-roman": "macintosh"}


def open_labelled(path: Path, name: str, settings: DataSettings) -> Opened:
    kind = _READERS[path.suffix.lower()]
    encoding = {"encoding": _iconv_name(settings.encoding)} if settings.encoding and kind != "por" else {}

    def read(**options: Any) -> Any:
        try:
            return getattr(pyreadstat, f"read_{kind}")(str(path), output_format="dict", **encoding, **options)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
            raise Refusal(f"Cannot read {name}: {error}. Save it again, or set data.encoding.") from None

    about = read(metadataonly=True)[1]
    names = [each or "" for each in about.column_names]

    def columns(request: Request) -> dict[int, pa.Array]:
        # Whether a column is fully labelled shows only in all of its values, so it is read whole.
        values, details = read(usecols=[names[place] for place in request], disable_datetime_conversion=True)
        return {at: _column(values.pop(names[at]), names[at], details, kind, request[at]) for at in request}

    def chunks(request: Request) -> Iterator[Chunk]:
        try:
            chunk = Chunk(columns(request))
        except Refusal:
            chunk = _column_by_column(columns, request)
        yield chunk

    described = {place: label for place, label in enumerate(about.column_labels) if label}
    return Opened(name, [clean_name(each) for each in names], chunks, [], Style(typed=True), labels=described)


def _column_by_column(read: Callable[[Request], dict[int, pa.Array]], request: Request) -> Chunk:
    """One text in the wrong encoding fails a whole read, and its column may not be needed."""
    arrays: dict[int, pa.Array] = {}
    damaged = {}
    for place, kind in request.items():
        try:
            arrays |= read({place: kind})
        except Refusal as refusal:
            damaged[place] = refusal
    return Chunk(arrays, damaged=damaged)


def _column(cells: list[Any], variable: str, details: Any, reader: str, kind: Kind | None) -> pa.Array:
    stored = details.readstat_variable_types[variable]
    convert = time_conversion(reader, details.original_variable_types[variable] or "")
    if convert and stored != "string":
        return convert(np.array(cells, float))
    array = _labelled(of_cells(cells), details.variable_value_labels.get(variable, {}), kind)
    return array.cast(pa.float32()) if stored == "float" and array.type == pa.float64() else array


def _iconv_name(encoding: str) -> str:
    name = codecs.lookup(encoding).name.replace("_", "-")
    return _ICONV_NAMES.get(name, name)


def _labelled(values: pa.Array, labels: Mapping[Any, str], kind: Kind | None) -> pa.Array:
    if not labels or kind in ("number", "date"):
        return values
    codes = set(values.unique().to_pylist()) - {None, ""}
    if kind is None and not codes <= set(labels):
        return values
    # A condition may name a level that no row has. Among numbers, a text is the code of a missing value.
    ordered = sorted(codes | {code for code in labels if isinstance(code, str) == (values.type == pa.string())})
    texts = [clean_name(labels.get(code, "")) or cell_text(code) for code in ordered]
    # Two codes with one label are still two levels.
    repeated = {text for text in texts if texts.count(text) > 1} if len(set(texts)) < len(texts) else set()
    levels = [
        f"{text} ({cell_text(code)})" if text in repeated else text for code, text in zip(ordered, texts, strict=True)
    ]
    places = pc.index_in(as_text(values), value_set=as_text(of_cells(ordered)))
    return pa.DictionaryArray.from_arrays(places, of_texts(levels), ordered=True)
