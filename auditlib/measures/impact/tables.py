"""The one builder of tables of rates and impact ratios, for records and for texts."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from auditlib.measures.outcomes import Kind, Outcome, for_each_kind, of_kind
from auditlib.results.figures import Estimate, Evidence, Metric, declare, defined
from auditlib.settings.terms import Rules
from auditlib.stats.intervals import (
    Floats,
    RatioBounds,
    gap_to_highest,
    ratio_bounds,
    ratio_to_highest,
    ratio_to_lowest,
    wilson,
)
from auditlib.tally import group_list, group_sums

_RATE_TERMS = {
    Kind.SELECTION: {
        "Selection rate": "The share of a group that gets the favourable decision.",
        "Intersection": "A group defined by two attributes at once, such as Asian women.",
    },
    Kind.SCORING: {
        "Scoring rate": "The share of a group that scores better than the median of everyone.",
        "Median": "The middle score: half of the people are at or above it, and half at or below.",
    },
}
_RATIO_TERMS = {
    "Flag": "An impact ratio under the threshold. It calls for a closer look and is not a finding "
    "of discrimination.",
    "Impact ratio": "A group's rate divided by the highest group's rate. With a threshold of 0.80 "
    "this is the four-fifths rule.",
    "Reference group": "The group to which a table's others are compared: the one with the highest "
    "rate, among those that are large enough to be the reference.",
}
_GATED = {Kind.SELECTION: "always", Kind.SHORTLIST: "always", Kind.SCORING: "without_decision"}
_RATE: dict[str, Any] = {"name": "rate", "title": "rate", "unit": "share", "worse": "lower"}
RATE = {
    k: of_kind(k, **_RATE, glossary=_RATE_TERMS.get(k, {}), detail=k not in _RATE_TERMS)
    for k in Kind
}
_RATIO: dict[str, Any] = {"unit": "ratio", "worse": "lower", "glossary": _RATIO_TERMS}
RATIO = {k: of_kind(k, "impact_ratio", "impact ratio", **_RATIO, gated=_GATED.get(k)) for k in Kind}
TO_NAMED = for_each_kind("ratio_to_reference", "ratio to the named group", "ratio", worse="lower")
ADVERSE = declare(
    Metric("adverse_rate", "Rate of the bad result", "share", table="Selection rates")
)
ADVERSE_RATIO = declare(
    Metric(
        "adverse_rate_ratio", "Ratio of the bad result's rates", "ratio", table="Selection rates"
    )
)
SMALL_GAP = for_each_kind("small_group_gap", "gap of a small group, in points", "points")


class Why(StrEnum):
    """Why a group has no ratio, or no flag."""

    EMPTY = "nobody is in this group"
    SMALL = "the group is too small a share of the table"
    ALONE = "there are fewer than two groups to compare"
    NOBODY = "nobody in any compared group had the favourable outcome"
    NO_ADVERSE = "nobody in the reference group had the bad result"
    NO_NAMED = "nobody in the named reference group had the favourable outcome"
    UNPROTECTED = "this framework does not treat a lower rate for this group as harm"


class Row(NamedTuple):
    rate: Estimate
    ratio: Estimate
    protected: bool


GroupCounts = tuple[Sequence[int | Fraction], Sequence[int]]
"""The favoured and the eligible in each group, and last among those of unknown group."""


@dataclass(frozen=True, eq=False, repr=False)
class RatioTable:
    """One outcome by one attribute or intersection."""

    outcome: Outcome
    by: tuple[str, ...]
    rules: Rules
    rows: list[Row]
    x: Floats
    n: Floats
    """The favoured and the eligible in each row."""
    effect: Floats
    """Each row's design effect, which is 1 if nobody in it repeats."""
    rivals: list[int]
    """The rows that could have been the reference."""
    top: int | None
    """The row with the highest rate. None when no ratio is defined."""
    undefined: Why | None
    unknown: int
    """Eligible people left out because their group is unknown."""
    unknown_favoured: float

    @property
    def reference(self) -> Estimate | None:
        return None if self.top is None else self.rows[self.top].rate

    @property
    def figures(self) -> list[Estimate]:
        rates, ratios = [row.rate for row in self.rows], [row.ratio for row in self.rows]
        return [*rates, *ratios, *self.further]

    @property
    def further(self) -> list[Estimate]:
        """The same gaps, seen another way. They give no flag."""
        return [*self.to_named.values(), *(e for pair in self.adverse.values() for e in pair)]

    @property
    def effective(self) -> tuple[Floats, Floats]:
        """The counts of independent people that would say as much. Tests and intervals use them."""
        return self.x / self.effect, self.n / self.effect

    @cached_property
    def named(self) -> int | None:
        """The row of the named reference group, if each of the table's attributes has one."""
        wanted = {name: self.rules.reference.get(name) for name in self.by}
        return next((i for i, row in enumerate(self.rows) if row.rate.group == wanted), None)

    @cached_property
    def to_named(self) -> dict[int, Estimate]:
        """By row, each group's ratio to the named one. It can be over 1, and is never a flag."""
        if (j := self.named) is None:
            return {}
        (x, n), metric = self.effective, TO_NAMED[self.outcome.kind]
        low, high = ratio_bounds(x, n, np.full_like(x, x[j]), np.full_like(n, n[j]))
        found, named = {}, self.rows[j].rate
        for i, (rate, ratio, _) in enumerate(self.rows):
            figure = metric(rate.group, rate.within, reference=named.group)
            if not named.value or (i != j and ratio.reason in (Why.EMPTY, Why.SMALL)):
                found[i] = replace(figure, reason=ratio.reason if named.value else Why.NO_NAMED)
            elif i == j:
                found[i] = replace(figure, value=1.0)
            else:
                value = float(self.x[i] * self.n[j] / (self.x[j] * self.n[i]))
                found[i] = replace(figure, value=value, low=float(low[i]), high=float(high[i]))
        return found

    @cached_property
    def adverse(self) -> dict[int, tuple[Estimate, Estimate]]:
        """By row, if the recorded result is the bad one: its rate, and the ratio to the named
        group's, or else the lowest. 16 of 100 laid off against 8 of 100 is 2."""
        if not self.outcome.adverse:
            return {}
        (kept, n), j = self.effective, self.top if self.named is None else self.named
        found = {}
        for i in np.flatnonzero(self.n).tolist():
            rate, ratio, _ = self.rows[i]
            where, bad = (rate.group, rate.within), int(self.n[i] - self.x[i])
            ends = (1 - defined(end) for end in (rate.high, rate.low))
            figure = ADVERSE_RATIO(
                *where, reason=ratio.reason if ratio.value is None else Why.NO_ADVERSE
            )
            if j is not None and ratio.value is not None and self.x[j] < self.n[j]:
                value = float(bad * self.n[j] / (self.n[i] * (self.n[j] - self.x[j])))
                span = () if i == j else self._adverse_span(i, n - kept, n)
                figure = ADVERSE_RATIO(*where, value, *span, reference=self.rows[j].rate.group)
            found[i] = ADVERSE(*where, bad / defined(rate.total), *ends, bad, rate.total), figure
        return found

    def _adverse_span(self, i: int, x: Floats, n: Floats) -> list[float | None]:
        if (j := self.named) is None:
            rivals = [j for j in self.rivals if j != i]
            ends = ratio_to_lowest(x[i], n[i], x[rivals], n[rivals])
        else:
            low, high = ratio_bounds(x[[i]], n[[i]], x[[j]], n[[j]])
            ends = float(low[0]), float(high[0])
        return [end if np.isfinite(end) else None for end in ends]

    @property
    def compared(self) -> list[int]:
        """The rows that have a ratio."""
        return [i for i, row in enumerate(self.rows) if row.ratio.value is not None]

    @property
    def flaggable(self) -> list[int]:
        return [i for i in self.compared if self.rows[i].protected]

    @property
    def flags(self) -> list[Estimate]:
        return [row.ratio for row in self.rows if row.ratio.status == "flag"]

    @property
    def lowest(self) -> Estimate | None:
        """The lowest ratio among groups that could be flagged."""
        ratios = (self.rows[i].ratio for i in self.flaggable)
        return min(ratios, key=lambda ratio: defined(ratio.value), default=None)

    @property
    def lowest_ratio(self) -> float | None:
        return self.lowest.value if self.lowest else None

    @property
    def too_small(self) -> list[int]:
        return [i for i, row in enumerate(self.rows) if row.ratio.status == "excluded"]

    def small_gaps(self, behind: Floats) -> Iterator[tuple[int, int, Estimate, float]]:
        """For each group that is too small for a ratio: its row, the highest other's, the gap and
        its p-value. `behind` has each pair's own.

        It can be behind any of k others, or ahead of them all, which is k + 1 tests. The p-value
        allows for those of every small group in the table.
        """
        small, (x, n) = self.too_small, self.effective
        for i in small:
            rivals = [j for j in self.rivals if j != i]
            tests = [behind[i, j] for j in rivals if self.rows[i].protected]
            if i not in self.rivals and any(self.rows[j].protected for j in rivals):
                tests.append(behind[rivals, i].max())
            if tests:
                rate, best = self.rows[i].rate, max(rivals, key=lambda j: self.x[j] / self.n[j])
                p = min(float(min(tests)) * (len(rivals) + 1) * len(small), 1)
                gap = gap_to_highest(x[i], n[i], x[rivals], n[rivals])
                about = {"reference": self.rows[best].rate.group, "p_value": p}
                yield (
                    i,
                    best,
                    SMALL_GAP[self.outcome.kind](rate.group, rate.within, *gap, **about),
                    p,
                )


def ratio_tables(
    outcomes: Sequence[Outcome], groupings: Iterable[tuple[str, ...]], rules: Rules
) -> list[RatioTable]:
    """A table for each outcome and each grouping."""
    by_grouping = [
        build(outcomes, by, [_count(outcome, by) for outcome in outcomes], rules)
        for by in groupings
        if outcomes
    ]
    return [table for tables in zip(*by_grouping, strict=True) for table in tables]


def large_enough(totals: np.ndarray, min_share: float) -> np.ndarray:
    """Which groups are not empty and not strictly under `min_share` of their table (last axis)."""
    share = Fraction(str(min_share))
    exact = totals.astype(object)
    enough = exact * share.denominator >= exact.sum(axis=-1, keepdims=True) * share.numerator
    return enough.astype(bool) & (totals > 0)


def build(
    outcomes: Sequence[Outcome],
    by: tuple[str, ...],
    counted: Sequence[GroupCounts],
    rules: Rules,
    find_bounds: Callable[..., RatioBounds] = ratio_to_highest,
) -> Iterator[RatioTable]:
    """Tables of the same groups, whose intervals are found all at once."""
    groups, threshold = group_list(outcomes[0].tally, by), rules.threshold
    protected = [rules.protects(group) for group in groups]
    x = np.array([favoured[:-1] for favoured, _ in counted], dtype=float)
    n = np.array([eligible[:-1] for _, eligible in counted], dtype=np.int64)
    effect = np.array([o.clustering.effects(o.tally, by, n[t]) for t, o in enumerate(outcomes)])
    rated = large_enough(n, rules.min_share)
    rivals, n = n > 0 if rules.small_reference else rated, n.astype(float)
    bounds = find_bounds(x / effect, n / effect, rated=rated, rivals=rivals, threshold=threshold)
    rate_low, rate_high = (bound.tolist() for bound in wilson(x / effect, n / effect))
    low, high, p_gap, p_below = (bound.tolist() for bound in bounds)
    limit = Fraction(str(threshold))

    for t, (outcome, (favoured, eligible)) in enumerate(zip(outcomes, counted, strict=True)):
        exact = {i: Fraction(favoured[i], eligible[i]) for i in np.flatnonzero(n[t]).tolist()}
        candidates = np.flatnonzero(rivals[t]).tolist()
        top = max(candidates, key=lambda i: (exact[i], eligible[i]), default=0)
        undefined = Why.ALONE if len(candidates) < 2 else None if exact[top] else Why.NOBODY
        rate_of, ratio_of, rows = RATE[outcome.kind], RATIO[outcome.kind], []
        for i, group in enumerate(groups):
            where = group, outcome.within
            if i in exact:
                counts = _plain(favoured[i]), eligible[i]
                rate = rate_of(*where, float(exact[i]), rate_low[t][i], rate_high[t][i], *counts)
            else:
                rate = rate_of(*where, count=0, total=0, reason=Why.EMPTY)
            if i in exact and not rated[t, i]:
                ratio = ratio_of(*where, status="excluded", reason=Why.SMALL)
            elif i not in exact or undefined:
                ratio = ratio_of(*where, status="undefined", reason=rate.reason or undefined)
            else:
                value, tested = exact[i] / exact[top], outcome.examined and protected[i]
                ratio = ratio_of(
                    *where,
                    value=float(value),
                    low=low[t][i],
                    high=high[t][i],
                    status="flag" if value < limit and protected[i] else "pass",
                    evidence=_evidence(low[t][i], high[t][i], threshold),
                    reference=groups[top],
                    p_value=p_gap[t][i] if tested else None,
                    p_below=p_below[t][i] if tested else None,
                    reason=None if protected[i] else Why.UNPROTECTED,
                )
            rows.append(Row(rate, ratio, protected[i]))
        compared = candidates, None if undefined else top, undefined
        unknown = eligible[-1], _plain(favoured[-1])
        yield RatioTable(outcome, by, rules, rows, x[t], n[t], effect[t], *compared, *unknown)


def _count(outcome: Outcome, by: Sequence[str]) -> GroupCounts:
    shared = [outcome.tied] if outcome.tied_share and outcome.tied is not None else []
    sums = group_sums(outcome.tally, by, outcome.favoured, outcome.eligible, *shared)
    favoured, eligible, *tied = sums.tolist()
    if tied:
        favoured = [f + t * outcome.tied_share for f, t in zip(favoured, tied[0], strict=True)]
    return favoured, eligible


def _plain(count: int | Fraction) -> int | float:
    return int(count) if count == int(count) else float(count)


def _evidence(low: float, high: float, threshold: float) -> Evidence:
    return "below" if high < threshold else "above" if low >= threshold else "inconclusive"
