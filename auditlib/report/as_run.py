"""Analysts edit the notebook's cells. This finds what the measures were really given."""

from collections.abc import Iterator

from auditlib.errors import InputError
from auditlib.report.opening import OpenAudit
from auditlib.results import words as w
from auditlib.results.figures import Caution
from auditlib.results.judge import Findings
from auditlib.results.result import Results, each

_RULES = {
    "threshold": "a threshold of {}",
    "min_share": "a smallest share of {}",
    "small_reference": "another rule on whether a small group can be the reference",
    "unprotected": "other unprotected groups",
    "reference": "other named reference groups",
}


def changes_in(audit: OpenAudit, results: Results) -> Iterator[Caution]:
    """Where the results depart from the audit file."""
    bases = [basis for result in each(results) for basis in result.bases]
    if cutoffs := sorted({basis.cutoff for basis in bases if basis.cutoff is not None}):
        at = w.listed(map(w.exact, cutoffs))
        text = (
            f"Some figures are of the decisions that a cutoff of {at} would make, not of real ones."
        )
        yield Caution("what_if", text)
    changes, stated = dict[str, None](), vars(audit.rules)
    for basis in bases:
        changes |= {_RULES[n].format(v): None for n, v in basis.rules.items() if v != stated[n]}
        whole = int(audit.tally.tools.get(basis.tool, audit.tally).count.sum())
        if basis.records != whole:
            changes[f"{basis.records:,} of the {whole:,} records"] = None
    if changes:
        text = (
            f"The notebook was edited: some figures use {w.listed(changes)}, unlike the audit file."
        )
        yield Caution("departure", text)


def current_stamps(judged: Findings) -> list[str]:
    """Those of the results as they were judged. None may be made from a table that has since
    been replaced."""
    stamps = {judged.stamp, *(result.stamp for result in judged.results)}
    if any(not {*result.made_from} <= stamps for result in judged.results):
        raise InputError(
            "Some results were made from tables that have since changed. Run every cell below the "
            "one that you edited."
        )
    return sorted(stamps)
