"""Tables of ratios as exhibits."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from operator import attrgetter
from typing import Any

import numpy as np

from auditlib.measures.impact.tables import RatioTable, Row, Why
from auditlib.results import words as w
from auditlib.results.charts import MOST_ROWS, Chart, interval_chart
from auditlib.results.claims import Claim, Verdict, Verdicts
from auditlib.results.exhibits import Column, Table
from auditlib.results.figures import Estimate, defined, group_label
from auditlib.results.gaps import Caveat
from auditlib.results.sentences import chance_column, under_column
from auditlib.results.views import place, place_label
from auditlib.settings.terms import Rules

_LACKING: dict[object, str] = {
    Why.SMALL: "Too small",
    Why.EMPTY: "Nobody",
}


def is_under(ratio: Estimate | None) -> bool | None:
    return None if ratio is None or ratio.value is None or ratio.reason else ratio.status == "flag"


def _is_reference(ratio: Estimate) -> bool:
    return ratio.reference == ratio.group


def interval(rules: Rules, ratio: Estimate | None) -> str:
    """Or why it has none."""
    if ratio and _is_reference(ratio):
        return "Reference"
    if ratio and ratio.value is None:
        return _LACKING.get(ratio.reason, w.NA)
    return w.span(ratio, rules.ratio) if ratio else w.NA


def listed_rows(table: RatioTable) -> list[Row]:
    """A group with nobody in it is listed only where the framework requires its table."""
    required = all(name in table.outcome.tally.terms.required for name in table.by)
    return [row for row in table.rows if row.rate.total or required]


def grouping(table: RatioTable) -> str:
    return table.outcome.tally.terms.grouping(table.by)


def place_of(table: RatioTable) -> str:
    return place(table.outcome.within)


def caption(table: RatioTable) -> str:
    where = place_label(table.outcome.within)
    return f"{where + ': ' if where else ''}{table.outcome.title} by {grouping(table)}"


def footnote(table: RatioTable) -> str:
    outcome, small = table.outcome, any(row.ratio.reason is Why.SMALL for row in table.rows)
    of_everyone = not outcome.within.keys() - {"tier"}
    lacking = int(outcome.tally.count.sum()) - outcome.people if of_everyone else 0
    return w.sentences(
        f"Reference group: {table.reference.label}."
        if table.reference
        else f"No ratio is defined: {table.undefined}.",
        f"Left out because their group is unknown: {table.unknown:,}.",
        f"Left out because their outcome is unknown: {lacking:,}." if lacking else "",
        f"Groups under {table.rules.small} of this table get no ratio." if small else "",
    )


def count_columns(table: RatioTable) -> list[Column]:
    """The columns that every table of ratios starts with."""
    return [
        Column("Group", "rate.label"),
        Column(w.capital(table.outcome.tally.terms.people), "rate.total", w.number),
        Column(table.outcome.heading, "rate.count", w.number),
        Column("Rate", "rate.value", w.percent),
        Column("Impact ratio", "ratio.value", table.rules.ratio),
    ]


@dataclass(frozen=True)
class Answers:
    """The judge's, for the rows of tables of ratios."""

    verdicts: Verdicts = field(default_factory=Verdicts)
    claims: Sequence[Claim] = ()

    @cached_property
    def _for_row(self) -> dict[object, Claim]:
        small = (c for c in self.claims if c.figure.metric.endswith("small_group_gap"))
        return {c.figure.key[1:]: c for c in small} | {c.shown.key: c for c in self.claims}

    def claim(self, ratio: Estimate) -> Claim | None:
        return self._for_row.get(ratio.key) or self._for_row.get(ratio.key[1:])

    def chance(self, ratio: Estimate | None) -> str:
        if not ratio or not (claim := self.claim(ratio)):
            return "Not protected" if ratio and ratio.reason is Why.UNPROTECTED else ""
        answer = self.verdicts.on(claim.figure)
        if answer is Verdict.NO and _is_reference(ratio):
            return ""
        ahead = answer is not Verdict.NO and Caveat.FAVOURS() in claim.notes
        return f"{answer}, ahead" if ahead else answer

    def tested(self, rules: Rules, ratio: Estimate | None) -> str:
        """The ratio that was tested for this one, if it is another."""
        claim = ratio and self.claim(ratio)
        if not (ratio and claim and claim.shown.key == ratio.key and self.chance(ratio)):
            return ""
        if not (claim.beside or self.verdicts.established(claim.figure)):
            return ""
        if (ahead := claim.gap.ahead.group) == ratio.reference and not claim.beside:
            return ""
        rival = "" if ahead == ratio.reference else f" to {group_label(ahead)}"
        return w.with_interval(claim.gap.size, rules.ratio) + rival

    def columns(
        self, rules: Rules, ratio: Callable[[Any], Estimate | None], rows: Sequence[Any]
    ) -> list[Column]:
        """The interval, and the two questions. The verdict stands beside the ratio tested."""
        columns = [
            Column("95% interval", lambda row: interval(rules, ratio(row))),
            under_column(rules.limit, lambda row: is_under(ratio(row))),
        ]
        tested = Column("Ratio tested", lambda row: self.tested(rules, ratio(row)))
        columns += [tested] if any(map(tested.cell, rows)) else []
        return columns + [chance_column(lambda row: self.chance(ratio(row)))] * self.verdicts.judged


def full_table(table: RatioTable, answers: Answers) -> Table:
    rows, harm = listed_rows(table), table.outcome.harm
    columns = [*count_columns(table), *answers.columns(table.rules, attrgetter("ratio"), rows)]
    claims = (answers.claim(row.ratio) for row in rows)
    held = {claim.gap.held for claim in claims if claim and claim.beside} - {""}
    note = w.sentences(
        footnote(table),
        f"The ratio tested is among those {' or '.join(sorted(held))}." if held else "",
        "" if harm else "A low rate in this class need not be harm.",
    )
    return Table(caption(table), rows, columns, note)


def with_named(table: RatioTable, answers: Answers) -> Iterator[Table]:
    """The full table; that of any bad result; and the ratios to any group that is named."""
    yield full_table(table, answers)
    if table.adverse and table.reference:
        yield replace(_adverse_table(table), appendix=len(table.by) > 1)
    if table.named is None or table.named == table.top:
        return
    name, show = table.rows[table.named].rate.label, table.rules.ratio
    columns = [
        Column("Group", lambda i: table.rows[i].rate.label),
        Column("Rate", lambda i: table.rows[i].rate.value, w.percent),
        Column("Ratio to the highest", lambda i: table.rows[i].ratio.value, show),
        Column("Ratio to the named group", lambda i: table.to_named[i].value, show),
        Column("95% interval", lambda i: table.to_named[i], partial(interval, table.rules)),
    ]
    note = "The auditor named this group. Flags come only from the ratio to the highest."
    if not table.rows[table.named].rate.value:
        note = f"No ratio is defined: {Why.NO_NAMED}."
    rows = np.flatnonzero(table.n).tolist()
    yield Table(
        f"{caption(table)}, against {name}", rows, columns, note, appendix=len(table.by) > 1
    )


def _adverse_table(table: RatioTable) -> Table:
    terms, rows = table.outcome.tally.terms, [*table.adverse.values()]
    heading = w.capital(terms.adverse)
    against = table.rows[defined(table.top if table.named is None else table.named)].rate.label
    columns = [
        Column("Group", lambda row: row[0].label),
        Column(heading, lambda row: row[0].count, w.number),
        Column("Rate", lambda row: row[0].value, w.percent),
        Column("Times as often (95% interval)", 1, partial(w.with_interval, show=w.decimal)),
    ]
    note = f"Against {against}. It is the same gap as in the table before, and gives no flag."
    return Table(f"{heading}, by {grouping(table)}", rows, columns, note)


def lowest_ratios(
    title: str,
    tables: Sequence[RatioTable],
    heading: str,
    name: Callable[[RatioTable], str],
    answers: Answers,
) -> Table:
    """A row for each table: its lowest ratio, and how many groups it has under the threshold."""
    rules = tables[0].rules
    columns = [
        Column(heading, name),
        Column(
            "Lowest group", lambda t: t.lowest.label if t.lowest else f"No ratio by {grouping(t)}"
        ),
        Column("Impact ratio", "lowest_ratio", rules.ratio),
        *answers.columns(rules, attrgetter("lowest"), tables),
    ]
    return Table(title, tables, columns)


def ratio_chart(tables: Sequence[RatioTable]) -> Chart | None:
    """Ratios against the threshold. A long table shows only its lowest."""
    rows: list[tuple[str, Estimate | None]] = []
    most, names = max(40 // len(tables), 14), dict.fromkeys(t.outcome.title for t in tables)
    for table in (table for table in tables if table.compared):
        ratios = sorted(
            (table.rows[i].ratio for i in table.compared), key=lambda r: defined(r.value)
        )
        name = caption(table) if len(names) > 1 else w.capital(grouping(table))
        rows += [(f"{name} (lowest {most})" if ratios[most:] else name, None)]
        rows += [(ratio.label, ratio) for ratio in reversed(ratios[:most])]
    if not rows:
        return None
    rules, flagged = tables[0].rules, w.groups((r.label for t in tables for r in t.flags), 8)
    title = f"{w.listed(names, 2)}: impact ratios and their 95% intervals"
    if rows[MOST_ROWS:]:
        title += f" (the first {MOST_ROWS} rows)"
    alt = f"Impact ratios against the {rules.limit} threshold. Under it: {flagged or 'none'}."
    return against_threshold(rows[:MOST_ROWS], rules, title, alt)


def against_threshold(
    rows: Sequence[tuple[str, Estimate | None]], rules: Rules, caption: str, alt: str
) -> Chart:
    axis = f"Impact ratio (dashed line: {rules.limit}; yellow diamond: under it)"
    scale: dict[str, Any] = {"line": rules.threshold, "limits": (0, 1), "show": rules.ratio}
    return interval_chart(rows, caption=caption, alt=alt, axis=axis, **scale)
