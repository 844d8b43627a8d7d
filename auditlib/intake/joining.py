"""Left joins. The other file is read once, as a row for each key, and looked up batch by batch."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from auditlib.errors import InputError, quoted
from auditlib.intake.blocks import block_questions
from auditlib.intake.counted import Counted
from auditlib.intake.dates import DateReader
from auditlib.intake.files import find_files, fingerprinted, open_sheets
from auditlib.intake.identifiers import personal_columns
from auditlib.intake.keys import KeyColumn, hashed, highest, repeated, rounded_keys, shared_key
from auditlib.intake.labels import GroupReader
from auditlib.intake.sheet import Sheet, Wanted, read_ahead
from auditlib.results.questions import Area, Doubt, Question, answer, typed
from auditlib.settings.columns import Join
from auditlib.settings.vocabulary import key, vocabulary

CONFLICTS = Doubt(
    "conflicts.FILE", Area.REPEATS, "A joined file's rows for one key disagree.", "`latest`"
)
FORMS = Doubt(
    "keys.FILE", Area.REPEATS, "Keys match only if their case or form is ignored.", "`match`"
)
UNMATCHED = Doubt(
    "unmatched.FILE", Area.REPEATS, "Under 80% of the rows have a match.", "`key`, `its_key`"
)
IN_BOTH = Doubt(
    "shared.FILE_COLUMN", Area.REPEATS, "Both files have a column that is used.", "`FILE.COLUMN`"
)
PLACEHOLDER = Doubt(
    "placeholder.FILE",
    Area.REPEATS,
    "A key such as `0` or `TBD` gives very many rows their group.",
    "`unknown_keys`",
)
LEAST_MATCHED = 0.8
OLDER = "older rows of"


class Match(IntEnum):
    """What a row found in the other file."""

    MATCHED = 0
    CONFLICTING = 1
    UNMATCHED = 2
    OTHER_FORM = 3
    """Unmatched, but a key there differs only in form."""
    ROUNDED = 4
    """Unmatched, since its own key has lost digits."""


@dataclass(frozen=True)
class Lookup:
    join: Join
    header: list[str]
    """The columns that it adds. Only those that the audit could need have `values`."""
    values: dict[str, pa.DictionaryArray]
    keys: np.ndarray
    """Their hashes, ascending. Each has a value in every column."""
    conflicting: np.ndarray
    loose: np.ndarray
    """The hashes of the keys without their form, ascending."""
    typed: set[str]
    semicolons: bool
    of_people: bool
    """Whether it gives an attribute, so that each key should be one person."""
    about: Counted
    """Its files, sheets and questions."""

    def find(self, keys: Sequence[KeyColumn]) -> tuple[list[pa.Array], np.ndarray]:
        """Its columns for rows with these keys, blank where there is no match; and each `Match`."""
        at, found = _search(self.keys, hashed(keys, self.join.match))
        match = np.where(found, self.conflicting[at], Match.UNMATCHED).astype(np.int8)
        match[np.any([own.rounded for own in keys], axis=0)] = Match.ROUNDED
        if len(self.loose) and len(missed := np.flatnonzero(~found)):
            others = [KeyColumn(own.texts.take(missed)) for own in keys]
            _, near = _search(self.loose, hashed(others, "loose"))
            match[missed[near]] = Match.OTHER_FORM
        rows, blank = pa.array(at, mask=~found), pa.repeat("", len(at))
        taken = {name: own.take(rows).dictionary_decode() for name, own in self.values.items()}
        return [taken[n].fill_null("") if n in taken else blank for n in self.header], match


def _search(ascending: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each wanted value is, and whether it is there. Asking in order is much quicker."""
    order, at = np.argsort(wanted), np.empty(len(wanted), dtype=np.int64)
    at[order] = np.searchsorted(ascending, wanted[order]).clip(max=len(ascending) - 1)
    return at, (ascending[at] == wanted) & (wanted != 0)


def joined(sheet: Sheet, lookup: Lookup, used: Collection[str], unknown: Sequence[str]) -> Sheet:
    """The sheet with the other file's columns. Each batch gains a last array, of its `Match`es."""
    join, width = lookup.join, len(sheet.header)
    at = [sheet.position(column, "data.join.key") for column in join.key]
    have, wanted, names = {*map(key, sheet.header)}, {*map(key, used)}, []
    for column in lookup.header:
        full = f"{join.called}.{column}"
        names.append(full if key(column) in have or key(full) in wanted else column)
        if key(column) in have & wanted and key(full) not in wanted:
            sheet.ask(_shared_column(join, column, full))

    def batches() -> Iterator[list[pa.Array]]:
        doubted = 0
        for batch in sheet.batches():
            keys = [KeyColumn(batch[i], [*unknown, *join.unknown_keys]) for i in at]
            added, match = lookup.find(keys)
            if lookup.of_people and len(keys) == 1:
                doubted += KeyColumn(keys[0].texts.filter(match == Match.MATCHED)).placeholders()
            if doubted:
                sheet.ask(_placeholder(join, doubted))
            yield [*batch[:width], *added, *batch[width:], pa.array(match)]

    numeric = [width + i for i, column in enumerate(lookup.header) if column in lookup.typed]
    return replace(
        sheet,
        header=sheet.header + names,
        batches=batches,
        typed=[*sheet.typed, *numeric],
        semicolons=sheet.semicolons or lookup.semicolons,
        joined={**sheet.joined, **{width + i: join for i in range(len(names))}},
        name=f"{sheet.name} or {Path(join.path).name}",
    )


def read_lookup(
    join: Join, folder: Path, main: Wanted, groups: Mapping[str, GroupReader]
) -> Lookup:
    keys, about = join.its_key or join.key, Counted(pd.DataFrame(), np.empty(0))
    used, numeric = ([_bare(name, join) for name in own] for own in (main.columns, main.numbers))
    needed, sheets = {*map(key, used)}, list[Sheet]()
    labelled = needed - {*map(key, numeric)}
    wanted = Wanted([*used, *keys], numeric, join.sheets, join.columns, join.encoding, "data.join")
    setting = "data.join.its_key" if join.its_key else "data.join.key"
    pieces: dict[str, list[pa.Array]] = {}
    numbers: dict[str, list[np.ndarray]] = {"key": [], "loose": [], "moment": []}
    for path in find_files(join.path, folder, "data.join.path"):
        with fingerprinted(path, about.files):
            for sheet in open_sheets(path, wanted):
                sheets.append(sheet)
                at = [sheet.position(column, setting) for column in keys]
                dated, dates = _dates(sheet, join.latest, join) if join.latest else (0, None)
                for batch in read_ahead(sheet.batches()):
                    if not numbers["key"]:
                        about.personal = personal_columns(sheet.header, batch, at)
                        pieces = {
                            name: []
                            for i, name in enumerate(sheet.header)
                            if i not in at and (key(name) in needed or _has_few(sheet, batch, i))
                        }
                        about.questions += block_questions(
                            {
                                n: batch[sheet.position(n, "data.join")]
                                for n in pieces
                                if key(n) in labelled
                            }
                        )
                    for name, piece in pieces.items():
                        has = key(name) in needed or name in sheet.header
                        texts = batch[sheet.position(name, "data.join")] if has else None
                        piece.append((texts or pa.repeat("", len(batch[0]))).dictionary_encode())
                    cells = [KeyColumn(batch[i], join.unknown_keys) for i in at]
                    numbers["key"].append(hashed(cells))
                    numbers["loose"] += [] if join.match == "exact" else [hashed(cells, "loose")]
                    for own, column in zip(cells, keys, strict=True):
                        about.questions += own.questions(f"{join.called}.{column}")
                    numbers["moment"] += [dates.moments(batch[dated])] if dates else []
                about.sheets += [sheet.tab] if sheet.tab else []
                about.questions += [
                    *sheet.questions.values(),
                    *(dates.questions() if dates else ()),
                ]
    hashes, loose, moment = (np.concatenate(own or [np.empty(0)]) for own in numbers.values())
    if not hashes.any():
        raise InputError(
            f"{join.path} has no usable key in {quoted(keys)}. Each is blank, or is a long number "
            "that has been rounded. Export the column again, as text."
        )
    order = np.argsort(hashes)
    order = order[highest(hashes[order], moment[order])] if join.latest else order
    older = len(hashes) - len(order)
    if join.match == "loose":  # only now, so that a date never settles between two spellings
        hashes, loose, order = loose, loose[:0], order[np.argsort(loose[order])]
    hashes, values = hashes[order], {}
    about.rows[f"{OLDER} {join.called}"] = older
    first = np.flatnonzero(np.append(True, hashes[1:] != hashes[:-1]))
    conflicting = np.zeros(len(first), dtype=bool)
    for name in [*pieces]:
        column = pa.chunked_array(pieces.pop(name)).unify_dictionaries().combine_chunks()
        readers = (g for g in groups.values() if _bare(g.attribute.column, join) == key(name))
        meaning = next((reader.meaning for reader in readers), key)
        values[name], differ = _one_each(hashes, first, column.take(order), meaning)
        conflicting |= differ & (key(name) in needed)
    header = [n for n in dict.fromkeys(sheets[0].header) if n and key(n) not in map(key, keys)]
    used_here = (name for name in values if key(name) in needed)
    stored = {n for n in used_here if all(s.position(n, "") in s.typed for s in sheets)}
    semicolons = any(sheet.semicolons for sheet in sheets)
    found = hashes[first], conflicting, np.sort(loose)
    of_people = any(_bare(g.attribute.column, join) in map(key, values) for g in groups.values())
    return Lookup(join, header, values, *found, stored, semicolons, of_people, about)


def _has_few(sheet: Sheet, batch: Sequence[pa.Array], at: int) -> bool:
    """An unused column of a few values is joined too, to be looked at as the data's own are."""
    once = sheet.header.count(sheet.header[at]) == 1
    return once and len(batch[at][:10_000].unique()) <= 100


def _bare(column: str, join: Join) -> str:
    """A column's name without this file's before it."""
    return key(column).removeprefix(key(join.called) + ".")


def _dates(sheet: Sheet, column: str, join: Join) -> tuple[int, DateReader]:
    """Each file has its own way of writing dates."""
    at = sheet.position(column, "data.join.latest")

    def whole_column() -> Iterator[pa.Array]:
        return (batch[at] for batch in sheet.batches())

    return at, DateReader(column, join.date_order, whole_column, join.date_format, "data.join")


def _one_each(
    hashes: np.ndarray, first: np.ndarray, column: pa.DictionaryArray, meaning: Callable[[str], str]
) -> tuple[pa.DictionaryArray, np.ndarray]:
    """Each key's value, and whether its rows disagree, which leaves it none. A blank gives way."""
    codes, shared = column.indices.to_numpy(), np.flatnonzero(repeated(hashes))
    chosen, differ = codes[first], np.zeros(len(first), dtype=bool)
    rows = pd.DataFrame({"key": np.searchsorted(first, shared, "right") - 1, "code": codes[shared]})
    spellings = rows["code"].unique()
    texts = dict(zip(spellings, column.dictionary.take(spellings).to_pylist(), strict=True))
    said = sorted(
        (code for code in texts if not vocabulary().is_blank(texts[code])), key=texts.__getitem__
    )
    rows = rows.assign(
        rank=rows["code"].map({code: i for i, code in enumerate(said)}),
        meaning=rows["code"].map({code: meaning(texts[code]) for code in said}),
    ).dropna()
    each = rows.groupby("key").agg(rank=("rank", "min"), meanings=("meaning", "nunique"))
    chosen[each.index] = np.array(said, dtype=codes.dtype)[each["rank"].astype(int)]
    differ[each.index] = each["meanings"] > 1
    return pa.DictionaryArray.from_arrays(chosen, column.dictionary, mask=differ), differ


def _shared_column(join: Join, column: str, full: str) -> Question:
    return IN_BOTH(
        f'Both the data and {Path(join.path).name} have a column "{column}".',
        "For now the data's own is used.",
        [f"To use the other, name it `{typed(full)}`."],
        column=column,
        about=f"{join.called} {column}",
    )


def _placeholder(join: Join, rows: int) -> Question:
    seen = f'In column "{join.key[0]}", a key that looks like a placeholder has very many rows.'
    reading = f"For now they all take one person's values from {Path(join.path).name}."
    return shared_key(PLACEHOLDER, seen, reading, rows, join.key[0], join.called)


def join_questions(join: Join, rows: Counter[Match]) -> Iterator[Question]:
    """Keys are identifiers, so none is shown."""
    file, name, column = Path(join.path).name, join.called, join.key[0]
    lacking = f"For now they have nothing from {file}."
    if rows[Match.CONFLICTING]:
        answers = {
            answer(
                "If the latest row holds", "data.join", "latest: ITS DATE COLUMN"
            ): not join.latest,
            "If keys in different forms are different, use `match: exact`.": join.match == "loose",
            "If the key needs another column, add that to `key`.": True,
        }
        yield CONFLICTS(
            f"In {file}, rows with the same {quoted(join.key)} disagree.",
            "For now the values that disagree are unknown.",
            [text for text, helps in answers.items() if helps],
            rows[Match.CONFLICTING],
            column,
            about=name,
            unit="rows",
        )
    if rows[Match.OTHER_FORM]:
        yield FORMS(
            f"Some keys match {file} only if case or form is ignored, as between 007, 7 and 7.0.",
            lacking,
            [
                answer("If they are the same", "data.join", "match: loose"),
                answer("If they are not", "data.join", "match: exact"),
            ],
            rows[Match.OTHER_FORM],
            column,
            about=name,
            unit="rows",
        )
    if rows[Match.ROUNDED]:
        yield rounded_keys(column, rows[Match.ROUNDED])
    unmatched, every = rows[Match.UNMATCHED], rows.total()
    if every - unmatched < LEAST_MATCHED * every:
        yield UNMATCHED(
            f"{unmatched / every:.0%} of the rows have no match in {file}, in any form.",
            lacking,
            ["Check that `key` names the same thing in both files, and that the file is whole."],
            unmatched,
            column,
            about=name,
            unit="rows",
        )
