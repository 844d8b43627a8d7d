"""The files that `init` is given: which has the records, and how the others join it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from auditlib.errors import InputError, quoted
from auditlib.intake.files import find_files
from auditlib.intake.identifiers import is_named_as_id
from auditlib.intake.preview import OUTCOME_ROLES, Preview, preview
from auditlib.settings.vocabulary import key

_OF_THE_MAIN_FILE = "id", "date", "count"


@dataclass(frozen=True)
class Drafted:
    """A file, or a pattern for several with the same columns."""

    path: str
    found: Preview
    keys: tuple[str, str] | None = None
    """If it is joined, the data's column and its own, where those can be told."""


def arranged(names: Sequence[str], sheet: str | None) -> tuple[Drafted, list[Drafted]]:
    """The first that has an outcome, seen with the others' columns; and those others. `sheet` is
    of the first file."""
    alike: dict[frozenset[str], list[str]] = {}
    sheets = {names[0]: [sheet]} if sheet else {}
    for name in dict.fromkeys(names):
        found = preview(find_files(name, Path()), sheets.get(name, ()))
        alike.setdefault(frozenset(map(key, found.values)), []).append(name)
    tables = [
        Drafted(path := _pattern(own), preview(find_files(path, Path()), sheets.get(own[0], ())))
        for own in alike.values()
    ]
    if not sheet:
        tables.sort(key=lambda own: not {*own.found.roles} & {*OUTCOME_ROLES})
    main, joins = tables[0], []
    for other in tables[1:]:
        joins.append(replace(other, keys=_keys(main.found, other.found)))
        main = replace(main, found=_beside(main.found, joins[-1]))
    return main, joins


def _pattern(names: list[str]) -> str:
    if not names[1:]:
        return names[0]
    start = os.path.commonprefix(names)  # noqa: RUF071 (letters, not folders)
    backwards = [name.removeprefix(start)[::-1] for name in names]
    end = os.path.commonprefix(backwards)[::-1]  # noqa: RUF071
    named = {path.resolve() for name in names for path in find_files(name, Path())}
    if {path.resolve() for path in find_files(f"{start}*{end}", Path())} != named:
        raise InputError(
            f"{quoted(names)} have the same columns, so they are read as one table, by a pattern. "
            "Put them in a folder of their own, and name them again."
        )
    return f"{start}*{end}"


def _keys(main: Preview, other: Preview) -> tuple[str, str] | None:
    """A column that tells the other file's rows apart, and has a namesake or shares its values."""

    def fit(pair: tuple[str, str]) -> tuple[int, int]:
        a, b = {*main.values[pair[0]]} - {""}, {*other.values[pair[1]]} - {""}
        named = [*map(is_named_as_id, pair)]
        signs = [key(pair[0]) == key(pair[1]), all(named), 2 * len(a & b) >= min(len(a), len(b))]
        return sum(signs) if any(named) or signs[0] or len(a & b) > 20 else 0, len(a & b)

    telling = [n for n, own in other.values.items() if 2 * len({*own}) > len(own)]
    best = max(((a, b) for b in telling for a in main.values), key=fit, default=None)
    return best if best and fit(best)[0] and (fit(best)[0] > 1 or fit(best)[1]) else None


def _beside(main: Preview, join: Drafted) -> Preview:
    other, its_key = join.found, join.keys[1] if join.keys else None
    added = [n for n in other.values if n != its_key and key(n) not in map(key, main.values)]
    roles = {r: c for r, c in other.roles.items() if c in added and r not in _OF_THE_MAIN_FILE}
    return replace(
        main,
        values=main.values | {name: other.values[name] for name in added},
        counts=main.counts | {name: other.counts[name] for name in added},
        attributes={n: c for n, c in other.attributes.items() if c in added} | main.attributes,
        roles={r: c for r, c in roles.items() if r not in (*OUTCOME_ROLES, "tool")} | main.roles,
        personal=main.personal | other.personal,
    )
