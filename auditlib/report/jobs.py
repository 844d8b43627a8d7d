"""The appendix with every job's tables."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from auditlib.measures.strata import by_job
from auditlib.measures.strata.by_job import Job
from auditlib.measures.strata.result import OVERVIEW, Strata
from auditlib.report.opening import OpenAudit
from auditlib.results import words as w
from auditlib.results.claims import Verdicts
from auditlib.results.exhibits import Exhibit, Note, Paragraph, Place, Search
from auditlib.results.judge import findings_in
from auditlib.results.result import Results, Section, each
from auditlib.results.tools import parts_of

PRINTED_ROWS = 3_000
"""The PDF has jobs' tables until they hold this many rows, which is about 80 pages."""
LONGEST_OVERVIEW = 500
"""In rows, for all tools together. Further jobs are only named there."""


def each_tools_jobs(results: Results, verdicts: Verdicts) -> dict[str, list[Job]]:
    parts = (part for result in each(results) for part in parts_of(result, verdicts))
    return {tool: own.jobs(seen) for tool, own, seen in parts if isinstance(own, Strata)}


def by_name(tools: dict[str, list[Job]]) -> dict[str, list[Job]]:
    """Each job's part in every tool, the worst job first."""
    found: dict[str, list[Job]] = {}
    for job in (job for own in tools.values() for job in own):
        found.setdefault(job.name, []).append(job)
    return dict(sorted(found.items(), key=lambda own: min(job.concern for job in own[1])))


def jobs(audit: OpenAudit, results: Results) -> Section:
    if not (tools := each_tools_jobs(results, findings_in(results).verdicts)):
        return Section([])
    noun, places, rows = audit.terms.stratum, [], 0
    for name, own in by_name(tools).items():
        tables = [
            t for job in own for t in (*by_job.ratio_tables_of(job), *by_job.error_table_of(job))
        ]
        nobody = [Paragraph("Nobody here has both a known group and a result.")]
        places.append(Place(name, tables or nobody, printed=rows < PRINTED_ROWS))
        rows += sum(len(table.rows) + 5 for table in tables)
    shown: list[Exhibit] = [
        Paragraph(
            f"Each {noun} has its own highest group, median and shortlists. Groups with nobody in "
            f"them are not listed, and those under {audit.rules.small} of a table get no ratio."
        )
    ]
    if (printed := sum(place.printed for place in places)) < len(places):
        text = (
            f"The PDF and the notebook name all {len(places):,}, and have the "
            f"tables of the {printed:,} worst. The HTML report and the spreadsheet have them all."
        )
        shown.append(Note(text))
    return Section([*shown, Search(f"Find a {noun}"), *_overviews(tools), *places])


def _overviews(tools: dict[str, list[Job]]) -> Iterator[Exhibit]:
    """Those that were too long for their section."""
    most = max(LONGEST_OVERVIEW // len(tools), OVERVIEW)
    for tool, own in ((name, own) for name, own in tools.items() if len(own) > OVERVIEW):
        table = by_job.overview(own, most, rest="the rest follow")
        yield replace(table, caption=w.sentences(tool and f"{tool}.", table.caption))
        for standing, rest in groupby(own[most:], lambda job: job.standing):
            yield Paragraph("; ".join(sorted(job.name for job in rest)) + ".", f"{standing}:")
