"""Working with the HTML in a real browser: choosing rows, and taking tables and figures out."""

from xml.etree import ElementTree

import pytest
from PIL import Image
from playwright.sync_api import expect
from render.conftest import DESKTOP, PHONE
from render.sample_reports import MARKUP, answered

from regreport.render.documents import render_documents
from regreport.render.look import Look

at_both_widths = pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
CENTRES = "marks => marks.map((mark) => [mark.getAttribute('cx'), mark.getAttribute('cy')].join(' '))"


@at_both_widths
def test_a_row_is_chosen_by_its_line_its_point_or_its_id(visit, viewport):
    page = visit("answered", viewport)
    card, rings = page.get_by_role("complementary", name="The chosen row"), page.locator("circle.chosen:visible")
    page.get_by_role("button", name="Race 3").click()
    assert card.locator("dd").all_inner_texts() == answered().rows.by_id["Race 3"]
    assert rings.count() == 1 + 3 + 2  # page one, the matrix's cells, and two plots of residuals
    # Page one names this row alone, as a path of its own.
    plot = page.locator("#figure-1 svg:visible")
    [centre] = plot.locator("circle").evaluate_all(CENTRES)
    assert f"M {centre}" in plot.locator("path[style*='stroke-width: 3.8']").get_attribute("d")

    plot.scroll_into_view_if_needed()
    box = plot.locator("circle").bounding_box()
    page.keyboard.press("Escape")
    assert (rings.count(), card.inner_text()) == (0, "")
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    assert page.locator("tr.chosen th").all_inner_texts() == ["Race 3"]

    page.keyboard.type("/Unseen\n")
    expect(page.get_by_text("No plot or table shows that row.")).to_be_visible()
    page.keyboard.press("Control+A")
    page.keyboard.type("007\n")
    assert card.locator("dd").all_inner_texts() == ["1.00", MARKUP]
    expect(page.locator("tr.chosen")).to_be_in_viewport()


def test_the_page_holds_only_the_rows_that_it_shows(rendered):
    assert "Club of nobody" not in rendered("answered", "html").read_text("utf-8")
    page = render_documents(answered(), Look(sections=["model"]), ["html"], {}).files["report.html"].decode()
    assert [text for text in ("Figure 1", "Club of", "Race 8") if text in page] == ["Figure 1"]


@at_both_widths
def test_a_table_copies_whole_numbers_and_text_as_text(visit, viewport):
    page = visit("answered", viewport, permissions=["clipboard-read", "clipboard-write"])
    page.locator("#table-3").get_by_role("button", name="Copy").click()
    lines = [line.split("\t") for line in page.evaluate("navigator.clipboard.readText()").splitlines()]
    assert (lines[0], lines[3]) == (["Row", "Residual", "Note"], ["007", repr(1 / 3), "'=1+1"])
    as_text = """async () => {
      const [item] = await navigator.clipboard.read({unsanitized: ["text/html"]});
      const pasted = new DOMParser().parseFromString(await (await item.getType("text/html")).text(), "text/html");
      const {cells} = pasted.querySelector("tr:last-child");
      return [...cells].map((cell) => cell.outerHTML.includes("mso-number-format"));
    }"""
    assert page.evaluate(as_text) == [True, False, True]


@at_both_widths
def test_a_figure_saves_as_it_stands_on_paper(visit, viewport):
    page = visit("answered", viewport)

    def saved(kind):
        with page.expect_download() as download:
            page.locator("#figure-4").get_by_role("button", name=f"Save {kind.upper()}").click()
        assert download.value.suggested_filename == f"figure-4.{kind}"
        return download.value.path()

    svg, png = ElementTree.parse(saved("svg")).getroot(), Image.open(saved("png"))
    assert {"Residuals against fitted", "By level"} <= {text.text for text in svg.findall(".//{*}text")}
    assert png.size == tuple(4 * int(size) for size in svg.get("viewBox").split()[2:])
    assert (png.width, png.convert("L").getextrema()[0] < 60, png.getpixel((0, 0))[:3]) == (1968, True, (255,) * 3)


def test_on_a_phone_row_names_and_the_contents_stay_in_view(visit):
    page = visit("awkward", PHONE)
    table = page.locator("#table-1 .scroll")
    assert table.evaluate("table => { table.scrollIntoView(); table.scrollLeft = 9999; return table.scrollLeft }") > 0
    name, last = (table.locator("tbody tr").first.locator(cell).last.bounding_box() for cell in ("th", "td"))
    assert 0 < name["x"] < name["x"] + name["width"] <= PHONE["width"] / 2 < last["x"] + last["width"]
    contents = page.get_by_role("button", name="Contents")
    expect(contents).to_be_in_viewport()
    contents.click()
    page.get_by_role("link", name="Summary").click()
    expect(page.locator(".verdict")).to_be_in_viewport()
    expect(page.locator("nav")).to_be_hidden()
