"""The auditor's passages, notes and signature block, each marked as whose it is."""

from auditlib.report.cover import is_draft
from auditlib.report.opening import OpenAudit
from auditlib.results import words as w
from auditlib.results.exhibits import Attributed, Signature
from auditlib.results.result import Results, Section

AUDITORS = "The auditor's words"
_CLIENTS = "The client's words, as given to the auditor"


def passage(name: str, audit: OpenAudit) -> Section:
    blocks = audit.authored.passages.get(name)
    return Section(
        [Attributed(_CLIENTS if name == "response" else AUDITORS, blocks)] if blocks else []
    )


def notes(audit: OpenAudit) -> Section:
    own = audit.authored.notes.items()
    return Section([Attributed("The auditor's note", blocks, beside) for beside, blocks in own])


def signature(audit: OpenAudit, results: Results) -> Section:
    firm, draft = audit.auditor.organization or audit.auditor.name, is_draft(audit, results)
    roles = {"Signature": audit.report.signatory, "Reviewer's signature": audit.report.reviewer}
    dated = f"Audit dated {w.day(audit.date)}"
    block = None
    for line, who in reversed(roles.items()):
        if who:
            lines = [*dict.fromkeys(filter(None, (who.name, who.title, firm))), dated]
            block = Signature("Draft: not for signature" if draft else line, lines, block)
    return Section([block] if block else [])
