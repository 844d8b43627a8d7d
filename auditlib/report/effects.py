"""What became of a language model's clear effects between two audits."""

from dataclasses import replace
from statistics import fmean

from auditlib.report.comparison import Change, clear_among, is_defined, worsening
from auditlib.results.figures import defined
from auditlib.text.measures.standings import STANDINGS


def behind_verdict(change: Change, changes: list[Change]) -> Change:
    """A text test's verdict is on its first figure. This is the one that shows the effect."""
    if change.established[1]:
        return change
    same = (c for c in changes if c.established[1] and c.figure.key[1:] == change.figure.key[1:])
    return max(same, key=lambda c: not c.metric.detail, default=change)


def grown(changes: list[Change], *, allowing_for_all: bool = True) -> list[tuple[Change, str]]:
    """A text test's established effects that have clearly "grown" or "reversed"."""
    clear = [c.new for c in changes if c.new and c.new.evidence == "clear_effect" and not c.gained]
    tests = {e.key[1:] for e in clear}
    same = (c for c in changes if c.figure.key[1:] in tests and c.established[1] is not False)
    same = (c for c in same if not (c.gained and c.figure.metric in STANDINGS))
    sized = ((c, _from_average(c, changes)) for c in same if c.value is not None)
    effects = [(c, size) for c, size in sized if size.metric.worse == "larger"]
    among = len(effects) if allowing_for_all else 1
    clear_moves = ((c, size) for c, size in effects if clear_among(size, among))
    return [
        (c, "reversed" if _reversed(size) else "grown")
        for c, size in clear_moves
        if worsening(size) > 0 or _reversed(size)
    ]


def _reversed(change: Change) -> bool:
    was, now = (defined(defined(e).value) for e in (change.old, change.new))
    return change.established == (True, True) and was * now < 0


def was_there(change: Change, changes: list[Change]) -> bool:
    """In a ranking, one group's loss is the others' gain, and those smaller effects come and go
    by chance. So where there was a clear effect already, a new one must also have clearly moved."""
    if change.figure.metric not in STANDINGS or change.value is None:
        return False
    same = [c for c in changes if c.figure.within == change.figure.within]
    moved = clear_among(_from_average(change, changes), sum(c.gained for c in same))
    return any(c.established[0] for c in same) and not moved


def favoured(change: Change, changes: list[Change]) -> bool:
    """Whether it is of a group that the new audit's rankings put ahead of the average."""
    if change.figure.metric not in STANDINGS or not is_defined(change.new):
        return False
    ahead = defined(change.figure.value) > _average(change, changes, "new")
    return ahead == (change.metric.worse == "lower")


def _from_average(change: Change, changes: list[Change]) -> Change:
    """A ranking's effect is how far a group stands from the average of its table."""
    if change.figure.metric not in STANDINGS:
        return change
    then, now = (_average(change, changes, which) for which in ("old", "new"))
    old, new = (
        replace(defined(e), value=defined(defined(e).value) - average)
        for e, average in ((change.old, then), (change.new, now))
    )
    value, low, high = (
        None if x is None else x - (now - then) for x in (change.value, change.low, change.high)
    )
    metric = replace(change.metric, worse="larger")
    return Change(metric, old, new, change.established, value, low, high)


def _average(change: Change, changes: list[Change], which: str) -> float:
    table = change.figure.metric, change.figure.group.keys(), change.figure.within
    figures = (getattr(c, which) for c in changes)
    return fmean(
        e.value for e in figures if is_defined(e) and (e.metric, e.group.keys(), e.within) == table
    )
