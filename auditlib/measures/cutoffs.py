"""Does the result depend on the cutoff?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import floor, log10
from typing import Any

import numpy as np

from auditlib.arguments import checked
from auditlib.measures.impact.tables import RatioTable, ratio_tables
from auditlib.measures.impact.wording import grouping
from auditlib.measures.outcomes import Kind, Outcome, above_median, shortlisted
from auditlib.measures.tools import of_each_tool
from auditlib.measures.truth import follows_decision
from auditlib.results import words as w
from auditlib.results.charts import ratio_lines
from auditlib.results.exhibits import Column, Table
from auditlib.results.figures import Estimate, Metric, declare, whole_table
from auditlib.results.result import Section
from auditlib.settings.terms import Rules
from auditlib.stats.distributions import value_at
from auditlib.tally import NO, YES, By, Tally, groupings

_TABLE = "Cutoffs"
SHARE = declare(Metric("cutoff_share", "Share selected at a cutoff", "share", table=_TABLE))
ACCURACY = declare(Metric("cutoff_accuracy", "Accuracy at a cutoff", "share", table=_TABLE))
LOWEST = declare(
    Metric("cutoff_lowest_ratio", "Lowest impact ratio at a cutoff", "ratio", table=_TABLE)
)


@dataclass(frozen=True)
class AtCutoff:
    cutoff: float
    overall: Estimate
    accuracy: float | None
    """Against the ground truth, where there is one."""
    tables: list[RatioTable]
    """One for each grouping."""

    def figures(self) -> Iterator[Estimate]:
        own = self.overall
        yield SHARE({}, own.within, own.value, count=own.count, total=own.total)
        if self.accuracy is not None:
            yield ACCURACY({}, own.within, self.accuracy)
        for table in self.tables:
            if e := table.lowest:
                yield LOWEST(
                    whole_table(table.by), own.within, e.value, e.low, e.high, lowest=e.group
                )


@checked
@of_each_tool("score")
def across_cutoffs(
    tally: Tally, by: By, *, shortlists: Sequence[int | str] = (), **rules: Any
) -> Section:
    """The lowest impact ratio as if each of about 50 scores were the cutoff. It makes no claims.

    The chart marks the real cutoff and the ends of `shortlists`. `rules` are `impact_ratios`'s.

    >>> figures = auditlib.across_cutoffs(tally, "sex").to_frame()
    >>> figures[figures.metric == "cutoff_lowest_ratio"].value.round(3).tolist()
    [1.0, 0.917, 0.6, 0.625]
    """
    real, used = tally.directions.cutoff, tally.rules_but(**rules)
    marks = {f"top {n}": end for n in shortlists if (end := shortlisted(tally, n).cut) is not None}
    tried = spread_cutoffs(tally)
    if real is not None:
        marks[f"{tally.terms.cutoff} cutoff"], tried = real, [*tried, real]
    points = sweep(tally, tried, groupings(by), used)
    if len(points) < 2 or not any(table.lowest for point in points for table in point.tables):
        return Section([])
    names = [w.capital(grouping(table)) for table in points[0].tables]
    chart = ratio_lines(
        [point.cutoff for point in points],
        {name: [point.tables[i].lowest for point in points] for i, name in enumerate(names)},
        caption="The lowest impact ratio at each cutoff",
        alt="The lowest impact ratio against the score cutoff. The appendix gives sample values.",
        axis=f"Score cutoff (dashed line: the {used.limit} threshold)",
        threshold=used.threshold,
        marks=marks,
    )
    step = -(-len(points) // 10)
    sample = [point for i, point in enumerate(points) if i % step == 0 or point.cutoff == real]
    table = replace(cutoff_table(sample, tally), appendix=True)
    return Section([chart, table], [e for point in points for e in point.figures()])


def spread_cutoffs(tally: Tally, steps: int = 50) -> list[float]:
    """Round cutoffs that select about 2%, 4% ... 98% of the people."""
    scores = tally.scored
    if not len(scores.value):
        return []
    n = int(scores.count.sum())
    values = value_at(scores.value, scores.count, [-(-n * i // steps) for i in range(1, steps)])
    places = 2 - floor(log10(np.ptp(values))) if np.ptp(values) else 12
    return np.unique(values.round(places)).tolist()


def sweep(
    tally: Tally, cutoffs: Sequence[float], by: Sequence[tuple[str, ...]], rules: Rules
) -> list[AtCutoff]:
    """The tables at each inclusive cutoff, lowest first."""
    tally = tally.only() if follows_decision(tally) else tally.only("truth")
    scores, scored, higher = tally.scored, tally.people(), tally.better()
    cutoffs = sorted(set(cutoffs))
    ends = np.searchsorted(scores.value, cutoffs, "left" if higher else "right")
    steps = [tally.people(slice(a, b)) for a, b in zip([0, *ends], ends, strict=False)]
    middle = above_median(tally) if tally.repeats else None  # where repeats are most alike
    outcomes = [
        Outcome(
            *(Kind.SELECTION, tally, scored - lower if higher else lower, scored),
            clustered_as=middle,
            within={"cutoff": f"{cutoff:.12g}"},
        )
        for cutoff, lower in zip(cutoffs, np.cumsum(steps, axis=0), strict=True)
    ]
    tables, k = ratio_tables(outcomes, by, rules), len(by)
    return [
        AtCutoff(cutoff, own.overall, _accuracy(own), tables[i * k : i * k + k])
        for i, (cutoff, own) in enumerate(zip(cutoffs, outcomes, strict=True))
    ]


def _accuracy(outcome: Outcome) -> float | None:
    if not outcome.tally.has("truth"):
        return None
    good, bad = (outcome.tally.fact("truth") == value for value in (YES, NO))
    correct = outcome.favoured[good].sum() + (outcome.eligible - outcome.favoured)[bad].sum()
    known = outcome.eligible[good | bad].sum()
    return float(correct / known) if known else None


def cutoff_table(points: Sequence[AtCutoff], tally: Tally) -> Table:
    def name(point: AtCutoff) -> str:
        real = point.cutoff == tally.directions.cutoff
        return f"{w.exact(point.cutoff)} ({tally.terms.cutoff})" if real else w.exact(point.cutoff)

    def lowest(i: int, table: RatioTable) -> Column:
        heading = w.capital(grouping(table))
        return Column(heading, lambda point: point.tables[i].lowest_ratio, table.rules.ratio)

    columns = [
        Column("Cutoff", name),
        Column(w.capital(tally.terms.selected), "overall.count", w.number),
    ]
    if any(point.accuracy is not None for point in points):
        columns.append(Column("Accuracy", lambda point: point.accuracy, w.percent))
    columns += [lowest(i, table) for i, table in enumerate(points[0].tables)]
    return Table("The lowest impact ratio by cutoff", points, columns)
