"""Rules that span several keys. A value that was already found wrong is None here."""

import codecs
import re
from collections.abc import Iterator, Sequence

from regreport.config.limits import MAX_EQUATIONS
from regreport.config.schema import (
    PLACEHOLDER_REASON,
    WINDOW,
    Acceptance,
    Config,
    DataSettings,
    DependentErrors,
    Errors,
    Exclusion,
)
from regreport.config.syntax import Mistake

_FILE_KEYS = ("sheet", "header_row", "delimiter", "encoding")


def broken_rules(config: Config) -> Iterator[Mistake]:
    if isinstance(config.data, DataSettings):
        yield from _data_rules(config.data)
    if config.predictors == ():
        yield Mistake(("predictors",), "list at least one term, or write 'all'.")
    yield from _error_rules(config.errors, config, "errors")
    if config.gates and config.gates.max_age_days is not None and config.time is None:
        yield Mistake(("gates", "max_age_days"), "this needs the rows' dates. Name their column with 'time'.")
    equations = sum(len(claim) if isinstance(claim, tuple) else 1 for claim in config.hypotheses or ())
    if equations > MAX_EQUATIONS:
        yield Mistake(("hypotheses",), f"these are {equations:,} equations, and the limit is {MAX_EQUATIONS:,}.")
    yield from _reason_rules("exclude", config.exclude, "say why the row is left out")
    yield from _reason_rules("accept", config.accept, "say why the finding is acceptable")
    for name, model in (config.models or {}).items():
        if (
            model
            and not model.predictors
            and (model.response, model.weights, model.errors, model.absorb) == (None,) * 4
        ):
            yield Mistake(("models", name), "give it 'predictors', a 'response', 'weights', 'errors' or 'absorb'.")
        yield from _error_rules(model.errors if model else None, config, "models", name, "errors")
    yield from _column_rules(config)
    yield from _row_rules(config)
    yield from _absorb_rules(config)


def _absorb_rules(config: Config) -> Iterator[Mistake]:
    absorbs = config.absorb or any(model and model.absorb for model in (config.models or {}).values())
    if absorbs and config.intercept is False:
        yield Mistake(("intercept",), "the effects of 'absorb' include an intercept. Remove this.")
    for key, clashes in (("predict", config.absorb), ("solve", config.absorb), ("holdout", absorbs)):
        if clashes and getattr(config, key):
            yield Mistake(
                (key,),
                "a model with 'absorb' does not predict other rows, since its effects have no standard errors. "
                "Remove this, or list the factors as predictors.",
            )


def _error_rules(errors: Errors | None, config: Config, *path: str) -> Iterator[Mistake]:
    if isinstance(errors, DependentErrors):
        if (errors.cluster is None) == (errors.hac is None):
            yield Mistake(path, "give exactly one of 'cluster' and 'hac'.")
        elif errors.hac is not None and config.time is None:
            yield Mistake((*path, "hac"), "this needs the rows' order. Name its column with 'time'.")


def _row_rules(config: Config) -> Iterator[Mistake]:
    for key in ("panel", "window"):
        if getattr(config, key) is not None and config.time is None:
            yield Mistake((key,), "this needs the rows' order. Name its column with 'time'.")
    if config.window is not None and not re.fullmatch(WINDOW, config.window.strip()):
        yield Mistake(("window",), "expected a number of days, weeks, months, quarters or years, such as '36 months'.")
    if (share := config.holdout_share) is not None and not 0 < share < 1:
        yield Mistake(("holdout",), "a share lies between 0 and 1, such as 0.2.")
    for key in ("exclude", "accept"):
        for at, decision in enumerate(getattr(config, key) or ()):
            if decision and decision.group is not None and config.by is None:
                yield Mistake((key, at, "group"), "this names a group of 'by', which is not set.")


def _reason_rules(key: str, decisions: Sequence[Exclusion | Acceptance] | None, request: str) -> Iterator[Mistake]:
    for at, decision in enumerate(decisions or ()):
        if decision is None or decision.reason is None:
            continue
        words = " ".join(re.findall(r"\w+", decision.reason.casefold()))
        if not words:
            yield Mistake((key, at, "reason"), f"{request}.")
        elif words == PLACEHOLDER_REASON.casefold():
            yield Mistake((key, at, "reason"), f"{request}, in place of '{PLACEHOLDER_REASON}'.")


def _column_rules(config: Config) -> Iterator[Mistake]:
    for name, column in (config.columns or {}).items():
        if column is None:
            continue
        low, high = column.range or (None, None)
        if low is not None and high is not None and low > high:
            yield Mistake(("columns", name, "range"), "write the lowest value first.")
        if column.reference is not None and column.type in ("number", "date"):
            yield Mistake(("columns", name, "reference"), f"only a category has levels, and this is a {column.type}.")
        if column.range is not None and column.type == "category":
            yield Mistake(("columns", name, "range"), "a category has no range.")


def _data_rules(data: DataSettings) -> Iterator[Mistake]:
    if data.sql is not None:
        if (data.path is None) == (data.url_env is None):
            yield Mistake(("data", "sql"), "give one database: 'url_env', or the 'path' of an SQLite file.")
        for key in _FILE_KEYS:
            if getattr(data, key) is not None:
                yield Mistake(("data", key), "this is for a file, and does not go with 'sql'.")
    elif data.url_env is not None:
        yield Mistake(("data", "url_env"), "this needs a query in 'sql'.")
    if data.url_env is not None and not re.fullmatch(r"[A-Za-z_]\w*", data.url_env):
        # The value is not shown: it may be the URL itself, password and all.
        yield Mistake(("data", "url_env"), "give the name of the environment variable that holds the URL.")
    if data.delimiter is not None and not re.fullmatch(r"tab|\\t|[\t -!#-/:-@\[-`{-~]", data.delimiter):
        yield Mistake(("data", "delimiter"), 'expected one punctuation mark in quotes, such as ";", or " ", or tab.')
    if data.encoding is not None and not _is_text_encoding(data.encoding):
        yield Mistake(("data", "encoding"), f"{data.encoding!r} is not an encoding. Try utf-8, utf-16 or cp1252.")


def _is_text_encoding(name: str) -> bool:
    try:
        return isinstance("a".encode(codecs.lookup(name).name), bytes)
    except (LookupError, ValueError):
        return False
