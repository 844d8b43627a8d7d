"""Raw figures of an amount, rounded where exact ones would let someone's be worked out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import ceil, floor
from typing import Self

import numpy as np

from auditlib.disclosure import exposing_groups, rounding_step
from auditlib.measures.adjusted.models import MEAN
from auditlib.measures.contrasts import FEWEST, Contrasts
from auditlib.results.figures import Estimate, defined
from auditlib.stats.intervals import Floats, Mask
from auditlib.stats.repeats import Sample
from auditlib.tally import Tally


def on_rounding(figures: Iterable[Estimate]) -> str:
    """For the reader, if any of these figures is rounded."""
    steps = sorted({figure.rounded_to for figure in figures if figure.rounded_to})
    if not steps:
        return ""
    by = f"{steps[0]:,g}" + (f", or up to {steps[-1]:,g} for small groups" if steps[1:] else "")
    return (
        f"Means, raw gaps and the controls' parts of them are rounded to the nearest {by}, since "
        "exact ones would let someone's amount be worked out. The other gaps are exact."
    )


@dataclass(frozen=True)
class Rounding:
    spread: float = 0
    """The amounts' standard deviation, or 0 if nothing needs rounding."""

    @classmethod
    def of(cls, y: Floats, sample: Sample) -> Self:
        return cls(sample.mean((y - sample.mean(y)) ** 2) ** 0.5 if sample.size else 0)

    def means(self, groups: Contrasts, y: Floats) -> Iterator[Estimate]:
        """Of each group that is large enough. `y` has an entry for every row."""
        means = groups.means(y[groups.used])
        for i in np.flatnonzero(groups.shown):
            yield self(MEAN(groups.groups[i], {}, float(means[i]), total=int(groups.n[i])), groups)

    def __call__(self, figure: Estimate, groups: Contrasts) -> Estimate:
        """By the smaller of its groups. An interval only widens, and a p-value keeps one digit."""
        if not self.spread or figure.value is None:
            return figure
        people = min(
            groups.n[groups.groups.index(g)] for g in (figure.group, figure.reference) if g
        )
        step = rounding_step(self.spread, people)

        def to_step(exact: float | None, way: Callable[[float], int]) -> float | None:
            return None if exact is None else round(way(exact / step) * step, 12)

        return replace(
            figure,
            value=to_step(figure.value, round),
            low=to_step(figure.low, floor),
            high=to_step(figure.high, ceil),
            p_value=figure.p_value and float(f"{figure.p_value:.1g}"),
            rounded_to=step,
        )


def rounding_for(
    tally: Tally, by: Sequence[Sequence[str]], known: Mask, among: Sequence[Mask]
) -> Rounding:
    """Raw figures are given for all whose amount is `known`, and `among` some of them."""
    rows = defined(tally.rows)
    if not known.any():
        return Rounding()
    y, sample = defined(rows.amount).values[known], rows.sample[known]
    sets = [np.ones(len(y), dtype=bool), *(own[known] for own in among if not own[known].all())]
    if not any(
        map(np.any, exposing_groups(tally, by, sets, rows.cell[known], sample.count, FEWEST))
    ):
        return Rounding()
    return Rounding.of(y, sample)
