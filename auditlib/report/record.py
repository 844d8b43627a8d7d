"""What results.json holds, gathered from the results."""

from typing import Any

from auditlib.intake.factors import what_was_done
from auditlib.report.opening import OpenAudit
from auditlib.results.figures import METRICS
from auditlib.results.judge import findings_in
from auditlib.results.result import Results, each


def facts_in(results: Results) -> dict[str, Any]:
    return {name: fact for result in each(results) for name, fact in result.facts.items()}


def figures_of(audit: OpenAudit, results: Results) -> dict[str, Any]:
    """The audit so far, with its figures and findings still as objects."""
    judged, every = findings_in(results), each(results)
    later = [result for result in every if result is not judged and result not in judged.results]
    settings: dict[str, Any] = {
        "threshold": audit.threshold,
        "min_share": audit.min_share,
        "cutoff": audit.score and audit.score.cutoff,
        "by": audit.by_name,
        **audit.method.model_dump(include={"unknowns", "small_reference", "seed"}),
    }
    for basis in (basis for result in judged.results if result.leads for basis in result.bases):
        settings |= {name: basis.rules[name] for name in ("threshold", "min_share")}
    if audit.rules.reference:
        settings["reference"] = dict(audit.rules.reference)
    settings |= {
        name: sorted(own.column for own in listed)
        for name, listed in (("controls", audit.controls), ("search", audit.search))
        if listed
    }
    if audit.data and audit.data.where:
        settings["filters"] = sorted(audit.data.where)
    if amount := audit.amount:
        settings["amount"] = {
            "column": amount.column,
            "unit": amount.unit or None,
            "higher_is_better": amount.higher,
            **({"scaled": done} if (done := what_was_done(amount)) else {}),
        }
    if audit.tools:
        settings["tools"] = {t.name: {"cutoff": t.score and t.score.cutoff} for t in audit.tools}
    return {
        "rows": {"read": 0, "analysed": 0, "unknown": 0},
        **facts_in(every),
        "framework": audit.framework.model_dump(include={"id", "name", "mode"}),
        "settings": settings,
        "inputs": audit.fingerprints,
        "questions": [question.to_json() for question in audit.questions],
        "accepted": [q.to_json() | {"reason": why} for q, why in audit.tally.accepted],
        "metrics": [METRICS[name] for name in sorted({e.metric for e in judged.figures})],
        "warnings": [warning for result in every for warning in result.cautions(judged.verdicts)],
        "conclusions": [*map(judged.saved, judged.conclusions)],
        "findings": [
            *judged.items,
            *(f for result in later for f in result.remarks(judged.verdicts)),
        ],
        "estimates": judged.figures,
    }
