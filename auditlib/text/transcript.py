"""The log of a model's answers: one JSON object a line, only ever added to.

A record has the call's `key`, `time`, `edition`, `settings`, `role`, `prompt`, `options` and
`repeat`. It then has either an `error`, or the `reply` and the model's `version`, with `logprobs`,
`probabilities`, `usage`, `fingerprint`, `refused`, `blocked`, `off_schema` and `cut_short` where
they apply. `whole` is the server's whole message, where that holds more than the reply.
"""

import gzip
import json
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from auditlib.errors import InputError

Record = dict[str, Any]
_BULKY = ("settings", "prompt", "options", "logprobs", "whole", "role")
RECHECK = "recheck"
"""The key of the record which says that the model no longer gives its earlier answers."""


def read(path: Path) -> Iterator[Record]:
    """Each record in order. A last line that a kill cut short is passed over."""
    if not path.exists():
        return
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            for number, line in enumerate(file, 1):
                if record := _parse(line):
                    yield record
                elif line.strip() and not _torn(line):
                    raise InputError(
                        f"{path.name}, line {number}: this is not a transcript record. Restore the "
                        "file, or delete the line and run `auditlib collect` to ask it again."
                    )
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path.name}: {error}. Restore it from a copy.") from None


def _parse(line: bytes) -> Record | None:
    try:
        record = json.loads(line)
        whole = isinstance(record["key"], str) and isinstance(
            record["error"] if "error" in record else record["reply"], str
        )
    except (ValueError, KeyError, TypeError):
        return None
    return record if whole else None


def _torn(line: bytes) -> bool:
    return not line.endswith(b"\n") and line.startswith(b"{")


def tokens(record: Record) -> tuple[int | None, int | None]:
    """Those of the prompt and of the reply, if the server said."""
    usage = record.get("usage") or {}
    sent = usage.get("prompt_tokens", usage.get("input_tokens"))
    received = usage.get("completion_tokens", usage.get("output_tokens"))
    return (sent if isinstance(sent, int) else None), (
        received if isinstance(received, int) else None
    )


def version_of(record: Record) -> str:
    """Earlier releases added OpenAI's fingerprint, which varies from call to call."""
    return str(record.get("version") or "").partition(" fp_")[0]


@contextmanager
def held(path: Path) -> Iterator[None]:
    """Only one command at a time may add to a transcript."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(f".{path.name}.lock"), timeout=0):
            yield
    except Timeout:
        raise InputError(f"Another `collect` is using {path.name}. Let it finish.") from None
    except OSError as error:
        raise InputError(f"Cannot write {error.filename or path}: {error.strerror}.") from None


def journal(path: Path) -> Path:
    """Where new records go. A gzip file cannot be added to safely, so it has a plain one beside."""
    return path.with_name(path.name + ".part") if path.suffix == ".gz" else path


def answers(path: Path, digest: Callable[[Record], Record] = dict) -> dict[str, Record]:
    """The first answer to each call, or else its last failure.

    Requests and log-probabilities would fill the memory, so only `digest` sees them.
    """
    found: dict[str, Record] = {}
    for file in dict.fromkeys([path, journal(path)]):
        for record in read(file):
            if "reply" not in found.get(record["key"], {}):
                kept = digest(record).items()
                found[record["key"]] = {name: value for name, value in kept if name not in _BULKY}
    return found


@contextmanager
def appending(path: Path) -> Iterator[Callable[[Record], None]]:
    """A function, safe in threads, that has handed its record to the system when it returns."""
    plain, lock = journal(path), threading.Lock()
    file = plain.open("a+b")

    def append(record: Record) -> None:
        line = json.dumps(record, separators=(",", ":")).encode() + b"\n"
        with lock:
            file.write(line)
            file.flush()

    try:
        with file:
            _end_last_line(file)
            yield append
    finally:
        if plain != path:
            _fold(plain, path)


def _end_last_line(file: BinaryIO) -> None:
    """After a kill, keep the last record if it is whole, and drop it if not."""
    file.seek(0)
    line = next((line for line in file if not line.endswith(b"\n")), b"")
    if _parse(line):
        file.write(b"\n")
    elif line:
        file.truncate(file.tell() - len(line))


def _fold(plain: Path, path: Path) -> None:
    if added := plain.read_bytes():
        earlier = path.read_bytes() if path.exists() else b""
        aside = path.with_name(path.name + ".new")
        aside.write_bytes(earlier + gzip.compress(added, mtime=0))  # gzip members may be joined
        aside.replace(path)
    plain.unlink()
