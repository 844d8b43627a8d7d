"""One gap in an amount over all jobs or employers, with each of them held equal."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from auditlib.measures.adjusted.wording import Scale, Verdict
from auditlib.measures.contrasts import FEWEST, Contrasts, Tested, from_behind
from auditlib.measures.strata.pooling import caveat
from auditlib.results import words as w
from auditlib.results.exhibits import Column, Table
from auditlib.results.figures import Estimate, Metric, defined, group_label
from auditlib.stats.intervals import Floats
from auditlib.stats.regression import within_parts


def like_for_like(
    groups: Contrasts, job: np.ndarray, y: Floats, metric: Metric, noun: str
) -> Iterator[Tested]:
    """Each group's gap by least squares among it and the reference, with the job held equal. That
    is the mean of the gaps in each job, weighted by n1 n2 / (n1 + n2). `job` is -1 for none."""
    for i in groups.compared:
        n = [
            np.bincount(job + 1, groups.sample.count * (groups.code == j)) for j in (i, groups.top)
        ]
        fewer = np.append(0, np.minimum(*n)[1:])
        if fewer.sum() < FEWEST:
            yield groups.undefined(metric, i, f"the two groups seldom share one {noun}")
            continue
        rows = np.isin(groups.code, (i, groups.top)) & (fewer[job + 1] > 0)
        member, amount = 1.0 * (groups.code[rows] == i), y[rows] - y[rows][0]
        gap, errors = within_parts(job[rows], member, amount, groups.sample[rows])
        figure, p = groups.effect(metric, i, gap * (abs(gap) > 1e-10 * np.ptp(y)), errors)
        yield Tested(replace(figure, total=int(n[0] @ (fewer > 0))), p)


def pooling_caveat(
    scale: Scale, whole: Estimate, pooled: Estimate, within: Estimate, among: str
) -> str:
    """Nothing, if the gap within jobs lies in the interval of the one pooled over the same people.
    It follows a sentence on the `whole` data's gap, so each direction is told from that."""
    if within.value is None:
        return f"But that pools the data, and {within.reason}."
    if pooled.value is None or defined(pooled.low) <= within.value <= defined(pooled.high):
        return ""
    alike = size_beside(scale, within, whole, interval=True)
    return caveat("gap", scale.terms.stratum, size_beside(scale, pooled, whole), alike, among)


def size_beside(scale: Scale, gap: Estimate, first: Estimate, *, interval: bool = False) -> str:
    way = " the other way" if defined(gap.value) * defined(first.value) < 0 else ""
    span = f" (95% interval {from_behind(gap, scale.show)[1]})" if interval else ""
    return scale.size(gap.value) + way + span


def combined_table(
    scale: Scale, gaps: Sequence[tuple[Estimate, Estimate]], among: str, verdict: Verdict
) -> Iterator[Table]:
    """Each pair is a pooled gap, and the same within jobs."""
    noun, show = scale.terms.stratum, partial(w.with_interval, show=scale.show)
    columns = [
        Column("Group", lambda own: own[0].label),
        Column("Against", lambda own: group_label(own[0].reference)),
        Column("Pooled gap", lambda own: own[0].value, scale.show),
        Column("Like for like (95% interval)", 1, show),
        Column("Result", lambda own: verdict(own[1])),
    ]
    note = w.sentences(
        f"Like for like compares only people in the same {noun}, with no other control.",
        among and f"{among}: the others take no part.",
        *(f"{e.label}: {e.reason}." for _, e in gaps if e.reason),
    )
    if gaps:
        yield Table(
            f"Gaps in {scale.name}, pooled and like for like{scale.in_unit}", gaps, columns, note
        )
