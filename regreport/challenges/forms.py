"""The forms that a column may take: the ladder of powers, and what stands in for it at zero and below.

Each `name` is the column as a term spells it.
"""

from dataclasses import dataclass

import numpy as np

from regreport.advice.box_cox import powers_of
from regreport.design.survey import Spread
from regreport.stats.arrays import Floats

# Each power's spelling, and its penalty beyond that of any transform: the odder, the more evidence it needs.
LADDER = {
    0: ("log({})", 0),
    0.5: ("sqrt({})", 1),
    2: ("{}^2", 1),
    -1: ("1/{}", 1),
    -0.5: ("1/sqrt({})", 4),
    3: ("{}^3", 4),
}
SHIFT_PENALTY = 4
SQUARE_PENALTY = 8


@dataclass(frozen=True, eq=False)
class Form:
    """`penalty` is None for the column as it stands."""

    texts: tuple[str, ...]
    columns: tuple[Floats, ...]
    penalty: float | None = None
    log_slope: Floats | float = 0.0  # of the transform, which lets a response's likelihoods compare


def _ladder(name: str, values: Floats) -> list[Form]:
    logs = np.log(values)
    centred = logs - logs.mean()
    columns = powers_of(centred, np.array(list(LADDER), float)).T
    return [
        Form((spelling.format(name),), (column,), penalty, power * centred - logs)
        for (power, (spelling, penalty)), column in zip(LADDER.items(), columns, strict=True)
    ]


def _log1p(name: str, values: Floats) -> Form:
    return Form((f"log1p({name})",), (np.log1p(values),), 1, -np.log1p(values))


def response_forms(name: str, values: Floats, spread: Spread) -> list[Form]:
    """A response with negative values has no natural origin, so it is left as it is."""
    return _ladder(name, values) if spread.low > 0 else [_log1p(name, values)] if spread.low == 0 else []


def predictor_forms(text: str, name: str, values: Floats, spread: Spread) -> list[Form]:
    centred = (values - spread.mean) / spread.sd
    square = Form((text, f"{name}^2"), (centred, centred**2), SQUARE_PENALTY)
    if spread.low > 0:
        return [*_ladder(name, values), square]
    if spread.low == 0:
        rungs = [(power, *LADDER[power]) for power in (0.5, 2, 3)]
        powers = [
            Form((spelling.format(name),), ((values / spread.high) ** power,), penalty)
            for power, spelling, penalty in rungs
        ]
        return [_log1p(name, values), *powers, square]
    gaps = spread.sd * np.array([0.05, 0.2, 0.8])
    shifts = dict.fromkeys(_rounded_up(gap - spread.low, gap) for gap in gaps)
    logs = [Form((f"log({name} + {shift:.15g})",), (np.log(values + shift),), SHIFT_PENALTY) for shift in shifts]
    return [*logs, square]


def _rounded_up(value: float, precision: float) -> float:
    step = 10.0 ** np.floor(np.log10(precision))
    return float(f"{np.ceil(value / step) * step:.12g}")
