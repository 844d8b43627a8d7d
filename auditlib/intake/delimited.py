"""CSV and TSV files, streamed."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from auditlib.disk import guess_text
from auditlib.errors import InputError
from auditlib.intake.sheet import HEADER_WITHIN, MAX_COLUMNS, Sheet, Wanted, find_header
from auditlib.results.questions import Area, Doubt, Question
from auditlib.settings.vocabulary import key, tidy, vocabulary

QUOTED = Doubt("rows.quoted", Area.LAYOUT, "A quotation mark swallows what look like further rows.")
MAX_ROW_BYTES = 1 << 20
_BLOCK = 4 << 20
_DELIMITERS = ",;\t|"
_PADDING = _DELIMITERS + ' \r"\x1a'


def open_delimited(path: Path, wanted: Wanted) -> Sheet:
    encoding, lines = _survey(path, wanted.encoding)
    csv.field_size_limit(max(csv.field_size_limit(), _BLOCK))
    with _text(path, encoding) as file:
        top = list(islice(file, HEADER_WITHIN))
    readings = {mark: _rows(top, mark) for mark in _DELIMITERS}
    found = {m: find_header([r for r, _ in rows], wanted.columns) for m, rows in readings.items()}
    delimiter = max(found, key=lambda mark: found[mark][:2])
    (_, filled, row), first = found[delimiter], [cells for cells, _ in readings[delimiter]]
    if not filled:
        raise InputError(f"{path.name} is empty.")
    if not found[delimiter][0] and not wanted.names:
        _refuse_unseen_header(path, encoding, wanted)
    header, above = readings[delimiter][row]
    if wanted.names:
        wanted.check_width(path.name, len(header))
        header, above, row = wanted.names, 0, -1
    body = [cells for cells in first[row + 1 :] if len(cells) > 1]
    # Some programs end each row with a separator, but not the header; or the other way round.
    trailing = bool(body) and all(cells[len(header) :] == [""] for cells in body)
    if body and not header[-1].strip() and all(len(cells) == len(header) - 1 for cells in body):
        header = header[:-1]
    header = [*header, ""] if trailing else header
    if len(header) > MAX_COLUMNS:
        raise InputError(f"{path.name} has over {MAX_COLUMNS:,} columns, the limit.")

    layout = _Layout(path, encoding, delimiter, above, len(header), body)

    def batches() -> Iterator[list[pa.Array]]:
        names, rows, short = [str(i) for i in range(len(header))], 0, []

        def if_ragged(row: pyarrow.csv.InvalidRow) -> str:
            short.append(row.text.strip(_PADDING))
            return "skip" if _may_be_short(row.text) else "error"

        if not any(line.strip() for line in top[above:]) and len(top) < HEADER_WITHIN:
            return
        try:
            with pyarrow.csv.open_csv(
                path,
                pyarrow.csv.ReadOptions(
                    column_names=names, skip_rows=above, block_size=_BLOCK, encoding=encoding
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=delimiter,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=if_ragged,
                ),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            ) as reader:
                for batch in reader:
                    rows += len(batch)
                    if trailing and pc.any(pc.not_equal(batch.columns[-1], "")).as_py():
                        raise InputError(f"{path.name} has a row with more fields than its header.")
                    yield batch.columns
        except (pa.ArrowInvalid, UnicodeError):
            layout.check_each_line()
            raise InputError(f"{path.name} cannot be read. Save it again as UTF-8 CSV.") from None
        # A stray quotation mark swallows the lines after it, with no error.
        if above + rows + len(short) != lines and (swallowed := layout.check_each_line()):
            sheet.ask(_swallowed(path, swallowed))
        if short:
            yield [pa.array(short)] + [pa.array([""] * len(short))] * (len(header) - 1)

    tidied, skipped = list(map(tidy, header)), first[: max(row, 0)]
    sheet = Sheet(path.name, tidied, batches, semicolons=delimiter == ";", above=skipped)
    return sheet


def _refuse_unseen_header(path: Path, encoding: str, wanted: Wanted) -> None:
    """No column was found. A line that names two of them shows why."""
    names = {*map(key, wanted.columns)}
    with _text(path, encoding) as file:
        for number, line in enumerate(islice(file, 100 * HEADER_WITHIN), 1):
            if len(names & {*map(key, re.split(f"[{_DELIMITERS}]", line))}) > 1:
                raise InputError(
                    f"The header of {path.name} is on line {number:,}, and it must be among the "
                    f"first {HEADER_WITHIN}. Delete the lines above it."
                )
            spaced = not {*_DELIMITERS} & {*line} and len(names & {*map(key, line.split())}) > 1
            if spaced and number == 1:
                raise InputError(
                    f"The columns of {path.name} are separated by spaces, which values can hold "
                    "too. Save it with commas, semicolons, tabs or bars."
                )


def _may_be_short(line: str) -> bool:
    """A blank line or a footer."""
    text = line.strip(_PADDING)
    return not text or bool(re.search(vocabulary().footer, text, re.IGNORECASE))


def _swallowed(path: Path, lines: list[int]) -> Question:
    return QUOTED(
        f"In {path.name}, line {lines[0]}, a quotation mark opens a field that takes in what look "
        "like further rows.",
        "For now they are part of that field, and not counted.",
        ["If the mark is stray, delete it or save the file again from a spreadsheet program."],
        len(lines),
    )


def _bytes(path: Path) -> io.BufferedReader:
    return io.BufferedReader(pa.input_stream(path))  # pyarrow unzips by the file's ending


def _text(path: Path, encoding: str) -> io.TextIOWrapper:
    return io.TextIOWrapper(_bytes(path), encoding.replace("utf8", "utf-8-sig"), newline="")


def _survey(path: Path, stated: str | None) -> tuple[str, int]:
    """The file's encoding, judged on the first stretch that is not plain ASCII, and its lines."""
    sample, plain, lines, last = b"", True, 0, b"\n"
    with _bytes(path) as file:
        while chunk := file.read(MAX_ROW_BYTES // 2):
            rest = file.readline(MAX_ROW_BYTES)
            if len(rest) == MAX_ROW_BYTES and b"\r" not in rest:
                raise InputError(f"{path.name} has a row over 1 MB, the limit. Is it a CSV file?")
            chunk += rest
            if plain and (not sample or not chunk.isascii()):
                sample, plain = chunk, chunk.isascii()
            lines += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord("\n")))
            last = chunk[-1:]
    if stated:
        return re.sub("utf-8.*", "utf8", codecs.lookup(stated).name), lines + (last != b"\n")
    whole_characters = sample[: len(sample) // 2 * 2] if b"\0" in sample else sample
    best = guess_text(whole_characters)
    if best is None and 0 < 100 * sample.count(b"\0") < len(sample):
        raise InputError(
            f"{path.name} has a NUL byte, which is no text. It may be damaged: export it again, "
            "or remove that byte."
        )
    if best is None:
        raise InputError(
            f"{path.name} is not a text file. Save it as CSV, end its name in .xlsx, or "
            "name its `encoding`."
        )
    return best.encoding.replace("utf_8", "utf8"), lines + (last != b"\n")


def _rows(lines: list[str], delimiter: str) -> list[tuple[list[str], int]]:
    """Each row of these lines, with the number of the line that it ends on."""
    reader, rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), []
    with suppress(csv.Error):
        for row in reader:
            rows.append((row, reader.line_num))
    return rows


@dataclass(frozen=True)
class _Layout:
    path: Path
    encoding: str
    delimiter: str
    above: int
    width: int
    sample: list[list[str]]
    """The first rows under the header."""

    def check_each_line(self) -> list[int]:
        """Refuse the first fault by its line number, which the fast reader does not keep. Returns,
        for each line that looks like a row but lies inside a field, the line of that field."""
        name, line, swallowed = self.path.name, self.above + 1, []
        with _text(self.path, self.encoding) as file:
            lines = islice(file, self.above, None)
            reader = csv.reader(lines, delimiter=self.delimiter, strict=True)
            try:
                for row in reader:
                    if len(row) != self.width and not _may_be_short("".join(row)):
                        raise InputError(
                            f"{name}, line {line}: this row has {len(row)} fields, and the header "
                            f"has {self.width}. Correct the row, or delete it if it is a note or a "
                            "total. A value that holds the separator needs quotation marks right "
                            "around it."
                        )
                    if self.above + reader.line_num > line:
                        swallowed += [line] * sum(map(self._rows_inside, row, range(self.width)))
                    line = self.above + reader.line_num + 1
            except csv.Error:
                raise InputError(
                    f"{name}, line {line}: a quotation mark is not closed at the end of its "
                    "field. Close it, or double it if it belongs to the text."
                ) from None
        return swallowed

    def _rows_inside(self, text: str, column: int) -> int:
        """A line looks like a row if it has as many fields, and another row's value in one. The
        last line ends at this column, and the first then runs to the end of its row."""
        first, *rest = [own.split(self.delimiter) for own in text.splitlines()] or [[]]
        alike = [
            cells
            for cells in rest
            if len(cells) == self.width
            and any(c and c == d for row in self.sample for c, d in zip(cells, row, strict=False))
        ]
        joined = rest and (len(first), len(rest[-1])) == (self.width - column, column + 1)
        return len(alike) + int(bool(joined) and column < self.width - 1 and self.width > 2)
