"""Conditions mean what the data means, and a doubt stops a run only where it changes a number."""

import numpy as np
import pandas as pd
import pytest
from support import analyse, estimates, finding, linear, results

import regreport
from regreport import Refusal

TABLE = linear(60)
SEASONS = [f"{year}-{year % 100 + 1:02}" for year in range(2005, 2011)] * 10
DOSES = pd.Categorical(["low", "medium", "high"] * 20, ["none", "low", "medium", "high"], ordered=True)


def kept(where, **columns):
    return results(TABLE.assign(**columns), ["a"], where=where)["data"]["rows_used"]


@pytest.mark.parametrize(
    ("where", "rows"),
    [('dose > "low"', 40), ('"high" > dose', 40), ('"none" < dose <= "low"', 20), ("dose > other", 20)],
)
def test_an_ordered_category_is_compared_in_its_order(where, rows):
    assert kept(where, dose=DOSES, other=DOSES[::-1]) == rows


def test_the_order_holds_in_derived_columns_and_predictions():
    table = TABLE.assign(dose=DOSES)
    found = results(table, ["strong"], derive={"strong": 'dose >= "medium"'}, predict=[{"dose": "high"}])
    assert found["predictions"][0]["fit"] == pytest.approx(table.y[table.dose != "low"].mean())


@pytest.mark.parametrize(("where", "cause"), [('g >= "q"', "have no order"), ('dose > "mid"', "not a level")])
def test_the_alphabet_never_decides(where, cause):
    with pytest.raises(Refusal, match=cause):
        kept(where, dose=DOSES)


@pytest.mark.parametrize(("where", "rows"), [("s == 0.3", 20), ("s in (0.1, 0.7)", 40), ("10 * s <= 3", 40)])
def test_single_precision_is_compared_in_single_precision(where, rows):
    assert kept(where, s=np.float32([0.1, 0.3, 0.7] * 20)) == rows


def test_a_range_is_in_the_columns_precision():
    table = TABLE.assign(s=np.float32([0.1, 0.2, 0.3] * 20))
    assert not finding(results(table, ["s"], columns={"s": {"range": [0.1, 0.3]}}), "out_of_range")
    assert finding(results(table, ["s"], columns={"s": {"range": [0.1, 0.29]}}), "out_of_range")


@pytest.mark.parametrize("zone", ["Europe/Berlin", "America/New_York", "Asia/Kolkata"])
@pytest.mark.parametrize("spelling", [None, "%Y-%m-%dT%H:%M:%S%z", "%d %b %Y %H:%M %Z"])
def test_a_date_is_a_day_in_the_columns_own_zone(zone, spelling):
    stamps = pd.date_range("2024-03-01 23:30", periods=30, tz=zone).append(
        pd.date_range("2024-04-01", periods=30, tz=zone)
    )
    column = stamps.strftime(spelling) if spelling else stamps
    assert kept("2024-03-02 <= t <= 2024-03-20 or t == 2024-04-01 or t >= 2024-04-29 00:00", t=column) == 19 + 1 + 2


def test_the_time_between_two_zones_is_the_time_that_passed():
    start = pd.date_range("2024-03-01", periods=60, tz="Europe/Berlin")
    end = (start + pd.to_timedelta([6, 8] * 30, "h")).tz_convert("America/New_York")
    assert kept("6.9 < 24 * (end - start) < 8.1", start=start, end=end) == 30


def test_a_new_rows_time_is_on_the_columns_clock():
    table = TABLE.assign(t=pd.date_range("2024-01-01", periods=60, tz="America/New_York"))
    found = results(table, ["t >= 2024-02-01"], predict=[{"t": "2024-02-01"}])
    assert found["predictions"][0]["fit"] == pytest.approx(table.y[31:].mean())


def test_durations_say_their_unit():
    table = TABLE.assign(a=pd.to_timedelta(TABLE.a, "D"))
    assert "Each extra day of a" in analyse(table, ["a"])._run.report.summary.effects[0]
    assert results(table, ["b"], where='a < "72:00:00"')["data"]["rows_used"] == (TABLE.a < 3).sum()
    with pytest.raises(Refusal, match="read in days"):
        results(table, ["a"], columns={"a": {"unit": "minutes"}})


@pytest.mark.parametrize(
    ("values", "role"),
    [
        ([f"{at} kg" for at in range(60)], {"predictors": "all"}),
        ([f"{at} kg" for at in range(60)], {"response": "x"}),
        ([f"{at} kg" for at in range(60)], {"where": "x > 5"}),
        (SEASONS, {"predictors": ["a:x"]}),
        ([202211, 202212, 202301] * 20, {"predictors": ["x - 202211"]}),
        (["North", "north", "South"] * 20, {"errors": {"cluster": "x"}}),
        (["North", "North.", "South"] * 20, {"predictors": ["x"]}),
        (["New York", "New  York", "Ohio"] * 20, {"by": "x"}),
        (["North", "north", "South"] * 20, {"where": 'x != "North"'}),
    ],
)
def test_a_doubt_that_changes_a_number_is_raised(values, role):
    with pytest.raises(Refusal, match=r"'x' holds .*type: "):
        results(TABLE.assign(x=values), **{"predictors": ["a"], **role})


@pytest.mark.parametrize(
    ("values", "where"),
    [
        (["5 kg", "10 kg", "20 kg"] * 20, 'x != "5 kg"'),
        (SEASONS, 'x >= "2007-08"'),
        ([20221226, 20230102, 20230109] * 20, "x > 20230000"),
        (["North", "north", "South"] * 20, 'x != "South"'),
    ],
)
def test_a_doubt_that_changes_no_row_is_not(values, where):
    assert kept(where, x=values) == 40


@pytest.mark.parametrize(
    "values",
    [
        [f"{year}-{(year + 1) % 100:02}" for year in range(1960, 2020)],
        [int(f"{day:%Y%m%d}") for day in pd.date_range("2022-12-01", periods=60)],
        [f"{at // 4}:{at % 4 * 15:02}" for at in range(60)],
    ],
    ids=lambda values: str(values[0]),
)
def test_a_column_that_only_orders_the_rows_is_read(values):
    shuffled = TABLE.assign(t=values, step=range(60)).sample(frac=1, random_state=0)
    ordered, numbered = (results(shuffled, ["a"], time=time, errors={"hac": 3}) for time in ("t", "step"))
    assert estimates(ordered, "std_error") == pytest.approx(estimates(numbered, "std_error"))


def test_type_answers():
    table = TABLE.assign(a=[f"{value!r} kg" for value in TABLE.a], x=["aa", "Aa", "AA"] * 20)
    found = estimates(results(table, ["a", "x"], columns={"a": {"type": "number"}, "x": {"type": "category"}}))
    columns = np.column_stack([np.ones(60), TABLE.a, table.x == "Aa", table.x == "AA"])
    assert list(found.values()) == pytest.approx(np.linalg.lstsq(columns, table.y)[0])


def test_a_name_on_a_later_line_points_to_header_row(tmp_path):
    (tmp_path / "a.csv").write_text("Site,Plot,Unit,Crew\n" + TABLE.to_csv(index=False))
    config = {"data": str(tmp_path / "a.csv"), "response": "y", "predictors": ["a"]}
    with pytest.raises(Refusal, match=r"Set data\.header_row to 2"):
        regreport.analyze(config)


@pytest.mark.parametrize(
    ("predictors", "hinted"), [(["a*b"], True), (["a", "b", "a*b"], False), (["2*a", "a:b"], False)]
)
def test_a_product_without_its_factors_gets_a_hint(predictors, hinted):
    assert ("[a, b, a:b]" in " ".join(results(TABLE, predictors)["data"]["notes"])) == hinted


@pytest.mark.parametrize(
    "role", [{"predictors": ["x"]}, {"predictors": ["a"], "id": "x"}, {"predictors": ["a"], "by": "x"}]
)
def test_an_overlong_level_is_refused_where_it_would_be_printed(role):
    texts = [letter * 10_000 for letter in "pqr"] * 20
    with pytest.raises(Refusal, match="10,000 characters, and the limit"):
        results(TABLE.assign(x=texts), **role)
    assert kept('x != "p"', x=texts) == 60


def test_a_frames_run_is_verified_against_the_frame_saved_as_parquet(tmp_path, cli):
    table = TABLE.assign(g=pd.Categorical([4, 6, 8] * 20), b=pd.period_range("2020-01", periods=60, freq="M"))
    table.to_parquet(tmp_path / "a.parquet")
    run = analyse(table, ["a", "b", "g"]).write(tmp_path / "run", ["html"])
    code, said = cli("verify", run, "--data", tmp_path / "a.parquet")
    assert code in (0, 4), said  # a frame has no hash to check
