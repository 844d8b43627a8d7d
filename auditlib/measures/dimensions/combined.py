"""The whole data with one dimension held equal, and with each of its parts left out."""

from collections.abc import Iterator, Sequence
from functools import partial
from math import sqrt
from typing import NamedTuple

from auditlib.measures.dimensions.tables import MOST_ROWS, only_some
from auditlib.measures.gaps.pairs import Pairs
from auditlib.measures.gaps.rates import RATIO, ComparedRates
from auditlib.measures.outcomes import Outcome, for_each_kind
from auditlib.results import words as w
from auditlib.results.exhibits import Column, Exhibit, Paragraph, Table
from auditlib.results.figures import Estimate, defined
from auditlib.results.gaps import Gap
from auditlib.results.views import WITHOUT, View
from auditlib.settings.terms import Rules
from auditlib.stats.significance import common_odds, p_same_ratio
from auditlib.stored.names import in_view

_TABLE = "Like for like"
ODDS = for_each_kind("odds_ratio", "odds ratio", table=_TABLE)
STATISTIC = for_each_kind("statistic", "Mantel-Haenszel statistic", table=_TABLE)
BRESLOW_DAY = for_each_kind("breslow_day", "Breslow-Day statistic", table=_TABLE)
LARGE_MOVE = 0.1


class Combined(NamedTuple):
    """A group against the highest: pooled, and within parts."""

    pooled: Estimate
    held: Gap
    odds_ratio: Estimate
    test: Estimate
    breslow_day: Estimate
    uneven: bool
    """Whether both the ratio and the odds ratio clearly differ between the parts."""


def combined(rates: ComparedRates, pairs: Pairs) -> Iterator[Combined]:
    table, kind = rates.table, rates.table.outcome.kind
    odds, statistic, differ = (
        in_view(of[kind], pairs.view) for of in (ODDS, STATISTIC, BRESLOW_DAY)
    )
    for i in (i for i in table.compared if i != table.top):
        counts, pooled = pairs.of(i, defined(table.top)), table.rows[i].ratio
        found, where = common_odds(*counts), (pooled.group, pooled.within)
        varies, (chi_square, p) = found.breslow_day_p, pairs.test(i, defined(table.top))
        yield Combined(
            pooled,
            rates.gap(pairs, i, defined(table.top)),
            odds(*where, *found.odds_ratio, reference=pooled.reference),
            statistic(*where, chi_square, p_value=p),
            differ(*where, found.breslow_day, p_value=varies),
            varies is not None and max(varies, p_same_ratio(*counts)) < 0.01,
        )


def beside_pooled(rows: Sequence[Combined], noun: str, rules: Rules) -> Table:
    columns = [
        Column("Group", "pooled.label"),
        Column("Outcome", "held.outcome.title"),
        Column("Pooled ratio", "pooled.value", rules.ratio),
        Column("Ratio within", "held.estimate.value", rules.ratio),
        Column("95% interval", "held.estimate", partial(w.span, show=rules.ratio)),
        Column("p-value", "test.p_value", w.p_value),
        Column("Odds vary (p)", "breslow_day.p_value", w.p_value),
    ]
    note = (
        "Each group is compared with the reference of those pooled rates, so a ratio can be over "
        "1. The p-values are not adjusted. The last is the Breslow-Day test: a small one suggests "
        f"that no single odds ratio fits every {noun}. {only_some(len(rows), 'first')}"
    )
    caption = f"Pooled ratios, and the same comparison within each {noun} (Mantel-Haenszel)"
    return Table(caption, rows[:MOST_ROWS], columns, note)


class Without(NamedTuple):
    """A group's ratio in all the data, and with one part left out."""

    part: str
    outcome: Outcome
    whole: Estimate
    rest: Estimate
    total: int
    """The group's size in all the data."""

    def figure(self, view: View) -> Estimate:
        e, metric = self.rest, in_view(RATIO[self.outcome.kind], view)
        return metric(e.group, e.within, e.value, reference=e.reference)

    @property
    def move(self) -> float:
        """How far the ratio moves: not at all, if it is lost."""
        before, after = self.whole.value, self.rest.value
        return 0 if before is None or after is None else abs(after - before)

    @property
    def changes(self) -> bool:
        return (self.whole.status == "flag") != (self.rest.status == "flag")

    @property
    def halves(self) -> bool:
        """Whether the gap is under half as wide without that part."""
        before, after = self.whole.value, self.rest.value
        return before is not None and after is not None and 1 - after < (1 - before) / 2


def left_out(whole: Sequence[ComparedRates], rests: Sequence[ComparedRates]) -> list[Without]:
    """The largest moves first. A small group's ratio moves further by chance, so counts less."""
    tables = {(t.outcome.title, t.by): t for t in (rates.table for rates in whole)}
    rows = [
        Without(str(after.ratio.within[WITHOUT]), table.outcome, before.ratio, after.ratio, total)
        for rest in (rates.table for rates in rests)
        if (table := tables[rest.outcome.title, rest.by]).outcome.examined
        for before, after in zip(table.rows, rest.rows, strict=True)
        if (total := before.rate.total)
    ]
    return sorted(rows, key=lambda row: (-row.move * sqrt(row.total), row.part))


def what_changes(rows: Sequence[Without], noun: str, rules: Rules) -> Iterator[Exhibit]:
    which = f"any one of the {len({row.part for row in rows}):,} largest is left out"
    if not (changed := [row for row in rows if row.changes or row.move >= LARGE_MOVE]):
        text = f"When {which}, no flag comes or goes, and no ratio moves by {LARGE_MOVE}."
        yield from [Paragraph(text)] if rows else []
        return
    columns = [
        Column("Left out", "part"),
        Column("Outcome", "outcome.title"),
        Column("Group", "whole.label"),
        Column(
            "All the data", "whole.value", rules.ratio, under=lambda row: row.whole.status == "flag"
        ),
        Column(
            "Without it", "rest.value", rules.ratio, under=lambda row: row.rest.status == "flag"
        ),
    ]
    note = w.sentences(
        f"Each flag that comes or goes when {which}, and each move of {LARGE_MOVE} or more. A "
        "ratio near the threshold, or of a small group, crosses it easily, so large moves of large "
        "groups lead.",
        only_some(len(changed), "first"),
    )
    first = changed[0]
    yield Paragraph(
        f"When {which}, {first.part} matters most: the ratio for {first.whole.label} "
        f"({first.outcome.name}) goes from {rules.ratio(first.whole.value)} to "
        f"{rules.ratio(first.rest.value)}."
    )
    caption = f"What changes when one {noun} is left out"
    yield Table(caption, changed[:MOST_ROWS], columns, note, appendix=True, printed=False)
