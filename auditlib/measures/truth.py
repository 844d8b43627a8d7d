"""Whether the ground truth can be used: it is often known only for those who were selected."""

from collections.abc import Sequence

import numpy as np

from auditlib.tally import NO, UNKNOWN, YES, Tally, group_sums

LEAST_MISSING = 10
"""In a group or a job, fewer missing values than this can be lopsided by chance."""


def known_by_decision(tally: Tally, by: Sequence[str] = ()) -> tuple[np.ndarray, np.ndarray]:
    """Those with a ground truth, and everyone: a row for the favoured and one for the rest, and a
    column for each group."""
    sides = [tally.count * (tally.fact("decision") == value) for value in (YES, NO)]
    known = [side * (tally.fact("truth") != UNKNOWN) for side in sides]
    sums = group_sums(tally.groups, by, *known, *sides)[:, :-1]
    return sums[:2], sums[2:]


def lopsided(known: np.ndarray, everyone: np.ndarray, least_missing: int = 1) -> np.ndarray:
    """Where the truth is known under half as often after one decision as after the other."""
    rarer = 2 * known * everyone[::-1] < known[::-1] * everyone
    return (rarer & (everyone - known >= least_missing)).any(axis=0)


def follows_decision(tally: Tally) -> bool:
    """Whether the decision largely settles who has a ground truth. Any rate that spans both
    decisions then reflects who was followed up, and not how good the tool is."""
    return tally.has("decision", "truth") and bool(lopsided(*known_by_decision(tally))[0])
