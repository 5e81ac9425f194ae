"""The one table of output formats. A format's libraries are imported only when it is used.

A document's module has `write(job)`, which makes the file, and one of tables has `of_table(table)`. Each has
`read_text(path)`: what a reader sees in the file, for `verify` to compare where bytes may differ.
"""

import importlib
from collections.abc import Collection
from dataclasses import dataclass
from types import ModuleType


@dataclass(frozen=True)
class OutputFormat:
    file_name: str  # with {} for a table's key, if each table gets a file
    module_name: str
    varies_by_machine: bool = False  # its bytes depend on fonts and libraries that a manifest does not record

    @property
    def is_document(self) -> bool:
        return "{}" not in self.file_name

    @property
    def module(self) -> ModuleType:
        return importlib.import_module(self.module_name)


FORMATS = {
    "html": OutputFormat("report.html", "regreport.render.html"),
    "pdf": OutputFormat("report.pdf", "regreport.render.pdf", varies_by_machine=True),
    "docx": OutputFormat("report.docx", "regreport.render.word.package", varies_by_machine=True),
    "csv": OutputFormat("tables/{}.csv", "regreport.render.spreadsheet"),
    "tex": OutputFormat("tables/{}.tex", "regreport.render.latex"),
}


def documents_among(names: Collection[str]) -> list[str]:
    """Those of these files that hold a whole report, in the table's order."""
    return [each.file_name for each in FORMATS.values() if each.file_name in names]
