"""The framework's obligations: answered by the results where they can be, else by the auditor."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from auditlib.measures.impact.tables import RatioTable
from auditlib.measures.outcomes import Kind
from auditlib.results import words as w
from auditlib.settings.columns import Data
from auditlib.settings.framework import Check, Obligation
from auditlib.settings.statements import Answer, Auditor, Met
from auditlib.settings.vocabulary import key, vocabulary

_WORST_FIRST = "not_met", "partly_met", "not_applicable", "met"
Computed = tuple[Met | None, str]
"""A status and why; the status is None where the results cannot tell."""


@dataclass(frozen=True)
class Answered:
    obligation: Obligation
    status: Met | Literal["not_assessed"]
    basis: Literal["computed", "declared"] | None
    finding: str
    """What the results show, if they bear on it."""
    declared: Answer


def status_name(status: str) -> str:
    return status.replace("_", " ")


def answer_obligations(
    obligations: Sequence[Obligation],
    declared: Mapping[str, Answer],
    checks: Mapping[Check, Computed],
) -> list[Answered]:
    """The less favourable of the computed and the declared status stands. With neither, an
    obligation is not assessed."""
    answers = []
    for obligation in obligations:
        own = declared.get(obligation.id, Answer())
        status, finding = checks[obligation.computed] if obligation.computed else (None, "")
        if status and _WORST_FIRST.index(status) <= _WORST_FIRST.index(own.status or "met"):
            answers.append(Answered(obligation, status, "computed", finding, own))
        elif own.status:
            beside = f"The results alone would make it {status_name(status)}." if status else ""
            answers.append(Answered(obligation, own.status, "declared", beside or finding, own))
        else:
            answers.append(Answered(obligation, "not_assessed", None, finding, own))
    return answers


def table_checks(
    tables: Sequence[RatioTable],
    *,
    by: Sequence[str],
    exclusion_reason: str,
    tested_text: bool | None,
    amounts: bool | None = None,
) -> dict[Check, Computed]:
    """What the tables of the whole data answer. `by` is what they were repeated within.

    A framework's required tables are never absent, since the
    audit file is refused without them; but their ratios can be undefined."""

    def of(kind: Kind, *within: str) -> list[RatioTable]:
        alike = (table for table in tables if table.outcome.kind == kind)
        return [table for table in alike if table.outcome.within.keys() - {"test"} == {*within}]

    # Strata that are places or quarters do not answer a question about jobs.
    by_job = any(key(column) in vocabulary().columns["by"] for column in by)
    name = " / ".join(by)
    absent = "No records were supplied." if amounts is None else "The records give no rates."
    measured = tested_text or amounts or any(table.reference for table in tables)
    return {
        "required_tables": _present(tables, absent),
        "selection_tables": _present(of(Kind.SELECTION), "No decision column was supplied."),
        "scoring_tables": _present(of(Kind.SCORING), "No score column was supplied."),
        "tier_tables": _present(of(Kind.SELECTION, "tier"), "No column of classes was supplied."),
        "components_examined": _present(of(Kind.SELECTION, "stage"), "No stages were supplied."),
        "impact_by_job": ("met", f'The tables are repeated for each value of "{name}".')
        if by_job
        else (None, "The tables were not repeated for each job." if tables else absent),
        "unknowns_stated": ("met", "Each table states how many people it leaves out as unknown.")
        if tables
        else (None, absent),
        "exclusion_justified": _exclusions(tables, exclusion_reason) if tables else (None, absent),
        "bias_measured": ("met", "This report measures it for the characteristics that it tested.")
        if measured
        else (None, "This report has no quantitative results.")
        if tested_text is None
        else ("not_met", "No test of the model gave a comparison between groups."),
    }


def remedy_checks(
    proxies: Sequence[str] | None, alternative: Mapping[str, object] | None
) -> dict[Check, Computed]:
    """Whether a proxy is used on purpose is beyond the results, so that is left to the auditor."""
    named, tried = "", ""
    if proxies is not None:
        some = w.listed(f"“{name}”" for name in proxies) or "none"
        named = f"This report measures each input. Could stand in for a group: {some}."
    if alternative:
        found = alternative["name"] or "none"
        tried = f"This report tries {alternative['tried']}. Found to have less impact: {found}."
    return {
        "proxies_checked": ("met" if named else None, named),
        "proxies_named": (None, named),
        "alternatives_tried": ("met" if tried else None, tried),
    }


def text_checks(checks: Mapping[Check, Computed], explanation: str) -> dict[Check, Computed]:
    """What differs where texts read under names stand in for records."""
    partial: Computed = "partly_met", "The tables have only the groups that names can signal."
    tables: tuple[Check, ...] = "required_tables", "selection_tables", "scoring_tables"
    return {name: partial for name in tables if checks[name][0] == "met"} | {
        "unknowns_stated": (
            "not_applicable",
            "Each text is read as each group, so none is unknown.",
        ),
        "data_explained": ("met", "It is test data, and the report explains why.")
        if explanation
        else ("not_met", "It is test data, with no explanation."),
    }


def _present(tables: Sequence[RatioTable], otherwise: str) -> Computed:
    if not tables:
        return None, otherwise
    if undefined := sum(table.reference is None for table in tables):
        return "partly_met", f"In {undefined} of the {len(tables)} tables no ratio is defined."
    return "met", "The tables are in this report."


def any_excluded(tables: Sequence[RatioTable]) -> bool:
    return any(row.ratio.status == "excluded" for table in tables for row in table.rows)


def _exclusions(tables: Sequence[RatioTable], reason: str) -> Computed:
    if not any_excluded(tables):
        return "not_applicable", "No group was left without a ratio for being small."
    if reason:
        return "met", "The justification, and each such group's count and rate, are in this report."
    return "not_met", "Some small groups have no ratio, and the auditor gives no justification."


def fact_checks(
    *,
    auditor: Auditor,
    data: Data | None,
    expires: dt.date | None,
    today: dt.date,
    inferred: Sequence[str] = (),
) -> dict[Check, Computed]:
    """What the audit file's own facts answer."""
    independent: Computed = (None, "The auditor has not answered all three tests.")
    if auditor.independent is False:
        independent = "not_met", "By the auditor's own declaration, the audit is not independent."
    elif None not in auditor.conflicts:
        independent = "met", "The auditor declares that none of the three conflicts applies."

    explained: Computed = (None, "The kind of data is not stated.")
    if data and data.kind and (data.kind == "historical" or data.explanation):
        explained = "met", f"It is declared to be {data.kind} data."
    elif data and data.kind:
        explained = "not_met", f"It is declared to be {data.kind} data, with no explanation."

    current: Computed = (None, "The framework sets no period.")
    if expires and today <= expires:
        current = "met", f"It can be relied on until {expires}."
    elif expires:
        current = "not_met", f"It expired on {expires}."

    declared: Computed = ("not_met", " ".join(inferred)) if inferred else (None, "")
    return {
        "independent": independent,
        "data_explained": explained,
        "audit_current": current,
        "groups_not_inferred": declared,
    }
