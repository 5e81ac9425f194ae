import os
import shutil
import socket
import sqlite3
import subprocess
import tempfile
import traceback
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from regreport.config.schema import DataSettings
from regreport.data.sources import open_source
from regreport.errors import Refusal, RegreportError

PASSWORD = "s3cret/w@rd"
ESCAPED = "s3cret%2Fw%40rd"


@pytest.fixture
def sqlite(tmp_path):
    path = tmp_path / "a #1?.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("create table t (x, g); insert into t values (1, 'a:b'), ('2.5', '5%'), (null, 'NA');")
    return path


def test_sqlite_by_path_and_by_url(read, sqlite, monkeypatch):
    query = "-- all rows\nselect * from t where g like '%' or g = ':g'"
    expected = {"x": [1, 2.5, None], "g": ["a:b", "5%", "NA"]}
    assert read(path=sqlite.name, sql=query).values == expected
    monkeypatch.setenv("DB", f"sqlite:///{shutil.copy(sqlite, sqlite.with_name('b.db'))}")
    assert read(path=None, url_env="DB", sql=query).values == expected


def test_the_hash_is_of_the_query_and_its_rows(read, sqlite):
    def digest(query="select * from t"):
        return read(path=sqlite.name, sql=query, wanted={"x": None}).reading.sha256

    before = digest()
    assert digest() == before != digest("select x, g from t")
    with closing(sqlite3.connect(sqlite)) as connection, connection:
        connection.execute("update t set g = 'z' where x = 1")
    assert digest() != before


@pytest.mark.parametrize(
    "query", ["drop table t", "with a as (select 1) delete from t returning x", "select 1; drop table t"]
)
def test_a_query_cannot_change_sqlite(refusal, sqlite, query):
    before = sqlite.read_bytes()
    assert "data.sql" in refusal(path=sqlite.name, sql=query)
    assert sqlite.read_bytes() == before


def test_sqlite_mistakes(refusal, sqlite, tmp_path, monkeypatch):
    monkeypatch.delenv("DB", raising=False)
    assert "no such table: u" in refusal(path=sqlite.name, sql="select * from u")
    assert "no rows" in refusal(path=sqlite.name, sql="select * from t where 0")
    assert "Give a query" in refusal(path=sqlite.name)
    assert "DB is not set" in refusal(path=None, url_env="DB", sql="select 1")
    assert "no SQLite file" in refusal(path="b.db", sql="select 1")
    assert not (tmp_path / "b.db").exists()


def test_an_sqlite_file_that_is_overwritten_in_mid_read_is_refused(sqlite, spool):
    source = open_source(DataSettings(path=sqlite.name, sql="select * from t"), sqlite.parent, spool)
    sqlite.write_bytes(sqlite.read_bytes().replace(b"2.5", b"9.5") + bytes(4096))
    with pytest.raises(Refusal, match="changed while it was being read"):
        source.read({"x": None})


def test_a_locked_sqlite_file_is_no_fault_of_the_config(read, sqlite, monkeypatch):
    monkeypatch.setattr("regreport.data.sources.sql.LOCK_SECONDS", 0)
    with closing(sqlite3.connect(sqlite)) as writer:
        writer.execute("begin exclusive")
        with pytest.raises(RegreportError, match="locked") as caught:
            read(path=sqlite.name, sql="select * from t")
    assert caught.value.exit_code == 1


@pytest.fixture(scope="module")
def server(needs):
    """The port of a PostgreSQL server on loopback, with a table."""
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    programs = Path(needs(str(installed[-1]) if installed else "initdb")).parent
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL will not run as root
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "password").write_text(PASSWORD)
        for path in (folder, f"{folder}/password") if user else ():
            shutil.chown(path, user)

        def run(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "-U", "analyst", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "-N")
        run("pg_ctl", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k '' -F", "-w", "start")
        try:
            with psycopg.connect(url(port)) as connection:
                connection.execute("create table t as select i, i / 4.0 as x from generate_series(1, 2500) i")
            yield port
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


def url(port, password=ESCAPED):
    return f"postgresql://analyst:{password}@127.0.0.1:{port}/postgres"


@pytest.fixture
def query(read, server, monkeypatch):
    def query(sql, address=None):
        monkeypatch.setenv("DB", address or url(server))
        return read(path=None, url_env="DB", sql=sql)

    return query


def test_a_database_with_no_encoding_gives_text(query, server):
    with psycopg.connect(url(server), autocommit=True) as connection:
        connection.execute("create database plain encoding 'SQL_ASCII' template template0")
    assert query("select 'Köln'::text as city", url(server).removesuffix("postgres") + "plain")["city"] == ["Köln"]


def test_postgresql_is_read_in_batches(query, monkeypatch):
    monkeypatch.setattr("regreport.data.sources.raw.CHUNK_ROWS", 1000)
    result = query("select i, x::numeric(9, 3), i % 2 = 0 as even, date '1970-01-01' + i as day from t order by i")
    numbers = range(1, 2501)
    assert result.values == {
        "i": list(numbers),
        "x": [at / 4 for at in numbers],
        "even": ["FALSE", "TRUE"] * 1250,
        "day": list(numbers),
    }
    assert result.arrow["i"].num_chunks == 3
    assert "s3cret" not in repr(result.reading)


@pytest.mark.parametrize(
    "sql", ["with gone as (delete from t returning i) select * from gone", "select 1; commit; delete from t; commit"]
)
def test_a_query_cannot_change_postgresql(query, sql):
    with pytest.raises(RegreportError, match="sql failed"):
        query(sql)
    assert query("select count(*) as n from t")["n"] == [2500]


@pytest.mark.parametrize(
    ("address", "sql", "cause"),
    [
        (url("{port}"), "select * from absent", "does not exist"),
        (url("{port}"), f"select '{PASSWORD}'::int", "invalid input"),
        (url("{port}", "s3cret-wrong"), "select 1", "authentication failed"),
        (url("{port}", PASSWORD), "select 1", "write @ as %40"),
        (url("{port}").replace("postgresql", "nosuch"), "select 1", "no driver"),
        ("host=127.0.0.1 password=s3cret", "select 1", "does not hold a URL"),
    ],
)
def test_no_password_reaches_an_error(query, server, address, sql, cause):
    with pytest.raises(RegreportError, match=cause) as caught:
        query(sql, address.format(port=server))
    assert "s3cret" not in "".join(traceback.format_exception(caught.value))
