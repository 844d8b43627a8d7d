"""What every kind of file is turned into: a header, and batches of text."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import pyarrow as pa

from auditlib.disclosure import has_identifier
from auditlib.errors import InputError, suggestion
from auditlib.results.questions import Question
from auditlib.settings.columns import Join
from auditlib.settings.vocabulary import key, vocabulary

HEADER_WITHIN = 100
"""The header must be among a file's first rows."""
MAX_COLUMNS = 5_000
BATCH = 100_000


@dataclass(frozen=True)
class Wanted:
    """What is known of a file before it is opened."""

    columns: Collection[str] = ()
    """Names that help to find the header."""
    numbers: Collection[str] = ()
    """The columns that will be read as numbers."""
    sheets: Sequence[str] = ()
    names: list[str] = field(default_factory=list)
    """The columns' names, if it has no header."""
    encoding: str | None = None
    block: str = "data"
    """Where the audit file has these settings."""

    def check_width(self, file: str, width: int) -> None:
        if self.names and len(self.names) != width:
            raise InputError(
                f"`{self.block}.columns` has {len(self.names)} names, and {file} has {width}."
            )


@dataclass(frozen=True)
class Sheet:
    name: str
    header: list[str]
    batches: Callable[[], Iterator[list[pa.Array]]]
    """Reads the rows under the header, as an array of text for each column. Empty cells are ""."""
    semicolons: bool = False
    """Such a file comes from where 1.234 may mean over a thousand."""
    tab: str | None = None
    """Its name within a workbook."""
    above: Sequence[Sequence[str]] = ()
    """The rows above the header."""
    typed: Collection[int] = ()
    """The columns that the file holds as numbers, whose text has a decimal point."""
    questions: dict[str, Question] = field(default_factory=dict)
    joined: Mapping[int, Join] = field(default_factory=dict)
    """Its last columns come from other files: by its place, each one's join."""

    def __post_init__(self) -> None:
        if any(map(has_identifier, self.header)):
            raise self.headless()

    @property
    def own_header(self) -> list[str]:
        return self.header[: len(self.header) - len(self.joined)]

    def headless(self) -> InputError:
        return InputError(
            f"{self.name} seems to have no header: its first row looks like a person's. Add one, "
            "or name every column in order beside its `path`, as `columns: [id, sex, hired]`."
        )

    def ask(self, question: Question) -> None:
        self.questions[question.id] = question

    def position(self, column: str, setting: str) -> int:
        """Where a column is. An exact spelling wins; otherwise case and spacing do not matter."""
        found = [i for i, name in enumerate(self.header) if name == column] or [
            i for i, name in enumerate(self.header) if key(name) == key(column)
        ]
        if not found:
            hint = suggestion(column, filter(None, self.header))
            if any(map(is_a_group, self.own_header)):
                hint = (
                    "Its first row may be a person's, so it is not shown. If it has no header, "
                    "name every column in order beside its `path`, as `columns: [id, sex, hired]`."
                )
            raise InputError(f'`{setting}` names "{column}", which is not in {self.name}. {hint}')
        if len(found) > 1:
            raise InputError(f'{self.name} has {len(found)} columns named "{column}". Rename one.')
        return found[0]


def is_a_group(text: str) -> bool:
    known = vocabulary().attributes.values()
    labels = (own for k in known for label, others in k.aliases.items() for own in (label, *others))
    return key(text) in map(key, labels)


def read_ahead(batches: Iterator[list[pa.Array]]) -> Iterator[list[pa.Array]]:
    """Parse the next batch while this one is counted."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = pool.submit(next, batches, None)
            yield batch


def find_header(rows: Sequence[Sequence[str]], wanted: Collection[str]) -> tuple[int, int, int]:
    """How many wanted columns the header has, how many cells it fills, and which row it is.

    It is the first row with the most wanted names. Failing that it is the first row that is nearly
    as full as most rows, which passes over titles.
    """
    names = set(map(key, wanted))
    filled = [sum(1 for cell in row if cell.strip()) for row in rows]
    if not any(filled):
        return 0, 0, 0
    usual = max(Counter(filter(None, filled)).items(), key=lambda pair: pair[0] * pair[1])[0]
    full = [count >= usual - usual // 4 for count in filled]
    hits = [len(names.intersection(map(key, row))) if names else 0 for row in rows]
    row = max(range(len(rows)), key=lambda i: (hits[i], full[i]))
    if hits[row] < 2:  # a word in a title, or a value such as "Hired"
        row = full.index(True)
    return hits[row], filled[row], row
