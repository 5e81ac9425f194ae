"""Terms as trees. The grammar is closed: Python's parser reads the text, and nothing of Python's is ever run."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Callable, Iterator
from typing import NamedTuple

from regreport.design.functions import FUNCTIONS
from regreport.errors import Refusal, suggest
from regreport.wording import count

MAX_LENGTH = 2000
MAX_DEPTH = 40
MAX_SPLINE_DF = 50
MAX_PERIODS = 10_000
TRUTHS = ("FALSE", "TRUE")
_WORDS = ("and", "or", "not", "in")
_OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.Pow: "^",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.And: "and",
    ast.Or: "or",
}
_NAME = r"[^\W\d][\w.]*"
_TOKEN = re.compile(
    rf"""\s*(?:`(?P<quoted>(?:[^`]|``)+)`
    |(?P<text>"[^"]*"|'[^']*')
    |(?P<date>[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}(?:[T ][0-9]{{2}}(?::[0-9]{{2}}){{1,2}})?(?![\w.]))
    |(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |(?P<name>{_NAME})(?P<call>\s*\()?
    |(?P<symbol>\*\*|[=!<>]=|[-−+*/^<>=(),:\[\]])
    |(?P<other>\S))""",
    re.VERBOSE,
)
_PYTHON_SYMBOLS = {"^": "**", "=": "==", "−": "-"}
_GRAMMAR = (
    f"A term may use columns, numbers, + - * / ^, == != < <= > >=, and in lower case: and, or, not, in, "
    f"{', '.join(FUNCTIONS)}. "
    "Put backticks round an awkward column name."
)


class Node(NamedTuple):
    """`op` is an operator, a function, or: column, derived (named by `value`, defined by its one argument),
    levels (likewise, by a call that gives a category), number, text, or a reading that comparisons.py adds."""

    op: str
    args: tuple[Node, ...] = ()
    value: str | float = ""

    @property
    def name(self) -> str:
        return str(self.value)

    @property
    def is_variable(self) -> bool:
        return self.op in ("column", "derived", "levels")

    @property
    def is_basis(self) -> bool:
        return self.op in FUNCTIONS and FUNCTIONS[self.op].is_basis

    def walk(self) -> Iterator[Node]:
        yield self
        for arg in self.args:
            yield from arg.walk()

    def variables(self) -> tuple[Node, ...]:
        """The columns and derived columns, as they are written."""
        if self.is_variable:
            return (self,)
        return tuple(dict.fromkeys(variable for arg in self.args for variable in arg.variables()))

    def columns(self) -> tuple[str, ...]:
        """The table's columns that it rests on. A lag or a difference is one, added once the rows are in order."""
        if self.op == "column":
            return (self.name,)
        return tuple(dict.fromkeys(name for arg in self.args for name in arg.columns()))

    def sources(self) -> tuple[str, ...]:
        """The columns of the data as it was read."""
        return tuple(dict.fromkeys(node.name for node in self.walk() if node.op == "column" and not node.args))

    def over_time(self) -> tuple[Node, ...]:
        """Its lags and differences, each after those that it is made from."""
        inner = (node for arg in self.args for node in arg.over_time())
        return tuple(dict.fromkeys([*inner, *([self] if self.op == "column" and self.args else [])]))


class Term(NamedTuple):
    """One factor, or several in an interaction, each with its own spelling."""

    text: str
    factors: tuple[Node, ...]
    spellings: tuple[str, ...]

    @property
    def node(self) -> Node:
        """The term as one expression."""
        return self.factors[0] if len(self.factors) == 1 else Node("*", self.factors)

    @property
    def degree(self) -> int | None:
        """Of x or x^k."""
        match self.node:
            case Node("^", (base, Node("number", _, float(power)))) if base.is_variable and power % 1 == 0:
                return int(power)
        return 1 if self.node.is_variable else None

    def contains(self, other: Term) -> bool:
        return set(other.factors) < set(self.factors)


Lookup = Callable[[str], Node | None]
Explain = Callable[[str], str]


def quoted(name: str) -> str:
    """A column's name as it must be written inside arithmetic."""
    plain = re.fullmatch(_NAME, name) and name not in _WORDS
    return name if plain else f"`{name.replace('`', '``')}`"


def spelt(node: Node) -> str:
    """As it could be written in a term. One from comparisons.py cannot be."""
    if node.is_variable:
        return node.name if node.args and node.op != "derived" else quoted(node.name)
    if node.op in ("number", "text"):
        return f"{node.value:.15g}" if node.op == "number" else f'"{node.value}"'
    if node.op in FUNCTIONS:
        return f"{node.op}({', '.join(map(spelt, node.args))})"
    parts = [
        spelt(arg) if arg.is_variable or not arg.args or arg.op in FUNCTIONS else f"({spelt(arg)})" for arg in node.args
    ]
    return f" {node.op} ".join(parts) if len(parts) > 1 else f"{'-' if node.op == 'neg' else f'{node.op} '}{parts[0]}"


def parse_term(text: str, lookup: Lookup, unknown: Explain) -> Term:
    """`lookup` gives the node that a name stands for, and `unknown` words the refusal when it has none."""
    text = text.strip()
    if whole := lookup(text):
        return Term(text, (whole,), (text,))
    if len(text) > MAX_LENGTH:
        raise Refusal(f"the term '{text[:30]}...' is longer than {MAX_LENGTH:,} characters. Split it with `derive`.")
    colons = [token.start("symbol") for token in _TOKEN.finditer(text) if token["symbol"] == ":"]
    pieces = [text[start + 1 : end].strip() for start, end in zip([-1, *colons], [*colons, len(text)], strict=True)]
    factors = tuple(lookup(piece) or parse_expression(piece, lookup, unknown) for piece in pieces)
    if not all(factor.variables() for factor in factors):
        raise Refusal(unknown(text))
    if any(node.is_basis for factor in factors for arg in factor.args for node in arg.walk()):
        raise Refusal(f"'{text}' does arithmetic on a spline. Write the spline as a predictor, or in an interaction.")
    if len(set(factors)) < len(factors):
        raise Refusal(f"'{text}' repeats a column. For a square, write {pieces[0]}^2.")
    return Term(text, factors, tuple(re.sub(r"^`([^`]+)`$", r"\1", piece) for piece in pieces))


def parse_expression(text: str, lookup: Lookup, unknown: Explain) -> Node:
    leaves: dict[str, Callable[[], Node]] = {}
    source = " ".join(_as_python(token, leaves, lookup, unknown) for token in _TOKEN.finditer(text))
    outside = Refusal(f"'{text}' is not a term. {_GRAMMAR}")
    try:
        with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
            tree = ast.parse(source, mode="eval").body  # a "?", which stands for any foreign mark, never parses
    except (SyntaxError, RecursionError, MemoryError):
        # What holds a comparison was not meant as a column's name.
        is_condition = re.search("[<>=]", source)
        raise (outside if is_condition else Refusal(f"{unknown(text)}\nNor is it a term. {_GRAMMAR}")) from None
    return _Converter(leaves, outside).convert(tree, MAX_DEPTH)


def _as_python(token: re.Match[str], leaves: dict[str, Callable[[], Node]], lookup: Lookup, unknown: Explain) -> str:
    """Names and constants become placeholders, so that no spelling of Python's matters."""
    if token["symbol"] or token["other"]:
        return _PYTHON_SYMBOLS.get(token["symbol"], token["symbol"] or "?")
    name = token["name"] or (token["quoted"] or "").replace("``", "`")
    if token["name"] in _WORDS or (token["call"] and name in FUNCTIONS):
        return name + "(" * bool(token["call"])
    if token["call"]:
        hint = unknown(token.string) if " (" in token.string else suggest(name, FUNCTIONS)
        raise Refusal(f"'{token.string}' is not a term: there is no function '{name}'. {hint}")

    def leaf() -> Node:
        if token["number"]:
            return Node("number", value=float(token["number"]))
        if token["text"] or token["date"]:
            return Node("text", value=token["date"] or token["text"][1:-1])
        if node := lookup(name):
            return node
        if name.upper() in TRUTHS:
            return Node("number", value=float(TRUTHS.index(name.upper())))
        is_compared = re.search(r"(=|\bin\b.*)\s*$", token.string[: token.start()])
        raise Refusal(unknown(name) + (f' If it is a level, put it in quotes: "{name}"' if is_compared else ""))

    placeholder = f"_{len(leaves)}"
    leaves[placeholder] = leaf
    return placeholder


def _checked_call(call: Node) -> Node:
    """One that gives a category, or looks back in time, becomes a variable: it can be set to any of its values."""
    function, first, last = FUNCTIONS[call.op], call.args[0], call.args[-1]
    if function.is_basis and not (last.op == "number" and last.value in range(2, MAX_SPLINE_DF + 1)):
        raise Refusal(f"the df of {function.usage} must be a whole number from 2 to {MAX_SPLINE_DF}.")
    if function.looks_back:
        if not (last.op == "number" and last.value in range(1, MAX_PERIODS + 1) and first.variables()):
            raise Refusal(f"{function.usage} takes a term, and a whole number of periods from 1 to {MAX_PERIODS:,}.")
        return Node("column", (call,), spelt(call).removesuffix(", 1)") + ")" if last.value == 1 else spelt(call))
    if function.level is None:
        return call
    if not first.is_variable:
        raise Refusal(f"{function.usage} takes a column. Give any other term a name under `derive` first.")
    return Node("levels", (call,), spelt(call))


class _Converter(NamedTuple):
    leaves: dict[str, Callable[[], Node]]
    outside: Refusal

    def convert(self, tree: ast.expr, room: int) -> Node:
        if not room:
            raise Refusal(f"a term is nested more than {MAX_DEPTH} deep. Split it with `derive`.")

        def node(op: str, *args: ast.expr) -> Node:
            return Node(op, tuple(self.convert(arg, room - 1) for arg in args))

        match tree:
            case ast.Name(id=name) if name in self.leaves:
                return self.leaves[name]()
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                return node(_OPERATORS[type(op)], left, right)
            case ast.BoolOp(op, values):
                joined = node(_OPERATORS[type(op)], *values)
                if not all(arg.variables() for arg in joined.args):
                    raise Refusal(f"each side of '{joined.op}' must be a whole condition. Or write: x in (1, 2)")
                return joined
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.convert(operand, room - 1)
            case ast.UnaryOp(ast.USub() | ast.Not() as op, operand):
                return node("not" if isinstance(op, ast.Not) else "neg", operand)
            case ast.Call(ast.Name(id=name), arguments, []) if name in FUNCTIONS:
                if FUNCTIONS[name].looks_back and len(arguments) == 1:
                    return _checked_call(Node(name, (self.convert(arguments[0], room - 1), Node("number", value=1.0))))
                if len(arguments) != len(FUNCTIONS[name].parameters):
                    given = count(len(arguments), "argument")
                    raise Refusal(f"'{name}' is given {given}. Write it as {FUNCTIONS[name].usage}.")
                return _checked_call(node(name, *arguments))
            case ast.Compare(left, [ast.In() | ast.NotIn() as op], [ast.List(items) | ast.Tuple(items)]) if items:
                member = Node("or", tuple(node("==", left, item) for item in items))
                return Node("not", (member,)) if isinstance(op, ast.NotIn) else member
            case ast.Compare(left, ops, rights) if all(type(op) in _OPERATORS for op in ops):
                links = zip(ops, [left, *rights], rights, strict=False)
                chain = tuple(node(_OPERATORS[type(op)], a, b) for op, a, b in links)
                return chain[0] if len(chain) == 1 else Node("and", chain)
        raise self.outside
