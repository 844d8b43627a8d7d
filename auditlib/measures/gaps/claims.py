"""What a table of rates puts before the judge, and what must be said beside it."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from auditlib.disclosure import is_a_mixture
from auditlib.measures.gaps.rates import ComparedRates, RateTest
from auditlib.measures.gaps.views import dimensions_in, named_codes
from auditlib.measures.impact import wording
from auditlib.results import words as w
from auditlib.results.claims import Claim, Family, Words
from auditlib.results.figures import Estimate, group_label
from auditlib.results.gaps import Caveat, Footnote, Gap, closer, lies_outside
from auditlib.results.views import View, place_label
from auditlib.tally import Tally, group_list, is_named


def rate_claims(compared: ComparedRates, family: Family) -> Iterator[Claim]:
    """Two results that hold the same table make the same claims, which the judge counts once."""
    table, outcome = compared.table, compared.table.outcome
    identity = outcome.kind, table.by, *outcome.within.items()

    @cache
    def on_view(view: View) -> list[Footnote]:
        free = not_held(outcome.tally, view, [pairs.view for pairs in compared.views])
        return [
            *on_the_part(outcome.tally, view, compared.part),
            *on_the_holding(outcome.tally, view, free),
        ]

    for test in () if is_a_mixture(compared.part) else compared.tests:
        gap, pooled = test.gap, table.rows[test.row].ratio
        yield Claim(
            gap.estimate,
            test.clearest.p,
            family if test.leads else Family.COMBINED,
            partial(_words, compared, test),
            (identity, test.leads),
            gap=gap,
            beside=pooled if test.leads and gap.estimate is not pooled else None,
            notes=(*_notes(compared, test, on_view(gap.view)),),
        )


def small_group_claims(compared: ComparedRates, family: Family) -> Iterator[Claim]:
    table = compared.table
    for rate, gap, test in () if is_a_mixture(compared.part) else compared.small_gaps():
        words = partial(wording.small_words, table, rate, test)
        notes = (*on_the_part(table.outcome.tally, compared.views[0].view, compared.part),)
        yield Claim(gap, test.p, family, words, (table, "small"), notes=notes)


def _notes(
    compared: ComparedRates, test: RateTest, shared: Sequence[Footnote]
) -> Iterator[Footnote]:
    table, gap = compared.table, test.gap
    tally = table.outcome.tally
    yield from shared
    j = group_list(tally, table.by).index(gap.reference or {})
    pooled = Estimate("", {}, value=compared.views[0].ratio(test.row, j).value)
    if gap.view.hold and table.outcome.same_in_parts and lies_outside(pooled, gap.estimate):
        yield Caveat.POOLED(table.rules.ratio(pooled.value))
    if test.weighed and abs((test.weighed.value or 0) - (gap.estimate.value or 0)) >= 0.01:
        against = (
            ""
            if test.weighed.reference == gap.reference
            else f" to {group_label(test.weighed.reference)}"
        )
        yield Caveat.WEIGHED(table.rules.ratio(test.weighed.value) + against)


def on_the_part(tally: Tally, view: View, part: str) -> Iterator[Footnote]:
    if view.each and not is_named(part):
        yield Caveat.UNNAMED(tally.terms.nouns([view.each]))


def not_held(tally: Tally, view: View, views: Sequence[View]) -> list[str]:
    """The dimensions in which the people whom this view compares can still differ."""
    wider = [other for other in views if {*view.hold} < {*other.hold}]
    return [tally.terms.nouns([d]) for d in dimensions_in(wider) if d not in view.hold]


def on_the_holding(tally: Tally, view: View, free: Sequence[str]) -> Iterator[Footnote]:
    if free:
        yield Caveat.NOT_HELD(w.listed(free, 3))
    for dimension in view.hold:
        if unnamed := int(tally.count @ (named_codes(tally, dimension) < 0)):
            yield Caveat.PARTLY(f"{unnamed:,}", tally.terms.nouns([dimension]))


def _words(compared: ComparedRates, test: RateTest, figure: Estimate) -> Words:
    """Of the figure that was tested, or of the table's own that stands beside it."""
    table, gap = compared.table, test.gap
    rate, pooled, _ = table.rows[test.row]
    if gap.estimate is pooled:
        return wording.ratio_words(table, rate, test.clearest, pooled)
    if figure is gap.estimate:
        return _like_for_like_words(compared, gap, rate)
    said = wording.ratio_words(table, rate, test.clearest._replace(p=1), pooled)
    same, ratio = _how(table.outcome.tally, gap), table.rules.ratio
    alike = f"{w.capital(same)}, the ratio to {group_label(gap.reference)} is"
    alike += f" {w.in_full(gap.estimate, ratio)}."
    return said._replace(
        sentence=f"{said.sentence} {alike}",
        plain=f"{said.plain} {alike}",
        measure=f"{said.measure}; {same}, {ratio(gap.estimate.value)}",
    )


def _how(tally: Tally, gap: Gap) -> str:
    hold = gap.view.hold
    return f"comparing only those {tally.terms.in_the_same(hold)}" if hold else "in all"


def _like_for_like_words(compared: ComparedRates, gap: Gap, rate: Estimate) -> Words:
    table, e = compared.table, gap.estimate
    terms, show, rival = table.outcome.tally.terms, table.rules.ratio, group_label(e.reference)
    same, where = _how(table.outcome.tally, gap), place_label(e.within)
    other = next(row.rate for row in table.rows if row.rate.group == e.reference)
    plain = (
        f"{w.capital(same)}{where and f' in {where}'}, {terms.members(e.group)} "
        f"{table.outcome.did} less often than {terms.members(e.reference)}: "
        f"a ratio of {show(e.value)}."
    )
    sentence = (
        f"{plain} Its 95% interval is {w.span(e, show)}. In all, the rates are {w.out_of(rate)} "
        f"and {w.out_of(other)}."
    )
    measure = f"{table.outcome.title}, {same}: ratio to {rival}"
    return Words(sentence, e.label, measure, w.with_interval(e, show), plain=plain, size=e.value)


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
