"""The step of time, lags and differences, and the window."""

import datetime

import numpy as np
import pandas as pd
import pytest
from support import analyse, estimates, linear, results

from regreport import Refusal
from regreport.analysis.prepare import load
from regreport.config.load import load_config
from regreport.data import spool
from regreport.design.periods import step_of, window_start


def lagged(table, term, **config):
    """The term's values in the table's own order, and the number of batches that held them."""
    with spool.Spool() as kept:
        loaded = load(load_config({"response": "x", "predictors": [term], "time": "t", **config}), kept, table)
        batches = [batch.to_pandas() for part in loaded.table.parts for batch in part.read()]
    return pd.concat(batches).set_index("x").loc[table.x].iloc[:, -1].to_numpy(), len(batches)


def days(times):
    return np.array(times, "datetime64[s]").astype(float) / 86_400


@pytest.mark.parametrize(
    ("frequency", "unit", "size", "season"),
    [
        ("15min", "days", 1 / 96, 96),
        ("D", "days", 1, 7),
        ("W", "days", 7, 52),
        ("28D", "days", 28, None),
        ("B", "working days", 1, 5),
        ("MS", "months", 1, 12),
        ("ME", "months", 1, 12),
        ("BME", "months", 1, 12),
        ("QE", "months", 3, 4),
        ("YS", "months", 12, None),
    ],
)
def test_the_step_is_the_commonest_gap(frequency, unit, size, season):
    step = step_of(days(pd.date_range("2019-01-01", periods=30, freq=frequency).delete(9)), is_date=True)
    assert (step.unit, step.size, step.season) == (unit, pytest.approx(size), season)


def test_numbers_have_steps_too():
    assert step_of(np.round(1949 + np.arange(30) / 12, 3), is_date=False).months == 1
    assert step_of(np.array([5.0, 10, 15, 25, 30]), is_date=False).size == 5
    assert step_of(np.array([1.0, 2, 4.5, 11, 30]), is_date=False).unit == "irregular"


@pytest.mark.parametrize(
    "times",
    [
        pd.date_range("2023-11-30", periods=12, freq="ME"),
        pd.date_range("2023-11-30 23:59", periods=12, freq="ME", tz="America/New_York"),
        pd.date_range("2024-01-01", periods=12, freq="QS", tz="Pacific/Auckland"),
        pd.date_range("2024-03-26", periods=12, tz="Europe/London"),
        pd.date_range("2024-10-26 22:00", periods=12, freq="h", tz="Europe/Berlin"),
        np.round(1949 + np.arange(12) / 12, 3),
    ],
    ids=["month ends", "last minutes", "quarters", "days", "hours", "decimal years"],
)
def test_a_lag_never_reaches_across_a_gap(times):
    table = pd.DataFrame({"t": times, "x": np.arange(12.0)}).drop(8)[::-1]
    wanted = np.where(table.x.isin([0, 9]), np.nan, table.x - 1)
    np.testing.assert_array_equal(lagged(table, "lag(x)")[0], wanted)


@pytest.mark.parametrize("hour", [0, 17])
def test_on_working_days_monday_follows_friday(hour):
    times = (pd.bdate_range("2024-03-04", periods=15).delete(7) + pd.Timedelta(hours=hour)).tz_localize("US/Eastern")
    table = pd.DataFrame({"t": times, "x": np.arange(14.0)})
    np.testing.assert_array_equal(lagged(table, "lag(x)")[0], table.x.shift())


def firms(periods):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"t": np.tile(np.arange(periods), 3), "firm": np.repeat(list("abc"), periods)})
    table = table.assign(x=rng.normal(size=len(table))).sample(frac=0.9, random_state=0)

    def back(steps):
        return table[["firm", "t"]].merge(table.assign(t=table.t + steps), how="left").x.to_numpy()

    return table, back


@pytest.mark.parametrize("role", ["panel", "by"])
def test_nested_lags_stay_in_their_series_across_batches(role, monkeypatch):
    monkeypatch.setattr(spool, "PART_ROWS", 7)
    table, back = firms(40)
    found, batches = lagged(table, "diff(lag(x), 4)", **{role: "firm"})
    assert batches > 10
    # A lag of a lag needs a row in between to carry it.
    np.testing.assert_array_equal(found, back(1) - back(5) + 0 * back(4))


def test_dask_gives_the_same_lags(monkeypatch):
    from distributed import LocalCluster

    monkeypatch.setattr(spool, "PART_ROWS", 60)
    table, back = firms(40)
    table = table.assign(y=np.nan_to_num(back(2)) + table.x)
    known = ~np.isnan(back(2))
    private = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=1, processes=False, protocol="tcp://", **private) as cluster:
        found = results(table, ["lag(x, 2)"], time="t", panel="firm", engine={"dask": cluster.scheduler_address})
    assert estimates(found)["lag(x, 2)"] == pytest.approx(np.polyfit(back(2)[known], table.y[known], 1)[0])


def test_repeated_times_need_a_panel():
    with pytest.raises(Refusal, match="name their column with `panel`"):
        lagged(firms(5)[0], "lag(x)")


def test_months_written_as_numbers_are_asked_about_and_have_no_false_gaps():
    months = pd.date_range("2021-01", periods=30, freq="MS").strftime("%Y%m").astype(int)
    table = pd.DataFrame({"t": months, "x": np.sin(np.arange(30)), "y": np.cos(np.arange(30) ** 2)})
    with pytest.raises(Refusal, match="'t'"):
        lagged(table, "lag(x)")
    assert "gaps" not in set(analyse(table, ["x"], time="t").findings.code)


@pytest.mark.parametrize(
    ("window", "as_of", "start"),
    [
        ("36 months", "2023-02-28", "2020-02-29"),
        ("1 month", "2024-04-30", "2024-03-31"),
        ("1 month", "2024-03-30", "2024-02-29"),
        ("2 quarters", "2024-08-15", "2024-02-15"),
        ("1 year", "2024-02-29", "2023-02-28"),
        ("2 weeks", "2024-03-10", "2024-02-25"),
        ("1 day", "2024-01-01", "2023-12-31"),
    ],
)
def test_where_a_window_starts(window, as_of, start):
    assert str(window_start(window, datetime.date.fromisoformat(as_of))) == start


def test_a_window_ends_with_its_date_and_lags_reach_out_of_it(run, tmp_path):
    table = linear(40).assign(t=pd.date_range("2024-01-01 22:00", periods=40, tz="America/New_York"))
    more = "time: t\nwindow: 3 weeks\nmodels: {other: {predictors: [lag(a)]}}"
    assert run(table, more, "--as-of", "2024-01-31", "--out", tmp_path / "run", "--formats", "csv")[0] == 0
    rows = pd.read_csv(tmp_path / "run/tables/row-diagnostics.csv")
    assert rows.iloc[:, 0].tolist() == list(range(11, 32))
