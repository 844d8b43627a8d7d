"""What counting a file gives. Counts merge by addition, on one machine or on many."""

import datetime as dt
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from auditlib.intake.excerpt import Excerpt, gathered
from auditlib.results.questions import Question
from auditlib.tally import distinct

ABOVE, BLANK, HEADER = "Above the header", "Blank rows", "Repeats of the header"
NO_TOOL, KEPT, MERGED = "Of none of the tools", "kept", "merged"


@dataclass
class Counted:
    """Distinct rows, still in the file's own spellings, with a column for each setting."""

    cells: pd.DataFrame
    count: np.ndarray
    each: dict[str, list[np.ndarray]] = field(default_factory=dict)
    """What cannot be added up, for each row and in pieces: any of its `row` of `cells`, its
    `score`, `count` and `moment`, the hashes of its `id`, `person` and `key`, and its variables."""
    spellings: dict[float, str] = field(default_factory=dict)
    """The variables' cells that are not numbers, by the figure that stands for each."""
    numbers: dict[str, Counter[float]] = field(default_factory=dict)
    """For an attribute that is cut into bands, the people who have each number."""
    excerpt: Excerpt = field(default_factory=Excerpt)
    rows: Counter[str] = field(default_factory=Counter)
    """What became of the rows: KEPT, their kind, or the `where` setting that left them out."""
    people: Counter[str] = field(default_factory=Counter)
    days: set[dt.date] = field(default_factory=set)
    """The days that occur."""
    spans: set[tuple[str, dt.date]] = field(default_factory=set)
    """Each employer with each batch's first and last day for it."""
    joins: Counter[tuple[int, int]] = field(default_factory=Counter)
    """Rows, by the join's place in the list and what they found there."""
    matched: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By a filter's setting and a value that it lists, the rows that have it."""
    personal: dict[str, str] = field(default_factory=dict)
    files: list[tuple[str, str]] = field(default_factory=list)
    """Each file's name and SHA-256."""
    sheets: list[str] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)

    def column(self, name: str) -> np.ndarray:
        """One of `each`, whole. Its pieces are let go."""
        if len(self.each[name]) > 1:
            self.each[name] = [np.concatenate(self.each[name])]
        return self.each[name][0]

    def keep(self, kept: np.ndarray) -> None:
        """Leave out the other rows."""
        for name in self.each:
            self.each[name] = [self.column(name)[kept]]
        count = np.bincount(self.column("row"), minlength=len(self.count))
        self.each["row"] = [(np.cumsum(count > 0) - 1).astype(np.int32)[self.column("row")]]
        self.cells, self.count = self.cells[count > 0].reset_index(drop=True), count[count > 0]

    def add_notes(self, other: "Counted") -> None:
        """Add all that another count holds beside its cells."""
        self.rows += other.rows
        self.people += other.people
        self.joins += other.joins
        self.days |= other.days
        self.spans |= other.spans
        self.matched += other.matched
        self.personal |= other.personal
        self.spellings |= other.spellings
        for name, people in other.numbers.items():
            self.numbers.setdefault(name, Counter()).update(people)
        self.files += other.files
        self.sheets += other.sheets
        self.questions += other.questions


def _joined(columns: Sequence[pd.Series]) -> pd.Categorical:
    """pandas joins only categories of one type, and gives empty ones a type of their own."""
    return union_categoricals(
        [own.cat.set_categories(own.cat.categories.astype(object), rename=True) for own in columns]
    )


def merge(parts: Sequence[Counted]) -> Counted:
    """The sum of several counts. What they hold for each row moves to it."""
    if len(parts) == 1:
        return parts[0]
    joined = {name: _joined([p.cells[name] for p in parts]) for name in parts[0].cells}
    number, example = distinct(column.codes for column in joined.values())
    cells = pd.DataFrame({name: column[example] for name, column in joined.items()})
    count = np.bincount(number, np.concatenate([part.count for part in parts]))
    total, start = Counted(cells, count.astype(np.int64)), 0
    for part in parts:
        for name, pieces in part.each.items():
            own = [number[start:][piece] for piece in pieces] if name == "row" else pieces
            total.each.setdefault(name, []).extend(own)
        start, part.each = start + len(part.count), {}
        total.add_notes(part)
    total.excerpt = gathered([part.excerpt for part in parts], total.rows[KEPT])
    return total
