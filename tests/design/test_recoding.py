"""`fill` and `min_rows` give the model of a table that was recoded by hand."""

import numpy as np
import pytest
import yaml
from support import estimates, finding, linear, results

from regreport import Refusal


@pytest.fixture
def table():
    table = linear()
    table.loc[:59, "g"] = None
    table.loc[60:62, "g"] = ["r1", "r2", "r2"]
    table.loc[100:104, "b"] = np.nan
    return table


COLUMNS = {"g": {"fill": "none", "min_rows": 3}, "b": {"fill": 5}}


def test_the_fit_and_its_predictions_are_those_of_the_recoded_table(table):
    by_hand = table.assign(g=table.g.fillna("none").replace(["r1", "r2"], "other"), b=table.b.fillna(5))
    found = results(table, columns=COLUMNS, predict=[{"a": 2, "b": "", "g": "r1"}, {"a": 2, "b": 1, "g": ""}])
    wanted = results(by_hand, predict=[{"a": 2, "b": 5, "g": "other"}, {"a": 2, "b": 1, "g": "none"}])
    assert found["data"]["rows_used"] == 200
    assert estimates(found) == pytest.approx(estimates(wanted))
    assert [row["fit"] for row in found["predictions"]] == pytest.approx([row["fit"] for row in wanted["predictions"]])


def test_held_out_rows_do_not_decide_what_is_rare(table):
    table.loc[190:, "g"] = "late"
    found = results(table.assign(n=range(200)), ["a", "g"], columns=COLUMNS, holdout="n >= 190")
    assert "g[late]" not in estimates(found)
    assert found["holdout"]["rows"] == 10


def test_blanks_and_then_rare_levels_are_mended_by_their_own_offers(table):
    filled = yaml.safe_load(finding(results(table, ["a", "g"]), "missing_rows")["yaml"])
    assert filled == {"columns": {"g": {"fill": "none"}}}
    pooled = yaml.safe_load(finding(results(table, ["a", "g"], **filled), "leverage")["yaml"])
    assert pooled == {"columns": {"g": {"fill": "none", "min_rows": 10}}}
    assert finding(results(table, ["a", "g"], **pooled), "leverage") is None


def test_when_blanks_leave_no_rows_the_refusal_has_the_yaml(table):
    with pytest.raises(Refusal, match=r"(?s)missing in .*h.*fill: none"):
        results(table.assign(h=["x", "y", *[None] * 198]))


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"columns": {"b": {"fill": "none"}}}, "'b' is a number"),
        ({"columns": {"b": {"min_rows": 5}}}, "type: category"),
        ({"columns": {"g": {"min_rows": 5}}, "where": 'g != "p"'}, "pooling would change"),
        ({"derive": {"d": "a * b"}, "columns": {"d": {"fill": 0}}}, "not for a derived one"),
    ],
)
def test_what_cannot_be_recoded_is_refused(table, config, cause):
    with pytest.raises(Refusal, match=cause):
        results(table, ["a", "b", "g"], **config)


def test_the_pooled_level_is_not_the_reference(table):
    assert "g[other]" in estimates(results(table, ["a", "g"], columns={"g": {"min_rows": 3}}))


def test_two_findings_never_offer_the_same_key(table):
    offers = [yaml.safe_load(own["yaml"]) for own in results(table, ["a", "g"])["findings"] if own["yaml"]]
    assert sum("columns" in offer for offer in offers) == 1
