import json

import numpy as np
import pytest
from support import analyse, by, command, estimates, linear, project, results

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
    assert cli("approve", next(last.glob("groups/*")), "--name", "Ada", "--reason", "Renamed")[0] == 2
    assert cli("approve", last, "--name", "Ada", "--reason", "Renamed")[0] == 0
    assert run("East", "WEST")[0] == 0
