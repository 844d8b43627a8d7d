"""The area under the ROC curve."""

import numpy as np

from auditlib.stats.intervals import Floats, Mask
from auditlib.stats.repeats import Sample


def auc(score: Floats, good: Mask, sample: Sample) -> tuple[float, float]:
    """How often a good case outscores a bad one, a tie counting as half; and the standard error of
    DeLong, DeLong and Clarke-Pearson (1988). Each kind needs two or more cases.

    Good cases that score 2 and 3, and bad ones that score 1 and 2, give 3.5 / 4.
    """
    area, influence = auc_influence(score, good, sample)
    return area, sample.variance(influence) ** 0.5


def auc_influence(score: Floats, good: Mask, sample: Sample) -> tuple[float, Floats]:
    """The area, and how far each case moves it. Two scores' are subtracted for a paired test."""
    values, rank = np.unique(score, return_inverse=True)
    goods, bads = (np.bincount(rank, sample.count * own, len(values)) for own in (good, ~good))
    m, n = goods.sum(), bads.sum()
    beats, beaten_by = (np.cumsum(bads) - bads / 2) / n, 1 - (np.cumsum(goods) - goods / 2) / m
    area = float(goods @ beats / m)
    of_good, of_bad = (
        (beats - area) / (m * (m - 1)) ** 0.5,
        (beaten_by - area) / (n * (n - 1)) ** 0.5,
    )
    return area, np.where(good, of_good[rank], of_bad[rank])
