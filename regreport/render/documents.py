"""Turns a Report into the documents of the chosen formats."""

import gc
import platform
import shutil
from collections.abc import Collection, Mapping
from dataclasses import replace

from regreport.document import Report
from regreport.formats import FORMATS
from regreport.render.libraries import load_matplotlib, load_matplotlib_alone, load_weasyprint, load_weasyprint_alone
from regreport.render.look import Look
from regreport.render.numbered import number_report
from regreport.render.rendered import Rendered
from regreport.render.templating import compile_built_in

_INSTALL_PANGO = {
    "apt-get": "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
    "dnf": "sudo dnf install pango",
    "pacman": "sudo pacman -S pango",
    "apk": "apk add pango harfbuzz-subset",
    "zypper": "sudo zypper install libpango-1_0-0 libharfbuzz-subset0",
}


def preload(formats: Collection[str]) -> None:
    """Do ahead of time whatever needs no report. It is for a process that does nothing but render."""
    gc.disable()  # layout makes many objects and frees few, so looking for garbage meanwhile only costs time
    load_matplotlib_alone()
    import regreport.render.html  # noqa: F401

    compile_built_in()
    if "pdf" in formats and load_weasyprint_alone():
        from regreport.render.pdf import warm_up

        warm_up()
    gc.freeze()


def render_documents(
    report: Report, look: Look, formats: Collection[str], attachments: Mapping[str, bytes]
) -> Rendered:
    """Where the PDF cannot be made, the HTML is made in any case."""
    chosen, problem = {name for name in formats if FORMATS[name].is_document}, None
    if "pdf" in chosen and not load_weasyprint():
        chosen, problem = (chosen - {"pdf"}) | {"html"}, _missing_pango()
    if not chosen:
        return Rendered({})
    load_matplotlib()
    from regreport.render.job import Job

    if look.linked_formats is None:
        look = replace(look, linked_formats=[name for name in formats if name != "pdf" or not problem])
    job = Job(number_report(report, look), look, attachments, for_phones="html" in chosen)
    documents = {each.file_name: each.module.write(job) for name, each in FORMATS.items() if name in chosen}
    warning = next((document.warning for document in documents.values() if document.warning), None)
    return Rendered({name: document.content for name, document in documents.items()}, problem, warning)


def _missing_pango() -> str:
    if platform.system() == "Darwin":
        command = "brew install pango"
    elif platform.system() == "Windows":
        command = "pacman -S mingw-w64-x86_64-pango   (in the shell of MSYS2, from https://www.msys2.org)"
    else:
        known = (command for manager, command in _INSTALL_PANGO.items() if shutil.which(manager))
        command = next(known, "conda install -c conda-forge pango")
    return (
        "The PDF was not written, because the Pango library is missing. The HTML report is complete.\n"
        f"Install it with: {command}\n"
        "Or leave the PDF out with --formats html."
    )
