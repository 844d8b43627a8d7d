"""Does the gap remain among people who are alike? Do groups get different amounts?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice

import numpy as np

from auditlib.arguments import checked
from auditlib.errors import InputError
from auditlib.measures.adjusted import controls as c
from auditlib.measures.adjusted import wording
from auditlib.measures.adjusted.models import (
    ADJUSTED_AMOUNT,
    CURVED_AMOUNT,
    GAP,
    MEAN,
    MEDIAN,
    Adjustment,
    adjust,
    raw_gaps,
)
from auditlib.measures.adjusted.parts import (
    Parts,
    dividing,
    free,
    if_gone,
    in_named_parts,
    mostly_left_out,
    not_held_equal,
    same_groups,
)
from auditlib.measures.adjusted.rounding import Rounding, on_rounding, rounding_for
from auditlib.measures.adjusted.wording import Fitted, Lacking, Scale
from auditlib.measures.contrasts import (
    Contrasts,
    Tested,
    main_outcome,
    places_for,
    results_of,
)
from auditlib.measures.tools import of_each_tool
from auditlib.results import words as w
from auditlib.results.claims import Claim, Family, Finding, Verdicts
from auditlib.results.exhibits import Exhibit, Heading, Paragraph, not_assessed
from auditlib.results.figures import Caution, Estimate, Metric, declare, defined, place
from auditlib.results.result import Result, Section
from auditlib.rows import Singles
from auditlib.stats.distributions import middle_pair
from auditlib.stats.intervals import ALPHA, Floats, Mask
from auditlib.stats.repeats import Sample
from auditlib.tally import YES, By, Tally, group_codes, group_list, groupings

LEFT_OUT = declare(Metric("lacking_value", "People who lack a value", "count", table="Controls"))
MOST_OF_IT = 0.85


@checked
@of_each_tool("controls")
def adjusted_gaps(tally: Tally, by: By, *, min_share: float | None = None) -> Result:
    """Each group's gap to the reference in the favourable decision, raw and with the controls.

    It is a logistic regression on the group and the tally's `controls`, among those who have them
    all. The reference is the named one, or else the largest group. With no decision, the outcome is
    a score better than the median. The controls' parts are Gelbach's (2016).

    >>> mapped = {"decision": "hired", "controls": "qualified", "count": "people"}
    >>> alike = auditlib.tally_frame(frame, "sex", **mapped)
    >>> figures = auditlib.adjusted_gaps(alike, "sex").to_frame().set_index("metric").value
    >>> figures[["unadjusted_difference", "adjusted_difference"]].round(2).tolist()
    [-0.2, -0.2]
    """
    if not (tally.rows and tally.rows.controls):
        raise InputError("This needs `controls`. Name their columns.")
    if not (outcome := main_outcome(tally)):
        why = "controls need a decision or a score, or else an amount."
        return Section([] if tally.has("amount") else [not_assessed(why)])
    known, y = results_of(outcome, tally.rows)
    scale = Scale(tally.terms, outcome.did)
    return Gaps(scale, *_fitted(tally, by, y, known, scale, min_share))


@checked
@of_each_tool("amount")
def amount_gaps(tally: Tally, by: By, *, min_share: float | None = None) -> Result:
    """Each group's mean amount less the reference's and, with `controls`, the same adjusted.

    Both are by least squares, with HC3 errors. With a decision, only those who got the favourable
    one take part. The reference is the named one, or else the largest group. If the tally has
    jobs or employers, the gaps are also found within each.

    >>> import pandas as pd
    >>> wages = pd.DataFrame({"sex": ["F", "M"] * 20 + ["M"], "pay": [*range(40, 80), 60]})
    >>> paid = auditlib.tally_frame(wages, "sex", amount="pay")
    >>> figures = auditlib.amount_gaps(paid, "sex").to_frame()
    >>> figures[figures.metric == "amount_difference"].value.round(2).tolist()
    [-1.0]
    """
    if not (rows := tally.rows) or not rows.amount:
        raise InputError("This needs an amount. Name its column with `amount`.")
    y, due = rows.amount.values, np.ones(len(rows.cell), dtype=bool)
    if tally.has("decision"):
        due = tally.fact("decision")[rows.cell] == YES
    among = f"were {tally.terms.selected}" if tally.has("decision") else ""
    share, known = tally.rules.but(min_share=min_share).min_share, due & rows.amount.known
    places = places_for(y[known], rows.sample[known])
    scale = Scale(tally.terms, among, rows.amount.name, tally.directions.more_is_better, places)
    controlled = [
        np.all([known, *(own.known for own in rows.controls if own.attribute not in names)], axis=0)
        for names in groupings(by)
    ]
    rounded = rounding_for(tally, groupings(by), known, controlled + in_named_parts(tally))
    tables = []
    for names in groupings(by):
        groups = Contrasts(tally, rows, names, known, share)
        lacking = _lacking(tally, rows, names, due, {rows.amount.name: rows.amount.known}, "amount")
        gaps = [Tested(rounded(e, groups), p) for e, p in raw_gaps(groups, y[groups.used], GAP)]
        averages = [*_averages(groups, y[groups.used], rounded)]
        tables.append(Amounts(groups, averages, gaps, lacking))
    fitted, warnings = _fitted(tally, by, y, known, scale, share) if rows.controls else ([], [])
    for model, gap in ((own.model, gap) for own in fitted for gap in own.model.gaps):
        gap.raw, *gap.parts = (rounded(e, model.groups) for e in (gap.raw, *gap.parts))
    disguised = any(own.code == "control_is_outcome" for own in warnings)
    controls = () if disguised else rows.controls
    parts = [
        Parts(tally, f, groupings(by), known, controls, scale, share, rounded)
        for f in dividing(tally)
    ]
    warnings += _cautions(y[known], rows.sample[known])
    models = [own.model for own in fitted]
    without = [own for m in models for own in _without_the_few(m, parts, known, scale, share)]
    return Gaps(scale, fitted, warnings, tables, parts, without)


def _without_the_few(
    model: Adjustment, parts: Sequence[Parts], known: Mask, scale: Scale, share: float
) -> Iterator[tuple[Estimate, str]]:
    """Each clear adjusted gap that goes without the few employers, or else jobs, that stand out."""
    tally, by = model.groups.tally, model.groups.by
    y = defined(defined(tally.rows).amount).values

    @cache
    def without(own: Parts, few: tuple[str, ...]) -> list[Estimate]:
        [again], _ = _fitted(tally, [by], y, known & ~own.rows_in(tally, few), scale, share)
        return [gap.tested for gap in again.model.gaps]

    for gap in (gap.tested for gap in model.gaps if gap.p < ALPHA):
        standing = ((own, few) for own in reversed(parts) if (few := own.surest(gap)))
        for own, few in islice(standing, 1):
            for rest in (e for e in without(own, tuple(few)) if same_groups(e, gap)):
                yield from if_gone(scale, "adjusted gap", gap, rest, few)


def _cautions(y: Floats, sample: Sample) -> Iterator[Caution]:
    squares = (y - sample.mean(y)) ** 2 if sample.size >= 100 else np.zeros(1)
    if squares.max() > (sample.count @ squares if squares.any() else 0) / 3:
        yield Caution(
            "amount_outlier",
            "One amount is so far from the rest that it can hide or make a gap in the means. The "
            "medians are not affected.",
            "If it is a slip, correct it. Otherwise it can be left out with `data.where`.",
        )


@dataclass
class Amounts:
    groups: Contrasts
    averages: list[Estimate]
    gaps: list[Tested]
    lacking: Lacking


def _averages(groups: Contrasts, y: Floats, rounded: Rounding) -> Iterator[Estimate]:
    for i in np.flatnonzero(groups.shown):
        values, sample = y[groups.code == i], groups.sample[groups.code == i]
        order = np.argsort(values)
        middle = sum(middle_pair(values[order], sample.count[order])) / 2
        yield rounded(MEAN(groups.groups[i], {}, sample.mean(values), total=sample.size), groups)
        yield MEDIAN(groups.groups[i], {}, middle, total=sample.size)


def _lacking(
    tally: Tally,
    rows: Singles,
    by: tuple[str, ...],
    due: Mask,
    known: dict[str, Mask],
    outcome: str,
) -> Lacking:
    """Those who would take part but for a missing value, by group and by column."""
    groups, count = group_list(tally.groups, by), rows.sample.count * due
    code, whole = (
        group_codes(tally.groups, by)[rows.cell] + 1,
        np.all([*known.values(), due], axis=0),
    )
    everyone, kept = (np.bincount(code, own, len(groups) + 1)[1:] for own in (count, count * whole))
    figures = [
        LEFT_OUT(group, {"outcome": outcome}, int(n - k), count=int(n - k), total=int(n))
        for group, n, k in zip(groups, everyone, kept, strict=True)
        if n
    ]
    return Lacking(figures, {name: int(count @ (~own & (code > 0))) for name, own in known.items()})


def _fitted(
    tally: Tally, by: By, y: Floats, known: Mask, scale: Scale, min_share: float | None
) -> tuple[list[Fitted], list[Caution]]:
    rows, binary, warnings = defined(tally.rows), not scale.amount, []
    share, given = tally.rules.but(min_share=min_share).min_share, {}
    own_y, sample = y[known], rows.sample[known]
    for control in (own[known] for own in rows.controls if not own.attribute):
        near, how = c.closeness(control, own_y, sample, binary), ""
        if binary and c.follows_outcome(control, own_y, sample):
            how = "is filled in after one decision, and hardly ever after the other"
        elif near > (0.98 if binary and control.levels else 0.998 if binary else 0.99):
            how = "alone all but settles it"
        if how:
            given[control.name] = (
                f"the control “{control.name}” {how}, so it may be the outcome in disguise"
            )
            message = f"No adjusted gap in {scale.name} is given: {given[control.name]}."
            warnings.append(Caution("control_is_outcome", message, "Remove it from `controls`."))
        elif near > MOST_OF_IT:
            message = (
                f"The control “{control.name}” alone comes close to settling {scale.name}. If it "
                "is set with the outcome or after it, adjusting for it hides a gap."
            )
            warnings.append(Caution("control_near_outcome", message))
    fitted = []
    for names in groupings(by):
        controls = [own for own in rows.controls if own.attribute not in names]
        having = {own.name: own.known for own in controls if own.name not in given}
        whole = np.all([known, *having.values()], axis=0)
        groups = Contrasts(tally, rows, names, whole, share)
        used = [own[groups.used] for own in controls if own.name in having]
        why = next(iter(given.values()), "" if controls else "the only control is this attribute")
        model = adjust(groups, y[groups.used], used, binary, why)
        model.unseen = mostly_left_out(tally, names, known, whole)
        warnings += _uneven(model, Contrasts(tally, rows, names, known, share), y, scale)
        unlike = [found for own in model.controls for found in c.differences(groups, own)]
        outcome = "decision" if binary else "adjusted amount"
        fitted.append(
            Fitted(
                _without_rows(model), unlike, _lacking(tally, rows, names, known, having, outcome)
            )
        )
    return fitted, warnings


def _uneven(model: Adjustment, everyone: Contrasts, y: Floats, scale: Scale) -> Iterator[Caution]:
    """Marks each gap that is not the same among those with every control as among everyone."""
    own, groups = y[everyone.used], model.groups
    means, least = everyone.means(own), 0.05 * float(own.std()) if len(own) else 0
    for i, gap in zip(groups.compared, model.gaps, strict=False):
        raw, whole = defined(gap.raw.value), float(means[i] - means[groups.top])
        if abs(raw - whole) > max(defined(gap.raw.high) - raw, least):
            gap.shift = raw - whole
            yield Caution(
                "controls_missing_unevenly",
                f"For {gap.raw.label}, the raw gap in {scale.name} is {scale.show(whole)} among "
                f"everyone, but {scale.show(raw)} among those who have every control. So the "
                "adjusted gap may only reflect whose values are missing.",
                "Get the missing values, or drop that control.",
            )


def _without_rows(model: Adjustment) -> Adjustment:
    return replace(model, controls=[own[:0] for own in model.controls])


class Gaps(Result):
    def __init__(
        self,
        scale: Scale,
        fitted: Sequence[Fitted],
        warnings: Sequence[Caution],
        amounts: Sequence[Amounts] = (),
        parts: Sequence[Parts] = (),
        without: Sequence[tuple[Estimate, str]] = (),
    ) -> None:
        self.parts, self.without = parts, without
        self.scale, self.fitted, self.warnings, self.amounts = scale, fitted, warnings, amounts
        family, claims = Family.AMOUNTS if amounts else Family.ADJUSTED, []
        for table in amounts:
            for figure, p in table.gaps:
                if scale.claimed(figure, table.groups.tally.rules):
                    claims.append(
                        Claim(figure, p, family, partial(scale.raw_words, table.averages))
                    )
        figures = [
            e
            for t in amounts
            for e in (*t.averages, *(g.figure for g in t.gaps), *t.lacking.figures)
        ]
        outcome = {"outcome": "amount" if amounts else "decision"}
        for model, unlike, lacking in fitted:
            for gap in (
                gap for gap in model.gaps if gap.tested.value is not None and not gap.unsafe
            ):
                if scale.claimed(gap.adjusted, model.groups.tally.rules):
                    claims.append(
                        Claim(gap.tested, gap.p, family, partial(scale.adjusted_words, model, gap))
                    )
            figures += [e for gap in model.gaps for e in gap.figures] + lacking.figures
            figures += [replace(own.figure, within=own.figure.within | outcome) for own in unlike]
        self.estimates = figures + [e for own in parts for e in own.figures]
        self.estimates += [e for e, _ in without]
        self.claims = claims + [claim for own in parts for claim in own.claims]
        self.caveats = w.sentences_by_key(self._caveats())
        raw = [(t.groups, [g.figure for g in t.gaps]) for t in amounts]
        self.chart = wording.gaps_chart(scale, [own.model for own in fitted], raw)

    def _caveats(self) -> Iterator[tuple[object, str]]:
        whole: dict[object, Estimate] = {
            g.figure.key: g.figure for t in self.amounts for g in t.gaps
        }
        closest = [own for own in self.parts if own.holds_all][:1]
        for parts in self.parts:
            yield from parts.caveats
            for e in (claim.figure for claim in parts.together if parts.unequal):
                yield from ((e.key, own.without_controls(e)) for own in closest)
        for parts in closest or self.parts:
            yield from parts.on_pooled(whole)
        yield from self._on_adjusted()
        averages = [claim.figure for claim in self.claims if not place(claim.figure.within)]
        alike = [pair for parts in self.parts for pair in parts.without]
        for e in averages:
            adjusted = (
                self.without if e.metric in (ADJUSTED_AMOUNT.name, CURVED_AMOUNT.name) else ()
            )
            own = [text for rest, text in adjusted if same_groups(rest, e)]
            plain = [text for rest, text in alike if same_groups(rest, e)]
            yield from ((e.key, text) for text in own or plain)

    def _on_adjusted(self) -> Iterator[tuple[object, str]]:
        if not self.fitted:
            return
        tally = self.fitted[0].model.groups.tally
        left = free(tally, defined(tally.rows).controls)
        closest = [own for own in self.parts if {*left} & {*own.facts}]
        closest = sorted(closest, key=lambda own: own.holds_all)[-1:]
        for model, gap in ((own.model, gap) for own in self.fitted for gap in own.model.gaps):
            varies = w.listed(gap.varies_with)
            average = varies and f"That is an average: it varies with {varies}."
            pools = (
                not_held_equal(tally, left),
                *(own.without_controls(gap.adjusted) for own in closest),
            )
            curves = self.scale.with_curves(gap)
            yield gap.tested.key, w.sentences(*pools, curves, average, model.unseen)

    def exhibits(self, verdicts: Verdicts) -> Iterator[Exhibit]:
        scale, tested = self.scale, {claim.figure.key for claim in self.claims}
        verdict = partial(wording.verdict_on, verdicts, tested)
        if self.claims:
            clearest = min(self.claims, key=lambda claim: claim.p)
            sure = f" {verdict(clearest.figure)}." if verdicts.judged else ""
            said = clearest.words(clearest.figure).headline + sure
            text = f"{said} {self.caveats.get(clearest.figure.key, '')}"
            yield Paragraph(text.strip(), "The clearest gap:")
        if rounded := on_rounding(self.estimates):
            yield Paragraph(rounded)
        yield from filter(None, [self.chart])
        for own in self.amounts:
            gaps = [gap.figure for gap in own.gaps]
            yield from wording.amounts_table(
                scale, own.groups, own.averages, gaps, own.lacking, verdict
            )
        if self.amounts and self.fitted:
            yield Heading(f"Among {scale.terms.people} who are alike")
        yield from wording.adjusted(scale, self.fitted, verdict)
        for parts in self.parts:
            yield from parts.exhibits(verdict)

    def remarks(self, verdicts: Verdicts) -> Iterator[Finding]:
        return wording.remarks(self.scale, self.fitted, verdicts)
