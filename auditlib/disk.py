"""Reading and hashing whole files."""

import hashlib
from pathlib import Path

import charset_normalizer

from auditlib.errors import InputError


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
