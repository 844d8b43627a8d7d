"""Why a later audit cannot stand in for an earlier one, and what else a reader should know."""

from collections.abc import Iterator
from typing import Any

from auditlib.compare.gaps import GapKey, SavedGaps
from auditlib.compare.join import parts_in, where
from auditlib.compare.left_out import RATES, more_left_out
from auditlib.compare.pairing import Pairing
from auditlib.intake.quality import FEW_PEOPLE
from auditlib.measures.outcomes import AT_MEDIAN
from auditlib.results import words as w
from auditlib.results.figures import defined
from auditlib.results.saved import SavedFigures
from auditlib.results.views import EMPLOYER, place
from auditlib.text.measures.standings import LEFT_OUT

_HOLLOW = {"constant_answer", "incomplete_transcript", "unusable_answers", "high_missing_outcomes"}
_HOLLOW |= {"missing_scores", "texts_cut", "unreadable_judge"}
"""The warnings that hollow out an audit's figures."""
LEAST_EXPECTED = 10
"""A group that would have had fewer people can be absent by chance."""


def obstacles(before: SavedGaps, after: SavedGaps) -> Iterator[str]:
    old, new = before.audit, after.audit
    yield from _of_the_settings(old, new)
    then, now = ({warning.code: warning.message for warning in a.warnings} for a in (old, new))
    yield from (message for code, message in now.items() if code in _HOLLOW - {*then})
    if 0 < (n := new.rows.analysed) < min(old.rows.analysed / 2, FEW_PEOPLE):
        yield f"The later audit has only {n:,} records, against {old.rows.analysed:,} before."
    yield from more_left_out(old, new)
    yield from [*_emptied(old, new)][:1] or _no_longer_measured(before, after)


def _of_the_settings(old: SavedFigures, new: SavedFigures) -> Iterator[str]:
    if new.what_if:
        yield "The later audit is a what-if: its decisions were never made."
    if old.date and new.date and new.date < old.date:
        yield f"The new audit is the older one: it is dated {new.date}, and the other {old.date}."
    if old.period and new.period and new.period["end"] < old.period["start"]:
        yield f"The new audit's data is the older: it ends on {new.period['end']}."
    if added := sorted({*new.settings.filters} - {*old.settings.filters}):
        yield f"The later audit has a filter that the earlier lacks, on “{added[-1]}”."
    if old.settings.controls and old.settings.controls != new.settings.controls:
        yield "The controls differ, so the adjusted gaps are of different things."
    for key in ("unit", "higher_is_better"):
        a, b = (audit.settings.amount.get(key) for audit in (old, new))
        if None not in (a, b) and str(a).casefold().split() != str(b).casefold().split():
            yield f"The amount's `{key}` was “{a}”, and is now “{b}”."
    a, b = (audit.texts.get("scores") for audit in (old, new))
    if a and b and 3 * min(tops := [max(map(abs, ends)) for ends in (a, b)]) < max(tops):
        spans = ", and now from ".join(" to ".join(map(w.score, ends)) for ends in (a, b))
        yield f"The model's scores seem to be on another scale. They ran from {spans}."


def _no_longer_measured(before: SavedGaps, after: SavedGaps) -> Iterator[str]:
    def tables(pairs: Any) -> dict[object, GapKey]:
        return {pair.table: pair for pair in pairs if not pair.part}

    had = tables(pair for pair in before.ways if pair in before.gated)
    now = tables(after.ways)
    lost = (pair for table, pair in had.items() if table not in now)
    # A whole ranking leaves nobody out.
    if names := [*dict.fromkeys(title(pair) for pair in lost if pair.outcome != LEFT_OUT.name)]:
        yield f"The later audit no longer measures: {w.groups(names, 3)}."
    elif not had:
        yield "The earlier audit has no gap to compare."


def title(pair: GapKey) -> str:
    """ "Selection: Video, Sales"."""
    return ": ".join(filter(None, (w.spaced(pair.outcome), where(dict(pair.within)))))


def _emptied(old: SavedFigures, new: SavedFigures) -> Iterator[str]:
    """A group that has gone, and a decision that has become the same for everyone."""
    a, b = (
        {
            e.key: e
            for e in audit.estimates
            if e.metric in RATES and e.total and e.within.keys() <= {"tool"}
        }
        for audit in (old, new)
    )
    for table in dict.fromkeys((e.metric, e.key[2], *e.group) for e in b.values()):
        then, now = (
            [e for e in x.values() if (e.metric, e.key[2], *e.group) == table] for x in (a, b)
        )
        for e in (e for e in then if e.key not in b and len(e.group) == 1):
            if defined(e.total) * new.rows.analysed / old.rows.analysed >= LEAST_EXPECTED:
                yield f"The later audit has nobody in the group {e.label}, which had {e.total:,}."
        if (same := {e.value for e in now}) in ({0}, {1}) and {e.value for e in then} - same:
            yield "In the later audit everyone has the same result, so its ratios say nothing."


def caveats(old: SavedFigures, new: SavedFigures, people: Pairing | None) -> Iterator[str]:
    """What stops no comparison, but bears on it."""
    if new.supersedes and new.supersedes["date"] == str(old.date):
        yield (
            "The later audit is a corrected issue. If it corrects the earlier, chance plays no "
            "part: its report lists exactly what changed."
        )
    for which, audit in (("earlier", old), ("later", new)):
        if audit.questions:
            yield f"The {which} audit has open questions, so its figures are provisional."
    if old.what_if:
        yield "The earlier audit is a what-if: its decisions were never made."
    if old.framework.id != new.framework.id:
        yield f"The framework differs: {old.framework.name}, then {new.framework.name}."
    a, b = (audit.settings.model_dump(exclude={"seed", "filters"}) for audit in (old, new))
    if differing := [key for key in a if a[key] != b.get(key)]:
        yield f"These settings differ: {w.listed(differing)}."
    before, after = (parts_in(audit, EMPLOYER.key) for audit in (old, new))
    for lead, names in (("gone", before - after), ("new", after - before)):
        if before and after and names:
            yield f"Employers that are {lead}: {w.groups(sorted(names), 5)}."
    tied = (e for audit in (old, new) for e in audit.estimates if e.metric == AT_MEDIAN.name)
    if any(e.total and e.value and e.value > e.total / 20 and not place(e.within) for e in tied):
        yield "Many scores tie with the median. If it moves, scoring ratios can move by themselves."
    if old.pairing and new.pairing and old.pairing["texts"] != new.pairing["texts"]:
        yield "The texts differ, so the two audits are not compared text by text."
    if people:
        yield from people.remarks()
