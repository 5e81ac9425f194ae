import pyarrow as pa
import pytest

from regreport.config.schema import DataSettings
from regreport.data.sources import open_source
from regreport.data.spool import Spool
from regreport.errors import Refusal


class Read:
    """A table, with its values as plain lists."""

    def __init__(self, table):
        self.table, self.columns, self.reading = table, table.columns, table.reading
        self.arrow = pa.Table.from_batches(batch for part in table.parts for batch in part.read())
        self.values = {name: self.arrow[name].to_pylist() for name in table.columns}
        self.kinds = {name: column.kind for name, column in table.columns.items()}

    def __getitem__(self, name):
        return self.values[name]


@pytest.fixture
def spool(tmp_path):
    with Spool(tmp_path / ".scratch") as spool:
        yield spool


@pytest.fixture
def read(tmp_path, spool):
    """Reads text or bytes as a file, or the file at `path`, or a frame. Other keywords are keys of `data`."""

    def read(content=None, wanted=None, path="data.csv", frame=None, **settings):
        if content is not None:
            (tmp_path / path).write_bytes(content.encode() if isinstance(content, str) else content)
        source = open_source(DataSettings(path=path, **settings), tmp_path, spool, frame)
        return Read(source.read(wanted or dict.fromkeys(filter(None, source.names))))

    return read


@pytest.fixture
def refusal(read):
    def refusal(*arguments, **keywords):
        with pytest.raises(Refusal) as caught:
            read(*arguments, **keywords)
        return str(caught.value)

    return refusal


@pytest.fixture
def small_blocks(monkeypatch):
    """So that a few hundred rows take the paths of a large file."""
    monkeypatch.setattr("regreport.data.sources.text.BLOCK_BYTES", 512)
    monkeypatch.setattr("regreport.data.spool.PART_ROWS", 100)
