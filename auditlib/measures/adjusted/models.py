"""One attribute's gaps in one outcome: raw, adjusted for the controls, and the difference shared
among those. There are two adjusted models, and both are fixed in advance."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from math import exp
from typing import NamedTuple

import numpy as np

from auditlib.measures.adjusted import controls as c
from auditlib.measures.contrasts import FEWEST, Contrasts, Tested
from auditlib.results import words as w
from auditlib.results.figures import Estimate, Metric, declare, defined
from auditlib.results.views import View
from auditlib.rows import Variable
from auditlib.stats.intervals import Floats, Mask
from auditlib.stats.regression import (
    CONSTANT,
    Design,
    Errors,
    Fit,
    Term,
    average_difference,
    bends,
    decomposition,
    inverse,
    least_squares,
    logistic,
    slopes_differ,
)
from auditlib.stored.names import in_view

_TERMS = {
    "Adjusted gap": "The gap that is left when groups are compared as if they were alike in the "
    "controls. It shows what goes with what, not what causes it.",
    "Control": "In records, a further column, such as income, that a comparison holds equal.",
}
_ODDS = {
    "Odds ratio": "Odds are those who had a result, over those who did not. A ratio of two groups' "
    "odds is 1 if they are alike. It is further from 1 than the ratio of their rates."
}
_decision, _amount = partial(Metric, table="Adjusted gaps"), partial(Metric, table="Amounts")
RAW = declare(_decision("unadjusted_difference", "Raw gap", "points"))
RAW_ODDS = declare(_decision("unadjusted_odds_ratio", "Raw odds ratio", "ratio"))
ADJUSTED = declare(
    _decision("adjusted_difference", "Adjusted gap", "points", "larger", glossary=_TERMS)
)
ODDS = declare(_decision("adjusted_odds_ratio", "Adjusted odds ratio", "ratio", glossary=_ODDS))
LINEAR = declare(
    _decision("linear_adjusted_difference", "Adjusted gap, by least squares", "points")
)
RAW_AMOUNT = declare(
    _amount("unadjusted_amount_difference", "Raw gap, with every control known", "score")
)
ADJUSTED_AMOUNT = declare(
    _amount(
        "adjusted_amount_difference",
        "Adjusted gap in the amount",
        "score",
        "larger",
        glossary=_TERMS,
    )
)
CURVED = declare(_decision("curved_difference", "Adjusted gap, with curves", "points"))
CURVED_ODDS = declare(_decision("curved_odds_ratio", "Adjusted odds ratio, with curves", "ratio"))
CURVED_AMOUNT = declare(_amount("curved_amount_difference", "Adjusted gap, with curves", "score"))
MEAN = declare(_amount("amount_mean", "Mean", "score"))
MEDIAN = declare(_amount("amount_median", "Median", "score"))
GAP = declare(_amount("amount_difference", "Gap in the amount", "score", "larger"))
IN_PERCENT = {
    metric.name: declare(_amount(name, f"{metric.title}, in percent", "share"))
    for metric, name in (
        (GAP, "amount_percent_difference"),
        (ADJUSTED_AMOUNT, "adjusted_amount_percent_difference"),
        (CURVED_AMOUNT, "curved_amount_percent_difference"),
    )
}
EXPLAINED = declare(Metric("gap_explained", "Part of the gap", "score", table="Controls"))

EVENTS_A_TERM = 5
"""Of the rarer decision; or of people, for an amount."""
FEWEST_EVENTS = 5
_PEOPLE_A_BEND, _BENDS_IN_ALL, _BENDS = 50, 36, (3, 19)
"""The last is the fewest and the most in each number."""
_CLEAR_Z = 4
"""Chance gives this once in 16,000, so seldom among all of a report's groups and controls."""
_SEPARATED = 5
"""A standard error of a log odds ratio beyond which it is only growing without limit."""


class Coefficient(NamedTuple):
    """A group's gap to the reference in one model."""

    size: Estimate
    """In points, or in the amount's unit."""
    tested: Estimate
    """For a decision, the odds ratio."""
    p: float = 1


@dataclass(eq=False)
class GroupGap:
    """One group against the reference."""

    raw: Estimate
    straight: Coefficient
    """With every group in one model, and a straight line for each number."""
    flexible: Coefficient
    """With only the two groups, and bends. A curved effect can otherwise make or hide a gap, and so
    can a third group for whom the controls work differently. This one makes the claim."""
    raw_odds: Estimate | None = None
    linear: Estimate | None = None
    parts: Sequence[Estimate] = ()
    varies_with: Sequence[str] = ()
    """The controls whose slope clearly differs between the two groups."""
    shift: float = 0
    """How far leaving out those who lack a control moved the raw gap, if that is notable."""

    @property
    def size(self) -> Estimate:
        return self.flexible.size

    @property
    def tested(self) -> Estimate:
        return self.flexible.tested

    @property
    def p(self) -> float:
        return self.flexible.p

    @property
    def unsafe(self) -> bool:
        """Whether who was left out could account for the whole adjusted gap."""
        return self.size.value is not None and self.shift / (self.size.value or 1e-300) >= 1

    @property
    def figures(self) -> list[Estimate]:
        return [*{e.key: e for e in (*self.straight[:2], self.size, self.tested)}.values()]

    @property
    def pooled_figures(self) -> list[Estimate]:
        return [e for e in (self.raw, self.raw_odds, self.linear, *self.parts) if e]


class Held(NamedTuple):
    """What a model holds equal besides its controls."""

    view: View
    cell: np.ndarray
    nouns: Sequence[str]
    explained: bool
    """Whether to give each control's part of the gap too."""

    def metric(self, metric: Metric) -> Metric:
        """A part has one adjusted gap for each pair, so its name need not say what is held."""
        return metric if self.view.each else in_view(metric, View(hold=self.view.hold))


@dataclass
class Adjustment:
    groups: Contrasts
    controls: Sequence[Variable]
    held: Sequence[str]
    gaps: list[GroupGap] = field(default_factory=list)
    reason: str = ""
    """Why nothing could be adjusted, if so."""
    notes: list[str] = field(default_factory=list)
    differences: Sequence[c.Unlikeness] = ()


def raw_gaps(groups: Contrasts, y: Floats, metric: Metric) -> Iterator[Tested]:
    """Each compared group's mean less the reference's."""
    if groups.compared:
        fit = least_squares(Design([CONSTANT, groups.term], groups.sample), y - y[0])
        fit.beta[np.abs(fit.beta) < 1e-10 * np.ptp(y)] = 0
        yield from (_coefficient(groups, fit, metric, i) for i in groups.compared)


def like_for_like(
    groups: Contrasts, cell: np.ndarray, y: Floats, metric: Metric, held: str
) -> Iterator[Tested]:
    """Each group's gap by least squares among it and the reference, with the `cell` held equal.
    That is the mean of the gaps in each cell, weighted by n1 n2 / (n1 + n2)."""
    for i in groups.compared:
        n = [np.bincount(cell, groups.sample.count * (groups.code == j)) for j in (i, groups.top)]
        fewer = np.minimum(*n)
        if fewer.sum() < FEWEST:
            yield groups.undefined(metric, i, f"the two groups seldom share one {held}")
            continue
        rows = np.isin(groups.code, (i, groups.top)) & (fewer[cell] > 0)
        member = Term(1.0 * (groups.code[rows] == i))
        fit = least_squares(
            Design([CONSTANT, member], groups.sample[rows], cell[rows]), y[rows] - y[0]
        )
        gap = fit.beta[1] * (abs(fit.beta[1]) > 1e-10 * np.ptp(y))
        figure, p = groups.effect(metric, i, gap, fit.errors(fit.column(1)))
        yield Tested(replace(figure, total=int(n[0] @ (fewer > 0))), p)


def adjust(
    groups: Contrasts, y: Floats, controls: Sequence[Variable], binary: bool, why: str, held: Held
) -> Adjustment:
    """`y` and the `controls` are of the rows that `groups` uses. `why` is any cause not to fit."""
    terms = {own.name: term for own in controls if (term := c.term_of(own, groups.sample))}
    used, pooled = [own for own in controls if own.name in terms], held.explained
    model = Adjustment(groups, [control[:0] for control in used], held.nouns)
    if not groups.compared:
        model.reason = why or groups.why_none
        return model
    if same := [own.name for own in controls if own.name not in terms]:
        model.notes.append(f"Everyone here has the same {w.listed(same)}.")
    cell = held.cell if held.view.hold else None
    design = Design([CONSTANT, groups.term, *terms.values()], groups.sample, cell)
    model.reason = why or _too_few(design, y, binary) or c.too_wide(design)
    if not terms:
        model.reason = model.reason or "no control varies among these people"
    metrics = [*map(held.metric, (ADJUSTED, ODDS) if binary else [ADJUSTED_AMOUNT] * 2)]
    for i, raw in zip(groups.compared, _raw(groups, y, binary, pooled), strict=True):
        none = _undefined(groups, i, metrics, model.reason)
        odds = _raw_odds(groups, y, i) if binary and pooled else None
        model.gaps.append(GroupGap(raw, none, none, odds))
    if pooled:
        model.differences = [found for own in used for found in c.differences(groups, own)]
    if model.reason:
        return model
    y, gram = y if binary else y - y.mean(), design.gram(design.sample.count)
    fit = logistic(design, y) if binary else least_squares(design, y, gram)
    tangled = inverse(gram)[1]
    for i, gap in zip(groups.compared, model.gaps, strict=True):
        gap.straight = gap.flexible = _gap_in(model, groups, i, design, tangled, fit, y, metrics)
        if fit and gap.straight.tested.value is not None:
            _fit_flexibly(model, i, gap, fit, y, held)
    if pooled:
        _share_out(model, design, y, gram, binary)
    return model


def _raw(groups: Contrasts, y: Floats, binary: bool, in_full: bool) -> list[Estimate]:
    """The gaps among the people in the model, with intervals only where they are reported."""
    metric = RAW if binary else RAW_AMOUNT
    if in_full:
        return [figure for figure, _ in raw_gaps(groups, y, metric)]
    return [*groups.differences(metric, y)]


def _room(design: Design, y: Floats, binary: bool) -> tuple[int, int]:
    """How many people a model has to go on, and how many it needs. In a logistic model each cell is
    a term; in least squares it only uses up one person."""
    people, yes = design.sample.size, round(float(design.sample.count @ y)) if binary else 0
    if binary:
        return min(yes, people - yes), EVENTS_A_TERM * (design.width + design.cells - 2)
    return people, EVENTS_A_TERM * (design.width - 1) + design.cells - 1


def _too_few(design: Design, y: Floats, binary: bool) -> str:
    have, needed = _room(design, y, binary)
    if have >= needed:
        return ""
    return (
        f"only {have:,} {'had the rarer result' if binary else 'are here'}, and a model with "
        f"{design.width + design.cells - 2:,} terms needs {needed:,}. Use fewer controls, or fewer "
        "categories"
    )


def _coefficient(groups: Contrasts, fit: Fit, metric: Metric, i: int) -> Tested:
    j = 1 + groups.others.index(i)
    scale = exp if metric.unit == "ratio" else float
    return groups.effect(metric, i, fit.beta[j], fit.errors(fit.column(j)), scale)


def _in_points(groups: Contrasts, fit: Fit, metric: Metric, i: int) -> Estimate:
    value, gradient = average_difference(fit, 1, groups.others.index(i))
    return groups.effect(metric, i, value, fit.errors(gradient)._replace(people=np.inf)).figure


def _few_events(groups: Contrasts, y: Floats, i: int) -> str:
    yes = groups.sums(y)
    for j, who in ((i, "the group"), (groups.top, "the reference")):
        if min(yes[j], groups.n[j] - yes[j]) < FEWEST_EVENTS:
            return f"under {FEWEST_EVENTS} in {who} had one of the two results"
    return ""


def _raw_odds(groups: Contrasts, y: Floats, i: int) -> Estimate:
    """With Woolf's interval, or its sandwich where people repeat."""
    if why := _few_events(groups, y, i):
        return groups.undefined(RAW_ODDS, i, why).figure
    rate, weight = groups.means(y), np.zeros(len(groups.n))
    for j, sign in ((i, 1), (groups.top, -1)):
        weight[j] = sign / (groups.n[j] * rate[j] * (1 - rate[j]))
    error = groups.sample.variance(weight[groups.code] * (y - rate[groups.code])) ** 0.5
    own, other = (np.log(rate[j] / (1 - rate[j])) for j in (i, groups.top))
    return groups.effect(RAW_ODDS, i, own - other, Errors(error, error), exp).figure


def _gap_in(
    model: Adjustment,
    groups: Contrasts,
    i: int,
    design: Design,
    tangled: Mask,
    fit: Fit | None,
    y: Floats,
    metrics: Sequence[Metric],
) -> Coefficient:
    """`metrics` are those of its size and of the figure that is tested."""
    why = _undetermined(model, groups, i, design, tangled, fit, y)
    if not why:
        tested, p = _coefficient(groups, defined(fit), metrics[1], i)
        if not (why := tested.reason or ""):
            binary = defined(fit).scale is None
            return Coefficient(
                _in_points(groups, defined(fit), metrics[0], i) if binary else tested, tested, p
            )
    return _undefined(groups, i, metrics, why)


def _undefined(groups: Contrasts, i: int, metrics: Sequence[Metric], why: str) -> Coefficient:
    size, tested = (groups.undefined(metric, i, why).figure for metric in metrics)
    return Coefficient(size, tested)


def _undetermined(
    model: Adjustment,
    groups: Contrasts,
    i: int,
    design: Design,
    tangled: Mask,
    fit: Fit | None,
    y: Floats,
) -> str:
    """Why the data cannot give this group's adjusted gap, if it cannot."""
    j = 1 + groups.others.index(i)
    if tangled[j].any():
        spans = zip(model.controls, design.spans[2:], strict=False)
        names = [*model.held, *(own.name for own, span in spans if tangled[j, span].any())]
        return f"the group can be told from {w.listed(names)} alone, so nobody in another is alike"
    if fit and fit.scale is not None:
        exact = fit.scale <= 1e-12 * design.sample.mean(y * y)
        return "the group and the controls settle the amount exactly" if exact else ""
    if why := _few_events(groups, y, i):
        return why
    if not fit or fit.tangled[j, j] or fit.bread[j, j] > _SEPARATED**2:
        return "the group and the controls settle the decision completely (separation)"
    return ""


def _fit_flexibly(
    model: Adjustment, i: int, gap: GroupGap, straight: Fit, y: Floats, held: Held
) -> None:
    """Among this group and the reference, with each number's slope free to change."""
    groups, binary = model.groups, straight.scale is None
    (rows, pair), j = groups.pair(i), 1 + groups.others.index(i)
    terms = [CONSTANT, pair.term, *(term.among(rows) for term in straight.design.terms[2:])]
    y, cell = y[rows], held.cell[rows] if held.view.hold else None
    curves = _bends(Design(terms, pair.sample, cell), y, binary)
    if not (curves or groups.others[1:]):  # it is the same model
        return
    design = Design([*terms, *curves], pair.sample, cell)
    known = straight.beta[[0, j]], straight.beta[straight.design.spans[1].stop :]
    start = np.concatenate([*known, np.zeros(len(curves))])
    fit = logistic(design, y, start, to=0.01) if binary else least_squares(design, y)
    tangled = fit.tangled if fit else np.zeros((design.width, design.width), dtype=bool)
    metrics = [*map(held.metric, (CURVED, CURVED_ODDS) if binary else [CURVED_AMOUNT] * 2)]
    gap.flexible = _gap_in(model, pair, i, design, tangled, fit, y, metrics)
    sides = [pair.code == code for code in (i, groups.top)]
    gap.varies_with = [
        control.name
        for control, term in zip(model.controls, terms[2:], strict=True)
        if fit
        and term.values is not None
        and abs(slopes_differ(fit, term.values, *sides)) > _CLEAR_Z
    ]


def _bends(design: Design, y: Floats, binary: bool) -> list[Term]:
    """As many as the data can bear: at least at each number's quartiles, or else none."""
    numbers = [term for term in design.terms[2:] if term.values is not None]
    have, needed = _room(design, y, binary)
    if not numbers or have < needed + EVENTS_A_TERM * _BENDS[0] * len(numbers):
        return []
    each = np.clip(min(have / _PEOPLE_A_BEND, _BENDS_IN_ALL) // len(numbers), *_BENDS)
    return [*bends(numbers, design.sample, int(each) + 1)]


def _share_out(model: Adjustment, design: Design, y: Floats, gram: Floats, binary: bool) -> None:
    """Each control's part of each raw gap."""
    groups = model.groups
    linear, parts, tangled = decomposition(design, y, gram)
    sets = c.inseparable(design, tangled, model.controls)
    if together := [name for name, spans in sets.items() if spans[1:]]:
        model.notes.append(f"These overlap, so they have one part: {w.groups(together)}.")
    if binary and (alike := c.in_settled_categories(design, y)):
        model.notes.append(
            f"{alike:,} are in a category in which everyone had the same result, so they say "
            "nothing about a gap."
        )
    outcome = "decision" if binary else "amount"
    for i, gap in zip(groups.compared, model.gaps, strict=True):
        if gap.straight.tested.value is None:
            continue
        j, group, about = groups.others.index(i), groups.groups[i], {"reference": groups.reference}
        gap.linear = LINEAR(group, {}, float(linear[j]), **about) if binary else None
        sizes = {name: sum(parts[j, span].sum() for span in spans) for name, spans in sets.items()}
        gap.parts = [
            EXPLAINED(group, {"control": name, "outcome": outcome}, float(size), **about)
            for name, size in sizes.items()
        ]
