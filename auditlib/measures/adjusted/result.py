"""Does the gap remain among people who are alike? Do groups get different amounts?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from auditlib.arguments import checked
from auditlib.errors import InputError
from auditlib.measures.adjusted import checks, tables
from auditlib.measures.adjusted.models import MEDIAN
from auditlib.measures.adjusted.rounding import on_rounding, rounding_for
from auditlib.measures.adjusted.wording import Scale
from auditlib.measures.contrasts import main_outcome, places_for, results_of
from auditlib.measures.gaps.amount_claims import (
    amount_claims,
    in_one_part,
    in_the_whole,
    mostly_left_out,
)
from auditlib.measures.gaps.amounts import ComparedAmounts, Fitted, Modelled
from auditlib.measures.gaps.breakdowns import AmountParts
from auditlib.measures.gaps.claims import on_the_holding
from auditlib.measures.gaps.views import cells_of, dividing, gaps, like_for_like_views, views_of
from auditlib.measures.tools import of_each_tool
from auditlib.results import words as w
from auditlib.results.claims import Claim, Family, Finding, Prominent, Verdicts
from auditlib.results.exhibits import Exhibit, Heading, Paragraph, not_assessed
from auditlib.results.figures import Caution, Estimate, defined, group_label
from auditlib.results.gaps import Caveat, Footnote, Gap
from auditlib.results.result import Result, Section
from auditlib.results.views import View
from auditlib.stats.distributions import middle_pair
from auditlib.stats.intervals import ALPHA, Floats, Mask
from auditlib.tally import YES, By, Tally, groupings, is_named


@checked
@of_each_tool("controls")
def adjusted_gaps(tally: Tally, by: By, *, min_share: float | None = None) -> Result:
    """Each group's gap to the reference in the favourable decision, raw and with the controls.

    It is a logistic regression on the group and the tally's `controls`, among those who have them
    all, and again with any job and employer held equal. The reference is the named one, or else the
    largest group. With no decision, the outcome is a score better than the median. The controls'
    parts are Gelbach's (2016).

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
    values, scale = results_of(outcome, tally.rows), Scale(tally.terms, outcome.did)
    disguised, warnings = checks.on_controls(tally.rows, *values, scale)
    share = tally.rules.but(min_share=min_share).min_share
    decision = Modelled(
        tally, scale.measure, lambda _: values, share, binary=True, disguised=disguised
    )
    found = gaps(tally, decision, groupings(by), like_for_like_views(tally))
    return ModelledGaps(scale, found, warnings)


@checked
@of_each_tool("amount")
def amount_gaps(tally: Tally, by: By, *, min_share: float | None = None) -> Result:
    """Each group's mean amount less the reference's and, with `controls`, the same adjusted.

    Both are by least squares, with HC3 errors. With a decision, only those who got the favourable
    one take part. The reference is the named one, or else the largest group. If the tally has
    jobs or employers, the gaps are also found with those held equal, in each, and without each.

    >>> import pandas as pd
    >>> wages = pd.DataFrame({"sex": ["F", "M"] * 20 + ["M"], "pay": [*range(40, 80), 60]})
    >>> paid = auditlib.tally_frame(wages, "sex", amount="pay")
    >>> figures = auditlib.amount_gaps(paid, "sex").to_frame()
    >>> figures[figures.metric == "amount_difference"].value.round(2).tolist()
    [-1.0]
    """
    if not (rows := tally.rows) or not rows.amount:
        raise InputError("This needs an amount. Name its column with `amount`.")
    (known, y), names, views = _amounts(tally), groupings(by), like_for_like_views(tally)
    among = f"were {tally.terms.selected}" if tally.has("decision") else ""
    places = places_for(y[known], rows.sample[known])
    scale = Scale(tally.terms, among, rows.amount.name, tally.directions.more_is_better, places)
    disguised, warnings = checks.on_controls(rows, known, y, scale)
    complete = [
        np.all([known, *(c.known for c in rows.controls if c.attribute not in grouping)], axis=0)
        for grouping in names
    ]
    share = tally.rules.but(min_share=min_share).min_share
    amount = Modelled(
        tally,
        scale.measure,
        _amounts,
        share,
        False,
        disguised,
        rounding_for(tally, names, known, complete),
    )
    held = {dimension for view in cells_of(tally, views) for dimension in view.hold}
    views += [view for d in dividing(tally) if d in held for view in views_of(tally, d)]
    warnings += checks.on_outliers(y[known], rows.sample[known])
    return ModelledGaps(scale, gaps(tally, amount, names, views), warnings)


def _due(tally: Tally) -> Mask:
    """The rows that should have an amount."""
    cell = defined(tally.rows).cell
    return tally.fact("decision")[cell] == YES if tally.has("decision") else cell >= 0


def _amounts(tally: Tally) -> tuple[Mask, Floats]:
    amount = defined(defined(tally.rows).amount)
    return _due(tally) & amount.known, amount.values


def _averages(compared: ComparedAmounts) -> Iterator[Estimate]:
    groups, y = compared.everyone, compared.y[compared.everyone.used]
    means = compared.outcome.rounded.means(groups, compared.y)
    for i, mean in zip(np.flatnonzero(groups.shown), means, strict=True):
        values, count = y[groups.code == i], groups.sample.count[groups.code == i]
        order = np.argsort(values)
        middle = sum(middle_pair(values[order], count[order])) / 2
        yield from (mean, MEDIAN(mean.group, {}, middle, total=mean.total))


class ModelledGaps(Result):
    def __init__(
        self, scale: Scale, compared: Sequence[ComparedAmounts], warnings: Sequence[Caution]
    ) -> None:
        self.warnings: list[Caution] = [*warnings]
        self.estimates: list[Estimate] = []
        self.claims: list[Claim] = []
        self.amounts: list[tables.Amounts] = []
        self.adjusted: list[tables.Adjusted] = []
        self.alone: list[tables.InOnePart] = []
        self.without: list[Fitted] = []
        self.percents: dict[object, Estimate] = {}
        self.scale = scale = replace(scale, percents=self.percents)
        self._parts = AmountParts(higher_is_better=scale.higher_is_better)
        self._of_the_whole: list[Gap] = []
        for one in compared:
            view = next(iter(one.cells))
            if view.each:
                self._add_part(one, view)
            elif view.without:
                self.without += one.fitted(view).values()
            else:
                self._add_whole(one)
        self.estimates += [fit.gap.estimate for fit in self.without]
        self.footnotes = [*self._resting_on_one()]
        self.chart = tables.gaps_chart(scale, self.adjusted, self.amounts)

    def _add_whole(self, one: ComparedAmounts) -> None:
        scale, tested = self.scale, list[Fitted]()
        if scale.amount:
            views = [[*one.fitted(view).values()] for view in one.views(controlled=False)]
            lacking = checks.lacking(one, _due(one.tally), [defined(one.rows.amount)], "amount")
            tested += in_the_whole(one, controlled=False)
            self.amounts.append(tables.Amounts(one.everyone, [*_averages(one)], views, lacking))
            self.estimates += self.amounts[-1].figures
        if one.rows.controls:
            tested += (alike := in_the_whole(one, controlled=True) if one.controls else [])
            every = one.views(controlled=True)
            shown = [
                v
                for v in every
                if not v.hold or v in (fit.gap.view for fit in alike) or v == every[-1]
            ]
            models = [one.model(view) for view in shown]
            self.warnings += checks.on_missing_controls(one, models, scale)
            for gap in models[0].gaps:
                gap.raw, *gap.parts = (
                    one.outcome.rounded(e, models[0].groups) for e in (gap.raw, *gap.parts)
                )
            outcome = "adjusted amount" if scale.amount else "decision"
            lacking = checks.lacking(one, one.known, one.controls, outcome)
            leading = [defined(fit.adjusted) for fit in tested if fit.adjusted]
            self.adjusted.append(tables.Adjusted(models, leading, lacking, mostly_left_out(one)))
            self.estimates += self.adjusted[-1].figures("amount" if scale.amount else "decision")
        if scale.amount:
            self.percents |= (percents := dict(one.in_percent()))
            self.estimates += percents.values()
        family = Family.AMOUNTS if scale.amount else Family.ADJUSTED
        self.claims += amount_claims(one, tested, scale, family, self._parts)
        self._of_the_whole += [fit.gap for fit in tested if fit.size.value is not None]

    def _add_part(self, one: ComparedAmounts, view: View) -> None:
        tested = in_one_part(one)
        raw = {fit.gap.pair: fit.gap.estimate for fit in one.fitted(view).values()}
        self.claims += amount_claims(one, tested, self.scale, Family.STRATA, self._parts)
        self.estimates += raw.values()
        for fit in (fit for fit in tested if fit.gap.pair in raw):
            self.alone.append(tables.InOnePart(raw[fit.gap.pair], fit, one.not_held(fit.gap.view)))
        for fit in (fit for fit in tested if fit.gap.view != view):
            figure = fit.gap.estimate
            self.estimates.append(figure)
            if fit.adjusted and (straight := fit.adjusted.straight.size).metric != figure.metric:
                self.estimates.append(replace(straight, within=figure.within, reason=figure.reason))

    def _resting_on_one(self) -> Iterator[tuple[object, Footnote]]:
        """For each claim about a pair whose clear raw gap at least halves without one part: the
        part that closes it most."""
        raw = {fit.gap.pair: fit for amounts in self.amounts for fit in amounts.views[0]}
        for gap in self._of_the_whole:
            if not (whole := raw.get(gap.pair)) or whole.p >= ALPHA:
                continue
            rests = (fit.gap for fit in self.without if fit.gap.pair == gap.pair)
            left = {
                rest.estimate.value / whole.gap.estimate.value: rest
                for rest in rests
                if is_named(rest.part)
                and rest.estimate.value is not None
                and whole.gap.estimate.value
            }
            if left and min(left) <= 0.5:
                rest = left[min(left)]
                size = self.scale.beside(rest.estimate, whole.gap.estimate)
                yield (
                    gap.estimate.key,
                    Caveat.WITHOUT(defined(rest.view.without).named(rest.part), size),
                )

    def exhibits(self, verdicts: Verdicts) -> Iterator[Exhibit]:
        scale = self.scale
        whole = (e for amounts in self.amounts for e in amounts.figures)
        if rounded := on_rounding(whole):
            yield Paragraph(rounded)
        yield from [replace(self.chart, printed=False)] if self.chart else []
        for amounts in self.amounts:
            yield from tables.amounts_table(scale, amounts, verdicts)
        yield from tables.like_for_like_table(scale, self.amounts, verdicts)
        if self.amounts and self.adjusted:
            yield Heading(f"Among {scale.terms.people} who are alike")
        yield from tables.adjusted_exhibits(scale, self.adjusted, verdicts)
        yield from tables.parts_tables(scale, self.alone, verdicts)

    def remarks(self, verdicts: Verdicts) -> Iterator[Finding]:
        """What became of each clear raw gap that no finding stands for."""
        scale, plain = self.scale, [gap for gap in self._of_the_whole if not gap.view.controls]
        upheld = {gap.pair for gap in plain if verdicts.established(gap.estimate)}
        held = {gap.pair: gap for gap in reversed(plain)}
        for raw in (fit for amounts in self.amounts for fit in amounts.views[0]):
            alike = held.get(raw.gap.pair)
            if raw.p < 0.01 and alike and alike.view.hold and raw.gap.pair not in upheld:
                e = alike.estimate
                text = (
                    f"{e.label} against {group_label(e.reference)}, in {scale.name}: the pooled "
                    f"gap is {w.sentences(scale.show(raw.gap.estimate.value), scale.gap_unit)}. "
                    f"Comparing only those {scale.terms.in_the_same(alike.view.hold)}, it is "
                    f"{w.in_full(e, scale.show)}, which is not shown to be more than chance."
                )
                notes = on_the_holding(self.amounts[0].groups.tally, alike.view, ())
                text = w.sentences(text, *map(str, notes))
                yield Prominent("context", text, e.metric, e.group, e.within)
        yield from self._what_remains_possible(verdicts)
        yield from tables.adjusted_remarks(scale, self.adjusted, verdicts)

    def _what_remains_possible(self, verdicts: Verdicts) -> Iterator[Prominent]:
        """Of the groups with no gap shown, the one whose interval reaches furthest."""
        upheld = {gap.pair for gap in self._of_the_whole if verdicts.established(gap.estimate)}
        quiet = [
            gap.estimate
            for gap in self._of_the_whole
            if gap.pair not in upheld and not gap.view.controls
        ]
        if self.scale.amount and quiet:

            def reach(e: Estimate) -> float:
                return max(abs(defined(e.low)), abs(defined(e.high)))

            widest = max(quiet, key=reach)
            other = "other " if upheld else ""
            yield Prominent(
                "unsettled",
                f"No {other}gap in {self.scale.name} is shown over all the records. One of up to "
                f"{self.scale.size(reach(widest))} remains possible between {widest.label} and "
                f"{group_label(defined(widest.reference))}.",
            )
