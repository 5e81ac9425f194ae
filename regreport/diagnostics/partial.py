"""Each predictor given the others: added-variable and component+residual plots, and a test of curvature."""

from dataclasses import dataclass

import numpy as np

from regreport.data.frame import Frame
from regreport.data.scan import total
from regreport.model.fit import Fit
from regreport.stats.arrays import Floats
from regreport.stats.distributions import t_two_sided
from regreport.stats.least_squares import norms, row_squares

BEND_P = 0.01
ANY_BEND_P = 0.05  # shared among the terms, so that a wide model shows no bend by chance
BEND_SHARE = 0.01


@dataclass(frozen=True)
class AddedVariable:
    name: str
    slope: float
    partial_correlation: float


@dataclass(frozen=True)
class Curvature:
    """The term's square, added to the model."""

    term: str
    curvature_t: float
    curvature_p: float
    share: float  # of the residual variance
    bends: bool = False


def added_variables(fit: Fit) -> list[AddedVariable]:
    alone = fit.estimates / np.sqrt(row_squares(fit.inverse))
    correlations = alone / np.sqrt(alone**2 + fit.rss)
    return [AddedVariable(fit.design.names[at], fit.estimates[at], correlations[at]) for at in range(1, len(fit.beta))]


def added_variable_points(fit: Fit, frame: Frame, column: int) -> tuple[Floats, Floats]:
    """The column and the response, each less what the other columns explain."""
    rows, direction = fit.on(frame), fit.inverse[column]
    x = rows.q @ direction / (direction @ direction)
    return x, rows.e + fit.beta[column] * x


async def curvatures(fit: Fit) -> list[Curvature]:
    terms = [coded for coded in fit.design.terms if coded.is_number]
    columns = [coded.columns.start for coded in terms]
    centres = fit.means[columns] * fit.design.intercept
    spreads = np.maximum(norms(fit.centred[:, columns]), 1e-100)

    left = await fit.within(lambda frame: ((fit.on(frame).x[:, columns] - centres) / spreads) ** 2)

    def sums(frame: Frame) -> tuple[Floats, Floats, Floats]:
        rows = fit.on(frame)
        squares = left(frame) * rows.root_weights[:, None]
        return row_squares(squares.T), rows.projected(squares), rows.e @ squares

    whole, inside, products = await total(sums)
    new = whole - row_squares(inside.T)
    explained = np.minimum(products**2 / np.where(new > 1e-11 * whole, new, np.nan), fit.rss * (1 - 1e-14))
    ts = np.sign(products) * np.sqrt(explained * (fit.df - 1) / (fit.rss - explained)) * (1 if fit.df > 1 else np.nan)
    ps, limit = [t_two_sided(t, fit.df - 1) for t in ts], min(BEND_P, ANY_BEND_P / max(len(terms), 1))
    return [
        Curvature(coded.term.text, t, p, share, bool(p < limit and share >= BEND_SHARE))
        for coded, t, p, share in zip(terms, ts, ps, explained / fit.rss, strict=True)
    ]
