"""The gate that stops a change for the worse."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import islice

from auditlib.errors import InputError
from auditlib.measures.adjusted.models import ADJUSTED_AMOUNT, GAP
from auditlib.report.comparison import (
    Change,
    clear_among,
    is_defined,
    like_for_like_gap,
    of_two_groups,
    worsening,
)
from auditlib.report.effects import behind_verdict, favoured, grown, was_there
from auditlib.results.claims import Family
from auditlib.results.figures import Estimate, defined, group_label
from auditlib.results.views import place
from auditlib.tally import is_named
from auditlib.text.measures.standings import LEFT_OUT

TOLERANCE = 0.02
_GAPS = Family.ADJUSTED, Family.AMOUNTS
"""These have units of their own, so no tolerance applies."""
_EFFECTS = "clear_effect", "no_clear_effect"


def decisive(changes: list[Change]) -> list[Change]:
    """The figures that say who gets through: gated metrics of the whole data in which a change for
    the worse is harm; amounts and adjusted gaps; and each text test's verdict.
    Some stand in only if there is no decision."""

    def watched(when: str) -> list[Change]:
        gated = [c for c in changes if c.metric.gated == when and not place(c.figure.within)]
        return [c for c in gated if any(e and e.family for e in (c.old, c.new))]

    found = watched("always")
    ratios = (change.figure.within for change in found if change.metric.unit == "ratio")
    decided = {within.get("tool") for within in ratios if within.keys() <= {"tool"}}
    found += [c for c in watched("without_decision") if c.figure.within.get("tool") not in decided]
    found += [c for c in changes if any(e and e.family in _GAPS for e in (c.old, c.new))]
    return found + [c for c in changes if any(e and e.evidence in _EFFECTS for e in (c.old, c.new))]


def gate(
    changes: list[Change], tolerance: float = TOLERANCE, *, beyond_chance: bool = False
) -> list[tuple[Change, str]]:
    """The changes that fail, each with why. Each stands alone: no gain offsets a loss."""
    if not 0 <= tolerance < 1:
        raise InputError("The tolerance is a fall in an impact ratio, from 0 to under 1.")
    watched = decisive(changes)
    if not any(is_defined(change.old) and change.new for change in watched):
        raise InputError("The audits have no ratio or test in common, so there is nothing to gate.")
    failures = []
    for change in (change for change in watched if not change.newly_measured):
        sized = change.metric.gated
        if not is_defined(change.new):
            if change.figure.metric != LEFT_OUT.name:  # a whole ranking leaves nobody out
                failures.append((change, "is no longer measured"))
        elif change.figure.family in _GAPS:
            if change.established[1] and (why := _other_reference(change)):
                failures.append((change, why))
        elif change.gained and not (sized and is_defined(change.old)):
            if not sized:
                if not (beyond_chance and was_there(change, changes)):
                    failures.append((behind_verdict(change, changes), "is a new clear effect"))
            elif not beyond_chance or change.established[1] is not False:
                failures.append((change, "is newly flagged"))
        elif sized and change.value is not None and _exact(worsening(change)) > _exact(tolerance):
            moved = "fell" if change.value < 0 else "rose"
            new = ", to a gap that is newly established" * (change.established == (False, True))
            if not beyond_chance or _really_fell(change, len(watched)):
                failures.append((change, f"{moved} by more than {tolerance:g}{new}"))
    wider = wider_gaps(changes, allowing_for_all=beyond_chance)
    wider += _parts_that_fail(changes, tolerance, beyond_chance)
    failures += [(c, "is an established gap that has clearly grown or reversed") for c in wider]
    fresh = [*filter(_small_group_fell, changes), *filter(_gated(changes), new_in_parts(changes))]
    failures += [(c, _other_reference(c) or _as_new(c)) for c in fresh]
    failures += [(c, "is no longer measured") for c in _lost_at_employers(changes)]
    failures += like_for_like(changes, tolerance, allowing_for_all=beyond_chance)
    larger = grown(changes, allowing_for_all=beyond_chance)
    failures += [(c, f"is a clear effect that has clearly {how}") for c, how in larger]
    return sorted(failures, key=lambda failure: favoured(failure[0], changes))


def _other_reference(change: Change) -> str:
    """Why an established gap fails if it has no change, because it is now to another group."""
    old, new = change.old, change.new
    if change.value is not None or not (old and new and of_two_groups(change.metric)):
        return ""
    if not old.reference or old.reference == new.reference:
        return ""
    return (
        f"is established against {group_label(new.reference)}, but was against "
        f"{group_label(old.reference)}, so the two cannot be compared. Name one group under "
        "`method.reference` in both audits"
    )


def _as_new(change: Change) -> str:
    again = "is established, and the earlier figure is of another kind"
    return again if change.established[0] else "is newly established"


def _really_fell(change: Change, among: int) -> bool:
    """The gap is newly established, or the fall is clear among so many. Where an audit gives no
    verdict or interval to tell by, it counts."""
    unknown = None in change.established or change.low is None
    return unknown or change.established == (False, True) or clear_among(change, among)


def _further(change: Change) -> bool:
    """Whether it clearly moved the way that it now points: from 1 for a ratio, or else from 0."""
    now = defined(defined(change.new).value) - (change.metric.unit == "ratio")
    return change.clear and now * defined(change.value) > 0


def _small_group_fell(change: Change) -> bool:
    """A group that is too small for a ratio has its gap instead."""
    small = change.figure.family == Family.SMALL_GROUPS and change.established == (False, True)
    return small and change.clear and defined(change.value) > 0


def wider_gaps(changes: list[Change], *, allowing_for_all: bool = False) -> list[Change]:
    """In the whole data: amounts and adjusted gaps that are established and clearly wider. As for a
    ratio, one that is newly established needs no allowance for the number of gaps."""
    gaps = [c for c in changes if c.figure.family in _GAPS]
    wider = (c for c in gaps if c.established[1] and _further(c))
    return [c for c in wider if not allowing_for_all or _really_fell(c, len(gaps))]


def worse_in_parts(changes: list[Change], *, allowing_for_all: bool = False) -> list[Change]:
    """In single jobs, employers or periods: established gaps that have clearly grown."""
    upheld = [c for c in changes if c.established[1] and place(c.figure.within)]
    clear = (c for c in upheld if clear_among(c, len(upheld) if allowing_for_all else 1))
    return [
        c for c in clear if (_further(c) if _of_amount(c) else c.metric.worse and worsening(c) > 0)
    ]


def new_in_parts(changes: list[Change]) -> list[Change]:
    """In single jobs or employers: established gaps with no earlier figure to be set against, as
    at a new employer. The earlier audit had such tables and, for a ratio, no finding there on that
    group. An earlier gap in an amount that held other things equal vouches for nothing."""
    had, found = _had(changes), (c for c in changes if c.established[1] and c.value is None)
    local = (c for c in found if c.figure.within.keys() & {"stratum", "employer"})
    fresh = (c for c in local if _of_amount(c) or c.figure.key[1:] not in had)
    return [change for change in fresh if change.metric.worse and not change.newly_measured]


def _had(changes: list[Change]) -> set[object]:
    """Each group and place on which the earlier audit established anything."""
    return {change.figure.key[1:] for change in changes if change.established[0]}


def _of_amount(change: Change) -> bool:
    return change.figure.metric in (GAP.name, ADJUSTED_AMOUNT.name)


def _gated(changes: list[Change]) -> Callable[[Change], bool]:
    """Of single parts: amounts in any, and the gated ratios at one employer."""
    gated = {change.figure.metric for change in decisive(changes) if change.metric.gated}

    def watched(c: Change) -> bool:
        ratio = "employer" in c.figure.within and c.figure.metric in gated
        return is_named(place(c.figure.within)) and (ratio or _of_amount(c))

    return watched


def _lost_at_employers(changes: list[Change]) -> list[Change]:
    """Established gaps that have no figure now, at employers that are still there."""
    watched, there = _gated(changes), (c for c in changes if "employer" in c.figure.within)
    lost = (c for c in there if c.established[0] and not is_defined(c.new) and not c.departed)
    return [c for c in lost if watched(c) or (like_for_like_gap(c) and not c.other_rival)]


def _parts_that_fail(changes: list[Change], tolerance: float, beyond_chance: bool) -> list[Change]:
    worse = filter(_gated(changes), worse_in_parts(changes, allowing_for_all=beyond_chance))
    return [c for c in worse if _of_amount(c) or _exact(worsening(c)) > _exact(tolerance)]


def like_for_like(
    changes: list[Change], tolerance: float = TOLERANCE, *, allowing_for_all: bool = True
) -> Iterator[tuple[Change, str]]:
    """A shift in who applies where can hold the pooled ratio up, while this one falls.

    A fall is always of a ratio to the same rival in both audits. At one employer, the gap must also
    be established. Each group fails at most once in each table.
    """
    gaps: dict[object, list[Change]] = {}
    for change in filter(like_for_like_gap, changes):
        gaps.setdefault(like_for_like_gap(change), []).append(change)
    groups, had = {c.figure.key[1:] for c in decisive(changes)}, _had(changes)
    count = Counter(bool(place(own[0].figure.within)) for own in gaps.values())

    def why(c: Change, was: bool, now: bool) -> str:
        e, local = c.figure, bool(place(c.figure.within))
        if c.newly_measured or not c.new or e.high is None or e.high >= 1 or (local and not now):
            return ""
        if c.value is None:
            fresh = c.established[1] and not (e.key[1:] in had if local else was)
            return "is newly established, and has no earlier figure to that group" if fresh else ""
        if c.established[1] and not was and c.clear and c.value < 0:
            return "is newly established"
        if -c.value > tolerance and clear_among(c, count[local] if allowing_for_all else 1):
            return f"clearly fell, by more than {tolerance:g}"
        return ""

    for own in (own for own in gaps.values() if _over_all(own[0].figure).key[1:] in groups):
        was, now = (any(c.established[i] for c in own) for i in (0, 1))
        ordered = sorted(own, key=lambda c: (c.value is None, not c.established[1]))
        found = ((c, why(c, was, now)) for c in ordered)
        yield from islice((failure for failure in found if failure[1]), 1)


def _over_all(e: Estimate) -> Estimate:
    return replace(e, within={key: own for key, own in e.within.items() if key != "employer"})


def _exact(value: float) -> Fraction:
    """0.82 - 0.80 is 0.02, whatever floating point makes of it."""
    return Fraction(f"{value:.12f}")
