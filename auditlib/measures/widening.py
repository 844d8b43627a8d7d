"""Does the tool widen a gap that the ground truth already has?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from auditlib.arguments import checked
from auditlib.measures import truth
from auditlib.measures.clustering import clustering
from auditlib.measures.contrasts import stated_difference
from auditlib.measures.gaps.views import leading_cells
from auditlib.measures.impact.tables import large_enough
from auditlib.measures.tools import of_each_tool
from auditlib.results import words as w
from auditlib.results.claims import Claim, Family, Verdicts
from auditlib.results.exhibits import (
    Column,
    Exhibit,
    Table,
    not_assessed,
)
from auditlib.results.figures import Estimate, Metric, declare, defined, group_label
from auditlib.results.gaps import Measure, StatedGap
from auditlib.results.result import Result, Section
from auditlib.results.sentences import chance_column
from auditlib.stats.intervals import ALPHA, Floats, Mask, Z
from auditlib.tally import NO, YES, By, Tally, group_codes, group_list, group_sums, groupings

_TABLE = "Widening of gaps"
IN_TRUTH = declare(Metric("truth_gap", "Gap in the ground truth", "points", table=_TABLE))
IN_DECISIONS = declare(Metric("decision_gap", "Gap in the decisions", "points", table=_TABLE))
WIDENING = declare(Metric("gap_widening", "Widening of the gap", "points", table=_TABLE))
TO_RIVAL = declare(
    Metric("gap_widening_to_rival", "Widening of the gap to a rival", "points", table=_TABLE)
)


class Widening(NamedTuple):
    """A group's gap to another in the ground truth and in the decisions."""

    before: float
    after: float
    change: Estimate
    p: float

    def stated(self, tally: Tally) -> StatedGap:
        worse = "lost {size} points more, from the ground truth to the decisions,"
        measure = Measure("Widening of a gap", worse, w.points, unit="points")
        return replace(
            stated_difference(tally, measure, self.change, behind=True), size=self.change
        )


@checked
@of_each_tool("decision", "truth")
def gap_widening(tally: Tally, by: By, *, min_share: float | None = None) -> Result:
    """Each group's gap in favourable decisions, less its gap in the ground truth.

    Gaps are to the group that the decisions favour most, among people with both results. The test
    is against every other group, and allows for all ordered pairs.

    >>> auditlib.gap_widening(tally, "sex").to_frame().set_index("metric").value.round(2).to_dict()
    {'truth_gap': 0.0, 'decision_gap': 0.2, 'gap_widening': 0.2}
    """
    share, known = tally.rules.but(min_share=min_share).min_share, truth.known_by_decision(tally)[0]
    if truth.follows_decision(tally) or not known.all():
        why = "this needs the ground truth of people with each decision, and it is mostly or only "
        return Section([not_assessed(why + "known for those with one of them.")])
    found = {names: _widenings(tally, names, share) for names in groupings(by)}
    if not (estimates := [e for figures, _ in found.values() for e in figures]):
        return Section([not_assessed("fewer than two groups can be compared.")])
    tested = [(names, row) for names, (_, rows) in found.items() for row in rows]
    claims = [
        Claim(
            row.change,
            row.p,
            Family.ERRORS,
            partial(row.stated, tally),
            names,
            defined(row.change.low) > 0,
        )
        for names, row in tested
    ]
    return Widenings([row for _, row in tested], estimates, claims)


def p_lift_lower(given: Floats, denied: Floats, n: Floats) -> Floats:
    """At [i, j], the one-sided p-value for group i's lift, (given - denied) / n, being under j's.

    It has a continuity correction. The variance is the larger of the groups' own and the one that
    they would have if pooled, since a small group's own is too low just when its lift is extreme.
    """
    lift, spread = (given - denied) / n, _spread(given, denied, n)
    pooled = _spread(*(np.add.outer(part, part) for part in (given, denied, n)))
    weight = np.add.outer(1 / n, 1 / n)
    variance = np.maximum(np.add.outer(spread / n, spread / n), pooled * weight)
    return ndtr((np.subtract.outer(lift, lift) + weight / 2) / np.sqrt(variance))


def _spread(given: Floats, denied: Floats, n: Floats) -> Floats:
    """The variance of one person's decision less their ground truth, with half a person added to
    each cell (Agresti and Min, 2005)."""
    return (given + denied + 1) / (n + 2) - ((given - denied) / (n + 2)) ** 2


def _p_like_for_like(
    tally: Tally, people: Sequence[Floats], first: Mask, second: Mask, effect: float
) -> float:
    """The same within jobs and employers, whose differences are weighted by n1 n2 / (n1 + n2).
    A tool that is stricter in one job would otherwise seem so with whoever applies there."""
    everyone = np.sum(people, axis=0)
    if not (cell := leading_cells(tally, everyone * first, everyone * second)).any():
        return 0
    (given1, denied1, n1), (given2, denied2, n2) = (
        [np.bincount(cell + 1, x * side)[1:].astype(float) for x in (*people[1:3], everyone)]
        for side in (first, second)
    )
    n = np.maximum(n1 + n2, 1)
    gap = np.sum(((given1 - denied1) * n2 - (given2 - denied2) * n1) / n)
    variance = np.sum(n1 * n2 / n * _spread(given1 + given2, denied1 + denied2, n))
    return float(ndtr(gap / sqrt(effect * variance)))


def _widenings(
    tally: Tally, by: tuple[str, ...], min_share: float
) -> tuple[list[Estimate], list[Widening]]:
    """The figures, and each protected group's clearest widening."""
    decision, actual = tally.fact("decision"), tally.fact("truth")
    cells = [(YES, YES), (YES, NO), (NO, YES), (NO, NO)]
    people = [tally.count * ((decision == d) & (actual == t)) for d, t in cells]
    both, given, denied, neither = group_sums(tally, by, *people)[:, :-1]
    n = both + given + denied + neither
    one_sided = truth.lopsided(*truth.known_by_decision(tally, by), truth.LEAST_MISSING)
    kept = np.flatnonzero(large_enough(n, min_share) & ~one_sided)
    if (k := len(kept)) < 2:
        return [], []
    groups = [group_list(tally, by)[i] for i in kept]
    effect = clustering(tally, people[1] - people[2], np.sum(people, axis=0)).effects(tally, by, n)
    both, given, denied, n = (part[kept] / effect[kept] for part in (both, given, denied, n))
    decided, deserved = (both + given) / n, (both + denied) / n
    variance, top = _spread(given, denied, n) / (n + 2), int(np.argmax(decided))
    p = np.minimum(p_lift_lower(given, denied, n) * k * (k - 1), 1)

    code = group_codes(tally, by)

    def against(i: int, j: int) -> Widening:
        before, after = float(deserved[j] - deserved[i]), float(decided[j] - decided[i])
        change, margin = after - before, Z * sqrt(variance[i] + variance[j])
        metric, interval = WIDENING if j == top else TO_RIVAL, (change - margin, change + margin)
        figure = metric(groups[i], {}, change, *interval, reference=groups[j])
        alike = _p_like_for_like(
            tally, people, code == kept[i], code == kept[j], effect[kept[[i, j]]].max()
        )
        return Widening(before, after, figure, min(max(float(p[i, j]), alike * k * (k - 1)), 1))

    figures, rows = [], []
    for i, group in enumerate(groups):
        if i != top:
            before, after, change, _ = against(i, top)
            figures += [IN_TRUTH(group, {}, before, reference=groups[top])]
            figures += [IN_DECISIONS(group, {}, after, reference=groups[top]), change]
        clearest = int(p[i].argmin()) if p[i].min() < min(ALPHA, p[i, top]) else top
        if clearest != i and tally.rules.protects(group):
            rows.append(against(i, clearest))
    return figures + [row.change for row in rows if row.change.reference != groups[top]], rows


@dataclass(eq=False, repr=False)
class Widenings(Result):
    rows: Sequence[Widening]
    estimates: Sequence[Estimate] = ()
    claims: Sequence[Claim] = ()

    def exhibits(self, verdicts: Verdicts) -> Iterator[Exhibit]:
        columns = [
            Column("Group", "change.label"),
            Column("Behind", lambda row: group_label(row.change.reference)),
            Column("In ground truth", "before", w.points),
            Column("In decisions", "after", w.points),
            Column("Widening (95% interval)", "change", partial(w.with_interval, show=w.points)),
        ]
        if verdicts.judged:
            columns.append(chance_column(lambda row: verdicts.on(row.change)))
        yield Table(
            "How far each group's favourable rate is behind, in percentage points",
            self.rows,
            columns,
            "Each group is set against the most favoured, unless its gap to another widens more "
            "clearly.",
        )
