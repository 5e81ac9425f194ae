"""The typefaces that ship with the templates, so that a report looks the same on every machine."""

from importlib.resources import files
from pathlib import Path

FONT_NAMES = ("sans", "sans-bold", "serif", "mono")


def font_path(name: str) -> Path:
    if name not in FONT_NAMES:
        raise LookupError(f"there is no built-in font '{name}'. Choose from: {', '.join(FONT_NAMES)}")
    return Path(str(files("regreport.templates")), "fonts", f"{name}.ttf")
