"""The checks over time, and how time is shown."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import analyse, by, example, finding, results, words

from regreport.document import Figure
from regreport.stats.unit_roots import critical_value

R = json.loads(Path(__file__).with_name("from_r.json").read_text("utf-8"))


def test_the_statistics_agree_with_r():
    found = results(example("stress"), ["unemployment", "growth"], "loss", time="quarter")
    for test in ("adf", "kpss"):
        assert {own["term"]: own[test] for own in found["stationarity"]} == pytest.approx(R[test])
    assert {key: found["cointegration"][key] for key in ("lags", "statistic")} == pytest.approx(R["engle_granger"])
    assert by(found["checks"])["seasonal"]["statistic"] == pytest.approx(R["seasonal"])


def test_the_limits_are_those_of_r():
    assert [critical_value(1, rows) for rows in (25, 50, 200)] == pytest.approx(R["adf_limits"], abs=0.002)
    assert [critical_value(series, 50) for series in range(2, 8)] == pytest.approx(R["residual_limits"], abs=0.05)


def test_newey_west_errors_do_not_relate_two_random_walks():
    x, y, noise = np.random.default_rng(3).normal(size=(3, 80))
    table = pd.DataFrame({"t": np.arange(80), "x": x.cumsum(), "y": y.cumsum()})
    apart = results(table, ["x"], time="t", errors={"hac": 4})
    assert (apart["verdict"], finding(apart, "common_trend")["severity"]) == ("review", "serious")
    assert finding(results(table.assign(y=2 * table.x + noise), ["x"], time="t"), "common_trend") is None


def test_a_season_is_offered_but_not_for_what_chance_gives_on_few_rows():
    table = example("energy")[:36].assign(before=lambda own: own.temp.shift()).drop([7, 8])
    terms = ["max(15.5 - temp, 0)", "output", "before"]
    assert finding(results(table, terms, "kwh", time="month"), "seasonality") is None
    assert "month(month)" in finding(results(table, ["output"], "kwh", time="month"), "seasonality")["yaml"]


def test_dates_are_drawn_and_written_as_dates():
    table = example("stress")[:40].assign(
        opened=lambda own: pd.to_datetime(own.quarter).sample(frac=1, random_state=0).values
    )
    columns = {"growth": {"label": "GDP growth"}}
    terms = ["quarter", "opened", "lag(growth, 2)"]
    result = analyse(table, terms, "loss", time="quarter", holdout="quarter >= 2009-01-01", columns=columns)
    figures = [own for section in result._run.report.sections for own in section.blocks if isinstance(own, Figure)]
    axes = [axis for figure in figures for panel in figure.panels for axis in (panel.x, panel.y)]
    assert {axis.time for axis in axes if axis.label == "quarter"} == {"quarters"}
    assert {axis.time for axis in axes if axis.label == "opened"} == {"days"}
    (drawn,) = (own.panels[0].layers[-1].x for own in figures if own.key == "over-time")
    assert drawn.astype("datetime64[D]").astype(str).tolist()[:2] == ["2009-01-01", "2009-04-01"]
    assert "since 1970" not in " ".join([words(result), *(axis.label for axis in axes)])
    assert "from 2000 Q3 to 2008 Q4, with one row for each quarter" in words(result)
    assert "GDP growth 2 quarters earlier" in words(result)


def test_periods_that_are_an_ordered_category_keep_their_names():
    waves = pd.Categorical.from_codes(range(12), [f"wave {letter}" for letter in "ABCDEFGHIJKL"], ordered=True)
    assert "from wave A to wave L" in words(analyse(example("energy")[:12].assign(t=waves), ["temp"], "kwh", time="t"))
