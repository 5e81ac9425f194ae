"""Imports matplotlib and WeasyPrint quickly and quietly, whatever the machine lacks."""

import atexit
import contextlib
import io
import logging
import os
import platform
import shutil
from collections.abc import Iterator
from functools import cache


def load_matplotlib(sole_user: bool) -> None:
    """With no writable home, matplotlib warns, makes a temporary folder, and reads every font on the machine.

    A report needs none of those fonts. Where nobody else draws in this process, they are skipped, and the folder
    is removed at once, since the process may be killed.
    """
    log = logging.getLogger("matplotlib")
    level, configured = log.level, os.environ.get("MPLCONFIGDIR")
    log.setLevel(logging.ERROR)
    try:
        import matplotlib

        folder = matplotlib.get_cachedir()
        disposable = sole_user and os.environ.get("MPLCONFIGDIR") != configured
        if disposable:
            os.environ["MPL_IGNORE_SYSTEM_FONTS"] = "1"
        import matplotlib.font_manager
    finally:
        log.setLevel(level)
    if disposable:
        shutil.rmtree(folder)
        atexit.register(os.mkdir, folder)  # for matplotlib's own clean-up to find


@cache
def load_weasyprint() -> bool:
    """Whether a PDF can be made."""
    try:
        # Without Pango, WeasyPrint prints a banner before it fails.
        with contextlib.redirect_stdout(io.StringIO()), _no_library_search():
            import weasyprint  # noqa: F401
    except OSError:
        return False
    return True


@contextlib.contextmanager
def _no_library_search() -> Iterator[None]:
    """WeasyPrint tries each library's Windows names first, and on Linux the search for each runs gcc and ld.

    That is a third of its import, and needless: the Linux names follow, and load with no search.
    """
    import ctypes.util

    search = ctypes.util.find_library
    if platform.system() == "Linux":
        ctypes.util.find_library = lambda name: None
    try:
        yield
    finally:
        ctypes.util.find_library = search
