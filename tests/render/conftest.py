from functools import cache

import pytest
from playwright.sync_api import sync_playwright
from render import sample_reports

from regreport.render.documents import render_documents
from regreport.render.look import Look

DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 700}


@pytest.fixture(scope="session")
def rendered(tmp_path_factory):
    """The path of a sample report, written once in each format."""
    folder = tmp_path_factory.mktemp("reports")

    @cache
    def write(name, kind):
        files = render_documents(getattr(sample_reports, name)(), Look(), [kind], sample_reports.ATTACHMENTS).files
        path = folder / f"{name}.{kind}"
        path.write_bytes(files[f"report.{kind}"])
        return path

    return write


@pytest.fixture(scope="module")
def browser(needs):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=needs("chromium"))


@pytest.fixture
def visit(browser, rendered):
    """Opens a sample report, or a file. The test fails if the page logs anything or asks for anything."""
    pages, trouble = [], []

    def open_page(name, viewport=DESKTOP, **options):
        address = (rendered(name, "html") if isinstance(name, str) else name).as_uri()
        page = browser.new_page(viewport=viewport, offline=True, **options)
        pages.append(page)
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.on("request", lambda asked: _is_allowed(asked) or trouble.append(asked.url))
        page.goto(address)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert trouble == []


def _is_allowed(request):
    return request.url.startswith("data:") or (request.is_navigation_request() and request.url.startswith("file:"))
