"""Figures, and the metrics that they are figures of."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeVar

Status = Literal["pass", "flag", "excluded", "undefined"]
Evidence = Literal["below", "above", "inconclusive", "clear_effect", "no_clear_effect"]
Unit = Literal["share", "points", "ratio", "count", "score", "number", "p_value"]
Group = dict[str, str | None]
Within = dict[str, str | int]
T = TypeVar("T")


@dataclass(frozen=True)
class Estimate:
    """One figure, unrounded, with its 95% interval. An undefined value is None, with a reason.

    `metric`, `group` and `within` together identify a figure. A None label in `group` marks a
    figure about the whole table, and a gap runs from its `lowest` group to its `reference`.
    `p_value` tests for any gap or effect, and `p_below` for a ratio under the threshold. Both allow
    for the comparisons in their own table. `family` names the tests among which it was judged,
    and `chance` is the judge's answer to "More than chance?".
    `rounded_to` is given only where exact figures would let someone's amount be worked out.

    >>> auditlib.Estimate("selection_rate", {"sex": "Female", "age": "Under 40"}, value=0.3).label
    'Female / Under 40'
    """

    metric: str
    group: Group
    within: Within = field(default_factory=dict)
    value: float | None = None
    low: float | None = None
    high: float | None = None
    count: int | float | None = None
    total: int | None = None
    status: Status | None = None
    evidence: Evidence | None = None
    reference: Group | None = None
    lowest: Group | None = None
    p_value: float | None = None
    p_below: float | None = None
    reason: str | None = None
    family: str | None = None
    rounded_to: float | None = None
    chance: str | None = None

    @property
    def label(self) -> str:
        """The group as a reader sees it, such as "Female / Asian"."""
        return group_label(self.group)

    @cached_property
    def key(self) -> tuple[object, ...]:
        """What makes this the same figure in another audit."""
        return figure_key(self.metric, self.group, self.within)

    def to_json(self) -> dict[str, Any]:
        always = ("value", "low", "high")
        return {name: v for name, v in self.fields().items() if v is not None or name in always}

    def fields(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "key"}


@dataclass(frozen=True)
class Metric:
    """All that the summary, `compare`, the gate and the glossary know of a kind of figure."""

    name: str
    title: str
    unit: Unit = "number"
    worse: Literal["lower", "higher", "larger"] | None = None
    """The bad direction, if there is one. Larger is further from zero, either way."""
    gated: Literal["always", "without_decision"] | None = None
    """When a change for the worse fails the gate."""
    detail: bool = False
    """`compare` leaves it out of its main table, although it has a bad direction."""
    limits: bool = False
    """Its `low` and `high` are limits, not a confidence interval."""
    table: str = "Further measures"
    """The kind of table that it belongs in, which names its sheet of results.xlsx."""
    glossary: Mapping[str, str] = field(default_factory=dict, compare=False)
    """The terms that a reader of this metric needs, and what each means."""

    def __call__(self, group: Group, within: Within, *values: Any, **fields: Any) -> Estimate:
        """A figure of this metric. The other arguments are Estimate's, from `value` on."""
        return Estimate(self.name, group, within, *values, **fields)


METRICS: dict[str, Metric] = {}


def declare(metric: Metric) -> Metric:
    """Make a metric known by its name. Each is declared once, beside its measure."""
    METRICS[metric.name] = metric
    return metric


@dataclass(frozen=True)
class Caution:
    """A warning for the front of the report. Scripts may rely on `code`, not on `message`."""

    code: str
    message: str
    hint: str = ""
    """What to change in the audit file. It is for the auditor, so the report leaves it out."""

    @property
    def in_full(self) -> str:
        return f"{self.message} {self.hint}".strip()


def figure_key(metric: str, group: Group, within: Within) -> tuple[object, ...]:
    return metric, frozenset(group.items()), frozenset(within.items())


def group_label(group: Group | None) -> str:
    return " / ".join(label for label in (group or {}).values() if label is not None)


def whole_table(by: Iterable[str]) -> Group:
    """The `group` of a figure about a whole table."""
    return dict.fromkeys(by)


def defined(value: T | None) -> T:
    """A value that cannot be undefined here. If it is, stop: zero would be a wrong answer."""
    if value is None:
        raise ValueError("An undefined figure was used as a number.")
    return value
