"""`run` and `collect`."""

import json
import sys
from argparse import Namespace

from auditlib.cli.terminal import say
from auditlib.disk import sha256
from auditlib.errors import InputError
from auditlib.escaping import printable
from auditlib.settings.audit import load_audit

_LEADS = {"established": "Established", "possible": "Could be chance", "unsettled": "Cannot tell"}


def run_command(args: Namespace) -> int:
    from auditlib.publish.bundle import run_audit
    from auditlib.publish.manifest import MANIFEST

    def progress(step: str) -> None:
        if sys.stderr.isatty():
            print(f"\r\x1b[K{step[:70]}", end="", file=sys.stderr, flush=True)
        elif not step.endswith("?") and step.endswith(("notebook", "report")):
            print(f"{step}...", file=sys.stderr)

    try:
        bundle = run_audit(args.audit, framework=args.framework, out=args.out, progress=progress)
    finally:
        progress("")
    results = json.loads((bundle / "results.json").read_bytes())
    say(f"{results['title']} ({results['status']})")
    for warning in results["warnings"]:
        say(warning["message"], bullet="  Warning: ")
    if any("family" in e and "status" in e for e in results["estimates"]):
        print(f"Flagged groups: {results['flags']}")
    for certainty, lead in _LEADS.items():
        texts = [f["text"] for f in results["findings"] if f["certainty"] == certainty]
        most = 6 if certainty == "established" else 1
        for text in texts[:most]:
            say(f"{lead}: {text}", bullet="  - ")
        if texts[most:]:
            say(f"{lead}: {len(texts) - most:,} more, in the report.", bullet="  - ")
    print(f"Report: {printable(str(bundle / 'report.pdf'))}")
    print(f"Manifest digest, to keep apart from the bundle: {sha256(bundle / MANIFEST)}")
    return 0


def collect_command(args: Namespace) -> int:
    from auditlib.text import command

    audit = load_audit(args.audit)
    if not audit.model or not audit.probe:
        raise InputError(
            f"{args.audit.name} has no `model` and `probe`, so there is nothing to ask."
        )
    return command.collect_command(args, audit.model, audit.probe, audit.folder)
