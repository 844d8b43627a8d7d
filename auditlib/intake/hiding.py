"""Values that an audit file lists and a bundle must not hold: where they are in the settings and in
the data, and how a bundle's copy finds them again."""

from collections.abc import Collection, Iterator, Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
from pydantic import BaseModel

from auditlib import disclosure
from auditlib.errors import InputError
from auditlib.intake.files import find_files, open_sheets, reading
from auditlib.intake.sheet import Wanted
from auditlib.results.figures import defined
from auditlib.settings.audit import Audit
from auditlib.settings.audit_file import Columns
from auditlib.settings.vocabulary import key

T = TypeVar("T")
Steps = tuple[str | int, ...]
_LISTS = "include", "exclude", "unknown", "negative", "labels", "hispanic_codes"


class ListedValue(NamedTuple):
    """A value of a column that a setting lists, without vouching for it as a label."""

    steps: Steps
    column: str
    value: str
    in_filter: bool


def listings(audit: Audit) -> Iterator[ListedValue]:
    def within(value: Any, steps: Steps, column: str, listed: bool) -> Iterator[ListedValue]:
        if isinstance(value, BaseModel):
            own = getattr(value, "column", column)
            for name, part in value:
                of = value.hispanic if name == "hispanic_codes" else own  # type: ignore[attr-defined]
                yield from within(part, (*steps, name), of or "", listed or name in _LISTS)
        elif isinstance(value, dict | list):
            for step, part in value.items() if isinstance(value, dict) else enumerate(value):
                of = str(step) if steps[-1] == "where" else column
                yield from within(part, (*steps, step), of, listed)
        elif listed and isinstance(value, str):
            yield ListedValue(steps, column, value, steps[-2] in ("include", "exclude"))

    for name in Columns.model_fields:
        yield from within(getattr(audit, name), (name,), "", False)


def to_hide(audit: Audit, private: Collection[str], withheld: Collection[str]) -> list[Steps]:
    """`private` are columns, and `withheld` the keys of values that the readings leave out."""

    def hide(own: ListedValue) -> bool:
        if own.in_filter:
            return own.column in private
        return key(own.value) in withheld or (
            own.column in numbers and disclosure.looks_personal(own.value)
        )

    tools = audit.each_tool.values()
    numbers = {v.column for own in tools for v in (own.score, *own.variables.values()) if v}
    return [own.steps for own in listings(audit) if hide(own)]


def with_hidden(content: dict[str, Any], audit: Audit, places: Collection[Steps]) -> dict[str, Any]:
    """An audit file's content with those values hidden. It may be in any of its short forms."""
    secret = disclosure.secret_of(path for _, path in _files(audit))

    def changed(part: Any, steps: Steps, value: str) -> Any:
        if isinstance(part, str):
            own = part.strip() == value and not _is_hidden(value)
            return disclosure.hidden(value, secret) if own else part
        if isinstance(part, list) and isinstance(steps[0], int):
            return [
                changed(own, steps[1:], value) if i == steps[0] else own
                for i, own in enumerate(part)
            ]
        if isinstance(part, dict) and steps[0] in part:
            return part | {steps[0]: changed(part[steps[0]], steps[1:], value)}
        return changed(part, steps[1:], value)

    for own in (own for own in listings(audit) if own.steps in places):
        content = changed(content, own.steps, own.value)
    return content


def revealed(audit: Audit) -> Audit:
    """With each hidden value as the data has it. One that no row has stays as it is."""
    columns = {own.column for own in listings(audit) if _is_hidden(own.value)}
    if not columns:
        return audit
    secret, found = disclosure.secret_of(path for _, path in _files(audit)), dict[str, str]()
    wanted = {own.value for own in listings(audit) if _is_hidden(own.value)}
    for _, _, cells in _cells(audit, columns):
        for text in cells.unique().to_pylist():
            hashed = disclosure.HASHED + sha256(key(text).encode()).hexdigest()
            found |= dict.fromkeys(wanted & {disclosure.hidden(text, secret), hashed}, text)
    if not found and any(value.startswith(disclosure.HIDDEN) for value in wanted):
        raise InputError(
            "This audit file is a bundle's copy, whose hidden values can be found only in the very "
            "files that were audited. Use those, or the original audit file."
        )
    return audit.model_copy(
        update={n: _with(getattr(audit, n), found) for n in Columns.model_fields}
    )


def rows_with(audit: Audit, column: str, values: Collection[str]) -> dict[str, list[int]]:
    """For each file, the rows that have these values, numbered as a spreadsheet would."""
    found, wanted = dict[str, list[int]](), {*map(key, values)}
    for file, first, cells in _cells(audit, [column]):
        each = cells.dictionary_encode()
        has = np.array([key(text) in wanted for text in each.dictionary.to_pylist()], dtype=bool)
        for row in np.flatnonzero(has[each.indices.to_numpy()]):
            found.setdefault(file, []).append(first + int(row))
    return found


def _is_hidden(value: str) -> bool:
    return value.startswith((disclosure.HIDDEN, disclosure.HASHED))


def _with(part: Any, values: Mapping[str, str]) -> Any:
    if isinstance(part, BaseModel):
        given = part.model_fields_set
        return part.model_copy(update={name: _with(getattr(part, name), values) for name in given})
    if isinstance(part, dict):
        return {name: _with(own, values) for name, own in part.items()}
    if isinstance(part, list):
        return [_with(own, values) for own in part]
    return values.get(part, part) if isinstance(part, str) else part


def _files(audit: Audit) -> list[tuple[Wanted, Path]]:
    data = defined(audit.data)
    used = [use.column for own in audit.each_tool.values() for use in own.uses.values()]
    return [
        (
            Wanted(
                [*used, *getattr(own, "its_key", ())], (), own.sheets, own.columns, own.encoding
            ),
            path,
        )
        for own in (data, *data.join)
        for path in find_files(own.path, audit.folder)
    ]


def _cells(audit: Audit, columns: Collection[str]) -> Iterator[tuple[str, int, pa.Array]]:
    """Batches of these columns from every file, each with the number of its first row."""
    names = {key(own) for column in columns for own in (column, column.partition(".")[2])} - {""}
    for wanted, path in _files(audit):
        with reading(path):
            for sheet in open_sheets(path, wanted):
                at = [i for i, name in enumerate(sheet.header) if key(name) in names]
                first = len(sheet.above) + (1 if wanted.names else 2)
                for batch in sheet.batches() if at else ():
                    yield from ((path.name, first, batch[i]) for i in at)
                    first += len(batch[0])
