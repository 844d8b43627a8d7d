"""An attribute that is a number, cut into bands; and an age from a date or a year of birth."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from auditlib.errors import InputError
from auditlib.intake.dates import DateReader
from auditlib.intake.labels import NEAR_EDGE, GroupReader, band_labels
from auditlib.intake.numbers import NumberReader, is_number
from auditlib.settings.vocabulary import key

Banded = tuple[np.ndarray, list[str], np.ndarray]
"""Each row's place in a list of labels, those labels, and each row's number or NaN."""


def from_numbers(texts: pa.Array, setting: str, group: GroupReader, reader: NumberReader) -> Banded:
    """Whatever is not a number keeps its spelling, since it may be a band already."""
    cells = texts.dictionary_encode()
    labels, most = cells.dictionary.to_pylist(), group.known.most
    values, bands = np.full(len(labels), np.nan), band_labels(group.edges)
    for i, text in enumerate(labels):
        if is_number(text) and group.is_plain(text):
            values[i] = reader.one(text)
            if most is not None and not 0 <= values[i] <= most:
                raise _out_of_range(setting, reader.column, text, values[i], most)
            labels[i] = bands[np.searchsorted(group.edges, values[i], side="right")]
    which = cells.indices.to_numpy()
    return which, labels, values[which]


def _out_of_range(setting: str, column: str, text: str, value: float, most: float) -> InputError:
    if 1900 <= value <= 2100:
        return InputError(
            f'Column "{column}" seems to hold years of birth. Under `{setting}`, write `born` in '
            "place of `column`."
        )
    return InputError(
        f'Column "{column}" has {text}, outside 0 to {most:g}. Correct it or, if it is a code for '
        f"a missing value, add `unknown: [{text}]` to `{setting}`."
    )


def from_births(
    texts: pa.Array, on: np.ndarray, setting: str, group: GroupReader, reader: DateReader
) -> Banded:
    """Whole years on each row's day. A year of birth leaves two ages open, and someone whose two
    are in different bands is in neither."""
    if not group.edges:
        raise InputError(f"`{setting}.born` gives an age. Cut it into groups: `bands: [40]`.")
    cells = texts.dictionary_encode()
    spellings = [text if group.is_plain(text) else "" for text in cells.dictionary.to_pylist()]
    which = cells.indices.to_numpy()
    first, last = (days[which] for days in _birthdays(spellings, reader))
    oldest, youngest = _age(first, on), _age(last, on)
    short = np.array([not re.search(r"\d{4}", text) for text in spellings], dtype=bool)
    century = 100 * (short[which] & (oldest < 0))  # 3/14/68 is not in 2068
    oldest, youngest = oldest + century, youngest + century
    band, other = (np.searchsorted(group.edges, age, side="right") for age in (oldest, youngest))
    labels = [*band_labels(group.edges), NEAR_EDGE, ""]
    codes = np.select([np.isnan(oldest), band != other], [len(labels) - 1, len(labels) - 2], band)
    return codes, labels, oldest


def _birthdays(spellings: list[str], reader: DateReader) -> tuple[np.ndarray, np.ndarray]:
    """The first and the last day that each spelling can mean."""
    years = np.array([bool(re.fullmatch(r"\d{4}", key(text))) for text in spellings], dtype=bool)
    dates = ["" if year else text for text, year in zip(spellings, years, strict=True)]
    try:
        first = np.take(*reader.read(pa.array(dates, pa.string())))
    except InputError as error:  # its example is someone's birthday
        message = re.sub(r'"[^"]*"', lambda own: re.sub(r"\d", "9", own[0]), str(error))
        raise InputError(message) from None
    last = first.copy()
    given = np.array([key(spellings[i]) for i in np.flatnonzero(years)], dtype="datetime64[Y]")
    first[years], last[years] = given, (given + 1).astype("datetime64[D]") - 1
    return first, last


def _age(born: np.ndarray, on: np.ndarray) -> np.ndarray:
    """As YYYYMMDD, two dates differ by 10,000 for each whole year between them."""
    a, b = (pd.DatetimeIndex(days.astype("datetime64[s]")) for days in (born, on))
    apart = 10_000 * (b.year - a.year) + 100 * (b.month - a.month) + (b.day - a.day)
    return np.asarray(apart // 10_000, dtype=float)
