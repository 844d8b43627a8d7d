"""Columns that are kept for each row: an amount, a numeric truth, controls and those to search.

A cell is a number, a band such as "30%-<36%", a word or a blank. What the column is depends on all
its cells, so they are held as they come and read at the end.
"""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from hashlib import blake2b

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from auditlib.disclosure import for_a_question, has_identifier
from auditlib.errors import InputError
from auditlib.intake.files import NOT_TEXT
from auditlib.intake.labels import commonest_spellings, natural_order
from auditlib.intake.number_questions import Numbers, number_questions
from auditlib.intake.numbers import MAX_NUMBER, NumberReader
from auditlib.results import words as w
from auditlib.results.questions import Area, Doubt, Question, answer, listing, typed
from auditlib.rows import Variable
from auditlib.settings.columns import Control
from auditlib.settings.roles import LISTS, Role
from auditlib.settings.vocabulary import key, tidy, vocabulary, words_of

WORDS = Doubt(
    "values.COLUMN", Area.NUMBERS, "A few words stand among numbers or bands.", "`unknown`"
)
KIND = Doubt("kind.COLUMN", Area.NUMBERS, "A control's numbers may be codes.", "`categorical`")
BANDS = Doubt("bands.COLUMN", Area.NUMBERS, "Many numbers are mixed with bands.", "`categorical`")
MAX_LEVELS = 300
MAX_INPUT_LEVELS = 50_000
"""More than there are ZIP codes."""
MAX_CELLS = 35_000_000
MOST_CODES = 10
"""Whole numbers with no more different values than this may be codes."""
_NUMBER = r"^[\s(+\-−$€£¥]*[.,]?\d[\d.,'’\s\x{a0}\x{202f}]*([eE][-+]?\d+)?[\s%)$€£¥]*$"  # noqa: RUF001
_EDGE = r"[$€£]?(\d+(?:,\d{3})*(?:\.\d+)?)%?"
_BAND = re.compile(
    rf"(?:{_EDGE} ?(?:-|\u2013|to) ?(?:<=?|under |less than )? ?{_EDGE}"
    rf"|(?:[<>]=?|[≤≥]|under|over|less than|more than|greater than|at least|up to|below|above)"
    rf" ?{_EDGE}"
    rf"|{_EDGE} ?(?:\+|(?:and|or) (?:over|more|above|under|less|below)))(?: years?| months?)?"
)
_DATE = r"\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{2,4}"


def held(texts: pa.Array, reader: NumberReader | None, spellings: dict[float, str]) -> np.ndarray:
    """A batch's cells as one array. Any that is not a number, and with no `reader` every one,
    stands as a figure beyond the limit on numbers, under which `spellings` gets its text."""
    numeric = _look_numeric(texts) if reader else pa.repeat(False, len(texts))
    if reader and numeric.false_count == 0:
        return reader.read(texts)
    values, mask = np.empty(len(texts)), np.asarray(numeric, dtype=bool)
    if reader:
        values[mask] = reader.read(texts.filter(numeric))
    others = texts.filter(pc.invert(numeric)).dictionary_encode()
    words = others.dictionary.to_pylist()
    digests = (blake2b(text.encode(), digest_size=6).digest() for text in words)
    marks = np.array([MAX_NUMBER * (2 + int.from_bytes(own)) for own in digests])
    values[~mask] = marks[others.indices.to_numpy()]
    spellings.update(zip(marks.tolist(), words, strict=True))
    return values


def _look_numeric(texts: pa.Array) -> pa.Array:
    with suppress(pa.ArrowInvalid):  # plain numbers and blanks, for which the pattern is slow
        for some in (texts[:50], texts):  # a cast is slower still for each cell that fails
            plain = pc.if_else(pc.equal(some, ""), None, some).cast(pa.float64())
        if not pc.is_finite(plain).false_count:
            return plain.is_valid()
    return pc.match_substring_regex(texts, _NUMBER)


def too_many(setting: str, column: str, role: Role) -> InputError:
    if role is Role.INPUT:
        return InputError(
            f'`{setting}` names the column "{column}", which has over {MAX_INPUT_LEVELS:,} '
            "categories, the limit. Is it free text?"
        )
    return InputError(
        f'`{setting}` names the column "{column}", which has over {MAX_LEVELS} different values '
        "that are not all numbers, which is the limit. To hold so many jobs equal, name the column "
        "under `by` instead. Otherwise use a broader one, or a number such as years of service."
    )


def refuse_too_many_cells(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"The rows times the columns that are kept for each row come to over "
            f"{MAX_CELLS:,}, the limit. Name fewer columns, or keep fewer rows with `data.where`."
        )


def _middle(text: str) -> float | None:
    """Of a band. One that is open at one end stands at its edge."""
    found = _BAND.fullmatch(key(text))
    edges = [float(own.replace(",", "")) for own in found.groups() if own] if found else []
    return sum(edges) / len(edges) if edges else None


class Cells:
    """One whole column. After `variable()` or `number()`, `questions` has what is in doubt."""

    def __init__(
        self,
        setting: str,
        role: Role,
        rule: Control,
        values: np.ndarray,
        spellings: Mapping[float, str],
        count: np.ndarray,
    ) -> None:
        self.setting, self.role, self.rule, self.name = setting, role, rule, rule.column
        self.questions: list[Question] = []
        self.only_numbers = role in (Role.QUANTITY, Role.OTHER_SCORE)
        self._words = words_of(self.name)
        self.which, self.distinct = pd.factorize(values + 0.0, sort=True, use_na_sentinel=False)
        self.people = np.bincount(self.which, count).astype(np.int64)
        unknown, words = {*map(key, rule.unknown)}, vocabulary()
        first = int(np.searchsorted(self.distinct, MAX_NUMBER, side="right"))
        texts = {
            i: spellings.get(v, "") for i, v in enumerate(self.distinct[first:].tolist(), first)
        }
        if NOT_TEXT in texts.values():
            raise InputError(f'Column "{self.name}" holds objects or bytes, not text.')
        unknown |= {"", *words.blank, *words.unknown} - {*map(key, rule.keep)}
        self.texts = {i: text for i, text in texts.items() if key(text) not in unknown}
        self.bands = {i: at for i, text in self.texts.items() if (at := _middle(text)) is not None}
        codes = [float(own) for own in unknown if re.fullmatch(r"-?\d+(\.\d+)?", own)]
        self.numbers = np.flatnonzero(~np.isin(self.distinct[:first], codes))

    def variable(self, rows: int) -> Variable:
        """Numbers if most of its different values are; categories if it also has bands."""
        stated, words = self.rule.categorical, {i for i in self.texts if i not in self.bands}
        if not len(self.numbers) + len(self.texts):
            raise InputError(f'`{self.setting}` names the column "{self.name}", which is empty.')
        self._refuse_ids(rows)
        kinds = len({key(self.texts[i]) for i in words})
        worded = len(self.numbers) + len(self.bands) <= kinds and len(self.numbers) <= MOST_CODES
        if (
            stated is None
            and sum(bool(re.match(_DATE, text)) for text in self.texts.values()) > MOST_CODES
        ):
            raise InputError(
                f'`{self.setting}` names the column "{self.name}", which holds dates. Use a '
                "number, such as years of service."
            )
        if stated or (stated is None and worded):
            return self._categories()
        if self.bands and stated is None:
            if len(self.numbers) + len(self.bands) <= 5 * MOST_CODES:
                kept = r"\d" if len(self.numbers) else r"^(?!exempt$|not applicable$)"
                self._leave_out({i for i in words if not re.search(kept, key(self.texts[i]))})
                return self._categories()
            seen = "mixes many numbers with bands such as {values}."
            now = "a band is the number at its middle, or at its edge if it has one edge."
            self._ask(BANDS, seen, now, self.bands, self._either("to agree", "if each is its own"))
        elif stated is None and self._may_be_codes():
            seen, now = "has whole numbers, which may be codes.", "they are quantities."
            self._ask(
                KIND, seen, now, {}, self._either("if they are quantities", "if they are codes")
            )
        return self.number()

    def number(self) -> Variable:
        if not len(self.numbers) + len(self.bands):
            raise InputError(f'`{self.setting}` names the column "{self.name}", with no numbers.')
        self._leave_out({i for i in self.texts if i not in self.bands})
        numbers = self.distinct[self.numbers], self.people[self.numbers]
        self.questions += number_questions(Numbers(self.name, *numbers, self._no_value))
        read = np.full(len(self.distinct), np.nan)
        read[self.numbers], read[[*self.bands]] = (
            self.distinct[self.numbers],
            [*self.bands.values()],
        )
        read_as = (
            "numbers, with each band at its middle or its one edge" if self.bands else "numbers"
        )
        return Variable(self.name, read[self.which], None, read_as)

    def _categories(self) -> Variable:
        most = MAX_INPUT_LEVELS if self.role is Role.INPUT else MAX_LEVELS
        if len(self.numbers) > most:
            raise too_many(self.setting, self.name, self.role)
        texts = {int(i): w.exact(self.distinct[i]) for i in self.numbers} | self.texts
        labels = commonest_spellings({text: int(self.people[i]) for i, text in texts.items()})
        if len(labels) > most:
            raise too_many(self.setting, self.name, self.role)
        order = {own: i for i, own in enumerate(sorted(labels, key=natural_order))}
        codes = np.full(len(self.distinct), -1, dtype=np.int16 if len(order) < 2**14 else np.int32)
        codes[[*texts]] = [order[key(text)] for text in texts.values()]
        read_as = w.counted(len(order), "category", "categories")
        read_as += ", one for each band or number" if self.bands and len(self.numbers) else ""
        return Variable(self.name, codes[self.which], [labels[own] for own in order], read_as)

    def _refuse_ids(self, rows: int) -> None:
        numbers, texts = self.distinct[self.numbers], self.texts.values()
        whole = len(numbers) > 30 and bool((numbers % 1 == 0).all())
        named = self._words & {*vocabulary().id_words} and len(numbers) > rows / 4
        serial = whole and len(numbers) > 0.9 * rows and np.median(np.diff(numbers)) == 1
        worded = len(texts) >= max(rows, 10) or len(texts) > max(rows / 2, 30)
        worded &= self.role is not Role.INPUT or len(texts) >= rows  # a school can be rare
        counted = rows < self.people.sum()
        if any(map(has_identifier, texts)) or (
            not counted
            and (worded or (self.rule.categorical is None and whole and (named or serial)))
        ):
            unless = " If it is a quantity, give it `categorical: false`." if whole else ""
            raise InputError(
                f'`{self.setting}` names the column "{self.name}", which seems to be an ID: it '
                f"tells individuals apart, so nobody is like anybody else. Remove it.{unless}"
            )

    def _may_be_codes(self) -> bool:
        numbers, words = self.distinct[self.numbers], vocabulary()
        if len(numbers) < 3 or (numbers % 1).any():
            return False
        suspect = len(numbers) <= MOST_CODES or bool(self._words & {*words.code_words})
        return suspect and not self._words & {*words.quantity_words}

    def _leave_out(self, words: set[int]) -> None:
        """Words among numbers."""
        if words:
            seen, now = "has {values} among its numbers.", "those rows have no value."
            answers = [self._no_value(self._printable(words))]
            if not self.only_numbers:
                answers.append(self._answer("If each value is a category", "categorical: true"))
            self._ask(WORDS, seen, now, words, answers)
            self.texts = {i: text for i, text in self.texts.items() if i not in words}

    def _no_value(self, shown: list[str]) -> str:
        listed = listing([*self.rule.unknown, *shown])
        return self._answer("If that means no value", f"unknown: {listed}")

    def _printable(self, which: Collection[int]) -> list[str]:
        people: dict[str, int] = {}
        for i in which:
            people[tidy(self.texts[i])] = people.get(tidy(self.texts[i]), 0) + int(self.people[i])
        return for_a_question(people)

    def _answer(self, when: str, line: str) -> str:
        under = {role: name for name, role in LISTS.items()}.get(self.role)
        how = f"under `{under}` write it as `{{column: {typed(self.name)}, {line}}}`"
        return answer(when, self.setting, line, how if under else "")

    def _either(self, numbers: str, categories: str) -> list[str]:
        said = {numbers: "false", categories: "true"}
        return [self._answer(w.capital(when), f"categorical: {it}") for when, it in said.items()]

    def _ask(
        self,
        doubt: Doubt,
        seen: str,
        now: str,
        which: Collection[int],
        answers: list[str],
    ) -> None:
        people = int(self.people[[*which] or self.numbers].sum())
        about = f'Column "{self.name}" {seen}', f"For now {now}", answers, people, self.name
        self.questions.append(doubt(*about, self._printable(which)))
