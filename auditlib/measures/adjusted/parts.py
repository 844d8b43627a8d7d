"""An amount's gaps within jobs, or within employers: over them all, and in each alone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from auditlib.measures.adjusted import by_job
from auditlib.measures.adjusted.models import GAP, WITHIN_EMPLOYERS, WITHIN_JOBS, raw_gaps
from auditlib.measures.adjusted.wording import Scale, Verdict
from auditlib.measures.contrasts import Contrasts, Tested, sides
from auditlib.measures.strata.pooling import among_named, employers_are_jobs, unnamed
from auditlib.results import words as w
from auditlib.results.claims import Claim, Family
from auditlib.results.exhibits import Exhibit, Heading
from auditlib.results.figures import Estimate, defined
from auditlib.rows import Variable
from auditlib.stats.intervals import Mask
from auditlib.tally import Tally, codes, distinct, named

_METRICS = {"stratum": WITHIN_JOBS, "employer": WITHIN_EMPLOYERS}


def dividing(tally: Tally) -> list[str]:
    """The facts that divide the records into named parts."""
    facts = ["stratum"] if employers_are_jobs(tally) else [*_METRICS]
    return [f for f in facts if f in tally.facts and named(tally.facts[f]).nunique() > 1]


def _noun(tally: Tally, fact: str) -> str:
    return tally.terms.stratum if fact == "stratum" else fact


def _part_of(tally: Tally, fact: str) -> np.ndarray:
    """For each row, the code of its job or employer, or -1."""
    return codes(named(tally.facts[fact]))[defined(tally.rows).cell].astype(int)


def not_held_equal(tally: Tally, controls: Sequence[Variable], inside: str = "") -> str:
    """A caveat, if people who are alike in the controls, and share the fact `inside`, can still be
    in different jobs or at different employers."""
    held = [own.values for own in controls if own.levels is not None]
    held += [_part_of(tally, inside)] if inside else []
    free = [_noun(tally, f) for f in dividing(tally) if not _settled(_part_of(tally, f), held)]
    return f"But that does not hold the {' or the '.join(free)} equal." if free else ""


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


class Parts:
    """`fact` divides the rows whose amount is `known`. The `controls` are for each part alone."""

    def __init__(
        self,
        tally: Tally,
        fact: str,
        by: Sequence[tuple[str, ...]],
        known: Mask,
        controls: Sequence[Variable],
        scale: Scale,
        min_share: float,
    ) -> None:
        rows, part, noun = defined(tally.rows), _part_of(tally, fact), _noun(tally, fact)
        self.scale = scale = replace(scale, terms=replace(scale.terms, stratum=noun))
        self.count, given = tally.facts[fact].nunique(), known & (part >= 0)
        self.among = among_named(rows.sample[given].size, noun) if (known > given).any() else ""
        self.beside: list[tuple[Estimate, Estimate]] = []
        """Among those whose part is given: each pooled gap, and the same within parts."""
        together: list[Claim] = []
        for groups in (Contrasts(tally, rows, names, given, min_share) for names in by):
            y = defined(rows.amount).values[groups.used]
            within = by_job.like_for_like(groups, part[groups.used], y, _METRICS[fact], noun)
            for pooled, own in zip(raw_gaps(groups, y, GAP), within, strict=True):
                self.beside.append((pooled.figure, own.figure))
                together += self._claim(tally, own)
        self.alone = [*by_job.gaps_by_job(tally, fact, by, known, controls, scale, min_share)]
        singly = [gap.claim for gap in self.alone if gap.claim]
        self.claims = together + singly
        self.figures = [within for _, within in self.beside]
        self.figures += [e for g in self.alone for e in (g.raw, g.adjusted, g.straight) if e]
        self._caveats = unnamed(self.claims, noun)
        for claims, held in ((together, ()), (singly, controls)):
            if text := not_held_equal(tally, held, fact):
                keys = (claim.figure.key for claim in claims)
                self._caveats |= {key: w.sentences(self._caveats.get(key), text) for key in keys}

    def _claim(self, tally: Tally, gap: Tested) -> Iterator[Claim]:
        e, scale = gap.figure, self.scale
        if e.value is not None and tally.rules.protects(sides(e, scale.behind(e))[0]):
            yield Claim(e, gap.p, Family.AMOUNTS, scale.words_within)

    def caveats(self, whole: Mapping[object, Estimate]) -> Iterator[tuple[object, str]]:
        """On its own claims, and on the `whole` data's gaps that the mix of parts changes."""
        yield from self._caveats.items()
        for pooled, within in self.beside:
            if (e := whole.get(pooled.key)) and e.reference == pooled.reference:
                yield e.key, by_job.pooling_caveat(self.scale, e, pooled, within, self.among)

    def exhibits(self, verdict: Verdict) -> Iterator[Exhibit]:
        yield Heading(f"Within each {self.scale.terms.stratum}")
        yield from by_job.combined_table(self.scale, self.beside, self.among, verdict)
        yield from by_job.by_job_table(self.scale, self.alone, self.count, verdict)
