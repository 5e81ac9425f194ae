"""The changes since an earlier run, in words: for the report, and for `regreport diff`."""

import json

import numpy as np

from regreport import cells
from regreport.document import Block, Bullets, Cell, Facts, Heading, Section, Table
from regreport.judge.baseline_rules import Since
from regreport.model.scoring import Score
from regreport.monitor.changes import Changes
from regreport.monitor.drift import BEYOND_CHANCE, LARGE
from regreport.monitor.snapshot import Snapshot
from regreport.wording import count, level, listing, number, percent, sentences, supported

TITLE = "Changes since the last run"
SHOWN_ROWS = 15
LONGEST_VALUE = 120  # characters


def headline(changes: Changes, earlier: Snapshot) -> str:
    causes = {"data": changes.data_changed, "config": changes.config_changed, "software": changes.software_changed}
    changed = listing(f"the {name}" for name, differs in causes.items() if differs)
    if not changed:
        return f"The data, the config and the software are those of the run of {earlier.time[:10]}."
    moved = [shift.name for shift in changes.coefficients if shift.moved]
    drifted = [drift.column for drift in changes.drift if drift.beyond_chance > LARGE] + changes.retyped
    coefficients = f"The coefficient of {listing(moved, 4)} moved." if moved else "No coefficient moved clearly."
    return sentences(
        f"Since the run of {earlier.time[:10]}, {changed} changed.",
        *_edits(changes, 2),
        _error(changes),
        coefficients if changes.same_model else "The model differs, so its coefficients mean something else.",
        f"The values of {listing(drifted, 4)} drifted."
        if drifted
        else "No column drifted."
        if changes.data_changed
        else None,
        f"New: {listing(changes.new_findings, 3)}." if changes.new_findings else None,
    )


def particulars(changes: Changes) -> list[str]:
    levels = [f"{drift.column} ({listing(drift.new_levels)})" for drift in changes.drift if drift.new_levels]
    lists = {
        "Config keys that changed": changes.config_changed,
        "Software that changed": changes.software_changed,
        "New levels": levels,
        "New findings": changes.new_findings,
        "Findings that are gone": changes.gone_findings,
    }
    lines = [f"{title}: {listing(items, 12)}." for title, items in lists.items() if items]
    return [*lines, *_edits(changes, len(changes.edits)), *filter(None, [_error(changes)])]


def _edits(changes: Changes, most: int) -> list[str]:
    def shown(value: object) -> str:
        text = (
            "not set" if value is None or value in ((), {}) else json.dumps(value, ensure_ascii=False).replace('"', "")
        )
        return text if len(text) <= LONGEST_VALUE else f"{text[:LONGEST_VALUE]}…"

    return [f"The key {key} was {shown(old)}, and is {shown(new)}." for key, (old, new) in changes.edits.items()][:most]


def _error(changes: Changes) -> str | None:
    before, after = changes.error_before, changes.error_after
    if not (before and after and np.isfinite(before * after)) or number(before) == number(after):
        return None
    return f"The leave-one-out error went from {number(before)} to {number(after)}."


def tables(changes: Changes) -> list[Table]:
    shifts: list[list[Cell]] = [
        [
            row.name,
            *(cells.supported(value, row.std_error) for value in (row.before, row.after)),
            cells.fixed(row.z, 1, strong=row.moved),
        ]
        for row in changes.coefficients
    ]
    drifts: list[list[Cell]] = [
        [row.column, cells.fixed(row.psi, strong=row.beyond_chance > LARGE), cells.p_value(row.p, BEYOND_CHANCE)]
        for row in changes.drift
    ]
    about = f"Drift, as the population stability index (PSI). It counts above {LARGE}, and only at p < {BEYOND_CHANCE}."
    both = [
        Table(
            "coefficient-shifts",
            "Each coefficient's move, in standard errors of the difference.",
            ["Coefficient", "Then", "Now", "Move"],
            shifts,
            SHOWN_ROWS,
        ),
        Table("drift", about, ["Column", "PSI", "p"], drifts, SHOWN_ROWS),
    ]
    return [table for table in both if table.rows]


def describe(since: Since | None) -> Section:
    if since is None:
        return Section("changes", TITLE, "No earlier run serves as a baseline.")
    changes, earlier = since.changes, since.earlier
    blocks: list[Block] = [Bullets([f"Compared with run {earlier.run_id}.", *particulars(changes)]), *tables(changes)]
    if changes.frozen and not changes.frozen.rows:
        blocks.append("That run's model is not scored, since no row was found that its fit never saw.")
    elif changes.frozen:
        rows = count(changes.frozen.rows, "new row") if changes.frozen_unseen else "today's rows"
        blocks += [Heading(f"The last run's model on {rows}"), _frozen_facts(changes.frozen, earlier)]
        if not changes.frozen_unseen:
            blocks.append("That run did not record its rows. Any that are among today's make its model look better.")
    elif earlier.state.recipe.absorb:
        blocks.append("That run's model is not scored on today's rows: its absorbed effects are not stored.")
    else:
        blocks.append(
            "That run's model cannot be scored on today's rows: this run does not read all its columns, "
            "or it had no estimates."
        )
    return Section("changes", TITLE, headline(changes, earlier), blocks)


def _frozen_facts(score: Score, earlier: Snapshot) -> Facts:
    model = earlier.state.model
    return Facts(
        [
            ("Error", number(score.rmse) + (f", against {number(model.loo_rmse)} expected" if model.loo_rmse else "")),
            ("Bias (actual − predicted)", supported(score.bias, score.rmse / 10)),
            (f"Within its {level(model.confidence)} intervals", percent(score.coverage)),
            ("Extrapolations", percent(score.extrapolated)),
        ]
    )
