"""The user's hypotheses, read as linear equations in the coefficients."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regreport.config.schema import ConfigFile
from regreport.data.table import match_name
from regreport.design.matrix import Design
from regreport.design.syntax import Node, parse_expression
from regreport.errors import Refusal, suggest
from regreport.stats.arrays import Floats
from regreport.stats.least_squares import independent_columns, triangular

_STATISTIC = re.compile(r"(?<![\w.])(coef|se|t|p|lower|upper|vif) *\(")
_SIDES = {"==": 0, ">": 1, ">=": 1, "<": -1, "<=": -1}


@dataclass(frozen=True)
class Claim:
    """rows @ β = values, against an alternative on `side`: 1 above, −1 below, 0 either."""

    text: str
    rows: Floats
    values: Floats
    side: int


def read_claims(file: ConfigFile, design: Design) -> list[Claim]:
    claims, mistakes = [], []
    for place, written in enumerate(file.config.hypotheses):
        try:
            claims.append(_claim([written] if isinstance(written, str) else written, design))
        except Refusal as refusal:
            mistakes.append(f"{file.place('hypotheses', place)}: {refusal}")
    if mistakes:
        raise Refusal("\n".join(mistakes))
    return claims


def _claim(texts: Sequence[str], design: Design) -> Claim:
    if not texts:
        raise Refusal("a joint test needs at least one equation.")
    sides, equations = zip(*(_equation(text, design) for text in texts), strict=True)
    if len(texts) > 1 and any(sides):
        raise Refusal("a joint test takes only equations. Write = in each, or test them one by one.")
    matrix = np.array(equations)

    def independent(columns: Floats) -> list[int]:
        padded = np.pad(columns, ((0, 0), (1, 1)))
        return [place - 1 for place in independent_columns(triangular(padded), False, len(columns))]

    needed = independent(matrix[:, :-1].T)
    if len(needed) < len(independent(matrix.T)):
        raise Refusal("these equations contradict each other.")
    return Claim(" and ".join(texts), matrix[needed, :-1], -matrix[needed, -1], sides[0])


def _equation(text: str, design: Design) -> tuple[int, Floats]:
    """The side, and the weights of the coefficients and of 1 in left − right."""
    names = [design.names[column] for column in design.columns]
    # A name such as load:line[b] or x^2 must not be read as arithmetic.
    awkward = "|".join(re.escape(name) for name in sorted(names, key=len, reverse=True) if name in text)
    pattern = rf"`(?:[^`]|``)+`(?![\[:^])|(?<![\w.])({awkward or '(?!)'})(?![\w.\[])"
    marked = re.sub(pattern, lambda found: f"`{found[1].replace('`', '``')}`" if found[1] else found[0], text)

    def lookup(name: str) -> Node | None:
        known = match_name(name, names)
        return Node("column", value=known) if known else None

    def unknown(name: str) -> str:
        return f"the model has no coefficient '{name}'. {suggest(name, names)}"

    node = parse_expression(marked, lookup, unknown)
    if node.op not in _SIDES:
        raise Refusal(f"'{text}' needs one of =, > and <, as in: {names[-1]} > 0")
    weights = _linear(Node("-", node.args), design.names, text)
    if not weights[:-1].any() or not np.isfinite(weights).all():
        raise Refusal(f"'{text}' says nothing about any coefficient.")
    return _SIDES[node.op], weights


def _linear(node: Node, names: Sequence[str], text: str) -> Floats:
    weights = np.zeros(len(names) + 1)
    match node.op, [_linear(arg, names, text) for arg in node.args]:
        case "number", _:
            weights[-1] = node.value
        case "column", _:
            weights[names.index(node.name)] = 1
        case "neg", [only]:
            weights -= only
        case "+" | "-", [left, right]:
            weights += left + right if node.op == "+" else left - right
        case ("*", [factor, other]) if not factor[:-1].any():
            weights += other * factor[-1]
        case "*" | "/", [other, factor] if not factor[:-1].any():
            weights += other * factor[-1] if node.op == "*" else other / factor[-1]
        case _:
            raise Refusal(f"'{text}' is not linear in the coefficients. Add them, and multiply them by numbers.")
    return weights


def named_statistics(text: str) -> dict[str, tuple[str, str]]:
    """Each call such as coef(log(x)) in a criterion, as it is written, with its statistic and the name inside."""
    calls, start = {}, 0
    while found := _STATISTIC.search(text, start):
        depths = itertools.accumulate((letter == "(") - (letter == ")") for letter in text[found.end() - 1 :])
        start = next((found.end() + at for at, depth in enumerate(depths) if not depth), len(text) + 1)
        name = text[found.end() : start - 1].strip()
        calls[text[found.start() : start]] = (found[1], re.sub(r"^([`\"'])(.*)\1$", r"\2", name))
    return calls
