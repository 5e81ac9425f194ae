"""The config as a document shows it: the settings that make the report, and nothing private to its author."""

from pathlib import PureWindowsPath
from typing import Any

import msgspec
from msgspec.structs import fields, replace

from regreport.archive.manifest import ConfigRecord
from regreport.config.schema import Config, DataSettings, DocumentSettings, EngineSettings, OutputSettings, Scenarios
from regreport.config.write import to_yaml


def shown_config(record: ConfigRecord) -> str:
    """YAML with no comments, no folders, and nothing from a section that is switched off."""
    config = msgspec.convert(record.resolved, Config)
    # What `document` declares is printed in its own place, if its section is shown.
    public = replace(config, document=DocumentSettings(), output=OutputSettings(), engine=EngineSettings())
    sections = config.document.sections
    if sections is not None and "decisions" not in sections:
        public = replace(public, exclude=(), accept=())
    if sections is not None and "model" not in sections:
        public = replace(public, predict=())
    if sections is not None and "calibration" not in sections:
        public = replace(public, solve=public.solve and replace(public.solve, rows=()))
    return to_yaml(_declared(_without_folders(public)))


def _without_folders(config: Config) -> Config:
    data, predict = config.data, config.predict
    return replace(
        config,
        data=replace(data, path=_name(data.path)) if isinstance(data, DataSettings) else _name(data),
        predict=replace(predict, path=_name(predict.path))
        if isinstance(predict, Scenarios)
        else _name(predict)
        if isinstance(predict, str)
        else predict,
        solve=replace(config.solve, rows=_name(config.solve_path))
        if config.solve and config.solve_path
        else config.solve,
        baseline=_name(config.baseline),
    )


def _name(path: str | None) -> str | None:
    """The last part, after either kind of slash."""
    return path and (PureWindowsPath(path).name or ".")


def _declared(value: Any) -> Any:
    """Without the keys that have their default."""
    if isinstance(value, msgspec.Struct):
        return {
            field.encode_name: _declared(getattr(value, field.name))
            for field in fields(value)
            if getattr(value, field.name) not in (field.default, {})
        }
    if isinstance(value, dict):
        return {key: _declared(item) for key, item in value.items()}
    return [_declared(item) for item in value] if isinstance(value, tuple) else value
