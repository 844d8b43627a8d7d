"""Each group's mean, median, spread, histogram, and distance from the others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import scipy

from auditlib.disclosure import EXPOSING
from auditlib.results.figures import Estimate, Group, Metric, declare
from auditlib.stats import distributions as exact
from auditlib.stats.intervals import Z
from auditlib.tally import Scores

_KS_TERM = {
    "K-S statistic": "Kolmogorov-Smirnov: the largest difference, at any score, between the share "
    "of a group and the share of everyone at or under it."
}
_TABLE = "Scores"
MEAN = declare(Metric("score_mean", "Mean", "score", table=_TABLE))
MEDIAN = declare(Metric("score_median", "Median", "score", table=_TABLE))
DEVIATION = declare(Metric("score_standard_deviation", "Standard deviation", "score", table=_TABLE))
KS = declare(Metric("ks_statistic", "K-S statistic", glossary=_KS_TERM, table=_TABLE))
HISTOGRAM = declare(Metric("score_histogram", "Share of scores", "share", table="Histograms"))
_D_TERM = {
    "Standardised difference": "The gap between two groups' means, over the usual spread within "
    "them (Cohen's d). 0.2 is commonly called small, 0.5 medium and 0.8 large."
}
COHEN = declare(
    Metric(
        "standardised_difference",
        "Standardised difference",
        worse="larger",
        detail=True,
        glossary=_D_TERM,
        table=_TABLE,
    )
)
BINS = 20
NOBODY = "nobody in the group has a score"


@dataclass(frozen=True)
class Spread:
    """Everyone's scores, against which each group's are set."""

    scores: Scores

    @cached_property
    def edges(self) -> list[float]:
        """Equal bins; or one for each point of a short scale of whole numbers."""
        values = self.scores.value
        low, high = float(values[0]), float(values[-1])
        if low == high or (high - low <= BINS and np.array_equal(values, np.round(values))):
            return np.arange(low - 0.5, high + 1).tolist()
        unit = 10.0 ** (np.ceil(np.log10(high - low)) - 3)  # an exact end is one person's score
        low, high = np.floor(round(low / unit, 6)) * unit, np.ceil(round(high / unit, 6)) * unit
        return np.linspace(round(low, 12), round(high, 12), BINS + 1).tolist()

    @cached_property
    def _around(self) -> tuple[np.ndarray, np.ndarray]:
        return exact.people_around(self.scores.value, self.scores.count)

    def of(
        self, group: Group, at: np.ndarray, exposing: bool, effect: float, rest: float
    ) -> Iterator[Estimate]:
        """The group has the scores `at` these places. `effect` and `rest` are its design effect
        and everyone else's."""
        scores, edges, (under, up_to) = self.scores, self.edges, self._around
        own, everyone = scores[at], int(up_to[-1])
        if not (n := int(own.count.sum())) or exposing:
            why = EXPOSING if n else NOBODY
            yield from (m(group, {}, total=n, reason=why) for m in (MEAN, MEDIAN, DEVIATION, KS))
            return
        mean, deviation = exact.mean_and_deviation(own.value, own.count)
        distance = exact.ks_statistic(own.count, under[at], up_to[at], everyone)
        yield MEAN(group, {}, mean, total=n)
        yield MEDIAN(group, {}, sum(exact.middle_pair(own.value, own.count)) / 2, total=n)
        yield DEVIATION(group, {}, deviation, total=n)
        p = _p_value(scores, at, distance, (n, everyone - n), (effect, rest))
        yield KS(group, {}, distance, total=n, p_value=p)
        ends = [0, *np.searchsorted(own.value, edges[1:-1]), len(own.value)]
        for (a, b), (start, end) in zip(pairwise(edges), pairwise(ends), strict=True):
            x = int(own.count[start:end].sum())
            yield HISTOGRAM(group, {"bin": f"{a:.10g} to {b:.10g}"}, x / n, count=x, total=n)


def cohens_d(own: list[Estimate], other: list[Estimate], effects: np.ndarray) -> Iterator[Estimate]:
    """Cohen's d from two groups' mean, median and deviation, with the large-sample interval of
    Hedges and Olkin (1985)."""
    if own[0].value is None or other[0].value is None:
        return
    n = np.array([own[0].total, other[0].total])
    squares = np.array([own[2].value, other[2].value]) ** 2
    if spread := float((n - 1) @ squares / (n.sum() - 2)) ** 0.5:
        d, worth = (own[0].value - other[0].value) / spread, n / effects
        margin = Z * float((1 / worth).sum() + d**2 / (2 * worth.sum())) ** 0.5
        yield COHEN(own[0].group, {}, d, d - margin, d + margin, reference=other[0].group)


def _p_value(
    scores: Scores,
    at: np.ndarray,
    distance: float,
    sizes: tuple[int, int],
    effects: Sequence[float],
) -> float | None:
    """`sizes` and design `effects` are the group's and everyone else's."""
    (n, rest), everyone = sizes, sum(sizes)
    if not rest:
        return None
    if everyone <= exact.EXACT_UP_TO and max(effects) == 1:
        others = np.delete(np.arange(len(scores.value)), at)
        samples = (np.repeat(scores.value[i], scores.count[i]) for i in (at, others))
        return float(scipy.stats.ks_2samp(*samples).pvalue)
    # Everyone is a mixture of the group and the rest, so the two distances are in proportion.
    return exact.ks_p_value(distance * everyone / rest, n / effects[0], rest / effects[1])
