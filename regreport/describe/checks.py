"""All the checks at a glance."""

from collections.abc import Sequence

from regreport import cells
from regreport.diagnostics.check import FAIL_P, WARN_P, Check
from regreport.diagnostics.checks import Checks
from regreport.document import Cell, Section, Status, Table
from regreport.model.study import Study
from regreport.wording import count, listing, sentences


def describe(checks: Checks, outliers: Check, study: Study) -> Section:
    every = [*checks.by_name.values(), outliers]
    assessed = [check for check in every if check.status != "not assessed"]
    if not assessed:
        return Section("checks", "Checks", f"Nothing can be checked: {every[0].reason}.")
    rows: list[list[Cell]] = [
        [
            check.test.asks,
            Status(check.status),
            check.reason.replace("`", ""),
            check.test.method + (f", lag {check.lag}" if check.lag else ""),
            cells.number(check.statistic),
            cells.p_value(check.p),
            cells.fixed(check.size, 3),
            f"{check.test.warn_size:g} and {check.test.fail_size:g}",
        ]
        for check in assessed
    ]
    caption = (
        f"A check warns at p < {WARN_P} if the departure's size reaches the first limit, "
        f"and fails at p < {FAIL_P} if it "
        "reaches the second. Methods says how each size is measured."
    )
    table = Table(
        "checks", caption, ["Check", "Status", "Why", "Method", "Statistic", "p", "Size", "Size limits"], rows
    )
    return Section("checks", "Checks", _lead(assessed), [table, *_skipped(every, study)])


def _lead(assessed: Sequence[Check]) -> str:
    def clause(status: str, verbs: tuple[str, str]) -> str | None:
        named = [check.test.asks.lower() for check in assessed if check.status == status]
        return f"{len(named)} {verbs[len(named) > 1]} ({listing(named)})" if named else None

    troubles = listing(filter(None, [clause("fail", ("fails", "fail")), clause("warn", ("warns", "warn"))]))
    return f"Of {count(len(assessed), 'check')}, {troubles}." if troubles else f"All {len(assessed)} checks pass."


def _skipped(checks: Sequence[Check], study: Study) -> list[str]:
    methods: dict[str, list[str]] = {}
    for check in checks:
        if check.status == "not assessed":
            methods.setdefault(check.reason.replace("`", ""), []).append(
                check.test.method.replace("Coverage", "coverage")
            )
    note = sentences(
        f"Not assessed: {'; '.join(f'{listing(names)} ({reason})' for reason, names in methods.items())}."
        if methods
        else None,
        f"Normality is tested on a seeded sample of {len(study.sample):,} rows." if study.is_sampled else None,
    )
    return [note] if note else []
