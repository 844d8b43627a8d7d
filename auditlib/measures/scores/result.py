"""The spread of scores as tables and a chart."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from auditlib.arguments import checked
from auditlib.disclosure import FEWEST_SCORES, exposing_groups, persons
from auditlib.measures.clustering import Clustering
from auditlib.measures.contrasts import reference_of
from auditlib.measures.outcomes import above_median
from auditlib.measures.scores.figures import COHEN, DEVIATION, KS, MEAN, MEDIAN, Spread, cohens_d
from auditlib.measures.tools import of_each_tool
from auditlib.results import words as w
from auditlib.results.charts import Chart, wrapped
from auditlib.results.exhibits import GROUP, Column, Exhibit, Table, by_group, column_of
from auditlib.results.figures import Estimate, defined, group_label
from auditlib.results.result import Section
from auditlib.tally import (
    By,
    Tally,
    group_codes,
    group_list,
    group_sums,
    groupings,
    positions,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

ACROSS, MOST_PANELS = 3, 18


@checked
@of_each_tool("score")
def score_distributions(tally: Tally, by: By) -> Section:
    """Each group's mean, median, standard deviation, histogram and Kolmogorov-Smirnov test.

    The standardised difference is from the named reference, or else the largest group.
    The distance is from everyone's scores, and its p-value compares the group with everyone else.

    >>> figures = auditlib.score_distributions(tally, "sex").to_frame()
    >>> figures[figures.metric == "score_mean"].value.tolist()
    [5.9, 4.95]
    """
    scores = tally.scored
    if not len(scores.value):
        return Section([])
    spread = Spread(scores)
    scored = tally.people()
    middle = above_median(tally).clustering if tally.repeats else Clustering(scored, scored)
    overall = middle.effects(tally, (), scored.sum(keepdims=True))[0]
    columns = [
        GROUP,
        column_of(MEAN, w.capital(tally.terms.people), "total", w.number),
        *map(column_of, (MEAN, MEDIAN, DEVIATION)),
        Column(
            COHEN.title,
            lambda row: row.get(COHEN.name),
            lambda e: w.with_interval(e, w.decimal) if e else "",
        ),
        column_of(KS, show=lambda distance: w.decimal(distance, 3)),
        column_of(KS, "p-value", "p_value", w.p_value),
    ]
    shown, estimates, histograms = list[Exhibit](), list[Estimate](), []
    cells = np.flatnonzero(scored)
    exposing = exposing_groups(
        tally, groupings(by), [cells >= 0], cells, scored[cells], FEWEST_SCORES
    )
    for names, withheld in zip(groupings(by), exposing, strict=True):
        groups = group_list(tally, names)
        members = positions(group_codes(tally, names)[scores.row], len(groups))
        effects = middle.effects(tally, names, group_sums(tally, names, scored)[0, :-1])
        few = persons(tally, group_codes(tally, names), len(groups), scored) < FEWEST_SCORES
        parts = zip(groups, members, withheld | few, effects, strict=True)
        each = [[*spread.of(*own, overall)] for own in parts]
        found, crossed = [e for own in each for e in own], len(names) > 1
        top = reference_of(tally, names, np.array([own[0].value is not None for own in each]))
        found += [
            e
            for i, own in enumerate(each)
            if i != top
            for e in cohens_d(own, each[top], effects[[i, top]])
        ]
        caption = f"Scores by {tally.terms.grouping(names)}"
        note = (
            f"Differences are from {group_label(groups[top])}, with 95% intervals." if each else ""
        )
        rows = [row for row in by_group(found) if row[MEAN.name].total]
        if any(row[MEAN.name].value is None for row in rows):
            note += " Figures from which someone's score could be worked out are withheld."
        shown.append(Table(caption, rows, columns, note, appendix=crossed))
        estimates += found
        histograms += [own[4:] for own in each if own[4:] and not crossed]
    return Section(
        [*shown, _chart(histograms, np.array(spread.edges))] if histograms else shown, estimates
    )


def _chart(histograms: Sequence[list[Estimate]], edges: np.ndarray) -> Chart:
    """Small multiples, drawn on one set of axes because a set for each is slow to draw."""
    largest = sorted(histograms, key=lambda bins: -defined(bins[0].total))[:MOST_PANELS]
    panels = [bins for bins in histograms if bins in largest]
    pooled = np.sum([[defined(e.count) for e in bins] for bins in histograms], axis=0)
    tallest = max(defined(e.value) for bins in panels for e in bins)
    x, names = (edges - edges[0]) / np.ptp(edges) * 0.9, [bins[0].label for bins in panels]

    def draw(across: int, labels: list[str], step: float, plot: "Axes") -> None:
        down = -(-len(panels) // across)
        plot.set(xlim=(-0.05, across - 0.05), ylim=(-(down - 1) * step - 0.17, step - 0.17))
        plot.axis("off")
        for i, bins in enumerate(panels):
            left, base = i % across, -(i // across) * step
            shares = np.array([[e.value for e in bins], pooled / pooled.sum()])
            own, everyone = base + 0.6 * shares / tallest
            plot.stairs(own, left + x, baseline=base, fill=True, color="#8fb0d1", lw=0)
            plot.stairs(everyone, left + x, baseline=base, color="black", lw=0.6)
            plot.text(left, base + 0.63, labels[i], size=7.5, va="bottom")
            for at, side in ((0, "left"), (-1, "right")):
                plot.text(
                    left + x[at], base - 0.03, f"{edges[at]:.4g}", ha=side, va="top", size=6.5
                )

    some = f", for the {MOST_PANELS} largest" if histograms[MOST_PANELS:] else ""
    caption = f"The share of each group at each score{some} (shaded), against all groups (outline)"
    alt = "A histogram of scores for each group. The tables give their means and medians."

    def chart(across: int, letters: int, narrow: Chart | None = None) -> Chart:
        labels = [wrapped(name, letters) for name in names]
        step = 1 + 0.14 * max(label.count("\n") for label in labels)
        height = 0.95 * step * -(-len(panels) // across)
        drawing = partial(draw, across, labels, step)
        return Chart(caption, alt, drawing, height, (0, 0, 0), names, narrow)

    return chart(ACROSS, 34, narrow=chart(2, 23))
