"""`regreport diff`: two runs compared from their files, as plain text."""

from collections.abc import Iterator
from pathlib import Path

from regreport.archive.manifest import RESULTS, read_group_manifests, read_json, read_manifest, read_snapshot
from regreport.describe import changes as changes_section
from regreport.describe.findings import worded
from regreport.document import Table
from regreport.judge.baseline_rules import BASELINE_RULES, Since
from regreport.judge.rule import apply
from regreport.monitor.changes import compare
from regreport.wording import number, percent


def diff(first: Path, second: Path) -> Iterator[str]:
    earlier, later = _groups(first), _groups(second)
    if not earlier and not later:
        yield from _one_model(first, second)
    for name in earlier | later:
        yield f"== {name} =="
        if name in earlier and name in later:
            yield from _one_model(earlier[name], later[name])
        else:
            yield f"Only in {first if name in earlier else second}."


def _groups(folder: Path) -> dict[str, Path]:
    manifests = read_group_manifests(folder, read_manifest(folder))
    return {str(manifest.inputs.group): folder / within for within, manifest in manifests.items()}


def _one_model(first: Path, second: Path) -> Iterator[str]:
    earlier, later = read_snapshot(first), read_snapshot(second)
    changes = compare(earlier, later.origin, later.state)
    before, after = (read_manifest(folder).digest for folder in (first, second))
    yield changes_section.headline(changes, earlier)
    yield f"Verdict: {before.verdict}, now {after.verdict}. Rows: {before.rows_used:,}, now {after.rows_used:,}."
    if before.error is not None and after.error is not None:
        yield f"Leave-one-out error: {number(before.error)}, now {number(after.error)}."
    yield from changes_section.particulars(changes)
    yield from (worded(finding).message for finding in apply(BASELINE_RULES, Since(changes, earlier)))
    recorded = read_json(second, RESULTS, dict)["changes"]
    if (
        recorded
        and recorded["baseline"] == earlier.run_id
        and (score := recorded["frozen"])
        and score["coverage"] is not None
    ):
        yield (
            f"The first model on the second run's rows: error {number(score['rmse'])}, bias {number(score['bias'])}, "
            f"coverage {percent(score['coverage'])}, extrapolations {percent(score['extrapolated'])}."
        )
    for table in changes_section.tables(changes):
        yield from ("", table.caption, *_aligned(table))


def _aligned(table: Table) -> Iterator[str]:
    rows = [list(table.heads), *([getattr(cell, "text", str(cell)) for cell in row] for row in table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *values in rows:
        yield "  ".join(
            [name.ljust(widths[0]), *(value.rjust(width) for value, width in zip(values, widths[1:], strict=True))]
        )
