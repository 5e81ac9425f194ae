"""What a name in the config stands for: a column of the data, or one made by `derive`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from regreport.data.table import Column, match_name
from regreport.design.comparisons import as_meant
from regreport.design.syntax import Node, Term, parse_term
from regreport.errors import Refusal, suggest

# Derived columns may build on each other, so a few lines could otherwise expand beyond all bounds.
MAX_NODES = 10_000
MAX_HEIGHT = 120


@dataclass
class Names:
    columns: Sequence[str]
    definitions: Mapping[str, str]
    other_headers: Mapping[str, int] = field(default_factory=dict)
    read: Mapping[str, Column] = field(default_factory=dict)  # known once the data is read
    _derived: dict[str, Node | None] = field(default_factory=dict)  # None while it is being defined

    def lookup(self, name: str) -> Node | None:
        if name in self.definitions:
            return self._define(name)
        if column := match_name(name, self.columns):
            return Node("column", value=column)
        derived = match_name(name, list(self.definitions))
        return self._define(derived) if derived else None

    def unknown(self, name: str) -> str:
        if word := match_name(name, self.other_headers):
            row = self.other_headers[word]
            return f"the data has no column '{name}', but line {row} has that name. Set data.header_row to {row}."
        return f"the data has no column '{name}'. {suggest(name, [*self.columns, *self.definitions])}"

    def variable(self, name: str) -> Node:
        if node := self.lookup(name):
            return node
        raise Refusal(self.unknown(name))

    def term(self, text: str) -> Term:
        term = parse_term(text, self.lookup, self.unknown)
        return term._replace(factors=tuple(as_meant(factor, self.read) for factor in term.factors))

    def _define(self, name: str) -> Node:
        if name not in self._derived:
            if name in self.columns:
                raise Refusal(f"the data already has a column '{name}'. Give the derived one another name.")
            if sum(node is None for node in self._derived.values()) > 10:
                raise Refusal(f"'{name}' is derived through too many others. Define each before it is used.")
            self._derived[name] = None
            try:
                node = self.term(self.definitions[name]).node
                _check_size(name, node)
            finally:
                del self._derived[name]
            self._derived[name] = node if node.is_variable else Node("derived", (node,), name)
        if (known := self._derived[name]) is None:
            raise Refusal(f"'{name}' is derived from itself.")
        return known


def _check_size(name: str, node: Node) -> None:
    level, size = [node], 0
    for _ in range(MAX_HEIGHT):
        size += len(level)
        level = [arg for parent in level for arg in parent.args]
        if size + len(level) > MAX_NODES:
            break
        if not level:
            return
    raise Refusal(f"'{name}' expands to more than {MAX_NODES:,} operations, or {MAX_HEIGHT} levels. Simplify it.")
