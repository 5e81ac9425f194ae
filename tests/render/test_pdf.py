import re
import subprocess

import numpy as np
import pdfplumber
import pypdfium2
import pytest
from render.sample_reports import ATTACHMENTS, FOREIGN, MARKUP, RUN_ID, ordinary

from regreport.document import Report, ScatterMatrix, Section, Table
from regreport.render.documents import render_documents
from regreport.render.look import Look


def page_texts(path):
    return [" ".join(page.get_textpage().get_text_range().split()) for page in pypdfium2.PdfDocument(path)]


def test_it_is_valid_pdf_a_3(needs, rendered):
    paths = [rendered(name, "pdf") for name in ("ordinary", "awkward", "index")]
    command = [needs("verapdf"), "--format", "text", "--flavour", "3a", *paths]
    verdicts = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
    assert [line.split()[0] for line in verdicts] == ["PASS"] * 3


@pytest.mark.parametrize("name", ["ordinary", "awkward"])
def test_no_text_leaves_the_column(rendered, name):
    with pdfplumber.open(rendered(name, "pdf")) as pdf:
        for page in pdf.pages:
            left, top, right, bottom = pdfplumber.utils.objects_to_bbox(page.chars)
            assert min(left, page.width - right) > 59.5
            assert min(top, page.height - bottom) > 20


def test_tall_figures_leave_no_page_half_empty_and_no_heading_stranded(rendered):
    with pdfplumber.open(rendered("wide", "pdf")) as pdf:
        for page in pdf.pages[:-1]:
            last = page.crop((0, 0, page.width, page.height - 50)).extract_text_lines()[-1]
            assert last["bottom"] > 0.55 * page.height
            assert not re.search("A part|Its conclusion|Figure|Table", last["text"])


def test_a_table_of_one_row_is_not_carried_off_by_the_figure_after_it():
    filler, single = (Table("key", "", ["Name"], [[name]] * rows) for name, rows in [("filler", 36), ("single", 1)])
    blocks = [filler, single, ScatterMatrix("Pairs.", list("abcdef"), np.eye(6))]
    pdf = render_documents(Report("Runs", None, [Section("data", "Data", "", blocks)]), Look(), ["pdf"], {})
    first, second = page_texts(pdf.files["report.pdf"])
    assert "single" in first
    assert "Pairs." in second


def test_every_page_has_the_run_id_and_its_number(rendered):
    texts = page_texts(rendered("ordinary", "pdf"))
    assert len(texts) > 2
    for number, text in enumerate(texts, 1):
        assert f"Run {RUN_ID}" in text
        assert f"Page {number} of {len(texts)}" in text
        assert "Scottish hill races" in text


def test_the_contents_and_the_bookmarks_give_each_sections_page(rendered):
    path = rendered("ordinary", "pdf")
    texts, pdf = page_texts(path), pypdfium2.PdfDocument(path)
    bookmarks = {mark.get_title(): mark.get_dest().get_index() + 1 for mark in pdf.get_toc()}
    with pdfplumber.open(path) as pages:
        contents = pages.pages[0].extract_text().split("Contents")[1]
    for number, section in enumerate(ordinary().sections, 1):
        [page] = [page for page, text in enumerate(texts, 1) if f"{section.title} {section.lead}" in text]
        assert bookmarks[f"{number} {section.title}"] == page
        assert re.search(rf"{number} {section.title} (\d+)", contents)[1] == str(page)


def test_a_long_table_repeats_its_head_and_loses_no_row(rendered):
    texts = [text for text in page_texts(rendered("awkward", "pdf")) if re.search(r"row \d", text)]
    assert len(texts) > 1
    assert all("Row Amount" in text for text in texts)
    assert re.findall(r"row (\d+)", " ".join(texts)) == [str(row) for row in range(70)]


def test_the_attachments_come_back_whole(rendered):
    pdf = pypdfium2.PdfDocument(rendered("ordinary", "pdf"))
    attached = map(pdf.get_attachment, range(pdf.count_attachments()))
    assert {each.get_name(): bytes(each.get_data()) for each in attached} == ATTACHMENTS


def test_tags_give_headings_table_heads_and_each_figures_message(rendered):
    def walk(nodes):
        for node in nodes:
            yield node
            yield from walk(node.get("children", []))

    with pdfplumber.open(rendered("ordinary", "pdf")) as pdf:
        nodes = list(walk(pdf.structure_tree))
    assert {"H1", "H2", "Table", "TH", "TD", "Link"} <= {node["type"] for node in nodes}
    assert "Distance matters most." in [node.get("alt_text") for node in nodes]


def test_names_stay_text_in_any_script(rendered):
    text = " ".join(page_texts(rendered("awkward", "pdf")))
    assert [name for name in [MARKUP, *FOREIGN] if name not in text] == []


def test_it_uses_its_own_fonts_and_not_the_machines(rendered):
    with pdfplumber.open(rendered("ordinary", "pdf")) as pdf:
        families = {char["fontname"].split("+")[1].split("-")[0] for char in pdf.chars}
    assert families == {"Regreport"}


def test_a_character_that_no_font_has_brings_a_warning():
    # U+0378 is unassigned.
    done = render_documents(Report("Runs", None, [Section("data", "Data", "a\u0378b")]), Look(), ["pdf"], {})
    assert "U+0378" in done.warning
    assert done.files["report.pdf"].startswith(b"%PDF")


def test_very_long_names_are_cut_in_the_middle():
    names = [f"start{filler * 10_000}end" for filler in ("x", "word ")]
    blocks = [Table("key", "", ["Name"], [[name] for name in names]), f"About {names[0]}."]
    pdf = render_documents(Report("Runs", None, [Section("data", "Data", "", blocks)]), Look(), ["pdf"], {})
    [text] = page_texts(pdf.files["report.pdf"])
    assert [text.replace(" ", "").count(part) for part in ("start", "…", "end")] == [3, 3, 3]


def test_its_bytes_do_not_depend_on_the_clock_where_fonttools_cuts_the_fonts(monkeypatch):
    def printed(clock):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", clock)
        return render_documents(Report("Runs", None, [], date="2026-01-01"), Look(), ["pdf"], {}).files

    monkeypatch.setattr("weasyprint.pdf.fonts.harfbuzz_subset", None)
    assert printed("1700000000") == printed("1800000000")
