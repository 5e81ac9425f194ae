import csv
import json
import subprocess

import numpy as np
import pypdf
import pytest
from support import analyse, by, command, estimates, linear, project, results

from regreport.run.groups_section import differences_in_words
from regreport.run.overview import Difference

NAMES = ["north", "North", "../../up", "tiny", None]
SITES = {"site": {"type": "category"}}


def grouped():
    table = linear(400).assign(site=np.repeat(np.array(NAMES, object), [130, 130, 130, 2, 8]))
    return table.assign(y=table.y + table.a * (table.site == "North"))


def test_each_group_is_the_analysis_of_its_own_rows():
    table = grouped()
    result = analyse(table, by="site", columns=SITES)
    found = result.to_dict()
    assert estimates(result.groups["North"].to_dict()) == pytest.approx(
        estimates(results(table[table.site == "North"], ["a", "b", "g"]))
    )
    assert "Too few rows" in by(found["groups"])["tiny"]["refusal"]
    assert (found["verdict"], found["data"]["rows_without_group"]) == ("review", 8)
    assert [row["name"] for row in found["differences"] if row["p"] < 0.001] == ["a"]


def test_group_folders_stay_inside_and_verify(tmp_path, cli):
    assert command("run", "model.yaml", cwd=project(tmp_path, grouped(), f"by: site\ncolumns: {SITES}")).returncode == 0
    (run,) = (tmp_path / "reports/model").glob("2*")
    folders = sorted(path.parent for path in tmp_path.rglob("report.html") if path.parent != run)
    assert [folder.parent for folder in folders] == [run / "groups"] * 3
    assert len({folder.name.lower() for folder in folders}) == 3
    assert [cli("verify", folder)[0] for folder in (run, folders[0])] == [0, 0]

    cli(
        "run",
        project(tmp_path, grouped().assign(y=lambda table: table.y + 0.01), f"by: site\ncolumns: {SITES}")
        / "model.yaml",
    )
    later = max((tmp_path / "reports/model").glob("2*"))
    changes = json.loads((later / "groups" / folders[0].name / "results.json").read_text("utf-8"))["changes"]
    assert changes["frozen"]["bias"] == pytest.approx(0.01)
    assert "== North ==" in cli("diff", run, later)[1]


def test_a_group_that_cannot_be_fitted_breaks_the_gates():
    assert results(grouped(), by="site", columns=SITES, gates={"min_rows": 10})["verdict"] == "failed"


def test_rows_with_no_group_count_as_dropped():
    table = grouped().query("site != 'tiny'")
    verdicts = [
        results(table, by="site", columns=SITES, gates={"max_dropped": limit})["verdict"] for limit in (0.02, 0.021)
    ]
    assert verdicts == ["failed", "sound"]  # 8 of 398


def test_exactly_the_limit_of_rows_may_have_no_group():
    table = linear(100).assign(site=[None] * 5 + ["north"] * 95)
    assert results(table, by="site", columns=SITES, gates={"max_dropped": 0.05})["verdict"] != "failed"


def test_a_group_that_is_gone_fails_its_run_and_the_retry(tmp_path, cli):
    def run(*sites):
        table = linear().assign(site=np.resize(sites, 200))
        return cli("run", project(tmp_path, table, "by: site\ngates: {min_rows: 10}") / "model.yaml")

    (first, _), (second, said), (retry, _) = run("East", "West"), run("East", "WEST"), run("East", "WEST")
    assert (first, second, retry) == (0, 3, 3)
    assert "Gone since the last run: West. New since the last run: WEST." in said
    last = max((tmp_path / "reports/model").glob("2*"))
    assert cli("verify", last)[0] == 0
    assert cli("approve", next(last.glob("groups/*")), "--name", "Validator", "--reason", "Renamed")[0] == 2
    assert cli("approve", last, "--name", "Validator", "--reason", "Renamed")[0] == 0
    assert run("East", "WEST")[0] == 0


@pytest.mark.parametrize(("ungrouped", "verdict"), [(50, "sound"), (51, "review")])
def test_over_a_third_of_rows_with_no_group_needs_review(ungrouped, verdict):
    table = linear(150).assign(site=[None] * ungrouped + ["north"] * (150 - ungrouped))
    found = results(table, ["a", "b", "g"], by="site", columns=SITES)
    assert (found["verdict"], "34% of the rows" in found["reason"]) == (verdict, verdict == "review")


def test_the_overview_names_every_group_that_is_gone(tmp_path, cli):
    for sites in ("abcdefghij", "a"):
        table = linear(40).assign(site="a").reindex([*range(40), *range(len(sites) - 1)])
        table["site"] = ["a"] * 40 + list(sites[1:])
        cli("run", project(tmp_path, table, f"by: site\ncolumns: {SITES}") / "model.yaml", "--formats", "csv")
    rows = table_in(max((tmp_path / "reports/model").glob("2*")), "groups")
    assert [row["Group"] for row in rows if row["Reason"] == "Gone since the last run."] == list("bcdefghij")


def table_in(run, key):
    with (run / f"tables/{key}.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    """Three groups, of which the last has too few rows for its gate."""
    table = linear(200).assign(site=np.repeat(["east", "north", "west"], [80, 80, 40]))
    config = {
        "focus": ["a"],
        "gates": {"min_rows": 50, "require": ["rows > 60"]},
        "document": {"signoff": ["Reviewer"], "sections": ["decisions"]},
    }
    result = analyse(table, ["a", "b", "g"], by="site", **config)
    return result, result.write(tmp_path_factory.mktemp("pack"), ["pdf", "csv"])


def test_the_csv_has_each_groups_effects_criteria_and_reason(pack):
    result, folder = pack
    west, line = result.groups["west"].to_dict(), table_in(folder, "groups")[-1]
    [effect] = west["conclusions"]
    assert (float(line["Effect of a"]), float(line["R²"])) == (effect["estimate"], west["model"]["r_squared"])
    assert line["Reason"].split("; ") == [
        "The number of rows is 40, but must be above 60",
        "the number of rows used is 40, below the limit of 50.",
    ]
    assert float(table_in(folder, "group-effects")[-1]["Upper 95%"]) == effect["upper"]
    assert table_in(folder, "group-criteria")[-1] == {
        "Group": "west",
        "1. rows > 60": "40",
        "Result 1": "fail",
        "2. min_rows: 50": "40",
        "Result 2": "fail",
    }


def test_one_pdf_holds_the_answer_the_sign_off_and_each_groups_first_page(pack, needs):
    result, folder = pack
    pages = [" ".join(page.extract_text().split()) for page in pypdf.PdfReader(folder / "report.pdf").pages]
    assert "2 of 3 groups pass. A declared limit is broken for west." in pages[0]
    assert "Figure 1 The effect of a in each group" in pages[0]
    assert "Reviewer Name Signature Date" in " ".join(pages[:-3])
    for page, group in zip(pages[-3:], result.groups.values(), strict=True):
        assert f"Run {group._run.inputs.run_id}" in page
        assert group._run.report.summary.reason in page
    command = [needs("verapdf"), "--format", "text", "--flavour", "3a", folder / "report.pdf"]
    assert subprocess.run(command, capture_output=True, text=True).stdout.startswith("PASS")


@pytest.mark.parametrize(("p", "differs"), [(0.03, True), (0.06, False)])
def test_cochrans_q_is_worded_as_its_p_has_it(p, differs):
    rows = [Difference("lone", 1, 1, 1, 1, 0, np.nan), Difference("a", 3, 0, 1, 2, -2 * np.log(p), p)]
    said = differences_in_words(rows, 0.95)
    assert said.startswith("The groups differ in the coefficient of a") == differs
    assert f"on 2 df, p = {p}" in " ".join(said.split())


def test_a_row_to_predict_is_never_lost_for_want_of_a_group():
    table = linear(300)
    rows = [{"id": "any", "a": 1, "b": 5}, {"id": "own", "a": 1, "b": 5, "g": "p"}]
    whole = analyse(table, ["a", "b"], by="g", predict=rows)
    predicted = {name: [own["id"] for own in group.to_dict()["predictions"]] for name, group in whole.groups.items()}
    assert predicted == {name: ["any", "own"] if name == "p" else ["any"] for name in set(table.g)}
    misspelt = analyse(table, ["a", "b"], by="g", predict=[*rows, {"a": 1, "b": 5, "g": "pp"}])
    assert (whole.verdict, misspelt.verdict) == ("sound", "review")
    assert "the data has no group pp." in misspelt.to_dict()["reason"]


@pytest.mark.parametrize("key", ["predict: new.csv", "solve: {for: a, rows: new.csv}"])
@pytest.mark.parametrize("sites", [["y", "", "x", "", "y"], ["x", "z", "y"], ["z"]], ids=["blank", "unknown", "none"])
def test_a_run_verifies_whatever_groups_its_file_of_rows_names(key, sites, tmp_path, cli):
    project(tmp_path, linear(200).assign(site=["x", "y"] * 100), f"by: site\n{key}")
    rows = [f"{site},{3 + at % 2},5,p,12" for at, site in enumerate(sites)]
    (tmp_path / "new.csv").write_text("\n".join(["site,a,b,g,y", *rows]))
    cli("run", tmp_path / "model.yaml")
    (tmp_path / "new.csv").unlink()
    (run,) = (tmp_path / "reports/model").glob("2*")
    assert json.loads((run / "results.json").read_text("utf-8"))["unknown_groups"] == ["z"] * ("z" in sites)
    assert [cli("verify", folder)[0] for folder in (run, *run.glob("groups/*"))] == [0, 0, 0]
