"""Why a later audit cannot stand in for an earlier one, however good its figures look."""

from collections import Counter
from collections.abc import Iterator
from math import sqrt

from auditlib.intake.quality import FEW_PEOPLE
from auditlib.measures.impact.tables import RATE
from auditlib.measures.outcomes import BOTTOM_LINE, Kind
from auditlib.results import words as w
from auditlib.results.saved import SavedFigures
from auditlib.stats.intervals import Z

_HOLLOW = {"constant_answer", "incomplete_transcript", "unusable_answers", "high_missing_outcomes"}
LEAST_RISE = 0.005
"""A smaller rise in the share of people who are left out of a table is passed over."""


def doubts(old: SavedFigures, new: SavedFigures) -> Iterator[str]:
    then, now = ({warning.code: warning.message for warning in own.warnings} for own in (old, new))
    yield from (message for code, message in now.items() if code in _HOLLOW - {*then})
    if "what_if" in now:
        yield "The later audit is a what-if: its decisions were never made."
    dates = [getattr(own, "date", None) for own in (old, new)]
    if dates[0] and dates[1] and dates[1] < dates[0]:
        yield f"The new audit is the older one: it is dated {dates[1]}, and the other {dates[0]}."
    before, after = old.rows.analysed, new.rows.analysed
    if 0 < after < min(before / 2, FEW_PEOPLE):
        yield f"The later audit has only {after:,} records, where the earlier had {before:,}."
    yield from _more_left_out(old, new)


def _left_out(audit: SavedFigures) -> dict[tuple[str, ...], float]:
    """For each table of everyone, the share who are not in it: they lack a group or an outcome."""
    rates = {RATE[kind].name: RATE[kind].title for kind in (Kind.SELECTION, Kind.SCORING)}
    counted = Counter[tuple[str, ...]]()
    for e in (e for e in audit.estimates if e.metric in rates and e.total):
        within = {name: str(own) for name, own in e.within.items() if own != BOTTOM_LINE}
        if within.keys() <= {"tool", "tier"}:
            by = " and ".join(e.group).replace("_", " ")
            counted[(*map(str, e.within.values()), f"{rates[e.metric]} by {by}")] += e.total or 0
    return {table: 1 - n / audit.rows.analysed for table, n in counted.items()}


def _more_left_out(old: SavedFigures, new: SavedFigures) -> Iterator[str]:
    """Whoever is left out can take a gap with them. The rise must be more than chance, unless the
    audits have as many records, as a fixed test set does."""
    before, after, m, n = _left_out(old), _left_out(new), old.rows.analysed, new.rows.analysed
    risen = []
    for table in (table for table in after if table in before):
        a, b = before[table], after[table]
        margin = 0 if m == n else Z * sqrt(a * (1 - a) / m + b * (1 - b) / n)
        if b - a > max(margin, LEAST_RISE):
            risen.append((b - a, table))
    if risen:
        table = max(risen)[1]
        yield (
            f"More people lack a group or an outcome: {w.percent(before[table])} were left out of "
            f"“{', '.join(table)}”, and now {w.percent(after[table])}."
        )
