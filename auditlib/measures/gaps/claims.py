"""What a table of rates puts before the judge, and what must be said beside it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

from auditlib.disclosure import is_a_mixture
from auditlib.measures.gaps.breakdowns import RateParts
from auditlib.measures.gaps.rates import ComparedRates, RateTest
from auditlib.measures.gaps.views import dimensions_in, named_codes
from auditlib.measures.impact.tables import RatioTable
from auditlib.results import words as w
from auditlib.results.claims import Claim, Family
from auditlib.results.figures import Estimate, defined, group_label
from auditlib.results.gaps import (
    Caveat,
    Footnote,
    Gap,
    Party,
    StatedGap,
    closer,
    lies_outside,
    turned,
)
from auditlib.results.views import View
from auditlib.stats.significance import pooled_z
from auditlib.tally import Tally, is_named


def rate_claims(compared: Sequence[ComparedRates], family: Family) -> Iterator[Claim]:
    """These tables are of the whole data, or of the parts of one dimension. Two results that hold
    the same table make the same claims, which the judge counts once."""
    parts = RateParts(compared)
    for rates in (rates for rates in compared if not is_a_mixture(rates.part)):
        table, on_view = rates.table, cache(partial(_on_the_view, rates))
        identity = table.outcome.kind, table.by, *table.outcome.within.items()
        for test in rates.tests:
            figure, ratio = test.gap.estimate, table.rows[test.row].ratio
            yield Claim(
                figure,
                test.p,
                family if test.leads else Family.COMBINED,
                partial(_stated, rates, test),
                (identity, test.leads),
                alone=figure.high is not None and figure.high < 1,
                beside=ratio if test.leads and figure is not ratio else None,
                notes=(*on_view(test.gap.view), *_on_the_figure(rates, test)),
                breakdown=partial(parts.breakdown, rates, test.row),
            )


def small_group_claims(compared: Sequence[ComparedRates], family: Family) -> Iterator[Claim]:
    for rates in (rates for rates in compared if not is_a_mixture(rates.part)):
        table, view = rates.table, rates.views[0].view
        for i, j, figure, p in rates.small_gaps():
            ahead = defined(figure.value) < 0
            notes = [Caveat.SMALL(), *on_the_part(table.outcome.tally, view, rates.part)]
            notes += [Caveat.FAVOURS()] if ahead else []
            state = partial(_small_stated, rates, i, j, figure)
            alone = defined(figure.low) > 0 or defined(figure.high) < 0
            yield Claim(figure, p, family, state, (table, "small"), alone, notes=(*notes,))


def stated_ratio(
    table: RatioTable, gap: Gap, i: int, j: int, pooled: Estimate | None = None
) -> StatedGap:
    """Of the group in row i against that in row j."""
    terms, (x, n) = table.outcome.tally.terms, table.effective
    behind, ahead = (
        Party(e.group, terms.members(e.group), e) for e in (table.rows[i].rate, table.rows[j].rate)
    )
    found = StatedGap(
        **vars(gap),
        behind=behind,
        ahead=ahead,
        size=gap.estimate,
        held=terms.in_the_same(gap.view.hold) if gap.view.hold else "",
        pooled=pooled,
        z=pooled_z(x[i], n[i], x[j], n[j]),
    )
    if not table.adverse:
        return found
    theirs, others = table.adverse[i][0], table.adverse[j][0]
    times = Estimate("", {}, value=defined(theirs.value) / others.value if others.value else None)
    outcome = replace(
        gap.outcome, title=w.capital(terms.adverse), worse=f"were {terms.adverse} more often"
    )
    behind, ahead = replace(behind, level=theirs), replace(ahead, level=others)
    adverse = replace(found, outcome=outcome, size=times, held="", behind=behind, ahead=ahead)
    return replace(found, adverse=adverse)


def _stated(rates: ComparedRates, test: RateTest) -> StatedGap:
    found = stated_ratio(
        rates.table, test.gap, test.row, test.against, rates.pooled(test.row, test.against)
    )
    if test.gap.estimate is test.weighed:
        return replace(
            found, held=w.sentences(found.held, "once people are weighed by how often they applied")
        )
    return found if found.held else replace(found, size=defined(found.pooled), pooled=None)


def _small_stated(rates: ComparedRates, i: int, j: int, figure: Estimate) -> StatedGap:
    outcome, sign = rates.table.outcome, defined(figure.value)
    worse = f"{outcome.did} {'less' if sign >= 0 else 'more'} often"
    measure = replace(rates.measure, worse=worse, size=w.points, unit="points", threshold=None)
    found = stated_ratio(
        rates.table, Gap(outcome.tally.tool, measure, rates.views[0].view, rates.part, figure), i, j
    )
    return replace(found, size=turned(figure, sign), adverse=found.adverse if sign >= 0 else None)


def _on_the_view(rates: ComparedRates, view: View) -> list[Footnote]:
    tally, wider = (
        rates.table.outcome.tally,
        (p.view for p in rates.views if {*view.hold} < {*p.view.hold}),
    )
    free = [tally.terms.nouns([d]) for d in dimensions_in(wider) if d not in view.hold]
    return [*on_the_part(tally, view, rates.part), *on_the_holding(tally, view, free)]


def _on_the_figure(rates: ComparedRates, test: RateTest) -> Iterator[Footnote]:
    table, figure, show = rates.table, test.gap.estimate, rates.table.rules.ratio
    ratio, pooled = table.rows[test.row].ratio, rates.pooled(test.row, test.against)
    if test.gap.view.hold and table.outcome.same_in_parts and lies_outside(pooled, figure):
        yield Caveat.POOLED(show(pooled.value))
    if test.against != table.top and show(ratio.value) != show(pooled.value) and not rates.part:
        yield Caveat.HIGHEST(group_label(ratio.reference), show(ratio.value))
    unweighed = figure if test.gap.view.hold else pooled
    if test.weighed and abs((test.weighed.value or 0) - (unweighed.value or 0)) >= 0.01:
        yield Caveat.WEIGHED(show(test.weighed.value))


def on_the_part(tally: Tally, view: View, part: str) -> Iterator[Footnote]:
    if view.each and not is_named(part):
        yield Caveat.UNNAMED(tally.terms.nouns([view.each]))


def on_the_holding(tally: Tally, view: View, free: Sequence[str]) -> Iterator[Footnote]:
    """`free` is whatever could have been held equal, and is not."""
    if free:
        yield Caveat.NOT_HELD(w.listed(free, 3))
    for dimension in view.hold:
        if unnamed := int(tally.count @ (named_codes(tally, dimension) < 0)):
            yield Caveat.PARTLY(f"{unnamed:,}", tally.terms.nouns([dimension]))


def misleading(compared: ComparedRates, views: Sequence[View]) -> Iterator[tuple[Gap, Gap]]:
    """Each pooled gap that one of these views contradicts, and that view's gap: the two disagree,
    and they differ in whether there is a gap, which way it runs, or whether it is flagged."""
    table = compared.table

    def reading(ratio: Estimate) -> tuple[bool, ...]:
        value, low, high = (1 if x is None else x for x in (ratio.value, ratio.low, ratio.high))
        return value < table.rules.threshold, high < 1, low > 1

    among = [gap for gap in compared.gaps if gap.view in views]
    for gap in compared.gaps if table.outcome.same_in_parts else ():
        held = None if gap.view.hold else closer(gap, among)
        if held and reading(gap.estimate) != reading(held.estimate):
            yield gap, held


def on_pooling(table_of: ComparedRates, pooled: Gap, held: Gap) -> str:
    outcome, show = table_of.table.outcome, table_of.table.rules.ratio
    terms = outcome.tally.terms
    notes = map(str, on_the_holding(outcome.tally, held.view, ()))
    return w.sentences(
        f"For {pooled.estimate.label}, the pooled ratio ({outcome.name}) is "
        f"{show(pooled.estimate.value)}, to {group_label(pooled.reference)}. Comparing only "
        f"{terms.people} {terms.in_the_same(held.view.hold)}, it is "
        f"{w.in_full(held.estimate, show)}.",
        *notes,
    )
