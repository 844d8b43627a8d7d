"""Mitigations to try out. These describe things that did not happen, so no report shows them."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import ceil

import numpy as np

from auditlib.measures.cutoffs import AtCutoff
from auditlib.measures.outcomes import Kind, Outcome
from auditlib.results.figures import Group, defined
from auditlib.stats.distributions import value_at
from auditlib.tally import NO, YES, Tally, group_codes, group_list, group_sums, positions

NEARBY = Fraction(1, 10)
LEAST_GAIN = 0.01


@dataclass(frozen=True)
class Weight:
    group: Group
    favourable: bool
    people: int
    value: float | None
    """None when nobody in the group has this label, so that no weight can balance the group."""


def reweighing(tally: Tally, by: Sequence[str], label: str) -> list[Weight]:
    """Weights that make the `label`, "truth" or "decision", independent of the group.

    Each is the count expected under independence over the count seen (Kamiran and Calders, 2012).
    If 6 of 10 people are hired, and 2 of the 5 women, a hired woman weighs 5 * 0.6 / 2 = 1.5.
    People whose group or label is unknown take no part, and empty groups are left out.
    """
    fact = tally.fact(label)
    seen = group_sums(tally, by, *(tally.count * (fact == v) for v in (YES, NO)))[:, :-1]
    everyone, totals = int(seen.sum()), seen.sum(axis=1).tolist()
    return [
        Weight(group, favourable, n, sum(own) * total / (everyone * n) if n else None)
        for group, own in zip(group_list(tally, by), seen.T.tolist(), strict=True)
        for favourable, n, total in zip((True, False), own, totals, strict=True)
        if sum(own)
    ]


def cutoffs_by_group(
    tally: Tally, by: Sequence[str], cutoff: float
) -> tuple[list[float | None], Outcome]:
    """Each group's own cutoff, in the order of `group_list`, and whom those cutoffs select.

    It is the strictest that selects at least the share that `cutoff` selects of everyone. It is
    None if the group is empty or that share is zero. People of unknown group keep `cutoff`.
    """
    scores, scored, higher_is_better = tally.scored, tally.people(), tally.better()
    selected = tally.people(scores.reaching(cutoff, higher_is_better=higher_is_better))
    share = Fraction(int(selected.sum()), max(int(scored.sum()), 1))
    place = group_codes(tally, by)
    selected[place >= 0] = 0
    cutoffs: list[float | None] = []
    for members in positions(place[scores.row], len(group_list(tally, by))):
        own = scores[members]
        people = int(own.count.sum())
        if not (places := ceil(share * people)):
            cutoffs.append(None)
            continue
        rank = people - places + 1 if higher_is_better else places
        cutoffs.append(cut := float(value_at(own.value, own.count, [rank])[0]))
        passing = own[own.reaching(cut, higher_is_better=higher_is_better)]
        selected += np.bincount(passing.row, passing.count, len(selected)).astype(np.int64)
    return cutoffs, Outcome(Kind.SELECTION, tally, selected, scored)


def nearby_cutoffs(present: AtCutoff, sweep: Sequence[AtCutoff], most: int = 5) -> list[AtCutoff]:
    """Cutoffs whose first table has a lowest ratio at least 0.01 higher, nearest first.

    A cutoff is nearby if the share that it selects is within ten points of the present share.
    """
    lowest = present.tables[0].lowest_ratio
    if lowest is None:
        return []

    def distance(point: AtCutoff) -> float:
        return abs(defined(point.overall.count) - defined(present.overall.count))

    rated = [
        p for p in sweep if p.tables[0].lowest and distance(p) <= NEARBY * defined(p.overall.total)
    ]
    better = [p for p in rated if defined(p.tables[0].lowest_ratio) >= lowest + LEAST_GAIN]
    return sorted(better, key=distance)[:most]
