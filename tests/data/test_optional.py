"""Columns that are read in case they are of use, and must never get in the way."""

import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest

from regreport.config.schema import DataSettings
from regreport.data.sources import open_source
from regreport.data.table import ROW


def read_both_ways(folder, spool, frame=None, path="a.csv"):
    """The table of x alone, and with every other column as optional."""
    source = open_source(DataSettings(path=path), folder, spool, frame)
    alone = source.read({"x": None})
    source = open_source(DataSettings(path=path), folder, spool, frame)
    table = source.read({"x": None}, [*source.names, "absent"])
    assert (table.reading, table.rows) == (alone.reading, alone.rows)
    assert {tuple(batch.schema.names) for part in table.parts for batch in part.read()} == {("x", ROW)}
    return table


def test_ambiguous_text_is_a_category_and_what_cannot_be_read_is_left_out(tmp_path, spool, small_blocks):
    rows = [
        f"{at % 9};{at} kg;01/0{at % 9 + 1}/2024;1.{at:03};{'aA'[at % 2]};{['EU', 'NA'][at % 2]};{at}%;{at};1;2"
        for at in range(300)
    ]
    rows[-1] = rows[-1].replace("%;299", "%;tbc")
    (tmp_path / "a.csv").write_text("\n".join(["x;mass;day;mark;twins;region;share;late;same;same", *rows]))
    table = read_both_ways(tmp_path, spool)
    categories = dict.fromkeys(["mass", "day", "mark", "twins", "region"], "category")
    assert {name: each.kind for name, each in table.spare.columns.items()} == {**categories, "share": "number"}


def test_they_do_not_decide_which_rows_are_totals(tmp_path, spool):
    (tmp_path / "a.csv").write_text("x,u,v\n" + "".join(f"{at},1,2\n" for at in range(9)) + "3,9,18\n")
    assert read_both_ways(tmp_path, spool).rows == 10


def test_a_frames_other_columns(tmp_path, spool):
    frame = pa.table({"x": [1, 2], "code": ["4", "6"], "list": [[1], [2]], "huge": [1, float("inf")]})
    table = read_both_ways(tmp_path, spool, frame)
    assert {name: each.kind for name, each in table.spare.columns.items()} == {"code": "category"}


@pytest.mark.parametrize("path", ["a.feather", "a.sav"])
def test_a_column_of_damaged_text_is_left_out(tmp_path, spool, refusal, path):
    frame = pd.DataFrame({"x": [1.5, 2.5], "a": "p", "b": "q", "c": "r", "town": ["north", "south"]})
    frame.to_feather(tmp_path / "a.feather", compression="uncompressed")
    pyreadstat.write_sav(frame, tmp_path / "a.sav")
    (tmp_path / path).write_bytes((tmp_path / path).read_bytes().replace(b"north", b"n\xffrth"))
    assert list(read_both_ways(tmp_path, spool, path=path).spare.columns) == ["a", "b", "c"]
    assert "Cannot read" in refusal(path=path)


def test_only_a_sample_is_kept_and_batches_do_not_change_it(tmp_path, spool, monkeypatch):
    monkeypatch.setattr("regreport.data.sources.spare.MOST_ROWS", 40)
    (tmp_path / "a.csv").write_text("x,twice\n" + "".join(f"{at},{2 * at}\n" for at in range(1, 1001)))
    whole = read_both_ways(tmp_path, spool).spare.batch
    monkeypatch.setattr("regreport.data.sources.text.BLOCK_BYTES", 512)
    assert read_both_ways(tmp_path, spool).spare.batch == whole
    assert whole["twice"].to_pylist() == [2 * row for row in whole[ROW].to_pylist()]
    assert whole.num_rows == 40


@pytest.mark.parametrize("most", [40, 5000])
@pytest.mark.parametrize("suffix", ["parquet", "feather"])
def test_columns_that_are_stored_apart_meet_their_rows_past_a_total(tmp_path, spool, monkeypatch, suffix, most):
    monkeypatch.setattr("regreport.data.sources.spare.MOST_ROWS", most)
    monkeypatch.setattr("regreport.data.sources.raw.CHUNK_ROWS", 1000)
    for part, start in enumerate([0, 1500]):
        rows = [*range(start + 1, start + 701), -1, *range(start + 701, start + 1501)]
        frame = pd.DataFrame({"x": rows, "shop": ["Subtotal" if row < 0 else f"s{row % 3}" for row in rows]})
        frame = frame.assign(**{f"times{factor}": factor * frame.x for factor in range(40)})
        (folder := tmp_path / "all" / f"part={part}").mkdir(parents=True)
        if suffix == "parquet":
            frame.to_parquet(folder / "a.parquet", row_group_size=1100)
        else:
            frame.to_feather(folder / "a.feather", chunksize=1100)
    sample = read_both_ways(tmp_path, spool, path="all").spare.batch.to_pydict()
    rows = sample.pop(ROW)
    assert len(rows) == min(most, 3000)
    assert sample == {
        "shop": [f"s{row % 3}" for row in rows],
        "part": [int(row > 1500) for row in rows],
        **{f"times{factor}": [factor * row for row in rows] for factor in range(40)},
    }
