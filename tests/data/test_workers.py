"""Workers that read ahead give what one process gives. Here they are threads, which get and give only pickles."""

import hashlib
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from regreport.config.schema import DataSettings
from regreport.data.engine import Engine
from regreport.data.sources import open_source, workers
from regreport.data.spool import JoinedPart
from regreport.errors import Refusal

ROWS, GROUP = 1_200, 50


@pytest.fixture
def engine(monkeypatch):
    monkeypatch.setattr("regreport.data.sources.columnar.SPAN_ROWS", 2 * GROUP)
    monkeypatch.setattr("regreport.data.spool.PART_ROWS", 170)
    monkeypatch.setattr("regreport.data.sources.spare.MOST_ROWS", 90)

    def run(sent):
        function, argument = pickle.loads(sent)
        return pickle.loads(pickle.dumps(function(argument)))

    with ThreadPoolExecutor(2) as pool:
        yield Engine(lambda *call: pool.submit(run, pickle.dumps(call)), 2, is_cluster=True)


@pytest.fixture
def read(tmp_path, spool):
    def read(path, engine=None):
        source = open_source(DataSettings(path=path), tmp_path, spool)
        return source.read(dict.fromkeys(["g", "x", "y"]), source.names, 3, engine)

    return read


def plain():
    rng = np.random.default_rng(0)
    x, y, s = rng.uniform(1, 9, (3, ROWS)).round(2)
    return pd.DataFrame({"g": np.resize(["a", "b"], ROWS), "x": x, "y": y, "s": s, "t": np.resize(["u", "v"], ROWS)})


def changed(column, rows, value, frame=None):
    frame = plain() if frame is None else frame
    frame.loc[rows, column] = value
    return frame


def with_sum(row, caption, frame=None, start=0):
    frame = changed("g", row, caption, frame)
    return changed(["x", "y"], row, frame.loc[start : row - 1, ["x", "y"]].sum().to_numpy(), frame)


def as_text(unit=""):
    return plain().assign(x=lambda frame: frame.x.map(f"{{:.2f}}{unit}".format))


TABLES = {
    "plain": plain,
    "late twin": lambda: changed("g", 730, "A"),
    "ever new levels": lambda: plain().assign(g=[f"day {row // 70}" for row in range(ROWS)]),
    "blank at first": lambda: changed("x", slice(0, 650), np.nan),
    "ordered": lambda: plain().astype({"g": pd.CategoricalDtype(["b", "a"], ordered=True)}),
    "numbered categories": lambda: plain().assign(g=pd.Categorical(np.arange(ROWS) // 500, ordered=True)),
    "zoned": lambda: plain().assign(x=pd.date_range("2020-01-01", periods=ROWS, tz="Europe/Berlin")),
    "unit": lambda: as_text("%"),
    "late unit": lambda: changed("x", slice(800, None), "5%", as_text()),
    "two bad values": lambda: changed("x", [777, 920], "oops", as_text()),
    "infinite": lambda: changed("y", 1_033, np.inf),
    "bare NA": lambda: changed("g", 810, "NA", plain().assign(g=np.resize(["DE", "FR"], ROWS))),
    "bad spare": lambda: changed("s", slice(800, 900), np.inf),
    "certain total": lambda: changed("g", 520, "Grand total"),
    "subtotal": lambda: with_sum(1_020, "Total", with_sum(720, "Total"), start=721),
    "last total": lambda: with_sum(ROWS - 1, "Total"),
    "bare total": lambda: with_sum(ROWS - 1, "a"),
    "level named All": lambda: changed("g", slice(5, None, 7), "All"),
    "level in one file, total in the next": lambda: with_sum(850, "Total", changed("g", 420, "Total"), start=600),
}


def write(frame, folder, layout):
    files, suffix = layout
    for number, rows in enumerate(np.array_split(np.arange(ROWS), files)):
        path = folder / f"part={number}" / f"rows.{suffix}"
        path.parent.mkdir(parents=True)
        if suffix == "csv":
            frame.iloc[rows].to_csv(path, index=False)
        else:
            frame.iloc[rows].to_parquet(path, index=False, row_group_size=GROUP)


def outcome(read, *arguments):
    try:
        table = read(*arguments)
    except Refusal as refusal:
        return str(refusal)
    parts = [[batch.to_pydict() for batch in part.read()] for part in table.parts]
    return table.columns, table.rows, table.reading, parts, table.spare.columns, table.spare.batch.to_pydict()


@pytest.mark.parametrize("layout", [(1, "parquet"), (2, "parquet"), (12, "parquet"), (8, "csv")], ids=str)
@pytest.mark.parametrize("name", TABLES)
def test_workers_give_the_same_table_or_the_same_refusal(name, layout, read, engine, tmp_path):
    write(TABLES[name](), tmp_path / "rows", layout)
    assert outcome(read, "rows", engine) == outcome(read, "rows")


@pytest.mark.parametrize(("layout", "spans"), [((1, "parquet"), 12), ((2, "parquet"), 12), ((8, "csv"), 8)])
def test_plain_rows_are_read_once_and_ahead(layout, spans, read, engine, tmp_path, monkeypatch):
    write(plain(), tmp_path / "rows", layout)
    gaps, fork = [], workers.Assembly.fork
    monkeypatch.setattr(workers.Assembly, "fork", lambda self, rows: gaps.append(rows) or fork(self, rows))
    assert {type(part) for part in read("rows", engine).parts} == {JoinedPart}
    assert len(gaps) == spans
    assert gaps.count(0) <= 4


def test_one_file_has_the_hash_of_its_bytes(read, engine, tmp_path):
    plain().to_parquet(path := tmp_path / "a.parquet", row_group_size=GROUP)
    assert read("a.parquet", engine).reading.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()


def test_the_first_faulty_file_is_the_one_refused(read, engine, tmp_path):
    write(changed("y", 433, np.inf), tmp_path / "rows", (12, "parquet"))
    (tmp_path / "rows/part=5/rows.parquet").write_text("cut short")
    assert outcome(read, "rows", engine).startswith("part=4/rows.parquet, data row 34: 'y' holds")


@pytest.mark.parametrize("file", [0, 11])
def test_a_file_that_changes_is_refused(file, read, engine, tmp_path):
    write(plain(), tmp_path / "rows", (12, "parquet"))

    def progress(what, done, steps):
        if done == 3:
            plain().to_parquet(tmp_path / f"rows/part={file}/rows.parquet")

    engine.progress = progress
    assert f"part={file}/rows.parquet changed while it was being read" in outcome(read, "rows", engine)


def unseen(*_):
    return workers.NotShared()


def test_files_that_workers_cannot_see_are_read_here(read, engine, tmp_path, monkeypatch):
    write(plain(), tmp_path / "rows", (2, "parquet"))
    monkeypatch.setattr(workers, "_if_shared", unseen)
    assert outcome(read, "rows", engine) == outcome(read, "rows")
