"""Who renders the documents: this process, or others that load their libraries while this one fits the model."""

import gc
import multiprocessing
import sys
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from regreport.cores import cores
from regreport.errors import RegreportError
from regreport.formats import FORMATS
from regreport.render import printer
from regreport.render.rendered import Rendered
from regreport.render.workers import KILLED, become_worker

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
    can_fork = sys.platform == "linux"
    # Many reports keep every core busy, so a helper for the PDF would gain them nothing.
    has_helper = "pdf" in formats and can_fork and not many and cores() > 1
    context = multiprocessing.get_context("fork" if can_fork else "spawn")
    with printer.helper() if has_helper else nullcontext():
        pool = ProcessPoolExecutor(cores() if many else 1, context, _get_ready, ("pdf" in formats and not has_helper,))
        pool.submit(int)  # workers start with the first job
        started = multiprocessing.active_children()
        try:
            yield Renderer(pool)
        except BrokenExecutor:
            raise RegreportError(KILLED) from None
        finally:
            for worker in started:
                worker.kill()
            pool.shutdown(cancel_futures=True)


def _get_ready(with_weasyprint: bool) -> None:
    become_worker()
    from regreport.render.documents import preload

    preload(with_weasyprint)


def _after_collecting(job: Callable[[], Rendered]) -> Rendered:
    """A worker frees a report's garbage when the next one comes, so the last of all never waits for that."""
    gc.collect()
    return job()


def _render(report: "Report", look: "Look", formats: Collection[str], attachments: Mapping[str, bytes]) -> Rendered:
    from regreport.render.documents import render_documents

    return render_documents(report, look, formats, attachments)
