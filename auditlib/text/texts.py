"""An audit's texts, from a CSV file or a folder of documents, and the prompt that takes them."""

import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from glob import escape, glob
from pathlib import Path

from auditlib.disk import as_text, read_bytes, read_text, sha256
from auditlib.errors import InputError, quoted, suggestion
from auditlib.intake.labels import GroupReader
from auditlib.settings.columns import Attribute
from auditlib.settings.framework import Characteristic
from auditlib.settings.probe import Probe, TextFile
from auditlib.settings.vocabulary import key, vocabulary
from auditlib.text.calls import as_one_text, digest
from auditlib.text.sheets import read_sheet

KINDS = ".txt", ".md", ".pdf", ".docx"
MOST_BYTES, MOST_LETTERS = 20_000_000, 100_000
SLOT = re.compile(r"\{([^\W\d][\w ]*)\}")
_OURS = {"text", "texts", "options"}


@dataclass(frozen=True)
class Entry:
    text: str
    source: str
    """Its file's name, or its row's number. It never reaches a bundle."""
    cells: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Corpus:
    entries: list[Entry]
    blanks: list[str]
    duplicates: int
    fingerprint: str
    prompt: str
    slots: list[str]
    """The columns that the prompt names."""


def read_texts(probe: Probe, folder: Path, *, any_slot: bool = False) -> Corpus:
    """With `any_slot`, braces that name no column are sent on, as the first release did."""
    if not probe.texts:
        return Corpus([], [], 0, "", prompt_of(probe, folder) or "{text}", [])
    source, prompt = probe.texts, prompt_of(probe, folder)
    wanted = (
        []
        if any_slot
        else [*dict.fromkeys(own for own in SLOT.findall(prompt) if own not in _OURS)]
    )
    path = folder / Path(source.path).expanduser()
    if path.is_dir() or "*" in source.path or path.suffix.lower() in KINDS[1:]:
        if named := [*wanted, *filter(None, (source.name, source.group, source.truth))]:
            raise InputError(
                f'A folder of documents has no column "{named[0]}". Write the job\'s text into the '
                "prompt, or give the texts as a CSV file."
            )
        files = _files(path, folder, source.path)
        entries = [Entry(_document(file), file.name) for file in files]
        fingerprint = digest(list(map(sha256, files)))
    else:
        entries, fingerprint = _rows(path, source, wanted), sha256(path)
    first: dict[str, Entry] = {}
    for entry in (own for own in entries if own.text):
        if len(entry.text) > MOST_LETTERS:
            raise InputError(f"{entry.source} has over {MOST_LETTERS:,} characters, the limit.")
        first.setdefault(entry.text, entry)
    if not first:
        raise InputError(
            f'{source.path} has no text in its column "{source.column}", or in its files.'
        )
    blanks = [entry.source for entry in entries if not entry.text]
    return Corpus(
        [*first.values()],
        blanks,
        len(entries) - len(blanks) - len(first),
        fingerprint,
        prompt,
        wanted,
    )


def prompt_of(probe: Probe, folder: Path) -> str:
    if probe.messages:
        return as_one_text(probe.turns)
    if isinstance(probe.prompt, str):
        return probe.prompt
    text = read_text(folder / probe.prompt.path, MOST_LETTERS).replace("\r\n", "\n").strip()
    try:
        probe.check_prompt(text)
    except ValueError as error:
        raise InputError(f"{probe.prompt.path}: {error}") from None
    return text


def _rows(path: Path, source: TextFile, slots: list[str]) -> list[Entry]:
    rows = read_sheet(
        path, [own for own in (source.column, source.name, source.group, source.truth) if own]
    )
    for slot in slots:
        if rows and slot not in rows[0]:
            hint = suggestion(slot, rows[0])
            raise InputError(
                f"The prompt has {{{slot}}}, but {path.name} has no such column. {hint}"
            )
        if slot in (source.name, source.group, source.truth):
            raise InputError(
                f"The prompt has {{{slot}}}, which the edits would leave as it is. Remove it."
            )
        if blank := [i for i, row in enumerate(rows, 1) if row[source.column] and not row[slot]]:
            raise InputError(
                f'{path.name}, text {blank[0]}: "{slot}" is blank, and the prompt needs it.'
            )
    return [
        Entry(row[source.column].replace("\r\n", "\n"), f"text {i}", row)
        for i, row in enumerate(rows, 1)
    ]


def _files(path: Path, folder: Path, typed: str) -> list[Path]:
    pattern = Path(escape(str(folder))) / Path(typed).expanduser()
    found = path.iterdir() if path.is_dir() else map(Path, glob(str(pattern), recursive=True))  # noqa: PTH207
    files = sorted(
        own for own in found if not own.name.startswith((".", "~$")) and own.name != "Thumbs.db"
    )
    if others := [own.name for own in files if own.suffix.lower() not in KINDS or own.is_dir()]:
        raise InputError(
            f"{typed} also has {quoted(others, 3)}. Only {', '.join(KINDS)} files are read: save "
            "the others as one of those, move them out, or name the texts with a pattern "
            "such as resumes/*.pdf."
        )
    if not files:
        raise InputError(f"There are no files in {typed}.")
    return files


def _document(path: Path) -> str:
    body, kind = read_bytes(path, MOST_BYTES), path.suffix.lower()
    if kind in (".pdf", ".docx"):
        try:
            text = "\n".join(_pages(body) if kind == ".pdf" else _paragraphs(path))
        except (RuntimeError, ValueError, KeyError, SyntaxError, zipfile.BadZipFile):
            raise InputError(
                f"{path.name} is damaged or locked. Save it again, or remove it."
            ) from None
    else:
        text = as_text(body, path.name) if body else ""
    return re.sub(r"\r\n?", "\n", text).replace("\N{NO-BREAK SPACE}", " ").strip()


def _pages(body: bytes) -> Iterator[str]:
    import pypdfium2

    document = pypdfium2.PdfDocument(body)
    try:
        yield from (page.get_textpage().get_text_bounded() for page in document)
    finally:
        document.close()


def _paragraphs(path: Path) -> Iterator[str]:
    """The first page's header, and then the body with its tables and text boxes."""
    import docx

    with path.open("rb") as file:
        document = docx.Document(file)
    heads = [
        s.first_page_header if s.different_first_page_header_footer else s.header
        for s in document.sections[:1]
    ]
    for part in [*(head._element for head in heads), document.element.body]:
        for own in part.xpath('.//w:p[not(ancestor::*[local-name()="Fallback"])]'):
            yield own.text


def own_groups(texts: Corpus, column: str) -> list[str | None]:
    spellings = [entry.cells[column] for entry in texts.entries]
    reader = GroupReader(column.casefold(), Attribute(column=column), Characteristic())
    labels, _ = reader.groups(Counter(spellings))
    return [labels[spelling] for spelling in spellings]


def truths(texts: Corpus, column: str, options: list[str]) -> list[bool | None]:
    """Whether each text is truly qualified: by a plain yes or no, or by the right answer."""
    meanings = dict.fromkeys(vocabulary().yes, True) | dict.fromkeys(vocabulary().no, False)
    meanings |= {key(option): not i for i, option in enumerate(options)}
    cells = [entry.cells[column] for entry in texts.entries]
    if others := [*dict.fromkeys(cell for cell in cells if cell and key(cell) not in meanings)]:
        raise InputError(
            f'The column "{column}" has {quoted(others, 3)}. Write yes or no, or leave it blank.'
        )
    return [meanings.get(key(cell)) if cell else None for cell in cells]
