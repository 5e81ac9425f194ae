"""Times each source against its library's bare read of the same data.

    python benchmarks/sources.py [SOURCE ...]

Each figure is the best of three reads in one process, after imports, of 20 number columns and one category.
The target is at most twice the bare read, plus 0.1 s.
"""

import sqlite3
import sys
import tempfile
import timeit
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import sqlalchemy
from pyarrow import csv, feather, json, parquet
from python_calamine import CalamineWorkbook

from regreport.config.schema import DataSettings
from regreport.data.sources import open_source
from regreport.data.spool import Spool

QUERY = "select * from data"


def sample(rows):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, 20)).round(6), columns=[f"x{at}" for at in range(20)])
    return frame.assign(group=random.choice(["north", "south", "east", "west"], rows))


def write_csv(frame, path):
    with pa.output_stream(path) as stream:
        csv.write_csv(pa.table(frame), stream)


def write_european(frame, path):
    write_csv(frame, path)
    path.write_bytes(path.read_bytes().replace(b",", b";").replace(b".", b","))


def read_european(path):
    return csv.read_csv(path, None, csv.ParseOptions(delimiter=";"), csv.ConvertOptions(decimal_point=","))


def write_sqlite(frame, path):
    with closing(sqlite3.connect(path)) as connection:
        frame.to_sql("data", connection, index=False, chunksize=50_000)


def read_sqlite(path):
    with sqlalchemy.create_engine(f"sqlite:///{path}").connect() as connection:
        return connection.exec_driver_sql(QUERY).fetchall()


def read_workbook(path):
    return CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=True).to_python()


# The file's name, how to write it, and the bare read.
SOURCES = {
    "csv": ("data.csv", write_csv, csv.read_csv),
    "csv-gzip": ("data.csv.gz", write_csv, csv.read_csv),
    "csv-decimal-comma": ("data.csv", write_european, read_european),
    "parquet": ("data.parquet", pd.DataFrame.to_parquet, parquet.read_table),
    "feather": ("data.feather", pd.DataFrame.to_feather, feather.read_table),
    "json-lines": ("data.jsonl", lambda frame, path: frame.to_json(path, orient="records", lines=True), json.read_json),
    "excel": ("data.xlsx", lambda frame, path: frame.to_excel(path, index=False), read_workbook),
    "stata": ("data.dta", lambda frame, path: frame.to_stata(path, write_index=False), pyreadstat.read_dta),
    "spss": ("data.sav", pyreadstat.write_sav, pyreadstat.read_sav),
    "sas": ("data.xpt", pyreadstat.write_xport, pyreadstat.read_xport),
    "sqlite": ("data.db", write_sqlite, read_sqlite),
}


def read_all(settings, frame=None):
    with Spool() as spool:
        source = open_source(settings, Path(), spool, frame)
        return source.read(dict.fromkeys(source.names)).rows


def best(read):
    return min(timeit.repeat(read, number=1, repeat=3))


def measure(name, rows):
    frame = sample(rows)
    if name == "pandas":
        return best(lambda: read_all(DataSettings(), frame)), best(lambda: pa.Table.from_pandas(frame))
    file_name, write, bare = SOURCES[name]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, file_name)
        write(frame, path)
        settings = DataSettings(path=str(path), sql=QUERY if name == "sqlite" else None)
        return best(lambda: read_all(settings)), best(lambda: bare(path))


def main(names):
    print("| Source | Rows | regreport (s) | Bare read (s) | Ratio | Target |\n|---|--:|--:|--:|--:|---|")
    for name in names or [*SOURCES, "pandas"]:
        for rows in (1_000, 100_000 if name == "excel" else 1_000_000):
            ours, bare = measure(name, rows)
            verdict = "met" if ours <= 2 * bare + 0.1 else "missed"
            print(f"| {name} | {rows:,} | {ours:.3f} | {bare:.3f} | {ours / bare:.1f} | {verdict} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
