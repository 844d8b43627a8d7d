"""An amount in any view, or a decision with controls: each group against a fixed reference."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import expm1
from typing import NamedTuple

import numpy as np

from auditlib.disclosure import is_a_mixture
from auditlib.measures.adjusted import models
from auditlib.measures.adjusted.models import Adjustment, GroupGap
from auditlib.measures.adjusted.rounding import Rounding
from auditlib.measures.contrasts import FEWEST, Contrasts, Tested
from auditlib.measures.gaps.views import Grouping, cells_of, dimensions_in, leading_view
from auditlib.results.figures import Estimate, defined
from auditlib.results.gaps import Gap, Measure
from auditlib.results.views import Dimension, View
from auditlib.rows import Variable
from auditlib.stats.intervals import Floats, Mask
from auditlib.stored.names import in_view, named
from auditlib.tally import Tally, distinct

MOST_PARTS = 200
"""Only so many of a dimension's parts, the largest, have gaps of their own."""
USUAL = 0.8
"""A part holds equal the controls that this share of its rows have."""


@dataclass(frozen=True)
class Modelled:
    """A number for each row, whose gaps are found by regression."""

    whole: Tally
    """All the data, which settles the reference group."""
    measure: Measure
    values: Callable[[Tally], tuple[Mask, Floats]]
    """Whether each row has the outcome, and what it is."""
    min_share: float
    binary: bool = False
    disguised: Mapping[str, str] | None = None
    """Why each control that may be the outcome itself cannot be used. Nothing is then adjusted."""
    rounded: Rounding = field(default_factory=Rounding)
    explained: bool = True
    """Whether the whole data's gaps are shared out among the controls."""

    def needs(self, tally: Tally) -> Tally:
        return tally if self.binary else replace(tally, scores=None, repeats=None)

    def compare(
        self, parts: Mapping[str, Tally], by: Sequence[Grouping], views: Sequence[View]
    ) -> Iterator["ComparedAmounts"]:
        values = {name: self.values(part) for name, part in parts.items()}
        sizes = {name: defined(parts[name].rows).sample[values[name][0]].size for name in parts}
        for name in sorted(parts, key=lambda name: -sizes[name])[:MOST_PARTS]:
            if not name or (sizes[name] >= 2 * FEWEST and not is_a_mixture(name)):
                cells = cells_of(parts[name], views)
                for names in by:
                    yield ComparedAmounts(self, parts[name], name, names, cells, *values[name])


class Fitted(NamedTuple):
    """One group's gap in one view."""

    gap: Gap
    """If there are controls, its figure is the coefficient that is tested."""
    p: float
    adjusted: GroupGap | None = None

    @property
    def size(self) -> Estimate:
        """In the outcome's own unit."""
        return self.adjusted.size if self.adjusted else self.gap.estimate


class ComparedAmounts:
    """One outcome by one grouping, in one part. A view is fitted once, when it is first needed."""

    def __init__(
        self,
        outcome: Modelled,
        tally: Tally,
        part: str,
        by: Grouping,
        cells: Mapping[View, np.ndarray],
        known: Mask,
        y: Floats,
    ) -> None:
        self.outcome, self.tally, self.part, self.by, self.y = outcome, tally, part, by, y
        self.rows, self.cells, self.known = defined(tally.rows), cells, known
        self.wanted = [c for c in self.rows.controls if c.attribute not in by]
        self.controls = [c for c in self.wanted if c.name not in (outcome.disguised or ())]
        if part:
            usual = (c for c in self.controls if c.known[known].mean() >= USUAL)
            self.controls = [] if outcome.disguised else [*usual]
        self.complete = np.all([known, *(control.known for control in self.controls)], axis=0)
        self.everyone = self._contrasts(known)
        self.models: dict[View, Adjustment] = {}
        self._fitted: dict[View, dict[object, Fitted]] = {}
        self._alike = self.everyone if self.complete.sum() == known.sum() else None

    def _contrasts(self, usable: Mask) -> Contrasts:
        outcome = self.outcome
        return Contrasts(self.tally, self.rows, self.by, usable, outcome.min_share, outcome.whole)

    def views(self, *, controlled: bool) -> list[View]:
        """The pooled view, and then one for each dimension, with those before it held equal too.
        A dimension that a control settles is held equal already."""
        settled = {*self.settled()} if controlled else set()
        free = [view for view in self.cells if settled.isdisjoint(view.hold)]
        names = tuple(control.name for control in self.controls) if controlled else ()
        return [*{view.hold[-1:]: replace(view, controls=names) for view in free}.values()]

    def settled(self) -> Iterator[Dimension]:
        """The dimensions in which people who are alike in one of the controls cannot differ."""
        for view, cell in self.cells.items():
            if len(view.hold) == 1 and any(
                _settles(c, cell[self.rows.cell]) for c in self.controls
            ):
                yield view.hold[0]

    def _groups(self, view: View, *, controlled: bool) -> tuple[Contrasts, np.ndarray]:
        """Those who take part in a view, and the cell of each."""
        cell = self.cells[replace(view, controls=())][self.rows.cell]
        if controlled:
            self._alike = self._alike or self._contrasts(self.complete)
        groups = defined(self._alike) if controlled else self.everyone
        if (cell[groups.used] < 0).any():
            groups = self._contrasts(groups.used & (cell >= 0))
        return groups, cell[groups.used]

    def fitted(self, view: View) -> dict[object, Fitted]:
        """By the two groups."""
        if view not in self._fitted:
            groups, cell = self._groups(view, controlled=bool(view.controls))
            found = zip(groups.compared, self._fit(view, groups, cell), strict=True)
            self._fitted[view] = {}
            for i, ((figure, p), adjusted) in found:
                figure = replace(figure, within=self.within | figure.within)
                about = self.tally.tool, self.outcome.measure, view, self.part, figure
                self._fitted[view][i, groups.top] = Fitted(
                    Gap(*about, _information(groups, cell, i)), p, adjusted
                )
        return self._fitted[view]

    @property
    def within(self) -> dict[str, str | int]:
        return {**next(iter(self.cells)).within(self.part)}

    def _fit(
        self, view: View, groups: Contrasts, cell: np.ndarray
    ) -> list[tuple[Tested, GroupGap | None]]:
        y, nouns = self.y[groups.used], self.tally.terms.nouns(view.hold)
        if view.controls:
            model = self.model(view)
            return [(Tested(gap.tested, gap.p), gap) for gap in model.gaps]
        if view.hold:
            metric = models.ADJUSTED_AMOUNT if view.each else in_view(models.GAP, view)
            return [(found, None) for found in models.like_for_like(groups, cell, y, metric, nouns)]
        if view.without:  # beside the whole data's means, an exact gap would give a part's
            rounded = Rounding.of(y, groups.sample)
            rests = groups.differences(in_view(models.GAP, view), y)
            return [(Tested(rounded(figure, groups)), None) for figure in rests]
        rounded = Rounding() if view.each else self.outcome.rounded
        raw = models.raw_gaps(groups, y, models.GAP)
        return [(Tested(rounded(figure, groups), p), None) for figure, p in raw]

    def model(self, view: View) -> Adjustment:
        """With the controls, and whatever the view holds equal."""
        if view not in self.models:
            groups, cell = self._groups(view, controlled=True)
            none = "" if self.wanted else "the only control is this attribute"
            why = next(iter((self.outcome.disguised or {}).values()), none)
            nouns = [self.tally.terms.nouns([dimension]) for dimension in view.hold]
            held = models.Held(
                view, cell, nouns, self.outcome.explained and not (nouns or self.part)
            )
            used = np.flatnonzero(groups.used)
            controls = [control[used] for control in self.controls]
            y, binary = self.y[used], self.outcome.binary
            self.models[view] = models.adjust(groups, y, controls, binary, why, held)
        return self.models[view]

    def leading(self, *, controlled: bool) -> dict[object, Fitted]:
        """Each pair's gap in the view that makes its claim, of those that have a figure."""
        views, found = self.views(controlled=controlled), dict[object, Fitted]()
        groups, _ = self._groups(views[0], controlled=controlled)
        cells = [self.cells[replace(v, controls=())][self.rows.cell[groups.used]] for v in views]
        for i in groups.compared:
            left = {v: _information(groups, cell, i) for v, cell in zip(views, cells, strict=True)}
            while views[0] in left:
                view = [*left][leading_view(np.array([*left.values()]))]
                fit = self.fitted(view).get((i, groups.top))
                if fit and fit.gap.estimate.value is not None:
                    found[i, groups.top] = fit
                    break
                del left[view]
        return found

    def in_percent(self) -> Iterator[tuple[object, Estimate]]:
        """If every amount is positive, each gap again from their logarithms, as exp(b) - 1. It
        comes with the key of the gap in the amount's own unit.

        A gap that is the same in percent is wider in money wherever amounts are large. So it is
        only said to vary with a control if it does on both scales.
        """
        if not (self.y[self.known] > 0).all():
            return
        y = np.log(self.y, out=np.zeros(len(self.y)), where=self.known)
        exposing = self.outcome.rounded.spread
        rounded = (
            Rounding.of(y[self.known], self.rows.sample[self.known]) if exposing else Rounding()
        )
        outcome = replace(self.outcome, rounded=rounded, explained=False)
        logs = ComparedAmounts(outcome, self.tally, self.part, self.by, self.cells, self.known, y)
        for view in dict.fromkeys([*self.views(controlled=False), *self.models]):
            for pair, (gap, _, adjusted) in logs.fitted(view).items():
                if adjusted and (plain := self.fitted(view)[pair].adjusted):
                    plain.varies_with = [c for c in plain.varies_with if c in adjusted.varies_with]
                for e in adjusted.figures if adjusted else [gap.estimate]:
                    metric = in_view(models.IN_PERCENT[named(e).metric], View(hold=view.hold))
                    ends = (None if b is None else expm1(b) for b in (e.value, e.low, e.high))
                    yield (
                        e.key,
                        metric(
                            e.group,
                            e.within,
                            *ends,
                            total=e.total,
                            reference=e.reference,
                            reason=e.reason,
                            rounded_to=e.rounded_to,
                        ),
                    )

    def not_held(self, view: View) -> list[str]:
        """Whatever the audit could hold equal, and this view does not."""
        wider = (other for other in self.cells if {*view.hold} < {*other.hold})
        held = {*view.hold, *(self.settled() if view.controls else ())}
        nouns = [self.tally.terms.nouns([d]) for d in dimensions_in(wider) if d not in held]
        varying = (c for c in self.wanted if self.part and _can_vary(c[self.known]))
        return [*dict.fromkeys([*nouns, *(c.name for c in varying if c.name not in view.controls)])]


def _information(groups: Contrasts, cell: np.ndarray, i: int) -> float:
    """The sum over cells of n1 n2 / (n1 + n2), for a group and the reference."""
    sizes = (groups.sample.count * (groups.code == j) for j in (i, groups.top))
    n1, n2 = (np.bincount(cell + 1, size)[1:] for size in sizes)
    return float(np.sum(n1 * n2 / np.maximum(n1 + n2, 1)))


def _settles(control: Variable, cell: np.ndarray) -> bool:
    if control.levels is None:
        return False
    given = control.known & (cell >= 0)
    level = control.values[given]
    return len(distinct([level, cell[given]])[1]) == len(np.unique(level))


def _can_vary(control: Variable) -> bool:
    return not control.known.all() or bool(np.ptp(control.values))
