"""Every ordered pair of a table's groups, compared within cells of people who are alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from auditlib.measures.clustering import Clustering
from auditlib.measures.gaps.views import leading_view
from auditlib.results.views import View
from auditlib.stats.intervals import Floats
from auditlib.stats.repeats import of_pair
from auditlib.stats.significance import (
    Bounded,
    common_ratios,
    finite,
    mantel_haenszel_test,
    p_behind,
    p_behind_within,
)
from auditlib.tally import Tally, group_codes, group_list

_BLOCK = 400_000
"""Of cells times pairs, worked out at a time."""


@dataclass(frozen=True, eq=False)
class Pairs:
    """x of n were favoured, with a row for each cell and a column for each group."""

    view: View
    x: Floats
    n: Floats
    effect: Floats
    """Each group's design effect, which is 1 if nobody in it repeats."""
    weighed: "Pairs | None" = None
    """The same with people's applications weighed, if anyone repeats. The test is of these."""

    @cached_property
    def information(self) -> Floats:
        """At [i, j], the sum over cells of n_i n_j / (n_i + n_j)."""
        return self._all(lambda x1, n1, x2, n2, _: (n1 * n2 / np.maximum(n1 + n2, 1)).sum(axis=0))

    @cached_property
    def p(self) -> Floats:
        """At [i, j], the one-sided p-value for group i being behind group j: Fisher's exact test,
        or Mantel and Haenszel's if anything is held equal."""
        tested = self.weighed or self
        if not self.view.hold:
            return p_behind(tested.x[0] / tested.effect, tested.n[0] / tested.effect)
        sizes = (self.n[:, i, None] + self.n[:, None] for i in self._blocks)
        return tested._all(
            lambda x1, n1, x2, n2, d: p_behind_within(x1, n1, x2, n2, d, next(sizes))
        )

    @cached_property
    def _ratios(self) -> Floats:
        return self._all(common_ratios)

    @cached_property
    def _tests(self) -> Floats:
        return self._all(mantel_haenszel_test)

    def ratio(self, i: int, j: int) -> Bounded:
        """Mantel and Haenszel's, of group i's rate to group j's."""
        return Bounded(*finite(self._ratios[:, i, j].tolist()))

    def test(self, i: int, j: int) -> list[float | None]:
        """Their chi-square, and its two-sided p-value."""
        return finite(self._tests[:, i, j].tolist())

    def _all(self, statistic: Callable[..., Floats]) -> Floats:
        """A function of two groups' counts in each cell and their design effect, for every pair."""
        x, n, effect = self.x, self.n, self.effect

        def block(i: slice) -> Floats:
            joint: Floats | float = 1.0
            if effect.max(initial=1) > 1:
                joint = of_pair(n[:, i, None], effect[i, None], n[:, None], effect)
            return statistic(x[:, i, None], n[:, i, None], x[:, None], n[:, None], joint)

        return np.concatenate([*map(block, self._blocks)], axis=-2)

    @property
    def _blocks(self) -> list[slice]:
        step = max(_BLOCK // max(self.n.size, 1), 1)
        return [slice(start, start + step) for start in range(0, self.n.shape[1] or 1, step)]

    def of(self, i: int, j: int) -> tuple[Floats, Floats, Floats, Floats, float]:
        """Two groups' counts in the cells that hold both, and their joint design effect."""
        (x1, x2), (n1, n2) = self.x.T[[i, j]], self.n.T[[i, j]]
        both, repeats = (n1 > 0) & (n2 > 0), max(self.effect[i], self.effect[j]) > 1
        joint = float(of_pair(n1, self.effect[i], n2, self.effect[j])) if repeats else 1
        return x1[both], n1[both], x2[both], n2[both], joint


def count_pairs(
    tally: Tally, by: tuple[str, ...], view: View, cell: np.ndarray, counted: Clustering
) -> Pairs:
    """`cell` and the counts have an entry for each row of the tally."""
    size, group = len(group_list(tally, by)), group_codes(tally, by)
    known = np.flatnonzero((cell >= 0) & (group >= 0))
    place, cells = cell[known].astype(np.int64) * size + group[known], int(cell.max(initial=0)) + 1

    def in_cells(values: Floats) -> Floats:
        return np.bincount(place, values[known], cells * size).reshape(cells, size).astype(float)

    x, n = in_cells(counted.total), in_cells(counted.eligible)
    weighed = None
    if people := counted.weighed:
        guard = people.effects(group, size)
        weighed = Pairs(view, in_cells(people.total), in_cells(people.eligible), guard)
    return Pairs(view, x, n, counted.effects(tally, by, n.sum(axis=0)), weighed)


def leads(views: Sequence[Pairs]) -> np.ndarray:
    """At [i, j], which of these views makes that pair's claim."""
    return leading_view(np.array([pairs.information for pairs in views]))


def p_in_leading_view(views: Sequence[Pairs]) -> Floats:
    """At [i, j], that view's p-value."""
    lead = leads(views)
    p = np.ones(lead.shape)
    for view in np.unique(lead[views[0].information > 0]):
        p = np.where(lead == view, views[view].p, p)
    return p
