import random

import pyarrow as pa
import pytest

from regreport.data.arrange import in_order, split
from regreport.data.table import ROW
from regreport.errors import Refusal


def rows(table):
    return [
        (row[ROW], row["t"], row["g"]) for part in table.parts for batch in part.read() for row in batch.to_pylist()
    ]


@pytest.fixture(params=["in memory", "in pieces"])
def table(request, read, small_blocks, monkeypatch):
    if request.param == "in pieces":
        monkeypatch.setattr("regreport.data.arrange.WORKING_BYTES", 2000)
    draw = random.Random(1)
    lines = (
        f"{draw.choice(['', 5, 5, 5, draw.randrange(-9, 99)])},{draw.choice([*'abc', ''])},1\n" for _ in range(900)
    )
    return read("t,g,one\n" + "".join(lines)).table


def test_sorting_is_stable_with_missing_values_last(table, spool):
    ordered = in_order(table, "t", spool)
    assert rows(ordered) == sorted(rows(table), key=lambda row: (row[1] is None, row[1] or 0))
    assert in_order(ordered, "t", spool) is ordered


def test_a_split_keeps_each_groups_rows_in_order(table, spool):
    groups = split(table, "g", spool)
    assert set(groups) == {"a", "b", "c", None}
    for level, group in groups.items():
        assert rows(group) == [row for row in rows(table) if row[2] == level]
        assert (group.rows, group.reading) == (len(rows(group)), table.reading)


def test_too_many_groups_are_refused(read, spool):
    table = read(frame=pa.table({"g": [f"g{at}" for at in range(3000)]})).table
    with pytest.raises(Refusal, match="more than 1,000 groups"):
        split(table, "g", spool)
