"""What a measure puts before the judge, and what comes back."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Literal

from auditlib.results.figures import Estimate, Group, Within, figure_key
from auditlib.results.gaps import Footnote, StatedGap, stated
from auditlib.stats.parts import Breakdown

Certainty = Literal["established", "possible", "unsettled", "context"]
HEADINGS: dict[Certainty, str] = {
    "established": "More than chance",
    "possible": "Under the threshold, but not shown to be more than chance",
    "unsettled": "What the data is too small to tell",
    "context": "Read with care",
}


class Family(StrEnum):
    """The kinds of test among which a report's 5% chance of a false finding is shared."""

    TABLES = "tables"
    SHORTLISTS = "shortlists"
    SMALL_GROUPS = "small_groups"
    ERRORS = "errors"
    COMBINED = "combined"
    STRATA = "strata"
    PERIODS = "periods"
    EDITS = "edits"
    ADJUSTED = "adjusted"
    AMOUNTS = "amounts"
    VALIDITY = "validity"
    SUBGROUPS = "subgroups"
    FURTHER = "further"


class Verdict(StrEnum):
    """To "More than chance?"."""

    YES = "Yes"
    ALONE = "Taken alone"
    """Its own interval leaves out equality, but not once the other tests are allowed for."""
    NO = "Not shown"
    UNTESTED = "Not tested"
    UNJUDGED = "Not judged"


@dataclass(frozen=True, eq=False)
class Claim:
    """That a figure shows a real gap or effect. Only the judge says whether it does."""

    figure: Estimate
    p: float
    """The p-value, which must allow for any reference that was chosen from the data."""
    family: Family = Family.FURTHER
    state: Callable[[], StatedGap] | None = None
    """Gives its gap. Of thousands of claims, few are ever stated."""
    table: Hashable = None
    """Claims that name one table count as one test, so `p` must allow for all of them."""
    alone: bool | None = None
    """Whether its own interval leaves out equality. By default, whether `p` is under 0.05."""
    borne_out: bool = True
    """False if it must never be established, since its interval leaves room for no gap."""
    about_groups: bool = True
    """False for an effect that harms no group, which is reported as context."""
    beside: Estimate | None = None
    """The ratio in the group's row of its table, if another was tested for it."""
    notes: tuple[Footnote, ...] = ()
    breakdown: Callable[[Group, Group], Breakdown | None] | None = None
    """For a part or an intersection: a wider claim's two groups, here and in the rest."""

    @cached_property
    def gap(self) -> StatedGap:
        return self.state() if self.state else stated(self.figure)

    @property
    def shown(self) -> Estimate:
        return self.beside or self.figure


@dataclass(frozen=True)
class Finding:
    """A sentence, how far the data supports it, and any figure that it is about.

    established: more than chance. possible: flagged, but could be chance. unsettled: the data is
    too small to tell. context: something that changes how the other findings should be read.
    """

    certainty: Certainty
    text: str
    metric: str | None = None
    group: Group | None = None
    within: Within | None = None
    p_value: float | None = None
    """Adjusted for every test in the report."""
    notes: dict[str, list[str]] | None = None
    """The code of each caveat that the text carries, with its details."""


class Prominent(Finding):
    """A remark that belongs in the summary."""


def key_of(finding: Finding) -> tuple[object, ...]:
    """The key of the figure that it is about. If there is none, no figure has this key."""
    return figure_key(finding.metric or "", finding.group or {}, finding.within or {})


@dataclass(frozen=True)
class Verdicts:
    """The judge's answer, as the sections read it. With no arguments, nothing is judged yet."""

    judged: bool = False
    answers: Mapping[object, Verdict] = field(default_factory=dict)
    """By the key of each figure that was tested, or that another was tested for."""
    in_family: Mapping[object, float] = field(default_factory=dict)
    """By a figure's key, its p-value after Holm's adjustment within its family."""
    strictest: Mapping[Family, float] = field(default_factory=dict)
    """The p-value under which a claim of each family is established, whatever the others are."""

    def on(self, figure: Estimate) -> Verdict:
        return self.answers.get(figure.key, Verdict.UNTESTED if self.judged else Verdict.UNJUDGED)

    def established(self, figure: Estimate) -> bool:
        return self.on(figure) is Verdict.YES
