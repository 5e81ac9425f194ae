"""The output formats, as a command line or a call names them."""

from collections.abc import Iterable
from typing import get_args

from regreport.config.schema import Format
from regreport.errors import Refusal, suggest


def chosen_formats(formats: Iterable[str] | str) -> tuple[str, ...]:
    names = [name.strip().lower() for name in (formats.split(",") if isinstance(formats, str) else formats)]
    for name in filter(None, names):
        if name not in get_args(Format):
            raise Refusal(f"There is no format '{name}'. {suggest(name, get_args(Format))}")
    return tuple(filter(None, names))
