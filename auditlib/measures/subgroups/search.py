"""Every conjunction of up to three conditions, for one rate. Nothing in it is random."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import log, prod
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, ndtri

from auditlib.rows import Variable
from auditlib.stats.intervals import ALPHA, Floats, Mask
from auditlib.stats.repeats import Sample, design_effect, likeness, observed_effect
from auditlib.stats.significance import p_behind, p_behind_within
from auditlib.tally import distinct

DEPTH, SMALLEST, MOST_FOUND = 3, 30, 3
Conditions = tuple[tuple[int, int], ...]
"""Each one's column, and its level there."""


class Counts(NamedTuple):
    """Of some people: how many had the bad result, of how many; and their sums for repeats."""

    bad: Floats
    n: Floats
    others: Floats
    products: Floats
    squares: Floats

    def less(self, part: "Counts") -> "Counts":
        return Counts(*np.subtract(self, part))


class Found(NamedTuple):
    conditions: Conditions
    own: Counts
    rest: Counts
    peers: Counts
    """Those of the other groups who meet the same conditions on the search's own columns."""
    p: float
    """For being worse off than both, allowing for every subgroup that was examined."""


@dataclass
class Lattice:
    """`columns` are categorical. `attributes` says how many of the first are protected attributes,
    and `allowed` which of their levels a subgroup may have."""

    columns: Sequence[Variable]
    attributes: int
    allowed: Sequence[Mask]
    bad: Floats
    sample: Sample
    numbers: Mapping[int, Floats]
    """For each column that was cut into quarters, its own values."""
    alike: Callable[[Floats, Floats], np.ndarray]
    """For comparing two sets of people, counted by row: each row's job and employer, or -1."""

    def __post_init__(self) -> None:
        cell, first = distinct(own.values for own in self.columns)
        self.codes = [own.values[first].astype(np.int32) + 1 for own in self.columns]
        self.widths = [len(own.levels or ()) + 1 for own in self.columns]
        count, residual = self.sample.count, self.bad - self.sample.mean(self.bad)
        sums = [count * self.bad, count, *self._of_repeats(residual), count * residual**2]
        self.cells = Counts._make(np.bincount(cell, own) for own in sums)
        self.everyone = Counts(*(own.sum() for own in self.cells))
        sizes = range(1, DEPTH + 1)
        sets = (own for k in sizes for own in combinations(range(len(self.columns)), k))
        self.tables = {own: table for own in sets if len((table := self._table(own))[0])}
        self.examined = sum(len(table[0]) for table in self.tables.values())

    def _of_repeats(self, residual: Floats) -> list[Floats]:
        """For each row, how many more its person has, and its residual times theirs."""
        self.rho, found = 0.0, np.zeros((2, len(residual)))
        if (person := self.sample.person) is not None and (again := person >= 0).any():
            who, own = person[again], residual[again]
            k, sums, squares = (
                np.bincount(who, x).astype(float) for x in (np.ones(len(own)), own, own**2)
            )
            found[:, again] = k[who] - 1, (sums[who] - own) * own
            self.rho = likeness(k, sums, squares)
        return [*found]

    def effective(self, counts: Counts) -> tuple[Floats, Floats]:
        """The bad results and the people, each divided by the design effect."""
        effect: Floats | float = 1.0
        if self.sample.person is not None:
            kish = design_effect(counts.n, counts.others, self.rho)
            seen = observed_effect(*map(np.atleast_1d, (counts.products, counts.squares)))
            effect = np.maximum(kish, seen.reshape(np.shape(kish)))
        return counts.bad / effect, counts.n / effect

    def _places(self, columns: tuple[int, ...]) -> tuple[np.ndarray, list[int]]:
        shape = [self.widths[j] for j in columns]
        return np.ravel_multi_index([self.codes[j] for j in columns], shape), shape

    def _table(self, columns: tuple[int, ...]) -> tuple[np.ndarray, Floats]:
        """The subgroups on these columns that are large enough, and the z score of each."""
        own, peers, usable = self._counts(columns)
        rest = Counts(*(whole - part for whole, part in zip(self.everyone, own, strict=True)))
        for part in (own, peers, rest):  # n / m is at most the number of different people
            usable &= part.n**2 >= SMALLEST * np.maximum(part.n + part.others, 1)
        at = np.flatnonzero(usable)
        own, *rivals = (Counts(*(x[at] for x in part)) for part in (own, peers, rest))
        return at, np.minimum(*(self._z(own, rival) for rival in rivals))

    def _counts(self, columns: tuple[int, ...]) -> tuple[Counts, Counts, Mask]:
        place, shape = self._places(columns)
        wanted = self.cells if self.sample.person is not None else self.cells[:2]
        sums = np.zeros((len(self.cells), *shape))
        sums[: len(wanted)] = [np.bincount(place, x, prod(shape)).reshape(shape) for x in wanted]
        usable = np.ones(shape, dtype=bool)
        for axis, j in enumerate(columns):
            np.moveaxis(usable, axis, 0)[~np.append(False, self.allowed[j])] = False
        groups = [axis for axis, j in enumerate(columns) if j < self.attributes]
        known = sums[(slice(None), *(slice(1, None) for _ in groups))]
        alike = known.sum(axis=tuple(axis + 1 for axis in groups), keepdims=True)
        peers = (alike if groups else np.reshape(self.everyone, (-1, *[1] * len(shape)))) - sums
        return (
            Counts(*sums.reshape(len(sums), -1)),
            Counts(*peers.reshape(len(sums), -1)),
            usable.ravel(),
        )

    def _z(self, own: Counts, other: Counts) -> Floats:
        (x, n), (y, m) = self.effective(own), self.effective(other)
        pooled = (x + y) / (n + m)
        return (x / n - y / m) / np.sqrt(
            np.maximum(pooled * (1 - pooled) * (1 / n + 1 / m), 1e-300)
        )

    def worst(self) -> Iterator[Found]:
        """The worst subgroup that has an attribute, and then any that it does not account for.

        Of those that are clearly worse off, each is the one with the most bad results beyond what
        the search's own columns and the earlier subgroups lead one to expect. A further condition
        must add more than the best of so many would by chance.
        """
        tables = {own: table for own, table in self.tables.items() if own[0] < self.attributes}
        known, clear = self.codes[self.attributes :], -ndtri(ALPHA / max(self.examined, 1))
        price = 2 * log(max(sum(self.widths) - len(self.widths), 2))
        for rank in range(MOST_FOUND):
            excess, variance = self._beyond(known)
            best, choice = -np.inf, None
            for columns, (at, z) in tables.items():
                if len(at := at[z > clear]):
                    place, _ = self._places(columns)
                    inside, spread = (np.bincount(place, own)[at] for own in (excess, variance))
                    gain = inside / np.sqrt(spread * (1 - spread / variance.sum()) + 1e-9)
                    merit = round(float(gain.max()) * abs(gain.max()) - price * len(columns), 6)
                    if merit > best and (rank == 0 or gain.max() > clear):
                        best, choice = merit, (columns, int(at[gain.round(6).argmax()]))
            if choice is None:
                yield from self.clearest(with_attribute=True) if rank == 0 else ()
                return
            yield self._found(*choice)
            known = [*known, (self._places(choice[0])[0] == choice[1]).astype(np.int8)]

    def clearest(self, *, with_attribute: bool) -> Iterator[Found]:
        """The one that is most clearly worse off, allowing for its length, if any is at all."""
        price = 2 * log(max(sum(self.widths) - len(self.widths), 2)) * (not with_attribute)
        options = [
            (round(float(z.max()) ** 2 - price * len(own), 6), own, int(at[z.round(6).argmax()]))
            for own, (at, z) in self.tables.items()
            if (own[0] < self.attributes) == with_attribute and z.max() > 0
        ]
        if options:
            yield self._found(*max(options, key=lambda option: option[0])[1:])

    def _beyond(self, factors: Sequence[np.ndarray]) -> tuple[Floats, Floats]:
        """Each cell's bad results beyond those of a logistic model of these factors, fitted a
        factor at a time; and their variance."""
        bad, n = self.cells.bad, self.cells.n
        odds = np.full(len(n), logit(np.clip(bad.sum() / n.sum(), 1e-9, 1 - 1e-9)))
        for code in [*factors] * 8:
            rate = expit(odds)
            gain, weight = (
                np.bincount(code, bad - n * rate),
                np.bincount(code, n * rate * (1 - rate)),
            )
            odds += np.clip(gain / (weight + 1e-9), -2, 2)[code]
        rate = expit(odds)
        return bad - n * rate, (n + self.rho * self.cells.others) * rate * (1 - rate)

    def _found(self, columns: tuple[int, ...], at: int) -> Found:
        own, peers = (Counts(*(x[at] for x in part)) for part in self._counts(columns)[:2])
        rest, levels = self.everyone.less(own), np.unravel_index(at, self._places(columns)[1])
        bad, n = np.array([self.effective(part) for part in (own, rest, peers)]).T
        p = float(p_behind(n - bad, n)[0, 1:].max()) * self.examined
        conditions = tuple((j, int(level) - 1) for j, level in zip(columns, levels, strict=True))
        p = max(p, self._p_finely(conditions, float(own.n / n[0])) * self.examined)
        return Found(conditions, own, rest, peers, min(p, 1))

    def _p_finely(self, conditions: Conditions, effect: float) -> float:
        """Against its peers in the same job, and within tenths of each number's quarter: groups
        can differ in both."""
        if conditions[0][0] >= self.attributes:
            return 0
        cut = [j for j, _ in conditions if j in self.numbers]
        meets = {j: self.columns[j].values == level for j, level in conditions}
        alike = (self.columns[j].known if j < self.attributes else meets[j] for j in meets)
        among, inside = np.all([*alike], axis=0), np.all([*meets.values()], axis=0)
        cell = self.alike(self.sample.count * inside, self.sample.count * (among > inside))
        if not (cut or cell.any()):
            return 0
        among &= cell >= 0
        stratum, sample, inside = cell[among].astype(np.int64), self.sample[among], inside[among]
        for values in (self.numbers[j][among] for j in cut):
            edges = sample.quantiles(values, [i / 10 for i in range(1, 10)])
            stratum = stratum * 10 + np.searchsorted(edges, values)
        good = sample.count * (1 - self.bad[among])
        sums = (
            np.bincount(stratum, x * side)
            for side in (inside, ~inside)
            for x in (good, sample.count)
        )
        x1, n1, x2, n2 = (own.astype(float) for own in sums)
        return float(p_behind_within(x1, n1, x2, n2, effect))
