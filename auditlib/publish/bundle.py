"""An audit file becomes a bundle, which is built aside and renamed into place."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import nbformat
import yaml

from auditlib.disk import read_bytes, read_text, relative, sha256, staged_files, taken, write_folder
from auditlib.errors import InputError
from auditlib.escaping import slug
from auditlib.publish.execution import Progress, execute
from auditlib.publish.manifest import (
    MANIFEST,
    NOTEBOOK,
    PREVIOUS,
    SUPERSEDED,
    Manifest,
    cells_digest,
    package_versions,
    program_digests,
)
from auditlib.publish.spreadsheet import results_csv
from auditlib.report.authored import Authored, read_authored
from auditlib.report.superseded import read_superseded, superseded_files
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
        raise taken(Path(out or ""))
    parent = target.parent if target else OUTPUTS.resolve()
    with staged_files(next(own for own in (parent, *parent.parents) if own.exists()), {}):
        pass  # a folder that cannot be written is found before the run
    chosen = {"framework": framework} if framework else {}

    earlier = _earlier_copies(audit)
    document = executed(audit, path, progress)
    if read_text(path) != text:  # the notebook reads it too
        raise InputError(f"{path.name} changed during the run. Run again.")
    if (read_authored(audit.report, audit.folder), _earlier_copies(audit)) != (authored, earlier):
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

    def manifest(staged: Path) -> dict[str, bytes]:
        origin = relative(path.resolve(), staged)
        made = Manifest(
            run_on=audit.today,
            seed=audit.method.seed,
            audit_file=None if origin.is_absolute() else origin.as_posix(),
            inputs=program_digests() | document.results["inputs"] | authored.digests,
            outputs={name: sha256(staged / name) for name in sorted(files)},
            cells=cells_digest(staged / NOTEBOOK),
            versions=package_versions(),
        )
        return {MANIFEST: made.model_dump_json(indent=1).encode()}

    names = iter([target.name]) if target else _numbered(f"{audit.date}-{stem}")
    return write_folder(parent, names, files, manifest)


def checked_report(audit: Audit) -> Authored:
    """The files under `report`, once all that it asks for is known to be possible."""
    if audit.report.omit or audit.report.notes:
        from auditlib.publish.chapters import check_choices  # slow to import, and seldom needed

        check_choices(audit)
    read_superseded(audit)
    return read_authored(audit.report, audit.folder)


def executed(
    audit: Audit,
    path: Path,
    progress: Progress,
    content: dict[str, Any] | None = None,
    *,
    sections: bool = True,
) -> "Document":
    """`content` stands in for that of the file at `path`."""
    parameters = {
        "framework": audit.framework.model_dump(mode="json", exclude_defaults=True),
        "audit": content or path.name,
        "today": str(audit.today),
    }
    progress("Starting the notebook")
    notebook = execute(parameters, path.parent, progress, sections=sections)
    notebook.metadata["papermill"]["parameters"]["audit"] = path.name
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


def _earlier_copies(audit: Audit) -> dict[str, bytes]:
    """So that a reviewer can run the audit again without the bundles that it names."""
    copies, path = {}, audit.folder / (audit.previous or "") / "results.json"
    if audit.previous and path.is_file():
        copies[f"{PREVIOUS}/{path.name}"] = read_bytes(path)
    if audit.report.supersedes:
        replaced = superseded_files(audit.folder / audit.report.supersedes.bundle)
        copies |= {f"{SUPERSEDED}/{name}": body for name, body in replaced.items()}
    return copies


def _framework_copy(audit: Audit) -> bytes:
    return _dump({"framework": audit.framework.model_dump(mode="json", exclude_none=True)})


def _dump(content: object) -> bytes:
    return yaml.safe_dump(content, sort_keys=False, allow_unicode=True, encoding="utf-8")


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}-{n}" for n in count(2))


def _unindented(notebook: str) -> str:
    """Indentation would be nearly half of a large one."""
    return "".join(line.lstrip(" ") + "\n" for line in notebook.split("\n"))
