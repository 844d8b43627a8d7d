"""`sign`, `verify` and `list`."""

import json
import os
import sys
from argparse import Namespace
from dataclasses import asdict
from getpass import getpass
from pathlib import Path

from auditlib.cli.terminal import first_few, say, show_table
from auditlib.disk import sha256, write_folder
from auditlib.errors import InputError, quoted
from auditlib.escaping import printable
from auditlib.publish.listing import SORT_KEYS, list_bundles
from auditlib.publish.manifest import MANIFEST, SIGNED, file_faults, litter

UNVOUCHED = 3


def sign_command(args: Namespace) -> int:
    from auditlib.publish.keys import in_a_file, in_a_token
    from auditlib.publish.signing import sign_bundle

    def secret(asked: str) -> str:
        if (given := os.environ.get("AUDITLIB_KEY_PASSWORD")) is not None:
            return given
        return getpass(f"{printable(asked)}: ") if sys.stdin.isatty() else ""

    if args.label and not args.token:
        raise InputError("--label goes with --token.")
    key = in_a_token(args.token, args.label, secret) if args.token else in_a_file(args.key, secret)
    say(f"Signed by {sign_bundle(args.bundle, key, args.timestamp)}.")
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
        say(f"Not checked, as left by another program or an unfinished signing: {quoted(left, 5)}.")
    if (args.bundle / MANIFEST).is_file():
        print(f"Manifest digest: {sha256(args.bundle / MANIFEST)}")
    if args.trust or (args.bundle / SIGNED).exists():
        faults += _signature_faults(args.bundle, args.trust, sound=not faults)
    elif not faults and not args.digest:
        say("Hashes are not a signature. Check this digest against one kept elsewhere (--digest).")
    status = _rerun(args, sound=not faults) if args.rerun else 0
    return 1 if faults else status


def _signature_faults(bundle: Path, trust: Path | None, *, sound: bool) -> list[str]:
    from auditlib.publish.signatures import BrokenError, account_of_signatures

    try:
        lines = account_of_signatures(bundle, trust)
    except BrokenError as error:
        say(str(error))
        return [str(error)]
    for line in lines if sound else ["A signature does not vouch for files that were changed."]:
        say(line)
    return []


def _rerun(args: Namespace, *, sound: bool) -> int:
    """The code of a bundle that is not `sound` is never run."""
    from auditlib.publish.bundle import exports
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
    first_few(found.faults)
    say(found.conclusion)
    if found.unchecked and not found.faults:
        print("NOT checked:")
        first_few(found.unchecked)
    if args.out and found.fresh:
        out = args.out.resolve()
        folder = write_folder(out.parent, [out.name], exports(found.fresh))
        say(f"The rerun's own reports are in {folder}.")
    if found.faults or not sound or found.identical or args.digest or args.trust:
        return int(bool(found.faults))
    say(
        "The figures agree, but nothing vouches for this bundle's documents: read fresh ones, "
        "which --out FOLDER writes, or give --digest or --trust."
    )
    return UNVOUCHED


def list_command(args: Namespace) -> int:
    if args.folder and not args.folder.is_dir():
        raise InputError(f"There is no folder {args.folder}.")
    folder = args.folder or Path("outputs")
    bundles = list_bundles(folder, args.sort, reverse=args.reverse)
    if args.json:
        print(json.dumps(list(map(asdict, bundles)), indent=1))
    elif bundles:
        rows = [entry.cells for entry in bundles]
        show_table([name.capitalize() for name in SORT_KEYS], rows, "lllllllrrr")
        for line in filter(None, (entry.replaced for entry in bundles)):
            say(line)
    else:
        print(f"There are no bundles in {folder}.")
    return 0
