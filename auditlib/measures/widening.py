"""Does the tool widen a gap that the ground truth already has?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import sqrt

import numpy as np
from scipy.special import ndtr

from auditlib.measures import truth
from auditlib.measures.impact.tables import large_enough
from auditlib.results import words as w
from auditlib.results.claims import Claim, Family, Verdicts, Words
from auditlib.results.exhibits import (
    GROUP,
    Column,
    Exhibit,
    Table,
    by_group,
    column_of,
    not_assessed,
)
from auditlib.results.figures import Estimate, Metric, Within, declare, group_label
from auditlib.results.result import Result, Section
from auditlib.stats.intervals import Z
from auditlib.tally import NO, YES, By, Tally, group_list, group_sums, groupings

IN_TRUTH = declare(Metric("truth_gap", "Gap in the ground truth", "points"))
IN_DECISIONS = declare(Metric("decision_gap", "Gap in the decisions", "points"))
WIDENING = declare(Metric("gap_widening", "Widening of the gap", "points"))


def gap_widening(tally: Tally, by: By, *, min_share: float | None = None) -> Result:
    """Each group's gap in favourable decisions, less its gap in the ground truth.

    Gaps are to the group that the decisions favour most, among people with both results. The test
    treats each person's two as a pair, with half a person added to each cell (Agresti and Min,
    2005), and allows for every ordered pair of groups, since the data chose the reference.

    >>> auditlib.gap_widening(tally, "sex").to_frame().set_index("metric").value.round(2).to_dict()
    {'truth_gap': 0.0, 'decision_gap': 0.2, 'gap_widening': 0.2}
    """
    share, known = tally.rules.but(min_share=min_share).min_share, truth.known_by_decision(tally)[0]
    if truth.follows_decision(tally) or not known.all():
        why = "this needs the ground truth of people with each decision, and it is mostly or only "
        return Section([not_assessed(why + "known for those with one of them.")])
    found = [each for names in groupings(by) for each in _widenings(tally, names, share)]
    if not found:
        return Section([not_assessed("fewer than two groups can be compared.")])
    return Widenings([e for figures, _ in found for e in figures], [claim for _, claim in found])


def _widenings(
    tally: Tally, by: tuple[str, ...], min_share: float
) -> Iterator[tuple[list[Estimate], Claim]]:
    decision, actual = tally.fact("decision"), tally.fact("truth")
    cells = [(YES, YES), (YES, NO), (NO, YES), (NO, NO)]
    people = [tally.count * ((decision == d) & (actual == t)) for d, t in cells]
    both, given, denied, neither = group_sums(tally.groups, by, *people)[:, :-1]
    n = both + given + denied + neither
    one_sided = truth.lopsided(*truth.known_by_decision(tally, by), truth.LEAST_MISSING)
    kept = np.flatnonzero(large_enough(n, min_share) & ~one_sided)
    if len(kept) < 2:
        return
    with np.errstate(invalid="ignore"):
        decided, deserved = (both + given) / n, (both + denied) / n
    variance = ((given + denied + 1) - (given - denied) ** 2 / (n + 2)) / (n + 2) ** 2
    lift = (given - denied) / (n + 2)
    groups, top = group_list(tally.groups, by), kept[np.argmax(decided[kept])]
    for i in kept[kept != top]:
        before, after = float(deserved[top] - deserved[i]), float(decided[top] - decided[i])
        change, error = after - before, sqrt(variance[i] + variance[top])
        where = groups[i], Within()
        figures = [
            IN_TRUTH(*where, before, reference=groups[top]),
            IN_DECISIONS(*where, after, reference=groups[top]),
            WIDENING(*where, change, change - Z * error, change + Z * error, reference=groups[top]),
        ]
        p = min(float(ndtr((lift[i] - lift[top]) / error)) * len(kept) * (len(kept) - 1), 1)
        yield figures, Claim(figures[2], p, Family.ERRORS, partial(_words, *figures[:2]), by)


def _words(before: Estimate, after: Estimate, change: Estimate) -> Words:
    other = group_label(change.reference)
    sentence = (
        f"{change.label}: the decisions widen the gap to {other}, from {w.points(before.value)} "
        f"points in the ground truth to {w.points(after.value)} points in the decisions."
    )
    return Words(
        sentence,
        change.label,
        f"Points that the decisions add to the gap to {other}",
        w.points(change.value),
    )


@dataclass(eq=False, repr=False)
class Widenings(Result):
    estimates: Sequence[Estimate]
    claims: Sequence[Claim]

    def exhibits(self, verdicts: Verdicts) -> Iterator[Exhibit]:
        p_values = {claim.figure.key: claim.p for claim in self.claims}
        columns = [
            GROUP,
            Column("Behind", lambda row: group_label(row[WIDENING.name].reference)),
            column_of(IN_TRUTH, "In ground truth"),
            column_of(IN_DECISIONS, "In decisions"),
            column_of(WIDENING, "Change"),
            Column("p-value", lambda row: p_values[row[WIDENING.name].key], w.p_value),
        ]
        if verdicts.judged:
            said = {True: "Widens", False: "Not shown to widen"}
            columns += [
                Column("Result", lambda row: said[verdicts.established(row[WIDENING.name])])
            ]
        yield Table(
            "How far each group's favourable rate is behind, in percentage points",
            by_group(self.estimates),
            columns,
            "The p-value is for a wider gap. It allows for the other groups of the same attribute, "
            "and the result also for the report's other tests.",
        )
