"""One fact gives many findings. This folds the established ones into conclusions."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from auditlib.results.claims import Claim, Family
from auditlib.results.gaps import Caveat
from auditlib.results.views import Dimension, dimension_in, place
from auditlib.stats.parts import Breakdown


class Focus(NamedTuple):
    """Whom a finding is about, and where."""

    tool: str
    kind: str
    group: frozenset[tuple[str, str | None]]
    dimension: Dimension | None
    part: str

    @classmethod
    def of(cls, claim: Claim) -> "Focus":
        gap, within = claim.gap, claim.figure.within
        group = frozenset(gap.behind.group.items())
        return cls(gap.tool, gap.outcome.kind, group, dimension_in(within), place(within))

    def steps_under(self, other: "Focus") -> int:
        """How many attributes and parts narrow the other down to this. It is 0 if they do not."""
        inside = not other.dimension or self[3:] == other[3:]
        if self[:2] != other[:2] or not (other.group <= self.group and inside):
            return 0
        return len(self.group) - len(other.group) + (self.dimension != other.dimension)


@dataclass(eq=False)
class Conclusion:
    """That one group is behind in one kind of outcome."""

    focus: Focus
    claims: list[Claim]
    """Its own, with the one that leads it first."""
    folded: list[Claim] = field(default_factory=list)
    """Those of the parts and intersections that only repeat it; or of a whole that is only it."""

    is_all: bool = False
    """Whether a wider group, or the whole data, has no gap but for this one."""

    @property
    def lead(self) -> Claim:
        return self.claims[0]

    @property
    def findings(self) -> list[Claim]:
        return self.claims + self.folded

    def is_about(self, names: Iterable[str]) -> bool:
        """Whether each of these is its group, tool, part or outcome."""
        gap = self.lead.gap
        mine = *gap.behind.group.values(), gap.tool, gap.part, gap.outcome.title
        return {name.casefold() for name in names} <= {str(name).casefold() for name in mine}


def conclude(upheld: Sequence[Claim], is_main: Callable[[Claim], bool]) -> list[Conclusion]:
    """A part or an intersection is a conclusion of its own only if its whole has none, or its gap
    is wider than in the rest. A whole whose gap vanishes without those is folded into them.

    `is_main` says which claims are about the framework's own figure.
    """

    def strength(claim: Claim) -> tuple[object, ...]:
        adjusted = claim.family is Family.AMOUNTS and bool(claim.gap.view.controls)
        return _no_harm(claim), not is_main(claim), not adjusted, claim.gap.outcome.slight, claim.p

    found: dict[Focus, Conclusion] = {}
    for claim in sorted(upheld, key=strength):
        found.setdefault(focus := Focus.of(claim), Conclusion(focus, [])).claims.append(claim)
    standing: list[Conclusion] = []
    wider: dict[Conclusion, list[tuple[Conclusion, Breakdown]]] = {}
    for one in sorted(found.values(), key=lambda c: len(c.focus.group) + bool(c.focus.dimension)):
        wholes = [whole for whole in standing if one.focus.steps_under(whole.focus)]
        wholes.sort(key=lambda whole: one.focus.steps_under(whole.focus))
        apart = {whole: _where_wider(one, whole) for whole in wholes}
        if one.lead.family is Family.SUBGROUPS or all(
            apart.values()
        ):  # the search tests that itself
            standing.append(one)
            for whole, breakdown in apart.items():
                wider.setdefault(whole, []).extend([(one, breakdown)] if breakdown else [])
        else:
            next(whole for whole in wholes if not apart[whole]).folded += one.findings
    for whole, parts in wider.items():
        if sources := _all_there_is(parts):
            standing.remove(whole)
            sources[0].folded += whole.findings
            sources[0].is_all = not sources[1:]
    return sorted(standing, key=lambda conclusion: _order(conclusion, is_main))


def _where_wider(narrow: Conclusion, whole: Conclusion) -> Breakdown | None:
    """The whole's gap by part, if it is wider in this one. That takes an outcome in which both have
    a finding, and the one that leads the whole decides."""
    if narrow.focus.steps_under(whole.focus) > 1:
        return None
    here = {claim.gap.outcome.title: claim for claim in reversed(narrow.claims) if claim.breakdown}
    for gap in (claim.gap for claim in whole.claims):
        if (claim := here.get(gap.outcome.title)) and claim.breakdown:
            found = claim.breakdown(gap.behind.group, gap.ahead.group)
            return found if found and found.is_wider_here() else None
    return None


def _all_there_is(parts: Sequence[tuple[Conclusion, Breakdown]]) -> list[Conclusion]:
    """Any set of parts, all of one breakdown, without which nothing is left."""
    for _, breakdown in parts:
        same = {one: other.here for one, other in parts if other.sums is breakdown.sums}
        if breakdown.vanishes_without([*same.values()]):
            return [*same]
    return []


def _no_harm(claim: Claim) -> bool:
    return any(note.caveat in (Caveat.FAVOURS, Caveat.NO_SIDE) for note in claim.notes)


def _order(conclusion: Conclusion, is_main: Callable[[Claim], bool]) -> tuple[object, ...]:
    """Harm first; the whole data before a part, and one attribute before two; the framework's own
    figure first; and then the ratio that is most surely low, or else the clearest gap."""
    lead, focus = conclusion.lead, conclusion.focus
    surely = lead.gap.size.high if lead.gap.outcome.threshold else None
    narrow = bool(focus.dimension), len(focus.group)
    return _no_harm(lead), *narrow, not is_main(lead), surely or 1, lead.p
