"""The report as a PDF."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from regreport.render import printer
from regreport.render.job import Job
from regreport.render.page import set_page
from regreport.render.rendered import Document, Printable
from regreport.render.templating import fill


def write(job: Job) -> Document:
    enclosed = [set_page(each, job.look, for_phones=False) for each in job.numbered.enclosed]
    html = fill(job.page.variables, job.look, "print", list(job.attachments), [page.variables for page in enclosed])
    drawings = [drawing for page in (job.page, *enclosed) for drawing in page.drawings]
    date = job.numbered.moment or datetime.now(UTC)
    return printer.print_pdf(Printable(html, drawings, job.attachments, date, bool(job.look.files)))


def read_text(path: Path) -> Iterator[str]:
    """The pages' text without its spacing, which depends on the machine's Pango, and then the attachments."""
    import pypdf

    try:
        reader = pypdf.PdfReader(path)
        text = "".join(word for page in reader.pages for word in page.extract_text().split())
        attached = [f"{name} {contents}" for name, contents in sorted(reader.attachments.items())]
    except Exception as error:  # pypdf raises errors of many kinds on a damaged file
        raise ValueError(error) from None
    yield from (text, *attached)
