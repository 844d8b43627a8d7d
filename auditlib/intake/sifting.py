"""Which of a batch's rows stand for people who are to be counted, and why the others do not."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from auditlib.errors import InputError
from auditlib.intake.answers import spelt_out
from auditlib.intake.blocks import block_questions
from auditlib.intake.counted import BLANK, HEADER, KEPT, NO_TOOL, Counted
from auditlib.intake.dates import DateReader
from auditlib.intake.filters import passing, rows_reading
from auditlib.intake.furniture import DOUBTFUL, doubtful_rows, furniture
from auditlib.intake.labels import GroupReader
from auditlib.intake.numbers import NumberReader
from auditlib.intake.sheet import Sheet
from auditlib.settings.audit_file import Columns
from auditlib.settings.columns import Data, Filter
from auditlib.settings.roles import KEYS, Role
from auditlib.settings.vocabulary import key

MAX_PEOPLE = 2_000_000_000


@dataclass(frozen=True)
class Sifted:
    texts: dict[str, pa.Array]
    """By setting, the columns that are used."""
    people: np.ndarray
    rows: np.ndarray
    """Their places in the batch."""

    def __getitem__(self, keep: np.ndarray) -> "Sifted":
        if keep.all():
            return self
        texts = {name: column.filter(keep) for name, column in self.texts.items()}
        return Sifted(texts, self.people[keep], self.rows[keep])


class Sifter:
    """It finds each setting's column in the sheet, and has its readers of numbers and dates."""

    def __init__(self, sheet: Sheet, columns: Columns, groups: Mapping[str, GroupReader]) -> None:
        self.sheet, self.columns, self.data = sheet, columns, columns.data or Data(path="")
        self.groups = {f"attributes.{name}": reader for name, reader in groups.items()}
        self.uses, dated = columns.uses, {"month", "quarter"} - {*map(key, sheet.header)}
        for name, column in columns.by_settings.items():
            if self.data.date and key(column) in dated:
                del self.uses[name]  # it comes from the dates
        self.at = {name: sheet.position(use.column, name) for name, use in self.uses.items()}
        self.outcomes = [self.at[name] for name in columns.outcome_columns]
        self.numbers = {name: self._number_reader(name) for name in self.uses}
        self.dates = {name: self._date_reader(name) for name in self.uses}
        self.begun = False

    def _number_reader(self, name: str) -> NumberReader:
        column, role = self.uses[name]
        outcome = {"score": self.columns.score, "amount": self.columns.amount}.get(name)
        return NumberReader(
            column,
            "point" if self.at[name] in self.sheet.typed else self.data.decimal,
            self.sheet.semicolons,
            role in (Role.COUNT, Role.PUBLISHED),
            self.data.percent,
            "whole" if name in self.columns.variables else "share",
            outcome.unknown if outcome else (),
        )

    def _date_reader(self, name: str) -> DateReader:
        def whole_column() -> Iterator[pa.Array]:
            return (batch[self.at[name]] for batch in self.sheet.batches())

        column = self.uses[name].column
        if join := self.sheet.joined.get(self.at[name]):
            return DateReader(column, join.date_order, whole_column, join.date_format, "data.join")
        main = self.at.get("data.date", self.at[name])
        form = self.data.date_format if main == self.at[name] or main in self.sheet.joined else None
        return DateReader(column, self.data.date_order, whole_column, form)

    def _places(self, *roles: Role) -> set[int]:
        return {self.at[name] for name, use in self.uses.items() if use.role in roles}

    def sift(self, batch: list[pa.Array], out: Counted) -> Sifted:
        """`out` is told what became of each row."""
        kept, doubtful = self._of_people(batch, out)
        for column, rule in self.data.where.items():
            name = f"data.where.{column}"
            kept = _only(kept, self._passing(name, rule, kept, out), name, out)
        if blocks := self.columns.tool_filters:
            of_a_tool = np.any([self.passing(block, kept, out) for block in blocks], axis=0)
            kept = _only(kept, of_a_tool, NO_TOOL, out)
        out.rows[KEPT], out.people[KEPT] = len(kept.people), int(kept.people.sum())
        if doubted := len(doubtful) and int(kept.people[np.isin(kept.rows, doubtful)].sum()):
            out.questions.append(doubtful_rows(doubted))
        if published := self.columns.published:
            kept = self._split(published, kept)
        return kept[kept.people > 0] if self.data.count else kept

    def _of_people(self, batch: list[pa.Array], out: Counted) -> tuple[Sifted, np.ndarray]:
        """The rows that are not the table's own layout, and the places of those that may be."""
        batch, matches = batch[: len(self.sheet.header)], batch[len(self.sheet.header) :]
        keep, header = np.ones(len(batch[0]), dtype=bool), self.sheet.own_header
        kinds = {BLANK: rows_reading(batch, [""] * len(batch))}
        kinds[HEADER] = rows_reading(batch[: len(header)], header)
        attributes = [self.at[name] for name in self.groups]
        kinds |= furniture(batch, attributes, self.outcomes, self._places(Role.FILTER))
        doubtful = kinds.pop(DOUBTFUL)
        for fate, found in kinds.items():
            out.rows[fate], keep[found] = int(keep[found].sum()), False
        for i, match in enumerate(matches):
            out.joins.update(
                {(i, m): int(n) for m, n in enumerate(np.bincount(match.filter(keep)))}
            )
        texts = {name: batch[i] for name, i in self.at.items()}
        kept = Sifted(texts, np.broadcast_to(np.int64(1), len(keep)), np.arange(len(keep)))[keep]
        if keep.any() and not self.begun:
            self.begun = True
            outcomes, counts = [self.sheet.header[i] for i in self.outcomes], bool(self.data.count)
            out.questions += block_questions(self._labels(kept.texts), outcomes, counts=counts)
        if self.data.count:
            kept = Sifted(kept.texts, self._people("data.count", kept.texts), kept.rows)
        return kept, doubtful

    def _labels(self, texts: Mapping[str, pa.Array]) -> dict[str, pa.Array]:
        """The sheet's own columns that sort rows into kinds. With a row for each person, scores,
        dates and keys do not: a few of them among blanks would look like the heads of blocks."""
        skipped = self._places(Role.COUNT, Role.PUBLISHED, Role.BORN, Role.FACTOR, *KEYS)
        skipped |= {self.at[n] for n, own in self.columns.variables.items() if not own.categorical}
        if not self.data.count:
            skipped |= self._places(Role.SCORE, Role.DATE)
            for block, where in self.columns.filters.items():
                ranges = (c for c, rule in where.items() if not (rule.include or rule.exclude))
                skipped |= {self.at[f"{block}.{column}"] for column in ranges}
        skipped |= {*self.sheet.joined}
        return {
            self.sheet.header[i]: texts[name] for name, i in self.at.items() if i not in skipped
        }

    def passing(self, block: str, kept: Sifted, out: Counted) -> np.ndarray:
        """Which rows pass every filter in this block of the settings."""
        keep = np.ones(len(kept.people), dtype=bool)
        for column, rule in self.columns.filters[block].items():
            keep[keep.copy()] = self._passing(f"{block}.{column}", rule, kept[keep], out)
        return keep

    def _passing(self, name: str, rule: Filter, kept: Sifted, out: Counted) -> np.ndarray:
        meaning = partial(self._meaning, self.uses[name].column)
        keep, seen = passing(rule, kept.texts[name], meaning, self.numbers[name], self.dates[name])
        out.matched += {(name, value): rows for value, rows in seen.items()}
        return keep

    def _meaning(self, column: str, text: str) -> str:
        """For a filter. In an attribute's column, any spelling of a group stands for the group."""
        readers = (g for g in self.groups.values() if key(g.attribute.column) == key(column))
        return next((reader.meaning(text) for reader in readers), "") or spelt_out(text)

    def _split(self, name: str, kept: Sifted) -> Sifted:
        """Each row of a published table as two: its people with a yes, and the rest."""
        yes = self._people(name, kept.texts)
        if np.any(yes > kept.people):
            raise InputError(
                f'In some row, "{self.uses[name].column}" is more than "{self.data.count}", the '
                "number of people. Are the two columns the wrong way round?"
            )
        twice = {own: pa.concat_arrays([column, column]) for own, column in kept.texts.items()}
        twice[name] = pa.array(["yes"] * len(yes) + ["no"] * len(yes), pa.string())
        return Sifted(twice, np.concatenate([yes, kept.people - yes]), np.tile(kept.rows, 2))

    def _people(self, name: str, texts: Mapping[str, pa.Array]) -> np.ndarray:
        people = self.numbers[name].read(texts[name])
        wrong = ~((people >= 0) & (people <= MAX_PEOPLE) & (people % 1 == 0))
        if wrong.any():
            raise InputError(
                f'Column "{self.uses[name].column}" should hold a whole number of people in every '
                f'row, but has "{texts[name][int(wrong.argmax())].as_py()}". Correct it; 0 is '
                "allowed."
            )
        return people.astype(np.int64)


def _only(kept: Sifted, keep: np.ndarray, why: str, out: Counted) -> Sifted:
    out.rows[why], out.people[why] = int((~keep).sum()), int(kept.people[~keep].sum())
    return kept[keep]
