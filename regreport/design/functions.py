"""The functions that a term may call. The grammar, the evaluation and the way back all read this table."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from regreport.stats.arrays import Floats


@dataclass(frozen=True)
class Function:
    """It works row by row. A row on which an argument is missing or undefined is so too, whatever `evaluate` gives."""

    name: str
    parameters: tuple[str, ...]
    evaluate: Callable[..., Floats]
    inverse: Callable[[Floats], Floats] | None = None
    is_monotone: bool = False  # strictly rising
    is_log: bool = False
    log_factor: float | None = None  # turns a difference of its values into the natural log of a ratio
    level: Callable[[float], str] | None = None  # makes it a category, and names the level of each value
    is_basis: bool = False  # it takes several columns of the design, all made from what `evaluate` gives

    @property
    def usage(self) -> str:
        return f"{self.name}({', '.join(self.parameters)})"


def _square_of_root(roots: Floats) -> Floats:
    return np.square(np.maximum(roots, 0))


def _power_of_ten(exponents: Floats) -> Floats:
    return np.power(10.0, exponents)


FUNCTIONS = {
    function.name: function
    for function in (
        Function("log", ("x",), np.log, np.exp, is_monotone=True, is_log=True, log_factor=1.0),
        Function("log10", ("x",), np.log10, _power_of_ten, is_monotone=True, is_log=True, log_factor=math.log(10)),
        Function("log1p", ("x",), np.log1p, np.expm1, is_monotone=True, is_log=True),
        Function("exp", ("x",), np.exp, np.log, is_monotone=True),
        Function("sqrt", ("x",), np.sqrt, _square_of_root, is_monotone=True),
        Function("abs", ("x",), np.abs),
        Function("min", ("a", "b"), np.minimum),
        Function("max", ("a", "b"), np.maximum),
        Function("category", ("x",), np.asarray, level="{:z.15g}".format),
        Function("spline", ("x", "df"), lambda x, df: x, is_basis=True),
    )
}
