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
    if not (who := audit.report.signatory):
        return Section([])
    lines = who.name, who.title, audit.auditor.organization or audit.auditor.name
    line = "Draft: not for signature" if is_draft(audit, results) else "Signature"
    dated = f"Audit dated {w.day(audit.date)}"
    return Section([Signature(line, [*dict.fromkeys(filter(None, lines)), dated])])
