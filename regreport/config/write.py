"""Settings as compact YAML, ready to paste into a config."""

import datetime
import decimal
import os
from collections.abc import Iterable, Mapping
from typing import Any

import yaml

from regreport.config.limits import MAX_DEPTH, MAX_VALUES
from regreport.errors import Refusal


def to_yaml(mapping: Mapping[Any, Any]) -> str:
    """One key a line, with the innermost lists and mappings inline. The text ends in a newline."""
    representer = yaml.representer.SafeRepresenter(default_flow_style=None, sort_keys=False)  # type: ignore[arg-type]
    root = representer.represent_data(_plain(mapping, (), iter(range(MAX_VALUES))))
    assert isinstance(root, yaml.MappingNode)
    root.flow_style = False
    text: str = yaml.serialize(root, Dumper=yaml.SafeDumper, allow_unicode=True, width=2**30)
    return text


def _plain(value: Any, keys: tuple[str, ...], allowance: Any) -> Any:
    if len(keys) > MAX_DEPTH or next(allowance, None) is None:
        raise Refusal(f"The config has more than {MAX_VALUES:,} values, or nests more than {MAX_DEPTH} deep.")
    if str(getattr(value, "dtype", "")).startswith("datetime64") and hasattr(value, "astype"):
        value = value.astype(str)  # tolist() would give nanoseconds
    if hasattr(value, "tolist"):
        value = value.tolist()
    if value is None or isinstance(value, bool | int | float):
        return value
    if isinstance(value, datetime.date):
        day = value.isoformat().removesuffix("T00:00:00")
        return day if "T" in day else datetime.date.fromisoformat(day)
    if isinstance(value, str | os.PathLike | decimal.Decimal):
        return str(value)
    if isinstance(value, Mapping):
        return {
            _plain(key if isinstance(key, int | float) else str(key), keys, allowance): _plain(
                item, (*keys, str(key)), allowance
            )
            for key, item in value.items()
        }
    if isinstance(value, Iterable) and not isinstance(value, bytes) and not hasattr(value, "columns"):
        items = sorted(value, key=str) if isinstance(value, set | frozenset) else value
        return [_plain(item, (*keys, ""), allowance) for item in items]
    hint = " Pass a DataFrame beside the config: analyze(config, data=frame)." if keys == ("data",) else ""
    raise Refusal(f"{'.'.join(filter(None, keys))}: a config cannot hold a {type(value).__name__}.{hint}")
