"""Gaps in an amount within each job or place, which the whole can hide or exaggerate."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from auditlib.measures.adjusted import controls as c
from auditlib.measures.adjusted.models import GAP, MEAN, adjust, raw_gaps, set_aside
from auditlib.measures.adjusted.wording import Scale, Verdict
from auditlib.measures.contrasts import FEWEST, Contrasts, Tested, sides
from auditlib.measures.strata.pooling import caveat
from auditlib.results import words as w
from auditlib.results.claims import Claim, Family, Words
from auditlib.results.exhibits import Column, Exhibit, Paragraph, Table
from auditlib.results.figures import Estimate, Metric, Within, defined, group_label, place
from auditlib.rows import Singles, Variable
from auditlib.stats.intervals import Floats, Mask
from auditlib.stats.regression import within_parts
from auditlib.tally import Tally, codes, positions

MOST_JOBS, MOST_ROWS = 200, 20


@dataclass(frozen=True)
class JobGap:
    raw: Estimate
    adjusted: Estimate | None
    claim: Claim | None
    """About the adjusted gap if there are controls, and otherwise the raw."""
    straight: Estimate | None = None
    """The gap by straight lines, if `adjusted` has curves."""
    mixed: bool = False
    """Whether the further control could not be held equal."""

    @property
    def given(self) -> Estimate:
        return self.adjusted or self.raw


def gaps_by_job(
    tally: Tally,
    fact: str,
    by: Sequence[tuple[str, ...]],
    known: Mask,
    controls: Sequence[Variable],
    scale: Scale,
    min_share: float,
    also: Variable | None = None,
) -> Iterator[JobGap]:
    """In the MOST_JOBS, or employers, with most amounts, among the rows that have every control.
    `also` is one more control, wherever it leaves a gap to assess."""
    rows, job = defined(tally.rows), tally.facts[fact]
    whole = np.all([known, *(own.known for own in controls)], axis=0)
    each = positions(np.where(whole, codes(job)[rows.cell], -1), len(job.cat.categories))
    jobs = sorted(
        zip(job.cat.categories, each, strict=True), key=lambda own: -rows.sample[own[1]].size
    )

    def gaps(
        name: str, at: np.ndarray, names: tuple[str, ...], held: Sequence[Variable]
    ) -> list[JobGap]:
        part, y = Singles(rows.cell[at], rows.sample[at]), defined(rows.amount).values[at]
        groups = Contrasts(tally, part, names, np.ones(len(at), dtype=bool), min_share)
        own = [each[at][groups.used] for each in held if each.attribute not in names]
        varying = (
            [each for each in own if c.term_of(each, groups.sample)] if groups.compared else []
        )
        return [*_gaps({fact: name}, groups, y[groups.used], varying, scale)]

    for name, at in jobs[:MOST_JOBS]:
        for names in by if rows.sample[at].size >= 2 * FEWEST else ():
            closer = gaps(name, at[also[at].known], names, [*controls, also]) if also else []
            found = {gap.raw.label: gap for gap in closer if gap.given.value is not None}
            for gap in gaps(name, at, names, controls):
                yield found.get(gap.raw.label) or replace(gap, mixed=bool(also))


def _gaps(
    job: Within, groups: Contrasts, y: np.ndarray, controls: Sequence[Variable], scale: Scale
) -> Iterator[JobGap]:
    def here(figure: Estimate) -> Estimate:
        return replace(figure, within=job)

    def claim(figure: Estimate, p: float, words: Callable[[Estimate], Words]) -> Claim | None:
        if figure.value is None:
            return None
        protected = groups.tally.rules.protects(sides(figure, scale.behind(figure))[0])
        return Claim(here(figure), p, Family.STRATA, partial(_words, words)) if protected else None

    if not controls:
        means = zip(groups.groups, groups.means(y).tolist(), groups.n.tolist(), strict=True)
        words = partial(scale.raw_words, [MEAN(g, {}, mean, total=n) for g, mean, n in means])
        for raw, p in raw_gaps(groups, y, GAP):
            yield JobGap(here(raw), None, claim(raw, p, words))
        return
    model = adjust(groups, y, controls, False, "")
    named = replace(model, controls=[own[:0] for own in model.controls])
    for gap in model.gaps:
        said = partial(scale.adjusted_words, named, gap)
        straight = gap.straight and set_aside(here(gap.straight))
        yield JobGap(here(gap.raw), here(gap.adjusted), claim(gap.tested, gap.p, said), straight)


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
    sizes = [size_beside(scale, e, whole) for e in (pooled, within)]
    return caveat("gap", scale.terms.stratum, sizes[0], sizes[1], among)


def size_beside(scale: Scale, gap: Estimate, first: Estimate) -> str:
    way = " the other way" if defined(gap.value) * defined(first.value) < 0 else ""
    return scale.size(gap.value) + way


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


def _words(whole: Callable[[Estimate], Words], figure: Estimate) -> Words:
    said, where = whole(figure), f"In {place(figure.within)} alone"
    sentence, plain = (
        f"{where}, {w.lower_first(own.removeprefix('In all, '))}"
        for own in (said.sentence, said.plain)
    )
    return said._replace(sentence=sentence, plain=plain)


def by_job_table(
    scale: Scale, gaps: Sequence[JobGap], jobs: int, verdict: Verdict, also: Variable | None
) -> Iterator[Exhibit]:
    noun = scale.terms.stratum
    if not gaps:
        yield Paragraph(f"No {noun} has two groups with {FEWEST} amounts each.")
        return

    def show(gap: Estimate | None) -> str:
        return w.with_interval(gap, scale.show) if gap else ""

    def alike(gap: JobGap) -> str:
        return show(gap.adjusted) + (", with curves" if gap.straight else "")

    adjusted = any(gap.adjusted for gap in gaps)
    columns = [
        Column(w.capital(noun), lambda gap: place(gap.raw.within)),
        Column("Group", "raw.label"),
        Column("Against", lambda gap: group_label(gap.raw.reference)),
        Column("Raw gap (95% interval)", "raw", show),
        *([Column("Among those alike", alike)] if adjusted else []),
        Column("Result", lambda gap: verdict(gap.given)),
    ]
    note = w.sentences(
        f"The {MOST_ROWS} clearest of {len(gaps):,}; the spreadsheet has them all."
        if gaps[MOST_ROWS:]
        else "The clearest come first.",
        f"Only the {MOST_JOBS} largest of {jobs:,} were examined." if jobs > MOST_JOBS else "",
        f"Those alike also have the same {also.name}, wherever the groups share one."
        if also
        else "",
        f"A group with under {FEWEST} people there is not compared.",
        "With curves: the controls' effects may curve, since that moves the gap."
        if any(gap.straight for gap in gaps)
        else "",
    )
    clearest = sorted(gaps, key=lambda gap: gap.claim.p if gap.claim else 2)[:MOST_ROWS]
    yield Table(f"Gaps in {scale.name} within each {noun}{scale.in_unit}", clearest, columns, note)
