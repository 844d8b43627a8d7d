"""A batch of a sheet's rows, counted."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.extensions import ExtensionArray

from auditlib.errors import InputError
from auditlib.intake.bands import from_births, from_numbers
from auditlib.intake.counted import Counted
from auditlib.intake.excerpt import Excerpt, share_to_keep
from auditlib.intake.factors import factor_questions, listed_factors
from auditlib.intake.files import NOT_TEXT
from auditlib.intake.keys import KeyColumn, hashed
from auditlib.intake.labels import GroupReader
from auditlib.intake.numbers import MAX_NUMBER, is_number
from auditlib.intake.sheet import Sheet
from auditlib.intake.sifting import Sifted, Sifter
from auditlib.intake.variables import MAX_INPUT_LEVELS, held, refuse_too_many_cells, too_many
from auditlib.results.figures import defined
from auditlib.results.questions import Question
from auditlib.settings.audit_file import Columns
from auditlib.settings.roles import COUNTED, Role
from auditlib.settings.vocabulary import key
from auditlib.tally import distinct

MAX_SPELLINGS = 1_000
"""Different values in an attribute's or an outcome's column."""
MAX_STRATA = 5_000

Encoded = tuple[np.ndarray, list[str]]
"""A column as each row's place in a list of texts."""


class NumericTruth(Exception):
    """The ground truth in this column turns out to be a number, so the data is to be counted again
    as such."""


class BatchCounter:
    """One tool's reading of a sheet. `taken` are the columns that any tool uses. Its excerpt
    is `thinner` than the usual by this factor."""

    def __init__(
        self,
        sheet: Sheet,
        columns: Columns,
        groups: Mapping[str, GroupReader],
        taken: Collection[str],
        thinner: int,
    ) -> None:
        self.sifter = Sifter(sheet, columns, groups)
        self.sheet, self.columns, self.variables = sheet, columns, columns.variables
        self.data, self.uses, self.groups = self.sifter.data, self.sifter.uses, self.sifter.groups
        self.numbers, self.dates = self.sifter.numbers, self.sifter.dates
        others = {*map(key, taken)}
        self.unused = {name: i for i, name in enumerate(sheet.header) if key(name) not in others}
        self.kept, self.thinner, self.draws = 0, thinner, np.random.default_rng(0)
        self.spellings: dict[str, dict[float, str]] = {name: {} for name in self.variables}
        truth = columns.truth
        self.open_truth = bool(
            columns.score
            and truth
            and truth.numeric is None
            and not (truth.positive or truth.negative)
        )

    def questions(self) -> Iterator[Question]:
        """Those that need the whole of a column. Each column asks once, whatever its uses."""
        asked = []
        for name, (_, role) in self.uses.items():
            for own in self.numbers[name].questions():
                hidden = [re.sub(r"\d", "9", v) for v in own.values]  # they are someone's values
                asked.append(replace(own, values=hidden) if name in self.variables else own)
            asked += [] if role is Role.BORN else self.dates[name].questions()
        yield from {q.id: q for q in asked}.values()

    def count(self, batch: list[pa.Array]) -> Counted:
        out = Counted(pd.DataFrame(), np.empty(0))
        kept = self.sifter.sift(batch, out)
        self.kept += len(kept.people)
        with ThreadPoolExecutor(1) as pool:
            keys = pool.submit(self._keys, kept.texts, out)
            encoded, days = self._encoded(kept, out)
            row, example = distinct(codes for codes, _ in encoded.values())
            each = dict(self._each(kept, days, out)) | keys.result()
        out.cells = pd.DataFrame(
            {
                name: pd.Categorical.from_codes(codes[example], pd.Index(labels, dtype=object))
                for name, (codes, labels) in encoded.items()
            }
        )
        out.count = np.bincount(row, kept.people if self.data.count else None).astype(np.int64)
        out.excerpt = self._excerpt(batch, kept, encoded, each)
        each.pop("amount.per", None)
        if each:
            out.spellings = {
                mark: text for own in self.spellings.values() for mark, text in own.items()
            }
            out.each = {name: [values] for name, values in (each | {"row": row}).items()}
        return out

    def _encoded(self, kept: Sifted, out: Counted) -> tuple[dict[str, Encoded], np.ndarray | None]:
        """The columns by which people are counted, and each row's date."""
        counted = [name for name, use in self.uses.items() if use.role in COUNTED]
        encoded = {name: self._encode(name, kept, out) for name in counted}
        if published := self.columns.published:
            fact = "decision" if published == "decision" else "above_median"
            encoded[fact] = self._encode(published, kept, out)
        if "data.date" not in kept.texts:
            return encoded, None
        days, which = self.dates["data.date"].read(kept.texts["data.date"])
        out.days = set(days[~np.isnat(days)].tolist())
        encoded["month"] = _recode(which, days.astype("datetime64[M]").astype(str).tolist())
        if "data.employer" in encoded:
            out.spans = _spans(encoded["data.employer"], days[which])
        return encoded, days[which] if self.data.one_per else None

    def _encode(self, name: str, kept: Sifted, out: Counted) -> Encoded:
        (column, role), group = self.uses[name], self.groups.get(name)
        if group and (group.edges or role is Role.BORN):
            codes, spellings = self._banded(name, group, kept, out)
        else:
            cells = kept.texts[name].dictionary_encode()
            codes, spellings = cells.indices.to_numpy(), cells.dictionary.to_pylist()
        if NOT_TEXT in spellings:
            raise InputError(f'Column "{column}" holds objects or bytes, not text.')
        if name == "truth" and self.open_truth and _like_a_number(codes, spellings):
            raise NumericTruth(column)
        refuse_too_many(name, column, len(spellings), MAX_STRATA if role is Role.JOB else None)
        return codes, spellings

    def _banded(self, name: str, group: GroupReader, kept: Sifted, out: Counted) -> Encoded:
        texts, day, at = kept.texts[name], group.attribute.day, f"{name}.at"
        if group.attribute.born:
            on = np.full(len(texts), day, "datetime64[D]")
            on = on if day else np.take(*self.dates[at].read(kept.texts[at]))
            codes, labels, values = from_births(texts, on, name, group, self.dates[name])
        else:
            codes, labels, values = from_numbers(texts, name, group, self.numbers[name])
        out.numbers[name] = Counter(pd.Series(kept.people).groupby(values).sum().to_dict())
        return _recode(codes, labels)

    def _each(
        self, kept: Sifted, days: np.ndarray | None, out: Counted
    ) -> Iterator[tuple[str, np.ndarray]]:
        """What has to be kept for each row, beside its keys."""
        texts, scored = kept.texts, self.columns.score and not self.columns.published
        if scored:
            yield "score", self.numbers["score"].read(texts["score"])
        if self.data.count and (scored or self.variables):
            yield "count", kept.people
        refuse_too_many_cells(self.kept, len(self.variables))
        for name, rule in self.variables.items():
            reader = None if rule.categorical else self.numbers[name]
            values = held(texts[name], reader, self.spellings[name])
            role = self.uses[name].role
            if len(self.spellings[name]) > (
                MAX_INPUT_LEVELS if role is Role.INPUT else MAX_SPELLINGS
            ):
                raise too_many(name, rule.column, role)
            yield from (
                self._on_one_scale(values, kept, out) if name == "amount" else [(name, values)]
            )
        if self.data.one_per:
            if (name := "data.one_per.date") in texts:
                yield "moment", self.dates[name].moments(texts[name])
            elif (name := "data.date") in texts:
                yield "moment", self.dates[name].moments(texts[name], days)

    def _on_one_scale(
        self, values: np.ndarray, kept: Sifted, out: Counted
    ) -> Iterator[tuple[str, np.ndarray]]:
        """The amount with its `times` and `per`, and what each row's was divided by."""
        amount, given, texts = defined(self.columns.amount), values <= MAX_NUMBER, kept.texts

        def checked(name: str, factor: np.ndarray, listed: bool = False) -> np.ndarray:
            lacking = given & ~(factor > 0)
            about = self.uses[name].column, texts[name].filter(lacking), kept.people[lacking]
            out.questions += factor_questions(*about, listed=listed)
            return np.where(lacking, np.nan, np.where(given, factor, 1))

        if (name := "amount.times") in texts and amount.times and amount.times.values:
            values = values * checked(name, listed_factors(amount.times, texts[name]), True)
        elif name in texts:
            values = values * checked(name, self.numbers[name].read(texts[name]))
        if (name := "amount.per") in texts:
            divided = self.sifter.passing("amount.per.where", kept, out)
            factor = self.numbers[name].read(pc.if_else(divided, texts[name], ""))
            values = values / (factor := checked(name, np.where(divided, factor, 1)))
            yield name, factor
        yield "amount", values

    def _keys(self, texts: dict[str, pa.Array], out: Counted) -> dict[str, np.ndarray]:
        """Each row's hashes. Until `match` is stated, the loose ones show whether it matters."""
        match, found, columns = self.data.match, {}, dict[int, KeyColumn]()
        keys_of, at = partial(KeyColumn, unknown=self.data.unknown_keys), self.sifter.at
        for kind, role in (("person", Role.PERSON), ("key", Role.MERGE_KEY)):
            names = [name for name, use in self.uses.items() if use.role is role]
            if own := [columns.setdefault(at[name], keys_of(texts[name])) for name in names]:
                found[kind] = hashed(own, match)
                if not match:
                    plain = all(keys.loose is keys.exact for keys in own)
                    found[f"{kind}.loose"] = found[kind] if plain else hashed(own, "loose")
        if "data.id" in texts and not self.columns.published:
            ids = keys_of(texts["data.id"] if match else pc.ascii_upper(texts["data.id"]))
            found["id"] = hashed([ids], match)
            columns.setdefault(at["data.id"], ids)
        for i, keys in columns.items():
            out.questions += keys.questions(self.sheet.header[i])
        return found

    def _excerpt(
        self,
        batch: list[pa.Array],
        kept: Sifted,
        encoded: Mapping[str, Encoded],
        each: Mapping[str, np.ndarray],
    ) -> Excerpt:
        share = share_to_keep(self.kept * self.thinner, len(self.sheet.header))
        draws = self.draws.random(len(kept.people), dtype=np.float32)
        at = np.flatnonzero(draws < share)

        def text(cells: pa.Array, rows: np.ndarray) -> ExtensionArray:
            return pd.array(cells.take(rows), "str")  # with no Python object for each cell

        read = {*encoded, *each, *self.columns.having(Role.ID, Role.PERSON)}
        used: dict[str, Any] = {n: text(own, at) for n, own in kept.texts.items() if n not in read}
        used |= {name: text(pa.array(labels), own[at]) for name, (own, labels) in encoded.items()}
        used |= {name: own[at] for name, own in each.items()} | {"people": kept.people[at]}
        unused = {name: text(batch[i], kept.rows[at]) for name, i in self.unused.items()}
        return Excerpt(pd.DataFrame(used, draws[at]), pd.DataFrame(unused, draws[at]), share)


def _like_a_number(codes: np.ndarray, spellings: list[str]) -> bool:
    """Not a yes and a no with a few codes beside them."""
    numbers = {i: key(text) for i, text in enumerate(spellings) if is_number(text)}
    if len({*numbers.values()}) < 4:
        return False
    rows = np.bincount(codes)
    plain = [i for i, text in numbers.items() if text in ("0", "1")]
    return bool(rows[plain].sum() < 0.8 * rows[[*numbers]].sum())


def refuse_too_many(name: str, column: str, values: int, most: int | None = None) -> None:
    if values > (most := most or MAX_SPELLINGS):
        raise InputError(
            f'`{name}` names the column "{column}", which has over {most:,} different values. '
            "Is it an ID, a score or free text? Name a column of a few repeated values, or cut a "
            "number into groups with `bands`. For birth dates, write `born` in place of `column`."
        )


def _spans(employers: Encoded, days: np.ndarray) -> set[tuple[str, dt.date]]:
    ends = pd.Series(days).groupby(employers[0]).agg(["min", "max"]).stack().dropna()
    return {(employers[1][code], day.date()) for (code, _), day in ends.items()}


def _recode(codes: np.ndarray, labels: list[str]) -> Encoded:
    """The same column, when some of its labels have become equal."""
    renumber, once = pd.factorize(np.array(labels, dtype=object))
    return renumber.astype(np.int32)[codes], list(once)
