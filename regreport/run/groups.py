"""`by`: a run for each group, and an overview that compares them."""

import datetime
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import msgspec
import numpy as np

from regreport.analysis.prepare import Loaded, check_exclusions
from regreport.analysis.results import FORMAT
from regreport.archive.baseline import Precedent
from regreport.archive.manifest import GROUPS, Digest, Inputs, sha256
from regreport.archive.outline import Outline
from regreport.config.schema import Gates
from regreport.data.arrange import split
from regreport.data.engine import Engine, silent
from regreport.data.rows import Rows
from regreport.data.spool import Spool
from regreport.data.table import Table
from regreport.design.plan import Plan
from regreport.design.survey import count_exclusions, count_filtered
from regreport.document import Report, RowValues, Verdict
from regreport.errors import Refusal
from regreport.judge.gates import is_within
from regreport.published import plain
from regreport.run import groups_section, groups_summary, methods
from regreport.run.overview import (
    Difference,
    FittedGroup,
    GroupCoefficient,
    GroupConclusion,
    GroupGate,
    Overview,
    RefusedGroup,
    RowCounts,
)
from regreport.run.runs import Run, about, report_of, single_run, title_of
from regreport.stats.distributions import chi_squared_above


def folder_of(group: str) -> str:
    """Only ASCII letters and digits reach the path. The hash keeps alike names apart."""
    readable = re.sub(r"[^a-z0-9]+", "-", group.lower())[:40].strip("-") or "group"
    return f"{GROUPS}/{readable}-{sha256(group.encode())[:8]}"


def grouped_run(
    loaded: Loaded,
    spool: Spool,
    engine: Engine,
    inputs: Inputs,
    precedent_of: Callable[[Inputs, str], Precedent],
    moment: datetime.datetime,
) -> Run:
    plan = loaded.plan
    assert plan.by is not None
    if plan.config.exclude:
        check_exclusions(plan, Rows(loaded.table, engine).run(count_exclusions(plan)))
    inputs = msgspec.structs.replace(inputs, earlier_groups=precedent_of(inputs, "").groups)
    tables = split(loaded.table, plan.by.name, spool)
    names = sorted((name for name in tables if name is not None), key=_in_natural_order)
    runs: dict[str, Run] = {}
    groups: list[FittedGroup | RefusedGroup] = []
    for done, name in enumerate(names):
        engine.progress("Fitting the groups", done, len(names))
        own, table = msgspec.structs.replace(inputs, group=name, earlier_groups=None), tables[name]
        precedent = precedent_of(own, folder_of(name))
        try:
            run = single_run(replace(loaded, table=table), replace(engine, progress=silent), own, precedent, moment)
        except Refusal as refusal:
            if (filtered := Rows(table, engine).run(count_filtered(plan))) < table.rows:
                groups.append(RefusedGroup(name, None, str(refusal), table.rows, filtered))
        else:
            runs[folder_of(name)] = _placed(run, folder_of(name))
            groups.append(_fitted(name, run))
    if not runs:
        causes = (f"For {group.name}: {group.refusal}" for group in groups if isinstance(group, RefusedGroup))
        rule = (
            f"the `window` up to {inputs.as_of} (see --as-of), with any `where`," if plan.config.window else "`where`"
        )
        cause = next(causes, f"It is empty, or {rule} leaves no row.")
        raise Refusal(f"No group of '{plan.by.name}' can be fitted. {cause}")
    return _overview(loaded, inputs, moment, groups, runs, _ungrouped(plan, tables.get(None), engine))


def _ungrouped(plan: Plan, table: Table | None, engine: Engine) -> int:
    """The rows with no group, unless `where` would leave them out in any case."""
    return 0 if table is None else table.rows - Rows(table, engine).run(count_filtered(plan))


def _placed(run: Run, folder: str) -> Run:
    assert run.report.whereabouts is not None
    return replace(run, report=replace(run.report, whereabouts=replace(run.report.whereabouts, group=folder)))


def _fitted(name: str, run: Run) -> FittedGroup:
    data, gates = run.results["data"], msgspec.convert(run.results["gates"], list[GroupGate])
    conclusions = [row for row in run.results["conclusions"] if row["estimate"] is not None]
    are_kept = gates and all(gate.status == "pass" for gate in gates)
    why_sound = "Every gate is kept." if are_kept else "No serious finding is open."
    return FittedGroup(
        name,
        run.digest.verdict,
        folder_of(name),
        run.inputs.run_id,
        rows_read=data["rows_read"],
        rows_filtered=data["dropped"].get("where", 0),
        rows_used=run.digest.rows_used,
        r_squared=run.digest.r_squared,
        loo_rmse=run.digest.error,
        coefficients=msgspec.convert(run.results["model"]["coefficients"], list[GroupCoefficient]),
        conclusions=msgspec.convert(conclusions, list[GroupConclusion]),
        gates=gates,
        reason=msgspec.convert(run.results, Outline).trouble or why_sound,
    )


def _overview(
    loaded: Loaded,
    inputs: Inputs,
    moment: datetime.datetime,
    groups: list[FittedGroup | RefusedGroup],
    runs: dict[str, Run],
    ungrouped: int,
) -> Run:
    config, fitted = loaded.plan.config, [group for group in groups if isinstance(group, FittedGroup)]
    assert config.by is not None
    names, earlier = {group.name for group in groups}, inputs.earlier_groups
    used = sum(group.rows_used for group in fitted)
    unjudged = Overview(
        FORMAT,
        "sound",
        config.by,
        RowCounts(loaded.table.rows, used, ungrouped),
        groups,
        new_groups=[] if earlier is None else sorted(names - set(earlier)),
        gone_groups=sorted(set(earlier or ()) - names),
        unknown_groups=sorted(_asked_about(loaded).union(loaded.unknown_groups) - names),
        differences=list(_differences(fitted, runs)),
    )
    overview = _judged(unjudged, config.gates)
    title, summary = f"{title_of(loaded)}, by {config.by}", groups_summary.summary(overview, config.confidence)
    sections = [*groups_section.describe(overview, config), methods.describe(inputs)]
    pages = [replace(run.report, sections=(), rows=RowValues()) for run in runs.values()]
    report = replace(
        report_of(title, summary, sections, loaded, inputs, moment), enclosed=pages, about=about(loaded, _period(pages))
    )
    return Run(inputs, moment, plain(overview), report, Digest(title, overview.verdict, used), groups=runs)


def _asked_about(loaded: Loaded) -> set[str]:
    """The groups that the rows to predict or to solve name."""
    frames = (own.frame for own in (loaded.new_rows, loaded.readings) if own)
    return {name for frame in frames for name in loaded.plan.groups_named(frame) if name is not None}


def _period(pages: Sequence[Report]) -> str | None:
    periods = Counter(page.about.get("Period") for page in pages)
    ((commonest, groups),) = periods.most_common(1)
    return commonest and commonest + (f", in {groups:,} of {len(pages):,} groups" if len(periods) > 1 else "")


def _in_natural_order(name: str) -> tuple[list[str | int], str]:
    """H2 before H10."""
    parts = re.split(r"([0-9]{1,18})", name.casefold())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], name


def _judged(overview: Overview, gates: Gates) -> Overview:
    """With its verdict, and the reason for it."""
    data, verdicts = overview.data, {group.verdict for group in overview.groups}
    dropped, limit = 1 - data.rows_used / overview.rows_wanted, gates.max_dropped
    loses_rows = data.rows_without_group > 0 and limit is not None and not is_within(dropped, limit, is_ceiling=True)
    lacks_group = None in verdicts or bool(overview.gone_groups)
    is_incomplete = lacks_group or overview.leaves_many_out or overview.unknown_groups
    verdict: Verdict = "review" if "review" in verdicts or is_incomplete else "sound"
    # A group that is gone, or cannot be fitted, cannot meet a gate either.
    if "failed" in verdicts or loses_rows or (lacks_group and gates != Gates()):
        verdict = "failed"
    return replace(overview, verdict=verdict, reason=groups_summary.reason(overview, loses_rows))


def _differences(fitted: list[FittedGroup], runs: dict[str, Run]) -> Iterator[Difference]:
    """Cochran's Q for each slope. A level's coefficient compares only among groups with one reference level."""
    references = [
        {name: levels[0] for name, levels in run.results["recipe"]["levels"].items()} for run in runs.values()
    ]
    unlike = [f"{name}[" for name in references[0] if len({own[name] for own in references}) > 1]
    slopes: dict[str, list[tuple[float | None, float]]] = {}
    for row in (row for group in fitted for row in group.coefficients):
        if row.std_error and row.standardized is not None and not any(prefix in row.name for prefix in unlike):
            slopes.setdefault(row.name, []).append((row.estimate, row.std_error))
    for name, pairs in slopes.items():
        estimates, errors = np.array(pairs, float).T
        pooled = np.average(estimates, weights=errors**-2)
        q = (((estimates - pooled) / errors) ** 2).sum()
        p = chi_squared_above(q, len(pairs) - 1) if len(pairs) > 1 else np.nan
        yield Difference(name, len(pairs), estimates.min(), pooled, estimates.max(), q, p)
