"""The user's own look, from a config on disk to the finished files."""

import hashlib
import io
import re
import shutil
from pathlib import Path

import pdfplumber
import pytest
from PIL import Image
from render.sample_reports import index, ordinary

from regreport.config.load import load_config
from regreport.errors import Refusal
from regreport.render.documents import render_documents
from regreport.render.look import load_look

ROOT = Path(__file__).parents[2]
OWN = "output: {templates: own}"
SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 1">{}</svg>'


@pytest.fixture
def look(tmp_path):
    """Loads a config with these settings, beside these files."""

    def load(settings, files=None):
        folder = tmp_path / "project"
        for name, content in {
            "c.yaml": f"data: d.csv\nresponse: y\npredictors: [x]\n{settings}\n",
            **(files or {}),
        }.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_look(load_config(folder / "c.yaml"))

    return load


def png():
    output = io.BytesIO()
    Image.new("RGBA", (80, 20), "#7a1f3d80").save(output, "PNG")
    return output.getvalue()


def html(look, report=index):
    return render_documents(report(), look, ["html"], {}).files["report.html"].decode()


def pdf(look, report=index):
    return pdfplumber.open(io.BytesIO(render_documents(report(), look, ["pdf"], {}).files["report.pdf"]))


def test_logo_accent_and_paper(look):
    own = look("document: {logo: logo.png, accent: '#7a1f3d', paper: letter}", {"logo.png": png()})
    assert own.hashes == {"logo/logo.png": hashlib.sha256(png()).hexdigest()}
    assert '<img class="logo" src="data:image/png;base64,' in html(own)
    [page] = pdf(own).pages
    assert (page.width, page.height, len(page.images)) == (612, 792, 1)
    assert page.chars[0]["non_stroking_color"] == pytest.approx((0x7A / 255, 0x1F / 255, 0x3D / 255), abs=0.002)


def test_a_pale_accent_is_darkened_where_it_carries_text(look):
    [grey] = re.findall(r"^a \{ color: #(..)\1\1; \}", html(look("document: {accent: '#eeeeee'}")), re.MULTILINE)
    # WCAG's lightest grey with a contrast of 4.5 on white is #767676.
    assert 0x60 < int(grey, 16) <= 0x76


def test_chosen_sections_are_renumbered_and_the_rest_are_named(look):
    own = look("document: {sections: [residuals, model]}")
    page = html(own, ordinary)
    assert re.findall(r'<section id="section-(\w+)"', page) == ["model", "residuals"]
    assert "Evidence in section 2" in page
    assert "The config leaves out these sections: Data; Ridge; Methods." in page
    assert "One run so far." in html(own, index)


def test_commentary_is_text_in_its_place(look):
    page = html(look('document: {commentary: {summary: "<i>One</i>\\n\\nTwo", ridge: "{{ 7*7 }}"}}'), ordinary)
    marks = ["<p>&lt;i&gt;One&lt;/i&gt;</p><p>Two</p>", "<main", 'id="section-ridge"', "<p>{{ 7*7 }}</p>", "Figure 4"]
    places = [page.index(mark) for mark in marks]
    assert places == sorted(places)


def test_the_worked_example(look, tmp_path):
    shutil.copytree(ROOT / "examples/templates", tmp_path / "project/own")
    own = look(OWN)
    assert list(own.hashes) == ["templates/custom.css", "templates/report.html"]
    assert "Internal · Model validation" in html(own, ordinary)
    texts = [page.extract_text() for page in pdf(own, ordinary).pages]
    assert all("Internal" in text.splitlines()[-1] for text in texts)
    assert "".join(texts).count("Findings seen by") == 2


def test_the_manuals_settings_and_template_work(look):
    manual = (ROOT / "docs/templates.md").read_text("utf-8")
    settings = "".join(re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL))
    [template] = re.findall(r"```jinja\n(.*?)```", manual, re.DOTALL)
    page = html(look(settings, {"logo.png": png(), "my_templates/report.html": template}), ordinary)
    assert "<p>Internal · Model validation</p>" in page
    assert "Prepared for the annual review." in page
    blocks = re.findall(r"{% block (\w+)", (ROOT / "templates/report.html").read_text("utf-8"))
    assert [block for block in blocks if f"`{block}`" not in manual] == []


def test_a_template_shows_an_image_from_its_folder(look):
    own = look(OWN, {"own/report.html": '\ufeff<img alt="Seal" src="{{ asset("seal.png") }}">', "own/seal.png": png()})
    assert len(pdf(own).pages[0].images) == 1


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("{{ titel }}", "'titel' is undefined"),
        ("{% if %}", "Expected an expression"),
        ("{{ title.__class__.__mro__ }}", "unsafe"),
        ("{{ asset.__globals__ }}", "unsafe"),
        ("{% include '../c.yaml' %}", "there is no template"),
        ("{{ asset('../c.yaml') }}", "no image or font"),
        ("{{ font('../report') }}", "no built-in font"),
        ("{% extends 'report.html' %}", "extends itself"),
    ],
)
def test_a_faulty_template_is_refused_with_its_line(look, template, cause):
    with pytest.raises(Refusal, match=rf"own/report.html, line 2: .*{cause}"):
        html(look(OWN, {"own/report.html": f"\n{template}"}))


@pytest.mark.parametrize(
    "template",
    ['<img src="{}">', '<link rel="stylesheet" href="{}">', '<link rel="attachment" href="{}">'],
)
def test_the_pdf_opens_no_file_that_a_template_names(look, tmp_path, template):
    (tmp_path / "outside.png").write_bytes(png())
    with pytest.raises(Refusal, match=r"outside\.png', but a report loads nothing"):
        pdf(look(OWN, {"own/report.html": template.format((tmp_path / "outside.png").as_uri())}))


def test_the_pdf_opens_no_file_that_a_logo_names(look, tmp_path):
    (tmp_path / "outside.png").write_bytes(png())
    logo = SVG.format(f'<image href="{(tmp_path / "outside.png").as_uri()}" width="4" height="1"/>')
    with pytest.raises(Refusal, match="loads nothing"):
        pdf(look("document: {logo: logo.svg}", {"logo.svg": logo}))


@pytest.mark.parametrize(
    ("settings", "files", "message"),
    [
        ("document: {logo: logo.png}", {}, "there is no file logo.png"),
        ("document: {logo: logo.png}", {"logo.png": png()[:20]}, "cannot be read"),
        ("document: {logo: logo.svg}", {"logo.svg": "<html/>"}, "cannot be read"),
        ("document: {logo: logo.gif}", {"logo.gif": ""}, "not a PNG, JPEG or SVG"),
        ("document: {logo: logo.png}", {"logo.png": png() + bytes(1_000_000)}, "too large"),
        ("document: {logo: ../logo.png}", {"../logo.png": png()}, "outside the config's"),
        (OWN, {}, "is not a folder"),
        (OWN, {"own/notes.txt": ""}, "holds no template"),
    ],
    ids=range(8),
)
def test_an_unusable_logo_or_folder_is_refused(look, settings, files, message):
    with pytest.raises(Refusal, match=rf"c.yaml, line 4, .*{message}"):
        look(settings, files)


def test_a_link_out_of_the_templates_folder_is_refused(look, tmp_path):
    look("", {"own/custom.css": "", "secret.html": "private"})
    (tmp_path / "project/own/report.html").symlink_to(tmp_path / "project/secret.html")
    with pytest.raises(Refusal, match="a link to a file outside it"):
        look(OWN)


def test_a_cmyk_logo_is_printed_in_rgb(look):
    output = io.BytesIO()
    Image.new("CMYK", (80, 20), (0, 255, 255, 0)).save(output, "JPEG")
    [page] = pdf(look("document: {logo: logo.jpg}", {"logo.jpg": output.getvalue()})).pages
    [image] = page.images
    assert [space.name for space in image["colorspace"]] == ["DeviceRGB"]
    assert Image.open(io.BytesIO(image["stream"].get_data())).getpixel((5, 5)) == pytest.approx((255, 0, 0), abs=3)
