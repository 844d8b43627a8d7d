"""`init`, `frameworks` and `lab`."""

import datetime as dt
from argparse import Namespace
from pathlib import Path

from auditlib.cli.terminal import as_typed, say, show_table
from auditlib.disk import write_folder
from auditlib.errors import InputError, suggestion
from auditlib.resources import EXAMPLES
from auditlib.settings.framework import CHECKED, MODES, STATUSES, bundled_frameworks, load_framework


def init_command(args: Namespace) -> int:
    if args.example and (args.data or args.framework):
        raise InputError("--example takes no data file and no framework.")
    if not (args.example or args.data or args.framework):
        raise InputError("Name a data file, or use --framework ID or --example NAME.")
    out = args.out or Path(args.example or "audit.yml")
    try:
        audit = _copy_example(args.example, out) if args.example else _draft(args, out)
    except FileExistsError:
        raise InputError(f"{out} already exists. Name another with --out.") from None
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}.") from None
    print(f"Wrote {audit}. Fill it in, and then: auditlib check {as_typed(audit)}")
    return 0


def _draft(args: Namespace, out: Path) -> Path:
    from auditlib.intake.draft import draft_audit

    text = draft_audit(args.data, out, args.framework, args.sheet)
    out.parent.mkdir(parents=True, exist_ok=True)
    with out.open("x", encoding="utf-8") as file:
        file.write(text)
    return out


def _copy_example(name: str, out: Path) -> Path:
    names = sorted(path.parent.name for path in EXAMPLES.glob("*/audit.yml"))
    if name not in names:
        raise InputError(f'There is no example "{name}". {suggestion(name, names)}')
    if out.exists():
        raise FileExistsError
    own = (path for path in (EXAMPLES / name).iterdir() if path.is_file())
    write_folder(out.parent, [out.name], {path.name: path.read_bytes() for path in own})
    return out / "audit.yml"


def frameworks_command(args: Namespace) -> int:
    if not args.framework:
        laws = (law.on(dt.date.today()) for law in bundled_frameworks())
        rows = [[f.id, f.mode, f.jurisdiction, STATUSES[f.status]] for f in laws]
        show_table(["Id", "Mode", "Jurisdiction", "Status"], rows)
        return 0
    law = load_framework(args.framework).on(dt.date.today())
    protected = [own.title or name.replace("_", " ") for name, own in law.attributes.items()]
    facts = {
        "Framework": f"{law.name} ({law.id}): {MODES[law.mode].lower()}",
        "Jurisdiction": law.jurisdiction,
        "Scope": law.description,
        "Status": law.standing,
        "Threshold": f"{law.threshold:.2f} ({law.threshold_basis}). {law.threshold_note}",
        "Small groups": f"Under {law.min_share:.0%}. {law.min_share_note}",
        "Protects": protected and f"{'; '.join(protected)} ({CHECKED[law.attributes_checked]})",
        **{name: "; ".join(own.groups) for name, own in law.attributes.items()},
        "Intersections": "; ".join(" and ".join(names) for names in law.intersections),
        "Needs": ", ".join(law.required_facts),
        "Facts checked": f"{law.checked_on}. {'; '.join(law.sources)}",
    }
    for name, text in facts.items():
        if text:
            say(str(text), bullet=f"{name + ':':16}")
    for own in law.obligations:
        print(f"\n{own.id}")
        say(f"{own.question} [{own.citation}; {CHECKED[own.checked]}]", bullet="  ")
    return 0


def lab_command(args: Namespace) -> int:
    from auditlib.workbench.launch import launch

    return launch(args.others)
