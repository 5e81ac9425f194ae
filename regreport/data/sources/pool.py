"""Threads for a generator, which its caller may abandon."""

from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager


@contextmanager
def generator_pool(width: int) -> Iterator[Executor]:
    """An abandoned generator is closed by the garbage collector, at any moment. To join a thread then can deadlock."""
    pool, is_abandoned = ThreadPoolExecutor(width), False
    try:
        yield pool
    except GeneratorExit:
        is_abandoned = True
        raise
    finally:
        pool.shutdown(wait=not is_abandoned)
