"""A hash table in arrays. A binary search for each row would cost ten times as much."""

import numpy as np

from regreport.stats.arrays import Hashes, Ints


class KeyIndex:
    """Where each of some distinct keys stands among them. A key whose slot is taken has the next free one."""

    def __init__(self, keys: Hashes) -> None:
        self.keys = keys
        self._bits = len(keys).bit_length() + 1
        homes, ranks = self._homes(keys), np.arange(len(keys))
        order = np.argsort(homes)
        slots = np.maximum.accumulate(homes[order] - ranks) + ranks
        # Every search ends at a free slot, so there is one past the last.
        self._places = np.full(slots.max(initial=2**self._bits) + 2, -1, np.int32)
        self._places[slots] = order

    def __len__(self) -> int:
        return len(self.keys)

    def _homes(self, keys: Hashes) -> Ints:
        """The key of a whole number has only its high bits set, so the halves are mixed first."""
        mixed = (keys ^ (keys >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
        return (mixed >> np.uint64(64 - self._bits)).view(np.int64)

    def places_of(self, keys: Hashes) -> Ints:
        """−1 for a key that is not among them."""
        if not len(self):
            return np.full(len(keys), -1)
        slots = self._homes(keys)
        places = self._places.take(slots).astype(np.int64)
        unsettled = np.flatnonzero((self.keys.take(places) != keys) & (places >= 0))
        slots, keys = slots[unsettled], keys[unsettled]
        while len(unsettled):
            slots += 1
            places[unsettled] = found = self._places.take(slots)
            goes_on = np.flatnonzero((self.keys.take(found) != keys) & (found >= 0))
            unsettled, slots, keys = unsettled[goes_on], slots[goes_on], keys[goes_on]
        return places
