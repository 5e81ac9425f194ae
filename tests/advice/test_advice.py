import itertools

import numpy as np
import pandas as pd
import pytest
import yaml
from support import ROOT, analyse, by, example, finding, linear, results, words

import regreport
from regreport.advice import subsets

UNGROUPED = [path for path in sorted((ROOT / "configs").glob("*.yaml")) if "\nby:" not in path.read_text("utf-8")]


@pytest.mark.parametrize("path", UNGROUPED, ids=lambda path: path.stem)
def test_pasted_yaml_gives_the_promised_figures(path, monkeypatch):
    monkeypatch.chdir(path.parent)
    config = yaml.safe_load(path.read_text("utf-8"))
    found = regreport.analyze(config).to_dict()
    promised = {model["yaml"]: model for model in found["comparison"]["models"] if model["yaml"]}
    assert {each["yaml"] for each in found["findings"] if each["yaml"] and "predictors" in each["yaml"]} <= set(
        promised
    )
    for text, model in promised.items():
        pasted = regreport.analyze(config | yaml.safe_load(text.replace("Give the reason", "Checked"))).to_dict()
        part = pasted["ridge" if "ridge" in text else "model"]
        assert part["r_squared"] == pytest.approx(model["r_squared"], rel=1e-4)
        # With `time`, the promised error is that of forecasts.
        if "time" not in config and found["model"]["loo_rmse"] is not None:
            assert part["loo_rmse"] == pytest.approx(model["error"], rel=1e-4)
    for text in (each["yaml"] for each in found["findings"] if each["yaml"] and each["yaml"] not in promised):
        assert (
            regreport.analyze(config | yaml.safe_load(text.replace("Give the reason", "Checked"))).to_dict()["model"]
            != found["model"]
        )


def curved(x, shape, seed=0):
    table = linear(len(x), seed, noise=0.3).assign(x=x)
    return table.assign(y=table.y + 3 * shape(x) / shape(x).std() + 20)


RNG = np.random.default_rng(0)
SKEWED, SIGNED = RNG.lognormal(0, 0.8, 300), RNG.normal(size=300)
COUNTS = np.floor(RNG.lognormal(1, 1.3, 300))


@pytest.mark.parametrize(
    ("x", "shape", "expected"),
    [
        (SKEWED, np.log, ["log(x)"]),
        (SKEWED, np.reciprocal, ["1/x"]),
        (SKEWED, np.sqrt, ["sqrt(x)"]),
        (COUNTS, np.log1p, ["log1p(x)"]),
        (SIGNED, np.square, ["x", "x^2"]),
        (SIGNED + 9, lambda x: (x - 9) ** 2, ["x", "x^2"]),
    ],
)
@pytest.mark.parametrize("config", [{}, {"weights": "b"}], ids=["plain", "weighted"])
def test_the_true_form_is_found_beside_a_category(x, shape, expected, config):
    suggested = results(curved(x, shape), ["a", "b", "g", "x"], **config)["transforms"]["suggested"]
    assert suggested == {"response": "y", "predictors": ["a", "b", "g", *expected]}


def test_a_column_with_negative_values_may_be_shifted():
    suggested = results(curved(SKEWED - 2, lambda x: np.log(x + 2.2)))["transforms"]["suggested"]
    assert suggested["predictors"][-1].startswith("log(x + ")


def test_the_users_own_transforms_are_left_alone():
    assert (
        results(curved(SKEWED, np.reciprocal), ["a", "b", "g", "sqrt(x)"], "y / 2")["transforms"]["suggested"] is None
    )


def test_an_awkward_name_is_quoted_in_the_yaml():
    table = curved(SKEWED, np.log).rename(columns={"x": "Cost, net ($)"})
    pasted = yaml.safe_load(finding(results(table), "transform")["yaml"])
    assert results(table, **pasted)["model"]["predictors"][-1] == "log(`Cost, net ($)`)"


def test_the_hills_get_the_near_equal_cube_too():
    assert "Nearly as good: climb^3." in words(analyse(example("hills"), ["dist", "climb"], "time"))


def test_sound_data_rarely_needs_review():
    verdicts = [results(linear(rows, seed, noise=3))["verdict"] for rows in (30, 100, 1000) for seed in range(100, 130)]
    assert verdicts.count("sound") >= 0.95 * len(verdicts)


def test_a_near_dependency_is_put_in_words():
    found = results(example("webster"))
    assert found["remedies"]["dependency"]["combination"] == "x1 + x2 + x3 + x4"
    assert "stays between 10.00 and 11.00" in finding(found, "collinearity")["message"]


def test_kept_terms_are_never_dropped():
    found = results(example("bodyfat"), response="bodyfat", keep=["triceps"])
    assert found["collinearity"]["dropped"] == ["thigh"]
    assert by(found["selection"]["terms"], "term")["triceps"]["frequency"] == 1


@pytest.mark.parametrize("most_exact", [14, 0], ids=["exact", "stepwise"])
def test_selection_finds_the_lowest_bic_that_keeps_the_hierarchy(most_exact, monkeypatch):
    monkeypatch.setattr(subsets, "MOST_EXACT_TERMS", most_exact)
    table = linear(80, 3).assign(c=RNG.normal(size=80), d=SIGNED[:80])
    table["y"] += 2 * table.c * table.d
    dummies = pd.get_dummies(table.g, drop_first=True, dtype=float)
    columns = {
        "a": table.a,
        "a^2": table.a**2,
        "g": dummies,
        "b": table.b,
        "c": table.c,
        "d": table.d,
        "c:d": table.c * table.d,
    }

    def bic(terms):
        x = np.column_stack([np.ones(80), *(columns[term] for term in terms)])
        return 80 * np.log(np.linalg.lstsq(x, table.y)[1][0]) + np.log(80) * x.shape[1]

    every = (set(terms) for size in range(8) for terms in itertools.combinations(columns, size))
    allowed = (
        terms for terms in every if ("a^2" not in terms or "a" in terms) and ("c:d" not in terms or {"c", "d"} <= terms)
    )
    chosen = {row["term"] for row in results(table, list(columns))["selection"]["terms"] if row["selected"]}
    assert chosen == min(allowed, key=bic) >= {"c", "d", "c:d"}


def test_levels_that_do_not_differ_are_pointed_out():
    table = linear(seed=4, noise=0.2)
    assert results(table)["merging"]["groups"] == {"g": [["p", "r"], ["q"]]}


def test_folds_never_train_on_the_future():
    table = linear(100).assign(t=np.arange(100)[::-1])
    ordered = table.sort_values("t")
    x, y = np.column_stack([np.ones(100), ordered.a]), ordered.y.to_numpy()
    misses = [
        y[cut : cut + 10] - x[cut : cut + 10] @ np.linalg.lstsq(x[:cut], y[:cut])[0] for cut in range(50, 100, 10)
    ]
    assert results(table, ["a"], time="t")["comparison"]["models"][0]["error"] == pytest.approx(
        np.sqrt(np.mean(np.square(misses)))
    )


def test_folds_keep_clusters_whole():
    table = linear(100).assign(c=np.arange(100) % 4)
    x, y = np.column_stack([np.ones(100), table.a]), table.y.to_numpy()
    misses = [
        y[own] - x[own] @ np.linalg.lstsq(x[~own], y[~own])[0] for own in (table.c.to_numpy() == c for c in range(4))
    ]
    error = results(table, ["a"], errors={"cluster": "c"})["comparison"]["models"][0]["error"]
    assert error == pytest.approx(np.sqrt(np.mean(np.square(misses))))


def test_ridge_follows_its_rule_on_bodyfat():
    table = example("bodyfat")
    ridge, correlation = results(table, response="bodyfat")["ridge"], table.iloc[:, :3].corr().to_numpy()
    inverse = np.linalg.inv(correlation + ridge["lambda"] / 20 * np.eye(3))
    assert np.diag(inverse @ correlation @ inverse).max() == pytest.approx(5, rel=1e-5)
    assert ridge["lambda"] > ridge["rules"]["loo"]
