"""`regreport score` and `result.score`, against R and exact arithmetic."""

import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet
from support import ROOT, analyse, example

import regreport

R = json.loads(Path(__file__).with_name("from_r.json").read_text("utf-8"))["scored"]
CARS = pd.DataFrame({"wt": [2.5, 3.3, 6], "hp": [100, 180, 250], "cyl": [4, 6, 8], "am": [1, 0, 0]}, index=[7, 7, 2])
MODELS = {
    "spline": {
        "response": "log(mpg)",
        "predictors": ["spline(wt, 3)", "power", "category(cyl)"],
        "derive": {"power": "hp / wt"},
    },
    "weighted": {"response": "mpg", "predictors": ["hp"], "weights": "1/wt"},
    "grouped": {"response": "mpg", "predictors": ["wt"], "by": "am"},
}
ENDS = ["fit", "lower", "upper"]
# The residuals are ±1 about y = 10 + 2x, with 5 more for level q.
LINE = pd.DataFrame(
    [(x, g, 10 + 2 * x + 5 * (g == "q") + e) for x in (1, 2, 3, 4) for g in "pq" for e in (-1, 1)], columns=list("xgy")
)


@pytest.fixture(scope="module")
def line(tmp_path_factory):
    return analyse(LINE, ["x", "g"]).write(tmp_path_factory.mktemp("line"), [])


@pytest.fixture
def score(cli, tmp_path):
    def scored(folder, text):
        (tmp_path / "new.csv").write_text(text, "utf-8")
        code, said = cli("score", folder, tmp_path / "new.csv", "--out", tmp_path / "out.csv")
        assert code == 0, said
        with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return scored


def fits(rows):
    return [round(float(row["fit"]), 9) if row["fit"] else None for row in rows]


@pytest.mark.parametrize("name", MODELS)
def test_python_and_the_command_agree_with_r(name, score, tmp_path):
    result = analyse(example("mtcars"), **MODELS[name])
    scored = result.score(CARS)
    pd.testing.assert_frame_equal(scored[list(CARS)], CARS)
    np.testing.assert_allclose(scored[ENDS], R[name], rtol=1e-9)
    rows = score(result.write(tmp_path / "run", []), CARS.to_csv(index=False))
    np.testing.assert_allclose([[float(row[end]) for end in ENDS] for row in rows], R[name], rtol=1e-9)


def test_uncentred_powers_keep_their_intervals():
    years = pd.DataFrame({"x": range(1990, 2021)}).eval("y = x * 7 % 11")
    scored = analyse(years, ["x", "x^2", "x^3"]).score(pd.DataFrame({"x": [2015]}))
    np.testing.assert_allclose(scored[ENDS], R["cubic"], rtol=1e-7)


def test_a_doubtful_row_gets_a_note_and_stops_nothing(line, score):
    rows = score(line, "x,g\n2,q\n9,p\n2,z\n,p\n2,\n<5,p\ninf,p\n3,p\n")
    assert fits(rows) == [19, 28, None, None, None, None, None, 16]
    assert [row["note"] for row in rows] == [
        "",
        "x out of range",
        "the fit never saw this g",
        "no value for x",
        "no value for g",
        *["no value for x; cannot read x"] * 2,
        "",
    ]


def test_the_files_own_values_come_through_and_formulas_stay_text(line, score):
    kept = ["007", "NA", "-1e-3", "-1,5", "1.50", " é ", 'a "b",\nc', "-", "", "12345678901234567890"]
    formulas = ["=1+1", "@SUM(A1)", "-A1"]
    rows = score(line, pd.DataFrame({"x": "2.0", "g": "p", "note": kept + formulas}).to_csv(index=False))
    assert list(rows[0]) == ["x", "g", "note_original", *ENDS, "note"]
    assert [row["note_original"] for row in rows] == [*kept, *(f"'{text}" for text in formulas)]
    assert {row["x"] for row in rows} == {"2.0"}


def test_parquet_keeps_its_types_across_batches_and_files(line, cli, tmp_path):
    rows = 70_000
    table = pa.table({"x": np.arange(rows, dtype="int32") % 4 + 1, "g": ["q"] * rows, "tags": [["=a"]] * rows})
    (tmp_path / "parts").mkdir()
    parquet.write_table(table, tmp_path / "parts/1.parquet")
    parquet.write_table(table.select(["tags", "g", "x"]), tmp_path / "parts/2.parquet")
    code, said = cli("score", line, tmp_path / "parts", "--out", tmp_path / "out.parquet")
    assert (code, said.splitlines()[0]) == (0, "Scored 140,000 of 140,000 rows; 0 have a note.")
    scored = parquet.read_table(tmp_path / "out.parquet")
    assert scored.select(table.column_names).equals(pa.concat_tables([table, table]))
    np.testing.assert_allclose(scored["fit"], 15 + 2 * scored["x"].to_numpy())


def test_a_run_of_the_first_release(score):
    folder = ROOT / "tests/audit/release-0.1.0/runs/sales/20260201T000000Z"
    model = json.loads((folder / "results.json").read_text("utf-8"))["model"]
    beta = {row["name"]: row["estimate"] for row in model["coefficients"]}
    (row,) = score(folder, "A,b,g\n3,5,q\n")
    assert float(row["fit"]) == pytest.approx(beta["(Intercept)"] + 3 * beta["a"] + 5 * beta["b"] + beta["g[q]"])
    assert float(row["lower"]) < float(row["fit"]) - 1.9 * model["sigma"]


def test_a_group_with_no_model_gets_a_note():
    scored = analyse(LINE, ["x"], by="g").score(pd.DataFrame({"x": 2, "g": ["q", "z", None]}))
    np.testing.assert_allclose(scored.fit, [19, np.nan, np.nan])
    assert list(scored.note) == ["", "no model for this g", "no value for g"]


def test_blanks_are_filled_and_rare_levels_pooled_as_in_the_fit():
    table = LINE.assign(g=[own if own == "p" else f"q{at}" for at, own in enumerate(LINE.g)])
    result = analyse(table, ["x", "g"], columns={"x": {"fill": 1}, "g": {"min_rows": 3, "fill": "p"}})
    scored = result.score(pd.DataFrame({"x": [None, "2", "2", "?"], "g": ["p", "new", None, "p"]}))
    np.testing.assert_allclose(scored.fit, [12, 19, 14, np.nan])
    assert list(scored.note) == ["", "rare or new g, pooled", "", "cannot read x"]


def test_an_empty_cell_of_an_interaction_has_no_prediction():
    table = LINE.assign(h=np.where(LINE.x > 2, "high", "low")).query("not (g == 'q' and h == 'high')")
    scored = analyse(table, ["g", "h", "g:h"]).score(pd.DataFrame({"g": "q", "h": ["low", "high"]}))
    np.testing.assert_allclose(scored.fit, [18, np.nan])


def test_dates_and_ordered_levels_are_read_as_in_the_fit():
    days = pd.to_datetime(np.where(LINE.g == "q", "2024-02-10", "2024-01-10"))
    size = pd.Categorical(np.where(LINE.x > 2, "big", "small"), ["small", "big"], ordered=True)
    result = analyse(LINE.assign(day=days, size=size), ["month(day)", 'size > "small"'])
    scored = result.score(pa.table({"day": ["2030-02-01", "2030-01-31"], "size": ["big", "small"]}))
    np.testing.assert_allclose(scored.fit, [22, 13])


def test_rows_without_their_weight_say_so():
    result = analyse(LINE.assign(w=2), ["x", "g"], weights="w")
    rows = pd.DataFrame({"x": [2], "g": "p"})
    assert result.score(rows).note[0] == "no weight given: the interval is for weight 1"
    (own,) = result.score(rows.assign(w=0)).itertuples()
    assert (own.fit, np.isnan(own.lower), own.note) == (pytest.approx(14), True, "no interval: no usable weight")


def test_a_lag_must_come_as_a_column():
    table = LINE.assign(t=range(16), x=LINE.x.shift(-1).fillna(1))
    result = analyse(table, ["lag(x)", "g"], time="t", where="t > 1")
    assert result.score(pd.DataFrame({"lag(x)": [3], "g": "q"})).fit[0] == pytest.approx(21)
    with pytest.raises(regreport.Refusal, match="give each lag or difference as a column"):
        result.score(table)


@pytest.mark.parametrize(
    ("text", "out", "said"),
    [
        ("x,g\n1,p\n", "new.csv", "is an input"),
        ("x,g\n1,p\n", "out.xlsx", "ends in .csv or .parquet"),
        ("xx,g\n1,p\n", "out.csv", "has no column 'x'"),
        ("x,g\n", "out.csv", "no rows"),
        ("x,g\n" + "".join(f"word{at},p\n" for at in range(99)), "out.csv", "the model needs a number"),
        ("x,g\n" + "1,p\n" * 3000 + "1,p,9\n1,p\n", "out.csv", "line 3002"),
    ],
    ids=range(6),
)
def test_a_refusal_leaves_every_file_as_it_was(text, out, said, line, cli, tmp_path):
    before = {"new.csv": text, "out.csv": "earlier"}
    for name, content in before.items():
        (tmp_path / name).write_text(content)
    code, told = cli("score", line, tmp_path / "new.csv", "--out", tmp_path / out)
    assert (code, said in told) == (2, True), told
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == before
