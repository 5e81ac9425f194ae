"""The choice of ridge's λ."""

from dataclasses import dataclass, field

import numpy as np

from regreport.data.frame import Frame
from regreport.data.scan import total
from regreport.diagnostics.collinearity import VIF_LIMIT
from regreport.model.alternatives import Alternative, Proposal, evaluate
from regreport.model.fit import FULL_LEVERAGE
from regreport.model.ridge_path import RidgePath
from regreport.model.study import Study
from regreport.published import INTERNAL
from regreport.stats.arrays import Floats
from regreport.stats.curves import first_above, lowest, through
from regreport.stats.least_squares import row_squares

POINTS_PER_DECADE = 3


@dataclass(frozen=True)
class Estimate:
    name: str
    estimate: float


@dataclass(frozen=True)
class Ridge:
    lambda_: float
    glmnet_lambda: float
    suggested_lambda: float
    reason: str
    rules: dict[str, float]
    coefficients: list[Estimate]
    r_squared: float
    loo_rmse: float
    largest_vif: float
    path: RidgePath = field(metadata=INTERNAL)
    trial: Alternative = field(metadata=INTERNAL)
    grid: Floats = field(metadata=INTERNAL)
    errors: Floats = field(metadata=INTERNAL)  # the mean squared leave-one-out error along the grid
    error_limit: float = field(metadata=INTERNAL)


async def measure(study: Study) -> Ridge:
    fit, path = study.fit, RidgePath.of(study.fit)
    rules = _closed_rules(path)
    logs = _log_grid(path, rules["hkb"])
    errors, spreads = await _leave_one_out(path, np.exp(logs))
    curve = through(logs, errors, 8)
    least = lowest(curve, logs)
    limit = float(curve(np.array([least]))[0] + np.interp(least, logs, spreads))
    steady = first_above(lambda at: -path.largest_vif(np.exp(at)), -VIF_LIMIT, least, logs[-1])
    suggested, reason = _suggestion(
        least, logs[-1] if steady is None else steady, first_above(curve, limit, least, logs[-1]), logs
    )

    def penalty_at(log: float) -> float:
        return 0.0 if log < logs[1] and not fit.overfull else float(np.exp(log))

    rules = {"gcv": penalty_at(lowest(lambda at: path.gcv(np.exp(at)), logs)), "loo": penalty_at(least), **rules}
    penalty = penalty_at(suggested) if study.config.ridge.penalty is None else study.config.ridge.penalty
    trial = await evaluate(study, Proposal("Ridge", "ridge", penalty=penalty), path)
    assert trial.ridge is not None
    return Ridge(
        lambda_=penalty,
        glmnet_lambda=penalty * np.sqrt(fit.tss / fit.total_weight) / fit.n,
        suggested_lambda=penalty_at(suggested),
        reason=reason,
        rules=rules,
        coefficients=[Estimate(fit.design.names[column], trial.ridge.beta[column]) for column in fit.design.columns],
        r_squared=trial.r_squared,
        loo_rmse=trial.loo_rmse,
        largest_vif=float(path.largest_vif(np.array([penalty]))[0]),
        path=path,
        trial=trial,
        grid=np.exp(logs),
        errors=errors,
        error_limit=limit,
    )


def _closed_rules(path: RidgePath) -> dict[str, float]:
    """Hoerl, Kennard and Baldwin's and Lawless and Wang's, with MASS's p − 2."""
    fit, spare = path.fit, len(path.singular) - 2
    scaled = spare * fit.sigma**2 if spare >= 0 else np.nan
    return {
        "hkb": scaled / ((path.products / path.singular) ** 2).sum(),
        "lw": scaled * fit.n / (path.products**2).sum(),
    }


def _log_grid(path: RidgePath, hkb: float) -> Floats:
    """From where λ changes nothing to where nothing is left of the slopes."""
    noise = path.fit.sigma**2 / ((path.products / path.singular) ** 2).sum()
    weakest = path.singular[-1] ** 2
    low = max(np.fmin(1e-3 * weakest, np.fmax(hkb, noise) / 30), 1e-9 * weakest)
    high = 1e3 * path.singular[0] ** 2
    return np.linspace(np.log(low), np.log(high), int(POINTS_PER_DECADE * np.log10(high / low)) + 2)


async def _leave_one_out(path: RidgePath, penalties: Floats) -> tuple[Floats, Floats]:
    """The mean of (e/(1 − h))² at each λ, and its standard error."""
    fit, slopes, shrunk = path.fit, path.slopes(penalties), path.shrunk(penalties)
    scale = np.sqrt(fit.tss / fit.n)

    def sums(frame: Frame) -> tuple[Floats, int]:
        weighted = fit.design.weighted(frame)
        basis, constant = fit.design.split(frame).times(path.to_basis), weighted[:, 0] * fit.design.intercept
        misses = slopes.T @ basis.T
        misses -= weighted[:, -1] - constant * fit.means[-1]
        slack = shrunk.T @ np.square(basis, out=basis).T
        # Where the effects' leverage is not known, its mean serves to choose λ.
        absorbed = fit.design.absorbed_leverage(frame) if fit.has_leverage else fit.absorbed_df / fit.n
        unshrunk = constant**2 / fit.total_weight + absorbed
        slack -= 1 - unshrunk
        is_pinned = unshrunk > FULL_LEVERAGE
        slack[:, is_pinned] = np.inf
        misses /= np.multiply(slack, scale, out=slack)
        return np.array([np.square(misses, out=misses).sum(axis=1), row_squares(misses)]), int((~is_pinned).sum())

    powers, rows = await total(sums)
    squares, fourths = powers / rows
    units = fit.tss / fit.total_weight
    return units * squares, units * np.sqrt(np.maximum(fourths - squares**2, 0) / (rows - 1))


def _suggestion(least: float, steady: float, costly: float | None, logs: Floats) -> tuple[float, str]:
    """All as log λ: the error's minimum, then where no VIF is high, and where the error passes its limit."""
    if least > logs[-2]:
        return least, "The error keeps falling as the slopes shrink to nothing: the predictors do not help to predict."
    if steady <= least + 1e-9 and least < logs[1]:
        return least, "The leave-one-out error is least with no shrinkage at all."
    if steady <= least + 1e-9:
        return least, f"The leave-one-out error is least there, and no ridge VIF passes {VIF_LIMIT}."
    if costly is not None and costly < steady:
        return (
            costly,
            f"A VIF still passes {VIF_LIMIT} there, "
            "but a larger λ would put the error more than one standard error above its minimum.",
        )
    return (
        steady,
        f"It is the smallest λ past the error's minimum at which no ridge VIF passes {VIF_LIMIT}, "
        "and costs less than one standard error.",
    )
