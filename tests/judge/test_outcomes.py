"""Whether each challenge held, changed a conclusion or could not be tried."""

import math

import pytest
from judge.stubs import changed, stub

from regreport.judge import rules
from regreport.judge.outcomes import outcomes_of

REFITS = ("rows", "scale", "curve", "slopes", "spread")
FOUND = stub(
    study__fit__has_leverage=True,
    challenges=stub(
        tried=dict.fromkeys((*REFITS, "column", "clusters"), 1),
        trials={key: stub(estimates=[key], model__error__rmse=len(key)) for key in REFITS},
        tails__estimates=["tails"],
        omitted__trial__estimates=["column"],
        clustering__estimates=["clusters"],
    ),
    checks=stub(series=None, correlated=None, uneven__estimates=["errors"]),
    influence__deletions=[stub(ids=ids, changes=[], estimates=[ids]) for ids in (["7", "8"], ["7"], [])],
)


def finding(rule, severity="serious", changes=(), rows=()):
    return stub(rule=rule, severity=severity, changes=changes, rows=rows)


def outcomes(*findings, found=FOUND):
    return {own.key: own for own in outcomes_of(found, findings)}


@pytest.mark.parametrize(
    ("key", "rule", "estimates"),
    [
        ("rows", rules.OUTLIER_GROUP, ["rows"]),
        ("scale", rules.TRANSFORM, ["scale"]),
        ("curve", rules.CURVE, ["curve"]),
        ("slopes", rules.INTERACTION, ["slopes"]),
        ("spread", rules.WEIGHTS, ["spread"]),
        ("tails", rules.HEAVY_TAILS, ["tails"]),
        ("column", rules.OMITTED_VARIABLE, ["column"]),
        ("clusters", rules.CLUSTERING, ["clusters"]),
        ("errors", rules.HETEROSKEDASTICITY, ["errors"]),
        ("influence", rules.SLOPE_ON_ONE_ROW, ()),
        ("response", rules.BINARY_RESPONSE, ()),
        ("response", rules.LIMITED_RESPONSE, ()),
    ],
)
def test_a_serious_finding_changes_its_own_challenge_alone(key, rule, estimates):
    found = outcomes(finding(rule, "caution"), finding(rule))
    assert {own.key: own.status for own in found.values() if own.status != "held"} == {key: "changed"}
    assert found[key].estimates == estimates
    assert outcomes(finding(rule, "caution"))[key].status == "held"


def test_only_an_unused_column_changes_a_conclusion_without_being_serious():
    found = outcomes(*(finding(rule, "caution", changed("size")) for rule in (rules.OMITTED_VARIABLE, rules.TRANSFORM)))
    assert (found["column"].status, found["scale"].status) == ("changed", "held")


def test_a_refit_that_raised_nothing_shows_no_estimates():
    assert [outcomes()[key].estimates for key in REFITS] == [()] * 5


def test_a_refit_shows_its_error_only_with_its_finding():
    found = outcomes(finding(rules.CURVE))
    assert {key: own.error for key, own in found.items() if not math.isnan(own.error)} == {"curve": len("curve")}


def test_what_could_not_be_tried_is_not_said_to_have_held():
    bare = FOUND.but(
        challenges=stub(tried={}, trials={}, tails=None, omitted=None, clustering=None), checks__uneven=None
    )
    found = outcomes(found=bare)
    assert {own.key: own.status for own in found.values() if own.status != "not tried"} == {"response": "held"}
    assert outcomes(finding(rules.OUTLIER, "note"), found=bare)["influence"].status == "held"


def test_errors_that_allow_for_autocorrelation_come_before_those_for_an_uneven_spread():
    found = outcomes(finding(rules.AUTOCORRELATION), found=FOUND.but(checks__correlated=stub(estimates=["hac"])))
    assert (found["errors"].status, found["errors"].estimates) == ("changed", ["hac"])


@pytest.mark.parametrize(
    ("rule", "rows", "deleted"),
    [
        (rules.OUTLIER, ["7"], []),
        (rules.INFLUENTIAL_ROW, ["7"], ["7"]),
        (rules.INFLUENTIAL_PAIR, ["8", "7"], ["7", "8"]),
    ],
)
def test_the_estimates_without_some_rows_are_those_of_the_findings_own_deletion(rule, rows, deleted):
    assert outcomes(finding(rule, rows=rows))["influence"].estimates == [deleted]
