"""What a measure puts before the judge, and what comes back."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, NamedTuple

from auditlib.results import words as w
from auditlib.results.figures import (
    METRICS,
    Estimate,
    Group,
    Within,
    figure_key,
    group_label,
)
from auditlib.results.gaps import Footnote, Gap
from auditlib.results.views import place, place_label

Certainty = Literal["established", "possible", "unsettled", "context"]
HEADINGS: dict[Certainty, str] = {
    "established": "What the data establishes",
    "possible": "Flagged, but could be chance",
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


class Words(NamedTuple):
    """A figure as a sentence, and as three cells of a table. None of it gives a verdict."""

    sentence: str
    who: str
    measure: str
    amount: str
    aside: str = ""
    """A further sentence that the verdict is not about, and so follows it."""
    plain: str = ""
    """The sentence with no counts or interval, for a reader who has half a minute."""
    size: float | None = None
    """The group's favourable rate over the other's, where that is what the figure is about."""
    adverse: bool = False
    """Whether it is about who wrongly gets a bad result."""

    @property
    def headline(self) -> str:
        return self.plain or self.sentence


def plain_words(figure: Estimate) -> Words:
    """What any figure's metric is enough to say."""
    metric = METRICS[figure.metric]
    show, who = w.UNITS[metric.unit], group_label(figure.lowest) or figure.label or "Everyone"
    where = f", in {place_label(figure.within)}" if place(figure.within) else ""
    against = f" against {group_label(figure.reference)}" if figure.reference else ""
    amount = w.in_full(figure, show)
    sentence = f"{who}{where}: {w.lower_first(metric.title)}{against} is {amount}."
    return Words(sentence, who, metric.title + against, w.with_interval(figure, show))


@dataclass(frozen=True, eq=False)
class Claim:
    """That a figure shows a real gap or effect. Only the judge says whether it does."""

    figure: Estimate
    p: float
    """The p-value, which must allow for any reference that was chosen from the data."""
    family: Family = Family.FURTHER
    words: Callable[[Estimate], Words] = plain_words
    table: Hashable = None
    """Claims that name one table count as one test, so `p` must allow for all of them."""
    borne_out: bool = True
    """False if the figure's own interval leaves room for no gap. It is then never established."""
    about_groups: bool = True
    """False for an effect that harms no group, which is reported as context."""
    gap: Gap | None = None
    beside: Estimate | None = None
    """The ratio in the group's row of its table, if another was tested for it."""
    notes: tuple[Footnote, ...] = ()

    @property
    def shown(self) -> Estimate:
        return self.beside or self.figure


@dataclass(frozen=True)
class Finding:
    """A sentence for the summary, how far the data supports it, and any figure that it is about.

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


def key_of(finding: Finding) -> tuple[object, ...]:
    """The key of the figure that it is about. If there is none, no figure has this key."""
    return figure_key(finding.metric or "", finding.group or {}, finding.within or {})


@dataclass(frozen=True)
class Verdicts:
    """The judge's answer, as the sections read it. With no arguments, nothing is judged yet."""

    judged: bool = False
    upheld: frozenset[object] = frozenset()
    """The keys of the figures that are established, and of the ratios that those stand for."""
    in_family: Mapping[object, float] = field(default_factory=dict)
    """By a figure's key, its p-value after Holm's adjustment within its family."""
    strictest: Mapping[Family, float] = field(default_factory=dict)
    """The p-value under which a claim of each family is established, whatever the others are."""

    def established(self, figure: Estimate) -> bool:
        return figure.key in self.upheld

    def on(self, figure: Estimate) -> str:
        """For a table's column of results."""
        if figure.value is None:
            return "Not assessed"
        if not self.judged:
            return "Not yet judged"
        if figure.key not in self.in_family:
            return "Not tested"
        return "More than chance" if self.established(figure) else "Could be chance"
