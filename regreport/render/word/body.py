"""Puts the numbered report into a Word document, from its title to its last section."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

from docx.document import Document
from docx.text.paragraph import Paragraph

from regreport import wording
from regreport.document import (
    Block,
    Bullets,
    Code,
    Equation,
    Facts,
    Figure,
    Finding,
    Heading,
    ScatterMatrix,
    SignOff,
    Summary,
    Table,
)
from regreport.render.captions import whole_caption
from regreport.render.colours import readable
from regreport.render.look import Look
from regreport.render.numbered import Numbered, NumberedReport, NumberedSection
from regreport.render.page import TEXT_WIDTH
from regreport.render.raster import figure_pictures, logo_picture
from regreport.render.tables import set_table
from regreport.render.word import markup, tables
from regreport.render.word.markup import shown
from regreport.render.word.styles import style_of_status

_LOGO_HEIGHT = 34  # points
_MOST_CODE_LINES_KEPT_TOGETHER = 40


class Body:
    def __init__(self, document: Document, numbered: NumberedReport, look: Look) -> None:
        self._document, self._numbered, self._look = document, numbered, look
        self._bookmarks = count(1)

    def write(self, date: str) -> None:
        self._masthead(date)
        if summary := self._numbered.report.summary:
            self._summary(summary)
            self._contents()
        for section in self._numbered.sections:
            self._section(section)

    def _add(self, text: str = "", style: str | None = None) -> Paragraph:
        return self._document.add_paragraph(shown(text), style)

    def _masthead(self, date: str) -> None:
        report, look = self._numbered.report, self._look
        if look.logo is not None:
            logo = logo_picture(look.logo, look.logo_name, TEXT_WIDTH / 2, _LOGO_HEIGHT)
            markup.add_picture(self._add(style="Logo"), logo, "Logo")
        self._add(report.title, "Title")
        if report.purpose:
            self._add(report.purpose, "Subtitle")
        about = self._add(style="About")
        for name, value in [*report.about.items(), ("Date", date), ("Run", report.run_id)]:
            if value:
                about.add_run(shown(name), "Strong")
                about.add_run(f"\u00a0{shown(value)}\u2003")

    def _summary(self, summary: Summary) -> None:
        verdict = self._add(style=f"Verdict {summary.verdict.capitalize()}")
        verdict.add_run(f"{summary.headline}.", style_of_status(summary.verdict))
        verdict.add_run(f" {shown(summary.reason)}")
        if summary.figures:
            tables.add_headline(self._document, summary.figures)
        if summary.effects:
            self._blocks([Heading("What the model says"), Bullets(summary.effects)])
        self._blocks([*summary.tables, *filter(None, [summary.figure])])
        if summary.findings or summary.more_findings:
            self._add("What needs attention", "Heading 2")
        for finding in summary.findings:
            # A closing colon leads to the YAML, which is further in.
            in_words = replace(finding, action=re.sub(":$", ".", finding.action))
            self._refer_to_evidence(self._finding(in_words), finding)
        if summary.more_findings:
            self._more_findings(summary.more_findings)
        if summary.changes:
            self._blocks([Heading("Since the last run"), summary.changes])
        self._comment(self._numbered.commentary)

    def _more_findings(self, more: int) -> None:
        paragraph = self._add(f"And {wording.count(more, 'more finding')}.", "Remark")
        self._refer_to_section(paragraph, " All are listed in section\u00a0", "findings")

    def _contents(self) -> None:
        """It starts a page, and gives no page numbers: only Word could know them."""
        sections = self._numbered.sections
        if sections:
            self._add("Contents", "TOC Heading").paragraph_format.page_break_before = True
            entries = [self._add(style="toc 1") for _ in sections]
            markup.begin_field(entries[0], r'TOC \o "1-1" \h \n')
            for entry, section in zip(entries, sections, strict=True):
                markup.add_link(entry, f"{section.number}\t{section.title}", _section_bookmark(section))
            markup.end_field(entries[-1])
        if left_out := self._numbered.left_out:
            self._add(f"The config leaves out these sections: {'; '.join(left_out)}.", "Remark")

    def _section(self, section: NumberedSection) -> None:
        heading = self._add(style="Heading 1")
        with markup.bookmarked(heading, _section_bookmark(section), next(self._bookmarks)):
            heading.add_run(shown(section.title))
        if section.lead:
            self._add(section.lead, "Lead").paragraph_format.keep_with_next = bool(section.blocks or section.findings)
        self._comment(section.commentary)
        for finding in section.findings:
            paragraph = self._finding(finding)
            if finding.yaml and not finding.accepted:
                paragraph.paragraph_format.keep_with_next = True
                self._blocks([Code(finding.yaml)])
        self._blocks(section.blocks)

    def _comment(self, text: str | None) -> None:
        if text:
            self._add("Author’s comment", "Comment Label")
            for part in _paragraphs(text):
                self._add(part, "Comment Body")

    def _finding(self, finding: Finding) -> Paragraph:
        severity = "note" if finding.accepted else finding.severity
        paragraph = self._add(style=f"Finding {severity.capitalize()}")
        paragraph.add_run("Accepted" if finding.accepted else severity.capitalize(), style_of_status(severity))
        action = f"Rated {finding.severity}, and accepted: {finding.accepted}" if finding.accepted else finding.action
        paragraph.add_run(f"\u2002{shown(finding.message)}" + (f"\n{shown(action)}" if action else ""))
        return paragraph

    def _refer_to_evidence(self, paragraph: Paragraph, finding: Finding) -> None:
        for block in (block for section in self._numbered.sections for block in section.blocks):
            if isinstance(block, Numbered) and finding.evidence and _key(block) == finding.evidence:
                paragraph.add_run(" See ")
                markup.add_field(paragraph, rf"REF {_bookmark(block)} \h", f"{_kind(block)} {block.number}")
                paragraph.add_run(".")
                return
        self._refer_to_section(paragraph, " The evidence is in section\u00a0", finding.section)

    def _refer_to_section(self, paragraph: Paragraph, words: str, key: str) -> None:
        if section := next((each for each in self._numbered.sections if each.key == key), None):
            paragraph.add_run(words)
            markup.add_field(paragraph, rf"REF {_section_bookmark(section)} \r \h", section.number)
            paragraph.add_run(".")

    def _blocks(self, blocks: Sequence[Block | Numbered]) -> None:
        for block in blocks:
            match block:
                case str():
                    for part in _paragraphs(block):
                        self._add(part)
                case Heading(text):
                    self._add(text, "Heading 2")
                case Bullets(items):
                    for item in items:
                        self._add(item, "List Bullet")
                case Code(text):
                    is_short = text.count("\n") < _MOST_CODE_LINES_KEPT_TOGETHER
                    self._add(text.strip("\n"), "Code").paragraph_format.keep_together = is_short
                case Equation(text):
                    self._add(text, "Equation")
                case Facts(pairs) if pairs:
                    tables.add_facts(self._document, pairs)
                case SignOff(roles) if roles:
                    tables.add_sign_off(self._document, roles)
                case Numbered(_, content):
                    self._exhibit(content, self._label(block))
                case Table() | Figure() | ScatterMatrix():
                    self._exhibit(block, self._add(style="Caption"))

    def _label(self, block: Numbered) -> Paragraph:
        """The number is a field, so Word counts on from the captions of the document that it is pasted into."""
        caption, kind = self._add(style="Caption"), _kind(block)
        with markup.bookmarked(caption, _bookmark(block), next(self._bookmarks)):
            caption.add_run(f"{kind} ", "Caption Label")
            markup.add_field(caption, rf"SEQ {kind} \* ARABIC", block.number, "Caption Label")
        caption.add_run("\u2002")
        return caption

    def _exhibit(self, content: Table | Figure | ScatterMatrix, caption: Paragraph) -> None:
        if isinstance(content, Table):
            table = set_table(content, 0, TEXT_WIDTH)
            caption.add_run(shown(whole_caption(table)))
            tables.add_results(self._document, table)
            return
        caption.add_run(shown(content.caption))
        for picture in figure_pictures(content, TEXT_WIDTH, readable(self._look.accent)):
            description = " ".join([*(f"{title}." for title in picture.titles), content.caption])
            markup.add_picture(self._add(style="Figure"), picture, description)


def _paragraphs(text: str) -> Iterator[str]:
    """As in HTML, only a blank line breaks the text."""
    return (part.strip().replace("\n", " ") for part in text.split("\n\n") if part.strip())


def _kind(block: Numbered) -> str:
    return "Table" if isinstance(block.content, Table) else "Figure"


def _key(block: Numbered) -> str:
    return "" if isinstance(block.content, ScatterMatrix) else block.content.key


def _bookmark(block: Numbered) -> str:
    return f"_Ref_{_kind(block)}_{block.number}"


def _section_bookmark(section: NumberedSection) -> str:
    return f"_Ref_Section_{section.number}"
