"""What travels with an audit's data: the rules for its ratios, and what it calls things."""

import re
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from auditlib.arguments import checked
from auditlib.errors import InputError
from auditlib.results import words as w
from auditlib.results.figures import Group, group_label
from auditlib.results.views import JOB, Dimension
from auditlib.settings.vocabulary import vocabulary

_ADJECTIVES = {"sex", "gender", "race", "ethnicity", "race_ethnicity"}
_PLAINLY = {"Female people": "women", "Male people": "men"}


@dataclass(frozen=True)
class Rules:
    """The settings that decide a flag."""

    threshold: float = 0.8
    min_share: float = 0.02
    small_reference: bool = False
    """Whether a group that is too small for a ratio can be the reference."""
    unprotected: Mapping[str, Container[str]] = field(default_factory=dict)
    """For an attribute, the groups that are never flagged."""
    reference: Mapping[str, str] = field(default_factory=dict)
    """For an attribute, a group that the others are also compared with."""

    def __post_init__(self) -> None:
        if not (0 < self.threshold <= 1 and 0 <= self.min_share < 0.5):
            raise InputError("`threshold` and `min_share` are shares, such as 0.8 and 0.02.")

    @checked
    def but(
        self,
        *,
        threshold: float | None = None,
        min_share: float | None = None,
        small_reference: bool | None = None,
        unprotected: Mapping[str, Any] | None = None,
        reference: Mapping[str, str] | None = None,
    ) -> "Rules":
        """These rules, with each one that is given as other than None."""
        return Rules(
            self.threshold if threshold is None else threshold,
            self.min_share if min_share is None else min_share,
            self.small_reference if small_reference is None else small_reference,
            self.unprotected if unprotected is None else unprotected,
            self.reference if reference is None else reference,
        )

    def protects(self, group: Mapping[str, str | None]) -> bool:
        return not any(label in self.unprotected.get(name, ()) for name, label in group.items())

    def ratio(self, value: float | None) -> str:
        """A ratio as printed, on its own side of the threshold."""
        return w.ratio(value, self.threshold)

    @property
    def limit(self) -> str:
        """The threshold as printed."""
        return w.limit(self.threshold)

    @property
    def small(self) -> str:
        """The smallest share as printed."""
        return f"{self.min_share * 100:g}%"


@dataclass(frozen=True)
class Terms:
    people: str = "people"
    tool: str = "tool"
    selected: str = "selected"
    stratum: str = "job"
    headline: str = "selection"
    """The kind of rate that leads."""
    titles: Mapping[str, str] = field(default_factory=dict)
    """Each attribute as it is written inside a sentence."""
    required: Container[str] = ()
    """The attributes whose every group the framework requires to be shown, even if it is empty."""
    rejected: str = ""
    qualified: str = ""
    unqualified: str = ""
    """The auditor's words for the other decision, and for the good and the bad ground truth."""
    cutoff: str = "real"
    """What the audit's own cutoff is called."""
    unit: str = ""
    """The amount's."""
    persons: str = ""
    """Who make them, if what is counted is applications."""

    def of_rows(self) -> "Terms":
        """For data in which people repeat, so that what is counted is not people."""
        applies = self.people.endswith("applicants")
        rows = self.people[:-3] + "tions" if applies else "records"
        return replace(self, people=rows, persons=self.persons or self.people)

    @property
    def adverse(self) -> str:
        return self.rejected or "given the adverse decision"

    def nouns(self, dimensions: Iterable[Dimension]) -> str:
        """ "job and employer". The job is called what its column is."""
        return w.listed(self.stratum if own == JOB else own.noun for own in dimensions)

    def in_the_same(self, dimensions: Iterable[Dimension]) -> str:
        return f"with the same {self.nouns(dimensions)}"

    def grouping(self, by: Iterable[str]) -> str:
        """ "sex and race/ethnicity"."""
        return " and ".join(self.titles.get(name, name.replace("_", " ")) for name in by)

    def label(self, group: Group) -> str:
        """With its attribute, if a label such as "Yes" says nothing alone."""
        plain = all(vocabulary().shared_name(name) in _ADJECTIVES for name in group)
        return group_label(group) if plain else f"{self.grouping(group)} “{group_label(group)}”"

    def members(self, group: Group | None) -> str:
        """ "Female applicants", "applicants aged 40 and over", or "applicants whose veteran status
        is “Yes”"."""
        before, aged, others = list[str](), list[str](), list[str]()
        for name, label in (group or {}).items():
            if (kind := vocabulary().shared_name(name)) in _ADJECTIVES:
                before.append(str(label))
            elif kind == "age" and re.search(r"\d", str(label)):
                aged.append(f"aged {w.lower_first(str(label))}")
            else:
                others.append(f"{self.grouping([name])} is “{label}”")
        whose = f"whose {w.listed(others)}" if others else ""
        who = w.sentences(" / ".join(before), self.persons or self.people)
        return w.sentences(_PLAINLY.get(who, who), *aged, whose)
