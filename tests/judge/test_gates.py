"""Each gate on both sides of its limit, the codes that gates may name, and the verdict."""

import datetime
import math
from collections import defaultdict
from dataclasses import replace

import msgspec
import pytest
from judge.stubs import stub

from regreport.config.load import load_config
from regreport.config.schema import Gates
from regreport.data.table import Column
from regreport.design.survey import Survey
from regreport.design.syntax import Node
from regreport.errors import Refusal
from regreport.judge.codes import BASELINE_CODES, CODES, check_codes, impossible_codes
from regreport.judge.gates import STATISTICS, Subject, is_within, judge_gates, needs_baseline, verdict_of

TODAY = datetime.date(1970, 1, 31)
FOUND = stub(
    study__fit=stub(n=60, df=57, r_squared=0.5, design__terms=["a", "b"], kept_of=lambda _: [1]),
    study__survey=Survey(100, 60, {"where": 20, "missing": 20}, {}, {}, {}, {}, {}, ()),
    study__config=stub(baseline=None),
    study__plan=stub(time=Node("column", value="day"), columns={"day": Column("date")}, config__gates__require=()),
    holdout=None,
    study__spread=lambda _: stub(high=20.5),
    collinearity__worst__per_df=7.0,
    every_check=defaultdict(lambda: stub(status="pass")),
)
CHANGES = stub(
    model_edited=False,
    same_model=True,
    retyped=[],
    drift=[stub(beyond_chance=0.1), stub(beyond_chance=0.3)],
    coefficients=[stub(z=2.0), stub(z=-4.0)],
    frozen=stub(coverage=0.8, rows=100),
    frozen_unseen=True,
)


def gate(found=FOUND, changes=CHANGES, findings=(), **limits):
    (only,) = judge_gates(Subject(found.but(study__config__gates=Gates(**limits)), changes, TODAY), findings)
    return only


def test_every_limit_in_the_schema_has_one_statistic():
    limits = {field.name for field in msgspec.structs.fields(Gates)} - {"fail_on", "require"}
    assert sorted(own.key for own in STATISTICS) == sorted(limits)
    assert {key[:4] for key in limits} == {"min_", "max_"}


@pytest.mark.parametrize(
    ("key", "value", "compares"),
    [
        ("max_vif", 7, False),
        ("min_r_squared", 0.5, False),
        ("min_rows", 60, False),
        ("max_dropped", 20 / 80, False),
        ("max_age_days", 10, False),
        ("max_drift", 0.3, True),
        ("max_coefficient_shift", 4, True),
        ("min_coverage", 0.8, True),
    ],
)
def test_a_gate_allows_its_limit_and_no_more(key, value, compares):
    step = 1e-6 if key.startswith("max_") else -1e-6
    assert [gate(**{key: value + own}).status for own in (step, 0, -step)] == ["pass", "pass", "fail"]
    assert needs_baseline(Gates(**{key: value})) == compares
    first_run = gate(changes=None, **{key: value})
    assert (first_run.status, first_run.excuse) == (("not assessed", "no baseline") if compares else ("pass", None))


def test_only_rounding_is_forgiven():
    assert is_within(0.1 + 0.2, 0.3, is_ceiling=True)
    assert is_within(1 + 0.9e-12, 1, is_ceiling=True)
    assert not is_within(1 + 1.1e-12, 1, is_ceiling=True)
    assert not is_within(1e-300, 0, is_ceiling=True)


def test_without_a_filter_every_row_counts_towards_the_share_dropped():
    assert gate(FOUND.but(study__survey=replace(FOUND.study.survey, dropped={})), max_dropped=1).value == pytest.approx(
        0.4
    )


def test_a_date_in_the_future_is_as_old_as_it_is_far():
    assert gate(FOUND.but(study__spread=lambda _: stub(high=395)), max_age_days=1).value == 365


def test_what_is_undefined_breaks_its_gate():
    undefined = [
        gate(FOUND.but(collinearity__worst=None), max_vif=99),
        gate(FOUND.but(study__fit__kept_of=lambda term: [1] if term == "a" else []), max_vif=99),
        gate(FOUND.but(study__fit__df=0), min_r_squared=0.1),
        gate(changes=CHANGES.but(retyped=["a"]), max_drift=99),
        gate(changes=CHANGES.but(frozen=stub(coverage=math.nan, rows=5)), min_coverage=0.1),
    ]
    assert [(own.status, math.isnan(own.value)) for own in undefined] == [("fail", True)] * 5


@pytest.mark.parametrize(
    ("edited", "pinned", "status"), [(True, None, "not assessed"), (True, "a run", "fail"), (False, None, "fail")]
)
def test_only_an_edit_excuses_a_comparison_and_none_against_a_pinned_baseline(edited, pinned, status):
    found = FOUND.but(study__config__baseline=pinned)
    changes = CHANGES.but(model_edited=edited, same_model=False, frozen=None)
    assert gate(found, changes, max_coefficient_shift=99).status == status
    assert gate(found, changes, min_coverage=0.1).status == status
    assert gate(found, changes, fail_on=("coefficient_shift",)).status == status
    assert gate(found, changes, fail_on=("stale_model",)).status == status
    assert gate(found, changes, fail_on=("drift",)).status == "pass"


@pytest.mark.parametrize(
    ("inside", "rows", "unseen", "limit", "status", "excuse"),
    [
        (0, 0, True, 0.9, "not assessed", "no new rows"),
        (10, 10, False, 0.9, "not assessed", "rows unknown"),
        (0, 10, False, 0.9, "fail", None),
        (88, 99, True, 0.9, "not assessed", "few rows"),
        (89, 100, True, 0.9, "fail", None),
        (0, 1, True, 0.949, "not assessed", "few rows"),  # one miss has the chance 0.051
        (0, 1, True, 0.951, "fail", None),
    ],
)
def test_coverage_on_few_rows_fails_only_on_evidence(inside, rows, unseen, limit, status, excuse):
    changes = CHANGES.but(frozen=stub(coverage=inside / max(rows, 1), rows=rows), frozen_unseen=unseen)
    found = gate(changes=changes, min_coverage=limit)
    assert (found.status, found.excuse) == (status, excuse)


def on_code(code, **context):
    found = gate(fail_on=(code,), **context)
    return found.status, found.was_sought


def test_a_named_finding_fails_the_run_unless_it_is_waived():
    finding = stub(code="leakage", accepted=None)
    assert on_code("leakage", findings=[finding]) == ("fail", True)
    assert on_code("leakage", findings=[finding.but(accepted="Known")]) == ("pass", True)
    assert on_code("aliased", findings=[finding], changes=None) == ("pass", True)


@pytest.mark.parametrize(
    ("code", "check"),
    [
        ("outlier", "outlier"),
        ("nonlinearity", "reset"),
        ("heteroskedasticity", "breusch_pagan"),
        ("non_normality", "anderson_darling"),
        ("autocorrelation", "breusch_godfrey"),
        ("forecast", "forecast"),
    ],
)
def test_a_gate_does_not_pass_on_a_check_that_was_not_made(code, check):
    skipped = FOUND.but(every_check={check: stub(status="not assessed")})
    assert on_code(code) == ("pass", True)
    assert on_code(code, found=skipped) == ("not assessed", False)
    assert on_code(code, found=skipped, findings=[stub(code=code, accepted=None)]) == ("fail", True)


def test_a_gate_on_change_needs_something_to_compare():
    assert {on_code(code) for code in BASELINE_CODES} == {("pass", True)}
    assert {on_code(code, changes=None) for code in BASELINE_CODES} == {("not assessed", False)}
    assert on_code("stale_model", changes=CHANGES.but(frozen__rows=0)) == ("not assessed", False)
    assert on_code("stale_model", changes=CHANGES.but(frozen_unseen=False)) == ("not assessed", False)
    assert [needs_baseline(Gates(fail_on=(code,))) for code in ("drift", "outlier")] == [True, False]


@pytest.mark.parametrize(
    ("status", "is_serious", "verdict"),
    [("fail", True, "failed"), ("pass", True, "review"), ("pass", False, "sound"), ("not assessed", False, "sound")],
)
def test_the_verdict(status, is_serious, verdict):
    findings = [stub(is_open_and_serious=False), stub(is_open_and_serious=is_serious)]
    assert verdict_of([stub(status="pass"), stub(status=status)], findings) == verdict


def config(**keys):
    return load_config({"response": "y", "predictors": ["a"], **keys})


def test_no_code_is_listed_twice():
    assert len(CODES) == len(set(CODES))


@pytest.mark.parametrize(
    "keys",
    [{"gates": {"fail_on": ["outlir"]}}, {"accept": [{"finding": "outlir", "reason": "Known", "until": TODAY}]}],
)
def test_a_misspelt_code_is_refused(keys):
    with pytest.raises(Refusal, match=r"no finding has the code 'outlir'.*outlier"):
        check_codes(config(**keys))


@pytest.mark.parametrize(
    ("code", "keys"),
    [
        ("duplicate_id", {"id": "name"}),
        ("autocorrelation", {"time": "day"}),
        ("forecast", {"time": "day"}),
        ("out_of_range", {"columns": {"a": {"range": [0, 1]}}}),
        ("sign", {"columns": {"a": {"sign": "positive"}}}),
        ("extrapolation", {"predict": [{"a": 1}]}),
        ("few_clusters", {"errors": {"cluster": "firm"}}),
        ("intercept", {"intercept": False}),
        ("left_out", {"predictors": "all"}),
    ],
)
def test_a_gate_on_a_finding_that_the_config_cannot_raise_is_refused(code, keys):
    key = next(iter(keys["columns"]["a"] if "columns" in keys else keys))
    with pytest.raises(Refusal, match=f"'{code}' is never raised without `{key}[`:]"):
        check_codes(config(gates={"fail_on": [code]}))
    allowed = config(gates={"fail_on": [code]}, **keys)
    check_codes(allowed)
    assert code not in impossible_codes(allowed.config)
