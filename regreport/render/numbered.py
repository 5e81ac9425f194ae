"""A report as its readers get it, in any format: the shown sections, with tables and figures numbered."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from typing import get_args

from regreport.config.schema import SectionKey
from regreport.document import Block, Figure, Finding, Report, ScatterMatrix, Section, Table
from regreport.render.look import Look


@dataclass(frozen=True)
class Numbered:
    number: int
    content: Table | Figure | ScatterMatrix


@dataclass(frozen=True)
class NumberedSection:
    key: str
    number: int
    title: str
    lead: str
    commentary: str | None
    findings: Sequence[Finding]
    blocks: Sequence[Block | Numbered]


@dataclass(frozen=True)
class NumberedReport:
    """Take the title and the summary from `report`, and the sections from here."""

    report: Report
    commentary: str | None  # the author's, for page one
    sections: Sequence[NumberedSection]
    left_out: Sequence[str]  # the titles
    moment: datetime | None


def number_report(report: Report, look: Look) -> NumberedReport:
    # A page without a summary, such as the index of runs, is not the document that the author chose and commented on.
    commentary = look.commentary if report.summary else {}
    left_out = sections_left_out(report.sections, look.sections) if report.summary else {}
    shown = [section for section in report.sections if section.key not in left_out]
    tables, figures = count(1), count(1)
    sections = [
        NumberedSection(
            section.key,
            number,
            section.title,
            section.lead,
            commentary.get(section.key),
            section.findings,
            [_numbered(block, tables, figures) for block in section.blocks if _has_content(block)],
        )
        for number, section in enumerate(shown, 1)
    ]
    return NumberedReport(report, commentary.get("summary"), sections, list(left_out.values()), _moment(report))


def sections_left_out(sections: Sequence[Section], chosen: Collection[str] | None) -> dict[str, str]:
    """Titles by key. A section that the config has no word for cannot be left out."""
    unwanted = set() if chosen is None else set(get_args(SectionKey)).difference(chosen)
    return {section.key: section.title for section in sections if section.key in unwanted}


def _has_content(block: Block) -> bool:
    match block:
        case Table():
            return bool(block.heads)
        case Figure():
            return bool(block.panels)
        case ScatterMatrix():
            return len(block.labels) > 1
    return True


def _numbered(block: Block, tables: Iterator[int], figures: Iterator[int]) -> Block | Numbered:
    match block:
        case Table():
            return Numbered(next(tables), block)
        case Figure() | ScatterMatrix():
            return Numbered(next(figures), block)
    return block


def _moment(report: Report) -> datetime | None:
    if not report.date:
        return None
    stated = datetime.fromisoformat(report.date)
    return stated.astimezone(UTC) if stated.tzinfo else stated.replace(tzinfo=UTC)
