"""YAML text to a tree of nodes whose scalars are all still text."""

import re
from dataclasses import dataclass
from typing import Any

import yaml

from regreport.config.limits import MAX_DEPTH, MAX_MISTAKES
from regreport.config.quoting import requote
from regreport.config.schema import KeyPath

_LONGEST_LINE_TO_MEND = 5_000


@dataclass(frozen=True)
class Mistake:
    path: KeyPath
    message: str
    line: int | None = None


class _Loader(yaml.BaseLoader):
    depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        if self.depth > MAX_DEPTH:
            raise yaml.MarkedYAMLError(None, None, f"it nests more than {MAX_DEPTH} deep", event.start_mark)
        if getattr(event, "tag", None) not in (None, "tag:yaml.org,2002:str"):
            raise yaml.MarkedYAMLError(None, None, "a config holds no tags, which start with '!'", event.start_mark)
        self.depth += 1
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node

    def fetch_flow_collection_start(self, token: Any) -> None:
        # The scanner runs far ahead of the composer, and slows with the square of the depth.
        if self.flow_level > MAX_DEPTH:
            mark = self.get_mark()
            raise yaml.MarkedYAMLError(None, None, f"it nests more than {MAX_DEPTH} deep", mark)
        super().fetch_flow_collection_start(token)


def compose(text: str, mistakes: list[Mistake]) -> yaml.Node | None:
    """The tree, if any. A line that only lacks quotes is reported and mended, to find the mistakes after it."""
    lines = text.split("\n")
    while len(mistakes) < MAX_MISTAKES:
        try:
            node: yaml.Node | None = yaml.compose("\n".join(lines), Loader=_Loader)
            return node
        except yaml.reader.ReaderError as error:
            line = "\n".join(lines).count("\n", 0, error.position) + 1
            mistakes.append(Mistake((), f"remove the control character U+{error.character:04X}.", line))
            return None
        except (OverflowError, ValueError):
            mistakes.append(Mistake((), "a \\U in double quotes names no character. Use single quotes."))
            return None
        except yaml.MarkedYAMLError as error:
            if not _mend(lines, error, mistakes):
                return None
    return None


def _mend(lines: list[str], error: yaml.MarkedYAMLError, mistakes: list[Mistake]) -> bool:
    at = min(error.problem_mark.line if error.problem_mark else 0, len(lines) - 1)
    line, problem = lines[at], error.problem or ""
    if "'\\t'" in problem:
        mistakes.append(Mistake((), "YAML does not allow tabs. Use spaces.", at + 1))
        lines[:] = [each.expandtabs(8) for each in lines]
        return True
    if "nests" not in problem and len(line) < _LONGEST_LINE_TO_MEND:
        mended = requote(line)
        if mended.count('"') + mended.count("'") > line.count('"') + line.count("'") or (
            "escape" in problem and mended != line
        ):
            mistakes.append(Mistake((), f"YAML needs quotes here. Write:  {mended.strip()}", at + 1))
            lines[at] = mended
            return True
    advice = ""
    if error.context_mark and re.search("flow|quoted|simple key", error.context or ""):
        at = error.context_mark.line
        advice = " Check that each bracket and quote is closed, and that each key ends in a colon and a space."
    elif re.search("block|mapping values", f"{error.context} {problem}"):
        advice = " Check the indentation, and that each key ends in a colon and a space."
    cause = ", ".join(filter(None, [error.context, problem]))
    mistakes.append(Mistake((), f"this is not valid YAML: {cause}.{advice}", at + 1))
    return False
