"""What counting a file gives. Counts merge by addition, on one machine or on many."""

import datetime as dt
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from auditlib.results.questions import Question
from auditlib.tally import Scores, distinct

ABOVE, BLANK, HEADER = "Above the header", "Blank rows", "Repeats of the header"
KEPT = "kept"


@dataclass
class Counted:
    """Distinct rows, still in the file's own spellings, with a column for each setting."""

    cells: pd.DataFrame
    count: np.ndarray
    scores: list[Scores] = field(default_factory=list)
    """In pieces and unsorted."""
    ids: list[np.ndarray] = field(default_factory=list)
    rows: Counter[str] = field(default_factory=Counter)
    """What became of the rows: KEPT, their kind, or the `where` setting that left them out."""
    people: Counter[str] = field(default_factory=Counter)
    days: set[dt.date] = field(default_factory=set)
    """The days that occur."""
    matched: set[tuple[str, str]] = field(default_factory=set)
    """The columns and values of `where` that some row had."""
    personal: dict[str, str] = field(default_factory=dict)
    files: list[tuple[str, str]] = field(default_factory=list)
    """Each file's name and SHA-256."""
    sheets: list[str] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)


def _joined(columns: Sequence[pd.Series]) -> pd.Categorical:
    """pandas joins only categories of one type, and gives empty ones a type of their own."""
    return union_categoricals(
        [own.cat.set_categories(own.cat.categories.astype(object), rename=True) for own in columns]
    )


def merge(parts: Sequence[Counted]) -> Counted:
    """The sum of several counts. Their scores are renumbered in place."""
    if len(parts) == 1:
        return parts[0]
    joined = {name: _joined([p.cells[name] for p in parts]) for name in parts[0].cells}
    number, example = distinct(column.codes for column in joined.values())
    cells = pd.DataFrame({name: column[example] for name, column in joined.items()})
    count = np.bincount(number, np.concatenate([part.count for part in parts]))
    total, start = Counted(cells, count.astype(np.int64)), 0
    for part in parts:
        total.scores += [Scores(s.value, number[start:][s.row], s.count) for s in part.scores]
        start += len(part.count)
        total.ids += part.ids
        total.rows += part.rows
        total.people += part.people
        total.days |= part.days
        total.matched |= part.matched
        total.personal |= part.personal
        total.files += part.files
        total.sheets += part.sheets
        total.questions += part.questions
        part.scores = []
    return total
