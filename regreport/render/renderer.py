"""Who renders the documents: this process, or others that load their libraries while this one fits the model."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from regreport.cores import cores
from regreport.errors import RegreportError
from regreport.formats import FORMATS
from regreport.render.rendered import Rendered

if TYPE_CHECKING:
    from regreport.document import Report
    from regreport.render.look import Look


@dataclass(frozen=True)
class Renderer:
    pool: Executor | None = None

    def start(
        self, report: "Report", look: "Look", formats: Collection[str], attachments: Mapping[str, bytes]
    ) -> Callable[[], Rendered]:
        """What it gives waits for the documents."""
        job = partial(_render, report, look, formats, attachments)
        return job if self.pool is None else self.pool.submit(_after_collecting, job).result

    def page(self, report: "Report", look: "Look") -> bytes:
        return self.start(report, look, ["html"], {})().files[FORMATS["html"].file_name]


@contextmanager
def start_renderer(formats: Collection[str], many: bool) -> Iterator[Renderer]:
    """Call it before any thread starts, since it forks."""
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(cores() if many else 1, context, _get_ready, (formats,))
    pool.submit(int)  # workers start with the first job
    started = multiprocessing.active_children()
    try:
        yield Renderer(pool)
    except BrokenExecutor:
        raise RegreportError(
            "The process that draws the report was killed. The machine may be out of memory."
        ) from None
    finally:
        for worker in started:
            worker.kill()
        pool.shutdown(cancel_futures=True)


def _get_ready(formats: Collection[str]) -> None:
    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # the parent's handler is for the parent's files
    threading.Thread(target=leave_with_parent, daemon=True).start()
    from regreport.render.documents import preload

    preload(formats)


def _after_collecting(job: Callable[[], Rendered]) -> Rendered:
    """A worker frees a report's garbage when the next one comes, so the last of all never waits for that."""
    gc.collect()
    return job()


def _render(report: "Report", look: "Look", formats: Collection[str], attachments: Mapping[str, bytes]) -> Rendered:
    from regreport.render.documents import render_documents

    return render_documents(report, look, formats, attachments)
