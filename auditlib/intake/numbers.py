"""Numbers as people write them: 0.87, 0,87, 87%, 1,234.5 and 1 234,5."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditlib.errors import InputError
from auditlib.results.questions import Area, Doubt, Question, answer
from auditlib.settings.vocabulary import key, tidy, vocabulary

PERCENT = Doubt("percent.COLUMN", Area.NUMBERS, "`85%` stands beside `80`.", "`percent`")
DECIMAL = Doubt("decimal.COLUMN", Area.NUMBERS, "`1.200` stands beside `950`.", "`decimal`")
CURRENCY = Doubt("currency.COLUMN", Area.NUMBERS, "An amount has two currencies' signs.")
MAX_NUMBER = 1e100
_PLAIN = r"-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
_EITHER_WAY = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"
"""1,234 and 1.234: a thousand and more, or one and a bit."""
_SYMBOLS = "[$€£¥'\N{RIGHT SINGLE QUOTATION MARK} ]"
_MARKS = {"point": ".", "comma": ","}


def _grouped(separator: str, mark: str) -> str:
    return rf"[-+]?[1-9]\d{{0,2}}(\{separator}\d{{3}})+(\{mark}\d*)?"


def _bare(text: str) -> str:
    text = re.sub(_SYMBOLS, "", normalize("NFKC", tidy(text))).replace("\N{MINUS SIGN}", "-")
    return re.sub(r"^\((.+)\)$", r"-\1", text)


def _mark_shown(text: str) -> str | None:
    """The decimal mark that this number proves, if it proves one."""
    if re.fullmatch(r"\W*[$£] ?\d{1,3},\d{3}\W*", text):
        return "."
    text = _bare(text).removesuffix("%")
    if not re.fullmatch(_EITHER_WAY, text):
        for mark, other in ((".", ","), (",", ".")):
            if re.fullmatch(rf"{_grouped(other, mark)}|[-+]?\d*\{mark}\d+([eE].+)?", text):
                return mark
    return None


@dataclass
class NumberReader:
    """Reads one column of one file. A number that could be read two ways follows the column's
    other numbers, or the `decimal` setting; with neither it is an error."""

    column: str
    decimal: str | None = None
    semicolons: bool = False
    whole: bool = False
    percent: str | None = None
    usual_percent: str = "share"
    unknown: Sequence[str] = ()
    """Values that stand for no number."""

    def __post_init__(self) -> None:
        self.mark = _MARKS.get(self.decimal or "")
        self._seen: Counter[str] = Counter()
        self._examples: dict[str, str] = {}
        self._currencies: set[str] = set()

    def read(self, texts: pa.Array) -> np.ndarray:
        """The numbers, with NaN for a blank, n/a or infinity."""
        texts = blanked(texts, self.unknown)
        values = self._read(texts)
        if np.any(np.abs(values) > MAX_NUMBER):
            raise InputError(
                f'Column "{self.column}" has a number beyond {MAX_NUMBER:g}, the limit. If it is a '
                "code for a missing value, leave it blank."
            )
        percents = pc.match_substring(texts, "%")
        self._note("percent", texts, percents)
        odd = (
            np.abs(values) > 1
            if self.usual_percent == "share"
            else (values != 0) & (np.abs(values) < 1)
        )
        self._note("other scale", texts, pc.and_not(pa.array(odd), percents))
        if self.mark is None and not self._seen["decimal"]:
            dotted, either = pc.match_substring(texts, "."), _is(texts, rf"\s*{_EITHER_WAY}\s*")
            self._note("either", texts, pc.and_(dotted, either))
            self._note("decimal", texts, pc.and_not(dotted, either))
            self._note("whole", texts, pc.and_not(pa.array(np.abs(values) >= 1), dotted))
        return values

    def _note(self, kind: str, texts: pa.Array, which: pa.Array) -> None:
        if count := which.true_count:
            self._seen[kind] += count
            self._examples.setdefault(kind, tidy(texts[pc.index(which, True).as_py()].as_py()))

    def questions(self) -> Iterator[Question]:
        """Numbers with two readings, once the whole column has been read."""
        seen, column = self._seen, self.column

        def ask(doubt: Doubt, kinds: tuple[str, str], now: str, lines: dict[str, str]) -> Question:
            return doubt(
                f'Column "{column}" mixes numbers such as {{values}}.',
                f"For now {now}.",
                [answer(when, "data", line) for when, line in lines.items()],
                seen[kinds[0]],
                column,
                [self._examples[kind] for kind in kinds],
            )

        if seen["percent"] and seen["other scale"] and not self.percent:
            options = {"If 85% means 85": "percent: whole", "If it means 0.85": "percent: share"}
            now = "85% is 0.85" if self.usual_percent == "share" else "85% is 85"
            yield ask(PERCENT, ("percent", "other scale"), now, options)
        if len(self._currencies) > 1:
            seen_here = f'Column "{column}" mixes the currencies {{values}}.'
            fix = "Put it in one currency, or keep one with `data.where`."
            about = seen_here, "For now the signs are ignored.", [fix], 0, column
            yield CURRENCY(*about, sorted(self._currencies))
        if seen["either"] and seen["whole"] and not seen["decimal"] and self.mark is None:
            options = {
                "If 1.200 is over a thousand": "decimal: comma",
                "If it is 1.2": "decimal: point",
            }
            yield ask(DECIMAL, ("either", "whole"), "1.200 is 1.2", options)

    def _read(self, texts: pa.Array) -> np.ndarray:
        doubtful = self.mark == "," or (self.mark is None and (self.semicolons or self.whole))
        if not doubtful:
            with suppress(pa.ArrowInvalid):
                return _finite(nulled(texts).cast(pa.float64()))
        texts = pc.utf8_trim_whitespace(texts)
        dotted = pc.replace_substring(texts, ",", ".")
        simple = pc.and_not(_is(dotted, _PLAIN), _is(texts, _EITHER_WAY))
        values = _finite(pc.if_else(simple, dotted, None).cast(pa.float64()))
        others = texts.filter(pc.invert(simple)).dictionary_encode()
        spellings = others.dictionary.to_pylist()
        self._currencies |= {*"$€£¥"} & {*"".join(spellings)}
        if self.mark is None:
            marks = {m for m in ".," if pc.any(pc.match_substring(texts.filter(simple), m)).as_py()}
            self._learn(marks, spellings)
        read = np.array([self.one(text) for text in spellings], dtype=float)
        values[~simple.to_numpy(zero_copy_only=False)] = read[others.indices.to_numpy()]
        return values

    def _learn(self, marks: set[str], spellings: list[str]) -> None:
        marks = marks | set(filter(None, map(_mark_shown, spellings)))
        if len(marks) == 1:
            self.mark = marks.pop()

    def one(self, original: str) -> float:
        text = _bare(original)
        if vocabulary().is_blank(original) or text.lower().lstrip("+-") in (
            "inf",
            "infinity",
            "none",
        ):
            return math.nan
        digits = text.removesuffix("%")
        mark = _mark_shown(original) or self.mark or self._assumed_mark(digits, original)
        separator = "," if mark == "." else "."
        if re.fullmatch(_grouped(separator, mark), digits):
            digits = digits.replace(separator, "")
        digits = digits.replace(mark, ".").removeprefix("+")
        if not re.fullmatch(_PLAIN, digits) or (text.endswith("%") and "e" in digits.lower()):
            raise InputError(
                f'Column "{self.column}" should hold numbers, but has "{original[:60]}". '
                "Correct it, or list it under the setting that names this column: a score has "
                "`unknown`, and `times` has `values`."
            )
        return float(
            f"{digits}e-2"
            if text.endswith("%") and (self.percent or self.usual_percent) != "whole"
            else digits
        )

    def _assumed_mark(self, digits: str, original: str) -> str:
        """With no evidence, 1.234 is a decimal score and 1,234 is a count of thousands."""
        usual = "," if self.whole else "."
        if re.fullmatch(_EITHER_WAY, digits) and (self.semicolons or usual not in digits):
            raise InputError(
                f'Column "{self.column}" has "{original}", which could be thousands or a decimal. '
                "Under `data`, add `decimal: point` (1,234.5) or `decimal: comma` (1.234,5)."
            )
        return "."


def unambiguous(number: str) -> str:
    """A typed number's text, with a zero added if it could pass for thousands: 1.1250."""
    return f"{number}0" if re.fullmatch(_EITHER_WAY, number) else number


def is_number(text: str) -> bool:
    return bool(re.fullmatch(r"-?\d+([.,]\d+)*", _bare(text)))


def _is(texts: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(texts, f"^{pattern}$")


def blanked(texts: pa.Array, values: Sequence[str]) -> pa.Array:
    """With an empty cell for each of these values, in any spelling."""
    if not values:
        return texts
    listed = "|".join(re.escape(key(text)).replace(r"\ ", "[-_ ]+") for text in values)
    return pc.if_else(_is(texts, rf"(?i)\s*({listed})(\.|[.,]0+)?\s*"), "", texts)


def nulled(texts: pa.Array) -> pa.Array:
    """With a null for each empty cell."""
    empty = pc.equal(texts, "")
    return pc.if_else(empty, None, texts) if empty.true_count else texts


def _finite(numbers: pa.Array) -> np.ndarray:
    values = numbers.to_numpy(zero_copy_only=False)
    return np.where(np.isfinite(values), values, np.nan)
