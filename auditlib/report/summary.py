"""The cover and the executive summary: computed last, and placed first."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from textwrap import shorten
from typing import Any

from auditlib.measures.impact.result import leading, tables_in
from auditlib.measures.impact.tables import RatioTable
from auditlib.measures.outcomes import Outcome
from auditlib.report import cover
from auditlib.report.as_run import changes_in, current_stamps
from auditlib.report.front_page import FrontPage
from auditlib.report.obligations import UNMET, tally_of
from auditlib.report.opening import OpenAudit
from auditlib.report.record import figures_of
from auditlib.results import words as w
from auditlib.results.claims import Prominent
from auditlib.results.exhibits import Exhibit, Heading, Headline, Note, Paragraph
from auditlib.results.figures import Caution
from auditlib.results.judge import findings_in
from auditlib.results.result import Results, Summary
from auditlib.results.saved import EDITION, SCHEMA
from auditlib.results.views import place
from auditlib.tally import Tally

LEAST_UNKNOWN = 20
"""With fewer of unknown group, the summary does not give their rate."""
ON_THE_COVER = 2
"""How many open questions the cover has room for. The section on the data lists them all."""


def summarise(audit: OpenAudit, results: Results) -> Summary:
    """The cover and the summary of these results, which must have the judge's among them.

    Its output also carries results.json, so it follows every measure.

    >>> audit = auditlib.open_audit()
    >>> table = auditlib.impact_ratios(auditlib.selected(audit.tally), "sex")
    >>> auditlib.summarise(audit, [table, auditlib.judge(table)]).saved["status"]
    'final'
    """
    judged, tables, found = findings_in(results), tables_in(results), figures_of(audit, results)
    missing = cover.missing_facts(audit, tables)
    order = [*audit.tally.tools, ""]
    tables.sort(key=lambda table: order.index(table.outcome.tally.tool))
    page = FrontPage(judged, tables, audit.rules, audit.report.lead)
    standing = [*cover.standing(audit, missing), *changes_in(audit, results)]
    found["warnings"] += _unused_choices(audit, page, [*standing, *found["warnings"]])
    front = cover.front(audit, audit.framework.wording.report, cover.is_draft(audit, results))
    whole = [claim.shown for claim in judged.tested if not place(claim.figure.within)]
    flagged = {tuple(e.group.items()) for e in whole if e.status == "flag"}
    warnings, reasons = [*standing, *found["warnings"]], audit.report.reasons
    shown = [
        front,
        *cover.banners(audit.tally, warnings, asked=ON_THE_COVER, reasons=reasons),
        Heading("Summary", level=2),
        *_summary(audit, found, page),
    ]
    first = {
        "title": front.title,
        "date": str(audit.date),
        "status": "draft" if front.draft else "final",
    }
    provisional = {"provisional": True} if audit.questions else {}
    last = {
        "metrics": list(map(asdict, found.pop("metrics"))),
        "warnings": list(map(asdict, [*found.pop("warnings"), *standing])),
        "conclusions": [*map(judged.saved, page.conclusions)],
        "findings": [
            {k: v for k, v in vars(f).items() if v is not None} | provisional
            for f in found.pop("findings")
        ],
        "estimates": [estimate.to_json() for estimate in found.pop("estimates")],
    }
    del found["conclusions"]
    found |= {"expires": audit.expires and str(audit.expires), "flags": len(flagged)}
    found |= {"missing": missing, "independent": audit.auditor.independent}
    found |= {"number": audit.report.number} if audit.report.number else {}
    saved = {"schema": SCHEMA, "edition": EDITION} | first | dict(sorted(found.items())) | last
    return Summary(
        shown,
        saved=saved,
        omit=audit.report.omit,
        stamps=current_stamps(judged),
        supporting=[*_supporting(page)],
        in_full=audit.report.in_full,
    )


def _supporting(page: FrontPage) -> Iterator[str]:
    """The stamp of each result that the summary draws on."""
    cited = {claim for conclusion in page.conclusions for claim in conclusion.claims}
    cited |= {claim for line in page.lines for claim in line if claim}
    yield page.judged.stamp  # which is that of every section that sums up, too
    yield from (r.stamp for r in page.judged.results if r.leads or cited & {*r.claims})


def _unused_choices(
    audit: OpenAudit, page: FrontPage, warnings: Sequence[Caution]
) -> Iterator[Caution]:
    lead, codes = audit.report.lead, {warning.code for warning in warnings}
    if lead and not any(conclusion.is_about(lead) for conclusion in page.conclusions):
        yield Caution(
            "unused_choice", f"No conclusion is about {w.listed(lead)}, which was to lead."
        )
    if unused := [code for code in audit.report.reasons if code not in codes]:
        text = (
            f"The audit file gives a reason for a warning that was not raised: {w.listed(unused)}."
        )
        yield Caution("unused_choice", text)


def _summary(audit: OpenAudit, found: Mapping[str, Any], page: FrontPage) -> Iterator[Exhibit]:
    """A checklist or an assessment leads with what is not met."""
    unmet = any(answer["status"] in UNMET for answer in found.get("obligations", []))
    duties_first = (unmet and audit.framework.mode != "quantitative") or not (
        audit.data or audit.probe
    )
    later = [f for f in found["findings"][len(page.judged.items) :] if isinstance(f, Prominent)]
    if duties_first:
        yield from _what_is_not_met(found.get("obligations", []))
    if audit.data or audit.probe:
        if audit.questions:
            text = "these findings can change when the open questions about the data are answered."
            yield Note(text, lead="Provisional:", warning=True)
        yield from page.headlines(later)
        yield from page.figures()
    yield from page.beside(later)
    yield from _risk(audit, found)
    scope = [*_scope(audit, found, page.tables), *_closing(audit, found, duties=not duties_first)]
    yield Note(w.sentences(*scope))


def _what_is_not_met(answers: Sequence[Mapping[str, Any]]) -> Iterator[Exhibit]:
    if not answers:
        return
    statuses = [answer["status"] for answer in answers]
    unmet = sum(map(statuses.count, UNMET))
    lead = f"{w.counted(unmet, 'obligation is', 'obligations are')} not fully met."
    yield Headline(
        f"In all: {tally_of(statuses)}.", lead if unmet else "No obligation is found to be unmet."
    )
    for status in (*UNMET, "not_assessed"):
        if titles := [answer["title"] for answer in answers if answer["status"] == status]:
            yield Paragraph(f"{w.groups(titles, 12)}.", lead=f"{w.spaced(status)}:")


def _scope(
    audit: OpenAudit, found: Mapping[str, Any], tables: Sequence[RatioTable]
) -> Iterator[str]:
    if tables:
        tally, outcome = audit.tally, leading(tables)[0].outcome
        source = f" from {tally.persons:,} people" if tally.repeats else ""
        overall = f"; {w.out_of(outcome.overall)} {outcome.did}" if not audit.tools else ""
        yield f"The audit covers {tally.count.sum():,} {audit.terms.people}{source}{overall}."
        yield from _unknowns(tally, None if audit.tools else outcome)
    elif audit.data:
        yield f"The audit covers {audit.tally.count.sum():,} {audit.terms.people}."
    if audit.records and audit.records.filters:
        yield f"It is limited to records where {'; and '.join(audit.records.filters)}."
    if "texts" in found:
        how = (
            "in slates whose names and positions were rotated"
            if audit.responses.slates
            else "each with one detail changed, and also with a harmless change, the control"
        )
        calls, count = found["texts"]["calls"], found["texts"]["count"]
        kinds = {c.kind for c in audit.responses.comparisons}
        edited = audit.responses.slates or kinds & {"edit", "stereotype"}
        about = [f"{count:,} texts, {how if edited else 'as they were written'}"] if count else []
        about += ["the auditor's written pairs"] if "pairs" in kinds else []
        about += ["the red team's invented cases"] if "red_team" in kinds else []
        yield f"The model was asked {calls:,} times about {', and about '.join(about)}."
        edits = [c for c in audit.responses.comparisons if c.kind == "edit"]
        if skipped := max((sum(c.skipped.values()) for c in edits), default=0):
            yield f"An edit skips the texts that it cannot change safely: up to {skipped:,}."


def _unknowns(tally: Tally, outcome: Outcome | None) -> Iterator[str]:
    if not tally.unknown:
        return
    share = w.percent(tally.unknown / tally.count.sum())
    yield f"For {tally.unknown:,} ({share}), a group is unknown."
    if outcome:
        lacking = outcome.tally.groups.isna().any(axis=1).to_numpy()
        n, m = (int(outcome.eligible[own].sum()) for own in (lacking, ~lacking))
        if n >= LEAST_UNKNOWN and m:
            theirs, others = outcome.shares[lacking].sum() / n, outcome.shares[~lacking].sum() / m
            who = "them" if n == tally.unknown else f"the {n:,} of them with a result"
            rates = f"{w.percent(theirs)} {outcome.did}, against {w.percent(others)}"
            yield f"Of {who}, {rates} of the rest."


def _risk(audit: OpenAudit, found: Mapping[str, Any]) -> Iterator[Exhibit]:
    if residual := audit.risk.residual:
        yield Paragraph(shorten(residual, 300, placeholder="…"), lead="Residual risk, as declared:")
    if unproven := [m["name"] for m in found.get("mitigations", []) if m["basis"] == "unproven"]:
        yield Paragraph(f"{w.listed(unproven, 3)}.", lead="Mitigations with no measured effect:")


def _closing(audit: OpenAudit, found: Mapping[str, Any], *, duties: bool) -> Iterator[str]:
    if not (audit.data or audit.probe):
        yield "No records or model were tested: the answers are declarations."
    if duties and (answers := found.get("obligations")):
        yield f"Obligations: {tally_of([answer['status'] for answer in answers])}."
        if unmet := [answer["title"] for answer in answers if answer["status"] in UNMET]:
            yield f"Not fully met: {w.groups(unmet, 4)}."
    covered = found.get("coverage", [])
    if untested := sum(not entry["tested"] for entry in covered):
        yield f"Protected characteristics not tested: {untested} of {len(covered)}."
    yield "This report does not determine whether the tool is fair or lawful."
