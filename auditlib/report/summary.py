"""The cover and the executive summary: computed last, and placed first."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from textwrap import shorten
from typing import Any

from auditlib.measures.impact.result import leading, tables_in
from auditlib.measures.impact.tables import RatioTable
from auditlib.report import cover, listed
from auditlib.report.obligations import UNMET, status_name, tally_of
from auditlib.report.opening import OpenAudit
from auditlib.report.overview import tools_table
from auditlib.report.record import figures_of
from auditlib.results import words as w
from auditlib.results.exhibits import Cards, Exhibit, Heading, Note, Paragraph
from auditlib.results.figures import place
from auditlib.results.judge import Findings, findings_in
from auditlib.results.result import Results, Summary
from auditlib.results.saved import SCHEMA

Card = tuple[str, str, str]


def summarise(audit: OpenAudit, results: Results) -> Summary:
    """The cover and the summary of these results, which must have the judge's among them.

    Its output also carries results.json, so it is the last cell of a report.

    >>> audit = auditlib.open_audit()
    >>> table = auditlib.impact_ratios(auditlib.selected(audit.tally), "sex")
    >>> auditlib.summarise(audit, [table, auditlib.judge(table)]).saved["status"]
    'final'
    """
    judged, tables, found = findings_in(results), tables_in(results), figures_of(audit, results)
    missing = cover.missing_facts(audit, tables)
    standing, tiny = [*cover.standing(audit, missing)], [*cover.identifiable(audit, tables)]
    draft = bool(missing or audit.what_if or audit.questions)
    front = cover.front(audit, audit.framework.wording.report, draft)
    whole = [claim.figure for claim in judged.tested if not place(claim.figure.within)]
    flagged = {tuple(e.group.items()): e.label for e in whole if e.status == "flag"}
    shown = [
        front,
        *cover.banners(audit.tally, [*standing, *found["warnings"], *tiny]),
        Heading("Executive summary", level=2),
        Cards(list(_cards(audit, found, judged, tables, len(flagged)))),
        *([tools_table(audit.tally.tools, tables, judged)] if audit.tools else []),
        *_body(audit, found, judged, list(flagged.values())),
    ]
    first = {
        "title": front.title,
        "date": str(audit.date),
        "status": "draft" if front.draft else "final",
    }
    provisional = {"provisional": True} if audit.questions else {}
    last = {
        "metrics": list(map(asdict, found.pop("metrics"))),
        "warnings": list(map(asdict, [*found.pop("warnings"), *standing, *tiny])),
        "findings": [
            {k: v for k, v in vars(f).items() if v is not None} | provisional
            for f in found.pop("findings")
        ],
        "estimates": [estimate.to_json() for estimate in found.pop("estimates")],
    }
    found |= {"expires": audit.expires and str(audit.expires), "flags": len(flagged)}
    found |= {"missing": missing, "independent": audit.auditor.independent}
    return Summary(shown, saved={"schema": SCHEMA} | first | dict(sorted(found.items())) | last)


def _cards(
    audit: OpenAudit,
    found: Mapping[str, Any],
    judged: Findings,
    tables: Sequence[RatioTable],
    flagged: int,
) -> Iterator[Card]:
    if tables:
        outcome, people = leading(tables)[0].outcome, int(audit.tally.count.sum())
        overall, unknown = outcome.overall, audit.tally.unknown
        source = f"from {audit.tally.persons:,} people" if audit.tally.repeats else "analysed"
        yield f"{people:,}", "Records", f"{audit.terms.people} {source}"
        yield f"{unknown:,}", "Unknown", f"{w.percent(unknown / people)} lack an attribute"
        name = outcome.title if outcome.within else outcome.heading
        if audit.tools:
            yield str(len(audit.tools)), "Tools", "each with its own results"
        else:
            yield w.number(overall.count), name, f"{w.percent(overall.value)} of {overall.total:,}"
    elif "texts" in found:
        yield f"{found['texts']['count']:,}", "Texts", "each edited in several ways"
        yield f"{found['texts']['calls']:,}", "Model answers", "in the transcript"
    else:
        statuses = [answer["status"] for answer in found.get("obligations", [])]
        yield str(len(statuses)), "Obligations", "in this framework"
        yield str(statuses.count("met")), "Met", "declared or computed"
        yield str(sum(map(statuses.count, UNMET))), "Not met", "or only partly met"
        yield str(statuses.count("not_assessed")), "Not assessed", "with no answer"
        return
    rated = any(c.figure.status and not place(c.figure.within) for c in judged.tested)
    where = "in any table of the whole data" if tables else "on any shortlist"
    yield f"{flagged:,}" if rated else w.NA, "Flagged groups", f"under {audit.rules.limit} {where}"
    upheld = sum(finding.certainty == "established" for finding in judged.items)
    what = "provisional findings" if audit.questions else "findings beyond chance"
    yield f"{upheld:,}" if judged.tested else w.NA, "Established", what


def _body(
    audit: OpenAudit, found: Mapping[str, Any], judged: Findings, flagged: Sequence[str]
) -> Iterator[Exhibit]:
    upheld = [row for row in judged.about_figures if row[0].certainty == "established"]
    if audit.questions:
        text = "these findings can change when the questions on the cover are answered."
        yield Note(text, lead="Provisional:", warning=True)
    if measured := bool(audit.data or audit.probe):
        yield Paragraph(_opening(audit, judged, bool(upheld), flagged))
    if upheld:
        yield from listed.established(upheld)
    yield from listed.less_certain(found["findings"], in_appendix=judged.items)
    if answers := found.get("obligations"):
        unmet = [
            f"{a['title']} ({status_name(a['status'])})" for a in answers if a["status"] in UNMET
        ]
        still = f" Open: {w.listed(unmet, 4)}." if unmet else ""
        yield Paragraph(f"{tally_of([a['status'] for a in answers])}.{still}", lead="Obligations:")
        unanswered = [a["title"] for a in answers if a["status"] == "not_assessed"]
        if unanswered and not measured:
            yield Paragraph(f"{w.groups(unanswered, 12)}.", lead="Not assessed:")
    if residual := audit.risk.residual:
        yield Paragraph(shorten(residual, 300, placeholder="…"), lead="Residual risk, as declared:")
    if unproven := [m["name"] for m in found.get("mitigations", []) if m["basis"] == "unproven"]:
        yield Paragraph(f"{w.listed(unproven, 3)}.", lead="Mitigations with no measured effect:")
    tests, covered = sum(family.tests for family in judged.families), found.get("coverage", [])
    untested = sum(not entry["tested"] for entry in covered)
    closing = [
        "" if measured else "No records or model were tested: the answers are declarations.",
        f"{tests:,} tests were made, and what is called established allows for them all."
        if tests > 1
        else "",
        f"Protected characteristics not tested: {untested} of {len(covered)}." if untested else "",
        "This report does not determine whether the tool is fair or lawful.",
    ]
    yield Note(w.sentences(*closing))


def _opening(audit: OpenAudit, judged: Findings, any_upheld: bool, flagged: Sequence[str]) -> str:
    if not judged.tested:
        return "Not assessed: nothing could be tested, so this audit says nothing about gaps."
    edits = (
        "The model was asked about each text with one detail changed, and also with a harmless "
        "change, the control."
    )
    return w.sentences(
        "Results differ between groups by more than chance."
        if any_upheld
        else "No gap is established beyond chance, which does not show there is none.",
        edits if audit.probe else "",
        f"A ratio is a group's rate divided by the highest group's; under {audit.rules.limit} it "
        "is flagged. A 95% interval is the range that chance leaves open.",
        f"Flagged: {w.groups(flagged, 5)}." if flagged else "",
    )
