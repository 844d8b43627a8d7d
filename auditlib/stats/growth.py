"""Is one group behind another? Is it further behind than in an earlier audit?"""

from collections.abc import Iterable, Sequence
from math import sqrt
from typing import NamedTuple

from scipy.special import ndtr, ndtri

from auditlib.stats.intervals import Z

POWER = 0.8
_LEAST = 1e-18


class Size(NamedTuple):
    """A gap, which is lower the further the first group is behind."""

    value: float
    variance: float
    """A ratio's is given as at a ratio of 1. At any other, it is that many times as large."""
    is_ratio: bool = False
    step: float = 0
    """How far one more outcome would move it. Half of this is the correction for continuity."""

    @classmethod
    def of_interval(cls, value: float, low: float, high: float) -> "Size":
        return cls(value, max(((high - low) / (2 * Z)) ** 2, _LEAST))

    @classmethod
    def of_counts(cls, cells: Iterable[Sequence[float]]) -> "Size":
        """Mantel and Haenszel's ratio, with Greenland and Robins's (1985) variance. Unlike that of
        its logarithm, this holds when nobody in the first group is selected."""
        above = below = spread = second = everyone = 0.0
        for x1, n1, x2, n2 in cells:
            n = n1 + n2
            above += x1 * n2 / n
            below += x2 * n1 / n
            spread += (n1 * n2 * (x1 + x2) - x1 * x2 * n) / n**2
            second, everyone = second + n2, everyone + n
        below = max(below, 0.25)
        step = second / everyone / below
        # Where everyone has the same result there is no spread, and yet one outcome could differ.
        return cls(above / below, max(spread / below**2, step**2), True, step)

    def reversed(self) -> "Size":
        """From the other group's side. A ratio must not be 0."""
        if self.is_ratio:
            return Size(1 / self.value, self.variance / self.value**2, True)
        return Size(-self.value, self.variance)

    @property
    def is_behind(self) -> bool:
        return self.value < self.is_ratio

    @property
    def p_behind(self) -> float:
        return float(ndtr((self.value - self.is_ratio + self.step / 2) / sqrt(self.variance)))


def error_of_change(old: Size, new: Size, correlation: float = 0) -> float:
    """If there was truly no change. Two ratios then share their weighted mean."""
    a, b = old.variance, new.variance
    common = (old.value / a + new.value / b) / (1 / a + 1 / b) if new.is_ratio else 1
    return sqrt(max(common * (a + b - 2 * correlation * sqrt(a * b)), _LEAST))


def p_grown(old: Size, new: Size, correlation: float = 0) -> float:
    """One-sided, for the first group's being further behind in the new audit."""
    change = new.value - old.value + max(old.step, new.step) / 2
    return float(ndtr(change / error_of_change(old, new, correlation)))


def fall_that_is_seen(old: Size, new: Size, level: float, correlation: float = 0) -> float:
    """About the smallest that a test at this level finds four times in five."""
    return float(ndtri(POWER) - ndtri(level)) * error_of_change(old, new, correlation)
