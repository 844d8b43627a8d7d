"""Reading, hashing and writing whole files."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import charset_normalizer

from auditlib.errors import InputError

PARTIAL = ".partial-"
"""How the name of a folder starts while it is being written."""


def guess_text(raw: bytes) -> charset_normalizer.CharsetMatch | None:
    """Bytes as UTF-8, UTF-16 or Windows-1252, which includes Latin-1. None if they are not text."""
    encodings = ["utf_8", "utf_16", "cp1252"]
    matches = charset_normalizer.from_bytes(raw, cp_isolation=encodings, threshold=100)
    texts = [match for match in matches if "\0" not in str(match)]
    return min(texts, key=lambda match: match.encoding != "utf_8", default=None)


def read_bytes(path: Path, most: int = -1) -> bytes:
    """A whole file. It is refused if it has more than `most` bytes."""
    try:
        if 0 <= most < path.stat().st_size:
            raise InputError(
                f"{path.name} is over {most / 1e6:g} MB, the limit. Is it the right file?"
            )
        return path.read_bytes()
    except OSError as error:
        raise _unreadable(path, error) from None


def as_text(raw: bytes, name: str) -> str:
    if (text := guess_text(raw)) is None:
        raise InputError(f"{name} is not a text file. Save it as UTF-8.")
    return str(text)


def read_text(path: Path, most: int = -1) -> str:
    """A whole text file, however it was saved."""
    return as_text(read_bytes(path, most), path.name)


def sha256(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise _unreadable(path, error) from None


def _unreadable(path: Path, error: OSError) -> InputError:
    return InputError(f"Cannot read {path}: {error.strerror}. Check the path.")


def relative(path: Path, start: Path) -> Path:
    """The way from a folder to a path. From another drive there is none, so it stays absolute."""
    path, start = path.absolute(), start.absolute()
    return Path(os.path.relpath(path, start)) if path.drive == start.drive else path


@contextmanager
def staged_files(parent: Path, files: Mapping[str, bytes]) -> Iterator[Path]:
    """A hidden folder with these files, to be moved into place. Whatever is left of it goes."""
    staged = parent / f"{PARTIAL}{secrets.token_hex(6)}"
    try:
        staged.mkdir(parents=True)
        for name, body in files.items():
            _write(staged / name, body)
        yield staged
    except OSError as error:
        raise InputError(f"Cannot write in {parent}: {error.strerror}.") from None
    finally:
        shutil.rmtree(staged, ignore_errors=True)


def write_folder(
    parent: Path,
    names: Iterable[str],
    files: Mapping[str, bytes],
    last: Callable[[Path], Mapping[str, bytes]] = lambda _: {},
) -> Path:
    """A whole folder or none, under the first free name. `last` gives files about the others."""
    with staged_files(parent, files) as staged:
        for name, body in last(staged).items():
            _write(staged / name, body)
        for name in names:
            with suppress(OSError):
                (parent / name).rmdir()  # only if it is empty: Windows will not rename onto it
            try:
                return staged.rename(parent / name)  # fails if another run took the name
            except OSError:
                if not (parent / name).exists():
                    raise
        raise taken(parent / name)


def taken(folder: Path) -> InputError:
    return InputError(f"{folder} already exists, and is never overwritten. Name a new folder.")


def _write(path: Path, body: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:
        file.write(body)
        file.flush()
        os.fsync(file.fileno())
