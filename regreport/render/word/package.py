"""The Word file around the report's text: its paper, running heads and properties, and its bytes."""

from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn
from docx.section import Section
from docx.shared import Mm, Pt

from regreport.document import Report
from regreport.render.figures.lettering import one_line, shorten
from regreport.render.job import Job
from regreport.render.page import TEXT_WIDTH
from regreport.render.rendered import Document
from regreport.render.word.body import Body
from regreport.render.word.markup import add_field, parsed
from regreport.render.word.styles import define_styles

_PAPERS = {"a4": (Mm(210), Mm(297)), "letter": (Pt(612), Pt(792))}
_LONGEST_PROPERTY = 255
# Parts of python-docx's blank document that describe that one, and not ours.
_LEFTOVERS = ("thumbnail", "extended-properties", "customXml", "stylesWithEffects", "webSettings")
# Without it, Word opens the file in its compatibility mode.
_SETTINGS = (
    '<w:compat><w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" '
    'w:val="15"/></w:compat>'
)


def write(job: Job) -> Document:
    report, moment = job.numbered.report, job.numbered.moment
    date = job.page.variables["date"]  # as the HTML spells it, whatever the locale
    document = _blank_document()
    define_styles(document, job.look.accent)
    document.core_properties.title = one_line(report.title)[:_LONGEST_PROPERTY]
    if moment:
        document.core_properties.created = document.core_properties.modified = moment
    _set_paper(document.sections[0], job.look.paper)
    _set_running_heads(document.sections[0], report, date)
    Body(document, job.numbered, job.look).write(date)
    saved = BytesIO()
    document.save(saved)
    return Document(_undated(saved))


def read_text(path: Path) -> Iterator[str]:
    """The words of every part, with the fields' instructions."""
    try:
        with ZipFile(path) as archive:
            names = sorted(name for name in archive.namelist() if name.startswith("word/") and name.endswith(".xml"))
            parts = [parse_xml(archive.read(name)) for name in names]
    except Exception as error:  # a damaged archive raises errors of many kinds
        raise ValueError(error) from None
    texts = (each.text or "" for part in parts for each in part.iter(qn("w:t"), qn("w:instrText")))
    return (word for text in texts for word in text.split())


def _blank_document() -> docx.document.Document:
    document = docx.Document()
    for relationships in (document.part.package.rels, document.part.rels):
        for key in [key for key, each in relationships.items() if each.reltype.endswith(_LEFTOVERS)]:
            del relationships[key]
    properties: Any = document.core_properties._element
    properties[:] = []
    document.settings.element[:] = parsed(_SETTINGS)
    return document


def _set_paper(section: Section, paper: str) -> None:
    section.page_width, section.page_height = width, _ = _PAPERS[paper]
    section.left_margin = section.right_margin = Pt((width.pt - TEXT_WIDTH) / 2)
    section.top_margin, section.bottom_margin = Pt(56), Pt(52)
    section.header_distance = section.footer_distance = Pt(28)


def _set_running_heads(section: Section, report: Report, date: str) -> None:
    section.different_first_page_header_footer = True
    section.header.paragraphs[0].add_run(f"{shorten(report.title, 0.7 * TEXT_WIDTH, 8)}\t{date}")
    for footer in (section.first_page_footer, section.footer):
        line = footer.paragraphs[0]
        line.add_run(f"Run {report.run_id}\tPage " if report.run_id else "\tPage ")
        add_field(line, "PAGE", "")
        line.add_run(" of ")
        add_field(line, "NUMPAGES", "")


def _undated(saved: BytesIO) -> bytes:
    """python-docx stamps each part with the clock, and `verify` could not repeat the bytes."""
    output = BytesIO()
    with ZipFile(saved) as dated, ZipFile(output, "w") as undated:
        for name in dated.namelist():
            undated.writestr(ZipInfo(name), dated.read(name), ZIP_DEFLATED)
    return output.getvalue()
