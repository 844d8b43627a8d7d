"""The cover and the executive summary: computed last, and placed first."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from textwrap import shorten
from typing import Any

from auditlib.measures.impact.result import leading, tables_in
from auditlib.measures.impact.tables import RatioTable
from auditlib.measures.outcomes import Outcome
from auditlib.measures.validity.figures import AUC
from auditlib.report import cover, listed
from auditlib.report.checks import status_name
from auditlib.report.headline import headline
from auditlib.report.obligations import UNMET, tally_of
from auditlib.report.opening import OpenAudit
from auditlib.report.overview import tools_table
from auditlib.report.picture import front_picture
from auditlib.report.record import figures_of
from auditlib.results import words as w
from auditlib.results.exhibits import Cards, Exhibit, Heading, Note, Paragraph
from auditlib.results.figures import Estimate
from auditlib.results.judge import Findings, findings_in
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
    standing = [*cover.standing(audit, missing)]
    front = cover.front(audit, audit.framework.wording.report, cover.is_draft(audit, results))
    whole = [claim.shown for claim in judged.tested if not place(claim.figure.within)]
    flagged = {tuple(e.group.items()) for e in whole if e.status == "flag"}
    shown = [
        front,
        *cover.banners(audit.tally, [*standing, *found["warnings"]], asked=ON_THE_COVER),
        Heading("Executive summary", level=2),
        *(_results(audit, found, judged, tables) if audit.data or audit.probe else [_cards(found)]),
        *_closing(audit, found, judged),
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
        "findings": [
            {k: v for k, v in vars(f).items() if v is not None} | provisional
            for f in found.pop("findings")
        ],
        "estimates": [estimate.to_json() for estimate in found.pop("estimates")],
    }
    found |= {"expires": audit.expires and str(audit.expires), "flags": len(flagged)}
    found |= {"missing": missing, "independent": audit.auditor.independent}
    saved = {"schema": SCHEMA, "edition": EDITION} | first | dict(sorted(found.items())) | last
    return Summary(shown, saved=saved, omit=audit.report.omit)


def _results(
    audit: OpenAudit, found: Mapping[str, Any], judged: Findings, tables: Sequence[RatioTable]
) -> Iterator[Exhibit]:
    if audit.questions:
        text = "these findings can change when the open questions about the data are answered."
        yield Note(text, lead="Provisional:", warning=True)
    yield from headline(judged, audit.rules)
    yield Paragraph(" ".join(_scope(audit, found, tables)))
    order = [*audit.tally.tools, ""]
    yield from front_picture(
        sorted(tables, key=lambda t: order.index(t.outcome.tally.tool)), judged
    )
    if audit.tools:
        yield tools_table(audit.tally.tools, tables, judged)
    yield from listed.findings_table(judged)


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
    yield from _ranking(found["estimates"])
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


def _ranking(figures: Sequence[Estimate]) -> Iterator[str]:
    """How well a sole tool's score ranks everyone."""
    for e in (e for e in figures if e.metric == AUC.name and not e.group and not e.within):
        if e.value is not None:
            yield f"The score's AUC is {w.in_full(e, w.decimal)}; a coin's toss would give 0.5."


def _cards(found: Mapping[str, Any]) -> Cards:
    statuses = [answer["status"] for answer in found.get("obligations", [])]
    return Cards(
        [
            (str(len(statuses)), "Obligations", "in this framework"),
            (str(statuses.count("met")), "Met", "declared or computed"),
            (str(sum(map(statuses.count, UNMET))), "Not met", "or only partly met"),
            (str(statuses.count("not_assessed")), "Not assessed", "with no answer"),
        ]
    )


def _closing(audit: OpenAudit, found: Mapping[str, Any], judged: Findings) -> Iterator[Exhibit]:
    measured = bool(audit.data or audit.probe)
    yield from listed.remarks(found["findings"], in_appendix=judged.items)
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
