"""Two audits side by side."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import sqrt
from typing import Any, get_args

import numpy as np
from scipy.special import ndtri

from auditlib.measures.adjusted import models
from auditlib.measures.adjusted.models import GAP
from auditlib.measures.dimensions import combined  # noqa: F401  (see `_metrics`)
from auditlib.measures.error_rates import confusion  # noqa: F401  (see `_metrics`)
from auditlib.measures.gaps import rates
from auditlib.measures.gaps.amount_claims import NOT_HELD
from auditlib.measures.impact.tables import RATIO
from auditlib.measures.outcomes import Kind
from auditlib.measures.unknowns.bounds import BOUNDS  # noqa: F401
from auditlib.report.differences import (
    PARTS,
    differences,
    other_employers,
    places,
    same_records,
    spelled_as,
    turned_as,
)
from auditlib.report.doubts import doubts, other_unit, rescaled
from auditlib.report.pairing import Pairing
from auditlib.results.figures import (
    METRICS,
    Estimate,
    Group,
    Metric,
    defined,
    figure_key,
    group_label,
)
from auditlib.results.saved import SavedFigures
from auditlib.results.views import EMPLOYER, JOB, View
from auditlib.results.words import spaced
from auditlib.stats.intervals import ALPHA, Z
from auditlib.stats.paired import mean_difference
from auditlib.stored.names import ALSO, Against, in_view
from auditlib.text.measures.effects import FLIPS
from auditlib.text.measures.signals import CONFIDENCE, SCORE

_LIKE_FOR_LIKE = {
    in_view(rates.RATIO[kind], View(hold=(held,)), against).name: (kind, held == EMPLOYER)
    for held in (JOB, EMPLOYER)
    for against in get_args(Against)
    for kind in Kind
}
WITHIN_JOBS, WITHIN_EMPLOYERS = (in_view(GAP, View(hold=(held,))) for held in (JOB, EMPLOYER))
STRAIGHT = {
    in_view(curved, View(hold=hold)).name: in_view(straight, View(hold=hold)).name
    for hold in ((), (JOB,), (EMPLOYER,))
    for curved, straight in (
        (models.CURVED, models.ADJUSTED),
        (models.CURVED_ODDS, models.ODDS),
        (models.CURVED_AMOUNT, models.ADJUSTED_AMOUNT),
    )
}
_MODELLED = {*STRAIGHT.values()}
_PAIRED = {FLIPS.name: "flipped", CONFIDENCE.name: "shift", SCORE.name: "score"}


@dataclass(frozen=True)
class Change:
    """One figure in two audits. It can be missing from either."""

    metric: Metric
    old: Estimate | None
    new: Estimate | None
    established: tuple[bool | None, bool | None]
    """Each audit's own verdict on it. None where that audit's findings name no figures."""
    value: float | None = None
    low: float | None = None
    high: float | None = None
    paired: bool = False
    exact: bool = False
    """Both audits are of the very same records, so chance has no part in a change."""
    newly_measured: bool = False
    """The earlier audit had no such table or test."""
    persists: bool = False
    """Both audits establish this group's like-for-like gap, though under different figures."""
    other_rival: bool = False
    """One audit lacks this like-for-like ratio, but sets the group against another."""
    departed: bool = False
    """It is about an employer or a period that the later audit does not have."""
    held: str = ""
    """What a like-for-like figure holds equal."""
    alike: "Change | None" = None
    """The same figure like for like, if who applies where makes the new one clearly worse."""

    @property
    def figure(self) -> Estimate:
        return defined(self.new or self.old)

    @property
    def clear(self) -> bool:
        if self.exact and not self.paired:
            return self.value is not None and abs(self.value) > 1e-12
        return self.low is not None and self.high is not None and not self.low <= 0 <= self.high

    @property
    def gained(self) -> bool:
        return self.alarming and not _alarming(self.old) and not self.newly_measured

    @property
    def alarming(self) -> bool:
        return _alarming(self.new)

    @property
    def lost(self) -> bool:
        """A flag that is gone because it was measured again, not because it was left out."""
        return _alarming(self.old) and not _alarming(self.new) and is_defined(self.new)


@dataclass(frozen=True)
class Overlap:
    """Of the texts that both audits could test, how many lose the favourable answer to an edit."""

    test: str
    group: Group
    texts: int
    old: int
    new: int
    both: int

    @property
    def by_chance(self) -> float:
        """How many would lose under both if the two models were unrelated."""
        return self.old * self.new / self.texts


@dataclass(frozen=True)
class Comparison:
    changes: list[Change]
    overlaps: list[Overlap]
    caveats: list[str]
    """What makes the two audits less than comparable."""
    doubts: list[str]
    """Why the later audit's good figures may mean little. They fail the gate."""
    employers: str = ""
    """Those that are gone or new, if any."""


def compare(old: SavedFigures, new: SavedFigures, people: Pairing | None = None) -> Comparison:
    """Each figure's change, new minus old.

    Its 95% interval joins the two figures' own intervals as independent samples (the method of
    variance estimates recovery; Zou and Donner, 2008). When two text audits have the same texts,
    flip rates and shifts are compared text by text instead. Where the `people` are paired,
    the intervals are joined with the correlation between the two figures.
    """
    old = turned_as(new, spelled_as(new, old))
    before, after = ({_identity(e): e for e in _as_reported(audit)} for audit in (old, new))
    pairs = _paired_tests(old, new)
    metrics, verdicts, changes = _metrics(old, new), (_established(old), _established(new)), []
    tables, exact = {*map(_table_of, before.values())}, same_records(old, new)
    unit, model = other_unit(old, new), old.settings.controls != new.settings.controls
    for identity, e in (after | before).items():
        a, b = before.get(identity), after.get(identity)
        was, now = (
            None if upheld is None else bool(own and own.key in upheld)
            for own, upheld in zip((a, b), verdicts, strict=True)
        )
        about = metrics.get(e.metric) or Metric(e.metric, spaced(e.metric)), a, b, (was, now)
        tests = pairs.get((e.within.get("test"), *e.group.items()), ({}, {}))
        if a is None or b is None or a.value is None or b.value is None:
            changes.append(Change(*about, newly_measured=_table_of(e) not in tables))
        elif (unit and about[0].table == GAP.table) or (model and e.metric in _MODELLED):
            changes.append(Change(*about, newly_measured=True))
        elif of_two_groups(about[0]) and a.reference != b.reference:
            changes.append(Change(*about))  # gaps to two different groups have no difference
        elif not_held(a) != not_held(b) or (b.metric.endswith(SCORE.name) and rescaled(old, new)):
            changes.append(Change(*about))
        elif all(_PAIRED.get(b.metric) in test for test in tests):
            x, y = (np.array(test[_PAIRED[b.metric]], dtype=float) for test in tests)
            found = mean_difference(y - x)
            changes.append(Change(*about, found.value, found.low, found.high, paired=True))
        else:
            r = people.correlations.get(e.key) if people else None
            certain = exact and "test" not in e.within
            sampled = not about[0].limits and (r is not None or not certain)
            interval = change_interval(a, b, r or 0) if sampled else (None, None)
            changes.append(Change(*about, b.value - a.value, *interval, r is not None, certain))
    changes = _with_like_for_like(_with_persistence(_with_places(changes, new)))
    overlaps = [_overlap(a, b) for a, b in pairs.values() if "loses" in a and "loses" in b]
    overlaps = [overlap for overlap in overlaps if overlap.texts]
    caveats = list(differences(old, new, changes, people))
    return Comparison(changes, overlaps, caveats, list(doubts(old, new)), other_employers(old, new))


def _identity(e: Estimate) -> object:
    """A like-for-like ratio's name depends on the pooled reference, so go by its groups."""
    kind = _LIKE_FOR_LIKE.get(e.metric)
    return (kind, e.key[1:], group_label(e.reference)) if kind else e.key


def _as_reported(audit: SavedFigures) -> Iterator[Estimate]:
    """An adjusted gap is the one that its audit reported, be it curved or straight."""
    reported = [e for e in audit.estimates if not (e.reason or "").startswith("set aside")]
    yield from (e for e in reported if e.metric not in STRAIGHT)
    yield from (replace(e, metric=STRAIGHT[e.metric]) for e in reported if e.metric in STRAIGHT)


def not_held(gap: Estimate | None) -> str:
    """The controls that one job's or employer's adjusted gap lacks."""
    reason = (gap and gap.reason) or ""
    return reason.removeprefix(NOT_HELD) if reason.startswith(NOT_HELD) else ""


def of_two_groups(metric: Metric) -> bool:
    adjusted = metric.name in _MODELLED
    return metric.worse == "larger" or metric.name in _LIKE_FOR_LIKE or adjusted


def like_for_like_gap(change: Change) -> object:
    """Within jobs a group is tested against every other, so its finding can change figure. This is
    what those figures have in common."""
    kind = _LIKE_FOR_LIKE.get(change.figure.metric)
    return kind and (kind, change.figure.key[1:])


def _with_places(changes: list[Change], new: SavedFigures) -> list[Change]:
    present, job = {kind: places(new, kind) for kind in ("employer", "period")}, new.settings.by

    def placed(change: Change) -> Change:
        e, kind = change.figure, _LIKE_FOR_LIKE.get(change.figure.metric)
        if any(e.within[own] not in present[own] for own in present.keys() & e.within.keys()):
            change = replace(change, departed=True)
        if e.metric == WITHIN_EMPLOYERS.name or ALSO in e.within:
            return replace(change, held=f"employer and {job}" if job else "employer")
        if kind or e.metric == WITHIN_JOBS.name:
            return replace(change, held="employer" if kind and kind[1] else job or "")
        return change

    return list(map(placed, changes))


def _with_persistence(changes: list[Change]) -> list[Change]:
    before, after = ({like_for_like_gap(c) for c in changes if c.established[i]} for i in (0, 1))
    both = before & after - {None}
    measured = {like_for_like_gap(c) for c in changes if is_defined(c.old)} - {None}
    measured &= {like_for_like_gap(c) for c in changes if is_defined(c.new)}
    return [
        replace(c, persists=gap in both, other_rival=not (c.old and c.new))
        if (gap := like_for_like_gap(c)) in measured
        else c
        for c in changes
    ]


def _with_like_for_like(changes: list[Change]) -> list[Change]:
    closer: dict[object, list[Change]] = {}
    for c in (c for c in changes if c.new and c.new.high is not None and _looser(c.new)):
        closer.setdefault(_looser(c.figure), []).append(c)

    def beside(change: Change) -> Change:
        e = change.figure
        found = closer.get(_identity(e), []) if is_defined(change.new) else []
        found = [own for own in found if own.figure.reference == e.reference]
        if e.metric == GAP.name:  # the last one tested holds the most equal
            found = [own for own in found if own.figure.family][-1:]
        for own in sorted(found, key=lambda own: -defined(own.figure.value)):
            value, ahead = defined(e.value), e.metric == GAP.name and defined(e.value) > 0
            if value > defined(own.figure.high) if ahead else value < defined(own.figure.low):
                return replace(change, alike=own)
        return change

    return list(map(beside, changes))


def _looser(e: Estimate) -> object:
    """For a like-for-like figure, the identity of the same one with less held equal."""
    if e.metric in (WITHIN_JOBS.name, WITHIN_EMPLOYERS.name):
        return _identity(replace(e, metric=GAP.name))
    if not (kind := _LIKE_FOR_LIKE.get(e.metric)):
        return None
    metric = (
        in_view(rates.RATIO[kind[0]], View(hold=(JOB,))) if ALSO in e.within else RATIO[kind[0]]
    ).name
    within = {name: own for name, own in e.within.items() if name != ALSO}
    return _identity(replace(e, metric=metric, within=within))


def _table_of(e: Estimate) -> object:
    """A group or a job that is new in an old table is not a new measurement. A new period is."""
    return (
        _LIKE_FOR_LIKE.get(e.metric, e.metric),
        frozenset(e.group),
        frozenset((k, k in PARTS or v) for k, v in e.within.items()),
    )


def _metrics(old: SavedFigures, new: SavedFigures) -> dict[str, Metric]:
    """A bundle declares its own metrics. For one of the first release, those imported here stand
    in: they include each of its metrics that is gated, shown or limited."""
    return METRICS | {metric.name: metric for audit in (old, new) for metric in audit.metrics}


def _established(audit: SavedFigures) -> set[object] | None:
    found = (f for f in audit.findings if f.certainty == "established" and f.metric)
    named = ((STRAIGHT.get(defined(f.metric), defined(f.metric)), f) for f in found)
    keys = {figure_key(metric, defined(f.group), defined(f.within)) for metric, f in named}
    return {*keys} if audit.metrics else None


def change_interval(a: Estimate, b: Estimate, r: float) -> tuple[float | None, float | None]:
    """For b less a, where the two have the correlation r."""
    if a.value is None or a.low is None or a.high is None:
        return None, None
    if b.value is None or b.low is None or b.high is None:
        return None, None

    def joint(x: float, y: float) -> float:
        return sqrt(max(x * x + y * y - 2 * r * x * y, 0))

    change = b.value - a.value
    down, up = joint(b.value - b.low, a.high - a.value), joint(b.high - b.value, a.value - a.low)
    return change - down, change + up


def _paired_tests(
    old: SavedFigures, new: SavedFigures
) -> dict[object, tuple[dict[str, Any], dict[str, Any]]]:
    if not old.pairing or not new.pairing or old.pairing["texts"] != new.pairing["texts"]:
        return {}
    a, b = (
        {(t["test"], *t["group"].items()): t for t in p["tests"]}
        for p in (old.pairing, new.pairing)
    )
    return {test: (a[test], b[test]) for test in b if test in a}


def _overlap(old: dict[str, Any], new: dict[str, Any]) -> Overlap:
    a, b = (np.array(test["loses"], dtype=float) for test in (old, new))
    both = np.isfinite(a + b)
    counts = (int(x[both].sum()) for x in (np.ones(len(a)), a, b, a * b))
    return Overlap(new["test"], new["group"], *counts)


def worsening(change: Change) -> float:
    """How far a figure that both audits have moved in its metric's bad direction."""
    if change.metric.worse == "larger":
        return abs(defined(defined(change.new).value)) - abs(defined(defined(change.old).value))
    return -defined(change.value) if change.metric.worse == "lower" else defined(change.value)


def clear_among(change: Change, count: int) -> bool:
    """Its interval still leaves out zero when widened to Bonferroni's for `count` changes."""
    if not change.clear or change.low is None:
        return change.clear
    value = defined(change.value)
    margin = abs(value - (change.low if value > 0 else defined(change.high)))
    return bool(abs(value) > margin * ndtri(1 - ALPHA / 2 / count) / Z)


def is_defined(estimate: Estimate | None) -> bool:
    return estimate is not None and estimate.value is not None and estimate.status != "undefined"


def _alarming(estimate: Estimate | None) -> bool:
    return estimate is not None and (
        estimate.status == "flag" or estimate.evidence == "clear_effect"
    )
