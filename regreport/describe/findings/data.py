"""Findings about the data."""

from regreport.describe import phrases
from regreport.describe.findings.table import Said, words_for
from regreport.diagnostics.quality import OutOfRange
from regreport.judge import rules
from regreport.judge.data_evidence import AbsentLevel, Coded, LeftOut, Losses, LostLevels, Repeats, Spellings
from regreport.measures import Measures
from regreport.wording import count, listing, percent, short


@words_for(rules.MISSING_CODE, "numeric-columns")
def _missing_code(e: Coded, _: Measures) -> Said:
    message = (
        f"{e.found.node.name} is {short(e.found.code, 10)} on {count(e.found.rows, 'row')}, far from its other values. "
        "That looks like a code for a missing value, and it is fitted as a number."
    )
    return message, "If it is one, leave those rows out."


@words_for(rules.OUT_OF_RANGE, "numeric-columns")
def _out_of_range(e: OutOfRange, found: Measures) -> Said:
    low, high = found.study.plan.setting(e.node).range or (None, None)
    if low is not None and high is not None:
        allowed = f"{short(low)} to {short(high)}"
    else:
        allowed = f"at least {short(low or 0)}" if high is None else f"at most {short(high)}"
    examples = listing(f"{phrases.called(found.study, name)} ({short(value)})" for name, value in e.examples)
    message = (
        f"{e.node.name} is outside its declared range ({allowed}) on "
        f"{count(e.rows, 'row')}{', such as' if e.rows > len(e.examples) else ':'} {examples}."
    )
    return message, "Correct those rows, or leave them out with “where”."


@words_for(rules.DUPLICATE_ID)
def _duplicate_id(e: Repeats, _: Measures) -> Said:
    ids = e.found
    message = (
        f"{'At least ' if ids.is_sampled else ''}{count(ids.ids, 'id is', 'ids are')} on more than one "
        f"row{', such as' if ids.ids > len(ids.examples) else ':'} {listing(ids.examples)}."
    )
    action = (
        "Remove any rows that were entered twice. If they are repeated measures, cluster the errors by this column."
    )
    return message, action


@words_for(rules.LEVEL_CASE, "categories")
def _level_case(e: Spellings, _: Measures) -> Said:
    twins = "; ".join(" and ".join(f"'{name}'" for name in same) for same in e.groups[:4])
    message = f"Levels of {e.column} differ only in case or spacing, and are fitted apart: {twins}."
    return message, "If they mean the same, spell them the same."


@words_for(rules.LOST_LEVEL, "categories")
def _lost_level(e: LostLevels, _: Measures) -> Said:
    message = f"{e.column} lost every row of {listing(e.levels)} to missing values or zero weights."
    return message, "The model says nothing about those. Fill in their rows if you can."


@words_for(rules.ABSENT_LEVEL)
def _absent_level(e: AbsentLevel, _: Measures) -> Said:
    return f"A condition names '{e.level}', and no row has that as its {e.column}.", "Check its spelling."


@words_for(rules.MISSING_ROWS)
def _missing_rows(e: Losses, found: Measures) -> Said:
    way_out = "" if e.worst_column in found.study.response.node.columns() else ", or leave that column out"
    message = f"Missing values remove {percent(e.share)} of the rows, most of all in {e.worst_column}."
    action = f"Make sure that the lost rows are like the others{way_out}."
    return message, f"{action} If a blank means that there is none, say so:" if e.offer else action


@words_for(rules.LEFT_OUT)
def _left_out(e: LeftOut, _: Measures) -> Said:
    return f"{e.column} is not a predictor, because {e.why}.", "Name it under “ignore” to confirm this."
