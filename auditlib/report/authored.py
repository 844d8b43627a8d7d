"""The auditor's own files, read and checked once: passages, the logo and notebooks."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from auditlib.disk import as_text, read_bytes
from auditlib.errors import InputError
from auditlib.results.markdown import Block, blocks_of, within_section
from auditlib.results.pictures import picture
from auditlib.settings.report import PASSAGES, Report, names_a_file

if TYPE_CHECKING:
    from nbformat import NotebookNode

FOLDER = "auditor"
"""Where a bundle keeps its copies."""
MOST_TEXT, MOST_LOGO, MOST_NOTEBOOK = 200_000, 2_000_000, 50_000_000
_TEXT = ".md", ".markdown", ".txt"


@dataclass
class Authored:
    logo: Block | None = None
    passages: dict[str, list[Block]] = field(default_factory=dict)
    notes: dict[str, list[Block]] = field(default_factory=dict)
    sections: dict[str, "NotebookNode"] = field(default_factory=dict)
    """By the file's name."""
    texts: dict[str, str] = field(default_factory=dict)
    """Each passage and note as it was typed, by its setting."""
    digests: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each file as it was read, by its setting."""
    copies: dict[str, bytes] = field(default_factory=dict)
    """What the bundle keeps, by its path there."""


def copy_of(path: str) -> str:
    return f"{FOLDER}/{Path(path).name}"


def read_authored(report: Report, folder: Path) -> Authored:
    found, sources = Authored(), dict[str, bytes]()

    def read(setting: str, name: str, most: int) -> tuple[Path, bytes]:
        path = folder / Path(name).expanduser()
        try:
            body = read_bytes(path, most)
        except InputError as error:
            raise InputError(f"`report.{setting}`: {error}") from None
        if sources.setdefault(copy_of(name).casefold(), body) != body:
            raise InputError(f'Two files under `report` are called "{path.name}". Rename one.')
        found.digests[f"report.{setting}"] = hashlib.sha256(body).hexdigest()
        found.copies[copy_of(name)] = body
        return path, body

    def passage(setting: str, value: str) -> list[Block]:
        where, text = f"`report.{setting}`", value
        if names_a_file(value):
            if not value.lower().endswith(_TEXT):
                raise InputError(
                    f'{where} is "{value[:60]}". Name a Markdown file that ends in .md, or, if '
                    "these are the words themselves, end them with a full stop."
                )
            path, body = read(setting, value, MOST_TEXT)
            where, text = path.name, as_text(body, path.name) if body else ""
        if not (blocks := blocks_of(text, where)):
            raise InputError(f"{where} is empty. Write it, or remove `report.{setting}`.")
        found.texts[setting] = text
        return blocks

    if report.logo:
        path, body = read("logo", report.logo, MOST_LOGO)
        found.logo = picture(body, "The auditor's logo", f"`report.logo`: {path.name}", width=200)
    for name in (name for name in PASSAGES if getattr(report, name)):
        found.passages[name] = within_section(passage(name, getattr(report, name)))
    for name, value in report.notes.items():
        found.notes[name] = within_section(passage(f"notes.{name}", value))
    for i, name in enumerate(report.sections):
        if Path(name).name in found.sections:
            raise InputError(f'`report.sections` has "{Path(name).name}" twice.')
        path, body = read(f"sections.{i}", name, MOST_NOTEBOOK)
        found.sections[path.name], found.copies[copy_of(name)] = _notebook(body, path.name)
    return found


def _notebook(body: bytes, name: str) -> tuple["NotebookNode", bytes]:
    """Only its cells' text, and that as a file. Its saved outputs could hold applicants' rows."""
    import nbformat  # slow to import, and seldom needed

    try:
        saved = nbformat.reads(as_text(body, name), 4)
        cells = [(cell.cell_type, cell.source) for cell in saved.cells if cell.source.strip()]
        language = saved.metadata.get("kernelspec", {}).get("language", "python")
    except (ValueError, AttributeError, KeyError, TypeError, nbformat.ValidationError):
        raise InputError(f"{name} is not a Jupyter notebook. Save it as .ipynb.") from None
    if language.lower() != "python":
        raise InputError(f"{name} is in {language}. A section runs in the audit's Python kernel.")
    if not cells:
        raise InputError(f"{name} is empty. Write it, or remove it from `report.sections`.")
    kept = nbformat.v4.new_notebook()
    for i, (kind, source) in enumerate(cells, 1):
        if kind == "raw":
            raise InputError(f"{name} has a raw cell, which cannot be exported. Make it Markdown.")
        if kind == "markdown":
            blocks_of(source, f"{name}, cell {i}")
        make = nbformat.v4.new_code_cell if kind == "code" else nbformat.v4.new_markdown_cell
        kept.cells.append(make(source, id=f"cell-{i}"))
    return kept, (nbformat.writes(kept) + "\n").encode()
