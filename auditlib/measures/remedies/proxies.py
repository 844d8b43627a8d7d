"""How well an input tells two kinds of people apart, and its part in a score's gap."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from auditlib.measures.contrasts import FEWEST, Contrasts
from auditlib.measures.remedies.halves import Half, column_of
from auditlib.results.figures import Estimate, Metric, declare, defined
from auditlib.rows import Variable
from auditlib.stats.additive import Additive, Predictor, shrunk_means
from auditlib.stats.auc import auc
from auditlib.stats.intervals import Floats, Z
from auditlib.stats.repeats import Sample

_TERM = {
    "Proxy": "An input that reveals a person's group, so that a tool could act on the group "
    "without being told it."
}
_metric = partial(Metric, table="Proxies")
REVEALS = declare(_metric("proxy_auc", "Reveals the group (AUC)", glossary=_TERM))
PREDICTS = declare(_metric("input_truth_auc", "Predicts the truth (AUC)"))
SCORE_GAP = declare(_metric("input_score_gap", "Part of the gap in the score", "score"))
FIT = declare(_metric("input_r_squared", "Share of the score that the inputs explain", "share"))
TOGETHER, WHOLE, REST = "(all together)", "(the whole gap)", "(the rest)"
BINS = 32
GOOD_FIT = 0.5
STANDS_IN = 0.6
AreaAndBounds = tuple[float, float, float]
"""With its 95% interval."""


def standing_in(figures: Iterable[Estimate]) -> list[str] | None:
    """Inputs whose whole interval is over STANDS_IN for some group. None if none was measured."""
    own = [e for e in figures if e.metric == REVEALS.name and e.within["input"] != TOGETHER]
    names = (str(e.within["input"]) for e in own if defined(e.low) > STANDS_IN)
    return [*dict.fromkeys(names)] if own else None


def binned(variable: Variable, some: Half) -> Predictor:
    """A number in equal bins, so that it can reveal a group in any shape, or by being missing."""
    if variable.levels is not None:
        return column_of(variable)
    known = some[variable.known[some.rows]]
    shares = [*np.arange(1, BINS) / BINS]
    edges = np.unique(known.sample.quantiles(variable.values[known.rows], shares))
    codes = np.where(variable.known, np.searchsorted(edges, variable.values) + 1, 0)
    return Predictor(codes.astype(np.int8), len(edges) + 2)


def held_out(
    columns: Sequence[Predictor], y: Floats, halves: Sequence[Half]
) -> list[AreaAndBounds]:
    """For each column, and last for all together: the AUC for `y`, which is 1, 0 or NaN. It is
    learnt on one half and measured on the other, both ways round. Too few people give none."""
    known = [half[np.isfinite(y[half.rows])] for half in halves]
    if min(half.sample[y[half.rows] == side].people for half in known for side in (0, 1)) < FEWEST:
        return []
    both = np.array([[*_areas(columns, y, *pair)] for pair in (known, known[::-1])])
    # The two share their people, so their mean is taken to be no surer than one of them.
    return [(a, max(a - Z * e, 0), min(a + Z * e, 1)) for a, e in both.mean(axis=0).tolist()]


def _areas(
    columns: Sequence[Predictor], y: Floats, learn: Half, test: Half
) -> Iterator[tuple[float, float]]:
    some, good, count = learn.fitted, y[test.rows] == 1, test.sample.count
    taught = [column.at(some.rows) for column in columns]
    repeats = (test.sample.size / test.sample.people) ** 0.5
    # A column in which nothing was learnt gives 0.5 exactly, but is no surer than a random one.
    at_random = ((1 / (count @ good) + 1 / (count @ ~good)) / 12) ** 0.5
    model, joint = Additive(taught, y[some.rows], some.sample.count, turns=4), np.zeros(len(good))
    for j, column in enumerate(columns):
        alone, _ = shrunk_means(taught[j], y[some.rows], some.sample.count)
        own = column.at(test.rows)
        joint += model.part(j, own)
        cells = np.bincount(own.values + np.int32(own.levels) * good, count, 2 * own.levels)
        area, error = auc(
            np.tile(alone, 2), np.arange(len(cells)) >= own.levels, Sample(cells.astype(float))
        )
        yield area, (error or at_random) * repeats
    area, error = auc(joint.round(12), good, test.sample)
    yield area, error or at_random * repeats


def score_gaps(
    groups: Contrasts, inputs: Sequence[Variable], score: Floats, everyone: Half
) -> Iterator[Estimate]:
    """The fit's R squared and, if it is good, each input's part in each group's gap: its fitted
    effect's mean in the group, less that in the reference (Gelbach, 2016). The group is in the fit
    too, so that an input is not given what goes with the group alone."""
    code = np.zeros(len(score), dtype=np.int16)
    code[groups.used] = groups.code
    some, columns = everyone[groups.used[everyone.rows]].fitted, [*map(column_of, inputs)]
    taught, about = [own.at(some.rows) for own in columns], (score[some.rows], some.sample.count)
    explained = Additive(taught, *about).explained
    yield FIT(dict.fromkeys(groups.by), {}, explained)
    if explained < GOOD_FIT:
        return
    model = Additive([*taught, Predictor(code[some.rows], len(groups.n))], *about)
    means = {
        own.name: groups.means(model.part(j, columns[j])[groups.used])
        for j, own in enumerate(inputs)
    }
    whole = groups.means(score[groups.used])
    for name, mean in (means | {REST: whole - sum(means.values()), WHOLE: whole}).items():
        for i in groups.compared:
            gap = float(mean[i] - mean[groups.top])
            yield SCORE_GAP(groups.groups[i], {"input": name}, gap, reference=groups.reference)
