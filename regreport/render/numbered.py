"""A report as its readers get it, in any format: the shown sections, with tables and figures numbered."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import count
from typing import get_args

from regreport.config.schema import SectionKey
from regreport.document import Block, Facts, Figure, Finding, Points, Report, RowValues, ScatterMatrix, Section, Table
from regreport.render.look import Look

ALL_FINDINGS = "findings"  # the key of the section that lists them all
IN_BRIEF = "in-brief"  # the key of the list that sections with only a lead are folded into


@dataclass(frozen=True)
class Reference:
    anchor: str  # such as table-3 or section-model
    label: str  # such as "Table 3" or "section 2"


@dataclass(frozen=True)
class LinkedFinding(Finding):
    link: Reference | None = None  # to its evidence, if that is shown


@dataclass(frozen=True)
class Numbered:
    number: int
    content: Table | Figure | ScatterMatrix

    @property
    def reference(self) -> Reference:
        kind = "table" if isinstance(self.content, Table) else "figure"
        return Reference(f"{kind}-{self.number}", f"{kind.capitalize()} {self.number}")


@dataclass(frozen=True)
class NumberedSection:
    key: str
    number: int
    title: str
    lead: str
    commentary: str | None
    findings: Sequence[Finding]
    blocks: Sequence[Block | Numbered]

    @property
    def reference(self) -> Reference:
        return Reference(f"section-{self.key}", f"section {self.number}")


@dataclass(frozen=True)
class NumberedReport:
    """Take the title and the summary from `report`, and the sections from here. Each finding is a LinkedFinding."""

    report: Report
    commentary: str | None  # the author's, for page one
    sections: Sequence[NumberedSection]
    left_out: Sequence[str]  # the titles
    moment: datetime | None
    summary_blocks: Sequence[Block | Numbered] = ()  # the tables of page one, and then its figure
    enclosed: Sequence["NumberedReport"] = ()  # their tables and figures are numbered on from this one's


def number_report(report: Report, look: Look) -> NumberedReport:
    return _number(report, look, count(1), count(1))


def _number(report: Report, look: Look, tables: Iterator[int], figures: Iterator[int]) -> NumberedReport:
    # A page without a summary, such as the index of runs, is not the document that the author chose and commented on.
    commentary = look.commentary if report.summary else {}
    left_out = sections_left_out(report.sections, look.sections) if report.summary else {}
    shown = [section for section in report.sections if section.key not in left_out]
    if left_out and not any(_plots_rows(block) for section in shown for block in section.blocks):
        report = _without_rows(report)
    summary_blocks = []
    if summary := report.summary:
        shown = _folded(shown, commentary)
        answer: list[Block] = [*summary.tables, *filter(None, [summary.figure])]
        summary_blocks = [_numbered(block, tables, figures) for block in answer if _has_content(block)]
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
    enclosed = [_number(_page_one(each, look), look, tables, figures) for each in report.enclosed]
    comment, titles = commentary.get("summary"), list(left_out.values())
    return _linked(NumberedReport(report, comment, sections, titles, _moment(report), summary_blocks, enclosed))


def sections_left_out(sections: Sequence[Section], chosen: Collection[str] | None) -> dict[str, str]:
    """Titles by key. A section that the config has no word for cannot be left out."""
    unwanted = set() if chosen is None else set(get_args(SectionKey)).difference(chosen)
    return {section.key: section.title for section in sections if section.key in unwanted}


def _page_one(report: Report, look: Look) -> Report:
    return replace(report if look.sections is None else _without_rows(report), sections=())


def _plots_rows(block: Block) -> bool:
    if isinstance(block, Figure):
        return any(isinstance(layer, Points) and len(layer.ids) for panel in block.panels for layer in panel.layers)
    return isinstance(block, ScatterMatrix) and len(block.ids) > 0


def _without_rows(report: Report) -> Report:
    """An author who leaves out every plot of the rows would not expect page one's to name them."""
    summary = report.summary
    if summary and summary.figure:
        panels = [
            replace(panel, layers=[replace(own, ids=()) if isinstance(own, Points) else own for own in panel.layers])
            for panel in summary.figure.panels
        ]
        summary = replace(summary, figure=replace(summary.figure, panels=panels))
    return replace(report, summary=summary, rows=RowValues())


def _folded(sections: list[Section], commented: Collection[str]) -> list[Section]:
    """Those that have only a lead become the lines of one list, which stands where the last of them stood."""
    brief = {
        place: section
        for place, section in enumerate(sections)
        if not (section.findings or section.key in commented or any(map(_has_content, section.blocks)))
    }
    if not brief:
        return sections
    lines = Section(IN_BRIEF, "In brief", "", [Facts([(section.title, section.lead) for section in brief.values()])])
    before = [section for place, section in enumerate(sections[: max(brief)]) if place not in brief]
    return [*before, lines, *sections[max(brief) + 1 :]]


def _linked(numbered: NumberedReport) -> NumberedReport:
    """YAML stays only beside the evidence: page one and the full list link there instead."""
    blocks = [*numbered.summary_blocks, *(block for section in numbered.sections for block in section.blocks)]
    exhibits = {each.content.key: each.reference for each in blocks if isinstance(each, Numbered) and each.content.key}
    homes = {section.key: section.reference for section in numbered.sections}

    def link(finding: Finding, shown_in: str | None) -> Finding:
        home = None if finding.section == shown_in else homes.get(finding.section)
        linked = LinkedFinding(**{**vars(finding), "link": exhibits.get(finding.evidence, home)})
        return _in_words(linked) if shown_in in (None, ALL_FINDINGS) else linked

    report = numbered.report
    if summary := report.summary:
        report = replace(report, summary=replace(summary, findings=[link(each, None) for each in summary.findings]))
    sections = [
        replace(section, findings=[link(each, section.key) for each in section.findings])
        for section in numbered.sections
    ]
    return replace(numbered, report=report, sections=sections)


def _in_words(finding: Finding) -> Finding:
    action = finding.action.rstrip()
    return replace(finding, yaml=None, action=f"{action[:-1]}." if action.endswith(":") else action)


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
