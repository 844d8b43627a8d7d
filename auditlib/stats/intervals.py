"""Intervals for rates, ratios and gaps. Every function takes arrays: x successes out of n."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import betainc, betaincinv, ndtr, ndtri

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
ALPHA = 0.05
BEYOND_DOUBT = ALPHA / 100
"""A p-value, for a whole table, that leaves room for the other tests in a report."""
Z = float(ndtri(1 - ALPHA / 2))


def wilson(x: ArrayLike, n: ArrayLike, alpha: float = ALPHA) -> tuple[Floats, Floats]:
    """Wilson's score interval for a rate; NaN where n is 0. 0 of 5 gives 0 to 0.43.

    statsmodels has it too, but its overhead is most of the run when there are hundreds of jobs.
    """
    x, n, z = np.asarray(x, dtype=float), np.asarray(n, dtype=float), ndtri(1 - alpha / 2)
    with np.errstate(all="ignore"):
        centre, margin = x + z**2 / 2, z * np.sqrt(x * (n - x) / n + z**2 / 4)
    low, high = (centre - margin) / (n + z**2), (centre + margin) / (n + z**2)
    # The ends are exact at 0 and n, whatever the rounding in the formula.
    return low * (x > 0), np.where((x == n) & (n > 0), 1.0, high)


def ratio_z(x1: Floats, n1: Floats, x2: Floats, n2: Floats, ratio: Floats | float) -> Floats:
    """The score statistic for p1 / p2 = ratio (Miettinen and Nurminen, 1985)."""
    x, n = x1 + x2, n1 + n2
    b = (n1 + x2) * ratio + x1 + n2
    # The likeliest rates that have this ratio: the smaller root of a quadratic.
    p2 = 2 * x / (b + np.sqrt(np.maximum(b * b - 4 * n * ratio * x, 0)))
    p1 = ratio * p2
    variance = (p1 * (1 - p1) / n1 + ratio**2 * p2 * (1 - p2) / n2) * n / (n - 1)
    return (x1 / n1 - ratio * x2 / n2) / np.sqrt(np.maximum(variance, 1e-300))


def _sparse(x1: Floats, n1: Floats, x2: Floats, n2: Floats) -> Mask:
    """Whether either group expects under 5 successes, so that the score test is too eager.

    Then, given x1 + x2, x1 is taken as binomial with odds ratio * n1 / n2.
    """
    return np.minimum(n1, n2) * (x1 + x2) < 5 * (n1 + n2)


def ratio_lower_bound(
    x1: Floats, n1: Floats, x2: Floats, n2: Floats, alpha: Floats | float
) -> Floats:
    """The one-sided lower confidence bound of p1 / p2."""
    critical = ndtri(1 - alpha)
    low, high = np.full(x1.shape, -30.0), np.full(x1.shape, 30.0)
    for _ in range(42):  # bisection on the logarithm, to about 1e-11
        middle = (low + high) / 2
        rejected = ratio_z(x1, n1, x2, n2, np.exp(middle)) > critical
        low, high = np.where(rejected, middle, low), np.where(rejected, high, middle)
    share = betaincinv(x1, x2 + 1, alpha)  # Clopper-Pearson
    bound = np.where(_sparse(x1, n1, x2, n2), share / (1 - share) * n2 / n1, np.exp(low))
    return np.where(x1 > 0, bound, 0.0)


def ratio_bounds(x1: Floats, n1: Floats, x2: Floats, n2: Floats) -> tuple[Floats, Floats]:
    """The 95% interval of p1 / p2, for two groups that were chosen in advance."""
    with np.errstate(all="ignore"):
        low, inverse = (
            ratio_lower_bound(*own, ALPHA / 2) for own in ((x1, n1, x2, n2), (x2, n2, x1, n1))
        )
        return low, 1 / inverse


def ratio_to_lowest(x: float, n: float, rival_x: Floats, rival_n: Floats) -> tuple[float, float]:
    """The 95% interval of a group's rate over the lowest of some rivals'. That is the largest of
    its ratios to each, so this mirrors `ratio_to_highest`. The upper end can be infinite.
    The lower end is not raised to 1, which would read as if this group could not fare best."""
    own = np.full_like(rival_x, x), np.full_like(rival_n, n)
    with np.errstate(all="ignore"):
        low = ratio_lower_bound(*own, rival_x, rival_n, ALPHA / 2 / len(rival_x))
        high = 1 / ratio_lower_bound(rival_x, rival_n, *own, ALPHA / 2)
    return float(low.max()), max(float(high.max()), 1)


def p_ratio_under(x1: Floats, n1: Floats, x2: Floats, n2: Floats, ratio: Floats | float) -> Floats:
    """The one-sided p-value for p1 / p2 being under `ratio`."""
    binomial_tail = np.where(x2 > 0, betainc(x2, x1 + 1, n2 / (n2 + ratio * n1)), 1.0)
    return np.where(_sparse(x1, n1, x2, n2), binomial_tail, ndtr(ratio_z(x1, n1, x2, n2, ratio)))


def p_rate_lower(x1: Floats, n1: Floats, x2: Floats, n2: Floats) -> Floats:
    """The one-sided p-value for p1 < p2, tested on whichever outcome is the rarer."""
    on_successes = p_ratio_under(x1, n1, x2, n2, 1.0)
    on_failures = p_ratio_under(n2 - x2, n2, n1 - x1, n1, 1.0)
    return np.where(2 * (x1 + x2) <= n1 + n2, on_successes, on_failures)


class RatioBounds(NamedTuple):
    low: Floats
    high: Floats
    p_gap: Floats
    p_below: Floats


def ratio_to_highest(
    x: Floats, n: Floats, *, rated: Mask, rivals: Mask, threshold: float
) -> RatioBounds:
    """Bounds on each `rated` group's ratio to the highest of the `rivals`; a row for each table.

    The ratio to the highest is the smallest of the ratios to each rival. It is above a value only
    if all of them are, so the lower bound is the smallest one-sided 2.5% bound. It is below a value
    if any one is, so the upper bounds share their 2.5% among the k - 1 rivals (Bonferroni). This
    holds whichever group is truly highest. 48/80 against 12/40 gives 0.2927 to 0.7953.

    `p_below` is under 0.05 exactly when the interval is under the threshold. `p_gap` tests for any
    gap at all, allowing for all k (k - 1) ordered pairs in the table.
    """
    others = ~np.eye(x.shape[1], dtype=bool)
    table, i, j = np.nonzero(rated[:, :, None] & rivals[:, None, :] & others)
    own, rival = (x[table, i], n[table, i]), (x[table, j], n[table, j])
    k = rivals.sum(axis=1)[table]

    def smallest(values: Floats) -> Floats:
        result = np.ones(x.shape)  # so capped at 1
        np.minimum.at(result, (table, i), values)
        return result

    with np.errstate(all="ignore"):
        return RatioBounds(
            low=smallest(ratio_lower_bound(*own, *rival, ALPHA / 2)),
            high=smallest(1 / ratio_lower_bound(*rival, *own, ALPHA / 2 / (k - 1))),
            p_gap=smallest(p_rate_lower(*own, *rival) * k * (k - 1)),
            p_below=smallest(p_ratio_under(*own, *rival, threshold) * 2 * (k - 1)),
        )


class Widest(NamedTuple):
    value: float
    low: float
    high: float
    p_value: float


def widest_gap(x: Floats, n: Floats, looks: int = 1) -> Widest:
    """The highest of two or more rates minus the lowest.

    Each pair's difference has Newcombe's (1998) hybrid score bounds. The widest gap is above a
    value if any pair's is, so the lower bounds share their 2.5% among the pairs, and among `looks`
    such gaps of which the widest will be reported.
    """
    p = x / n
    pairs = len(x) * (len(x) - 1) // 2 * looks
    i, j = np.nonzero(~np.eye(len(x), dtype=bool))
    low, high = wilson(x, n, ALPHA / pairs)
    lower = p[i] - p[j] - np.hypot(p[i] - low[i], high[j] - p[j])
    low, high = wilson(x, n)
    upper = p[i] - p[j] + np.hypot(high[i] - p[i], p[j] - low[j])
    p_value = p_rate_lower(x[i], n[i], x[j], n[j]).min() * 2 * pairs
    return Widest(*map(float, (np.ptp(p), max(lower.max(), 0), upper.max(), min(p_value, 1))))


def gap_to_highest(x: float, n: float, rival_x: Floats, rival_n: Floats) -> list[float]:
    """The highest of some rivals' rates minus one group's, and its interval, by `widest_gap`'s
    logic: the lower bound allows for each rival having been the highest."""
    p, rivals, k = x / n, rival_x / rival_n, len(rival_x)
    lower = (
        rivals
        - p
        - np.hypot(rivals - wilson(rival_x, rival_n, ALPHA / k)[0], wilson(x, n, ALPHA / k)[1] - p)
    )
    upper = rivals - p + np.hypot(wilson(rival_x, rival_n)[1] - rivals, p - wilson(x, n)[0])
    return [float(rivals.max() - p), float(lower.max()), float(upper.max())]
