"""The front page's one picture of the ratios."""

from collections.abc import Iterator, Sequence

import numpy as np

from auditlib.measures.impact.result import leading
from auditlib.measures.impact.tables import RatioTable, Row, Why
from auditlib.measures.outcomes import Outcome
from auditlib.results import words as w
from auditlib.results.charts import mark
from auditlib.results.claims import Claim, Verdict, Verdicts
from auditlib.results.exhibits import Exhibit
from auditlib.results.figures import Group, defined, group_label
from auditlib.results.grid import Cell, Facet, Grid
from auditlib.results.judge import Findings
from auditlib.results.tools import answer_in, unwrapped

MOST_ROWS, MOST_ACROSS, MOST_COLUMNS = 14, 4, 6
"""Rows of the picture; groups of the attribute that runs across it; columns of all its panels."""
Line = tuple[str, list[Group]]
"""A row's name, and the group in each of a panel's columns."""


def front_picture(
    tables: Sequence[RatioTable], judged: Findings, claims: Sequence[Claim]
) -> Iterator[Exhibit]:
    """A panel for each main outcome, and for those of the conclusions' `claims`.
    Where there are no ratios, the first result's own chart."""
    examined = [table for table in tables if table.outcome.examined]
    if not any(table.reference for table in examined):
        charts = (result.drawn() for result in unwrapped(judged.results) if result.claims)
        yield from [chart for chart in charts if chart][:1]
        return
    outcomes, wanted = [*dict.fromkeys(t.outcome for t in examined)], _wanted(examined, claims)
    own = [table for table in examined if table.outcome is wanted[0]]
    columns, lines = _crossed(own) or _listed(own)
    if len(wanted) * len(columns) > MOST_COLUMNS:
        columns, lines = _listed([table for table in own if not table.by[1:]] or own)
    fitting = [*dict.fromkeys([*wanted, *outcomes])][: max(MOST_COLUMNS // len(columns), 1)]
    shown = [outcome for outcome in outcomes if outcome in fitting[: max(len(wanted), 2)]]
    cells = [_cells([t for t in examined if t.outcome is o], judged.verdicts) for o in shown]

    def cell(panel: dict[object, Cell], group: Group) -> Cell:
        return panel.get(frozenset(group.items()), Cell())

    def lowest(line: Line) -> float:
        marks = (cell(panel, group).mark for panel in cells for group in line[1])
        return min((own["at"] for own in marks if own), default=2)

    lines = [own for own in lines if any(any(cell(c, g)[:2]) for c in cells for g in own[1])]
    kept = sorted(lines, key=lowest)[:MOST_ROWS]
    rows, rules = [line for line in lines if line in kept], own[0].rules
    panels = [
        Facet(
            _title(outcome, examined),
            columns,
            [[cell(found, g) for g in groups] for _, groups in rows],
        )
        for outcome, found in zip(shown, cells, strict=True)
    ]
    drawn = {frozenset(group) for _, groups in lines for group in groups}
    note = w.sentences(
        f"Each figure is a group's rate divided by the highest. Yellow: under {rules.limit}. Red, "
        "with *: more than chance.",
        "“All” has its own highest group, down and across." if columns[1:] else "",
        "Each characteristic has its own highest group." if own[1:] and not columns[1:] else "",
        "A group with too few for a ratio is never the highest."
        if not rules.small_reference
        and any(r.ratio.reason is Why.SMALL for t in own for r in t.rows)
        else "",
        f"These are the {MOST_ROWS} lowest of {len(lines):,} rows." if lines != rows else "",
        "The results have further tables."
        if outcomes != shown or any(frozenset(table.by) not in drawn for table in own)
        else "",
    )
    flags = w.groups((ratio.label for t in examined if t.outcome in shown for ratio in t.flags), 8)
    yield Grid(
        "Impact ratios: how each group fares against the highest",
        f"Impact ratios against the {rules.limit} threshold. Flagged: {flags or 'none'}.",
        [name for name, _ in rows],
        panels,
        rules.threshold,
        note,
        f"Each track runs from 0 to 1, with the 95% interval and an upright line at {rules.limit}.",
    )


def _title(outcome: Outcome, tables: Sequence[RatioTable]) -> str:
    """Where the bad result was recorded, a reader would take "selected" for that."""
    adverse = any(table.adverse for table in tables if table.outcome is outcome)
    return outcome.full_title + (f": those who {outcome.did}" if adverse else "")


def _wanted(tables: Sequence[RatioTable], claims: Sequence[Claim]) -> list[Outcome]:
    """Each tool's leading outcome, and then those of the conclusions. One stage brings them all."""
    tools = dict.fromkeys(table.outcome.tally.tool for table in tables)
    first = [leading([t for t in tables if t.outcome.tally.tool == tool])[0] for tool in tools]
    titles = {(claim.gap.tool, claim.gap.outcome.title) for claim in claims}
    found = [*first, *(t for t in tables if (t.outcome.tally.tool, t.outcome.title) in titles)]
    if any("stage" in table.outcome.within for table in found):
        found += [table for table in tables if "stage" in table.outcome.within]
    return list(dict.fromkeys(table.outcome for table in found))


def _crossed(tables: Sequence[RatioTable]) -> tuple[list[str], list[Line]] | None:
    """Two attributes down and across, with their margins. Any other attribute follows below."""
    single = {t.by[0]: t for t in tables if len(t.by) == 1}
    pairs = [t.by for t in tables if len(t.by) == 2 and set(t.by) <= set(single)]
    if not pairs:
        return None
    across, down = sorted((single.pop(name) for name in pairs[0]), key=lambda t: len(t.rows))
    tops = [row.rate.group for row in across.rows]
    if len(tops) > MOST_ACROSS:
        return None
    lines = [(r.rate.label, [top | r.rate.group for top in [*tops, {}]]) for r in down.rows]
    lines.append(("All", [*tops, {}]))
    lines += [
        (name, [*[{}] * len(tops), *own]) for name, own in _listed([*single.values()], True)[1]
    ]
    return [*map(group_label, tops), "All"], lines


def _listed(tables: Sequence[RatioTable], named: bool = False) -> tuple[list[str], list[Line]]:
    """A row for each group. A label such as "Yes" needs its attribute where there are several."""
    named = named or len(tables) > 1

    def name(table: RatioTable, row: Row) -> str:
        title = w.capital(table.outcome.tally.terms.grouping(table.by))
        return f"{title}: {row.rate.label}" if named and not table.by[1:] else row.rate.label

    return [""], [(name(table, row), [row.rate.group]) for table in tables for row in table.rows]


def _cells(tables: Sequence[RatioTable], verdicts: Verdicts) -> dict[object, Cell]:
    found: dict[object, Cell] = {}
    for table in tables:
        answer = answer_in(table.outcome.tally.tool, verdicts)
        small = table.small_gaps(np.ones((len(table.rows),) * 2))
        gaps = {gap.label: defined(gap.value) for *_, gap, _ in small if answer(gap) is Verdict.YES}
        for rate, ratio, protected in table.rows:
            key, star = frozenset(rate.group.items()), "*" if answer(ratio) is Verdict.YES else ""
            if not rate.total:
                found[key] = Cell(word="nobody")
            elif rate.label in gaps:
                found[key] = Cell(
                    "*", f"few, but {'behind' if gaps[rate.label] > 0 else 'ahead'}", "established"
                )
            elif ratio.value is None:
                found[key] = Cell(word="too few" if ratio.reason is Why.SMALL else "no ratio")
            else:
                flag, text = ratio.status == "flag", table.rules.ratio(ratio.value) + star
                word = (
                    f"<{table.rules.limit}"
                    if flag
                    else "highest"
                    if rate is table.reference
                    else ""
                )
                word = word or ("" if protected else "not protected")
                point = mark(ratio, float, bool(star))
                found[key] = Cell(
                    text,
                    word,
                    "established" if star else "flag" if flag else "plain",
                    point,
                )
    return found
