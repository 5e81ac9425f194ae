"""A YAML file or a dict to a validated config."""

import hashlib
import math
import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from regreport.config.convert import Converter
from regreport.config.limits import MAX_BYTES, MAX_MISTAKES
from regreport.config.rules import broken_rules
from regreport.config.schema import ConfigFile, KeyPath
from regreport.config.syntax import Mistake, compose
from regreport.config.write import to_yaml
from regreport.errors import Refusal

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def load_config(config: str | os.PathLike[str] | Mapping[Any, Any]) -> ConfigFile:
    """Raises one Refusal that lists every mistake. `data` may be absent, since a DataFrame or --data can replace it."""
    if isinstance(config, Mapping):
        return config_from_text(to_yaml(config), "report", Path.cwd())
    if not isinstance(config, str | os.PathLike):
        raise Refusal(f"The config must be a path or a dict, not a {type(config).__name__}.")
    path = Path(config)
    content = _read(path)
    file = config_from_text(_text(content, path.name), path.stem, path.absolute().parent, path.name)
    return replace(file, sha256=hashlib.sha256(content).hexdigest())


def detect_encoding(sample: bytes) -> str | None:
    """The codec for UTF-8, UTF-16 or Windows text; None if it is none of them."""
    import charset_normalizer

    # The library's own ranking takes UTF-8 with a single accent or € for Windows text. Preemptive, it would obey
    # an "encoding:" line in the text, which is about another file.
    found = charset_normalizer.from_bytes(
        sample, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    return min((match.encoding for match in found), key=_ENCODINGS.index, default=None)


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise Refusal(f"Cannot read the config {path}: {cause}. 'regreport init DATA' writes one.") from None
    if len(content) > MAX_BYTES:
        raise Refusal(f"{path.name} is larger than {MAX_BYTES:,} bytes, the limit for a config. Is it the data file?")
    return content


def _text(content: bytes, name: str) -> str:
    encoding = "ascii" if content.isascii() else detect_encoding(content)
    if encoding is None:
        raise Refusal(f"{name} is not text. A config is a YAML file; 'regreport init DATA' writes one.")
    text = content.decode(encoding).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    # Text copied from a web page has no-break spaces where YAML needs plain ones.
    return re.sub("(?m)(?:^|(?<=[:-]))[ \xa0]+", lambda spaces: " " * len(spaces[0]), text)


def config_from_text(text: str, name: str, folder: Path, file_name: str | None = None) -> ConfigFile:
    mistakes: list[Mistake] = []
    converter = Converter(mistakes)
    root = compose(text, mistakes)
    config = converter.config(root) if root else None
    if config:
        wrong = [mistake.path for mistake in mistakes if mistake.path]
        mistakes += [rule for rule in broken_rules(config) if not _overlaps(rule.path, wrong)]
    elif not mistakes:
        mistakes.append(Mistake((), "the config is empty. It needs data, response and predictors."))
    lines = {path: line for path, line in converter.lines.items() if path} if file_name else {}
    if mistakes or config is None:
        raise Refusal(_list(mistakes, file_name, lines))
    return ConfigFile(config, name, folder, text, hashlib.sha256(text.encode()).hexdigest(), file_name, lines)


def _overlaps(path: KeyPath, others: list[KeyPath]) -> bool:
    return any(other[: len(path)] == path[: len(other)] for other in others)


def _list(mistakes: list[Mistake], file_name: str | None, lines: dict[KeyPath, int]) -> str:
    found = []
    for mistake in mistakes:
        line = (mistake.line or lines.get(mistake.path)) if file_name else None
        keys = ".".join(key[:60] for key in mistake.path if isinstance(key, str))
        place = ", ".join(filter(None, [file_name, f"line {line}" if line else None, keys]))
        found.append((line or 0, f"{place or 'The config'}: {mistake.message}"))
    messages = list(dict.fromkeys(message for _, message in sorted(found, key=lambda item: item[0])))
    more = len(messages) - MAX_MISTAKES
    return "\n".join(messages[:MAX_MISTAKES] + ([f"... and {more:,} more."] if more > 0 else []))
