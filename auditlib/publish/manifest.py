"""manifest.json: what went into a bundle, and what came out."""

import datetime as dt
import hashlib
import json
import platform
import re
from collections.abc import Iterable
from importlib.metadata import requires, version
from pathlib import Path
from typing import Literal

from packaging.requirements import Requirement
from pydantic import BaseModel, ValidationError

from auditlib.disk import PARTIAL, read_bytes, sha256
from auditlib.errors import InputError
from auditlib.resources import MASTER, PACKAGE, PARAMETERS

MANIFEST = "manifest.json"
NOTEBOOK = "report.ipynb"
ALWAYS = (NOTEBOOK, "report.html", "report.pdf", "results.json", "results.csv")
PREVIOUS = "previous"
"""The folder with a copy of the previous audit's results.json."""
SUPERSEDED = "superseded"
"""The folder with what a corrected issue needs of the bundle that it replaces."""
SIGNED, SIGNATURE = "signed", f"{MANIFEST}.p7s"
"""The folder that `sign` adds, and its signature over the manifest."""
_SIGNATURES = {f"{SIGNED}/{name}" for name in (SIGNATURE, "report.pdf", "summary.pdf")}
_LITTER = re.compile(
    r"(?i)(.*/)?((\.ipynb_checkpoints|__MACOSX)/.*|\.DS_Store|Thumbs\.db|desktop\.ini|\.directory"
    r"|\._[^/]*|~\$[^/]*|\.~lock\.[^/]*#|\.[^/]*\.sw[op]|[^/]*~|[^/]*.Zone\.Identifier"
    rf"|{re.escape(PARTIAL)}[0-9a-f]+/.*)"
)
"""What editors, file managers, Windows and a signing that was killed leave behind."""


class Manifest(BaseModel):
    format: Literal[1] = 1
    run_on: dt.date
    seed: int
    audit_file: str | None
    """The original audit file, relative to the bundle. It leads a rerun to the data."""
    inputs: dict[str, str]
    """The SHA-256 of the master notebook and the library, and of the data, texts and transcript."""
    outputs: dict[str, str]
    """The SHA-256 of every other file in the bundle."""
    cells: str | None = None
    """The SHA-256 of what the notebook's cells hold. Jupyter rewrites the file as it saves."""
    versions: dict[str, str]


def program_digests() -> dict[str, str]:
    """What tells two builds apart even when their version numbers are the same."""
    code = [
        path
        for kind in ("py", "j2", "typ", "js")
        for path in PACKAGE.rglob(f"*.{kind}")
        if PARAMETERS not in path.parents
    ]
    wording = [*PARAMETERS.glob("*.yml"), *PARAMETERS.glob("probes/*.yml")]
    library = "".join(sorted(map(_of_source, code + wording)))
    return {
        "master_notebook": _of_source(MASTER),
        "library": hashlib.sha256(library.encode()).hexdigest(),
    }


def _of_source(path: Path) -> str:
    """Git changes the line ends on Windows."""
    return hashlib.sha256(read_bytes(path).replace(b"\r\n", b"\n")).hexdigest()


def cells_digest(notebook: Path) -> str:
    """Empty if it is not a notebook. A browser makes no difference between 1 and 1.0."""
    try:
        cells = json.loads(read_bytes(notebook), parse_int=float)["cells"]
        kept = "id", "cell_type", "source", "outputs", "attachments"
        held = [[*(own.get(k) or None for k in kept), own["metadata"].get("tags")] for own in cells]
    except (ValueError, KeyError, TypeError, AttributeError):
        return ""
    return hashlib.sha256(json.dumps(held, sort_keys=True).encode()).hexdigest()


def package_versions() -> dict[str, str]:
    needed = (Requirement(line) for line in requires("auditlib") or [])
    names = ["auditlib", *sorted(need.name for need in needed if not need.marker)]
    return {"python": platform.python_version()} | {name: version(name) for name in names}


def read_manifest(bundle: Path) -> Manifest:
    try:
        return Manifest.model_validate_json((bundle / MANIFEST).read_bytes())
    except OSError:
        raise InputError(f"{MANIFEST} is missing.") from None
    except ValidationError:
        raise InputError(
            f"{MANIFEST} is damaged, or is from a later version of auditlib."
        ) from None


def _files(bundle: Path) -> dict[str, Path]:
    return {p.relative_to(bundle).as_posix(): p for p in bundle.rglob("*") if not p.is_dir()}


def litter(bundle: Path) -> list[str]:
    return sorted(filter(_LITTER.fullmatch, _files(bundle)))


def file_faults(bundle: Path, digest: str | None = None) -> list[str]:
    """Each file that is changed, missing or added, signatures and litter aside. `digest` is the
    manifest's own SHA-256, kept elsewhere: whoever changes a file can change the manifest too."""
    if not bundle.is_dir():
        raise InputError(f"There is no folder {bundle}. Name a bundle, as `auditlib list` shows.")
    if digest is not None and not re.fullmatch("[0-9a-f]{64}", digest := digest.strip().lower()):
        raise InputError("A digest has 64 digits and letters. Give all of it, as `run` printed it.")
    try:
        manifest = read_manifest(bundle)
    except InputError as error:
        return [str(error)]
    expected, faults = manifest.outputs, []
    if digest is not None and digest != sha256(bundle / MANIFEST):
        faults.append(f"{MANIFEST} is changed: its digest is not the one given.")
    ignored = {*litter(bundle), *_SIGNATURES} - {*expected}
    present = {name: path for name, path in _files(bundle).items() if name not in ignored}
    for name in sorted({*expected, *present, *ALWAYS} - {MANIFEST}):
        if name not in present or not present[name].is_file():
            faults.append(f"{name} is missing.")
        elif name not in expected:
            faults.append(f"{name} is added.")
        elif sha256(present[name]) == expected[name]:
            continue
        elif name != NOTEBOOK:
            faults.append(f"{name} is changed.")
        elif cells_digest(present[name]) != manifest.cells:
            faults.append(f"{name} is changed. Was it saved in Jupyter? Restore it from a copy.")
    return faults


def damage_in(bundles: Iterable[Path]) -> list[str]:
    """The faults in what a comparison reads."""
    return [
        f"{bundle} cannot be trusted: {fault}"
        for bundle in bundles
        for fault in file_faults(bundle)
        if fault.startswith((MANIFEST, "results.json"))
    ]
