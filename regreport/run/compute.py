"""From a config to a computed run: the path that `run`, `check`, `verify` and `analyze` share."""

import datetime
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import msgspec

from regreport.analysis.prepare import Loaded, as_of_date, check_exclusions, load, prepare
from regreport.archive.baseline import Baselines, Precedent
from regreport.archive.manifest import Inputs, now, read_manifest
from regreport.config.schema import ConfigFile, DataSettings
from regreport.data.engine import Engine, Progress, silent, start_engine
from regreport.data.spool import Spool
from regreport.render.look import Look
from regreport.run.groups import grouped_run
from regreport.run.runs import Run, record_inputs, single_run
from regreport.wording import listing, sentences


def with_data(file: ConfigFile, path: Path) -> ConfigFile:
    """Another file, read with the config's settings. It may be the query's SQLite file, or stand in for it."""
    source, is_database = file.config.source, path.suffix.lower() in (".db", ".sqlite", ".sqlite3")
    keeps_query = source.sql is not None and (is_database or Path(source.path or "").suffix == path.suffix != "")
    settings: DataSettings = msgspec.structs.replace(
        source, path=str(path.absolute()), url_env=None, sql=source.sql if keeps_query else None
    )
    return replace(file, config=msgspec.structs.replace(file.config, data=settings))


def spool_for(file: ConfigFile) -> Spool:
    engine = file.config.engine
    return Spool(file.folder / engine.scratch if engine.scratch else None, on_disk=engine.dask is not None)


def compute(
    file: ConfigFile,
    look: Look,
    spool: Spool,
    *,
    data: object = None,
    as_of: datetime.date | None = None,
    is_kept: bool = False,
    progress: Progress = silent,
) -> Run:
    """`data` is a path or a DataFrame in place of the config's. `is_kept` is whether the run joins its history."""
    moment, baselines = now(), Baselines(file, is_kept, is_trial=data is not None)
    with start_engine(file.config.engine.dask, progress) as engine:
        progress("Reading the data", 0, 1)
        source, frame = (with_data(file, data), None) if isinstance(data, Path) else (file, data)
        loaded = load(source, spool, frame, engine)
        inputs = record_inputs(file, loaded, look, as_of or moment.date(), data is not None)
        return run_loaded(loaded, spool, engine, inputs, baselines.precedent, moment)


def run_loaded(
    loaded: Loaded,
    spool: Spool,
    engine: Engine,
    inputs: Inputs,
    precedent_of: Callable[[Inputs, str], Precedent],
    moment: datetime.datetime,
) -> Run:
    loaded = as_of_date(loaded, inputs.as_of)
    if loaded.plan.by is None:
        return single_run(loaded, engine, inputs, precedent_of(inputs, ""), moment)
    return grouped_run(loaded, spool, engine, inputs, precedent_of, moment)


def check(file: ConfigFile) -> str:
    """Refuse all that can be refused before a fit, or else say what would be fitted."""
    with spool_for(file) as spool, start_engine(None) as engine:
        loaded = as_of_date(load(file, spool), now().date())
        prepared = prepare(loaded, engine)
    check_exclusions(prepared.plan, prepared.survey.excluded)
    if file.config.baseline is not None:
        read_manifest(file.folder / file.config.baseline)
    survey, formula = prepared.survey, prepared.plan.declared
    rows = f"{survey.rows_used:,} of the {survey.rows_read:,} rows of {loaded.table.reading.name} can be used."
    if loaded.plan.by:
        rows += f" Any with no {loaded.plan.by.name} will be left out too."
    return sentences(
        f"It models {formula.response.text} on {listing(formula.texts, 12)}.", rows, *loaded.table.reading.notes
    )
