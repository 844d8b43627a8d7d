"""The bundles in a folder."""

import datetime as dt
from contextlib import suppress
from dataclasses import astuple, dataclass, fields
from pathlib import Path

from auditlib.errors import InputError
from auditlib.publish.manifest import MANIFEST, SIGNED, file_faults
from auditlib.stored.results import read_results


@dataclass(frozen=True)
class Listed:
    bundle: str
    """The folder's name."""
    title: str = ""
    date: str = ""
    framework: str = ""
    mode: str = ""
    status: str = "damaged"
    """draft, final, what-if, expired, damaged, or unchecked if its signatures could not be."""
    flags: int | None = None

    @property
    def cells(self) -> list[str]:
        return ["" if value is None else str(value) for value in astuple(self)]


SORT_KEYS = [field.name for field in fields(Listed)]


def list_bundles(folder: Path, sort: str = "date", *, reverse: bool = False) -> list[Listed]:
    """A hidden folder, such as one that is still being written, is not a bundle."""

    def order(entry: Listed) -> tuple[object, float]:
        """Bundles that tie are in the order in which they were made."""
        value, made = getattr(entry, sort), folder / entry.bundle / MANIFEST
        value = value.casefold() if isinstance(value, str) else -1 if value is None else value
        return value, made.stat().st_mtime if made.exists() else 0

    marks = (MANIFEST, "results.json", "report.pdf")
    bundles = [
        p for p in sorted(folder.glob("[!.]*")) if any((p / name).is_file() for name in marks)
    ]
    return sorted(map(_entry, bundles), key=order, reverse=reverse)


def _entry(bundle: Path) -> Listed:
    with suppress(InputError):
        found = read_results(bundle)
        expired = found.expires is not None and found.expires < dt.date.today()
        standing = "what-if" if found.what_if else "expired" if expired else found.status
        status = _fault(bundle) or standing
        law = found.framework
        return Listed(
            bundle.name, found.title, str(found.date), law.id, law.mode, status, found.flags
        )
    return Listed(bundle.name)


def _fault(bundle: Path) -> str:
    faults = file_faults(bundle)
    if not faults and (bundle / SIGNED).exists():
        from auditlib.publish.signatures import signature_faults  # slow to import

        try:
            faults, _ = signature_faults(bundle, None)
        except InputError:
            return "unchecked"
    return "damaged" if faults else ""
