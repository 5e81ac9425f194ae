"""The way back from a transformed response to its own units."""

from dataclasses import dataclass

import numpy as np

from regreport.data.frame import Frame
from regreport.design.evaluate import numbers
from regreport.design.functions import FUNCTIONS
from regreport.design.syntax import Node
from regreport.stats.arrays import Floats

_NO_COLUMNS = Frame(np.ones(1, np.int64), {})
_INVERSES = {name: function.inverse for name, function in FUNCTIONS.items() if function.inverse}
Step = tuple[str, float, bool]  # the operation, its constant, and whether the constant comes first


@dataclass(frozen=True)
class Scale:
    """`base` is the response in its own units, and `steps` lead from it to the modelled one, last first."""

    base: Node
    steps: tuple[Step, ...] = ()

    @property
    def is_linear(self) -> bool:
        """Whether the response is only shifted or rescaled."""
        return all(op in ("+", "-", "*", "neg") or (op == "/" and not first) for op, _, first in self.steps)

    @property
    def log_factor(self) -> float | None:
        """For a logged response, what turns a difference into a difference of natural logs."""
        function = FUNCTIONS.get(self.steps[0][0]) if len(self.steps) == 1 else None
        return function.log_factor if function else None

    def back(self, values: Floats) -> Floats:
        """NaN where no response could give the value."""
        with np.errstate(all="ignore"):
            for step in self.steps:
                values = _undone(values, *step)
        return np.where(np.isfinite(values), values, np.nan)

    def band(self, centre: Floats, reach: Floats) -> tuple[Floats, Floats]:
        """The ends of centre ± reach, lower first: a reciprocal turns them round."""
        first, middle, second = self.back(centre - reach), self.back(centre), self.back(centre + reach)
        falls = (first > middle) | (second < middle)
        return np.where(falls, second, first), np.where(falls, first, second)


def scale_of(response: Node, positive: frozenset[Node]) -> Scale:
    """A response that cannot be undone, such as a ratio of two columns, is in its own units already."""
    node, steps = response, []
    while node.op != "column":
        constants = [arg for arg in node.args if not arg.variables()]
        moving = [arg for arg in node.args if arg.variables()]
        is_step = node.op in (*_INVERSES, "neg", "+", "-", "*", "/", "^") and len(moving) == 1
        if not is_step:
            break
        constant = float(numbers(constants[0], _NO_COLUMNS)[0]) if constants else 0.0
        steps.append((node.op, constant, bool(constants) and node.args[0] is constants[0]))
        node = moving[0]
    folds = any(op == "^" or (op == "/" and first) for op, _, first in steps) and node not in positive
    return Scale(node, tuple(steps)) if node.is_variable and not folds else Scale(response)


def _undone(values: Floats, op: str, constant: float, constant_first: bool) -> Floats:
    if op in _INVERSES:
        return _INVERSES[op](values)
    match op, constant_first:
        case "neg", _:
            return -values
        case "+", _:
            return values - constant
        case "-", _:
            return constant - values if constant_first else values + constant
        case "*", _:
            return values / constant
        case "/", True:
            return np.where(values * constant > 0, constant / values, np.nan)
        case "/", False:
            return values * constant
        case "^", True:
            return np.asarray(np.log(values) / np.log(constant))
    return np.power(np.maximum(values, 0), np.divide(1, constant))
