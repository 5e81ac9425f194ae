"""The overview of a run with `by`, in words, tables and figures."""

from typing import Any

import numpy as np

from regreport import cells
from regreport.document import (
    Axis,
    Block,
    Cell,
    Figure,
    Intervals,
    Link,
    Panel,
    Section,
    Status,
    Summary,
    Table,
)
from regreport.render.formats import FORMATS
from regreport.wording import count, level, listing, sentences

PLOTTED_COEFFICIENTS = 6
PLOTTED_GROUPS = 60
DIFFERS_P = 0.01


def summary(results: dict[str, Any], loses_rows: bool) -> Summary:
    entries, data = results["groups"], results["data"]
    troubles = {"failed": "A gate is broken for", "review": "Review is needed for", None: "No model can be fitted for"}
    named = {words: [entry["name"] for entry in entries if entry["verdict"] == key] for key, words in troubles.items()}
    named |= {"Gone since the last run:": results["gone_groups"], "New since the last run:": results["new_groups"]}
    reason = sentences(
        "No finding changes a conclusion in any group." if results["verdict"] == "sound" else None,
        *(f"{words} {listing(names)}." for words, names in named.items() if names),
        _ungrouped(results),
        "With those, too many rows are dropped (max_dropped)." if loses_rows else None,
    )
    figures = [
        ("groups fitted", f"{sum(bool(entry['verdict']) for entry in entries):,} of {len(entries):,}"),
        ("rows used", f"{data['rows_used']:,} of {data['rows_read']:,}"),
    ]
    lead = _lead(results["differences"])
    return Summary(results["verdict"], reason, figures, [lead])


def describe(results: dict[str, Any], confidence: float) -> list[Section]:
    by, entries, differences = results["by"], results["groups"], results["differences"]
    return [
        Section("groups", "The groups", f"Each value of {by} has a report of its own.", [_groups_table(entries)]),
        Section(
            "coefficients", "Coefficients compared", _lead(differences), _compared(differences, entries, confidence)
        ),
    ]


def _ungrouped(results: dict[str, Any]) -> str | None:
    rows = results["data"]["rows_without_group"]
    return f"{count(rows, 'row has', 'rows have')} no {results['by']}, and so no group." if rows else None


def _lead(differences: list[dict[str, Any]]) -> str:
    if differing := [row["name"] for row in differences if row["p"] < DIFFERS_P]:
        return f"The groups differ in the coefficient of {listing(differing)}."
    return "No coefficient differs clearly between the groups."


def _groups_table(entries: list[dict[str, Any]]) -> Table:
    def line(entry: dict[str, Any]) -> list[Cell]:
        r_squared, error = (np.nan if entry.get(key) is None else entry[key] for key in ("r_squared", "loo_rmse"))
        name = (
            Link(entry["name"], f"{entry['folder']}/{FORMATS['html'].file_name}") if entry["verdict"] else entry["name"]
        )
        facts = [cells.whole(entry.get("rows_used", 0)), cells.r_squared(r_squared), cells.number(error)]
        return [name, Status(entry["verdict"] or "not assessed"), *facts, *[entry.get("refusal", "")] * has_refusals]

    has_refusals = any("refusal" in entry for entry in entries)
    heads = ["Group", "Verdict", "Rows", "R²", "Error", *["Why not"] * has_refusals]
    return Table(
        "groups", "Each group's verdict, fit and leave-one-out error.", heads, [line(entry) for entry in entries]
    )


def _compared(differences: list[dict[str, Any]], entries: list[dict[str, Any]], confidence: float) -> list[Block]:
    ranked = sorted(differences, key=lambda row: -row["q"])
    shown = [entry for entry in entries if entry["verdict"]][:PLOTTED_GROUPS]

    def panel(name: str) -> Panel:
        rows: list[dict[str, Any]] = [
            next((row for row in entry["coefficients"] if row["name"] == name), {}) for entry in shown
        ]
        ends = np.array([[row.get(key) for key in ("estimate", "lower", "upper")] for row in rows], float)
        return Panel(name, Axis("Coefficient"), Axis(names=[entry["name"] for entry in shown]), [Intervals(*ends.T)])

    rows: list[list[Cell]] = [
        [
            row["name"],
            cells.whole(row["groups"]),
            *(cells.number(row[key]) for key in ("lowest", "pooled", "highest")),
            cells.p_value(row["p"], DIFFERS_P),
        ]
        for row in ranked
    ]
    heads = ["Coefficient", "Groups", "Lowest", "Pooled", "Highest", "p"]
    table = Table("differences", "Cochran's Q test that a coefficient is the same in every group.", heads, rows, 40)
    first = f" The first {PLOTTED_GROUPS} groups are shown." if len(entries) > PLOTTED_GROUPS else ""
    caption = f"The coefficients that vary most, by group, with {level(confidence)} intervals.{first}"
    return [table, Figure(caption, [panel(row["name"]) for row in ranked[:PLOTTED_COEFFICIENTS]])] if ranked else []
