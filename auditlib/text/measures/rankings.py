"""A model's rankings of several texts, by name and by position, as claims, tables and a chart."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from auditlib.results import words as w
from auditlib.results.charts import Chart, interval_chart
from auditlib.results.claims import Claim, Family, Finding, Verdicts, Words
from auditlib.results.exhibits import Column, Exhibit, Paragraph, Table, not_assessed
from auditlib.results.figures import Estimate, Evidence, defined
from auditlib.results.result import Result
from auditlib.text.measures.standings import FIRST, LEFT_OUT, MEAN_RANK, Holds, Placing, standings
from auditlib.text.responses import Responses

_TOO_FEW = "fewer than two slates have a ranking that could be read."


class _Wording(NamedTuple):
    show: Callable[[float | None], str]
    did: str
    """Completes "Texts under Black names ...", with the figure in the braces."""
    fair: str
    note: str = ""


_WORDING = {
    FIRST: _Wording(w.percent, "took {} of the first places", "a fair share of {}"),
    MEAN_RANK: _Wording(
        w.decimal,
        "had a mean rank of {}",
        "a fair {}",
        "1 is best. Texts that a ranking leaves out share the places that remain.",
    ),
    LEFT_OUT: _Wording(w.percent, "were left out of {} of their rankings", "{} for all texts"),
}


def _named(group: dict[str, str]) -> Holds:
    return lambda _, name: group.items() <= name.items()


def _placed(position: int) -> Holds:
    return lambda i, _: i == position


class Rankings(Result):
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
                partial(_words, own),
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
            yield Finding("unsettled", f"Not assessed: the rankings, since {_TOO_FEW}")
            return
        if unread := self.read.count(False):
            yield Finding(
                "context",
                f"{unread:,} of the {len(self.read):,} replies gave no ranking that could be read. "
                "They are in no figure, and may not be like the rest.",
            )
        if quiet := [
            own for own in self.first if own.fair and not verdicts.established(own.figure)
        ]:
            low = min(quiet, key=lambda own: defined(own.figure.low) / own.fair)
            yield Finding(
                "unsettled",
                f"No clear effect on first places for {len(quiet)} of {len(self.first)} groups. A "
                f"share as low as {w.percent(low.figure.low)} remains possible for "
                f"{low.figure.label}, against a fair {w.percent(low.fair)}.",
            )
        if not self.ranked:
            yield Finding("unsettled", "Not assessed: later places, since none were ranked.")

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
            caption=f"{title}, against the fair figure. A red diamond marks a clear effect.",
            alt="Each group's figure with its interval. The table has the figures.",
            axis=f"Times the fair figure: {worse} is worse",
            line=1,
            show=w.decimal,
        )

    def drawn(self) -> Chart | None:
        return self._chart(self._verdicts)


def _table(rows: list[Placing], heading: str, by: str, verdicts: Verdicts) -> Table:
    def result(own: Placing) -> str:
        if own.gap.total < 2:
            return "Not assessed"
        if verdicts.established(own.figure):
            return "Clearly worse" if own.harm > 0 else "Clearly better"
        return "Suggested, not clear‡" if own.gap.excludes_zero else "No clear effect"

    title, said = rows[0].metric.title, _WORDING[rows[0].metric]
    columns = [
        Column(heading, "figure.label"),
        Column(f"{title} (95% interval)", "figure", partial(w.with_interval, show=said.show)),
        Column("If fair", "fair", said.show),
        *([Column("Result", result)] if verdicts.judged else []),
    ]
    mark = "‡ The interval leaves out the fair figure, but with this many tests some would."
    marked = verdicts.judged and any("‡" in result(own) for own in rows)
    note = w.sentences(said.note, mark if marked else "")
    return Table(f"{title} by {by}", rows, columns, note, lambda own: "worse" in result(own))


def _words(own: Placing, figure: Estimate) -> Words:
    said, names = _WORDING[own.metric], "position" not in own.group
    who = f"Texts under {figure.label} names" if names else f"Texts in position {figure.label}"
    fair = said.fair.format(said.show(own.fair))
    side = ("against the group" if own.harm > 0 else "in its favour") if names else ""
    sentence = f"{who} {said.did.format(w.in_full(figure, said.show))}, against {fair}."
    return Words(
        w.sentences(sentence, side and f"That works {side}."),
        figure.label if names else who,
        f"{own.metric.title}, against {fair}" + (side and f": {side}"),
        w.with_interval(figure, said.show),
    )
