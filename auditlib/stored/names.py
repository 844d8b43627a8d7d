"""The names under which results.json stores a metric in each view, and the way back."""

import re
from dataclasses import replace
from functools import cache
from typing import Literal, NamedTuple

from auditlib.results.figures import METRICS, Estimate, Metric, declare
from auditlib.results.views import DIMENSIONS, WITHOUT, Dimension, View, dimension_in

Against = Literal["", "reference", "rival"]
"""Whom a like-for-like ratio is to: the highest group, the named or largest, or some other."""
ALSO = "also"
"""The key in `within` of whatever is held equal besides the dimension in the metric's name."""
_SPELT = {
    "odds_ratio_within_strata": "mantel_haenszel_odds_ratio",
    "ratio_within_strata": "mantel_haenszel_ratio",
    "statistic_within_strata": "mantel_haenszel_statistic",
    "breslow_day_within_strata": "breslow_day",
}
"""Of a rate's metrics, those that were named before there was a rule."""
_OF_A_RATE = "(?:(?<=selection_)|(?<=scoring_)|(?<=shortlist_))"


@cache
def in_view(metric: Metric, view: View, against: Against = "") -> Metric:
    """`amount_difference` with the employer held equal is `amount_difference_within_employers`,
    and with one left out, `amount_difference_without_employer`."""
    name, title = metric.name, metric.title
    if view.hold:
        last = view.hold[-1]
        name, title = f"{name}_within_{last.plural}", f"{title}, in the same {last.noun}"
    elif view.without:
        name, title = (
            f"{name}_without_{view.without.key}",
            f"{title} without one {view.without.noun}",
        )
        metric = replace(metric, worse=None, gated=None, table="Without one part")
    for by_rule, spelt in _SPELT.items():
        name = re.sub(f"{_OF_A_RATE}{by_rule}$", spelt, name)
    if against:
        name, title = f"{name}_to_{against}", f"{title}, to the {against}"
    return declare(replace(metric, name=name, title=title))


class Named(NamedTuple):
    """What a stored figure is."""

    metric: str
    """Its name with nothing held equal or left out."""
    view: View
    """`hold` has the dimension in its name, and any other before it."""
    against: str = ""


def named(figure: Estimate) -> Named:
    metric, held, without, against = _parsed(figure.metric, *DIMENSIONS)
    hold: tuple[Dimension, ...] = (held,) if held else ()
    if held and ALSO in figure.within:
        hold = tuple(d for d in DIMENSIONS[: DIMENSIONS.index(held) + 1] if d.combinable)
    without = without if WITHOUT in figure.within else None
    return Named(metric, View(dimension_in(figure.within), hold, without), against)


def metric_of(figure: Estimate) -> Metric | None:
    """Its declaration, if this release has one."""
    metric, view, against = named(figure)
    return in_view(METRICS[metric], view, against) if metric in METRICS else None


@cache
def _parsed(
    name: str, *dimensions: Dimension
) -> tuple[str, Dimension | None, Dimension | None, str]:
    stem, _, against = name.rpartition("_to_")
    if against not in ("reference", "rival"):
        stem, against = name, ""
    for by_rule, spelt in _SPELT.items():
        stem = re.sub(f"{_OF_A_RATE}{spelt}$", by_rule, stem)
    for dimension in dimensions:
        if stem.endswith(ending := f"_within_{dimension.plural}"):
            return stem.removesuffix(ending), dimension, None, against
        if stem.endswith(ending := f"_without_{dimension.key}"):
            return stem.removesuffix(ending), None, dimension, ""
    return name, None, None, ""
