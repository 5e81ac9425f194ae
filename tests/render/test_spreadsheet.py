import csv
import io

import numpy as np
import pytest

from regreport.document import Link, Number, Status, Table
from regreport.render.spreadsheet import of_table, rows_csv

TEXTS = {
    "=1+1": "'=1+1",
    "+A1": "'+A1",
    "-A1": "'-A1",
    "@SUM(A1)": "'@SUM(A1)",
    " =1": "' =1",
    "\t1": "'\t1",
    "-12.5": "-12.5",
    "a=b": "a=b",
    'Öl, "roh"\n水': 'Öl, "roh"\n水',
}


def read(content):
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_a_table_has_every_row_at_full_precision():
    values = [1 / 3, -2.0, 1e-19, float("nan"), None]
    rows = [[Link("run", "a/b"), Number(value, "rounded"), Status("pass")] for value in values]
    written = read(of_table(Table("key", "", ["Run", "Value", "Status"], rows, shown=1)))
    assert written[:2] == [["Run", "Value", "Status"], ["run", "0.3333333333333333", "pass"]]
    assert [row[1] for row in written[2:]] == ["-2", "1e-19", "", ""]


def test_text_in_a_table_is_never_a_formula():
    written = read(of_table(Table("key", "", ["=head"], [[text] for text in TEXTS])))
    assert written == [["'=head"], *([text] for text in TEXTS.values())]


@pytest.mark.parametrize("dtype", [object, str, np.dtypes.StringDType()])
def test_text_in_rows_is_never_a_formula(dtype):
    written = read(rows_csv({"=head": np.array(list(TEXTS), dtype=dtype)}, header=True))
    assert written == [["'=head"], *([text] for text in TEXTS.values())]


def test_batches_of_rows_join_into_one_file():
    batch = {"row": np.array([1, 2, 3]), "residual": np.array([0.1 + 0.2, np.nan, -np.inf])}
    rows = [["1", "0.30000000000000004"], ["2", ""], ["3", ""]]
    assert read(rows_csv(batch, header=True) + rows_csv(batch, header=False)) == [["row", "residual"], *rows, *rows]
