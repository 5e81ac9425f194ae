"""The limits by which a challenge's refit becomes evidence."""

import math
from dataclasses import dataclass

import numpy as np
import pytest
from judge.stubs import Rows, above, below, changed, check, stub

from regreport.diagnostics.assumptions import NORMALITY, REPLICATES, SHAPE, VARIANCE
from regreport.judge import challenge_evidence as evidence
from regreport.judge.story import Story

COUNT = stub(values=3, is_whole=True, low=0, median=5, high=12, share_at_bound=0, share_beside_bound=0, ceiling=None)
AT_BOUND = COUNT.but(is_whole=False, share_at_bound=0.2, share_beside_bound=below(0.1))
PROPORTION = COUNT.but(is_whole=False, ceiling=100, share_impossible=0.02)


@pytest.mark.parametrize(
    ("response", "plain", "transformed"),
    [
        (COUNT, "count", None),
        (COUNT.but(values=2), None, None),
        (COUNT.but(is_whole=False), None, None),
        (COUNT.but(low=1), None, None),
        (COUNT.but(median=5.5, high=99), None, None),
        (COUNT.but(high=11), None, None),
        (AT_BOUND, "bound", "bound"),
        (AT_BOUND.but(is_whole=True), "count", "bound"),
        (AT_BOUND.but(share_at_bound=below(0.2), share_beside_bound=0), None, None),
        (AT_BOUND.but(share_beside_bound=0.1), None, None),
        (PROPORTION, "proportion", None),
        (PROPORTION.but(share_impossible=below(0.02)), None, None),
        (PROPORTION.but(ceiling=None), None, None),
    ],
)
def test_the_kinds_of_response(response, plain, transformed):
    assert [evidence.response_kind(response, own) for own in (False, True)] == [plain, transformed]


@pytest.mark.parametrize("status", ["warn", "fail"])
def test_a_count_has_an_uneven_spread_if_that_check_fails(status):
    found = stub(
        challenges__response=COUNT,
        study__config__focus=(),
        study__scale__is_linear=True,
        every_check={"breusch_pagan": stub(status=status)},
    )
    assert list(evidence.limited_response(found)) == [evidence.Limited("count", COUNT, status == "fail", False)]
    assert list(evidence.limited_response(found.but(study__scale__is_linear=False))) == []


@dataclass(frozen=True)
class Term:
    text: str
    column: str

    @property
    def node(self):
        return stub(name=self.column, columns=lambda: [self.column], variables=lambda: [self.column])


A, B, LOG_A, LOG_B = Term("a", "a"), Term("b", "b"), Term("log(a)", "a"), Term("log(b)", "b")
UNUSUAL = Rows({"row": [0, 1]})
SUBJECTS = {"rows": None, "column": "z", "scale": "a", "curve": "max(a, 0)", "slopes": "a:b", "spread": "1/a"}


def fit(predictors, rss, studentized=(0, 0), cooks=(0, 0)):
    rows = stub(studentized=np.array(studentized), cooks=np.array(cooks), fit__n=50)
    terms = [stub(term=term, is_number=True, columns=range(at, at + 1)) for at, term in enumerate(predictors, 1)]
    return stub(design=stub(formula=stub(response="y", predictors=predictors), terms=terms), rss=rss, on=lambda _: rows)


TRIAL = stub(
    fit=fit([LOG_A, B], 60),
    model=stub(error__rmse=3, offer="offer"),
    checks=[],
    changes=[],
    narrowing=0.2,
    proposal__rows=None,
    extremes__outliers=0,
)
FOUND = stub(
    study=stub(
        fit=fit([A, B], 100, studentized=(-3.1, 3)),
        response="y",
        plan=stub(declared__predictors=[A, B], focus=[], names__term=lambda _: A),
        is_focus=lambda node: node.name == "a",
        config=stub(goal="explain", errors="classical"),
        alpha=0.05,
        is_sampled=False,
        sample=UNUSUAL,
        row_names=lambda rows: [f"n{row}" for row in rows.row],
    ),
    challenges=stub(
        group=stub(count=10, is_stretch=False, shared_label=None, in_sample=[False, True]),
        omitted=stub(column="z", trial=TRIAL, conclusions__study=stub(sample=UNUSUAL, alpha=0.05)),
        candidate__swaps=[stub(term="a")],
        curve__text="max(a, 0)",
        interaction=stub(term="a:b", cases=[], gain__share=0.3),
        spread__trial__proposal__weights__text="1/a",
        conclusions__items=[stub(name="sign", inputs={"a"}), stub(name="size", inputs={"c"})],
    ),
    influence=stub(extremes__frame=UNUSUAL, outliers=4, deletions=[stub(ids=[]), stub(ids=["n0"])]),
    added_variable=[stub(partial_correlation=math.sqrt(0.8)), stub(partial_correlation=math.sqrt(0.5))],
    declared__error__rmse=4,
    every_check={},
)
SOURCES = {
    "rows": evidence.group,
    "column": evidence.column,
    "scale": evidence.powers,
    "curve": evidence.curve,
    "slopes": evidence.slopes,
    "spread": evidence.spread,
}


@pytest.fixture
def explain(monkeypatch):
    """An outlier is past 3 in the declared model, and stays one past 5 in another."""
    monkeypatch.setattr(evidence, "outlier_limit", lambda _: 3)
    monkeypatch.setattr(evidence, "gross_limit", lambda _: 5)
    monkeypatch.setattr(evidence, "exclusion_of", lambda _, rows: rows)

    def explain(kind, trial=TRIAL, story=None, own_gain=10, **fields):
        monkeypatch.setattr(evidence, "story_of", lambda _: story or Story(kind, {kind}, set()))
        found = FOUND.but(
            challenges__trials={kind: trial}, challenges__rivals={kind: stub(own_gain=own_gain)}, **fields
        )
        return next(SOURCES[kind](found), None)

    return explain


@pytest.mark.parametrize("kind", SOURCES)
def test_an_explanation_has_its_subject_its_gains_and_the_goal(explain, kind):
    found = explain(kind)
    assert (found.subject, found.leads, found.narrowing, found.to_predict) == (SUBJECTS[kind], True, 0.2, False)
    assert found.error_gain == pytest.approx(math.nan if kind == "column" else 0.25, nan_ok=True)
    # The form removes 40% of the RSS, and the term in its place explained four times that RSS.
    assert found.missed == pytest.approx(0.1 if kind in ("scale", "curve") else 0)
    assert explain(kind, study__config__goal="predict").to_predict


def test_a_new_response_or_a_new_column_misses_nothing_in_a_declared_term(explain):
    assert explain("scale", TRIAL.but(fit__design__formula__response="log(y)")).missed == 0
    assert explain("curve", TRIAL.but(fit=fit([A, B, Term("c", "c")], 60))).missed == 0


def test_only_the_leader_explains_its_rivals_and_a_symptom_explains_nothing(explain):
    rivals = {
        ("outlier_group", None),
        ("omitted_variable", "z"),
        ("transform", "a"),
        ("transform", "max(a, 0)"),
        ("interaction", "a:b"),
        ("heteroskedasticity", "1/a"),
    }
    assert rivals <= set(explain("scale", story=Story("scale", {"scale"}, set(SOURCES))).symptoms)
    beside = explain("scale", story=Story("rows", {"scale"}, set(SOURCES)))
    assert (beside.leads, rivals & set(beside.symptoms)) == (False, set())
    assert explain("scale", story=Story("rows", {"rows"}, {"scale"})).symptoms == []
    assert explain("scale", story=Story("rows", {"rows"}, set())) is None
    assert explain("scale", challenges__candidate=None) is None


def test_a_form_touches_the_focus_unless_it_changes_only_controls(explain):
    control = TRIAL.but(fit=fit([A, LOG_B], 60))
    trials = control, control.but(fit__design__formula__response="log(y)"), TRIAL, TRIAL.but(fit=fit([A, B], 60))
    assert [explain("scale", own).touches_focus for own in trials] == [False, True, True, True]


@pytest.mark.parametrize(
    ("before", "after", "mended", "worsened"),
    [
        ("fail pass pass warn", "warn pass warn pass", [NORMALITY], [VARIANCE]),
        ("fail warn fail warn", "pass fail fail warn", [SHAPE], [REPLICATES]),
    ],
)
def test_a_check_is_mended_only_if_it_now_passes(explain, before, after, mended, worsened):
    old, new = (list(map(check, (SHAPE, REPLICATES, VARIANCE, NORMALITY), own.split())) for own in (before, after))
    found = explain("scale", TRIAL.but(checks=new), every_check={own.name: own for own in old})
    assert ([own.test for own in found.mended], [own.test for own in found.worsened]) == (mended, worsened)


def rows_cured(found):
    return {own for own in found.symptoms if own[0] in ("outlier", "influence")}


EVERY_ROW = {("outlier", "n0"), ("outlier", None), ("influence", "n0")}


@pytest.mark.parametrize(
    ("studentized", "cooks", "outliers", "own_gain", "left"),
    [
        (5, below(0.5), 9, 10, set()),
        (5, 0.5, 9, 10, {("influence", "n0")}),
        (5, 0, 9, below(10), {("influence", "n0")}),
        (above(5), 0, 2, 10, {("outlier", "n0")}),
        (above(5), 0, 3, 10, {("outlier", "n0"), ("outlier", None)}),
    ],
)
def test_which_rows_a_new_form_cures(explain, studentized, cooks, outliers, own_gain, left):
    trial = TRIAL.but(fit=fit([LOG_A, B], 60, (-studentized, 0), (cooks, 0)), extremes__outliers=outliers)
    assert rows_cured(explain("scale", trial, own_gain=own_gain)) == EVERY_ROW - left


def test_rows_that_are_left_out_are_cured_whatever_the_gain(explain):
    trial = TRIAL.but(fit=fit([A, B], 60, (9, 0), (9, 0)), proposal__rows=lambda rows: rows.row != 0, model=None)
    assert rows_cured(explain("rows", trial.but(extremes__outliers=9), own_gain=0)) == EVERY_ROW


@pytest.mark.parametrize(
    "obstacle",
    [
        {"challenges__group__count": 11},
        {"challenges__group__is_stretch": True},
        {"challenges__group__shared_label": "site"},
        {"study__is_sampled": True},
    ],
    ids=str,
)
def test_only_a_short_list_of_unrelated_rows_is_offered_for_exclusion(explain, obstacle):
    assert (explain("rows").offer, explain("rows", **obstacle).offer) == ([1], None)


@pytest.mark.parametrize(
    ("low", "high", "differs", "reverses"),
    [
        ((-0.5, 0.01), (0.5, below(0.05)), True, True),
        ((-0.5, 0.01), (0.5, 0.05), True, False),
        ((0.0, 0.01), (0.5, 0.01), True, False),
        ((-0.5, 0.01), (0.0, 0.01), True, False),
        ((0.5, 0.01), (0.51, 0.01), False, False),
    ],
)
def test_slopes_reverse_only_if_they_are_significant_both_ways(explain, low, high, differs, reverses):
    case = stub(estimates=tuple(stub(estimate=size, p=p, std_error=0.1) for size, p in (low, high)))
    found = explain("slopes", TRIAL.but(changes=changed("sign", "size")), challenges__interaction__cases=[case])
    assert (found.detail.differing, found.detail.reverses, found.detail.share) == ([case] * differs, reverses, 0.3)
    assert found.changes == changed("size")


@pytest.mark.parametrize("goal", ["explain", "predict"])
def test_a_column_outside_the_story_is_reported_but_explains_and_offers_nothing(explain, goal):
    found = explain("column", story=Story(None, set(), set()), study__config__goal=goal)
    assert (found.subject, found.leads, found.symptoms, found.offer) == ("z", False, [], None)
    assert (found.missed, found.touches_focus, found.to_predict) == (0, True, goal == "predict")
    assert explain("column", challenges__omitted=None) is None
