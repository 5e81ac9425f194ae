"""Each unused column, added to the model."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from regreport.challenges.absorbing import absorbing, can_absorb
from regreport.challenges.likelihood import term_cost
from regreport.challenges.spare import Spare, is_named_as_label
from regreport.challenges.trial import Trial, try_out
from regreport.data.frame import Frame, Values
from regreport.data.rows import run_on
from regreport.design.matrix import MAX_COLUMNS
from regreport.design.survey import MAX_LEVELS
from regreport.design.syntax import quoted
from regreport.model.alternatives import Proposal
from regreport.model.conclusions import SIZE_SHARE, Conclusions, Estimate, kind_of_change
from regreport.model.fit import Fit, least_squares, quick_fit
from regreport.model.sandwich import with_errors
from regreport.model.study import Study
from regreport.stats.arrays import Floats, Ints
from regreport.stats.distributions import f_above, t_two_sided
from regreport.stats.factors import Factors
from regreport.stats.least_squares import row_squares

COLUMN_P = 0.001  # shared among the columns
LEANING_P = 0.2
PLAIN_P = 1e-6
MIN_DF = 5
REFITTED = 2
MADE_FROM = 0.9  # of the residual variance: a number that explains more, and overturns nothing, is likely a result
RESTATES = 0.999  # of the residual variance: a number that explains more is the response over again
LEAST_LEFT = 0.02  # of a conclusion's information: with less, the column is the predictor over again


@dataclass(frozen=True)
class Omitted:
    trial: Trial
    column: str
    p: float  # allowing for the number of columns
    conclusions: Conclusions  # on the sampled rows that have the column
    before: list[Estimate]
    others: list[str]  # the other columns that would change a conclusion


@dataclass(frozen=True)
class _Screened:
    spare: Spare
    text: str
    df: int
    p: float
    gain: float
    gravity: int  # of the gravest change
    is_label: bool = False


async def find_omitted(conclusions: Conclusions, columns: list[Spare]) -> Omitted | None:
    """The column that changes a conclusion most gravely, or else the one that adds most, if any adds clearly."""
    screened = [own for own in _screen(conclusions, columns) if own.p * len(columns) < COLUMN_P]
    screened.sort(key=lambda own: (-own.gravity, -own.gain))
    tried = [
        _refit(conclusions, own, len(columns))
        for own in screened[: REFITTED if screened and screened[0].gravity else 1]
    ]
    if not tried:
        return None
    best = min(tried, key=lambda own: (not reversals(own), not own.trial.changes))
    others = dict.fromkeys(own.spare.name for own in screened if own.gravity and own.spare.name != best.column)
    return replace(best, others=list(others))


def reversals(found: Omitted) -> list[str]:
    alpha = found.conclusions.study.alpha
    return [
        own.name for own in found.trial.changes if own.kind == "sign" and _is_reversal(own.p_before, own.p_after, alpha)
    ]


def _is_reversal(p_before: float, p_after: float, alpha: float) -> bool:
    """Of a change of sign: significant both ways, or a leaning that turns into its plain opposite."""
    return p_before < alpha or (p_before < LEANING_P and p_after < PLAIN_P)


def _moves(before: float, after: float) -> bool:
    """A column that only widens or narrows an interval has confounded nothing."""
    return abs(after - before) > SIZE_SHARE * abs(before)


def _refit(conclusions: Conclusions, screened: _Screened, tried: int) -> Omitted:
    study = conclusions.study
    frame = _rows_with(screened.spare, study.spare.row, study.spare.columns)
    own = replace(conclusions, study=run_on(frame, _on_rows(study, frame)))
    formula = study.plan.formula(study.response.text, [*study.plan.declared.texts, screened.text])
    proposal = Proposal(f"With {screened.spare.name}", "challenge", formula)
    if screened.is_label and screened.spare.codes is not None:
        levels = int(screened.spare.codes.max()) + 1
        proposal = absorbing(own.study, screened.spare.name, levels) or proposal
    trial = run_on(frame, try_out(own, proposal, term_cost(len(frame), screened.df)))
    # On fewer rows, a test may pass that page one does not report as passed.
    clear = {each.name for each in conclusions.under(study.fit) if each.p < study.alpha}
    changes = (each for each in trial.changes if each.name in clear or each.kind in ("sign", "gained"))
    trial = replace(trial, changes=[change for change in changes if _moves(change.before, change.after)])
    return Omitted(trial, screened.spare.name, screened.p * tried, own, own.under(own.study.fit), [])


def _rows_with(spare: Spare, row: Ints, columns: Mapping[str, Values]) -> Frame:
    """A frame that remembers nothing yet, and copies nothing if no row lacks the column."""
    return Frame(row, columns).where(spare.present)


async def _on_rows(study: Study, frame: Frame) -> Study:
    fit = await with_errors(await least_squares(study.fit.design), study.config.errors, study.plan)
    return replace(study, fit=fit, sample=frame)


def _screen(conclusions: Conclusions, columns: list[Spare]) -> Iterator[_Screened]:
    """With classical errors, by the Frisch-Waugh theorem."""
    study = conclusions.study
    used = {name: study.spare.columns[name] for name in study.sample.columns}
    by_rows: dict[bytes, list[Spare]] = {}
    for spare in columns:
        by_rows.setdefault(spare.present.tobytes(), []).append(spare)
    for alike in by_rows.values():
        tried = {spare.name: study.spare.columns[spare.name] for spare in alike}
        frame = _rows_with(alike[0], study.spare.row, used | tried)
        fit = quick_fit(study.fit.design, frame)
        if not fit.obstacle:
            rows = fit.on(frame)
            directions = conclusions.weights @ fit.inverse
            layout = fit.design.layout
            factors = Factors(layout.codes(frame), layout.factors.sizes, rows.root_weights**2) if layout else None
            before = conclusions.under(fit)
            base = _Base(rows.q, rows.e, rows.root_weights, directions, before, study.alpha, fit, factors)
            for spare in alike:
                yield from _as_terms(spare, base, conclusions, frame)
        frame.forget()


@dataclass(frozen=True)
class _Base:
    basis: Floats
    residuals: Floats
    root_weights: Floats
    directions: Floats  # each conclusion, on the basis
    before: list[Estimate]
    alpha: float
    fit: Fit
    factors: Factors | None  # those absorbed


def _as_terms(spare: Spare, base: _Base, conclusions: Conclusions, frame: Frame) -> Iterator[_Screened]:
    """Whole numbers are tried as levels too if their name says that they are labels."""
    study = conclusions.study
    is_label = spare.codes is not None and (spare.numbers is None or is_named_as_label(spare.name))
    if spare.numbers is not None and not (is_label and spare.name == study.plan.config.id):
        centred = (spare.numbers - spare.numbers.mean() * study.config.intercept) * base.root_weights
        centred = base.factors.within(centred[:, None])[:, 0] if base.factors else centred
        if centred.any():
            unit = centred / np.sqrt(centred @ centred)
            yield from _added(spare, spare.name, (unit @ base.basis)[None], np.array([unit @ base.residuals]), base)
    if not is_label or spare.codes is None or spare.codes.max() >= len(base.residuals) // 2:
        return
    levels = int(spare.codes.max()) + 1
    fits_as_term = levels <= min(MAX_LEVELS, MAX_COLUMNS - len(study.fit.beta))
    if not (fits_as_term or can_absorb(study, levels)):
        return
    text = spare.name if spare.numbers is None else f"category({quoted(spare.name)})"
    if base.factors or not fits_as_term:
        found = _as_factor(spare, text, base, conclusions, frame)
    else:
        sums = _level_sums(spare.codes, np.column_stack([base.basis, base.residuals]), base.root_weights)
        found = _added(spare, text, sums[:, :-1], sums[:, -1], base)
    yield from (replace(own, is_label=True) for own in found)


def _as_factor(spare: Spare, text: str, base: _Base, conclusions: Conclusions, frame: Frame) -> Iterator[_Screened]:
    """By a fit that absorbs it, beside any effects that are absorbed already."""
    design, factor = base.fit.design, conclusions.study.plan.names.term(quoted(spare.name))
    fit = quick_fit(replace(design, factors=(*design.factors, factor)), frame)
    if fit.slopes and fit.df >= MIN_DF and fit.df < base.fit.df:
        weights = conclusions.weights
        spreads = np.where(fit.estimable(weights), row_squares(weights @ fit.inverse), np.inf)
        explained = np.clip(base.fit.rss - fit.rss, 0, base.fit.rss * (1 - 1e-14))
        yield from _weighed(
            spare, text, base, base.fit.df - fit.df, explained, weights @ (fit.beta - base.fit.beta), spreads
        )


def _level_sums(codes: Ints, columns: Floats, root_weights: Floats) -> Floats:
    """The products of each column with the levels' weighted indicators, each of unit length."""
    order = np.argsort(codes, kind="stable")
    sums = np.add.reduceat(
        (columns * root_weights[:, None])[order], np.searchsorted(codes[order], np.arange(codes.max() + 1))
    )
    return np.asarray(sums / np.sqrt(np.bincount(codes, root_weights**2))[:, None])


def _added(spare: Spare, text: str, along: Floats, products: Floats, base: _Base) -> Iterator[_Screened]:
    """For orthonormal new columns Z, given ZᵀQ and Zᵀe. Of QᵀQ = I they leave I − QᵀZZᵀQ."""
    _, singular, right = np.linalg.svd(along, full_matrices=False)
    left_over = 1 - singular**2
    is_kept = left_over > 1e-8
    inverse = np.where(is_kept, 1 / np.maximum(left_over, 1e-8), 0)
    pull = right @ (along.T @ products)
    rss = float(base.residuals @ base.residuals)
    explained = min(float(products @ products + pull**2 @ inverse), rss * (1 - 1e-14))
    df = len(along) - int((~is_kept).sum())
    if df < 1 or base.fit.df - df < MIN_DF or (len(along) == 1 and explained > RESTATES * rss):
        return
    turned = base.directions @ right.T
    spreads = row_squares(base.directions) + turned**2 @ (1 / np.maximum(left_over, 1e-8) - 1)
    yield from _weighed(spare, text, base, df, explained, -turned @ (inverse * pull), spreads)


def _weighed(
    spare: Spare, text: str, base: _Base, df: int, explained: float, shifts: Floats, spreads: Floats
) -> Iterator[_Screened]:
    """Given how each conclusion moves, and its new variance over σ²."""
    rss, df_left, lengths = float(base.residuals @ base.residuals), base.fit.df - df, row_squares(base.directions)
    variance = (rss - explained) / df_left
    gravity = 0
    for old, shift, spread, length in zip(base.before, shifts, spreads, lengths, strict=True):
        size, error = old.estimate + shift, float(np.sqrt(variance * spread))
        new = Estimate(old.name, size, error, t_two_sided(size / error, df_left), np.nan, np.nan)
        kind = kind_of_change(old, new, base.alpha)
        reverses = kind == "sign" and _is_reversal(old.p, new.p, base.alpha) and length > 1e-6 * spread
        if reverses or (kind and length > LEAST_LEFT * spread and _moves(old.estimate, new.estimate)):
            gravity = max(gravity, 3 if reverses else 1 if kind == "size" else 2)
    gain = -len(base.basis) * np.log1p(-explained / rss) - term_cost(len(base.basis), df)
    if df == 1 and spare.numbers is not None and explained > MADE_FROM * rss and gravity < 2:
        return
    if (lengths > LEAST_LEFT * spreads).all() or gravity:
        yield _Screened(spare, text, df, f_above(explained / df / variance, df, df_left), gain, gravity)
