"""Exact summaries of sorted values, each of which stands for `count` people."""

from math import fsum, sqrt

import numpy as np
import scipy

from auditlib.stats.intervals import Floats

EXACT_UP_TO = 10_000


def _blocks(length: int, size: int = 50_000) -> list[slice]:
    """Few enough values at a time for the sums to stay in the processor's cache."""
    return [slice(start, start + size) for start in range(0, length, size)]


def value_at(values: Floats, count: np.ndarray, ranks: list[int]) -> Floats:
    """The values of the people at these ranks, the lowest being 1."""
    return values[np.searchsorted(np.cumsum(count), ranks)]


def middle_pair(values: Floats, count: np.ndarray) -> tuple[float, float]:
    """The two middle values, whose mean is the median. They are one value in an odd sample."""
    n = int(count.sum())
    lower, upper = value_at(values, count, [(n + 1) // 2, n // 2 + 1])
    return float(lower), float(upper)


def mean_and_deviation(values: Floats, count: np.ndarray) -> tuple[float, float]:
    """The mean and the sample standard deviation of two or more people."""
    n, blocks = count.sum(), _blocks(len(values))
    mean = fsum((values[at] * count[at]).sum() for at in blocks) / n
    squares = fsum((np.square(values[at] - mean) * count[at]).sum() for at in blocks)
    return float(mean), sqrt(squares / (n - 1))


def people_around(values: Floats, count: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each value, how many people are under it, and how many at or under it."""
    up_to = np.cumsum(count, dtype=np.uint32)  # half the memory, and above the limit on people
    under, tied = np.append(np.uint32(0), up_to[:-1]), values[1:] == values[:-1]
    # Tied values all take the first one's `under` and the last one's `up_to`.
    under[1:][tied], up_to[:-1][tied] = 0, up_to[-1]
    np.maximum.accumulate(under, out=under)
    np.minimum.accumulate(up_to[::-1], out=up_to[::-1])
    return under, up_to


def ks_statistic(count: np.ndarray, under: np.ndarray, up_to: np.ndarray, everyone: int) -> float:
    """The largest distance between a group's distribution function and everyone's.

    The arrays are at the group's own sorted values, which is where that distance peaks: just at
    one of them if the group is ahead, just before one if it is behind. Both shares are multiplied
    by n * everyone, so that the arithmetic is in whole numbers.
    """
    own = np.cumsum(count, dtype=np.int64)
    n = own[-1]
    ahead = behind = 0
    for at in _blocks(len(own)):
        ahead = max(ahead, (own[at] * everyone - up_to[at] * n).max())
        behind = max(behind, (under[at] * n - (own[at] - count[at]) * everyone).max())
    return float(max(ahead, behind) / (n * everyone))


def ks_p_value(distance: float, n1: float, n2: float) -> float:
    """The large-sample p-value of a distance between two separate samples."""
    n = round(n1 * n2 / (n1 + n2))
    if n <= EXACT_UP_TO:
        return float(scipy.stats.kstwo.sf(distance, max(n, 1)))
    # The finite-sample sum takes seconds here. Its limit, with the first correction, agrees.
    return float(scipy.stats.kstwobign.sf(distance * sqrt(n) + 1 / (6 * sqrt(n))))
