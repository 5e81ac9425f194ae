"""Who summarises the parts of a table: threads of this process, or Dask workers."""

import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from types import ModuleType
from typing import Any, TypeVar

from regreport.cores import cores
from regreport.data.table import Part
from regreport.errors import RegreportError
from regreport.process import environment_kept

with environment_kept(["KMP_DUPLICATE_LIB_OK"]):  # which this import sets
    from threadpoolctl import threadpool_limits

T = TypeVar("T")
Progress = Callable[[str, int, int], None]  # what is being done, steps done, steps in all

CONNECT_SECONDS = 5
WORKER_SECONDS = 30


def silent(what: str, done: int, steps: int) -> None:
    pass


@dataclass
class Engine:
    """Without `submit`, the calling thread does the work."""

    submit: Callable[..., Any] | None = None
    width: int = 1
    progress: Progress = silent
    passes: int = 0
    is_cluster: bool = False

    def map(self, summarise: Callable[[Part], T], parts: Sequence[Part]) -> Iterator[T]:
        """In the parts' order, with few enough under way that waiting summaries stay small."""
        self.passes += 1
        running: deque[Any] = deque()
        for done, part in enumerate(parts):
            self.progress(f"Pass {self.passes} over the rows", done, len(parts))
            if self.submit is None:
                yield summarise(part)
                continue
            running.append(self.submit(summarise, part))
            if len(running) > 2 * self.width:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def one_blas_thread() -> AbstractContextManager[object]:
    """One for each part is faster than sharing, and the digits then do not depend on the number of cores."""
    limits: AbstractContextManager[object] = threadpool_limits(1, "blas")
    return limits


@contextmanager
def start_engine(dask: str | None, progress: Progress = silent) -> Iterator[Engine]:
    with ExitStack() as stack:
        stack.enter_context(one_blas_thread())
        if dask:
            yield _dask_engine(dask, stack, progress)
        else:
            width = cores()
            pool = ThreadPoolExecutor(width)
            stack.callback(pool.shutdown, cancel_futures=True)
            yield Engine(pool.submit, width, progress)


def _on_worker(summarise: Callable[[Part], T], part: Part) -> T:
    """A worker that no nanny started has a BLAS thread for each core, and they would fight over them."""
    with one_blas_thread():
        return summarise(part)


def _local_cluster(distributed: Any, stack: ExitStack) -> Any:
    from dask.config import get

    # Dask hands these to its workers through this process's environment.
    variables = [*get("distributed.nanny.pre-spawn-environ"), "PYTHONHASHSEED", "__DASK_PARENT_PID"]
    stack.enter_context(environment_kept(variables))
    # A spawned worker would run the caller's script again, and needs nothing from it.
    script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        cluster = distributed.LocalCluster(
            n_workers=cores(),
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            worker_dashboard_address=None,
            # Even without a dashboard, the scheduler and the workers serve HTTP, by default on every interface.
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        )
    finally:
        sys.modules["__main__"] = script
    return stack.enter_context(cluster)


def _dask_engine(address: str, stack: ExitStack, progress: Progress) -> Engine:
    try:
        import distributed
    except ImportError:
        raise RegreportError("engine.dask needs Dask. Install regreport with its extra: regreport[dask]") from None
    dask: Any = distributed
    target = _local_cluster(dask, stack) if address == "local" else address
    try:
        client = stack.enter_context(dask.Client(target, timeout=CONNECT_SECONDS, set_as_default=False))
        client.wait_for_workers(1, timeout=WORKER_SECONDS)
    except (OSError, ValueError) as error:
        raise RegreportError(
            f"No Dask scheduler with workers answers at {address}: {error}\n"
            "Check engine.dask, or remove it to run in this process."
        ) from None

    def submit(summarise: Callable[[Part], Any], part: Part) -> Any:
        return client.submit(_on_worker, summarise, part, pure=False)

    return Engine(submit, sum(client.nthreads().values()), progress, is_cluster=True)
