"""A query's rows, through SQLAlchemy. It runs once, and its transaction is never committed."""

import importlib.util
import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from urllib.parse import quote, quote_plus

import sqlalchemy
from sqlalchemy import URL, Connection

from regreport.config.schema import DataSettings
from regreport.data.sources.cells import of_cells
from regreport.data.sources.digest import RowDigest
from regreport.data.sources.files import one_file
from regreport.data.sources.raw import Chunk, Opened, Request, Watch, chunk_rows
from regreport.data.table import clean_name
from regreport.errors import Refusal, RegreportError

CONNECT_SECONDS = 10
LOCK_SECONDS = 5
_QUERY = re.compile(r"(?:[\s(]|--[^\n]*+|/\*(?>.*?\*/))*+(?:select|with|values|table)\b", re.IGNORECASE | re.DOTALL)


def open_query(settings: DataSettings, folder: Path, closing: ExitStack) -> tuple[Opened, Watch]:
    query = (settings.sql or "").strip().rstrip("; \n")
    if not _QUERY.match(query):
        raise Refusal("data.sql must be one query that returns rows, starting with SELECT or WITH.")
    target = _database_in(settings.url_env) if settings.url_env else folder / (settings.path or "")
    url = _sqlite_url(target) if isinstance(target, Path) else target
    # SQLite does not notice when its file is overwritten, and gives rows of both versions.
    unchanged = one_file(target).unchanged if isinstance(target, Path) else nullcontext
    name = f"the query on {settings.url_env or Path(settings.path or '').name}"
    with _told_as(RegreportError, f"Cannot connect to the database for {name}", url):
        connection = closing.enter_context(_connect(url))
    with unchanged(), _told_as(Refusal, "data.sql failed", url):
        result = closing.enter_context(connection.exec_driver_sql(query))
        names = [clean_name(key) for key in result.keys()]  # noqa: SIM118 (iterating gives the rows)
    digest = RowDigest(query, *names)

    def chunks(request: Request) -> Iterator[Chunk]:
        with _told_as(Refusal, "data.sql failed", url), connection, result:
            for rows in result.partitions(chunk_rows(4 * len(names))):
                columns = [of_cells(cells) for cells in zip(*rows, strict=True)]
                for place, column in enumerate(columns):
                    digest.add(place, [column])
                yield Chunk({place: columns[place] for place in request})

    @contextmanager
    def watch() -> Iterator[Callable[[], str]]:
        with unchanged():
            yield digest.sha256

    notes = [f"Rows from {url.get_backend_name()}, in the order in which the query gave them."]
    return Opened(name, names, chunks, range(min(3, len(names))), notes=notes), watch


def _database_in(variable: str) -> URL | Path:
    """A server's URL, or an SQLite file."""
    text = os.environ.get(variable, "").strip()
    if not text:
        raise Refusal(f"data.url_env: the environment variable {variable} is not set. Set it to the database's URL.")
    try:
        url = sqlalchemy.make_url(text)
    except (sqlalchemy.exc.ArgumentError, ValueError):
        url = None
    if url and url.get_backend_name() == "sqlite":
        return Path(url.database or "")
    # After an unescaped @, the rest of a password would be taken for the host, and shown as such.
    if url is None or text.count("@") > 1:
        raise Refusal(
            f"data.url_env: {variable} does not hold a URL of the form postgresql://user:password@host/database. "
            "In a name or password, write @ as %40."
        )
    if url.drivername in ("postgres", "postgresql", "postgresql+psycopg"):
        if not importlib.util.find_spec("psycopg"):
            raise Refusal("Reading from PostgreSQL needs a library. Install the extra: regreport[postgres]")
        # With no encoding of its own, the client gets bytes from an SQL_ASCII database.
        options = {"connect_timeout": str(CONNECT_SECONDS), "client_encoding": "utf8", **url.query}
        return url.set(drivername="postgresql+psycopg", query=options)
    return url


def _sqlite_url(path: Path) -> URL:
    if not path.is_file():
        raise Refusal(f"data: there is no SQLite file {path.name}. A path in a config is relative to the config file.")
    options = {"mode": "ro", "uri": "true", "timeout": str(LOCK_SECONDS)}
    return URL.create("sqlite", database=path.absolute().as_uri(), query=options)


def _connect(url: URL) -> Connection:
    try:
        engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    except (ImportError, sqlalchemy.exc.NoSuchModuleError):
        raise Refusal(f"data.url_env: no driver for {url.drivername} is installed. Install SQLAlchemy's.") from None
    # With no parameters, a % or a colon in the query is left alone.
    return engine.connect().execution_options(stream_results=True, no_parameters=True, postgresql_readonly=True)


@contextmanager
def _told_as(failure: type[RegreportError], opening: str, url: URL) -> Iterator[None]:
    try:
        yield
    except RegreportError:
        raise
    except Exception as error:  # each driver has its own, and any of them may quote the URL
        original = getattr(error, "orig", None) or error
        if getattr(original, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            raise RegreportError("The SQLite file is locked by another program. Run again when that is done.") from None
        cause = str(original)
        for secret in _secrets(url):
            cause = cause.replace(secret, "***")
        first_line = cause.strip().partition("\n")[0]
        raise failure(f"{opening}: {first_line[:400]}") from None


def _secrets(url: URL) -> list[str]:
    options = url.normalized_query.items()
    plain = [value for key, values in options if re.search("(?i)pass|pwd|secret|token|odbc", key) for value in values]
    forms = {form for each in filter(None, [url.password, *plain]) for form in (each, quote(each), quote_plus(each))}
    return sorted(forms, key=len, reverse=True)
