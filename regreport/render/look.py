"""The user's own look: accent, paper, logo, sections, commentary and templates. Rendering opens no file of theirs."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path

from regreport.config.schema import ConfigFile, DocumentSettings
from regreport.errors import Refusal

TEMPLATE_SUFFIXES = (".html", ".css", ".js")
IMAGE_TYPES = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".svg": "image/svg+xml"}
ASSET_TYPES = IMAGE_TYPES | {".ttf": "font/ttf", ".otf": "font/otf", ".woff": "font/woff", ".woff2": "font/woff2"}
_MOST_LOGO_BYTES = 1_000_000
_MOST_TEMPLATE_BYTES = 10_000_000
_DEFAULTS = DocumentSettings()


@dataclass(frozen=True)
class Look:
    """`files` holds the templates folder by relative name; `folder` is that folder as the config spells it.

    `linked_formats` are those that the HTML links to, if they are not those written with it.
    """

    accent: str = _DEFAULTS.accent
    paper: str = _DEFAULTS.paper
    logo: bytes | None = None
    logo_name: str = ""
    folder: str = ""
    files: Mapping[str, bytes] = field(default_factory=dict)
    sections: Sequence[str] | None = None
    commentary: Mapping[str, str] = field(default_factory=dict)
    linked_formats: Sequence[str] | None = None

    @property
    def hashes(self) -> Mapping[str, str]:
        """SHA-256 of each file that shapes the document, under a name that says nothing of the author's folders."""
        contents = {f"templates/{name}": content for name, content in self.files.items()}
        if self.logo is not None:
            contents[f"logo/{self.logo_name}"] = self.logo
        return {name: hashlib.sha256(contents[name]).hexdigest() for name in sorted(contents)}


def load_look(config_file: ConfigFile) -> Look:
    document, folder = config_file.config.document, config_file.config.output.templates
    homes = [config_file.folder.resolve()]
    files: dict[str, bytes] = {}
    if folder is not None:
        homes.append((config_file.folder / folder).resolve())
        files = _read_templates(homes[-1], f"{config_file.place('output', 'templates')}: '{folder}'")
    logo = None
    if document.logo is not None:
        place = f"{config_file.place('document', 'logo')}: '{document.logo}'"
        logo = _read_logo(config_file.folder / document.logo, homes, place)
    return Look(
        accent=document.accent,
        paper=document.paper,
        logo=logo,
        logo_name=Path(document.logo or "").name,
        folder=folder or "",
        files=files,
        sections=document.sections,
        commentary=dict(document.commentary.items()),
    )


def _read_templates(folder: Path, place: str) -> dict[str, bytes]:
    if not folder.is_dir():
        raise Refusal(f"{place} is not a folder.\nGive the folder of your templates, relative to the config.")
    files: dict[str, bytes] = {}
    room = _MOST_TEMPLATE_BYTES
    for path in sorted(folder.iterdir()):
        if path.suffix.lower() not in (*TEMPLATE_SUFFIXES, *ASSET_TYPES) or path.name.startswith("."):
            continue
        if not path.resolve().is_relative_to(folder):
            raise Refusal(f"{place} holds {path.name}, a link to a file outside it.\nCopy the file into the folder.")
        files[path.name] = _read(path, room, place, "Keep the templates, their images and fonts under 10 MB in all.")
        room -= len(files[path.name])
    if not any(name.endswith(TEMPLATE_SUFFIXES) for name in files):
        raise Refusal(f"{place} holds no template.\nAdd one, such as custom.css or report.html, or remove the key.")
    return files


def _read_logo(path: Path, homes: list[Path], place: str) -> bytes:
    if not any(path.resolve().is_relative_to(home) for home in homes):
        raise Refusal(f"{place} is outside the config's and the templates' folders.\nCopy it beside the config.")
    media_type = IMAGE_TYPES.get(path.suffix.lower())
    if media_type is None:
        raise Refusal(f"{place} is not a PNG, JPEG or SVG file.\nSave the logo in one of those formats.")
    logo = _read(path, _MOST_LOGO_BYTES, place, "Save the logo under 1 MB: it is printed 12 mm high.")
    if not (_is_svg(logo) if media_type == "image/svg+xml" else _is_bitmap(logo)):
        raise Refusal(f"{place} cannot be read as a {path.suffix} image.\nSave it again as PNG, JPEG or SVG.")
    return logo


def _read(path: Path, most_bytes: int, place: str, fix_size: str) -> bytes:
    if not path.is_file():
        raise Refusal(f"{place}: there is no file {path.name}.\nPaths are relative to the config.")
    try:
        if path.stat().st_size > most_bytes:
            raise Refusal(f"{place} is too large.\n{fix_size}")
        return path.read_bytes()
    except OSError as error:
        raise Refusal(f"{place}: cannot read {path.name}: {error.strerror}.") from None


def _is_svg(content: bytes) -> bool:
    from xml.etree import ElementTree

    try:
        return ElementTree.fromstring(content).tag == "{http://www.w3.org/2000/svg}svg"
    except (ElementTree.ParseError, LookupError, ValueError):
        return False


def _is_bitmap(content: bytes) -> bool:
    from PIL import Image

    try:
        Image.open(BytesIO(content), formats=("PNG", "JPEG")).load()
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        return False
    return True
