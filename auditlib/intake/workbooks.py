"""Excel and OpenDocument workbooks."""

import datetime as dt
import re
import zipfile
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from xml.etree.ElementTree import fromstring

import pyarrow as pa
from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from auditlib.errors import InputError, quoted, suggestion
from auditlib.intake.numbers import unambiguous
from auditlib.intake.sheet import BATCH, HEADER_WITHIN, Sheet, Wanted, find_header
from auditlib.results.questions import Area, Doubt, Question, answer, listing
from auditlib.settings.vocabulary import key, tidy

UNREAD = Doubt("sheet.NAME", Area.LAYOUT, "An unread sheet holds a table.", "A list under `sheet`")
FORMULAS = Doubt(
    "formulas.COLUMN", Area.LAYOUT, "Formulas have no saved value.", "Open and save the workbook."
)
MAX_WORKBOOK_BYTES = 1_000_000_000
"""Unzipped. A full sheet of a million rows and fifteen columns is about half of this."""
_NO_VALUE = rb'<c r="([A-Z]+)\d+"[^>]*><f(?:[^>]*/>|[^>]*>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'


def _load(path: Path) -> tuple[dict[str, CalamineSheet], list[str]]:
    """Every sheet, and the names of those that are visible."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_WORKBOOK_BYTES:
                raise InputError(f"{path.name} is over 1 GB unzipped, the limit. Save it as CSV.")
    # Read from a stream, a workbook is known by its content and not by its name.
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        return {name: book.get_sheet_by_name(name) for name in book.sheet_names}, visible


@lru_cache(maxsize=12)
def sheet_heights(path: Path, modified: int) -> dict[str, int]:
    return {name: own.height for name, own in _load(path)[0].items() if own.height}


def open_workbook(path: Path, wanted: Wanted) -> list[Sheet]:
    """The chosen sheets or, with none, the one visible sheet that has the wanted columns."""
    sheets, visible = _load(path)
    tops = {
        name: [list(map(_cell_text, row)) for row in islice(sheet.iter_rows(), HEADER_WITHIN)]
        for name, sheet in sheets.items()
        if sheet.height
    }
    found = {name: find_header(top, wanted.columns) for name, top in tops.items()}
    by_key = {key(name): name for name in sheets}
    for name in (name for name in wanted.sheets if key(name) not in by_key):
        hint = suggestion(name, sheets)
        raise InputError(f'`{wanted.block}.sheet`: {path.name} has no sheet "{name}". {hint}')
    chosen = [*dict.fromkeys(by_key[key(name)] for name in wanted.sheets)]
    chosen = chosen or _best(path, {n: found[n] for n in visible if n in found}, wanted)
    if not chosen or not all(name in tops for name in chosen):
        raise InputError(f"{path.name} is empty.")
    opened = [_sheet(path, sheets[n], tops[n], found[n][2], wanted) for n in chosen]
    for name, (_, width, row) in found.items():
        if name not in chosen and width > 1 and (rows := sheets[name].total_height - row) > 0:
            opened[0].ask(_unread(name, rows, chosen, wanted.block))
    return opened


def _best(path: Path, found: dict[str, tuple[int, int, int]], wanted: Wanted) -> list[str]:
    if not found:
        return []
    name = max(found, key=lambda name: found[name][:2])
    # With no wanted columns to go by, a sheet of notes is narrower than a sheet of records.
    rank = 1 if wanted.columns and found[name][0] else 2
    alike = [other for other in found if found[other][:rank] == found[name][:rank]]
    if len(alike) > 1:
        raise InputError(
            f"{path.name} has several sheets that could hold the records: {quoted(alike)}. "
            f"Choose with `sheet: {name}` under `{wanted.block}`, or with `init --sheet`. A list "
            "reads several."
        )
    return alike


def _unread(name: str, rows: int, chosen: Sequence[str], block: str) -> Question:
    both = f"sheet: {listing([*chosen, name])}"
    return UNREAD(
        "The sheet {values} holds a table, with a row for each person or perhaps something else.",
        f"For now only {quoted(chosen)} is read.",
        [answer("If it holds more of these records, give it the same headers and", block, both)],
        rows,
        values=[name],
        about=name,
    )


def _sheet(
    path: Path, cells: CalamineSheet, top: list[list[str]], row: int, wanted: Wanted
) -> Sheet:
    header = wanted.names or list(map(tidy, top[row]))
    start = min(i for i, own in enumerate(top) if any(own)) if wanted.names else row + 1
    wanted.check_width(path.name, len(top[row]))
    numeric = [key(name) in map(key, wanted.numbers) for name in header]

    def batches() -> Iterator[list[pa.Array]]:
        rows = islice(_unmerged(cells), start, None)
        while batch := list(islice(rows, BATCH)):
            yield [
                pa.array([*map(_number_text if number else _cell_text, column)])
                for number, column in zip(numeric, zip(*batch, strict=True), strict=True)
            ]

    sheet = Sheet(path.name, header, batches, tab=cells.name, above=top[: max(start - 1, 0)])
    first = cells.start[1] if cells.start else 0
    for column, count in _formulas_without_values(path, cells.name).items():
        name = header[column - first] if 0 <= column - first < len(header) else ""
        if key(name) in map(key, wanted.columns):
            seen = f'Column "{name}" has formulas whose values were never saved.'
            fix = "Open the workbook in a spreadsheet program, and save it again."
            sheet.ask(FORMULAS(seen, "For now they are blank.", [fix], count, name))
    return sheet


def _unmerged(cells: CalamineSheet) -> Iterator[list[object]]:
    """The rows, with a value that is merged down a column repeated in each of its rows."""
    first = cells.start[1] if cells.start else 0
    starts: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in cells.merged_cell_ranges or ():
        starts.setdefault(top, []).append((left - first, bottom))
    running: list[tuple[int, int, object]] = []
    for i, own in enumerate(cells.iter_rows()):
        row: list[object] = list(own)
        running = [each for each in running if each[1] >= i]
        running += [(j, end, row[j]) for j, end in starts.get(i, ()) if 0 <= j < len(row)]
        for j, _, value in running:
            row[j] = value
        yield row


def _formulas_without_values(path: Path, name: str) -> dict[int, int]:
    """How many each column has, by its position. The workbook reader gives them as blanks."""
    if not zipfile.is_zipfile(path):
        return {}
    with zipfile.ZipFile(path) as archive:
        parts: Collection[str] = archive.namelist()
        if "xl/workbook.xml" not in parts:
            return {}
        book, links = (
            fromstring(archive.read(f"xl/{n}")) for n in ("workbook.xml", "_rels/workbook.xml.rels")
        )
        tab = next(own for own in book.iterfind(".//{*}sheet") if own.get("name") == name)
        link = next(value for field, value in tab.attrib.items() if field.endswith("}id"))
        target = next(own.attrib["Target"] for own in links if own.get("Id") == link)
        xml = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    found: dict[int, int] = {}
    for cell in re.finditer(_NO_VALUE, xml) if b"<f" in xml else ():
        if b't="str"' not in cell[0]:  # that is a formula whose value is the empty text
            column = sum((letter - 64) * 26**i for i, letter in enumerate(cell[1][::-1])) - 1
            found[column] = found.get(column, 0) + 1
    return found


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:z.15g}"  # Excel's own 15 digits, so a longer ID shows that it lost some
    return cell.isoformat() if isinstance(cell, dt.date) else str(cell)


def _number_text(cell: object) -> str:
    return unambiguous(_cell_text(cell)) if isinstance(cell, float) else _cell_text(cell)
