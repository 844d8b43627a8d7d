"""How well a score ranks each group, and what each score means for it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from math import atanh, hypot, tanh

import numpy as np
from scipy.special import stdtrit

from auditlib.measures.contrasts import FEWEST, TOO_FEW, Contrasts, Tested
from auditlib.results import words as w
from auditlib.results.figures import Estimate, Metric, declare, defined
from auditlib.stats.auc import auc
from auditlib.stats.intervals import ALPHA, Floats, Z, wilson
from auditlib.stats.regression import (
    CONSTANT,
    Design,
    Errors,
    Fit,
    Term,
    average_difference,
    bends,
    least_squares,
    logistic,
)
from auditlib.stats.repeats import Sample

_AUC = {
    "AUC": "Take two people, one with each ground truth. This is how often the score puts them in "
    "the right order: 0.5 is a coin's toss, and 1 is always."
}
_metric = partial(Metric, table="Score validity")
AUC = declare(_metric("auc", "AUC", worse="lower", glossary=_AUC))
AUC_GAP = declare(_metric("auc_difference", "Gap in AUC", worse="larger"))
CORRELATION = declare(_metric("validity_correlation", "Correlation", worse="lower"))
CALIBRATION = declare(_metric("calibration", "Ground truth at these scores", "score"))
INTERCEPT = declare(_metric("intercept_difference", "Difference in intercept", "score", "larger"))
SLOPE = declare(_metric("slope_difference", "Difference in slope", "score", "larger"))
AT_SAME_SCORE = declare(_metric("calibration_gap", "Gap at the same score", "points"))
MOST_BINS, PEOPLE_A_BIN = 10, 200
ONE_KIND = f"under {FEWEST} people have one of the two ground truths"


@dataclass
class Validity:
    """One group's figures. The reference has only the first two."""

    ranking: Estimate
    calibration: list[Estimate]
    ranking_gap: Tested | None = None
    intercept: Tested | None = None
    slope: Tested | None = None
    gap: Estimate | None = None
    """The intercept's difference in the truth's own terms: points, for a yes or no."""
    error: float = field(default=0, repr=False)
    spread: float = field(default=0, repr=False)
    """The standard deviation of its scores."""

    @property
    def figures(self) -> list[Estimate]:
        tests = [own.figure for own in (self.ranking_gap, self.intercept, self.slope) if own]
        found = [self.ranking, *self.calibration, *tests, *([self.gap] if self.gap else [])]
        return [*{e.key: e for e in found}.values()]


@dataclass(frozen=True)
class Bins:
    """Each score of a short scale, or else about equal numbers of people."""

    edges: Floats
    names: list[str]
    middles: Floats

    @classmethod
    def of(cls, score: Floats, sample: Sample) -> "Bins":
        points = np.unique(score)
        if len(points) <= MOST_BINS + 1:
            return cls(points[1:], [*map(w.exact, points)], points)
        count = int(np.clip(round(sample.people) // PEOPLE_A_BIN, 3, MOST_BINS))
        cuts = sample.quantiles(score, [i / count for i in range(1, count)])
        edges = np.unique([float(f"{cut:.4g}") for cut in cuts])
        edges = edges[(edges > points[0]) & (edges <= points[-1])]
        edges = edges if len(edges) else points[1:2]
        between = [f"{w.exact(a)} to under {w.exact(b)}" for a, b in pairwise(edges)]
        names = [f"under {w.exact(edges[0])}", *between, f"{w.exact(edges[-1])} and over"]
        place = np.searchsorted(edges, score, side="right")
        sums, people = (np.bincount(place, sample.count * own, len(names)) for own in (score, 1))
        return cls(edges, names, sums / np.maximum(people, 1))


def validities(
    groups: Contrasts, score: Floats, y: Floats, bins: Bins, *, binary: bool, sign: int
) -> dict[int, Validity]:
    """`y` is the truth as recorded. `sign` is 1 if a higher score should go with a higher `y`."""
    found = {}
    for i in [groups.top, *groups.compared] if groups.compared else []:
        own, group = groups.code == i, groups.groups[i]
        x, truth, sample = score[own], y[own], groups.sample[own]
        ranking, error = ranking_of(sign * x, truth, sample, binary=binary)
        curve = [replace(e, group=group) for e in _calibration(x, truth, sample, bins, binary)]
        spread = sample.mean((x - sample.mean(x)) ** 2) ** 0.5
        found[i] = Validity(replace(ranking, group=group), curve, error=error, spread=spread)
    usable = [
        i
        for i in groups.compared
        if None not in (found[i].ranking.value, found[groups.top].ranking.value)
    ]
    for i in usable if binary else ():
        gap = defined(found[i].ranking.value) - defined(found[groups.top].ranking.value)
        error = hypot(found[i].error, found[groups.top].error)
        found[i].ranking_gap = groups.effect(
            AUC_GAP, i, gap, Errors(error, max(error, _if_alike(groups, y, found, i)))
        )
    for i in usable if usable and np.ptp(score) else ():
        found[i].intercept, found[i].slope, found[i].gap = _cleary(groups, i, score, y, binary)
    return found


def ranking_of(score: Floats, y: Floats, sample: Sample, *, binary: bool) -> tuple[Estimate, float]:
    """The AUC with its standard error or, for a truth that is a number, the correlation."""
    figure, error = (_area if binary else _correlation)(score, y, sample)
    return replace(figure, total=sample.size), error


def _area(score: Floats, y: Floats, sample: Sample) -> tuple[Estimate, float]:
    if min(sample.count @ y, sample.count @ (1 - y)) < FEWEST:
        return AUC({}, {}, reason=ONE_KIND), 0
    area, error = auc(score, y == 1, sample)
    return AUC({}, {}, area, max(area - Z * error, 0), min(area + Z * error, 1)), error


def _if_alike(groups: Contrasts, y: Floats, found: dict[int, Validity], i: int) -> float:
    """The gap's standard error if the smaller group were like the larger, by their numbers of each
    truth. A small group's own error is too low just when its AUC is high."""
    yes = groups.sums(y)
    size = {j: yes[j] * (groups.n[j] - yes[j]) / groups.n[j] for j in (i, groups.top)}
    small, large = sorted(size, key=lambda j: size[j])
    return float(found[large].error * (1 + size[large] / size[small]) ** 0.5)


def _correlation(score: Floats, y: Floats, sample: Sample) -> tuple[Estimate, float]:
    """With Fisher's interval."""
    if sample.people < FEWEST:
        return CORRELATION({}, {}, reason=TOO_FEW), 0
    if not (np.ptp(score) and np.ptp(y)):
        return CORRELATION({}, {}, reason="the score or the ground truth does not vary"), 0
    r, margin = sample.correlation(score, y), Z / (sample.people - 3) ** 0.5
    z = atanh(float(np.clip(r, -1 + 1e-15, 1 - 1e-15)))
    return CORRELATION({}, {}, r, tanh(z - margin), tanh(z + margin)), 0


def _calibration(
    score: Floats, y: Floats, sample: Sample, bins: Bins, binary: bool
) -> Iterator[Estimate]:
    place = np.searchsorted(bins.edges, score, side="right")
    for k, name in enumerate(bins.names):
        truth, own = y[place == k], sample[place == k]
        if own.people < FEWEST:
            continue
        mean, n = own.mean(truth), own.size
        variance = own.variance((truth - mean) / n)
        if binary:
            worth = min(n, mean * (1 - mean) / variance) if variance else own.people
            low, high = map(float, wilson(mean * worth, worth))
            yield CALIBRATION({}, {"bin": name}, mean, low, high, round(mean * n), n)
        else:
            margin = float(stdtrit(own.people - 1, 1 - ALPHA / 2) * (variance * n / (n - 1)) ** 0.5)
            yield CALIBRATION({}, {"bin": name}, mean, mean - margin, mean + margin, total=n)


def _cleary(
    groups: Contrasts, i: int, score: Floats, y: Floats, binary: bool
) -> tuple[Tested, Tested, Estimate]:
    """Cleary (1968): the truth on the score and the group, and then on their product too.

    Only the group and the reference take part: a third group whose score means little would flatten
    the common slope, and make a gap between two for whom it means the same. Groups with different
    scores also differ if the truth is a curve, so each test must hold when that slope may bend.
    """
    rows, pair = groups.pair(i)
    sample, member, y = pair.sample, pair.term, y[rows]
    x = score[rows] - sample.mean(score[rows])
    level = [CONSTANT, member, Term(x)]

    def fitted(terms: list[Term], simpler: Fit | None) -> Fit | None:
        design = Design(terms, sample)
        start = np.pad(simpler.beta, (0, design.width - len(simpler.beta))) if simpler else None
        return logistic(design, y, start) if binary else least_squares(design, y - y.mean())

    def effect(fit: Fit | None, metric: Metric, j: int, unit: float) -> Tested:
        if not fit or fit.tangled[j, j] or (binary and fit.bread[j, j] * unit**2 > 25):
            return groups.undefined(metric, i, "the score settles the truth, or does not vary")
        return groups.effect(metric, i, fit.beta[j], fit.errors(fit.column(j)))

    def test(fit: Fit | None, metric: Metric, j: int, unit: float) -> Tested:
        straight, parts = effect(fit, metric, j, unit), int(np.clip(sample.people // 100, 4, 20))
        if not fit or straight.p >= ALPHA or not (curves := [*bends(level[2:], sample, parts)]):
            return straight
        bent, p = effect(fitted([*fit.design.terms, *curves], fit), metric, j, unit)
        alike = bent.value is not None and bent.value * fit.beta[j] > 0
        return straight._replace(p=max(straight.p, p) if alike else 1)

    fit = fitted(level, None)
    crossed = fitted([*level, member._replace(values=x)], fit)
    intercept, slope = test(fit, INTERCEPT, 1, 1), test(crossed, SLOPE, 3, sample.mean(x**2) ** 0.5)
    if not (binary and fit and intercept.figure.value is not None):
        return intercept, slope, intercept.figure
    value, gradient = average_difference(fit, 1, 0)
    errors = fit.errors(gradient)._replace(people=np.inf)
    return intercept, slope, groups.effect(AT_SAME_SCORE, i, value, errors).figure
