"""The `auditlib` command. Each command imports what it needs, so that the others start quickly."""

import argparse
import io
import os
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from tempfile import NamedTemporaryFile

from auditlib.cli.stopping import stoppable
from auditlib.errors import InputError
from auditlib.escaping import printable
from auditlib.startup import hurry

FRAMEWORK = "a framework's id, or the path of a framework file"


def parser(chosen: str | None = None) -> argparse.ArgumentParser:
    top = argparse.ArgumentParser("auditlib", description="Reproducible bias audits.")
    top.add_argument("--version", action="version", version=version("auditlib"))
    commands = top.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, module: str, purpose: str) -> argparse.ArgumentParser:
        own = commands.add_parser(name, help=purpose, description=purpose)
        own.set_defaults(command=name, module=module)
        return own

    init = command("init", "start", "draft an audit file from data files")
    init.add_argument(
        "data", nargs="*", help="the data file, and any to join to it; a checklist needs none"
    )
    init.add_argument("--framework", metavar="ID", help=FRAMEWORK)
    init.add_argument("--sheet", help="the first file's sheet")
    init.add_argument("--example", metavar="NAME", help="copy out a bundled example instead")
    init.add_argument(
        "--out", type=Path, help="default: audit.yml, or a folder named for the example"
    )

    check = command("check", "audits", "show how the data is read, and any open questions")
    check.add_argument("audit", type=Path, help="the audit file")
    check.add_argument("--framework", metavar="ID", help=FRAMEWORK)
    check.add_argument("--json", action="store_true")

    run = command("run", "audits", "run an audit and write its bundle")
    run.add_argument("audit", type=Path, help="the audit file")
    run.add_argument("--framework", metavar="ID", help=FRAMEWORK)
    run.add_argument("--out", type=Path, metavar="DIR", help="default: a new folder in outputs/")

    collect = command("collect", "audits", "ask a language model, and write the transcript")
    collect.add_argument("audit", type=Path, help="the audit file")
    if chosen == "collect":
        import_module("auditlib.text.command").add_arguments(collect)

    verify = command("verify", "bundles", "check a bundle's files, and if asked its figures")
    verify.add_argument("bundle", type=Path)
    verify.add_argument("--digest", help="the manifest's SHA-256, as `run` printed it")
    verify.add_argument("--rerun", action="store_true", help="recompute every figure from the data")
    verify.add_argument("--data", type=Path, help="the data file, or the folder of the inputs")
    verify.add_argument(
        "--run-sections", action="store_true", help="with --rerun, also run the bundle's own code"
    )
    verify.add_argument(
        "--out", type=Path, metavar="DIR", help="with --rerun, write its fresh reports here"
    )
    verify.add_argument(
        "--trust", type=Path, metavar="CERT.pem", help="a signer's certificate, or its issuer's"
    )

    sign = command("sign", "bundles", "add a signer to a final bundle's PDFs and its manifest")
    sign.add_argument("bundle", type=Path)
    key = sign.add_mutually_exclusive_group(required=True)
    secret = "is AUDITLIB_KEY_PASSWORD, or is asked for"
    key.add_argument("--key", type=Path, metavar="FILE.p12", help=f"its password {secret}")
    key.add_argument(
        "--token", type=Path, metavar="LIBRARY", help=f"a PKCS#11 library; the PIN {secret}"
    )
    sign.add_argument("--label", default="", help="which of a token's certificates to use")
    sign.add_argument("--timestamp", default="", metavar="URL", help="an RFC 3161 server")

    compare = command(
        "compare", "comparing", "compare bundles, or two audit files of the same people"
    )
    compare.add_argument("old", type=Path)
    compare.add_argument("new", type=Path)
    compare.add_argument("more", type=Path, nargs="*", help="further bundles, to set side by side")
    compare.add_argument("--gate", action="store_true", help="exit 1 if the new one is worse")
    compare.add_argument(
        "--tolerance", type=float, help="also fail on any fall of a main ratio by more than this"
    )
    compare.add_argument("--floor", type=float, help="also fail on an established ratio under this")
    compare.add_argument(
        "--beyond-chance", action="store_true", help="apply no tolerance, even on a fixed test set"
    )
    compare.add_argument(
        "--all", action="store_true", help="every figure, not only the conclusions"
    )
    compare.add_argument("--json", action="store_true")

    listing = command("list", "bundles", "list the bundles in a folder")
    listing.add_argument("folder", type=Path, nargs="?", help="default: outputs")
    keys = ["number", "title", "date", "framework", "mode", "status", "flags", "conclusions"]
    listing.add_argument("--sort", choices=keys, default="date")
    listing.add_argument("--reverse", action="store_true")
    listing.add_argument("--json", action="store_true")

    frameworks = command("frameworks", "start", "list the frameworks, or show one in full")
    frameworks.add_argument("framework", nargs="?", metavar="ID", help=FRAMEWORK)

    command("lab", "start", "open the analyst's workbook in JupyterLab; other options go to it")
    return top


def main(argv: Sequence[str] | None = None) -> int:
    """0: the job was done, flags or not. 1: `check`, `verify` or `--gate` found something.
    2: bad input. 3: nothing vouches for the documents of a rerun. 70: a fault in auditlib."""
    words = list(sys.argv[1:] if argv is None else argv)
    top = parser(words[0] if words else None)
    args, others = top.parse_known_args(words)
    if others and args.command != "lab":
        top.error(f"unrecognized arguments: {' '.join(others)}")
    args.others = others
    if argv is None and args.command != "lab":
        hurry(described=args.command == "init")
    if isinstance(sys.stdout, io.TextIOWrapper):  # not every terminal has every label's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with stoppable():
            module = import_module(f"auditlib.cli.{args.module}")
            return int(getattr(module, f"{args.command}_command")(args))
    except InputError as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except Exception as error:
        with NamedTemporaryFile(
            "w", encoding="utf-8", prefix="auditlib-fault-", suffix=".txt", delete=False
        ) as file:
            traceback.print_exc(file=file)
        print(
            f"An unexpected fault stopped auditlib ({type(error).__name__}). Its details are in "
            f"{file.name}. They can quote your data, so read them before you send them on.",
            file=sys.stderr,
        )
        return 70
