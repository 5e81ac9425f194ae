import io
import subprocess
import time
import zipfile
from dataclasses import replace

import docx
import numpy as np
import pdfplumber
import pytest
from PIL import Image
from render import sample_reports as samples

from regreport.document import Figure, Number, ScatterMatrix, Section, Table
from regreport.errors import Refusal
from regreport.render.documents import render_documents
from regreport.render.look import Look

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="40mm" height="10mm">{}</svg>'


def written(report, **look):
    return render_documents(report, Look(**look), ["docx"], {}).files["report.docx"]


def opened(content):
    return docx.Document(io.BytesIO(content))


def texts(document, style):
    return [paragraph.text for paragraph in document.paragraphs if paragraph.style.name == style]


def parts(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def without_figures(report):
    def kept(section):
        return [block for block in section.blocks if not isinstance(block, Figure | ScatterMatrix)]

    return replace(report, sections=[replace(section, blocks=kept(section)) for section in report.sections])


@pytest.fixture(scope="module")
def answered():
    """With all that page one can hold."""
    report = samples.ordinary()
    summary = replace(
        report.summary,
        tables=[
            Table("criteria", "Both criteria are met.", ["Criterion", "Value"], [["R² > 0.9", Number(1, "0.919")]])
        ],
        figure=Figure("Distance holds up.", [samples.coefficients(["dist"], np.random.default_rng(0))], 1),
        findings=[replace(samples.OUTLIER, evidence="runs", action="Exclude it:"), samples.SYMPTOM],
        more_findings=3,
    )
    sections = [*report.sections, Section("findings", "All findings", "There are five.", findings=[samples.OUTLIER])]
    return written(replace(report, summary=summary, sections=sections))


def test_headings_captions_tables_and_figures_are_words_own(answered):
    document = opened(answered)
    assert texts(document, "Heading 1")[:2] == ["Data", "The model"]
    assert "The record" in texts(document, "Heading 2")
    captions = texts(document, "Caption")
    assert len(captions) == 8
    assert any("The first 2 of 3 rows are shown" in caption for caption in captions)
    fields = document.element.xpath("//w:instrText/text()")
    assert {" SEQ Table \\* ARABIC ", " SEQ Figure \\* ARABIC "} <= set(fields)
    targets = {field.split()[1] for field in fields if "REF " in field} | {*document.element.xpath("//@w:anchor")}
    assert targets <= set(document.element.xpath("//w:bookmarkStart/@w:name"))
    rows = [[cell.text for cell in row.cells] for table in document.tables for row in table.rows]
    assert ["term 0", "10.5", "< 0.001", "Warn"] in rows
    assert ["Reviewer", "Name", "Signature", "Date"] in rows
    assert len(document.element.xpath("//w:tblHeader")) == 3
    descriptions = document.element.xpath("//wp:docPr/@descr")
    assert len(descriptions) == len(document.inline_shapes) > 5
    assert "Distance holds up." in descriptions[0]


def test_a_figure_is_drawn_in_the_accent():
    figure = Figure("Effects.", [samples.coefficients(["dist"], np.random.default_rng(0))], 1)
    report = replace(samples.index(), sections=[Section("model", "Model", "", [figure])])
    files = parts(written(report, accent="#7a1f5c"))
    image = Image.open(io.BytesIO(files["word/media/image1.png"])).convert("RGB")
    assert (0x7A, 0x1F, 0x5C) in {colour for _, colour in image.getcolors(100_000)}
    assert b"7a1f5c" in files["word/styles.xml"]


def test_libreoffice_converts_it_with_awkward_names(needs, answered, tmp_path):
    awkward = without_figures(samples.awkward())
    figure = Figure(samples.MARKUP, samples.awkward_panels()[1:3])
    awkward = replace(awkward, sections=[*awkward.sections, Section("model", "Drawn", "", [figure])])
    (tmp_path / "answered.docx").write_bytes(answered)
    (tmp_path / "awkward.docx").write_bytes(written(awkward))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [needs("soffice"), profile, "--headless", "--convert-to", "pdf", "answered.docx", "awkward.docx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=120)

    def pages(name):
        printed = subprocess.run([needs("pdftotext"), "-layout", name, "-"], cwd=tmp_path, capture_output=True)
        return [" ".join(page.split()) for page in printed.stdout.decode().split("\f")]

    first, *rest = pages("answered.pdf")
    expected = [
        "Review needed",
        "R² > 0.9",
        "Figure 1 Distance holds up",
        "Evidence in Table 3. Exclude it.",
        "3 more findings",
        "section 6",
    ]
    assert [text for text in expected if text not in first] == []
    with pdfplumber.open(tmp_path / "answered.pdf") as pdf:
        [figure] = pdf.pages[0].images
        assert figure["x0"] == pytest.approx(pdf.pages[0].width - figure["x1"], abs=1)
    assert ("exclude:" in first, "exclude:" in " ".join(rest)) == (False, True)
    assert "2 The model It accounts" in " ".join(rest)
    whole = " ".join(pages("awkward.pdf"))
    assert [
        text for text in (samples.MARKUP, samples.FOREIGN[1], "bell·nul·half·turn", "row 69") if text not in whole
    ] == []


def test_it_follows_the_config_and_holds_nothing_unseen():
    report = without_figures(samples.ordinary())
    commentary = {"summary": "Read this first.", "model": "As in\n1983.\n\nOr better.", "ridge": "Not for clients."}
    content = written(report, paper="letter", sections=["model"], commentary=commentary)
    document = opened(content)
    assert document.sections[0].page_width.inches == 8.5
    assert texts(document, "Heading 1") == ["The model"]
    assert texts(document, "Comment Body") == ["Read this first.", "As in 1983.", "Or better."]
    assert "leaves out these sections: Data;" in texts(document, "Remark")[0]
    everything = b"".join(name.encode() + part for name, part in parts(content).items())
    unseen = [b"Not for clients", b"A penalty of 2", b"exclude:", b"python-docx", b"thumbnail"]
    assert [text for text in unseen if text in everything] == []


def test_the_clock_leaves_no_trace(monkeypatch):
    report = replace(samples.index(), date="2027-01-02T06:00:00Z")
    first = written(report)
    monkeypatch.setattr(time, "time", lambda: 2e9)
    assert written(report) == first
    assert opened(first).core_properties.modified.isoformat() == "2027-01-02T06:00:00+00:00"


def test_a_logo_keeps_its_shape_and_loses_its_comments():
    jpeg = io.BytesIO()
    Image.new("CMYK", (80, 20)).save(jpeg, "JPEG", comment="private draft")
    svg = SVG.format('<!-- private draft --><rect width="100%" height="100%"/>')
    for name, logo in {"logo.jpg": jpeg.getvalue(), "logo.svg": svg.encode()}.items():
        content = written(samples.index(), logo=logo, logo_name=name)
        [shape] = opened(content).inline_shapes
        assert shape.width / shape.height == pytest.approx(4, rel=0.02)
        assert b"private draft" not in b"".join(parts(content).values())


def test_a_logo_may_not_read_another_file(tmp_path):
    Image.new("RGB", (4, 4)).save(tmp_path / "other.png")
    logo = SVG.format(f'<image href="{tmp_path / "other.png"}" width="4" height="4"/>')
    with pytest.raises(Refusal, match="loads nothing from outside"):
        written(samples.index(), logo=logo.encode(), logo_name="logo.svg")
