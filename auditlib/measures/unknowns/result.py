"""The unknowns' own rate, and the ratios under a few stated allocations of them."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from auditlib.measures.impact import wording
from auditlib.measures.impact.result import for_each_tool, leading
from auditlib.measures.impact.tables import RatioTable
from auditlib.measures.outcomes import for_each_kind
from auditlib.measures.unknowns.bounds import extremes, worst_cases
from auditlib.results import words as w
from auditlib.results.claims import Finding, Prominent
from auditlib.results.exhibits import Column, Exhibit, Table
from auditlib.results.figures import Estimate, defined, whole_table
from auditlib.results.result import Results, Section
from auditlib.stats.intervals import Floats
from auditlib.tally import UNKNOWN

_TABLE = "Unknown groups"
OWN_RATE = for_each_kind("rate_of_unknowns", "rate of the unknown group", "share", table=_TABLE)
ALLOCATED = for_each_kind(
    "ratio_with_unknowns", "ratio with the unknowns allocated", "ratio", table=_TABLE
)
ALLOCATIONS = {
    "size": ("By size", "in proportion to the groups' sizes, all at the unknowns' own rate"),
    "outcome": ("By outcome", "like the known people who had the same outcome"),
    "double": ("Twice as often", "by size, but with this group twice as likely to be unknown"),
}
"""By its name in `within.allocation`: its heading, and how it shares the unknowns out."""


class Allocated(NamedTuple):
    table: RatioTable
    ratio: Estimate
    figures: list[Estimate]
    """One for each allocation."""

    @property
    def changes(self) -> bool:
        limit, flagged = self.table.rules.threshold - 1e-12, self.ratio.status == "flag"
        return any((defined(e.value) < limit) != flagged for e in self.figures)


def unknown_bounds(results: Results) -> Section:
    """How far people of unknown group could move each of these results' impact ratios.

    It gives their own rate, the ratios under three plausible allocations of them, and the extremes
    over every allocation. The compared groups stay fixed, and it makes no claims.

    >>> lacking = frame.assign(sex=frame.sex.mask(frame.people == 50))  # 50 women, all hired
    >>> counted = auditlib.tally_frame(lacking, "sex", decision="hired", count="people")
    >>> table = auditlib.impact_ratios(auditlib.selected(counted), "sex")
    >>> round(auditlib.unknown_bounds(table).estimates[2].high, 3)
    0.6
    """
    return for_each_tool(results, _section)


def _section(every: list[RatioTable]) -> Section:
    examined = [table for table in every if table.outcome.examined]
    if not (tables := [table for table in examined if table.unknown]):
        return Section([])
    first = [table for table in leading(examined) if table.unknown]
    limits = [row for table in tables for row in extremes(table)]
    rates = {table: _own_rate(table) for table in tables}
    rows = [row for table in tables for row in _allocated(table)]
    shown: list[Exhibit] = [_rates_table({t: rates[t] for t in first or tables})]
    shown += [
        _table(table, own) for table in first if (own := [r for r in rows if r.table is table])
    ]
    figures = [e for row in limits for e in (row.bounds, row.tipping)]
    figures += [*rates.values(), *(e for row in rows for e in row.figures)]
    return Section([*shown, *worst_cases(limits, first)], figures, notes=[*_changes(rows)])


def _own_rate(table: RatioTable) -> Estimate:
    x, n, outcome = table.unknown_favoured, table.unknown, table.outcome
    return OWN_RATE[outcome.kind](whole_table(table.by), outcome.within, x / n, count=x, total=n)


def _unknowns(table: RatioTable) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each kind of unknown's favoured and others, and the groups that they could be in. Someone
    who lacks one attribute of an intersection keeps the rest."""
    outcome, by = table.outcome, table.by
    labels = [outcome.tally.groups[name].array for name in by]
    known = np.column_stack([own.codes for own in labels])
    rows = (known == UNKNOWN).any(axis=1) & (outcome.eligible > 0)
    kinds, which = np.unique(known[rows], axis=0, return_inverse=True)
    s, n = (np.bincount(which.ravel(), own[rows]) for own in (outcome.shares, outcome.eligible))
    groups = np.array([*product(*(range(len(own.categories)) for own in labels))])
    return s, n - s, ((kinds[:, None] == groups) | (kinds[:, None] == UNKNOWN)).all(axis=2) * 1.0


def _allocated(table: RatioTable) -> Iterator[Allocated]:
    if not table.flaggable:
        return
    x, n, (s, r, fits) = table.x, table.n, _unknowns(table)

    def shared(people: Floats, weights: Floats) -> Floats:
        weights = weights + 1e-12 * n  # by size, where none of their groups has any weight
        total = fits @ weights
        return weights * (np.divide(people, total, out=total * 0, where=total > 0) @ fits)

    def ratio(i: int, favoured: Floats, others: Floats) -> float:
        """With the s favoured and r other unknowns shared out in proportion to these weights."""
        won, lost = shared(s, favoured), shared(r, others)
        rates = (x + won) / np.maximum(n + won + lost, 1e-9)
        return float(rates[i] / rates[table.rivals].max())

    for i in table.flaggable:
        twice, own = n * np.where(np.arange(len(n)) == i, 2, 1), table.rows[i].ratio
        figures = [
            ALLOCATED[table.outcome.kind](
                own.group, {**own.within, "allocation": name}, ratio(i, *weights)
            )
            for name, weights in zip(ALLOCATIONS, ((n, n), (x, n - x), (twice, twice)), strict=True)
        ]
        yield Allocated(table, own, figures)


def _rates_table(rates: dict[RatioTable, Estimate]) -> Table:
    columns = [
        Column("Table", wording.caption),
        Column("Unknown", "unknown", w.number),
        Column("Their share", lambda t: t.unknown / (t.unknown + t.n.sum()), w.percent),
        Column("Their rate", lambda table: rates[table].value, w.percent),
        Column(
            "The others' rate", lambda t: t.x.sum() / t.n.sum() if t.n.any() else None, w.percent
        ),
    ]
    return Table("The rate of those whose group is unknown", list(rates), columns)


def _table(table: RatioTable, rows: list[Allocated]) -> Table:
    def allocation(i: int, heading: str) -> Column:
        return Column(heading, lambda row: row.figures[i].value, table.rules.ratio)

    columns = [
        Column("Group", "ratio.label"),
        Column("Impact ratio", "ratio.value", table.rules.ratio),
        *(allocation(i, heading) for i, (heading, _) in enumerate(ALLOCATIONS.values())),
        Column(f"Crosses {table.rules.limit}", lambda row: "Yes" if row.changes else "No"),
    ]
    note = " ".join(f"{heading}: {how}." for heading, how in ALLOCATIONS.values())
    note += " Any attribute that is known is kept." if table.by[1:] else ""
    caption = f"{wording.caption(table)}, with the unknowns shared out"
    return Table(caption, rows, columns, note, appendix=len(table.by) > 1)


def _changes(rows: list[Allocated]) -> Iterator[Finding]:
    for outcome in dict.fromkeys(row.table.outcome for row in rows if row.changes):
        own = [row for row in rows if row.changes and row.table.outcome is outcome]
        sides = {
            verb: w.groups((row.ratio.label for row in own if row.ratio.status == status), 2)
            for verb, status in (("remove the flag on", "flag"), ("flag", "pass"))
        }
        effects = ", or ".join(f"{verb} {names}" for verb, names in sides.items() if names)
        text = f"sharing out the {outcome.tally.terms.people} of unknown group in a plausible way"
        main = outcome.kind == outcome.tally.terms.headline and not all(r.table.by[1:] for r in own)
        yield (Prominent if main else Finding)(
            "context", f"{outcome.title}: {text} could {effects}."
        )
