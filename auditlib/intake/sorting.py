"""Millions of scores put in order."""

import numpy as np

from auditlib.stats.intervals import Floats
from auditlib.threads import two_at_a_time


def ascending(values: Floats) -> np.ndarray:
    """As a stable `np.argsort`, less the places of NaNs, and several times faster."""
    some = values[:: len(values) // 1_000 + 1]
    middle = np.median(some[~np.isnan(some)]) if not np.isnan(some).all() else 0
    low_bits = 2 ** len(values).bit_length() - 1

    def order(half: np.ndarray) -> np.ndarray:
        # NumPy sorts numbers much faster than places. So each place rides in the last bits of its
        # value, and the second sort has only to part the values that this made equal.
        places = np.flatnonzero(half)
        keys = values[places]
        keys -= keys.min(initial=middle)  # floats of one sign sort as their bits do
        packed = keys.view(np.int64)
        packed &= ~low_bits
        packed |= places
        packed.sort()
        places = (packed & low_bits).astype(np.int32)
        return places[np.argsort(values.take(places, out=keys, mode="clip"), kind="stable")]

    return np.concatenate([*two_at_a_time(order, [values < middle, values >= middle])])
