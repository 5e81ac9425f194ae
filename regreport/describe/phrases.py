"""The words for the user's columns, rows and amounts."""

from collections.abc import Iterable

import numpy as np

from regreport.design.evaluate import day_text
from regreport.design.syntax import Node, Term
from regreport.model.conclusions import Change
from regreport.model.study import Study
from regreport.model.validation import folds_of
from regreport.wording import count, listing, number, p_clause, percent, short, supported

CURRENCY_SIGNS = ("$", "€", "£", "¥")
YEARS = (1500, 2200)
_MONTHS = {1: "month", 3: "quarter", 6: "half-year", 12: "year"}
_SECONDS = {"week": 604_800, "day": 86_400, "hour": 3600, "minute": 60, "second": 1}


def label(study: Study, node: Node, spelling: str | None = None) -> str:
    return _own_label(study, node) or spelling or node.name


def _own_label(study: Study, node: Node) -> str | None:
    """A lag or a difference of a column that has a label is put in words too."""
    if node.op != "column" or not node.args or study.plan.setting(node).label:
        return study.plan.setting(node).label or study.plan.column(node).label
    (call,) = node.args
    inner, back = _own_label(study, call.args[0]), int(call.args[1].value)
    if inner is None:
        return None
    if call.op == "lag":
        return f"{inner} {periods(study, back)} earlier"
    return f"change in {inner}" + (f" over {periods(study, back)}" if back > 1 else "")


def _step(study: Study) -> tuple[int, str]:
    """One period, as so many of a unit."""
    step = study.plan.step
    assert step is not None
    if step.months:
        return (1, _MONTHS[step.months]) if step.months in _MONTHS else (step.months, "month")
    if step.unit == "days":
        for name, seconds in _SECONDS.items():
            size = step.size * 86_400 / seconds
            if round(size) and abs(size / round(size) - 1) < 0.02:
                return round(size), name
    return 1, "working day" if step.unit == "working days" else "period"


def periods(study: Study, how_many: int) -> str:
    """Steps of `time`: "1 quarter", "30 minutes"."""
    size, name = _step(study)
    return count(how_many * size, name)


def term_label(study: Study, term: Term) -> str:
    return label(study, term.node, term.text)


def own_response(study: Study) -> str:
    """The response before any transform."""
    return label(study, study.scale.base, None if study.scale.base.is_variable else study.response.text)


def turned_back(study: Study) -> str:
    """To follow an error that is in the response's own units while the model is not."""
    return f" in {own_response(study)}" if study.scale.steps else ""


def sample_note(study: Study) -> str:
    """To follow a statement that rests on the sample."""
    return f" (from a seeded sample of {len(study.sample):,} rows)" if study.is_sampled else ""


def unit(study: Study, node: Node) -> str | None:
    return study.plan.setting(node).unit


def titled(study: Study, node: Node, spelling: str | None = None) -> str:
    """For an axis: "Distance (miles)"."""
    own = unit(study, node)
    return label(study, node, spelling) + (f" ({own})" if own else "")


def value(study: Study, node: Node, held: float | str) -> str:
    if isinstance(held, str):
        return held
    return day_text(np.floor(held)) if study.plan.kind(node) == "date" else as_year(study, node, short(held))


def as_year(study: Study, node: Node, text: str) -> str:
    """Without its thousands mark, if the column could hold years."""
    spread = study.survey.spreads.get(node)
    could_be = spread and YEARS[0] <= spread.low and spread.high <= YEARS[1] and not unit(study, node)
    return text.replace(",", "") if could_be else text


def amount(study: Study, size: float | str, node: Node | None = None) -> str:
    """A value of `node` with its unit. With no node, a change or an error in the response."""
    text, own = size if isinstance(size, str) else number(size), unit(study, node or study.scale.base)
    if own in CURRENCY_SIGNS:
        return f"−{own}{text[1:]}" if text.startswith("−") else f"{own}{text}"
    if not own:
        return text
    if own == "%":
        return f"{text}%" if node else f"{text} percentage points"
    return f"{text} {own}"


def headline_error(study: Study, error: float, kind: str, where: str) -> tuple[str, str]:
    """For page one: what the large figure is, and the figure."""
    own = unit(study, study.scale.base)
    if own and own not in CURRENCY_SIGNS:
        return f"{kind}, in {'percentage points' if own == '%' else own}, {where}", number(error)
    return f"{kind}{turned_back(study)} {where}", amount(study, error)


def beside(study: Study, size: float) -> str:
    """An amount next to one that names the unit. Only a currency's sign is repeated."""
    return amount(study, size) if unit(study, study.scale.base) in CURRENCY_SIGNS else number(size)


def against(study: Study, error: float, declared: float, whose: str = "") -> str:
    """Another model's error, and the declared one's if it has one."""
    return amount(study, error) + (f", against {beside(study, declared)}{whose}" if np.isfinite(declared) else "")


def error_name(study: Study) -> str:
    """Of the one error on which a study's models are compared."""
    folds = folds_of(study)
    if folds is None:
        return "leave-one-out error"
    return "forecast error" if folds.kind == "time" else "error on held-out clusters"


def error_change(study: Study, before: float, after: float) -> str | None:
    """A clause, with no direction unless the figures as shown have one."""
    if not np.isfinite(before * after):
        return None
    name = f"the {error_name(study)}{turned_back(study)}"
    if number(before) == number(after):
        return f"{name} stays at {amount(study, after)}"
    return f"{name} {'falls' if after < before else 'rises'} from {beside(study, before)} to {amount(study, after)}"


def called(study: Study, row_id: str) -> str:
    """A row's id within a sentence."""
    return f"{study.plan.id.name if study.plan.id else 'row'} {row_id}" if row_id.isdecimal() else row_id


def rows(study: Study, ids: Iterable[str], most: int = 6) -> str:
    return listing((called(study, row_id) for row_id in ids), most)


def change(moved: Change) -> str:
    """A clause that says how a conclusion changed."""
    what = f"the {moved.name} coefficient" if moved.is_coefficient else f"the effect of {moved.name}"
    precision = min(moved.std_error, abs(moved.after - moved.before) or np.inf)
    ends = f"from {supported(moved.before, precision)} to {supported(moved.after, precision)}"
    if moved.kind == "sign":
        return f"{what} changes sign, {ends}"
    if moved.kind == "size":
        share = moved.after / moved.before - 1
        return f"{what} {'grows' if share > 0 else 'shrinks'} by {percent(abs(share))}, {ends}"
    state = "is no longer" if moved.kind == "lost" else "becomes"
    subject = moved.name if moved.is_coefficient else f"{what}, at typical values,"
    return f"{subject} {state} significant ({p_clause(moved.p_after)}, against {p_clause(moved.p_before)})"
