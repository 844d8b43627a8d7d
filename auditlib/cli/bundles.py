"""`sign`, `verify`, `compare` and `list`."""

import json
import os
import sys
from argparse import Namespace
from dataclasses import asdict
from getpass import getpass
from pathlib import Path

from auditlib.cli.terminal import say, show_table
from auditlib.disk import sha256
from auditlib.errors import InputError, quoted
from auditlib.publish.listing import SORT_KEYS, list_bundles
from auditlib.publish.manifest import MANIFEST, SIGNED, file_faults, litter
from auditlib.stored.results import read_results

MOST_LINES = 20
UNVOUCHED = 3


def _first_few(lines: list[str]) -> None:
    more = [f"... and {len(lines) - MOST_LINES:,} more."] if lines[MOST_LINES:] else []
    for line in lines[:MOST_LINES] + more:
        say(line, bullet="  - ")


def sign_command(args: Namespace) -> int:
    from auditlib.publish.signatures import sign_bundle

    def password() -> str:
        if (given := os.environ.get("AUDITLIB_KEY_PASSWORD")) is not None:
            return given
        return getpass(f"Password of {args.key.name}: ") if sys.stdin.isatty() else ""

    say(f"Signed by {sign_bundle(args.bundle, args.key, password)}.")
    say(f"The signed PDFs and the signature over the manifest are in {args.bundle / SIGNED}.")
    return 0


def verify_command(args: Namespace) -> int:
    for option in ("data", "run_sections", "out"):
        if getattr(args, option) and not args.rerun:
            raise InputError(f"--{option.replace('_', '-')} goes with --rerun.")
    if args.out and args.out.exists():
        raise InputError(f"{args.out} already exists. Name a new folder with --out.")
    faults = file_faults(args.bundle, args.digest)
    print("The bundle is not as it was written:" if faults else "Every file matches the manifest.")
    for fault in faults:
        say(fault, bullet="  - ")
    if left := litter(args.bundle):
        say(f"Left by an editor or a file manager, and not checked: {quoted(left, 5)}.")
    if (args.bundle / MANIFEST).is_file():
        print(f"Manifest digest: {sha256(args.bundle / MANIFEST)}")
    if args.trust or (args.bundle / SIGNED).exists():
        from auditlib.publish.signatures import signature_faults

        broken, signer = signature_faults(args.bundle, args.trust)
        for line in broken or [
            "A signature does not vouch for files that were changed." if faults else signer
        ]:
            say(line)
        faults += broken
    elif not faults and not args.digest:
        say("Hashes are not a signature. Check this digest against one kept elsewhere (--digest).")
    status = _rerun(args, sound=not faults) if args.rerun else 0
    return 1 if faults else status


def _rerun(args: Namespace, *, sound: bool) -> int:
    """The code of a bundle that is not `sound` is never run."""
    from auditlib.publish.bundle import exports, write_folder
    from auditlib.publish.verify import rerun

    if args.run_sections and not sound:
        print("The bundle is not sound, so its own code is not run.")
    print("Running the audit again...", flush=True)
    try:
        found = rerun(args.bundle, args.data, run_sections=args.run_sections and sound)
    except InputError as error:
        if sound:
            raise
        say(f"It cannot be run again: {error}")
        return 1
    _first_few(found.faults)
    say(found.conclusion)
    if found.unchecked and not found.faults:
        print("NOT checked:")
        _first_few(found.unchecked)
    if args.out and found.fresh:
        out = args.out.resolve()
        folder = write_folder(out.parent, iter([out.name]), exports(found.fresh))
        say(f"The rerun's own reports are in {folder}.")
    if found.faults or not sound or found.identical or args.digest or args.trust:
        return int(bool(found.faults))
    say(
        "The figures agree, but nothing vouches for this bundle's documents: read fresh ones, "
        "which --out FOLDER writes, or give --digest or --trust."
    )
    return UNVOUCHED


def compare_command(args: Namespace) -> int:
    from auditlib.report import changes
    from auditlib.report.comparison import compare
    from auditlib.report.gate import TOLERANCE, gate, new_in_parts, worse_in_parts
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
        failed = gate(comparison.changes, tolerance, beyond_chance=args.beyond_chance)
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
        left = worse_in_parts(comparison.changes, allowing_for_all=True)
        if not failures and (left := left + new_in_parts(comparison.changes)):
            say(
                "These established gaps are new or clearly wider, but the gate does not cover them:"
            )
            _first_few([f"{changes.describe(change)}." for change in left])
        if any("could be chance" in own for own in failures) and not args.beyond_chance:
            say("If the same input can give another result, add --beyond-chance.")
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
