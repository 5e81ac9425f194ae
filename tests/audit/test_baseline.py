"""Which earlier run a new one is held to."""

import shutil
import tracemalloc

import numpy as np
import pytest
from audit.folder_edits import edit_manifest, kept_runs, read
from support import analyse, linear, project

from regreport import Refusal
from regreport.archive.baseline import Baselines
from regreport.archive.index import write_index
from regreport.config.load import load_config

SHIFT = "gates: {max_coefficient_shift: 5}"
BARE = ("--formats", "")


def steeper(seed=1):
    return linear(seed=seed).assign(y=lambda table: table.y + table.a)


@pytest.fixture
def month(run):
    return lambda table, more=SHIFT, *args: run(table, more, *BARE, *args)[0]


@pytest.fixture
def approve(cli):
    return lambda folder, reason="Prices rose": cli("approve", folder, "--name", "Head of pricing", "--reason", reason)[
        0
    ]


def test_a_change_fails_every_month_until_the_data_is_as_before(month):
    tables = [linear(), steeper(), steeper()[1:], steeper(2), linear(seed=3)]
    assert [month(table) for table in tables] == [0, 3, 3, 3, 0]


def test_an_approved_run_becomes_the_baseline_and_says_by_whom(month, approve, cli, tmp_path):
    assert [month(linear()), month(steeper())] == [0, 3]
    failed = kept_runs(tmp_path)[-1]
    assert [approve(failed, " "), approve(failed)] == [2, 0]
    code, said = cli("verify", failed)
    assert code == 0
    for text in (said, (failed.parent / "index.html").read_text("utf-8")):
        assert "Approved by Head of pricing" in text
        assert "Prices rose" in text
    assert [month(steeper()), month(steeper(2)), month(linear())] == [0, 0, 3]


def test_approving_an_older_run_goes_back_to_it_until_another_passes(month, approve, tmp_path):
    month(linear(), "")
    month(steeper(), "")
    approve(kept_runs(tmp_path)[0])
    assert [month(steeper(2)), month(linear(seed=3)), month(linear(seed=4))] == [3, 0, 0]
    *_, before, last = kept_runs(tmp_path)
    assert read(last / "results.json")["changes"]["baseline"] == read(before / "manifest.json")["run_id"]


def test_an_edited_run_cannot_be_approved_and_an_approval_cannot_be_moved(month, approve, cli, tmp_path):
    assert [month(linear()), month(steeper())] == [0, 3]
    good, failed = kept_runs(tmp_path)
    approve(good)
    shutil.copy(good / "approval.json", failed)
    assert [cli("verify", failed)[0], month(steeper(2))] == [3, 3]
    (good / "results.json").write_text("{}")
    assert approve(good) == 2


def test_a_trial_on_other_data_is_held_to_the_gates_and_sets_no_baseline(month, tmp_path):
    steeper().to_csv(tmp_path / "trial.csv", index=False)
    trial = ("--data", tmp_path / "trial.csv")
    month(linear())
    assert [month(linear(), SHIFT, *trial), month(linear(), "", *trial), month(linear(seed=2))] == [3, 0, 0]


def test_gates_that_would_never_be_assessed_are_refused(month, tmp_path):
    trial = ("--data", tmp_path / "data.csv")
    assert month(linear(), SHIFT, "--out", tmp_path / "out") == 2
    assert [month(linear(), SHIFT, *trial), month(steeper(), SHIFT, *trial)] == [0, 2]
    with pytest.raises(Refusal, match="need a baseline"):
        analyse(linear(), gates={"fail_on": ["drift"]})


def test_out_is_held_to_the_configs_baseline(month, tmp_path):
    month(linear())
    assert [month(table, SHIFT, "--out", tmp_path / "out") for table in (steeper(), steeper(), linear())] == [3, 3, 0]


@pytest.fixture
def branch(tmp_path, cli):
    """Runs a config in this folder, whose reports go to a folder that others share."""

    def run(name, table):
        (tmp_path / name).mkdir(exist_ok=True)
        config = project(tmp_path / name, table, SHIFT) / "model.yaml"
        config.write_text(config.read_text().replace("{formats", "{dir: ../reports, formats"))
        return cli("run", config, *BARE)[0]

    return run


def test_configs_of_one_name_each_keep_their_own_baseline(branch):
    months = [("north", linear()), ("south", steeper()), ("north", steeper(2)), ("south", steeper(3))]
    assert [branch(*each) for each in months] == [0, 0, 3, 0]


def test_a_config_that_moves_keeps_its_baseline(branch, tmp_path):
    branch("north", linear())
    (tmp_path / "north").rename(tmp_path / "east")
    assert branch("east", steeper()) == 3


def test_distant_configs_of_one_name_are_refused_rather_than_mixed(branch, tmp_path):
    branch("north", linear())
    edit_manifest(kept_runs(tmp_path)[0], lambda manifest: manifest.update(config_folder=None))
    assert [branch("south", steeper()), branch("north", steeper())] == [2, 3]


def test_a_copy_of_the_whole_project_keeps_the_baseline(month, cli, tmp_path, tmp_path_factory):
    month(linear())
    copy = shutil.copytree(tmp_path, tmp_path_factory.mktemp("elsewhere") / "copy")
    assert cli("run", project(copy, steeper(), SHIFT) / "model.yaml", *BARE)[0] == 3


def test_a_group_is_not_compared_with_its_own_failure(month):
    def sites(seed, slope):
        table = linear(400, seed).assign(site=np.resize(["East", "West"], 400))
        return table.assign(y=table.y + slope * table.a * (table.site == "West"))

    tables = [sites(0, 0), sites(1, 1), sites(2, 1), sites(3, 0)]
    assert [month(table, f"by: site\n{SHIFT}") for table in tables] == [0, 3, 3, 0]


@pytest.mark.parametrize(
    "damage",
    [
        lambda run: edit_manifest(run, lambda manifest: manifest.update(time="2027-81-04T13:08:14Z")),
        lambda run: edit_manifest(run, lambda manifest: manifest["inputs"]["config"].update(resolved={})),
        lambda run: (run / "manifest.json").write_bytes(b"\xff["),
        lambda run: (run / "results.json").write_text(""),
    ],
)
def test_a_damaged_run_is_listed_and_passed_over(month, tmp_path, damage):
    month(linear())
    month(steeper(), "")
    damaged = kept_runs(tmp_path)[-1]
    damage(damaged)
    assert month(linear(seed=2)) == 0
    assert f"unreadable: {damaged.name}" in (damaged.parent / "index.html").read_text("utf-8")


def test_memory_does_not_grow_with_the_earlier_runs(month, tmp_path):
    def peak():
        tracemalloc.start()
        write_index(last.parent, lambda report: b'<meta name="generator" content="regreport">')
        Baselines(load_config(tmp_path / "model.yaml"), is_kept=True, is_trial=False)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    for seed in (0, 1):
        month(linear(300, seed).assign(g=[f"level {row % 60}" for row in range(300)]))
    last = kept_runs(tmp_path)[-1]
    few = peak()
    for day in range(1, 29):
        shutil.copytree(last, last.with_name(f"202002{day:02}T000000Z"))
    assert peak() - few < 28 * (last / "manifest.json").stat().st_size / 10
