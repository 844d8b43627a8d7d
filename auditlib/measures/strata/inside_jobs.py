"""Gaps within jobs, with the employer held equal too. A job's mix of employers can make one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from auditlib.measures.impact.tables import RatioTable
from auditlib.measures.strata.pooling import (
    as_within_employers,
    by_parts,
    named_codes,
    to_whom,
    within_strata,
)
from auditlib.results import words as w
from auditlib.results.claims import Claim
from auditlib.results.figures import Estimate, defined, place
from auditlib.stats.intervals import ALPHA
from auditlib.tally import distinct

ALSO = "also"
"""The key under `within` of a ratio within employers that also holds the job equal."""


def with_employers_equal(claims: Sequence[Claim]) -> Iterator[tuple[Estimate, Estimate, str]]:
    """For each claim that could be established, and whose ratio lies outside the interval of the
    one within employers: the two ratios, and a caveat."""
    clear: dict[RatioTable, list[Estimate]] = {}
    for claim in claims:
        if claim.p < ALPHA and isinstance(claim.table, RatioTable):
            clear.setdefault(claim.table, []).append(claim.figure)
    for table, figures in clear.items():
        for figure, e in zip(figures, _within_employers(table, figures), strict=False):
            if e.high is not None and not defined(e.low) <= defined(figure.value) <= e.high:
                held = f"the ratio{to_whom(table, e)} is {w.in_full(e, table.rules.ratio)}"
                text = f"But that pools the employers. With the employer held equal, {held}."
                yield figure, e, text


def _within_employers(table: RatioTable, ratios: Sequence[Estimate]) -> Iterator[Estimate]:
    """Each of them, or none. `table` is one job's, or the whole data's."""
    tally = table.outcome.tally
    if not tally.has("employer"):
        return
    employer, job = named_codes(tally, "employer"), named_codes(tally, "stratum")
    part = np.where((employer >= 0) & (job >= 0), distinct([employer, job])[0], -1)
    x, n = by_parts(table, part)
    if len(n) <= len({*job[part >= 0]}):
        return
    for e in within_strata(table, x, n, ratios):
        within = e.within if place(e.within) else {**e.within, ALSO: tally.terms.stratum}
        yield replace(as_within_employers(table, e), within=within)
