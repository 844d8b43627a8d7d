"""Finding the data files, and opening each kind as a Sheet of text."""

import glob
import re
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError

from auditlib.disk import sha256
from auditlib.errors import InputError, suggestion
from auditlib.intake.delimited import open_delimited
from auditlib.intake.sheet import BATCH, Sheet, Wanted
from auditlib.intake.workbooks import open_workbook, sheet_heights
from auditlib.results.questions import Area, Doubt
from auditlib.settings.vocabulary import tidy

CUT = Doubt(
    "rows.cut",
    Area.LAYOUT,
    "A file has exactly as many rows as Excel can hold, now or before 2007.",
)
NOT_TEXT = "(not text)"
_WORKBOOKS = ".xlsx", ".xlsm", ".xls", ".ods"
_PARQUET = ".parquet", ".pq"
_OTHER_PROGRAMS = {".dta": "Stata", ".sav": "SPSS", ".sas7bdat": "SAS", ".xpt": "SAS", ".rds": "R"}
_EXCEL_ROWS = 65_536, 1_048_576


def find_files(pattern: str, folder: Path, setting: str = "data.path") -> list[Path]:
    path = folder / Path(pattern).expanduser()
    if path.is_file():
        return [path]
    if path.is_dir():
        return _parquet_parts(path, setting)
    given = Path(pattern).expanduser()
    any_case = re.sub(r"\[.*?\]|([A-Za-z])", _either_case, given.name)
    names = glob.glob(str(given.parent / any_case), root_dir=folder, recursive=True)  # noqa: PTH207
    # Excel keeps a lock file that starts with ~$ beside an open workbook.
    paths = [folder / name for name in sorted(names) if not Path(name).name.startswith("~$")]
    if files := [path for path in paths if path.is_file()]:
        return files
    beside = [other.name for other in path.parent.glob("*") if other.is_file()]
    raise InputError(
        f'There is no data file "{pattern}". `{setting}` is relative to the audit file. '
        f"{suggestion(path.name, beside)}"
    )


def _parquet_parts(folder: Path, setting: str) -> list[Path]:
    """One table, as Spark writes it. What begins with _ or a dot is no part of it."""
    from pyarrow.dataset import dataset  # slow to import, and seldom needed

    with suppress(OSError, pa.ArrowException):
        if parts := dataset(folder, format="parquet").files:
            return sorted(map(Path, parts))
    raise InputError(
        f"`{setting}` names a folder that is not one Parquet table. For other files, write a "
        f"pattern, such as {folder.name}/*.csv."
    )


def _partitions(path: Path) -> list[str]:
    """The folders, such as job=a, that give a Parquet file further columns."""
    folders = reversed(path.parent.parts) if _is_parquet(path) else ()
    return [*takewhile(lambda name: "=" in name, folders)][::-1]


def _is_parquet(path: Path) -> bool:
    return path.suffix.lower() in _PARQUET


def _either_case(found: re.Match[str]) -> str:
    return f"[{found[1].lower()}{found[1].upper()}]" if found[1] else found[0]


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Report a file that is damaged, locked or not what its name says as bad input."""
    try:
        yield
    except (OSError, UnicodeError, pa.ArrowException, CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path.name} cannot be read ({error}). Check that it opens, has no password, and is "
            "the kind of file that its name says."
        ) from None


@contextmanager
def fingerprinted(path: Path, files: list[tuple[str, str]]) -> Iterator[None]:
    """While a file is read, hash it, and then add its name and SHA-256 to `files`."""
    with reading(path), ThreadPoolExecutor(1) as pool:
        before, fingerprint = path.stat(), pool.submit(sha256, path)
        yield
        files.append(("/".join([*_partitions(path), path.name]), fingerprint.result()))
        after = path.stat()
    if (before.st_mtime_ns, before.st_size) != (after.st_mtime_ns, after.st_size):
        raise InputError(f"{path.name} changed while it was being read. Run again.")


def open_sheets(path: Path, wanted: Wanted) -> list[Sheet]:
    """Open a file by its ending. Only a workbook can give several."""
    if program := _OTHER_PROGRAMS.get(path.suffix.lower()):
        raise InputError(f"{path.name} is a file of {program}. Export it as CSV or Parquet.")
    with reading(path):
        if _is_parquet(path):
            return [_open_parquet(path)]
        book = path.suffix.lower() in _WORKBOOKS
        sheets = open_workbook(path, wanted) if book else [open_delimited(path, wanted)]
    return [_asking_if_cut(sheet, headed=not wanted.names) for sheet in sheets]


def _asking_if_cut(sheet: Sheet, *, headed: bool) -> Sheet:
    def batches() -> Iterator[list[pa.Array]]:
        rows = len(sheet.above) + headed
        for batch in sheet.batches():
            rows += len(batch[0])
            yield batch
        if rows in _EXCEL_ROWS:
            seen = f"{sheet.name} has exactly {rows:,} rows, which is where Excel cuts a file."
            fix = "Ask for it again as CSV, straight from the system that holds it."
            sheet.ask(CUT(seen, "For now it is taken to be whole.", [fix]))

    return replace(sheet, batches=batches)


def sheets_in(path: Path) -> dict[str, int]:
    """The rows of each sheet that has any. Other kinds of file have no sheets."""
    with reading(path):
        own = path.suffix.lower() in _WORKBOOKS
        return sheet_heights(path.resolve(), path.stat().st_mtime_ns) if own else {}


def as_text(column: pa.Array) -> pa.Array:
    """A typed column as the text that a CSV file of it would hold. Whatever has no such text, such
    as a picture, is a mark that is no label and no number."""
    if pa.types.is_decimal(column.type):
        text = pc.replace_substring_regex(column.cast(pa.string()), r"^0E-\d+$", "0")
        return pc.replace_substring_regex(text, r"\.0+$|(\.\d*[1-9])0+$", r"\1").fill_null("")
    if isinstance(column, pa.ExtensionArray):
        return pa.array(
            [None if v is None else str(v) for v in column.to_pylist()], pa.string()
        ).fill_null("")
    try:
        if pa.types.is_list(column.type):
            return pc.binary_join(column.cast(pa.list_(pa.string())), "; ").fill_null("")
        return column.cast(pa.string()).fill_null("")
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return pc.if_else(column.is_valid(), NOT_TEXT, "")


def _open_parquet(path: Path) -> Sheet:
    from pyarrow import dataset, parquet  # slow to import, and seldom needed

    schema, folders = parquet.read_schema(path), _partitions(path)
    names = [name.partition("=")[0] for name in folders]
    texts = pa.schema((name, pa.string()) for name in names if name not in schema.names)
    found = dataset.HivePartitioning(texts).parse("/".join([*folders, path.name]))
    added = dataset.get_partition_keys(found)

    def batches() -> Iterator[list[pa.Array]]:
        with parquet.ParquetFile(path) as file:
            for batch in file.iter_batches(BATCH):
                same = (pa.repeat(value or "", len(batch)) for value in added.values())
                yield [*map(as_text, batch.columns), *same]

    numeric = (pa.types.is_floating(t) or pa.types.is_decimal(t) for t in schema.types)
    typed = [i for i, number in enumerate(numeric) if number]
    return Sheet(path.name, list(map(tidy, [*schema.names, *added])), batches, typed=typed)
