"""Page one, the links from findings to their evidence, and the sections that fold."""

import io
import re
from dataclasses import replace

import pdfplumber
import pytest
from render.sample_reports import answered

from regreport.document import Facts, Report, Section
from regreport.render.documents import render_documents
from regreport.render.look import Look
from regreport.render.numbered import number_report


def test_the_answer_its_figure_and_the_findings_share_one_page_without_yaml(rendered):
    with pdfplumber.open(rendered("answered", "pdf")) as pdf:
        first = " ".join(pdf.pages[0].extract_text().split())
    parts = ["Table 1 Every criterion", "Figure 1 The fit", "2022", "leave it out.", "1 more finding is in section 1"]
    places = [first.index(part) for part in [*parts, "no coefficient moved"]]
    assert places == sorted(places)
    assert "exclude:" not in first


def test_a_finding_links_to_its_table_or_figure_or_else_its_section(rendered):
    page = rendered("answered", "html").read_text("utf-8")
    full_list = re.search(r'<section id="section-findings">.*?</section>', page, re.DOTALL)[0]
    links = re.findall(r'href="#([\w-]+)">Evidence in ([^<]+)', full_list)
    assert links == [("table-3", "Table 3"), ("figure-4", "Figure 4"), ("section-model", "section 3")]
    assert re.search(r"<b>Table 3</b> Unusual rows", page)
    assert re.search(r"<b>Figure 4</b> Race 3 lies", page)
    assert page.count("exclude:") == page.split('id="section-residuals"')[1].count("exclude:") == 1


def test_nothing_links_to_a_section_that_is_left_out():
    page = render_documents(answered(), Look(sections=["methods"]), ["html"], {}).files["report.html"].decode()
    assert set(re.findall(r'href="#([\w-]+)"', page)) == {"summary", "section-methods"}
    assert "1 more finding is not shown on this page." in " ".join(page.split())


def test_sections_with_only_a_lead_fold_into_one_list_unless_the_author_comments():
    sections = number_report(answered(), Look()).sections
    assert [each.key for each in sections] == ["findings", "data", "model", "residuals", "in-brief", "methods"]
    lines = [("Collinearity", "No predictor repeats another."), ("Ridge", "No penalty is needed.")]
    assert sections[4].blocks == [Facts(lines)]
    commented = number_report(answered(), Look(commentary={"ridge": "As last year."})).sections
    assert [each.key for each in commented][3:6] == ["in-brief", "residuals", "ridge"]


@pytest.mark.parametrize("lines", [26, 29, 32])
def test_the_contents_overprint_nothing_where_page_one_runs_long(lines):
    summary = replace(answered().summary, effects=["An effect."] * lines, findings=(), tables=(), figure=None)
    sections = [Section(f"part{n}", "A part", "Its conclusion.", ["A paragraph."]) for n in range(12)]
    printed = render_documents(Report("Long", summary, sections), Look(), ["pdf"], {}).files["report.pdf"]
    with pdfplumber.open(io.BytesIO(printed)) as pdf:
        text = [line for page in pdf.pages for line in page.extract_text().splitlines()]
    contents = text[text.index("Contents") + 1 :]
    assert [re.fullmatch(r"(\d) A part \d (\d+) A part \d", line).groups() for line in contents[:6]] == [
        (str(n), str(n + 6)) for n in range(1, 7)
    ]
    assert [line for line in contents if re.fullmatch(r"\d+ A part", line)] == [f"{n} A part" for n in range(1, 13)]
