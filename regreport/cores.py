"""How many threads or processes are worth starting."""

import os

MOST = 8  # each holds batches in memory, and more would wait for memory and the interpreter's lock


def cores() -> int:
    return min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, MOST)
