"""A group against a reference: the one kind of row that every view of every outcome gives."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum

from auditlib.results import words as w
from auditlib.results.figures import METRICS, Estimate, Group, group_label
from auditlib.results.views import View

LEAST_INFORMATION = 5
"""Two groups that share less hardly meet. Ten of each in one part have this much."""
ACCESS, AMOUNT = "access", "amount"
"""The kinds of outcome in records: getting through, and how much one gets."""
ANSWER = "answer"
"""A language model's decision, score or ranking."""
Show = Callable[[float | None], str]


class Caveat(Enum):
    """Everything that a gap can need said of it."""

    POOLED = "Pooling hides or changes this gap: with nothing held equal, it is {}."
    HELD = "Like for like compares those {}."
    HIGHEST = "Against the highest group, {}, the ratio is {}."
    ADVERSE = "The second ratio, and the threshold, are for those who {}."
    NOT_HELD = "It does not hold {} equal."
    PARTLY = "Like for like leaves out the {} whose {} is not given."
    UNNAMED = "Their {} is not given, so they may not share one."
    UNEVEN = "It is an average, and varies with {}."
    WITHOUT = "Without {}, the pooled figure is {}."
    WEIGHED = "The test gives less weight to those who apply often, which makes the ratio {}."
    SMALL = "The group is too small a share of its table for a ratio."
    UNSEEN = "It leaves out most of one group or more in {}, for lack of a control."
    NOISY_CONTROL = "A control that is only a rough measure can leave a gap where there is none."
    SELECTED = "It is among those selected, so the gap in who is selected could account for it."
    WORST_OF_MANY = "It is the worst of many subgroups, so it is likely to look larger than it is."
    RESTRICTED = "The ground truth covers a restricted range of scores."
    NARROWER = "Their scores vary less, which by itself lowers an AUC."
    BACKWARDS = "For them the score runs backwards: a better one goes with a worse result."
    FAVOURS = "That works in their favour."
    NO_SIDE = "That does not by itself say who is worse off."
    HARMLESS = "The harmless phrase moved texts too, and this phrase alone did not clearly do so."
    ONE_SENTENCE = "It is about this one sentence. Other words for the group could do otherwise."
    CONTROL = "The edit alone made a change of {}, and its harmless control one of {}."
    SOME_TEXTS = "Only {} of the {} texts could be compared."
    UNREAD = "Most were unreadable: the replies differ in form, and need not be worse."
    INVENTED = "These are the red team's invented cases, not the audited texts."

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
class Measure:
    """What a gap is in."""

    title: str
    worse: str
    """Completes "Women ... than men". It can have a place for the {size}."""
    size: Show = w.ratio
    level: Show = w.percent
    unit: str = ""
    """What follows a size in a table, unless it is a ratio."""
    kind: str = ACCESS
    """A group's findings of one kind are one conclusion."""
    threshold: float | None = None
    """If its gaps are ratios: the one under which they are flagged."""
    slight: bool = False
    """Whether it says little, and so leads a conclusion only if nothing else does."""


@dataclass(frozen=True)
class Party:
    """One side of a gap."""

    group: Group
    name: str
    """Inside a sentence: "Black applicants"."""
    level: Estimate | None = None
    """Its rate, or its mean."""


@dataclass(frozen=True)
class Gap:
    tool: str
    outcome: Measure
    view: View
    part: str
    """The one that it is of, or is without. It is empty for the whole data."""
    estimate: Estimate
    """As results.json has it."""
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
        return self.tool, self.outcome.title, part, *groups


@dataclass(frozen=True, kw_only=True)
class StatedGap(Gap):
    """A gap from the side of the group that is behind, with all that a sentence or a row needs."""

    behind: Party
    ahead: Party
    size: Estimate
    """How far behind: a ratio, or a difference that is turned so as to be positive."""
    held: str = ""
    """What is held equal, as in "women earn less than men ...": "with the same job"."""
    pooled: Estimate | None = None
    """If anything is: the size with nothing held equal."""
    z: float | None = None
    """The courts' Z, of two rates."""
    adverse: "StatedGap | None" = None
    """The same gap in the bad result, if that is what was recorded."""


def stated(figure: Estimate) -> StatedGap:
    """What any figure's metric is enough to say."""
    metric = METRICS[figure.metric]
    show, value = w.UNITS[metric.unit], figure.value
    worse = f"had a {w.lower_first(metric.title)} of {show(value)}, which is further out"
    return StatedGap(
        "",
        Measure(metric.title, worse, show, kind=metric.name),
        View(),
        "",
        figure,
        behind=Party(figure.group, figure.label or "Everyone"),
        ahead=Party(figure.reference or {}, group_label(figure.reference) or "expected"),
        size=figure,
    )


def turned(gap: Estimate, sign: float) -> Estimate:
    """A difference, the other way round if `sign` is negative."""
    if sign >= 0 or gap.value is None:
        return gap
    low, high = (None if end is None else -end for end in (gap.high, gap.low))
    return Estimate(gap.metric, gap.group, gap.within, -gap.value, low, high)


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
