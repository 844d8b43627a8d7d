"""CSV and TSV files, streamed."""

import csv
import io
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from auditlib.disk import guess_text
from auditlib.errors import InputError
from auditlib.intake.sheet import HEADER_WITHIN, MAX_COLUMNS, Sheet, find_header
from auditlib.settings.vocabulary import tidy

MAX_ROW_BYTES = 1 << 20
_BLOCK = 4 << 20
_DELIMITERS = ",;\t|"
_PADDING = _DELIMITERS + ' \r"\x1a'


def open_delimited(path: Path, wanted: Collection[str]) -> Sheet:
    encoding, lines = _survey(path)
    csv.field_size_limit(max(csv.field_size_limit(), _BLOCK))
    with _text(path, encoding) as file:
        top = list(islice(file, HEADER_WITHIN))
    readings = {mark: _rows(top, mark) for mark in _DELIMITERS}
    found = {mark: find_header([r for r, _ in rows], wanted) for mark, rows in readings.items()}
    delimiter = max(found, key=lambda mark: found[mark][:2])
    _, filled, row = found[delimiter]
    if not filled:
        raise InputError(f"{path.name} is empty.")
    header, above = readings[delimiter][row]
    if len(header) > MAX_COLUMNS:
        raise InputError(f"{path.name} has over {MAX_COLUMNS:,} columns, the limit.")

    def batches() -> Iterator[list[pa.Array]]:
        names, rows, short_blanks = [str(i) for i in range(len(header))], 0, []

        def if_ragged(row: pyarrow.csv.InvalidRow) -> str:
            short_blanks.append(row.number)
            return "error" if row.text.strip(_PADDING) else "skip"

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
                    yield batch.columns
        except (pa.ArrowInvalid, UnicodeError):
            _check_each_line(path, encoding, delimiter, above, len(header))
            raise InputError(f"{path.name} cannot be read. Save it again as UTF-8 CSV.") from None
        # A quotation mark that is never closed swallows the lines after it, with no error.
        if above + rows + len(short_blanks) != lines:
            _check_each_line(path, encoding, delimiter, above, len(header))
        if short_blanks:
            yield [pa.array([""] * len(short_blanks))] * len(header)

    return Sheet(path.name, list(map(tidy, header)), batches, semicolons=delimiter == ";")


def _bytes(path: Path) -> io.BufferedReader:
    return io.BufferedReader(pa.input_stream(path))  # pyarrow unzips by the file's ending


def _text(path: Path, encoding: str) -> io.TextIOWrapper:
    return io.TextIOWrapper(_bytes(path), encoding.replace("utf8", "utf-8-sig"), newline="")


def _survey(path: Path) -> tuple[str, int]:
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
    whole_characters = sample[: len(sample) // 2 * 2] if b"\0" in sample else sample
    best = guess_text(whole_characters)
    if best is None:
        raise InputError(
            f"{path.name} is not a text file. Save it as CSV, or end its name in .xlsx."
        )
    return best.encoding.replace("utf_8", "utf8"), lines + (last != b"\n")


def _rows(lines: list[str], delimiter: str) -> list[tuple[list[str], int]]:
    """Each row of these lines, with the number of the line that it ends on."""
    reader, rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), []
    with suppress(csv.Error):
        for row in reader:
            rows.append((row, reader.line_num))
    return rows


def _check_each_line(path: Path, encoding: str, delimiter: str, above: int, width: int) -> None:
    """Find the first fault and its line number, which the fast reader does not keep."""
    with _text(path, encoding) as file:
        reader = csv.reader(islice(file, above, None), delimiter=delimiter, strict=True)
        line = above + 1
        try:
            for row in reader:
                if len(row) != width and "".join(row).strip(_PADDING):
                    raise InputError(
                        f"{path.name}, line {line}: this row has {len(row)} fields, and the header "
                        f"has {width}. Correct the row, or delete it if it is a note or a total. "
                        "A value that holds the separator needs quotation marks right around it."
                    )
                line = above + reader.line_num + 1
        except csv.Error:
            raise InputError(
                f"{path.name}, line {line}: a quotation mark is not closed at the end of its "
                "field. Close it, or double it if it belongs to the text."
            ) from None
