"""A bundle's audit, run again by the installed master."""

import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from auditlib.errors import InputError
from auditlib.publish.bundle import executed
from auditlib.publish.document import Document
from auditlib.publish.manifest import MANIFEST, PREVIOUS, SUPERSEDED, Manifest
from auditlib.report.authored import copy_of
from auditlib.results.saved import SavedResults
from auditlib.settings.audit import make_audit
from auditlib.settings.loading import read_yaml
from auditlib.settings.paths import with_paths
from auditlib.settings.probe import Probe
from auditlib.settings.report import with_files
from auditlib.stored.results import read_results, vouch_for_printed_labels


def run_again(
    bundle: Path, manifest: Manifest, saved: SavedResults, data: Path | None, *, sections: bool
) -> Document:
    """The bundle's files are read as data. Its own code runs only if `sections` is true."""
    content, home = _located(bundle, manifest, data)
    content["date"] = str(saved.date)
    vouch_for_printed_labels(content, saved)
    if f"{PREVIOUS}/results.json" in manifest.outputs:
        content["previous"] = str(bundle.resolve() / PREVIOUS)
    elif not _is_previous(Path(content.get("previous", "")), saved):
        content.pop("previous", None)
    if isinstance(content.get("report", {}).get("supersedes"), dict):
        content["report"]["supersedes"]["bundle"] = str(bundle.resolve() / SUPERSEDED)
    path = home / (Path(manifest.audit_file or "").name or "audit.yml")
    with tempfile.TemporaryDirectory() as scratch:
        if data and data.is_file() and len(saved.files) == 1:  # the report prints the file's name
            name = Path(saved.files[0]["name"]).stem + data.suffix
            if name != data.name:
                content["data"]["path"] = str(shutil.copyfile(data, Path(scratch, name)))
        audit = make_audit(content, path, today=str(manifest.run_on))
        return executed(audit, path, lambda step: None, content, sections=sections)


def _is_previous(folder: Path, saved: SavedResults) -> bool:
    """The first release kept no copy, and the folder may since hold another audit."""
    with suppress(InputError):
        found, named = read_results(folder), saved.previous or {}
        return (found.title, str(found.date)) == (named.get("title"), named.get("date"))
    return False


def _located(bundle: Path, manifest: Manifest, data: Path | None) -> tuple[dict[str, Any], Path]:
    """The bundle's audit file, with each path leading to where the file is now, and the folder
    that stands for the original's."""
    content = read_yaml(bundle / "audit.yml")
    original = (bundle / (manifest.audit_file or MANIFEST)).resolve()
    folder, typed = original.parent, dict[str, str]()
    if data is not None and not data.is_file() and not data.is_dir() and "*" not in str(data):
        raise InputError(f"--data: there is no file or folder {data}.")
    if data is not None:
        folder = (data if data.is_dir() else data.parent).resolve()
    elif manifest.audit_file and original.is_file():
        # The bundle's copy keeps only the name of an absolute path. The original has the rest.
        with suppress(InputError):
            with_paths(read_yaml(original), lambda p: typed.setdefault(Path(p).name, p))
    elif "data" in content or "probe" in content:
        raise InputError("The original audit file is gone. Say where the data is with --data.")

    if "probe" in content:
        content["probe"].setdefault("transcript", Probe.model_fields["transcript"].default)

    def locate(path: str) -> str:
        return str(folder / Path(typed.get(path, path)).expanduser())

    report = content.pop("report", None)
    content = with_paths(content, locate) | {"framework": str((bundle / "framework.yml").resolve())}
    if "data" in content:
        own = content["data"] if isinstance(content["data"], dict) else {"path": content["data"]}
        # A bundle must not be able to send a reviewer's machine to some scheduler.
        content["data"] = {key: value for key, value in own.items() if key != "scheduler"}
        if data is not None and not data.is_dir():
            content["data"]["path"] = str(data.resolve())
    if isinstance(report, dict):
        content["report"] = with_files(report, lambda name: str(bundle.resolve() / copy_of(name)))
    return content, folder if folder.is_dir() else bundle.resolve()
