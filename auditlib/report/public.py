"""The public summary that some laws require."""

from dataclasses import replace

from auditlib.disclosure import on_merging, posted_attributes
from auditlib.measures.dimensions.tables import Part, ratio_tables_of
from auditlib.measures.impact import wording
from auditlib.measures.impact.result import tables_in
from auditlib.measures.impact.tables import RatioTable
from auditlib.measures.outcomes import Kind, every_outcome
from auditlib.report import cover
from auditlib.report.about import departures, what_counts
from auditlib.report.as_run import changes_in
from auditlib.report.data import NOT_STATED, data_facts
from auditlib.report.jobs import by_name, each_tools_parts
from auditlib.report.opening import OpenAudit
from auditlib.results import words as w
from auditlib.results.claims import Verdicts
from auditlib.results.exhibits import Exhibit, Facts, Heading, Paragraph, Place, Table, not_assessed
from auditlib.results.figures import defined
from auditlib.results.result import Results, Section
from auditlib.results.views import JOB
from auditlib.settings.terms import Rules
from auditlib.tally import ASSESSMENTS, Tally, named
from auditlib.text.measures.shortlists import tables_by_name

_NO_RATES = (
    "the records have no decision or score, so this summary has none of the rates and impact "
    "ratios that are to be published."
)


_OF_THE_SAMPLE = (
    "low_row_count",
    "under_3_months",
    "under_6_months",
    "unknown_period",
    "partial_tool",
)
"""The warnings that are posted. Others can name groups that are not."""


def _posted(audit: OpenAudit, tables: list[RatioTable]) -> list[RatioTable]:
    kinds, names = (Kind.SELECTION, Kind.SCORING), {*posted_attributes(audit)}
    return [table for table in tables if table.outcome.kind in kinds and {*table.by} <= names]


def _jobs(audit: OpenAudit, results: Results) -> dict[str, list[Part]]:
    tools = each_tools_parts(results, Verdicts(), JOB) if audit.report.public_jobs else {}
    own = sorted(by_name(tools).items())
    return {name: [replace(j, tables=_posted(audit, j.tables)) for j in jobs] for name, jobs in own}


def public_summary(audit: OpenAudit, results: Results) -> Section:
    """What the law asks to be posted: the dates, the data, and each count, rate and ratio."""
    if not audit.publishes:
        return Section([])
    tally = audit.tally
    standing = cover.standing(audit, cover.missing_facts(audit, tables_in(results)))
    quality = [warning for warning in tally.warnings if warning.code in _OF_THE_SAMPLE]
    subtitle = f"Summary of results under {audit.framework.public_summary}"
    shown: list[Exhibit] = [
        # A marking such as "Privileged" is for the report, not for what is published.
        replace(cover.front(audit, subtitle, cover.is_draft(audit, results)), marking=""),
        *cover.banners(
            tally,
            [*standing, *changes_in(audit, results), *quality],
            asked=0,
            reasons=audit.report.reasons,
        ),
    ]
    return Section([*shown, *(_of_texts if audit.tests_texts else _of_records)(audit, results)])


def _of_records(audit: OpenAudit, results: Results) -> list[Exhibit]:
    tally, tables, jobs = audit.tally, tables_in(results), _jobs(audit, results)
    shown: list[Exhibit] = [
        Facts(data_facts(audit) | _scope(audit, bool(jobs))),
        Paragraph(_definition(audit, audit.rules))
        if _posted(audit, tables)
        else not_assessed(_NO_RATES),
        *departures(audit),
    ]
    order = [*tally.tools, ""]
    for table in sorted(_posted(audit, tables), key=lambda t: order.index(t.outcome.tally.tool)):
        median = "" if table.outcome.cut is None else f"Median score: {w.exact(table.outcome.cut)}."
        note = w.sentences(wording.footnote(table), median)
        caption = ". ".join(filter(None, (table.outcome.tally.tool, wording.caption(table))))
        shown.append(Table(caption, wording.listed_rows(table), wording.count_columns(table), note))
    if jobs:
        shown.append(Heading(f"Results for each {audit.terms.stratum}", level=2))
        merged = on_merging(jobs, audit.terms.stratum)
        shown.append(
            Paragraph(w.sentences("Categories with nobody in them are not listed.", merged))
        )
    for name, own in jobs.items():
        shown.append(Place(name, [t for job in own for t in ratio_tables_of(job, public=True)]))
    return shown


def _of_texts(audit: OpenAudit, results: Results) -> list[Exhibit]:
    responses, tables = audit.responses, tables_by_name(results)
    tested = {label for table in tables for row in table.rows for label in row.rate.group.values()}
    required = (own for own in audit.framework.attributes.values() if own.required)
    untested = [group for own in required for group in own.groups if group.split()[0] not in tested]
    compared = max((row.rate.total or 0 for table in tables for row in table.rows), default=0)
    facts = {
        "Kind of data": "Test data",
        "Why test data": defined(audit.probe).explanation or NOT_STATED,
        "How it was made": "Each text was shown to the model under the name of a woman and of a "
        "man of each race/ethnicity, with nothing else changed but pronouns and titles.",
        "Model": responses.model,
        "Texts": f"{responses.count:,}, of which {compared:,} have an answer under every name. "
        "Each row counts those same texts, and none is in an unknown category. Where a row pools "
        "several names, a text counts by its share of them.",
        "Not tested": untested
        and f"{w.listed(untested, len(untested))}, with their intersections.",
    }
    shown: list[Exhibit] = [
        Facts({name: fact or "" for name, fact in facts.items()}),
        Paragraph(_definition(audit, replace(audit.rules, min_share=0)))
        if tables
        else not_assessed("the texts were not tested under names, so there are no rates."),
        *departures(audit),
    ]
    for table in tables:
        caption = f"{wording.grouping(table)}: the share of texts that {table.outcome.did}"
        shown.append(
            Table(w.capital(caption), wording.listed_rows(table), wording.count_columns(table))
        )
    return shown


_KEPT = {
    "latest": "the latest result",
    "first": "the first result",
    "best": "the best result that it reached",
}


def _scope(audit: OpenAudit, with_jobs: bool) -> dict[str, str]:
    tally, records, one = audit.tally, defined(audit.records), defined(audit.data).one_per
    covered = w.sentences(
        f"Only records where {'; and '.join(records.filters)}."
        if records.filters
        else "Every record supplied: no filter was applied.",
        f"Rows with the same {w.listed(one.columns)} count as one, with {_KEPT[one.keep]}."
        if one
        else "",
    )
    combined = "If the data covers several jobs, the tables combine them."
    if tally.has("stratum") and (count := named(tally.facts["stratum"]).nunique()):
        which = "first tables" if with_jobs else "tables"
        combined = f"The {which} combine every {audit.terms.stratum}: {count:,} in all."
    lacking = (
        0
        if tally.tools
        else int(tally.count.sum())
        - max((own.people for own in every_outcome(tally)), default=int(tally.count.sum()))
    )
    without = f", of whom {lacking:,} have no result and are in no table" if lacking else ""
    posted, inferred = posted_attributes(audit), audit.inferences()
    assessed = "" if tally.unit == ASSESSMENTS else " assessed"
    sources = named(tally.facts["employer"]).nunique() if audit.employer else 0
    return {
        "Scope": f"{covered} {combined}",
        "What is counted": " ".join(what_counts(audit)),
        "Sources pooled": w.number(sources) if sources else "",
        "How groups are known": " ".join(inferred[name] for name in posted if name in inferred),
        w.capital(tally.terms.people + assessed): f"{tally.count.sum():,}{without}",
        "Different people": w.number(tally.persons) if tally.repeats else "",
        "In an unknown category": _unknown(replace(tally, groups=tally.groups[posted])),
    }


def _unknown(tally: Tally) -> str:
    """The law asks for the number of individuals."""
    if not (again := tally.repeats):
        return f"{tally.unknown:,}"
    lacking = tally.groups.isna().any(axis=1).to_numpy()
    people = w.counted(tally.unknown - again[lacking[again.row]].extra, "person", "people")
    return f"{tally.unknown:,} of the {tally.unit}, from {people}"


def _definition(audit: OpenAudit, rules: Rules) -> str:
    small = f"A category under {rules.small} of its table has no ratio"
    if rules.small_reference:
        small += ", but can be the reference."
    else:
        small += " and is never the reference, even if its rate is the highest."
    among = "" if rules.small_reference or not rules.min_share else " among the larger categories"
    return w.sentences(
        "A rate is the share of a category that had the outcome. An impact ratio is that rate "
        f"divided by the reference category's, which is the highest rate{among}.",
        small if rules.min_share else "",
        f"The ratios do not by themselves show whether the {audit.terms.tool} is fair.",
    )
