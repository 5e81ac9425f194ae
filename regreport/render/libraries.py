"""Imports matplotlib and WeasyPrint quietly, whatever the machine lacks."""

import atexit
import contextlib
import io
import logging
import os
import platform
import shutil
from functools import cache

from regreport.process import environment_kept


@cache
def load_matplotlib() -> None:
    """With no writable home, matplotlib warns, and puts a temporary folder of its own into the environment."""
    log = logging.getLogger("matplotlib")
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        with environment_kept(["MPLCONFIGDIR"]):
            import matplotlib.backends.backend_svg  # noqa: F401
    finally:
        log.setLevel(level)


@cache
def load_weasyprint() -> bool:
    """Whether a PDF can be made."""
    try:
        import weasyprint  # noqa: F401
    except OSError:
        return False
    return True


def load_matplotlib_alone() -> None:
    """For a process that only renders. With no writable home, matplotlib would read every font on the machine.

    A report needs none of those fonts. The temporary folder is removed at once, since the process may be killed.
    """
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    configured = os.environ.get("MPLCONFIGDIR")
    import matplotlib

    folder = matplotlib.get_cachedir()
    if os.environ.get("MPLCONFIGDIR") != configured:
        os.environ["MPL_IGNORE_SYSTEM_FONTS"] = "1"
        import matplotlib.font_manager

        shutil.rmtree(folder)
        atexit.register(os.mkdir, folder)  # for matplotlib's own clean-up to find


def load_weasyprint_alone() -> bool:
    """For a process that only renders. WeasyPrint tries each library's Windows names first, running gcc and ld.

    On Linux that is a third of its import, and needless: the Linux names follow, and load with no search.
    """
    import ctypes.util

    if platform.system() == "Linux":
        ctypes.util.find_library = lambda name: None
    with contextlib.redirect_stdout(io.StringIO()):  # without Pango, it prints a banner before it fails
        return load_weasyprint()
