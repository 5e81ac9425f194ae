"""The HTML in a real browser."""

import pytest
from playwright.sync_api import expect
from render.conftest import DESKTOP, PHONE
from render.sample_reports import LONG, MARKUP, YAML

# Pairs of texts in one drawing that overlap, and texts that leave it. A line's box is taller than its letters.
COLLISIONS = """() => [...document.querySelectorAll("svg")].flatMap((svg) => {
  const frame = svg.getBoundingClientRect();
  const boxes = [...svg.querySelectorAll("text")].map((text) => {
    const box = text.getBoundingClientRect(), upright = text.getAttribute("transform").includes("rotate(-90");
    const [dx, dy] = upright ? [0.2 * box.width, 2] : [2, 0.2 * box.height];
    return {text: text.textContent, left: box.left + dx, right: box.right - dx,
            top: box.top + dy, bottom: box.bottom - dy};
  });
  const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const leaves = (a) => a.left < frame.left || a.right > frame.right || a.top < frame.top || a.bottom > frame.bottom;
  return frame.width ? boxes.flatMap((a, index) => [
    ...(leaves(a) ? [a.text] : []), ...boxes.slice(0, index).filter((b) => meet(a, b)).map((b) => [a.text, b.text]),
  ]) : [];
})"""


@pytest.mark.parametrize("name", ["answered", "awkward", "wide", "index"])
def test_nothing_scrolls_sideways_and_no_labels_collide(visit, name):
    page = visit(name)
    page.evaluate("document.fonts.ready")
    for viewport in (DESKTOP, {"width": 768, "height": 900}, PHONE):
        page.set_viewport_size(viewport)
        assert page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth") == 0
        assert page.evaluate(COLLISIONS) == []


def test_a_finding_leads_to_its_evidence_and_the_sidebar_follows(visit):
    page = visit("ordinary")
    expect(page.locator("nav [aria-current]")).to_have_text("Summary")
    page.get_by_role("link", name="Evidence in section 3").first.click()
    expect(page.get_by_role("heading", name="Residuals and influence")).to_be_in_viewport()
    expect(page.locator("nav [aria-current]")).to_contain_text("Residuals and influence")
    expect(page.locator("nav")).to_be_in_viewport()
    targets = page.eval_on_selector_all("a[href^='#']", "links => links.map(link => link.hash)")
    assert [page.locator(target).count() for target in targets] == [1] * 8


def test_a_table_sorts_by_value_with_blanks_last_and_returns_to_its_order(visit):
    table = visit("ordinary").locator("#table-1")
    for order in ([1, 5, 2, 0, 4, 6, 3], [6, 4, 0, 2, 5, 1, 3], range(7)):
        table.get_by_role("button", name="Estimate").click()
        assert table.locator("tbody th").all_text_contents() == [f"term {row}" for row in order]


def test_the_button_copies_the_yaml(visit):
    page = visit("ordinary", permissions=["clipboard-read", "clipboard-write"])
    page.locator("pre").get_by_role("button", name="Copy").first.click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == YAML + "\n"


def test_a_point_shows_its_row_on_hover(visit):
    page = visit("ordinary")
    # The marked points are rows 3 and 8, drawn in that order as a path of their own.
    marked = page.locator("#figure-3 svg").nth(1).locator("path[style*='stroke-width: 3.8']")
    marked.scroll_into_view_if_needed()
    place = "path => { const {x, y} = DOMPoint.fromPoint(path.getPointAtLength(0)).matrixTransform(path.getScreenCTM())"
    page.evaluate("new Promise(requestAnimationFrame)")
    page.mouse.move(*marked.evaluate(place + "; return [x, y] }"))
    expect(page.get_by_role("tooltip")).to_have_text("Race 3")
    page.mouse.move(0, 0)
    expect(page.get_by_role("tooltip")).to_be_hidden()


def test_it_reads_the_same_without_javascript(visit):
    scripted, plain = visit("ordinary"), visit("ordinary", java_script_enabled=False)
    assert plain.get_by_role("button").count() == 0
    scripted.evaluate("document.querySelectorAll('.tools, button.copy').forEach((tool) => tool.remove())")
    words = scripted.inner_text(".page").split()
    assert plain.inner_text(".page").split() == words
    assert "Race 3 lies far above the line." in " ".join(words)


def test_headings_tables_and_figures_have_names(visit):
    page = visit("ordinary")
    assert page.get_by_role("heading", level=1).all_inner_texts() == ["Scottish hill races"]
    table = page.get_by_role("table", name="Each estimate holds the others fixed.")
    assert table.get_by_role("columnheader").all_inner_texts() == ["Term", "Estimate", "p", "Status"]
    assert table.get_by_role("rowheader").count() == 7
    assert page.get_by_role("img", name="Race 3 lies far above the line.").count() == 1
    assert page.locator("svg:not([aria-label])").count() == 0


def test_markup_in_a_name_stays_text(visit):
    page = visit("awkward")
    assert page.locator("#injected").count() == 0
    assert page.inner_text(".verdict") == f"Gate failed. {MARKUP}"
    assert MARKUP in page.locator("svg text").all_text_contents()
    assert page.locator("#table-1 tbody th").all_text_contents()[:3] == [LONG, MARKUP, "bell·nul·half·turn"]


def test_the_index_links_to_a_run_whatever_its_folder_is_called(visit, rendered):
    link = visit("index").get_by_role("link", name="January")
    assert link.evaluate("link => link.href") == (rendered("index", "html").parent / "2027 #1/report.html").as_uri()
