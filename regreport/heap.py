"""Settings of glibc's allocator, for a process that is ours alone."""

import os
import sys

# Each setting's number in malloc.h and its value, by the variable with which a user may set it instead.
_SETTINGS = {
    # Each thread would get a heap, and what one frees would be of no use to the others.
    "MALLOC_ARENA_MAX": (-8, 1),
    # A batch's arrays would go back to the system, and the next batch would fault their pages in again.
    "MALLOC_MMAP_THRESHOLD_": (-3, 16 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": (-1, 64 * 2**20),
}


def tune_heap() -> None:
    if sys.platform != "linux":
        return
    import ctypes

    if set_option := getattr(ctypes.CDLL(None), "mallopt", None):
        for variable, setting in _SETTINGS.items():
            if variable not in os.environ:
                set_option(*setting)
