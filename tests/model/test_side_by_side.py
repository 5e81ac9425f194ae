"""The user's models, side by side."""

import numpy as np
import pytest
from challenges.tables import least_squares
from support import analyse, by, linear, results

from regreport import Refusal


def table_of(result, key):
    blocks = (block for section in result._run.report.sections for block in section.blocks)
    return next(block for block in blocks if getattr(block, "key", None) == key)


@pytest.mark.parametrize("own", [{"weights": "1/a"}, {"errors": "hc3"}, {"errors": {"cluster": "firm"}}], ids=str)
def test_a_model_has_the_coefficients_that_it_would_have_if_declared(own):
    table = linear().assign(firm=[f"f{row // 5}" for row in range(200)])
    (model,) = results(table, ["a", "b"], models={"mine": own})["models"]
    assert model["coefficients"] == results(table, ["a", "b"], **own)["model"]["coefficients"]


def test_differently_weighted_models_are_scored_with_the_declared_weights():
    table = linear(30)
    weights = 1 / table.a
    left_out = []
    for row in range(30):
        rest = table.drop(row)
        beta = least_squares(rest.y, rest.a, weights=weights.drop(row))
        left_out.append(table.y[row] - beta[0] - beta[1] * table.a[row])
    (model,) = results(table, ["a"], models={"mine": {"weights": "1/a"}})["models"]
    assert model["loo_rmse"] == pytest.approx(np.sqrt(np.mean(np.square(left_out))))


def test_weights_that_would_drop_rows_from_one_model_are_refused():
    with pytest.raises(Refusal, match="not a positive number"):
        results(linear(), ["a"], models={"mine": {"weights": "a - 5"}})


def test_the_focus_moves_in_per_cent_under_a_log_response():
    table = linear().assign(q=lambda own: (own.g == "q") * 1)
    result = analyse(table, ["q", "a"], "log(y)", focus=["q"], models={"alone": {"predictors": ["q"]}})
    rows = table_of(result, "focus-by-model").rows
    slopes = [least_squares(np.log(table.y), *columns)[1] for columns in ([table.q], [table.q, table.a])]
    assert [(name, controls, cell.value) for name, controls, cell in rows] == [
        ("alone", "nothing", pytest.approx(100 * np.expm1(slopes[0]))),
        ("Declared", "a", pytest.approx(100 * np.expm1(slopes[1]))),
    ]
    assert by([{"name": row[0], "cells": row[1:]} for row in table_of(result, "side-by-side").rows])["a"]["cells"] == [
        "",
        "yes",
    ]


def test_a_focus_that_interacts_has_its_effect_in_every_level():
    table = linear()
    rows = table_of(analyse(table, ["a", "g", "a:g"], focus=["a"]), "effect-by-level-1").rows
    slopes = {level: least_squares(own.y, own.a)[1] for level, own in table.groupby("g")}
    assert {row[0]: row[2].value for row in rows} == pytest.approx(slopes)


def test_a_model_in_which_the_focus_varies_is_not_given_one_effect():
    models = {"alone": {"predictors": ["a"]}, "adjusted": {"predictors": ["a", "g"]}}
    result = analyse(linear(), ["a", "g", "a:g"], focus=["a"], models=models)
    table = table_of(result, "focus-by-model")
    assert (len(table.heads), [row[0] for row in table.rows]) == (3, ["alone", "adjusted"])
    assert [row[0] for row in result._run.report.summary.tables[0].rows] == ["p", "q", "r"]
