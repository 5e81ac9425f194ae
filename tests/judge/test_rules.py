"""Each rule's code, its place among the others, and its severity on both sides of each limit."""

from typing import get_args

import pytest
from judge.stubs import above, below, changed, stub

from regreport.config.schema import SectionKey
from regreport.describe.findings.table import WORDINGS
from regreport.judge import baseline_rules, rules
from regreport.judge.calibration_evidence import is_off
from regreport.judge.rule import Rule
from regreport.model.offers import Offer

RULES = {name: own for part in (rules, baseline_rules) for name, own in vars(part).items() if isinstance(own, Rule)}
SERIOUS, CAUTION, NOTE = "serious", "caution", "note"
CODES_AND_RANKS = {
    "FEWER_ROWS": ("fewer_rows", 13),
    "RETYPED": ("drift", 12),
    "UNIT_CHANGE": ("unit_change", 12),
    "COEFFICIENT_SHIFT": ("coefficient_shift", 11),
    "LEAKAGE": ("leakage", 11),
    "STALE_MODEL": ("stale_model", 10),
    "MISSING_CODE": ("missing_code", 10),
    "BINARY_RESPONSE": ("binary_response", 10),
    "LIMITED_RESPONSE": ("response_kind", 10),
    "TOO_FEW_ROWS": ("too_few_rows", 10),
    "PERFECT_FIT": ("perfect_fit", 10),
    "CURVE_TURNS": ("not_monotone", 10),
    "OUTSIDE_STANDARDS": ("extrapolation", 9),
    "UNSOLVED": ("unsolved", 9),
    "STANDARDS_OFF": ("back_calculation", 8),
    "OUT_OF_RANGE": ("out_of_range", 9),
    "LEVEL_CASE": ("level_case", 9),
    "ABSENT_LEVEL": ("absent_level", 9),
    "INTERCEPT": ("intercept", 9),
    "FAR_TOO_FEW_CLUSTERS": ("few_clusters", 9),
    "OUTLIER": ("outlier", 8),
    "INFLUENTIAL_PAIR": ("influence", 7),
    "INFLUENTIAL_ROW": ("influence", 7),
    "SLOPE_ON_ONE_ROW": ("leverage", 7),
    "OUTLIER_GROUP": ("outlier_group", 7),
    "CLUSTERING": ("clustering", 7),
    "SIGN": ("sign", 6),
    "DRIFTING_ERRORS": ("autocorrelation", 6),
    "FORECAST": ("forecast", 6),
    "COLLINEARITY": ("collinearity", 6),
    "OMITTED_VARIABLE": ("omitted_variable", 6),
    "HEAVY_TAILS": ("non_normality", 6),
    "DRIFT": ("drift", 5),
    "ALIASED": ("aliased", 5),
    "TRANSFORM": ("transform", 5),
    "CURVE": ("transform", 5),
    "INTERACTION": ("interaction", 5),
    "NEW_LEVEL": ("new_level", 4),
    "DUPLICATE_ID": ("duplicate_id", 4),
    "MISSING_ROWS": ("missing_rows", 4),
    "NONLINEARITY": ("nonlinearity", 4),
    "WEIGHTS": ("heteroskedasticity", 4),
    "LOST_LEVEL": ("lost_level", 3),
    "SMALL_COUNTS": ("response_kind", 3),
    "HETEROSKEDASTICITY": ("heteroskedasticity", 3),
    "AUTOCORRELATION": ("autocorrelation", 3),
    "WEAK_MODEL": ("weak_model", 2),
    "FITTED_EXACTLY": ("leverage", 2),
    "NON_NORMALITY": ("non_normality", 1),
    "LEFT_OUT": ("left_out", 0),
    "EXTRAPOLATION": ("extrapolation", 0),
    "DEFAULT_WEIGHT": ("extrapolation", 0),
    "FOCUS_IN_ONE_CLUSTER": ("few_clusters", 8),
    "SCATTERED_READINGS": ("replicates", 8),
    "RATHER_FEW_CLUSTERS": ("few_clusters", 0),
    "LEVEL_IN_ONE_CLUSTER": ("few_clusters", 0),
    "UNCENTRED_POWERS": ("uncentred_powers", 0),
    "SELECTION": ("selection", 0),
    "ALIKE_LEVELS": ("alike_levels", 0),
    "WANDERING": ("common_trend", 9),
    "HELD_OUT_SHIFT": ("forecast", 9),
    "TREND": ("common_trend", 7),
    "SEASON": ("seasonality", 6),
    "SEASONAL_ERRORS": ("seasonality", 5),
    "HELD_OUT_BEYOND": ("extrapolation", 2),
    "GAPS": ("gaps", 0),
}


def test_each_rule_has_its_code_and_its_rank():
    assert {name: (RULES[name].code, RULES[name].rank) for name in CODES_AND_RANKS} == CODES_AND_RANKS


def test_each_rule_is_in_a_table_and_has_a_wording():
    assert set(RULES.values()) == {*rules.RULES, *baseline_rules.BASELINE_RULES} == set(WORDINGS)


def test_each_rule_points_to_a_section_of_the_report():
    assert {rule.section for rule in RULES.values()} <= set(get_args(SectionKey))


def test_a_rule_may_explain_only_codes_that_exist():
    assert {code for rule in RULES.values() for code in rule.may_explain} <= {rule.code for rule in RULES.values()}


def graded(rule, evidence, *cases):
    """Each case is a severity, and the fields in which its evidence differs."""
    assert [(rule.severity(evidence.but(**fields)), fields) for _, fields in cases] == list(cases)


def case(severity, **fields):
    return severity, fields


def test_the_rules_that_have_one_severity():
    expected = {
        SERIOUS: "MISSING_CODE LEAKAGE SLOPE_ON_ONE_ROW OUTLIER_GROUP RETYPED UNIT_CHANGE COEFFICIENT_SHIFT",
        CAUTION: "OUT_OF_RANGE LEVEL_IN_ONE_CLUSTER ALIASED DRIFT",
        NOTE: "LEFT_OUT SELECTION ALIKE_LEVELS",
    }
    wanted = {name: severity for severity, names in expected.items() for name in names.split()}
    assert {name: RULES[name].severity(stub()) for name in wanted} == wanted


@pytest.mark.parametrize(
    ("name", "field", "if_so", "if_not"),
    [
        ("DUPLICATE_ID", "is_expected", NOTE, CAUTION),
        ("ABSENT_LEVEL", "in_group", NOTE, CAUTION),
        ("CURVE_TURNS", "turns", SERIOUS, None),
        ("OUTSIDE_STANDARDS", "outside", CAUTION, None),
        ("UNSOLVED", "unsolved", CAUTION, None),
        ("LEVEL_CASE", "groups", CAUTION, None),
        ("LOST_LEVEL", "levels", CAUTION, None),
        ("NEW_LEVEL", "new_levels", CAUTION, None),
        ("SEASONAL_ERRORS", "is_finding", CAUTION, None),
        ("GAPS", "absent", NOTE, None),
    ],
)
def test_the_rules_that_read_one_flag(name, field, if_so, if_not):
    graded(RULES[name], stub(), (if_so, {field: True}), (if_not, {field: False}))


def test_missing_rows():
    shares = {0.1: None, above(0.1): CAUTION, 1 / 3: CAUTION, above(1 / 3): SERIOUS}
    assert {share: rules.MISSING_ROWS.severity(stub(share=share)) for share in shares} == shares


def test_standards_that_come_back_off():
    cases = case(None, off=[]), case(CAUTION, share=0.25), case(SERIOUS, share=above(0.25))
    graded(rules.STANDARDS_OFF, stub(off=["one"], share=0.0), *cases)


@pytest.mark.parametrize(("is_lowest", "limit"), [(False, 0.15), (True, 0.2)])
def test_how_far_a_standard_may_be_off(is_lowest, limit):
    errors = [limit, -limit, above(limit), -above(limit), float("nan")]
    assert [is_off(stub(error=own, is_lowest=is_lowest)) for own in errors] == [False, False, True, True, True]


def test_a_binary_response():
    assert [rules.BINARY_RESPONSE.severity(stub(response_values=own)) for own in (1, 2, 3)] == [None, SERIOUS, None]


@pytest.mark.parametrize(
    ("fields", "is_ill_suited"),
    [
        ({}, False),
        ({"kind": "bound"}, True),
        ({"kind": "proportion"}, True),
        ({"response__share_at_bound": 0.3}, True),
        ({"response__share_impossible": 0.02}, True),
        ({"has_uneven_spread": True}, True),
    ],
    ids=str,
)
def test_a_limited_response_is_serious_unless_it_is_a_tame_count(fields, is_ill_suited):
    response = stub(share_at_bound=below(0.3), share_impossible=below(0.02))
    evidence = stub(kind="count", response=response, has_uneven_spread=False, is_allowed_for=False).but(**fields)
    assert rules.LIMITED_RESPONSE.severity(evidence.but(is_allowed_for=True)) == (CAUTION if is_ill_suited else None)
    found = rules.LIMITED_RESPONSE.severity(evidence), rules.SMALL_COUNTS.severity(evidence)
    assert found == ((SERIOUS, None) if is_ill_suited else (None, CAUTION))


def test_too_few_rows():
    assert [rules.TOO_FEW_ROWS.severity(stub(df=df)) for df in (2, 3, 4, 5)] == [SERIOUS, CAUTION, CAUTION, None]


def test_a_perfect_fit():
    graded(
        rules.PERFECT_FIT, stub(df=5, is_perfect=True), case(SERIOUS), case(None, df=4), case(None, is_perfect=False)
    )


def test_a_weak_model():
    graded(
        rules.WEAK_MODEL,
        stub(df=5, f_p=0.05, alpha=0.05, to_predict=False),
        case(CAUTION),
        case(SERIOUS, to_predict=True),
        case(None, df=4),
        case(None, f_p=below(0.05)),
    )


def test_a_missing_intercept():
    graded(
        rules.INTERCEPT,
        stub(p=below(0.01), changes=[]),
        case(CAUTION),
        case(SERIOUS, changes=changed("size")),
        case(None, p=0.01),
    )


def test_an_opposite_sign():
    graded(
        rules.SIGN,
        stub(is_opposite=True, is_significant=True, is_control=False),
        case(SERIOUS),
        case(NOTE, is_significant=False),
        case(NOTE, is_control=True),
        case(None, is_opposite=False),
    )


def test_extrapolation():
    inside, outside = stub(extrapolation=None), stub(extrapolation="beyond the data")
    assert [rules.EXTRAPOLATION.severity(own) for own in ([], [inside], [inside, outside])] == [None, None, CAUTION]
    graded(
        rules.DEFAULT_WEIGHT,
        stub(low=1, high=1),
        case(None),
        case(CAUTION, low=above(1), high=9),
        case(CAUTION, low=0.1, high=below(1)),
    )


def test_heteroskedasticity():
    remedy = stub(changes=[], widening=2)
    graded(
        rules.HETEROSKEDASTICITY,
        stub(check__is_finding=True, check__status="warn", remedy=remedy, has_predictions=False),
        case(CAUTION),
        case(None, check__is_finding=False),
        case(SERIOUS, remedy__widening=above(2)),
        case(SERIOUS, remedy__changes=changed("lost")),
        case(CAUTION, check__status="fail"),
        case(CAUTION, has_predictions=True),
        case(SERIOUS, has_predictions=True, check__status="fail"),
        case(NOTE, remedy=None),
        case(CAUTION, remedy=None, has_predictions=True),
    )


def test_nonlinearity():
    graded(
        rules.NONLINEARITY,
        stub(status="fail", size=0.2),
        case(SERIOUS),
        case(CAUTION, size=below(0.2)),
        case(CAUTION, status="warn"),
    )


def test_non_normality():
    graded(
        rules.NON_NORMALITY,
        stub(check__is_finding=True, rows=100, has_predictions=False),
        case(NOTE),
        case(CAUTION, rows=99),
        case(CAUTION, has_predictions=True),
        case(None, check__is_finding=False),
    )


def test_autocorrelation():
    evidence = stub(correlation=below(0.7), in_panel=False, remedy=stub(changes=[], widening=2))
    graded(rules.DRIFTING_ERRORS, evidence, case(None), case(SERIOUS, correlation=0.7))
    graded(
        rules.AUTOCORRELATION,
        evidence,
        case(CAUTION),
        case(CAUTION, correlation=-0.9),
        case(None, correlation=0.7),
        case(SERIOUS, remedy__widening=above(2)),
        case(SERIOUS, remedy__changes=changed("lost")),
        case(NOTE, remedy=None),
    )


def test_a_poor_forecast():
    graded(
        rules.FORECAST,
        stub(check__is_finding=True, check__status="fail"),
        case(SERIOUS),
        case(CAUTION, check__status="warn"),
        case(None, check__is_finding=False),
    )


def test_few_clusters():
    counts = [stub(count=count) for count in (4, 5, 19, 20)]
    assert list(map(rules.FAR_TOO_FEW_CLUSTERS.severity, counts)) == [SERIOUS, None, None, None]
    assert list(map(rules.RATHER_FEW_CLUSTERS.severity, counts)) == [None, CAUTION, CAUTION, None]


def test_collinearity():
    graded(
        rules.COLLINEARITY,
        stub(vif=above(10), swing=None, unmasked=[], touches_focus=True, is_unclear=False),
        case(CAUTION),
        case(SERIOUS, swing=stub()),
        case(SERIOUS, unmasked=["a"]),
        case(NOTE, touches_focus=False),
        case(NOTE, vif=10, swing=stub()),
        case(CAUTION, vif=10, is_unclear=True),
    )


def test_uncentred_powers():
    graded(rules.UNCENTRED_POWERS, stub(vif_before=30), case(NOTE, vif_after=below(15)), case(None, vif_after=15))


def test_an_outlier():
    graded(
        rules.OUTLIER,
        stub(deletion__changes=[], sigma_fall=0.1, is_gross=True),
        case(SERIOUS),
        case(CAUTION, sigma_fall=below(0.1)),
        case(CAUTION, is_gross=False),
        case(SERIOUS, sigma_fall=0, is_gross=False, deletion__changes=changed("lost")),
        case(NOTE, deletion=None),
    )


def test_an_influential_pair():
    graded(
        rules.INFLUENTIAL_PAIR,
        stub(changes=changed("sign"), p=below(0.005)),
        case(SERIOUS),
        case(SERIOUS, changes=changed("lost", "size")),
        case(None, changes=changed("lost", "gained")),
        case(None, p=0.005),
    )


def test_an_influential_row():
    row = stub(cooks_d=above(1), studentized=2.5, leverage=0.9)
    graded(
        rules.INFLUENTIAL_ROW,
        stub(row=row, deletion__changes=changed("sign", "lost")),
        case(CAUTION),
        case(SERIOUS, row__studentized=above(2.5)),
        case(SERIOUS, row__studentized=below(-2.5)),
        case(SERIOUS, row__leverage=above(0.9)),
        case(CAUTION, row__cooks_d=1, row__studentized=9, row__leverage=0.99),
        case(CAUTION, row__cooks_d=2),
        case(SERIOUS, row__cooks_d=above(2)),
        case(CAUTION, row__cooks_d=9, deletion__changes=changed("lost", "size")),
    )


def test_rows_that_are_fitted_exactly():
    assert rules.FITTED_EXACTLY.severity(stub(ids=["7"])) == CAUTION
    assert [rules.FITTED_EXACTLY.subject(stub(ids=ids)) for ids in (["7"], ["7", "8"])] == ["7", None]


def test_an_omitted_variable():
    detail = stub(reverses=False, has_focus=False)
    graded(
        rules.OMITTED_VARIABLE,
        stub(changes=changed("size"), to_predict=False, narrowing=0.1, detail=detail),
        case(CAUTION),
        case(SERIOUS, detail__reverses=True),
        case(SERIOUS, detail__has_focus=True),
        case(None, changes=[]),
        case(CAUTION, changes=[], to_predict=True, detail__has_focus=True),
        case(None, changes=[], to_predict=True, narrowing=below(0.1)),
    )


MILD_FORM = stub(
    changes=[],
    to_predict=False,
    touches_focus=True,
    narrowing=below(0.08),
    missed=below(0.5),
    error_gain=below(0.1),
    detail=stub(reverses=False, share=0, differing=[]),
)


@pytest.mark.parametrize("name", ["TRANSFORM", "CURVE", "INTERACTION"])
def test_another_form(name):
    graded(
        RULES[name],
        MILD_FORM,
        case(CAUTION),
        case(SERIOUS, changes=changed("lost"), touches_focus=False),
        case(SERIOUS, narrowing=0.08),
        case(SERIOUS, missed=0.5),
        case(CAUTION, narrowing=0.9, missed=9, touches_focus=False),
        case(CAUTION, error_gain=0.9),
        case(CAUTION, to_predict=True, narrowing=below(0.1), missed=9),
        case(SERIOUS, to_predict=True, narrowing=0.1),
        case(SERIOUS, to_predict=True, error_gain=0.1),
        case(SERIOUS, to_predict=True, changes=changed("lost")),
    )


def test_slopes_that_differ():
    graded(
        rules.INTERACTION,
        MILD_FORM,
        case(SERIOUS, detail__reverses=True),
        case(SERIOUS, detail__share=0.1, detail__differing=[stub()]),
        case(CAUTION, detail__share=below(0.1), detail__differing=[stub()]),
        case(CAUTION, detail__share=0.9),
    )


def test_weights():
    graded(
        rules.WEIGHTS,
        stub(changes=[], narrowing=below(0.2), to_predict=False, has_robust_errors=False),
        case(CAUTION),
        case(CAUTION, narrowing=0.2, has_robust_errors=True),
        case(SERIOUS, narrowing=0.2),
        case(SERIOUS, changes=changed("gained")),
        case(SERIOUS, to_predict=True),
    )


def test_clustering():
    graded(
        rules.CLUSTERING,
        stub(found__widening=1.2, found__changes=[]),
        case(CAUTION),
        case(None, found__widening=below(1.2), found__changes=changed("lost")),
        case(CAUTION, found__widening=below(1.5)),
        case(SERIOUS, found__widening=1.5),
        case(SERIOUS, found__changes=changed("lost")),
    )


def test_heavy_tails():
    graded(
        rules.HEAVY_TAILS,
        stub(gain=above(6), changes=changed("sign")),
        case(SERIOUS),
        case(SERIOUS, changes=changed("lost", "size")),
        case(None, changes=changed("lost", "gained")),
        case(None, gain=6),
    )


def test_fewer_rows():
    graded(
        baseline_rules.FEWER_ROWS,
        stub(rows_before=100, rows_after=49),
        case(SERIOUS),
        case(None, rows_after=50),
        case(None, rows_before=None),
    )


def test_a_stale_model():
    graded(
        baseline_rules.STALE_MODEL,
        stub(promised=0.95, share=0.799, p=below(0.0001)),
        case(SERIOUS),
        case(None, share=0.95 - 0.15),
        case(None, p=0.0001),
    )


def test_what_a_rule_is_presumed_to_explain():
    residuals = {"non_normality", "heteroskedasticity", "nonlinearity", "outlier", "influence"}
    anything = residuals | {"transform", "interaction", "outlier_group"}
    expected = {
        "MISSING_CODE": anything | {"response_kind"},
        "BINARY_RESPONSE": anything,
        "LIMITED_RESPONSE": anything,
        "LEAKAGE": anything | {"perfect_fit", "omitted_variable"},
        "INTERCEPT": {"nonlinearity"},
        "OUTLIER_GROUP": {"nonlinearity", "non_normality", "autocorrelation", "forecast", "weak_model"},
        "TRANSFORM": {"nonlinearity", "non_normality"},
        "CURVE": {"nonlinearity", "non_normality"},
        "WEIGHTS": {"non_normality"},
        "UNIT_CHANGE": {"coefficient_shift"},
        "COEFFICIENT_SHIFT": {"stale_model"},
    }
    assert {name: set(RULES[name].may_explain) for name in expected} == expected


def test_what_a_rule_is_shown_to_explain():
    assert rules.MISSING_CODE.explains(stub(found__ids=["7"])) == [("outlier", "7"), ("influence", "7")]
    assert rules.BINARY_RESPONSE.explains(stub()) == [("non_normality", None)]
    assert rules.LIMITED_RESPONSE.explains(stub()) == [("non_normality", None)]
    assert rules.CLUSTERING.explains(stub(found__column="firm")) == [
        ("duplicate_id", "firm"),
        ("nonlinearity", "replicates"),
    ]
    unit_change = baseline_rules.UNIT_CHANGE.explains(stub(column="a"))
    assert unit_change == [("coefficient_shift", "a"), ("stale_model", None)]


def test_only_an_outlier_that_matters_explains_what_its_deletion_cures():
    own, cured = ("influence", "7"), ("non_normality", None)
    slight = stub(rows=[stub(id="7")], cured=[cured], deletion__changes=[], sigma_fall=below(0.1))
    assert rules.OUTLIER.explains(slight) == [own]
    assert rules.OUTLIER.explains(slight.but(deletion=None, sigma_fall=0.5)) == [own]
    assert rules.OUTLIER.explains(slight.but(sigma_fall=0.1)) == [own, cured]
    assert rules.OUTLIER.explains(slight.but(deletion__changes=changed("lost"))) == [own, cured]


def test_the_explanations_pass_on_what_their_evidence_says():
    evidence = stub(subject="a", leads=True, offer=Offer({}), changes=changed("sign"), symptoms=[("outlier", "7")])
    for name in ("OUTLIER_GROUP", "OMITTED_VARIABLE", "TRANSFORM", "CURVE", "INTERACTION", "WEIGHTS"):
        rule = RULES[name]
        read = [part(evidence) for part in (rule.subject, rule.leads, rule.offers, rule.changes, rule.explains)]
        assert rule.is_explanation
        assert read == list(vars(evidence).values())


@pytest.mark.parametrize("name", ["TREND", "SEASON"])
def test_a_trend_or_a_season_is_serious_if_it_changes_a_conclusion_or_the_predictions(name):
    graded(
        RULES[name],
        stub(changes=[], to_predict=False, narrowing=0, error_gain=0),
        case(SERIOUS, changes=changed("lost")),
        case(CAUTION, error_gain=0.5, narrowing=below(0.25)),
        case(SERIOUS if name == "SEASON" else CAUTION, narrowing=0.25),
        case(CAUTION, to_predict=True, error_gain=below(0.1), narrowing=below(0.1)),
        case(SERIOUS, to_predict=True, error_gain=0.1),
    )


def test_series_that_wander():
    graded(
        rules.WANDERING,
        stub(correlation=0.3, residuals__is_steady=False, lost=[]),
        case(CAUTION),
        case(None, correlation=below(0.3), lost=changed("lost")),
        case(SERIOUS, lost=changed("lost")),
        case(CAUTION, correlation=below(0.7)),
        case(SERIOUS, correlation=0.7),
        case(None, residuals__is_steady=True, correlation=0.9),
        case(None, residuals__is_steady=True, correlation=below(0.4), lost=changed("sign")),
        case(SERIOUS, residuals__is_steady=True, correlation=0.4, lost=changed("sign")),
    )


def test_a_shift_in_the_held_out_rows():
    graded(
        rules.HELD_OUT_SHIFT,
        stub(to_predict=True, scores__shift_p=0.01, scores__shift=-0.25, coverage_p=0.01, shortfall=0.1),
        case(None),
        case(SERIOUS, scores__shift_p=below(0.01)),
        case(None, scores__shift_p=0, scores__shift=below(0.25)),
        case(SERIOUS, coverage_p=below(0.01)),
        case(None, coverage_p=0, shortfall=below(0.1)),
        case(None, to_predict=False, scores__shift_p=0, coverage_p=0),
    )


def test_held_out_rows_beyond_the_data():
    graded(
        rules.HELD_OUT_BEYOND,
        stub(scores__extrapolated=0.25, scores__unscored=0),
        case(None),
        case(CAUTION, scores__extrapolated=above(0.25)),
        case(CAUTION, scores__unscored=1),
    )


def test_a_smaller_model_is_offered_only_to_predict():
    model = stub(offer=Offer({"predictors": ["a"]}))
    for rule, evidence in ((rules.SELECTION, stub(model=model)), (rules.ALIKE_LEVELS, stub(merging__merged=model))):
        assert [rule.offers(evidence.but(to_predict=own)) for own in (True, False)] == [model.offer, None]


def test_dropping_a_term_is_offered_only_where_the_question_stays_the_same():
    evidence = stub(remedies__dropped__offer=Offer({"predictors": ["a"]}), may_drop=True)
    assert rules.COLLINEARITY.offers(evidence) == Offer({"predictors": ["a"]})
    assert rules.COLLINEARITY.offers(evidence.but(may_drop=False)) is None
    assert rules.COLLINEARITY.offers(evidence.but(remedies__dropped=None)) is None


def drift(column, beyond_chance=1.0, factor=None):
    return stub(column=column, beyond_chance=beyond_chance, factor=factor)


def since(drifts=(), moved=(), frozen=None, **more):
    shifts = [stub(name="still", moved=False), *(stub(name=name, moved=True) for name in moved)]
    changes = stub(drift=drifts, coefficients=shifts, frozen=frozen)
    return baseline_rules.Since(changes, stub(state__model__confidence=0.95), **more)


def subjects(name, source):
    return [RULES[name].subject(evidence) for evidence in RULES[name].evidence(source)]


def test_a_column_has_drifted_past_a_quarter():
    assert subjects("DRIFT", since([drift("a", 0.25), drift("b", above(0.25))])) == ["b"]


def test_three_of_a_kind_are_named_and_one_more_for_each_waiver():
    assert subjects("DRIFT", since(list(map(drift, "abcde")))) == list("abc")
    assert subjects("COEFFICIENT_SHIFT", since(moved="abcde", waivers=1)) == list("abcd")


@pytest.mark.parametrize(
    ("harm", "rescaled", "drifted"),
    [
        ({}, [], ["a", "b"]),
        ({"frozen": stub(coverage=0.95, rows=200)}, [], ["a", "b"]),
        ({"frozen": stub(coverage=0.0, rows=200)}, ["a"], ["b"]),
        ({"moved": "a"}, ["a"], ["b"]),
    ],
)
def test_a_rescaled_column_is_a_change_of_units_only_if_the_model_suffers(harm, rescaled, drifted):
    source = since([drift("a", factor=1000), drift("b")], **harm)
    assert (subjects("UNIT_CHANGE", source), subjects("DRIFT", source)) == (rescaled, drifted)


def test_coverage_is_tested_as_a_binomial():
    (coverage,) = baseline_rules.STALE_MODEL.evidence(since(frozen=stub(coverage=0.25, rows=4)))
    assert (coverage.share, coverage.promised) == (0.25, 0.95)
    assert coverage.p == pytest.approx(0.05**4 + 4 * 0.95 * 0.05**3)
    assert subjects("STALE_MODEL", since(frozen=stub(coverage=float("nan"), rows=0))) == []
