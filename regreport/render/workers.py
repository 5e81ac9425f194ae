"""What a process that only renders does first, and what is said if it dies."""

import multiprocessing
import os
import signal
import threading

KILLED = "The process that draws the report was killed. The machine may be out of memory."


def become_worker() -> None:
    """It leaves signals to its parent, and ends when that does."""

    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # the parent's handler is for the parent's files
    threading.Thread(target=leave_with_parent, daemon=True).start()
