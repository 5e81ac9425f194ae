"""Rows that hide each other, found by a high-breakdown fit; and heavy tails, which is the other explanation."""

from dataclasses import dataclass, replace

import numpy as np

from regreport.challenges.likelihood import Likelihood, rows_cost
from regreport.challenges.trial import Trial, try_out
from regreport.data.frame import Frame, Labels
from regreport.design.evaluate import numbers
from regreport.model.alternatives import Proposal
from regreport.model.conclusions import Change, Conclusions, Estimate
from regreport.model.fit import quick_fit
from regreport.model.scoring import RowFilter
from regreport.model.study import Study
from regreport.stats.arrays import Floats, Mask
from regreport.stats.distributions import log_choose, log_f_above
from regreport.stats.robust import KEPT_SHARE, robust_spread, student_deviance, student_fit, trimmed_residuals

MIN_DF = 8
MOST_ABSORBED = 0.4  # of the rows: in smaller levels, a row cannot be told from its fellows
MIN_VALUES = 8  # of the response: with fewer, a trimmed fit merely finds the ties
MOST_COLUMNS = 150
GROUP_P = 0.05  # allowing for every group of that size
FAR = 4  # robust standard deviations of a predictor
FAR_P = 0.001
SIZES = 40
ONE_SIDED = 0.2
MOST_IDS = 100


@dataclass(frozen=True)
class Group:
    """Two or more rows that do not follow the fit to the others."""

    trial: Trial
    in_sample: Mask
    count: int
    ids: list[str]
    shared_label: str | None  # a column in which they, and few others, have one level
    is_stretch: bool  # of time
    is_one_sided: bool  # nearly all lie on one side of the fit to the others


@dataclass(frozen=True)
class Tails:
    degrees: int
    gain: float  # the fall in −2 log-likelihood, less 2 for its degrees of freedom
    estimates: list[Estimate]
    changes: list[Change]


def can_be_tried(study: Study) -> bool:
    absorbed = len(study.sample) - len(study.fit.kept) - study.sample_df
    has_rows = study.sample_df >= MIN_DF and absorbed <= MOST_ABSORBED * len(study.sample)
    return has_rows and len(study.fit.kept) <= MOST_COLUMNS and study.distinct(study.response.node) >= MIN_VALUES


async def find_group(conclusions: Conclusions, declared: Likelihood) -> Group | None:
    study = conclusions.study
    found = [own for own in (_far_from_the_fit(study, declared), _far_on_a_predictor(study, declared)) if own]
    if not found:
        return None
    dropped, is_out = min(found, key=lambda own: declared.deviance(own[0]))
    if study.is_sampled and study.fit.design.factors:  # the sample's own effects are not those of all the rows
        dropped = is_out(study.sample)
    if dropped.sum() < 2:
        return None
    if not study.is_sampled:
        is_out = _listed(study.sample.row[dropped])
    proposal = Proposal("Without the group", "challenge", rows=lambda frame: ~is_out(frame))
    trial = await try_out(conclusions, proposal, rows_cost(len(dropped), int(dropped.sum())))
    if trial.fit.obstacle or trial.fit.aliased != study.fit.aliased:
        return None
    ids = study.row_names(study.sample.take(np.flatnonzero(dropped)[:MOST_IDS]))
    above = float((trial.fit.on(study.sample).e[dropped] > 0).mean())
    return Group(
        trial,
        dropped,
        study.fit.n - trial.fit.n,
        ids,
        _shared_label(study, dropped),
        _is_stretch(study, dropped),
        not ONE_SIDED < above < 1 - ONE_SIDED,
    )


def _listed(rows: np.ndarray) -> RowFilter:
    return lambda frame: np.isin(frame.row, rows)


def _log_p(declared: Likelihood, dropped: Mask) -> float:
    """Of the F test that the dropped rows follow the fit to the others."""
    count, whole, rest = int(dropped.sum()), float(declared.residuals @ declared.residuals), declared.rss(dropped)
    df = declared.df - count
    return log_f_above((whole - rest) / count / (rest / df), count, df)


def _far_from_the_fit(study: Study, declared: Likelihood) -> tuple[Mask, RowFilter] | None:
    """The worst rows of the trimmed fit: as many as give the clearest test, allowing for all groups of that size."""
    trimmed = trimmed_residuals(declared.basis, declared.residuals, study.config.seed)
    rows, ranks = len(trimmed), np.argsort(np.argsort(-np.abs(trimmed), kind="stable"))
    most = min(int((1 - KEPT_SHARE) * rows + 1e-9), declared.df // 2)
    sizes = np.unique([*range(1, min(most, SIZES // 2)), *np.geomspace(1, most, SIZES // 2).round().astype(int)])
    log_p, size = min((_log_p(declared, ranks < size) + log_choose(rows, size), size) for size in sizes.tolist())
    if not log_p < np.log(GROUP_P):
        return None
    fit = quick_fit(study.fit.design, study.sample)
    beta = fit.beta + fit.inverse @ ((declared.residuals - trimmed) @ declared.basis)
    limit = np.abs(trimmed[(ranks == size) | (ranks == size - 1)]).mean()
    design = study.fit.design
    if design.factors:  # all the rows have other means than the sample
        beta[0] += (study.fit.means - fit.means) @ np.append(-beta, 1)
    return ranks < size, lambda frame: np.abs(design.weighted(frame) @ np.append(-beta, 1)) > limit


def _far_on_a_predictor(study: Study, declared: Likelihood) -> tuple[Mask, RowFilter] | None:
    design = study.fit.design
    x = design.matrix(study.sample)
    columns = [coded.columns.start for coded in design.terms if coded.is_number]
    centres = np.median(x[:, columns], axis=0)
    spreads = np.array([robust_spread(x[:, column]) or np.inf for column in columns])

    def is_far(frame: Frame) -> Mask:
        return np.asarray((np.abs(design.matrix(frame)[:, columns] - centres) > FAR * spreads).any(axis=1))

    dropped = is_far(study.sample)
    if not 0 < dropped.sum() <= min((1 - KEPT_SHARE) / 2 * len(dropped), declared.df // 2):
        return None
    # Many far rows are a skewed predictor, which a curve describes better.
    is_clear = _log_p(declared, dropped) < np.log(FAR_P) and declared.deviance(dropped) < declared.deviance()
    return (dropped, is_far) if is_clear else None


def _shared_label(study: Study, dropped: Mask) -> str | None:
    frame = study.spare
    inside = np.isin(frame.row, study.sample.row[dropped])
    for name, column in frame.columns.items():
        if isinstance(column, Labels) and inside.sum() > 2:
            level = column.codes[inside][0]
            if (
                level >= 0
                and (column.codes[inside] == level).all()
                and (column.codes == level).sum() <= 2 * inside.sum()
            ):
                return name
    return None


def _is_stretch(study: Study, dropped: Mask) -> bool:
    if study.plan.time is None:
        return False
    times = numbers(study.plan.time, study.sample)
    within = (times >= times[dropped].min()) & (times <= times[dropped].max())
    return bool(within.sum() <= 1.25 * dropped.sum())


def heavy_tails(conclusions: Conclusions, declared: Likelihood) -> Tails:
    """The fit with t errors, on the sample. Its shift from least squares there is applied to the declared estimates."""
    study = conclusions.study
    residuals, scale, degrees = student_fit(declared.basis, declared.residuals)
    fit = quick_fit(study.fit.design, study.sample)
    shift: Floats = fit.inverse @ ((declared.residuals - residuals) @ declared.basis)
    # The declared errors are kept: that a fit is more efficient is no challenge to a conclusion.
    estimates = conclusions.under(replace(study.fit, beta=study.fit.beta + shift))
    changes = conclusions.changes(conclusions.under(study.fit), estimates)
    deviance = student_deviance(residuals, scale, degrees) - 2 * declared.log_slopes.sum() + 2
    return Tails(degrees, declared.deviance() - declared.restricted(deviance), estimates, changes)
