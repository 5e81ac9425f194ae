"""The commented config that `regreport init` writes for a data file."""

import os
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from regreport.config.limits import MAX_LABEL
from regreport.config.quoting import scalar
from regreport.config.schema import DataSettings, Kind
from regreport.data.sources import open_source
from regreport.data.sources.doubts import twins_question
from regreport.data.sources.raw import ColumnRefusal
from regreport.data.spool import Spool
from regreport.data.table import Column, Source, Table, match_name
from regreport.errors import Refusal, suggest

_SAMPLE_ROWS = 5_000
_MOST_LEVELS = 50
_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|key|no|nr|number|code|index|row|obs|case|rownames|unnamed: 0)\.?)|.*[a-z]I[Dd]"
)
_RESPONSE_NAME = re.compile(r"(?i)y|response|outcome|target")
_OUTCOME_WORDS = {"price", "cost", "sales", "revenue", "salary", "wage", "pay", "earnings", "yield", "score", "value"}
_CODE_NAME = re.compile(r"(?i:(.*[\W_])?(id|type)|.*(code|zip|fips|class))|.*[a-z](I[Dd]|Type)")
_CALENDAR_WORDS = {"year", "yr", "month", "mo", "day", "week", "quarter", "hour", "date"}
_CODE_WORDS = {"id", "code", "zip", "zipcode", "postcode", "fips", "class", "subclass", "type"}
_MORE = """
# More that you can add:
# errors: hc3                  # robust standard errors
# gates: {max_vif: 10}         # exit with code 3 when a limit is broken
"""
_COLUMNS = """\
# columns:
#   {response}: {{label: A name for readers, unit: kg}}
"""


@dataclass(frozen=True)
class _Profile:
    """A column, as a sample of its rows shows it."""

    kind: Kind
    rows: int
    present: int
    distinct: int
    whole: bool
    counts_up: bool
    question: str | None  # what a run would ask about it, or refuse it for
    can_name_rows: bool

    @property
    def unique(self) -> bool:
        return self.distinct == self.rows

    def describe(self) -> str:
        levels = f", {self.distinct} levels" if self.kind == "category" and self.distinct <= _MOST_LEVELS else ""
        return self.kind + levels

    def unfit(self) -> str | None:
        if self.distinct < 2:
            return "constant" if self.present else "empty"
        if 2 * self.present < self.rows:
            return "mostly missing"
        if self.question:
            return self.question
        if self.kind == "category" and self.distinct > min(_MOST_LEVELS, max(2, self.present / 2)):
            return "too many levels"
        return "see the key 'time'" if self.kind == "date" else None


def starter_config(data: Path, response: str | None, folder: Path) -> tuple[str, list[str]]:
    """The config to save in `folder`, and why some columns cannot be read. Those that cannot serve are comments."""
    with Spool() as spool:
        source = open_source(DataSettings(path=str(data)), Path.cwd(), spool)
        counts = Counter(filter(None, source.names))
        unread = {name: "several columns have this name" for name, count in counts.items() if count > 1}
        chosen = response and match_name(response, counts)
        if response and not chosen:
            raise Refusal(f"--response: {data.name} has no column '{response}'. {suggest(response, counts)}")
        table, types = _read_what_can_be(source, list(counts), chosen or None, unread, data.name)
        profiles = _profiles(table)
    path = Path(os.path.relpath(data.absolute(), folder.absolute())).as_posix()
    problems = [f"Left out '{name}': {why}" for name, why in unread.items()]
    problems += [
        f"Left out: {each.question}"
        for each in profiles.values()
        if each.question and not (each.unique and each.can_name_rows)
    ]
    problems += [f"Guessed 'type: {kind}' for '{name}'. Check it under columns." for name, kind in types.items()]
    row_id = _likely_id(profiles, chosen or None)
    response = chosen or _likely_response(profiles, row_id, path)
    if not chosen:
        problems.append(f"Guessed that the response is '{response}'. To choose another, use --response.")
    codes = [name for name, each in profiles.items() if _numbered(name, each) == "code" and name != response]
    for name in codes:
        problems.append(f"Guessed that the numbers of '{name}' are codes, and gave it 'type: category'.")
        types[name], profiles[name] = "category", replace(profiles[name], kind="category")
    return _write(path, profiles, response, not chosen, row_id, unread, types), problems


def _read_what_can_be(
    source: Source, names: list[str], response: str | None, unread: dict[str, str], file_name: str
) -> tuple[Table, dict[str, Kind]]:
    """Adds to `unread`. A column in doubt gets its likely type, if it has one, and these types are returned."""
    types: dict[str, Kind] = {}
    while True:
        wanted = {name: types.get(name) for name in names if name not in unread or name == response}
        if len(wanted) < 2:
            raise Refusal("\n".join([f"{file_name} needs at least two usable columns.", *unread.values()]))
        try:
            table = source.read(wanted)
        except ColumnRefusal as refusal:
            # The last column is the likely response, and a model of another would mislead.
            if refusal.column == (response or names[-1]) and refusal.column not in types:
                raise
            unread[refusal.column] = str(refusal)
            types.pop(refusal.column, None)
            continue
        likely = {
            name: kind for name, column in table.columns.items() if column.doubt and (kind := column.doubt.likely)
        }
        if not likely:
            return table, types
        types |= likely


def _profiles(table: Table) -> dict[str, _Profile]:
    """From rows spread over the whole table, since a sorted column may be constant at its head."""
    step = -(-table.rows // _SAMPLE_ROWS)
    sample = pa.Table.from_batches(
        batch[::step] if step > 1 else batch for part in table.parts for batch in part.read()
    )
    profiles = {}
    for name, column in table.columns.items():
        values = sample[name].cast(pa.string() if column.kind == "category" else pa.float64()).drop_null()
        distinct = len(pc.unique(values))
        numbers = values.to_pylist() if column.kind == "number" else []
        whole = bool(numbers) and all(number.is_integer() for number in numbers)
        counts_up = whole and numbers[0] <= 1 and numbers == sorted(numbers) and 0 <= table.rows - numbers[-1] <= step
        profiles[name] = _Profile(
            column.kind,
            len(sample),
            len(values),
            distinct,
            whole,
            counts_up,
            _question(name, column),
            max(len(name), column.longest) <= MAX_LABEL and not column.doubt,
        )
    return profiles


def _question(name: str, column: Column) -> str | None:
    if max(len(name), column.longest) > MAX_LABEL:
        return f"'{name}' has texts longer than {MAX_LABEL} characters, the limit."
    if column.doubt:
        return f"'{name}' {column.doubt.question}"
    return twins_question(name, column.twins) if column.twins else None


def _likely_id(profiles: Mapping[str, _Profile], response: str | None) -> str | None:
    unique = {name: each for name, each in profiles.items() if each.unique and each.can_name_rows and name != response}
    named = (
        name for name, each in unique.items() if _ID_NAME.fullmatch(name) and (each.whole or each.kind != "number")
    )
    texts = (name for name, each in unique.items() if each.kind == "category")
    counters = (name for name in list(profiles)[:1] if name in unique and unique[name].counts_up and len(profiles) > 2)
    return next(iter([*named, *texts, *counters]), None)


def _likely_response(profiles: Mapping[str, _Profile], row_id: str | None, path: str) -> str:
    numbers = [name for name, each in profiles.items() if each.kind == "number" and not each.unfit() and name != row_id]
    if not numbers:
        raise Refusal(f"{Path(path).name} has no column of numbers that could be the response.")
    varied = [name for name in numbers if profiles[name].distinct >= min(10, profiles[name].rows / 2)]
    measured = [name for name in varied if not _words(name) & (_CALENDAR_WORDS | _CODE_WORDS)]
    outcomes = sorted((name for name in measured if _words(name) & _OUTCOME_WORDS), key=lambda name: len(_words(name)))
    return next(iter([*filter(_RESPONSE_NAME.fullmatch, numbers), *outcomes]), (measured or varied or numbers)[-1])


def _words(name: str) -> set[str]:
    """Of sale_price, Sale.Price or SalePrice. The parts of SubClass are words too."""
    return {word.casefold() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)}


def _numbered(name: str, profile: _Profile) -> str | None:
    """Whole numbers that measure nothing: "id" if they name the rows, and "code" if they name kinds."""
    if not profile.whole or _words(name) & {*_CALENDAR_WORDS, "time", "period", "t", "x"}:
        return None
    is_named = bool(_words(name) & _CODE_WORDS or _ID_NAME.fullmatch(name) or re.fullmatch("[A-Z]{1,3}ID", name))
    if profile.unique and profile.rows >= 20 and (is_named or profile.counts_up):
        return "id"
    return "code" if _CODE_NAME.fullmatch(name) and 2 < profile.distinct <= profile.present / 4 else None


def _write(
    path: str,
    profiles: Mapping[str, _Profile],
    response: str,
    is_guess: bool,
    row_id: str | None,
    unread: Mapping[str, str],
    types: Mapping[str, Kind],
) -> str:
    guess = "a guess: the number to explain" if is_guess else ""
    if profiles[response].kind != "number" or profiles[response].distinct < 2:
        raise Refusal(f"--response: '{response}' must hold numbers that vary. Choose another column.")
    lines = ["# Run this with: regreport run THIS_FILE", f"title: {scalar(f'A model of {response}')}"]
    lines.append(_line(f"data: {scalar(path)}", "relative to this file"))
    lines += [_line(f"id: {scalar(row_id)}", "names the rows in tables and plots")] if row_id else []
    lines += [_line(f"response: {scalar(response)}", guess), _line("predictors:", "columns, or terms such as log(x)")]
    room = total = profiles[response].present - 3  # leaves the intercept and two degrees of freedom
    for name, profile in profiles.items():
        if name in (row_id, response):
            continue
        width = profile.distinct - 1 if profile.kind == "category" else 1
        reason = "an identifier" if _numbered(name, profile) == "id" else profile.unfit()
        reason = reason or ("too few rows for more predictors" if width > room else None)
        room -= 0 if reason else width
        note = "; ".join(filter(None, [profile.describe(), reason]))
        lines.append(_line(f"  {'# ' if reason else ''}- {scalar(name)}", note))
    if room == total:
        raise Refusal(f"{Path(path).name} has too few rows, or no column that could predict '{response}'.")
    lines += [_line(f"  # - {scalar(name)}", f"cannot be read: {why}") for name, why in unread.items()]
    lines += [
        _line("goal: explain", "or predict: then the error decides the verdict, not single coefficients"),
        _line("# focus: []", "the predictors that the study is about; the others are controls"),
    ]
    if types:
        lines.append(_line("columns:", "guesses: these could be read in two ways"))
        lines += [f"  {scalar(name)}: {{type: {kind}}}" for name, kind in types.items()]
    more = _MORE if types else _MORE + _COLUMNS.format(response=scalar(response))
    return "\n".join(lines) + "\n" + more


def _line(text: str, comment: str) -> str:
    return f"{text:<29}  # {''.join(each if each.isprintable() else ' ' for each in comment)}" if comment else text
