"""Which explanation leads, and which it makes needless."""

import math
from collections import defaultdict

import pytest
from judge.stubs import above, below, changed, stub

from regreport.judge.story import Story, ranked, story_of, tails_explain_rows


def rival(gain, own_gain=None, adds_terms=False, **beside):
    """Beside any other that is not named, it keeps all of its gain."""
    own_gain = gain if own_gain is None else own_gain
    return stub(gain=gain, own_gain=own_gain, adds_terms=adds_terms, beside=defaultdict(lambda: gain, beside))


def story(rivals, **fields):
    trial = stub(changes=changed("sign"), narrowing=0.0, model__error__rmse=0.9)
    challenges = stub(
        rivals=rivals,
        trials=dict.fromkeys(rivals, trial.but(**fields.pop("trial", {}))),
        tails=None,
        candidate=None,
        spread__ratio=3,
        group=stub(is_one_sided=False, count=3, trial=trial),
        omitted=stub(trial__changes=[], conclusions__study__alpha=0.05),
        conclusions__study=stub(plan__focus=[], config__goal="explain"),
    )
    return story_of(stub(challenges=challenges.but(**fields), declared__error__rmse=1.0))


@pytest.mark.parametrize(("error", "leader"), [(1.09, "scale"), (1.11, None)])
def test_a_model_that_is_to_predict_gets_no_power_that_predicts_clearly_worse(error, leader):
    trial = {"narrowing": 0.3, "model__error__rmse": error}
    assert story({"scale": rival(50)}, trial=trial, conclusions__study__config__goal="predict").leader == leader


def test_without_rivals_there_is_no_story():
    assert story({}) == Story(None, frozenset(), frozenset())


@pytest.mark.parametrize(
    ("kind", "handicap"), [("rows", 6), ("curve", 6), ("slopes", 10), ("spread", 0), ("column", 0)]
)
def test_to_lead_a_power_another_explanation_must_gain_more_by_its_handicap(kind, handicap):
    leaders = [ranked({"scale": rival(20), kind: rival(20 + handicap + more)}).leader for more in (-0.01, 0.01)]
    assert leaders == ["scale", kind]


@pytest.mark.parametrize(
    ("own_gain", "beside", "stands"), [(10, 2, False), (10, 2.01, True), (-5, 0, False), (-5, 0.01, True)]
)
def test_an_explanation_stands_if_it_keeps_over_a_fifth_of_its_gain_beside_the_leader(own_gain, beside, stands):
    found = ranked({"scale": rival(50), "slopes": rival(30, own_gain, scale=beside)})
    assert found == (Story("scale", {"scale", "slopes"}, set()) if stands else Story("scale", {"scale"}, {"slopes"}))


def test_rows_stand_unless_they_lose_beside_the_leader():
    symptoms = [ranked({"scale": rival(50), "rows": rival(30, scale=own)}).symptoms for own in (0, -0.001)]
    assert symptoms == [set(), {"rows"}]


def test_terms_that_bend_to_a_few_rows_do_not_lead():
    rows, bending = rival(10), rival(90, adds_terms=True, rows=0)
    assert ranked({"rows": rows, "curve": bending}) == Story("rows", {"rows"}, {"curve"})
    assert ranked({"rows": rows, "curve": bending}, barred={"rows"}) == Story("curve", {"curve"}, {"rows"})
    assert ranked({"rows": rows, "column": bending}).leader == "column"
    assert ranked({"rows": rows, "curve": rival(90, rows=0)}).leader == "curve"
    assert ranked({"rows": rows, "curve": rival(90, adds_terms=True)}).leader == "curve"


def test_a_list_of_rows_must_come_within_six_of_heavy_tails():
    """Its gain has already paid 10 for being the last remedy, and it must win by 4."""
    challenges = stub(rivals={"rows": rival(14)}, tails__gain=20)
    assert not tails_explain_rows(challenges)
    assert tails_explain_rows(challenges.but(tails__gain=20.01))
    assert not tails_explain_rows(challenges.but(tails=None))
    assert not tails_explain_rows(challenges.but(rivals={}))


REVERSAL = [stub(name="a", kind="sign", p_before=0.01, p_after=0.01)]


@pytest.mark.parametrize(
    ("kind", "own_gain", "fields", "contends"),
    [
        ("rows", 0, {}, True),
        ("rows", 9, {"tails": stub(gain=99)}, False),
        ("rows", 9, {"trial": {"changes": [], "narrowing": 0.5}}, True),
        ("rows", 9, {"trial": {"changes": [], "narrowing": below(0.5)}}, False),
        ("column", 9, {}, False),
        ("column", 0, {"omitted__trial__changes": REVERSAL}, True),
        ("column", 0, {"conclusions__study__plan__focus": ["a"]}, True),
        ("spread", 9, {}, True),
        ("spread", 9, {"spread__ratio": below(3)}, False),
        ("curve", 0, {}, False),
        ("curve", above(0), {"trial": {"model": None}, "spread": None}, True),
        ("scale", 9, {}, True),
        ("scale", 9, {"trial": {"model__error__rmse": 1.0, "narrowing": below(0.05)}}, False),
        ("scale", 9, {"trial": {"model__error__rmse": math.nan, "narrowing": 0.05}}, True),
    ],
)
def test_what_it_takes_to_contend(kind, own_gain, fields, contends):
    assert story({kind: rival(20, own_gain)}, **fields).leader == (kind if contends else None)


def test_rows_do_not_lead_if_an_uneven_spread_gains_over_half_as_much():
    assert story({"rows": rival(40), "spread": rival(20)}).leader == "rows"
    assert story({"rows": rival(40), "spread": rival(20.01)}).leader == "spread"
    assert story({"rows": rival(40), "spread": rival(20.01)}, group__is_one_sided=True).leader == "rows"


def test_rows_that_change_nothing_lead_only_alone():
    assert story({"rows": rival(40)}, group__trial__changes=[]).leader == "rows"
    assert story({"rows": rival(40), "scale": rival(5)}, group__trial__changes=[]).leader == "scale"


def test_more_than_three_rows_are_a_symptom_of_whatever_leads():
    rivals = {"rows": rival(20), "scale": rival(40)}
    assert story(rivals) == Story("scale", {"scale", "rows"}, set())
    assert story(rivals, group__count=4) == Story("scale", {"scale"}, {"rows"})
    assert story(rivals | {"rows": rival(90)}, group__count=4) == Story("rows", {"scale", "rows"}, set())
