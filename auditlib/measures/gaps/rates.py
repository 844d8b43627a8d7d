"""Rates in any view: a table of ratios, the same ratios like for like, and each group's claim."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from auditlib.measures.contrasts import reference_of
from auditlib.measures.gaps.pairs import Pairs, count_pairs, leads, p_in_leading_view
from auditlib.measures.gaps.views import Grouping, cells_of
from auditlib.measures.impact.tables import RatioTable, ratio_tables
from auditlib.measures.outcomes import Outcome, for_each_kind, in_own_cells
from auditlib.results.figures import Estimate, defined
from auditlib.results.gaps import LEAST_INFORMATION, Gap, Measure
from auditlib.results.views import View
from auditlib.settings.terms import Rules
from auditlib.stats.intervals import ALPHA, BEYOND_DOUBT, Floats
from auditlib.stored.names import ALSO, Against, in_view
from auditlib.tally import Tally

RATIO = for_each_kind("ratio", "ratio", "ratio", table="Like for like")
"""It is only given in a view that holds something equal or leaves something out."""
WEIGHED = for_each_kind("weighted_ratio", "ratio, as tested", "ratio", table="Each person once")


@dataclass(frozen=True)
class Rates:
    """Outcomes that each person has or lacks. Each part has its own median and shortlists."""

    of: Callable[[Tally], Iterable[Outcome]]
    rules: Rules
    scored: bool = True
    """Whether any of them is read from the scores."""

    def needs(self, tally: Tally) -> Tally:
        return replace(tally, rows=None, scores=tally.scores if self.scored else None)

    def compare(
        self, parts: Mapping[str, Tally], by: Sequence[Grouping], views: Sequence[View]
    ) -> Iterator["ComparedRates"]:
        outcomes = {
            outcome.inside(**views[0].within(name)): name
            for name, part in parts.items()
            for outcome in self.of(part)
        }
        cells = {name: cells_of(part, views) for name, part in parts.items()}
        tables = iter(ratio_tables([*outcomes], by, self.rules))
        for outcome, name in outcomes.items():
            held = [*cells[name].items()][1:] if outcome.examined else []
            counted = [(view, cell, in_own_cells(outcome, cell)) for view, cell in held]
            for table in (next(tables) for _ in by):
                alike = [count_pairs(outcome.tally, table.by, *own) for own in counted]
                yield ComparedRates(table, [pooled_pairs(table, views[0]), *alike], name)


def pooled_pairs(table: RatioTable, view: View) -> Pairs:
    outcome = table.outcome
    if not outcome.tally.repeats:
        return Pairs(view, table.x[None], table.n[None], table.effect)
    everyone = np.zeros(len(outcome.eligible), dtype=np.int32)
    return count_pairs(outcome.tally, table.by, view, everyone, outcome.clustering)


class RateTest(NamedTuple):
    """That the group in one row is behind some other."""

    row: int
    against: int
    """The row that it is clearly behind. A pooled figure can still be to the highest."""
    gap: Gap
    p: float
    """Of its clearest gap to any group, allowing for the other pairs."""
    weighed: Estimate | None = None
    """If people repeat: the same ratio with their applications weighed, as they are in the test."""
    leads: bool = True
    """False for a like-for-like view that keeps too little to stand for the pair."""


@dataclass(frozen=True, eq=False)
class ComparedRates:
    """One outcome by one grouping, in one part."""

    table: RatioTable
    views: Sequence[Pairs]
    """The pooled one first, and the one that holds the most equal last."""
    part: str = ""

    @cached_property
    def gaps(self) -> list[Gap]:
        """Each group against the highest, in each view. In the whole data it is also set against
        the named or largest group, since the highest changes by chance between two audits."""
        table = self.table
        if table.top is None:
            return []
        others = [table.top] if self.part else dict.fromkeys([table.top, self._steady])
        found = [self.gap(self.views[0], i, table.top) for i in table.compared]
        for pairs in self.views[1:]:
            rows = ((i, j) for j in others if j in table.rivals for i in table.compared if i != j)
            found += [self.gap(pairs, i, j) for i, j in rows]
        return found

    @cached_property
    def measure(self) -> Measure:
        outcome, rules = self.table.outcome, self.table.rules
        side = "" if outcome.higher_is_better or "top" in outcome.within else ", the better side,"
        worse = f"{outcome.did}{side} less often"
        return Measure(outcome.title, worse, rules.ratio, threshold=rules.threshold)

    def pooled(self, i: int, j: int) -> Estimate:
        """Group i's ratio to group j's, with nothing held equal."""
        if j in (self.table.top, self.table.named):
            return self.table.rows[i].ratio if j == self.table.top else self.table.to_named[i]
        return Estimate("", {}, {}, *self.views[0].ratio(i, j))

    @cached_property
    def _steady(self) -> int:
        return reference_of(self.table.outcome.tally, self.table.by, self.table.n > 0)

    def gap(self, pairs: Pairs, i: int, j: int) -> Gap:
        table, outcome = self.table, self.table.outcome
        ratio = table.to_named[i] if j == table.named != table.top else table.rows[i].ratio
        ratio = self._held(pairs, i, j) if pairs.view.hold else ratio
        about = outcome.tally.tool, self.measure, pairs.view, self.part
        return Gap(*about, ratio, float(pairs.information[i, j]))

    def _held(self, pairs: Pairs, i: int, j: int) -> Estimate:
        table, terms = self.table, self.table.outcome.tally.terms
        against: Against = "" if j == table.top else "reference" if j == self._steady else "rival"
        metric = in_view(RATIO[table.outcome.kind], pairs.view, against)
        rate, other = table.rows[i].rate, table.rows[j].rate
        also = {ALSO: terms.nouns(pairs.view.hold[:-1])} if pairs.view.hold[1:] else {}
        where, p = (rate.group, rate.within | also), None if against else pairs.test(i, j)[1]
        return metric(*where, *pairs.ratio(i, j), reference=other.group, p_value=p)

    @property
    def figures(self) -> list[Estimate]:
        """Those beyond the table's own."""
        gaps = [*self.gaps, *(test.gap for test in self.tests)]
        found = [gap.estimate for gap in gaps if gap.view.hold]
        found += [test.weighed for test in self.tests if test.weighed]
        return [*{e.key: e for e in found}.values()]

    @property
    def _candidates(self) -> Sequence[Pairs]:
        """The views that can stand for the table."""
        return self.views if self.table.outcome.same_in_parts else self.views[:1]

    @cached_property
    def leads(self) -> np.ndarray:
        return leads(self._candidates)

    @cached_property
    def p(self) -> Floats:
        return p_in_leading_view(self._candidates)

    @cached_property
    def tests(self) -> list[RateTest]:
        """Each group is tested against every other, since the highest was chosen from the data,
        and can itself be behind like for like. The lowest ratio comes first."""
        table = self.table
        rows = table.flaggable if table.outcome.examined else []
        rows.sort(key=lambda i: defined(table.rows[i].ratio.value))
        lead, last = self.leads, len(self.views) - 1
        found = [self._test(i, self.p, lead) for i in rows]
        if self.part or not last:
            return found
        # A gap within jobs is not missed for the two groups' seldom sharing one.
        fullest = self.views[last]
        slight = (lead != last) & (fullest.information >= LEAST_INFORMATION)
        for i in [test.row for test in found if test.gap.view != fullest.view]:
            if slight[i, self._others(i)].any():
                test = self._test(i, np.where(slight, fullest.p, 1), np.full_like(lead, last))
                found.append(test._replace(leads=False))
        return found

    def _others(self, i: int) -> list[int]:
        return [j for j in self.table.rivals if j != i]

    def _allowance(self, j: int) -> int:
        """What a p-value against group j is multiplied by. The k (k - 1) ordered pairs share a
        table's test equally. But a named reference was chosen before the data was seen, so the
        k - 1 pairs against it get half, and the other pairs the rest."""
        k, named = len(self.table.rivals), self.table.named
        if named not in self.table.rivals:
            return k * (k - 1)
        return 2 * (k - 1) if j == named else 2 * (k - 1) ** 2

    def _test(self, i: int, p: Floats, lead: np.ndarray) -> RateTest:
        """The gap that is shown is to the named group, unless only that to another could be more
        than chance. Otherwise it is to the highest, if the group is clearly behind that or nobody:
        one that is behind any other is behind the truly highest."""
        table, top = self.table, defined(self.table.top)
        allowed = {j: min(float(p[i, j]) * self._allowance(j), 1) for j in self._others(i)}
        j = min(allowed, key=lambda j: (allowed[j], j != top))
        best, named = allowed[j], table.named
        if named in allowed and (best >= ALPHA or allowed[named] <= max(best, BEYOND_DOUBT)):
            j = named
        elif i != top and (best == 1 or p[i, top] < ALPHA / 2):
            j = top
        pairs = self.views[lead[i, j]]
        has_figure = pairs.view.hold or j == named or i == top
        gap, j = (
            self.gap(pairs, i, j if has_figure else top),
            j if has_figure or best < ALPHA else top,
        )
        if not pairs.weighed:
            return RateTest(i, j, gap, best)
        metric, e = in_view(WEIGHED[table.outcome.kind], pairs.view), gap.estimate
        other = table.rows[j].rate.group
        weighed = metric(e.group, e.within, *pairs.weighed.ratio(i, j), reference=other)
        if best < 1 and (pairs.ratio(i, j).value or 0) >= 1:  # only weighing shows it behind
            gap = replace(gap, estimate=weighed)
        return RateTest(i, j, gap, best, weighed)

    def small_gaps(self) -> Iterator[tuple[int, int, Estimate, float]]:
        """The pooled gap is shown, so a gap must be there both pooled and like for like."""
        if self.table.outcome.examined and self.table.too_small:
            yield from self.table.small_gaps(np.maximum(self.views[0].p, self.p))
