"""An audit file becomes a bundle, which is built aside and renamed into place."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import nbformat
import yaml

from auditlib.disk import read_bytes, read_text, sha256
from auditlib.errors import InputError
from auditlib.escaping import slug
from auditlib.publish.execution import Progress, execute
from auditlib.publish.manifest import (
    MANIFEST,
    PREVIOUS,
    Manifest,
    package_versions,
    program_digests,
)
from auditlib.publish.spreadsheet import results_csv
from auditlib.report.authored import Authored, read_authored
from auditlib.settings.audit import Audit, load_audit
from auditlib.settings.framework import bundled_frameworks
from auditlib.settings.loading import MAX_YAML_BYTES, read_yaml
from auditlib.settings.paths import portable, with_paths

if TYPE_CHECKING:
    from auditlib.publish.document import Document

OUTPUTS = Path("outputs")


def run_audit(
    audit_file: str | Path,
    *,
    framework: str | None = None,
    out: str | Path | None = None,
    progress: Progress = lambda step: None,
) -> Path:
    """Run an audit and return its bundle's folder: `out`, or a new one in outputs/.

    Raises InputError for bad input. Nothing is overwritten, and no partial bundle is left.

    >>> saved = auditlib.run_audit("parameters/examples/teal/audit.yml", out="teal")
    >>> (saved / "report.pdf").is_file()
    True
    """
    path = Path(audit_file)
    text, content = read_text(path, MAX_YAML_BYTES), read_yaml(path)
    audit = load_audit(path, framework)
    authored = checked_report(audit)
    target = None if out is None else Path(out).resolve()
    if target and target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise _taken(Path(out or ""))
    parent = target.parent if target else OUTPUTS.resolve()
    chosen = {"framework": framework} if framework else {}

    earlier = _previous_copy(audit)
    document = executed(audit, path, progress)
    if read_text(path) != text:  # the notebook reads it too
        raise InputError(f"{path.name} changed during the run. Run again.")
    if (read_authored(audit.report, audit.folder), _previous_copy(audit)) != (authored, earlier):
        raise InputError("A file under `report` or `previous` changed during the run. Run again.")
    progress("Writing the report")
    bundled = audit.framework in bundled_frameworks(audit.framework.id)
    files = exports(document, audit.framework.id if bundled else "framework.yml") | {
        "audit.yml": _audit_copy(text, content, chosen, audit, document),
        "framework.yml": _framework_copy(audit),
        **authored.copies,
        **earlier,
    }
    stem = slug(document.results["title"])

    def manifest(staged: Path) -> str:
        return Manifest(
            run_on=audit.today,
            seed=audit.method.seed,
            audit_file=_relative(path.resolve(), staged),
            inputs=program_digests() | document.results["inputs"] | authored.digests,
            outputs={name: sha256(staged / name) for name in sorted(files)},
            versions=package_versions(),
        ).model_dump_json(indent=1)

    names = iter([target.name]) if target else _numbered(f"{audit.date}-{stem}")
    return write_folder(parent, names, files, manifest)


def checked_report(audit: Audit) -> Authored:
    """The files under `report`, once all that it asks for is known to be possible."""
    if audit.report.omit or audit.report.notes:
        from auditlib.publish.chapters import check_choices  # slow to import, and seldom needed

        check_choices(audit)
    return read_authored(audit.report, audit.folder)


def executed(audit: Audit, path: Path, progress: Progress) -> "Document":
    parameters = {
        "framework": audit.framework.model_dump(mode="json", exclude_defaults=True),
        "audit": path.name,
        "today": str(audit.today),
    }
    progress("Starting the notebook")
    notebook = execute(parameters, path.parent, progress)
    from auditlib.publish.document import Document  # by now `execute` has loaded it

    return Document(notebook)


def exports(document: "Document", framework: str = "framework.yml") -> dict[str, bytes]:
    from auditlib.publish.exporters import HTMLReport, PDFReport
    from auditlib.publish.workbook import results_xlsx

    def export(kind: type[HTMLReport | PDFReport], name: str) -> str | bytes:
        exporter = kind(public=name == "summary")
        return exporter.from_notebook_node(document.notebook, {"document": document})[0]

    names = ["report", "summary"] if document.public() else ["report"]
    with ThreadPoolExecutor(2) as pool:  # Typst works on another core
        pdfs = {f"{name}.pdf": pool.submit(export, PDFReport, name) for name in names}
        files = {
            "report.ipynb": _unindented(nbformat.v4.writes(document.for_reviewer(framework))),
            "results.json": document.results_json,
            # The byte order mark tells Excel that this is UTF-8.
            "results.csv": "\ufeff" + results_csv(document.results["estimates"]),
            "results.xlsx": results_xlsx(document.results, document.marking),
            **{f"{name}.html": export(HTMLReport, name) for name in names},
            **{name: pdf.result() for name, pdf in pdfs.items()},
        }
    return {name: body.encode() if isinstance(body, str) else body for name, body in files.items()}


def _audit_copy(
    text: str, content: dict[str, Any], chosen: dict[str, str], audit: Audit, document: "Document"
) -> bytes:
    """The audit file as typed, unless another framework was `chosen`, or it holds what a bundle
    must not: an absolute path, or a value that could name someone."""
    kept = with_paths(content | chosen, portable)
    if not audit.obligations:
        kept.pop("obligations", None)  # any answers were to another framework's questions
    if places := [*map(tuple, document.results.get("hidden_settings", []))]:
        from auditlib.intake.hiding import with_hidden  # slow to import, and seldom needed

        kept = with_hidden(kept, audit, places)
    return text.encode() if kept == content else _dump(kept)


def _previous_copy(audit: Audit) -> dict[str, bytes]:
    """So that a reviewer can run the audit again without the previous bundle."""
    path = audit.folder / (audit.previous or "") / "results.json"
    return (
        {f"{PREVIOUS}/{path.name}": read_bytes(path)} if audit.previous and path.is_file() else {}
    )


def _framework_copy(audit: Audit) -> bytes:
    return _dump({"framework": audit.framework.model_dump(mode="json", exclude_none=True)})


def _dump(content: object) -> bytes:
    return yaml.safe_dump(content, sort_keys=False, allow_unicode=True, encoding="utf-8")


def _relative(path: Path, start: Path) -> str | None:
    same_drive = path.drive == start.drive
    return Path(os.path.relpath(path, start)).as_posix() if same_drive else None


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}-{n}" for n in count(2))


def _taken(folder: Path) -> InputError:
    return InputError(f"{folder} already exists. A bundle is never overwritten: name a new folder.")


def write_folder(
    parent: Path,
    names: Iterator[str],
    files: dict[str, bytes],
    manifest: Callable[[Path], str] | None = None,
) -> Path:
    """Write the files to a hidden folder, any manifest last, and give it the first free name."""
    staged = parent / f".partial-{secrets.token_hex(6)}"
    try:
        staged.mkdir(parents=True)
        for name, body in files.items():
            _write(staged / name, body)
        if manifest:
            _write(staged / MANIFEST, manifest(staged).encode())
        for name in names:
            try:
                return staged.rename(parent / name)  # fails if another run took the name
            except OSError:
                if not (parent / name).exists():
                    raise
        raise _taken(parent / name)
    except OSError as error:
        raise InputError(f"Cannot write the bundle in {parent}: {error.strerror}.") from None
    finally:
        shutil.rmtree(staged, ignore_errors=True)


def _write(path: Path, body: bytes) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("xb") as file:
        file.write(body)
        file.flush()
        os.fsync(file.fileno())


def _unindented(notebook: str) -> str:
    """Indentation would be nearly half of a large one."""
    return "".join(line.lstrip(" ") + "\n" for line in notebook.split("\n"))
