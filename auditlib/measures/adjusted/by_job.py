"""Gaps in an amount within each job or place, which the whole can hide or exaggerate."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce

import numpy as np

from auditlib.disclosure import is_a_mixture, is_merged, on_merging, shown_parts
from auditlib.measures.adjusted import controls as c
from auditlib.measures.adjusted.models import (
    ADJUSTED_AMOUNT,
    GAP,
    MEAN,
    NOT_HELD,
    adjust,
    raw_gaps,
    set_aside,
)
from auditlib.measures.adjusted.over_parts import size_beside
from auditlib.measures.adjusted.wording import Scale, Verdict
from auditlib.measures.contrasts import FEWEST, Contrasts
from auditlib.results import words as w
from auditlib.results.claims import Claim, Family, Words
from auditlib.results.exhibits import Column, Exhibit, Paragraph, Table
from auditlib.results.figures import Estimate, Within, defined, group_label, place
from auditlib.rows import Singles, Variable
from auditlib.stats.intervals import Mask
from auditlib.tally import NO_STRATUM, Tally, codes, is_named, positions

MOST_JOBS, MOST_ROWS = 200, 20
_MOST = 0.8
"""A control is usual in a part if this share of its rows have it."""
_WIDER = 1.5
"""An interval is that much wider when a little over half of the people are left out."""


@dataclass(frozen=True)
class JobGap:
    raw: Estimate
    adjusted: Estimate | None
    claim: Claim | None
    """About the adjusted gap if there are controls, and otherwise the raw."""
    straight: Estimate | None = None
    """The gap by straight lines, if `adjusted` has curves."""
    unequal: tuple[str, ...] = ()
    """What should be held equal, and is not."""
    mixed: str = ""
    """A caveat that says why."""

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
    also: Variable | None,
    true_part: Variable,
) -> Iterator[JobGap]:
    """In the MOST_JOBS, or employers, with most amounts. A raw gap is among everyone there.
    The `controls` are held equal wherever they can be, and so is `also`: the job at an employer,
    or the employer in a job. In a merged part, the `true_part` is a control."""
    rows, job = defined(tally.rows), shown_parts(tally, fact)
    each = positions(np.where(known, codes(job)[rows.cell], -1), len(job.cat.categories))
    jobs = sorted(
        zip(job.cat.categories, each, strict=True), key=lambda own: -rows.sample[own[1]].size
    )

    def in_one(name: str, everyone: np.ndarray, names: tuple[str, ...]) -> list[JobGap]:
        def gaps(held: Sequence[Variable], raws: Sequence[JobGap]) -> list[JobGap]:
            """Among those who have all that is `held`."""
            at = reduce(lambda at, own: at[own[at].known], held, everyone)
            part, y = Singles(rows.cell[at], rows.sample[at]), defined(rows.amount).values[at]
            groups = Contrasts(tally, part, names, np.ones(len(at), dtype=bool), min_share)
            own = [each[at][groups.used] for each in held if groups.compared]
            varying = [each for each in own if c.term_of(each, groups.sample)]
            same = also if also in held else None
            return [*_gaps({fact: name}, groups, y[groups.used], varying, scale, same, raws)]

        def with_also(held: Sequence[Variable], found: list[JobGap]) -> list[JobGap]:
            if not (also and found):
                return found
            why = f"Too few there are known to share one {also.name} to hold it equal"
            return _closer(found, gaps([*held, also], raw), [also.name], why, scale)

        raw, used = gaps((), ()), [own for own in controls if own.attribute not in names]
        used += [true_part] if is_merged(name) else []
        if not (raw and used):
            return with_also((), raw)
        alike = with_also(used, gaps(used, raw))
        complete = all(own[everyone].known.all() for own in used)
        if complete and all(gap.given.value is not None for gap in alike):
            return [replace(own, raw=gap.raw) for gap, own in zip(raw, alike, strict=True)]
        usual = [own for own in used if own[everyone].known.mean() >= _MOST]
        steps = [(usual, with_also(usual, gaps(usual, raw)))] if 0 < len(usual) < len(used) else []
        found, before = with_also((), raw), list[Variable]()
        for held, closer in [*steps, (used, alike)]:
            added, before = [own.name for own in held if own not in before], held
            why = f"The data there cannot hold {w.listed(added, 3)} equal"
            found = _closer(found, closer, added, why, scale)
        return found

    for name, at in jobs[:MOST_JOBS]:
        for names in by if rows.sample[at].size >= 2 * FEWEST and not is_a_mixture(name) else ():
            yield from in_one(name, at, names)


def _pair(gap: Estimate) -> object:
    return gap.label, group_label(gap.reference)


def _closer(
    gaps: Sequence[JobGap], held: Sequence[JobGap], added: list[str], why: str, scale: Scale
) -> list[JobGap]:
    by_pair = {_pair(gap.raw): gap for gap in held}
    return [_closest(gap, by_pair.get(_pair(gap.raw)), added, why, scale) for gap in gaps]


def _closest(gap: JobGap, held: JobGap | None, added: list[str], why: str, scale: Scale) -> JobGap:
    """`held` is the `gap` with the `added` held equal too, so it leaves out those who lack them.
    If it may then miss a gap that is there among everyone, the clearer of the two is tested.
    `why` is said if there is no such figure."""
    if not held or held.given.value is None:
        return _mixed(gap, added, f"{why}, so that could account for the gap.")
    if not held.adjusted:  # no control varies
        return gap
    if _stands_for(held, gap):
        return replace(held, raw=gap.raw)
    alike = size_beside(scale, held.given, gap.given, interval=True)
    text = (
        f"But that does not hold {w.listed(added, 3)} equal, since some there lack a value. Among "
        f"the rest, like for like, it is {alike}."
    )
    clearer = min(replace(held, raw=gap.raw), _mixed(gap, added, text), key=_p)
    return replace(
        clearer, claim=clearer.claim and replace(clearer.claim, p=min(2 * _p(clearer), 1))
    )


def _stands_for(some: JobGap, everyone: JobGap) -> bool:
    """Their raw gaps agree; and either the some are most, or their gap is clearly another."""

    def covers(a: Estimate, b: Estimate) -> bool:
        return defined(a.low) <= defined(b.value) <= defined(a.high)

    def width(e: Estimate) -> float:
        return defined(e.high) - defined(e.low)

    if None in (everyone.given.value, everyone.raw.value, some.raw.value):
        return True
    most = width(some.raw) <= _WIDER * width(everyone.raw)
    return covers(some.raw, everyone.raw) and (most or not covers(some.given, everyone.given))


def _mixed(gap: JobGap, added: list[str], caveat: str) -> JobGap:
    gap = replace(gap, unequal=(*gap.unequal, *added), mixed=w.sentences(gap.mixed, caveat))
    if not (gap.adjusted and gap.adjusted.value is not None):
        return gap
    marked = replace(gap.adjusted, reason=NOT_HELD + ", ".join(sorted(gap.unequal)))
    return replace(gap, adjusted=marked, claim=gap.claim and replace(gap.claim, figure=marked))


def _p(gap: JobGap) -> float:
    return gap.claim.p if gap.claim else 2


def _gaps(
    job: Within,
    groups: Contrasts,
    y: np.ndarray,
    controls: Sequence[Variable],
    scale: Scale,
    same: Variable | None,
    first: Sequence[JobGap],
) -> Iterator[JobGap]:
    """`controls` are those that vary here. `same` is the job or employer, if that is held equal.
    The sentences quote the `first` gaps, which are the raw ones among everyone."""

    def here(figure: Estimate) -> Estimate:
        return replace(figure, within=job)

    def claim(figure: Estimate, p: float, words: Callable[[Estimate], Words]) -> Claim | None:
        if not scale.claimed(figure, groups.tally.rules):
            return None
        return Claim(here(figure), p, Family.STRATA, partial(_words, scale, words))

    if not controls:
        means = zip(groups.groups, groups.means(y).tolist(), groups.n.tolist(), strict=True)
        words = partial(scale.raw_words, [MEAN(g, {}, mean, total=n) for g, mean, n in means])
        for raw, p in raw_gaps(groups, y, GAP):
            if same:  # everyone here has the same one, so the raw gap holds it equal
                alike = replace(raw, metric=ADJUSTED_AMOUNT.name)
                said = partial(scale.words_within, same.name)
                yield JobGap(here(raw), here(alike), claim(alike, p, said))
            else:
                yield JobGap(here(raw), None, claim(raw, p, words))
        return
    model = adjust(groups, y, controls, False, "")
    named = replace(model, controls=[own[:0] for own in model.controls])
    raws = {_pair(gap.raw): gap.raw for gap in first if gap.raw.value is not None}
    for gap in model.gaps:
        quoted = replace(gap, raw=raws.get(_pair(gap.raw), gap.raw))
        words = partial(scale.adjusted_words, named, quoted)
        straight = gap.straight and set_aside(here(gap.straight))
        yield JobGap(here(gap.raw), here(gap.adjusted), claim(gap.tested, gap.p, words), straight)


def _words(scale: Scale, whole: Callable[[Estimate], Words], figure: Estimate) -> Words:
    said, where = whole(figure), f"In {place(figure.within)}"
    if not is_named(place(figure.within)):
        noun = scale.terms.stratum if "stratum" in figure.within else "employer"
        where = f"Where the {noun} is recorded as “{place(figure.within)}”"
        where = f"Where no {noun} is given" if place(figure.within) == NO_STRATUM else where
    sentence, plain = (
        f"{where}, {w.lower_first(own.removeprefix('In all, '))}"
        for own in (said.sentence, said.plain)
    )
    return said._replace(sentence=sentence, plain=plain)


def by_job_table(
    scale: Scale, gaps: Sequence[JobGap], jobs: int, verdict: Verdict, held: Sequence[str]
) -> Iterator[Exhibit]:
    noun = scale.terms.stratum
    if not gaps:
        yield Paragraph(f"No {noun} has two groups with {FEWEST} amounts each.")
        return

    def show(gap: Estimate | None) -> str:
        return w.with_interval(gap, scale.show) if gap else ""

    def alike(gap: JobGap) -> str:
        unequal = f"{w.listed(gap.unequal, 3)} not held equal" if gap.unequal else ""
        remarks = "with curves" if gap.straight else "", unequal
        return ", ".join(filter(None, (show(gap.adjusted), *remarks)))

    def clarity(gap: JobGap) -> float:
        """A raw gap that the controls account for is worth showing too, though less so."""
        return min(_p(gap), defined(gap.raw.p_value) ** 0.5 if gap.raw.value else 2)

    adjusted = any(gap.adjusted or gap.unequal for gap in gaps)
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
        f"Those alike are so in {w.listed(held, 6)}, unless the row says otherwise. Anyone who "
        "lacks such a value is then in the raw gap only."
        if adjusted
        else "",
        f"A group with under {FEWEST} people there is not compared.",
        on_merging((place(gap.raw.within) for gap in gaps), noun),
        "With curves: the controls' effects may curve, since that moves the gap."
        if any(gap.straight for gap in gaps)
        else "",
    )
    clearest = sorted(gaps, key=clarity)[:MOST_ROWS]
    yield Table(f"Gaps in {scale.name} within each {noun}{scale.in_unit}", clearest, columns, note)
