"""How far people who apply again lessen what a rate can show. Every interval and test uses it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from auditlib.stats.intervals import Floats
from auditlib.stats.repeats import design_effect, likeness, observed_effect
from auditlib.tally import Applications, Tally, codes, group_codes


class Cut(NamedTuple):
    """A score that divides the favoured from the rest."""

    score: float
    higher_is_better: bool
    tied_share: float


class Clustering(NamedTuple):
    sums: Floats | None = None
    """Three sums over the applications of each row of the Tally: how many more the same person
    made; its residual times those of that person's others; and its residual squared."""
    rho: float = 0.0

    def effects(self, tally: Tally, by: Sequence[str], n: np.ndarray) -> Floats:
        """The design effect of each group, which has n applications."""
        if self.sums is None:
            return np.ones(len(n))
        group = group_codes(tally.groups, by) % (len(n) + 1)
        others, products, squares = (np.bincount(group, own, len(n) + 1)[:-1] for own in self.sums)
        return np.maximum(design_effect(n, others, self.rho), observed_effect(products, squares))


def each_result(
    rows: Applications, total: np.ndarray, eligible: np.ndarray, cut: Cut | None
) -> tuple[np.ndarray, Floats]:
    """Whether each application counts, and its result: by its score if there is a `cut`, and
    otherwise the mean of its row of the Tally, whose `eligible` have this `total`."""
    counts = (eligible > 0)[rows.row]
    if cut is None or rows.score is None:
        return counts, (total / np.maximum(eligible, 1))[rows.row]
    better = rows.score > cut.score if cut.higher_is_better else rows.score < cut.score
    counts &= ~np.isnan(rows.score)
    return counts, np.where(rows.score == cut.score, cut.tied_share, better) * counts


def clustering(
    tally: Tally,
    total: np.ndarray,
    eligible: np.ndarray,
    cut: Cut | None = None,
    *,
    within_strata: bool = False,
) -> Clustering:
    """For one outcome. Results are taken about everyone's mean, or about their stratum's."""
    if (rows := tally.repeats) is None:
        return Clustering()
    part = codes(tally.facts["stratum"]) if within_strata else np.zeros(len(total), int)
    asked = total.tobytes(), eligible.tobytes(), part.tobytes(), cut
    if asked not in rows.known:
        mean = (np.bincount(part, total) / np.maximum(np.bincount(part, eligible), 1))[part]
        rows.known[asked] = _measure(rows, total, eligible, cut, mean)
    return rows.known[asked]


def _measure(
    rows: Applications, total: np.ndarray, eligible: np.ndarray, cut: Cut | None, mean: Floats
) -> Clustering:
    (others, products), people = np.zeros((2, len(total))), []
    for some in rows.in_blocks():
        counts, result = each_result(some, total, eligible, cut)
        residual = (result - mean[some.row]) * counts
        k, sums, squares = map(some.per_person, (counts, residual, residual**2))
        others += np.bincount(some.row, (some.repeated(k) - 1) * counts, len(total))
        products += np.bincount(some.row, (some.repeated(sums) - residual) * residual, len(total))
        people.append((k, sums, squares))
    if not others.any():
        return Clustering()
    spread = np.abs(total) - 2 * mean * total + mean**2 * eligible  # each result is 1, 0 or -1
    rho = likeness(*map(np.concatenate, zip(*people, strict=True)))
    return Clustering(np.array([others, products, spread]), rho)
