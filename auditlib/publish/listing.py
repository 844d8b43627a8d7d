"""The bundles in a folder."""

import datetime as dt
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import astuple, dataclass, fields
from pathlib import Path

from auditlib.errors import InputError
from auditlib.publish.manifest import MANIFEST, SIGNED, file_faults
from auditlib.stored.results import read_results


@dataclass(frozen=True)
class Listed:
    bundle: str
    """Its path, from the folder that was listed."""
    title: str = ""
    date: str = ""
    framework: str = ""
    mode: str = ""
    status: str = "damaged"
    """draft, final, what-if, expired, damaged, or unchecked if its signatures could not be."""
    flags: int | None = None
    conclusions: int | None = None

    @property
    def cells(self) -> list[str]:
        return ["" if value is None else str(value) for value in astuple(self)]


DEEPEST = 3
"""How many folders down bundles are looked for, as in client/year/tool."""
SORT_KEYS = [field.name for field in fields(Listed)]


def list_bundles(folder: Path, sort: str = "date", *, reverse: bool = False) -> list[Listed]:
    """A hidden folder, such as one that is still being written, is not a bundle."""

    def order(entry: Listed) -> tuple[object, float]:
        """Bundles that tie are in the order in which they were made."""
        value, made = getattr(entry, sort), folder / entry.bundle / MANIFEST
        value = value.casefold() if isinstance(value, str) else -1 if value is None else value
        return value, made.stat().st_mtime if made.exists() else 0

    entries = (_entry(bundle, bundle.relative_to(folder).as_posix()) for bundle in _bundles(folder))
    return sorted(entries, key=order, reverse=reverse)


def _bundles(folder: Path, depth: int = DEEPEST) -> Iterator[Path]:
    for path in sorted(path for path in folder.glob("[!.]*") if path.is_dir()):
        if any((path / name).is_file() for name in (MANIFEST, "results.json", "report.pdf")):
            yield path
        elif depth and not path.is_symlink():
            yield from _bundles(path, depth - 1)


def _entry(bundle: Path, name: str) -> Listed:
    with suppress(InputError):
        found = read_results(bundle)
        expired = found.expires is not None and found.expires < dt.date.today()
        standing = "what-if" if found.what_if else "expired" if expired else found.status
        status = _fault(bundle) or standing
        law = found.framework
        counts = found.flags, len(found.conclusions)
        return Listed(name, found.title, str(found.date), law.id, law.mode, status, *counts)
    return Listed(name)


def _fault(bundle: Path) -> str:
    faults = file_faults(bundle)
    if not faults and (bundle / SIGNED).exists():
        from auditlib.publish.signatures import signature_faults  # slow to import

        try:
            faults, _ = signature_faults(bundle, None)
        except InputError:
            return "unchecked"
    return "damaged" if faults else ""
