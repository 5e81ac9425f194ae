"""Puts the numbered report into a Word document, from its title to its last section."""

from collections.abc import Iterator, Sequence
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
    Finding,
    Heading,
    SignOff,
    Summary,
    Table,
)
from regreport.render.captions import whole_caption
from regreport.render.colours import readable
from regreport.render.look import Look
from regreport.render.numbered import ALL_FINDINGS, LinkedFinding, Numbered, NumberedReport, NumberedSection, Reference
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
        self._blocks(self._numbered.summary_blocks, compact=True)
        if summary.findings or summary.more_findings:
            self._add("What needs attention", "Heading 2")
        for finding in summary.findings:
            self._finding(finding)
        if summary.more_findings:
            self._more_findings(summary)
        if summary.changes:
            self._blocks([Heading("Since the last run"), summary.changes])
        self._comment(self._numbered.commentary)

    def _more_findings(self, summary: Summary) -> None:
        noun = "more finding" if summary.findings else "finding"
        paragraph = self._add(f"{wording.count(summary.more_findings, noun)}, not shown on this page.", "Remark")
        if full_list := next((each for each in self._numbered.sections if each.key == ALL_FINDINGS), None):
            _refer(paragraph, "All are in", full_list.reference)

    def _contents(self) -> None:
        """It starts a page, and gives no page numbers: only Word could know them."""
        sections = self._numbered.sections
        if sections:
            self._add("Contents", "TOC Heading").paragraph_format.page_break_before = True
            entries = [self._add(style="toc 1") for _ in sections]
            markup.begin_field(entries[0], r'TOC \o "1-1" \h \n')
            for entry, section in zip(entries, sections, strict=True):
                markup.add_link(entry, f"{section.number}\t{section.title}", _bookmark(section.reference))
            markup.end_field(entries[-1])
        if left_out := self._numbered.left_out:
            self._add(f"The config leaves out these sections: {'; '.join(left_out)}.", "Remark")

    def _section(self, section: NumberedSection) -> None:
        heading = self._add(style="Heading 1")
        with markup.bookmarked(heading, _bookmark(section.reference), next(self._bookmarks)):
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
        paragraph.add_run(f"\u2002{shown(finding.message)}")
        if isinstance(finding, LinkedFinding) and finding.link:
            _refer(paragraph, "Evidence in", finding.link)
        if action:
            paragraph.add_run(f"\n{shown(action)}")
        return paragraph

    def _blocks(self, blocks: Sequence[Block | Numbered], compact: bool = False) -> None:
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
                case Numbered():
                    self._exhibit(block, compact)

    def _exhibit(self, block: Numbered, compact: bool) -> None:
        content = block.content
        if isinstance(content, Table):
            table = set_table(content, block.number, TEXT_WIDTH)
            self._caption("Table", block, whole_caption(table))
            tables.add_results(self._document, table)
            return
        self._caption("Figure", block, content.caption)
        for picture in figure_pictures(content, TEXT_WIDTH, readable(self._look.accent), compact):
            description = " ".join([*(f"{title}." for title in picture.titles), content.caption])
            markup.add_picture(self._add(style="Figure"), picture, description)

    def _caption(self, kind: str, block: Numbered, text: str) -> None:
        """The number is a field, so Word counts on from the captions of the document that it is pasted into."""
        caption = self._add(style="Caption")
        with markup.bookmarked(caption, _bookmark(block.reference), next(self._bookmarks)):
            caption.add_run(f"{kind} ", "Caption Label")
            markup.add_field(caption, rf"SEQ {kind} \* ARABIC", block.number, "Caption Label")
        caption.add_run(f"\u2002{shown(text)}")


def _paragraphs(text: str) -> Iterator[str]:
    """As in HTML, only a blank line breaks the text."""
    return (part.strip().replace("\n", " ") for part in text.split("\n\n") if part.strip())


def _refer(paragraph: Paragraph, words: str, reference: Reference) -> None:
    """A caption's bookmark holds its whole label, and a heading's gives only the number."""
    kind, number = reference.label.split()
    if kind == "section":
        paragraph.add_run(f" {words} {kind}\u00a0")
        markup.add_field(paragraph, rf"REF {_bookmark(reference)} \r \h", number)
    else:
        paragraph.add_run(f" {words} ")
        markup.add_field(paragraph, rf"REF {_bookmark(reference)} \h", reference.label)
    paragraph.add_run(".")


def _bookmark(reference: Reference) -> str:
    return f"_Ref_{reference.label.replace(' ', '_')}"
