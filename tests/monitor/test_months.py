"""Scheduled runs."""

import json

import numpy as np
import pandas as pd
import pytest
from support import command, finding, linear, project

GATES = "gates: {max_drift: 0.5, max_coefficient_shift: 5, min_coverage: 0.8}"


def month_of(number):
    """From month 5, b comes in another unit. From month 9, a's slope is 2.6 and not 2."""
    table = linear(150, seed=number)
    return table.assign(y=table.y + 0.6 * table.a * (number >= 9), b=table.b * (2.54 if number >= 5 else 1))


def test_twelve_months(tmp_path, cli, monkeypatch):
    codes, found = {}, {}
    for number in range(1, 13):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(int(pd.Timestamp(2025, number, 1, tz="UTC").timestamp())))
        codes[number] = cli("run", project(tmp_path, month_of(number), GATES) / "model.yaml")[0]
        folder = tmp_path / f"reports/model/2025{number:02}01T000000Z"
        found[number] = json.loads((folder / "results.json").read_text("utf-8"))
        if codes[number]:
            cli("approve", folder, "--name", "Validator", "--reason", "The change is real")
    assert {number for number, code in codes.items() if code} == {5, 9}
    assert {number for number in found if any(each["section"] == "changes" for each in found[number]["findings"])} == {
        5,
        9,
    }
    assert (found[5]["findings"][0]["code"], found[5]["findings"][0]["subject"]) == ("unit_change", "b")
    assert found[5]["model"]["r_squared"] == pytest.approx(found[4]["model"]["r_squared"], abs=0.03)
    assert finding(found[9], "coefficient_shift")["subject"] == "a"

    today, beta = month_of(5), [row["estimate"] for row in found[4]["model"]["coefficients"]]
    misses = today.y - np.column_stack([np.ones(150), today.a, today.b, today.g == "q", today.g == "r"]) @ beta
    frozen = found[5]["changes"]["frozen"]
    assert (frozen["rmse"], frozen["bias"]) == pytest.approx((np.sqrt((misses**2).mean()), misses.mean()))

    index = (tmp_path / "reports/model/index.html").read_text("utf-8")
    assert index.count("T000000Z/report.html") == 12
    assert "Leave-one-out error" in index
    (tmp_path / "data.csv").unlink()
    said = command("diff", "reports/model/20250401T000000Z", "reports/model/20250501T000000Z", cwd=tmp_path).stdout
    assert all(text in said for text in ("the data changed", "as if its unit had changed", "coverage"))


def test_a_retry_does_not_pass_the_gate_that_the_first_try_broke(tmp_path, cli):
    config = tmp_path / "model.yaml"
    codes = [cli("run", project(tmp_path, month_of(number), GATES) / config)[0] for number in (4, 5, 5)]
    assert codes == [0, 3, 3]
    assert cli("run", project(tmp_path, month_of(5), f"{GATES}\ntitle: Edited") / config)[0] == 3


def test_new_levels_and_config_changes_are_named(tmp_path, cli):
    cli("run", project(tmp_path) / "model.yaml", "--out", tmp_path / "first")
    table = linear(seed=1).replace({"g": {"r": "s"}})
    cli(
        "run", project(tmp_path, table, "baseline: first\nconfidence: 0.9") / "model.yaml", "--out", tmp_path / "second"
    )
    found = json.loads((tmp_path / "second/results.json").read_text("utf-8"))
    assert found["changes"]["config_changed"] == ["confidence", "baseline"]
    assert finding(found, "new_level")["message"].endswith("seen: s.")
    assert found["changes"]["frozen"]["extrapolated"] >= (table.g == "s").mean()


def test_a_changed_unit_is_named_however_many_columns_drifted_more(tmp_path, cli):
    def month(seed, shift, unit):
        rng = np.random.default_rng(seed)
        table = pd.DataFrame(rng.normal(size=(400, 4)) + shift, columns=list("abcd"))
        size = rng.lognormal(0, 0.5, 400)
        table.assign(size=size * unit, y=5 * size + rng.normal(size=400)).to_csv(tmp_path / "data.csv", index=False)
        return cli("run", tmp_path / "model.yaml", "--formats", "html")[0]

    (tmp_path / "model.yaml").write_text(
        "data: data.csv\nresponse: y\npredictors: all\ngates: {fail_on: [unit_change]}"
    )
    assert [month(1, shift=0, unit=1), month(2, shift=5, unit=2)] == [0, 3]
