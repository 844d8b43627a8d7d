"""The ways to divide the records, and the ways to compare two groups among their parts."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Dimension:
    """A way to divide the records into parts."""

    key: str
    """Its column in `Tally.facts`, and its key in a figure's `within`."""
    noun: str
    plural: str
    """As it stands in the names of metrics."""
    combinable: bool = True
    """Whether people in one part are alike, so that the part can be held equal."""
    label: str = "{name} ({noun})"
    """One part, told from another dimension's that has the same name."""

    def named(self, part: str) -> str:
        return self.label.format(name=part, noun=self.noun)


JOB = Dimension("stratum", "job", "strata", label="{name}")
EMPLOYER = Dimension("employer", "employer", "employers")
PERIOD = Dimension("period", "period", "periods", combinable=False, label="{name}")
DIMENSIONS = [JOB, EMPLOYER, PERIOD]
BOTTOM_LINE = "Bottom line"
"""In `within`, the stage that stands for the whole process."""
WITHOUT = "without"
"""The key in `within` of the part that is left out."""


@dataclass(frozen=True)
class View:
    """With no arguments, everyone is compared at once."""

    each: Dimension | None = None
    """A figure for each of its parts."""
    hold: tuple[Dimension, ...] = ()
    """Compare only people who are alike in these, and combine the comparisons."""
    without: Dimension | None = None
    """A figure with each of its parts left out."""
    controls: tuple[str, ...] = ()
    """The columns that a model holds equal."""

    def within(self, part: str) -> dict[str, str]:
        """How a figure's `within` names the part that it is of, or is without."""
        if self.each:
            return {self.each.key: part}
        return {WITHOUT: part} if self.without else {}


def dimension_in(within: Mapping[str, object] | None) -> Dimension | None:
    """That of the part which a figure is about, unless it is about the whole data."""
    return next((dimension for dimension in DIMENSIONS if dimension.key in (within or ())), None)


def place(within: Mapping[str, object] | None) -> str:
    """The name of that part. It is empty for the whole data."""
    dimension = dimension_in(within)
    return str(within[dimension.key]) if within and dimension else ""


def place_label(within: Mapping[str, object] | None) -> str:
    """The same as a reader sees it."""
    dimension = dimension_in(within)
    return dimension.named(place(within)) if dimension else ""
