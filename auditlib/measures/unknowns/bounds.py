"""The most that people of unknown group could move a ratio, however unlikely that is."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from auditlib.measures.impact.tables import RatioTable
from auditlib.measures.outcomes import Outcome, for_each_kind
from auditlib.results import words as w
from auditlib.results.exhibits import Column, Exhibit, Paragraph, Table
from auditlib.results.figures import Estimate, defined
from auditlib.results.sentences import under_column

_TABLE = "Unknown groups"
BOUNDS = for_each_kind("unknown_bounds", "ratio's extremes", "ratio", limits=True, table=_TABLE)
TO_TIP = for_each_kind(
    "unknowns_to_tip", "unknowns that could change the result", "count", table=_TABLE
)
_STEPS = 5_000


class Extremes(NamedTuple):
    table: RatioTable
    ratio: Estimate
    bounds: Estimate
    tipping: Estimate
    """The fewest unknowns whose groups could turn a flag to a pass or back; None if none could."""


def worst_cases(rows: list[Extremes], first: list[RatioTable]) -> Iterator[Exhibit]:
    """For the appendix: a sentence for each outcome, and tables for the `first`."""
    by_outcome = dict[Outcome, list[Extremes]]()
    for row in sorted(rows, key=lambda row: row.table not in first):
        by_outcome.setdefault(row.table.outcome, []).append(row)
    for position, own in enumerate(by_outcome.values()):
        tipping = [row for row in own if row.tipping.value is not None]
        yield Paragraph(_sentence(own, tipping), appendix=True)
        yield from _tables(own) if position == 0 else ()


def _sentence(rows: list[Extremes], tipping: list[Extremes]) -> str:
    outcome = rows[0].table.outcome
    name = f"“{outcome.title}”" if outcome.within else f"the {outcome.name}"
    if not tipping:
        text = "With the same groups compared, no placing of the unknowns changes any result for"
        return f"{text} {name}."
    if not (sure := [row for row in tipping if len(row.table.by) == 1]):
        return (
            f"For {name}, a change from placing the unknowns is ruled out except in intersections."
        )
    nearest = min(sure, key=lambda row: defined(row.tipping.value))
    flags = w.groups((row.ratio.label for row in sure if row.ratio.status == "flag"), 2)
    single = sum(len(row.table.by) == 1 for row in rows)
    return (
        f"In the worst case, {outcome.tally.terms.people} of unknown group could change "
        f"{len(sure)} of the {single} results by one attribute for {name}"
        f"{', including the flag on ' + flags if flags else ''}. "
        f"For {nearest.ratio.label}, {w.number(nearest.tipping.value)} of them would be enough."
    )


def _tables(rows: list[Extremes]) -> Iterator[Table]:
    show, title = rows[0].table.rules.ratio, rows[0].table.outcome.title
    columns = [
        Column("Group", "ratio.label"),
        Column("Impact ratio", "ratio.value", show),
        under_column(rows[0].table.rules.limit, lambda row: row.ratio.status == "flag"),
        Column("Extremes", "bounds", lambda bounds: w.span(bounds, show)),
        Column("Could unknowns change it?", _could_change),
    ]
    for crossed, noun in ((False, "group"), (True, "intersection")):
        if own := [row for row in rows if (len(row.table.by) > 1) == crossed]:
            caption = f"{title}: what the unknowns could do to each {noun}'s ratio"
            note = (
                "The extremes come from the worst placing of them all: limits, not likely values."
            )
            if crossed:
                note += " They ignore any attribute that is known, so they may be out of reach."
            yield Table(caption, own, columns, note, appendix=True, printed=False)


def _could_change(row: Extremes) -> str:
    fewest = row.tipping.value
    answer = "Perhaps: at least" if row.table.by[1:] else "Yes:"
    return "No" if fewest is None else f"{answer} {w.number(fewest)} of {row.table.unknown:,}"


def extremes(table: RatioTable) -> Iterator[Extremes]:
    """With s favoured and r other unknowns, group i's ratio to group j lies between

        [x_i / (n_i + r)] / [(x_j + s) / (n_j + s)]  and
        [(x_i + s) / (n_i + s)] / [x_j / (n_j + r)].

    Its ratio to the highest is the smallest over j, and at most 1.
    """
    s, kind = round(table.unknown_favoured), table.outcome.kind
    r, threshold = table.unknown - s, Fraction(str(table.rules.threshold))
    for i in table.flaggable:
        ratio, rivals = table.rows[i].ratio, [j for j in table.rivals if j != i]
        x, n, xj, nj = table.x[i], table.n[i], table.x[rivals], table.n[rivals]
        low = x / (n + r) / max(((xj + s) / (nj + s)).max(), x / (n + r))
        high = (x + s) / (n + s) / max((xj / (nj + r)).max(), (x + s) / (n + s))
        search = _fewest_to_pass if ratio.status == "flag" else _fewest_to_flag
        fewest, where = search(x, n, xj, nj, s, r, threshold), (ratio.group, ratio.within)
        bounds = BOUNDS[kind](*where, ratio.value, float(low), float(high))
        yield Extremes(table, ratio, bounds, TO_TIP[kind](*where, fewest))


def _up_to(most: int) -> np.ndarray:
    """0 to `most` as a column: every number, or 5,000 even steps if there are more."""
    return np.linspace(0, most, min(most, _STEPS) + 1).round()[:, None]


def _fewest_to_pass(
    x: float, n: int, xj: np.ndarray, nj: np.ndarray, s: int, r: int, t: Fraction
) -> int | None:
    """Give a favoured unknowns to the group, and to each rival the b others that then suffice:
    (x + a) / (n + a) >= t * xj / (nj + b)."""
    a = _up_to(s)
    with np.errstate(divide="ignore", invalid="ignore"):
        needed = np.ceil(t.numerator * xj * (n + a) / (t.denominator * (x + a))) - nj
    b = np.fmax(needed, 0).sum(axis=1, keepdims=True)
    return int((a + b)[b <= r].min()) if (b <= r).any() else None


def _fewest_to_flag(
    x: float, n: int, xj: np.ndarray, nj: np.ndarray, s: int, r: int, t: Fraction
) -> int | None:
    """Give b unfavoured unknowns to the group, and to one rival the a others that then suffice:
    x / (n + b) < t * (xj + a) / (nj + a)."""
    b = _up_to(r)
    mine, theirs = t.denominator * x, t.numerator * (n + b)
    with np.errstate(divide="ignore", invalid="ignore"):
        a = np.maximum(np.floor((mine * nj - theirs * xj) / (theirs - mine)) + 1, 0)
    possible = (theirs > mine) & (a <= s)
    return int((a + b)[possible].min()) if possible.any() else None
