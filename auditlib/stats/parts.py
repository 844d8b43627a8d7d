"""Is a gap wider in one part than in the rest? Is any left without that part?"""

from collections.abc import Callable, Collection, Hashable, Mapping
from math import log, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from auditlib.stats.intervals import ALPHA, Floats

WIDER = ALPHA / 4
"""For one way to divide a group: by job, by employer, by period or by another attribute."""
OnScales = list[tuple[float, float]]
"""A gap and its variance, on each scale. The gap is negative if the first group is behind."""


def rate_sums(x1: Floats, n1: Floats, x2: Floats, n2: Floats, effect: float = 1) -> Floats:
    """Mantel and Haenszel's sums for the ratio and for the odds ratio, which add up over strata:
    for each, its numerator, its denominator and the numerator of its logarithm's variance."""
    n, x = n1 + n2, x1 + x2
    ratio = x1 * n2 / n, x2 * n1 / n, effect * (n1 * n2 * x - x1 * x2 * n) / n**2
    odds = x1 * (n2 - x2) / n, x2 * (n1 - x1) / n, effect * n1 * n2 * x * (n - x) / n**3
    return np.array([ratio, odds]).sum(axis=-1)


def on_log_scales(sums: Floats) -> OnScales:
    """A sum of nothing counts as a quarter, as half a person would in an even table."""
    found = ((max(above, 0.25), max(below, 0.25), spread) for above, below, spread in sums)
    return [(log(above / below), spread / (above * below)) for above, below, spread in found]


def mean_sums(gap: float, variance: float, mean: float) -> Floats:
    """For a weighted average of gaps in an amount: as they are, and as shares of the mean."""
    mean = abs(mean) or 1
    return np.array([[gap, 1], [gap * mean, mean**2]]) / variance


def on_linear_scales(sums: Floats) -> OnScales:
    return [(total / weight, 1 / weight) if weight > 1e-300 else (0, 0) for total, weight in sums]


class Breakdown(NamedTuple):
    """One pair's gap in each part of the data."""

    sums: Mapping[Hashable, Floats]
    scales: Callable[[Floats], OnScales]
    here: Hashable = None
    """The part in question."""

    def _without(self, parts: Collection[Hashable]) -> OnScales:
        rest = [sums for part, sums in self.sums.items() if part not in parts]
        return self.scales(np.sum(rest, axis=0)) if rest else []

    def is_wider_here(self) -> bool:
        """One-sidedly, on every scale, and allowing for the number of parts. On the ratio alone, a
        gap that is the same in log odds would be wider wherever few are selected."""
        if self.here not in self.sums or not (rest := self._without([self.here])):
            return False
        scales = zip(self.scales(self.sums[self.here]), rest, strict=True)
        return all(_p_under(a - b, u + v) < WIDER / len(self.sums) for (a, u), (b, v) in scales)

    def vanishes_without(self, parts: Collection[Hashable]) -> bool:
        """Whether the gap is there in all the parts together, and not in the others."""
        whole, rest = (self._without(gone)[:1] for gone in ((), parts))
        return _p_under(*whole[0]) < ALPHA and not (rest and _p_under(*rest[0]) < ALPHA / 2)


def _p_under(gap: float, variance: float) -> float:
    return float(ndtr(gap / sqrt(variance))) if variance > 0 else 1.0
