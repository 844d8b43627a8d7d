"""The tests that courts use to compare one group (x1 of n1) with another (x2 of n2)."""

import warnings
from collections.abc import Sequence
from math import isfinite, sqrt
from typing import NamedTuple

import numpy as np
import scipy
from scipy.special import betainc, ndtr

from auditlib.stats.intervals import Floats, Z


def pooled_z(x1: float, n1: float, x2: float, n2: float) -> float | None:
    """The gap in standard deviations. 12/40 against 48/80 gives -3.0984."""
    p = (x1 + x2) / (n1 + n2)
    return (x1 / n1 - x2 / n2) / sqrt(p * (1 - p) * (1 / n1 + 1 / n2)) if 0 < p < 1 else None


def fisher(x1: int, n1: int, x2: int, n2: int) -> tuple[float, float]:
    """Fisher's two-sided exact p, and the mid-p, which counts half the observed table's chance."""
    exact = scipy.stats.fisher_exact([[x1, n1 - x1], [x2, n2 - x2]]).pvalue
    observed = scipy.stats.hypergeom.pmf(x1, n1 + n2, n1, x1 + x2)
    return float(exact), float(exact - observed / 2)


def p_behind(x: Floats, n: Floats) -> Floats:
    """Fisher's one-sided exact p for group i's rate being under group j's, at [i, j].

    The judge needs a test that holds far into the tail, and in which a wider gap is always clearer.
    Counts that are not whole, from ties or a design effect, are each rounded against the gap.
    """
    i, j = np.nonzero(x[:, None] * n < x * n[:, None])
    yes, no, p = x.round(9), (n - x).round(9), np.ones((len(x), len(x)))
    own, other = np.ceil(yes[i]), np.floor(yes[j])
    n1, n2 = own + np.floor(no[i]), other + np.ceil(no[j])
    p[i, j] = np.nan_to_num(scipy.stats.hypergeom.cdf(own, n1 + n2, n1, own + other), nan=1)
    return p


def one_person_reverses(x1: int, n1: int, x2: int, n2: int) -> bool:
    """Whether moving one selection to the first group would put it ahead. 1/10 and 3/20: yes."""
    return (x1 + 1) * n2 > (x2 - 1) * n1


def holm(p_values: Sequence[float], weights: Sequence[float] | None = None) -> list[float]:
    """Holm's (1979) adjusted p-values: the smallest of m times m, the next times m - 1, and so on,
    never decreasing. statsmodels' version has no weights, and collects garbage on every call.

    The k comparisons of one table, whose p-values already allow for each other, weigh 1 / k each.
    A p-value is then multiplied by the weight that is left, but never by less than 1.
    """
    order, adjusted = np.argsort(p_values), np.ones(len(p_values))
    weight = np.ones(len(order)) if weights is None else np.asarray(weights)[order]
    left = np.maximum(np.cumsum(weight[::-1])[::-1], 1)
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * left)
    return np.minimum(adjusted, 1).tolist()


def p_behind_within(
    x1: Floats,
    n1: Floats,
    x2: Floats,
    n2: Floats,
    effect: Floats | float = 1,
    size: Floats | None = None,
) -> Floats:
    """The one-sided Mantel-Haenszel p-value for the first group doing worse, with the continuity
    correction. Strata run along the first axis. The sums are divided by the design `effect`.
    If the counts are sums of weights, `size` is the number of records in each stratum.

    Where the group's count can move under 5 from its expectation, the normal curve is too eager.
    The count is a sum of independent trials, so a binomial tail then bounds it (Hoeffding, 1956).
    """
    x, n = x1 + x2, np.maximum(n1 + n2, 1e-9)
    size = n if size is None else size
    seen, expected = x1.sum(axis=0), (n1 * x / n).sum(axis=0)
    variance = (n1 * n2 * x * (n - x) / n**3 * size / np.maximum(size - 1, 1)).sum(axis=0)
    least, most = np.maximum(x - n2, 0).sum(axis=0), np.minimum(n1, x).sum(axis=0)
    seen, expected, variance, least, most = (
        own / effect for own in (seen, expected, variance, least, most)
    )
    with np.errstate(all="ignore"):
        normal = ndtr((seen + 0.5 - expected) / np.sqrt(variance))
        binomial = betainc(most - seen, seen - least + 1, (most - expected) / (most - least))
    sparse = np.minimum(expected - least, most - expected) < 5
    return np.where(seen <= expected - 1, np.where(sparse, binomial, normal), 1.0)


class Bounded(NamedTuple):
    value: float | None = None
    low: float | None = None
    high: float | None = None


class Stratified(NamedTuple):
    odds_ratio: Bounded
    breslow_day: float | None
    breslow_day_p: float | None


def common_ratios(
    x1: Floats, n1: Floats, x2: Floats, n2: Floats, effect: Floats | float = 1
) -> Floats:
    """The Mantel-Haenszel ratio of two groups' rates, and the two ends of its interval (Greenland
    and Robins, 1985). Each is NaN if it is undefined. Strata run along the first axis, and the
    design `effect` multiplies the variance."""
    n, x = np.maximum(n1 + n2, 1e-9), x1 + x2
    above, below = (x1 * n2 / n).sum(axis=0), (x2 * n1 / n).sum(axis=0)
    variance = ((n1 * n2 * x - x1 * x2 * n) / n**2).sum(axis=0)
    with np.errstate(all="ignore"):
        ratio = np.where(below > 0, above / below, np.nan)
        spread = np.exp(Z * np.sqrt(effect * np.maximum(variance, 0) / (above * below)))
        return np.array([ratio, *np.where(above > 0, [ratio / spread, ratio * spread], np.nan)])


def p_same_ratio(x1: Floats, n1: Floats, x2: Floats, n2: Floats, effect: float = 1) -> float:
    """Cochran's Q test that strata share one ratio of rates, with a half added to each count.
    Breslow-Day's is of odds ratios, which vary with the base rate even when this ratio does not."""
    x1, n1, x2, n2 = (own[x1 + x2 > 0] + 0.5 for own in (x1, n1, x2, n2))
    logs = np.log(x1 / n1 / (x2 / n2))
    weights = 1 / np.maximum(1 / x1 - 1 / n1 + 1 / x2 - 1 / n2, 1 / n1**2 + 1 / n2**2)
    if len(logs) < 2:
        return 1
    q = weights @ (logs - np.average(logs, weights=weights)) ** 2 / effect
    return float(scipy.stats.chi2.sf(q, len(logs) - 1))


def mantel_haenszel_test(
    x1: Floats, n1: Floats, x2: Floats, n2: Floats, effect: Floats | float = 1
) -> Floats:
    """The chi-square, divided by the design `effect`, and its two-sided p-value; or NaN. It has the
    continuity correction, unless that would overshoot zero. Strata run along the first axis."""
    n, x = np.maximum(n1 + n2, 1), x1 + x2
    variance = (n1 * n2 * x * (n - x) / (n**2 * np.maximum(n - 1, 1))).sum(axis=0)
    away = np.abs((x1 - n1 * x / n).sum(axis=0))
    away = np.where(away >= 0.5, away - 0.5, away)
    statistic = away**2 / np.where(variance > 1e-12, variance, np.nan) / effect
    return np.array([statistic, 2 * ndtr(-np.sqrt(statistic))])


def common_odds(x1: Floats, n1: Floats, x2: Floats, n2: Floats, effect: float = 1) -> Stratified:
    """The Mantel-Haenszel odds ratio, and Breslow and Day's test that the strata share it. Those
    where everyone had one outcome say nothing about odds. The design `effect` multiplies the
    variance, and divides the chi-square (after Rao and Scott, 1981)."""
    from statsmodels.stats.contingency_tables import StratifiedTable  # slow to import

    n, x = n1 + n2, x1 + x2
    varied = (x > 0) & (x < n)
    if not varied.any():
        return Stratified(Bounded(), None, None)
    tables = StratifiedTable(np.array([[x1, n1 - x1], [x2, n2 - x2]])[:, :, varied])
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        margin = Z * tables.logodds_pooled_se * sqrt(effect) * np.array([-1, 1])
        odds = finite([tables.oddsratio_pooled, *np.exp(np.log(tables.oddsratio_pooled) + margin)])
        differ: Sequence[float | None] = [None, None]
        if varied.sum() > 1 and odds[0]:
            unequal = tables.test_equal_odds().statistic / effect
            differ = finite([unequal, scipy.stats.chi2.sf(unequal, varied.sum() - 1)])
    return Stratified(Bounded(*odds), *differ)


def finite(values: Sequence[float]) -> list[float | None]:
    return [float(value) if isfinite(value) else None for value in values]
