"""How much the predictors' overlap inflates each variance. All of it follows from the factor R."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from regreport.design.matrix import CodedTerm
from regreport.design.syntax import Node
from regreport.model.fit import Fit
from regreport.model.study import Study
from regreport.published import INTERNAL
from regreport.stats.arrays import Floats
from regreport.stats.least_squares import log_volume, norms, row_squares, solve

VIF_LIMIT = 5
CONDITION_LIMIT = 30
MOST_BELSLEY_COLUMNS = 100
MOST_SWINGS = 12


@dataclass(frozen=True)
class Inflation:
    term: str
    vif: float  # the raw GVIF when df is above 1
    df: int

    @property
    def per_df(self) -> float:
        return float(self.vif ** (1 / self.df)) if self.df else np.nan


@dataclass(frozen=True)
class Group:
    """The terms that are functions of one variable, such as its powers."""

    name: str
    terms: tuple[CodedTerm, ...]
    columns: list[int]


@dataclass(frozen=True)
class Dimension:
    """Belsley's diagnostics, on columns scaled to unit length but not centred."""

    condition_index: float
    variance_proportions: dict[str, float]


@dataclass(frozen=True)
class Swing:
    """A coefficient that is clearly of one sign when one term leaves, and of the other when another does."""

    name: str
    low_without: str
    low: float
    high_without: str
    high: float


@dataclass(frozen=True)
class Collinearity:
    terms: list[Inflation]
    judged: list[Inflation]  # powers of one column as a group, and no interactions
    dropped: list[str]
    terms_after: list[Inflation]
    path: list[Inflation]  # each dropped group, as it stood then
    belsley: list[Dimension]
    swings: list[Swing]
    unmasked: list[str]  # coefficients that turn significant when an overlapping term leaves
    opposite_signs: list[str]
    groups: list[Group] = field(metadata=INTERNAL)

    @property
    def worst(self) -> Inflation | None:
        return max(self.judged, key=lambda row: row.per_df, default=None)


def _inflations(fit: Fit, inverse: Floats, groups: Sequence[Group]) -> list[Inflation]:
    """GVIF = det(XᵀX)ⱼⱼ · det((XᵀX)⁻¹)ⱼⱼ, with X centred (Fox and Monette 1992)."""
    singles = row_squares(fit.centred.T)[:-1] * row_squares(inverse)

    def gvif(columns: list[int]) -> float:
        if len(columns) < 2:
            return max(float(singles[columns[0]]), 1.0) if columns else np.nan
        return float(np.exp(np.clip(log_volume(fit.centred[:, columns]) + log_volume(inverse[columns].T), 0, 700)))

    return [Inflation(group.name, gvif(group.columns), len(group.columns)) for group in groups]


def _alone(fit: Fit, groups: Sequence[Group]) -> list[Inflation]:
    """In the model that has only these groups."""
    columns = sorted([*[0] * fit.design.intercept, *(column for group in groups for column in group.columns)])
    return _inflations(fit, fit.inverse if columns == list(fit.kept) else solve(fit.factor, columns).inverse, groups)


def _each_term(fit: Fit, terms: Sequence[CodedTerm]) -> list[Group]:
    return [Group(coded.term.text, (coded,), fit.kept_of(coded)) for coded in terms]


def term_inflations(fit: Fit) -> list[Inflation]:
    return _inflations(fit, fit.inverse, _each_term(fit, fit.design.terms))


def highest_vif(fit: Fit, study: Study) -> float:
    """Of another model, as judged."""
    fit = fit.with_intercept
    return max((row.per_df for row in _alone(fit, _groups(fit, study))), default=np.nan)


def _groups(fit: Fit, study: Study) -> list[Group]:
    members: dict[object, list[CodedTerm]] = {}
    mains = [coded for coded in fit.design.terms if len(coded.term.factors) == 1 and fit.kept_of(coded)]
    for coded in mains or [coded for coded in fit.design.terms if fit.kept_of(coded)]:
        sources = coded.term.node.columns()
        is_of_one_number = len(sources) == 1 and study.plan.kind(Node("column", value=sources[0])) != "category"
        members.setdefault(sources if is_of_one_number else coded.term, []).append(coded)
    return [
        Group(
            " + ".join(coded.term.text for coded in terms),
            tuple(terms),
            [at for coded in terms for at in fit.kept_of(coded)],
        )
        for terms in members.values()
    ]


def measure(study: Study, protected: frozenset[str]) -> Collinearity:
    """`protected` holds the terms that may not be dropped."""
    fit = study.fit.with_intercept
    if fit.overfull:
        return Collinearity([], [], [], [], [], [], [], [], [], [])
    groups = remaining = _groups(fit, study)
    interactions = [coded.term for coded in fit.design.terms if len(coded.term.factors) > 1]
    protected |= {
        coded.term.text for coded in fit.design.terms if any(term.contains(coded.term) for term in interactions)
    }
    terms, path = term_inflations(fit), list[Inflation]()
    judged = current = _alone(fit, groups)
    while free := [
        (row, group)
        for row, group in zip(current, remaining, strict=True)
        if row.per_df > VIF_LIMIT and not protected & {coded.term.text for coded in group.terms}
    ]:
        highest, leaving = max(free, key=lambda pair: round(np.log(pair[0].per_df), 9))
        path.append(highest)
        remaining = [group for group in remaining if group is not leaving]
        current = _alone(fit, remaining)
    by_name = {group.name: group for group in groups}
    dropped = [coded.term.text for row in path for coded in by_name[row.term].terms]
    after = (
        _alone(fit, _each_term(fit, [coded for coded in fit.design.terms if coded.term.text not in dropped]))
        if path
        else terms
    )
    inflated = [by_name[row.term] for row in sorted(judged, key=lambda row: -row.per_df) if row.per_df > VIF_LIMIT]
    swings, unmasked = _when_one_leaves(fit, study, inflated[:MOST_SWINGS])
    return Collinearity(
        terms, judged, dropped, after, path, _belsley(fit), swings, unmasked, _opposite_signs(fit, inflated), groups
    )


def _when_one_leaves(fit: Fit, study: Study, inflated: Sequence[Group]) -> tuple[list[Swing], list[str]]:
    if len(inflated) < 2 or fit.obstacle:
        return [], []
    estimates, errors = np.array([fit.without_columns(group.columns) for group in inflated]).transpose(1, 0, 2)
    ts = estimates / errors
    for place, group in enumerate(inflated):
        ts[place, group.columns] = 0
    critical, swings, unmasked = fit.critical(study.config.confidence), [], []
    for column in (group.columns[0] for group in inflated if len(group.columns) == 1):
        name, low, high = fit.design.names[column], ts[:, column].argmin(), ts[:, column].argmax()
        # The most inflated term is the one that will be suggested, so it takes a side if it can.
        low, high = (0 if side * ts[0, column] > critical else best for side, best in ((-1, low), (1, high)))
        if ts[low, column] < -critical and ts[high, column] > critical:
            swing = Swing(
                name, inflated[low].name, estimates[low, column], inflated[high].name, estimates[high, column]
            )
            swings.append(((0 not in (low, high), column), swing))
        if fit.p_values[column] >= study.alpha and np.abs(ts[:, column]).max() > 1.5 * critical:
            unmasked.append(name)
    return [swing for _, swing in sorted(swings, key=lambda pair: pair[0])], unmasked


def _opposite_signs(fit: Fit, inflated: Sequence[Group]) -> list[str]:
    """Coefficients whose sign is not that of a clear simple correlation."""
    unit = fit.factor[1:] / norms(fit.factor[1:])
    correlations = unit[:, -1] @ unit
    columns = [group.columns[0] for group in inflated if len(group.columns) == 1]
    return [fit.design.names[at] for at in columns if correlations[at] * np.sign(fit.beta[at]) < -2 / np.sqrt(fit.n)]


def _belsley(fit: Fit) -> list[Dimension]:
    """The weakest first."""
    if len(fit.kept) > MOST_BELSLEY_COLUMNS:
        return []
    kept = [column for column in fit.kept if column in fit.design.columns]
    columns = (fit.centred if fit.design.factors else fit.factor)[:, kept]
    _, singular, directions = np.linalg.svd(columns / norms(columns), full_matrices=False)
    parts = (directions / singular[:, None]) ** 2
    names = [fit.design.names[column] for column in kept]
    shares = (parts / parts.sum(axis=0)).tolist()
    return [
        Dimension(singular[0] / value, dict(zip(names, row, strict=True)))
        for value, row in zip(singular[::-1], shares[::-1], strict=True)
    ]
