"""Each employer's ratios, like for like by job. Its mix of jobs can make a gap or hide one."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import sqrt

from auditlib.measures.impact.tables import RatioTable
from auditlib.measures.strata.by_job import MOST_ROWS, only_some
from auditlib.measures.strata.pooling import (
    Combined,
    among_named,
    by_parts,
    combine,
    named_codes,
    to_whom,
)
from auditlib.results import words as w
from auditlib.results.claims import Claim, Family, Words
from auditlib.results.exhibits import Column, Table
from auditlib.results.figures import Estimate, defined, group_label, place
from auditlib.results.result import Section
from auditlib.tally import Tally, is_named


def within_their_jobs(tally: Tally, tables: Sequence[RatioTable]) -> Section:
    """`tables` are single employers'. Those that span two named jobs take part."""
    if not tally.has("stratum"):
        return Section([])
    figures, claims, caveats = dict[object, Estimate](), list[Claim](), dict[object, str]()
    mixed, noun = list[Combined](), tally.terms.stratum
    for table in (t for t in tables if t.reference and is_named(place(t.outcome.within))):
        x, n = by_parts(table, named_codes(table.outcome.tally, "stratum"))
        if len(n) < 2:
            continue
        found = combine(table, x, n)
        lead = f"But that pools the data: like for like by {noun}"
        if n.sum() < table.n.sum():
            lead = f"{among_named(int(n.sum()), noun)}, like for like"
        for row in found.rows:
            figures[row.ratio.key] = row.ratio
            if row.differs:
                mixed.append(row)
                ratio = w.in_full(row.ratio, table.rules.ratio)
                caveats[row.pooled.key] = (
                    f"{lead}, the ratio{to_whom(table, row.ratio)} is {ratio}."
                )
        figures |= {e.key: e for e in found.steady}
        for claim in found.claims.values():
            figures[claim.figure.key] = claim.figure
            words = partial(_at_employer, claim.words)
            claims.append(replace(claim, family=Family.STRATA, words=words, table=(table, noun)))
    shown = [_beside_own(mixed, noun)] if mixed else []
    return Section(shown, [*figures.values()], claims, caveats=caveats)


def _beside_own(rows: Sequence[Combined], noun: str) -> Table:
    def weight(row: Combined) -> float:
        return abs(defined(row.ratio.value) - defined(row.pooled.value)) * sqrt(row.overlap)

    show = rows[0].table.rules.ratio
    columns = [
        Column("Employer", lambda row: place(row.pooled.within)),
        Column("Outcome", "table.outcome.title"),
        Column("Group", "pooled.label"),
        Column("Against", lambda row: group_label(row.ratio.reference)),
        Column("Its own ratio", "pooled.value", show),
        Column("Like for like (95% interval)", "ratio", partial(w.with_interval, show=show)),
    ]
    note = w.sentences(
        f"Like for like compares only people at that employer who have the same {noun} "
        "(Mantel-Haenszel), so it can be over 1, and leaves out any who have none.",
        f"A score is set against the median of that {noun} there."
        if any(row.table.outcome.cut is not None for row in rows)
        else "",
        only_some(len(rows), "clearest"),
    )
    clearest = sorted(rows, key=weight, reverse=True)[:MOST_ROWS]
    return Table(
        f"Employers' ratios that change when the {noun} is held equal", clearest, columns, note
    )


def _at_employer(whole: Callable[[Estimate], Words], figure: Estimate) -> Words:
    said, where = whole(figure), f"In {place(figure.within)}"
    plain = f"{where}, {w.lower_first(said.plain)}"
    return said._replace(sentence=f"{where}, for {said.sentence}", plain=plain)
