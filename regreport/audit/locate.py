"""Finds the data of a finished run, which may have moved."""

import glob
from dataclasses import replace
from pathlib import Path

from regreport.archive.manifest import Manifest, file_sha256
from regreport.config.schema import ConfigFile
from regreport.errors import Refusal
from regreport.run.compute import with_data


class WrongOption(Refusal):
    """The reviewer's mistake, which says nothing about the run."""


def locate_data(file: ConfigFile, folder: Path, manifest: Manifest, data: Path | None) -> ConfigFile | None:
    """The recorded config, in the nearest folder from which its data can be found."""
    record, source, here = manifest.inputs.data, file.config.source, folder.resolve()
    homes = [*([here / manifest.config_folder] if manifest.config_folder else []), here, *here.parents, Path.cwd()]
    if data is not None:
        if not glob.glob(str(data)) and not data.exists():  # noqa: PTH207
            raise WrongOption(f"There is no file {data}.")
        return with_data(replace(file, folder=homes[0]), data)
    if source.url_env and not record.replaced:
        return replace(file, folder=homes[0])
    path = record.name if record.replaced else source.path or ""
    if Path(path).is_absolute():
        # The original may have been replaced since, and the run's own copy kept beside it.
        copies = (home / Path(path).name for home in homes)
        if copy := next((each for each in copies if each.is_file() and file_sha256(each) == record.sha256), None):
            return with_data(replace(file, folder=homes[0]), copy)
    home = next((home for home in homes if (home / path).exists() or glob.glob(path, root_dir=home)), None)  # noqa: PTH207
    if home is None:
        return None
    return with_data(replace(file, folder=home), home / path) if record.replaced else replace(file, folder=home)
