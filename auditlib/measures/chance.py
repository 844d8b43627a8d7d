"""Could the flags be chance, and what could a table of this size have shown?"""

from collections.abc import Iterator
from fractions import Fraction
from math import ceil

import numpy as np

from auditlib.measures.impact.result import for_each_tool, leading
from auditlib.measures.impact.tables import RatioTable
from auditlib.measures.impact.wording import caption
from auditlib.measures.outcomes import for_each_kind
from auditlib.results import words as w
from auditlib.results.exhibits import GROUP, Column, Table, by_group, column_of
from auditlib.results.figures import Estimate, whole_table
from auditlib.results.result import Results, Section
from auditlib.stats import power

_TABLE = "Chance and power"
FALSE_FLAG = for_each_kind(
    "false_flag_chance", "flags: chance for a fair tool", "share", table=_TABLE
)
DETECTABLE = for_each_kind("detectable_ratio", "ratio that could be detected", table=_TABLE)
TO_SETTLE = for_each_kind(
    "more_people_to_settle", "ratio: more people to settle it", "count", table=_TABLE
)


def chance_of_flags(results: Results, *, seed: int = 0) -> Section:
    """How often a tool that treats all groups alike would be flagged, on these results' groups.

    Also the ratio nearest 1 that each group's size would tell from no gap, and how many more
    people would settle each inconclusive ratio.

    >>> table = auditlib.impact_ratios(auditlib.selected(tally), "sex")
    >>> auditlib.chance_of_flags(table).estimates[0].value < 0.01
    True
    """
    return for_each_tool(results, lambda tables: _chances(tables, seed))


def _chances(tables: list[RatioTable], seed: int) -> Section:
    tables = [table for table in tables if table.reference and table.outcome.examined]
    found = {table: list(_figures(table, seed)) for table in tables}
    if not (first := leading(tables)):
        return Section([])
    kind, people = first[0].outcome.kind, first[0].outcome.tally.terms.people

    flags = Table(
        "How often chance alone would flag a tool that treats every group alike",
        first,
        [
            Column("Table", caption),
            Column(w.capital(people), lambda table: table.n.sum(), w.number),
            Column("Audits with a flag", lambda table: found[table][0].value, _chance),
        ],
    )
    rows = by_group(e for table in first for e in found[table])
    detects = Table(
        "What this data could detect",
        [row for row in rows if DETECTABLE[kind].name in row],
        [
            GROUP,
            column_of(DETECTABLE[kind], "Mildest ratio detectable"),
        ],
        "A true ratio this low would be told apart from no gap in 80% of audits of this table "
        "alone; a milder one could easily be missed. N/A: not even a ratio of 0 would.",
        appendix=True,
    )
    return Section([flags, detects], [e for own in found.values() for e in own])


def _figures(table: RatioTable, seed: int) -> Iterator[Estimate]:
    kind, within, threshold = table.outcome.kind, table.outcome.within, table.rules.threshold
    x, n = (own[table.rivals] for own in (table.x.round() / table.effect, table.n / table.effect))
    flaggable = np.isin(table.rivals, table.flaggable)
    rng, limit = np.random.default_rng(seed), Fraction(str(threshold))
    whole = np.maximum(n.round(), 1)  # a person who is in several groups can leave one under half
    chance = power.chance_of_a_flag(whole, x.sum() / n.sum(), limit, flaggable, rng)
    yield FALSE_FLAG[kind](whole_table(table.by), within, chance)
    top, pairs = int(np.argmax(x / n)), len(n) * (len(n) - 1) // 2
    growth = power.growth_to_settle(x, n, threshold)
    for i in np.flatnonzero(flaggable):
        rate, ratio, _ = table.rows[table.rivals[i]]
        if rate is not table.reference:
            value = power.detectable_ratio(n[i], n[top], x[top] / n[top], pairs)
            yield DETECTABLE[kind](rate.group, within, value)
        if ratio.evidence == "inconclusive":
            people = None if np.isnan(growth[i]) else ceil((growth[i] - 1) * table.n.sum())
            yield TO_SETTLE[kind](rate.group, within, people)


def _chance(share: float) -> str:
    """A simulated share is never certain."""
    return "under 1%" if share < 0.01 else "over 99%" if share > 0.99 else f"{share:.0%}"
