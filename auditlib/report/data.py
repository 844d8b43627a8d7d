"""The data: where it came from, and where every row went."""

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np

from auditlib.measures.outcomes import every_outcome
from auditlib.report.opening import OpenAudit
from auditlib.report.sources import Source, sources, sources_table
from auditlib.results import words as w
from auditlib.results.exhibits import Column, Facts, Table, text_columns
from auditlib.results.figures import defined
from auditlib.results.result import Section
from auditlib.tally import UNKNOWN, YES, Tally, group_sums

KINDS = {
    "historical": "Historical data from the tool's real use",
    "pooled": "Historical data pooled from several users of the tool",
    "test": "Test data",
}
NOT_STATED = "Not stated"


def data_facts(audit: OpenAudit) -> dict[str, str]:
    data, period = defined(audit.data), defined(audit.records).period
    kind = KINDS.get(data.kind or "", NOT_STATED)
    stands_in = data.synthetic and data.kind
    return {
        "Source of the data": data.source or NOT_STATED,
        "Kind of data": f"Synthetic, standing in for: {kind.lower()}" if stands_in else kind,
        "Explanation": data.explanation,
        "Period": f"{w.day(period[0])} to {w.day(period[1])}" if period else "Unknown",
    }


def persons(audit: OpenAudit) -> int | None:
    """The different people, where the data says who is who."""
    data = defined(audit.data)
    return audit.tally.persons if (data.person or data.id) and not data.count else None


def employers(audit: OpenAudit) -> list[Source]:
    return sources(audit.tally, defined(audit.records).spans) if audit.employer else []


def data(audit: OpenAudit) -> Section:
    if not (records := audit.records):
        return Section([*_questions(audit.tally)], warnings=audit.tally.warnings)
    tally, steps, names = records.tally, records.ledger, [name for name, _ in records.files]
    people, read, noun = steps[-1][2], steps[0][2], w.capital(tally.terms.people)
    files = {"Files" if names[1:] else "File": w.listed(names, 4)}
    files["Sheets" if records.sheets[1:] else "Sheet"] = w.listed(records.sheets)
    files["Different people"] = w.number(tally.persons) if tally.repeats else ""
    entries = [
        entry for own in (tally.tools or {"": tally}).values() for entry in _into_tables(own, audit)
    ]
    reached = ", or the person did not reach the stage" if tally.has("stages") else ""
    merged = defined(audit.data).one_per  # the rows that were read are then not applications
    counts = enumerate(("No outcome", "Group unknown", "In the table"), 1)
    shown = [
        Facts(data_facts(audit) | files),
        Table(
            "From the file to the analysis",
            steps,
            [
                Column("Step", 0),
                Column("Rows", 1, w.number),
                *([] if merged else [Column(noun, 2, w.number)]),
            ],
        ),
        Table(
            f"From the {people:,} analysed to each table",
            entries,
            [Column("Table", 0), *(Column(heading, i, w.number) for i, heading in counts)],
            "No outcome: the decision, score, amount or ground truth that the table needs is "
            f"missing{reached}.",
        ),
        Table(
            "How each value in the file was read",
            records.readings,
            [
                Column("Column", "source"),
                Column("Value in the file", lambda reading: reading.text or "(blank)"),
                Column("Read as", lambda reading: reading.meaning or "Unknown"),
                Column(noun, "people", w.number),
            ],
            appendix=True,
        ),
    ]
    if kept := [own for own in records.columns if own["setting"].split(": ")[-1] in _kept(audit)]:
        rows_kept = [
            (c["column"], w.capital(c["setting"].split(".")[0]), c["read_as"]) for c in kept
        ]
        shown.insert(
            3,
            Table(
                "How the further columns were read",
                rows_kept,
                text_columns("Column", "Use", "Read as"),
            ),
        )
    if pooled := employers(audit):
        shown.insert(1, sources_table(pooled, noun))
    shown += _questions(tally)
    period, keys = records.period, ("table", "no_outcome", "unknown_group", "people")
    rows = {"read": read, "analysed": people, "unknown": tally.unknown, "persons": persons(audit)}
    facts = {
        "rows": {name: count for name, count in rows.items() if count is not None},
        "joins": list(map(asdict, records.joins)),
        "employers": [source.to_json() for source in pooled],
        "period": period and {"start": str(period[0]), "end": str(period[1])},
        "private_filters": records.private,
        "hidden_settings": [*map(list, records.hidden)],
        "files": [{"name": name, "sha256": digest} for name, digest in records.files],
        "ledger": [{"step": why, "rows": rows, "people": n} for why, rows, n in steps],
        "tables": [dict(zip(keys, entry, strict=True)) for entry in entries],
        "readings": [reading.to_json() for reading in records.readings],
    }
    return Section(shown, warnings=tally.warnings, facts=facts)


def _questions(tally: Tally) -> Iterator[Table]:
    if tally.questions:
        yield Table("Open questions", tally.questions, [Column("What was seen", "observed")])
    if tally.accepted:
        columns = [
            Column("Question", lambda row: row[0].observed),
            Column("The auditor's reason", 1),
        ]
        yield Table("Readings that the auditor accepted", tally.accepted, columns)


def _kept(audit: OpenAudit) -> set[str]:
    """The settings whose columns are kept for each row."""
    names = {name for own in audit.each_tool.values() for name in own.variables}
    return names | {"truth"} if audit.tally.has("numeric_truth") else names


def _into_tables(tally: Tally, audit: OpenAudit) -> list[tuple[str, int, int, int]]:
    """Each table's name, and the people with no outcome, of unknown group, and in it."""
    eligible = [(outcome.name, outcome.eligible) for outcome in every_outcome(tally)]
    if tally.has("decision", "truth"):
        known = (tally.fact("decision") != UNKNOWN) & (tally.fact("truth") != UNKNOWN)
        eligible.append(("errors", tally.count * known))
    if (rows := tally.rows) and rows.amount:
        having = np.bincount(rows.cell, rows.sample.count * rows.amount.known, len(tally.count))
        due = tally.fact("decision") == YES if tally.has("decision") else True
        eligible.append(("amounts", having.astype(np.int64) * due))
    alike: dict[bytes, list[str]] = {}  # outcomes that the very same people have share their rows
    for name, counts in eligible:
        alike.setdefault(counts.tobytes(), []).append(name)
    entries = []
    for counts in {own.tobytes(): own for _, own in eligible}.values():
        names = w.capital(w.listed(alike[counts.tobytes()], 3))
        for by in audit.groupings:
            *known, unknown = group_sums(tally, by, counts)[0].tolist()
            table = f"{names} by {tally.terms.grouping(by)}"
            table = f"{tally.tool}. {table}" if tally.tool else table
            entries.append((table, int((tally.count - counts).sum()), unknown, sum(known)))
    return entries
