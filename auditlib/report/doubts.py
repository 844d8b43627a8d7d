"""Why a later audit cannot stand in for an earlier one, however good its figures look."""

import re
from collections.abc import Iterator

from auditlib.intake.quality import FEW_PEOPLE
from auditlib.report.differences import other_employers
from auditlib.report.left_out import RATES, more_lack_a_value, more_left_out
from auditlib.results import words as w
from auditlib.results.figures import defined
from auditlib.results.saved import SavedFigures

_HOLLOW = {"constant_answer", "incomplete_transcript", "unusable_answers", "high_missing_outcomes"}
_HOLLOW |= {"missing_scores", "texts_cut"}
LEAST_EXPECTED = 10
"""A group that would have had fewer people can be absent by chance."""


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
    if added := sorted(_filtered(new) - _filtered(old)):
        yield f"The later audit has a filter that the earlier lacks, on: {added[0]}."
    yield from filter(None, [rescaled(old, new), other_unit(old, new)])
    if old.settings.controls and old.settings.controls != new.settings.controls:
        yield "The controls differ, so adjusted gaps are not compared."
    yield from more_left_out(old, new)
    if not other_employers(old, new):  # or else it is only a limit of the comparison
        yield from more_lack_a_value(old, new)
    yield from _emptied(old, new)


def other_unit(old: SavedFigures, new: SavedFigures) -> str:
    """Why amounts cannot be compared, if both audits state their unit and the two differ."""
    a, b = (own.settings.amount.get("unit") for own in (old, new))
    if not (a and b) or a.casefold().split() == b.casefold().split():
        return ""
    return f"The amount's unit was “{a}”, and is now “{b}”. Amounts in two units are not compared."


def rescaled(old: SavedFigures, new: SavedFigures) -> str:
    """Why a language model's shifts cannot be compared, if its scores are on another scale."""
    a, b = ((getattr(own, "texts", None) or {}).get("scores") for own in (old, new))
    if not (a and b) or 3 * min(tops := [max(map(abs, own)) for own in (a, b)]) >= max(tops):
        return ""
    spans = ", and now from ".join(" to ".join(map(w.score, own)) for own in (a, b))
    return f"The scores ran from {spans}. Shifts on two scales are not compared."


def _filtered(audit: SavedFigures) -> set[str]:
    """The columns by which some rows were left out."""
    steps = (step["step"] for step in audit.ledger if step["rows"])
    return {own[1] for step in steps if (own := re.match("Outside the filter: (.*?) is ", step))}


def _emptied(old: SavedFigures, new: SavedFigures) -> Iterator[str]:
    """A group that has gone, and a decision that has become the same for everyone."""
    a, b = (
        {
            e.key: e
            for e in own.estimates
            if e.metric in RATES and e.total and e.within.keys() <= {"tool"}
        }
        for own in (old, new)
    )
    tables = {(e.metric, *e.group, *e.within.values()) for e in b.values()}
    for key, e in a.items():
        expected = defined(e.total) * new.rows.analysed / old.rows.analysed
        if (
            key not in b
            and len(e.group) == 1
            and (e.metric, *e.group, *e.within.values()) in tables
            and expected >= LEAST_EXPECTED
        ):
            yield f"The later audit has nobody in the group {e.label}, which had {e.total:,}."
            break
    for table in sorted(tables):
        then, now = (
            {e.value for e in own.values() if (e.metric, *e.group, *e.within.values()) == table}
            for own in (a, b)
        )
        if now == {1} and then - {1}:
            yield "In the later audit everyone is favoured, so its ratios say nothing."
            break
