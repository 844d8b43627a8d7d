"""One dimension's results. However many parts it has, the section stays short."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from auditlib.disclosure import on_merging
from auditlib.measures.dimensions.combined import beside_pooled, combined, left_out, what_changes
from auditlib.measures.dimensions.tables import Part, overview, parts_of
from auditlib.measures.error_rates.confusion import Confusion
from auditlib.measures.gaps.claims import misleading, on_pooling, rate_claims, small_group_claims
from auditlib.measures.gaps.rates import ComparedRates
from auditlib.measures.impact import wording
from auditlib.measures.impact.result import leading, whole_claims
from auditlib.measures.impact.tables import RatioTable
from auditlib.results import charts
from auditlib.results import words as w
from auditlib.results.claims import Claim, Family, Finding, Verdicts
from auditlib.results.exhibits import Exhibit, Paragraph
from auditlib.results.figures import Caution, defined
from auditlib.results.gaps import Caveat, Footnote
from auditlib.results.result import Result
from auditlib.results.views import Dimension, View
from auditlib.tally import is_named

OVERVIEW = 12
"""The section's overview has this many parts. The HTML report has a longer one."""


class InParts(Result):
    def __init__(
        self, dimension: Dimension, rates: Sequence[ComparedRates], errors: Sequence[Confusion]
    ) -> None:
        held, alone, rest = View(hold=(dimension,)), View(dimension), View(without=dimension)
        whole, each, rests = (
            [compared for compared in rates if compared.views[0].view == view]
            for view in (View(), alone, rest)
        )
        self.dimension, self.errors = dimension, errors
        self.tables = [compared.table for compared in each]
        self.main = leading(self.tables)
        self.rules, terms = whole[0].table.rules, whole[0].table.outcome.tally.terms
        self.noun = terms.nouns([dimension])
        first = leading([compared.table for compared in whole])
        whole.sort(key=lambda compared: compared.table not in first)
        self.combined = [
            row
            for compared in whole
            for pairs in compared.views
            if pairs.view == held
            for row in combined(compared, pairs)
        ]
        self.without = left_out(whole, rests)
        self.misled = {
            pooled.estimate.key: on_pooling(compared, pooled, alike)
            for compared in whole
            for pooled, alike in misleading(compared, [held])
        }
        together, small = [*whole_claims(whole)], [*small_group_claims(each, Family.STRATA)]
        self.singly = [*rate_claims(each, Family.STRATA), *small]
        self.singly += [claim for table in errors for claim in table.claims(Family.STRATA)]
        if len({compared.part for compared in each}) < 2:  # it is the whole data again
            self.singly = []
        self.claims = [c for c in together if dimension in c.gap.view.hold] + self.singly
        self.estimates = [
            *(e for compared in (*whole, *each) for e in compared.figures),
            *(e for row in self.combined for e in (row.odds_ratio, row.test, row.breslow_day)),
            *(claim.figure for claim in small),
            *(e for table in self.tables for e in table.figures),
            *(e for table in errors for e in table.figures),
            *(row.figure(rest) for row in self.without),
        ]
        self.footnotes = [*self._footnotes(together)]

    def _footnotes(self, claims: Sequence[Claim]) -> Iterator[tuple[object, Footnote]]:
        """On the whole data's claims: that a gap differs by part, or rests on one of them."""
        uneven = {row.pooled.key for row in self.combined if row.uneven}
        halved = (row for row in self.without if row.halves and is_named(row.part))
        most = {row.whole.key: row for row in sorted(halved, key=lambda row: row.move)}
        for claim in claims:
            if claim.shown.key in uneven:
                yield claim.figure.key, Caveat.UNEVEN(f"the {self.noun}")
            if row := most.get(claim.shown.key):
                part = self.dimension.named(row.part)
                yield claim.figure.key, Caveat.WITHOUT(part, self.rules.ratio(row.rest.value))

    def parts(self, verdicts: Verdicts) -> list[Part]:
        return parts_of(self.main, self.tables, self.errors, wording.Answers(verdicts, self.singly))

    def remarks(self, verdicts: Verdicts) -> Iterator[Finding]:
        parts = self.parts(verdicts)
        if lacking := [part.name for part in parts if not any(t.reference for t in part.main)]:
            text = f"By {self.noun}: no ratio is defined in {w.groups(lacking, 4)}."
            yield Finding("unsettled", text)

    def cautions(self, verdicts: Verdicts) -> Iterator[Caution]:
        if texts := [*self.misled.values()]:
            more = f"Pooling also affects {len(texts) - 1} more." if texts[1:] else ""
            yield Caution("pooling_misleads", w.sentences(texts[0], more))

    def exhibits(self, verdicts: Verdicts) -> Iterator[Exhibit]:
        if self.tables:
            yield from self._each_alone(verdicts)
        first = [row for row in self.combined if row.held.outcome == self.combined[0].held.outcome]
        single = [row for row in first if len(row.pooled.group) == 1] or first
        if rows := [row for row in self.combined if row in single or row.pooled.key in self.misled]:
            yield replace(beside_pooled(rows, self.noun, self.rules), appendix=True, printed=False)
        yield from what_changes(self.without, self.noun, self.rules)

    def _each_alone(self, verdicts: Verdicts) -> Iterator[Exhibit]:
        parts = self.parts(verdicts)
        flagged, real = (
            sum(bool(getattr(part, name)) for part in parts) for name in ("flags", "established")
        )
        yield Paragraph(
            w.sentences(
                f"There are {len(parts):,} values of {self.noun}. Some ratio is under "
                f"{self.rules.limit} in {flagged:,}, as often happens in small tables by chance.",
                f"Some gap is more than chance in {real:,}." if verdicts.judged else "",
                on_merging((part.name for part in parts), self.noun),
            )
        )
        yield overview(
            parts, self.noun, OVERVIEW, rest="the HTML report and the spreadsheet have the rest"
        )

    def drawn(self) -> charts.Chart | None:
        """For each of the worst parts, the ratio that is most surely low."""
        rows = []
        for part in self.parts(self._verdicts)[: charts.MOST_ROWS]:
            if tables := [table for table in part.main if table.lowest]:
                low = defined(min(tables, key=_concern).lowest)
                rows.append((f"{part.name}: {low.label}", low))
        if not rows:
            return None
        title = self.main[0].outcome.title
        caption = f"{title}: the ratio that is most surely low in each {self.noun}, the worst first"
        alt = f"One impact ratio for each {self.noun}, against the {self.rules.limit} threshold."
        return wording.against_threshold(rows, self.rules, caption, alt)


def _concern(table: RatioTable) -> tuple[bool, float, float]:
    low = defined(table.lowest)
    return not table.flags, defined(low.high), defined(low.value)
