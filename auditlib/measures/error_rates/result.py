"""Error rates as a result."""

from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd

from auditlib.arguments import checked
from auditlib.measures import truth
from auditlib.measures.error_rates.confusion import (
    ACCURACY,
    COUNTS,
    FOLLOWS,
    FPR,
    FPR_GAP,
    ODDS,
    OPPORTUNITY,
    PARITY,
    PRECISION,
    RATES,
    TPR,
    Confusion,
    Mistakes,
    extremes,
    in_gaps,
)
from auditlib.measures.gaps.views import gaps, like_for_like_views
from auditlib.measures.tools import of_each_tool
from auditlib.results import words as w
from auditlib.results.charts import interval_chart
from auditlib.results.claims import Family, Finding, Prominent, Verdicts
from auditlib.results.exhibits import (
    GROUP,
    Column,
    Exhibit,
    Paragraph,
    Table,
    by_group,
    column_of,
    interval_of,
    not_assessed,
)
from auditlib.results.figures import Caution, Estimate, Metric, defined, group_label
from auditlib.results.result import Result
from auditlib.results.sentences import chance_column
from auditlib.tally import By, Tally, groupings


class ErrorTables(Result):
    """`rates` and `gaps` go by the metric's name. With several tables, `gaps` are the first's."""

    def __init__(self, tables: Sequence[Confusion], min_share: float) -> None:
        self.tables, self.tally = tables, tables[0].tally
        self.rates = {m.name: [rate for table in tables for rate in table.rates[m]] for m in RATES}
        self.gaps = {metric.name: tables[0].gaps[metric] for metric in (OPPORTUNITY, ODDS, PARITY)}
        self.small = self.tally.rules.but(min_share=min_share).small
        self.estimates = [e for table in tables for e in table.figures]
        self.claims = [claim for table in tables for claim in table.claims(Family.ERRORS)]
        if truth.uneven(self.tally):
            only = "Error rates describe only those, and can be far from the tool's true rates."
            self.warnings = [Caution("truth_missing_unevenly", f"{self._known_for()} {only}")]
        rows: list[tuple[str, Estimate | None]] = []
        for metric in (TPR, FPR, PRECISION):
            if known := [r for t in tables for r in in_gaps(t.rates[metric], t.compared)]:
                rows += [(metric.title, None), *((r.label, r) for r in known)]
        if rows:
            title = "Error rates of the compared groups, and their 95% intervals"
            self.chart = interval_chart(rows, caption=title, alt=title, axis="Percent", scale=100)

    def to_frame(self) -> pd.DataFrame:
        """A row for each group: its four counts and its five rates."""
        rows = [
            {"attributes": " / ".join(t.by), "group": row.label} | {m: row[m].value for m in row}
            for t in self.tables
            for row in by_group([*t.counts, *(r for own in t.rates.values() for r in own)])
        ]
        names = [metric.name for metric in (*COUNTS.values(), *RATES)]
        found = pd.DataFrame(rows, columns=["attributes", "group", *names])
        return found.astype({metric.name: float for metric in RATES})

    def _unmeasured(self) -> str:
        rates = self.rates[TPR.name]
        if not (groups := [rate.label for rate in rates if rate.reason is FOLLOWS]):
            return ""
        who = "" if len(groups) == len(rates) else f" for {w.groups(groups, 4)}"
        return (
            f"TPR, FPR, FNR, accuracy and their gaps{who}, since {FOLLOWS}. {self._known_for()} "
            "Precision can still be measured for the decision that has a ground truth."
        )

    def _known_for(self) -> str:
        (good, bad), (favoured, rest) = (x[:, 0] for x in truth.known_by_decision(self.tally))
        if good * rest == bad * favoured:
            return ""
        return (
            f"The ground truth is known for {good:,} of {favoured:,} who were "
            f"{self.tally.terms.selected}, and for {bad:,} of {rest:,} who were not."
        )

    def remarks(self, verdicts: Verdicts) -> Iterator[Finding]:
        if why := self._unmeasured():
            yield Prominent("context", f"Not assessed: {why}")

    def exhibits(self, verdicts: Verdicts) -> Iterator[Exhibit]:
        terms, why = self.tally.terms, self._unmeasured()
        positive = (
            f"Here a positive is the {'good' if self.tables[0].favourable else 'bad'} result."
        )
        if why:
            yield from (Paragraph(positive), not_assessed(why))
        else:
            yield Paragraph(
                w.sentences(positive, self._what_the_average_hides(), self._known_for())
            )
        columns = [
            Column("Measure", lambda row: row[1].title),
            Column("Highest", lambda row: group_label(_gap(row).reference)),
            Column("Lowest", lambda row: group_label(_gap(row).lowest)),
            Column("Gap (95% interval)", _gap, partial(w.with_interval, show=w.points)),
            chance_column(lambda row: "" if row[1] is ODDS else verdicts.on(_gap(row))),
        ]
        yield Table(
            "Gaps from the highest group to the lowest, in percentage points",
            [
                (table, metric)
                for table in self.tables
                for metric in (OPPORTUNITY, FPR_GAP, ODDS, PARITY)
            ],
            columns if verdicts.judged else columns[:-1],
            "Equal opportunity is the gap in TPR; equalized odds, the larger of the gaps in TPR "
            f"and FPR; predictive parity, the gap in precision. Groups under {self.small} and "
            "undefined rates take no part.",
            band=lambda row: w.capital(terms.grouping(row[0].by)),
        )
        for table in self.tables:
            yield from self._by_group(table)

    def _by_group(self, table: Confusion) -> Iterator[Table]:
        rates = [r for own in table.rates.values() for r in own]
        name = self.tally.terms.grouping(table.by)
        rows = by_group([*table.counts, *rates])
        small = [row for row, keep in zip(rows, table.compared, strict=True) if not keep]
        rows = [row for row in rows if any(row[cell.name].value for cell in COUNTS.values())]
        small = [row for row in small if row in rows]
        columns = [
            Column("Group", lambda row: f"{row.label}*" if row in small else row.label),
            *(column_of(metric, heading) for heading, metric in COUNTS.items()),
            *map(column_of, RATES),
        ]
        note = w.sentences(
            f"Left out because their group is unknown: {table.unknown:,}.",
            f"*Under {self.small}, so not in the gaps." if small else "",
            "N/A: there is nobody to divide by."
            if any(r.total == 0 for row in rows for r in row.values())
            else "",
        )
        yield Table(
            f"Errors by {name}",
            rows,
            columns,
            note,
            appendix=len(table.by) > 1,
            printed=len(table.by) == 1,
        )
        columns = [GROUP, *(interval_of(metric, metric.title, w.points) for metric in RATES)]
        caption = f"95% intervals of the error rates by {name}, in percent"
        yield Table(caption, rows, columns, appendix=True, printed=False)

    def _what_the_average_hides(self) -> str:
        single = [table for table in self.tables if len(table.by) == 1] or self.tables
        ends = {t: pair for t in single if (pair := extremes(t.rates[ACCURACY], t.compared))}
        if not ends:
            return "Too few groups have a ground truth for their accuracy to be compared."
        table = max(ends, key=lambda t: defined(ends[t][1].value) - defined(ends[t][0].value))
        worst, best = ends[table]
        start = (
            f"In the table by {self.tally.terms.grouping(table.by)}, "
            f"{w.percent(table.overall.value)} of {table.overall.total:,} decisions were correct"
        )
        if worst.value == best.value:
            return f"{start}, and that share is the same in every compared group."
        return (
            f"{start}. That average covers a range from {w.percent(worst.value)} for {worst.label} "
            f"to {w.percent(best.value)} for {best.label}. It would be "
            f"{w.percent(table.levelled.value)} if the first group matched the second."
        )


def _gap(row: tuple[Confusion, Metric]) -> Estimate:
    return row[0].gaps[row[1]]


@checked
@of_each_tool("decision", "truth")
def error_rates(
    tally: Tally, by: By, *, min_share: float | None = None, favourable: bool | None = None
) -> ErrorTables:
    """Each group's confusion counts and rates, and the gaps from highest to lowest.

    "Positive" is the favourable result, or the bad one (flagged, denied) if not `favourable`. By
    default it is the ground truth's positive class, as that was mapped. Equal opportunity and
    equalized odds are from Hardt, Price and Srebro (2016), predictive parity as in Chouldechova
    (2017). Gaps skip groups under `min_share`, and undefined rates.

    >>> errors = auditlib.error_rates(tally, "sex")
    >>> [(rate.label, rate.count, rate.total) for rate in errors.rates["true_positive_rate"]]
    [('Male', 400, 500), ('Female', 250, 500)]
    """
    share = tally.rules.but(min_share=min_share).min_share
    usable = not truth.follows_decision(tally)
    good = tally.directions.truth_is_good if favourable is None else favourable
    tables = gaps(tally, Mistakes(share, good, usable), groupings(by), like_for_like_views(tally))
    return ErrorTables(tables, share)
