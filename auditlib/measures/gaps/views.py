"""Any outcome, in any view: which records are compared, and which view makes the claim."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations, groupby
from typing import Protocol, TypeVar

import numpy as np
import pandas as pd

from auditlib.disclosure import shown_parts
from auditlib.results.views import DIMENSIONS, Dimension, View
from auditlib.stats.intervals import Floats
from auditlib.tally import Tally, codes, distinct, is_named, remembered

MOST_LEFT_OUT = 30
"""Only so many of a dimension's parts, the largest, are left out in turn."""
T_co = TypeVar("T_co", covariant=True)
Grouping = tuple[str, ...]


class Estimator(Protocol[T_co]):
    """A kind of outcome, such as rates or an amount."""

    def needs(self, tally: Tally) -> Tally:
        """The tally without whatever it does not read, since that is slow to divide."""

    def compare(
        self, parts: Mapping[str, Tally], by: Sequence[Grouping], views: Sequence[View]
    ) -> Iterable[T_co]:
        """The groups in each part. The views differ only in what they hold equal."""


def gaps(
    tally: Tally, outcome: Estimator[T_co], by: Sequence[Grouping], views: Sequence[View]
) -> list[T_co]:
    """The groups of each grouping against each other, in each of these views."""
    found: list[T_co] = []
    for division, same in groupby(views, lambda view: View(view.each, without=view.without)):
        found += outcome.compare(_parts(tally, outcome.needs(tally), division), by, [*same])
    return found


def _parts(whole: Tally, tally: Tally, view: View) -> dict[str, Tally]:
    if view.each:
        return tally.split(shown_parts(whole, view.each.key))
    if not view.without:
        return {"": tally}
    part = shown_parts(whole, view.without.key)
    sizes = pd.Series(tally.count).groupby(part, observed=True).sum()
    largest = sizes.nlargest(MOST_LEFT_OUT).index if len(sizes) > 1 else ()
    return {name: tally.less((part == name).to_numpy()) for name in sizes.index if name in largest}


def like_for_like_views(tally: Tally, each: Dimension | None = None) -> list[View]:
    """Nothing held equal; then each dimension that can be; and then all of them together."""
    held = [d for d in DIMENSIONS if d.combinable and d.key in tally.facts]
    sets = (hold for size in range(len(held) + 1) for hold in combinations(held, size))
    return [View(each, hold) for hold in sets]


def views_of(tally: Tally, dimension: Dimension) -> list[View]:
    """Each part alone, like for like within it; and the whole without each part. A dimension that
    only repeats an earlier one has no parts of its own."""
    alone = like_for_like_views(tally, dimension) if dimension in dividing(tally) else []
    return [*alone, View(without=dimension)]


def dividing(tally: Tally) -> list[Dimension]:
    """Its dimensions, less any that divides the records just as an earlier one does."""
    first: dict[object, Dimension] = {}
    for dimension in (d for d in DIMENSIONS if d.key in tally.facts):
        division = pd.factorize(codes(tally.facts[dimension.key]))[0].tobytes()
        first.setdefault((division, dimension.combinable), dimension)
    return [*first.values()]


def cells_of(tally: Tally, views: Iterable[View]) -> dict[View, np.ndarray]:
    """For each view that holds more equal than those before it, each row's cell: the people with
    whom it is compared. Records that name no job or employer are not alike, and have -1."""
    found: dict[bytes, tuple[View, np.ndarray]] = {}
    for view in views:
        cell = np.zeros(len(tally.count), dtype=np.int32)
        if view.hold:
            parts = [named_codes(tally, dimension) for dimension in view.hold]
            given = np.min(parts, axis=0) >= 0
            cell[~given], cell[given] = -1, distinct(part[given] for part in parts)[0]
        if cell.max(initial=0) or not view.hold:
            found.setdefault(cell.tobytes(), (view, cell))
    return dict(found.values())


@remembered
def named_codes(tally: Tally, dimension: Dimension) -> np.ndarray:
    """For each row, the code of its part, or -1 if it names none."""
    column = tally.facts[dimension.key].array
    present = np.flatnonzero(np.bincount(column.codes.astype(int) + 1)[1:])
    names = column.categories.take(present).tolist()
    unnamed = [code for code, name in zip(present, names, strict=True) if not is_named(name)]
    return np.where(np.isin(column.codes, unnamed), -1, column.codes) if unnamed else column.codes


def leading_view(information: Floats) -> np.ndarray:
    """Which view makes a pair's claim: of those that keep at least half of the pooled information,
    the one that holds the most equal. The views run along the first axis, the pooled one first.

    Where two groups seldom share a job, holding it equal would miss most real gaps.
    """
    enough = information >= information[0] / 2
    kept = np.where(enough, information, np.inf).round(9)
    return len(kept) - 1 - np.argmin(kept[::-1], axis=0)


def leading_cells(tally: Tally, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Each row's cell in the view that leads for any two sets of people, who are counted by row."""
    cells = [*cells_of(tally, like_for_like_views(tally)).values()]
    sizes = ([np.bincount(cell + 1, n)[1:] for n in (first, second)] for cell in cells)
    information = [np.sum(n1 * n2 / np.maximum(n1 + n2, 1)) for n1, n2 in sizes]
    return cells[leading_view(np.array(information))]


def dimensions_in(views: Iterable[View]) -> Iterator[Dimension]:
    """Those that any of these views holds equal."""
    held = {dimension for view in views for dimension in view.hold}
    return (dimension for dimension in DIMENSIONS if dimension in held)
