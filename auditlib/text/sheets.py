"""The small CSV files of a text audit: texts, pairs, a vendor's replies and ratings."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from auditlib.disk import read_text
from auditlib.errors import InputError, suggestion
from auditlib.escaping import as_cell


def read_sheet(path: Path, required: Sequence[str]) -> list[dict[str, str]]:
    """Each row by column name. A ragged row is an error: no text is cut short in silence."""
    text = read_text(path)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    delimiter = max(",;\t", key=text.lstrip().partition("\n")[0].count)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    rows = []
    try:
        header = [name.strip() for name in next(filter(None, reader), [])]
        for name in required:
            if name not in header:
                raise InputError(f'{path.name} has no column "{name}". {suggestion(name, header)}')
            if header.count(name) > 1:
                raise InputError(f'{path.name} has two columns called "{name}". Rename one.')
        for row in filter(None, reader):
            if len(row) != len(header):
                raise csv.Error(f"{len(row)} fields, where the header has {len(header)}")
            rows.append({name: cell.strip() for name, cell in zip(header, row, strict=True)})
    except csv.Error as error:
        raise InputError(
            f"{path.name}, line {reader.line_num}: {error}. Put double quotation marks around "
            "text that holds a comma or a line break, and write any inside it twice."
        ) from None
    return rows


def write_new(path: Path, text: str, encoding: str = "utf-8") -> None:
    """Never over an old file, which may hold someone's replies or ratings."""
    try:
        with path.open("x", encoding=encoding, errors="replace", newline="") as file:
            file.write(text)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another name.") from None


def write_sheet(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    text = io.StringIO()
    safe = (
        [as_cell(own) if isinstance(own, str) else own for own in row] for row in [header, *rows]
    )
    csv.writer(text).writerows(safe)
    write_new(path, text.getvalue(), "utf-8-sig")
