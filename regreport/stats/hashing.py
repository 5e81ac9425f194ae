"""Seeded keys that depend on a row's number or values alone, never on how the rows were batched."""

import numpy as np
from numpy.typing import NDArray

from regreport.stats.arrays import Floats, Hashes, Ints, Mask


def scrambled(bits: Hashes) -> Hashes:
    """SplitMix64's output function."""
    bits = bits + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


def text_keys(bounds: NDArray[np.int32], letters: NDArray[np.uint8]) -> Hashes:
    """For texts laid end to end, given where each starts and where the last ends."""
    places = np.arange(len(letters)) - np.repeat(bounds[:-1], np.diff(bounds))
    running = np.append(np.uint64(0), np.cumsum(scrambled(places.astype(np.uint64) << np.uint64(32) | letters)))
    return np.diff(running[bounds])


def run_starts(keys: Hashes) -> Mask:
    """Among sorted keys, the first of each value."""
    return np.append(True, keys[1:] != keys[:-1])[: len(keys)]


def seeded_uniform(keys: Ints | Hashes, seed: int) -> Floats:
    """A uniform number in [0, 1) for each key."""
    salt = scrambled(np.array([seed], np.uint64))
    return np.asarray((scrambled(keys.astype(np.uint64) ^ salt) >> np.uint64(11)) * 2.0**-53, float)
