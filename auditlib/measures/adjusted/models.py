"""One attribute's gaps in one outcome: raw, adjusted for the controls, and the difference shared
among those."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from math import exp

import numpy as np

from auditlib.measures.adjusted import controls as c
from auditlib.measures.contrasts import Contrasts, Tested
from auditlib.results import words as w
from auditlib.results.figures import Estimate, Metric, declare, defined
from auditlib.rows import Variable
from auditlib.stats.intervals import ALPHA, Floats, Z
from auditlib.stats.regression import (
    CONSTANT,
    Design,
    Errors,
    Fit,
    Term,
    average_difference,
    bends,
    decomposition,
    least_squares,
    logistic,
    slopes_differ,
)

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
STRAIGHT = {
    CURVED.name: ADJUSTED.name,
    CURVED_ODDS.name: ODDS.name,
    CURVED_AMOUNT.name: ADJUSTED_AMOUNT.name,
}
SET_ASIDE = "set aside: the report gives the other model's figure"
"""The `reason` of a straight figure where the curved one is reported, or the other way round."""
NOT_HELD = "not held equal: "
"""With their names, the `reason` of a job's or employer's adjusted gap that lacks some controls."""
MEAN = declare(_amount("amount_mean", "Mean", "score"))
MEDIAN = declare(_amount("amount_median", "Median", "score"))
GAP = declare(_amount("amount_difference", "Gap in the amount", "score", "larger"))
WITHIN_JOBS = declare(
    _amount("amount_difference_within_strata", "Gap, like for like", "score", "larger")
)
WITHIN_EMPLOYERS = declare(
    _amount("amount_difference_within_employers", "Gap, within employers", "score", "larger")
)
EXPLAINED = declare(Metric("gap_explained", "Part of the gap", "score", table="Controls"))

EVENTS_A_TERM = 5
"""Of the rarer decision; or of people, for an amount."""
FEWEST_EVENTS = 5
_PEOPLE_A_BEND, _MOST_BENDS, _MOST_PARTS = 50, 120, 20
_CLEAR_Z = 4
"""Chance gives this once in 16,000, so seldom among all of a report's groups and controls."""
_SEPARATED = 5
"""A standard error of a log odds ratio beyond which it is only growing without limit."""


@dataclass
class GroupGap:
    """One group against the reference. `tested` is the figure that the claim is about."""

    raw: Estimate
    adjusted: Estimate
    tested: Estimate
    p: float = 1
    raw_odds: Estimate | None = None
    linear: Estimate | None = None
    parts: Sequence[Estimate] = ()
    unused: Sequence[Estimate] = ()
    """The figures of the other model, curved or straight. Its coefficient is last."""
    bent: bool = False
    """Whether letting the controls' effects bend moved it so far that these are those figures."""
    curved: bool = False
    """Whether, short of that, the gap is then no longer clear."""
    borrowed: bool = False
    """Whether it is no longer clear when the other groups have no say in those effects."""
    apart: bool = False
    """Whether they moved it so far that these figures are of the two groups alone."""
    varies_with: Sequence[str] = ()
    """The controls whose slope clearly differs between the two groups."""
    shift: float = 0
    """How far leaving out those who lack a control moved the raw gap, if that is notable."""

    @property
    def straight(self) -> Estimate | None:
        """The coefficient by straight lines, if these figures have curves."""
        return self.unused[-1] if self.bent else None

    @property
    def unsafe(self) -> bool:
        """Whether who was left out could account for the whole adjusted gap."""
        left = self.adjusted.value
        return left is not None and self.shift / (left or 1e-300) >= 1

    @property
    def figures(self) -> list[Estimate]:
        own = [self.raw, self.raw_odds, self.adjusted, self.tested]
        own += [*map(set_aside, self.unused), self.linear, *self.parts]
        return [*{e.key: e for e in own if e}.values()]


def set_aside(figure: Estimate) -> Estimate:
    return replace(figure, reason=figure.reason or SET_ASIDE)


@dataclass
class Adjustment:
    groups: Contrasts
    controls: Sequence[Variable]
    gaps: list[GroupGap] = field(default_factory=list)
    reason: str = ""
    """Why nothing could be adjusted, if so."""
    notes: list[str] = field(default_factory=list)
    unseen: str = ""
    """A caveat, if whole jobs or employers hardly take part."""


def raw_gaps(groups: Contrasts, y: Floats, metric: Metric) -> Iterator[Tested]:
    """Each compared group's mean less the reference's."""
    if groups.compared:
        fit = least_squares(Design([CONSTANT, groups.term], groups.sample), y - y[0])
        fit.beta[np.abs(fit.beta) < 1e-10 * np.ptp(y)] = 0
        yield from (_coefficient(groups, fit, metric, i) for i in groups.compared)


def adjust(
    groups: Contrasts, y: Floats, controls: Sequence[Variable], binary: bool, why: str
) -> Adjustment:
    """`y` and the `controls` are of the rows that `groups` uses. `why` is any cause not to fit."""
    terms = {own.name: term for own in controls if (term := c.term_of(own, groups.sample))}
    model = Adjustment(groups, [own for own in controls if own.name in terms])
    if not groups.compared:
        model.reason = why or groups.why_none
        return model
    if same := [own.name for own in controls if own.name not in terms]:
        model.notes.append(f"Everyone here has the same {w.listed(same)}.")
    design = Design([CONSTANT, groups.term, *terms.values()], groups.sample)
    model.reason = why or _too_few(design, y, binary) or c.too_wide(design)
    if not terms:
        model.reason = model.reason or "no control varies among these people"
    metrics = (RAW, ADJUSTED, ODDS) if binary else (RAW_AMOUNT, ADJUSTED_AMOUNT, ADJUSTED_AMOUNT)
    for i, raw in zip(groups.compared, raw_gaps(groups, y, metrics[0]), strict=True):
        adjusted, tested = (groups.undefined(own, i, model.reason).figure for own in metrics[1:])
        odds = _raw_odds(groups, y, i) if binary else None
        model.gaps.append(GroupGap(raw.figure, adjusted, tested, raw_odds=odds))
    if not model.reason:
        _fit(model, design, y, binary)
    return model


def _too_few(design: Design, y: Floats, binary: bool) -> str:
    people, needed = design.sample.size, EVENTS_A_TERM * (design.width - 1)
    yes = round(float(design.sample.count @ y)) if binary else 0
    have, what = (
        (min(yes, people - yes), "had the rarer result") if binary else (people, "are here")
    )
    if have >= needed:
        return ""
    return (
        f"only {have:,} {what}, and a model with {design.width - 1:,} terms needs {needed:,}. "
        "Use fewer controls, or fewer categories"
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


def _fit(model: Adjustment, design: Design, y: Floats, binary: bool) -> None:
    groups, gram = model.groups, design.gram(design.sample.count)
    y = y if binary else y - y.mean()
    fit = logistic(design, y) if binary else least_squares(design, y, gram)
    linear, parts, tangled = decomposition(design, y, gram)
    sets = c.inseparable(design, tangled, model.controls)
    if together := [name for name, spans in sets.items() if spans[1:]]:
        model.notes.append(f"These overlap, so they have one part: {w.groups(together)}.")
    if binary and (alike := c.in_settled_categories(design, y)):
        model.notes.append(
            f"{alike:,} are in a category in which everyone had the same result, so they say "
            "nothing about a gap."
        )
    for i, gap in zip(groups.compared, model.gaps, strict=True):
        j = 1 + groups.others.index(i)
        if why := _undetermined(model, design, tangled[j], fit, y, i):
            gap.adjusted, gap.tested = (replace(e, reason=why) for e in (gap.adjusted, gap.tested))
            continue
        fit = defined(fit)
        gap.tested, gap.p = _coefficient(groups, fit, ODDS if binary else ADJUSTED_AMOUNT, i)
        if gap.tested.value is None:
            gap.adjusted = replace(gap.adjusted, reason=gap.tested.reason)
            continue
        gap.adjusted, about = gap.tested, {"reference": groups.reference}
        if binary:
            gap.adjusted = _in_points(groups, fit, ADJUSTED, i)
            gap.linear = LINEAR(groups.groups[i], {}, float(linear[j - 1]), **about)
        gap.parts = [
            EXPLAINED(
                groups.groups[i],
                {"control": name, "outcome": "decision" if binary else "amount"},
                float(sum(parts[j - 1, span].sum() for span in spans)),
                **about,
            )
            for name, spans in sets.items()
        ]
    wider = fit and _let_controls_bend(model, fit, y)
    if fit and groups.others[1:]:
        model.gaps = [
            _in_the_pair_alone(model, i, gap, defined(wider) if gap.bent else fit, y)
            for i, gap in zip(groups.compared, model.gaps, strict=True)
        ]


def _undetermined(
    model: Adjustment, design: Design, tangled: np.ndarray, fit: Fit | None, y: Floats, i: int
) -> str:
    """Why the data cannot give this group's adjusted gap, if it cannot."""
    if tangled.any():
        spans = zip(model.controls, design.spans[2:], strict=True)
        names = w.listed(own.name for own, span in spans if tangled[span].any())
        return f"the group can be told from {names} alone, so nobody in another is alike"
    if fit and fit.scale is not None:
        exact = fit.scale <= 1e-12 * design.sample.mean(y * y)
        return "the group and the controls settle the amount exactly" if exact else ""
    j = 1 + model.groups.others.index(i)
    if why := _few_events(model.groups, y, i):
        return why
    if not fit or fit.tangled[j, j] or fit.bread[j, j] > _SEPARATED**2:
        return "the group and the controls settle the decision completely (separation)"
    return ""


def _let_controls_bend(model: Adjustment, fit: Fit, y: Floats) -> Fit | None:
    """A straight line through a curved effect makes or hides a gap, and makes groups in different
    parts of it seem to have different slopes. So a gap or a slope must also be found when each
    number's slope may change at its quartiles. If that moves a gap by over a standard error, the
    slope may change more often, and the gaps that move so far are that model's."""
    groups, binary = model.groups, fit.scale is None
    gaps = [
        (i, 1 + groups.others.index(i), gap)
        for i, gap in zip(groups.compared, model.gaps, strict=True)
        if gap.tested.value is not None
    ]
    if not (gaps and (curves := [*bends(fit.design.terms[2:], groups.sample)])):
        return None

    def moved(again: Fit | None, j: int, gap: GroupGap) -> bool:
        return bool(again and abs(again.beta[j] - fit.beta[j]) > _error(gap.tested, binary))

    again = _with_terms(fit, curves, y)
    if any(moved(again, j, gap) for _, j, gap in gaps) and (finer := _finer_bends(fit, y)):
        again = _with_terms(fit, finer, y) or again
    for i, j, gap in gaps:
        p = 1.0
        if again and not again.tangled[j, j]:
            gap.varies_with = _varies_with(model, [fit, again], i)
            curve, p = _coefficient(groups, again, CURVED_ODDS if binary else CURVED_AMOUNT, i)
            if curve.value is not None and moved(again, j, gap):
                gap.unused, gap.bent = [gap.adjusted, gap.tested], True
                gap.adjusted = _in_points(groups, again, CURVED, i) if binary else curve
                gap.tested, gap.p = curve, p
                continue
            gap.unused, p = [curve], p if again.beta[j] * fit.beta[j] > 0 else 1
        if gap.p < ALPHA:
            gap.p, gap.curved = max(gap.p, p), p >= ALPHA
    return again


def _with_terms(fit: Fit, more: Sequence[Term], y: Floats) -> Fit | None:
    wider = Design([*fit.design.terms, *more], fit.design.sample)
    if fit.scale is None:
        return logistic(wider, y, np.append(fit.beta, np.zeros(len(more))), to=0.01)
    return least_squares(wider, y)


def _finer_bends(fit: Fit, y: Floats) -> list[Term]:
    """As many as the data can bear, or none if that is no more than at the quartiles."""
    sample = fit.design.sample
    numbers = [term for term in fit.design.terms[2:] if term.values is not None]
    people = sample.size if fit.scale is not None else min(sample.count @ y, sample.count @ (1 - y))
    knots = int(min(people / _PEOPLE_A_BEND, _MOST_BENDS) / len(numbers))
    return [*bends(numbers, sample, min(knots + 1, _MOST_PARTS))] if knots > 3 else []


def _varies_with(model: Adjustment, fits: Sequence[Fit], i: int) -> list[str]:
    pair = [model.groups.code == j for j in (i, model.groups.top)]
    return [
        own.name
        for own, term in zip(model.controls, fits[0].design.terms[2:], strict=True)
        if term.values is not None
        and all(abs(slopes_differ(fit, term.values, *pair)) > _CLEAR_Z for fit in fits)
    ]


def _error(tested: Estimate, binary: bool) -> float:
    """The standard error of its coefficient."""
    ends = np.array([tested.low, tested.high])
    return float(np.ptp(np.log(ends) if binary else ends)) / (2 * Z)


def _in_the_pair_alone(model: Adjustment, i: int, gap: GroupGap, fit: Fit, y: Floats) -> GroupGap:
    """A third group for whom the controls work differently shifts their effects, which makes or
    hides a gap between two others. So a gap must also be found with only those two; and if it then
    moves by over a standard error, theirs is the figure."""
    if gap.tested.value is None:
        return gap
    (rows, pair), j = model.groups.pair(i), 1 + model.groups.others.index(i)
    terms = [CONSTANT, pair.term, *(term.among(rows) for term in fit.design.terms[2:])]
    design, binary = Design(terms, pair.sample), fit.scale is None
    start = np.append(fit.beta[[0, j]], fit.beta[fit.design.spans[1].stop :])
    again = logistic(design, y[rows], start, to=1) if binary else least_squares(design, y[rows])
    error = _error(gap.tested, binary)
    if again and not again.tangled[1, 1] and abs(again.beta[1] - fit.beta[j]) > error:
        [own] = adjust(pair, y[rows], [each[rows] for each in model.controls], binary, "").gaps
        return replace(own, apart=True)
    if gap.p >= ALPHA:
        return gap
    p = _p_again(pair, i, again, 1, fit.beta[j])
    return replace(gap, p=max(gap.p, p), borrowed=p >= ALPHA)


def _p_again(groups: Contrasts, i: int, again: Fit | None, j: int, first: float) -> float:
    """The p-value of a group's column in another model, or 1 if the gap is not on the same side."""
    if not again or again.beta[j] * first <= 0 or again.tangled[j, j]:
        return 1
    return groups.effect(LINEAR, i, again.beta[j], again.errors(again.column(j))).p
