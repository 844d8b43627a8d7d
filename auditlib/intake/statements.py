"""Questions about what the audit would state or publish, and not about how its data is read."""

import datetime as dt
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from auditlib import disclosure
from auditlib.results import words as w
from auditlib.results.questions import Area, Doubt, Question
from auditlib.settings.audit import Audit
from auditlib.stored.results import read_results
from auditlib.tally import UNKNOWN, Tally, codes, distinct, group_codes

DATED = Doubt(
    "date.WHAT",
    Area.STATEMENTS,
    "The audit's date is in the `future`, before the tool's `first_use`, or before the last of its "
    "`records`.",
    "`date`",
)
REISSUED = Doubt(
    "issue.WHAT",
    Area.STATEMENTS,
    "A correction's `period` is wholly outside that of the report which it replaces, or its "
    "`previous` audit is the later of the two; or a report has the previous audit's `number`.",
    "`report.supersedes`, `report.number`",
)
INFERRED = Doubt(
    "inferred.ATTRIBUTE",
    Area.STATEMENTS,
    "Groups were inferred, and the framework asks that they are not.",
    "Get the groups that people gave.",
)
LONE = Doubt(
    "public.small_groups",
    Area.STATEMENTS,
    "The public summary must give a rate that shows the outcomes of one or two people.",
    "Get a longer period, or leave out `public_jobs`.",
)


def statement_questions(audit: Audit, period: tuple[dt.date, dt.date] | None) -> Iterator[Question]:
    first_use, last = audit.system.distribution_date, period and period[1]
    wrong = {
        "future": audit.today < audit.date and "which is in the future",
        "first_use": first_use
        and audit.date < first_use
        and f"before the tool's first use, on {w.day(first_use)}",
        "records": last and audit.date < last and f"before its records end, on {w.day(last)}",
    }
    for about, how in wrong.items():
        if how:
            seen = f"The audit is dated {w.day(audit.date)}, {how}."
            yield DATED(seen, "For now the dates stand.", ["Correct the wrong one."], about=about)
    yield from _left_from_last_time(audit, period)
    if any(own.computed == "groups_not_inferred" for own in audit.framework.obligations):
        for name, said in audit.inferences(required_only=True).items():
            yield INFERRED(
                f"{said} {audit.framework.name} does not allow that.",
                "For now those groups are used.",
                ["Use the groups that people gave themselves, or else test data."],
                about=name,
            )


def _left_from_last_time(
    audit: Audit, period: tuple[dt.date, dt.date] | None
) -> Iterator[Question]:
    """Next year's audit file is usually a copy of this year's."""
    number, corrects = audit.report.number, audit.report.supersedes
    last = read_results(audit.folder / audit.previous) if audit.previous else None
    if last and number and number == last.number:
        seen = f"The report's number, {number}, is also that of the previous audit."
        yield REISSUED(seen, "For now it stands.", ["Give a new `report.number`."], about="number")
    if not corrects:
        return
    old = read_results(audit.folder / Path(corrects.bundle).expanduser())
    start, end = old.period.values() if old.period else (dt.date.min, dt.date.max)
    wrong = {
        "period": period and (end < period[0] or period[1] < start) and "is of another period",
        "previous": last and old.date <= last.date and "is no later than the previous audit",
    }
    for about, how in wrong.items():
        if how:
            yield REISSUED(
                f"The report that this one corrects {how}.",
                "For now this is a corrected issue.",
                ["If it is a new audit, remove `report.supersedes`."],
                about=about,
            )


def public_questions(audit: Audit, tally: Tally) -> Iterator[Question]:
    tools = tally.tools.values() or [tally]
    if audit.publishes and (lone := sum(_lone_groups(audit, own) for own in tools)):
        yield LONE(
            f"The public summary has {w.counted(lone, 'group')} of one or two people, whose "
            "outcomes a rate shows.",
            "For now that rate is in it.",
            ["Weigh the duty to publish against their privacy, with the client."],
            code="identifiable_groups",
        )


def _lone_groups(audit: Audit, tally: Tally) -> int:
    results = [
        codes(tally.facts[n]) for n in ("decision", "above_median", "tier") if n in tally.facts
    ]
    results += tally.stage_results() if tally.stages else []
    assessed = [tally.count * (own != UNKNOWN) for own in results]
    assessed += [tally.people()] if tally.scores else []
    parts = [np.zeros(len(tally.count), dtype=int)]
    parts += [codes(disclosure.shown_parts(tally, "stratum"))] if audit.report.public_jobs else []
    posted, found = {*disclosure.posted_attributes(audit)}, 0
    for group in (group_codes(tally, by) for by in audit.groupings if {*by} <= posted):
        for cell in (np.where(group >= 0, distinct([group, part])[0], -1) for part in parts):
            sizes = [disclosure.persons(tally, cell, cell.max() + 1, rows) for rows in assessed]
            found += int(np.isin(sizes, (1, 2)).any(axis=0).sum())
    return found
