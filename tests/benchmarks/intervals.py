"""How often the product's own intervals are right, in seeded audits of 14 intersections."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from auditlib.measures.impact.tables import ratio_tables
from auditlib.measures.outcomes import Kind, Outcome
from auditlib.settings.terms import Rules
from auditlib.tally import Tally

RACES = np.array([0.40, 0.20, 0.17, 0.14, 0.05, 0.02, 0.02])
SHARES = np.concatenate([0.52 * RACES, 0.48 * RACES])
HARMED, RATIO = 2, 0.6
TRUTHS = {
    "fair": np.ones(14),
    "one group harmed": np.where(np.arange(14) == HARMED, RATIO, 1),
    "all different": np.linspace(1, 0.5, 14),
}


class Found(NamedTuple):
    false_flag: float
    """Of a fair tool's tables, the share with a flag."""
    false_below: float
    """Of a fair tool's tables, the share with any evidence "below"."""
    coverage: float
    """The lowest share, over groups and truths, of intervals that hold the true ratio."""
    power: float
    """How often a group with 9% of the applicants and a ratio of 0.6 is found "below"."""


def audit_many(applicants, rates, audits, rng):
    groups = pd.DataFrame({"group": pd.Categorical(list("abcdefghijklmn"))})
    sizes = rng.multinomial(applicants, SHARES, audits)
    outcomes = [
        Outcome(Kind.SELECTION, Tally(groups, pd.DataFrame(), n), rng.binomial(n, rates), n)
        for n in sizes
    ]
    return ratio_tables(outcomes, [("group",)], Rules(threshold=0.8, min_share=0.02))


def lowest_coverage(tables, truth):
    held = np.full((len(tables), 14), np.nan)
    for t, table in enumerate(tables):
        compared = table.compared
        for i in compared:
            ratio, true = table.rows[i].ratio, truth[i] / truth[compared].max()
            held[t, i] = ratio.low <= true <= ratio.high
    # A group that is nearly always excluded has too few intervals to estimate a share from.
    often = np.isfinite(held).mean(axis=0) >= 0.25
    return np.nanmean(held[:, often], axis=0).min()


def simulate(applicants, rate, audits):
    rng = np.random.default_rng([applicants, round(rate * 100)])
    runs = {
        name: audit_many(applicants, rate * truth, audits, rng) for name, truth in TRUTHS.items()
    }
    return Found(
        np.mean([bool(table.flags) for table in runs["fair"]]),
        np.mean([any(r.ratio.evidence == "below" for r in table.rows) for table in runs["fair"]]),
        min(lowest_coverage(runs[name], truth) for name, truth in TRUTHS.items()),
        np.mean([t.rows[HARMED].ratio.evidence == "below" for t in runs["one group harmed"]]),
    )


def row(applicants, rate):
    return (
        f"{applicants:,}",
        f"{rate:.0%}",
        *(f"{x:.1%}" for x in simulate(applicants, rate, 1_000)),
    )


TABLES = {
    'Applicants | Base rate | Fair tool flagged | False "below" | Lowest coverage | Power': [
        partial(row, applicants, rate)
        for applicants in (200, 2_000, 10_000, 100_000)
        for rate in (0.02, 0.2, 0.7)
    ]
}
