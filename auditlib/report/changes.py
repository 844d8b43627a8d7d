"""A comparison of two audits, for the report, the terminal and the workbook."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from auditlib.report.comparison import (
    Change,
    Comparison,
    compare,
    like_for_like_gap,
    not_held,
    of_two_groups,
    worsening,
)
from auditlib.report.effects import behind_verdict, favoured, grown
from auditlib.report.gate import decisive, like_for_like, new_in_parts, wider_gaps, worse_in_parts
from auditlib.report.opening import OpenAudit
from auditlib.report.record import figures_of
from auditlib.results import words as w
from auditlib.results.claims import Prominent
from auditlib.results.exhibits import Bullets, Column, Exhibit, Paragraph, Table
from auditlib.results.figures import Estimate, defined, group_label
from auditlib.results.result import Results, Section
from auditlib.results.saved import SavedFigures
from auditlib.results.views import place
from auditlib.tally import NO_STRATUM, is_named

MOST_ROWS = 20


def name(figure: Estimate) -> str:
    """ "Selection impact ratio (top 250)"."""
    where = ", ".join(_within(key, value) for key, value in figure.within.items())
    what = w.spaced(figure.metric.replace("mantel_haenszel_ratio", "like-for-like ratio"))
    return what + (f" ({where})" if where else "")


def _within(key: str, value: object) -> str:
    if key not in ("stratum", "employer"):
        return f"{key} {value}"
    noun = "job or place" if key == "stratum" else key
    if value == NO_STRATUM:
        return f"no {noun} given"
    return str(value) if is_named(value) else f"{noun} recorded as “{value}”"


def who(figure: Estimate) -> str:
    return figure.label or " and ".join(figure.group).replace("_", " ") or "All"


def _whose(change: Change) -> str:
    """A gap between two groups names both, since either can be the one that is behind."""
    e = change.figure
    rivals = {group_label(own.reference) for own in (change.old, change.new) if own}
    if not (of_two_groups(change.metric) and e.reference) or len(rivals) > 1:
        return who(e)
    return (
        f"{who(e)} {'to' if change.metric.unit == 'ratio' else 'less'} {group_label(e.reference)}"
    )


def _qualified(change: Change) -> str:
    if own := change.alike:
        now = _both(own) if own.value is not None else f"now {_value(own, own.new)}"
        return f"like for like by {own.held}, it is {now}"
    before, after = not_held(change.old), not_held(change.new)
    lacking = (
        {"both figures lack": before}
        if before == after
        else {"the earlier figure lacks": before, "the later figure lacks": after}
    )
    return "; ".join(f"{which} a control ({names})" for which, names in lacking.items() if names)


def describe(change: Change) -> str:
    """One change in a line."""
    chance = "" if change.clear or change.exact else ", so it could be chance"
    span = f" (change {_signed(change)}, 95% interval {_range(change)}{chance})"
    sure = ", on the same records, so not by chance" if change.exact and change.value else ""
    said = f"{name(change.figure)} for {_whose(change)}: {_both(change)}"
    said += f"{'' if change.low is None else span}{sure}"
    return "; ".join(filter(None, (said, _qualified(change))))


def _both(change: Change) -> str:
    return f"{_value(change, change.old)}, then {_value(change, change.new)}"


def _places(change: Change) -> int:
    """Pay needs no thousandths."""
    large = any(
        abs(x or 0) >= 100 for e in (change.old, change.new) if e for x in (e.value, e.low, e.high)
    )
    return 0 if large and change.metric.unit == "score" else 3


def _value(change: Change, estimate: Estimate | None) -> str:
    if estimate is None:
        return "absent"
    value = estimate.value
    if estimate.status == "flag" and value and round(value, 3) == round(value, 2) > value:
        value -= 0.001  # a flagged 0.7996 must not read as 0.800
    return w.decimal(value, _places(change))


def _signed(change: Change, field: str = "value") -> str:
    value, places = getattr(change, field), _places(change)
    return ("+" if value is not None and round(value, places) > 0 else "") + w.decimal(
        value, places
    )


def _range(change: Change) -> str:
    return w.NA if change.low is None else f"{_signed(change, 'low')} to {_signed(change, 'high')}"


def _remark(change: Change) -> str:
    thing = "flag" if change.figure.status else "effect"
    if change.persists and not all(change.established):
        return "The group's gap within jobs is established in both audits"
    remarks = {
        f"{thing} gained": change.gained,
        f"{thing} lost": change.lost,
        "newly measured": change.newly_measured,
        thing: change.newly_measured and change.alarming,
        "established": change.newly_measured and change.established[1],
        "now established": change.established == (False, True) and not change.newly_measured,
        "no longer established": change.established == (True, False) and _again(change),
        "established, and not measured again": change.established[0] and not _again(change),
        "the employer is gone": change.departed and "employer" in change.figure.within,
        "set against another group in the other audit": change.other_rival,
        "not chance" if change.exact else "clear change": change.clear,
        "paired": change.paired,
    }
    said = ", ".join(remark for remark, holds in remarks.items() if holds)
    return w.capital("; ".join(filter(None, (said, _qualified(change)))))


def _again(change: Change) -> bool:
    return bool(change.new or change.other_rival)


def change_table(changes: Sequence[Change], caption: str) -> Table:
    columns = [
        Column("Figure", lambda change: name(change.figure)),
        Column("Group", _whose),
        Column("Old", lambda change: _value(change, change.old), str),
        Column("New", lambda change: _value(change, change.new), str),
        Column("Change", _signed, str),
        Column("95% interval", _range, str),
        Column("Remark", _remark),
    ]
    return Table(caption, changes, columns, flagged=lambda change: change.gained)


def main_changes(comparison: Comparison) -> list[Change]:
    """The rates, ratios, gaps and tests of the whole data, and all that is established."""

    def main(c: Change) -> bool:
        measured = [e for e in (c.old, c.new) if e and e.value is not None]
        shown = (c.metric.worse and not c.metric.detail) or any(e.evidence for e in measured)
        return bool(measured and shown and not place(c.figure.within))

    def telling(c: Change) -> bool:
        """Where a finding changes rival, this may be the only pair that both audits have."""
        return c.clear and like_for_like_gap(c) in upheld

    upheld = {like_for_like_gap(c) for c in comparison.changes if any(c.established)} - {None}
    return [c for c in comparison.changes if main(c) or any(c.established) or telling(c)]


def headline(comparison: Comparison) -> str:
    return " ".join(_points(comparison))


def _points(comparison: Comparison) -> list[str]:
    """The flags gained and lost, the worst new harm, and what became of the worst old one."""
    watched, main = decisive(comparison.changes), main_changes(comparison)
    both = [c for c in watched if c.value is not None]
    if not both:
        return ["The two audits have no ratio or test in common.", *comparison.doubts]
    whole = [change for change in main if not place(change.figure.within)]
    scope = " in the whole data" if len(whole) < len(main) else ""
    gained, lost = sum(c.gained for c in whole), sum(c.lost for c in whole)
    counts = f"Flags and clear effects{scope}: {gained} new, {lost} gone."
    upheld_in_each = "" if None in both[0].established else _established(main)
    parts = [w.sentences(counts, upheld_in_each, *comparison.doubts, comparison.employers)]
    if added := [c for c in whole if c.newly_measured and c.figure.evidence]:
        names = w.listed(dict.fromkeys(name(change.figure) for change in added), 3)
        flags, upheld = sum(c.alarming for c in added), sum(bool(c.established[1]) for c in added)
        parts.append(
            f"Newly measured, and so not compared: {names}, with {flags:,} flagged or clear and "
            f"{upheld:,} established."
        )
    ratios = [change for change in both if change.metric.gated and change.metric.worse == "lower"]
    fell = max(ratios, key=worsening, default=None)
    harm = fell if fell and (fell.gained or (fell.clear and worsening(fell) > 0)) else None
    harm = harm or next((c for c in whole if c.gained and not favoured(c, main)), None)
    worst = min(ratios, key=_old) if ratios else max(both, key=lambda change: abs(_old(change)))
    harm = behind_verdict(harm, main) if harm and not harm.metric.gated else harm
    larger = grown(comparison.changes)
    if larger := sorted(larger, key=lambda own: (favoured(own[0], main), len(own[0].figure.group))):
        parts.append(f"Clearly {larger[0][1]}: {_first_of([change for change, _ in larger])}.")
    if harm:
        sure = harm.clear or harm.established[1] is not False
        others = [c for c in ratios if c is not harm and c.clear and worsening(c) > 0]
        parts.append(f"{'Now worse' if sure else 'Newly flagged'}: {_first_of([harm, *others])}.")
    if wider := wider_gaps(comparison.changes):
        wider.sort(key=lambda change: not change.figure.metric.startswith("adjusted"))
        parts.append(f"Now wider, and established: {_first_of(wider)}.")
    alike = [c for c, _ in like_for_like(comparison.changes) if not place(c.figure.within)]
    for lead, compared in (("Now worse", True), ("Newly established", False)):
        if own := [change for change in alike if (change.value is not None) is compared]:
            parts.append(f"{lead}, like for like: {_first_of(own)}.")
    if local := _worse_locally(comparison):
        parts.append(f"Now worse in one part of the data: {_first_of(local)}.")
    if fresh := _new_locally(comparison):
        parts.append(f"Established in one part, with no like figure before: {_first_of(fresh)}.")
    sized = worst.metric.worse == "larger" and worst.figure.reference
    if worst is not harm and worst not in wider[:1] and (not sized or worst.established[0]):
        which = "widest gap" if sized else "worst figure"
        parts.append(f"The {which} before{scope}: {describe(worst)}.")
    before = [
        c for c in main if c.established[0] and c.figure.within.keys() & {"stratum", "employer"}
    ]
    if before := [c for c in before if c not in local + fresh and not c.other_rival]:
        before.sort(key=lambda c: (bool(c.alike), len(c.figure.group), bool(c.new), -_sureness(c)))
        parts.append(f"Established before in one part: {_first_of(before)}.")
    return parts


def _established(changes: Sequence[Change]) -> str:
    """Each audit's own count, and how many of those the other audit cannot speak to."""
    was, now = ([change for change in changes if change.established[i]] for i in (0, 1))
    gone = sum(not (_again(c) or _lone_period(c)) for c in was)
    added = sum(c.newly_measured and not _lone_period(c) for c in now)
    a, b = (sum(map(_lone_period, own)) for own in (was, now))
    return w.sentences(
        f"Established findings: {len(was):,}, then {len(now):,}.",
        f"Periods that only one audit covers have {a:,} of the earlier and {b:,} of the later."
        if a or b
        else "",
        f"Of the earlier, {gone:,} had no like figure in the later audit." if gone else "",
        f"Of the later, {added:,} had no like figure in the earlier audit." if added else "",
    )


def _lone_period(change: Change) -> bool:
    """One year's months have no counterpart in the next year's audit."""
    return "period" in change.figure.within and (change.departed or change.newly_measured)


def _first_of(changes: Sequence[Change]) -> str:
    return describe(changes[0]) + (f", and {len(changes) - 1:,} more" if changes[1:] else "")


def _worse_locally(comparison: Comparison) -> list[Change]:
    """In single jobs or employers: established gaps that have clearly grown. The largest rise
    comes first, and last those that the mix of jobs accounts for."""
    found = worse_in_parts(comparison.changes, allowing_for_all=True)
    found += [c for c in _alike_locally(comparison) if c.value is not None]

    def order(c: Change) -> tuple[bool, int, float]:
        size = worsening(c) if c.metric.worse else -defined(c.value)
        return bool(c.alike), len(c.figure.group), -size

    return sorted(found, key=order)


def _new_locally(comparison: Comparison) -> list[Change]:
    found = new_in_parts(comparison.changes)
    found += [change for change in _alike_locally(comparison) if change.value is None]
    return sorted(found, key=lambda change: (bool(change.alike), len(change.figure.group)))


def _alike_locally(comparison: Comparison) -> Iterator[Change]:
    return (c for c, _ in like_for_like(comparison.changes) if place(c.figure.within))


def _sureness(change: Change) -> float:
    """How far the earlier figure was from no gap, in widths of its interval."""
    e = defined(change.old)
    if e.value is None or e.low is None or e.high is None or e.low == e.high:
        return 0
    return abs(e.value - (change.metric.unit == "ratio")) / (e.high - e.low)


def _old(change: Change) -> float:
    return defined(defined(change.old).value)


def comparison_exhibits(comparison: Comparison, *, every: bool = False) -> Iterator[Exhibit]:
    """The long table is marked for an appendix, where there is one."""
    yield from map(Paragraph, _points(comparison))
    if comparison.caveats:
        yield Bullets(comparison.caveats, lead="Limits of the comparison")
    main = [change for change in main_changes(comparison) if not _lone_period(change)]
    changes = comparison.changes if every else main
    yield replace(change_table(changes, "Each figure in both audits"), appendix=True)
    if overlaps := [o for o in comparison.overlaps if o.old or o.new]:
        counts = {"Texts": "texts", "Old": "old", "New": "new", "Under both": "both"}
        columns = [
            Column("Test", lambda overlap: overlap.test.replace("_", " ")),
            Column("Group", lambda overlap: group_label(overlap.group)),
            *(Column(heading, count, w.number) for heading, count in counts.items()),
            Column("If unrelated", "by_chance", w.number),
        ]
        yield Table("Texts that lose the favourable answer when edited", overlaps, columns)


def since_last_audit(audit: OpenAudit, results: Results) -> Section:
    """A mitigation that the previous audit did not list is measured by this comparison."""
    if not (previous := audit.earlier):
        return Section([])
    comparison = compare(previous, SavedFigures.model_validate(figures_of(audit, results)))
    text, known = headline(comparison), {mitigation["name"] for mitigation in previous.mitigations}
    new = [mitigation.name for mitigation in audit.risk.mitigations if mitigation.name not in known]
    shared = f"the joint effect of {len(new)} mitigations" if new[1:] else "the effect of it"
    effect = f"{text} This is {shared} and of any other change since the last audit."
    measurable = any(c.value is not None for c in decisive(comparison.changes))
    main = main_changes(comparison)
    dated = Paragraph(f"The previous audit, “{previous.title}”, is dated {w.day(previous.date)}.")
    shown = [dated, *comparison_exhibits(comparison)]
    whole = [change for change in main if not place(change.figure.within)]
    if notable := [c for c in whole if c.gained or c.lost or (c.clear and c.figure.evidence)]:
        caption = "The whole data: flags gained and lost, and clear changes in ratios and tests"
        shown.append(change_table(notable, caption))
    parts = [c for c in comparison.changes if place(c.figure.within) and c.old and c.new]
    if parts:
        gained, lost = sum(c.gained for c in parts), sum(c.lost for c in parts)
        where = "In the single jobs, places and periods that both audits have"
        shown.append(Paragraph(f"{where}, flags: {gained:,} new, {lost:,} gone."))
    if local := [*_worse_locally(comparison), *_new_locally(comparison)]:
        caption = "Single jobs and places: gaps that have clearly grown, or are new"
        more = w.sentences(
            f"The first {MOST_ROWS} of {len(local):,}." if local[MOST_ROWS:] else "",
            "This allows for the number of gaps, so the appendix can call more changes clear.",
        )
        shown.append(replace(change_table(local[:MOST_ROWS], caption), note=more))
    facts = {
        "previous": {
            "title": previous.title,
            "date": str(previous.date),
            "changes": [*map(record, main)],
        },
        "measured_effects": dict.fromkeys(new if measurable else [], effect),
    }
    return Section(
        shown, notes=[Prominent("context", f"Since the last audit. {text}")], facts=facts
    )


def record(change: Change) -> dict[str, Any]:
    """A change as JSON."""
    figure = change.figure
    return {
        **{"metric": figure.metric, "group": figure.group, "within": figure.within},
        **{"old": change.old and change.old.value, "new": change.new and change.new.value},
        **{"change": change.value, "low": change.low, "high": change.high, "paired": change.paired},
        **{"gained": change.gained, "lost": change.lost, "established": list(change.established)},
        **{"newly_measured": change.newly_measured, "exact": change.exact},
    }
