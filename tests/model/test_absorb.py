"""Absorbed effects in whole analyses. Their values against R are in reference/panels."""

import numpy as np
import pandas as pd
import pytest
import yaml
from support import ROOT, analyse, by, estimates, finding, results, words

import regreport
from regreport.data import rows
from regreport.model import study
from regreport.stats import factors

TWO = {"predictors": ["a", "b"], "absorb": ["firm", "year"]}


def stored(name):
    return pd.read_csv(ROOT / "tests/reference/panels" / name / "data.csv")


def panel(firms=60, years=6, seed=0):
    rng = np.random.default_rng(seed)
    firm, year = np.repeat(np.arange(firms), years), np.tile(np.arange(years), firms)
    size, (a, b, noise) = rng.normal(size=firms)[firm], rng.normal(size=(3, len(firm)))
    table = pd.DataFrame({"firm": [f"f{own}" for own in firm], "year": 2000 + year, "a": 6 + a + size, "b": b})
    return table.assign(sector=np.where(firm % 2, "p", "q"), y=30 + table.a / 2 - b + 3 * size + year + noise)


def figures(found):
    model = found["model"]
    return [
        *estimates(found).values(),
        *estimates(found, "std_error").values(),
        model["within_r_squared"],
        model["loo_rmse"],
        found["ridge"]["loo_rmse"],
        *(check["statistic"] or 0 for check in found["checks"]),
    ]


def test_neither_batches_nor_row_order_nor_dask_change_anything(monkeypatch):
    table, config = stored("singletons"), TWO | {"weights": "w", "errors": {"cluster": ["region", "year"]}}
    whole = pytest.approx(figures(results(table, **config)), rel=1e-8)
    assert figures(results(table.sample(frac=1, random_state=0), **config)) == whole
    monkeypatch.setattr(rows, "BATCH_ROWS", 23)
    assert figures(results(table, **config)) == whole
    pytest.importorskip("distributed")
    assert figures(results(table, **config, engine={"dask": "local"})) == whole


def test_a_large_mean_costs_no_digits():
    table = panel()
    assert estimates(results(table.assign(a=table.a + 1e7), **TWO)) == pytest.approx(estimates(results(table, **TWO)))


def test_levels_that_are_linked_only_in_a_chain_are_solved():
    firm = np.repeat(np.arange(600), 4)
    year = firm + np.tile([0, 0, 1, 1], 600)
    a, noise = np.random.default_rng(0).normal(size=(2, len(firm)))
    table = pd.DataFrame({"firm": firm, "year": year, "a": a + firm, "y": a + noise + year - 2 * firm})
    # In a chain every cell has an effect of its own, so only the difference within each counts.
    da, dy = (column[::2] - column[1::2] for column in (table.a.to_numpy(), table.y.to_numpy()))
    found = results(table, ["a"], absorb=["firm", "year"])
    assert estimates(found)["a"] == pytest.approx(da @ dy / (da @ da), rel=1e-7)
    assert found["model"]["df_residual"] == 1200 - 1


def test_the_report_gives_the_within_r_squared_and_counts_singletons():
    result = analyse(stored("singletons"), **TWO)
    assert any("within R²" in label for label, _ in result._run.report.summary.figures)
    assert "8 alone in an absorbed level" in words(result)
    assert "(Intercept)" not in str(result.to_dict())


def test_a_predictor_that_the_effects_explain_has_no_estimate():
    found = results(panel(), ["a", "sector"], absorb=["firm"])
    assert estimates(found)["sector[q]"] is None
    assert "absorbed effects leave nothing" in finding(found, "aliased")["message"]


def test_a_predictor_of_which_very_little_is_left_keeps_its_estimate():
    table = panel()
    found = results(table.assign(a=table.a + 1e5 * table.year), **TWO)
    assert estimates(found) == pytest.approx(estimates(results(table, **TWO)))


def test_page_one_states_a_difference_in_differences():
    table = panel().assign(after=lambda own: np.where(own.year > 2002, "yes", "no"))
    result = analyse(table, ["sector", "after", "sector:after"], absorb=["firm", "year"])
    (line,) = result._run.report.summary.effects
    assert "the coefficient of sector[q]:after[yes] is" in line


def test_a_users_model_sets_its_own_factors():
    models = {"pooled": {"absorb": []}, "firms": {"absorb": ["firm"]}, "smaller": {"predictors": ["a"]}}
    rivals = by(results(panel(), **TWO, models=models)["models"])
    for name, own in models.items():
        alone = results(panel(), **TWO | own)["model"]
        assert [rivals[name][key] for key in ("aic", "loo_rmse")] == pytest.approx([alone["aic"], alone["loo_rmse"]])


def test_a_wide_label_that_matters_is_offered_to_absorb_without_the_terms_that_it_explains():
    table, config = panel().drop(columns="year"), {"predictors": ["a", "b", "sector"], "focus": ["a"]}
    offer = yaml.safe_load(finding(results(table, **config), "omitted_variable")["yaml"])
    assert offer == {"predictors": ["a", "b"], "absorb": ["firm"]}
    assert None not in estimates(results(table, **config | offer)).values()


def test_a_category_that_is_too_wide_is_sent_to_absorb():
    with pytest.raises(regreport.Refusal, match=r"absorb: \[firm\]"):
        results(panel(1100, 3), ["a", "firm"])


@pytest.mark.parametrize("sample", [10_000, 600])
@pytest.mark.parametrize(
    ("code", "fault"), [("transform", lambda own: 2 * own.b**2), ("interaction", lambda own: own.a * own.b)]
)
def test_the_searches_work_on_what_is_left(code, fault, sample, monkeypatch):
    monkeypatch.setattr(study, "SAMPLE_ROWS", sample)
    table = panel(400, 4)
    assert results(table, **TWO)["verdict"] == "sound"
    assert finding(results(table.assign(y=table.y + fault(table)), **TWO), code)["yaml"]


def test_errors_that_drift_within_a_level_call_for_clusters():
    table = panel(60, 15)
    walks = pd.DataFrame(np.random.default_rng(1).normal(size=(len(table), 2))).groupby(table.firm).cumsum()
    found = results(table.assign(a=walks[0], y=walks[1]), **TWO)
    assert yaml.safe_load(finding(found, "clustering")["yaml"]) == {"errors": {"cluster": "firm"}}


def test_without_leverage_what_needs_it_is_not_assessed(monkeypatch, tmp_path):
    exact = results(panel(), **TWO)
    monkeypatch.setattr(factors, "MOST_INVERTED", 3)
    result = analyse(panel(), **TWO)
    found = result.to_dict()
    assert estimates(found, "std_error") == pytest.approx(estimates(exact, "std_error"))
    assert (found["model"]["loo_rmse"], found["ridge"]["loo_rmse"], found["influence"]["rows"]) == (None, None, [])
    assert by(found["checks"])["outlier"]["status"] == "not assessed"
    assert by(found["challenges"])["Single rows"]["status"] == "not tried"
    result.write(tmp_path, ["html"])
    with pytest.raises(regreport.Refusal, match="leverage"):
        results(panel(), **TWO, errors="hc3")


def test_the_checks_over_time_are_not_assessed():
    checks = by(results(panel(), **TWO, time="year", panel="firm")["checks"])
    assert {checks[name]["status"] for name in ("durbin_watson", "breusch_godfrey", "forecast")} == {"not assessed"}


def test_a_repaired_covariance_is_disclosed():
    assert "negative variance" in words(analyse(stored("unbalanced"), **TWO, errors={"cluster": ["year", "region"]}))


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"predict": [{"a": 1, "b": 2}]}, "does not predict"),
        ({"holdout": "0.2"}, "does not predict"),
        ({"intercept": False}, "include an intercept"),
        ({"absorb": ["frim"]}, "firm"),
        ({"predictors": ["sector"]}, "nothing of any predictor"),
        ({"response": "year"}, "nothing is left"),
        ({"absorb": ["firm:year"]}, "360 alone in an absorbed level"),
    ],
)
def test_refusals(config, message):
    with pytest.raises(regreport.Refusal, match=message):
        results(panel(), **TWO | config)
