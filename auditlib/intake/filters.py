"""The rows that are set aside before counting: blank rows, repeated headers and `where`."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from auditlib.intake.dates import DateReader
from auditlib.intake.numbers import NumberReader
from auditlib.settings.columns import Filter


def rows_reading(columns: Sequence[pa.Array], texts: Sequence[str]) -> np.ndarray:
    """The positions of the rows whose every cell is the given text, spaces aside."""
    rows = None
    for column, text in zip(columns, texts, strict=True):
        cells = column if rows is None else column.take(rows)
        hits = pc.indices_nonzero(pc.equal(pc.ascii_trim_whitespace(cells), text))
        rows = hits if rows is None else rows.take(hits)
        if not len(rows):
            break
    return np.asarray(rows, dtype=np.int64)


def passing(
    rule: Filter,
    texts: pa.Array,
    meaning: Callable[[str], str],
    numbers: NumberReader,
    dates: DateReader,
) -> tuple[np.ndarray, dict[str, int]]:
    """Which rows a filter keeps, and how many rows have each of its listed values.

    Two spellings match if they have the same `meaning`. A blank is outside every range.
    """
    keep, seen = np.ones(len(texts), dtype=bool), {}
    if rule.include or rule.exclude:
        encoded = texts.dictionary_encode()
        meanings = [meaning(text) for text in encoded.dictionary.to_pylist()]
        include, exclude = ({*map(meaning, listed)} for listed in (rule.include, rule.exclude))
        kept = [m not in exclude and (m in include or not include) for m in meanings]
        keep = np.array(kept, dtype=bool)[encoded.indices.to_numpy()]
        rows = pd.Series(np.bincount(encoded.indices)).groupby(np.array(meanings, object)).sum()
        seen = {value: int(rows.get(meaning(value), 0)) for value in rule.include + rule.exclude}
    for bound, inside in ((rule.min, np.greater_equal), (rule.max, np.less_equal)):
        if isinstance(bound, float):
            keep[keep.copy()] = inside(numbers.read(texts.filter(keep)), bound)
        elif bound is not None:
            days, which = dates.read(texts.filter(keep))
            keep[keep.copy()] = inside(days, np.datetime64(bound))[which]
    return keep, seen


def describe(column: str, rule: Filter, *, private: bool) -> str:
    """The filter in words. The values of an ID or other personal column are not printed."""

    def values(listed: list[str]) -> str:
        return (
            f"one of {len(listed)} listed values"
            if private
            else " or ".join(v or "blank" for v in listed)
        )

    parts = [
        rule.include and f"is {values(rule.include)}",
        rule.exclude and f"is not {values(rule.exclude)}",
        rule.min is not None and f"is at least {rule.min}".removesuffix(".0"),
        rule.max is not None and f"is at most {rule.max}".removesuffix(".0"),
    ]
    return f"{column} " + " and ".join(str(part) for part in parts if part)
