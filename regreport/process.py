"""Undoes what libraries do to the process that calls regreport."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


@contextmanager
def environment_kept(names: Iterable[str]) -> Iterator[None]:
    """Only these variables are restored, since another thread may be setting its own."""
    before = {name: os.environ.get(name) for name in names}
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
