"""Rows to predict that continue the series."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import analyse, estimates, example, results

from regreport import Refusal

TABLE = example("stress").assign(quarter=pd.date_range("2000", periods=100, freq="QS"))[60:]
PATHS = example("stress-scenarios")  # these are dated at the quarters' ends
SEVERE = PATHS[PATHS.scenario == "severe"]


@pytest.fixture
def predict(tmp_path):
    def settings(rows=PATHS):
        rows.to_csv(tmp_path / "paths.csv", index=False)
        return {"time": "quarter", "predict": {"path": str(tmp_path / "paths.csv"), "by": "scenario"}}

    return settings


def rolled(beta, last):
    path = []
    for growth in SEVERE.growth:
        path.append(last := beta[0] + beta[1] * last + beta[2] * growth)
    return np.array(path)


def severe(found, key="fit"):
    return np.array([row[key] for row in found["predictions"] if row["labels"]["scenario"] == "severe"])


def test_a_lagged_response_rolls_on_from_the_last_row_even_if_it_is_held_out(predict):
    config = predict(PATHS[::-1]) | {"holdout": "quarter >= 2024-01-01", "columns": {"loss": {"unit": "%"}}}
    result = analyse(TABLE, ["lag(loss)", "growth"], "loss", **config)
    found, last = result.to_dict(), TABLE.loss.iloc[-1]
    beta, model = np.array(list(estimates(found).values())), found["model"]
    assert severe(found)[::-1] == pytest.approx(rolled(beta, last))
    slopes = np.array([rolled(beta + 1e-20j * unit, last).imag * 1e20 for unit in np.eye(3)])
    x = np.column_stack([np.ones(35), TABLE.loss[:35], TABLE.growth[1:36]])
    variance = np.diag(slopes.T @ np.linalg.solve(x.T @ x, slopes)) + np.cumsum(beta[1] ** (2 * np.arange(8)))
    reach = stats.t.ppf(0.975, 32) * model["sigma"] * np.sqrt(variance)
    assert (severe(found, "upper") - severe(found))[::-1] == pytest.approx(reach, rel=1e-4)
    peaks = {row[0]: row[3].value for row in result._run.report.summary.tables[0].rows}
    assert peaks["severe"] == severe(found).max()
    farthest, said, *_ = result._run.report.summary.effects
    assert f"severe takes loss highest: to {severe(found).max():.2f}%" in farthest
    assert "percentage points" in said
    assert "uses the actual loss of earlier periods" in said


LOGIT = "log(loss / (100 - loss))"
LOGITS = np.log(TABLE.loss / (100 - TABLE.loss))


@pytest.mark.parametrize(
    ("response", "derive", "modelled", "back"),
    [
        ("log(loss)", {}, np.log(TABLE.loss), np.exp),
        ("diff(loss)", {}, TABLE.loss.diff(), np.array),
        (LOGIT, {}, LOGITS, np.array),
        ("diff(odds)", {"odds": LOGIT}, LOGITS.diff(), np.array),
    ],
    ids=["log", "change", "logit", "change of a derived logit"],
)
def test_any_form_of_the_response_rolls_on(response, derive, modelled, back, predict):
    found = results(TABLE, [f"lag({response})", "growth"], response, derive=derive, **predict())
    assert severe(found) == pytest.approx(back(rolled(list(estimates(found).values()), modelled.iloc[-1])))


def test_changes_add_up_to_the_level_that_a_lag_needs(predict):
    found = results(TABLE, ["lag(loss)", "growth"], "diff(loss)", **predict())
    start, beta = TABLE.loss.iloc[-1], np.array(list(estimates(found).values()))
    assert start + np.cumsum(severe(found)) == pytest.approx(rolled(beta + np.eye(3)[1], start))


def test_each_group_predicts_its_own_rows(predict):
    books = pd.concat([TABLE[-12:].assign(book="a"), TABLE[:12].assign(book="b", quarter=TABLE.quarter[-12:].values)])
    config = predict(SEVERE.assign(book="b"))
    groups = analyse(books, ["lag(loss)", "growth"], "loss", by="book", **config).groups
    assert groups["a"].to_dict()["predictions"] == []
    found = groups["b"].to_dict()
    assert severe(found) == pytest.approx(rolled(list(estimates(found).values()), TABLE.loss.iloc[11]))


@pytest.mark.parametrize(
    ("rows", "refusal"),
    [
        (SEVERE[1:], "no row for the period before"),
        (PATHS.assign(scenario="all"), "one row for each period"),
        (PATHS.drop(columns="quarter"), "give each row its quarter"),
        (PATHS.drop(columns="scenario"), "the rows have no 'scenario'"),
    ],
)
def test_rows_that_cannot_continue_the_series_are_refused(rows, refusal, predict):
    with pytest.raises(Refusal, match=refusal):
        analyse(TABLE, ["lag(loss)", "growth"], "loss", **predict(rows))
