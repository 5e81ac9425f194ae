import re
import shutil
import sqlite3
from contextlib import closing

import pytest
from audit.folder_edits import forge
from support import command, linear, project


@pytest.fixture(scope="module")
def delivered(tmp_path_factory):
    folder = project(tmp_path_factory.mktemp("delivered"), more="predict: new.csv")
    linear(3).to_csv(folder / "new.csv", index=False)
    assert command("run", "model.yaml", "--out", "run", cwd=folder).returncode == 0
    (folder / "new.csv").unlink()
    return folder


@pytest.fixture
def folder(delivered, tmp_path):
    return shutil.copytree(delivered, tmp_path / "moved")


def change_a_digit(path, pattern):
    """The last digit that the pattern matches."""
    text = path.read_text("utf-8")
    end = re.search(pattern, text).end()
    path.write_text(f"{text[: end - 1]}{(int(text[end - 1]) + 1) % 10}{text[end:]}", "utf-8")


def test_a_moved_run_verifies(folder):
    done = command("verify", folder / "run", cwd="/")
    assert done.returncode == 0, done.stdout
    assert "agrees exactly" in done.stdout
    assert "drawn again" in done.stdout


@pytest.mark.parametrize(
    ("name", "pattern", "forged", "named"),
    [
        ("data.csv", r"\n\d\.\d{9}", False, "Other data"),
        ("run/results.json", r'"estimate": \d+\.\d{11}', False, "results.json was edited"),
        ("run/results.json", r'"estimate": \d+\.\d{11}', True, "model.coefficients[(Intercept)].estimate"),
        ("run/report.html", r"CI \d\.\d", False, "report.html was edited"),
        ("run/report.html", r"CI \d\.\d", True, "not what these inputs give"),
    ],
)
def test_one_changed_digit_is_caught(folder, cli, name, pattern, forged, named):
    change_a_digit(folder / name, pattern)
    if forged:
        forge(folder / "run", name.removeprefix("run/"), (folder / name).read_bytes())
    code, said = cli("verify", folder / "run")
    assert (code, named in said) == (3, True)


def test_without_the_data_it_says_what_it_could_not_check(folder, cli):
    elsewhere = (folder / "data.csv").rename(folder / "renamed.csv")
    code, said = cli("verify", folder / "run")
    assert code == 4
    assert "no number was recomputed" in said
    assert "agrees exactly" in cli("verify", folder / "run", "--data", elsewhere)[1]


def test_other_software_is_named_and_leaves_the_run_unconfirmed(folder, cli, monkeypatch):
    from regreport.audit import verify

    installed = verify.software()
    monkeypatch.setattr(verify, "software", lambda: installed | {"numpy": "99"})
    code, said = cli("verify", folder / "run")
    assert (code, "Other software: numpy" in said) == (4, True)


def test_an_edited_config_or_a_missing_file_is_caught(folder, cli):
    path = folder / "run/manifest.json"
    path.write_text(path.read_text("utf-8").replace("[a, b, g]", "[a, b]"), "utf-8")
    (folder / "run/report.html").unlink()
    code, said = cli("verify", folder / "run")
    assert code == 3
    assert all(text in said for text in ("report.html is missing", "do not give the run id"))


def test_a_folder_that_is_no_run_is_refused(tmp_path, cli):
    assert cli("verify", tmp_path)[0] == cli("diff", tmp_path, tmp_path)[0] == 2


def test_a_query_is_run_again_only_when_asked(tmp_path, cli, monkeypatch):
    with closing(sqlite3.connect(tmp_path / "sales.db")) as database:
        linear().to_sql("sales", database, index=False)
    config = "data: {url_env: SALES, sql: select * from sales}\nresponse: y\npredictors: all\n"
    (tmp_path / "sales.yaml").write_text(config)
    monkeypatch.setenv("SALES", f"sqlite:///{tmp_path / 'sales.db'}")
    assert cli("run", tmp_path / "sales.yaml", "--out", tmp_path / "run", "--formats", "html")[0] == 0
    code, said = cli("verify", tmp_path / "run", "--query")
    assert (code, "agrees exactly" in said) == (0, True)
    with closing(sqlite3.connect(tmp_path / "sales.db")) as database, database:
        database.execute("update sales set y = y + 1 where rowid = 3")
    code, said = cli("verify", tmp_path / "run")
    assert (code, "add --query" in said) == (4, True)
    code, said = cli("verify", tmp_path / "run", "--query")
    assert (code, "Other data" in said) == (3, True)
    monkeypatch.delenv("SALES")
    assert cli("verify", tmp_path / "run", "--query")[0] == 2
