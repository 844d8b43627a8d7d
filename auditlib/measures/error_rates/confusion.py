"""Each group's decisions against the ground truth, and the gaps between groups."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from auditlib.disclosure import is_a_mixture
from auditlib.measures import truth
from auditlib.measures.clustering import clustering
from auditlib.measures.gaps.pairs import count_pairs, p_in_leading_view
from auditlib.measures.gaps.views import Grouping, cells_of
from auditlib.measures.impact.tables import Why, large_enough
from auditlib.results import words as w
from auditlib.results.claims import Claim, Family
from auditlib.results.figures import (
    Estimate,
    Metric,
    Within,
    declare,
    defined,
    whole_table,
)
from auditlib.results.gaps import Caveat, Measure, Party, StatedGap
from auditlib.results.views import View, dimension_in, place
from auditlib.stats.intervals import BEYOND_DOUBT, Floats, widest_gap, wilson
from auditlib.tally import NO, YES, Tally, group_list, group_sums

_TRUTH = {"Ground truth": "What each person's result should have been, or later turned out to be."}
_TABLE = "Error rates"
COUNTS = {
    "TP": declare(Metric("true_positives", "True positives", "count", table=_TABLE)),
    "FP": declare(Metric("false_positives", "False positives", "count", table=_TABLE)),
    "TN": declare(Metric("true_negatives", "True negatives", "count", table=_TABLE)),
    "FN": declare(Metric("false_negatives", "False negatives", "count", table=_TABLE)),
}
TPR = declare(Metric("true_positive_rate", "TPR", "share", table=_TABLE))
FPR = declare(Metric("false_positive_rate", "FPR", "share", table=_TABLE))
FNR = declare(Metric("false_negative_rate", "FNR", "share", table=_TABLE))
PRECISION = declare(Metric("precision", "Precision", "share", table=_TABLE))
ACCURACY = declare(Metric("accuracy", "Accuracy", "share", glossary=_TRUTH, table=_TABLE))
LEVELLED = declare(Metric("levelled_accuracy", "Levelled accuracy", "share", table=_TABLE))
_gap = partial(Metric, unit="points", worse="higher", table=_TABLE)
OPPORTUNITY = declare(_gap("equal_opportunity_difference", "Equal opportunity difference"))
ODDS = declare(_gap("equalized_odds_difference", "Equalized odds difference"))
PARITY = declare(_gap("predictive_parity_difference", "Predictive parity difference"))
FPR_GAP = declare(_gap("false_positive_rate_difference", "FPR difference", detail=True))

RATES = (TPR, FPR, FNR, PRECISION, ACCURACY)
GAPS = {OPPORTUNITY: [TPR], ODDS: [TPR, FPR], PARITY: [PRECISION], FPR_GAP: [FPR]}
"""The rates whose widest gap each one is."""
_NOBODY = {
    TPR: "the group has no actual positives",
    FPR: "the group has no actual negatives",
    FNR: "the group has no actual positives",
    PRECISION: "the group has no positive decisions",
    ACCURACY: "nobody in the group has both a decision and a ground truth",
}
FOLLOWS = "the ground truth is known for one decision, and seldom or never for the other"
TESTED = OPPORTUNITY, FPR_GAP, PARITY
TwoRates = tuple[Estimate, Estimate]


@dataclass(frozen=True, eq=False, repr=False)
class Confusion:
    """The errors of each group of one attribute or intersection."""

    tally: Tally
    by: tuple[str, ...]
    favourable: bool
    counts: list[Estimate]
    rates: dict[Metric, list[Estimate]]
    compared: list[bool]
    """Whether each group is large enough to take part in the gaps."""
    gaps: dict[Metric, Estimate]
    overall: Estimate
    """Accuracy over all the groups in the table."""
    levelled: Estimate
    """What that would be if the least accurate group matched the most accurate."""
    unknown: int
    effects: Mapping[object, float]
    """The design effect of each rate, by its key."""
    behind: Mapping[Metric, Floats]
    """For each rate that is tested, at [i, j], the p-value for group i's being under group j's."""

    @property
    def figures(self) -> list[Estimate]:
        counts = [] if self.overall.within else self.counts  # there, the rates' counts say it all
        rates = [rate for rates in self.rates.values() for rate in rates]
        return [*counts, *rates, *self.gaps.values(), self.overall, self.levelled]

    def claims(self, family: Family) -> Iterator[Claim]:
        """That some pair of the k groups differs, among k (k - 1) ordered pairs. Equalized odds
        makes no claim of its own: it is the wider of two of these."""
        if is_a_mixture(place(self.overall.within)):
            return
        for metric in TESTED if self.favourable else (FPR_GAP, OPPORTUNITY, PARITY):
            if (gap := self.gaps[metric]).value is not None:
                every = self.rates[rate := GAPS[metric][0]]
                rates = in_gaps(every, self.compared)
                p = self.behind[rate][np.ix_(*[[*map(every.index, rates)]] * 2)]
                (i, j), k = np.unravel_index(p.argmin(), p.shape), len(rates)
                evident = bool(gap.low) and p[0, -1] * k * (k - 1) < BEYOND_DOUBT
                pair = (rates[0], rates[-1]) if evident else (rates[i], rates[j])
                yield Claim(
                    gap,
                    min(float(p[i, j]) * k * (k - 1), 1),
                    family,
                    partial(self._stated, metric, *pair),
                    alone=bool(gap.low),
                    notes=(Caveat.NO_SIDE(),) if metric is PARITY else (),
                )

    def _meaning(self, metric: Metric) -> tuple[str, str]:
        """Completes "Of people who ..., 45% ..."."""
        t = self.tally.terms
        if self.favourable:
            marked = f"were {t.selected}"
            case, other = t.qualified or "were qualified", t.unqualified or "were not qualified"
        else:
            marked = f"were {t.adverse}"
            case = t.unqualified or "had the bad outcome"
            other = t.qualified or "did not have the bad outcome"
        meanings = {OPPORTUNITY: (case, marked), FPR_GAP: (other, marked), PARITY: (marked, case)}
        return meanings[metric]

    def _stated(self, metric: Metric, lower: Estimate, higher: Estimate) -> StatedGap:
        """The widest pair, unless only another is clear. Those behind get the good result less
        often or, by precision, must be better to get it."""
        (who, did), gap = self._meaning(metric), self.gaps[metric]
        less = self.favourable != (metric is PARITY)
        behind, ahead = (
            Party(rate.group, self.tally.terms.members(rate.group), rate)
            for rate in ((lower, higher) if less else (higher, lower))
        )
        widest = (lower.group, higher.group) == (gap.lowest, gap.reference)
        size = gap if widest else Estimate("", {}, {}, defined(higher.value) - defined(lower.value))
        worse = f"who {who} {did} {'less' if less else 'more'} often"
        measure = Measure(GAPS[metric][0].title, worse, w.points, unit="points")
        where = View(dimension_in(gap.within)), place(gap.within)
        return StatedGap(
            self.tally.tool, measure, *where, gap, behind=behind, ahead=ahead, size=size
        )


@dataclass(frozen=True)
class Mistakes:
    """The tool's errors, as an outcome that `gaps` can compare in any view."""

    min_share: float
    favourable: bool
    """Whether a positive is the good result."""
    usable: bool
    """Unless the truth is, only precision is measured: it needs just one decision's."""

    def needs(self, tally: Tally) -> Tally:
        return replace(tally, scores=None, rows=None)

    def compare(
        self, parts: Mapping[str, Tally], by: Sequence[Grouping], views: Sequence[View]
    ) -> Iterator[Confusion]:
        for name, part in parts.items():
            cells, within = cells_of(part, views), Within(views[0].within(name))
            yield from (_confusion(self, part, names, within, cells) for names in by)


def _confusion(
    of: Mistakes, tally: Tally, by: Grouping, within: Within, alike: Mapping[View, np.ndarray]
) -> Confusion:
    min_share, favourable, usable = of.min_share, of.favourable, of.usable
    yes, no = (YES, NO) if favourable else (NO, YES)
    decision, actual = tally.fact("decision"), tally.fact("truth")
    cells = [(yes, yes), (yes, no), (no, no), (no, yes)]
    people = [tally.count * ((decision == d) & (actual == t)) for d, t in cells]
    sums = group_sums(tally, by, *people)
    tp, fp, tn, fn = sums[:, :-1]
    fractions = _fractions(tp, fp, tn, fn)
    in_rows = _fractions(*people)
    design = {
        m: clustering(tally, *in_rows[m]).effects(tally, by, n) for m, (_, n) in fractions.items()
    }
    groups, whole = group_list(tally, by), whole_table(by)
    compared = large_enough(tp + fp + tn + fn, min_share).tolist()
    one_sided = truth.lopsided(*truth.known_by_decision(tally, by), truth.LEAST_MISSING) | (
        not usable
    )

    def rate(metric: Metric, i: int | None, x: int, n: int, *interval: float) -> Estimate:
        group = whole if i is None else groups[i]
        if metric is not PRECISION and (one_sided.any() if i is None else one_sided[i]):
            return metric(group, within, reason=FOLLOWS)
        if not n:
            return metric(group, within, count=0, total=0, reason=_NOBODY[metric])
        return metric(group, within, x / n, *interval, x, n)

    rates = {
        metric: [
            rate(metric, i, *own) for i, own in enumerate(_with_intervals(x, n, design[metric]))
        ]
        for metric, (x, n) in fractions.items()
    }
    gaps = {}
    effects: dict[object, float] = {
        r.key: d for m in RATES for r, d in zip(rates[m], design[m], strict=True) if d > 1
    }
    for metric, parts in GAPS.items():
        known = [in_gaps(rates[part], compared) for part in parts]
        if any(len(own) < 2 for own in known):
            unmeasured = one_sided.any() and metric is not PARITY
            gaps[metric] = metric(whole, within, reason=FOLLOWS if unmeasured else Why.ALONE)
            continue
        counts = (_effective(own, effects) for own in known)
        each = [widest_gap(x, n, len(parts)) for x, n in counts]
        value, low, high, _ = np.max(each, axis=0).tolist()
        widest = known[[gap.value for gap in each].index(value)]
        p = min(gap.p_value for gap in each)
        ends = {"lowest": widest[0].group, "reference": widest[-1].group}
        gaps[metric] = metric(whole, within, value, low, high, p_value=p, **ends)

    correct, total = (part.sum(keepdims=True) for part in fractions[ACCURACY])
    effect = (design[ACCURACY] * fractions[ACCURACY][1]).sum() / max(total[0], 1)
    overall = rate(ACCURACY, None, *_with_intervals(correct, total, max(effect, 1))[0])
    levelled = LEVELLED(whole, within, reason=FOLLOWS if one_sided.any() else Why.ALONE)
    if overall.value is not None and (pair := extremes(rates[ACCURACY], compared)):
        gained = (defined(pair[1].value) - defined(pair[0].value)) * defined(pair[0].total)
        levelled = LEVELLED(whole, within, float((correct + gained)[0] / total[0]))
    cell_counts = [
        metric(group, within, count)
        for group, own in zip(groups, sums[:, :-1].T.tolist(), strict=True)
        for metric, count in zip(COUNTS.values(), own, strict=True)
    ]
    figures = cell_counts, rates, compared, gaps, overall, levelled
    behind = {GAPS[gap][0]: _p_behind(tally, by, *in_rows[GAPS[gap][0]], alike) for gap in TESTED}
    return Confusion(tally, by, favourable, *figures, int(sums[:, -1].sum()), effects, behind)


def _p_behind(
    tally: Tally, by: Grouping, x: np.ndarray, n: np.ndarray, alike: Mapping[View, np.ndarray]
) -> Floats:
    """The pooled gap is shown, so a gap must be there both pooled and like for like."""
    views = [
        count_pairs(
            tally, by, view, cell, clustering(tally, x, n, cell=cell if view.hold else None)
        )
        for view, cell in alike.items()
    ]
    return np.maximum(views[0].p, p_in_leading_view(views))


def _fractions(
    tp: np.ndarray, fp: np.ndarray, tn: np.ndarray, fn: np.ndarray
) -> dict[Metric, tuple[np.ndarray, np.ndarray]]:
    return {
        TPR: (tp, tp + fn),
        FPR: (fp, fp + tn),
        FNR: (fn, tp + fn),
        PRECISION: (tp, tp + fp),
        ACCURACY: (tp + tn, tp + fp + tn + fn),
    }


def _with_intervals(
    x: np.ndarray, n: np.ndarray, effect: np.ndarray | float
) -> list[tuple[int, int, float, float]]:
    return list(
        zip(*(own.tolist() for own in (x, n, *wilson(x / effect, n / effect))), strict=True)
    )


def _effective(rates: list[Estimate], effects: Mapping[object, float]) -> np.ndarray:
    """The rates' counts, and their totals, each divided by its design effect."""
    counts = np.array([(rate.count, rate.total) for rate in rates], dtype=float).T
    return counts / [effects.get(rate.key, 1) for rate in rates]


def in_gaps(rates: list[Estimate], compared: list[bool]) -> list[Estimate]:
    """The rates that take part in a gap, lowest first."""
    kept = [r for r, keep in zip(rates, compared, strict=True) if keep and r.value is not None]
    return sorted(kept, key=lambda rate: defined(rate.value))


def extremes(rates: list[Estimate], compared: list[bool]) -> TwoRates | None:
    known = in_gaps(rates, compared)
    return (known[0], known[-1]) if len(known) > 1 else None
