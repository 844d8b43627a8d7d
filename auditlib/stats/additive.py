"""A least-squares sum of one part for each column, for columns with thousands of categories.

Numbers share one exact solution. Each category's effect is its mean residual, drawn towards zero
by as much as its few people call for (empirical Bayes), so that a ZIP code cannot overfit. The
blocks take turns until the fit settles (backfitting).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from auditlib.stats.intervals import Floats

MOST_TURNS = 40


class Predictor(NamedTuple):
    """Numbers, with NaN for none; or codes from 0 to under `levels`."""

    values: np.ndarray
    levels: int = 0

    def at(self, rows: np.ndarray) -> "Predictor":
        return Predictor(self.values[rows], self.levels)


def shrunk_means(codes: Predictor, y: Floats, count: Floats) -> tuple[Floats, float]:
    """Each category's mean of `y`, about the overall mean, times n / (n + k); and the degrees of
    freedom that this uses. k is the variance within categories over that between them."""
    y = y - count @ y / count.sum()
    n, total = (np.bincount(codes.values, own, codes.levels) for own in (count, count * y))
    people, levels, between = n.sum(), np.count_nonzero(n), (total**2 / np.maximum(n, 1)).sum()
    within = max(count @ y**2 - between, 0) / max(people - levels, 1)
    signal = (between - (levels - 1) * within) / max(people - n @ n / people, 1)
    if signal <= 0 or people <= levels:
        return np.zeros(codes.levels), 0
    weight = n / np.maximum(n + within / signal, 1)
    return total / np.maximum(n, 1) * weight, float(weight.sum())


def _terms(values: Floats) -> list[Floats]:
    """A number, and whether it is missing."""
    return [np.nan_to_num(values), np.isnan(values) * 1.0]


class Additive:
    """`explained` is R squared, adjusted for the degrees of freedom."""

    def __init__(
        self, columns: Sequence[Predictor], y: Floats, count: Floats, turns: int = MOST_TURNS
    ) -> None:
        self.effects = [np.zeros(column.levels or 2) for column in columns]
        numbers = [
            (j, k, term)
            for j, column in enumerate(columns)
            for k, term in enumerate(() if column.levels else _terms(column.values))
            if np.ptp(term)
        ]
        x = np.array([term for *_, term in numbers]).reshape(len(numbers), len(y))
        x -= (x @ count)[:, None] / count.sum()
        x /= (scale := np.abs(x).max(axis=1))[:, None]
        solve, slopes = np.linalg.pinv((x * count) @ x.T, 1e-10), np.zeros(len(x))
        left = y - count @ y / count.sum()
        total = before = count @ left**2
        for _ in range(turns):
            step, used = solve @ (x @ (count * left)), float(len(x))
            slopes, left = slopes + step, left - step @ x
            for j, column in (own for own in enumerate(columns) if own[1].levels):
                left += self.effects[j][column.values]
                self.effects[j], freedom = shrunk_means(column, left, count)
                left, used = left - self.effects[j][column.values], used + freedom
            left -= count @ left / count.sum()
            if abs(before - (before := count @ left**2)) <= 1e-8 * total:
                break
        for (j, k, _term), slope in zip(numbers, slopes / scale, strict=True):
            self.effects[j][k] = slope
        room = max(count.sum() - used - 1, 1) / max(count.sum() - 1, 1)
        self.explained = float(max(1 - before / total / room, 0)) if total else 0.0

    def part(self, j: int, column: Predictor) -> Floats:
        """Of the j-th column, for any rows."""
        if column.levels:
            return self.effects[j][column.values]
        return self.effects[j] @ np.array(_terms(column.values))
