"""The terms that BIC keeps, and how stable that choice is."""

import numpy as np

from regreport import cells
from regreport.advice.selection import Selection
from regreport.document import Cell, Section, Table
from regreport.model.study import Study
from regreport.wording import listing, sentences

TITLE = "Selection"
SHOWN_ROWS = 25


def describe(result: Selection | None, study: Study) -> Section:
    if result is None:
        return Section("selection", TITLE, f"Not assessed: {study.fit.obstacle or 'there is only one term'}.")
    dropped = [choice.term for choice in result.terms if not choice.selected]
    stable = f" in all {result.resamples} resamples" if result.distinct_models == 1 else ""
    if not dropped and not any(choice.frequency < 0.8 for choice in result.terms):
        least = (
            f"Each is chosen in at least {min(choice.frequency for choice in result.terms):.0%} of "
            f"{result.resamples} resamples."
        )
        return Section(
            "selection",
            TITLE,
            sentences(f"Every term earns its place by BIC{stable}.", least if result.distinct_models > 1 else None),
        )
    lead = f"BIC would drop {listing(dropped)}." if dropped else "Every term earns its place by BIC."
    lead = "No term earns its place by BIC." if len(dropped) == len(result.terms) else lead
    varied = (
        f"The choice varies: {result.resamples} resamples give {result.distinct_models} different models."
        if result.distinct_models > 1
        else None
    )
    rows: list[list[Cell]] = [
        [
            choice.term,
            "always kept" if choice.protected else "kept" if choice.selected else "dropped",
            cells.percent(choice.frequency),
        ]
        for choice in sorted(result.terms, key=lambda choice: (not choice.selected, -np.nan_to_num(choice.frequency)))
    ]
    caption = (
        f"The choice by {result.method}, and how often a seeded resample makes it. "
        "P-values computed after such a choice are optimistic."
    )
    if overruled := [choice.term for choice in result.terms if not choice.selected and choice.frequency > 0.5]:
        caption += f" Most resamples keep {listing(overruled)}, so other subsets fit about as well."
    table = Table("selection", caption, ["Term", "Choice", "Chosen in resamples"], rows, SHOWN_ROWS)
    return Section("selection", TITLE, sentences(lead, varied), [table])
