"""The first pass: account for every row, summarise the columns, and refuse what cannot be fitted."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from regreport.config.write import to_yaml
from regreport.data.frame import Frame, Labels, is_missing
from regreport.data.scan import Reducer, each, together, total
from regreport.design.conditions import absent_levels
from regreport.design.evaluate import labels_of, number_or_day, numbers, values
from regreport.design.functions import FUNCTIONS
from regreport.design.plan import Plan
from regreport.design.recoding import POOLED, remedy_for_blanks
from regreport.design.selection import Selection
from regreport.design.syntax import Node, Term
from regreport.errors import Refusal, suggest
from regreport.stats.arrays import Floats, Mask
from regreport.wording import count, listing, sentences, short

MAX_LEVELS = 1000
MIN_ROWS = 3
MAGNITUDES = (1e-60, 1e60)  # fourth powers, and ratios of squares, must stay within a double
DROP_REASONS = {
    "where": "outside `where`",
    "excluded": "excluded by id",
    "missing": "missing a value",
    "no_lag": "with no earlier period",
    "zero_weight": "of weight zero",
    "held_out": "held out",
    "singleton": "alone in an absorbed level",
}


@dataclass(frozen=True)
class Spread:
    mean: float
    sd: float
    low: float
    high: float

    @property
    def is_flag(self) -> bool:
        return (self.low, self.high) == (0, 1)


@dataclass(frozen=True)
class Survey:
    rows_read: int
    rows_used: int
    dropped: Mapping[str, int]
    missing: Mapping[str, int]  # by column, among the rows dropped for that reason
    excluded: Mapping[str, int]  # rows found for each excluded id
    spreads: Mapping[Node, Spread]
    counts: Mapping[str, Mapping[str, int]]  # each category's levels, in the model's order
    lost_levels: Mapping[str, tuple[str, ...]]
    absent_levels: Sequence[tuple[str, str]]

    @property
    def rows_wanted(self) -> int:
        """Those that the fit would have had, but for missing values, exclusions and zero weights."""
        unwanted = ("where", "no_lag", "held_out", "singleton")
        return self.rows_read - sum(self.dropped.get(reason, 0) for reason in unwanted)

    @property
    def positive(self) -> frozenset[Node]:
        return frozenset(node for node, spread in self.spreads.items() if spread.low > 0)


async def take_survey(plan: Plan) -> Survey:
    """Runs on all the rows, before any are dropped."""
    selection = Selection.of_plan(plan)
    roles = [node for node in (plan.time, plan.weights and plan.weights.node) if node]
    factors = [factor for term in plan.terms() for factor in (*term.factors, *term.node.variables())]
    nodes = list(dict.fromkeys([plan.declared.response.node, *factors, *plan.declared.inputs(), *roles]))
    numeric = [node for node in nodes if plan.kind(node) != "category"]
    categories = [node for node in nodes if node not in numeric]
    (accounts, excluded, absent), moments, levels, _ = await together(
        together(total(partial(_account, selection)), count_exclusions(plan), absent_levels(plan)),
        Reducer(partial(_moments, selection, numeric), _pooled),
        each(Reducer(partial(_levels, selection, node), partial(_both_levels, node.name)) for node in categories),
        _refuse_undefined(plan, selection),
    )
    rows_read, dropped, missing = accounts
    rows_used = rows_read - dropped.total()
    if rows_used < MIN_ROWS:
        unknown = (f"No row has '{level}' as its {name}." for name, level in absent)
        few = f"Too few rows: {rows_used:,} of {rows_read:,} can be used, and a report needs {MIN_ROWS}."
        remedy = remedy_for_blanks(plan, missing, dropped["missing"])
        offer = f"\nIf a blank means that there is none, this keeps the rows:\n{to_yaml(remedy)}" if remedy else ""
        raise Refusal(sentences(few, losses(dropped, missing) or "Add more rows.", *unknown) + offer)
    assert moments is not None
    if plan.config.holdout and not dropped["held_out"]:
        raise Refusal(f"{plan.file.place('holdout')}: no row that can be used is held out. Correct it, or remove it.")
    spreads = {
        node: Spread(mean, float(np.sqrt(squares / (rows_used - 1))), low, high)
        for node, (_, mean, squares, low, high) in zip(numeric, moments.T.tolist(), strict=True)
    }
    _check_spreads(plan, spreads)
    used = {node.name: ordered_levels(plan, node, kept) for node, (kept, _) in zip(categories, levels, strict=True)}
    lost = {
        node.name: tuple(sorted(set(gone) - set(kept))) for node, (kept, gone) in zip(categories, levels, strict=True)
    }
    return Survey(rows_read, rows_used, dict(dropped), dict(missing), dict(excluded), spreads, used, lost, absent)


def _split(selection: Selection, frame: Frame) -> tuple[dict[str, Mask], Mask, Frame]:
    def split() -> tuple[dict[str, Mask], Mask, Frame]:
        reasons, remaining = selection.dropped(frame)
        return reasons, remaining, frame.where(remaining)

    return frame.once("selected", split)


def _account(selection: Selection, frame: Frame) -> tuple[int, Counter[str], Counter[str]]:
    reasons, _, _ = _split(selection, frame)
    incomplete = frame.take(reasons["missing"])
    missing = Counter({name: int(is_missing(incomplete.columns[name]).sum()) for name in selection.consulted})
    return len(frame), +Counter({why: int(rows.sum()) for why, rows in reasons.items()}), +missing


async def count_exclusions(plan: Plan) -> Counter[str]:
    """The rows that have each excluded id."""
    selection = Selection.of_plan(plan)
    if not selection.excluded:
        return Counter()
    (found,) = await total(lambda frame: (Counter(selection.names(frame.take(selection.is_excluded(frame)))),))
    return found


async def count_filtered(plan: Plan) -> int:
    """The rows outside `where`."""
    return (await total(partial(_account, Selection.of_plan(plan))))[1]["where"]


def _moments(selection: Selection, nodes: list[Node], frame: Frame) -> Floats | None:
    used = _split(selection, frame)[2]
    if not len(used):
        return None
    summary = np.empty((5, len(nodes)))
    for place, node in enumerate(nodes):
        column = numbers(node, used)
        mean = column.mean()
        centred = column - mean
        summary[:, place] = len(used), mean, centred @ centred, column.min(), column.max()
    return summary


def _pooled(a: Floats | None, b: Floats | None) -> Floats:
    assert a is not None and b is not None
    rows, gap = a[0] + b[0], b[1] - a[1]
    squares = a[2] + b[2] + gap * gap * a[0] * b[0] / rows
    return np.array([rows, a[1] + gap * b[0] / rows, squares, np.minimum(a[3], b[3]), np.maximum(a[4], b[4])])


LevelCounts = tuple[Counter[str], Counter[str]]


def _levels(selection: Selection, node: Node, frame: Frame) -> LevelCounts:
    """Among the rows used, and among those lost to a missing value or a zero weight."""
    reasons, remaining, _ = _split(selection, frame)
    name, column = node.name, labels_of(node, frame)
    lost = reasons["missing"] | reasons.get("zero_weight", False)
    return _both_levels(
        name, (Counter(), Counter()), (Counter(column[remaining].counts()), Counter(column[lost].counts()))
    )


def _both_levels(name: str, a: LevelCounts, b: LevelCounts) -> LevelCounts:
    used = a[0] + b[0]
    if len(used) > MAX_LEVELS:
        raise Refusal(
            f"'{name}' has more than {MAX_LEVELS:,} levels, the limit for a category. If it is only a control, "
            f"move it from the predictors to `absorb: [{name}]`. Otherwise merge its rare levels, "
            f"or leave it out and use `errors: {{cluster: {name}}}`."
        )
    return used, a[1] + b[1]


def ordered_levels(plan: Plan, node: Node, counts: Mapping[str, int], with_reference: bool = True) -> dict[str, int]:
    """The reference level first."""
    name = node.name
    own = {level: place for place, level in enumerate(plan.column(node).order or ())}
    levels = sorted(counts, key=lambda level: (own.get(level, len(own)), level.casefold(), level.swapcase()))
    if all(level.isdecimal() and len(level) < 18 for level in levels) and not own:
        levels.sort(key=int)
    if node.op == "levels" and not own:
        levels.sort(key=lambda level: number_or_day(level, ""))
    if plan.setting(node).min_rows:
        levels.sort(key=lambda level: level == POOLED)
    reference = plan.setting(node).reference if with_reference else None
    if reference is not None and reference not in counts:
        place = plan.file.place("columns", name, "reference")
        raise Refusal(f"{place}: no row that is used has '{reference}' as its {name}. {suggest(reference, levels)}")
    return {level: counts[level] for level in sorted(levels, key=lambda level: level != reference)}


async def _refuse_undefined(plan: Plan, selection: Selection) -> None:
    terms = [term for term in (*plan.terms(), plan.weights, plan.where) if term]
    factors = {factor: term for term in terms for factor in term.factors if factor.args}
    factors |= {node: Term(node.name, (node,), ()) for node in (plan.time, *plan.clusters) if node and node.args}
    negative = [(plan.weights.node, plan.weights, True)] if plan.weights else []
    suspects = [*((factor, term, False) for factor, term in factors.items()), *negative]

    def offenders(factor: Node, is_weight: bool, frame: Frame) -> tuple[int, list[str]]:
        rows = frame if factor == selection.where else _split(selection, frame)[2]
        call = factor.args[0] if factor.op == "levels" else factor
        column = values(call.args[0] if call.op == "dates" else call, rows)
        if isinstance(column, Labels):
            return 0, []
        places = np.flatnonzero(column < 0 if is_weight else np.isinf(column))
        return len(places), _described(factor, selection, rows.take(places[:3]))

    found = await each(
        Reducer(partial(offenders, factor, is_weight), lambda a, b: (a[0] + b[0], (a[1] + b[1])[:3]))
        for factor, _, is_weight in suspects
    )
    for (factor, term, is_weight), (rows, examples) in zip(suspects, found, strict=True):
        where = f"{count(rows, 'row')}: {'; '.join(examples)}{'; ...' if rows > 3 else ''}."
        if rows and is_weight:
            raise Refusal(f"{plan.file.place('weights')}: '{term.text}' is negative on {where} Correct those rows.")
        if rows:
            has_log = any(node.op in FUNCTIONS and FUNCTIONS[node.op].is_log for node in factor.walk())
            hint = ", such as log1p for a log of zeros," if has_log else ""
            raise Refusal(f"'{term.text}' is undefined on {where}\nChange the term{hint} or drop them with `where`.")


def _described(factor: Node, selection: Selection, rows: Frame) -> list[str]:
    def shown(name: str) -> list[str]:
        column = values(Node("column", value=name), rows)
        return [f"{name} = {cell}" for cell in (column.texts() if isinstance(column, Labels) else map(short, column))]

    ids = [f" ({text})" if selection.names.id else "" for text in selection.names(rows)]
    cells = zip(rows.row.tolist(), ids, *map(shown, factor.columns()[:3]), strict=True)
    return [f"row {row}{named} has {listing(facts)}" for row, named, *facts in cells]


def losses(dropped: Mapping[str, int], missing: Mapping[str, int]) -> str:
    """Where the rows went, for a refusal."""
    reasons = listing(f"{rows:,} {DROP_REASONS[reason]}" for reason, rows in dropped.items())
    gaps = listing(f"{name} ({rows:,})" for name, rows in Counter(missing).most_common())
    return sentences(
        reasons and f"Dropped: {reasons}.",
        gaps and f"Values are missing in {gaps}: fill them in, or leave the column out.",
    )


def _check_spreads(plan: Plan, spreads: Mapping[Node, Spread]) -> None:
    for term in plan.terms():
        for size in (max(-spreads[f].low, spreads[f].high) for f in term.factors if f in spreads):
            if size and not MAGNITUDES[0] <= size <= MAGNITUDES[1]:
                raise Refusal(f"'{term.text}' reaches {size:.3g}, outside the limits of 1e-60 to 1e60. Rescale it.")
    response = plan.declared.response
    if spreads[response.node].low == spreads[response.node].high:
        raise Refusal(
            f"{plan.file.place('response')}: '{response.text}' is {short(spreads[response.node].low)} on every row "
            "that is used, so there is nothing to explain. Check the column, and `where`."
        )
