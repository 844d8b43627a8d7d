"""Raw and adjusted gaps as tables and charts. No word here names a cause."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import NamedTuple

from auditlib.disclosure import on_merging
from auditlib.measures.adjusted.checks import Lacking
from auditlib.measures.adjusted.controls import Unlikeness
from auditlib.measures.adjusted.models import MEAN, MEDIAN, Adjustment, GroupGap
from auditlib.measures.adjusted.wording import Scale, alike_in
from auditlib.measures.contrasts import FEWEST, Contrasts
from auditlib.measures.gaps.amounts import MOST_PARTS, Fitted
from auditlib.results import words as w
from auditlib.results.charts import MOST_ROWS, Chart, interval_chart
from auditlib.results.claims import Finding, Prominent, Verdicts
from auditlib.results.exhibits import (
    Column,
    Exhibit,
    Heading,
    Paragraph,
    Table,
    by_group,
    column_of,
    not_assessed,
)
from auditlib.results.figures import Estimate, defined, group_label
from auditlib.results.gaps import Footnote
from auditlib.results.sentences import chance_column
from auditlib.stats.intervals import ALPHA

MOST_CONTROLS, MOST_GROUPS, MOST_DIFFERENCES, CLEAREST = 5, 4, 3, 8
NOTABLE = 0.1
"""A smaller standardised difference in a control is not listed."""


class Amounts(NamedTuple):
    """One grouping's gaps with no control."""

    groups: Contrasts
    averages: list[Estimate]
    views: list[list[Fitted]]
    """The pooled ones first."""
    lacking: Lacking

    @property
    def figures(self) -> list[Estimate]:
        gaps = (fit.gap.estimate for view in self.views for fit in view)
        return [*self.averages, *gaps, *self.lacking.figures]


class Adjusted(NamedTuple):
    """One grouping's gaps with the controls."""

    models: list[Adjustment]
    """The one that holds only the controls equal is first."""
    tested: list[GroupGap]
    lacking: Lacking
    unseen: Footnote | None

    def figures(self, outcome: str) -> list[Estimate]:
        first, *held = self.models
        found = [e for gap in first.gaps for e in (*gap.pooled_figures, *gap.figures)]
        found += [e for model in held for gap in model.gaps for e in gap.figures]
        unlike = (difference.figure for difference in first.differences)
        found += [replace(e, within=e.within | {"outcome": outcome}) for e in unlike]
        return found + self.lacking.figures


class InOnePart(NamedTuple):
    raw: Estimate
    tested: Fitted
    not_held: list[str]


def _against(groups: Contrasts) -> str:
    by = groups.tally.terms.grouping(groups.by)
    return f"{w.capital(by)}, against {group_label(groups.reference)}"


def gaps_chart(
    scale: Scale, adjusted: Sequence[Adjusted], amounts: Sequence[Amounts]
) -> Chart | None:
    rows: list[tuple[str, Estimate | None]] = []
    drawn = {found.models[0].groups.by: found for found in adjusted if found.tested}
    for found in drawn.values():
        rows.append((_against(found.models[0].groups), None))
        for raw in (gap.raw for gap in found.models[0].gaps):
            alike = [gap.size for gap in found.tested if gap.raw.group == raw.group][:1]
            rows += [(f"{raw.label}: raw", raw)]
            rows += [(f"{raw.label}: among those alike", size) for size in alike]
    for groups, _, (raws, *_), _ in amounts:
        if raws and groups.by not in drawn:
            rows += [
                (_against(groups), None),
                *((f.gap.estimate.label, f.gap.estimate) for f in raws),
            ]
    if not rows:
        return None
    side = "Left" if scale.higher_is_better else "Right"
    some = f" These are the first {MOST_ROWS} rows." if rows[MOST_ROWS:] else ""
    some += " Those who lack a control are left out." if drawn else ""
    return interval_chart(
        rows[:MOST_ROWS],
        caption=f"The gap in {scale.name}. {side} of the dashed line is worse for the group.{some}",
        alt="Each group's gap to the reference, with its 95% interval, as in the tables.",
        axis=f"Gap{scale.in_unit}, with its 95% interval",
        line=0,
        scale=1 if scale.amount else 100,
        show=scale.show,
    )


def amounts_table(scale: Scale, amounts: Amounts, verdicts: Verdicts) -> Iterator[Exhibit]:
    groups, averages, views, lacking = amounts
    gaps = [fit.gap.estimate for fit in views[0]]
    by, lacks = scale.terms.grouping(groups.by), lacking.sentence("an amount")
    if not gaps:
        yield not_assessed(w.sentences(f"gaps by {by}: {groups.why_none}.", lacks))
        return
    found = {gap.label: gap for gap in gaps}

    def result(label: str) -> str:
        other = "Reference" if label == group_label(groups.reference) else "Too small"
        if label not in found:
            return other
        elsewhere = verdicts.judged and views[1:] and found[label].key not in verdicts.in_family
        return "See like for like" if elsewhere else verdicts.on(found[label])

    def gap(label: str) -> str:
        return scale.cell(found[label]) if label in found else ""

    columns = [
        Column("Group", "label"),
        column_of(MEAN, w.capital(scale.terms.people), "total", w.number),
        *(column_of(metric, show=scale.show) for metric in (MEAN, MEDIAN)),
        Column("Gap in means (95% interval)", "label", gap),
        chance_column(lambda row: result(row.label)),
    ]
    among = f", among those who {scale.did}" if scale.did else ""
    better = f"{'Higher' if scale.higher_is_better else 'Lower'} is better for the person."
    percent = "A gap in percent is between geometric means, which the largest amounts move less."
    note = w.sentences(better, percent if scale.percents else "", groups.unassessed(), lacks)
    yield Table(f"{scale.name} by {by}{scale.in_unit}{among}", by_group(averages), columns, note)


def like_for_like_table(
    scale: Scale, amounts: Sequence[Amounts], verdicts: Verdicts
) -> Iterator[Table]:
    rows = [fit.gap for found in amounts for view in found.views[1:] for fit in view]
    columns = [
        Column("Group", "estimate.label"),
        Column("Against", lambda gap: group_label(gap.reference)),
        Column("Held equal", lambda gap: w.capital(scale.terms.nouns(gap.view.hold))),
        Column("Gap (95% interval)", "estimate", scale.cell),
        chance_column(lambda gap: verdicts.on(gap.estimate)),
    ]
    note = w.sentences(
        "These have no other control, and leave out anyone who lacks what is held equal.",
        *(f"{gap.estimate.label}: {gap.estimate.reason}." for gap in rows if gap.estimate.reason),
    )
    if rows:
        yield Table(f"Gaps in {scale.name}, like for like{scale.in_unit}", rows, columns, note)


def parts_tables(scale: Scale, gaps: Sequence[InOnePart], verdicts: Verdicts) -> Iterator[Exhibit]:
    def alike(row: InOnePart) -> str:
        figure = row.tested.gap.estimate
        size = "" if figure.key == row.raw.key else w.with_interval(figure, scale.show)
        free = row.not_held and f"{w.listed(row.not_held, 3)} not held equal"
        return ", ".join(filter(None, (size, free or "")))

    def clarity(row: InOnePart) -> float:
        """A raw gap that the controls account for is worth showing too, though less so."""
        return float(min(row.tested.p, defined(row.raw.p_value) ** 0.5 if row.raw.value else 1))

    for dimension, same in groupby(gaps, lambda row: defined(row.tested.gap.view.each)):
        rows, noun = sorted(same, key=clarity), scale.terms.nouns([dimension])
        columns = [
            Column(w.capital(noun), "tested.gap.part"),
            Column("Group", "raw.label"),
            Column("Against", lambda row: group_label(row.raw.reference)),
            Column("Raw gap (95% interval)", "raw", partial(w.with_interval, show=scale.show)),
            *([Column("Among those alike", alike)] if any(map(alike, rows)) else []),
            chance_column(lambda row: verdicts.on(row.tested.gap.estimate)),
        ]
        note = w.sentences(
            f"The {CLEAREST} clearest of {len(rows):,}; the spreadsheet has them all."
            if rows[CLEAREST:]
            else "The clearest come first.",
            f"At most the {MOST_PARTS} largest are examined, and a group with under {FEWEST} "
            "people there is not compared.",
            on_merging((row.tested.gap.part for row in rows), noun),
        )
        yield Heading(f"Within each {noun}")
        caption = f"Gaps in {scale.name} within each {noun}{scale.in_unit}"
        yield Table(caption, rows[:CLEAREST], columns, note)


def adjusted_exhibits(
    scale: Scale, adjusted: Sequence[Adjusted], verdicts: Verdicts
) -> Iterator[Exhibit]:
    for found in adjusted:
        yield from _gaps_table(scale, found, verdicts)
    models = [found.models[0] for found in adjusted]
    last = {
        gap: [*_left_over(found.models, gap)]
        for found in adjusted
        for gap in found.models[0].gaps
        if gap.parts
    }
    yield from _parts_chart(scale, last)
    unlike: list[Unlikeness] = []
    for model in models:
        for gap in model.gaps:
            found_in = [d for d in model.differences if d.figure.group == gap.raw.group]
            found_in.sort(key=lambda d: -round(abs(defined(d.figure.value)), 9))
            notable = (d for d in found_in if abs(defined(d.figure.value)) >= NOTABLE)
            unlike += [*notable][:MOST_DIFFERENCES]
    note = (
        "A control that differs by group can stand in for the group, or carry an earlier bias. "
        "Adjusting for it then hides part of a real gap."
    )
    if unlike:
        columns = [
            Column("Control", "what"),
            Column("Group", "own", str),
            Column("Reference", "other", str),
            Column("Standardised difference", "figure.value", w.decimal),
        ]
        yield Table(
            "The controls that differ most by group",
            unlike,
            columns,
            f"{note} A standardised difference of 0.2 is commonly called small, and 0.8 large.",
            band=lambda d: f"{d.figure.label} against {group_label(d.figure.reference)}",
            appendix=True,
        )
    elif any(model.differences for model in models):
        yield Paragraph(f"No control differs between groups by {NOTABLE} standard deviations.")


def _gaps_table(scale: Scale, adjusted: Adjusted, verdicts: Verdicts) -> Iterator[Exhibit]:
    (first, *held), lacks = adjusted.models, adjusted.lacking.sentence("a control")
    if first.reason:
        by = scale.terms.grouping(first.groups.by)
        yield not_assessed(w.sentences(f"adjusted gaps by {by}: {first.reason}.", lacks))
        return

    models = {id(gap): model for model in adjusted.models if not model.reason for gap in model.gaps}
    rows = [gap for model in adjusted.models if not model.reason for gap in model.gaps]
    two = any(gap.flexible is not gap.straight for gap in rows)
    columns = [
        Column("Group", "raw.label"),
        Column(w.capital(scale.terms.people), "raw.total", w.number),
        Column(
            "Raw gap",
            lambda gap: w.with_interval(gap.raw, scale.show) if gap in first.gaps else "",
            str,
        ),
        *([Column("By straight lines", "straight.size", scale.cell)] if two else []),
        Column("Adjusted gap", "size", scale.cell),
        *(
            []
            if scale.amount
            else [Column("Adjusted odds ratio", "tested", partial(w.with_interval, show=w.decimal))]
        ),
        chance_column(lambda gap: verdicts.on(gap.tested)),
    ]
    note = w.sentences(
        "Brackets hold 95% intervals.",
        f"The reference has {first.groups.n[first.groups.top]:,}.",
        "The adjusted gap is of the two groups alone, and lets each control's effect curve. The "
        "one by straight lines is the usual model of every group at once, and is not tested."
        if two
        else "",
        *dict.fromkeys(
            f"{g.raw.label}: {g.tested.reason}." for g in rows if g.tested.value is None
        ),
        *(f"Not assessed with the same {w.listed(m.held)}: {m.reason}." for m in held if m.reason),
        *dict.fromkeys(
            f"{gap.raw.label}: not tested, since missing values could account for it."
            for gap in rows
            if gap.unsafe
        ),
        *first.notes,
        str(adjusted.unseen or ""),
        first.groups.unassessed(),
        lacks,
    )
    caption = f"{_against(first.groups)}: the gap in {scale.name}{scale.in_unit}"
    yield Table(
        caption, rows, columns, note, band=lambda gap: f"Alike in {alike_in(models[id(gap)], 30)}"
    )


def _left_over(models: Sequence[Adjustment], gap: GroupGap) -> Iterator[tuple[str, Estimate]]:
    """What the controls leave: the part that goes with any job or employer, and then the rest."""
    left = replace(gap.linear or gap.straight.size, low=None, high=None)
    for model in models[:0:-1]:
        same = (
            other.straight.size.value for other in model.gaps if other.raw.group == gap.raw.group
        )
        if (rest := next(same, None)) is not None:
            yield (
                f"{w.listed(model.held)}, beyond those",
                replace(left, value=defined(left.value) - rest),
            )
            left = replace(left, value=rest)
            break
    yield "Not accounted for", left


def _parts_chart(
    scale: Scale, last: Mapping[GroupGap, list[tuple[str, Estimate]]]
) -> Iterator[Exhibit]:
    if not (gaps := [*last]):
        return

    def clarity(gap: GroupGap) -> float:
        return -abs(defined(gap.raw.value)) / max(
            defined(gap.raw.high) - defined(gap.raw.low), 1e-300
        )

    def title(gap: GroupGap) -> str:
        pair = f"{gap.raw.label} against {group_label(gap.raw.reference)}"
        return f"{pair}: raw gap {scale.show(gap.raw.value)}"

    rows: list[tuple[str, Estimate | None]] = []
    first, *others = sorted(gaps, key=clarity)
    drawn = [first, *(g for g in others if min(defined(g.raw.p_value), g.p) < ALPHA)][:MOST_GROUPS]
    for gap in drawn:
        parts = sorted(gap.parts, key=lambda e: -round(abs(defined(e.value)), 12))
        rows += [
            (title(gap), None),
            *((str(e.within["control"]), e) for e in parts[:MOST_CONTROLS]),
        ]
        if rest := parts[MOST_CONTROLS:]:
            total = replace(rest[0], value=sum(defined(e.value) for e in rest))
            rows.append((w.counted(len(rest), "other control"), total))
        rows += last[gap]
    some = ", where that is clearest" if len(drawn) < len(gaps) else ""
    simpler = (
        ""
        if scale.amount and all(gap.flexible is gap.straight for gap in gaps)
        else " They come from a simpler model, so the last can differ from the adjusted gap."
    )
    but = ", but for rounding" if any(gap.raw.rounded_to for gap in gaps) else ""
    yield interval_chart(
        rows,
        caption=f"How much of the gap each control accounts for{some}. The parts add up to the "
        f"raw gap{but}.{simpler}",
        alt="Each control's part of each gap. Each has its figure beside it.",
        axis=f"Part of the gap{scale.in_unit}",
        line=0,
        scale=1 if scale.amount else 100,
        show=scale.show,
    )
    table = [
        (title(gap), name, e.value)
        for gap in gaps
        for name, e in [
            *((e.within["control"], e) for e in gap.parts),
            *last[gap],
        ]
    ]
    columns = [Column("Control", 1), Column("Its part", 2, scale.show)]
    caption = f"The controls' parts of the gap in {scale.name}{scale.in_unit}"
    yield Table(caption, table, columns, band=lambda row: row[0], appendix=True, printed=False)


def adjusted_remarks(
    scale: Scale, adjusted: Sequence[Adjusted], verdicts: Verdicts
) -> Iterator[Finding]:
    """Of the adjusted gaps that are not established: which are only averages, and what became of
    each clear raw gap."""
    unassessed: dict[str, list[str]] = {}
    for models, tested, _, unseen in adjusted:
        if (first := models[0]).reason:
            unassessed.setdefault(first.reason, []).append(scale.terms.grouping(first.groups.by))
            continue
        for pooled in first.gaps:
            same = [gap for gap in tested if gap.raw.group == pooled.raw.group] or [pooled]
            if any(verdicts.established(gap.tested) for gap in same):
                continue
            raw, gap = pooled.raw, same[0]
            about = f"{raw.label} against {group_label(raw.reference)}, in {scale.name}"
            if gap.varies_with:
                yield Finding(
                    "context",
                    f"{about}: the slope on {w.listed(gap.varies_with)} differs between the two. "
                    "So their adjusted gap is only an average, and can be larger, or reversed, for "
                    "some of them.",
                )
            if defined(raw.p_value) >= 0.01 or gap.unsafe:
                continue
            if gap.size.value is None:
                yield Finding("unsettled", f"{about}: no adjusted gap, since {gap.size.reason}.")
                continue
            model = next(model for model in models if gap in model.gaps)
            text = (
                f"{about}: among those with every control known, a raw gap of "
                f"{w.sentences(scale.show(raw.value), scale.gap_unit)} is "
                f"{w.in_full(gap.size, scale.show)} among those alike in {alike_in(model)}. "
                "That is not shown to be more than chance. It removes no flag or finding, and does "
                "not show that the controls are fair grounds."
            )
            yield Finding("context", w.sentences(text, str(unseen or "")))
    for why, names in unassessed.items():
        yield Prominent(
            "context", f"The gap in {scale.name} by {w.listed(names)} was not adjusted: {why}."
        )
