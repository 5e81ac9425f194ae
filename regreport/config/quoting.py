"""Shows text with the quotes that YAML needs round it."""

import json
import re

import yaml

_QUOTED = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+')"""
_LINE = re.compile(rf"(\s*(?:- +)*(?:(?:{_QUOTED}|[^\s\[{{`'\"][^:]*+): +)?)(.*?)(\s+#.*)?")
_PAIR = re.compile(rf"({_QUOTED}|[^:]+): +(.*)")
_TOKEN = re.compile(rf"`[^`]*`|(?<!\w){_QUOTED}|.", re.DOTALL)
_UNSAFE = re.compile(r"""^[`'"!&*%@|>#?]|^- |[\[\]{},?]|: |:$""")


def quote(text: str) -> str:
    return f"'{text}'" if "'" not in text and ('"' in text or "\\" in text) else json.dumps(text, ensure_ascii=False)


def scalar(text: str) -> str:
    """As a key or a value on one line, in quotes unless every YAML reader would take it for this text."""
    if re.fullmatch(r"[^\W\d][\w./ -]*(?<! )", text) and yaml.safe_load(text) == text:
        return text
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=2**30).strip()


def requote(line: str) -> str:
    """The line, with quotes round each value that YAML would read as its own syntax."""
    parts = _LINE.fullmatch(line.rstrip())
    return parts[1] + _requote_value(parts[2]) if parts else line


def is_open(text: str) -> bool:
    """Whether a bracket, backtick or double quote is still to be closed."""
    return text.count("(") > text.count(")") or text.count("`") % 2 == 1 or text.count('"') % 2 == 1


def _requote_value(text: str) -> str:
    if re.fullmatch(_QUOTED, text):
        # A Windows path in double quotes is read as escapes.
        return quote(text[1:-1]) if text[0] == '"' and "\\" in text else text
    if text[:1] + text[-1:] in ("[]", "{}") and (items := _split(text[1:-1])) is not None:
        fix = _requote_value if text[0] == "[" else _requote_pair
        return text[0] + ", ".join(map(fix, items)) + text[-1]
    unclosed = text.startswith(("[", "{")) and _split(text) is None
    unclosed |= text.startswith(("'", '"')) and text.count(text[0]) == 1
    return quote(text) if _UNSAFE.search(text) and not unclosed else text


def _requote_pair(text: str) -> str:
    pair = _PAIR.fullmatch(text)
    return f"{_requote_value(pair[1])}: {_requote_value(pair[2])}" if pair else text


def _split(text: str) -> list[str] | None:
    """The items between the outermost commas, or None when the brackets do not pair up."""
    items, depth = [""], 0
    for token in _TOKEN.findall(text):
        depth += (token in "([{") - (token in ")]}")
        if depth < 0:
            return None
        if token == "," and depth == 0:
            items.append("")
        else:
            items[-1] += token
    return None if depth else [item.strip() for item in items]
