"""How far people who apply again lessen what a rate can show. Every interval and test uses it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from auditlib.stats.intervals import Floats
from auditlib.stats.repeats import design_effect, likeness, observed_effect
from auditlib.tally import Applications, Tally, group_codes


class Cut(NamedTuple):
    """A score that divides the favoured from the rest: for everyone, or for each row of a Tally."""

    score: Floats | float
    higher_is_better: bool
    tied_share: Floats | float


class Weighed(NamedTuple):
    """Sums for each row of a Tally, where each of a person's k applications has the weight
    w = 1 / (1 + (k - 1) rho). They then vary as that many different people's results would."""

    total: Floats
    eligible: Floats
    excess: Floats
    """Each person's weighted residuals, summed and squared, less `squares`."""
    squares: Floats
    """Each residual squared, times w."""

    def effects(self, group: np.ndarray, size: int) -> Floats:
        """How much more each group's sums vary than that, if its repeaters are unusually alike."""
        sums = (np.bincount(group % (size + 1), own, size + 1)[:-1] for own in self[2:])
        return np.maximum(observed_effect(*sums), 1)


@dataclass(frozen=True, eq=False)
class Clustering:
    """One outcome: for each row of a Tally, its `eligible` people have this `total`."""

    total: Floats
    eligible: Floats
    repeats: Applications | None = None
    cut: Cut | None = None
    cell: np.ndarray | None = None
    """Results are taken about their cell's mean, or else about everyone's."""

    def effects(self, tally: Tally, by: Sequence[str], n: np.ndarray) -> Floats:
        """The design effect of each group, which has n applications."""
        if not self._measured:
            return np.ones(len(n))
        group, (sums, rho) = group_codes(tally, by) % (len(n) + 1), self._measured
        others, products, squares = (np.bincount(group, own, len(n) + 1)[:-1] for own in sums)
        return np.maximum(design_effect(n, others, rho), observed_effect(products, squares))

    @property
    def rho(self) -> float:
        return self._measured[1] if self._measured else 0.0

    @cached_property
    def weighed(self) -> Weighed | None:
        if not self._measured:
            return None
        total, eligible, squares = self.total * 1.0, self.eligible * 1.0, self._squares
        excess, size = np.zeros(len(total)), len(total)
        for some, counts, result, residual in self._in_blocks():
            k, sums = (some.repeated(some.per_person(own)) for own in (counts, residual))
            weight = 1 / (1 + np.maximum(k - 1, 0) * self.rho)
            total -= np.bincount(some.row, (1 - weight) * result * counts, size)
            eligible -= np.bincount(some.row, (1 - weight) * counts, size)
            squares -= np.bincount(some.row, (1 - weight) * residual**2, size)
            excess += np.bincount(some.row, weight * residual * (weight * sums - residual), size)
        return Weighed(np.clip(total, 0, eligible), eligible, excess, squares)

    @cached_property
    def _measured(self) -> tuple[Floats, float] | None:
        """Three sums over the applications of each row: how many more the same person made; its
        residual times those of that person's others; and its residual squared. And then rho."""
        if self.repeats is None:
            return None
        size = len(self.total)
        (others, products), people = np.zeros((2, size)), []
        for some, counts, _, residual in self._in_blocks():
            k, sums, squares = map(some.per_person, (counts, residual, residual**2))
            others += np.bincount(some.row, (some.repeated(k) - 1) * counts, size)
            products += np.bincount(some.row, (some.repeated(sums) - residual) * residual, size)
            people.append((k, sums, squares))
        if not others.any():
            return None
        rho = likeness(*map(np.concatenate, zip(*people, strict=True)))
        return np.array([others, products, self._squares]), rho

    def _in_blocks(self) -> Iterator[tuple[Applications, np.ndarray, Floats, Floats]]:
        """Some people's applications: whether each counts, its result, and that less the mean."""
        for some in self.repeats.in_blocks() if self.repeats else ():
            counts, result = each_result(some, self.total, self.eligible, self.cut)
            yield some, counts, result, (result - self._mean[some.row]) * counts

    @cached_property
    def _mean(self) -> Floats:
        cell = np.zeros(len(self.total), int) if self.cell is None else self.cell + 1
        return (np.bincount(cell, self.total) / np.maximum(np.bincount(cell, self.eligible), 1))[
            cell
        ]

    @property
    def _squares(self) -> Floats:
        """Each result is 1, 0 or -1."""
        return np.abs(self.total) - 2 * self._mean * self.total + self._mean**2 * self.eligible


def each_result(
    rows: Applications, total: np.ndarray, eligible: np.ndarray, cut: Cut | None
) -> tuple[np.ndarray, Floats]:
    """Whether each application counts, and its result: by its score if there is a `cut`, and
    otherwise the mean of its row of the Tally, whose `eligible` have this `total`."""
    counts = (eligible > 0)[rows.row]
    if cut is None or rows.score is None:
        return counts, (total / np.maximum(eligible, 1))[rows.row]
    at, share = (own[rows.row] if isinstance(own, np.ndarray) else own for own in cut[::2])
    better = rows.score > at if cut.higher_is_better else rows.score < at
    counts &= ~np.isnan(rows.score)
    return counts, np.where(rows.score == at, share, better) * counts


def clustering(
    tally: Tally,
    total: np.ndarray,
    eligible: np.ndarray,
    cut: Cut | None = None,
    cell: np.ndarray | None = None,
) -> Clustering:
    """The same one each time that it is asked for, so that its sums are worked out once."""
    found = Clustering(total, eligible, tally.repeats, cut, cell)
    if tally.repeats is None:
        return found
    asked = tuple(np.asarray(own).tobytes() for own in (total, eligible, cell, *(cut or ())))
    known: Clustering = tally.repeats.known.setdefault(asked, found)
    return known
