"""What a cell means: numbers, dates, levels and missing values."""

import datetime
import gc
import threading

import pytest

from regreport.errors import Refusal


def column(*values, separator=","):
    return "".join(f"{value}{separator}{at % 7}\n" for at, value in enumerate(values)).join([f"x{separator}n\n", ""])


def day(*date):
    return (datetime.date(*date) - datetime.date(1970, 1, 1)).days


@pytest.mark.parametrize(
    ("values", "separator", "expected"),
    [
        (["0,750", "1,250"], ";", [0.75, 1.25]),
        (["1,750", "1,250"], ";", [1.75, 1.25]),
        (["1.250", "2.000.000"], ";", [1250, 2e6]),
        (["1.750", "1.250"], ",", [1.75, 1.25]),
        (['"1,750"', "980"], ",", [1750, 980]),
        (['"12,34,567"', "1'000"], ",", [1234567, 1000]),
        (['"$1,200.50"', "-$3", "($4.25)", "7"], ",", [1200.5, -3, -4.25, 7]),
        (["12,5 €", "3 €", "4,5-"], ";", [12.5, 3, -4.5]),
        ([" $2.50 ", " $-   ", "$ -"], ",", [2.5, 0, 0]),
        (["2,5 €", "- €"], ";", [2.5, 0]),
        (["12.3%", "5 %", ""], ",", [0.123, 0.05, None]),
        (["1e-3", "+2", ".5", "1.5E+03"], ",", [0.001, 2, 0.5, 1500]),
        (["9223372036854775808", "3000000000"], ",", [2.0**63, 3e9]),
        (["0.1234567890123456789", "01.5"], ",", [0.1234567890123456789, 1.5]),
    ],
)
def test_numbers(read, values, separator, expected):
    assert read(column(*values, separator=separator))["x"] == expected


@pytest.mark.parametrize(
    ("values", "separator", "by_point", "by_comma"), [(["1.250"], ";", 1.25, 1250), (["1,250"], "\t", 1250, 1.25)]
)
def test_an_ambiguous_mark_is_refused_until_the_config_settles_it(read, refusal, values, separator, by_point, by_comma):
    content = column(*values, "7", separator=separator)
    assert "data.decimal" in refusal(content)
    assert read(content, decimal=".")["x"] == [by_point, 7]
    assert read(content, decimal=",")["x"] == [by_comma, 7]


def test_a_list_of_codes_does_not_turn_another_columns_points_into_thousands(refusal):
    assert "data.decimal" in refusal('x,answers\n1.250,"1,2"\n2.500,"3,4"\n', {"x": None})


@pytest.mark.parametrize("stray", ["4l.5", "41..7", "<0.5", "-", "None", "inf", "1e999", "5%", '"2,5"', "1 2"])
@pytest.mark.parametrize("row", [1, 3, 400])
def test_one_stray_value_is_refused_with_its_row(refusal, small_blocks, stray, row):
    values = [f"{at}.5" for at in range(400)]
    values[row - 1] = stray
    message = refusal(column(*values))
    assert f"data.csv, data row {row} (line {row + 1}): 'x' holds {stray.strip(chr(34))!r}" in message


def test_a_frequent_word_does_not_turn_numbers_into_a_category(refusal, read):
    content = column(*["n.d."] * 10, "1.5", "2.5", "3.5")
    assert "'n.d.'" in refusal(content)
    assert read(content, missing=("n.d.",))["x"][-4:] == [None, 1.5, 2.5, 3.5]


def test_a_stray_value_in_an_unused_column_does_no_harm(read):
    assert read(column("1", "2", "x"), {"n": None})["n"] == [0, 1, 2]


def test_mixed_currencies_are_refused(refusal):
    assert "'€3'" in refusal(column("$1", "$2", "€3"))


def test_a_declared_missing_code_matches_by_value(read):
    assert read(column("-999", "-999.0", "2", "NA"), missing=("-999",))["x"] == [None, None, 2, None]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["None", "Urea", "", "NA", "#N/A"], ["None", "Urea", None, None, None]),
        (['"NA"', '"EU"', "NA", '""'], ["NA", "EU", None, None]),
        (['"APAC"', '"EU"', "NA"], ["APAC", "EU", None]),
        (["A", "B", " NA "], ["A", "B", None]),
        (["007", "12", "0"], ["007", "12", "0"]),
        (["true", "False", "TRUE"], ["TRUE", "FALSE", "TRUE"]),
        (["a ", " a", "A", '"b\nc"', '5" pipe'], ["a", "a", "A", "b\nc", '5" pipe']),
    ],
)
def test_levels(read, values, expected):
    assert read(column(*values))["x"] == expected


def test_a_bare_na_among_codes_is_refused_until_the_config_settles_it(read, refusal):
    content = column("EU", "NA", "APAC", "")
    assert "line 3" in refusal(content)
    assert "data.missing" in refusal(content)
    assert read(content, missing=())["x"] == ["EU", "NA", "APAC", None]
    assert read(content, missing=("NA",))["x"] == ["EU", None, "APAC", None]


@pytest.mark.parametrize(
    ("other", "missing", "expected"),
    [("Day", ("-999",), None), ("EU", ("-999",), "NA"), ("Day", (), "NA"), ("Day", ("", "-999"), "NA")],
)
def test_what_a_list_of_missing_values_makes_of_na(read, other, missing, expected):
    assert read(column(other, "NA", ""), missing=missing)["x"] == [other, expected, None]


def test_numbers_as_a_category_have_no_needless_point(read):
    assert read(column("6.0", "6", "4.5", "N/A"), {"x": "category"})["x"] == ["6", "6", "4.5", None]


def test_padded_codes_can_be_declared_numbers(read):
    assert read(column("01", "12"), {"x": "number"})["x"] == [1, 12]


def test_a_padded_code_far_down_is_not_taken_for_a_number(refusal, small_blocks):
    assert "'01234', a zero-padded code" in refusal(column(*range(90000, 90400), "01234"))


@pytest.mark.parametrize(("last", "first", "kind"), [("2.5", None, "number"), ("EU", "NA", "category")])
def test_a_column_may_show_its_kind_late(read, small_blocks, last, first, kind):
    result = read(column('"NA"', *[""] * 400, last))
    assert (result.kinds["x"], result["x"][0], str(result["x"][-1])) == (kind, first, last)


def test_an_empty_column_is_marked(read):
    columns = read(column("", "NA")).columns
    assert (columns["x"].empty, columns["n"].empty) == (True, False)


@pytest.mark.parametrize(
    "spelling",
    [
        *("2024-03-25", "2024/3/25", "25/03/2024", "3/25/2024", "25.03.2024", "25-03-24", "25-Mar-24", "25MAR2024"),
        *('"March 25, 2024"', "25th March 2024", "2024-03-25T00:00:00Z", "2024-03-25 01:00+01:00", "3/25/24 12:00 AM"),
    ],
)
def test_dates(read, spelling):
    result = read(column(spelling, "NA", "2024-03-26 18:00"))
    assert (result.kinds["x"], result["x"]) == ("date", [day(2024, 3, 25), None, day(2024, 3, 26) + 0.75])


@pytest.mark.parametrize("spelling", ["2024-04", "Apr 2024", "Apr-24", "2024Q2", "04/2024", "20240401"])
def test_periods_are_their_first_day(read, spelling):
    assert read(column(spelling, spelling), {"x": "date"})["x"][0] == day(2024, 4, 1)


def test_day_against_month_is_never_guessed(read, refusal):
    content = column("01/02/2024", "01/03/2024")
    assert "data.date_order" in refusal(content)
    assert read(content, date_order="dmy")["x"] == [day(2024, 2, 1), day(2024, 3, 1)]
    assert read(content, date_order="mdy")["x"] == [day(2024, 1, 2), day(2024, 1, 3)]


@pytest.mark.parametrize("wrong", ["30/02/2024", "02/28/2024", "soon"])
def test_an_impossible_date_is_refused(refusal, wrong):
    assert f"row 3 (line 4): 'x' holds '{wrong}'" in refusal(column("13/01/2024", "14/01/2024", wrong))


def test_a_refused_file_leaves_the_garbage_collector_no_thread_to_join(read, monkeypatch):
    """It may run while Python holds the lock that a join needs, and the next read would then hang for ever."""
    joined = []
    gc.collect()
    gc.disable()
    try:
        with pytest.raises(Refusal) as caught:
            read(column("1", "2", "3", "abc", "4"))
        caught.value.cycle = caught.value
        monkeypatch.setattr(threading.Thread, "join", lambda thread, timeout=None: joined.append(thread))
        del caught
        gc.collect()
    finally:
        gc.enable()
    assert joined == []
