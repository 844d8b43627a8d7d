"""One file counted, batch by batch."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from auditlib.disk import sha256
from auditlib.errors import InputError
from auditlib.intake.answers import spelt_out
from auditlib.intake.counted import BLANK, HEADER, KEPT, Counted, merge
from auditlib.intake.dates import DateReader
from auditlib.intake.files import open_sheet, reading
from auditlib.intake.filters import passing, rows_reading
from auditlib.intake.identifiers import hash_ids, personal_columns
from auditlib.intake.labels import GroupReader, band_labels
from auditlib.intake.numbers import NumberReader, is_number
from auditlib.intake.sheet import Sheet
from auditlib.settings.audit_file import Columns
from auditlib.settings.columns import Data
from auditlib.settings.vocabulary import key
from auditlib.tally import Scores, distinct

MAX_SPELLINGS = 1_000
"""Different values in an attribute's or an outcome's column."""
MAX_STRATA = 5_000
MAX_PEOPLE = 2_000_000_000

Encoded = tuple[np.ndarray, list[str]]
"""A column as each row's place in a list of texts."""


def columns_used(columns: Columns) -> dict[str, str]:
    """Each setting that names a column, and the column."""
    data, attributes = columns.data or Data(path=""), columns.attributes.items()
    used = {
        **{f"attributes.{name}": attribute.column for name, attribute in attributes},
        **{f"attributes.{name}.hispanic": attribute.hispanic for name, attribute in attributes},
        **{name: part.column for name, part in columns.outcome_columns.items()},
        **{f"data.where.{column}": column for column in data.where},
        **{"by": columns.by, "data.id": data.id, "data.date": data.date, "data.count": data.count},
    }
    return {name: column for name, column in used.items() if column}


def count_file(path: Path, columns: Columns, groups: Mapping[str, GroupReader]) -> Counted:
    with reading(path), ThreadPoolExecutor(1) as pool:
        fingerprint = pool.submit(sha256, path)
        sheet = open_sheet(
            path, columns_used(columns).values(), (columns.data or Data(path="")).sheet
        )
        counted = count_sheet(sheet, columns, groups)
        counted.files = [(path.name, fingerprint.result())]
    return counted


def count_sheet(sheet: Sheet, columns: Columns, groups: Mapping[str, GroupReader]) -> Counted:
    counter = _BatchCounter(sheet, columns, groups)
    parts = [counter.count([pa.array([], pa.string())] * len(sheet.header))]
    for i, batch in enumerate(_read_ahead(sheet.batches())):
        parts.append(counter.count(batch))
        if i == 0:
            parts[-1].headers = set(sheet.header)
            parts[-1].personal = personal_columns(sheet.header, batch, counter.at.get("data.id"))
        if len(parts) > 200:
            parts = [merge(parts)]
    return merge(parts)


def _read_ahead(batches: Iterator[list[pa.Array]]) -> Iterator[list[pa.Array]]:
    """Parse the next batch while this one is counted."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = pool.submit(next, batches, None)
            yield batch


class _BatchCounter:
    def __init__(self, sheet: Sheet, columns: Columns, groups: Mapping[str, GroupReader]) -> None:
        self.sheet, self.data = sheet, columns.data or Data(path="")
        self.groups = {f"attributes.{name}": reader for name, reader in groups.items()}
        self.used = columns_used(columns)
        by = key(columns.by or "")
        if by in ("month", "quarter") and self.data.date and by not in map(key, sheet.header):
            del self.used["by"]  # it comes from the dates
        self.at = {name: sheet.position(column, name) for name, column in self.used.items()}
        self.numbers = {
            name: NumberReader(column, self.data.decimal, sheet.semicolons, name == "data.count")
            for name, column in self.used.items()
        }
        self.dates = {name: self._date_reader(name) for name in self.used}

    def _date_reader(self, name: str) -> DateReader:
        def whole_column() -> Iterator[pa.Array]:
            return (batch[self.at[name]] for batch in self.sheet.batches())

        return DateReader(self.used[name], self.data.date_order, whole_column)

    def count(self, batch: list[pa.Array]) -> Counted:
        out = Counted(pd.DataFrame(), np.empty(0))
        self._tally(*self._set_aside(batch, out), out)
        return out

    def _set_aside(
        self, batch: list[pa.Array], out: Counted
    ) -> tuple[dict[str, pa.Array], np.ndarray]:
        """The used columns of the rows that are kept, and the people in each. `out` is told why
        the other rows are not."""
        texts = {name: batch[i] for name, i in self.at.items()}
        keep = np.ones(len(batch[0]), dtype=bool)
        for fate, cells in ((BLANK, [""] * len(batch)), (HEADER, self.sheet.header)):
            found = rows_reading(batch, cells)
            out.rows[fate], keep[found] = len(found), False
        texts = _only(texts, keep)
        people = np.broadcast_to(np.int64(1), int(keep.sum()))
        if "data.count" in texts:
            people = self._people(texts["data.count"])
        for column, rule in self.data.where.items():
            name = f"data.where.{column}"
            meaning = partial(self._meaning, column)
            keep, seen = passing(rule, texts[name], meaning, self.numbers[name], self.dates[name])
            out.matched |= {(column, value) for value in seen}
            out.rows[name], out.people[name] = int((~keep).sum()), int(people[~keep].sum())
            texts, people = _only(texts, keep), people[keep]
        out.rows[KEPT], out.people[KEPT] = len(people), int(people.sum())
        if not people.all():
            texts, people = _only(texts, people > 0), people[people > 0]
        return texts, people

    def _tally(self, texts: dict[str, pa.Array], people: np.ndarray, out: Counted) -> None:
        labelled = [name for name in texts if not name.startswith("data.") and name != "score"]
        encoded = {name: self._encode(name, texts[name]) for name in labelled}
        if "data.date" in texts:
            days, which = self.dates["data.date"].read(texts["data.date"])
            out.days = set(days[~np.isnat(days)].tolist())
            encoded["month"] = _recode(which, days.astype("datetime64[M]").astype(str).tolist())
        row, example = distinct(codes for codes, _ in encoded.values())
        out.cells = pd.DataFrame(
            {
                name: pd.Categorical.from_codes(codes[example], pd.Index(labels, dtype=object))
                for name, (codes, labels) in encoded.items()
            }
        )
        out.count = np.bincount(row, people if self.data.count else None).astype(np.int64)
        if "score" in texts:
            value = self.numbers["score"].read(texts["score"])
            scores, missing = Scores(value, row, people), np.isnan(value)
            out.scores = [scores[~missing] if missing.any() else scores]
        if "data.id" in texts:
            out.ids = [hash_ids(texts["data.id"])]

    def _meaning(self, column: str, text: str) -> str:
        """For a filter. In an attribute's column, any spelling of a group stands for the group."""
        readers = (g for g in self.groups.values() if key(g.attribute.column) == key(column))
        return next((reader.meaning(text) for reader in readers), "") or spelt_out(text)

    def _people(self, texts: pa.Array) -> np.ndarray:
        people = self.numbers["data.count"].read(texts)
        wrong = ~((people >= 0) & (people <= MAX_PEOPLE) & (people % 1 == 0))
        if wrong.any():
            raise InputError(
                f'Column "{self.data.count}" should hold a whole number of people in every row, '
                f'but has "{texts[int(wrong.argmax())].as_py()}". Correct it; 0 is allowed.'
            )
        return people.astype(np.int64)

    def _encode(self, name: str, texts: pa.Array) -> Encoded:
        dictionary = texts.dictionary_encode()
        codes, spellings = dictionary.indices.to_numpy(), dictionary.dictionary.to_pylist()
        if name in self.groups and self.groups[name].edges:
            codes, spellings = _recode(codes, [self._band(name, text) for text in spellings])
        refuse_too_many(name, self.used[name], len(spellings))
        return codes, spellings

    def _band(self, name: str, text: str) -> str:
        reader = self.groups[name]
        if not is_number(text) or not reader.is_plain(text):
            return text
        value = self.numbers[name].one(text)
        if reader.most is not None and not 0 <= value <= reader.most:
            raise InputError(
                f'Column "{self.used[name]}" has {text}, outside 0 to {reader.most:g}. Correct '
                f"it or, if it is a code for a missing value, add `unknown: [{text}]` to `{name}`."
            )
        return band_labels(reader.edges)[np.searchsorted(reader.edges, value, side="right")]


def refuse_too_many(name: str, column: str, values: int, most: int | None = None) -> None:
    most = most or (MAX_STRATA if name == "by" else MAX_SPELLINGS)
    if values > most:
        raise InputError(
            f'`{name}` names the column "{column}", which has over {most:,} different values. '
            "Is it an ID, a score or free text? Name a column of a few repeated values, or cut a "
            "number into groups with `bands`."
        )


def _only(texts: dict[str, pa.Array], keep: np.ndarray) -> dict[str, pa.Array]:
    return texts if keep.all() else {name: column.filter(keep) for name, column in texts.items()}


def _recode(codes: np.ndarray, labels: list[str]) -> Encoded:
    """The same column, when some of its labels have become equal."""
    renumber, once = pd.factorize(np.array(labels, dtype=object))
    return renumber.astype(np.int32)[codes], list(once)
