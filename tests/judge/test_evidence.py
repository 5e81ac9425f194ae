"""The limits by which measurements become evidence about the data, the model and the advice."""

from dataclasses import replace

import numpy as np
import pytest
from judge.stubs import above, below, stub

from regreport.design.syntax import Node
from regreport.diagnostics import assumptions
from regreport.judge import advice_evidence as advice
from regreport.judge import data_evidence as data
from regreport.judge import model_evidence as model


@pytest.mark.parametrize(
    ("where", "narrowed"),
    [
        (None, "age != 999"),
        (stub(node__is_variable=False, text="a > 1 or b > 1"), "(a > 1 or b > 1) and age != 999"),
        (stub(node=Node("column", value="is_open")), "(is_open) and age != 999"),
    ],
)
def test_leaving_out_a_missing_code_keeps_the_earlier_condition(where, narrowed):
    found = stub(
        study__config__where=where,
        study__plan__names__term=lambda term: term,
        quality__missing_codes=[stub(node=Node("column", value="age"), code=999.0)],
    )
    assert [own.where for own in data.missing_codes(found)] == [narrowed]


def test_an_id_is_expected_to_repeat_under_clusters_or_over_time():
    found = stub(quality__repeated_ids=stub(), study__plan=stub(cluster=None, time=None))
    cases = (found, found.but(study__plan__cluster="firm"), found.but(study__plan__time="year"))
    assert [next(data.repeated_ids(own)).is_expected for own in cases] == [False, True, True]


def test_levels_are_alike_but_for_case_and_spacing():
    found = stub(study__survey__counts={"town": ["New York", "new  york", "Newyork"]})
    assert next(data.spellings(found)).groups == [["New York", "new  york"]]


def test_an_absent_level_is_marked_under_by():
    found = stub(study__survey__absent_levels=[("g", "p")], study__plan__by=None)
    assert [next(data.absent_levels(found.but(study__plan__by=by))).in_group for by in (None, "site")] == [False, True]


def test_the_share_lost_counts_only_missing_values(monkeypatch):
    monkeypatch.setattr(data, "remedy_for_blanks", lambda *_: {})
    found = stub(
        study__plan=None,
        study__survey=stub(missing={"a": 5, "b": 18}, dropped={"missing": 20, "where": 50}, rows_used=60),
    )
    assert list(data.losses(found)) == [data.Losses(0.25, "b", None)]
    assert next(data.losses(found.but(study__survey__dropped={}))).share == 0
    assert list(data.losses(found.but(study__survey__missing={}))) == []


@pytest.mark.parametrize("goal", ["explain", "predict"])
def test_the_goal_reaches_the_evidence(goal):
    study = stub(response=stub(node="y", text="y"), distinct=lambda _: 9, fit=stub(df=7, rss=1, n=9), alpha=0.05)
    found = stub(
        study=study.but(config=stub(goal=goal)),
        model__f_p=0.5,
        predictions=[],
        checks__by_name={"anderson_darling": stub()},
        merging=stub(),
        declared__error__rmse=1,
    )
    assert next(model.overall(found)) == model.Overall("y", 9, 7, False, 0.5, 0.05, goal == "predict")
    assert next(advice.merged(found)).to_predict == (goal == "predict")
    assert next(model.normality(found)).has_predictions == (goal == "predict")
    assert next(model.normality(found.but(predictions=[stub()]))).has_predictions


def sign(estimate, declared="positive", back=np.exp, p=0.01, goal="explain", in_focus=()):
    study = stub(fit=stub(means=np.array([1.0, -5.0, 2.0]), sigma=1.0), scale__back=back, alpha=0.05, config__goal=goal)
    found = stub(
        study=study.but(plan=stub(setting=lambda _: stub(sign=declared))),
        effects=[stub(node="a", estimate=estimate, p=p)],
        challenges__conclusions__inputs=in_focus,
    )
    return next(model.signs(found), None)


@pytest.mark.parametrize("size", [0.1, -0.1])
def test_a_sign_is_judged_on_the_response_before_its_transform(size):
    assert sign(size).is_opposite == (size < 0)
    assert sign(size, "negative").is_opposite == (size > 0)
    assert sign(size, back=np.reciprocal).is_opposite == (size > 0)
    assert sign(size, back=np.square).is_opposite == (size < 0)
    assert sign(size, None) is None


def test_when_a_sign_is_significant_and_when_it_is_a_controls():
    assert [sign(1, p=p).is_significant for p in (below(0.05), 0.05)] == [True, False]
    cases = sign(1), sign(1, goal="predict"), sign(1, goal="predict", in_focus={"a"})
    assert [own.is_control for own in cases] == [False, True, False]


def test_a_default_weight_matters_only_to_rows_that_give_none():
    study = stub(plan__weights=stub(node="w", text="w"), fit__overfull=False, spread=lambda _: stub(low=2, high=5))
    found = stub(study=study, predictions=[stub(has_weight=False)])
    assert list(model.default_weight(found)) == [model.DefaultWeight("w", 2, 5)]
    for fields in (
        {"predictions": []},
        {"predictions": [stub(has_weight=True)]},
        {"study__plan__weights": None},
        {"study__fit__overfull": True},
    ):
        assert list(model.default_weight(found.but(**fields))) == []


def test_the_worst_shape_is_the_one_that_fails_and_then_the_larger():
    def worst(lack_of_fit, reset):
        return list(model.worst_shape(stub(checks__by_name={"lack_of_fit": lack_of_fit, "reset": reset})))

    passed = assumptions.SHAPE.graded(1, 0.5, 9)
    small, large = (replace(passed, status="warn", p=0.001, size=size) for size in (0.1, 0.9))
    failed = replace(small, status="fail")
    assert [worst(passed, passed), worst(small, large), worst(failed, large)] == [[], [large], [failed]]


def test_a_forecast_is_judged_by_its_own_check():
    assert list(model.ahead(stub(checks=stub(forecast="score", by_name={"forecast": "check"})))) == [
        model.Ahead("check", "score")
    ]


def test_of_two_ways_to_cluster_the_one_with_fewer_clusters_is_judged():
    assert list(model.clusters(stub(study__fit__clusters={"firm": 40, "year": 12}))) == [model.Clusters("year", 12)]
    assert list(model.clusters(stub(study__fit__clusters={}))) == []


def coded(name, is_number=True):
    return stub(term=stub(text=name, node__variables=lambda: [name]), is_number=is_number)


def overlap(p=(0.01, 0.01, 0.9), b_is_number=True, **fields):
    """Of the terms a, b and c."""
    terms = [coded("a"), coded("b", b_is_number), coded("c")]
    found = stub(
        collinearity=stub(
            worst=stub(term="a", per_df=9),
            judged=[stub(term=name, per_df=vif) for name, vif in zip("abc", (9, above(5), 5), strict=True)],
            groups=[stub(name=name, columns=[at], terms=[terms[at]]) for at, name in enumerate("abc")],
            swings=[],
            unmasked=[],
        ),
        study=stub(alpha=0.05, plan__focus=[], fit__with_intercept=stub(p_values=np.array(p), design__terms=terms)),
        remedies=stub(dependency=stub(), dropped__fit=None, advised=True),
        challenges__conclusions=stub(inputs={"a"}, items=[stub()], changed_by=lambda _: []),
    )
    return next(advice.overlap(found.but(**fields)), None)


def test_a_term_is_inflated_past_five_and_unclear_from_alpha():
    assert (overlap().inflated, overlap().is_unclear) == (["a", "b"], False)
    assert overlap(p=(0.01, 0.05, 0.01)).is_unclear
    assert overlap(remedies__dependency=None) is overlap(collinearity__worst=None) is None


def test_only_overlap_with_the_focus_counts():
    harm = {"collinearity__swings": [stub(name="b"), stub(name="a")], "collinearity__unmasked": ["b", "a"]}
    near, far = overlap(**harm), overlap(**harm, challenges__conclusions__inputs={"c"})
    assert (near.touches_focus, near.swing.name, near.unmasked) == (True, "a", ["a"])
    assert (far.touches_focus, far.swing, far.unmasked) == (False, None, [])


@pytest.mark.parametrize(
    ("fields", "may_drop"),
    [
        ({}, False),
        ({"challenges__conclusions__items": []}, True),
        ({"collinearity__unmasked": ["a"]}, True),
        ({"collinearity__swings": [stub(name="a")]}, True),
        ({"collinearity__unmasked": ["a"], "b_is_number": False}, False),
        ({"study__plan__focus": ["a"]}, True),
        ({"study__plan__focus": ["a"], "remedies__advised": False}, False),
        ({"study__plan__focus": ["a"], "remedies__dropped": None}, False),
        ({"study__plan__focus": ["a"], "challenges__conclusions__changed_by": lambda _: [stub()]}, False),
    ],
)
def test_when_a_term_may_be_dropped(fields, may_drop):
    assert overlap(**fields).may_drop == may_drop


def test_centring_is_judged_on_the_terms_that_it_changes(monkeypatch):
    before = [stub(term="b", per_df=99), stub(term="a^2", per_df=40)]
    monkeypatch.setattr(advice, "term_inflations", lambda _: [before[0], stub(term="(a - 5)^2", per_df=2)])
    (found,) = advice.centring(stub(remedies__centred__fit=None, collinearity__terms=before))
    assert (found.vif_before, found.vif_after) == (40, 2)


@pytest.mark.parametrize(("slope", "is_offered"), [(0.01, True), (0.0, False), (-0.01, False)])
def test_a_smaller_model_must_keep_each_declared_sign(slope, is_offered, monkeypatch):
    monkeypatch.setattr(advice, "design_rows", lambda _, ends, fit: np.array([list(end.values()) for end in ends]))
    found = stub(
        study=stub(plan__setting=lambda node: stub(sign=node != "free"), config__goal="predict"),
        effects=[
            stub(node=node, given={}, start=start, end=end, estimate=estimate)
            for node, start, end, estimate in (("a", 1, 2, 3), ("b", 9, 7, -3), ("free", 1, 2, -3))
        ],
        selection__reduced__fit__beta=np.array([slope]),
        selection__terms=[stub(term="a", selected=True), stub(term="c", selected=False)],
        declared__error__rmse=1,
    )
    assert [(own.dropped, own.to_predict) for own in advice.smaller(found)] == [(["c"], True)] * is_offered
    assert list(advice.smaller(found.but(selection=None))) == []
