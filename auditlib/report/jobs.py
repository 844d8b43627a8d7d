"""The appendix with every job's and employer's tables."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from auditlib.measures.dimensions.result import OVERVIEW, InParts
from auditlib.measures.dimensions.tables import Part, error_table_of, overview, ratio_tables_of
from auditlib.report.opening import OpenAudit
from auditlib.results import words as w
from auditlib.results.claims import Verdicts
from auditlib.results.exhibits import Exhibit, Note, Paragraph, Place, Search
from auditlib.results.judge import findings_in
from auditlib.results.result import Results, Section, each
from auditlib.results.tools import parts_of
from auditlib.results.views import DIMENSIONS, JOB, Dimension

PRINTED_ROWS = 3_000
"""The PDF has jobs' tables until they hold this many rows, which is about 80 pages."""
LONGEST_OVERVIEW = 500
"""In rows, for all tools together. Further jobs are only named there."""


def each_tools_parts(
    results: Results, verdicts: Verdicts, dimension: Dimension
) -> dict[str, list[Part]]:
    return {
        tool: found.parts(seen)
        for result in each(results)
        for tool, found, seen in parts_of(result, verdicts)
        if isinstance(found, InParts) and found.dimension == dimension and found.tables
    }


def by_name(tools: dict[str, list[Part]]) -> dict[str, list[Part]]:
    """Each part under every tool, the worst first."""
    found: dict[str, list[Part]] = {}
    for part in (part for parts in tools.values() for part in parts):
        found.setdefault(part.label, []).append(part)
    return dict(sorted(found.items(), key=lambda own: min(part.concern for part in own[1])))


def jobs(audit: OpenAudit, results: Results) -> Section:
    """The law asks for each job's tables. Any other part's are printed if it has a finding."""
    verdicts, places, overviews, rows = findings_in(results).verdicts, [], list[Exhibit](), 0
    found = {d: tools for d in DIMENSIONS if (tools := each_tools_parts(results, verdicts, d))}
    for dimension, tools in found.items():
        overviews += _overviews(tools, audit.terms.nouns([dimension]))
        for label, parts in by_name(tools).items():
            tables = [t for p in parts for t in (*ratio_tables_of(p), *error_table_of(p))]
            nobody = [Paragraph("Nobody here has both a known group and a result.")]
            wanted = dimension == JOB or any(part.established for part in parts)
            places.append(Place(label, tables or nobody, printed=wanted and rows < PRINTED_ROWS))
            rows += sum(len(table.rows) + 5 for table in tables) if wanted else 0
    if not places:
        return Section([])
    noun = " or ".join(audit.terms.nouns([dimension]) for dimension in found)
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
    return Section([*shown, Search(f"Find any {noun}"), *overviews, *places])


def _overviews(tools: dict[str, list[Part]], noun: str) -> Iterator[Exhibit]:
    """Those that were too long for their section."""
    most = max(LONGEST_OVERVIEW // len(tools), OVERVIEW)
    for tool, own in ((name, own) for name, own in tools.items() if len(own) > OVERVIEW):
        table = overview(own, noun, most, rest="the rest follow")
        yield replace(table, caption=w.sentences(tool and f"{tool}.", table.caption))
        for standing, rest in groupby(own[most:], lambda job: job.standing):
            yield Paragraph("; ".join(sorted(job.name for job in rest)) + ".", f"{standing}:")
