"""The cover, with its warnings."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import attrgetter

from dateutil.relativedelta import relativedelta

from auditlib.measures.impact.result import tables_in
from auditlib.measures.impact.tables import RatioTable
from auditlib.report.as_run import changes_in
from auditlib.report.checks import any_excluded
from auditlib.report.data import NOT_STATED
from auditlib.report.opening import OpenAudit
from auditlib.results import words as w
from auditlib.results.exhibits import Cover, Note
from auditlib.results.figures import Caution
from auditlib.results.result import Results
from auditlib.settings.audit import Audit
from auditlib.settings.framework import FACTS, STATUSES
from auditlib.tally import Tally
from auditlib.text.scope import unfinished

STALE_MONTHS = 6
_LEADS = {
    "not_independent": "Not an independent audit.",
    "what_if": "A what-if, not an audit.",
    "departure": "Departure from the audit file.",
    "draft": "Draft.",
    "corrected": "Corrected issue.",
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
    required = audit.framework.required_facts
    of_texts = ["probe.explanation"] if audit.tests_texts and "data.explanation" in required else []
    return [
        fact
        for fact in (*required, *of_texts)
        if not excused.get(fact)
        and (audit.data or not fact.startswith("data."))
        and attrgetter(fact)(audit) in (None, "")
    ]


def _unfinished(audit: OpenAudit) -> str:
    return unfinished(audit.replayed) if audit.replayed else ""


def is_draft(audit: OpenAudit, results: Results) -> bool:
    imagined = any(change.code == "what_if" for change in changes_in(audit, results))
    lacking = missing_facts(audit, tables_in(results))
    return bool(lacking or audit.what_if or imagined or audit.questions or _unfinished(audit))


def _independence(audit: Audit) -> str:
    if audit.auditor.independent:
        return "Declared independent"
    kinds = {"internal": "it is an internal audit", "self_declared": "it is a self-declared audit"}
    if audit.auditor.independent is None:
        return "Not declared"
    why = kinds.get(audit.auditor.relationship or "", "the auditor declares a conflict of interest")
    return f"Not independent: {why}"


def standing(audit: OpenAudit, missing: Sequence[str]) -> Iterator[Caution]:
    """What a reader must know before relying on the document at all."""
    law = audit.standing
    if audit.auditor.independent is False:
        why = w.capital(_independence(audit).partition(": ")[2])
        yield Caution("not_independent", f"{why}. No independent party vouches for these results.")
    if old := audit.superseded:
        yield Caution("corrected", f"This report replaces {old.name}. The reason: “{old.reason}”")
    if audit.what_if:
        yield Caution("what_if", "These are decisions that the tool would make, not ones it made.")
    if missing:
        facts = FACTS | {"probe.explanation": "why there is too little historical data"}
        lacking = w.listed(dict.fromkeys(facts[fact] for fact in missing))
        hint = f"Add these to the audit file: {', '.join(missing)}."
        yield Caution("draft", f"The report does not yet state {lacking}.", hint)
    if why := _unfinished(audit):
        yield Caution("draft", why, "Run `auditlib collect` again.")
    if audit.data and audit.data.synthetic:
        yield Caution("synthetic_data", "These records describe no real people.")
    if audit.expires and audit.expires < audit.today:
        yield Caution("expired", f"This audit could be relied on until {w.day(audit.expires)}.")
    if law.status in ("upcoming", "repealed", "bill") or law.status_warning:
        note = law.cover_note or law.status_note
        yield Caution("framework_status", f"{STATUSES[law.status]}. {note}".strip())
    checked = (audit.report.framework_status or law).checked_on
    if law.status != "voluntary" and checked + relativedelta(months=STALE_MONTHS) < audit.date:
        yield Caution(
            "framework_status",
            f"The law may have changed since {w.day(checked)}, when its facts were checked.",
            "Check its standing, and state it under `report.framework_status`.",
        )


def front(audit: OpenAudit, subtitle: str, draft: bool) -> Cover:
    own, auditor, law = audit.system, audit.auditor, audit.framework
    reviewer = audit.report.reviewer
    facts = {
        "Report number": audit.report.number,
        "System": ", version ".join(filter(None, (own.name, own.version))) or NOT_STATED,
        audit.client_role: audit.client,
        "Framework": law.name,
        "Audit date": w.day(audit.date),
        "Distribution date": w.day(own.distribution_date) if own.distribution_date else "",
        "Expires": w.day(audit.expires) if audit.expires else "",
        "Auditor": ", ".join(filter(None, (auditor.name, auditor.organization))) or NOT_STATED,
        "Reviewer": ", ".join(filter(None, (reviewer.name, reviewer.title))) if reviewer else "",
        "Independence": _independence(audit),
    }
    title = audit.title or " of ".join(filter(None, (law.wording.report, own.name)))
    return Cover(facts, title, subtitle, draft, audit.report.marking, audit.authored.logo)


def banners(
    tally: Tally,
    warnings: Iterable[Caution],
    *,
    asked: int | None = None,
    reasons: Mapping[str, str] | None = None,
) -> Iterator[Note]:
    """The open questions, and then each warning that does not repeat one.

    A report has room for the first few that are `asked`, and none of the advice on settings.
    """
    report = asked is not None
    if tally.questions:
        count = w.counted(len(tally.questions), "open question")
        text = f"The audit has {count}, so every figure and finding is provisional."
        yield Note(text, lead="Draft.", warning=True)
    for question in tally.questions[:asked]:
        yield Note(
            question.observed if report else question.message, "Open question.", warning=True
        )
    seen = {question.observed for question in tally.questions}
    for own in (warning for warning in warnings if warning.message not in seen):
        reason = (reasons or {}).get(own.code)
        text = w.sentences(
            own.message if report else own.in_full, reason and f"The auditor's reason: “{reason}”"
        )
        yield Note(text, _LEADS.get(own.code, "Warning."), warning=True)
