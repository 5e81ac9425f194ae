"""What a pass over the rows holds on to."""

import gc
import weakref

import numpy as np

from regreport.data.frame import Frame
from regreport.data.scan import chosen


def test_merging_chosen_rows_frees_them_with_no_garbage_collection():
    seen = []

    def last_row(frame):
        seen.append(weakref.ref(frame))
        frame.once("as a fit's residuals do", lambda: [frame])
        return np.array([len(frame) - 1])

    first, second = (Frame(np.array([row]), {}) for row in (1, 2))
    gc.disable()
    try:
        assert chosen(last_row).merge(first, second).row.tolist() == [2]
        assert [frame() for frame in seen] == [None]
    finally:
        gc.enable()
