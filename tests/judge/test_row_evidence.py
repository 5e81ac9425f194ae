"""Which rows are named, what their deletion cures, and when leaving them out is offered."""

import numpy as np
import pandas as pd
import pytest
from judge.stubs import Rows, above, below, changed, check, stub

from regreport.diagnostics.assumptions import NORMALITY, REPLICATES, SHAPE, VARIANCE
from regreport.diagnostics.influence import Deletion
from regreport.judge import row_evidence as rows


def test_the_limit_of_heavy_tails_is_that_of_t_on_five_degrees_at_unit_variance():
    """From a table of t: 3.365 is passed by 2% and 5.893 by 0.2%, either way. Its variance is 5/3."""
    expected = np.array([3.365, 5.893]) / np.sqrt(5 / 3)
    assert [rows.gross_limit(1), rows.gross_limit(10)] == pytest.approx(expected, rel=2e-4)


@pytest.mark.parametrize(
    ("test", "code"),
    [
        (SHAPE, "nonlinearity"),
        (REPLICATES, "nonlinearity"),
        (VARIANCE, "heteroskedasticity"),
        (NORMALITY, "non_normality"),
    ],
)
def test_a_symptom_is_gone_unless_one_of_its_checks_is_a_finding(test, code):
    every = {("nonlinearity", None), ("heteroskedasticity", None), ("non_normality", None)}
    assert set(rows.symptoms_gone([check(test, "pass")])) == every
    assert set(rows.symptoms_gone([check(test, "warn")])) == every - {(code, None)}


@pytest.fixture
def outliers(monkeypatch):
    monkeypatch.setattr(rows, "exclusion_of", lambda _, places: places)

    def outliers(sizes, p=0.01, waived=(), before=(), after=(), **fields):
        """The rows are named a, b, c..."""
        named = [stub(id=chr(97 + at), row=at, studentized=size, bonferroni_p=p) for at, size in enumerate(sizes)]
        deletions = [stub(ids=["a"]), stub(ids=[], sigma=1.5, checks=after)]
        found = stub(
            influence=stub(rows=named, outliers=len(named), deletions=deletions),
            study__waivers=[stub(finding=code, subject=name) for code, name in waived],
            study__fit=stub(sigma=2.0, n=50),
            every_check={own.name: own for own in before},
        )
        return list(rows.outliers(found.but(**fields)))

    return outliers


def test_an_outlier_has_a_bonferroni_p_below_five_per_cent(outliers):
    assert [len(outliers([4], p)) for p in (below(0.05), 0.05)] == [1, 0]


def test_three_outliers_are_named_one_by_one_and_four_together(outliers):
    assert [(own.id, own.count, own.exclusion) for own in outliers([4, -6, 5])] == [
        ("b", 1, [1]),
        ("c", 1, [2]),
        ("a", 1, [0]),
    ]
    (many,) = outliers([4, -6, 5, 7])
    assert (many.id, many.count, many.exclusion, [row.id for row in many.rows]) == (None, 4, None, list("dbc"))


def test_a_waived_outlier_keeps_a_finding_of_its_own(outliers):
    found = outliers([8, 7, 6, 5, 4], waived=[("outlier", "b"), ("influence", "c")])
    assert [(own.id, own.count, own.total) for own in found] == [(None, 4, 5), ("b", 1, 5)]
    assert [own.id for own in outliers([8], waived=[("outlier", "a")], influence__outliers=9)] == ["a"]


@pytest.mark.parametrize("others", [[], [3, 3, 3]])
def test_an_outlier_is_gross_past_the_limit_of_heavy_tails(outliers, others):
    limit = rows.gross_limit(50)
    assert [outliers([size, *others])[0].is_gross for size in (limit, -above(limit))] == [False, True]


def test_the_fall_in_the_error_is_that_without_all_outliers(outliers):
    assert outliers([4])[0].sigma_fall == 0.25
    assert outliers([4], influence__deletions=[])[0].sigma_fall == 0


@pytest.mark.parametrize(
    ("before", "after", "is_cured", "was_hidden"),
    [
        ("fail", "pass", True, False),
        ("fail", "warn", True, False),
        ("fail", "fail", False, False),
        ("warn", "warn", False, False),
        ("pass", "pass", True, False),
        ("pass", "warn", False, True),
    ],
)
def test_what_outliers_cause_and_what_they_hide(outliers, before, after, is_cured, was_hidden):
    (found,) = outliers(
        [4],
        before=[check(NORMALITY, "pass"), check(VARIANCE, before)],
        after=[check(NORMALITY, "fail"), check(VARIANCE, after)],
    )
    assert (("heteroskedasticity", None) in found.cured) == is_cured
    assert found.hidden_spread == (check(VARIANCE, after) if was_hidden else None)
    assert {("non_normality", None), ("non_normality", "heavy tails")} <= set(found.cured)


@pytest.mark.parametrize(
    ("chosen", "share_at_bound", "repeats", "is_offered"),
    [
        ([0], below(0.1), None, True),
        ([0], 0.1, None, False),
        ([5], 0.1, None, True),
        ([0, 1], 0.1, None, True),  # they are all the rows at that bound
        ([5], 0, stub(), False),
        ([19], 0, None, False),  # it has no id
    ],
)
def test_leaving_out_is_not_offered_at_a_bound_or_without_an_id_of_its_own(
    chosen, share_at_bound, repeats, is_offered, monkeypatch
):
    monkeypatch.setattr(rows, "joined", lambda *frames: Rows(pd.concat(own.table for own in frames)))
    monkeypatch.setattr(rows, "numbers", lambda _, frame: frame.y)
    sample = Rows({"row": range(20), "y": [0, 0, *range(1, 19)]})
    names = stub(labels=lambda frame: stub(texts=lambda: [f"n{row}" if row < 19 else None for row in frame.row]))
    found = stub(
        study=stub(sample=sample, scale__base="y", row_names=names, group=None, config__exclude=[{"id": "earlier"}]),
        challenges__response=stub(share_at_bound=share_at_bound, bound=0),
        influence__extremes__frame=sample.take([5, 0]),
        quality__repeated_ids=repeats,
    )
    offer = rows.exclusion_of(found, chosen)
    ids = offer and [own["id"] for own in offer.settings["exclude"]]
    assert ids == (["earlier", *(f"n{row}" for row in chosen)] if is_offered else None)


def test_a_pair_is_blamed_only_for_what_neither_row_changes_alone():
    def deletion(ids, *kinds):
        return Deletion(**dict.fromkeys(Deletion.__dataclass_fields__) | {"ids": ids, "changes": changed(*kinds)})

    deletions = [deletion([], "lost"), deletion(["a"]), deletion(["b"], "sign"), deletion(["a", "b"], "sign", "size")]
    found = stub(influence=stub(rows=[stub(id="a"), stub(id="b")], deletions=deletions))
    assert [own.row.id for own in rows.single_pulls(found)] == ["b"]
    assert [(own.ids, own.changes) for own in rows.pair_pulls(found)] == [(["a", "b"], changed("size"))]


def test_a_row_with_leverage_one_either_carries_a_slope_or_is_only_fitted_exactly():
    carriers = [stub(id=name, leverage=1, carries=["x"]) for name in "abcd"]
    others = [stub(id="e", leverage=1, carries=[]), stub(id="f", leverage=below(1), carries=[])]
    found = stub(influence__rows=[*others, *carriers], study=stub(survey__counts={}, plan__config__columns={}))
    assert rows.slope_carriers(found) == carriers[:3]
    assert list(rows.fitted_exactly(found)) == [rows.Exact(["e"], [], None)]
