"""The files that a report's HTML may link to. Its script shows a link only where the page's address bears it out."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any, Literal

from regreport.document import Whereabouts
from regreport.formats import FORMATS
from regreport.render.numbered import NumberedReport

INDEX = "index.html"
_PAGE = FORMATS["html"].file_name
_FORMAT_NAMES = {"docx": "Word", "tex": "LaTeX"}


@dataclass(frozen=True)
class FileLink:
    text: str
    path: str
    needs: Literal["own", "run", "history"]  # the folder that must be around the page


def link_variables(numbered: NumberedReport, formats: Collection[str]) -> dict[str, Any]:
    """For the templates. `formats` are those that the run delivers."""
    where = numbered.report.whereabouts
    if where is None:
        return {"related": [], "whereabouts": None}
    within = [*PurePosixPath(where.group).parts, _PAGE]
    return {
        "related": [*_relatives(where), *_format_links(formats, None)],
        "whereabouts": {"history": where.history, "run": where.run, "within": within},
    }


def table_links(key: str, formats: Collection[str]) -> list[FileLink]:
    return _format_links(formats, key)


def _relatives(where: Whereabouts) -> list[FileLink]:
    up = "../" * len(PurePosixPath(where.group).parts)
    links = [FileLink("All runs", f"{up}../{INDEX}", "history")]
    if where.baseline:
        links.append(FileLink("Baseline", f"{up}../{INDEX}#{where.baseline}", "history"))
    if where.group:
        links.append(FileLink("All groups", up + _PAGE, "run"))
    return links


def _format_links(formats: Collection[str], table_key: str | None) -> list[FileLink]:
    """To a table's files, or with no key to the other documents."""
    return [
        FileLink(_FORMAT_NAMES.get(name, name.upper()), each.file_name.format(table_key), "own")
        for name, each in FORMATS.items()
        if name in formats and name != "html" and each.is_document == (table_key is None)
    ]
