"""The section on what has changed since the last audit."""

from auditlib.compare import table
from auditlib.compare.gate import Comparison
from auditlib.report.opening import OpenAudit
from auditlib.report.record import figures_of
from auditlib.results import words as w
from auditlib.results.claims import Prominent
from auditlib.results.exhibits import Paragraph
from auditlib.results.result import Results, Section
from auditlib.results.saved import SavedFigures
from auditlib.results.views import place

MOST_TOLD = 3


def since_last_audit(audit: OpenAudit, results: Results) -> Section:
    """A mitigation that the previous audit did not list is measured by this comparison."""
    if not (previous := audit.earlier):
        return Section([])
    comparison = Comparison(previous, SavedFigures.model_validate(figures_of(audit, results)))
    fates = table.fates(comparison)
    more = f"And {len(fates) - MOST_TOLD:,} more." if fates[MOST_TOLD:] else ""
    text = w.sentences(*map(str, fates[:MOST_TOLD]), more)
    if comparison.obstacles:
        text = f"The two cannot be compared. {comparison.obstacles[0]}"
    known = {mitigation["name"] for mitigation in previous.mitigations}
    new = [mitigation.name for mitigation in audit.risk.mitigations if mitigation.name not in known]
    shared = f"the joint effect of {len(new)} mitigations" if new[1:] else "the effect of it"
    effect = f"{text} This is {shared} and of any other change since the last audit."
    main = (c for c in comparison.changes if c.figure.family and not place(c.figure.within))
    changes = [change.to_json() for change in main]
    facts = {
        "previous": {"title": previous.title, "date": str(previous.date), "changes": changes},
        "measured_effects": dict.fromkeys([] if comparison.obstacles else new, effect),
    }
    dated = Paragraph(f"The previous audit, “{previous.title}”, is dated {w.day(previous.date)}.")
    remark = Prominent("context", f"Since the last audit. {text}")
    return Section([dated, *table.exhibits(comparison)], notes=[remark], facts=facts)
