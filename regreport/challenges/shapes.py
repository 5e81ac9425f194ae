"""Shapes that no power gives: slopes that differ, splines, hinges, and a predictor taken as levels."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from regreport.challenges.likelihood import Likelihood, term_cost
from regreport.challenges.trial import Trial, try_out
from regreport.design.evaluate import numbers
from regreport.design.matrix import CodedTerm
from regreport.design.syntax import Node, Term, spelt
from regreport.model.alternatives import Proposal
from regreport.model.conclusions import Conclusions, Estimate
from regreport.model.effects import cases_of
from regreport.model.study import Study
from regreport.model.term_tests import term_tests
from regreport.stats.arrays import Floats
from regreport.stats.distributions import f_above
from regreport.stats.splines import natural_spline, quantile_knots

MIN_DF = 10
MOST_TERMS = 12  # those in focus, and then the clearest
MOST_LEVELS = 10
PAIR_P = 0.01  # shared among the pairs
FEW_VALUES = 5
SPLINE_DEGREES = (3, 4, 6, 8)
ROWS_PER_PIECE = 8
KNOTS = 17


@dataclass(frozen=True)
class Gain:
    """What some more columns add to the declared model, on the sample."""

    share: float  # of the residual sum of squares
    df: int
    p: float


def gain_of(declared: Likelihood, columns: Floats) -> Gain:
    """`columns` are weighted."""
    sizes = np.sqrt((columns**2).sum(axis=0))
    columns = declared.within(columns / np.where(sizes > 0, sizes, 1))
    inside = declared.basis.T @ columns
    spreads, directions = np.linalg.eigh(columns.T @ columns - inside.T @ inside)
    is_new = spreads > 1e-9
    df, rss = int(is_new.sum()), declared.residuals @ declared.residuals
    if not 0 < df < declared.df - 2:
        return Gain(0.0, df, 1.0)
    explained = ((declared.residuals @ columns @ directions[:, is_new]) ** 2 / spreads[is_new]).sum()
    share = float(min(explained / rss, 1 - 1e-14))
    return Gain(share, df, f_above(share / df / ((1 - share) / (declared.df - df)), df, declared.df - df))


def _mains(study: Study) -> list[CodedTerm]:
    """The terms that are one input alone, each that input's first."""
    fit, first = study.fit, dict[Node, CodedTerm]()
    inputs = study.plan.declared.inputs()
    for coded in fit.design.terms:
        variables = coded.term.node.variables()
        is_plain = coded.is_number or (coded.is_category and len(coded.columns) < MOST_LEVELS)
        if is_plain and len(variables) == 1 and variables[0] in inputs and fit.kept_of(coded):
            first.setdefault(variables[0], coded)

    def priority(node: Node) -> tuple[bool, float]:
        return not study.is_focus(node), float(np.nan_to_num(fit.p_values[fit.kept_of(first[node])], nan=1).min())

    return [first[node] for node in sorted(first, key=priority)[:MOST_TERMS]]


def _input(coded: CodedTerm) -> Node:
    return coded.term.node.variables()[0]


def _spelt(term: Term) -> str:
    return spelt(term.node) if term.node.op in ("column", "derived") else term.text


@dataclass(frozen=True)
class Case:
    """A conclusion at the two values of another input where it differs most."""

    partner: Node
    values: tuple[float | str, float | str]
    estimates: tuple[Estimate, Estimate]


@dataclass(frozen=True)
class Interaction:
    trial: Trial
    term: str
    gain: Gain
    cases: list[Case]  # the clearest difference first


def pairs_to_try(study: Study) -> list[tuple[CodedTerm, CodedTerm]]:
    together = [set(term.node.variables()) for term in study.plan.declared.predictors]
    pairs = itertools.combinations(sorted(_mains(study), key=lambda coded: coded.is_category), 2)
    free = [pair for pair in pairs if not any(set(map(_input, pair)) <= used for used in together)]
    return free if study.sample_df >= MIN_DF else []


async def find_interaction(conclusions: Conclusions, declared: Likelihood) -> Interaction | None:
    study, pairs = conclusions.study, pairs_to_try(conclusions.study)
    rows = study.fit.on(study.sample)
    centred = rows.x - study.fit.means[:-1]

    def gain(first: CodedTerm, second: CodedTerm) -> Gain:
        products = centred[:, first.columns][:, :, None] * centred[:, second.columns][:, None, :]
        return gain_of(declared, products.reshape(len(centred), -1) * rows.root_weights[:, None])

    clear = [(own, pair) for pair in pairs if (own := gain(*pair)).p * len(pairs) < PAIR_P]
    if not clear:
        return None
    best, pair = max(clear, key=lambda own: _net(own[0], term_cost(len(centred), own[0].df), declared))
    text = ":".join(_spelt(coded.term) for coded in pair)
    formula = study.plan.formula(study.response.text, [*study.plan.declared.texts, text])
    trial = await try_out(
        conclusions, Proposal("With an interaction", "challenge", formula), term_cost(len(centred), best.df)
    )
    if study.config.errors != "classical":
        # The search takes the errors as independent and even, so the declared kind has the last word.
        best = replace(best, p=term_tests(trial.fit)[-1].p)
        if not best.p < PAIR_P:
            return None
    cases = [
        case
        for node, partner in itertools.permutations(map(_input, pair))
        for case in _cases(conclusions, trial, node, partner)
    ]
    return Interaction(
        trial, text, best, sorted(cases, key=lambda case: (not study.is_category(case.partner), -_apart(case)))
    )


def _net(gain: Gain, cost: float, declared: Likelihood) -> float:
    rows = len(declared.residuals) - declared.absorbed_df
    return float(-rows * np.log1p(-gain.share) - cost)


def _apart(case: Case) -> float:
    low, high = case.estimates
    return float(np.nan_to_num((high.estimate - low.estimate) / np.hypot(low.std_error, high.std_error)))


def _cases(conclusions: Conclusions, trial: Trial, node: Node, partner: Node) -> Iterator[Case]:
    values = cases_of(conclusions.study, partner)
    by_value = [conclusions.under(trial.fit, at={partner: value}) for value in values]
    for place, conclusion in enumerate(conclusions.items):
        known = [(own[place], value) for own, value in zip(by_value, values, strict=True) if np.isfinite(own[place].p)]
        if conclusion.inputs == {node} and len(known) > 1:
            (low, start), *_, (high, end) = sorted(known, key=lambda own: own[0].estimate)
            yield Case(partner, (start, end), (low, high))


@dataclass(frozen=True)
class Curve:
    trial: Trial
    node: Node
    term: str  # that it replaces or adds to
    kind: Literal["spline", "hinge", "levels"]
    text: str
    knot: float | None


@dataclass(frozen=True)
class _Form:
    coded: CodedTerm
    kind: Literal["spline", "hinge", "levels"]
    text: str
    columns: Floats
    cost: float
    knot: float | None = None


def terms_to_bend(study: Study) -> list[CodedTerm]:
    """Numbers with three values or more, which no other term uses."""
    used = [name for term in study.plan.declared.predictors for name in term.node.columns()]
    if study.sample_df < MIN_DF or not study.fit.with_intercept.design.intercept:
        return []
    numeric = (coded for coded in _mains(study) if coded.is_number and study.distinct(coded.term.node) > 2)
    return [coded for coded in numeric if all(used.count(name) == 1 for name in coded.term.node.columns())]


async def find_curve(conclusions: Conclusions, declared: Likelihood) -> Curve | None:
    study = conclusions.study
    weights = study.fit.on(study.sample).root_weights[:, None]

    def net(form: _Form) -> float:
        return _net(gain_of(declared, form.columns * weights), form.cost, declared)

    gains = [(net(form), form) for coded in terms_to_bend(study) for form in _forms(study, coded)]
    gain, best = max(gains, key=lambda own: own[0], default=(0.0, None))
    if best is None or gain <= 0:
        return None
    term, texts = best.coded.term, study.plan.declared.texts
    at = texts.index(term.text)
    texts[at : at + 1] = [term.text, best.text] if best.kind == "hinge" else [best.text]
    proposal = Proposal("With a curve", "challenge", study.plan.formula(study.response.text, texts))
    trial = await try_out(conclusions, proposal, best.cost)
    return Curve(trial, _input(best.coded), term.text, best.kind, best.text, best.knot)


def _forms(study: Study, coded: CodedTerm) -> Iterator[_Form]:
    term, rows = coded.term, len(study.sample)
    x = numbers(term.node, study.sample)
    distinct = np.unique(x)
    if len(distinct) <= FEW_VALUES:
        if np.unique(x, return_counts=True)[1].min() > 1:
            levels = (x[:, None] == distinct[2:]).astype(float)
            yield _Form(
                coded, "levels", f"category({spelt(_input(coded))})", levels, term_cost(rows, len(distinct) - 2)
            )
        return
    for df in SPLINE_DEGREES:
        knots = quantile_knots(x, df)
        if df * ROWS_PER_PIECE <= rows and df + 2 < len(distinct) and (np.diff(knots) > 0).all():
            yield _Form(coded, "spline", f"spline({_spelt(term)}, {df})", natural_spline(x, knots), term_cost(rows, df))
    if term.node.is_variable and study.plan.kind(term.node) == "number":
        for knot in _round_knots(x):
            text = f"max({_spelt(term)} {'-' if knot >= 0 else '+'} {abs(knot):.15g}, 0)"
            yield _Form(coded, "hinge", text, np.maximum(x - knot, 0)[:, None], term_cost(rows, 2), knot)


def _round_knots(x: Floats) -> list[float]:
    """Round numbers across the data, each with enough rows on both sides."""
    low, high = np.quantile(x, [0.1, 0.9])
    if not low < high:
        return []
    places = -int(np.floor(np.log10((high - low) / KNOTS)))
    knots = np.unique(
        np.round(np.append(np.linspace(low, high, KNOTS), np.quantile(x, np.linspace(0.1, 0.9, KNOTS))), places)
    )
    return [knot for knot in knots.tolist() if min((x < knot).sum(), (x > knot).sum()) >= ROWS_PER_PIECE]
