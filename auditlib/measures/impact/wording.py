"""Tables of ratios as exhibits and sentences."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from auditlib.measures.impact.tables import Clearest, RatioTable, Row, Why
from auditlib.measures.outcomes import Kind
from auditlib.results import words as w
from auditlib.results.charts import MOST_ROWS, Chart, interval_chart
from auditlib.results.claims import Words
from auditlib.results.exhibits import Column, Table
from auditlib.results.figures import Estimate, defined, group_label
from auditlib.results.views import place, place_label
from auditlib.settings.terms import Rules
from auditlib.stats.intervals import ALPHA, BEYOND_DOUBT, p_rate_lower

FEW = 200
"""The first sentences give the count of a group that is smaller than this."""
_LACKING: dict[object, str] = {
    Why.SMALL: "Too small",
    Why.UNPROTECTED: "Not protected",
    Why.EMPTY: "Nobody",
}


def status(ratio: Estimate | None) -> str:
    """No framework has a pass mark, so nothing is called a pass."""
    return {"flag": "Flag", "pass": "Not flagged"}.get((ratio and ratio.status) or "", w.NA)


def evidence(ratio: Estimate | None) -> str:
    if ratio and _is_reference(ratio):
        return "Reference"
    if ratio and ratio.reason in _LACKING:
        return _LACKING[ratio.reason]
    return w.capital(ratio.evidence) if ratio and ratio.evidence else "Undefined"


def _is_reference(ratio: Estimate) -> bool:
    return ratio.reference == ratio.group


def interval(rules: Rules, ratio: Estimate | None) -> str:
    if ratio and _is_reference(ratio):
        return ""
    return w.span(ratio, rules.ratio) if ratio else w.NA


def is_flagged(row: Row) -> bool:
    return row.ratio.status == "flag"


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


def verdict_columns(rules: Rules, established: Sequence[Estimate] = ()) -> list[Column]:
    def result(row: Row) -> str:
        text = "" if _is_reference(row.ratio) else status(row.ratio)
        return f"{text}; more than chance" if row.ratio in established else text

    return [
        Column("95% interval", "ratio", partial(interval, rules)),
        Column("Result", result),
        Column("Evidence", lambda row: evidence(row.ratio)),
    ]


def full_table(table: RatioTable, *, appendix: bool = False) -> Table:
    columns = [*count_columns(table), *verdict_columns(table.rules)]
    harm = table.outcome.harm
    note = w.sentences(
        footnote(table), "" if harm else "A low rate in this class need not be harm."
    )
    flagged = is_flagged if harm else None
    return Table(caption(table), listed_rows(table), columns, note, flagged, appendix=appendix)


def with_named(table: RatioTable, *, appendix: bool = False) -> Iterator[Table]:
    """The full table; that of any bad result; and the ratios to any group that is named."""
    yield full_table(table, appendix=appendix)
    if table.adverse and table.reference:
        yield _adverse_table(table, appendix)
    if table.named is None:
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
    yield Table(f"{caption(table)}, against {name}", rows, columns, note, appendix=appendix)


def _adverse_table(table: RatioTable, appendix: bool) -> Table:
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
    return Table(f"{heading}, by {grouping(table)}", rows, columns, note, appendix=appendix)


def lowest_ratios(
    title: str, tables: Sequence[RatioTable], heading: str, name: Callable[[RatioTable], str]
) -> Table:
    """A row for each table: its lowest ratio, and how many flags it has."""
    ratio = tables[0].rules.ratio
    columns = [
        Column(heading, name),
        Column(
            "Lowest group", lambda t: t.lowest.label if t.lowest else f"No ratio by {grouping(t)}"
        ),
        Column("Impact ratio", "lowest_ratio", ratio),
        Column("95% interval", "lowest", partial(interval, tables[0].rules)),
        Column("Result", lambda table: status(table.lowest)),
        Column("Evidence", lambda table: evidence(table.lowest)),
        Column("Flags", lambda table: len(table.flags), w.number),
    ]
    return Table(title, tables, columns, flagged=lambda table: table.flags)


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
    alt = f"Impact ratios against the {rules.limit} threshold. Flagged: {flagged or 'none'}."
    return against_threshold(rows[:MOST_ROWS], rules, title, alt)


def against_threshold(
    rows: Sequence[tuple[str, Estimate | None]], rules: Rules, caption: str, alt: str
) -> Chart:
    axis = f"Impact ratio (dashed line: {rules.limit}; red diamond: flagged)"
    scale: dict[str, Any] = {"line": rules.threshold, "limits": (0, 1), "show": rules.ratio}
    return interval_chart(rows, caption=caption, alt=alt, axis=axis, **scale)


def ratio_words(table: RatioTable, rate: Estimate, test: Clearest, ratio: Estimate) -> Words:
    rules = table.rules
    if ratio.evidence == "inconclusive":
        side = "under" if ratio.status == "flag" else "not under"
        meaning = f"{side} {rules.limit}, though the interval lies on both sides of that"
    else:
        meaning = f"the whole interval is {ratio.evidence} {rules.limit}"
    figure = w.in_full(ratio, rules.ratio)
    sentence = f"{_counts(table, rate, ratio)} The ratio is {figure}: {meaning}."
    best = defined(table.reference)
    rates = f"{w.percent(rate.value)} against {w.percent(best.value)}"
    measure = (
        f"{table.outcome.title}: {w.out_of(rate)} against {w.percent(best.value)} for {best.label}"
    )
    if defined(rate.total) < FEW:
        rates = f"{w.out_of(rate)} against {w.percent(best.value)}"
    plain = f"{_less_often(table, rate, best)}: {rates}, a ratio of {rules.ratio(ratio.value)}."
    amount = w.with_interval(ratio, rules.ratio)
    said = Words(sentence, ratio.label, measure, amount, plain=plain, size=ratio.value)
    said = _naming_rival(said, table, rate, best, test)
    named = next((e for e in table.to_named.values() if e.group == ratio.group), None)
    if named is None or named.low is None or named.reference == ratio.reference:
        return said
    other = group_label(named.reference)
    return said._replace(
        aside=f"Against the named group, {other}, the ratio is {w.in_full(named, rules.ratio)}.",
        measure=f"{said.measure}; to {other}, {w.with_interval(named, rules.ratio)}",
    )


def small_words(table: RatioTable, rate: Estimate, test: Clearest, gap: Estimate) -> Words:
    ahead = " It is ahead of every larger group." if defined(gap.value) < 0 else ""
    sentence = (
        f"{_counts(table, rate, gap)} The group is under {table.rules.small} of the table, so it "
        f"has no impact ratio. Its gap in points is {w.in_full(gap, w.points)}.{ahead}"
    )
    best = next(row.rate for row in table.rows if row.rate.group == gap.reference)
    rates = f"{w.out_of(rate)} against {w.percent(best.value)}"
    measure = f"{table.outcome.title}: {rates} for {best.label}"
    said = Words(sentence, gap.label, measure, w.in_points(gap))
    if defined(gap.value) > 0:
        plain = f"{_less_often(table, rate, best)}: {rates}."
        said = said._replace(plain=plain, size=defined(rate.value) / defined(best.value))
    else:
        who, did = table.outcome.tally.terms.members(rate.group), table.outcome.did
        plain = f"Though few, {who} {did} more often than every larger group: {rates}."
        said = said._replace(plain=plain, measure=f"{measure}, so this small group is ahead")
    return _naming_rival(said, table, rate, best, test)


def _less_often(table: RatioTable, rate: Estimate, other: Estimate) -> str:
    terms, did = table.outcome.tally.terms, table.outcome.did
    if "test" in rate.within:
        text = f"texts read as “{rate.label}” made the list less often than read as “{other.label}”"
        return f"{table.outcome.title}: {text}"
    did += " there" if table.outcome.kind is Kind.SCORING and place(rate.within) else ""
    did += "" if table.outcome.higher_is_better or table.outcome.within else ", the better side,"
    text = f"{terms.members(rate.group)} {did} less often than {terms.members(other.group)}"
    return f"In {where}, {text}" if (where := place_label(rate.within)) else terms.opening(text)


def _naming_rival(
    said: Words, table: RatioTable, rate: Estimate, best: Estimate, test: Clearest
) -> Words:
    """The highest group can be too small to show a gap that another group shows. The short forms
    name that group, unless the gap to the highest is beyond doubt by itself."""
    other, k = test.against, len(table.rows)
    if other.group == best.group or test.p >= ALPHA:
        return said
    rival = f"The test is against {other.label}, at {w.out_of(other)}."
    said = said._replace(sentence=f"{said.sentence} {rival}")
    counts = (np.array([n], dtype=float) for e in (rate, best) for n in (e.count, e.total))
    if p_rate_lower(*counts)[0] * k * (k - 1) < BEYOND_DOUBT:
        return said
    plain = f"{said.plain} The gap that was tested is to {other.label}, at {w.out_of(other)}."
    measure = f"{said.measure}; tested against {other.label}"
    return said._replace(measure=measure, plain=said.plain and plain)


def _counts(table: RatioTable, rate: Estimate, figure: Estimate) -> str:
    terms, where = table.outcome.tally.terms, place_label(rate.within)
    best = next(row.rate for row in table.rows if row.rate.group == figure.reference)
    where = where and f", in {where}"
    own = f"{w.out_of(rate, terms.people)} {table.outcome.did}"
    return f"{rate.label}{where}: {own}, against {w.out_of(best)} for {best.label}."
