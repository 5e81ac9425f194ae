"""Which model is recommended, and why."""

import math
from dataclasses import replace

import pytest
from judge.stubs import Stub, stub

from regreport.judge import ranking, rules
from regreport.judge.ranking import Entrant, Ranking, agreeing, rank_models, recommend
from regreport.judge.rule import Raised
from regreport.judge.transforms import Suggested, judge_transforms
from regreport.measures import Measures
from regreport.model.offers import Offer

DECLARED = Entrant("declared", 100.0)


def choice(*others, has_open_finding=False):
    found = recommend([DECLARED, *others], has_open_finding)
    return found.recommended.model, found.reason


@pytest.mark.parametrize(
    ("flags", "limit"),
    [
        ({}, 98),
        ({"is_searched": True}, 95),
        ({"undoes_transform": True}, 90),
        ({"undoes_transform": True, "is_searched": True}, 90),
    ],
    ids=str,
)
def test_a_model_must_win_by_its_margin(flags, limit):
    assert choice(Entrant("other", limit - 0.01, **flags)) == ("other", "lower error")
    assert choice(Entrant("other", limit + 0.01, **flags))[0] == "declared"


def test_a_model_without_an_error_never_wins():
    assert choice(Entrant("other", math.nan)) == ("declared", "none is better")
    assert recommend([Entrant("declared", math.nan), Entrant("other", 9.0)], False).recommended.model == "other"


def test_a_win_by_a_model_that_cannot_be_recommended_is_admitted():
    assert choice(Entrant("other", 94.99, is_eligible=False)) == ("declared", "only tuned models win")
    assert choice(Entrant("other", 95.0, is_eligible=False)) == ("declared", "none is better")


def test_an_open_finding_keeps_the_declared_model_from_being_called_the_best():
    assert choice(has_open_finding=True) == ("declared", "open finding")


def test_an_advised_model_is_recommended_unless_another_has_a_lower_error():
    def advised(error):
        return Entrant("advised", error, is_searched=True, is_advised=True)

    assert choice(advised(120)) == ("advised", "advised")
    assert choice(advised(80)) == ("advised", "lower error")
    assert choice(advised(96), Entrant("user", 96)) == ("advised", "advised")
    assert choice(advised(96), Entrant("user", 95.9)) == ("user", "lower error")


def model(origin, error, steps=()):
    offer = Offer({"predictors": [origin]})
    return stub(proposal__origin=origin, error__complete_rmse=error, scale__steps=steps, offer=offer)


def finding(offer=None, severity="caution", rule=rules.TRANSFORM, **more):
    return Raised(rule, None, None, severity, None, offer, frozenset(), **more)


class Found(Stub):
    alternatives = Measures.alternatives


@pytest.fixture
def found(monkeypatch):
    monkeypatch.setattr(ranking, "story_of", lambda _: stub(standing={"scale", "column"}))
    return Found(
        **vars(
            stub(
                study__fit=stub(overfull=False, aliased=[]),
                study__config=stub(goal="explain", ridge__penalty=None),
                study__scale__steps=(),
                declared=model("declared", 100),
                models=[],
                challenges__trials={},
                selection=None,
                merging=None,
                remedies=stub(dependency=None, dropped=None),
                ridge__trial=None,
            )
        )
    )


def outcome(found, *findings):
    ranked = rank_models(found, findings)
    return ranked.recommended.model.proposal.origin, ranked.reason


def test_the_entrants_are_the_users_models_and_the_suggestions_that_stand(found):
    found = found.but(
        models=[model("user", 99)],
        challenges__trials={kind: stub(model=model(kind, 99)) for kind in ("scale", "column", "curve")},
        selection=stub(reduced=model("selection", 99)),
        remedies__dropped=model("collinearity", 99),
        merging=stub(merged=model("merging", 99)),
        ridge__trial=model("ridge", 99),
    )
    entrants = [(own.model.proposal.origin, own.is_searched) for own in rank_models(found, []).entrants]
    searched = [(origin, True) for origin in ("scale", "selection", "collinearity", "merging", "ridge")]
    assert entrants == [("declared", False), ("user", False), *searched]


def test_only_undoing_the_responses_transform_needs_the_widest_margin(found):
    logged = found.but(study__scale__steps=["log"], declared=model("declared", 100, ["log"]))
    assert outcome(logged.but(models=[model("user", 92)]))[0] == "declared"
    assert outcome(logged.but(models=[model("user", 92, ["sqrt"])]))[0] == "user"
    assert outcome(found.but(models=[model("user", 92)]))[0] == "user"


def test_a_searched_model_is_recommended_only_while_the_first_open_offer_is_its_own(found):
    reduced = model("selection", 50)
    found, offering = found.but(selection=stub(reduced=reduced)), finding(reduced.offer, "note")
    assert outcome(found) == ("declared", "only tuned models win")
    assert outcome(found, finding(), finding(Offer({"errors": "hc3"})), offering) == ("selection", "lower error")
    assert outcome(found, replace(offering, accepted="Known")) == ("declared", "only tuned models win")
    assert outcome(found, finding(Offer({"weights": "w"})), offering) == ("declared", "open finding")


def test_a_note_does_not_advise(found):
    reduced = model("selection", 99)
    found = found.but(selection=stub(reduced=reduced))
    assert outcome(found, finding(reduced.offer, "note")) == ("declared", "none is better")
    assert outcome(found, finding(reduced.offer)) == ("selection", "advised")
    assert outcome(found, finding(severity="serious")) == ("declared", "open finding")


def test_merged_levels_never_win_on_error(found):
    merged = model("merging", 50)
    assert outcome(found.but(merging=stub(merged=merged)), finding(merged.offer, "note"))[0] == "declared"


@pytest.mark.parametrize(
    ("fields", "wins"),
    [
        ({}, False),
        ({"study__config__ridge__penalty": 2}, True),
        ({"study__fit__overfull": True}, True),
        ({"study__config__goal": "predict"}, False),
        ({"remedies__dependency": stub()}, False),
        ({"study__config__goal": "predict", "remedies__dependency": stub()}, True),
        ({"study__config__goal": "predict", "study__fit__aliased": [3]}, True),
    ],
    ids=str,
)
def test_ridge_wins_only_where_it_is_asked_for_or_has_something_to_cure(found, fields, wins):
    assert outcome(found.but(ridge__trial=model("ridge", 50), **fields))[0] == ("ridge" if wins else "declared")


def test_ridge_yields_to_advice(found):
    found = found.but(ridge__trial=model("ridge", 50), study__fit__overfull=True)
    assert outcome(found, finding(Offer({"response": "log(y)"}))) == ("declared", "open finding")


@pytest.mark.parametrize("origin", ["declared", "user"])
def test_no_finding_offers_a_model_other_than_the_recommended_one(origin):
    best = model(origin, 50)
    findings = [finding(), finding(best.offer), finding(Offer({"errors": "hc3"})), finding(Offer({"weights": "w"}))]
    *untouched, other = agreeing(findings, Ranking([], Entrant(best, 50), "lower error"))
    assert untouched == findings[:3]
    assert other == (findings[3] if origin == "declared" else finding(yields_to="recommendation"))


def test_powers_are_suggested_only_by_a_finding_that_is_no_symptom():
    trial = stub(model=stub(response="log(y)", predictors=["a"]), checks=[], narrowing=0.3)
    found = stub(powers=(None, None), challenges__candidate=stub(trial=trial, swaps=[], set_aside=[]))
    taken = judge_transforms(found, [finding()])
    assert (taken.suggested, taken.evidence.narrowing, taken.rejected) == (Suggested("log(y)", ["a"]), 0.3, None)
    for other in (finding(cause="leakage"), finding(rule=rules.CURVE)):
        left = judge_transforms(found, [other])
        assert (left.suggested, left.evidence, left.rejected.narrowing) == (None, None, 0.3)
        assert left.is_symptom == (other.rule is rules.TRANSFORM)
    for nothing in (found.but(challenges__candidate=None), found.but(challenges__candidate__trial__model=None)):
        assert not any(vars(judge_transforms(nothing, [finding()])).values())
