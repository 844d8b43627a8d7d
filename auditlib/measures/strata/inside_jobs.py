"""Gaps within jobs, with the employer held equal too. A job's mix of employers can make one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from auditlib.measures.impact.tables import RatioTable
from auditlib.measures.strata.pooling import (
    among_named,
    among_those_named,
    as_within_employers,
    by_parts,
    caveat,
    named_codes,
    outside,
    to_whom,
    within_strata,
)
from auditlib.results import words as w
from auditlib.results.claims import Claim
from auditlib.results.figures import Estimate, place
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
        if table.outcome.tally.has("employer"):
            yield from _within_employers(table, figures)


def _within_employers(
    table: RatioTable, ratios: Sequence[Estimate]
) -> Iterator[tuple[Estimate, Estimate, str]]:
    """`table` is one job's, or the whole data's. Those who name no employer can make a gap of their
    own, so where there are any, the ratio that is set beside is also without them."""
    tally, show = table.outcome.tally, table.rules.ratio
    employer, job = named_codes(tally, "employer"), named_codes(tally, "stratum")
    part = np.where((employer >= 0) & (job >= 0), distinct([employer, job])[0], -1)
    x, n = by_parts(table, part)
    if len(n) <= len({*job[part >= 0]}):
        return
    among, pooled = "", ratios
    if n.sum() < table.n.sum():
        among = among_named(int(n.sum()), "employer")
        pooled = [*within_strata(table, *by_parts(table, np.where(part >= 0, job, -1)), ratios)]
    for figure, same, e in zip(ratios, pooled, within_strata(table, x, n, ratios), strict=True):
        if not (outside(same.value, e) or outside(figure.value, e)):
            continue
        ratio, held = f"ratio{to_whom(table, e)}", w.in_full(e, show)
        text = f"But that pools the employers. With the employer held equal, the {ratio} is {held}."
        if among and outside(same.value, e):
            text = caveat(ratio, "employer", show(same.value), held, among)
        elif among:
            text = among_those_named(table, e, among)
        within = e.within if place(e.within) else {**e.within, ALSO: tally.terms.stratum}
        yield figure, replace(as_within_employers(table, e), within=within), text
