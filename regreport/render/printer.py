"""Who runs WeasyPrint: this process, or a helper that loads it while this one loads matplotlib."""

import gc
import multiprocessing
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import TypeVar, cast

from regreport.errors import RegreportError
from regreport.render.libraries import load_weasyprint, load_weasyprint_alone
from regreport.render.rendered import Document, Printable
from regreport.render.workers import KILLED, become_worker

Result = TypeVar("Result")
_to_helper: Connection | None = None


@contextmanager
def helper() -> Iterator[None]:
    """One process that is forked meanwhile may print through it. A pool would start a thread before that fork."""
    global _to_helper
    context = multiprocessing.get_context("fork")
    _to_helper, own_end = context.Pipe()
    process = context.Process(target=_serve, args=(own_end,), daemon=True)
    process.start()
    own_end.close()
    try:
        yield
    finally:
        process.kill()
        process.join()
        _to_helper.close()
        _to_helper = None


def _serve(requests: Connection) -> None:
    become_worker()
    preload()
    with suppress(EOFError, OSError):
        while True:
            job, arguments = requests.recv()
            try:
                result = job(*arguments)
            except Exception as error:
                requests.send((None, error))
            else:
                requests.send((result, None))


def preload() -> None:
    gc.disable()  # layout makes many objects and frees few, so looking for garbage meanwhile only costs time
    if load_weasyprint_alone():
        from regreport.render.printing import warm_up

        warm_up()


def can_print() -> bool:
    return _run(load_weasyprint)


def print_pdf(page: Printable) -> Document:
    return _run(_print, page)


def _run(job: Callable[..., Result], *arguments: object) -> Result:
    if _to_helper is None:
        return job(*arguments)
    try:
        _to_helper.send((job, arguments))
        result, error = _to_helper.recv()
    except (EOFError, OSError):
        raise RegreportError(KILLED) from None
    if error:
        raise error
    return cast(Result, result)


def _print(page: Printable) -> Document:
    from regreport.render import printing

    return printing.print_pdf(page)
