"""Groups set against one that was fixed in advance, on single rows. Every regression uses this."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from auditlib.measures.impact.tables import Why, large_enough
from auditlib.measures.outcomes import Outcome, above_median, selected
from auditlib.results import words as w
from auditlib.results.figures import Estimate, Group, Metric, defined, group_label
from auditlib.results.gaps import Measure, Party, StatedGap, turned
from auditlib.results.views import View
from auditlib.rows import Singles
from auditlib.stats.intervals import ALPHA, Floats, Mask, Z
from auditlib.stats.regression import Errors, Term
from auditlib.stats.repeats import Sample
from auditlib.tally import Applications, Tally, distinct, group_codes, group_list, group_sums

FEWEST = 10
"""No figure is given for fewer people."""
TOO_FEW = f"the group has fewer than {FEWEST} people here"
FEWEST_ALIKE = 5
NO_OVERLAP = f"the comparison would rest on under {FEWEST_ALIKE} people, since few are alike"
NORMAL_FROM = 100
MOST_SCORES, FINE_BINS = 100_000, 2_000
_BLOCK = 500_000


def rows_of(tally: Tally, *, scored: bool) -> Singles:
    """The rows that were kept, or else the same people from the counts. With `scored`, those hold
    only people who have a score."""
    if tally.rows:
        return tally.rows
    cell, count, score = np.arange(len(tally.count)), tally.count, None
    if scored:
        cell, count, score, snapped = _by_score(tally)
    if not (again := tally.repeats):
        return Singles(cell, Sample(count * 1.0), score)
    person = np.cumsum(np.append(False, again.person[1:] != again.person[:-1]), dtype=np.int32)
    sample = Sample(
        np.append(count, np.zeros(len(person))), np.append(np.full(len(cell), -1), person)
    )
    if score is not None and again.score is not None:
        score = np.append(score, np.where(np.isnan(again.score), np.nan, snapped(again.score)))
    return Singles(np.append(cell, again.row), sample, score)


def _by_score(tally: Tally) -> tuple[np.ndarray, np.ndarray, Floats, Callable[[Floats], Floats]]:
    """People by row of the Tally and score. Over MOST_SCORES different scores are first put in
    FINE_BINS equal bins, each at its middle score."""
    scores = tally.scored
    edges = points = scores.value[
        np.append(True, scores.value[1:] != scores.value[:-1])[: len(scores.value)]
    ]
    if len(points) > MOST_SCORES:
        marks = points[np.linspace(0, len(points) - 1, 2 * FINE_BINS + 1).astype(int)]
        edges, points = marks[:-1:2], marks[1::2]

    def bins(values: Floats) -> np.ndarray:
        return np.searchsorted(edges, values, side="right") - 1

    parts = []
    for start in range(0, len(scores.value) + 1, _BLOCK):
        own = scores[start : start + _BLOCK]
        sizes = np.diff(np.searchsorted(own.value, edges), append=len(own.value))
        number, first = distinct([own.row, place := np.repeat(np.arange(len(edges)), sizes)])
        parts.append((own.row[first], np.bincount(number, own.count), points[place[first]]))
    cell, count, score = map(np.concatenate, zip(*parts, strict=True))
    return cell, count, score, lambda values: points[bins(values)] if len(points) else values


def main_outcome(tally: Tally) -> Outcome | None:
    """The decision or, failing that, a score better than the median."""
    if tally.has("decision"):
        return selected(tally)
    return above_median(tally) if tally.has("score") or tally.has("above_median") else None


def results_of(outcome: Outcome, rows: Singles) -> tuple[Mask, Floats]:
    """Whether each row has the outcome at all, and 1 where it is favourable."""
    return outcome.results(Applications(rows.cell, rows.cell, rows.score))


def reference_of(tally: Tally, by: tuple[str, ...], usable: Mask) -> int:
    """The named reference group, or else the largest in the whole data that is usable."""
    named = {name: tally.rules.reference.get(name) for name in by}
    if all(named.values()):
        return group_list(tally, by).index(named)
    return int(np.argmax(np.append(group_sums(tally, by, tally.count)[0, :-1] * usable, 0)))


class Tested(NamedTuple):
    """A figure against the reference, and its two-sided p-value."""

    figure: Estimate
    p: float = 1


class Contrasts:
    """The `usable` rows whose group is known. Every group stays in a model, but only those that are
    large enough are `compared` with the reference, which is chosen in the `whole` data."""

    def __init__(
        self,
        tally: Tally,
        rows: Singles,
        by: tuple[str, ...],
        usable: Mask,
        min_share: float,
        whole: Tally | None = None,
    ) -> None:
        code = group_codes(tally, by)[rows.cell]
        self.tally, self.by, self.groups = tally, by, group_list(tally, by)
        self.used = usable & (code >= 0)
        self.code, self.sample = code[self.used], rows.sample[self.used]
        self.n = self.sums(1.0).astype(np.int64)
        self.present = np.flatnonzero(self.n).tolist()
        self.people = {
            i: float(self.n[i])
            if self.sample.person is None
            else self.sample[self.code == i].people
            for i in self.present
        }
        self.shown = np.array([self.people.get(i, 0) >= FEWEST for i in range(len(self.n))], bool)
        self.top, self._large = (
            reference_of(whole or tally, by, self.shown),
            large_enough(self.n, min_share),
        )
        self.others = [i for i in self.present if i != self.top]
        self.compared = [i for i in self.others if not self.why_not(i)]
        place = np.full(len(self.n), -1, dtype=np.int16)
        place[self.others] = range(len(self.others))
        self.term = Term(codes=place[self.code], width=len(self.others))

    @property
    def reference(self) -> Group:
        return self.groups[self.top] if self.groups else {}

    def why_not(self, i: int) -> str | None:
        if not self.present:
            return "nobody here has a known group"
        if not self.shown[self.top]:
            return f"the reference, {group_label(self.reference)}, has under {FEWEST} people here"
        return TOO_FEW if not self.shown[i] else None if self._large[i] else Why.SMALL

    @property
    def why_none(self) -> str:
        alone = self.present and self.shown[self.top]
        return "there are under two groups to compare" if alone else str(self.why_not(self.top))

    def pair(self, i: int) -> tuple[np.ndarray, "Contrasts"]:
        """The rows of this group and the reference, and the same contrast among those alone."""
        rows, own = np.flatnonzero((self.code == i) | (self.code == self.top)), copy(self)
        own.code, own.sample = self.code[rows], self.sample[rows]
        own.others, own.compared = [i], [i]
        own.term = Term(codes=(own.code == i).astype(np.int16) - 1)
        return rows, own

    def sums(self, values: Floats | float) -> np.ndarray:
        return np.bincount(self.code, self.sample.count * values, len(self.groups))

    def means(self, values: Floats) -> Floats:
        return self.sums(values) / np.maximum(self.n, 1)

    def differences(self, metric: Metric, values: Floats) -> Iterator[Estimate]:
        """Each compared group's mean less the reference's, with no interval."""
        means = self.means(values).tolist()
        for i in self.compared:
            about = {"reference": self.reference, "total": int(self.n[i])}
            yield metric(self.groups[i], {}, means[i] - means[self.top], **about)

    def undefined(self, metric: Metric, i: int, why: str) -> Tested:
        about = {"reference": self.reference, "total": int(self.n[i]), "reason": why}
        return Tested(metric(self.groups[i], {}, **about))

    def effect(
        self,
        metric: Metric,
        i: int,
        value: float,
        errors: Errors,
        scale: Callable[[float], float] = float,
    ) -> Tested:
        """The test is Student's, on the people whom the figure rests on, or else the smaller
        group's. So is the interval, if those are few."""
        if errors.people < FEWEST_ALIKE:
            return self.undefined(metric, i, NO_OVERLAP)
        people = min(self.people[i], self.people[self.top], errors.people)
        margin = errors.reported * (
            Z if people >= NORMAL_FROM else stdtrit(people - 1, 1 - ALPHA / 2)
        )
        p = float(2 * stdtr(people - 1, -abs(value) / max(errors.tested, 1e-150))) if value else 1.0
        ends = (float(scale(own)) for own in (value, value - margin, value + margin))
        about = {"reference": self.reference, "total": int(self.n[i]), "p_value": p}
        return Tested(metric(self.groups[i], {}, *ends, **about), p)

    def unassessed(self) -> str:
        """The groups that are not compared, as a sentence."""
        left = [group_label(self.groups[i]) for i in self.others if i not in self.compared]
        return f"Too small to compare: {w.groups(left, 6)}." if left else ""


def places_for(values: Floats, sample: Sample) -> int:
    """The decimals to print of a number: three figures of its spread."""
    spread = sample.mean((values - sample.mean(values)) ** 2) ** 0.5 if sample.size else 0
    return int(np.clip(2 - np.floor(np.log10(spread)), 0, 10)) if spread > 1e-10 else 2


def sides(figure: Estimate, behind: bool) -> tuple[Group, Group]:
    """The group that is behind, and then the other: the reference can be either."""
    pair = figure.group, figure.reference or {}
    return pair if behind else pair[::-1]


def stated_difference(
    tally: Tally, measure: Measure, size: Estimate, *, behind: bool, levels: Sequence[Estimate] = ()
) -> StatedGap:
    """A group's difference from the reference, told from the side of whichever is behind."""
    first, second = (
        Party(
            group, tally.terms.members(group), next((e for e in levels if e.group == group), None)
        )
        for group in sides(size, behind)
    )
    positive = turned(size, defined(size.value))
    return StatedGap(
        tally.tool, measure, View(), "", size, behind=first, ahead=second, size=positive
    )
