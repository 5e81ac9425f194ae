"""What is particular to each kind of file, and to frames."""

import datetime
import gzip
import hashlib
import pickle
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest

from regreport.config.schema import DataSettings
from regreport.data.sources import open_source
from regreport.data.spool import Spool
from regreport.errors import Refusal

CSV = "x,y\n1,2\n3,4\n"


def test_a_small_csv_is_read_without_pandas(tmp_path):
    (tmp_path / "a.csv").write_text("T\ng;x;d\nÅ;1.200,5;25.01.2024\nNA;NA;\n\nb;2 €;26.01.2024\nb;1;\nTotal;1203,5;\n")
    script = """
import pathlib, sys
from regreport.config.schema import DataSettings
from regreport.data import arrange, sources, spool
source = sources.open_source(DataSettings(path="a.csv"), pathlib.Path(), spool.Spool())
table = source.read(dict.fromkeys(source.names))
print(len(arrange.split(arrange.in_order(table, "x", spool.Spool()), "g", spool.Spool())), "pandas" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).split() == ["3", "False"]


def test_a_files_hash_is_of_its_bytes(read):
    content = gzip.compress(CSV.encode())
    assert read(content, path="a.csv.gz").reading.sha256 == hashlib.sha256(content).hexdigest()


@pytest.mark.parametrize("now", ["x,y\n1,2\n3,5\n", "x,y\n1,2\n3,4\n5"])
def test_a_file_that_changes_while_it_is_read_is_refused(tmp_path, spool, now):
    (tmp_path / "a.csv").write_text(CSV)
    source = open_source(DataSettings(path="a.csv"), tmp_path, spool)
    (tmp_path / "new").write_text(now)
    (tmp_path / "new").replace(tmp_path / "a.csv")
    with pytest.raises(Refusal, match="changed while it was being read"):
        source.read({"x": None})


def test_parts_on_disk_pickle_small_and_are_removed(tmp_path, small_blocks):
    (tmp_path / "a.csv").write_text("x,y\n" + "1,2\n" * 1000)
    with Spool(tmp_path / "scratch", on_disk=True) as spool:
        table = open_source(DataSettings(path="a.csv"), tmp_path, spool).read({"x": None})
        pickles = [pickle.dumps(part) for part in table.parts]
        assert len(pickles) >= 10
        assert max(map(len, pickles)) < 500
        assert sum(len(batch) for each in pickles for batch in pickle.loads(each).read()) == 1000
    assert not list((tmp_path / "scratch").iterdir())


def test_a_missing_file_gets_the_nearest_name(read, refusal):
    read(CSV, path="sales.csv")
    assert "Did you mean 'sales.csv'?" in refusal(path="sale.csv")
    assert "names no data" in refusal(path=None)


def test_a_pattern_picks_files_and_a_bracketed_name_is_no_pattern(read):
    for name in ("m1.csv", "m2.csv", "other [1].csv"):
        assert read(CSV, path=name).table.rows == 2
    assert read(path="m*.csv").table.rows == 4


def test_files_must_have_the_same_columns(read, refusal):
    read(CSV, path="m1.csv")
    read("x,z\n1,2\n", path="m2.csv")
    assert "m1.csv has the column 'y' and m2.csv does not" in refusal(path="m*.csv")


@pytest.mark.parametrize("extension", ["csv.gz", "csv.xz", "zip", "parquet", "feather", "jsonl", "xlsx", "dta", "sav"])
def test_a_file_that_is_not_what_its_name_says_is_refused(refusal, extension):
    assert f"a.{extension}" in refusal(CSV, path=f"a.{extension}")


def test_damaged_text_in_a_feather_file_is_refused(refusal, tmp_path):
    pd.DataFrame({"g": ["north"]}).to_feather(tmp_path / "a.feather", compression="uncompressed")
    assert "Cannot read" in refusal(
        (tmp_path / "a.feather").read_bytes().replace(b"north", b"n\xffrth"), path="a.feather"
    )


def test_a_cut_off_archive_is_refused(refusal):
    assert "Cannot read" in refusal(gzip.compress(CSV.encode() * 500)[:-12], path="a.csv.gz")


def test_json_lines_may_change_type_and_leave_keys_out(read, refusal, small_blocks):
    lines = '{"x": 1, "g": "NA"}\n' * 100 + '{"x": "2.5"}\n{"x": 3.5, "g": "EU"}\n'
    result = read(lines, path="a.jsonl")
    assert (result["x"][-3:], result["g"][-3:]) == ([1, 2.5, 3.5], ["NA", None, "EU"])
    assert "(line 103): 'x' holds 'oops'" in refusal(lines + '{"x": "oops"}\n', path="a.jsonl")
    assert "line 103:" in refusal(lines + '{"x": \n', path="a.jsonl")


@pytest.fixture
def workbook(tmp_path):
    def save(merged=(), **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
        book.save(tmp_path / "a.xlsx")
        return "a.xlsx"

    return save


def test_sheets(read, refusal, workbook):
    path = workbook(About=[["Read me"]], Old=[["x"], [1], [2], [3]], New=[["x"], [4], [5], [6]])
    assert read(path=path)["x"] == [1, 2, 3]
    assert "'About' and 'New', not read" in read(path=path).reading.notes[1]
    assert read(path=path, sheet="new")["x"] == read(path=path, sheet="3")["x"] == [4, 5, 6]
    assert "Did you mean 'New'?" in refusal(path=path, sheet="Neww")


def test_a_merged_cell_counts_for_each_of_its_rows(read, workbook):
    path = workbook(["A1:B1", "A3:A4"], S=[["Title"], ["g", "x"], ["a", 1], [None, 2], [None, 3]])
    assert read(path=path).values == {"g": ["a", "a", None], "x": [1, 2, 3]}


def test_a_text_cell_that_may_group_thousands_is_asked_about_and_a_number_is_not(read, refusal, workbook):
    path = workbook(S=[["n", "pay"], [1, "139.750"], [2, "77.700"], [3, "98.125"]])
    assert "may separate thousands" in refusal(path=path)
    assert read(path=path, decimal=",")["pay"] == [139_750, 77_700, 98_125]
    assert read(path=workbook(S=[["n", "x"], [1, 139.751], [2, "n/a"], [3, 98.125]]))["x"] == [139.751, None, 98.125]


def test_a_sheets_cells(read, refusal, workbook):
    noon = datetime.datetime(1970, 1, 3, 12)
    rows = [[2019, "on", "ok", "zip"], [1.234, noon, True, "01"], ["#DIV/0!", noon.date(), False, "12"]]
    rows.append(["2.5", None, None, 7])
    assert read(path=workbook(S=rows)).values == {
        "2019": [1.234, None, 2.5],
        "on": [2.5, 2, None],
        "ok": ["TRUE", "FALSE", None],
        "zip": ["01", "12", "7"],
    }
    assert "(sheet row 6): '2019' holds 'tbc'" in refusal(path=workbook(S=[*rows, [], ["tbc", None, True, 1]]))


@pytest.mark.parametrize("extension", ["dta", "sav"])
def test_labels(read, tmp_path, extension):
    frame = pd.DataFrame({"size": [3, 1, 2, np.nan], "years": [0, 4, 9, 0], "on": [datetime.date(1970, 1, 2)] * 4})
    labels = {"size": {1: "Small", 2: "Medium", 3: "Large"}, "years": {0: "Under one"}}
    write, path = getattr(pyreadstat, f"write_{extension}"), tmp_path / f"a.{extension}"
    write(frame, path, column_labels=["Size of firm", None, None], variable_value_labels=labels)
    result = read(path=path.name)
    assert result.values == {"size": ["Large", "Small", "Medium", None], "years": [0, 4, 9, 0], "on": [1] * 4}
    assert (result.columns["size"].order, result.columns["size"].label) == (
        ("Small", "Medium", "Large"),
        "Size of firm",
    )
    declared = read(path=path.name, wanted={"size": "number", "years": "category"})
    assert declared.values == {"size": [3, 1, 2, None], "years": ["Under one", "4", "9", "Under one"]}


def test_a_frames_types(read):
    frame = pd.DataFrame(
        {
            "grade": pd.Categorical(["low", "high", None], ["low", "high"], ordered=True),
            "band": pd.cut([1, 20, 3], [0, 5, 50]),
            "code": pd.Categorical([4, 6, 4]),
            "flag": pd.array([True, None, False], "boolean"),
            "on": pd.to_datetime(["1970-01-02 01:00+01:00", None, "1970-01-03 01:00+01:00"]),
            "month": pd.period_range("1970-01", periods=3, freq="M"),
            "wide": np.array([2**64 - 1, 0, 1], np.uint64),
            "region": ["NA", "EU", None],
            7: np.array([0.5, np.nan, 2], np.float32),
        }
    )
    result = read(frame=frame)
    assert result.values == {
        "grade": ["low", "high", None],
        "band": ["(0, 5]", "(5, 50]", "(0, 5]"],
        "code": ["4", "6", "4"],
        "flag": ["TRUE", None, "FALSE"],
        "on": [1, None, 2],
        "month": [0, 31, 59],
        "wide": [2.0**64, 0, 1],
        "region": ["NA", "EU", None],
        "7": [0.5, None, 2],
    }
    assert (result.columns["grade"].order, result.columns["band"].order) == (("low", "high"), ("(0, 5]", "(5, 50]"))


def test_a_polars_enum_keeps_its_order(read):
    frame = pl.DataFrame({"g": pl.Series(["a", "b"], dtype=pl.Enum(["b", "a"]))})
    assert read(frame=frame).columns["g"].order == ("b", "a")


def test_a_frames_numbers_as_a_category(read):
    frame = pa.table({"x": [6.0, 4.5, float("nan"), 1e15], "id": [2**60 + 1, 1, 2, 3]})
    assert read(frame=frame, wanted={"x": "category", "id": "category"}).values == {
        "x": ["6", "4.5", None, "1000000000000000"],
        "id": [str(2**60 + 1), "1", "2", "3"],
    }


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (pd.DataFrame({"x": [1.5, 2.5, "oops"]}), "data row 3: 'x' holds 'oops'"),
        (pd.DataFrame({"x": [1.5, np.inf]}), "infinite"),
        (pd.DataFrame({"x": ["4", "6"]}), "stored as text"),
        (pd.DataFrame([[1, 2]], columns=["x", "x"]), "each named 'x'"),
        (pa.table({"x": [[1], [2]]}), "of the type list"),
        (pd.DataFrame({"x": []}), "no rows"),
        (pl.LazyFrame({"x": [1]}), "collect()"),
        (pd.Series([1, 2]), "Series"),
        ([1, 2], "not a list"),
    ],
)
def test_a_frame_that_cannot_be_used_is_refused(refusal, frame, cause):
    assert cause in refusal(frame=frame)


def test_a_frames_hash_is_of_its_content(read):
    table = {"x": [1.5, None], "g": ["ab", "c"]}
    same = {
        read(frame=kind(table), wanted={"x": None}).reading.sha256 for kind in (pd.DataFrame, pl.DataFrame, pa.table)
    }
    assert len(same) == 1
    for change in ({"x": [1.5, 0.0]}, {"g": ["a", "bc"]}):
        assert read(frame=pa.table(table | change), wanted={"x": None}).reading.sha256 not in same
