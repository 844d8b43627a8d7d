"""Dates in their usual spellings. A time of day only ever puts rows in order."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from auditlib.errors import InputError
from auditlib.intake.numbers import nulled
from auditlib.results.questions import Area, Doubt, Question, answer
from auditlib.settings.vocabulary import tidy, vocabulary

DATES = Doubt(
    "dates.COLUMN",
    Area.NUMBERS,
    "Dates are outside 1960 to 2100, are day numbers before 1990, or lie closer together with "
    "the year first.",
    "`date_format`",
)
TIME_ZONES = Doubt(
    "zones.COLUMN",
    Area.NUMBERS,
    "Times to be put in order are in several named zones, not all of them UTC or US ones.",
)
_TIME = r"(T|,? +(at )?|:)\d{1,2}:\d\d.*$| \d\d?\.\d\d\.\d\d([.,]\d+)?( .*)?$|([-+]\d\d:\d\d|Z)$"
"""As ISO 8601 and SAS write it; as Oracle does; and a bare time zone, as Workday has."""
_CLOCK = (
    r"(?i)[T :](?P<h>\d\d?)[:.](?P<m>\d\d)(?:[:.](?P<s>\d\d(?:\.\d+)?))?"
    r"(?: ?(?P<half>[ap])\.?m\.?)?(?: ?(?P<zh>[-+]\d\d):?(?P<zm>\d\d))?"
    r" *(?P<zone>[ a-z/_]*)$"
)
_ZONES = {"": 0, "Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "EDT": -4, "EST": -5, "CDT": -5, "CST": -6}
_ZONES |= {"MDT": -6, "MST": -7, "PDT": -7, "PST": -8}
"""Hours from UTC of the names that RFC 5322 defines. Others, such as IST, have several meanings."""
_SERIAL = r"\d{5}([.,]\d+)?"
_EXCEL_EPOCH = dt.date(1899, 12, 30)


@lru_cache(maxsize=100_000)
def readings(text: str) -> dict[str, dt.date]:
    """What a spelling means under each order of day and month that makes it a date."""
    text = tidy(text)
    if match := re.fullmatch(r"(\d\d?)[-/. ]+(\d\d?)[-/. ]+(\d{4}|\d\d)\.?", text):
        a, b, year = map(int, match.groups())
        year = parser.parserinfo().convertyear(year) if year < 100 else year
        orders = {"day_first": _date(year, b, a), "month_first": _date(year, a, b)}
        return {order: date for order, date in orders.items() if date}
    date = _unambiguous(text)
    return dict.fromkeys(("day_first", "month_first"), date) if date else {}


def _unambiguous(text: str) -> dt.date | None:
    year_first = r"(\d{4})[-/.](\d\d?)(?:[-/.](\d\d?))?"
    if match := re.fullmatch(year_first, text) or re.fullmatch(r"(\d{4})(\d\d)(\d\d)", text):
        return _date(*map(int, match.groups("1")))
    if re.fullmatch(r"[1-6]\d{4}([.,]\d+)?", text):  # a date that lost its format in Excel
        return _EXCEL_EPOCH + dt.timedelta(days=int(text[:5]))
    if re.search("[A-Za-z]{3}", text):
        with suppress(ValueError, OverflowError):
            # Two defaults show whether the text itself gave the year and the month.
            first, second = (
                parser.parse(text, default=dt.datetime(2000 + i, i, 1), ignoretz=True)
                for i in (1, 3)
            )
            return first.date() if first == second else None
    return None


def _date(year: int, month: int, day: int) -> dt.date | None:
    with suppress(ValueError):
        return dt.date(year, month, day)
    return None


def _year_first(days: Mapping[str, dt.date]) -> str | None:
    """A format with the year first, if it fits every date and brings them closer together."""
    mark = next((found[1] for text in days if (found := re.match(r"\d\d([-/.])", text))), None)
    with suppress(ValueError):
        form = f"%y{mark}%m{mark}%d"
        other = [dt.datetime.strptime(text, form) for text in days]
        if mark and max(other) - min(other) < max(days.values()) - min(days.values()):
            return form
    return None


def _days(texts: pa.Array, time: str = _TIME) -> tuple[list[str], np.ndarray]:
    """The distinct days as they are spelt, and which each row has."""
    moments = texts.dictionary_encode()
    days = pc.replace_substring_regex(moments.dictionary, time, "").dictionary_encode()
    return days.dictionary.to_pylist(), days.indices.to_numpy()[moments.indices.to_numpy()]


def _iso(texts: pa.Array) -> pa.Array | None:
    """Timestamps, if every cell is blank or ISO 8601 with no zone. This is many times quicker."""
    with suppress(pa.ArrowInvalid):
        texts[:100].filter(pc.not_equal(texts[:100], "")).cast("timestamp[us]")  # fail early
        return nulled(texts).cast("timestamp[us]")
    return None


def _seconds(texts: pa.Array, zones: set[str]) -> np.ndarray:
    """Each time of day, less any offset from UTC. It is 0 where there is none. The names of time
    zones are added to `zones`."""
    parts = pc.extract_regex(texts, _CLOCK)
    named = pc.utf8_trim_whitespace(pc.ascii_upper(pc.struct_field(parts, "zone")))
    zones.update(named.drop_null().unique().to_pylist())
    named = named.fill_null("").dictionary_encode()
    offset = np.array([_ZONES.get(name, 0) for name in named.dictionary.to_pylist()])[named.indices]
    serial = pc.extract_regex(texts, r"^\s*\d{5}[.,](?P<part>\d+)\s*$")  # a part of a day
    part = pc.binary_join_element_wise("0.", pc.struct_field(serial, "part"), "").cast("float64")

    def number(name: str) -> np.ndarray:
        digits = pc.struct_field(parts, name)
        return (
            pc.if_else(pc.equal(digits, ""), None, digits).cast("float64").fill_null(0).to_numpy()
        )

    half = pc.ascii_lower(pc.struct_field(parts, "half")).fill_null("")
    am, pm = (np.asarray(pc.equal(half, letter), dtype=bool) for letter in "ap")
    hours = np.where(am | pm, number("h") % 12 + 12 * pm, number("h"))
    hours -= np.where(number("zh") != 0, number("zh"), offset)
    minutes = number("m") - np.copysign(number("zm"), number("zh"))
    return 86_400 * part.fill_null(0).to_numpy() + 3600 * hours + 60 * minutes + number("s")


@dataclass
class DateReader:
    """Reads one column of one file. 01/02/2026 follows the `date_order` setting, or a date in the
    column that can be read only one way; with neither it is an error."""

    column: str
    order: str | None
    whole_column: Callable[[], Iterable[pa.Array]]
    format: str | None = None
    block: str = "data"
    """Where the audit file has this file's settings."""
    _rows: Counter[str] = field(default_factory=Counter)
    _zones: set[str] = field(default_factory=set)

    def read(self, texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
        """The distinct days, NaT for a blank, and which each row has."""
        if not self.format and (stamps := _iso(texts)):
            days = stamps.cast("date32").dictionary_encode(null_encoding="encode")
            spellings = days.dictionary.cast("string").fill_null("").to_pylist()
            which = days.indices.to_numpy()
        else:
            timed = re.search("%[HI]", self.format or "")
            spellings, which = _days(texts, "^$" if timed else _TIME)
        self._rows.update(dict(zip(spellings, np.bincount(which).tolist(), strict=False)))
        return np.array(list(map(self.one, spellings)), dtype="datetime64[D]"), which

    def moments(self, texts: pa.Array, days: np.ndarray | None = None) -> np.ndarray:
        """Each row's date and time in seconds, or NaN for a blank. Give its `days` if they have
        been read."""
        if days is None:
            days = np.take(*self.read(texts))
        if not self.format and (stamps := _iso(texts)):
            seconds = stamps.cast("int64").fill_null(0).to_numpy() % (86_400 * 10**6) / 10**6
        else:
            each = texts.dictionary_encode()
            seconds = _seconds(each.dictionary, self._zones)[each.indices.to_numpy()]
        return (days - np.datetime64(0, "D")) / np.timedelta64(1, "s") + seconds

    def one(self, text: str) -> dt.date | None:
        if self.format and not vocabulary().is_blank(text):
            return self._as_stated(tidy(text), self.format)
        options = readings(text)
        if not options and vocabulary().is_blank(text):
            return None
        if not options:
            raise InputError(
                f'Column "{self.column}" should hold dates, but has "{text[:60]}". Correct it or '
                f"leave it blank, or give `{self.block}.date_format`."
            )
        if len(options) == 2 and len(set(options.values())) == 1:
            return options["day_first"]
        self.order = self.order or self._order_shown(text)
        if self.order not in options:
            raise InputError(
                f'Column "{self.column}" has "{text}", which does not fit the '
                f"{self.order.replace('_', '-')} order of its other dates or of "
                f"`{self.block}.date_order`."
            )
        return options[self.order]

    def _as_stated(self, text: str, form: str) -> dt.date:
        try:
            if form.startswith("days since "):
                return dt.date.fromisoformat(form[-10:]) + dt.timedelta(days=float(text))
            return dt.datetime.strptime(text, form).date()
        except (ValueError, OverflowError, re.error):
            raise InputError(
                f'Column "{self.column}" has "{text[:60]}", which does not fit '
                f"`{self.block}.date_format`."
            ) from None

    def questions(self) -> Iterator[Question]:
        """Dates that are out of living range, or that lie closer together with the year first."""
        if len(self._zones) > 1 and self._zones - {*_ZONES}:
            yield TIME_ZONES(
                f'Column "{self.column}" has times in several zones, not all of them known.',
                "For now an unknown zone is taken as UTC, so rows may be put in the wrong order.",
                ["Export the times in one zone, or with offsets such as +01:00."],
                column=self.column,
            )
        days = {text: day for text in self._rows if (day := self.one(text))}
        odd = [
            text
            for text, day in days.items()
            if not (1990 if re.fullmatch(_SERIAL, text) else 1960) <= day.year <= 2100
        ]
        formats = {"R": "days since 1970-01-01", "Stata or SAS": "days since 1960-01-01"}
        answers: list[str] = [
            answer(f"If they are from {program}", self.block, f"date_format: {form}")
            for program, form in formats.items()
            if any(re.fullmatch(_SERIAL, text) for text in odd)
        ] or ["If they stand for no date, leave them blank."]
        if not odd and (form := _year_first(days)):
            odd = list(days)
            usual = form[2].join(
                ("%m", "%d", "%y") if self.order == "month_first" else ("%d", "%m", "%y")
            )
            answers = [
                answer("If the year is first", self.block, f'date_format: "{form}"'),
                answer("If it is last", self.block, f'date_format: "{usual}"'),
            ]
        if odd and not self.format:
            first = min(odd)
            yield DATES(
                f'Column "{self.column}" has dates that may be misread, such as {{values}}.',
                f"For now that is {days[first]}.",
                answers,
                sum(self._rows[text] for text in odd),
                self.column,
                [first],
            )

    def _order_shown(self, example: str) -> str:
        for texts in self.whole_column():
            for options in map(readings, _days(texts)[0]):
                if len(options) == 1:
                    return next(iter(options))
        raise InputError(
            f'The dates in column "{self.column}", such as "{example}", could have the day or the '
            f"month first. Under `{self.block}`, add `date_order: day_first` or "
            "`date_order: month_first`."
        )
