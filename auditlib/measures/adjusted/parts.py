"""An amount's gaps within jobs, or within employers: over them all, and in each alone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from auditlib.disclosure import is_merged, shown_parts
from auditlib.measures.adjusted import by_job, over_parts
from auditlib.measures.adjusted.models import GAP, WITHIN_EMPLOYERS, WITHIN_JOBS, raw_gaps
from auditlib.measures.adjusted.rounding import Rounding
from auditlib.measures.adjusted.wording import Scale, Verdict
from auditlib.measures.contrasts import FEWEST, Contrasts
from auditlib.measures.strata.pooling import among_named, employers_are_jobs, unnamed
from auditlib.results import words as w
from auditlib.results.claims import Claim, Family
from auditlib.results.exhibits import Exhibit, Heading
from auditlib.results.figures import Estimate, defined, place
from auditlib.rows import Variable
from auditlib.stats.intervals import ALPHA, Mask
from auditlib.tally import Tally, codes, distinct, group_codes, group_list, is_named, named

_METRICS = {"stratum": WITHIN_JOBS, "employer": WITHIN_EMPLOYERS}
_SURE, _FEW = ALPHA / 10, 3


def dividing(tally: Tally) -> list[str]:
    """The facts that divide the records into named parts."""
    facts = ["stratum"] if employers_are_jobs(tally) else [*_METRICS]
    return [f for f in facts if f in tally.facts and named(tally.facts[f]).nunique() > 1]


def _noun(tally: Tally, fact: str) -> str:
    return tally.terms.stratum if fact == "stratum" else fact


def _part_of(tally: Tally, fact: str) -> np.ndarray:
    """For each row, the code of its job or employer, or -1."""
    return codes(named(tally.facts[fact]))[defined(tally.rows).cell].astype(int)


def in_named_parts(tally: Tally) -> list[Mask]:
    """The rows of each pooled gap that stands beside a gap within parts."""
    given = [_part_of(tally, fact) >= 0 for fact in dividing(tally)]
    return [*given, *([given[0] & given[1]] if given[1:] else [])]


def free(tally: Tally, controls: Sequence[Variable], inside: Sequence[str] = ()) -> list[str]:
    """The facts in which people can still differ who are alike in these controls and facts."""
    held = [own.values for own in controls if own.levels is not None]
    held += [_part_of(tally, fact) for fact in inside]
    return [fact for fact in dividing(tally) if not _settled(_part_of(tally, fact), held)]


def not_held_equal(tally: Tally, facts: Sequence[str]) -> str:
    nouns = " or the ".join(_noun(tally, fact) for fact in facts)
    return nouns and f"But that does not hold the {nouns} equal."


def mostly_left_out(tally: Tally, by: tuple[str, ...], due: Mask, kept: Mask) -> str:
    """A caveat that names the jobs and employers where under half of a group are `kept`, if it
    has FEWEST who are `due`."""
    if not (due > kept).any():
        return ""
    rows, names, width = defined(tally.rows), list[str](), len(group_list(tally.groups, by))
    group = group_codes(tally.groups, by)[rows.cell]
    for fact in dividing(tally):
        levels, part = named(tally.facts[fact]).cat.categories, _part_of(tally, fact)
        cell = np.where((part >= 0) & (group >= 0), part * width + group + 1, 0)
        n, k = (
            np.bincount(cell, rows.sample.count * own, len(levels) * width + 1)[1:]
            for own in (due, kept)
        )
        lost = ((n - k) * (n >= FEWEST) * (k < n / 2)).reshape(len(levels), width).sum(axis=1)
        names += [levels[i] for i in np.argsort(-lost, kind="stable") if lost[i]]
    where = w.listed(names, 3)
    return where and (
        f"The adjusted gap leaves out most of one group or more in {where}, for lack of a control."
    )


def _further(
    tally: Tally, fact: str, controls: Sequence[Variable]
) -> tuple[Variable | None, Sequence[Variable]]:
    """The job at an employer, or the employer in a job; and the controls, less any that is it."""
    if left := free(tally, controls, [fact]):
        return _variable(tally, left[0]), controls
    twins = (own for own in controls if not free(tally, [own], [fact]))
    twin = next(twins, None) if free(tally, (), [fact]) else None
    return twin, [own for own in controls if own is not twin]


def _settled(job: np.ndarray, held: Sequence[np.ndarray]) -> bool:
    known = np.all([job >= 0, *(own >= 0 for own in held)], axis=0)
    job, parts = job[known], list[np.ndarray]()

    def settles(first: np.ndarray, second: np.ndarray) -> bool:
        of_first = np.zeros(int(first.max(initial=0)) + 1, dtype=second.dtype)
        of_first[first] = second
        return bool((of_first[first] == second).all())

    for control in (own[known] for own in held):
        if settles(control, job):
            return True
        parts += [control] if settles(job, control) else []  # as the site is, of a job at a site
    return settles(distinct(parts)[0] if parts else job * 0, job)


def _variable(tally: Tally, fact: str) -> Variable:
    levels = list(named(tally.facts[fact]).cat.categories)
    return Variable(_noun(tally, fact), _part_of(tally, fact), levels)


def same_groups(a: Estimate, b: Estimate) -> bool:
    return (a.group, a.reference) == (b.group, b.reference)


def if_gone(
    scale: Scale, what: str, whole: Estimate, rest: Estimate, few: Sequence[str]
) -> Iterator[tuple[Estimate, str]]:
    """The `rest` and a sentence on it, if the `whole` gap at least halves, or reverses, without
    the `few`."""
    if rest.value is not None and rest.value / defined(whole.value) <= 0.5:
        size = over_parts.size_beside(scale, rest, whole, interval=True)
        text = f"Without {w.listed(few)}, the {what} is {size}."
        yield replace(rest, within={"without": "; ".join(few)}), text


class Parts:
    """`fact` divides the rows whose amount is `known`. The `controls` are for each part alone.
    At an employer, only those in the same job are compared; and in a job, at the same employer."""

    def __init__(
        self,
        tally: Tally,
        fact: str,
        by: Sequence[tuple[str, ...]],
        known: Mask,
        controls: Sequence[Variable],
        scale: Scale,
        min_share: float,
        rounded: Rounding,
    ) -> None:
        self.rounded = rounded
        self.fact, self.facts, self.count = fact, [fact], tally.facts[fact].nunique()
        if fact == "employer" and free(tally, (), [fact]) and free(tally, (), ["stratum"]):
            self.facts.append("stratum")
        self.unequal = free(tally, (), self.facts)
        """The facts that the gaps over all the parts do not hold equal."""
        self.scale, self.scale_alone = (
            replace(scale, terms=replace(scale.terms, stratum=noun))
            for noun in (" and ".join(_noun(tally, f) for f in self.facts), _noun(tally, fact))
        )
        self.beside: list[tuple[Estimate, Estimate]] = []
        """Among those whose part is given: each pooled gap, and the same within parts."""
        self.together: list[Claim] = []
        also, controls = _further(tally, fact, controls)
        true_part = _variable(tally, fact)
        self.alone = [
            *by_job.gaps_by_job(tally, fact, by, known, controls, scale, min_share, also, true_part)
        ]
        merged = any(is_merged(place(gap.raw.within)) for gap in self.alone)
        self.held = [own.name for own in (also, *controls, true_part if merged else None) if own]
        self.without: list[tuple[Estimate, str]] = []
        """Each gap within parts that goes when a few of them are left out, and a sentence on it."""
        self._over_all(tally, by, known, min_share)
        self.claims = self.together + [gap.claim for gap in self.alone if gap.claim]
        self.figures = [within for _, within in self.beside] + [e for e, _ in self.without]
        self.figures += [e for g in self.alone for e in (g.raw, g.adjusted, g.straight) if e]
        self.caveats = [
            *unnamed(self.claims, _noun(tally, fact)).items(),
            *((claim.figure.key, not_held_equal(tally, self.unequal)) for claim in self.together),
            *((gap.given.key, gap.mixed) for gap in self.alone),
        ]

    def _over_all(
        self, tally: Tally, by: Sequence[tuple[str, ...]], known: Mask, min_share: float
    ) -> None:
        rows, scale, noun = defined(tally.rows), self.scale, self.scale.terms.stratum
        own, *more = (_part_of(tally, fact) for fact in self.facts)
        part = np.where((own >= 0) & (more[0] >= 0), distinct([own, *more])[0], -1) if more else own
        given = known & (part >= 0)
        self.among = among_named(rows.sample[given].size, noun) if (known > given).any() else ""
        # Where each job belongs to one employer, the gap within jobs is this one, made closer.
        tested = self.fact != "employer" or not self.unequal
        for groups in (Contrasts(tally, rows, names, given, min_share) for names in by):
            y = defined(rows.amount).values[groups.used]
            within = over_parts.like_for_like(
                groups, part[groups.used], y, _METRICS[self.fact], noun
            )
            for pooled, (e, p) in zip(raw_gaps(groups, y, GAP), within, strict=True):
                self.beside.append((self.rounded(pooled.figure, groups), e))
                if tested and scale.claimed(e, tally.rules):
                    words = partial(scale.words_within, noun)
                    self.together.append(Claim(e, p, Family.AMOUNTS, words))
                if tested and p < ALPHA and (few := self.surest(e)):
                    rest = np.where(self.rows_in(tally, few), -1, part)[groups.used]
                    again = over_parts.like_for_like(groups, rest, y, _METRICS[self.fact], noun)
                    left = next(g for g, _ in again if g.group == e.group)
                    self.without += if_gone(scale, f"gap in the same {noun}", e, left, few)

    def rows_in(self, tally: Tally, names: Sequence[str]) -> Mask:
        return shown_parts(tally, self.fact).isin(names).to_numpy()[defined(tally.rows).cell]

    def surest(self, whole: Estimate) -> list[str]:
        """The parts in which this gap is beyond doubt and wider than in the whole, if few."""
        sure = (g.given for g in self.alone if g.claim and g.claim.p < _SURE / len(self.alone))
        same = (e for e in sure if same_groups(e, whole))
        names = [place(e.within) for e in same if defined(e.value) / defined(whole.value) > 1]
        names = [*filter(is_named, names)]
        return names if len(names) <= min(_FEW, self.count / 3) else []

    @property
    def holds_all(self) -> bool:
        """Whether it has every gap with any employer and job held equal."""
        return not self.unequal and all(e.value is not None for _, e in self.beside)

    def on_pooled(self, whole: Mapping[object, Estimate]) -> Iterator[tuple[object, str]]:
        """A caveat on each of the `whole` data's gaps that the mix of parts changes."""
        for pooled, within in self.beside:
            if (e := whole.get(pooled.key)) and e.reference == pooled.reference:
                yield e.key, over_parts.pooling_caveat(self.scale, e, pooled, within, self.among)

    def without_controls(self, gap: Estimate) -> str:
        """For a gap that does not hold these parts equal: the gap that does, if other."""
        for pooled, e in self.beside:
            if not same_groups(e, gap) or None in (e.value, gap.value):
                continue
            if not defined(gap.low) <= defined(e.value) <= defined(gap.high):
                size = over_parts.size_beside(self.scale, e, gap, interval=True)
                same = f"the same {self.scale.terms.stratum}"
                if not (self.among and pooled.value is not None):
                    return f"In {same}, with no control, it is {size}."
                raw = over_parts.size_beside(self.scale, pooled, gap)
                return f"{self.among}, with no control, it is {raw} pooled, and in {same} {size}."
        return ""

    def exhibits(self, verdict: Verdict) -> Iterator[Exhibit]:
        yield Heading(f"Within each {self.scale_alone.terms.stratum}")
        yield from over_parts.combined_table(self.scale, self.beside, self.among, verdict)
        yield from by_job.by_job_table(self.scale_alone, self.alone, self.count, verdict, self.held)
