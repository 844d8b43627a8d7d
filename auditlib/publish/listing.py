"""The bundles in a folder."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from pathlib import Path

from auditlib.disk import sha256
from auditlib.errors import InputError
from auditlib.publish.manifest import MANIFEST, SIGNED, file_faults
from auditlib.stored.results import read_results


@dataclass(frozen=True)
class Listed:
    bundle: str
    """Its path, from the folder that was listed."""
    number: str = ""
    title: str = ""
    date: str = ""
    framework: str = ""
    mode: str = ""
    status: str = "damaged"
    """draft, final, what-if, expired, superseded, damaged, or unchecked if its signatures could
    not be."""
    signers: int | None = None
    flags: int | None = None
    conclusions: int | None = None
    superseded_by: str | None = None
    """The final bundle, among those listed, that corrects it."""

    @property
    def cells(self) -> list[str]:
        values = (getattr(self, name) for name in SORT_KEYS)
        return ["" if value is None else str(value) for value in values]

    @property
    def replaced(self) -> str:
        return f"{self.bundle} is superseded by {self.superseded_by}." if self.superseded_by else ""


DEEPEST = 3
"""How many folders down bundles are looked for, as in client/year/tool."""
SORT_KEYS = [field.name for field in fields(Listed)][:-1]


def list_bundles(folder: Path, sort: str = "date", *, reverse: bool = False) -> list[Listed]:
    """A hidden folder, such as one that is still being written, is not a bundle."""

    def order(entry: Listed) -> tuple[object, float]:
        """Bundles that tie are in the order in which they were made."""
        value, made = getattr(entry, sort), folder / entry.bundle / MANIFEST
        value = value.casefold() if isinstance(value, str) else -1 if value is None else value
        return value, made.stat().st_mtime if made.exists() else 0

    found = {path: _entry(path, path.relative_to(folder).as_posix()) for path in bundles_in(folder)}
    successors = {digest: entry.bundle for entry, digest in found.values() if digest}
    entries = []
    for path, (entry, _) in found.items():
        by = None if entry.status == "damaged" else successors.get(sha256(path / MANIFEST))
        entries.append(replace(entry, status="superseded", superseded_by=by) if by else entry)
    return sorted(entries, key=order, reverse=reverse)


def bundles_in(folder: Path, depth: int = DEEPEST) -> Iterator[Path]:
    for path in sorted(path for path in folder.glob("[!.]*") if path.is_dir()):
        if any((path / name).is_file() for name in (MANIFEST, "results.json", "report.pdf")):
            yield path
        elif depth and not path.is_symlink():
            yield from bundles_in(path, depth - 1)


def _entry(bundle: Path, name: str) -> tuple[Listed, str | None]:
    """With the digest of the bundle that it supersedes. A draft supersedes nothing."""
    try:
        found = read_results(bundle)
    except InputError:
        return Listed(name), None
    expired = found.expires is not None and found.expires < dt.date.today()
    standing = "what-if" if found.what_if else "expired" if expired else found.status
    fault, signers = _checked(bundle)
    about = found.number, found.title, str(found.date), found.framework.id, found.framework.mode
    entry = Listed(name, *about, fault or standing, signers, found.flags, len(found.conclusions))
    final = found.status == "final" and fault != "damaged"
    return entry, (found.supersedes or {}).get("digest") if final else None


def _checked(bundle: Path) -> tuple[str, int | None]:
    """Any fault, and otherwise how many have signed."""
    if file_faults(bundle):
        return "damaged", None
    if not (bundle / SIGNED).exists():
        return "", 0
    from auditlib.publish.signatures import BrokenError, checked_signatures  # slow to import

    try:
        return "", len(checked_signatures(bundle))
    except BrokenError:
        return "damaged", None
    except InputError:
        return "unchecked", None
