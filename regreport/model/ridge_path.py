"""Ridge regression on the scale of MASS::lm.ridge, from one singular value decomposition of the factor R."""

from dataclasses import dataclass

import numpy as np

from regreport.data.frame import Frame
from regreport.design.matrix import Design
from regreport.model.fit import FULL_LEVERAGE, Fit
from regreport.stats.arrays import Floats
from regreport.stats.least_squares import norms, row_squares


@dataclass(frozen=True, eq=False)
class RidgeFit:
    design: Design
    beta: Floats
    hat_root: Floats  # a row's leverage is the squared length of its weighted [1 X] @ hat_root
    r_squared: float

    def left_out(self, frame: Frame) -> Floats:
        """What the other rows predict for each: y − e/(1 − h)."""
        matrix = self.design.matrix(frame)
        leverage = row_squares(self.design.split(frame).times(self.hat_root)) + self.design.absorbed_leverage(frame)
        residuals = matrix[:, -1] - matrix[:, :-1] @ self.beta
        actual = self.design.observed(frame)[:, -1]
        return np.asarray(actual - residuals / np.where(leverage > FULL_LEVERAGE, np.nan, 1 - leverage))


@dataclass(frozen=True, eq=False)
class RidgePath:
    """The fit at any λ. The standardised predictors are U·diag(singular)·directionsᵀ."""

    fit: Fit
    singular: Floats
    directions: Floats  # a row for each column of [1 X], zero for one that does not vary
    to_basis: Floats  # the weighted [1 X] @ to_basis = U·diag(singular)
    products: Floats  # Uᵀy
    unexplained: float

    @classmethod
    def of(cls, fit: Fit) -> "RidgePath":
        """Weights count as if their mean were 1."""
        spreads = norms(fit.centred)[:-1]
        varies = spreads > 1e-12 * norms(fit.factor)[:-1]
        varies[0] = False
        scaling = np.where(varies, np.sqrt(fit.n) / spreads, 0)
        left, singular, right = np.linalg.svd(fit.centred[:, :-1] * scaling, full_matrices=False)
        rank = min(int((singular > 1e-11 * singular[0]).sum()), fit.n - fit.absorbed_df - fit.design.intercept)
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
        rows = self.fit.n - self.fit.absorbed_df
        return np.asarray(self.rss(penalties) / (rows - self.singular**2 @ self.shrunk(penalties)) ** 2)

    def largest_vif(self, penalties: Floats) -> Floats:
        return np.asarray(
            (self.directions**2 @ (self.fit.n * (self.singular[:, None] * self.shrunk(penalties)) ** 2)).max(axis=0)
        )

    def at(self, penalty: float) -> RidgeFit:
        fit, penalties = self.fit, np.array([penalty])
        constant = np.eye(len(fit.beta), 1) * fit.design.intercept
        beta = (self.to_basis @ self.slopes(penalties) + constant * fit.means[-1])[:, 0]
        hat_root = np.column_stack(
            [constant / np.sqrt(fit.total_weight), self.to_basis * np.sqrt(self.shrunk(penalties)[:, 0])]
        )
        r_squared = float(np.divide(fit.whole_tss - self.rss(penalties)[0], fit.whole_tss))
        return RidgeFit(fit.design, beta, hat_root, r_squared)
