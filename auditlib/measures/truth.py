"""Whether the ground truth can be used: it is often known only for those who were selected."""

from collections.abc import Sequence

import numpy as np

from auditlib.stats.significance import pooled_z
from auditlib.tally import NO, UNKNOWN, YES, Tally, group_sums

LEAST_MISSING = 10
"""In a group or a job, fewer missing values than this can be lopsided by chance."""


def known_by_decision(tally: Tally, by: Sequence[str] = ()) -> tuple[np.ndarray, np.ndarray]:
    """Those with a ground truth, and everyone: a row for the favoured and one for the rest, and a
    column for each group."""
    sides = [tally.count * (tally.fact("decision") == value) for value in (YES, NO)]
    known = [side * (tally.fact("truth") != UNKNOWN) for side in sides]
    sums = group_sums(tally, by, *known, *sides)[:, :-1]
    return sums[:2], sums[2:]


def lopsided(known: np.ndarray, everyone: np.ndarray, least_missing: int = 1) -> np.ndarray:
    """Where the truth is known under half as often after one decision as after the other."""
    rarer = 2 * known * everyone[::-1] < known[::-1] * everyone
    return (rarer & (everyone - known >= least_missing)).any(axis=0)


def follows_decision(tally: Tally) -> bool:
    """Whether the decision largely settles who has a ground truth. Any rate that spans both
    decisions then reflects who was followed up, and not how good the tool is."""
    return tally.has("decision", "truth") and bool(lopsided(*known_by_decision(tally))[0])


def uneven(tally: Tally) -> bool:
    """Whether the truth is known clearly less often after one decision, by a tenth or more, though
    not so seldom that the error rates are withheld."""
    (a, b), (m, n) = (own[:, 0].tolist() for own in known_by_decision(tally))
    if not (m and n) or follows_decision(tally):
        return False
    low, high = sorted([a / m, b / n])
    return bool(low <= 0.9 * high and abs(pooled_z(a, m, b, n) or 0) > 3)
