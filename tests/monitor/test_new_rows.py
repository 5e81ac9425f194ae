"""The baseline's model is scored on the rows that its fit never saw, and gates say when they could not be assessed."""

import json

import numpy as np
import pandas as pd
import pytest
from support import analyse, finding, linear, results

from regreport import Refusal
from regreport.monitor import fingerprint

TERMS = ["a", "b", "g"]


@pytest.fixture
def after(tmp_path):
    def after(old, new, first=None, **config):
        analyse(old, **{"predictors": TERMS} | config | (first or {}) | {"gates": {}}).write(tmp_path / "old", [])
        return results(new, **{"predictors": TERMS, "baseline": str(tmp_path / "old")} | config)

    return after


def grown(old, rows, off):
    """With so many more rows, each exactly on the true line, but for the first `off`."""
    more = linear(rows, seed=99, noise=0)
    return pd.concat([old, more.assign(y=more.y + 30 * (more.index < off))], ignore_index=True)


@pytest.mark.parametrize("is_shuffled", [False, True])
def test_only_new_rows_are_scored(after, is_shuffled):
    new = grown(linear(), 4, off=3)
    frozen = after(linear(), new.sample(frac=1, random_state=0) if is_shuffled else new)["changes"]["frozen"]
    assert (frozen["rows"], frozen["coverage"]) == (4, 0.25)


def test_a_rolling_window_exported_with_fewer_digits(after):
    new = grown(linear(), 10, off=1)[50:].round(12)
    assert after(linear(), new)["changes"]["frozen"]["rows"] == 10


def test_a_row_that_recurs_is_new_the_second_time(after):
    new = pd.concat([linear()[:7], linear()])
    assert after(linear(), new)["changes"]["frozen"]["rows"] == 7


@pytest.mark.parametrize("config", [{}, {"time": "t"}], ids=["appended", "later"])
def test_a_large_baseline_misses_no_row_that_is_appended_or_later(after, config, monkeypatch):
    monkeypatch.setattr(fingerprint, "MOST_KEYS", 20)
    new = grown(linear(), 6, off=6).assign(t=range(206))
    frozen = after(new[:200], new[::-1] if config else new, **config)["changes"]["frozen"]
    assert (frozen["rows"], frozen["coverage"]) == (6, 0)


def test_a_large_baseline_in_another_order_gives_a_sample_of_new_rows_alone(after, monkeypatch):
    monkeypatch.setattr(fingerprint, "MOST_KEYS", 50)
    frozen = after(linear(), grown(linear(), 100, off=100)[::-1])["changes"]["frozen"]
    assert (10 < frozen["rows"] < 45, frozen["coverage"]) == (True, 0)


# P(X ≤ 1) is 0.027 and P(X ≤ 2) is 0.18 for 4 trials at 0.8; P(X ≤ 79) is 0.44 for 100.
@pytest.mark.parametrize(
    ("rows", "off", "status"),
    [
        (0, 0, "not assessed"),
        (4, 0, "pass"),
        (4, 2, "not assessed"),
        (4, 3, "fail"),
        (99, 21, "not assessed"),
        (100, 21, "fail"),
    ],
)
def test_few_rows_break_the_coverage_only_on_evidence(after, rows, off, status):
    new = grown(linear(), rows, off) if rows else linear()
    assert after(linear(), new, gates={"min_coverage": 0.8})["gates"][0]["status"] == status


@pytest.mark.parametrize(("rows", "is_raised"), [(100, False), (99, True)])
def test_an_export_that_has_halved_needs_review(after, rows, is_raised):
    found = after(linear(), linear(rows, seed=1))
    assert (bool(finding(found, "fewer_rows")), found["verdict"] == "review") == (is_raised, is_raised)


def test_a_narrower_filter_is_no_shrunken_export(after):
    assert not finding(after(linear(), linear(seed=1), first={"where": None}, where="a < 3"), "fewer_rows")


@pytest.mark.parametrize(("edit", "status"), [("title: New", "fail"), ("ignore: [b]", "not assessed")])
def test_only_an_edit_of_the_model_excuses_a_gate(tmp_path, cli, edit, status):
    config = "data: d.csv\nresponse: y\npredictors: all\noutput: {formats: []}\ngates: {max_coefficient_shift: 4}\n"
    for table, more in ((linear(), ""), (linear(seed=1).assign(c=np.arange(200) % 7), edit)):
        table.to_csv(tmp_path / "d.csv", index=False)
        (tmp_path / "c.yaml").write_text(config + more)
        cli("run", tmp_path / "c.yaml")
    latest = max((tmp_path / "reports/c").glob("2*"))
    assert json.loads((latest / "results.json").read_text())["gates"][0]["status"] == status


def test_another_spelling_of_a_term_is_the_same_model(after):
    steeper = linear(seed=1).assign(y=lambda table: table.y + 5 * np.log(table.a))
    found = after(linear(), steeper, first={"predictors": ["log(a)"]}, predictors=["log( `a` )"])
    assert finding(found, "coefficient_shift")


def test_waiving_the_largest_shifts_does_not_hide_the_next(after):
    rng = np.random.default_rng(0)
    old, new = (pd.DataFrame(rng.normal(size=(200, 5)), columns=list("abcde")) for _ in range(2))
    waivers = [
        {"finding": "coefficient_shift", "subject": name, "reason": "Known", "until": "2999-01-01"} for name in "abc"
    ]
    old, new = old.assign(y=old[list("abcd")].sum(axis=1) + old.e), new.assign(y=new @ [9, 8, 7, 3, 1])
    found = after(old, new, predictors=list("abcd"), accept=waivers, gates={"fail_on": ["coefficient_shift"]})
    assert found["gates"][0]["message"].endswith("raised (d)")


def test_a_finding_that_could_not_be_looked_for_is_no_pass():
    result = analyse(linear().assign(t=np.arange(200) // 10), TERMS, time="t", gates={"fail_on": ["autocorrelation"]})
    assert result.to_dict()["gates"][0]["status"] == "not assessed"
    assert "1 gate could not be assessed" in repr(result)


@pytest.mark.parametrize("code", ["extrapolation", "few_clusters", "intercept", "left_out", "replicates"])
def test_a_finding_that_the_config_cannot_raise_is_refused_as_a_gate(code):
    with pytest.raises(Refusal, match="never raised without"):
        results(linear(), TERMS, gates={"fail_on": [code]})
