"""Signs that the data are not what the analyst takes them for."""

from collections.abc import Iterator

import numpy as np

from regreport.config.write import to_yaml
from regreport.data.frame import Frame, is_missing, keys_of
from regreport.data.scan import by_key, chosen, each, together, total
from regreport.design.evaluate import numbers, values
from regreport.design.syntax import Node, quoted
from regreport.document import Finding, Severity
from regreport.model.study import Study
from regreport.stats.arrays import Floats, Hashes, Ints
from regreport.stats.hashing import lottery
from regreport.wording import count, listing, percent, short

MISSING_CODES = frozenset(sign * (10.0**digits - 1) for sign in (1, -1) for digits in range(1, 10)) - {9}
MOST_IDS = 2_000_000  # past this, a share of the ids is checked, so that memory stays bounded
MOST_CODED_ROWS = 100
MANY_MISSING = 0.1
SERIOUS_MISSING = 1 / 3


async def findings(study: Study) -> list[Finding]:
    numeric = [node for node in study.survey.spreads if node.is_variable]
    codes, ranges, ids = await together(
        each(_missing_code(study, node, code) for node in numeric for code in _likely_codes(study, node)),
        each(_out_of_range(study, node) for node in numeric if study.plan.setting(node).range),
        _duplicate_ids(study),
    )
    return [*filter(None, [*codes, *ranges, ids]), *_levels(study), *_losses(study)]


def _likely_codes(study: Study, node: Node) -> list[float]:
    """An extreme value such as −999, further from the rest than they are from each other."""
    spread = study.spread(node)
    codes = sorted({spread.low, spread.high} & MISSING_CODES)
    if not codes or study.plan.kind(node) == "date":
        return []
    column = numbers(node, study.sample)
    rest = column[~np.isin(column, list(MISSING_CODES))]
    if not len(rest) or not np.ptp(rest):
        return []
    return [
        code
        for code in codes
        if max(rest.min() - code, code - rest.max()) > np.ptp(rest) or (code < -9 and rest.min() >= 0)
    ]


async def _missing_code(study: Study, node: Node, code: float) -> Finding:
    def coded(frame: Frame) -> Ints:
        return np.flatnonzero(numbers(node, frame) == code)

    (rows,), first = await together(
        total(lambda frame: (len(coded(frame)),)), chosen(lambda frame: coded(frame)[:MOST_CODED_ROWS])
    )
    message = (
        f"{node.name} is {short(code, 10)} on {count(rows, 'row')}, far from its other values. "
        "That looks like a code for a missing value, and it is fitted as a number."
    )
    earlier = f"({study.config.where}) and " if study.plan.where and not study.plan.where.node.is_variable else ""
    yaml = to_yaml({"where": f"{earlier}{quoted(node.name)} != {code:.0f}"})
    own = tuple((symptom, name) for name in study.row_names(first) for symptom in ("outlier", "influence"))
    return Finding(
        "missing_code",
        "serious",
        node.name,
        message,
        "If it is one, leave those rows out.",
        yaml,
        weight=10,
        explains=own,
        may_explain=("outlier", "influence", "transform", "nonlinearity", "non_normality", "heteroskedasticity"),
    )


async def _out_of_range(study: Study, node: Node) -> Finding | None:
    low, high = study.plan.setting(node).range or (None, None)
    least, most = -np.inf if low is None else low, np.inf if high is None else high
    if least <= study.spread(node).low and study.spread(node).high <= most:
        return None

    def outside(frame: Frame) -> Ints:
        return np.flatnonzero((numbers(node, frame) < least) | (numbers(node, frame) > most))

    (rows,), first = await together(
        total(lambda frame: (len(outside(frame)),)), chosen(lambda frame: outside(frame)[:3])
    )
    examples = listing(
        f"{study.called(name)} ({short(value)})"
        for name, value in zip(study.row_names(first), numbers(node, first), strict=True)
    )
    allowed = (
        f"{short(least)} to {short(most)}"
        if np.isfinite(most - least)
        else f"at least {short(least)}"
        if high is None
        else f"at most {short(most)}"
    )
    message = (
        f"{node.name} is outside its declared range ({allowed}) on "
        f"{count(rows, 'row')}{', such as' if rows > 3 else ':'} {examples}."
    )
    return Finding(
        "out_of_range", "caution", node.name, message, "Correct those rows, or leave them out with `where`.", weight=9
    )


async def _duplicate_ids(study: Study) -> Finding | None:
    node, names, share = study.plan.id, study.row_names, MOST_IDS / study.fit.n
    if node is None:
        return None

    def keyed(frame: Frame) -> tuple[Hashes, Floats]:
        column = values(node, frame)
        keys = keys_of(column)
        keys = keys[~is_missing(column) & (lottery(keys, 0) < share)]
        return keys, np.ones(len(keys))

    keys, totals = await by_key(keyed)
    if not (repeated := int((totals > 1).sum())):
        return None
    shown = keys[totals > 1][:3]

    def one_of_each(frame: Frame) -> Ints:
        own = keys_of(values(node, frame))
        return np.array(sorted(place for key in shown for place in np.flatnonzero(own == key)[:1]), np.int64)

    examples = listing(names(await chosen(one_of_each)))
    message = (
        f"{'At least ' * (share < 1)}{count(repeated, 'id is', 'ids are')} on more than one "
        f"row{', such as' if repeated > 3 else ':'} {examples}."
    )
    severity: Severity = "note" if study.plan.cluster or study.plan.time else "caution"
    action = (
        "Remove any rows that were entered twice. If they are repeated measures, cluster the errors by this column."
    )
    return Finding("duplicate_id", severity, node.name, message, action, weight=4)


def _levels(study: Study) -> Iterator[Finding]:
    for name, counts in study.survey.counts.items():
        spellings: dict[str, list[str]] = {}
        for level in counts:
            spellings.setdefault(" ".join(level.casefold().split()), []).append(f"'{level}'")
        if twins := [" and ".join(same) for same in spellings.values() if len(same) > 1]:
            message = f"Levels of {name} differ only in case or spacing, and are fitted apart: {'; '.join(twins[:4])}."
            yield Finding(
                "level_case", "caution", name, message, "If they mean the same, spell them the same.", weight=9
            )
        if lost := study.survey.lost_levels[name]:
            message = f"{name} lost every row of {listing(lost)} to missing values or zero weights."
            yield Finding(
                "lost_level",
                "caution",
                name,
                message,
                "The model says nothing about those. Fill in their rows if you can.",
                weight=3,
            )
    for name, level in study.survey.absent_levels:
        message = f"A condition names '{level}', and no row has that as its {name}."
        yield Finding(
            "absent_level", "note" if study.plan.by else "caution", name, message, "Check its spelling.", weight=9
        )


def _losses(study: Study) -> Iterator[Finding]:
    survey = study.survey
    missing = survey.dropped.get("missing", 0)
    if (share := missing / (survey.rows_used + missing)) > MANY_MISSING:
        worst = max(survey.missing, key=survey.missing.__getitem__)
        message = f"Missing values remove {percent(share)} of the rows, most of all in {worst}."
        way_out = "" if worst in study.response.node.columns() else ", or leave that column out"
        action = f"Make sure that the lost rows are like the others{way_out}."
        yield Finding(
            "missing_rows", "serious" if share > SERIOUS_MISSING else "caution", worst, message, action, weight=4
        )
    for name, why in study.plan.left_out.items():
        yield Finding(
            "left_out",
            "note",
            name,
            f"{name} is not a predictor, because {why}.",
            "Name it under `ignore` to confirm this.",
        )
