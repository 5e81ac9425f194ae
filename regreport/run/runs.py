"""One run, computed and with its record, before anything is drawn or written."""

import datetime
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any

import msgspec

from regreport.analysis.conclude import analyse
from regreport.analysis.prepare import Loaded, check_exclusions, prepare
from regreport.archive.baseline import Precedent
from regreport.archive.manifest import ConfigRecord, DataRecord, Digest, Inputs, run_key, run_name, software
from regreport.config.schema import ConfigFile
from regreport.data.engine import Engine
from regreport.diagnostics.per_row import per_row
from regreport.document import Report, Section, Summary, Whereabouts
from regreport.monitor.snapshot import StoredCoefficient
from regreport.render.look import Look
from regreport.run import methods
from regreport.wording import listing, sentences

INDEXED_COEFFICIENTS = 6


@dataclass(frozen=True)
class Run:
    inputs: Inputs
    time: datetime.datetime
    results: dict[str, Any]
    report: Report
    digest: Digest
    repeats: str | None = None
    rows: Callable[[], Iterator[dict[str, Any]]] | None = None
    groups: dict[str, "Run"] = field(default_factory=dict)  # by folder


def record_inputs(file: ConfigFile, loaded: Loaded, look: Look, as_of: datetime.date, data_replaced: bool) -> Inputs:
    reading = loaded.table.reading
    config = ConfigRecord(file.name, file.sha256, file.text, with_defaults(file.config), file.file_name)
    predicted, solved = (own.sha256 if own else None for own in (loaded.new_rows, loaded.readings))
    data = DataRecord(reading.name, reading.sha256, data_replaced, predicted, solved)
    return Inputs(config, data, dict(look.hashes), software(), file.config.seed, as_of)


def with_defaults(value: Any) -> Any:
    if isinstance(value, msgspec.Struct):
        return {own.encode_name: with_defaults(getattr(value, own.name)) for own in msgspec.structs.fields(value)}
    if isinstance(value, dict):
        return {key: with_defaults(item) for key, item in value.items()}
    return [with_defaults(item) for item in value] if isinstance(value, tuple) else msgspec.to_builtins(value)


def timestamp(moment: datetime.datetime) -> str:
    return f"{moment:%Y-%m-%dT%H:%M:%SZ}"


def title_of(loaded: Loaded) -> str:
    return loaded.plan.config.title or f"Regression of {loaded.plan.declared.response.text}"


def about(loaded: Loaded, period: str | None = None) -> dict[str, str]:
    config = loaded.plan.config
    facts = {
        "Data": loaded.table.reading.name,
        "Period": period,
        "Weights": config.weights,
        "Errors clustered by": listing(config.clusters),
        "Owner": config.document.owner,
    }
    return {name: value for name, value in facts.items() if value}


def report_of(
    title: str, summary: Summary, sections: list[Section], loaded: Loaded, inputs: Inputs, moment: datetime.datetime
) -> Report:
    config, time, earlier = loaded.plan.config, timestamp(moment), inputs.snapshot()
    # The index knows only the runs beside it.
    is_listed = config.baseline is None or PurePath(config.baseline).parent.name == inputs.config.name
    baseline = run_key(earlier.time) if earlier and is_listed else ""
    where = Whereabouts(inputs.config.name, run_name(time), baseline=baseline)
    purpose = config.document.purpose
    return Report(title, summary, sections, about(loaded), purpose, inputs.run_id, time, whereabouts=where)


def single_run(loaded: Loaded, engine: Engine, inputs: Inputs, precedent: Precedent, moment: datetime.datetime) -> Run:
    prepared = prepare(loaded, engine)
    if inputs.group is None:
        check_exclusions(prepared.plan, prepared.survey.excluded)
    inputs = inputs.with_baseline(precedent.baseline)
    analysis = analyse(prepared, inputs.origin, inputs.snapshot(), inputs.as_of)
    summary = analysis.summary
    if precedent.repeats:
        same = f"This repeats the run of {precedent.repeats[:10]}: the data, the config and the software are the same."
        summary = replace(summary, changes=sentences(same, summary.changes))
    title = title_of(loaded) + (f": {inputs.group}" if inputs.group is not None else "")
    sections = [*analysis.sections, methods.describe(inputs)]
    report = report_of(title, summary, sections, loaded, inputs, moment)
    report = replace(report, about=about(loaded, analysis.period), rows=analysis.rows)
    return Run(
        inputs,
        moment,
        analysis.results,
        report,
        _digest(title, analysis.results),
        precedent.repeats,
        lambda: per_row(prepared.rows, analysis.study),
    )


def _digest(title: str, results: dict[str, Any]) -> Digest:
    model = results["model"]
    slopes = sorted(
        (row for row in model["coefficients"] if row["standardized"] is not None), key=lambda row: -abs(row["t"] or 0)
    )
    coefficients = msgspec.convert(slopes[:INDEXED_COEFFICIENTS], list[StoredCoefficient])
    return Digest(
        title, results["verdict"], results["data"]["rows_used"], model["r_squared"], model["loo_rmse"], coefficients
    )
