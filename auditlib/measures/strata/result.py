"""Results within jobs or places. However many there are, the section stays short."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from auditlib.arguments import checked
from auditlib.disclosure import is_a_mixture, is_merged, merged_parts, on_merging, shown_parts
from auditlib.errors import InputError
from auditlib.measures.error_rates.confusion import Confusion, confusion
from auditlib.measures.impact import wording
from auditlib.measures.impact.result import leading
from auditlib.measures.impact.tables import RatioTable, ratio_tables
from auditlib.measures.impact.wording import place_of
from auditlib.measures.outcomes import every_outcome
from auditlib.measures.strata.by_job import (
    MOST_ROWS,
    Job,
    established_table,
    jobs_of,
    only_some,
    overview,
)
from auditlib.measures.strata.inside_jobs import with_employers_equal
from auditlib.measures.strata.pooling import (
    LEAST_OVERLAP,
    Combined,
    Pooling,
    combine,
    misleading,
    named_part,
    pooling_warning,
    ratio_caveat,
    stacked,
    unnamed,
)
from auditlib.measures.tools import of_each_rated_tool
from auditlib.measures.truth import follows_decision
from auditlib.results import charts
from auditlib.results import words as w
from auditlib.results.claims import Claim, Family, Finding, Verdicts
from auditlib.results.exhibits import Column, Exhibit, Note, Paragraph, Table
from auditlib.results.figures import Caution, defined, place
from auditlib.results.result import Result
from auditlib.tally import By, Tally, groupings, is_named

OVERVIEW = 40
"""The section's overview has this many strata. The appendix has a longer one."""


@checked
@of_each_rated_tool
def like_for_like(
    tally: Tally, by: By, *, shortlists: Sequence[int | str] = (), **rules: Any
) -> "Strata":
    """Every table again within each job or place, and those comparisons combined into one.

    Each stratum has its own median and its own `shortlists`. Those with under ten people are shown
    merged, but are combined as they are. `rules` are `impact_ratios`'s.

    >>> figures = auditlib.like_for_like(tally, "sex").to_frame()
    >>> figures[figures.metric == "selection_mantel_haenszel_ratio"].value.round(2).tolist()[0]
    0.6
    """
    if not tally.has("stratum"):
        raise InputError("This needs jobs or places. Name their column with `by`.")
    used, names = tally.rules_but(**rules), groupings(by)
    known, among = named_part(tally, "stratum", tally.terms.stratum)
    pooled = ratio_tables(list(every_outcome(known, shortlists)), names, used) if known else []
    shown = tally.split(shown_parts(tally, "stratum"))

    def tables_of(parts: Mapping[str, Tally]) -> list[RatioTable]:
        each = ((name, o) for name, own in parts.items() for o in every_outcome(own, shortlists))
        return ratio_tables([o.inside(stratum=name) for name, o in each], names, used)

    tables, alike = tables_of(shown), dict[object, list[RatioTable]]()
    merged = tables_of(merged_parts(shown, "stratum"))
    for table in (*tables, *merged):
        if is_named(part := place_of(table)) and not is_merged(part):
            alike.setdefault(_identity(table), []).append(table)
    combined = [
        combine(t, *stacked(alike[_identity(t)]))
        for t in pooled
        if t.reference and t.outcome.examined
    ]
    good, usable = tally.directions.truth_is_good, not follows_decision(tally)
    errors = [
        confusion(own, grouping, used.min_share, good, {"stratum": name}, usable)
        for name, own in shown.items()
        if own.has("decision", "truth")
        for grouping in names
    ]
    return Strata(tables, errors, combined, among)


def _identity(table: RatioTable) -> object:
    rest = {name: value for name, value in table.outcome.within.items() if name != "stratum"}
    return table.outcome.kind, table.by, tuple(rest.items())


class Strata(Result):
    def __init__(
        self,
        tables: list[RatioTable],
        errors: list[Confusion],
        combined: list[Pooling],
        among: str = "",
    ) -> None:
        self.among = among
        self.tables, self.main, self.errors = tables, leading(tables), errors
        self.terms, self.rules = tables[0].outcome.tally.terms, tables[0].rules
        first = leading([own.table for own in combined])
        self.combined = sorted(combined, key=lambda own: own.table not in first)
        self.rows = [row for own in self.combined for row in own.rows]
        self.singly = [c for table in tables for c in wording.ratio_claims(table, Family.STRATA)]
        small = [c for table in tables for c in wording.small_group_claims(table, Family.STRATA)]
        self.singly += small + [claim for table in errors for claim in table.claims(Family.STRATA)]
        if not any(is_named(place_of(table)) for table in tables):  # it is the whole data again
            self.singly, small = [], []
        flags = sorted((c for c in self.singly if c.figure.status == "flag"), key=lambda c: c.p)
        self.flagged = list(dict.fromkeys(place(claim.figure.within) for claim in flags))
        """The places with a flag, the clearest first."""
        self.singly = [c for c in self.singly if not is_a_mixture(place(c.figure.within))]
        together = [claim for own in self.combined for claim in own.claims.values()]
        self.claims = together + self.singly
        figures = [e for row in self.rows for e in row.figures]
        figures += [claim.figure for claim in together + small]
        figures += [e for own in self.combined for e in own.steady]
        self.estimates = [*{e.key: e for e in figures}.values()]
        self.estimates += [e for own in (tables, errors) for table in own for e in table.figures]
        noun = self.terms.stratum
        self.caveats = unnamed(self.singly, noun) | {
            row.pooled.key: ratio_caveat(row, noun, among) for row in self.rows if row.differs
        }
        uneven = (
            f"That is an average: it differs by {self.terms.stratum}, and may lie in only some."
        )
        self.caveats |= {
            claim.figure.key: uneven
            for own in self.combined
            for claim in own.claims.values()
            for row in own.rows
            if row.pooled.group == claim.figure.group and row.uneven
        }
        closer = [*with_employers_equal(self.claims)]
        self.estimates += [within for _, within, _ in closer]
        pooled = ((figure.key, text) for figure, _, text in closer)
        self.caveats = w.sentences_by_key([*self.caveats.items(), *pooled])

    def _misleading(self, verdicts: Verdicts) -> list[tuple[Combined, str]]:
        noun = self.terms.stratum
        return misleading(self.combined, verdicts, noun, f"in the same {noun}", self.among)

    def _established(self, verdicts: Verdicts) -> list[Claim]:
        return [claim for claim in self.singly if verdicts.established(claim.figure)]

    def jobs(self, verdicts: Verdicts) -> list[Job]:
        return jobs_of(self.main, self.tables, self.errors, self._established(verdicts))

    def remarks(self, verdicts: Verdicts) -> Iterator[Finding]:
        for row, text in self._misleading(verdicts):
            yield Finding("context", text, row.ratio.metric, row.ratio.group, row.ratio.within)
        real = {place(claim.figure.within) for claim in self._established(verdicts)}
        if places := [name for name in self.flagged if name not in real]:
            yield Finding(
                "possible",
                f"By {self.terms.stratum}: taken singly, there are flags but nothing beyond chance "
                f"in {w.groups(places, 4)}. Small tables are often flagged by chance alone.",
            )
        noun, compared = self.terms.stratum, {place_of(t) for t in self.main if t.reference}
        if lacking := [name for name in map(place_of, self.main) if name not in compared]:
            yield Finding("unsettled", f"By {noun}: no ratio is defined in {w.groups(lacking, 4)}.")
        flagged = (row for row in self.rows if row.pooled.status == "flag")
        if apart := [row.pooled.label for row in flagged if row.overlap < LEAST_OVERLAP]:
            text = f"too few share a {noun} with the reference group to compare like with like"
            yield Finding("unsettled", f"By {noun}: {text} for {w.groups(apart, 3)}.")

    def cautions(self, verdicts: Verdicts) -> Iterator[Caution]:
        return pooling_warning(self._misleading(verdicts))

    def exhibits(self, verdicts: Verdicts) -> Iterator[Exhibit]:
        noun, misled = self.terms.stratum, self._misleading(verdicts)
        yield from (Note(text, "Pooling misleads.", warning=True) for _, text in misled[:3])
        first = [row for row in self.rows if row.table.outcome is self.rows[0].table.outcome]
        single = [row for row in first if len(row.table.by) == 1] or first
        if rows := single + [row for row, _ in misled if row not in single]:
            yield self._beside_pooled(rows)
        names, real = dict.fromkeys(map(place_of, self.main)), self._established(verdicts)
        singly = len({place(claim.figure.within) for claim in real})
        yield Paragraph(
            w.sentences(
                f"By {noun}, the data has {w.counted(len(names), 'part')}. Some group is flagged "
                f"in {len(self.flagged):,} of them.",
                f"Taken singly, a gap is more than chance in {singly:,}."
                if verdicts.judged
                else "",
                on_merging(names, noun),
            )
        )
        yield overview(self.jobs(verdicts), OVERVIEW, rest="the appendix has the rest")
        if real:
            caption = f"Gaps within one {noun} that are more than chance"
            table = established_table(caption, noun, real, self.caveats)
            yield replace(table, place=lambda row: row[0])

    def _beside_pooled(self, rows: Sequence[Combined]) -> Table:
        noun, ratio = self.terms.stratum, self.rules.ratio
        return Table(
            (f"{self.among}: pooled" if self.among else "Pooled")
            + f" ratios, and the same comparison within each {noun} (Mantel-Haenszel)",
            rows[:MOST_ROWS],
            [
                Column("Group", "pooled.label"),
                Column("Outcome", "table.outcome.title"),
                Column("Pooled ratio", "pooled.value", ratio),
                Column("Ratio within", "ratio.value", ratio),
                Column("95% interval", "ratio", partial(w.span, show=ratio)),
                Column("p-value", "test.p_value", w.p_value),
                Column("Odds vary (p)", "breslow_day.p_value", w.p_value),
            ],
            "Each group is compared with the reference of those pooled rates, so a ratio can be "
            "over 1. The p-values are not adjusted. The last is the Breslow-Day test: a small one "
            f"suggests that no single odds ratio fits every {noun}. "
            f"{only_some(len(rows), 'first')}",
        )

    def drawn(self) -> charts.Chart | None:
        """For each of the worst strata, the ratio that is most surely low."""
        rows = []
        for job in self.jobs(self._verdicts)[: charts.MOST_ROWS]:
            if tables := [table for table in job.main if table.lowest]:
                low = defined(min(tables, key=_concern).lowest)
                rows.append((f"{job.name}: {low.label}", low))
        noun, title = self.terms.stratum, self.main[0].outcome.title
        caption = f"{title}: the ratio that is most surely low in each {noun}, the worst first"
        alt = f"One impact ratio for each {noun}, against the {self.rules.limit} threshold."
        return wording.against_threshold(rows, self.rules, caption, alt) if rows else None


def _concern(table: RatioTable) -> tuple[bool, float, float]:
    low = defined(table.lowest)
    return not table.flags, defined(low.high), defined(low.value)
