"""A group against a reference: the one kind of row that every view of every outcome gives."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

from auditlib.results.figures import Estimate, Group
from auditlib.results.views import View

LEAST_INFORMATION = 5
"""Two groups that share less hardly meet. Ten of each in one part have this much."""


class Caveat(Enum):
    """Everything that a gap can need said of it."""

    POOLED = "With nothing held equal, it is {}."
    NOT_HELD = "That does not hold {} equal."
    PARTLY = "That leaves out the {} whose {} is not given."
    UNNAMED = "Their {} is not given, so they may not share one."
    UNEVEN = "That is an average: it varies with {}."
    WITHOUT = "Without {}, the pooled figure is {}."
    WEIGHED = "The test gives less weight to those who apply often, which makes the ratio {}."
    UNSEEN = "It leaves out most of one group or more in {}, for lack of a control."
    NOISY_CONTROL = "A control that is only a rough measure can leave a gap where there is none."
    SELECTED = "A gap in who is selected can make an opposite gap among those who are."
    HARMLESS = "The harmless phrase moved texts too, and this phrase alone did not clearly do so."

    def __call__(self, *details: str) -> "Footnote":
        return Footnote(self, details)


@dataclass(frozen=True)
class Footnote:
    caveat: Caveat
    details: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.caveat.value.format(*self.details)


def coded(notes: Iterable[Footnote]) -> dict[str, list[str]]:
    """As results.json has them: each caveat's code, and what fills its blanks."""
    found: dict[str, list[str]] = {}
    for note in notes:
        found.setdefault(note.caveat.name.lower(), []).extend(note.details)
    return found


@dataclass(frozen=True)
class Gap:
    tool: str
    outcome: str
    """Its title."""
    view: View
    part: str
    """The one that it is of, or is without. It is empty for the whole data."""
    estimate: Estimate
    information: float = 0
    """How much the two groups meet: the sum of n1 n2 / (n1 + n2) over what is held equal."""

    @property
    def group(self) -> Group:
        return self.estimate.group

    @property
    def reference(self) -> Group | None:
        return self.estimate.reference

    @property
    def pair(self) -> object:
        """What it has in common with the same two groups' gaps in other views of its part."""
        part = self.view.each and (self.view.each, self.part)
        groups = (frozenset(group.items()) for group in (self.group, self.reference or {}))
        return self.tool, self.outcome, part, *groups


def closer(gap: Gap, among: Iterable[Gap]) -> Gap | None:
    """The same pair's gap with the most held equal, if this one lies outside its interval."""
    same = (other for other in among if other.view.hold and other.pair == gap.pair)
    usable = (other for other in same if other.information >= LEAST_INFORMATION)
    closest = min(usable, key=lambda other: other.information, default=None)
    return closest if closest and lies_outside(gap.estimate, closest.estimate) else None


def lies_outside(figure: Estimate, other: Estimate) -> bool:
    """Of the other's interval, or of its value if it has none."""
    if figure.value is None or other.value is None:
        return False
    if other.low is None or other.high is None:
        return figure.value != other.value
    return not other.low <= figure.value <= other.high
