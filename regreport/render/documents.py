"""Turns a Report into report.html and report.pdf."""

import contextlib
import gc
import platform
import shutil
from collections.abc import Collection, Iterator, Mapping

from regreport.document import Report
from regreport.render.libraries import load_matplotlib, load_weasyprint
from regreport.render.look import Look
from regreport.render.rendered import Rendered
from regreport.render.templating import compile_built_in, fill

_INSTALL_PANGO = {
    "apt-get": "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
    "dnf": "sudo dnf install pango",
    "pacman": "sudo pacman -S pango",
    "apk": "apk add pango harfbuzz-subset",
    "zypper": "sudo zypper install libpango-1_0-0 libharfbuzz-subset0",
}


def preload(formats: Collection[str]) -> None:
    """Do ahead of time whatever needs no report. It is for a process that does nothing but render."""
    gc.disable()
    load_matplotlib(sole_user=True)
    import regreport.render.page  # noqa: F401

    compile_built_in()
    if "pdf" in formats and load_weasyprint():
        from regreport.render.pdf import warm_up

        warm_up()
    gc.freeze()


def render_documents(
    report: Report, look: Look, formats: Collection[str], attachments: Mapping[str, bytes]
) -> Rendered:
    """Where the PDF cannot be made, the HTML is made in any case."""
    with _collector_paused():
        load_matplotlib(sole_user=False)
        from regreport.render.page import set_page

        prints = "pdf" in formats and load_weasyprint()
        problem = _missing_pango() if "pdf" in formats and not prints else None
        shows = "html" in formats or problem is not None
        files: dict[str, bytes] = {}
        if not (shows or prints):
            return Rendered(files)
        page = set_page(report, look, for_phones=shows)
        if shows:
            files["report.html"] = fill(page.variables, look, "screen").encode(errors="replace")
        if not prints:
            return Rendered(files, problem)
        from regreport.render.pdf import print_pdf

        printed = print_pdf(fill(page.variables, look, "print"), page, attachments, own_fonts=bool(look.files))
        files["report.pdf"] = printed.pdf
        return Rendered(files, warning=_missing_font(printed.missing) if printed.missing else None)


@contextlib.contextmanager
def _collector_paused() -> Iterator[None]:
    """Layout makes many objects and frees few, so looking for garbage meanwhile only costs time."""
    was_enabled = gc.isenabled()
    if not was_enabled:
        gc.collect()  # what the last report left; so the last report of all never waits for it
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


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


def _missing_font(characters: str) -> str:
    examples = ", ".join(f"{character} (U+{ord(character):04X})" for character in characters[:3])
    return (
        f"No font on this machine has characters such as {examples}. The PDF shows boxes for them, "
        "and so is not valid PDF/A.\n"
        "Install a font that has them, such as Noto (on Debian, fonts-noto-core and fonts-noto-cjk), and run again."
    )
