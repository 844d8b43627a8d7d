"""The validity of a score, in words and charts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from auditlib.arguments import checked
from auditlib.errors import InputError
from auditlib.measures import truth
from auditlib.measures.contrasts import (
    Contrasts,
    Tested,
    places_for,
    rows_of,
    stated_difference,
)
from auditlib.measures.gaps.views import cells_of, dimensions_in, like_for_like_views
from auditlib.measures.tools import based
from auditlib.measures.validity.figures import (
    INTERCEPT,
    SLOPE,
    Bins,
    Validity,
    ranking_of,
    validities,
)
from auditlib.results import words as w
from auditlib.results.charts import Chart, with_legend, wrapped
from auditlib.results.claims import Claim, Family, Finding, Verdicts
from auditlib.results.exhibits import Column, Exhibit, Note, Paragraph, Table, not_assessed
from auditlib.results.figures import Caution, Estimate, defined, group_label
from auditlib.results.gaps import Caveat, Footnote, Measure, StatedGap
from auditlib.results.result import Result, Section
from auditlib.results.sentences import chance_column
from auditlib.results.tools import by_tool
from auditlib.rows import Singles
from auditlib.stats.intervals import ALPHA, Mask
from auditlib.tally import NO, UNKNOWN, YES, By, Tally, groupings

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

MOST_LINES = 6
NARROWER = 0.9
RESTRICTED = (
    "The ground truth is known mostly or only for people with better scores or one decision. So "
    "these figures cover a restricted range, and tend to understate how well the score ranks."
)


@checked
def score_validity(tally: Tally, by: By, *, min_share: float | None = None) -> Result:
    """Each group's AUC and calibration, and Cleary's (1968) tests of intercept and slope.

    The truth is a yes or no, or a number, which has a correlation in place of the AUC. Groups are
    set against the named reference, or else the largest. The last AUC is everyone's.

    >>> figures = auditlib.score_validity(tally, "sex").to_frame()
    >>> figures[figures.metric == "auc"].value.round(3).tolist()
    [0.96, 0.95, 0.948]
    """
    tools = {
        name: own
        for name, own in (tally.tools or {tally.tool: tally}).items()
        if own.has("score", "truth") or own.has("score", "numeric_truth")
    }
    if not tools:
        raise InputError("This needs a score and a ground truth. Name `score` and `truth`.")
    share = tally.rules.but(min_share=min_share).min_share
    given = {"min_share": share}
    return by_tool(
        {name: based(_validity(own, by, share), own, given) for name, own in tools.items()}
    )


def _validity(tally: Tally, by: By, min_share: float) -> Result:
    pooled = tally.terms.nouns(dimensions_in(cells_of(tally, like_for_like_views(tally))))
    tally = tally if tally.rows else tally.only("truth", "decision")
    rows, good = rows_of(tally, scored=True), tally.directions.truth_is_good
    if rows.truth:
        y, known = rows.truth.values, rows.truth.known
    else:
        fact = tally.fact("truth")[rows.cell]
        y, known = 1.0 * (fact == (YES if good else NO)), fact != UNKNOWN
    score = defined(rows.score)
    usable = known & ~np.isnan(score)
    if not rows.sample[usable].size:
        return Section([not_assessed("nobody has both a score and a ground truth.")])
    bins, sign = Bins.of(score[usable], rows.sample[usable]), 1 if tally.better() == good else -1
    tables = []
    for names in groupings(by):
        groups = Contrasts(tally, rows, names, usable, min_share)
        own = score[groups.used], y[groups.used]
        tables.append((groups, validities(groups, *own, bins, binary=not rows.truth, sign=sign)))
    number, places = (
        rows.truth.name if rows.truth else "",
        places_for(y[usable], rows.sample[usable]),
    )
    meaning = Meaning(tally, number, is_restricted(tally, rows, known), places, pooled)
    everyone = sign * score[usable], y[usable], rows.sample[usable]
    return Validities(meaning, bins, tables, ranking_of(*everyone, binary=not rows.truth)[0])


def is_restricted(tally: Tally, rows: Singles, known: Mask) -> bool:
    """Whether the truth follows the decision, or the better half of the scores."""
    score, count = defined(rows.score), rows.sample.count
    scored = ~np.isnan(score)
    upper = score > rows.sample[scored].quantiles(score[scored], [0.5])[0]
    splits = [(upper, scored & ~upper)]
    if tally.has("decision"):
        decision = tally.fact("decision")[rows.cell]
        splits.append((decision == YES, decision == NO))
        if not (decision == NO).any():
            return True
    return any(
        truth.lopsided(
            np.array(pair) @ (count * known), np.array(pair) @ count, truth.LEAST_MISSING
        )
        for pair in splits
    )


@dataclass(frozen=True)
class Meaning:
    """The words for one tool's score and truth."""

    tally: Tally
    number: str
    """The truth's column, if it is a number."""
    restricted: bool
    places: int
    pooled: str
    """The dimensions that the records have, which these figures do not hold equal."""

    @property
    def had(self) -> str:
        """The truth's recorded yes. It completes "people who ..."."""
        t = self.tally.terms
        if self.tally.directions.truth_is_good:
            return t.qualified or "were qualified"
        return t.unqualified or "had the bad outcome"

    def show(self, value: float | None) -> str:
        return w.decimal(value, self.places) if self.number else w.points(value)

    def undersold(self, intercept: Estimate) -> bool:
        """Whether the group turns out better than the reference does at the same score."""
        return (defined(intercept.value) > 0) == self.tally.directions.truth_is_good

    def of_level(self, own: Validity) -> StatedGap:
        good = self.tally.directions.truth_is_good
        worse = f"{self.had} {{size}} points {'more' if good else 'less'} often"
        if self.number:
            worse = f"averaged {{size}} {'higher' if good else 'lower'} in “{self.number}”"
        unit = "" if self.number else "points"
        measure = Measure(
            "Calibration", f"were undersold by the score: they {worse}", self.show, unit=unit
        )
        gap = defined(own.gap)
        found = stated_difference(self.tally, measure, gap, behind=self.undersold(gap))
        return replace(found, held="with the same score")

    def of_ranking(self, own: Validity, reference: Validity) -> StatedGap:
        measure = Measure(
            "AUC",
            "were ranked less accurately by the score",
            partial(w.decimal, places=3),
            w.decimal,
        )
        gap, levels = defined(own.ranking_gap).figure, (own.ranking, reference.ranking)
        return stated_difference(
            self.tally, measure, gap, behind=defined(gap.value) < 0, levels=levels
        )

    def of_slope(self, slope: Estimate) -> StatedGap:
        unit = f"in “{self.number}” a point" if self.number else "log odds a point"
        measure = Measure(
            "Slope", "had results that follow the score less closely", w.score, unit=unit
        )
        return stated_difference(self.tally, measure, slope, behind=self.flatter(slope))

    def notes(self, figure: Estimate, behind: Validity, ahead: Validity) -> Iterator[Footnote]:
        slope = behind.slope or ahead.slope
        if self.restricted:
            yield Caveat.RESTRICTED()
        if self.pooled:
            yield Caveat.NOT_HELD(self.pooled)
        if figure.metric == INTERCEPT.name:
            yield from [Caveat.UNEVEN("the score")] if slope and slope.p < ALPHA else []
        elif defined(behind.ranking.high) < (0 if self.number else 0.5):
            yield Caveat.BACKWARDS()
        elif figure.metric != SLOPE.name and behind.spread < NARROWER * ahead.spread:
            yield Caveat.NARROWER()

    def flatter(self, slope: Estimate) -> bool:
        rising = self.tally.better() == self.tally.directions.truth_is_good
        return (defined(slope.value) < 0) == rising


class Validities(Result):
    def __init__(
        self,
        meaning: Meaning,
        bins: Bins,
        tables: Sequence[tuple[Contrasts, dict[int, Validity]]],
        overall: Estimate,
    ) -> None:
        self.meaning, self.bins, self.tables, self.overall = meaning, bins, tables, overall
        self.estimates = [e for _, found in tables for own in found.values() for e in own.figures]
        self.estimates.append(overall)
        self.claims = [claim for table in tables for claim in self._claims(*table)]
        self.warnings = [Caution("restricted_range", RESTRICTED)] if meaning.restricted else []
        self.charts = [chart for table in tables for chart in self._chart(*table)]
        self.chart = next(iter(self.charts), None)

    def _claims(self, groups: Contrasts, found: dict[int, Validity]) -> Iterator[Claim]:
        m = self.meaning
        for own in (found[i] for i in groups.compared):
            top = found[groups.top]
            for effect, is_behind, state in (
                (own.intercept, m.undersold, partial(m.of_level, own)),
                (
                    own.ranking_gap,
                    lambda gap: defined(gap.value) < 0,
                    partial(m.of_ranking, own, top),
                ),
                (own.slope, m.flatter, own.slope and partial(m.of_slope, own.slope.figure)),
            ):
                if not effect or effect.figure.value is None:
                    continue
                behind, ahead = (own, top) if is_behind(effect.figure) else (top, own)
                if m.tally.rules.protects(behind.ranking.group):
                    notes = (*m.notes(effect.figure, behind, ahead),)
                    yield Claim(effect.figure, effect.p, Family.VALIDITY, state, notes=notes)

    def remarks(self, verdicts: Verdicts) -> Iterator[Finding]:
        none, weak, name = (0, 0.2, "correlation") if self.meaning.number else (0.5, 0.6, "AUC")
        rankings = (own.ranking for _, found in self.tables for own in found.values())
        if useless := [
            f"{e.label}, with {name} {w.with_interval(e, w.decimal)}"
            for e in rankings
            if e.value is not None and defined(e.low) <= none <= defined(e.high) < weak
        ]:
            yield Finding(
                "context", f"The score ranks about as well as chance for {w.groups(useless, 4)}."
            )

    def exhibits(self, verdicts: Verdicts) -> Iterator[Exhibit]:
        if self.overall.value is not None:
            name = "correlation with the ground truth" if self.meaning.number else "AUC"
            yield Paragraph(
                f"Over all {self.overall.total:,} with a score and a ground truth, the score's "
                f"{name} is {w.in_full(self.overall, w.decimal)}."
            )
        if self.meaning.restricted:
            yield Note(RESTRICTED, "Restricted range.", warning=True)
        yield from self.charts
        for groups, found in self.tables:
            yield from self._tables(groups, found, verdicts)

    def _tables(
        self, groups: Contrasts, found: dict[int, Validity], verdicts: Verdicts
    ) -> Iterator[Exhibit]:
        m, by = self.meaning, self.meaning.tally.terms.grouping(groups.by)
        if not found:
            yield not_assessed(f"by {by}: {groups.why_none}.")
            return

        def differs(heading: str, test: str) -> Column:
            def answer(row: Validity) -> str:
                effect: Tested | None = getattr(row, test)
                return verdicts.on(effect.figure) if effect else ""

            return chance_column(answer, f"{heading}: more than chance?")

        unit = f"“{m.number}”" if m.number else "points"
        columns = [
            Column("Group", "ranking.label"),
            Column(w.capital(m.tally.terms.people), "ranking.total", w.number),
            Column(
                "Correlation" if m.number else "AUC",
                "ranking",
                lambda e: w.with_interval(e, w.decimal),
            ),
            *([] if m.number else [differs("AUC", "ranking_gap")]),
            Column(
                f"Gap at the same score, in {unit}",
                "gap",
                lambda e: w.with_interval(e, m.show) if e else "",
            ),
            differs("Level", "intercept"),
            differs("Slope", "slope"),
        ]
        ranks = "A correlation is 0 for no link" if m.number else "An AUC is 0.5 for a coin's toss"
        note = w.sentences(
            f"{ranks}, and 1 at best. The gap is in the {self._axis}.",
            "Brackets hold 95% intervals. A score that is only roughly right tends to show some "
            "gap wherever groups differ in the ground truth.",
            *(
                f"{e.ranking.label}: {e.ranking.reason}."
                for e in found.values()
                if e.ranking.reason
            ),
            groups.unassessed(),
        )
        yield Table(
            f"What the score means by {by}, against {group_label(groups.reference)}",
            [*found.values()],
            columns,
            note,
        )
        show = m.show if m.number else w.percent
        columns = [
            Column("Score", lambda e: e.within["bin"]),
            Column(w.capital(m.tally.terms.people), "total", w.number),
            Column(w.capital(self._axis), lambda e: e, lambda e: w.with_interval(e, show)),
        ]
        if points := [e for own in found.values() for e in own.calibration]:
            note = "Scores that fewer than ten of a group have are left out."
            yield Table(
                f"Calibration by {by}",
                points,
                columns,
                note,
                band=lambda e: e.label,
                appendix=True,
                printed=False,
            )

    @property
    def _axis(self) -> str:
        m = self.meaning
        return f"mean “{m.number}”" if m.number else f"share who {m.had}"

    def _chart(self, groups: Contrasts, found: dict[int, Validity]) -> Iterator[Chart]:
        curves = [own.calibration for own in found.values() if own.calibration]
        drawn = sorted(curves, key=lambda own: -sum(defined(e.total) for e in own))[:MOST_LINES]
        if len(drawn) < 2:
            return
        at, scale = (
            dict(zip(self.bins.names, self.bins.middles, strict=True)),
            1 if self.meaning.number else 100,
        )
        nudge, axis = (
            np.ptp(self.bins.middles) / 150,
            w.capital(self._axis) + ("" if scale == 1 else ", %"),
        )

        better = "higher" if self.meaning.tally.better() else "lower"

        def draw(_: int, plot: "Axes") -> list["Line2D"]:
            lines = []
            for i, own in enumerate(drawn):
                x = [at[str(e.within["bin"])] + nudge * (i - (len(drawn) - 1) / 2) for e in own]
                value, low, high = scale * np.array([(e.value, e.low, e.high) for e in own]).T
                lines += plot.plot(x, value, ls=("-", "--", ":")[i % 3], marker="osD^vP"[i], ms=3)
                plot.vlines(x, low, high, color=lines[-1].get_color(), lw=0.7, alpha=0.6)
            plot.set(xlabel=f"Score ({better} is better)", ylabel=wrapped(axis, 38))
            return lines

        by, some = (
            self.meaning.tally.terms.grouping(groups.by),
            f", for the {MOST_LINES} largest groups",
        )
        caption = (
            f"What happened at each score, by {by}{some if curves[MOST_LINES:] else ''}. If the "
            "score means the same for all, the lines lie together. Upright bars are 95% intervals."
        )
        alt = "Each group's ground truth at each score. The HTML report has a table of the figures."
        plain = Chart(caption, alt, id, 2.5, (0.65, 0.12, 0.45), [axis])
        yield with_legend(plain, [own[0].label for own in drawn], draw)
