"""Raw and adjusted gaps as sentences, tables and charts. No word here names a cause."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from auditlib.measures.adjusted.controls import Unlikeness
from auditlib.measures.adjusted.models import MEAN, MEDIAN, Adjustment, GroupGap
from auditlib.measures.contrasts import Contrasts, from_behind, sides
from auditlib.results import words as w
from auditlib.results.charts import MOST_ROWS, Chart, interval_chart
from auditlib.results.claims import Finding, Verdicts, Words
from auditlib.results.exhibits import (
    Column,
    Exhibit,
    Paragraph,
    Table,
    by_group,
    column_of,
    not_assessed,
)
from auditlib.results.figures import Estimate, defined, group_label
from auditlib.settings.terms import Rules, Terms
from auditlib.stats.intervals import ALPHA

MOST_PARTS, MOST_GROUPS, MOST_DIFFERENCES = 5, 4, 3
NOTABLE = 0.1
"""A smaller standardised difference in a control is not listed."""
_BRACKETS = (
    "Brackets hold 95% intervals. One can leave out zero and still be chance, among so many tests."
)
Verdict = Callable[[Estimate], str]


class Lacking(NamedTuple):
    figures: list[Estimate]
    columns: dict[str, int]

    def sentence(self, what: str) -> str:
        if not (left := [e for e in self.figures if e.count]):
            return ""
        groups = w.groups((f"{e.label}, {e.count:,} of {e.total:,}" for e in left), 12)
        columns = w.listed(f"{name} ({n:,})" for name, n in self.columns.items() if n)
        return f"Left out for lack of {what}: {groups}. Missing values are in {columns}."


class Fitted(NamedTuple):
    model: Adjustment
    differences: list[Unlikeness]
    lacking: Lacking


@dataclass(frozen=True)
class Scale:
    """What the gaps are in: a decision, or an amount."""

    terms: Terms
    did: str
    """Completes "120 of 400 ...". For an amount, who has one."""
    amount: str = ""
    higher_is_better: bool = True
    places: int = 2

    @property
    def name(self) -> str:
        return f"“{self.amount}”" if self.amount else f"the share who {self.did}"

    @property
    def unit(self) -> str:
        return self.terms.unit if self.amount else "percentage points"

    @property
    def in_unit(self) -> str:
        return f", in {self.unit}" if self.unit else ""

    @property
    def gap_unit(self) -> str:
        """A gap between two percentages is in points."""
        if self.amount and self.unit.casefold() in ("%", "percent", "per cent"):
            return "percentage points"
        return self.unit if self.amount else "points"

    def show(self, value: float | None) -> str:
        return w.decimal(value, self.places) if self.amount else w.points(value)

    def size(self, value: float | None) -> str:
        return w.sentences(self.show(abs(defined(value))), self.gap_unit)

    def behind(self, gap: Estimate) -> bool:
        return (defined(gap.value) < 0) == self.higher_is_better

    def claimed(self, gap: Estimate, rules: Rules) -> bool:
        """A gap is tested if it has a value, and the group that is behind is protected."""
        return gap.value is not None and rules.protects(sides(gap, self.behind(gap))[0])

    def compared(self, gap: Estimate) -> tuple[str, str]:
        """A clause that starts from the group that is behind, and that gap's interval."""
        own, other = map(self.terms.members, sides(gap, self.behind(gap)))
        interval, size = from_behind(gap, self.show)[1], self.size(gap.value)
        if not self.amount:
            return f"{own} {self.did} {size} less often than {other}", interval
        side = "lower" if self.higher_is_better else "higher"
        return f"{self.name} was on average {size} {side} for {own} than for {other}", interval

    def _cells(self, gap: Estimate, how: str) -> tuple[str, str, str]:
        own, other = map(group_label, sides(gap, self.behind(gap)))
        side = "Lower" if self.higher_is_better else "Higher"
        what = f"{side} {self.name}" if self.amount else f"Fewer {self.did}"
        return own, f"{what} than {other}{how}", f"{self.size(gap.value)} ({self.compared(gap)[1]})"

    def raw_words(self, averages: Sequence[Estimate], gap: Estimate) -> Words:
        said, interval = self.compared(gap)
        plain = f"Among those who {self.did}, {said}." if self.did else f"In all, {said}."
        means = (next(e for e in averages if e.group == g) for g in sides(gap, self.behind(gap)))
        both = " against ".join(f"{self.show(e.value)} (of {e.total:,})" for e in means)
        sentence = f"{plain} The means are {both} (95% interval of the gap, {interval})."
        return Words(sentence, *self._cells(gap, ""), plain=plain, adverse=True)

    def words_within(self, job: str, gap: Estimate) -> Words:
        said, interval = self.compared(gap)
        plain = f"Comparing only those in the same {job}, {said}."
        sentence = f"{plain} Its 95% interval is {interval}."
        return Words(sentence, *self._cells(gap, f", in the same {job}"), plain=plain, adverse=True)

    def with_curves(self, gap: GroupGap) -> str:
        if not gap.straight:
            return ""
        what, show = ("gap", self.show) if self.amount else ("odds ratio", w.decimal)
        return (
            f"The adjusted {what} of {gap.raw.label} is {show(gap.tested.value)} when the "
            f"controls' effects may curve, and {show(gap.straight.value)} by straight lines."
        )

    def adjusted_words(self, model: Adjustment, gap: GroupGap, _: Estimate) -> Words:
        said, interval = self.compared(gap.adjusted)
        who = f" who {self.did} and were" if self.amount and self.did else ""
        plain = f"Among {self.terms.people}{who} alike in {alike_in(model)}, {said}."
        way = "" if self.behind(gap.raw) == self.behind(gap.adjusted) else " the other way"
        odds = ""
        if not self.amount:
            odds = f"The odds ratio of {gap.raw.label} is {w.in_full(gap.tested, w.decimal)}."
        sentence = w.sentences(
            plain,
            f"Its 95% interval is {interval}, and the raw gap {self.size(gap.raw.value)}{way}.",
            odds,
        )
        aside = "This does not show its cause: they may differ in other ways."
        held = "the controls" if model.controls[2:] else alike_in(model)
        cells = self._cells(gap.adjusted, f", among those alike in {held}")
        return Words(sentence, *cells, aside, plain, adverse=True)


def alike_in(model: Adjustment) -> str:
    names = [own.name for own in model.controls]
    return w.listed(names) if len(names) <= 5 else f"the {len(names)} controls"


def verdict_on(verdicts: Verdicts, tested: Container[object], figure: Estimate) -> str:
    if figure.value is None or figure.key not in tested:
        return "Not assessed" if figure.value is None else "Not tested"
    if not verdicts.judged:
        return "Not yet judged"
    return "More than chance" if verdicts.established(figure) else "Could be chance"


def _against(groups: Contrasts) -> str:
    by = groups.tally.terms.grouping(groups.by)
    return f"{w.capital(by)}, against {group_label(groups.reference)}"


def gaps_chart(
    scale: Scale, models: Sequence[Adjustment], raw: Sequence[tuple[Contrasts, list[Estimate]]]
) -> Chart | None:
    rows: list[tuple[str, Estimate | None]] = []
    adjusted = [model for model in models if any(g.adjusted.value is not None for g in model.gaps)]
    for model in adjusted:
        rows.append((_against(model.groups), None))
        for gap in model.gaps:
            rows += [
                (f"{gap.raw.label}: raw", gap.raw),
                (f"{gap.raw.label}: among those alike", gap.adjusted),
            ]
    for groups, gaps in raw:
        if gaps and groups.by not in [model.groups.by for model in adjusted]:
            rows += [(_against(groups), None), *((gap.label, gap) for gap in gaps)]
    if not rows:
        return None
    side = "Left" if scale.higher_is_better else "Right"
    some = f" These are the first {MOST_ROWS} rows." if rows[MOST_ROWS:] else ""
    some += " Those who lack a control are left out." if adjusted else ""
    return interval_chart(
        rows[:MOST_ROWS],
        caption=f"The gap in {scale.name}. {side} of the dashed line is worse for the group.{some}",
        alt="Each group's gap to the reference, with its 95% interval, as in the tables.",
        axis=f"Gap{scale.in_unit}, with its 95% interval",
        line=0,
        scale=1 if scale.amount else 100,
        show=scale.show,
    )


def amounts_table(
    scale: Scale,
    groups: Contrasts,
    averages: list[Estimate],
    gaps: list[Estimate],
    lacking: Lacking,
    verdict: Verdict,
) -> Iterator[Exhibit]:
    by, lacks = scale.terms.grouping(groups.by), lacking.sentence("an amount")
    if not gaps:
        yield not_assessed(w.sentences(f"gaps by {by}: {groups.why_none}.", lacks))
        return
    found = {gap.label: gap for gap in gaps}

    def result(label: str) -> str:
        other = "Reference" if label == group_label(groups.reference) else "Too small"
        return verdict(found[label]) if label in found else other

    def gap(label: str) -> str:
        return w.with_interval(found[label], scale.show) if label in found else ""

    columns = [
        Column("Group", "label"),
        column_of(MEAN, w.capital(scale.terms.people), "total", w.number),
        *(column_of(metric, show=scale.show) for metric in (MEAN, MEDIAN)),
        Column("Gap in means (95% interval)", "label", gap),
        Column("Result", lambda row: result(row.label)),
    ]
    among = f", among those who {scale.did}" if scale.did else ""
    better = f"{'Higher' if scale.higher_is_better else 'Lower'} is better for the person."
    note = w.sentences(better, _BRACKETS, groups.unassessed(), lacks)
    yield Table(f"{scale.name} by {by}{scale.in_unit}{among}", by_group(averages), columns, note)


def adjusted(scale: Scale, fitted: Sequence[Fitted], verdict: Verdict) -> Iterator[Exhibit]:
    for own in fitted:
        yield from _gaps_table(scale, own, verdict)
    yield from _parts_chart(scale, [gap for own in fitted for gap in own.model.gaps if gap.parts])
    unlike: list[Unlikeness] = []
    for own in fitted:
        for gap in own.model.gaps:
            found = [d for d in own.differences if d.figure.group == gap.raw.group]
            found.sort(key=lambda d: -round(abs(defined(d.figure.value)), 9))
            unlike += [
                d for d in found[:MOST_DIFFERENCES] if abs(defined(d.figure.value)) >= NOTABLE
            ]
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
        )
    elif any(own.differences for own in fitted):
        yield Paragraph(f"No control differs between groups by {NOTABLE} standard deviations.")


def _gaps_table(scale: Scale, fitted: Fitted, verdict: Verdict) -> Iterator[Exhibit]:
    model, lacks = fitted.model, fitted.lacking.sentence("a control")
    by = scale.terms.grouping(model.groups.by)
    if model.reason:
        yield not_assessed(w.sentences(f"adjusted gaps by {by}: {model.reason}.", lacks))
        return

    def column(heading: str, name: str, show: Callable[[float | None], str]) -> Column:
        return Column(heading, name, lambda e: w.with_interval(e, show))

    columns = [
        Column("Group", "raw.label"),
        Column(w.capital(scale.terms.people), "raw.total", w.number),
        column("Raw gap", "raw", scale.show),
        column("Adjusted gap", "adjusted", scale.show),
    ]
    if not scale.amount:
        columns.insert(3, Column("Raw odds ratio", "raw_odds.value", w.decimal))
        columns.append(column("Adjusted odds ratio", "tested", w.decimal))
    columns.append(Column("Adjusted gap is", lambda gap: verdict(gap.tested)))
    curved = w.groups(gap.raw.label for gap in model.gaps if gap.curved)
    apart = w.groups(gap.raw.label for gap in model.gaps if gap.apart)
    borrowed = w.groups(gap.raw.label for gap in model.gaps if gap.borrowed)
    note = w.sentences(
        _BRACKETS,
        f"The reference has {model.groups.n[model.groups.top]:,}.",
        f"Controls: {w.listed(own.name for own in model.controls)}.",
        *(f"{g.raw.label}: {g.tested.reason}." for g in model.gaps if g.tested.value is None),
        curved and f"For {curved}, the gap is no longer clear if the controls' effects may curve.",
        *map(scale.with_curves, model.gaps),
        "The table has the curved figures there." if any(g.bent for g in model.gaps) else "",
        borrowed and f"For {borrowed}, it is no longer clear if the other groups are left out.",
        apart
        and f"For {apart}, the model has only that group and the reference, since the other "
        "groups moved its gap.",
        *(
            f"{g.raw.label}: not tested, since missing values could account for it."
            for g in model.gaps
            if g.unsafe
        ),
        *model.notes,
        model.unseen,
        model.groups.unassessed(),
        lacks,
    )
    caption = f"{_against(model.groups)}: the gap in {scale.name}{scale.in_unit}"
    yield Table(caption, model.gaps, columns, note)


def _parts_chart(scale: Scale, gaps: Sequence[GroupGap]) -> Iterator[Exhibit]:
    if not gaps:
        return

    def clarity(gap: GroupGap) -> float:
        return -abs(defined(gap.raw.value)) / max(
            defined(gap.raw.high) - defined(gap.raw.low), 1e-300
        )

    def left(gap: GroupGap) -> Estimate:
        return replace(gap.linear or gap.straight or gap.adjusted, low=None, high=None)

    def title(gap: GroupGap) -> str:
        pair = f"{gap.raw.label} against {group_label(gap.raw.reference)}"
        return f"{pair}: raw gap {scale.show(gap.raw.value)}"

    rows: list[tuple[str, Estimate | None]] = []
    first, *others = sorted(gaps, key=clarity)
    drawn = [first, *(g for g in others if min(defined(g.raw.p_value), g.p) < ALPHA)][:MOST_GROUPS]
    for gap in drawn:
        parts = sorted(gap.parts, key=lambda e: -round(abs(defined(e.value)), 12))
        rows += [(title(gap), None), *((str(e.within["control"]), e) for e in parts[:MOST_PARTS])]
        if rest := parts[MOST_PARTS:]:
            total = replace(rest[0], value=sum(defined(e.value) for e in rest))
            rows.append((w.counted(len(rest), "other control"), total))
        rows.append(("Not accounted for", left(gap)))
    some = ", where that is clearest" if len(drawn) < len(gaps) else ""
    simpler = (
        ""
        if scale.amount and not any(gap.bent for gap in gaps)
        else " They come from a simpler model, so the last can differ from the adjusted gap."
    )
    but = ", but for rounding" if any(gap.raw.rounded_to for gap in gaps) else ""
    yield interval_chart(
        rows,
        caption=f"How much of the gap each control accounts for{some}. The parts add up to the "
        f"raw gap{but}.{simpler}",
        alt="Each control's part of each gap. A table in the appendix has the figures.",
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
            ("Not accounted for", left(gap)),
        ]
    ]
    columns = [Column("Control", 1), Column("Its part", 2, scale.show)]
    caption = f"The controls' parts of the gap in {scale.name}{scale.in_unit}"
    yield Table(caption, table, columns, band=lambda row: row[0], appendix=True)


def remarks(scale: Scale, fitted: Sequence[Fitted], verdicts: Verdicts) -> Iterator[Finding]:
    """Of the adjusted gaps that are not established: which are only averages, and what became of
    each clear raw gap."""
    gaps = [g for own in fitted for g in own.model.gaps if not verdicts.established(g.tested)]
    for gap in (gap for gap in gaps if gap.varies_with):
        yield Finding(
            "context",
            f"{gap.raw.label} against {group_label(gap.raw.reference)}, in {scale.name}: the slope "
            f"on {w.listed(gap.varies_with)} differs between the two. So their adjusted gap is "
            "only an average, and can be larger, or reversed, for some of them.",
        )
    unassessed: dict[str, list[str]] = {}
    for model in (own.model for own in fitted):
        if model.reason:
            unassessed.setdefault(model.reason, []).append(scale.terms.grouping(model.groups.by))
        for gap in () if model.reason else model.gaps:
            raw, left = gap.raw, gap.adjusted
            if defined(raw.p_value) >= 0.01 or gap.unsafe or verdicts.established(gap.tested):
                continue
            about = f"{raw.label} against {group_label(raw.reference)}, in {scale.name}"
            if left.value is None:
                yield Finding("unsettled", f"{about}: no adjusted gap, since {left.reason}.")
                continue
            size = w.sentences(scale.show(raw.value), scale.gap_unit)
            text = (
                f"{about}: among those with every control known, a raw gap of {size} is "
                f"{w.in_full(left, scale.show)} among those alike in {alike_in(model)}. That is "
                "not established. It removes no flag or finding, and does not show that the "
                "controls are fair grounds."
            )
            yield Finding("context", w.sentences(text, scale.with_curves(gap), model.unseen))
    for why, names in unassessed.items():
        yield Finding(
            "context", f"The gap in {scale.name} by {w.listed(names)} was not adjusted: {why}."
        )
