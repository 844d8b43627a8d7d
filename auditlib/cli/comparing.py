"""`compare`."""

import json
from argparse import Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path

from auditlib.cli.terminal import first_few, say, show_table
from auditlib.compare import table
from auditlib.compare.answer import Gate
from auditlib.compare.gate import Comparison
from auditlib.compare.obstacles import caveats
from auditlib.compare.pairing import overlaps, overlaps_table
from auditlib.errors import InputError
from auditlib.publish.manifest import damage_in
from auditlib.results.exhibits import Bullets, Exhibit, Table
from auditlib.stored.results import read_results

MOST_ROWS = 12


def compare_command(args: Namespace) -> int:
    paths = [args.old, args.new, *args.more]
    files = [path.suffix.lower() in (".yml", ".yaml") for path in paths]
    gated = args.gate or args.beyond_chance or (args.tolerance, args.floor) != (None, None)
    if args.more and (gated or args.all or any(files)):
        raise InputError("Three or more stand side by side. A gate, --all or pairing takes two.")
    if gated and not args.gate:
        raise InputError("--tolerance, --floor and --beyond-chance go with --gate.")
    if any(files) != all(files):
        raise InputError("Give bundles, or two audit files.")
    if args.more:
        return _side_by_side(paths, args)
    if all(files):
        from auditlib.publish.paired import run_paired  # slow to import

        old, new, people = run_paired(args.old, args.new)
    else:
        old, new, people = read_results(args.old), read_results(args.new), None
    comparison, damage = Comparison(old, new, people), [] if people else damage_in(paths)
    gate = Gate(comparison, args.tolerance, args.floor, args.beyond_chance, damage)
    status = int(args.gate and gate.answer != "passed")
    if args.json:
        print(json.dumps(_as_json(gate, gated=args.gate)))
        return status
    if args.gate:
        _answer(gate)
    elif gate.obstacles:
        print("These cannot be compared:")
        first_few(gate.obstacles)
    say(f"{args.old.name}: {old.title} ({old.date})", bullet="Before: ")
    say(f"{args.new.name}: {new.title} ({new.date})", bullet="Now:    ")
    _show(table.exhibits(comparison, 10_000 if args.all else MOST_ROWS))
    if args.all:
        _show([table.every_figure(comparison), *overlaps_table(overlaps(old, new))])
    return status


def _answer(gate: Gate) -> None:
    lead, failures, rule = gate.in_words()
    print(lead)
    first_few(failures, 6)
    say(rule)
    print()


def _show(exhibits: Iterable[Exhibit]) -> None:
    for exhibit in exhibits:
        if isinstance(exhibit, Bullets):
            print(f"{exhibit.lead}:")
            first_few(list(exhibit.items))
        elif isinstance(exhibit, Table):
            print(f"\n{exhibit.caption}")
            cells = exhibit.fields()
            show_table(cells["columns"], cells["rows"], cells["align"], width=110)
            say(exhibit.note)


def _as_json(gate: Gate, *, gated: bool) -> dict[str, object]:
    found = gate.comparison
    audits, saved = (found.old, found.new), (found.old.audit, found.new.audit)
    return {
        "answer": gate.answer if gated else None,
        "rules": [*gate.rules()] if gated else [],
        "failures": [*gate.obstacles, *gate.failures] if gated else [],
        "gaps": [
            {"change": f.change.lower()} | table.as_json(f.pair, audits) for f in table.fates(found)
        ],
        "caveats": [*gate.obstacles, *caveats(*saved, found.people)],
        "changes": [change.to_json() for change in found.changes],
        "overlaps": [overlap._asdict() for overlap in overlaps(*saved)],
    }


def _side_by_side(paths: Sequence[Path], args: Namespace) -> int:
    saved = [*map(read_results, paths)]
    shown, rows = table.side_by_side(saved)
    limits = [*damage_in(paths)]
    for i, later in enumerate(saved[1:], 2):
        reasons = *Comparison(saved[0], later).obstacles, *caveats(saved[0], later, None)
        limits += [f"1 and {i}: {why}" for why in reasons]
    if args.json:
        named = [
            {"bundle": str(p), "title": s.title, "date": str(s.date)}
            for p, s in zip(paths, saved, strict=True)
        ]
        print(json.dumps({"audits": named, "gaps": rows, "caveats": limits}))
        return 0
    for number, (path, audit) in enumerate(zip(paths, saved, strict=True), 1):
        say(f"{path.name}: {audit.title} ({audit.date})", bullet=f"{number}. ")
    _show([shown, *([Bullets(limits, "Limits of the comparison")] if limits else [])])
    return 0
