"""`check`, `run` and `collect`."""

import json
import sys
from argparse import Namespace
from contextlib import nullcontext
from dataclasses import asdict
from typing import TYPE_CHECKING

from auditlib.cli.stopping import stop_if_asked
from auditlib.cli.terminal import say, show_table
from auditlib.disk import sha256
from auditlib.errors import InputError
from auditlib.escaping import printable

if TYPE_CHECKING:
    from auditlib.settings.audit import Audit
    from auditlib.tally import Tally

MOST_CONCLUSIONS = 8


def check_command(args: Namespace) -> int:
    from auditlib.intake.records import load_records, without_records
    from auditlib.publish.bundle import checked_report
    from auditlib.results import words as w
    from auditlib.settings.audit import load_audit

    audit = load_audit(args.audit, args.framework)
    checked_report(audit)
    records = load_records(audit)
    tally = records.tally if records else without_records(audit)
    asked = [question.to_json(screen=True) for question in tally.questions]
    if records is None:
        print(
            json.dumps({"questions": asked}) if args.json else "This audit has no records to read."
        )
        return int(bool(asked)) if args.json else _show_questions(audit, tally)
    if args.json:
        found = {
            "questions": asked,
            "accepted": [q.to_json() | {"reason": why} for q, why in tally.accepted],
            "ledger": [{"step": s, "rows": rows, "people": n} for s, rows, n in records.ledger],
            "joins": list(map(asdict, records.joins)),
            "columns": records.columns,
            "readings": [reading.to_json() for reading in records.readings],
            "warnings": list(map(asdict, tally.warnings)),
        }
        print(json.dumps(found, indent=1))
        return int(bool(tally.questions))
    steps = [(step, f"{rows:,}", f"{people:,}") for step, rows, people in records.ledger]
    show_table(["Step", "Rows", w.capital(tally.unit)], steps, "lrr")
    print()
    show_table(["Setting", "Column", "Read as"], [[*own.values()] for own in records.columns])
    print()
    read = [
        (r.source, r.text or "(blank)", r.meaning or "Unknown", f"{r.people:,}")
        for r in records.readings
    ]
    show_table(["Column", "Value", "Read as", w.capital(tally.unit)], read, "lllr")
    print()
    return _show_questions(audit, tally)


def _show_questions(audit: "Audit", tally: "Tally") -> int:
    from auditlib.intake.hiding import rows_with
    from auditlib.report.cover import missing_facts
    from auditlib.results import words as w
    from auditlib.results.codes import remedy

    for warning in tally.warnings:
        if warning.message not in (question.observed for question in tally.questions):
            say(
                w.sentences(warning.message, warning.hint or remedy(warning.code)),
                bullet="Warning: ",
            )
    for question, why in tally.accepted:
        say(f"{question.id}: {why}", bullet="Accepted: ")
    for question in tally.questions:
        print(f"\nOpen question {question.id}")
        say(question.with_values(question.values), bullet="  ")
        if question.private and question.column:
            for file, rows in rows_with(audit, question.column, question.private).items():
                where = w.listed(map(str, rows), 20)
                say(
                    f"In {file}, these rows have a value that no output shows: {where}.",
                    bullet="  ",
                )
        for option in question.options:  # unwrapped, so that its line can be copied
            print(f"  - {printable(option)}")
    if missing := missing_facts(audit, []):
        say(f"The report is a draft until the audit file has {w.listed(missing, 20)}.")
    print(f"\nOpen questions: {len(tally.questions) or 'none'}.")
    return int(bool(tally.questions))


def run_command(args: Namespace) -> int:
    from auditlib.publish.execution import head_start

    def progress(step: str) -> None:
        if step:
            stop_if_asked()
        if sys.stderr.isatty():
            print(f"\r{step[:70]:70}\r", end="", file=sys.stderr, flush=True)
        elif not step.endswith("?") and step.endswith(("notebook", "report")):
            print(f"{step}...", file=sys.stderr)

    with head_start(args.audit.parent) if args.audit.is_file() else nullcontext():
        from auditlib.publish.bundle import run_audit
        from auditlib.publish.manifest import MANIFEST
        from auditlib.results.words import limit

        try:
            bundle = run_audit(
                args.audit, framework=args.framework, out=args.out, progress=progress
            )
        finally:
            progress("")
    results = json.loads((bundle / "results.json").read_bytes())
    say(f"{results['title']} ({results['status']})")
    asked = [question["message"] for question in results["questions"]]
    for message in asked:
        say(message, bullet="  Open question: ")
    for warning in results["warnings"]:
        if not any(message.startswith(warning["message"]) for message in asked):
            say(f"{warning['message']} {warning['hint']}", bullet="  Warning: ")
    if asked:
        print("Until those questions are answered, every finding is provisional.")
    if any("family" in e and "status" in e for e in results["estimates"]):
        threshold = limit(results["settings"]["threshold"])
        print(f"Groups under {threshold} in the data as a whole: {results['flags']}")
    texts = [conclusion["text"] for conclusion in results["conclusions"]]
    if any("family" in e for e in results["estimates"]):
        print(f"More than chance: {len(texts) or 'none shown'}")
    for text in texts[:MOST_CONCLUSIONS]:
        say(text, bullet="  - ")
    if more := len(texts[MOST_CONCLUSIONS:]):
        say(f"And {more:,} more, in the report.", bullet="  - ")
    print(f"Report: {printable(str(bundle / 'report.pdf'))}")
    print(f"Manifest digest, to keep apart from the bundle: {sha256(bundle / MANIFEST)}")
    return 0


def collect_command(args: Namespace) -> int:
    from auditlib.settings.audit import load_audit
    from auditlib.text import command

    audit = load_audit(args.audit)
    if not audit.model or not audit.probe:
        raise InputError(
            f"{args.audit.name} has no `model` and `probe`, so there is nothing to ask."
        )
    return command.collect_command(args, audit.model, audit.probe, audit.folder)
