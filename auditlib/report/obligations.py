"""The framework's obligations, and the record of risk."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from auditlib.intake.statements import DATED
from auditlib.measures.dimensions.result import InParts
from auditlib.measures.impact.result import tables_in
from auditlib.measures.remedies.proxies import standing_in
from auditlib.report.checks import (
    Answered,
    Computed,
    answer_obligations,
    fact_checks,
    remedy_checks,
    status_name,
    table_checks,
    text_checks,
)
from auditlib.report.data import NOT_STATED
from auditlib.report.opening import OpenAudit
from auditlib.report.record import facts_in
from auditlib.results import words as w
from auditlib.results.claims import Family
from auditlib.results.exhibits import Column, Exhibit, Facts, Heading, Paragraph, Table
from auditlib.results.figures import Estimate, defined
from auditlib.results.judge import findings_in
from auditlib.results.result import Results, Section, each
from auditlib.results.tools import unwrapped
from auditlib.results.views import JOB
from auditlib.settings.framework import CHECKED, Mode
from auditlib.settings.statements import Mitigation, Risk
from auditlib.text.measures.shortlists import tables_by_name

UNMET = "not_met", "partly_met"


def tally_of(statuses: Sequence[str]) -> str:
    """ "5 met, 1 not met and 2 not assessed"."""
    counts = Counter(statuses)
    order = ("met", "partly_met", "not_met", "not_applicable", "not_assessed")
    return w.listed(f"{counts[s]} {status_name(s)}" for s in order if counts[s])


def edits_tested(results: Results) -> list[Estimate]:
    """The figures of the tests of texts that reached a verdict on some group."""
    judged = findings_in(results)
    groups = {claim.figure.key[1:] for claim in judged.tested if claim.about_groups}
    verdicts = (e for e in judged.figures if e.evidence in ("clear_effect", "no_clear_effect"))
    return [e for e in verdicts if e.key[1:] in groups]


def obligations(audit: OpenAudit, results: Results) -> Section:
    checks = table_checks(
        tables_by_name(results) if audit.tests_texts else tables_in(results),
        by=audit.by_columns
        if any(isinstance(own, InParts) and own.dimension == JOB for own in unwrapped(results))
        else [],
        exclusion_reason=audit.exclusion_reason,
        tested_text=bool(edits_tested(results)) if audit.replayed else None,
        amounts=any(claim.family is Family.AMOUNTS for own in each(results) for claim in own.claims)
        if audit.tally.has("amount")
        else None,
    )
    proxies = standing_in(findings_in(results).figures)
    checks |= remedy_checks(proxies, facts_in(results).get("alternative"))
    if audit.questions:
        pending: Computed = "partly_met", "It rests on data whose reading has open questions."
        checks = {
            name: pending if own[0] in ("met", "not_applicable") else own
            for name, own in checks.items()
        }
    checks |= fact_checks(
        auditor=audit.auditor,
        data=audit.data,
        expires=audit.expires,
        today=audit.today,
        inferred=[*audit.inferences(required_only=True).values()],
    )
    if audit.tests_texts:
        checks |= text_checks(checks, defined(audit.probe).explanation)
    if checks["audit_current"][0] == "met" and any(own.doubt is DATED for own in audit.questions):
        checks["audit_current"] = "partly_met", "The audit's date is in question."
    if not (answers := answer_obligations(audit.framework.obligations, audit.obligations, checks)):
        return Section([])
    shown = list(_exhibits(answers, audit.framework.mode))
    return Section(shown, facts={"obligations": list(map(_record, answers))})


def _exhibits(answers: Sequence[Answered], mode: Mode) -> Iterator[Exhibit]:
    """An assessment sets out each question in full; an audit or a checklist is one table."""
    statuses = tally_of([answer.status for answer in answers])
    yield Paragraph(f"Of {w.counted(len(answers), 'obligation')}: {statuses}.")
    if mode == "assessment":
        for a in answers:
            yield Heading(a.obligation.title)
            asked = {"Question": a.obligation.question, "Source": _citation(a)}
            yield Facts(asked | {"Status": _status(a), "Answer": _statement(a)})
        return

    def name(a: Answered) -> str:
        words = a.obligation.question if mode == "checklist" else a.obligation.title
        return f"{words} [{_citation(a)}]"

    columns = [Column("Obligation", name), Column("Status", _status)]
    columns.append(Column("Statement and evidence", _statement))
    yield Table("Obligations", answers, columns, flagged=lambda answer: answer.status in UNMET)


def _citation(answer: Answered) -> str:
    return f"{answer.obligation.citation}; {CHECKED[answer.obligation.checked]}"


def _status(answer: Answered) -> str:
    return w.capital(status_name(answer.status)) + (f" ({answer.basis})" if answer.basis else "")


def _statement(answer: Answered) -> str:
    own, parts = answer.declared, [answer.finding]
    if own.status and own.status != answer.status:
        parts.append(f"The auditor declared it {status_name(own.status)}.")
    if own.statement:
        parts.append(f"The auditor adds: {own.statement}" if answer.finding else own.statement)
    if own.evidence:
        parts.append(f"Evidence: {'; '.join(own.evidence)}.")
    elif answer.basis == "declared" and answer.status in ("met", "partly_met"):
        parts.append("No evidence is cited.")
    return " ".join(filter(None, parts))


def _record(answer: Answered) -> dict[str, Any]:
    return {
        **answer.obligation.model_dump(include={"id", "title", "citation", "checked"}),
        "status": answer.status,
        "basis": answer.basis,
        "statement": _statement(answer),
        "evidence": answer.declared.evidence,
    }


def risk(audit: OpenAudit, results: Results) -> Section:
    record, measured = audit.risk, facts_in(results).get("measured_effects", {})
    if record == Risk() and audit.framework.mode != "assessment":
        return Section([])

    def effect(mitigation: Mitigation) -> dict[str, str]:
        if mitigation.name in measured:  # by a comparison with the previous audit
            return {"basis": "measured", "effect": measured[mitigation.name]}
        if mitigation.effect:
            return {"basis": "declared", "effect": mitigation.effect}
        return {"basis": "unproven", "effect": "no effect has been measured."}

    stated = {
        "Residual risk": record.residual,
        "Tolerance": record.tolerance,
        "Why that tolerance": record.rationale,
        "Monitoring plan": record.monitoring,
        "Accountable": record.accountable,
    }
    stated = {name: text or NOT_STATED for name, text in stated.items()}
    facts: dict[str, Any] = {"risk": record.model_dump(exclude={"mitigations"})}
    if not record.mitigations:
        return Section([Facts({"Mitigations": NOT_STATED} | stated)], facts=facts)
    facts["mitigations"] = [
        {"name": m.name, "kind": m.kind} | effect(m) for m in record.mitigations
    ]
    columns = [
        Column("Mitigation", lambda m: ". ".join(filter(None, (m.name, m.description)))),
        Column("Kind", lambda m: w.capital(m.kind)),
        Column("Effect", lambda m: w.capital(": ".join(effect(m).values()))),
    ]
    table = Table(
        "Mitigations",
        record.mitigations,
        columns,
        flagged=lambda m: effect(m)["basis"] == "unproven",
    )
    return Section([table, Facts(stated)], facts=facts)
