"""Chart records to SVG: the only user of matplotlib."""

import logging

# On import, matplotlib warns of a read-only home folder and of its search for fonts. Neither bears on a report.
_log = logging.getLogger("matplotlib")
_level = _log.level
_log.setLevel(logging.ERROR)
try:
    import matplotlib.font_manager  # noqa: F401
finally:
    _log.setLevel(_level)
