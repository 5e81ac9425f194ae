"""`solve`, against R and exact arithmetic."""

import json
from pathlib import Path

import pandas as pd
import pytest
from support import ROOT, analyse, by, example, finding, results

import regreport

R = json.loads(Path(__file__).with_name("from_r.json").read_text("utf-8"))
# The residuals are ±1 about y = 10 + 2x, so σ² = 8/6, and Sxx = 1000.
LINE = pd.DataFrame({"x": [10, 10, 20, 20, 30, 30, 40, 40], "y": [29, 31, 49, 51, 69, 71, 89, 91]})
SIGMA, T_6 = (8 / 6) ** 0.5, 2.446911851144969


def solve(table, rows, predictors=("x",), response="y", unknown="x", **config):
    return results(table, list(predictors), response, solve={"for": unknown, "rows": rows}, **config)


def agrees(found, expected):
    return {key: found[key] for key in expected} == pytest.approx(expected, rel=1e-7)


def test_a_straight_line_with_replicates():
    found = solve(LINE, [{"id": "a", "y": 79}, {"id": "a", "y": 81}, {"id": "a"}])
    error = SIGMA / 2 * (1 / 2 + 1 / 8 + 10**2 / 1000) ** 0.5
    (own,) = found["solved"]
    assert agrees(own, {"estimate": 35, "std_error": error, "lower": 35 - T_6 * error, "upper": 35 + T_6 * error})
    assert (own["replicates"], own["flags"]) == (2, [])
    assert agrees(found["limits"], {"detection": 3.3 * SIGMA / 2, "quantitation": 10 * SIGMA / 2})
    assert [own["error"] for own in found["standards"][:3]] == pytest.approx([-0.05, 0.05, -0.025])
    assert finding(found, "back_calculation") is None


def test_the_example_is_a_spline_under_a_root():
    result = regreport.analyze(ROOT / "configs/calibration.yaml")
    found = result.to_dict()
    assert all(agrees(by(found["solved"], "id")[name], own) for name, own in R["spline"].items())
    assert [own["calculated"] for own in found["standards"]] == pytest.approx(R["back"], rel=1e-9)
    assert [row[0] for row in result._run.report.summary.tables[0].rows] == ["A", "B", "C"]


def test_a_weighted_parabola():
    rows = [{"id": "s", "density": own} for own in (0.40, 0.42, 0.41)]
    found = solve(
        example("calibration"), rows, ["conc", "conc^2"], "density", "conc", weights="1/conc", where="conc < 4"
    )
    assert agrees(found["solved"][0], R["weighted"])
    assert found["limits"]["quantitation"] == pytest.approx(10 * R["weighted_spread"], rel=1e-7)


def test_a_falling_curve_through_a_derived_column_beside_a_category():
    rows = [{"mpg": 20, "cyl": 6}, {"id": "odd", "mpg": 20, "cyl": 5}]
    found = solve(example("mtcars"), rows, ["size", "category(cyl)"], "mpg", "wt", derive={"size": "log(wt)"})
    assert agrees(found["solved"][0], R["falling"])
    assert (found["solved"][1]["estimate"], found["solved"][1]["flags"]) == (None, ["no curve"])
    assert "odd" in finding(found, "unsolved")["message"]


def test_results_outside_the_standards_and_the_limits_are_flagged():
    found = solve(LINE, [{"y": y} for y in (8, 18, 30, 90, 200)])
    assert [own["estimate"] for own in found["solved"]] == pytest.approx([-1, 4, 10, 40, 95])
    assert [own["flags"] for own in found["solved"]] == [
        ["below the standards", "below detection"],
        ["below the standards", "below quantitation"],
        [],
        [],
        ["above the standards"],
    ]
    assert finding(found, "extrapolation")["subject"] == "solve"


def test_a_curve_is_followed_only_as_far_as_its_turn():
    table = LINE.assign(y=LINE.y - 10 - 2 * LINE.x + 2500 - (LINE.x - 50) ** 2)
    near, beyond = solve(table, [{"y": 2475}, {"y": 2600}], ["x", "x^2"])["solved"]
    assert near["estimate"] == pytest.approx(45)
    assert (beyond["estimate"], beyond["flags"]) == (None, ["off the curve"])


def test_nothing_is_read_from_a_curve_that_turns_among_the_standards():
    found = solve(LINE.assign(y=LINE.y + (LINE.x - 25) ** 2), [{"y": 150}], ["x", "x^2"])
    assert (found["solved"][0]["estimate"], found["limits"]["detection"]) == (None, None)
    assert finding(found, "not_monotone")["severity"] == "serious"


def test_a_slope_that_could_be_zero_gives_no_interval():
    (own,) = solve(LINE.assign(y=[0, 20, 1, 21, 2, 22, 3, 23]), [{"y": 12}])["solved"]
    assert (own["estimate"], own["lower"], own["flags"][0]) == (pytest.approx(30), None, "no interval")


def test_a_standard_far_off_is_a_finding_and_a_blank_is_not_judged():
    table = pd.DataFrame({"x": [0, 0, 1, 1, 20, 20, 40, 40], "y": [9, 11, 11, 13, 49, 51, 89, 91]})
    found = solve(table, [])
    assert [own["error"] for own in found["standards"][:4]] == [None, None, pytest.approx(-0.5), pytest.approx(0.5)]
    assert sorted(finding(found, "back_calculation")["rows"]) == ["3", "4"]


def test_each_group_solves_its_own_readings():
    table = pd.concat([LINE.assign(plate="p"), LINE.assign(plate="q", y=LINE.y + 20)])
    rows = [{"id": "s", "plate": plate, "y": 70} for plate in "pq"]
    groups = analyse(table, ["x"], by="plate", solve={"for": "x", "rows": rows}).groups
    solved = [own["estimate"] for group in groups.values() for own in group.to_dict()["solved"]]
    assert solved == pytest.approx([30, 20])


def test_a_reading_with_no_group_is_solved_in_each_and_one_of_an_unknown_group_is_reported():
    table = pd.concat([LINE.assign(plate="p"), LINE.assign(plate="q", y=LINE.y + 20)])
    rows = [{"id": "s", "y": 70}, {"id": "t", "plate": "pp", "y": 70}]
    result = analyse(table, ["x"], by="plate", solve={"for": "x", "rows": rows})
    solved = [own["estimate"] for group in result.groups.values() for own in group.to_dict()["solved"]]
    assert solved == pytest.approx([30, 20])
    assert result.to_dict()["unknown_groups"] == ["pp"]


def test_a_file_of_readings_is_hashed_and_its_folder_is_not_shown(tmp_path, cli):
    LINE.to_csv(tmp_path / "data.csv", index=False)
    (tmp_path / "private").mkdir()
    config = "data: data.csv\nresponse: y\npredictors: [x]\nsolve: {for: x, rows: private/new.csv}\n"
    (tmp_path / "line.yaml").write_text(config)
    ids = set()
    for reading, x in ((50, 20), (60, 25)):
        (tmp_path / "private/new.csv").write_text(f"id,y\n007,{reading}\n")
        assert cli("run", tmp_path / "line.yaml", "--out", tmp_path / "out", "--formats", "html")[0] == 0
        (own,) = json.loads((tmp_path / "out/results.json").read_text("utf-8"))["solved"]
        assert (own["id"], own["estimate"]) == ("007", pytest.approx(x))
        ids.add(json.loads((tmp_path / "out/manifest.json").read_text("utf-8"))["run_id"])
    assert len(ids) == 2
    assert "private/" not in (tmp_path / "out/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"unknown": "y"}, "no predictor is made from 'y'"),
        ({"predictors": ["category(x)"]}, "does not take 'x' as a number"),
        ({"response": "y / x"}, "the response is made from 'x' too"),
        ({"rows": [{"id": "a"}]}, "the rows have no 'y'"),
        ({"rows": [{"y": "high"}]}, "'y' must be a number, not 'high'"),
        ({"rows": [{"yy": 1}]}, "no column 'yy'"),
        ({"rows": "absent.csv"}, "solve.rows: there is no file absent.csv"),
        ({"weights": "w"}, "the rows have no 'w'"),
        ({"predictors": ["x", "lag(w)"], "time": "w"}, "lags"),
        ({"predictors": ["x", "w"], "rows": [{"id": "a", "y": 1, "w": w} for w in (1, 2)]}, "they differ in 'w'"),
        ({"predictors": ["u", "x"], "derive": {"u": "x^2"}, "unknown": "u"}, "both rest on 'x'"),
    ],
)
def test_refusals(settings, said):
    with pytest.raises(regreport.Refusal, match=said):
        solve(LINE.assign(w=range(1, 9)), **{"rows": [{"y": 50}], **settings})


def test_replicates_that_disagree_are_flagged():
    standards = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6], "y": [10.1, 19.8, 30.1, 40.2, 49.9, 60.0]})
    rows = [{"id": name, "y": y} for name, y in (("A", 30), ("A", 45), ("B", 30), ("B", 30.2))]
    found = results(standards, ["x"], solve={"for": "x", "rows": rows})
    assert ["readings disagree" in own["flags"] for own in found["solved"]] == [True, False]
    assert finding(found, "replicates")["severity"] == "serious"
