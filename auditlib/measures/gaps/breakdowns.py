"""One pair's gap in each part, or at each level of another attribute. Conclusions rest on these."""

from collections.abc import Callable, Hashable, Sequence

from auditlib.measures.gaps.rates import ComparedRates
from auditlib.results.figures import Estimate, Group, defined
from auditlib.results.gaps import Gap
from auditlib.stats.intervals import Floats, Z
from auditlib.stats.parts import Breakdown, mean_sums, on_linear_scales, on_log_scales, rate_sums
from auditlib.tally import group_list


class RateParts:
    """Tables of rates: of the whole data, or of each part of one dimension."""

    def __init__(self, compared: Sequence[ComparedRates]) -> None:
        self._compared, self._sums = compared, dict[object, dict[Hashable, Floats]]()

    def breakdown(
        self, rates: ComparedRates, row: int, behind: Group, ahead: Group
    ) -> Breakdown | None:
        """For the group in this row of this table, and the two groups of a wider finding."""
        table, group = rates.table, rates.table.rows[row].rate.group
        if behind.keys() != ahead.keys():
            return None
        pair = table.outcome.title, table.by, *behind.items(), *ahead.items()
        if behind == group:
            return self._kept(pair, lambda: self._in_parts(rates, behind, ahead), rates.part)
        here = tuple(label for name, label in group.items() if name not in behind)
        return self._kept((pair, rates.part), lambda: _at_levels(rates, behind, ahead), here)

    def _kept(
        self, key: object, find: Callable[[], dict[Hashable, Floats]], here: Hashable
    ) -> Breakdown:
        if key not in self._sums:
            self._sums[key] = find()
        return Breakdown(self._sums[key], on_log_scales, here)

    def _in_parts(self, like: ComparedRates, behind: Group, ahead: Group) -> dict[Hashable, Floats]:
        same = (
            r
            for r in self._compared
            if (r.measure.title, r.table.by) == (like.measure.title, like.table.by)
        )
        return {r.part: sums for r in same if (sums := _sums(r, behind, ahead)) is not None}


def _at_levels(rates: ComparedRates, behind: Group, ahead: Group) -> dict[Hashable, Floats]:
    """Black against White women, Black against White men, and so on."""
    found: dict[Hashable, Floats] = {}
    for group in (
        row.rate.group for row in rates.table.rows if behind.items() <= row.rate.group.items()
    ):
        if (sums := _sums(rates, group, group | ahead)) is not None:
            found[tuple(label for name, label in group.items() if name not in behind)] = sums
    return found


def _sums(rates: ComparedRates, behind: Group, ahead: Group) -> Floats | None:
    """In the view that makes the pair's claim."""
    i, j = map(group_list(rates.table.outcome.tally, rates.table.by).index, (behind, ahead))
    pairs = rates.views[rates.leads[i, j]]
    counts = (pairs.weighed or pairs).of(i, j)
    return rate_sums(*counts) if len(counts[0]) else None


class AmountParts:
    """The tested gaps in an amount, in each part."""

    def __init__(self, *, higher_is_better: bool) -> None:
        self._sign, self._sums = (
            1 if higher_is_better else -1,
            dict[object, dict[Hashable, Floats]](),
        )

    def add(self, gap: Gap, size: Estimate, mean: float) -> None:
        error = (defined(size.high) - defined(size.low)) / (2 * Z)
        for sign, *pair in ((1, gap.group, gap.reference), (-1, gap.reference, gap.group)):
            sums = mean_sums(sign * self._sign * defined(size.value), max(error**2, 1e-100), mean)
            self._sums.setdefault((gap.view.each, str(pair)), {})[gap.part] = sums

    def breakdown(self, gap: Gap, behind: Group, ahead: Group) -> Breakdown | None:
        sums = self._sums.get((gap.view.each, str([behind, ahead])))
        return Breakdown(sums, on_linear_scales, gap.part) if sums else None
