"""Whose records does pooled data hold, and has any one employer a gap, or a say in one?"""

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import sqrt
from typing import Any, NamedTuple

import pandas as pd

from auditlib.arguments import checked
from auditlib.disclosure import is_a_mixture, is_merged, merged_parts, on_merging, shown_parts
from auditlib.errors import InputError
from auditlib.measures.impact import wording
from auditlib.measures.impact.tables import RatioTable, ratio_tables
from auditlib.measures.outcomes import Outcome, every_outcome, for_each_kind
from auditlib.measures.strata.by_job import MOST_ROWS, established_table
from auditlib.measures.strata.inside_employers import within_their_jobs
from auditlib.measures.strata.pooling import (
    Combined,
    Pooling,
    among_those_named,
    as_within_employers,
    combine,
    employers_are_jobs,
    like_words,
    misleading,
    named_part,
    outside,
    pooling_warning,
    ratio_caveat,
    stacked,
    unnamed,
)
from auditlib.measures.tools import of_each_rated_tool
from auditlib.results import words as w
from auditlib.results.claims import Claim, Family, Finding, Verdicts
from auditlib.results.exhibits import Column, Exhibit, Paragraph, Table, not_assessed
from auditlib.results.figures import Caution, Estimate, defined, group_label, place
from auditlib.results.result import Section
from auditlib.settings.terms import Rules
from auditlib.tally import By, Tally, groupings, is_named

WITHOUT = for_each_kind(
    "ratio_without_employer", "ratio without one employer", "ratio", table="Without one source"
)
CLEAREST = 10
LARGE_MOVE = 0.1
_SAME = "at the same employer"
_RESULTS = {"flag": "flag", "pass": "not flagged"}


class Without(NamedTuple):
    """A group's ratio in all the data, and with one employer left out."""

    employer: str
    outcome: Outcome
    whole: Estimate
    rest: Estimate
    total: int
    """The group's size in all the data."""

    @property
    def move(self) -> float:
        """How far the ratio moves: not at all, if it is lost."""
        before, after = self.whole.value, self.rest.value
        return 0 if before is None or after is None else abs(after - before)

    @property
    def weight(self) -> float:
        """A small group's ratio moves further by chance, so its moves count for less."""
        return self.move * sqrt(self.total)

    @property
    def changes(self) -> bool:
        return (self.whole.status == "flag") != (self.rest.status == "flag")


@dataclass(eq=False, repr=False)
class Employers(Section):
    """Its other tables are selections, so the gaps that are established have one of their own."""

    within: Sequence[Pooling] = ()
    among: str = ""

    def exhibits(self, verdicts: Verdicts) -> Iterator[Exhibit]:
        if real := [claim for claim in self.claims if verdicts.established(claim.figure)]:
            caption = "Gaps within employers that are more than chance"
            yield established_table(caption, "employer", real, self.caveats)
        yield from self.shown

    def cautions(self, verdicts: Verdicts) -> Iterator[Caution]:
        return pooling_warning(misleading(self.within, verdicts, "employer", _SAME, self.among))


@checked
@of_each_rated_tool
def without_each_employer(tally: Tally, by: By, **rules: Any) -> Section:
    """Each employer's own ratios, and every ratio again with each employer left out in turn.

    The median and the reference are found anew. An employer alone is tested on single attributes,
    unless the employers are the tally's jobs, and so tested there. `rules` are `impact_ratios`'s.

    >>> mapped = {"decision": "hired", "count": "people", "employer": "job"}
    >>> pooled = auditlib.tally_frame(frame, "sex", **mapped)
    >>> auditlib.without_each_employer(pooled, "sex").to_frame().without.nunique()
    2
    """
    if not tally.has("employer"):
        raise InputError("This needs employers. Name their column with `employer`.")
    used, names, employer = tally.rules_but(**rules), groupings(by), tally.facts["employer"]
    if employer.nunique() < 2:
        return Section([not_assessed("the records name under two employers.")])
    alone, rest = _each_alone(tally, names, used), _each_left_out(tally, names, used)
    shown, figures = [*alone.shown, *rest.shown], [*alone.estimates, *rest.estimates]
    notes = [*alone.notes, *rest.notes]
    caveats = w.sentences_by_key([*alone.caveats.items(), *rest.caveats.items()])
    return replace(alone, shown=shown, estimates=figures, notes=notes, caveats=caveats)


def _each_alone(tally: Tally, names: Sequence[tuple[str, ...]], rules: Rules) -> Section:
    if employers_are_jobs(tally):
        return Section([])
    parts = tally.split(shown_parts(tally, "employer"))
    outcomes, merged = _inside(parts), _inside(merged_parts(parts, "employer"))
    tables = ratio_tables(outcomes, [by for by in names if len(by) == 1] or names, rules)
    claims = {table: [*wording.ratio_claims(table, Family.STRATA)] for table in tables}
    clearest = sorted(tables, key=lambda table: min((c.p for c in claims[table]), default=2))
    if not any(claims.values()):
        return Section([Paragraph("No employer has two groups to compare in its own records.")])
    shown = wording.lowest_ratios(
        "Each employer's own records: the clearest gaps",
        clearest[:CLEAREST],
        "Employer and outcome",
        lambda table: f"{wording.place_of(table)}: {table.outcome.name}",
    )
    note = "Small tables are often flagged by chance alone. The spreadsheet has every employer's."
    note = w.sentences(note, on_merging(map(wording.place_of, tables), "employer"))
    figures = [e for table in tables for e in table.figures]
    notes, count = [], len({*filter(is_named, map(wording.place_of, tables))})
    if flagged := {*filter(is_named, (wording.place_of(own) for own in tables if own.flags))}:
        text = (
            f"Taken singly, there is a flag at {len(flagged):,} of the {count:,} employers. Any "
            "that is not listed as more than chance could be chance."
        )
        notes.append(Finding("context", text))
    known, among = named_part(tally, "employer", "employer")
    inside = [o for o in outcomes if not is_merged(place(o.within))] + merged
    inside = [own for own in inside if is_named(own.within["employer"])]
    within = [*_combined(known, inside, names, rules)] if known else []
    mixed = [row for own in within for row in own.rows if row.differs]
    whole = _tables(tally, names, rules) if among else [own.table for own in within]
    hidden = [*_hidden(within, whole)]
    every = [claim for own in claims.values() for claim in own]
    caveats = unnamed(every, "employer")
    caveats |= _only_with_the_unnamed(within, whole, among) if among else {}
    caveats |= {row.pooled.key: ratio_caveat(row, "employer", among) for row in mixed}
    caveats |= {key: f"{caveats[key]} {text}" for key, text in _lower_to_rivals(within)}
    alike = within_their_jobs(tally, tables)
    unequal = f"But that does not hold the {tally.terms.stratum} equal." if alike.claims else ""
    unflagged = w.sentences("The pooled table has no flag for them.", unequal)
    caveats |= {claim.figure.key: unflagged for claim in hidden}
    caveats |= alike.caveats
    figures += alike.estimates
    ratios = [as_within_employers(own.table, row.ratio) for own in within for row in own.rows]
    ratios += [claim.figure for own in within for claim in own.claims.values()]
    ratios += [as_within_employers(own.table, e) for own in within for e in own.steady]
    figures += {e.key: e for e in ratios}.values()
    return Employers(
        [replace(shown, note=note), *alike.shown, *_beside_pooled(mixed, rules, among)],
        figures,
        [c for c in (*every, *alike.claims, *hidden) if not is_a_mixture(place(c.figure.within))],
        notes,
        caveats=caveats,
        within=within,
        among=among,
    )


def _inside(parts: Mapping[str, Tally]) -> list[Outcome]:
    return [
        outcome.inside(employer=name)
        for name, own in parts.items()
        for outcome in every_outcome(own)
        if outcome.examined and outcome.people
    ]


def _combined(
    tally: Tally, inside: Sequence[Outcome], names: Sequence[tuple[str, ...]], rules: Rules
) -> Iterator[Pooling]:
    """Each pooled table, beside the same ratios within employers."""
    tally = replace(tally, facts=tally.facts.assign(stratum=tally.facts["employer"]))
    for pooled in ratio_tables([o for o in every_outcome(tally) if o.examined], names, rules):
        alike = [own for own in inside if own.title == pooled.outcome.title]
        if pooled.reference and alike:
            found = combine(pooled, *stacked(ratio_tables(alike, [pooled.by], rules)))
            claims = found.claims.items()
            renamed = {
                i: replace(c, figure=as_within_employers(pooled, c.figure)) for i, c in claims
            }
            yield replace(found, claims=renamed)


def _only_with_the_unnamed(
    within: Sequence[Pooling], whole: Sequence[RatioTable], among: str
) -> dict[object, str]:
    """A caveat on each of the whole data's ratios that those with no employer make another."""
    ratios = {row.ratio.key: row.ratio.value for table in whole for row in table.rows}
    return {
        row.pooled.key: among_those_named(row.table, row.ratio, among)
        for own in within
        for row in own.rows
        if outside(ratios.get(row.pooled.key), row.ratio)
    }


def _lower_to_rivals(within: Sequence[Pooling]) -> Iterator[tuple[object, str]]:
    """The pooled reference can itself be behind, and a ratio to it then understates a gap."""
    for own in within:
        clearest = {claim.figure.key[1:]: claim.figure for claim in own.claims.values()}
        for row in (row for row in own.rows if row.differs):
            e = clearest.get(row.ratio.key[1:])
            if e and e.high is not None and e.high < min(defined(row.ratio.value), 1):
                ratio = own.table.rules.ratio(e.value)
                yield row.pooled.key, f"To {group_label(e.reference)} it is {ratio}."


def _hidden(within: Sequence[Pooling], whole: Sequence[RatioTable]) -> Iterator[Claim]:
    """Ratios within employers that are clearly lower than the whole data's, which has no flag.

    Each group is set against its clearest rival. These are picked from the data, so each p-value
    allows for every table and every ordered pair in it.
    """
    ratios = (row.ratio for table in whole for row in table.rows)
    unflagged = {e.key: min(defined(e.value), 1) for e in ratios if e.status == "pass"}
    for own in (own for own in within if own.table.outcome.harm):
        for i, claim in own.claims.items():
            e, table = claim.figure, own.table
            lower = e.high is not None and e.high < unflagged.get(table.rows[i].ratio.key, 0)
            if lower and table.rules.protects(e.group):
                words = partial(like_words, table, _SAME)
                yield Claim(e, min(claim.p * len(within), 1), Family.STRATA, words)


def _beside_pooled(rows: Sequence[Combined], rules: Rules, among: str) -> Iterator[Table]:
    columns = [
        Column("Group", "pooled.label"),
        Column("Against", lambda row: group_label(row.ratio.reference)),
        Column("Outcome", "table.outcome.title"),
        Column("Pooled ratio", "pooled.value", rules.ratio),
        Column(
            "Within employers (95% interval)", "ratio", partial(w.with_interval, show=rules.ratio)
        ),
    ]
    if rows:
        note = "The last compares only people at the same employer (Mantel-Haenszel)."
        which = f"{among}: ratios" if among else "Ratios"
        yield Table(f"{which} that the mix of employers changes", rows, columns, note)


def _each_left_out(tally: Tally, names: Sequence[tuple[str, ...]], used: Rules) -> Section:
    if (employer := shown_parts(tally, "employer")).nunique() < 2:
        return Section([])
    tally = replace(tally, repeats=None)  # a flag has no interval
    whole, rows = _tables(tally, names, used), list[Without]()
    for name in employer.cat.categories:
        others = pd.Categorical.from_codes((employer != name).astype(int) - 1, ["others"])
        rest = _tables(tally.split(pd.Series(others))["others"], names, used)
        rows += [row for pair in zip(whole, rest, strict=True) for row in _pairs(name, *pair)]
    figures = [
        WITHOUT[outcome.kind](
            e.group, {**e.within, "without": name}, e.value, reference=e.reference
        )
        for name, outcome, _, e, _ in rows
    ]
    rows.sort(key=lambda row: (-row.weight, row.employer))
    caveats = _resting_on_one(rows, used)
    if not (changed := [row for row in rows if row.changes or row.move >= LARGE_MOVE]):
        text = (
            f"When any one is left out, no flag comes or goes, and no ratio moves by {LARGE_MOVE}."
        )
        return Section([Paragraph(text)], figures, caveats=caveats)
    first, crossing = changed[0], {row.employer: None for row in changed if row.changes}
    before, after = used.ratio(first.whole.value), used.ratio(first.rest.value)
    how = f"goes from {before} to {after}"
    if first.rest.value is None:
        how = f"of {before} is no longer defined"
    elif first.whole.value is None:
        how = f"is defined, at {after}"
    text = w.sentences(
        f"Leaving out one source of the pooled data matters most for {first.whole.label}: without "
        f"{first.employer}, the ratio ({first.outcome.name}) {how}.",
        f"Some group's flag comes or goes without any one of these: {w.groups(crossing, 3)}."
        if crossing
        else "No flag comes or goes when any one is left out.",
    )
    shown = [Paragraph(text), _changes(changed, used)]
    return Section(shown, figures, notes=[Finding("context", text)], caveats=caveats)


def _resting_on_one(rows: Sequence[Without], rules: Rules) -> dict[object, str]:
    """A caveat for each gap that at least halves without one employer. It names the one that
    closes it most."""
    show = rules.ratio
    known = (row for row in rows if None not in (row.whole.value, row.rest.value))
    halved = (r for r in known if 1 - defined(r.rest.value) < (1 - defined(r.whole.value)) / 2)
    return {
        row.whole.key: f"Without {row.employer}, the impact ratio is {show(row.rest.value)}."
        for row in sorted(halved, key=lambda row: row.move)
        if is_named(row.employer)
    }


def _tables(tally: Tally, by: Sequence[tuple[str, ...]], rules: Rules) -> list[RatioTable]:
    return ratio_tables([own for own in every_outcome(tally) if own.harm], by, rules)


def _pairs(employer: str, whole: RatioTable, rest: RatioTable) -> Iterator[Without]:
    for before, after in zip(whole.rows, rest.rows, strict=True):
        if whole.outcome.examined and before.rate.total:
            yield Without(employer, whole.outcome, before.ratio, after.ratio, before.rate.total)


def _changes(changed: list[Without], rules: Rules) -> Table:
    def result(ratio: Estimate) -> str:
        status = _RESULTS.get(ratio.status or "")
        return f"{rules.ratio(ratio.value)} ({status})" if status else "No ratio"

    columns = [
        Column("Left out", "employer"),
        Column("Outcome", "outcome.title"),
        Column("Group", "whole.label"),
        Column("All the data", "whole", result),
        Column("Without it", "rest", result),
    ]
    note = (
        f"Each flag that comes or goes, and each move of {LARGE_MOVE} or more. A ratio near the "
        "threshold, or of a small group, crosses it easily, so large moves of large groups lead."
    )
    if changed[MOST_ROWS:]:
        note += f" These are the first {MOST_ROWS} of {len(changed):,}."
    return Table("What changes when one source is left out", changed[:MOST_ROWS], columns, note)


@dataclass(frozen=True)
class Source:
    """One employer's part of the data."""

    name: str
    count: int
    unknown: int
    span: tuple[dt.date, dt.date] | None

    def to_json(self) -> dict[str, Any]:
        period = self.span and {"start": str(self.span[0]), "end": str(self.span[1])}
        return {"name": self.name, "count": self.count, "unknown": self.unknown, "period": period}


def sources(tally: Tally, spans: Mapping[str, tuple[dt.date, dt.date]]) -> list[Source]:
    def source(name: str, own: Tally) -> Source:
        days = [day for part in own.facts["employer"].unique() for day in spans.get(part, ())]
        span = (min(days), max(days)) if days else None
        return Source(name, int(own.count.sum()), own.unknown, span)

    parts = replace(tally, scores=None, repeats=None, rows=None).split(
        shown_parts(tally, "employer")
    )
    return [source(name, own) for name, own in parts.items()]


def sources_table(rows: Sequence[Source], noun: str) -> Table:
    columns = [
        Column("Source", "name"),
        Column(w.capital(noun), "count", w.number),
        Column("Dates", lambda row: " to ".join(map(str, row.span or ["Unknown"]))),
        Column("Lacking an attribute", lambda row: row.unknown / row.count, w.percent),
    ]
    return Table("The sources of the pooled data", rows, columns)
