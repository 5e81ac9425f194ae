"""Which lines of a text file are rows of data."""

import csv
import io
import random

import pytest

from regreport.errors import Refusal

ROWS = [f"s{at},{at}.5,{at * at % 17}" for at in range(300)]
FIRMS = "firm,sales,staff\nBP,280,70\nEni,130,32\nShell,380,93\nEquinor,150,22\n"


def file(rows):
    return "\n".join(["site,x,y", *rows, ""])


@pytest.mark.parametrize("at", [0, 150, 299])
@pytest.mark.parametrize(
    ("row", "cause"),
    [("s,1.5", "2 fields"), ("s,1,5,2", "4 fields"), ('"s,1.5,2', "never closed"), ('s,1.5,"2', "never closed")],
)
def test_a_broken_row_is_refused_with_its_line(refusal, small_blocks, at, row, cause):
    message = refusal(file([*ROWS[:at], row, *ROWS[at + 1 :]]))
    assert f"line {at + 2}:" in message
    assert cause in message


def test_an_unclosed_quote_does_not_swallow_rows_up_to_the_next_quote(refusal):
    assert "line 3: a quote" in refusal(file(['"a",1,2', '"b,2,3', '"c",3,4', '"d",4,5']))


def test_a_shifted_row_cannot_hide_behind_trailing_separators(refusal):
    assert "line 4" in refusal(file(["a,1.5,2,", "b,2.5,3,", "c,3,5,4", "d,4.5,5,"]))


def test_a_repeated_name_matters_only_when_it_is_used(read, refusal):
    content = "a,b,a\n1,2,3\n4,5,6\n"
    assert "columns 1 and 3 are each named 'a'" in refusal(content, {"a": None})
    assert read(content, {"b": None})["b"] == [2, 5]


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("2019,2020\n1,2\n3,4\n", ["2019", "2020"]),
        (",x,y\na,1,2\nb,3,4\n", ["x", "y"]),
        ("Sales, by month\n\nx,y\n1,2\n3,4\n", ["x", "y"]),
        ("Owner:,Lab\nDate:,2024-01-01\nx,y\n1,2\n3,4\n", ["x", "y"]),
        (",Inputs,,Output\nid,a,b,y\n1,2,3,4\n2,3,4,6\n", ["id", "a", "b", "y"]),
        ('"Mass\n(kg)",y\n1,2\n3,4\n', ["Mass (kg)", "y"]),
        ("x,y\n(m),(s)\n1,2\n3,4\n", ["x", "y"]),
        ("x,y\nm,s\n\n1,2\n3,4\n", ["x", "y"]),
    ],
)
def test_the_header_is_found(read, content, names):
    result = read(content)
    assert (list(result.values), result.table.rows) == (names, 2)


def test_values_below_a_detection_limit_are_no_units_row(refusal):
    assert "'<5'" in refusal("id,x,y\na,<5,<2\nb,1,2\nc,2,3\nd,2,3\n")


def test_many_empty_rows_at_the_end(read, small_blocks):
    result = read(file([*ROWS, "last,1,", *[",,"] * 900]))
    assert (result.table.rows, result.reading.skipped) == (301, {"empty row": 900})


def test_header_row_overrules_the_search(read, refusal):
    assert read("1,2\nx,y\n3,4\n5,6\n", header_row=2).values == {"x": [3, 5], "y": [4, 6]}
    assert "data.header_row" in refusal("x,y\n1,2\n", header_row=9)


@pytest.mark.parametrize("content", ["", "\n\n", "x,y\n", b"\x00\x01\x02\xff" * 9])
def test_a_file_with_no_rows_is_refused(refusal, content):
    assert "data.csv" in refusal(content)


@pytest.mark.parametrize("row", ["TOTAL:,940,217", "Grand Total,940,", "Razem,940,217", "Total,941,220", "Mean,235,54"])
def test_a_last_row_that_sums_up_is_not_data(read, row):
    result = read(FIRMS.replace("BP,280,70", "BP,200,50\nOMV,80,20") + row.replace("235,54", "188,43"))
    assert (result.table.rows, result.reading.skipped) == (5, {"totals row": 1})


def test_a_caption_in_a_column_of_numbers_is_no_stray_word(read):
    assert read("year,y\n2020,1\n2021,2\n2022,4\nTotal,7\n").values == {"year": [2020, 2021, 2022], "y": [1, 2, 4]}


def test_a_total_is_seen_in_a_column_that_the_model_does_not_use(read):
    assert read(FIRMS + "Total,940,217\n", {"sales": None})["sales"] == [280, 130, 380, 150]


@pytest.mark.parametrize("rows", ["Total,260,100\nOMV,60,22\n", "Total Energies,260,100\n", "Max,90,30\n"])
def test_a_name_that_only_looks_like_a_caption_is_data(read, rows):
    assert read(FIRMS + rows).table.rows == 4 + rows.count("\n")


def test_a_block_of_statistics_is_not_data(read, refusal):
    assert read(FIRMS + "Average,235,54.25\nMedian,215,51\nSt. dev,117,33\n").reading.skipped == {"totals row": 3}
    assert "'Average' sums up" in refusal(FIRMS + "Average,235,54.25\nSpread,117,33\n")
    assert "'Total' sums up" in refusal(FIRMS + "Total,940,217\nTarget,900,200\n")


@pytest.mark.parametrize("content", ["1,2.5\n2,3.5\n3,1\n", "north,1,2\nsouth,3,4\nnorth,5,6\n"])
def test_a_first_row_of_data_is_not_taken_for_names(read, refusal, content):
    assert "no header" in refusal(content)
    assert read(content, header_row=1).table.rows == 2


def test_a_doubtful_last_row_is_refused(refusal):
    assert "'Total' at the end" in refusal(FIRMS + "Total,260,100\n")


def test_a_total_on_top_is_refused(refusal):
    assert "the first row, 'Total'" in refusal(FIRMS.replace("BP", "Total,940,217\nBP"))


def test_a_level_named_total_is_kept_even_where_it_happens_to_be_a_sum(read):
    assert read("knee,days\nPartial,3\nPartial,4\nTotal,7\nTotal,6\nPartial,2\nTotal,8\n").table.rows == 6


def test_a_level_that_is_always_a_sum_is_not_data(read, refusal):
    content = "sex,n\n" + "Men,3\nWomen,4\nTotal,7\nMen,5\nWomen,1\nTotal,6\n" * 2
    assert read(content)["n"] == [3, 4, 5, 1] * 2
    assert "'Total' rows" in refusal(content + "Men,1\nWomen,1\nTotal,9\n")


def test_a_doubling_series_does_not_end_in_a_total(read):
    assert read("n,cost\n" + "".join(f"{2**at},{3 * 2**at}\n" for at in range(15))).table.rows == 15


@pytest.mark.parametrize("level", ["€", "é", "Ü", "µg", "°C", "–", "£", "½"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_single_accent_is_enough(read, level, encoding):
    assert read(f"g,y\n{level},1\nb,2\n".encode(encoding))["g"] == [level, "b"]


def test_a_totals_row_is_found_below_many_blocks(read, small_blocks):
    assert read(file([*ROWS, f",45000,{sum(at * at % 17 for at in range(300))}"])).table.rows == 300


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_the_first_accent_may_come_late(read, small_blocks, monkeypatch, encoding):
    monkeypatch.setattr("regreport.data.sources.delimited._HEAD_BYTES", 512)
    assert read(file([*ROWS, "Zürich,1,2"]).encode(encoding))["site"][-2:] == ["s299", "Zürich"]


@pytest.mark.parametrize("seed", range(20))
def test_what_pythons_csv_module_writes_is_read_back_across_blocks(read, small_blocks, seed):
    draw = random.Random(seed)
    pieces = ["a", "b", " c", ",", ";", '"', "\n", "é", "\t"]
    rows = [(f"k{''.join(draw.choices(pieces, k=draw.randrange(4)))}z", draw.gauss(0, 1e3)) for _ in range(200)]
    style = {"delimiter": draw.choice(",;\t"), "lineterminator": draw.choice(["\n", "\r\n"]), "quoting": seed % 3}
    csv.writer(buffer := io.StringIO(), **style).writerows([("key", "x"), *rows])
    result = read(buffer.getvalue())
    assert list(zip(result["key"], result["x"], strict=True)) == rows


@pytest.mark.parametrize("seed", range(6))
def test_a_damaged_file_ends_in_a_table_or_a_refusal(read, small_blocks, seed):
    draw = random.Random(seed)
    junk = [*(bytes([byte]) for byte in b'\0\r\n\t ",;.-%$(e0\xe9\xff'), b"NA", b"Total", b"1/2/2024", b"\xef\xbb\xbf"]
    clean = file(ROWS[: draw.choice([3, 60])]).replace("site", "2024-01-01" if seed == 0 else "site").encode()
    outcomes = set()
    for _ in range(80):
        content = bytearray(clean)
        for _ in range(draw.choice([1, 2, 12])):
            at = draw.randrange(len(content) + 1)
            content[at : at + draw.choice([0, 0, 1, 9])] = draw.choice(junk)
        try:
            result = read(bytes(content), draw.choice([None, None, {"x": "date"}, {"x": "category", "y": "number"}]))
            assert result.arrow.num_rows == result.table.rows > 0
            outcomes.add("table")
        except Refusal:
            outcomes.add("refusal")
    assert outcomes == {"table", "refusal"}
