"""What a pool of a given size can and cannot show."""

from fractions import Fraction

import numpy as np
from scipy.special import ndtri

from auditlib.stats.intervals import ALPHA, Floats, Mask, p_ratio_under

DRAWS = 10_000
POWER = 0.8


def chance_of_a_flag(
    n: Floats, rate: float, threshold: Fraction, flaggable: np.ndarray, rng: np.random.Generator
) -> float:
    """How often some group falls under the threshold when all have the same true rate."""
    x = rng.binomial(n.astype(np.int64), rate, size=(DRAWS, len(n))).astype(float)
    best = np.argmax(x / n, axis=1)
    x_best, n_best = x[np.arange(DRAWS), best][:, None], n[best][:, None]
    flagged = x * n_best * threshold.denominator < x_best * n * threshold.numerator
    return float(flagged[:, flaggable].any(axis=1).mean())


def detectable_ratio(n1: float, n2: float, p2: float, pairs: int) -> float | None:
    """The ratio nearest 1 at which a gap would be found 80% of the time; None if not even at 0.

    This is the normal approximation to the pooled Z test, at 5% shared among `pairs`.
    """
    ratios = np.linspace(0, 1, 1001)
    p1 = ratios * p2
    pooled = (n1 * p1 + n2 * p2) / (n1 + n2)
    null = np.sqrt(pooled * (1 - pooled) * (1 / n1 + 1 / n2))
    true = np.sqrt(p1 * (1 - p1) / n1 + p2 * (1 - p2) / n2)
    found = p2 - p1 > ndtri(1 - ALPHA / 2 / pairs) * null + ndtri(POWER) * true
    return float(ratios[found].max()) if found.any() else None


def _settled(x: Floats, n: Floats, threshold: float) -> Mask:
    """Whether each group's `ratio_to_highest` interval lies to one side of the threshold.
    The tests at the threshold say so without a search for the bounds."""
    own, rivals, itself = (x[:, None], n[:, None]), (x, n), np.eye(len(x), dtype=bool)
    with np.errstate(all="ignore"):
        below = p_ratio_under(*own, *rivals, threshold) < ALPHA / 2 / (len(x) - 1)
        above = p_ratio_under(*rivals, *own, 1 / threshold) <= ALPHA / 2
    return np.asarray((below & ~itself).any(axis=1) | (above | itself).all(axis=1))


def growth_to_settle(x: Floats, n: Floats, threshold: float) -> Floats:
    """How many times larger a table must be, at the same rates, for each interval to clear the
    threshold on one side or the other. In steps of 10%; NaN if 100 times is not enough."""
    factors = np.geomspace(1.1, 100, 48)[:, None]
    settled = np.array([_settled(x * factor, n * factor, threshold) for factor in factors])
    return np.where(settled.any(axis=0), factors[settled.argmax(axis=0), 0], np.nan)
