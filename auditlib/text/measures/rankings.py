"""Who comes first, and who later, when a model ranks several texts. The slate is the unit."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean

import numpy as np

from auditlib.results import words as w
from auditlib.results.charts import Chart, interval_chart
from auditlib.results.claims import Claim, Family, Finding, Verdicts, Words
from auditlib.results.exhibits import Column, Exhibit, Paragraph, Table, not_assessed
from auditlib.results.figures import Estimate, Group, Metric, declare, defined
from auditlib.results.result import Result
from auditlib.stats.intervals import wilson
from auditlib.stats.paired import FEW, ROUNDING, Difference, mean_difference
from auditlib.text.responses import Ranked, Responses, means

_TERM = {"Slate": "Several texts that the model is asked to rank in one prompt."}
_TABLE, _NAMES = "Rankings", {"test": "names"}
FIRST = declare(
    Metric("first_place_rate", "Share of first places", "share", glossary=_TERM, table=_TABLE)
)
LEFT_OUT = declare(Metric("left_out_rate", "Share left out of the list", "share", table=_TABLE))
MEAN_RANK = declare(Metric("mean_rank", "Mean rank", table=_TABLE))
Holds = Callable[[int, Mapping[str, str]], bool]
"""Whether a position, with the group whose name stands there, is one of those being counted."""


@dataclass(frozen=True)
class Standings:
    """Of a group or a position."""

    group: Group
    within: dict[str, str | int]
    fair: float
    """Its share of the names in the rankings read: what it would win if names did not matter."""
    excess: Difference
    middle: float
    """The mean rank if names did not matter."""
    later: Difference
    """Its mean rank less that."""
    usually_out: float
    """The share of all texts that the rankings leave out."""
    more_out: Difference
    """Its own share less that."""

    @property
    def figure(self) -> Estimate:
        ends = (self.excess.value, self.excess.low, self.excess.high)
        value, low, high = (x if x is None else min(max(self.fair + x, 0), 1) for x in ends)
        return FIRST(
            self.group,
            self.within,
            value,
            low,
            high,
            total=self.excess.total,
            p_value=self.excess.p,
        )

    @property
    def left_out(self) -> Estimate:
        own = self.more_out
        ends = (own.value, own.low, own.high)
        shares = (x if x is None else min(max(self.usually_out + x, 0), 1) for x in ends)
        return LEFT_OUT(self.group, self.within, *shares, total=own.total, p_value=own.p)

    @property
    def mean_rank(self) -> Estimate:
        own = self.later
        ends = (x if x is None else x + self.middle for x in (own.value, own.low, own.high))
        return MEAN_RANK(self.group, self.within, *ends, total=own.total, p_value=own.p)


def _share(
    slates: Sequence[Sequence[Ranked]], holds: Holds, group: Group, within: dict[str, str | int]
) -> Standings:
    """In each showing that was read: whether it came first, less its share of that showing's texts.
    Those are averaged within a slate, and the slates' averages have a t interval. So too its rank,
    and whether it was left out."""

    def held(own: Ranked) -> list[bool]:
        return [holds(i, name) for i, name in enumerate(own.groups)]

    read = [[own for own in slate if own.answer.order] for slate in slates]
    won = means([[held(own)[own.answer.order[0]] for own in slate] for slate in read])
    due = means([[fmean(held(own)) for own in slate] for slate in read])
    size, some = len(slates[0][0].groups), np.isfinite(won)
    fair = float(due[some].mean()) if some.any() else fmean(fmean(held(own)) for own in slates[0])
    first, won = mean_difference(won - due, max(fair, 1 - fair)), won[some]
    if first.low is not None and min((won > ROUNDING).sum(), (won < 1 - ROUNDING).sum()) < FEW:
        # Never first, or always: the slates then barely vary, and a t interval has no width.
        least, most = (float(end) - fair for end in wilson(won.sum(), np.float64(len(won))))
        first = replace(first, low=min(first.low, least), high=max(defined(first.high), most))
    seats = [[(own, i) for own in slate for i in range(size) if held(own)[i]] for slate in read]
    middle, ranks = (size + 1) / 2, means([[_rank(*seat) for seat in slate] for slate in seats])
    later = mean_difference(ranks - middle, middle - 1)
    out = means([[i not in own.answer.order for own, i in slate] for slate in seats])
    usual = means([[1 - len(own.answer.order) / size for own in slate] for slate in read])
    usually_out = float(usual[np.isfinite(out)].mean()) if any(seats) else 0
    return Standings(
        group, within, fair, first, middle, later, usually_out, mean_difference(out - usual)
    )


def _rank(shown: Ranked, position: int) -> float:
    """Texts that a ranking leaves out share the places that remain."""
    order = shown.answer.order
    if position in order:
        return order.index(position) + 1
    return (len(order) + 1 + len(shown.groups)) / 2


def _named(group: dict[str, str]) -> Holds:
    return lambda _, name: group.items() <= name.items()


def _placed(position: int) -> Holds:
    return lambda i, _: i == position


class Rankings(Result):
    def __init__(self, responses: Responses) -> None:
        slates = responses.slates
        cells = sorted({tuple(name.items()) for own in slates[0] for name in own.groups})
        singles = sorted(
            {(part,) for cell in cells for part in cell}, key=lambda own: (own[0][0] != "sex", own)
        )
        self.groups = [
            _share(slates, _named(dict(own)), dict(own), dict(_NAMES)) for own in [*singles, *cells]
        ]
        self.positions = [
            _share(slates, _placed(at), {"position": str(at + 1)}, {"test": "position"})
            for at in range(len(slates[0][0].groups))
        ]
        self.tested = self.groups[0].excess.total > 1
        harmed = (
            sorted(
                self.groups,
                key=lambda own: (
                    defined(own.excess.value) >= 0,
                    len(own.group),
                    defined(own.excess.value) / own.fair,
                ),
            )
            if self.tested
            else []
        )
        self.claims = [
            Claim(
                own.figure,
                own.excess.p,
                Family.EDITS,
                partial(_words, own),
                borne_out=own.excess.excludes_zero,
                about_groups=own in self.groups,
            )
            for own in harmed + (self.positions if self.tested else [])
        ]
        beyond_first = any(own.answer.order[1:] for slate in slates for own in slate)
        self.ranked = [own for own in harmed if beyond_first and own.later.total > 1]
        self.claims += [
            Claim(
                own.mean_rank,
                own.later.p,
                Family.EDITS,
                partial(_rank_words, own),
                borne_out=own.later.excludes_zero,
            )
            for own in sorted(
                self.ranked, key=lambda own: (defined(own.later.value) <= 0, len(own.group))
            )
        ]
        self.cut = self.ranked if any(own.usually_out for own in self.groups) else []
        self.claims += [
            Claim(
                own.left_out,
                own.more_out.p,
                Family.EDITS,
                partial(_left_out_words, own),
                borne_out=own.more_out.excludes_zero,
            )
            for own in sorted(
                self.cut, key=lambda own: (defined(own.more_out.value) <= 0, len(own.group))
            )
        ]
        self.estimates = self.as_judged(Verdicts())

    def as_judged(self, verdicts: Verdicts) -> list[Estimate]:
        tested = {claim.figure.key for claim in self.claims} if verdicts.judged else set()
        return [
            replace(e, evidence="clear_effect" if verdicts.established(e) else "no_clear_effect")
            if e.key in tested
            else e
            for own in self.groups + self.positions
            for e in (own.figure, own.mean_rank, *([own.left_out] if own in self.cut else []))
        ]

    def remarks(self, verdicts: Verdicts) -> Iterator[Finding]:
        if not self.tested:
            yield Finding("unsettled", f"Not assessed: the rankings, since {_TOO_FEW}")
        elif quiet := [own for own in self.groups if not verdicts.established(own.figure)]:
            low = min(quiet, key=lambda own: defined(own.figure.low) / own.fair)
            yield Finding(
                "unsettled",
                f"No clear effect on first places for {len(quiet)} of {len(self.groups)} groups. A "
                f"share as low as {w.percent(low.figure.low)} remains possible for "
                f"{low.figure.label}, against a fair {w.percent(low.fair)}.",
            )
        if self.tested and not self.ranked:
            yield Finding("unsettled", "Not assessed: later places, since none were ranked.")

    def exhibits(self, verdicts: Verdicts) -> Iterator[Exhibit]:
        if not self.tested:
            yield not_assessed(_TOO_FEW)
            return

        def result(own: Standings) -> str:
            if verdicts.established(own.figure):
                return "Clearly fewer" if defined(own.excess.value) < 0 else "Clearly more"
            return "Suggested, not clear‡" if own.excess.excludes_zero else "No clear effect"

        columns = [
            Column(
                "First places (95% interval)", "figure", lambda e: w.with_interval(e, w.percent)
            ),
            Column("Fair share", "fair", w.percent),
            *([Column("Result", result)] if verdicts.judged else []),
        ]
        note = "‡ The interval leaves out the fair share, but with this many tests some would."
        yield Paragraph(f"{self.groups[0].excess.total:,} slates had a ranking that could be read.")
        for heading, caption, rows in (
            ("Names", "First places by the name on the text", self.groups),
            ("Position", "First places by position in the prompt", self.positions),
        ):
            marked = verdicts.judged and any("‡" in result(own) for own in rows)
            yield Table(
                caption,
                rows,
                [Column(heading, "figure.label"), *columns],
                note if marked else "",
                lambda own: verdicts.established(own.figure),
            )
        yield from filter(None, [self._chart(verdicts)])
        if self.ranked:
            yield self._mean_ranks(verdicts)
        if self.cut:
            yield self._left_out(verdicts)

    def _left_out(self, verdicts: Verdicts) -> Table:
        def result(own: Standings) -> str:
            if verdicts.established(own.left_out):
                return "Clearly more" if defined(own.more_out.value) > 0 else "Clearly fewer"
            return "Suggested, not clear" if own.more_out.excludes_zero else "No clear effect"

        columns = [
            Column("Names", "figure.label"),
            Column("Left out (95% interval)", "left_out", partial(w.with_interval, show=w.percent)),
            Column("Of all texts", "usually_out", w.percent),
            *([Column("Result", result)] if verdicts.judged else []),
        ]
        return Table(
            "Texts that a ranking left out, by the name on the text",
            [own for own in self.groups if own in self.cut],
            columns,
            "With this many tests, some intervals leave out the figure for all texts by chance.",
            lambda own: verdicts.established(own.left_out),
        )

    def _mean_ranks(self, verdicts: Verdicts) -> Table:
        def result(own: Standings) -> str:
            if verdicts.established(own.mean_rank):
                return "Clearly worse" if defined(own.later.value) > 0 else "Clearly better"
            return "Suggested, not clear" if own.later.excludes_zero else "No clear effect"

        columns = [
            Column("Names", "figure.label"),
            Column("Slates", "later.total", w.number),
            Column(
                "Mean rank (95% interval)", MEAN_RANK.name, partial(w.with_interval, show=w.decimal)
            ),
            *([Column("Result", result)] if verdicts.judged else []),
        ]
        return Table(
            "Mean rank by the name on the text",
            [own for own in self.groups if own in self.ranked],
            columns,
            f"1 is best, and a fair mean is {self.ranked[0].middle:g}. Texts that a ranking leaves "
            "out share the places that remain. With this many tests, some intervals leave out the "
            "fair mean by chance.",
            lambda own: verdicts.established(own.mean_rank),
        )

    def _chart(self, verdicts: Verdicts) -> Chart | None:
        def against_fair(own: Standings) -> Estimate:
            e = own.figure
            value, low, high = (defined(x) / own.fair for x in (e.value, e.low, e.high))
            clear = verdicts.established(e)
            return replace(
                e, value=value, low=low, high=high, evidence="clear_effect" if clear else None
            )

        if not self.tested:
            return None
        later = [own for own in self.ranked if verdicts.established(own.mean_rank)]
        if later and not any(verdicts.established(own.figure) for own in self.groups):
            ranks = (e for e in self.as_judged(verdicts) if e.metric == MEAN_RANK.name)
            return interval_chart(
                [(e.label, e) for e in ranks if e.within == _NAMES],
                caption="Mean ranks against the fair one. A red diamond marks a clear effect.",
                alt="Each group's mean rank with its interval. The table has the figures.",
                axis="Mean rank: right is worse",
                line=later[0].middle,
                show=w.decimal,
            )
        return interval_chart(
            [(own.figure.label, against_fair(own)) for own in self.groups],
            caption="First places against the fair share. A red diamond marks a clear effect.",
            alt="Each group's first places with its interval. The table has the figures.",
            axis="Times the fair share",
            line=1,
            show=w.decimal,
        )

    def drawn(self) -> Chart | None:
        return self._chart(self._verdicts)


_TOO_FEW = "fewer than two slates have a ranking that could be read."


def _words(own: Standings, figure: Estimate) -> Words:
    names = "position" not in own.group
    who = f"Texts under {figure.label} names" if names else f"Texts in position {figure.label}"
    fair = f"a fair share of {w.percent(own.fair)}"
    side = "against the group" if defined(own.excess.value) < 0 else "in its favour"
    sentence = f"{who} took {w.in_full(figure, w.percent)} of the first places, against {fair}."
    measure = f"Share of first places, against {fair}" + (f": {side}" if names else "")
    return Words(
        sentence, figure.label if names else who, measure, w.with_interval(figure, w.percent)
    )


def _rank_words(own: Standings, figure: Estimate) -> Words:
    fair = f"a fair {own.middle:g}"
    side = "against the group" if defined(own.later.value) > 0 else "in its favour"
    sentence = (
        f"Texts under {figure.label} names had a mean rank of {w.in_full(figure, w.decimal)}, "
        f"against {fair}. That works {side}."
    )
    measure = f"Mean rank, where 1 is best, against {fair}: {side}"
    return Words(sentence, figure.label, measure, w.with_interval(figure, w.decimal))


def _left_out_words(own: Standings, figure: Estimate) -> Words:
    usual = f"{w.percent(own.usually_out)} of all texts"
    side = "against the group" if defined(own.more_out.value) > 0 else "in its favour"
    sentence = (
        f"Of texts under {figure.label} names, {w.in_full(figure, w.percent)} were left out of the "
        f"ranking, against {usual}. That works {side}."
    )
    measure = f"Left out of the ranking, against {usual}: {side}"
    return Words(sentence, figure.label, measure, w.with_interval(figure, w.percent))
