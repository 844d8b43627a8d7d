"""The gate that stops a change for the worse."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from statistics import fmean

from scipy.special import ndtri

from auditlib.errors import InputError
from auditlib.measures.adjusted.models import WITH_CURVES
from auditlib.report.comparison import Change, change_interval, is_defined, like_for_like_gap
from auditlib.results.claims import Family
from auditlib.results.figures import defined, place
from auditlib.stats.intervals import ALPHA, Z
from auditlib.text.measures.standings import STANDINGS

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


def worsening(change: Change) -> float:
    """How far a figure that both audits have moved in its metric's bad direction."""
    if change.metric.worse == "larger":
        return abs(defined(defined(change.new).value)) - abs(defined(defined(change.old).value))
    return -defined(change.value) if change.metric.worse == "lower" else defined(change.value)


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
            failures.append((change, "is no longer measured"))
        elif change.figure.family in _GAPS:
            if change.established[1] and _further(curved := _with_curves(change, changes)):
                shown = change if _further(change) else curved
                failures.append((shown, "is an established gap that has clearly grown or reversed"))
        elif change.gained and not (sized and is_defined(change.old)):
            if not sized:
                failures.append((behind_verdict(change, changes), "is a new clear effect"))
            elif not beyond_chance or change.established[1] is not False:
                failures.append((change, "is newly flagged"))
        elif sized and change.value is not None and _exact(worsening(change)) > _exact(tolerance):
            moved = "fell" if change.value < 0 else "rose"
            new = ", to a gap that is newly established" * (change.established == (False, True))
            if not beyond_chance or _really_fell(change, len(watched)):
                failures.append((change, f"{moved} by more than {tolerance:g}{new}"))
    failures += [(c, "is newly established") for c in changes if _small_group_fell(c)]
    failures += like_for_like(changes, tolerance, allowing_for_all=beyond_chance)
    larger = grown(changes, allowing_for_all=beyond_chance)
    failures += [(c, "is a clear effect that has clearly grown") for c in larger]
    return sorted(failures, key=lambda failure: favoured(failure[0], changes))


def behind_verdict(change: Change, changes: list[Change]) -> Change:
    """A text test's verdict is on its first figure. This is the one that shows the effect."""
    if change.established[1]:
        return change
    same = (c for c in changes if c.established[1] and c.figure.key[1:] == change.figure.key[1:])
    return max(same, key=lambda c: not c.metric.detail, default=change)


def _really_fell(change: Change, among: int) -> bool:
    """The gap is newly established, or the fall is clear among so many. Where an audit gives no
    verdict or interval to tell by, it counts."""
    unknown = None in change.established or change.low is None
    return unknown or change.established == (False, True) or _clear_among(change, among)


def _clear_among(change: Change, count: int) -> bool:
    """Its interval still leaves out zero when widened to Bonferroni's for `count` changes."""
    if not change.clear or change.low is None:
        return change.clear
    value = defined(change.value)
    margin = abs(value - (change.low if value > 0 else defined(change.high)))
    return bool(abs(value) > margin * ndtri(1 - ALPHA / 2 / count) / Z)


def _further(change: Change) -> bool:
    """Whether it clearly moved the way that it now points: from 1 for a ratio, and otherwise from 0."""
    now = defined(defined(change.new).value) - (change.metric.unit == "ratio")
    return change.clear and now * defined(change.value) > 0


def _small_group_fell(change: Change) -> bool:
    """A group that is too small for a ratio has its gap instead."""
    small = change.figure.family == Family.SMALL_GROUPS and change.established == (False, True)
    return small and change.clear and defined(change.value) > 0


def _with_curves(change: Change, changes: list[Change]) -> Change:
    """A straight line through a curved effect moves with the controls' spread, and not the gap."""
    key = WITH_CURVES.get(change.figure.metric), *change.figure.key[1:]
    return next((c for c in changes if c.figure.key == key and c.value is not None), change)


def like_for_like(
    changes: list[Change], tolerance: float = TOLERANCE, *, allowing_for_all: bool = True
) -> Iterator[tuple[Change, str]]:
    """A shift in who applies where can hold the pooled ratio up, while this one falls."""
    ratios = [c for c in changes if like_for_like_gap(c) and is_defined(c.new)]
    before = {like_for_like_gap(c): c.old for c in changes if c.old and c.established[0]}
    groups = {c.figure.key[1:] for c in decisive(changes)}
    among = len(ratios) if allowing_for_all else 1
    for change in ratios:
        new = defined(change.new)
        if change.persists and change.established[1]:  # its clearest rival can be another now
            old = before[like_for_like_gap(change)]
            low, high = change_interval(old, new, 0)
            fall = defined(new.value) - defined(old.value)
            change = replace(change, old=old, value=fall, low=low, high=high)
        elif change.established == (False, True) and not change.newly_measured:
            if change.value is None or (change.clear and change.value < 0):
                yield change, "is newly established"
            continue
        behind = new.key[1:] in groups and new.high is not None and new.high < 1
        if behind and -(change.value or 0) > tolerance and _clear_among(change, among):
            yield change, f"clearly fell, by more than {tolerance:g}"


def grown(changes: list[Change], *, allowing_for_all: bool = True) -> list[Change]:
    """A text test's established effects that moved clearly further from none."""
    clear = [c.new for c in changes if c.new and c.new.evidence == "clear_effect" and not c.gained]
    tests = {e.key[1:] for e in clear}
    same = (c for c in changes if c.figure.key[1:] in tests and c.established[1] is not False)
    sized = ((c, _from_average(c, changes)) for c in same if c.value is not None)
    effects = [(c, size) for c, size in sized if size.metric.worse == "larger"]
    among = len(effects) if allowing_for_all else 1
    return [c for c, size in effects if _clear_among(size, among) and worsening(size) > 0]


def favoured(change: Change, changes: list[Change]) -> bool:
    """Whether it is of a group that the new audit's rankings put ahead of the average."""
    if change.figure.metric not in STANDINGS or not is_defined(change.new):
        return False
    ahead = defined(change.figure.value) > _average(change, changes, "new")
    return ahead == (change.metric.worse == "lower")


def _from_average(change: Change, changes: list[Change]) -> Change:
    """A ranking's effect is how far a group stands from the average of its table."""
    if change.figure.metric not in STANDINGS or change.gained:
        return change
    then, now = (_average(change, changes, which) for which in ("old", "new"))
    old, new = (
        replace(defined(e), value=defined(defined(e).value) - average)
        for e, average in ((change.old, then), (change.new, now))
    )
    value, low, high = (
        None if x is None else x - (now - then) for x in (change.value, change.low, change.high)
    )
    return Change(replace(change.metric, worse="larger"), old, new, (True, True), value, low, high)


def _average(change: Change, changes: list[Change], which: str) -> float:
    table = change.figure.metric, change.figure.group.keys(), change.figure.within
    figures = (getattr(c, which) for c in changes)
    return fmean(
        e.value for e in figures if is_defined(e) and (e.metric, e.group.keys(), e.within) == table
    )


def _exact(value: float) -> Fraction:
    """0.82 - 0.80 is 0.02, whatever floating point makes of it."""
    return Fraction(f"{value:.12f}")
