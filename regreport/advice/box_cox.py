"""Two estimates of a power for the response, from all the rows: Box-Cox, and the inverse response plot."""

from dataclasses import dataclass, field

import numpy as np

from regreport.data.frame import Frame
from regreport.data.scan import together, total
from regreport.model.fit import Fit
from regreport.model.study import Study
from regreport.published import INTERNAL
from regreport.stats.arrays import Floats
from regreport.stats.curves import Curve, chebyshev_nodes, first_above, lagrange_weights, lowest, through

COARSE = np.array([-10, -7, -5, -4, *np.arange(-3, 3.1, 0.5), 4, 5, 7, 10], float)
NODES = 11
CHI_SQUARED_95 = 3.841458820694124


@dataclass(frozen=True)
class BoxCox:
    """An end of the 95% interval is NaN if it lies beyond ±10."""

    power: float
    lower: float
    upper: float
    deviance: Curve = field(metadata=INTERNAL)  # −2 log-likelihood, less its minimum


@dataclass(frozen=True)
class InverseResponse:
    power: float


def powers_of(logs: Floats, powers: Floats) -> Floats:
    """((v/g)^λ − 1)/λ from log(v/g), one column for each λ."""
    nonzero = np.where(powers == 0, 1e-30, powers)
    return np.asarray((np.expm1(nonzero[:, None] * logs) / nonzero[:, None]).T)


def obstacle(study: Study) -> str | None:
    if study.spread(study.response.node).low <= 0:
        return "the response has zero or negative values"
    if not study.config.intercept:
        return "the model has no intercept"
    return "the response has only two values" if study.distinct(study.response.node) < 3 else study.fit.obstacle


async def measure(study: Study) -> tuple[BoxCox | None, InverseResponse | None]:
    if obstacle(study):
        return None, None
    centre = float(np.log(study.fit.on(study.sample).y).mean())
    box_cox, inverse = await together(_box_cox(study.fit, centre), _inverse_response(study.fit, centre))
    return box_cox, inverse


def _powers(fit: Fit, frame: Frame, centre: float, powers: Floats) -> Floats:
    return frame.once((fit, powers.tobytes()), lambda: powers_of(np.log(fit.on(frame).y) - centre, powers))


def _window(scores: Floats) -> Floats:
    """Nodes between the neighbours of the best coarse power. Any power there is a mix of theirs."""
    best = int(np.argmin(np.where(np.isfinite(scores), scores, np.inf)))
    low, high = COARSE[max(best - 1, 0)], COARSE[min(best + 1, len(COARSE) - 1)]
    return chebyshev_nodes((low + high) / 2, (high - low) / 2, NODES)


def _quadratic(weights: Floats, gram: Floats) -> Floats:
    return np.asarray(((weights @ gram) * weights).sum(axis=1))


async def _box_cox(fit: Fit, centre: float) -> BoxCox:
    async def residual_gram(powers: Floats) -> tuple[Floats, float]:
        left = await fit.within(lambda frame: _powers(fit, frame, centre, powers))

        def sums(frame: Frame) -> tuple[Floats, Floats, float]:
            rows = fit.on(frame)
            columns = left(frame) * rows.root_weights[:, None]
            return np.dot(columns.T, columns), rows.projected(columns), float((np.log(rows.y) - centre).sum())

        whole, inside, logs = await total(sums)
        return whole - inside.T @ inside + 1e-15 * np.diag(np.diag(whole)), logs

    gram, logs = await residual_gram(COARSE)
    coarse = fit.n * np.log(np.abs(np.diag(gram))) - 2 * COARSE * logs
    nodes, usable = _window(coarse), np.isfinite(coarse)
    gram, _ = await residual_gram(nodes)
    far = through(COARSE[usable], coarse[usable], min(4, int(usable.sum())))

    def deviance(at: Floats) -> Floats:
        near = fit.n * np.log(np.abs(_quadratic(lagrange_weights(nodes, at), gram))) - 2 * at * logs
        return np.where((nodes[0] <= at) & (at <= nodes[-1]), near, far(at))

    power = lowest(deviance, np.linspace(nodes[0], nodes[-1], 33))
    least = deviance(np.array([power]))[0]
    lower, upper = (first_above(deviance, least + CHI_SQUARED_95, power, end) for end in COARSE[[0, -1]])
    return BoxCox(
        power, np.nan if lower is None else lower, np.nan if upper is None else upper, lambda at: deviance(at) - least
    )


async def _inverse_response(fit: Fit, centre: float) -> InverseResponse:
    """The λ at which a line in y^λ best follows the fitted values."""
    middle = fit.means[-1]

    async def moments(powers: Floats) -> tuple[Floats, Floats]:
        def sums(frame: Frame) -> tuple[Floats, Floats, Floats, float]:
            columns, fitted = _powers(fit, frame, centre, powers), fit.on(frame).fitted - middle
            return np.dot(columns.T, columns), columns.sum(axis=0), np.dot(fitted, columns), float(fitted.sum())

        gram, totals, products, fitted_total = await total(sums)
        return gram - np.outer(totals, totals) / fit.n, products - totals * fitted_total / fit.n

    gram, products = await moments(COARSE)
    nodes = _window(-(products**2) / np.diag(gram))
    gram, products = await moments(nodes)

    def unexplained(at: Floats) -> Floats:
        weights = lagrange_weights(nodes, at)
        return -((weights @ products) ** 2) / _quadratic(weights, gram)

    return InverseResponse(lowest(unexplained, np.linspace(nodes[0], nodes[-1], 33)))
