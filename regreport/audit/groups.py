"""`by`: a run for each group, and an overview that compares them."""

import datetime
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from regreport.analysis.prepare import Loaded, check_exclusions
from regreport.analysis.results import FORMAT
from regreport.audit import groups_section, methods
from regreport.audit.manifest import Digest, Inputs, sha256
from regreport.audit.runs import Precedent, Run, about, single_run, timestamp, title_of
from regreport.data.arrange import split
from regreport.data.engine import Engine
from regreport.data.rows import Rows
from regreport.data.spool import Spool
from regreport.data.table import Table
from regreport.design.plan import Plan
from regreport.design.survey import count_exclusions, count_filtered
from regreport.document import Report, Verdict
from regreport.errors import Refusal
from regreport.judge.gates import is_within
from regreport.published import plain
from regreport.stats.distributions import chi_squared_above


def folder_of(group: str) -> str:
    """Only ASCII letters and digits reach the path. The hash keeps alike names apart."""
    return f"groups/{re.sub(r'[^a-z0-9]+', '-', group.lower())[:40].strip('-') or 'group'}-{sha256(group.encode())[:8]}"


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
    names = sorted(
        (name for name in tables if name is not None),
        key=lambda name: (len(name) if name.isdecimal() else 99, name.casefold(), name),
    )
    runs, entries = {}, []
    for done, name in enumerate(names):
        engine.progress("Fitting the groups", done, len(names))
        own = msgspec.structs.replace(inputs, group=name, earlier_groups=None)
        precedent = precedent_of(own, folder_of(name))
        try:
            run = runs[folder_of(name)] = single_run(
                replace(loaded, table=tables[name]), replace(engine, progress=lambda *_: None), own, precedent, moment
            )
            entries.append(_entry(name, run))
        except Refusal as refusal:
            rows, filtered = tables[name].rows, Rows(tables[name], engine).run(count_filtered(plan))
            if filtered < rows:
                facts = {"refusal": str(refusal), "rows_read": rows, "rows_filtered": filtered}
                entries.append({"name": name, "verdict": None, **facts})
    if not runs:
        raise Refusal(
            f"No group of '{plan.by.name}' can be fitted. "
            + (
                f"For {entries[0]['name']}: {entries[0]['refusal']}"
                if entries
                else "It is empty, or `where` leaves no row."
            )
        )
    return _overview(loaded, inputs, moment, entries, runs, _ungrouped(plan, tables.get(None), engine))


def _ungrouped(plan: Plan, table: Table | None, engine: Engine) -> int:
    """The rows with no group, unless `where` would leave them out in any case."""
    return 0 if table is None else table.rows - Rows(table, engine).run(count_filtered(plan))


def _entry(name: str, run: Run) -> dict[str, Any]:
    data, model = run.results["data"], run.results["model"]
    facts = {
        "rows_read": data["rows_read"],
        "rows_filtered": data["dropped"].get("where", 0),
        "rows_used": data["rows_used"],
        **{key: model[key] for key in ("r_squared", "loo_rmse", "coefficients")},
    }
    return {
        "name": name,
        "verdict": run.results["verdict"],
        "folder": folder_of(name),
        "run_id": run.inputs.run_id,
        **facts,
    }


def _overview(
    loaded: Loaded,
    inputs: Inputs,
    moment: datetime.datetime,
    entries: list[dict[str, Any]],
    runs: dict[str, Run],
    ungrouped: int,
) -> Run:
    config, used = loaded.plan.config, sum(entry.get("rows_used", 0) for entry in entries)
    names, earlier = [entry["name"] for entry in entries], inputs.earlier_groups
    gone = sorted(set(earlier or ()) - set(names))
    wanted = ungrouped + sum(entry["rows_read"] - entry["rows_filtered"] for entry in entries)
    limit, verdicts = config.gates.max_dropped, {entry["verdict"] for entry in entries}
    loses_rows = ungrouped > 0 and limit is not None and not is_within(1 - used / wanted, limit, is_ceiling=True)
    # A group that is gone, or cannot be fitted, cannot meet a gate either.
    lacks_group = None in verdicts or bool(gone)
    is_failed = "failed" in verdicts or loses_rows or (lacks_group and config.gates != type(config.gates)())
    verdict: Verdict = "failed" if is_failed else "review" if "review" in verdicts or lacks_group else "sound"
    results = {
        "format": FORMAT,
        "verdict": verdict,
        "by": config.by,
        "data": {"rows_read": loaded.table.rows, "rows_used": used, "rows_without_group": ungrouped},
        "groups": entries,
        "new_groups": [] if earlier is None else sorted(set(names) - set(earlier)),
        "gone_groups": gone,
        "differences": list(_differences(entries, runs)),
    }
    title, summary = f"{title_of(loaded)}, by {config.by}", groups_section.summary(results, loses_rows)
    sections = [*groups_section.describe(results, config.confidence), methods.describe(inputs)]
    report = Report(title, summary, sections, about(loaded), config.document.purpose, inputs.run_id, timestamp(moment))
    return Run(inputs, moment, plain(results), report, Digest(title, verdict, used), groups=runs)


def _differences(entries: list[dict[str, Any]], runs: dict[str, Run]) -> Iterator[dict[str, Any]]:
    """Cochran's Q for each slope. A level's coefficient compares only among groups with one reference level."""
    references = [
        {name: levels[0] for name, levels in run.results["recipe"]["levels"].items()} for run in runs.values()
    ]
    unlike = [f"{name}[" for name in references[0] if len({own[name] for own in references}) > 1]
    rows: dict[str, list[tuple[float, float]]] = {}
    for row in (row for entry in entries for row in entry.get("coefficients", ())):
        if row["std_error"] and row["standardized"] is not None and not any(prefix in row["name"] for prefix in unlike):
            rows.setdefault(row["name"], []).append((row["estimate"], row["std_error"]))
    for name, pairs in rows.items():
        estimates, errors = np.transpose(pairs)
        pooled = np.average(estimates, weights=errors**-2)
        q = (((estimates - pooled) / errors) ** 2).sum()
        p = chi_squared_above(q, len(pairs) - 1) if len(pairs) > 1 else np.nan
        yield {
            "name": name,
            "groups": len(pairs),
            "lowest": estimates.min(),
            "pooled": pooled,
            "highest": estimates.max(),
            "q": q,
            "p": p,
        }
