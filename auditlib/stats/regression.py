"""Least squares and logistic regression, for rows that stand for several people or repeat one.

statsmodels gives the same figures, and the tests check that. But its robust errors do not take
counts, and it holds several copies of the whole design, which a million rows have no room for.
"""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from auditlib.stats.intervals import Floats, Mask
from auditlib.stats.repeats import Sample
from auditlib.threads import two_at_a_time

_CELLS = 200_000
"""Of the design, held at a time."""
_ROWS = 50_000
_MOST_STEPS = 40


class Term(NamedTuple):
    """A number; an indicator for each of `width` codes, where -1 has none; or their product."""

    values: Floats | None = None
    codes: np.ndarray | None = None
    width: int = 1
    knot: float | None = None
    """Only the part of each number that is over this."""

    def at(self, rows: slice = slice(None)) -> Floats | float:
        if self.values is None:
            return 1.0
        own = self.values[rows]
        return own if self.knot is None else np.maximum(own - self.knot, 0)

    def among(self, rows: np.ndarray) -> "Term":
        values, codes = (None if own is None else own[rows] for own in (self.values, self.codes))
        return self._replace(values=values, codes=codes)


CONSTANT = Term()


def bends(terms: Sequence[Term], sample: Sample, parts: int = 4) -> Iterator[Term]:
    """Terms that let each number's slope change between so many equal parts of the people."""
    for values in (term.values for term in terms if term.values is not None):
        knots = {*sample.quantiles(values, [i / parts for i in range(1, parts)]).tolist()}
        yield from (Term(values, knot=at) for at in sorted(knots - {values.min(), values.max()}))


class Design:
    """The matrix X, which is never held whole.

    If each row has a `cell`, each cell has a constant of its own. Those are absorbed, by taking
    every column about its cell's mean (Frisch and Waugh, 1933), so thousands cost no more than two.
    """

    def __init__(
        self, terms: Sequence[Term], sample: Sample, cell: np.ndarray | None = None
    ) -> None:
        self.terms, self.sample, self.rows = terms, sample, len(sample.count)
        self.cell = None if cell is None else pd.factorize(cell)[0]
        self.cells = 1 if self.cell is None else int(self.cell.max(initial=0)) + 1
        ends = [0, *accumulate(term.width for term in terms)]
        self.spans, self.width = [slice(*own) for own in pairwise(ends)], ends[-1]
        self._means = None if cell is None else self._cell_means(sample.count)

    def centred(self, weights: Floats | None) -> "Design":
        """The same, about its cells' means with these weights; or with None, as it was given."""
        other = copy(self)
        other._means = None if self.cell is None or weights is None else self._cell_means(weights)
        return other

    def _cell_means(self, weights: Floats) -> Floats:
        """A row for each column of X."""
        sums, cell = np.empty((self.width, self.cells)), np.asarray(self.cell)
        for term, span in zip(self.terms, self.spans, strict=True):
            if term.codes is None:
                sums[span] = self.in_cells(weights * term.at())
                continue
            code = term.codes.astype(int) + 1
            found = np.bincount(
                code * self.cells + cell, weights * term.at(), (term.width + 1) * self.cells
            )
            sums[span] = found.reshape(-1, self.cells)[1:]
        return sums / np.maximum(self.in_cells(weights), 1e-300)

    def in_cells(self, values: Floats) -> Floats:
        """Their sum in each cell."""
        return np.bincount(np.asarray(self.cell), values, self.cells).astype(float)

    def absorbed(self, beta: Floats) -> Floats | float:
        """The part of Xb that is each cell's mean."""
        return 0.0 if self._means is None else beta @ self._means

    def absorbed_sums(self, values: Floats) -> Floats | float:
        return 0.0 if self._means is None else self._means @ self.in_cells(values)

    def in_parts(self, work: Callable[[slice], Floats], step: int = _ROWS) -> Iterator[Floats]:
        """Some rows at a time, which then stay in the processor's cache."""
        starts = range(0, self.rows or 1, step)
        parts = [slice(at, min(at + step, self.rows)) for at in starts]
        return two_at_a_time(work, parts) if self.rows > 4 * _ROWS else map(work, parts)

    def in_blocks(self, work: Callable[[slice, Floats], Floats]) -> Iterator[Floats]:
        """`work` is given some rows, and their part of X transposed."""

        def part(rows: slice) -> Floats:
            block = np.empty((self.width, rows.stop - rows.start))
            for term, span in zip(self.terms, self.spans, strict=True):
                if term.codes is None:
                    block[span] = term.at(rows)
                else:
                    block[span] = term.codes[rows] == np.arange(term.width, dtype=np.int16)[:, None]
                    if term.values is not None:
                        block[span] *= term.at(rows)
            if self._means is not None and self.cell is not None:
                block -= self._means.take(self.cell[rows], axis=1)
            return work(rows, block)

        return self.in_parts(part, max(_CELLS // self.width, 2_000))

    def gram(self, weights: Floats) -> Floats:
        """X'WX."""

        def part(rows: slice, block: Floats) -> Floats:
            block *= np.sqrt(weights[rows])
            return block @ block.T

        gram: Floats = reduce(np.add, self.in_blocks(part))
        if self._means is not None:  # or else rounding would pass for variation within cells
            varies = np.diag(gram) > 1e-24 * weights.sum()
            gram *= np.outer(varies, varies)
        return gram

    def times(self, beta: Floats) -> Floats:
        """Xb."""

        def part(rows: slice) -> Floats:
            total = np.zeros(rows.stop - rows.start)
            for term, span in zip(self.terms, self.spans, strict=True):
                if term.codes is None:
                    total += beta[span][0] * term.at(rows)
                else:
                    total += np.append(beta[span], 0).take(term.codes[rows]) * term.at(rows)
            return total

        whole = np.concatenate([*self.in_parts(part)])
        return whole if self._means is None else whole - (beta @ self._means)[self.cell]

    def sums(self, values: Floats) -> Floats:
        """X'v."""

        def part(rows: slice) -> Floats:
            total = np.zeros(self.width)
            for term, span in zip(self.terms, self.spans, strict=True):
                own = values[rows] * term.at(rows)
                if term.codes is None:
                    total[span] = own.sum()
                else:
                    total[span] = np.bincount(term.codes[rows] + 1, own, term.width + 1)[1:]
            return total

        return reduce(np.add, self.in_parts(part)) - self.absorbed_sums(values)


def inverse(gram: Floats) -> tuple[Floats, Mask]:
    """A generalised inverse; and which columns are a combination of which, themselves included."""
    scale = np.sqrt(np.diag(gram))
    scale = np.outer(*[np.where(scale > 0, scale, 1)] * 2)
    values, vectors = np.linalg.eigh(gram / scale)
    kept, lost = vectors[:, values > 1e-10], vectors[:, values <= 1e-10]
    return (kept / values[values > 1e-10]) @ kept.T / scale, np.abs(lost @ lost.T) > 1e-6


class Errors(NamedTuple):
    """A figure's standard errors: one for its interval, and one for its test."""

    reported: float
    tested: float
    people: float = np.inf
    """How many it rests on: (sum of their shares of its variance)^2 / sum of their squares. Where
    one woman shares a job with men, that is 1, however many work in other jobs."""


@dataclass(frozen=True)
class Fit:
    design: Design
    beta: Floats
    bread: Floats
    tangled: Mask
    """Pairs of columns whose coefficients cannot be told apart."""
    residual: Floats
    scale: float | None = None
    """The residual variance of least squares."""
    weights: Floats | float = 1.0
    """Each row's p (1 - p), in a logistic model."""
    level: Floats | float = 0.0
    """There, the constant of each row's cell."""

    def errors(self, contrast: Floats) -> Errors:
        """Of contrast'b.

        The error to report is the sandwich, clustered by person, except in a logistic model where
        nobody repeats. The one to test with is the larger of that and the model's own, since a
        small group's own spread tends to be lowest just when its mean is extreme.
        """
        lean, sample = self.bread @ contrast, self.design.sample
        plain = float(contrast @ lean) * (1 if self.scale is None else self.scale)
        pull = self.design.times(lean)
        shares = pull**2 * self.weights
        people = float(sample.count @ shares) ** 2 / max(float(sample.count @ shares**2), 1e-300)
        modelled = self.scale is None and sample.person is None
        robust = plain if modelled else sample.variance(pull * self.residual)
        # A logistic model with a constant for each cell of m people overstates z^2 by m / (m - 1).
        cells = 0 if self.scale is not None else self.design.cells - 1
        tested = max(robust, plain) * sample.size / max(sample.size - cells, 1)
        return Errors(robust**0.5, tested**0.5, people)

    def column(self, j: int) -> Floats:
        return np.eye(1, self.design.width, j)[0]


def least_squares(design: Design, y: Floats, gram: Floats | None = None) -> Fit:
    """Each residual is divided by one less its leverage: HC3 (MacKinnon and White, 1985)."""
    count = design.sample.count
    bread, tangled = inverse(design.gram(count) if gram is None else gram)
    beta = bread @ design.sums(count * y)
    residual, room = y - design.times(beta), np.ones(len(y))
    if design.cell is not None:
        size = np.maximum(design.in_cells(count), 1)
        residual -= (design.in_cells(count * y) / size)[design.cell]
        room -= 1 / size[design.cell]
    scale = (count * residual**2).sum() / max(count.sum() - design.width - design.cells + 1, 1)
    leverage = design.in_blocks(lambda _, block: np.einsum("ij,ij->j", bread @ block, block))
    room -= np.concatenate([*leverage])
    residual *= np.divide(1, room, out=np.zeros(len(room)), where=room > 1e-8)
    return Fit(design, beta, bread, tangled, residual, float(scale))


def slopes_differ(fit: Fit, x: Floats, first: Mask, second: Mask) -> float:
    """The z of the difference between two sets of rows in the slope on x that the model has left in
    its residuals. Its variance is the larger of the sandwich and the model's own."""
    sample, pull, plain = fit.design.sample, np.zeros(len(x)), 0.0
    weights = sample.count * fit.weights
    for rows, sign in ((np.flatnonzero(first), 1), (np.flatnonzero(second), -1)):
        weight, own = weights[rows], x[rows]
        away = own - np.average(own, weights=weight + 1e-300)
        if not np.ptp(away) or (spread := float(weight @ away**2)) < 1e-12:
            return 0
        pull[rows], plain = sign * away / spread, plain + (fit.scale or 1) / spread
    moved = pull * fit.residual
    return float(sample.count @ moved / max(sample.variance(moved), plain) ** 0.5)


def logistic(
    design: Design, y: Floats, start: Floats | None = None, to: float = 1e-9
) -> Fit | None:
    """By Newton's method, until a step would gain under `to`. None if it does not settle.

    Where a category has only one outcome, its coefficient grows without limit and the others tend
    to the fit without it. Such a category starts far out, which saves many steps.
    """
    count, plain = design.sample.count, design.centred(None)
    beta = _start(plain, y) if start is None else start.copy()
    level: Floats | float = 0.0
    if design.cell is not None:
        yes, no = design.in_cells(count * y), design.in_cells(count * (1 - y))
        level = (30.0 * np.sign(yes) - 30.0 * np.sign(no))[design.cell]
    best, step, shift = -np.inf, np.zeros(design.width), 0 * level
    for _ in range(_MOST_STEPS):
        odds = plain.times(beta) + level
        # log(1 + exp(odds)), which cannot overflow and is quicker than `logaddexp`.
        softplus = np.maximum(odds, 0) + np.log1p(np.exp(-np.abs(odds)))
        likelihood = count @ (y * odds - softplus)
        if likelihood < best - 1e-7 * abs(best):  # it went too far
            step, shift = step / 2, shift / 2
            beta, level = beta - step, level - shift
            continue
        chance, best = expit(odds), likelihood
        weights, pull = chance * (1 - chance), count * (y - chance)
        centred = design.centred(count * weights)
        bread, tangled = inverse(centred.gram(count * weights))
        slope = centred.sums(pull)
        step = bread @ slope
        gain = step @ slope
        if design.cell is not None:
            alone = design.in_cells(pull) / np.maximum(design.in_cells(count * weights), 1e-9)
            shift, gain = (
                (alone - centred.absorbed(step))[design.cell],
                gain + alone @ design.in_cells(pull),
            )
        beta, level = beta + step, level + shift
        if gain < to:
            return Fit(centred, beta, bread, tangled, y - chance, None, weights, level)
    return None


def _start(design: Design, y: Floats) -> Floats:
    count, beta = design.sample.count, np.zeros(design.width)
    yes, no = design.sums(count * y), design.sums(count * (1 - y))
    beta[0] = np.log((yes[0] + 0.5) / (no[0] + 0.5))
    for term, span in zip(design.terms, design.spans, strict=True):
        if term.codes is not None and term.values is None:
            beta[span] = 30.0 * np.sign(yes[span]) - 30.0 * np.sign(no[span])
    return beta


def average_difference(fit: Fit, term: int, code: int) -> tuple[float, Floats]:
    """The mean over everyone of their probability with this code of a term, less that with none.
    Also its gradient, which gives its standard error by the delta method."""
    design, beta, span = fit.design.centred(None), fit.beta.copy(), fit.design.spans[term]
    beta[span], share = 0, design.sample.count / design.sample.count.sum()
    odds = design.times(beta) + fit.level
    without, given = expit(odds), expit(odds + fit.beta[span][code])
    moved = share * (given * (1 - given) - without * (1 - without))
    gradient = design.sums(moved)
    gradient[span] = 0
    gradient[span.start + code] = share @ (given * (1 - given))
    return float(share @ (given - without)), gradient - fit.design.absorbed_sums(moved)


def decomposition(design: Design, y: Floats, gram: Floats) -> tuple[Floats, Floats, Mask]:
    """Gelbach's (2016), where the design is a constant, the groups and then the controls.

    Gives each group's adjusted gap; and for each group and column, the group's mean of that column
    less the reference's, times its coefficient. Those add up to the raw gap less the adjusted.
    Last come the columns that cannot be told apart.
    """
    k = design.spans[1].stop
    bread, tangled = inverse(gram)
    beta = bread @ design.sums(design.sample.count * y)
    differences = (inverse(gram[:k, :k])[0] @ gram[:k])[1:]
    return beta[1:k], differences * beta, tangled
