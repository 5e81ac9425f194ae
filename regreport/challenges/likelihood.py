"""One scale for every explanation: −2 log-likelihood on the sample, plus what the search for it cost."""

from dataclasses import dataclass, replace

import numpy as np

from regreport.data.frame import Frame
from regreport.data.rows import run_on
from regreport.model.alternatives import Proposal, design_of
from regreport.model.fit import Fit, layout_on, quick_fit
from regreport.model.study import Study
from regreport.stats.arrays import Floats, Mask
from regreport.stats.distributions import log_choose
from regreport.stats.factors import Factors
from regreport.stats.least_squares import row_squares

EVIDENCE = 6  # a term that was searched for costs log n + this...
LEAST_GAIN = 0.02  # ...and must cut the residual sum of squares by about this share
MOST_SET_ASIDE = 3
LAST_REMEDY = 10  # more for leaving out two rows or more, so that a better form is preferred


def term_cost(rows: int, columns: int = 1) -> float:
    return float(max(columns * np.log(rows) + EVIDENCE, LEAST_GAIN * rows * (1 + (columns - 1) / 6)))


def rows_cost(rows: int, dropped: int) -> float:
    return 2 * log_choose(rows, dropped) + 2 * dropped


def scale_slopes(study: Study, fit: Fit, frame: Frame) -> Floats:
    """For each row, how fast the declared response moves with that of this fit."""
    formula, y = fit.design.formula, fit.on(frame).y
    if formula.response == study.response:
        return np.ones(len(frame))
    scale, step = study.scale_of(formula), 1e-6 * (np.abs(y) + fit.sigma)
    return (scale.back(y + step) - scale.back(y)) / step


def _restriction(study: Study, weights: Floats, frame: Frame) -> tuple[float, float]:
    """The share of the rows that the declared effects leave free, and what these weights add to log det DᵀWD.

    Without them, many small levels would overstate all evidence, and favour any weights that differ within a level.
    """
    if (layout := layout_on(study.fit.design, frame)) is None:
        return 1.0, 0.0
    level = layout.codes(frame)[0]
    means = np.bincount(level, weights) / np.bincount(level)
    return 1 - (layout.rank - 1) / len(frame), float((np.log(means) - np.log(weights).mean()).sum())


@dataclass(frozen=True)
class Likelihood:
    """A model's fit to some rows, from which its deviance follows with any of them left out."""

    basis: Floats  # orthonormal
    residuals: Floats  # weighted
    log_slopes: Floats  # of the weighted response against the declared one
    free_share: float = 1.0
    log_volume: float = 0.0
    factors: Factors | None = None  # those absorbed, with an entry for each row
    absorbed_df: int = 0
    absorbed_leverage: Floats | float = 0.0

    @classmethod
    def of(cls, study: Study, proposal: Proposal, frame: Frame) -> "Likelihood":
        own = Frame(frame.row, frame.columns)  # so that its matrices do not outlive this
        design = run_on(own, design_of(study, proposal))
        fit = quick_fit(design, own, layout := layout_on(design, frame))
        rows, weights = fit.on(own), design.weights_of(own)
        log_slopes = np.log(rows.root_weights / np.abs(scale_slopes(study, fit, own)))
        result = cls(rows.q, rows.e, log_slopes, *_restriction(study, weights, frame))
        if layout:
            factors = Factors(layout.codes(own), layout.factors.sizes, weights)
            leverage = weights * (layout.least_leverage(own) - 1 / layout.weight)
            result = replace(result, factors=factors, absorbed_df=fit.absorbed_df, absorbed_leverage=leverage)
        own.forget()
        return result

    @property
    def df(self) -> int:
        return len(self.basis) - len(self.basis.T) - self.absorbed_df

    def within(self, weighted: Floats) -> Floats:
        """What any absorbed effects leave of these columns."""
        return self.factors.within(weighted) if self.factors else weighted

    def restricted(self, deviance: float) -> float:
        return self.free_share * deviance + self.log_volume

    def rss(self, dropped: Mask) -> float:
        """Without those rows: RSS − eᵀ(I − H)⁻¹e over them."""
        basis, residuals = self.basis[dropped], self.residuals[dropped]
        whole = self.residuals @ self.residuals
        if self.factors and len(basis):  # the effects move too, so this is a refit
            others = replace(self.factors, weights=self.factors.weights * ~dropped)
            left = others.within(np.column_stack([self.basis, self.residuals]) * ~dropped[:, None])
            fall = whole - ((left[:, -1] - left[:, :-1] @ np.linalg.lstsq(left[:, :-1], left[:, -1])[0]) ** 2).sum()
        elif len(basis) < basis.shape[1]:
            fall = residuals @ np.linalg.solve(np.eye(len(basis)) * (1 + 1e-10) - basis @ basis.T, residuals)
        else:
            products = residuals @ basis
            rest = np.eye(basis.shape[1]) * (1 + 1e-10) - basis.T @ basis
            fall = residuals @ residuals + products @ np.linalg.solve(rest, products)
        return float(max(whole - fall, 1e-14 * whole))

    def deviance(self, dropped: Mask | None = None) -> float:
        """With the Jacobian, and with the cost of choosing any rows that are left out."""
        rows = len(self.residuals)
        dropped = np.zeros(rows, bool) if dropped is None else dropped
        normal = rows * (np.log(2 * np.pi * self.rss(dropped) / rows) + 1)
        deviance = float(normal - 2 * rows * self.log_slopes[~dropped].mean())
        return self.restricted(deviance) + rows_cost(rows, int(dropped.sum()))

    def robust_deviance(self) -> float:
        """The least deviance with up to three of its own worst rows left out, so that they decide nothing."""
        slack = np.maximum(1 - row_squares(self.basis) - self.absorbed_leverage, 1e-8)
        ranks = np.argsort(np.argsort(-(self.residuals**2) / slack, kind="stable"))
        counts = range(min(MOST_SET_ASIDE, self.df // 5) + 1)
        return min(self.deviance(ranks < count) + (LAST_REMEDY if count > 1 else 0) for count in counts)
