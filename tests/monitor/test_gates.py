import numpy as np
import pandas as pd
import pytest
from support import example, finding, linear, results

from regreport import Refusal

HILLS = {"table": example("hills"), "predictors": ["dist", "climb^2"], "response": "time", "id": "race"}


@pytest.mark.parametrize(
    ("gate", "holds", "breaks"),
    [("max_vif", 2, 1), ("min_r_squared", 0.8, 0.99), ("min_rows", 190, 191), ("max_dropped", 0.05, 0.04)],
)
def test_each_limit_holds_and_breaks(gate, holds, breaks):
    table = linear().assign(a=lambda table: table.a.where(table.index >= 10))
    assert [results(table, gates={gate: limit})["verdict"] for limit in (holds, breaks)] == ["sound", "failed"]


def test_old_data_breaks_its_gate(monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", str(int(pd.Timestamp("2024-03-11", tz="UTC").timestamp())))
    table = linear().assign(day=pd.date_range(end="2024-03-01", periods=200))
    assert [results(table, time="day", gates={"max_age_days": days})["gates"][0]["status"] for days in (10, 9)] == [
        "pass",
        "fail",
    ]


def test_a_redundant_column_breaks_the_vif_gate():
    assert results(linear().assign(c=lambda table: 2 * table.a), gates={"max_vif": 1000})["verdict"] == "failed"


@pytest.mark.parametrize(
    ("subject", "until", "verdict"),
    [
        ("Knock Hill", "2024-03-11", "sound"),
        ("Knock Hill", "2024-03-10", "failed"),
        ("Ben Nevis", "2030-01-01", "failed"),
    ],
)
def test_a_waiver_holds_for_its_subject_until_its_date(subject, until, verdict, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", str(int(pd.Timestamp("2024-03-11 23:00", tz="UTC").timestamp())))
    waiver = {"finding": "outlier", "subject": subject, "reason": "Confirmed", "until": until}
    found = results(**HILLS, gates={"fail_on": ["outlier"]}, accept=[waiver])
    assert found["verdict"] == verdict
    assert finding(found, "outlier")["accepted"] == ("Confirmed" if verdict == "sound" else None)


def test_a_date_in_the_future_does_not_make_stale_data_new(monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", str(int(pd.Timestamp("2026-12-01", tz="UTC").timestamp())))
    table = linear(30).assign(day=[*pd.date_range("2026-01-01", periods=29), pd.Timestamp("2062-01-30")])
    assert results(table, time="day", gates={"max_age_days": 45})["verdict"] == "failed"


def test_a_misspelt_code_is_refused():
    with pytest.raises(Refusal, match="Did you mean 'outlier'"):
        results(linear(), gates={"fail_on": ["outliers"]})


def test_robust_errors_are_tried_before_they_are_advised():
    table = linear(400, noise=0)
    table["y"] += np.exp(table.b - 5) * np.random.default_rng(0).normal(size=400)
    advice = finding(results(table), "heteroskedasticity")
    assert advice["yaml"] == "errors: hc3\n"
    assert finding(results(table, errors="hc3"), "heteroskedasticity")["severity"] == "note"
