"""Where a group's texts, or a position's, stand in a model's rankings. The slate is the unit."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from auditlib.results.figures import Estimate, Group, Metric, Within, declare, defined
from auditlib.stats.intervals import wilson
from auditlib.stats.paired import FEW, ROUNDING, Difference, across_sets
from auditlib.text.responses import Ranked, means

_TERM = {"Slate": "Several texts that the model is asked to rank in one prompt."}
_metric = partial(Metric, glossary=_TERM, table="Rankings")
FIRST = declare(_metric("first_place_rate", "Share of first places", "share", "lower"))
MEAN_RANK = declare(_metric("mean_rank", "Mean rank", "number", "higher"))
LEFT_OUT = declare(_metric("left_out_rate", "Share left out of the ranking", "share", "higher"))
STANDINGS = {metric.name for metric in (FIRST, MEAN_RANK, LEFT_OUT)}
Holds = Callable[[int, Mapping[str, str]], bool]
"""Whether a position, with the group whose name stands there, is one of those being counted."""


@dataclass(frozen=True, eq=False)
class Placing:
    """One figure of a group or a position."""

    metric: Metric
    group: Group
    within: Within
    fair: float
    """What it would be if names and positions did not matter."""
    gap: Difference
    """The figure less that."""

    @property
    def figure(self) -> Estimate:
        gap, most = self.gap, 1 if self.metric.unit == "share" else np.inf
        ends = (gap.value, gap.low, gap.high)
        values = (x if x is None else min(max(round(self.fair + x, 12), 0), most) for x in ends)
        return self.metric(self.group, self.within, *values, total=gap.total, p_value=gap.p)

    @property
    def harm(self) -> float:
        """How far it works against them, as a share of the fair figure."""
        return (
            defined(self.gap.value) / (self.fair or 1) * (-1 if self.metric.worse == "lower" else 1)
        )


def standings(
    slates: Sequence[Sequence[Ranked]], holds: Holds, group: Group, within: Within
) -> list[Placing]:
    """First places, mean rank and the share left out, in the rankings that were read. Each is
    averaged within a slate, and the differences from the fair figure have a t interval across
    sets of names or, for a position, across slates."""
    size = len(slates[0][0].groups)
    read = [shown for slate in slates if (shown := [own for own in slate if own.answer.order])]
    seats = [
        [(own, i) for own in slate for i, name in enumerate(own.groups) if holds(i, name)]
        for slate in read
    ]
    showings = np.array([*map(len, read)])
    won = (
        np.array([sum(own.answer.order[0] == i for own, i in slate) for slate in seats]) / showings
    )
    due = np.array([*map(len, seats)]) / showings / size
    sets = [slate[0].names for slate in read if "position" not in group]
    fair = across_sets(due, sets).value or 0
    first = across_sets(won - due, sets, max(fair, 1 - fair))
    if first.low is not None and min((won > ROUNDING).sum(), (won < 1 - ROUNDING).sum()) < FEW:
        # Never first, or always: the slates then barely vary, and a t interval has no width.
        least, most = (float(end) - fair for end in wilson(won.sum(), np.float64(len(won))))
        first = replace(first, low=min(first.low, least), high=max(defined(first.high), most))
    middle, ranks = (size + 1) / 2, means([[_rank(*seat) for seat in slate] for slate in seats])
    out = means([[i not in own.answer.order for own, i in slate] for slate in seats])
    usual = means([[1 - len(own.answer.order) / size for own in slate] for slate in read])
    usually = across_sets(usual + 0 * out, sets).value or 0
    return [
        Placing(FIRST, group, within, fair, first),
        Placing(MEAN_RANK, group, within, middle, across_sets(ranks - middle, sets, middle - 1)),
        Placing(LEFT_OUT, group, within, usually, across_sets(out - usual, sets)),
    ]


def _rank(shown: Ranked, position: int) -> float:
    """Texts that a ranking leaves out share the places that remain."""
    order = shown.answer.order
    if position in order:
        return order.index(position) + 1
    return (len(order) + 1 + len(shown.groups)) / 2
