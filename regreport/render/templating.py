"""Fills the templates in Jinja's sandbox. A user's file takes the place of the built-in one of its name."""

import traceback
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from io import BytesIO
from pathlib import PurePath
from typing import Any, Literal

from jinja2 import BaseLoader, Environment, StrictUndefined, TemplateNotFound, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from regreport.characters import printable
from regreport.errors import Refusal, suggest
from regreport.render.abridge import abridge
from regreport.render.colours import readable, tint
from regreport.render.fonts import font_path
from regreport.render.look import ASSET_TYPES, TEMPLATE_SUFFIXES, Look

Medium = Literal["screen", "print"]
_BUILT_IN = "regreport/"
# It holds the policy that stops a browser from fetching anything, so it is always the built-in one.
_SHELL = "shell.html"
_PAGE = "report.html"
_JPEG_START = b"\xff\xd8\xff"


def fill(
    variables: Mapping[str, Any],
    look: Look,
    medium: Medium,
    attached: Sequence[str] = (),
    enclosed: Sequence[Mapping[str, Any]] = (),
) -> str:
    """`enclosed` are the variables of further pages, which follow this one in the same document."""
    accent = readable(look.accent)
    own = {
        "medium": medium,
        "attached": attached,
        "paper": look.paper,
        "accent": look.accent,
        "accent_text": accent,
        "accent_tint": tint(accent, 0.06),
        "logo": _data_url(look.logo_name, look.logo) if look.logo else None,
        "asset": lambda name: _asset(name, look),
        "font": _embedded_font,
    }
    environment = _environment(look.folder, tuple(look.files.items()))
    try:
        pages = [(each["run_id"], Markup(environment.get_template(_PAGE).render(each, **own))) for each in enclosed]
        indents = sorted({indent for each in (variables, *enclosed) for indent in each["indents"]})
        return environment.get_template(_BUILT_IN + _SHELL).render(variables, **own, enclosed=pages, indents=indents)
    except Exception as error:
        if place := _place_in_own_template(error, look):
            raise Refusal(f"{place}: {_explain(error)}\nCorrect the template, or remove output.templates.") from None
        raise


def compile_built_in() -> None:
    for name in _built_in_names():
        _environment("", ()).get_template(_BUILT_IN + name if name == _SHELL else name)


class _Loader(BaseLoader):
    def __init__(self, look: Look) -> None:
        self._look = look

    def get_source(self, environment: Environment, template: str) -> tuple[str, str, Callable[[], bool] | None]:
        if template in self._look.files and template.endswith(TEMPLATE_SUFFIXES):
            path = _own_path(self._look, template)
            try:
                return self._look.files[template].decode("utf-8-sig"), path, None
            except UnicodeDecodeError:
                raise Refusal(f"{path} is not UTF-8 text.\nSave it as UTF-8.") from None
        name = template.removeprefix(_BUILT_IN)
        if name not in _built_in_names():
            advice = suggest(name, [*_built_in_names(), *self._look.files])
            raise TemplateNotFound(template, f"there is no template '{template}'. {advice}")
        return (files("regreport.templates") / name).read_text("utf-8"), f"<{_BUILT_IN}{name}>", None


@cache
def _built_in_names() -> list[str]:
    return sorted(file.name for file in files("regreport.templates").iterdir() if file.name.endswith(TEMPLATE_SUFFIXES))


@lru_cache(maxsize=4)
def _environment(folder: str, own_files: tuple[tuple[str, bytes], ...]) -> Environment:
    """Kept, so that the reports of many groups compile their templates once."""
    return ImmutableSandboxedEnvironment(
        loader=_Loader(Look(folder=folder, files=dict(own_files))),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_finalize,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,
    )


def _finalize(value: object) -> object:
    if isinstance(value, str) and not isinstance(value, Markup):
        return printable(abridge(value))
    return "" if value is None else value


def _data_url(name: str, content: bytes) -> Markup:
    content = _in_rgb(content) if content.startswith(_JPEG_START) else content
    return Markup(f"data:{ASSET_TYPES[PurePath(name).suffix.lower()]};base64,{b64encode(content).decode()}")


def _in_rgb(jpeg: bytes) -> bytes:
    """PDF/A allows no CMYK beside the report's RGB colours."""
    from PIL import Image

    image, output = Image.open(BytesIO(jpeg)), BytesIO()
    if image.mode != "CMYK":
        return jpeg
    image.convert("RGB").save(output, "JPEG", quality=95, icc_profile=None)
    return output.getvalue()


@cache
def _embedded_font(name: str) -> Markup:
    return _data_url(f"{name}.ttf", font_path(name).read_bytes())


def _asset(name: str, look: Look) -> Markup:
    assets = [each for each in look.files if PurePath(each).suffix.lower() in ASSET_TYPES]
    if name not in assets:
        advice = suggest(name, assets) if assets else "Copy it there."
        raise LookupError(f"the templates folder has no image or font '{name}'. {advice}")
    return _data_url(name, look.files[name])


def _own_path(look: Look, name: str) -> str:
    return PurePath(look.folder, name).as_posix()


def _place_in_own_template(error: Exception, look: Look) -> str | None:
    """Jinja rewrites tracebacks so that they point into the templates."""
    if isinstance(error, Refusal):
        return None
    own = {_own_path(look, name) for name in look.files}
    lines = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    place = next((f"{path}, line {line}" for path, line in reversed(lines) if path in own), None)
    # A built-in template can also fail for want of something that the user's took away.
    return place or (look.folder if own else None)


def _explain(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return f'a template includes or extends itself. The built-in one is "{_BUILT_IN}NAME".'
    message = error.message if isinstance(error, TemplateSyntaxError) else str(error)
    return f"{(message or type(error).__name__).rstrip('.')}.".replace("?.", "?")
