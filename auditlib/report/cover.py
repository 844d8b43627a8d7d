"""The cover with its warnings, and the public summary that some laws require."""

from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter

from auditlib.intake.interpreting import NO_STRATUM
from auditlib.measures.impact import wording
from auditlib.measures.impact.result import tables_in
from auditlib.measures.impact.tables import RatioTable
from auditlib.measures.outcomes import Kind
from auditlib.report.about import departures
from auditlib.report.checks import any_excluded
from auditlib.report.data import NOT_STATED, data_facts, employers
from auditlib.report.opening import OpenAudit
from auditlib.results import words as w
from auditlib.results.exhibits import Cover, Exhibit, Facts, Note, Paragraph, Table
from auditlib.results.figures import Caution
from auditlib.results.result import Results, Section
from auditlib.settings.audit import Audit
from auditlib.settings.framework import STATUSES
from auditlib.tally import Tally

_LEADS = {
    "not_independent": "Not an independent audit.",
    "what_if": "A what-if, not an audit.",
    "draft": "Draft.",
    "synthetic_data": "Synthetic data.",
    "expired": "Expired.",
    "framework_status": "Status of the framework.",
    "pooling_misleads": "Pooling misleads.",
}


def missing_facts(audit: Audit, tables: Sequence[RatioTable]) -> list[str]:
    """The keys that the framework requires of this audit, and the audit file leaves out."""
    excused = {
        "auditor.name": bool(audit.auditor.organization),
        "exclusion_reason": not any_excluded(tables),
        "data.explanation": bool(audit.data and audit.data.kind not in ("pooled", "test")),
    }
    return [
        fact
        for fact in audit.framework.required_facts
        if not excused.get(fact)
        and (audit.data or not fact.startswith("data."))
        and attrgetter(fact)(audit) in (None, "")
    ]


def _independence(audit: Audit) -> str:
    if audit.auditor.independent:
        return "Declared independent"
    kinds = {"internal": "it is an internal audit", "self_declared": "it is a self-declared audit"}
    if audit.auditor.independent is None:
        return "Not declared"
    why = kinds.get(audit.auditor.relationship or "", "the auditor declares a conflict of interest")
    return f"Not independent: {why}"


def standing(audit: Audit, missing: Sequence[str]) -> Iterator[Caution]:
    """What a reader must know before relying on the document at all."""
    law = audit.framework
    if audit.auditor.independent is False:
        why = w.capital(_independence(audit).partition(": ")[2])
        yield Caution("not_independent", f"{why}. No independent party vouches for these results.")
    if audit.what_if:
        yield Caution("what_if", "These are decisions that the tool would make, not ones it made.")
    if missing:
        yield Caution("draft", f"The audit file still lacks: {', '.join(missing)}.")
    if audit.data and audit.data.synthetic:
        yield Caution("synthetic_data", "These records describe no real people.")
    if audit.expires and audit.expires < audit.today:
        yield Caution("expired", f"This audit could be relied on until {w.day(audit.expires)}.")
    early = law.effective is not None and audit.date < law.effective
    pending = law.status == "upcoming" and law.effective is None
    if early or pending or law.status in ("repealed", "bill") or law.status_warning:
        status = STATUSES["upcoming" if early and law.status != "repealed" else law.status]
        yield Caution("framework_status", f"{status}. {law.status_note}".strip())


def front(audit: Audit, subtitle: str, draft: bool) -> Cover:
    own, auditor, law = audit.system, audit.auditor, audit.framework
    facts = {
        "System": ", version ".join(filter(None, (own.name, own.version))) or NOT_STATED,
        audit.client_role: audit.client,
        "Framework": law.name,
        "Audit date": w.day(audit.date),
        "Distribution date": w.day(own.distribution_date) if own.distribution_date else "",
        "Expires": w.day(audit.expires) if audit.expires else "",
        "Auditor": ", ".join(filter(None, (auditor.name, auditor.organization))) or NOT_STATED,
        "Independence": _independence(audit),
    }
    title = audit.title or " of ".join(filter(None, (law.wording.report, own.name)))
    return Cover(facts, title, subtitle, draft)


def banner(warning: Caution) -> Note:
    return Note(warning.message, lead=_LEADS.get(warning.code, "Warning."), warning=True)


def banners(tally: Tally, warnings: Iterable[Caution], *, public: bool = False) -> Iterator[Note]:
    """The open questions, and then each warning that does not repeat one. The names of the
    client's columns are not for the public."""
    if tally.questions:
        count = w.counted(len(tally.questions), "open question")
        text = f"The reading of the data has {count}, so every figure and finding is provisional."
        yield Note(text, lead="Draft.", warning=True)
    for question in () if public else tally.questions:
        yield Note(question.message, lead="Open question.", warning=True)
    asked = {question.observed for question in tally.questions}
    yield from (banner(warning) for warning in warnings if warning.message not in asked)


def identifiable(audit: Audit, tables: Sequence[RatioTable]) -> Iterator[Caution]:
    posted = [table for table in tables if audit.publishes and not table.outcome.within]
    if tiny := [
        ", ".join(filter(None, (table.outcome.tally.tool, row.rate.label)))
        for table in posted
        for row in table.rows
        if row.rate.total in (1, 2)
    ]:
        message = (
            f"The public summary shows the outcomes of one or two people: {w.groups(tiny, 2)}."
        )
        yield Caution("identifiable_groups", message)


def public_summary(audit: OpenAudit, results: Results) -> Section:
    """Only what the law asks to be posted: the dates, the data, and each count, rate and ratio."""
    if not audit.publishes:
        return Section([])
    tally, tables = audit.tally, tables_in(results)
    missing = missing_facts(audit, tables)
    # The names of the client's columns are not for the public.
    quality = [warning for warning in tally.warnings if warning.code != "personal_identifiers"]
    draft = bool(missing or tally.questions)
    named = sum(source.name != NO_STRATUM for source in employers(audit))
    counts = {
        "Sources pooled": w.number(named) if named else "",
        f"{w.capital(tally.terms.people)} assessed": f"{tally.count.sum():,}",
        "Different people": w.number(tally.persons) if tally.repeats else "",
        "In an unknown category": f"{tally.unknown:,}",
    }
    shown: list[Exhibit] = [
        front(audit, f"Summary of results under {audit.framework.public_summary}", draft),
        *banners(tally, [*standing(audit, missing), *quality], public=True),
        Facts(data_facts(audit) | counts),
        Paragraph(
            "A rate is the share of a category that had the outcome. An impact ratio is that rate "
            "divided by the highest category's rate. The ratios do not by themselves show whether "
            f"the {tally.terms.tool} is fair. If the data covers several jobs, the tables "
            "combine them."
        ),
        *departures(audit),
    ]
    posted = [t for t in tables if t.outcome.kind in (Kind.SELECTION, Kind.SCORING)]
    for table in sorted(posted, key=lambda t: [*tally.tools, ""].index(t.outcome.tally.tool)):
        median = "" if table.outcome.cut is None else f"Median score: {w.exact(table.outcome.cut)}."
        note = w.sentences(wording.footnote(table), median)
        caption = ". ".join(filter(None, (table.outcome.tally.tool, wording.caption(table))))
        shown.append(Table(caption, table.rows, wording.count_columns(table), note))
    return Section(shown)
