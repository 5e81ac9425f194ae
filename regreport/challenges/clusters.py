"""Rows that share a label, and so may not be independent."""

from dataclasses import dataclass, replace

import numpy as np

from regreport.challenges.spare import Spare, is_named_as_label
from regreport.config.schema import DependentErrors
from regreport.data.scan import each
from regreport.design.syntax import Node
from regreport.model.clustered import clustered
from regreport.model.conclusions import Change, Conclusions, Estimate
from regreport.model.fit import Fit, quick_fit
from regreport.model.study import Study
from regreport.stats.arrays import Floats, Ints
from regreport.stats.distributions import chi_squared_above, f_above

MIN_LEVELS = 10
LABEL_P = 0.001  # shared among the labels
RATING_SPAN = 10  # of whole numbers that are likely a rating
SMOOTH = 0.5  # the share of the labels' variation that a cubic may explain, before they count as a measurement


@dataclass(frozen=True)
class Clustering:
    column: str
    p: float  # allowing for the number of labels
    estimates: list[Estimate]
    changes: list[Change]
    widening: float  # of the conclusion's standard error that grows most
    widest: int  # that conclusion's place
    is_absorbed: bool = False


def labels_among(columns: list[Spare]) -> list[Spare]:
    return [own for own in columns if own.codes is not None and own.codes.max() >= MIN_LEVELS - 1 and own.present.all()]


def find_clustering(conclusions: Conclusions, labels: list[Spare]) -> Clustering | None:
    """The label that widens an error most, among those whose levels clearly differ in their residuals."""
    study = conclusions.study
    if not labels or not conclusions.items:
        return None
    fit = quick_fit(study.fit.design, study.spare)
    residuals = fit.on(study.spare).e
    found = [
        _clustered(conclusions, fit, label, p * len(labels))
        for label in labels
        if label.codes is not None
        and (p := _anova_p(label.codes, residuals)) * len(labels) < LABEL_P
        and not _is_measurement(label, residuals)
    ]
    # A measurement that is constant within the true groups widens the errors too, and is no better a label.
    named = {label.name for label in labels if label.numbers is None or is_named_as_label(label.name)}
    return max(found, key=lambda own: (own.column in named, own.widening), default=None)


def factors_to_try(study: Study) -> list[Node]:
    """The absorbed columns that have enough levels, unless the errors already allow for dependence."""
    layout = study.fit.design.layout
    if layout is None or isinstance(study.config.errors, DependentErrors):
        return []
    columns = (term for term in layout.terms if len(term.factors) == 1 and term.node.op in ("column", "derived"))
    return [term.node for term in columns if layout.size_of(term) >= MIN_LEVELS]


async def by_absorbed_factors(conclusions: Conclusions, factors: list[Node]) -> list[Clustering]:
    """Their levels' residuals sum to zero, so the test is of the widening itself: its square is about χ²/df."""
    fit, found = conclusions.study.fit, []
    if not conclusions.items:
        return []
    for node, robust in zip(factors, await each(clustered(fit, [node]) for node in factors), strict=True):
        own = _compared(conclusions, node.name, np.nan, conclusions.under(robust))
        p = chi_squared_above(own.widening**2 * robust.df_test, robust.df_test) * len(factors) * len(conclusions.items)
        if p < LABEL_P:
            found.append(replace(own, p=p, is_absorbed=True))
    return found


def _anova_p(codes: Ints, residuals: Floats) -> float:
    sizes, centred = np.bincount(codes), residuals - residuals.mean()
    between = (np.bincount(codes, centred) ** 2 / sizes).sum()
    df_between, df_within = len(sizes) - 1, len(codes) - len(sizes)
    within = max(centred @ centred - between, 1e-14 * between)
    return f_above(between / df_between / (within / df_within), df_between, df_within)


def _is_measurement(label: Spare, residuals: Floats) -> bool:
    """Whole numbers, such as ages, along which the residuals run smoothly or whose values thin out at the ends."""
    if (
        label.numbers is None
        or label.codes is None
        or (is_named_as_label(label.name) and "year" not in label.name.lower())
    ):
        return False
    sizes = np.bincount(label.codes)
    if np.ptp(label.numbers) <= RATING_SPAN and len(label.codes) > 10 * len(sizes):
        return True
    means = np.bincount(label.codes, residuals) / sizes
    values = np.unique(label.numbers)
    powers = np.vander((values - values.mean()) / values.std(), 4) * np.sqrt(sizes)[:, None]
    weighted = (means - residuals.mean()) * np.sqrt(sizes)
    smooth = powers @ np.linalg.lstsq(powers, weighted)[0]
    return bool(smooth @ smooth > SMOOTH * (weighted @ weighted) or sizes.std() > sizes.mean())


def _clustered(conclusions: Conclusions, fit: Fit, label: Spare, p: float) -> Clustering:
    """A sample with a share f of the rows has f of the squares in the clustered variance, and f² of its products."""
    study, rows = conclusions.study, fit.on(conclusions.study.spare)
    assert label.codes is not None
    groups, share = int(label.codes.max()) + 1, fit.n / study.fit.n
    before, estimates = conclusions.under(study.fit), []
    for conclusion, old in zip(conclusions.items, before, strict=True):
        scores = rows.q @ (conclusion.weights @ fit.inverse) * rows.e
        squares, sums = float(scores @ scores), np.bincount(label.codes, scores)
        products = float(sums @ sums) - squares
        error = float(np.sqrt(max(share * squares + products, 0) * groups / (groups - 1) * (fit.n - 1) / fit.df))
        estimates.append(Estimate.of(old.name, old.estimate, error, groups - 1, study.config.confidence))
    return _compared(conclusions, label.name, p, estimates)


def _compared(conclusions: Conclusions, column: str, p: float, estimates: list[Estimate]) -> Clustering:
    before = conclusions.under(conclusions.study.fit)
    ratios = np.nan_to_num([new.std_error / old.std_error for old, new in zip(before, estimates, strict=True)])
    lost = [change for change in conclusions.changes(before, estimates) if change.kind == "lost"]
    return Clustering(column, p, estimates, lost, float(ratios.max()), int(ratios.argmax()))
