"""What difference does it make that people apply more than once?"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from math import sqrt
from typing import NamedTuple

import numpy as np

from auditlib.measures.impact import wording
from auditlib.measures.impact.result import for_each_tool
from auditlib.measures.impact.tables import RatioTable, Row, build
from auditlib.measures.outcomes import Kind, Outcome, for_each_kind
from auditlib.results import words as w
from auditlib.results.claims import Finding, Prominent
from auditlib.results.exhibits import Column, Exhibit, Paragraph, Table
from auditlib.results.figures import Estimate, defined
from auditlib.results.result import Results, Section
from auditlib.stats.intervals import Floats
from auditlib.tally import group_codes

_TERM = {
    "Design effect": "How many of a group's records say as much as one person's would. It is 1 if "
    "nobody repeats. An interval widens by about its square root."
}
_TABLE = "Each person once"
EFFECT = for_each_kind("design_effect", "design effect", glossary=_TERM, table=_TABLE)
RATE = for_each_kind("rate_per_person", "rate, each person once", "share", table=_TABLE)
RATIO = for_each_kind("ratio_per_person", "ratio, each person once", "ratio", table=_TABLE)


class Beside(NamedTuple):
    """A group as the law counts it, and with each person once."""

    every: Row
    once: Row
    effect: float


def each_person_once(results: Results) -> Section:
    """These results' main tables again, with each person's applications sharing one vote.

    Someone selected in one of four applications counts as a quarter of a selected person. It also
    gives each group's design effect. It makes no claims, and is empty if nobody repeats.

    >>> import pandas as pd
    >>> rows = {"who": [1, 1, 1, 2, 3, 4], "sex": list("FFFFMM"), "hired": [0, 0, 0, 1, 0, 1]}
    >>> counted = auditlib.tally_frame(pd.DataFrame(rows), "sex", decision="hired", person="who")
    >>> table = auditlib.impact_ratios(auditlib.selected(counted), "sex")
    >>> figures = auditlib.each_person_once(table).to_frame().set_index(["metric", "group"])
    >>> table.ratios[1].value, float(figures.value["selection_ratio_per_person", "Female"])
    (0.5, 1.0)
    """
    return for_each_tool(results, _section)


def _section(tables: list[RatioTable]) -> Section:
    rates = [t for t in tables if t.outcome.kind in (Kind.SELECTION, Kind.SCORING)]
    rates = [t for t in rates if t.outcome.tally.repeats and t.outcome.examined and t.n.any()]
    if not (main := [table for table in rates if not table.outcome.within] or rates):
        return Section([])
    votes = {outcome: _votes(outcome) for outcome in {table.outcome for table in main}}
    found = {table: _beside(table, *votes[table.outcome]) for table in main}
    tally, widest = main[0].outcome.tally, sqrt(max(table.effect.max() for table in main))
    text = (
        f"The {tally.count.sum():,} {tally.unit} come from {tally.persons:,} people. Allowing for "
        f"that makes an interval in these tables up to {widest:.2f} times as wide."
    )
    shown: list[Exhibit] = [Paragraph(text), *(_table(*own) for own in found.items())]
    figures = [e for table, rows in found.items() for row in rows for e in _figures(table, row)]
    return Section(shown, figures, notes=[f for own in found.items() for f in _differences(*own)])


def _votes(outcome: Outcome) -> tuple[Floats, Floats]:
    """For each row of the Tally, its favoured and eligible when each of a person's k weighs 1/k."""
    favoured, eligible, size = outcome.shares * 1.0, outcome.eligible * 1.0, len(outcome.eligible)
    for rows in defined(outcome.tally.repeats).in_blocks():
        counts, result = outcome.results(rows)
        lost = counts * (1 - 1 / np.maximum(rows.repeated(rows.per_person(counts)), 1))
        favoured -= np.bincount(rows.row, lost * result, size)
        eligible -= np.bincount(rows.row, lost, size)
    return favoured, eligible


def _beside(table: RatioTable, favoured: Floats, eligible: Floats) -> list[Beside]:
    outcome, size = table.outcome, len(table.rows) + 1
    place = group_codes(outcome.tally, table.by) % size
    x, n = (np.bincount(place, own, size) for own in (favoured, eligible))
    # Someone who gave different groups is shared between them, so a total may not be whole.
    people = np.maximum(n.round(), n > 1e-6).astype(int)
    shares = np.clip(x / np.maximum(n, 1e-6), 0, 1) * people
    counted = [Fraction(own).limit_denominator(10**6) for own in shares], people.tolist()
    independent = replace(outcome, tally=replace(outcome.tally, repeats=None))
    [once] = build([independent], table.by, [counted], table.rules)
    rows = zip(table.rows, once.rows, table.effect.tolist(), strict=True)
    return [Beside(*row) for row in rows if row[0].rate.total]


def _figures(table: RatioTable, row: Beside) -> Iterator[Estimate]:
    kind, (rate, ratio, _) = table.outcome.kind, row.once
    where, interval = (rate.group, rate.within), (ratio.value, ratio.low, ratio.high)
    yield EFFECT[kind](*where, row.effect)
    yield replace(rate, metric=RATE[kind].name)
    yield RATIO[kind](*where, *interval, reference=ratio.reference, reason=ratio.reason)


def _table(table: RatioTable, rows: list[Beside]) -> Table:
    show, unit = table.rules.ratio, table.outcome.tally.unit
    columns = [
        Column("Group", "every.rate.label"),
        Column(w.capital(unit), "every.rate.total", w.number),
        Column("People", "once.rate.total", w.number),
        Column("Interval widened by", "effect", lambda effect: f"{sqrt(effect):.2f} times"),
        Column("Impact ratio", "every.ratio.value", show),
        Column("Rate, each once", "once.rate.value", w.percent),
        Column("Ratio, each once", "once.ratio", lambda ratio: w.with_interval(ratio, show)),
    ]
    note = f"In brackets, the 95% interval. Flags come from the impact ratio, which counts {unit}."
    note += " Someone whose rows differ in their group, or lack it in some, counts in part."
    caption = f"{wording.caption(table)}, with each person once"
    return Table(caption, rows, columns, note, appendix=len(table.by) > 1)


def _differences(table: RatioTable, rows: list[Beside]) -> Iterator[Finding]:
    """Where counting people would put a group on the other side of the threshold."""
    show, name = table.rules.ratio, table.outcome.name
    if moved := [
        f"{every.ratio.label}, from {show(every.ratio.value)} to {show(once.ratio.value)}"
        for every, once, _ in rows
        if {every.ratio.status, once.ratio.status} == {"pass", "flag"}
    ]:
        text = f"With each person counted once, the ratio ({name}) crosses {table.rules.limit} for"
        yield Prominent("context", f"{text} {w.groups(moved, 3)}.")
