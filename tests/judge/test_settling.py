"""How findings are raised, waived, folded into their causes, and kept from advising two things at once."""

import datetime

import pytest
from judge.stubs import stub

from regreport.judge.rule import Rule, always, apply, never, settle
from regreport.model.offers import Offer

TODAY = datetime.date(2025, 6, 1)


def raised(code, severity="caution", rank=5, subject=None, offer=None, explains=(), leads=False, **more):
    rule = Rule(
        code,
        rank,
        "model",
        lambda _: [stub()],
        serious=lambda _: severity == "serious",
        note=lambda _: severity == "note",
        subject=lambda _: subject,
        offers=lambda _: offer and Offer({offer: 1}),
        explains=lambda _: explains,
        leads=always if leads else never,
        **more,
    )
    return apply([rule], None)[0]


def waiver(code, subject=None, until=TODAY):
    return stub(finding=code, subject=subject, until=until, reason="Known")


def settled(field, *findings, waivers=()):
    return {own.code: getattr(own, field) for own in settle(findings, waivers, TODAY)}


def test_a_rule_raises_a_caution_for_each_piece_of_evidence_that_meets_it():
    found = apply([Rule("a", 1, "model", lambda source: source, when=lambda e: e != 2)], [0, None, 2, 3])
    assert [(own.evidence, own.severity) for own in found] == [(0, "caution"), (3, "caution")]
    plain = apply([Rule("a", 1, "model", lambda _: [0])], None)[0]
    assert (plain.rank, plain.subject, plain.offer, plain.changes, plain.rows) == (1, None, None, (), ())


def test_serious_outweighs_note():
    assert Rule("a", 1, "model", list, serious=always, note=always).severity(0) == "serious"


def test_the_gravest_come_first_and_then_the_highest_rank():
    findings = raised("d", "note", 9), raised("c", rank=1), raised("b", rank=2), raised("a", "serious", 0)
    assert list(settled("code", *findings)) == list("abcd")


def test_the_leading_explanation_comes_after_faults_in_the_data_and_before_outliers():
    findings = raised("c", rank=8), raised("b", rank=1, leads=True), raised("a", rank=9)
    assert list(settled("code", *findings)) == list("abc")


@pytest.mark.parametrize(
    ("own", "holds"),
    [
        (waiver("a"), True),
        (waiver("a", "x"), True),
        (waiver("a", "y"), False),
        (waiver("b"), False),
        (waiver("a", until=TODAY - datetime.timedelta(1)), False),
    ],
)
def test_a_waiver_holds_for_its_code_and_subject_through_its_last_day(own, holds):
    (finding,) = settle([raised("a", "serious", subject="x")], [own], TODAY)
    assert (finding.accepted, finding.is_open_and_serious) == (("Known", False) if holds else (None, True))


def test_a_caution_is_not_open_and_serious():
    assert not raised("a").is_open_and_serious


@pytest.mark.parametrize("link", [{"explains": [("b", "x")]}, {"may_explain": ("b",)}], ids=str)
def test_a_cause_takes_on_the_gravity_of_its_symptom_which_loses_its_advice(link):
    cause, symptom = settle([raised("b", "serious", 1, "x", "where"), raised("a", **link)], [], TODAY)
    assert (cause.code, cause.severity, cause.cause) == ("a", "serious", None)
    assert (symptom.severity, symptom.cause, symptom.offer) == ("note", "a", None)


def test_a_symptom_is_shown_only_for_its_own_subject():
    assert settled("cause", raised("a", explains=[("b", "x")]), raised("b", subject="y")) == {"a": None, "b": None}


def test_a_finding_does_not_explain_itself():
    assert settled("cause", raised("a", explains=[("a", None)])) == {"a": None}


def test_of_two_that_explain_each_other_the_higher_is_the_cause():
    findings = raised("b", rank=1, may_explain=("a",)), raised("a", rank=2, may_explain=("b",))
    assert settled("cause", *findings) == {"a": None, "b": "a"}


def test_a_symptom_has_one_cause():
    findings = raised("a", rank=3, may_explain=("c",)), raised("b", rank=2, may_explain=("c",)), raised("c", rank=1)
    assert settled("cause", *findings) == {"a": None, "b": None, "c": "a"}


def test_a_waived_cause_keeps_only_the_symptoms_that_it_is_shown_to_cause():
    cause = raised("a", rank=9, explains=[("b", None)], may_explain=("d",))
    findings = cause, raised("b", explains=[("c", None)]), raised("c"), raised("d", "serious")
    assert settled("cause", *findings, waivers=[waiver("a")]) == {"a": None, "b": "a", "c": "a", "d": None}
    assert settled("cause", *findings) == {"a": None, "b": "a", "c": None, "d": "a"}


def test_a_waived_symptom_does_not_make_its_cause_graver():
    findings = raised("a", may_explain=("b",)), raised("b", "serious")
    assert settled("severity", *findings, waivers=[waiver("b")]) == {"a": "caution", "b": "note"}


@pytest.mark.parametrize(
    ("first", "second", "conflicts"),
    [
        ("response", "predictors", True),
        ("predictors", "weights", True),
        ("errors", "weights", True),
        ("errors", "errors", True),
        ("errors", "predictors", False),
        ("exclude", "exclude", False),
    ],
)
def test_of_two_offers_that_conflict_the_first_stands(first, second, conflicts):
    ahead, behind = settle([raised("b", rank=1, offer=second), raised("a", rank=2, offer=first)], [], TODAY)
    assert (ahead.offer, ahead.yields_to) == (Offer({first: 1}), None)
    assert (behind.offer, behind.yields_to) == ((None, "a") if conflicts else (Offer({second: 1}), None))


def test_a_waived_offer_stands_in_the_way_of_none():
    findings = raised("a", leads=True, offer="response"), raised("b", offer="predictors")
    assert settled("yields_to", *findings, waivers=[waiver("a")])["b"] is None


def test_other_models_and_explanations_yield_to_the_leader_even_if_they_are_graver():
    findings = (
        raised("leader", leads=True, offer="predictors"),
        raised("model", "serious", offer="response"),
        raised("explanation", offer="exclude", is_explanation=True),
        raised("silent", is_explanation=True),
        raised("row", offer="exclude"),
    )
    yielding = {code: other for code, other in settled("yields_to", *findings).items() if other}
    assert yielding == {"model": "leader", "explanation": "leader"}


def test_a_leader_that_is_a_symptom_displaces_nothing():
    findings = raised("a", rank=10, may_explain=("b",)), raised("b", leads=True), raised("c", offer="response")
    assert settled("offer", *findings)["c"] == Offer({"response": 1})
