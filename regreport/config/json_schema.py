"""The config's JSON Schema. Renew it with: python -m regreport.config.json_schema > configs/schema.json"""

import json
from typing import Any

import msgspec

from regreport.config.descriptions import DESCRIPTIONS
from regreport.config.schema import Config

# An editor's YAML reader makes a number of 2019 and a truth value of `no`. The loader keeps both as text.
_ANY_SCALAR = ["string", "number", "boolean"]


def json_schema() -> str:
    _, types = msgspec.json.schema_components([Config])
    described = {kind.__name__: descriptions for kind, descriptions in DESCRIPTIONS.items()}
    for name, kind in types.items():
        for key, own in kind["properties"].items():
            description = own.get("description") or described[name][key]
            kind["properties"][key] = {"description": description, **_as_loaded(own)}
    root = types.pop("Config") | {"title": "regreport config"}
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **root, "$defs": types}
    return json.dumps(schema, indent=1, ensure_ascii=False) + "\n"


def _as_loaded(schema: dict[str, Any]) -> dict[str, Any]:
    """Allow what the loader allows: any scalar for text, and a lone value for a list of one."""
    schema = {key: value for key, value in schema.items() if (key, value) != ("default", None)}
    if "anyOf" in schema:
        return schema | {"anyOf": [_as_loaded(option) for option in schema["anyOf"]]}
    if schema.get("type") == "string" and not {"pattern", "format"} & set(schema):
        return schema | {"type": _ANY_SCALAR}
    if isinstance(schema.get("additionalProperties"), dict):
        return schema | {"additionalProperties": _as_loaded(schema["additionalProperties"])}
    if isinstance(schema.get("items"), dict):
        item = _as_loaded(schema["items"])
        return {"anyOf": [schema | {"items": item}, item]}
    return schema


if __name__ == "__main__":
    print(json_schema(), end="")
