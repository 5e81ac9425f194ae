"""Which rows a model is fitted on when each row is predicted: the same choice for every model of a study."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from regreport.data.frame import Frame, keys_of
from regreport.data.scan import Reducer, together, total
from regreport.design.evaluate import labels_of, numbers, values
from regreport.design.inverse import Scale
from regreport.design.matrix import Design
from regreport.model.fit import solved
from regreport.model.ridge_path import RidgePath
from regreport.model.scoring import Predicted, RowFilter, Score, score
from regreport.model.study import Study
from regreport.stats.arrays import Floats, Ints
from regreport.stats.hashing import seeded_uniform
from regreport.stats.least_squares import stacked, triangular

FOLDS = 5
MOST_UNSEEN = 0.02


@dataclass(frozen=True)
class Folds:
    """In time, a fold is predicted from the earlier ones; otherwise from all the others."""

    kind: Literal["time", "clusters"]
    count: int
    fold_of: Callable[[Frame], Ints]

    async def score(self, design: Design, scale: Scale, penalty: float | None, study: Study) -> Score:
        in_time, fold_of = self.kind == "time", self.fold_of
        folds = range(FOLDS + in_time)

        def factors(frame: Frame) -> list[Floats]:
            own = fold_of(frame)
            return [triangular(design.weighted(frame)[own == fold]) for fold in folds]

        parts, sizes = await together(
            Reducer(factors, lambda a, b: list(map(stacked, a, b))),
            total(lambda frame: np.bincount(fold_of(frame), minlength=len(folds)).astype(float)),
        )
        betas = np.zeros((len(folds), len(design.names)))
        for fold in folds:
            others = [other for other in folds if other < fold or (other > fold and not in_time)]
            if sizes[fold] and sizes[others].sum():
                factor = triangular(np.vstack([parts[other] for other in others]))
                fit = solved(design, factor, int(sizes[others].sum()))
                betas[fold] = fit.beta if penalty is None or not fit.slopes else RidgePath.of(fit).at(penalty).beta

        def predict(frame: Frame) -> Predicted:
            return Predicted((design.matrix(frame)[:, :-1] * betas[fold_of(frame)]).sum(axis=1))

        later: RowFilter | None = (lambda frame: fold_of(frame) > 0) if in_time else None
        return await score(predict, scale, study.fit.design.weights_of, later)


def folds_of(study: Study) -> Folds | None:
    """None means that rows are left out one at a time. So they are wherever folds would handicap a model.

    Absorbed effects are learnt from all the rows, so folds cannot be scored under them.
    """

    def choose() -> Folds | None:
        folds = None if study.plan.absorbed() else _natural_folds(study)
        return folds if folds and _unseen_levels(study, folds) <= MOST_UNSEEN else None

    return study.sample.once("folds", choose)


def _unseen_levels(study: Study, folds: Folds) -> float:
    """The share of the predicted rows with a level, in any of the user's models, that their fit never saw."""
    fold = folds.fold_of(study.sample)
    is_unseen = np.zeros(len(fold), bool)
    for node in filter(study.is_category, {node for term in study.plan.terms() for node in term.node.variables()}):
        codes = labels_of(node, study.sample).codes
        for own in np.unique(fold):
            others = fold < own if folds.kind == "time" else fold != own
            is_unseen |= (fold == own) & ~np.isin(codes, codes[others])
    return float(is_unseen[fold > 0 if folds.kind == "time" else fold >= 0].mean())


def _natural_folds(study: Study) -> Folds | None:
    """Stretches of time, or whole clusters."""
    fit, cluster, time, seed = study.fit, study.plan.cluster, study.plan.time, study.config.seed
    if time and fit.df >= fit.n / 2 + FOLDS:
        cuts = np.quantile(numbers(time, study.sample), 0.5 + np.arange(FOLDS) / (2 * FOLDS), method="inverted_cdf")
        if cuts[0] < study.spread(time).high:
            return Folds("time", FOLDS, lambda frame: np.searchsorted(cuts, numbers(time, frame)))
    if cluster is None or fit.obstacle:
        return None

    def draws(frame: Frame) -> Floats:
        return seeded_uniform(keys_of(values(cluster, frame)), seed)

    keys = np.unique(draws(study.sample))
    edges = np.quantile(keys, np.arange(1, FOLDS) / FOLDS)
    return Folds("clusters", min(FOLDS, len(keys)), lambda frame: np.searchsorted(edges, draws(frame)))
