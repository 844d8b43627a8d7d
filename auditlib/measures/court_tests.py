"""What do the courts' tests show?"""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtr

from auditlib.measures.impact.result import for_each_tool, leading
from auditlib.measures.impact.tables import RATE, RatioTable
from auditlib.measures.impact.wording import caption
from auditlib.measures.outcomes import Kind, for_each_kind
from auditlib.results import words as w
from auditlib.results.exhibits import GROUP, Column, Table, by_group, column_of, interval_of
from auditlib.results.figures import Estimate, defined
from auditlib.results.result import Results, Section
from auditlib.stats.significance import fisher, one_person_reverses, pooled_z

_TABLE = "Court tests"
SHORTFALL = for_each_kind("shortfall", "shortfall", table=_TABLE)
REVERSAL = for_each_kind("one_person_reversal", "reversal by one person", "count", table=_TABLE)
PAIR_TESTS = {
    largest: {
        "Z": for_each_kind(f"z{name}", f"Z{title}", table=_TABLE),
        "Fisher p": for_each_kind(f"fisher_p{name}", f"Fisher p{title}", "p_value", table=_TABLE),
        "Mid-p": for_each_kind(f"mid_p{name}", f"mid-p{title}", "p_value", table=_TABLE),
    }
    for largest, name, title in (
        (False, "", ""),
        (True, "_against_largest", " against the largest"),
    )
}
"""Against the reference group, and against the largest."""


def court_tests(results: Results) -> Section:
    """Z, Fisher's test and the shortfall, for these results' selection and scoring rates.

    None is adjusted, so none makes a claim. The shortfall is the favourable outcomes expected at
    the table's overall rate, less the actual number.

    >>> table = auditlib.impact_ratios(auditlib.selected(tally), "sex")
    >>> figures = auditlib.court_tests(table).to_frame()
    >>> figures[figures.metric == "selection_shortfall"].value.tolist()
    [-100.0, 100.0]
    """
    return for_each_tool(results, _tested)


def _tested(every: list[RatioTable]) -> Section:
    counted = [t for t in every if t.outcome.kind in (Kind.SELECTION, Kind.SCORING)]
    tables = [table for table in counted if table.reference and table.outcome.examined]
    shown, estimates, first = [], list[Estimate](), leading(tables)
    for table in tables:
        found = {i: list(_tests(table, i)) for i in table.compared}
        estimates += [e for own in found.values() for e in own]
        # Every row of the leading outcome's tables; of the others, those with a flag.
        listed = [i for i in found if table in first or table.rows[i].ratio.status == "flag"]
        if rows := by_group(e for i in listed for e in (table.rows[i].rate, *found[i])):
            title = caption(table) if table in first else f"{caption(table)}, flagged groups"
            note = (
                f"Against the reference group, {defined(table.reference).label}; †against the "
                f"largest, {table.rows[np.argmax(table.n)].rate.label}."
            )
            if (table.effect > 1).any():
                note += (
                    " Z and the intervals allow for people who repeat. Fisher p and mid-p need "
                    "whole counts, so they assume that nobody does, and are too small."
                )
            shown.append(Table(title, rows, _columns(table.outcome.kind), note))
    return Section(shown, estimates)


def _tests(table: RatioTable, i: int) -> Iterator[Estimate]:
    kind, (rate, ratio, _), top = table.outcome.kind, table.rows[i], defined(table.top)
    counts = [(round(x), int(n)) for x, n in zip(table.x, table.n, strict=True)]
    where, (x, n) = (rate.group, rate.within), counts[i]
    yield SHORTFALL[kind](*where, float(table.x.sum() / table.n.sum()) * n - x)
    reverses = None if ratio.value == 1 else int(one_person_reverses(x, n, *counts[top]))
    yield REVERSAL[kind](*where, reverses)
    for largest, j in ((False, top), (True, int(np.argmax(table.n)))):
        if j != i:
            own, theirs = (np.divide(counts[k], table.effect[k]).tolist() for k in (i, j))
            z, other = pooled_z(*own, *theirs), table.rows[j].rate.group
            p_values = None if z is None else float(2 * ndtr(-abs(z))), None, None
            values = zip(
                PAIR_TESTS[largest].values(), (z, *fisher(x, n, *counts[j])), p_values, strict=True
            )
            yield from (
                metric[kind](*where, v, reference=other, p_value=p) for metric, v, p in values
            )


def _columns(kind: Kind) -> list[Column]:
    flips = {None: w.NA, 1: "Yes", 0: "No"}
    return [
        GROUP,
        interval_of(RATE[kind], "Rate, 95% interval (%)", w.points),
        *(column_of(metric[kind], name) for name, metric in PAIR_TESTS[False].items()),
        *(column_of(metric[kind], f"{name}†") for name, metric in PAIR_TESTS[True].items()),
        column_of(SHORTFALL[kind], "Shortfall", show=lambda value: w.decimal(value, 1)),
        Column("One flips", lambda row: flips[row[REVERSAL[kind].name].value]),
    ]
