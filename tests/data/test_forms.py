"""One table, saved in every format and form, is the same table."""

import bz2
import gzip
import io
import lzma
import sqlite3
import unicodedata
import zipfile
from contextlib import closing

import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest

import regreport

TABLE = {
    "site": ["Ås", "Brück", "Ås", "Côte", "Brück", "Côte", "Ås", "Côte", "Brück"],
    "dose": [0.75, 1.5, 2.25, None, 3.125, 4.5, -0.5, 6.1, 2.0],
    "staff": [1200, 350, 4100, 980, 15000, 2750, 640, 8300, 5100],
    "crop": [10.1, 12.35, 15.2, 11.0, 24.875, 18.3, 7.45, 25.6, 16.9],
}
FRAME = pd.DataFrame(TABLE)
HEADER = list(TABLE)
ROWS = [list(row) for row in zip(*TABLE.values(), strict=True)]
TOTALS = ["Total", 19.725, 38420, 141.775]
UNITS = ["", "mg/kg", "people", "t"]


def text(rows=ROWS, header=HEADER, separator=",", end="\n", cell=str, blank="", above=()):
    lines = ([blank if value is None else cell(value) for value in row] for row in [header, *rows])
    return "".join(line + end for line in [*above, *map(separator.join, lines)])


def grouped(value):
    return value if isinstance(value, str) else f"{value:,}"


def european(value, group="."):
    return grouped(value).translate({ord(","): group, ord("."): ","})


def zipped(content):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("data.csv", content)
    return buffer.getvalue()


CSV = text()
TEXTS = {
    "plain": CSV,
    "no final line end": CSV.rstrip(),
    "crlf": text(end="\r\n"),
    "cr": text(end="\r"),
    "doubled cr": text(end="\r\r\n"),
    "mixed line ends": CSV.replace("\n", "\r", 3),
    "tabs": text(separator="\t"),
    "bars": text(separator="|"),
    "semicolons": text(separator=";"),
    "aligned": text(separator="   ", blank="NA"),
    "sep line": text(separator=";", above=["sep=;"]),
    "decimal comma": text(separator=";", cell=lambda value: european(value, "")),
    "quoted decimal comma": text(cell=lambda value: f'"{european(value, "")}"'),
    "european thousands": text(separator=";", cell=european),
    "spaced thousands": text(separator=";", cell=lambda value: european(value, "\u202f")),
    "thousands": text(cell=lambda value: f'"{grouped(value)}"'),
    "true minus": CSV.replace("-", "−"),
    "accounting minus": CSV.replace("-0.5", "(0.5)"),
    "utf-8 bom": CSV.encode("utf-8-sig"),
    "utf-16": text(separator="\t", end="\r\n").encode("utf-16"),
    "windows": CSV.encode("cp1252"),
    "decomposed": unicodedata.normalize("NFD", CSV),
    "titles": text(above=["Field trial, second year", "Exported:,2024-05-01", ""]),
    "padded titles": text(above=["Field trial,,,", ",,,"]),
    "comments": text(above=["# made by a logger, version 2, on site, by hand", "# second line"]),
    "empty rows": text([[], *ROWS[:4], [""] * 4, [], *ROWS[4:], [""] * 4, []]),
    "trailing separators": text(end=",,\n"),
    "trailing separators below the header": text([[*row, ""] for row in ROWS]),
    "one trailing separator": text([*ROWS[:5], [*ROWS[5], ""], *ROWS[6:]]),
    "empty first column": text([["", *row] for row in ROWS], ["", *HEADER]),
    "spaces": text(cell=lambda value: f" {value}\xa0"),
    "spaces before quotes": text(separator=", ", cell=lambda value: f'"{value}"'),
    "units row": text([UNITS, *ROWS]),
    "totals row": text([*ROWS, TOTALS]),
    "totals row without a caption": text([*ROWS, ["", *TOTALS[1:]]]),
    "totals and means": text([*ROWS, [], TOTALS, ["Average", 2.47, 4269, 15.75], [], ["Source: field book"]]),
    "subtotal": text([*ROWS[:3], ["Subtotal", 4.5, 5650, 37.65], *ROWS[3:], TOTALS]),
    "repeated header": text([*ROWS[:4], HEADER, *ROWS[4:]]),
    **{f"missing as {word}": text(blank=word) for word in ("NA", "N/A", "NaN", "#N/A", "#DIV/0!", "NULL", ".")},
}


def workbook(*rows):
    return lambda path: pd.DataFrame([[*row, *[None] * (4 - len(row))] for row in rows]).to_excel(
        path, index=False, header=False
    )


def in_pieces(path):
    path.mkdir()
    FRAME[:4].to_csv(path / "part-2.csv", index=False)
    FRAME[4:][HEADER[::-1]].rename(columns=str.upper).to_csv(path / "part-10.csv", index=False, sep=";", decimal=",")
    (path / "README.txt").write_text("Two parts.")


def database(path):
    with closing(sqlite3.connect(path)) as connection:
        FRAME.to_sql("trial", connection, index=False)


FILES = {
    "data.csv.gz": lambda path: path.write_bytes(gzip.compress(CSV.encode())),
    "data.tsv.bz2": lambda path: path.write_bytes(bz2.compress(TEXTS["tabs"].encode())),
    "data.csv.xz": lambda path: path.write_bytes(lzma.compress(CSV.encode())),
    "data.csv.zst": lambda path: path.write_bytes(pa.compress(CSV.encode(), "zstd", asbytes=True)),
    "data.zip": lambda path: path.write_bytes(zipped(CSV)),
    "data.parquet": lambda path: FRAME.to_parquet(path, row_group_size=4),
    "data.feather": FRAME.to_feather,
    "data.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "data.xlsx": workbook(HEADER, *ROWS),
    "typed.xlsx": workbook(["Field trial"], [], HEADER, UNITS, *ROWS[:3], [], *ROWS[3:], TOTALS, ["Note: by hand"]),
    "text.xlsx": workbook(HEADER, *([value and f" {value}" for value in row] for row in ROWS)),
    "european.xlsx": workbook(HEADER, *([value and european(value) for value in row] for row in ROWS)),
    "data.ods": workbook(HEADER, *ROWS),
    "data.dta": lambda path: pyreadstat.write_dta(FRAME, path),
    "data.sav": lambda path: pyreadstat.write_sav(FRAME, path),
    "data.xpt": lambda path: pyreadstat.write_xport(FRAME, path),
    "data.db": database,
    "folder": in_pieces,
}
FRAMES = {
    "pandas": FRAME,
    "nullable": FRAME.convert_dtypes(),
    "arrow-backed": FRAME.convert_dtypes(dtype_backend="pyarrow"),
    "objects": FRAME.astype(object),
    "categorical": FRAME.astype({"site": "category", "staff": "uint16"}),
    "indexed": FRAME.set_index("site"),
    "polars": pl.DataFrame(TABLE),
    "polars categorical": pl.DataFrame(TABLE).cast({"site": pl.Categorical, "crop": pl.Decimal(10, 3)}),
    "arrow": pa.concat_tables([pa.table(TABLE)[:2], pa.table(TABLE)[2:]]),
}


@pytest.fixture(params=[*TEXTS, *FILES, *FRAMES])
def saved(request, tmp_path):
    """The keys of `data`, and the frame."""
    form = request.param
    if form in TEXTS:
        (tmp_path / "data.csv").write_bytes(TEXTS[form].encode() if isinstance(TEXTS[form], str) else TEXTS[form])
        return {"path": str(tmp_path / "data.csv")}, None
    if form in FILES:
        FILES[form](tmp_path / form)
        return {"path": str(tmp_path / form), **({"sql": "select * from trial;"} if form == "data.db" else {})}, None
    return {}, FRAMES[form]


def test_every_form_gives_the_same_values(read, saved):
    settings, frame = saved
    result = read(frame=frame, **settings)
    assert result.values == TABLE
    assert result.arrow["\0row"].to_pylist() == list(range(1, 10))
    assert result.kinds == {"site": "category", "dose": "number", "staff": "number", "crop": "number"}


def test_every_form_gives_the_same_coefficients(saved):
    settings, frame = saved
    config = {"response": "Crop", "predictors": ["dose", "staff", "site"], "columns": {"site": {"reference": "Ås"}}}
    results = regreport.analyze(config | ({"data": settings} if settings else {}), data=frame).to_dict()
    # From R: coef(lm(crop ~ dose + staff + site))
    expected = [7.929878764296414, 2.101674866850752, 0.000623935444441728, 1.217429291797057, -0.565998889145953]
    assert [each["estimate"] for each in results["model"]["coefficients"]] == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize("form", TEXTS)
def test_every_line_is_accounted_for(read, form):
    content = TEXTS[form]
    plain = content.decode("utf-16") if form == "utf-16" else content
    plain = plain.encode() if isinstance(plain, str) else plain
    skipped = read(content).reading.skipped
    assert 1 + len(ROWS) + sum(skipped.values()) == len(plain.replace(b"\r\r", b"\r").splitlines())


def test_the_reading_says_what_was_done(read):
    reading = read(text([UNITS, *ROWS, TOTALS], separator=";", cell=european, above=["Trial"]).encode("cp1252")).reading
    assert reading.skipped == {"title row": 1, "units row": 1, "totals row": 1}
    assert reading.notes == (
        "Windows-1252 text, separated by semicolons, with the header on line 2.",
        "Read dose, staff and crop with a decimal comma.",
        "Read staff with thousands separators.",
    )
