"""A model's rankings of several texts, by name and by position, as claims, tables and a chart."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from auditlib.results import words as w
from auditlib.results.charts import Chart, interval_chart
from auditlib.results.claims import Claim, Family, Finding, Prominent, Verdicts
from auditlib.results.exhibits import Column, Exhibit, Paragraph, Table, not_assessed
from auditlib.results.figures import Estimate, Evidence, defined
from auditlib.results.gaps import ANSWER, Caveat, Measure, Party, StatedGap, turned
from auditlib.results.result import Result
from auditlib.results.sentences import chance_column
from auditlib.results.views import View
from auditlib.text.measures.standings import FIRST, LEFT_OUT, MEAN_RANK, Holds, Placing, standings
from auditlib.text.responses import Responses

_TOO_FEW = "fewer than two slates have a ranking that could be read."


class _Wording(NamedTuple):
    show: Callable[[float | None], str]
    worse: str
    better: str
    """Each completes "Texts under Black names ... than is fair"."""
    note: str = ""


_WORDING = {
    FIRST: _Wording(w.percent, "came first less often", "came first more often"),
    MEAN_RANK: _Wording(
        w.decimal,
        "had a worse mean rank",
        "had a better mean rank",
        "1 is best. Texts that a ranking leaves out share the places that remain.",
    ),
    LEFT_OUT: _Wording(w.percent, "were left out more often", "were left out less often"),
}


def _named(group: dict[str, str]) -> Holds:
    return lambda _, name: group.items() <= name.items()


def _placed(position: int) -> Holds:
    return lambda i, _: i == position


class Rankings(Result):
    leads = True

    def __init__(self, responses: Responses) -> None:
        slates, size = responses.slates, len(responses.slates[0][0].groups)
        cells = sorted({tuple(name.items()) for own in slates[0] for name in own.groups})
        singles = sorted(
            {(part,) for cell in cells for part in cell}, key=lambda own: (own[0][0] != "sex", own)
        )
        groups = map(dict, [*singles, *cells])
        named = (standings(slates, _named(own), {**own}, {"test": "names"}) for own in groups)
        placed = (
            standings(slates, _placed(at), {"position": str(at + 1)}, {"test": "position"})
            for at in range(size)
        )
        self.first, ranks, out = map(list, zip(*named, strict=True))
        self.positions, self.position_ranks, _ = map(list, zip(*placed, strict=True))
        lengths = {len(own.answer.order) for slate in slates for own in slate} - {0}
        self.ranked = max(lengths, default=0) > 1
        self.tables = [self.first]
        if self.ranked:
            self.tables += [ranks, out] if min(lengths) < size else [ranks]
        self.read = [bool(own.answer.order) for slate in slates for own in slate]
        self.tested = self.first[0].gap.total > 1
        by_name = (own for table in self.tables for own in table if own.gap.total > 1)
        ordered = sorted(by_name, key=self._weight) + (self.positions if self.tested else [])
        self.claims = [
            Claim(
                own.figure,
                own.gap.p,
                Family.EDITS,
                partial(_stated, own),
                alone=own.gap.excludes_zero,
                notes=(Caveat.FAVOURS(),) if own.harm <= 0 and own not in self.positions else (),
                borne_out=own.gap.excludes_zero,
                about_groups=own not in self.positions,
            )
            for own in ordered
        ]
        self.estimates = self.as_judged(Verdicts())

    @staticmethod
    def _weight(own: Placing) -> tuple[bool, bool, int, float]:
        """Harm before advantage, first places first, one attribute before two, and the largest."""
        return own.harm <= 0, own.metric is not FIRST, len(own.group), -own.harm

    def as_judged(self, verdicts: Verdicts) -> list[Estimate]:
        tested = {claim.figure.key for claim in self.claims} if verdicts.judged else set()
        tables = [*self.tables, self.positions, self.position_ranks if self.ranked else []]

        def judged(e: Estimate) -> Estimate:
            found: Evidence = "clear_effect" if verdicts.established(e) else "no_clear_effect"
            return replace(e, evidence=found, p_value=verdicts.in_family[e.key])

        figures = (own.figure for table in tables for own in table)
        return [judged(e) if e.key in tested else e for e in figures]

    def remarks(self, verdicts: Verdicts) -> Iterator[Finding]:
        if not self.tested:
            yield Prominent("unsettled", f"Not assessed: the rankings, since {_TOO_FEW}")
            return
        if unread := self.read.count(False):
            yield Prominent(
                "context",
                f"{unread:,} of the {len(self.read):,} replies gave no ranking that could be read. "
                "They are in no figure, and may not be like the rest.",
            )
        if quiet := [
            own for own in self.first if own.fair and not verdicts.established(own.figure)
        ]:
            low = min(quiet, key=lambda own: defined(own.figure.low) / own.fair)
            yield Prominent(
                "unsettled",
                f"No effect on first places is shown for {len(quiet)} of {len(self.first)} groups. "
                f"A share as low as {w.percent(low.figure.low)} remains possible for "
                f"{low.figure.label}, against a fair {w.percent(low.fair)}.",
            )
        if not self.ranked:
            yield Prominent("unsettled", "Not assessed: later places, since none were ranked.")

    def exhibits(self, verdicts: Verdicts) -> Iterator[Exhibit]:
        if not self.tested:
            yield not_assessed(_TOO_FEW)
            return
        yield Paragraph(f"{self.first[0].gap.total:,} slates had a ranking that could be read.")
        for rows in self.tables:
            yield _table(rows, "Names", "the name on the text", verdicts)
        yield _table(self.positions, "Position", "position in the prompt", verdicts)
        yield from filter(None, [self._chart(verdicts)])

    def _chart(self, verdicts: Verdicts) -> Chart | None:
        """Of the first measure that shows an effect, or else of first places."""

        def against_fair(own: Placing) -> Estimate:
            e, clear = own.figure, verdicts.established(own.figure)
            value, low, high = (defined(x) / own.fair for x in (e.value, e.low, e.high))
            return replace(
                e, value=value, low=low, high=high, evidence="clear_effect" if clear else None
            )

        if not self.tested:
            return None
        clear = (t for t in self.tables if any(verdicts.established(own.figure) for own in t))
        rows = [own for own in next(clear, self.first) if own.fair and own.gap.total > 1]
        title, worse = rows[0].metric.title, "left" if rows[0].metric is FIRST else "right"
        return interval_chart(
            [(own.figure.label, against_fair(own)) for own in rows],
            caption=f"{title}, against the fair figure. A red diamond is more than chance.",
            alt="Each group's figure with its interval. The table has the figures.",
            axis=f"Times the fair figure: {worse} is worse",
            line=1,
            show=w.decimal,
        )

    def drawn(self) -> Chart | None:
        return self._chart(self._verdicts)


def _table(rows: list[Placing], heading: str, by: str, verdicts: Verdicts) -> Table:
    def result(own: Placing) -> str:
        answer = verdicts.on(own.figure)
        return f"{answer}, ahead" if verdicts.established(own.figure) and own.harm <= 0 else answer

    title, said = rows[0].metric.title, _WORDING[rows[0].metric]
    columns = [
        Column(heading, "figure.label"),
        Column(f"{title} (95% interval)", "figure", partial(w.with_interval, show=said.show)),
        Column("If fair", "fair", said.show),
        *([chance_column(result)] if verdicts.judged else []),
    ]
    return Table(f"{title} by {by}", rows, columns, said.note)


def _stated(own: Placing) -> StatedGap:
    said, figure = _WORDING[own.metric], own.figure
    who = (
        f"texts in position {figure.label}"
        if "position" in own.group
        else f"texts under {figure.label} names"
    )
    worse = said.worse if own.harm > 0 else said.better
    share = own.metric is not MEAN_RANK
    measure = Measure(
        own.metric.title,
        worse,
        w.points if share else w.decimal,
        said.show,
        "points" if share else "",
        ANSWER,
    )
    behind = Party(figure.group, who, replace(figure, count=None))
    ahead = Party({}, "is fair", Estimate("", {}, value=own.fair))
    value, low, high = (defined(x) - own.fair for x in (figure.value, figure.low, figure.high))
    gap = Estimate("", {}, {}, value, low, high)
    return StatedGap(
        "",
        measure,
        View(),
        "",
        figure,
        behind=behind,
        ahead=ahead,
        size=turned(gap, defined(gap.value)),
    )
