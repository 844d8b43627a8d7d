"""The gate that stops a change for the worse."""

from fractions import Fraction

from scipy.special import ndtri

from auditlib.errors import InputError
from auditlib.report.comparison import LIKE_FOR_LIKE, Change, is_defined
from auditlib.results.claims import Family
from auditlib.results.figures import defined, place
from auditlib.stats.intervals import ALPHA, Z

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
            if change.established[1] and change.clear and _further(change):
                failures.append(
                    (change, "is an established gap that has clearly grown or reversed")
                )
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
    fell = (c for c in changes if _small_group_fell(c) or _like_for_like_fell(c))
    failures += [(c, "is newly established") for c in fell]
    larger = grown(changes, allowing_for_all=beyond_chance)
    return failures + [(c, "is a clear effect that has clearly grown") for c in larger]


def behind_verdict(change: Change, changes: list[Change]) -> Change:
    """A text test's verdict is on its first figure. This is the one that shows the effect."""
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
    """Whether it moved the way that it now points: from 1 for a ratio, and otherwise from 0."""
    now = defined(defined(change.new).value) - (change.metric.unit == "ratio")
    return now * defined(change.value) > 0


def _small_group_fell(change: Change) -> bool:
    """A group that is too small for a ratio has its gap instead."""
    small = change.figure.family == Family.SMALL_GROUPS and change.established == (False, True)
    return small and change.clear and defined(change.value) > 0


def _like_for_like_fell(change: Change) -> bool:
    """A shift in who applies where can hold the pooled ratio up. Ratios to two different groups
    have no difference to test."""
    new = change.established == (False, True) and not (change.persists or change.newly_measured)
    lower = change.value is None or (change.clear and change.value < 0)
    return change.figure.metric in LIKE_FOR_LIKE and new and lower


def grown(changes: list[Change], *, allowing_for_all: bool = True) -> list[Change]:
    """A text test's established effects that moved clearly further from zero."""
    clear = [c.new for c in changes if c.new and c.new.evidence == "clear_effect" and not c.gained]
    tests = {e.key[1:] for e in clear}
    effects = [c for c in changes if c.metric.worse == "larger" and c.figure.key[1:] in tests]
    effects = [c for c in effects if c.established[1] is not False]
    among = len(effects) if allowing_for_all else 1
    return [c for c in effects if _clear_among(c, among) and worsening(c) > 0]


def _exact(value: float) -> Fraction:
    """0.82 - 0.80 is 0.02, whatever floating point makes of it."""
    return Fraction(f"{value:.12f}")
