"""Another scale: powers of the response and of the predictors, searched together."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from regreport.challenges.form_search import Choice, costs, search
from regreport.challenges.forms import Form, predictor_forms, response_forms
from regreport.challenges.likelihood import Likelihood
from regreport.challenges.trial import Trial, try_out
from regreport.design.evaluate import numbers
from regreport.design.functions import FUNCTIONS
from regreport.design.matrix import CodedTerm
from regreport.design.syntax import Node, spelt
from regreport.model.alternatives import Proposal
from regreport.model.conclusions import Conclusions
from regreport.model.study import Study

MIN_DF = 6
MIN_DISTINCT = 4
SIZE_RATIO = 2.5  # between the ends of the middle 95%
SIZE_SKEW = 1.3
SIZE_VALUES = 15
LOGS_COST = 4.0
MOST_SEARCHED = 100  # predictors; in a wider model, those with the strongest relation


@dataclass(frozen=True)
class Swap:
    """One column's new form."""

    term: str
    becomes: tuple[str, ...]
    alternatives: list[str]


@dataclass(frozen=True)
class Candidate:
    trial: Trial
    swaps: list[Swap]
    set_aside: list[str]

    @property
    def raises_response(self) -> bool:
        """To a power above 1."""
        node = self.trial.fit.design.formula.response.node
        return node.op == "^" and node.args[1].op == "number" and float(node.args[1].value) > 1


def obstacle(study: Study) -> str | None:
    if not study.config.intercept:
        return "the model has no intercept"
    too_few = study.sample_df < MIN_DF
    return study.fit.obstacle or ("there are too few rows" if too_few else None)


async def find_candidate(conclusions: Conclusions, declared: Likelihood) -> Candidate | None:
    study = conclusions.study
    if obstacle(study):
        return None
    terms = _searchable(study)
    choice = _search(study, terms, declared)
    options = [
        (_swaps_of(choice, terms, study), float(costs([choice.response, *choice.predictors], len(study.sample)).sum()))
    ]
    if (logs := _all_logs(study, terms)) and _texts(logs) != _texts(options[0][0]):
        options.append((logs, LOGS_COST))
        options.sort(
            key=lambda own: Likelihood.of(study, _proposal(study, own[0]), study.sample).robust_deviance() + own[1]
        )
    swaps, cost = options[0]
    if not swaps:
        return None
    set_aside = [] if swaps is logs else study.row_names(study.sample.take(choice.set_aside))
    return Candidate(await try_out(conclusions, _proposal(study, swaps), cost), swaps, set_aside)


def _texts(swaps: list[Swap]) -> dict[str, tuple[str, ...]]:
    return {swap.term: swap.becomes for swap in swaps}


def _proposal(study: Study, swaps: list[Swap]) -> Proposal:
    becomes = _texts(swaps)
    (response,) = becomes.get(study.response.text, [study.response.text])
    predictors = [new for text in study.plan.declared.texts for new in becomes.get(text, [text])]
    return Proposal("Transformed", "transform", study.plan.formula(response, predictors))


def _swaps_of(choice: Choice, terms: list[CodedTerm], study: Study) -> list[Swap]:
    swaps = [Swap(study.response.text, choice.response.texts, [])] if choice.response.penalty is not None else []
    for coded, form, others in zip(terms, choice.predictors, choice.alternatives, strict=True):
        if form.penalty is not None:
            near = [other.texts[0] for other in others if other.penalty is not None and len(other.texts) == 1]
            swaps.append(Swap(coded.term.text, form.texts, near))
    return swaps


def _all_logs(study: Study, terms: list[CodedTerm]) -> list[Swap]:
    """The log of the response and of every predictor that is a size: one choice, and the usual one."""

    def is_size(node: Node) -> bool:
        least, low, median, high, most = np.quantile(numbers(node, study.sample), [0.025, 0.1, 0.5, 0.9, 0.975])
        is_wide = study.spread(node).low > 0 and most >= SIZE_RATIO * least
        return bool(is_wide and high - median > SIZE_SKEW * (median - low)) and study.distinct(node) >= SIZE_VALUES

    sizes = [coded.term for coded in terms if is_size(coded.term.node)]
    if not (sizes and _can_transform_response(study) and is_size(study.response.node)):
        return []
    return [Swap(term.text, (f"log({spelt(term.node)})",), []) for term in (study.response, *sizes)]


def _can_transform_response(study: Study) -> bool:
    response = study.response.node
    return response.is_variable and not study.scale.steps and study.distinct(response) >= MIN_DISTINCT


def _searchable(study: Study) -> list[CodedTerm]:
    """Plain numbers that no other term uses: the user's own transforms and interactions are left alone."""
    fit, plan = study.fit, study.plan
    uses = Counter(name for term in (study.response, *plan.declared.predictors) for name in term.node.columns())
    tangled = np.abs(fit.recipes).max(axis=1, initial=0) > 1e-9
    terms = [
        coded
        for coded in fit.design.terms
        for node in [coded.term.node]
        if coded.is_number and node.is_variable and plan.kind(node) == "number" and fit.kept_of(coded)
        if all(uses[name] == 1 for name in node.columns()) and not tangled[coded.columns.start]
        if study.distinct(node) >= MIN_DISTINCT and not _is_transformed(coded)
    ]
    strongest = sorted(terms, key=lambda coded: -abs(fit.beta / fit.std_errors)[coded.columns.start])[:MOST_SEARCHED]
    return [coded for coded in terms if coded in strongest]


def _is_transformed(coded: CodedTerm) -> bool:
    node = coded.term.node
    op = node.args[0].op if node.op == "derived" else None
    return op == "^" or (op in FUNCTIONS and FUNCTIONS[op].is_monotone)


def _search(study: Study, terms: list[CodedTerm], declared: Likelihood) -> Choice:
    rows, response = study.fit.on(study.sample), study.response
    responses = [Form((response.text,), (rows.y,))]
    if _can_transform_response(study):
        responses += response_forms(spelt(response.node), rows.y, study.spread(response.node))
    predictors = [
        [Form((text,), (column,)), *predictor_forms(text, spelt(node), column, study.spread(node))]
        for coded in terms
        for text, node, column in [(coded.term.text, coded.term.node, rows.x[:, coded.columns.start])]
    ]
    searched = {coded.columns.start for coded in terms}
    fixed = rows.x[:, [column for column in study.fit.slopes if column not in searched]]
    return search(responses, predictors, fixed, rows.root_weights**2, declared)
