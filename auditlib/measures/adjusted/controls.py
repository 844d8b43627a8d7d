"""Controls as a model's terms; those that are the outcome in disguise; and how they differ."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from auditlib.measures.contrasts import FEWEST, Contrasts
from auditlib.results import words as w
from auditlib.results.figures import Estimate, Metric, declare
from auditlib.rows import Variable
from auditlib.stats.auc import auc
from auditlib.stats.intervals import Floats, Mask
from auditlib.stats.regression import Design, Term
from auditlib.stats.repeats import Sample

DIFFERENCE = declare(Metric("control_difference", "Standardised difference", table="Controls"))
MAX_TERMS, MAX_WORK = 500, 10**10
"""The work is the rows times the square of the terms."""


def term_of(control: Variable, sample: Sample) -> Term | None:
    """A number about its mean, or each category but the largest. None if it does not vary."""
    if not len(control.values) or not np.ptp(control.values):
        return None
    if control.levels is None:
        centred = control.values - sample.mean(control.values)
        return Term(centred / np.abs(centred).max())
    people = np.bincount(control.values, sample.count)
    kept = (people > 0) & (np.arange(len(people)) != people.argmax())
    place = np.where(kept, np.cumsum(kept) - 1, -1).astype(np.int16)
    return Term(codes=place[control.values], width=int(kept.sum()))


def too_wide(design: Design) -> str:
    most = min(MAX_TERMS, int((MAX_WORK / design.rows) ** 0.5))
    if design.width <= most:
        return ""
    return (
        f"the groups and controls make {design.width:,} terms, and the limit for so many rows is "
        f"{most:,}. Use fewer categories"
    )


def inseparable(
    design: Design, tangled: Mask, controls: Sequence[Variable]
) -> dict[str, list[slice]]:
    """Each control's columns. Controls that are made of each other, as a job is of its department,
    stand together."""
    spans = design.spans[2:]
    linked = np.array([[tangled[a, b].any() for b in spans] for a in spans])
    _, sets = connected_components(linked)
    members = [np.flatnonzero(sets == own).tolist() for own in dict.fromkeys(sets)]
    return {
        w.listed(sorted(controls[i].name for i in own)): [spans[i] for i in own] for own in members
    }


def in_settled_categories(design: Design, y: Floats) -> int:
    count, settled = design.sample.count, np.zeros(design.rows, dtype=bool)
    for code in (term.codes + 1 for term in design.terms[2:] if term.codes is not None):
        settled |= (np.bincount(code, count * y) * np.bincount(code, count * (1 - y)) == 0)[code]
    return int(count[settled].sum())


def follows_outcome(control: Variable, y: Floats, sample: Sample) -> bool:
    """Whether it is filled in after one decision, and hardly ever after the other."""
    sides = np.array([y, 1 - y]) * sample.count
    having = sides @ control.known / np.maximum(sides.sum(axis=1), 1)
    return bool(sides.sum(axis=1).min() >= FEWEST and having.min() < 0.05 and having.max() > 0.5)


def closeness(control: Variable, y: Floats, sample: Sample, binary: bool) -> float:
    """How far this control alone gives the outcome away, from 0 to 1: for an amount, R squared;
    for a decision, 2 AUC - 1 of a number, or the share of the rarer decision that is not missed
    by taking each category's commoner one. It is 0 where there are too few people to tell."""
    known = control.known
    values, y, sample = control.values[known], y[known], sample[known]
    people = None if control.levels is None else np.bincount(values, sample.count)
    if sample.size < 3 * max(0 if people is None else int(np.count_nonzero(people)), FEWEST):
        return 0
    if not binary:
        if people is not None:
            values = (np.bincount(values, sample.count * y) / np.maximum(people, 1))[values]
        return sample.correlation(values, y) ** 2
    if (rarer := min(sample.count @ y, sample.count @ (1 - y))) < FEWEST:
        return 0
    if people is not None:
        yes = np.bincount(values, sample.count * y)
        return float(1 - np.minimum(yes, people - yes).sum() / rarer)
    apart = abs(sample[y == 1].mean(values[y == 1]) - sample[y == 0].mean(values[y == 0]))
    if apart**2 < sample.mean((values - sample.mean(values)) ** 2) / 4:  # spares a sort
        return 0
    return abs(2 * auc(values, y == 1, Sample(sample.count))[0] - 1)


def too_close(control: Variable, binary: bool) -> float:
    """The `closeness` past which it may be the outcome in disguise."""
    return 0.98 if binary and control.levels else 0.998 if binary else 0.99


class Unlikeness(NamedTuple):
    """How one control differs between a group and the reference."""

    figure: Estimate
    what: str
    own: str
    other: str


def differences(groups: Contrasts, control: Variable) -> Iterator[Unlikeness]:
    """The difference in means over the root of the mean of the two variances. For categories it is
    that of the share in the one that differs most, among those that could identify nobody."""
    if control.levels is None:
        means = groups.means(control.values)[:, None]
        spread = groups.means((control.values - means[groups.code, 0]) ** 2)[:, None]
        usable, names, show = np.ones(means.shape, dtype=bool), [", on average"], w.score
    else:
        width = len(control.levels)
        cell = groups.code.astype(np.int32) * width + control.values
        people = np.bincount(cell, groups.sample.count, len(groups.n) * width).reshape(-1, width)
        means = people / np.maximum(groups.n, 1)[:, None]
        spread, usable = means * (1 - means), people + people[groups.top] >= 2 * FEWEST
        names, show = [f" is “{level}”" for level in control.levels], w.percent
    for i in groups.compared:
        pooled = np.sqrt((spread[i] + spread[groups.top]) / 2)
        if (kept := np.flatnonzero(usable[i] & (pooled > 0))).size:
            sizes = (means[i] - means[groups.top])[kept] / pooled[kept]
            best = int(np.abs(sizes).round(9).argmax())
            figure = DIFFERENCE(
                groups.groups[i],
                {"control": control.name},
                float(sizes[best]),
                reference=groups.reference,
            )
            own, other = (show(means[j, kept[best]]) for j in (i, groups.top))
            yield Unlikeness(figure, control.name + names[kept[best]], own, other)
