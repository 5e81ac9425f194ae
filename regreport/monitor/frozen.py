"""An earlier run's model, rebuilt from its files and scored on the rows that its fit never saw."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from regreport.data.frame import Frame
from regreport.design.inverse import scale_of
from regreport.design.matrix import make_design
from regreport.design.names import Names
from regreport.design.plan import Formula
from regreport.errors import Refusal
from regreport.model.forecaster import Forecaster
from regreport.model.scoring import Score
from regreport.model.study import Study
from regreport.monitor.fingerprint import unseen_rows
from regreport.monitor.snapshot import State
from regreport.stats.arrays import Floats, Mask
from regreport.stats.distributions import t_critical
from regreport.stats.least_squares import covariance_root


async def score_frozen(state: State | None, study: Study) -> Score | None:
    """None if today's run does not read every column that the earlier model needs, as the same kind."""
    try:
        forecaster = _rebuilt(state.respelt(study.plan.columns), study) if state else None
    except Refusal:
        return None
    if state is None or forecaster is None:
        return None
    design = forecaster.design

    def is_complete(frame: Frame) -> Mask:
        return np.asarray(np.isfinite(design.matrix(frame)).all(axis=1) & (design.weights_of(frame) > 0))

    if not is_complete(study.sample).any():
        return None
    if state.fingerprint is None:
        return await forecaster.score(is_complete)
    is_unseen = await unseen_rows(state.fingerprint, study)
    return is_unseen and await forecaster.score(lambda frame: is_complete(frame) & is_unseen(frame))


def _rebuilt(state: State, study: Study) -> Forecaster | None:
    if state.recipe.absorb:
        return None
    read = [name for name in study.plan.names.columns if name in study.plan.columns]
    names = Names(read, state.recipe.derive, read=study.plan.columns)
    forecaster = stored_forecaster(state, names, state.recipe.weights)
    if forecaster is None:
        return None
    formula = forecaster.design.formula
    columns = {name for term in (formula.response, *formula.predictors) for name in term.node.columns()}
    is_usable = columns <= study.plan.columns.keys() and all(
        (study.plan.columns[name].kind == "category") == (name in state.recipe.levels)
        for name in columns & set(state.profile)
    )
    return forecaster if is_usable else None


def stored_forecaster(state: State, names: Names, weights: str | None) -> Forecaster | None:
    """None if it has no estimates, or if these names give its terms other columns."""
    model, recipe = state.model, state.recipe
    formula = Formula(names.term(model.response), tuple(map(names.term, model.predictors)))
    knots = {node: tuple(recipe.knots[text]) for node, text in formula.splines().items()}
    design = make_design(formula, recipe.levels, knots, recipe.intercept, names.term(weights).node if weights else None)
    estimates = {row.name: row.estimate for row in model.coefficients if row.estimate is not None}
    if not estimates or not set(estimates) <= set(design.names):
        return None
    profiles = {
        node: state.profile[node.name]
        for node in (*formula.inputs(), *formula.response.node.variables())
        if node.name in state.profile
    }
    ranges = {
        node: (own.low, own.high) for node, own in profiles.items() if own.levels is None and node in formula.inputs()
    }
    scale = scale_of(formula.response.node, frozenset(node for node, own in profiles.items() if own.low > 0))
    beta = np.array([estimates.get(name, 0.0) for name in design.names])
    critical = t_critical(model.confidence, model.df_test)
    lost = [at for at in design.columns if design.names[at] not in estimates]
    mixes = [[recipe.aliased.get(design.names[at], {}).get(name, 0.0) for at in lost] for name in design.names]
    estimable = partial(_estimable, lost, np.array(mixes)) if lost else None
    if recipe.root:
        root = np.array([recipe.root.get(name, [0.0] * len(recipe.root)) for name in design.names])
    else:
        root = _root(model.covariance, design.names)
    return Forecaster(design, scale, beta, root, model.sigma or 0.0, critical, ranges, estimable)


def _estimable(lost: list[int], mixes: Floats, rows: Floats) -> Mask:
    """Whether each column with no estimate is the same mix of the others as it was in the data."""
    return np.asarray((np.abs(rows[:, lost] - rows @ mixes) <= 1e-6 * (np.abs(rows) @ np.abs(mixes))).all(axis=1))


def _root(covariance: Mapping[str, dict[str, float | None]], names: tuple[str, ...]) -> Floats:
    matrix = np.array([[covariance.get(row, {}).get(column) or 0.0 for column in names] for row in names])
    scales = np.sqrt(np.diag(matrix))
    scales[scales == 0] = 1
    return np.asarray(scales[:, None] * covariance_root(matrix / np.outer(scales, scales)))
