"""The joint search for the response's and the predictors' forms, from one cross-product matrix."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regreport.challenges.forms import Form
from regreport.challenges.likelihood import Likelihood, term_cost
from regreport.stats.arrays import Floats, Ints, Mask
from regreport.stats.least_squares import generalised_inverse, norms, row_squares

WILD = 3.5  # robust standard deviations
MOST_SET_ASIDE = 0.1
ROUNDS = 4
NEAR_EQUAL = 8  # in n·log(RSS)
LONELY = 1.6  # times as far from the median as any other value
_NUDGE = 1e-12  # keeps a matrix of nearly dependent columns invertible


@dataclass(frozen=True)
class Choice:
    response: Form
    predictors: list[Form]
    alternatives: list[list[Form]]  # for each predictor, the other forms that fit about as well
    set_aside: Mask


@dataclass(frozen=True)
class _Options:
    """Every predictor has two slots. A form of one column fills the second with a blank, unrelated to all."""

    forms: list[Form]
    owner: Ints
    slots: Ints  # for each form, its two columns of the matrix
    blanks: int

    @classmethod
    def of(cls, predictors: Sequence[Sequence[Form]]) -> "_Options":
        forms = [form for own in predictors for form in own]
        owner = np.repeat(np.arange(len(predictors)), [len(own) for own in predictors])
        widths = np.array([len(form.columns) for form in forms], np.int64)
        first = len(predictors) + np.cumsum(widths) - widths
        return cls(forms, owner, np.column_stack([first, np.where(widths > 1, first + 1, owner)]), len(predictors))


def search(
    responses: Sequence[Form],
    predictors: Sequence[Sequence[Form]],
    fixed: Floats,
    weights: Floats,
    declared: Likelihood,
) -> Choice:
    """Each list of forms starts with the column as it stands. `fixed` holds the model's other columns."""
    options, rows = _Options.of(predictors), len(weights)
    free, scales = _standardised(
        np.array([column for form in (*options.forms, *responses) for column in form.columns]).T, weights
    )
    free, share = declared.within(free), declared.free_share
    fixed = np.column_stack([np.sqrt(weights / weights.sum()), declared.within(_standardised(fixed, weights)[0])])
    matrix = np.column_stack([fixed, free])
    whole, width = matrix.T @ matrix, fixed.shape[1]
    # What turns n·log(RSS) of a standardised response into −2 log-likelihood in the original units, by row.
    jacobians = 2 * (
        np.log(scales[-len(responses) :, None]) - [np.broadcast_to(form.log_slope, rows) for form in responses]
    )
    kept = ~np.any([_lonely(own[0].columns[0]) for own in (responses, *predictors)], axis=0)
    for round_ in range(ROUNDS):
        gram = whole - matrix[~kept].T @ matrix[~kept]
        inverse = generalised_inverse(gram[:width, :width])
        through_fixed = inverse @ gram[:width, width:]
        partial = np.pad(gram[width:, width:] - gram[width:, :width] @ through_fixed, (options.blanks, 0))
        partial[np.diag_indices(options.blanks)] = 1
        descents = [
            _descend(partial, place - len(responses), options, int(share * kept.sum()))
            for place in range(len(responses))
        ]
        totals = [score for score, _, _ in descents] + share * jacobians @ kept + costs(responses, int(kept.sum()))
        best = int(np.nanargmin(totals))
        _, chosen, fits = descents[best]
        slots = options.slots[chosen].ravel() - options.blanks
        used = np.append(slots[slots >= 0], best - len(responses))
        fixed_leverage = ((fixed @ inverse) * fixed).sum(axis=1) + declared.absorbed_leverage
        usual = _usual_rows(
            free[:, used] - fixed @ through_fixed[:, used], fixed_leverage, kept, width + declared.absorbed_df
        )
        if round_ == ROUNDS - 1 or (usual == kept).all():
            break
        kept = usual
    near = fits < fits[chosen][options.owner] + NEAR_EQUAL
    alternatives = [
        [options.forms[at] for at in np.argsort(fits) if near[at] and options.owner[at] == term and at != choice]
        for term, choice in enumerate(chosen)
    ]
    return Choice(responses[best], [options.forms[at] for at in chosen], alternatives, ~kept)


def _lonely(values: Floats) -> Mask:
    """A transform could bend to meet one mistyped value, so such a row sits out until a model predicts it."""
    distances = np.abs(values - np.median(values))
    return np.asarray(distances > LONELY * np.partition(distances, -2)[-2])


def _standardised(columns: Floats, weights: Floats) -> tuple[Floats, Floats]:
    centred = (columns - weights @ columns / weights.sum()) * np.sqrt(weights)[:, None]
    scales = norms(centred)
    usable = np.isfinite(scales) & (scales > 0)
    return np.where(usable, centred / scales, 0), np.where(usable, scales, np.nan)


def costs(forms: Sequence[Form], rows: int) -> Floats:
    each = term_cost(rows)
    return np.array([0 if form.penalty is None else each + form.penalty * max(1, each / 40) for form in forms])


def _descend(gram: Floats, response: int, options: _Options, rows: int) -> tuple[float, Ints, Floats]:
    """Make the best single change while the score falls. Gives the score, the forms, and each form's n·log(RSS)."""
    chosen = np.unique(options.owner, return_index=True)[1]
    if not len(chosen):
        return rows * np.log(max(gram[response, response], _NUDGE)), chosen, np.empty(0)
    penalties = costs(options.forms, rows)
    for _ in range(3 * len(chosen) + 3):
        fits = rows * np.log(_swapped(gram, response, options, chosen))
        scores = fits + penalties - penalties[chosen][options.owner] + penalties[chosen].sum()
        best = int(np.argmin(scores))
        if scores[best] > scores[chosen].min() - 1e-3:
            break
        chosen[options.owner[best]] = best
    return float(scores[best]), chosen, fits


def _swapped(gram: Floats, response: int, options: _Options, chosen: Ints) -> Floats:
    """For every form at once, the RSS when it replaces its predictor's present form."""
    present = options.slots[chosen].ravel()
    is_real = present >= options.blanks  # the blanks explain nothing, so the large products leave them out
    rows = gram[present[is_real]]
    inverse, slopes = np.eye(len(present)), np.zeros((len(present), len(gram)))
    inverse[np.ix_(is_real, is_real)] = own = np.linalg.inv(rows[:, present[is_real]] + _NUDGE * np.eye(len(rows)))
    slopes[is_real] = through = own @ rows
    trio = np.column_stack([options.slots, np.full(len(options.slots), response)])
    first, second = trio[:, :, None], trio[:, None, :]
    explained = np.zeros((len(trio), 3, 3))
    explained[:, range(3), range(3)] = np.einsum("ij,ij->j", rows, through)[trio]
    explained[:, 2, :] = explained[:, :, 2] = (rows[:, response] @ through)[trio]
    pairs = np.flatnonzero(trio[:, 1] >= options.blanks)
    explained[pairs, 0, 1] = explained[pairs, 1, 0] = np.einsum(
        "ij,ij->j", rows[:, trio[pairs, 0]], through[:, trio[pairs, 1]]
    )
    rest = gram[first, second] - explained
    leaving = 2 * np.arange(len(chosen))[:, None] + np.arange(2)
    freed = slopes[leaving[options.owner][:, :, None], second]
    rest += (
        freed.transpose(0, 2, 1)
        @ np.linalg.inv(inverse[leaving[:, :, None], leaving[:, None, :]])[options.owner]
        @ freed
    )
    for pivot in (0, 1):
        size = rest[:, pivot, pivot]
        rest -= (
            rest[:, :, pivot, None] * rest[:, None, pivot] / np.where(size > 100 * _NUDGE, size, np.inf)[:, None, None]
        )
    return np.asarray(np.maximum(rest[:, 2, 2], 100 * _NUDGE))


def _usual_rows(columns: Floats, fixed_leverage: Floats, kept: Mask, fixed_width: int) -> Mask:
    """The rows that are not wild under the model whose last column is the response."""
    x, y = columns[:, :-1], columns[:, -1]
    root = np.linalg.inv(np.linalg.cholesky(x[kept].T @ x[kept] + 100 * _NUDGE * np.eye(x.shape[1]))).T
    basis = x @ root
    leverage = fixed_leverage + row_squares(basis)
    # A row that is set aside was predicted, not fitted, so its leverage adds to its variance.
    variance = np.where(kept, 1 - leverage, 1 + leverage)
    residuals = np.where(variance > 1e-8, (y - basis @ (basis[kept].T @ y[kept])) / np.sqrt(variance), 0)
    sizes = np.abs(residuals - np.median(residuals))
    most = min(max(int(MOST_SET_ASIDE * len(y)), 1), (len(y) - fixed_width - x.shape[1]) // 4)
    return np.asarray(
        sizes <= max(WILD * 1.4826 * np.median(sizes), np.sort(sizes)[-max(most, 0) - 1], 1e-6 / np.sqrt(len(y)))
    )
