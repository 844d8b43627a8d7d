"""What a data file's columns seem to be, by their names and their values."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import pyarrow as pa

from auditlib.errors import InputError
from auditlib.intake.batches import MAX_SPELLINGS
from auditlib.intake.files import open_sheets, reading
from auditlib.intake.group_questions import looks_like, refuse_headless
from auditlib.intake.identifiers import personal_columns
from auditlib.intake.labels import GroupReader, commonest_spellings, says_hispanic
from auditlib.intake.numbers import NumberReader
from auditlib.intake.sheet import Sheet, Wanted
from auditlib.settings.columns import Attribute
from auditlib.settings.framework import Characteristic
from auditlib.settings.vocabulary import key, tidy, vocabulary

_SAMPLE = 2_000


@dataclass(frozen=True)
class Preview:
    values: dict[str, list[str]]
    """Each column's first values."""
    counts: dict[str, Counter[str]]
    """Each column's values in every row, until there are too many for a column of labels."""
    attributes: dict[str, str]
    roles: dict[str, str]
    """The column for id, date, count, score, decision, truth, tiers, by and hispanic."""
    personal: set[str]
    sheets: list[str]
    """Those that were read, if it is a workbook."""

    def spellings(self, column: str) -> list[str]:
        """A column's different values that are not blank, commonest first."""
        counts = {t: n for t, n in self.counts[column].items() if not vocabulary().is_blank(t)}
        return sorted(commonest_spellings(counts).values(), key=lambda text: (-counts[text], text))


def preview(
    paths: Sequence[Path],
    sheets: Sequence[str] = (),
    names: Sequence[str] = (),
    encoding: str | None = None,
) -> Preview:
    """`names` are the columns', if there is no header. Files that are unchanged are read once."""
    files = tuple(
        (path, path.resolve(), path.stat().st_mtime_ns, path.stat().st_size) for path in paths
    )
    return _preview(files, tuple(sheets), tuple(names), encoding)


@lru_cache(maxsize=12)
def _preview(
    files: tuple[tuple[Path, Path, int, int], ...],
    sheets: tuple[str, ...],
    names: tuple[str, ...],
    encoding: str | None,
) -> Preview:
    words = vocabulary()
    known = [*words.columns.values(), *(a.columns for a in words.attributes.values())]
    wanted = Wanted([n for own in known for n in own], (), sheets, [*names], encoding)
    first, tables, counts = None, list[Sheet](), defaultdict[str, Counter[str]](Counter)
    for path, *_ in files:
        with reading(path):
            for table in open_sheets(path, wanted):
                for batch in table.batches():
                    tables += [] if table in tables[-1:] else [table]
                    first = first or [cells[:_SAMPLE] for cells in batch]
                    for name, cells in zip(table.header, batch, strict=True):
                        if name and len(counts[name]) <= MAX_SPELLINGS:
                            for own in cells.value_counts()[: MAX_SPELLINGS + 1].to_pylist():
                                counts[name][tidy(own["values"])] += own["counts"]
    if first is None:
        raise InputError(f"{path.name} has no rows under its header.")
    refuse_headless(table := tables[0], first)
    values = {name: own.to_pylist() for name, own in zip(table.header, first, strict=True) if name}
    attributes, roles = _guesses({name: counts[name] for name in values})
    for role in ("score", "count"):
        if role in roles and not _numeric(values[roles[role]]):
            del roles[role]
    personal = set(personal_columns(table.header, first))
    return Preview(
        values, dict(counts), attributes, roles, personal, [own.tab for own in tables if own.tab]
    )


def _guesses(counts: dict[str, Counter[str]]) -> tuple[dict[str, str], dict[str, str]]:
    """The column for each attribute, and for each role."""
    words, free = vocabulary(), {key(name): name for name in counts}

    def claim(candidates: list[str]) -> str | None:
        return next((free.pop(name) for name in candidates if name in free), None)

    def only(found: list[str]) -> str | None:
        return free.pop(found[0]) if len(found) == 1 else None

    def is_ethnicity(column: str) -> bool:
        given = {t: n for t, n in counts[column].items() if key(t) not in ("", *words.unknown)}
        said = {text: says_hispanic(text, column) for text in given}
        answered = sum(n for text, n in given.items() if said[text] is not None)
        return False in said.values() and 5 * answered >= 4 * sum(given.values())

    ethnicity = claim(words.columns["hispanic"])
    ethnicity = ethnicity or only([name for name in free if is_ethnicity(free[name])])
    attributes = {}
    for name, known in words.attributes.items():
        reader = GroupReader(name, Attribute(column=name, hispanic=name), Characteristic())
        alike = (n for n in [*free] if known.aliases and looks_like(reader, n, counts[free[n]]))
        worded = [n for n in free if {*re.findall(r"[^\W_]+", n)} & {*known.columns}]
        if column := claim(known.columns) or only([*alike]) or (known.aliases and only(worded)):
            attributes[name] = column
    roles = {"hispanic": ethnicity} if ethnicity else {}
    if ethnicity and "race_ethnicity" not in attributes:
        attributes["race_ethnicity"] = roles.pop("hispanic")
    wanted = {role: names for role, names in words.columns.items() if role != "hispanic"}
    roles |= {role: column for role, names in wanted.items() if (column := claim(names))}
    # Failing a whole name, a telling word will do: "Match Tier".
    for role in ("tiers", "score"):
        having = [name for name in free if role.removesuffix("s") in re.findall(r"\w+", name)]
        if role not in roles and (column := only(having)):
            roles[role] = column
    return attributes, roles


def _numeric(values: list[str]) -> bool:
    try:
        NumberReader("", "point").read(pa.array(values))
    except InputError:
        return False
    return True
