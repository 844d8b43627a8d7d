"""Intervals and tests for texts that are each measured more than one way.

Every function takes one value per text, and leaves out NaN.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from math import ceil, sqrt

import numpy as np
from scipy.special import bdtr, ndtri, stdtr, stdtrit

from auditlib.stats.intervals import ALPHA, Floats, RatioBounds, Z, wilson

FEW = 10  # with fewer texts that stand apart, their spread is no guide to the next text's
ROUNDING = 1e-12


@dataclass(frozen=True)
class Proportion:
    count: int
    total: int
    value: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Difference:
    """A mean of paired differences, its 95% interval, and the two-sided p-value against zero."""

    total: int
    value: float | None = None
    low: float | None = None
    high: float | None = None
    p: float = 1
    deviation: float = 0

    @property
    def excludes_zero(self) -> bool:
        return self.low is not None and self.high is not None and (self.low > 0 or self.high < 0)

    @property
    def reach(self) -> float | None:
        """The largest effect, either way, inside the interval."""
        return None if self.low is None or self.high is None else max(-self.low, self.high)


@lru_cache(maxsize=4096)
def _wilson(count: float, total: float, alpha: float = ALPHA) -> tuple[float, float]:
    low, high = wilson(count, total, alpha)
    return float(low), float(high)


def share(happened: Floats) -> Proportion:
    """The share of ones, with its Wilson interval: 156 of 2,000 is 6.70% to 9.06%."""
    count, total = int(np.nansum(happened)), int(np.isfinite(happened).sum())
    if not total:
        return Proportion(0, 0)
    return Proportion(count, total, count / total, *_wilson(count, total))


def mean_difference(differences: Floats, span: float = 1) -> Difference:
    """The mean with its t interval and test. `span` is the largest difference possible.

    Two guards keep sparse data honest. When all but a few differences are alike, the interval is
    taken after adding two texts, so that it has width: at -span and +span if they are at 0 or an
    extreme, and otherwise at 0 and at twice their value. With no span there is no interval. And
    with m texts that differ, p is at least 2 / 2^m, the chance that all m fall on one side. When
    every difference is of one size, the test is the exact sign test, which is McNemar's.
    """
    d = differences[np.isfinite(differences)]
    d = np.where(np.abs(d) < ROUNDING, 0, d)
    if len(d) < 2 or not span:
        return Difference(len(d), float(d[0]) if len(d) else None)
    mean, deviation, moved = float(d.mean()), float(d.std(ddof=1)), d[d != 0]
    padded, usual = d, np.median(d)
    if min((d != value).sum() for value in (0, span, -span)) < FEW:
        padded = np.append(d, [span, -span])
    elif (np.abs(d - usual) >= ROUNDING).sum() < FEW:
        padded = np.append(d, [0, 2 * usual])
    margin = stdtrit(len(padded) - 1, 1 - ALPHA / 2) * padded.std(ddof=1) / sqrt(len(padded))
    low, high = min(padded.mean() - margin, mean), max(padded.mean() + margin, mean)
    if len(moved) == 0:
        p = 1.0
    elif np.ptp(np.abs(moved)) < ROUNDING:
        p = min(1, 2 * bdtr(min((moved > 0).sum(), (moved < 0).sum()), len(moved), 0.5))
    else:
        t = abs(mean) / deviation * sqrt(len(d))
        p = max(2 * stdtr(len(d) - 1, -t), 2.0 ** (1 - len(moved)))
    if np.abs(d).max() <= span:
        low, high = max(low, -span), min(high, span)
    return Difference(len(d), mean, float(low), float(high), float(p), deviation)


def across_sets(differences: Floats, sets: Sequence[int], span: float = 1) -> Difference:
    """The same across sets of names, each with the mean of its texts. A name's own quirk is shared
    by every text that bears it, so more texts cannot average it away. With no sets, by text."""
    if not len(sets):
        return mean_difference(differences, span)
    known = np.isfinite(differences)
    _, which, sizes = np.unique(np.asarray(sets)[known], return_inverse=True, return_counts=True)
    found = mean_difference(np.bincount(which, differences[known]) / sizes, span)
    if len(sizes) < 2:
        return found
    return replace(found, total=int(known.sum()), deviation=found.deviation * sqrt(sizes.mean()))


def effect_of_sets(differences: Floats, sets: Sequence[int]) -> float:
    """The square of how much wider the t interval is across sets than across texts; at least 1."""
    count, by_text = len(np.unique(sets)), mean_difference(differences)
    if count < 2 or not by_text.deviation:
        return 1
    t_sets, t_texts = stdtrit([count - 1, by_text.total - 1], 1 - ALPHA / 2)
    wider = t_sets * across_sets(differences, sets).deviation / (t_texts * by_text.deviation)
    return max(float(wider), 1) ** 2


def texts_needed(deviation: float, effect: float) -> int:
    """Texts for an 80% chance that the interval leaves out `effect`, when the true one is zero.

    This is ((1.96 + 0.84) * deviation / effect)^2: 126 for a deviation of 0.2 and an effect of
    0.05. It is at least 3 / effect, which a change that was never seen needs (the rule of three).
    """
    z = Z + ndtri(0.8)
    return ceil(max((z * deviation / effect) ** 2, 3 / effect))


def ratio_bounds(
    first: Floats, second: Floats, alpha: float = ALPHA, effect: float = 1
) -> tuple[float, float]:
    """An interval for mean(first) / mean(second), two rates over the same texts.

    The method of variance estimates recovery (MOVER) joins the rates' Wilson intervals through
    their correlation. Values are 1, 0, or a share of a tied place. The correlation is taken after
    adding half a text to each cell of the paired table, so that full agreement still has width.
    Every count is divided by the design `effect`.
    """
    sums = len(first), first.sum(), second.sum(), np.minimum(first, second).sum()
    n, x, y, both = (float(total) / effect for total in sums)
    a, b, c, d = (cell + 0.5 for cell in (both, x - both, y - both, n - x - y + both))
    r = (a * d - b * c) / sqrt((a + b) * (c + d) * (a + c) * (b + d)) if x and y else 0

    def lower(top: float, bottom: float) -> float:
        """The R under the estimate at which the lower MOVER bound of p - R q is zero."""
        if top == 0:
            return 0
        p, q = top / n, bottom / n
        down, up = p - _wilson(top, n, alpha)[0], _wilson(bottom, n, alpha)[1] - q
        half_b, constant = p * q - r * down * up, p**2 - down**2
        return constant / (half_b + sqrt(max(half_b**2 - (q**2 - up**2) * constant, 0)))

    return lower(x, y), 1 / lower(y, x) if y else np.inf


def paired_ratio_to_highest(
    listed: Sequence[Floats], sets: Sequence[int], *_: object, **__: object
) -> RatioBounds:
    """`ratio_to_highest` for one table whose groups are versions of the same texts.

    The test for a gap is the paired one. There is none for being under the threshold. With `sets`
    of names, an interval allows for their design effect.
    """

    def bounds(first: Floats, second: Floats, alpha: float) -> tuple[float, float]:
        return ratio_bounds(first, second, alpha, effect_of_sets(first - second, sets))

    k, low, high, p_gap = len(listed), [], [], []
    for i, own in enumerate(listed):
        rivals = [rival for j, rival in enumerate(listed) if j != i]
        low.append(min(1, *(bounds(own, rival, ALPHA)[0] for rival in rivals)))
        high.append(min(1, *(bounds(own, rival, ALPHA / (k - 1))[1] for rival in rivals)))
        gaps = (across_sets(own - rival, sets) for rival in rivals)
        behind = [gap.p / 2 for gap in gaps if (gap.value or 0) < 0]
        p_gap.append(min(1, min(behind, default=1) * k * (k - 1)))
    return RatioBounds(np.array([low]), np.array([high]), np.array([p_gap]), np.full((1, k), None))
