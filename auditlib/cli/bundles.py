"""`verify`, `compare` and `list`."""

import json
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from auditlib.cli.terminal import say, show_table
from auditlib.disk import sha256
from auditlib.errors import InputError
from auditlib.publish.listing import SORT_KEYS, list_bundles
from auditlib.publish.manifest import MANIFEST, file_faults
from auditlib.results.saved import read_results

MOST_LINES = 20


def _first_few(lines: list[str]) -> None:
    more = [f"... and {len(lines) - MOST_LINES:,} more."] if lines[MOST_LINES:] else []
    for line in lines[:MOST_LINES] + more:
        say(line, bullet="  - ")


def verify_command(args: Namespace) -> int:
    if args.data and not args.rerun:
        raise InputError("--data goes with --rerun.")
    faults = file_faults(args.bundle, args.digest)
    print("The bundle is not as it was written:" if faults else "Every file matches the manifest.")
    for fault in faults:
        say(fault, bullet="  - ")
    if (args.bundle / MANIFEST).is_file():
        print(f"Manifest digest: {sha256(args.bundle / MANIFEST)}")
    if not faults and not args.digest:
        say("Hashes are not a signature. Check this digest against one kept elsewhere (--digest).")
    if args.rerun:
        from auditlib.publish.verify import rerun_faults

        print("Running the audit again...", flush=True)
        try:
            differences, conclusion = rerun_faults(args.bundle, args.data)
        except InputError as error:
            if not faults:
                raise
            differences, conclusion = [], f"It cannot be run again: {error}"
        _first_few(differences)
        say(conclusion)
        faults += differences
    return 1 if faults else 0


def compare_command(args: Namespace) -> int:
    from auditlib.report import changes
    from auditlib.report.comparison import compare
    from auditlib.report.gate import TOLERANCE, gate
    from auditlib.results.exhibits import Bullets, Paragraph, Table

    files = [path.suffix.lower() in (".yml", ".yaml") for path in (args.old, args.new)]
    if any(files) != all(files):
        raise InputError("Give two bundles, or two audit files.")
    if all(files):
        from auditlib.publish.paired import run_paired

        old, new, people = run_paired(args.old, args.new)
    else:
        old, new, people = read_results(args.old), read_results(args.new), None
    comparison = compare(old, new, people)
    damaged = [
        f"{bundle} cannot be trusted: {fault}"
        for bundle in (() if people else (args.old, args.new))
        for fault in file_faults(bundle)
        if fault.startswith((MANIFEST, "results.json"))
    ]
    comparison.caveats[:0] = damaged
    tolerance = TOLERANCE if args.tolerance is None else args.tolerance
    failures = []
    if args.gate:
        failed = gate(comparison.changes, tolerance)
        failures = [*damaged, *comparison.doubts] + [
            f"{changes.describe(change)}. It {why}." for change, why in failed
        ]
    if args.json:
        found = {
            "changes": list(map(changes.record, comparison.changes)),
            "caveats": comparison.caveats,
        }
        overlaps = list(map(asdict, comparison.overlaps))
        print(json.dumps(found | {"overlaps": overlaps, "failures": failures}))
        return 1 if failures else 0

    say(f"Old: {old.title} ({old.date})")
    say(f"New: {new.title} ({new.date})")
    for exhibit in changes.comparison_exhibits(comparison, every=args.all):
        match exhibit:
            case Paragraph():
                say(exhibit.text)
            case Bullets():
                print(f"{exhibit.lead}:")
                _first_few(list(exhibit.items))
            case Table():
                print(f"\n{exhibit.caption}")
                cells = exhibit.fields()
                show_table(cells["columns"], cells["rows"], cells["align"])
    if args.gate:
        print(f"\nGate {'failed' if failures else 'passed'} (tolerance {tolerance:g}).")
        _first_few(failures)
    return 1 if failures else 0


def list_command(args: Namespace) -> int:
    if args.folder and not args.folder.is_dir():
        raise InputError(f"There is no folder {args.folder}.")
    folder = args.folder or Path("outputs")
    bundles = list_bundles(folder, args.sort, reverse=args.reverse)
    if args.json:
        print(json.dumps(list(map(asdict, bundles)), indent=1))
    elif bundles:
        rows = [entry.cells for entry in bundles]
        show_table([name.capitalize() for name in SORT_KEYS], rows, "llllllr")
    else:
        print(f"There are no bundles in {folder}.")
    return 0
