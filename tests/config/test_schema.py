import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml

from regreport.config.descriptions import DESCRIPTIONS
from regreport.config.json_schema import json_schema
from regreport.config.load import load_config

ROOT = Path(__file__).parents[2]
SHIPPED = (ROOT / "configs/schema.json").read_text(encoding="utf-8")
SCHEMA = json.loads(SHIPPED)
MINIMAL = {"response": "y", "predictors": ["x"]}
PAGES = {page.name: page.read_text(encoding="utf-8") for page in sorted((ROOT / "docs").glob("*.md"))}


def as_an_editor_reads(text):
    return json.loads(json.dumps(yaml.safe_load(text), default=str))


def test_the_shipped_schema_is_current():
    assert json_schema() == SHIPPED, "python -m regreport.config.json_schema > configs/schema.json"
    jsonschema.Draft202012Validator.check_schema(SCHEMA)


def test_every_key_is_described_and_documented():
    keys = [item for part in (SCHEMA, *SCHEMA["$defs"].values()) for item in part["properties"].items()]
    assert {key for own in DESCRIPTIONS.values() for key in own} <= {key for key, _ in keys}
    assert [key for key, about in keys if not about.get("description")] == []
    assert [key for key, _ in keys if f"`{key}`" not in PAGES["config.md"]] == []


@pytest.mark.parametrize("path", sorted((ROOT / "configs").glob("*.yaml")), ids=lambda path: path.name)
def test_the_schema_accepts_the_bundled_configs(path):
    jsonschema.validate(as_an_editor_reads(path.read_text(encoding="utf-8")), SCHEMA)


@pytest.mark.parametrize("block", re.findall(r"```yaml\n(.*?)```", "".join(PAGES.values()), re.DOTALL))
def test_the_docs_examples_are_valid(block, tmp_path):
    text = block + "".join(f"{key}: {value}\n" for key, value in MINIMAL.items() if key not in yaml.safe_load(block))
    (tmp_path / "a.yaml").write_text(text, encoding="utf-8")
    load_config(tmp_path / "a.yaml")
    jsonschema.validate(as_an_editor_reads(text), SCHEMA)


@pytest.mark.parametrize(
    ("keys", "valid"),
    [
        ({"predictors": [False, 2019], "keep": "x"}, True),
        ({"weight": "w"}, False),
        ({"confidence": 95}, False),
        ({"columns": {"x": {"sign": "up"}}}, False),
    ],
)
def test_the_schema_agrees_with_the_loader(keys, valid):
    assert jsonschema.Draft202012Validator(SCHEMA).is_valid(MINIMAL | keys) == valid
