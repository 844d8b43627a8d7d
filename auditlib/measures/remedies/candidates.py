"""Other scores, each selecting as many people as the tool: their ratios and their accuracy."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from auditlib.measures.contrasts import FEWEST
from auditlib.measures.remedies.halves import Half, column_of
from auditlib.rows import Variable
from auditlib.stats.additive import Additive
from auditlib.stats.auc import auc_influence
from auditlib.stats.intervals import Floats, Z


class Candidate(NamedTuple):
    name: str
    score: Callable[[np.ndarray], Floats]
    """Of some rows. Higher is better."""


class Moved(NamedTuple):
    """A figure, and how far each application moves it."""

    value: float
    influence: Floats

    def __sub__(self, other: "Moved") -> "Moved":
        return Moved(self.value - other.value, self.influence - other.influence)


@dataclass(frozen=True, eq=False)
class Trial:
    """Some people on whom to try scores. Each array has an entry for each of their rows."""

    half: Half
    cell: np.ndarray
    """Their job and employer, within which the number selected is kept."""
    selected: Floats
    truth: Floats
    numeric: bool

    def selects(self, score: Floats) -> Floats:
        """1 for the best in each cell, as many as the tool took. A tie shares its places."""
        order = np.lexsort((-score, self.cell))
        cell, score, count = self.cell[order], score[order], self.half.sample.count[order]
        starts = np.append(True, (np.diff(score) != 0) | (np.diff(cell) != 0))
        tie, cell = np.cumsum(starts) - 1, cell[starts]
        people = np.bincount(tie, count)
        ahead = np.cumsum(people) - people
        ahead -= ahead[np.searchsorted(cell, cell)]
        places = np.bincount(self.cell, self.half.sample.count * self.selected)[cell]
        share = np.empty(len(order))
        share[order] = np.clip((places - ahead) / people, 0, 1)[tie]
        return share

    @property
    def can_be_scored(self) -> bool:
        known = np.isfinite(self.truth)
        sides = [known] if self.numeric else [self.truth == 0, self.truth == 1]
        enough = min(self.half.sample[side].people for side in sides) >= FEWEST
        return enough and bool(np.ptp(self.truth[known]))

    def accuracy(self, score: Floats) -> Moved:
        """The AUC or, for a truth that is a number, the correlation, where the truth is known."""
        known, influence = np.isfinite(self.truth), np.zeros(len(score))
        x, y, sample = score[known], self.truth[known], self.half.sample[known]
        if not self.numeric:
            value, influence[known] = auc_influence(x, y == 1, sample)
        elif value := sample.correlation(x, y):
            x, y = (own - sample.mean(own) for own in (x, y))
            x, y = (own / sample.mean(own**2) ** 0.5 for own in (x, y))
            influence[known] = (x * y - value * (x * x + y * y) / 2) / sample.size
        return Moved(value, influence)

    def rates(self, chosen: Floats, code: np.ndarray, groups: int) -> Floats:
        count = self.half.sample.count
        x, n = (np.bincount(code + 1, own, groups + 1)[1:] for own in (count * chosen, count))
        return x / np.maximum(n, 1)

    def log_rate(self, chosen: Floats, members: np.ndarray) -> Moved:
        """Half a person is added, so that a group with nobody selected has one."""
        count = self.half.sample.count
        x, n = count @ (chosen * members) + 0.5, count @ members + 1
        return Moved(float(np.log(x / n)), members * (chosen - x / n) / x)

    def interval(self, change: Moved) -> tuple[float, float]:
        """At 95%. The change is paired, and allows for people who repeat."""
        margin = Z * self.half.sample.variance(change.influence) ** 0.5
        return change.value - margin, change.value + margin


def other_score(own: Variable, choosing: Trial) -> Candidate:
    """It is turned whichever way predicts the truth. Anyone who lacks it has its median."""
    known = choosing.half[own.known[choosing.half.rows]]
    middle = known.sample.quantiles(own.values[known.rows], [0.5])[0]
    values = np.where(own.known, own.values, middle)
    backward = choosing.accuracy(values[choosing.half.rows]).value < 0.5 * (not choosing.numeric)
    return Candidate(own.name, lambda rows: values[rows] * (-1 if backward else 1))


def with_less(
    inputs: Sequence[Variable], score: Floats, half: Half
) -> tuple[float, Iterator[Candidate]]:
    """How much of the score the inputs explain; and the score with half, and with all, of each
    one's fitted part taken out. No group enters the fit."""
    columns = [*map(column_of, inputs)]
    model = Additive([own.at(half.rows) for own in columns], score[half.rows], half.sample.count)

    def less(j: int, share: float, rows: np.ndarray) -> Floats:
        return score[rows] - share * model.part(j, columns[j].at(rows))

    return model.explained, (
        Candidate(f"the score {how} “{own.name}”", partial(less, j, share))
        for j, own in enumerate(inputs)
        for how, share in (("with half of", 0.5), ("without", 1))
    )
