"""What the gaps in an amount, or adjusted gaps, put before the judge."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from auditlib.measures.adjusted.wording import Scale
from auditlib.measures.contrasts import FEWEST, sides
from auditlib.measures.gaps.amounts import ComparedAmounts, Fitted
from auditlib.measures.gaps.claims import on_the_holding, on_the_part
from auditlib.measures.gaps.views import dimensions_in, named_codes
from auditlib.measures.outcomes import selected
from auditlib.results import words as w
from auditlib.results.claims import Claim, Family, Words
from auditlib.results.figures import Estimate, defined
from auditlib.results.gaps import LEAST_INFORMATION, Caveat, Footnote, closer
from auditlib.results.views import place_label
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
    compared: ComparedAmounts, tested: Sequence[Fitted], scale: Scale, family: Family
) -> Iterator[Claim]:
    for fit in tested:
        size = fit.adjusted.size if fit.adjusted else fit.gap.estimate
        if scale.claimed(size, compared.tally.rules) and not (fit.adjusted and fit.adjusted.unsafe):
            words, notes = partial(_words, compared, fit, scale), (*_notes(compared, fit, scale),)
            yield Claim(fit.gap.estimate, fit.p, family, words, gap=fit.gap, notes=notes)


def _words(compared: ComparedAmounts, fit: Fitted, scale: Scale, figure: Estimate) -> Words:
    view, groups = fit.gap.view, compared.everyone
    if fit.adjusted:
        said = scale.adjusted_words(compared.models[view], fit.adjusted)
    elif view.hold:
        said = scale.words_within(scale.terms.in_the_same(view.hold), figure)
    elif view.each:
        said = scale.raw_words((), figure)
    else:
        said = scale.raw_words([*compared.outcome.rounded.means(groups, compared.y)], figure)
    if not (where := place_label(figure.within)):
        return said
    sentence, plain = (
        f"In {where}, {w.lower_first(text.removeprefix('In all, '))}"
        for text in (said.sentence, said.plain)
    )
    return said._replace(sentence=sentence, plain=plain)


def _notes(compared: ComparedAmounts, fit: Fitted, scale: Scale) -> Iterator[Footnote]:
    tally, view, adjusted = compared.tally, fit.gap.view, fit.adjusted
    yield from on_the_part(tally, view, compared.part)
    yield from on_the_holding(tally, view, compared.not_held(view))
    size = adjusted.size if adjusted else fit.gap.estimate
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
