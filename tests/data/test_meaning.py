"""What a source says of a column, or a value of itself, decides how it is read."""

import datetime
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
from pyarrow import parquet

HOUR = 1 / 24


def column(*values):
    return "x,n\n" + "".join(f"{value},{at % 7}\n" for at, value in enumerate(values))


def day(*date):
    return (datetime.date(*date) - datetime.date(1970, 1, 1)).days


def workbook(rows, epoch=None, **cells):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.epoch = epoch or book.epoch
    for row in rows:
        book.active.append(row)
    for place, value in cells.items():
        book.active[place] = value
    for (cell,) in book.active["A2:A9"]:
        if isinstance(cell.value, datetime.timedelta):
            cell.number_format = "h:mm:ss"
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize(
    "values",
    [
        ["75 m²", "80 m²", "102 m²"],
        ["2.1M", "900K", "1.4M", "3M"],
        ["1M", "2M", "5M"],
        ["１２", "１５", "２０"],
        ["5kg", "7kg", "9kg"],
        ["USD 12.50", "USD 8"],
        ["500 g", "1 kg", "2 kg"],
        ["1h 30m", "2h 5m", "45m", "50m"],
        ["16GB", "32GB", "64GB"],
        ["~12", "~15", "20"],
        ["-3°C", "21.5°C", "4°C"],
        ["12:30", "9:05"],
        ["1 1/2", "2 1/4", "3/4", "1/2"],
        ["2005-06", "2006-07"],
        ["20221226", "20230102"],
        ["202212", "202301"],
    ],
    ids=str,
)
def test_what_could_be_meant_otherwise_is_in_doubt(read, values):
    assert "type: " in read(column(*values)).columns["x"].doubt.question
    assert read(column(*values), {"x": "category"}).columns["x"].doubt is None


@pytest.mark.parametrize(
    "values",
    [
        ["18-24", "25-34", "35-44", "45+"],
        ["18 to 24 years", "25 to 34 years", "35 to 44 years"],
        ["$10K-$20K", "$20K-$30K", "$30K-$40K"],
        ["1st", "2nd", "3rd", "4th", "5th", "6th"],
        ["2WD", "4WD"],
        ["0", "1", "2", "3", "4", "5+"],
        ["<10", "10-20", ">20"],
        ["Q1", "Q2", "Q3"],
        ["A1", "A2", "B1"],
        ["1a", "1b", "2a", "2b", "3a"],
        ["1 Poor", "2 Fair", "3 Good"],
        ["Site 1", "Site 2", "Site 3"],
        ["2011-12", "2012-13", "2013-14"],
        ["1970s", "1980s", "1990s"],
        ["007", "012", "345"],
    ],
    ids=str,
)
def test_labels_with_digits_are_levels(read, values):
    result = read(column(*values))
    assert (result["x"], result.columns["x"].doubt) == (values, None)


@pytest.mark.parametrize(
    ("values", "kind", "expected", "unit"),
    [
        (["1:15:00", "36:00:00", "-0:45:00", ""], None, [1.25 * HOUR, 1.5, -0.75 * HOUR, None], "days"),
        (["2 days 06:00:00", '"1 day, 12:00:00"', "-1 days +18:00:00"], None, [2.25, 1.5, -0.25], "days"),
        (['="20.33"', '"=""7"""', '=""'], None, [20.33, 7, None], None),
        (["75 m²", '"1,080.5 m²"', "NA", "9m²"], "number", [75, 1080.5, None, 9], "m²"),
        (["CHF 12.50", "CHF 1'200"], "number", [12.5, 1200], "CHF"),
        (["1:30", "12:15"], "number", [1.5, 12.25], None),
    ],
)
def test_quantities_that_are_read(read, values, kind, expected, unit):
    result = read(column(*values), {"x": kind})
    assert (result["x"], result.columns["x"].unit) == (pytest.approx(expected), unit)


@pytest.mark.parametrize("values", [["2 kg", "3 kg", "500 g"], ["2 kg", "3 kg", "5"], ["1:02:03", "1:05:00", "59:30"]])
def test_a_change_of_unit_is_refused(refusal, values):
    assert f"row 3 (line 4): 'x' holds '{values[2]}'" in refusal(column(*values), {"x": "number"})


@pytest.mark.parametrize(
    ("spelling", "expected"),
    [
        ("2020-W53", day(2020, 12, 28)),
        ("2021W01", day(2021, 1, 4)),
        ("2020-W53-5", day(2021, 1, 1)),
        ("2024-07-01 12:00:00 CEST", day(2024, 7, 1) + 10 * HOUR),
        ("1/15/2024 7:00 PM EST", day(2024, 1, 16)),
        ("2024-07-01 12:00 America/New_York", day(2024, 7, 1) + 16 * HOUR),
        ("2024-01-01T12:00+01:00[Europe/Berlin]", day(2024, 1, 1) + 11 * HOUR),
        ("2024-01-01 12:00 GMT+5:30", day(2024, 1, 1) + 6.5 * HOUR),
    ],
)
def test_weeks_and_zone_names(read, spelling, expected):
    assert read(column(spelling, ""))["x"] == [pytest.approx(expected, abs=1e-9), None]


@pytest.mark.parametrize("zone", ["XYZT", "Europe/Atlantis"])
def test_an_unknown_zone_is_refused(refusal, zone):
    assert "time zone is not known" in refusal(column(f"2024-07-01 12:00 {zone}"))


def test_a_mix_of_frequencies_is_refused_however_far_down(read, refusal, small_blocks):
    content = column(*["2024-01-31"] * 200, "2024Q1")
    assert "row 201 (line 202): 'x' holds '2024Q1', a quarter below days" in refusal(content)
    assert read(content, {"x": "date"})["x"][-1] == day(2024, 1, 1)


def test_durations_are_days_in_every_source(read):
    spans = [datetime.timedelta(hours=hours) for hours in (6, 12, 24, 30)]
    frame = pa.table({"x": spans, "at": pa.array([21_600, 43_200, None, 0], pa.time32("s"))})
    for result in read(frame=frame), read(workbook([["x", "n"], *zip(spans, range(4), strict=True)]), path="a.xlsx"):
        assert (result["x"], result.columns["x"].unit) == ([0.25, 0.5, 1, 1.25], "days")
    assert read(frame=frame)["at"] == [0.25, 0.5, None, 0]


@pytest.mark.parametrize("epoch", [datetime.datetime(1899, 12, 30), datetime.datetime(1904, 1, 1)])
def test_a_workbooks_day_numbers_count_from_its_own_start(read, epoch):
    number = (datetime.datetime(2023, 3, 15) - epoch).days
    content = workbook([["x"], [number], [number + 1.5], [datetime.date(2023, 3, 20)]], epoch)
    assert read(content, {"x": "date"}, "a.xlsx")["x"] == [day(2023, 3, 15), day(2023, 3, 16) + 0.5, day(2023, 3, 20)]


def test_a_far_cell_does_not_stretch_a_sheet(read, refusal):
    rows = [["x", "g"], [1, "a"], [2, " "], [4, "b"]]
    result = read(workbook(rows, XFD1048576=" "), path="a.xlsx")
    assert (result.values, result.reading.skipped) == ({"x": [1, 2, 4], "g": ["a", None, "b"]}, {})
    assert "cell BT1048576" in refusal(workbook(rows, BT1048576="x"), path="a.xlsx")


def test_a_far_cell_is_found_when_the_sheet_does_not_state_its_size(read):
    copy = io.BytesIO()
    original = zipfile.ZipFile(io.BytesIO(workbook([["x"], [1], [2]], B1048576=" ")))
    with original, zipfile.ZipFile(copy, "w") as archive:
        for name in original.namelist():
            archive.writestr(name, original.read(name).replace(b"A1:B1048576", b"A1"))
    result = read(copy.getvalue(), path="a.xlsx")
    assert (result["x"], result.reading.skipped) == ([1, 2], {})


SPSS_2020 = (datetime.date(2020, 4, 1) - datetime.date(1582, 10, 14)).days * 86_400
SAS_2020 = (datetime.date(2020, 4, 1) - datetime.date(1960, 1, 1)).days


@pytest.mark.parametrize(
    ("writer", "display", "stored", "kind", "expected"),
    [
        ("dta", "%tm", 723, "date", day(2020, 4, 1)),
        ("dta", "%tq", -1, "date", day(1959, 10, 1)),
        ("dta", "%th", 121, "date", day(2020, 7, 1)),
        ("dta", "%tw", 60 * 52 + 2, "date", day(2020, 1, 15)),
        ("dta", "%tdDD/NN/CCYY", SAS_2020, "date", day(2020, 4, 1)),
        ("dta", "%tc", (SAS_2020 + 0.5) * 86_400_000, "date", day(2020, 4, 1) + 0.5),
        ("dta", "%ty", 2020, "number", 2020),
        ("sav", "MOYR8", SPSS_2020, "date", day(2020, 4, 1)),
        ("sav", "DTIME10", 129_600, "number", 1.5),
        ("xport", "MONYY7.", SAS_2020, "date", day(2020, 4, 1)),
        ("xport", "DATETIME20.", SAS_2020 * 86_400, "date", day(2020, 4, 1)),
        ("xport", "TIME8.", 21_600, "number", 0.25),
        ("xport", "DOLLAR8.", 12, "number", 12),
    ],
)
def test_a_display_format_says_what_a_number_counts(read, tmp_path, writer, display, stored, kind, expected):
    path = tmp_path / f"a.{writer.replace('xport', 'xpt')}"
    getattr(pyreadstat, f"write_{writer}")(
        pd.DataFrame({"x": [stored, np.nan, stored], "n": 1.0}), path, variable_format={"x": display}
    )
    result = read(path=path.name)
    assert (result.kinds["x"], result["x"]) == (kind, [expected, None, expected])


@pytest.mark.parametrize("encoding", ["latin_1", "windows_1252", "L1"])
def test_a_labelled_file_takes_pythons_names_for_encodings(read, tmp_path, encoding):
    pd.DataFrame({"g": ["Köln"]}).to_stata(tmp_path / "a.dta", write_index=False, version=114)
    assert read(path="a.dta", encoding=encoding)["g"] == ["Köln"]


@pytest.mark.parametrize("path", ["a.parquet", "a.dta"])
def test_single_precision_in_levels_and_missing_codes(read, tmp_path, path):
    frame = pd.DataFrame({"x": np.float32([0.3, -99.9])})
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_stata(tmp_path / "a.dta", write_index=False)
    assert read(path=path, missing=("-99.9",))["x"] == [float(np.float32(0.3)), None]
    assert read(path=path, wanted={"x": "category"})["x"] == ["0.3", "-99.9"]


@pytest.mark.parametrize("extension", ["parquet", "feather"])
def test_a_saved_frame_is_read_as_the_frame_was(read, tmp_path, extension):
    frame = pd.DataFrame(
        {
            "cyl": pd.Categorical([8, 4, None]),
            "dose": pd.Categorical([10, 0.5, 2], ordered=True),
            "month": pd.PeriodIndex(["2005-06", None, "2006-07"], freq="M"),
            "fiscal": pd.period_range("2021Q1", periods=3, freq="Q-MAR"),
        }
    )
    getattr(frame, f"to_{extension}")(tmp_path / f"a.{extension}")
    for source in {"frame": frame}, {"path": f"a.{extension}"}:
        assert read(**source).values == {
            "cyl": ["8", "4", None],
            "dose": ["10", "0.5", "2"],
            "month": [day(2005, 6, 1), None, day(2006, 7, 1)],
            "fiscal": [day(2020, 4, 1), day(2020, 7, 1), day(2020, 10, 1)],
        }
        assert read(**source).columns["dose"].order == ("0.5", "2", "10")
        assert read(**source, wanted={"month": "category"})["month"] == ["2005-06", None, "2006-07"]


def test_partitions_are_columns(read, tmp_path):
    table = pa.table({"x": [1.5, 2.5, 3.5], "year": [2023, 2024, 2024], "city": ["A/B c", None, "007"]})
    parquet.write_to_dataset(table, tmp_path / "t", partition_cols=["year", "city"])
    result = read(path="t")
    assert sorted(zip(*result.values.values(), strict=True)) == list(zip(*table.to_pydict().values(), strict=True))
    assert read(path="t/year=2023*/*/*.parquet", wanted={"year": None})["year"] == [2023]
    (tmp_path / "t/year=2024").rename(tmp_path / "t/year=2025")
    assert read(path="t").reading.sha256 != result.reading.sha256


@pytest.mark.parametrize("path", ["t", "t/data", "t/data/*.csv"])
@pytest.mark.parametrize(
    ("log", "kind"), [("_delta_log/0.json", "Delta"), (".hoodie/a", "Hudi"), ("metadata/v1.metadata.json", "Iceberg")]
)
def test_a_table_with_a_log_is_refused_by_name(refusal, tmp_path, path, log, kind):
    for name in (log, "data/a.csv"):
        (tmp_path / "t" / name).parent.mkdir(parents=True)
        (tmp_path / "t" / name).write_text("x\n1\n")
    assert f"{kind} table" in refusal(path=path)
