"""The appendix with every job's and employer's tables."""

from collections.abc import Iterator
from dataclasses import replace

from auditlib.measures.dimensions.result import OVERVIEW, InParts
from auditlib.measures.dimensions.tables import Part, error_table_of, overview, ratio_tables_of
from auditlib.report.opening import OpenAudit
from auditlib.results import words as w
from auditlib.results.claims import Verdicts
from auditlib.results.exhibits import Exhibit, Paragraph, Place, Search
from auditlib.results.judge import findings_in
from auditlib.results.result import Results, Section, each
from auditlib.results.tools import parts_of
from auditlib.results.views import DIMENSIONS, JOB, Dimension

LONGEST_OVERVIEW = 500
"""In rows, for all tools together."""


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
    """The PDF has a part's tables if a conclusion names it, or the framework asks for them."""
    judged, places, overviews = findings_in(results), [], list[Exhibit]()
    named = {(c.focus.dimension, c.focus.part) for c in judged.conclusions}
    found = {
        d: tools for d in DIMENSIONS if (tools := each_tools_parts(results, judged.verdicts, d))
    }
    for dimension, tools in found.items():
        overviews += _overviews(tools, audit.terms.nouns([dimension]))
        required = dimension == JOB and audit.framework.needs_each_job
        for label, parts in by_name(tools).items():
            tables = [t for p in parts for t in (*ratio_tables_of(p), *error_table_of(p))]
            nobody = [Paragraph("Nobody here has both a known group and a result.")]
            wanted = required or (dimension, parts[0].name) in named
            places.append(Place(label, tables or nobody, printed=wanted))
    if not places:
        return Section([])
    noun, printed = (
        " or ".join(audit.terms.nouns([d]) for d in found),
        sum(p.printed for p in places),
    )
    text = w.sentences(
        f"Each {noun} has its own highest group, median and shortlists. Groups with nobody in "
        f"them are not listed, and those under {audit.rules.small} of a table get no ratio.",
        f"The HTML report and the spreadsheet have all {len(places):,}."
        if printed < len(places)
        else "",
    )
    search = Search(f"Find any {noun}", printed=False)
    return Section([Paragraph(text, printed=bool(printed)), search, *overviews, *places])


def _overviews(tools: dict[str, list[Part]], noun: str) -> Iterator[Exhibit]:
    """Those that were too long for their section."""
    most = max(LONGEST_OVERVIEW // len(tools), OVERVIEW)
    for tool, parts in ((name, parts) for name, parts in tools.items() if len(parts) > OVERVIEW):
        table = overview(parts, noun, most, rest="the rest follow")
        yield replace(table, caption=w.sentences(tool and f"{tool}.", table.caption), printed=False)
