"""SciPy has a BLAS of its own, which is loaded too late for the limit that a run sets at its start."""

from contextlib import AbstractContextManager
from functools import cache
from typing import Any


@cache
def _pools() -> Any:
    import scipy.linalg  # noqa: F401
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def one_scipy_thread() -> AbstractContextManager[object]:
    """So that the digits do not depend on the number of cores."""
    limits: AbstractContextManager[object] = _pools().limit(limits=1, user_api="blas")
    return limits
