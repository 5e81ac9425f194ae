"""`focus`, `goal` and `ignore`; what an unused column may not do; and that each offer runs."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml
from challenges.tables import challenge, least_squares
from support import analyse, by, estimates, example, finding, linear, results


def confounded(shift, rows=150):
    """y = 2a − b + shift·z, and the unused z goes with b."""
    table = linear(rows)
    z = table.b + np.random.default_rng(1).normal(0, 0.7, rows)
    return table.assign(z=z, y=table.y + shift * z)


TERMS = ["a", "b", "g"]


def test_a_reversal_is_serious_unless_it_is_that_of_a_control():
    table = confounded(3)
    assert finding(results(table, TERMS), "omitted_variable")["severity"] == "serious"
    found = results(table, TERMS, focus=["a"])
    assert ([own["name"] for own in found["conclusions"]], found["verdict"]) == (["a"], "sound")


def test_an_effect_that_only_shrinks_is_serious_only_under_a_declared_focus():
    for config, severity in (({}, "caution"), ({"focus": ["b"]}, "serious")):
        found = results(confounded(-3), TERMS, **config)
        assert finding(found, "omitted_variable")["severity"] == severity
        assert challenge(found, "Unused columns")["status"] == "changed"


def test_to_predict_a_column_is_judged_by_the_error_alone():
    found = results(confounded(3), TERMS, goal="predict")
    assert (found["conclusions"], found["verdict"]) == ([], "sound")
    assert finding(found, "omitted_variable")["severity"] == "caution"


def test_an_ignored_column_is_not_tried():
    found = results(confounded(3), TERMS, ignore=["z"])
    assert (found["verdict"], challenge(found, "Unused columns")["status"]) == ("sound", "not tried")


def test_collinearity_is_serious_to_explain_and_a_note_to_predict():
    table = example("bodyfat")
    found = [finding(results(table, "all", "bodyfat", goal=goal), "collinearity") for goal in ("explain", "predict")]
    assert [own["severity"] for own in found] == ["serious", "note"]


def test_a_focus_that_adds_nothing_is_never_selected_away():
    table = linear(80).assign(idle=np.random.default_rng(2).normal(size=80))
    found = [results(table, goal="predict", focus=focus)["selection"] for focus in (["a"], ["idle"])]
    assert [by(own["terms"], "term")["idle"]["selected"] for own in found] == [False, True]


def test_an_unused_column_with_gaps_is_tried_on_its_own_rows_and_removes_none():
    table = confounded(3).assign(z=lambda table: table.z.where(table.index % 5 > 0))
    found, present = results(table, ["a", "b"]), table.dropna()
    assert found["data"]["rows_used"] == 150
    assert list(estimates(found).values()) == pytest.approx(least_squares(table.y, table.a, table.b))
    refitted = [own["estimate"] for own in challenge(found, "Unused columns")["coefficients"]]
    assert refitted == pytest.approx(least_squares(present.y, present.a, present.b, present.z)[1:3])


def test_no_damage_to_an_unused_column_causes_a_refusal_or_removes_a_row(tmp_path):
    table = linear(60)
    damage = {
        "empty": [""],
        "constant": ["7"],
        "mistyped": ["1.5", "2.5", "41..7", "3.5", "4.5", "5.5"],
        "infinite": ["1", "inf", "-inf", "2"],
        "huge": ["1e308", "-1e308", "1e-308"],
        "dates": ["01/02/2024", "03/04/2024", "2024-13-45"],
        "either": ["01/02/2024", "03/04/2024"],
        "marks": ["1,234", "1.234", "1,5"],
        "units": ["3 kg", "4 lb", "5"],
        "spelt": ["north", "North ", "NORTH", "NA"],
        "log(a) + `x`": ["1", "2", "4"],
    }
    damaged = table.assign(**{name: np.resize(cells, 60) for name, cells in damage.items()})
    pd.concat([damaged, damaged[["units"]]], axis=1).to_csv(tmp_path / "data.csv", index=False)
    found = results(tmp_path / "data.csv", ["a", "b"])
    assert found["data"]["rows_used"] == 60
    assert list(estimates(found).values()) == pytest.approx(least_squares(table.y, table.a, table.b))


@pytest.mark.parametrize(
    ("wild", "ignored", "named"), [(40, [], "ward"), (0, ["ward", "band"], "salary"), (0, ["ward", "salary"], "band")]
)
def test_an_unused_column_is_named_but_none_of_its_values_is_shown(wild, ignored, named, tmp_path):
    rng = np.random.default_rng(3)
    table, ward = linear(240), np.arange(240) // 12
    shift = rng.normal(size=20)[ward]
    table = table.assign(
        b=table.b + shift,
        y=table.y + 2 * shift + wild * (ward == 4),
        ward=[f"Secret{own}" for own in ward],
        band=np.where(shift > 0, "SecretHigh", "SecretLow"),
        salary=(7_654_321 + 10 * shift + rng.normal(size=240)).round(2),
        patient=[f"Secret person {row}" for row in range(240)],
    )
    result = analyse(table, TERMS, focus=["b"], ignore=ignored)
    folder = result.write(tmp_path, ["html"])
    shown = [(folder / name).read_text("utf-8") for name in ("results.json", "report.html")]
    assert finding(result.to_dict(), "omitted_variable")["subject"] == named
    for text in shown:
        assert named in text
        assert not re.search(r"Secret|(?<![\d.])7,?654,?3\d\d\b", text)


def logged(table):
    return table.assign(y=np.exp(table.y / 4))


def hinged(table):
    return table.assign(y=table.y - 6 * np.maximum(table.a - 5, 0))


def wavy(table):
    return table.assign(y=table.y + 5 * np.sin(1.5 * table.a))


def crossed(table):
    return table.assign(y=table.y - (table.a - 5) * (table.g == "q"))


def fanned(table):
    line = 10 + 2 * table.a - table.b + (table.g == "q")
    return table.assign(y=line + (table.y - line) * table.a / 5)


def with_wild_rows(table):
    is_wild = table.index.isin([20, 40, 60, 80])
    return table.assign(a=table.a.mask(is_wild, table.a / 10 + 30))


def with_a_confounder(table):
    return confounded(3, len(table))


def with_sites(table):
    site = np.arange(len(table)) // 10
    b, y = np.random.default_rng(4).normal(size=(2, site.max() + 1))[:, site]
    return table.assign(site=[f"s{own}" for own in site], b=table.b / 3 + b, y=table.y + table.b - b + 2 * y)


@pytest.mark.parametrize(
    ("spoil", "code", "key"),
    [
        (logged, "transform", "response"),
        (hinged, "transform", "predictors"),
        (wavy, "transform", "predictors"),
        (crossed, "interaction", "predictors"),
        (fanned, "heteroskedasticity", "weights"),
        (with_wild_rows, "outlier_group", "exclude"),
        (with_a_confounder, "omitted_variable", "predictors"),
        (with_sites, "clustering", "errors"),
    ],
)
def test_an_offer_runs_beside_the_rest_of_the_config_and_mends_its_finding(spoil, code, key):
    table = spoil(linear(200)).assign(name=[f"n{row}" for row in range(200)])
    config = {
        "predictors": TERMS,
        "id": "name",
        "focus": ["a", "b"],
        "keep": ["a", "g"],
        "hypotheses": ["a = 2", "b = 0"],
        "predict": [{"a": 4, "b": 5, "g": "q"}],
        "exclude": [{"id": "n3", "reason": "Measured twice"}],
    }
    offered = finding(results(table, **config), code)
    offer = yaml.safe_load(offered["yaml"])
    assert key in offer
    for exclusion in offer.get("exclude", [])[1:]:
        exclusion["reason"] = "Checked at the source"
    mended = results(table, **config | offer)
    assert (code, offered["subject"]) not in [(own["code"], own["subject"]) for own in mended["findings"]]
    assert mended["data"]["rows_used"] == (195 if key == "exclude" else 199)
    loses_hypothesis = spoil in (logged, wavy)
    assert len(mended["hypotheses"]) == (1 if loses_hypothesis else 2)
    assert ("cannot test" in offered["message"]) == loses_hypothesis
    assert len(mended["predictions"]) == (0 if spoil is with_a_confounder else 1)
