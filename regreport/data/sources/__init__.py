"""Files, databases and DataFrames, each read into the same typed batches."""

from pathlib import Path

from regreport.config.schema import DataSettings
from regreport.data.sources.assemble import RawSource
from regreport.data.sources.files import find_files
from regreport.data.spool import Spool
from regreport.data.table import Source
from regreport.errors import Refusal


def open_source(settings: DataSettings, folder: Path, spool: Spool, frame: object | None = None) -> Source:
    """`frame`, when given, takes the place of the settings' path or query. Paths are relative to `folder`."""
    if frame is not None:
        from regreport.data.sources.frames import open_frame

        opened, watch = open_frame(frame)
        return RawSource(opened.name, opened, watch, settings, spool)
    if settings.sql is not None:
        from regreport.data.sources.sql import open_query

        opened, watch = open_query(settings, folder, spool.closing)
        return RawSource(opened.name, opened, watch, settings, spool)
    if not settings.path:
        raise Refusal("The config names no data. Add a line such as 'data: sales.csv', or give --data or a DataFrame.")
    files = find_files(settings.path, folder)
    return RawSource(files.name, files.each[0].open(settings), files.watch, settings, spool, files)
