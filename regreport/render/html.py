"""The report as one HTML file."""

from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path

from regreport.render.job import Job
from regreport.render.rendered import Document
from regreport.render.templating import fill


def write(job: Job) -> Document:
    return Document(fill(job.page.variables, job.look, "screen").encode(errors="replace"))


def read_text(path: Path) -> Iterator[str]:
    reader = _TextReader()
    reader.feed(path.read_text("utf-8"))
    reader.close()
    return iter(reader.texts)


class _TextReader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.texts: list[str] = []

    def handle_data(self, data: str) -> None:
        self.texts += data.split()
