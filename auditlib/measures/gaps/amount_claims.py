"""What the gaps in an amount, or adjusted gaps, put before the judge."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from auditlib.measures.adjusted.wording import Scale, alike_in
from auditlib.measures.contrasts import FEWEST, sides, stated_difference
from auditlib.measures.gaps.amounts import ComparedAmounts, Fitted
from auditlib.measures.gaps.breakdowns import AmountParts
from auditlib.measures.gaps.claims import on_the_holding, on_the_part
from auditlib.measures.gaps.views import dimensions_in, named_codes
from auditlib.measures.outcomes import selected
from auditlib.results import words as w
from auditlib.results.claims import Claim, Family
from auditlib.results.figures import Estimate, defined
from auditlib.results.gaps import LEAST_INFORMATION, Caveat, Footnote, StatedGap, closer, turned
from auditlib.results.views import View
from auditlib.stats.intervals import Z
from auditlib.stats.significance import pooled_z
from auditlib.tally import group_codes, group_sums

NOT_HELD = "not held equal: "
"""With their names, the `reason` of a part's adjusted gap that lacks some controls."""


def in_the_whole(compared: ComparedAmounts, *, controlled: bool) -> list[Fitted]:
    """The gaps to test: each pair's in its leading view, and also with everything held equal if
    that keeps too little to lead."""
    leading = compared.leading(controlled=controlled)
    fullest = compared.fitted(compared.views(controlled=controlled)[-1])
    slight = (fit for pair, fit in fullest.items() if fit is not leading.get(pair))
    return [*leading.values(), *(f for f in slight if f.gap.information >= LEAST_INFORMATION)]


def in_one_part(compared: ComparedAmounts) -> list[Fitted]:
    """Each pair's one gap to test: with the controls, if they can be held equal there."""
    found = compared.leading(controlled=True) if compared.controls else {}
    if any((i, compared.everyone.top) not in found for i in compared.everyone.compared):
        found = compared.leading(controlled=False) | found
    return [_marked(compared, fit) for fit in found.values()]


def _marked(compared: ComparedAmounts, fit: Fitted) -> Fitted:
    view, free = fit.gap.view, compared.not_held(fit.gap.view)
    if not (free and (view.hold or view.controls)):
        return fit
    figure = replace(fit.gap.estimate, reason=NOT_HELD + ", ".join(sorted(free)))
    return fit._replace(gap=replace(fit.gap, estimate=figure))


def amount_claims(
    compared: ComparedAmounts,
    tested: Sequence[Fitted],
    scale: Scale,
    family: Family,
    parts: AmountParts,
) -> Iterator[Claim]:
    for fit in (fit for fit in tested if not (fit.adjusted and fit.adjusted.unsafe)):
        if fit.gap.part and fit.size.low is not None:
            parts.add(
                fit.gap, fit.size, compared.everyone.sample.mean(compared.y[compared.everyone.used])
            )
        if scale.claimed(fit.size, compared.tally.rules):
            yield Claim(
                fit.gap.estimate,
                fit.p,
                family,
                partial(_stated, compared, fit, scale),
                notes=(*_notes(compared, fit, scale),),
                breakdown=partial(parts.breakdown, fit.gap),
            )


def _stated(compared: ComparedAmounts, fit: Fitted, scale: Scale) -> StatedGap:
    view, size = fit.gap.view, fit.size
    published = scale.amount and not compared.part
    means = [*compared.outcome.rounded.means(compared.everyone, compared.y)] if published else []
    measure = scale.measure_of(replace(size, within=fit.gap.estimate.within))
    found = stated_difference(
        compared.tally, measure, size, behind=scale.behind(size), levels=means
    )
    found = replace(found, view=view, part=compared.part, estimate=fit.gap.estimate)
    if not (view.hold or view.controls):
        return found
    held = alike_in(compared.models[view], 3) if view.controls else scale.terms.nouns(view.hold)
    raws = compared.fitted(View(view.each)).values() if scale.amount else ()
    raw = next((raw.size for raw in raws if raw.gap.pair == fit.gap.pair), None)
    pooled = raw and turned(raw, defined(size.value))
    return replace(found, held=f"with the same {held}", pooled=pooled)


def _notes(compared: ComparedAmounts, fit: Fitted, scale: Scale) -> Iterator[Footnote]:
    tally, view, adjusted = compared.tally, fit.gap.view, fit.adjusted
    yield from on_the_part(tally, view, compared.part)
    yield from on_the_holding(tally, view, compared.not_held(view))
    size = fit.size
    if view.hold and not adjusted:
        pooled = (raw.gap for raw in compared.fitted(replace(view, hold=())).values())
        for gap in (gap for gap in pooled if closer(gap, [fit.gap])):
            yield Caveat.POOLED(scale.beside(gap.estimate, size))
    if adjusted and adjusted.varies_with:
        yield Caveat.UNEVEN(w.listed(adjusted.varies_with))
    if adjusted and 0 < defined(size.value) / (adjusted.raw.value or np.inf) < 0.9:
        yield Caveat.NOISY_CONTROL()
    if adjusted and not compared.part and (unseen := mostly_left_out(compared)):
        yield unseen
    if scale.amount and tally.has("decision") and _more_often_selected(compared, size, scale):
        yield Caveat.SELECTED()


def _more_often_selected(compared: ComparedAmounts, gap: Estimate, scale: Scale) -> bool:
    """Whether that is clearly so of the group that is behind in the amount."""
    outcome, groups = selected(compared.tally), compared.everyone.groups
    counts = group_sums(compared.tally, compared.by, outcome.favoured, outcome.eligible).T
    behind, ahead = (counts[groups.index(group)] for group in sides(gap, scale.behind(gap)))
    return (pooled_z(*behind, *ahead) or 0) > Z


def mostly_left_out(compared: ComparedAmounts) -> Footnote | None:
    """The parts where most of a group of FEWEST lack a control."""
    tally, rows, width = compared.tally, compared.rows, len(compared.everyone.groups)
    if not (compared.known > compared.complete).any():
        return None
    group, names = group_codes(tally, compared.by)[rows.cell], list[str]()
    for dimension in dimensions_in(compared.cells):
        levels = tally.facts[dimension.key].cat.categories
        part = named_codes(tally, dimension)[rows.cell].astype(int)
        cell = np.where((part >= 0) & (group >= 0), part * width + group + 1, 0)
        n, kept = (
            np.bincount(cell, rows.sample.count * which, len(levels) * width + 1)[1:]
            for which in (compared.known, compared.complete)
        )
        lost = ((n - kept) * (n >= FEWEST) * (kept < n / 2)).reshape(-1, width).sum(axis=1)
        names += [dimension.named(levels[i]) for i in np.argsort(-lost, kind="stable") if lost[i]]
    return Caveat.UNSEEN(w.listed(names, 3)) if names else None
