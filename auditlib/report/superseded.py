"""The report that a corrected issue replaces, read from its bundle."""

import json
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from auditlib.disk import read_bytes
from auditlib.errors import InputError
from auditlib.report.authored import FOLDER, Authored, copy_of, read_authored
from auditlib.results import words as w
from auditlib.results.saved import SavedResults
from auditlib.settings.audit import Audit
from auditlib.settings.audit_file import AuditFile
from auditlib.settings.framework import Framework, load_framework
from auditlib.settings.loading import read_yaml, validate
from auditlib.settings.report import Report, with_files
from auditlib.stored.results import read_results

_NEEDED = "results.json", "audit.yml", "framework.yml", f"{FOLDER}/"


@dataclass(frozen=True)
class Replaced:
    reason: str
    digest: str
    """The SHA-256 of its manifest, which identifies the bundle."""
    results: SavedResults
    settings: AuditFile
    framework: Framework
    authored: Authored

    @property
    def name(self) -> str:
        old = self.results
        number = f"report {old.number}, " if old.number else ""
        return f"{number}“{old.title}”, dated {w.day(old.date)}"


def superseded_files(bundle: Path) -> dict[str, bytes]:
    """Its manifest, and the files that a comparison reads, each as that manifest lists it."""
    try:
        files = {"manifest.json": read_bytes(bundle / "manifest.json")}
        listed = json.loads(files["manifest.json"])["outputs"]
        for name in (name for name in listed if name.startswith(_NEEDED)):
            if name not in (*_NEEDED, copy_of(name)):
                raise ValueError(name)
            files[name] = read_bytes(bundle / name)
            if sha256(files[name]).hexdigest() != listed[name]:
                raise InputError(f"its {name} has been changed. Restore the bundle as it was.")
    except InputError as error:
        raise InputError(f"`report.supersedes.bundle`: {error}") from None
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError("`report.supersedes.bundle`: its manifest.json is damaged.") from None
    return files


def read_superseded(audit: Audit) -> Replaced | None:
    if not (named := audit.report.supersedes):
        return None
    bundle = audit.folder / Path(named.bundle).expanduser()
    if audit.previous and (audit.folder / audit.previous).resolve() == bundle.resolve():
        raise InputError(
            "`previous` and `report.supersedes` name the same bundle. Keep the first for a new "
            "audit, or the second for a correction."
        )
    digest = sha256(superseded_files(bundle)["manifest.json"]).hexdigest()
    results, content = read_results(bundle), read_yaml(bundle / "audit.yml")
    if results.number and results.number == audit.report.number:
        raise InputError(
            f"`report.number` is {results.number}, as in the report that it replaces. Give the "
            "corrected issue a number of its own."
        )
    where = "The replaced report's audit.yml"
    report = validate(Report, with_files(content.get("report", {}), copy_of), where)
    return Replaced(
        named.reason,
        digest,
        results,
        validate(AuditFile, content, where),
        load_framework("framework.yml", bundle),
        read_authored(report, bundle),
    )
