"""Ridge regression on the scale of MASS::lm.ridge, from one singular value decomposition of the factor R."""

from dataclasses import dataclass, field, replace

import numpy as np

from regreport.data.frame import Frame
from regreport.data.scan import total
from regreport.diagnostics.collinearity import VIF_LIMIT
from regreport.model.fit import Fit
from regreport.model.study import Study
from regreport.model.trial import Trial, score_fit
from regreport.stats.arrays import Floats
from regreport.stats.curves import first_above, lowest, through
from regreport.stats.least_squares import norms, row_squares

POINTS_PER_DECADE = 3


@dataclass(frozen=True, eq=False)
class Path:
    """The fit at any λ. The standardised predictors are U·diag(singular)·directionsᵀ."""

    fit: Fit
    singular: Floats
    directions: Floats  # a row for each column of [1 X], zero for one that does not vary
    to_basis: Floats  # the weighted [1 X] @ to_basis = U·diag(singular)
    products: Floats  # Uᵀy
    unexplained: float

    @classmethod
    def of(cls, fit: Fit) -> "Path":
        """Weights count as if their mean were 1."""
        spreads = norms(fit.centred)[:-1]
        varies = spreads > 1e-12 * norms(fit.factor)[:-1]
        varies[0] = False
        scaling = np.where(varies, np.sqrt(fit.n) / spreads, 0)
        left, singular, right = np.linalg.svd(fit.centred[:, :-1] * scaling, full_matrices=False)
        rank = min(int((singular > 1e-11 * singular[0]).sum()), fit.n - fit.design.intercept)
        to_basis = right[:rank].T * scaling[:, None]
        to_basis[0] = -fit.means[:-1] @ to_basis * fit.design.intercept
        products = left[:, :rank].T @ fit.centred[:, -1]
        unexplained = float(((fit.centred[:, -1] - left[:, :rank] @ products) ** 2).sum())
        return cls(fit, singular[:rank], right[:rank].T, to_basis, products, unexplained)

    def shrunk(self, penalties: Floats) -> Floats:
        """1/(d² + λ), a column for each λ."""
        return np.asarray(1 / np.add.outer(self.singular**2, penalties))

    def slopes(self, penalties: Floats) -> Floats:
        """On the basis."""
        return self.shrunk(penalties) * (self.singular * self.products)[:, None]

    def rss(self, penalties: Floats) -> Floats:
        return np.asarray(self.unexplained + self.products**2 @ (penalties * self.shrunk(penalties)) ** 2)

    def gcv(self, penalties: Floats) -> Floats:
        return np.asarray(self.rss(penalties) / (self.fit.n - self.singular**2 @ self.shrunk(penalties)) ** 2)

    def largest_vif(self, penalties: Floats) -> Floats:
        return np.asarray(
            (self.directions**2 @ (self.fit.n * (self.singular[:, None] * self.shrunk(penalties)) ** 2)).max(axis=0)
        )

    def at(self, penalty: float) -> Fit:
        """As a Fit with no standard errors, whose leverages are ridge's own."""
        fit, penalties = self.fit, np.array([penalty])
        constant = np.eye(len(fit.beta), 1) * fit.design.intercept
        beta = (self.to_basis @ self.slopes(penalties) + constant * fit.means[-1])[:, 0]
        inverse = np.column_stack(
            [constant / np.sqrt(fit.total_weight), self.to_basis * np.sqrt(self.shrunk(penalties)[:, 0])]
        )
        return replace(fit, beta=beta, inverse=inverse, rss=float(self.rss(penalties)[0]), root=inverse * np.nan)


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
    path: Path = field(repr=False)
    trial: Trial = field(repr=False)
    grid: Floats = field(repr=False)
    errors: Floats = field(repr=False)  # the mean squared leave-one-out error along the grid
    error_limit: float = field(repr=False)


async def measure(study: Study) -> Ridge:
    fit, path = study.fit, Path.of(study.fit)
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
    trial = await score_fit(study, "Ridge", path.at(penalty))
    return Ridge(
        lambda_=penalty,
        glmnet_lambda=penalty * np.sqrt(fit.tss / fit.total_weight) / fit.n,
        suggested_lambda=penalty_at(suggested),
        reason=reason,
        rules=rules,
        coefficients=[Estimate(fit.design.names[column], trial.fit.beta[column]) for column in fit.design.columns],
        r_squared=trial.fit.r_squared,
        loo_rmse=trial.loo_rmse,
        largest_vif=float(path.largest_vif(np.array([penalty]))[0]),
        path=path,
        trial=trial,
        grid=np.exp(logs),
        errors=errors,
        error_limit=limit,
    )


def _closed_rules(path: Path) -> dict[str, float]:
    """Hoerl, Kennard and Baldwin's and Lawless and Wang's, with MASS's p − 2."""
    fit, spare = path.fit, len(path.singular) - 2
    scaled = spare * fit.sigma**2 if spare >= 0 else np.nan
    return {
        "hkb": scaled / ((path.products / path.singular) ** 2).sum(),
        "lw": scaled * fit.n / (path.products**2).sum(),
    }


def _log_grid(path: Path, hkb: float) -> Floats:
    """From where λ changes nothing to where nothing is left of the slopes."""
    noise = path.fit.sigma**2 / ((path.products / path.singular) ** 2).sum()
    weakest = path.singular[-1] ** 2
    low = max(np.fmin(1e-3 * weakest, np.fmax(hkb, noise) / 30), 1e-9 * weakest)
    high = 1e3 * path.singular[0] ** 2
    return np.linspace(np.log(low), np.log(high), int(POINTS_PER_DECADE * np.log10(high / low)) + 2)


async def _leave_one_out(path: Path, penalties: Floats) -> tuple[Floats, Floats]:
    """The mean of (e/(1 − h))² at each λ, and its standard error."""
    fit, slopes, shrunk = path.fit, path.slopes(penalties), path.shrunk(penalties)
    scale = np.sqrt(fit.tss / fit.n)

    def sums(frame: Frame) -> Floats:
        weighted = fit.design.weighted(frame)
        basis, constant = fit.design.split(frame).times(path.to_basis), weighted[:, 0] * fit.design.intercept
        misses = slopes.T @ basis.T
        misses -= weighted[:, -1] - constant * fit.means[-1]
        slack = shrunk.T @ np.square(basis, out=basis).T
        slack -= 1 - constant**2 / fit.total_weight
        misses /= np.multiply(slack, scale, out=slack)
        return np.array([np.square(misses, out=misses).sum(axis=1), row_squares(misses)])

    squares, fourths = await total(sums) / fit.n
    units = fit.tss / fit.total_weight
    return units * squares, units * np.sqrt(np.maximum(fourths - squares**2, 0) / (fit.n - 1))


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
