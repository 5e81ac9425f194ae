"""A tree of YAML nodes to the schema's types, collecting every mistake on the way."""

import re
from typing import Any

from msgspec import inspect
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from regreport.config.limits import MAX_DEPTH, MAX_VALUES
from regreport.config.quoting import is_open, quote, scalar
from regreport.config.scalars import convert_scalar
from regreport.config.schema import Config, KeyPath
from regreport.config.syntax import Mistake
from regreport.errors import suggest

_MAPPINGS = (inspect.StructType, inspect.DictType)
_LISTS = (inspect.VarTupleType, inspect.TupleType)
_ONLY_KEYS = "expected keys and values, as in 'response: price'."


class Converter:
    """A value that is wrong becomes None, and its mistake is listed."""

    def __init__(self, mistakes: list[Mistake]) -> None:
        self.mistakes = mistakes
        self.lines: dict[KeyPath, int] = {}

    def config(self, root: Node) -> Config | None:
        if not _is_within_limits(root):
            limits = f"{MAX_VALUES:,} values, or nests more than {MAX_DEPTH} deep"
            self._wrong(root, (), f"with its aliases expanded, the config has more than {limits}.")
            return None
        config: Config | None = self._value(root, inspect.type_info(Config), ())
        return config

    def _wrong(self, node: Node, path: KeyPath, message: str) -> None:
        self.mistakes.append(Mistake(path, message, node.start_mark.line + 1))

    def _value(self, node: Node, kind: inspect.Type, path: KeyPath) -> Any:
        self.lines.setdefault(path, node.start_mark.line + 1)
        options = _options(kind)
        if _is_empty(node) and any(isinstance(option, inspect.NoneType) for option in options):
            return None
        kind = _choose(node, options)
        if isinstance(kind, _LISTS):
            return self._list(node, kind, path)
        if isinstance(node, MappingNode) and isinstance(kind, inspect.StructType):
            return self._struct(node, kind, path)
        if isinstance(node, MappingNode) and isinstance(kind, inspect.DictType):
            return self._dict(node, kind, path)
        try:
            if _is_plain(node) and isinstance(kind, inspect.StrType) and (cut := re.match(r" #\d", _after(node))):
                raise ValueError(f"YAML ends this at '{cut[0]}', as a comment. Put all of it in quotes.")
            if isinstance(node, ScalarNode) and not isinstance(kind, _MAPPINGS):
                return convert_scalar(node.value.strip(" \n") or node.value, kind)
            raise ValueError(_wrong_shape(node, kind) if path else _ONLY_KEYS)
        except ValueError as error:
            self._wrong(node, path, str(error))
        return None

    def _list(self, node: Node, kind: inspect.VarTupleType | inspect.TupleType, path: KeyPath) -> Any:
        items = node.value if isinstance(node, SequenceNode) else [node]
        if isinstance(kind, inspect.TupleType):
            if len(items) != len(kind.item_types):
                self._wrong(node, path, "expected [lowest, highest], with null for an open end.")
                return None
            kinds = kind.item_types
        else:
            items = [item for item in items if item.value != "" or not _is_plain(item)]
            if kind.max_length is not None and len(items) > kind.max_length:
                self._wrong(node, path, f"this lists {len(items):,} items, and the limit is {kind.max_length:,}.")
                return None
            kinds = (kind.item_type,) * len(items)
        if isinstance(node, SequenceNode) and node.flow_style:
            self._find_split_terms(items, path)
        if path[-1] == "predictors" and _is_plain(node) and re.search(r"[\w)`] *\+ *([^\W\d]|`)", node.value):
            listed = ", ".join(scalar(piece.strip()) for piece in node.value[:300].split("+"))
            self._wrong(node, path, f"+ adds columns up. List the terms, as [{listed}], or put one sum in brackets.")
        return tuple(self._value(item, kinds[at], (*path, at)) for at, item in enumerate(items))

    def _find_split_terms(self, items: list[Node], path: KeyPath) -> None:
        """In [log(a, b)] YAML sees the two items 'log(a' and 'b)'."""
        first = None
        for item in items:
            if not _is_plain(item):
                first = None
            elif first is None:
                first = item if is_open(item.value) else None
            elif not is_open(term := _source(first, item)):
                self._wrong(first, path, f"YAML splits this term at its comma. Put it in quotes: {quote(term)}")
                first = None

    def _pairs(self, node: MappingNode, path: KeyPath) -> dict[str, tuple[Node, Node]]:
        pairs: dict[str, tuple[Node, Node]] = {}
        merged: dict[str, tuple[Node, Node]] = {}
        last = None
        for key, value in node.value:
            if not isinstance(key, ScalarNode):
                self._wrong(key, path, f"a key must be a name. Put it in quotes: {quote(_source(key, key))}")
            elif key.value == "<<" and isinstance(value, MappingNode):
                merged |= self._pairs(value, path)
            elif node.flow_style and last and _is_plain(last) and _has_no_colon(key, value):
                whole = quote(_source(last, key))
                self._wrong(key, path, f"YAML splits this value at its comma. Put it in quotes: {whole}")
            elif key.value in pairs:
                first = pairs[key.value][0].start_mark.line + 1
                self._wrong(key, (*path, key.value), f"this key is repeated from line {first}. Keep one of the two.")
            else:
                pairs[key.value], last = (key, value), value
                self.lines[(*path, key.value)] = key.start_mark.line + 1
        return merged | pairs

    def _dict(self, node: MappingNode, kind: inspect.DictType, path: KeyPath) -> dict[str, Any]:
        return {
            self._value(key, kind.key_type, path): self._value(value, kind.value_type, (*path, name))
            for name, (key, value) in self._pairs(node, path).items()
            if not _is_empty(value)
        }

    def _struct(self, node: MappingNode, kind: inspect.StructType, path: KeyPath) -> Any:
        fields = {field.encode_name: field for field in kind.fields}
        values, offered = {}, ""
        for name, (key, value) in self._pairs(node, path).items():
            if name not in fields:
                offered += (advice := _advise_on_key(name, list(fields)))
                self._wrong(key, path, f"unknown key {name[:60]!r}. {advice}")
            elif not _is_empty(value):
                values[fields[name].name] = self._value(value, fields[name].type, (*path, name))
            elif colour := re.match(r" +(#[0-9a-fA-F]{6})\b", _after(value)):
                self._wrong(key, (*path, name), f"YAML reads # as a comment. Put it in quotes: {quote(colour[1])}")
        for name, field in fields.items():
            if field.required and field.name not in values:
                values[field.name] = None
                if f"'{name}'?" not in offered:
                    self.mistakes.append(Mistake(path, f"'{name}' is required.", self.lines[path] if path else None))
        return kind.cls(**values)


def _options(kind: inspect.Type) -> list[inspect.Type]:
    if isinstance(kind, inspect.Metadata):
        return _options(kind.type)
    if isinstance(kind, inspect.UnionType):
        return [option for member in kind.types for option in _options(member)]
    return [kind]


def _choose(node: Node, options: list[inspect.Type]) -> inspect.Type:
    """The member of a union that has the node's shape. A lone value may stand for a list of one."""
    lists = [option for option in options if isinstance(option, _LISTS)]
    mappings = [option for option in options if isinstance(option, _MAPPINGS)]
    scalars = [option for option in options if not isinstance(option, (*_LISTS, *_MAPPINGS, inspect.NoneType))]
    if isinstance(node, SequenceNode):
        return [*lists, *scalars, *mappings][0]
    if isinstance(node, MappingNode):
        keys = {key.value for key, _ in node.value if isinstance(key, ScalarNode)}
        fitting = [
            own
            for own in mappings
            if not isinstance(own, inspect.StructType) or keys & {f.encode_name for f in own.fields}
        ]
        return [*fitting, *lists, *mappings, *scalars][0]
    if lists and scalars and isinstance(scalars[0], inspect.LiteralType) and node.value not in scalars[0].values:
        return lists[0]
    return [*scalars, *lists, *mappings][0]


def _wrong_shape(node: Node, kind: inspect.Type) -> str:
    if isinstance(kind, inspect.StructType):
        return f"expected keys and values, from: {', '.join(field.encode_name for field in kind.fields)}."
    if isinstance(kind, inspect.DictType):
        return "expected names with their values, as in {name: value}."
    found = "a list" if isinstance(node, SequenceNode) else "a key and its value"
    text = _source(node, node)
    advice = "" if "\n" in text else f" If it is meant as one, put it in quotes: {quote(text)}"
    return f"expected a single value, but YAML reads this as {found}.{advice}"


def _advise_on_key(name: str, valid: list[str]) -> str:
    key, colon, value = name.partition(":")
    return f"Put a space after the colon: {key}: {value}" if colon and key in valid else suggest(name, valid)


def _is_within_limits(root: Node) -> bool:
    level, count = [root], 0
    for _ in range(MAX_DEPTH + 1):
        below: list[Node] = []
        for node in level:
            if not isinstance(node, ScalarNode):
                below += node.value if isinstance(node, SequenceNode) else [n for pair in node.value for n in pair]
            # Long text counts for more, since each alias of it is searched again.
            count += 1 + (len(node.value) // 100 if isinstance(node, ScalarNode) else 0)
            if count + len(below) > 2 * MAX_VALUES or count > MAX_VALUES:
                return False
        level = below
    return not level


def _is_plain(node: Node) -> bool:
    return isinstance(node, ScalarNode) and not node.style


def _is_empty(node: Node) -> bool:
    return _is_plain(node) and node.value in ("", "~", "null")


def _has_no_colon(key: Node, value: Node) -> bool:
    return _is_plain(value) and value.value == "" and not _after(key).lstrip().startswith(":")


def _source(first: Node, last: Node) -> str:
    return str(first.start_mark.buffer)[first.start_mark.index : last.end_mark.index][:300].strip()


def _after(node: Node) -> str:
    return str(node.end_mark.buffer)[node.end_mark.index : node.end_mark.index + 20]
