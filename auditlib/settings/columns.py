"""The parts of an audit file that say where the data is and what its columns mean."""

import datetime as dt
import re
from itertools import chain
from pathlib import PurePath
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    model_validator,
)

from auditlib.errors import InputError
from auditlib.settings.loading import (
    KEYWORD,
    Bound,
    Date,
    Label,
    Number,
    Settings,
    Shorthand,
    Texts,
    as_date,
    as_list,
)
from auditlib.settings.vocabulary import key, vocabulary, words_of


class Period(Settings):
    start: Annotated[Date, Label("From")]
    """The first day, as year-month-day."""
    end: Annotated[Date, Label("To")]
    """The last day."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.end < self.start:
            raise ValueError("`end` is before `start`. Swap them.")
        return self


class Filter(Settings):
    """Which rows to keep, by one column."""

    include: Annotated[Texts, Label("Keep only")] = []
    """For an attribute, any spelling of a group stands for the group."""
    exclude: Annotated[Texts, Label("Leave out")] = []
    """Rows with one of these values are left out."""
    min: Annotated[Bound | None, Label("At least")] = None
    """The lowest number, or the first date as year-month-day, to keep."""
    max: Annotated[Bound | None, Label("At most")] = None
    """The highest number, or the last date, to keep."""


def _known_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError(f'"{name}" is not an encoding. Write one such as cp949.') from None
    return name


def _usable_format(text: str) -> str:
    if not re.search(r"%[Yy]|^days since \d{4}-\d\d-\d\d$", text):
        raise ValueError('write a format such as "%y-%m-%d", or "days since 1970-01-01".')
    return text


class DataFile(Settings):
    path: Annotated[str, Label("Data file", "file")]
    """A CSV, TSV (also .gz), xlsx or Parquet file, a Parquet folder, or a pattern such as
    logs/*.csv."""
    sheet: Annotated[str | list[str] | None, Label("Sheets")] = None
    """The workbook's sheet, or several with the same columns. Needed only if several have them."""
    columns: Annotated[list[str], Label("Column names")] = []
    """A name for each column, if the file has no header."""
    encoding: Annotated[str, AfterValidator(_known_encoding)] | None = None
    """Such as cp949, if a text file is not in UTF-8, UTF-16 or Windows-1252."""
    match: Annotated[
        Annotated[Literal["exact", "loose"], KEYWORD] | None, Label("Matching of IDs")
    ] = None
    """Loose ignores case, punctuation, leading zeros and a final .0 (only case, in an e-mail
    address). Exact says that 007 and 7 differ. By default keys are read as written, but the
    identifier in any case."""
    unknown_keys: Annotated[Texts, Label("Placeholder IDs")] = []
    """Values that stand for no ID or key, such as 0 or TBD. A blank or n/a needs no listing."""
    date_order: Annotated[Literal["day_first", "month_first"], KEYWORD] | None = None
    """Needed if no date in the column settles it."""
    date_format: Annotated[str, AfterValidator(_usable_format)] | None = None
    """Such as "%y-%m-%d" or "days since 1970-01-01", for dates that are refused or in doubt. It
    holds for the date column or, with none, for every column of dates."""

    @property
    def sheets(self) -> list[str]:
        return [self.sheet] if isinstance(self.sheet, str) else self.sheet or []


Where = Annotated[dict[str, Annotated[Filter, Shorthand("include")]], Label("Filters")]
Several = Annotated[Texts, Field(min_length=1, max_length=10)]


class Join(DataFile):
    """Another file, whose columns are added to the rows that have the same key."""

    key: Annotated[Several, Label("Match on", "column")]
    """The column or columns to match on. A blank key matches nothing."""
    its_key: Annotated[Texts, Label("Its own key", "column")] = []
    """What this file calls them, if that differs."""
    latest: Annotated[str | None, Label("Latest by", "column")] = None
    """A date column of this file. Of several rows for one key, the latest is used. Otherwise a
    blank gives way to a value, and values that disagree are unknown."""
    name: Annotated[str, Label("Short name")] = ""
    """By default the sheet's or the file's. A column that both files have is NAME.COLUMN for this
    one."""

    @property
    def called(self) -> str:
        words = re.findall(r"\w+", " ".join(self.sheets) or PurePath(self.path).name.split(".")[0])
        return self.name or "_".join(words) or "join"

    @model_validator(mode="after")
    def _keys_pair_off(self) -> Self:
        if self.its_key and len(self.its_key) != len(self.key):
            raise ValueError("`its_key` needs a column for each column of `key`.")
        if self.latest and key(self.latest) in map(key, self.its_key or self.key):
            raise ValueError("`latest` names a column of the key. Name one of dates.")
        return self


class OnePer(Settings):
    """One row is kept of those that agree in these columns."""

    columns: Annotated[Several, Label("One row for each", "column")]
    """Such as the candidate and the requisition."""
    keep: Annotated[Literal["latest", "first", "best"], KEYWORD, Label("Which to keep")] = "latest"
    """Best is the most favourable outcome, and then the latest."""
    date: Annotated[str | None, Label("Later by", "column")] = None
    """The column that says which row is later. By default, `data.date`."""


class Data(DataFile):
    join: Annotated[
        list[Join],
        Field(max_length=10),
        BeforeValidator(as_list, json_schema_input_type=Join | list[Join]),
        Label("Joined file"),
    ] = []
    """Each adds its columns to the rows with the same key. It never adds or drops a row."""
    one_per: Annotated[
        Annotated[OnePer, Shorthand("columns")] | None, Label("One row per application")
    ] = None
    """Merges rows such as the status history of one application."""
    id: Annotated[str | None, Label("Identifier", "column")] = None
    """To find people who appear twice."""
    person: Annotated[str | None, Label("Person", "column")] = None
    """The column that says whose row it is, if people can have several. By default, `id`."""
    employer: Annotated[str | None, Label(control="column")] = None
    """In pooled data, the column that says whose records these are."""
    date: Annotated[str | None, Label(control="column")] = None
    """For the period, and for change over time."""
    count: Annotated[str | None, Label(control="column")] = None
    """A column that says how many people each row stands for."""
    period: Period | None = None
    """What the data covers, when it has no date column."""
    where: Where = {}
    """For each column, the values or the range to keep."""
    decimal: Annotated[
        Annotated[Literal["point", "comma"], KEYWORD] | None, Label("Decimal mark")
    ] = None
    """Needed if no number in the column settles what 1,234 means."""
    percent: Annotated[
        Annotated[Literal["share", "whole"], KEYWORD] | None, Label("Percentages")
    ] = None
    """As a share, 85% is 0.85, which is the default. Whole makes it 85."""
    scheduler: Annotated[str | None, Label("Dask scheduler")] = None
    """The address of a Dask scheduler whose workers read the files."""
    source: Annotated[str, Label(control="long")] = ""
    """Where the data came from and what it holds."""
    kind: Annotated[Literal["historical", "pooled", "test"], KEYWORD] | None = None
    """The client's own history, several employers' history together, or test data."""
    explanation: Annotated[str, Label(control="long")] = ""
    """For pooled data, why this client may rely on it. For test data, why and how it was made."""
    synthetic: bool = False
    """The records describe no real people. The cover says so."""

    @model_validator(mode="after")
    def _steps_fit(self) -> Self:
        if self.count and (self.person or self.one_per):
            raise ValueError("`person` and `one_per` need a row for each application, not `count`.")
        dated = self.one_per and self.one_per.date
        if dated and key(dated) in (key(self.id or ""), key(self.person or "")):
            raise ValueError("`one_per.date` names the column of IDs. Name one of dates.")
        if len({key(join.called) for join in self.join}) < len(self.join):
            raise ValueError("two files under `join` have the same name. Give each a `name`.")
        return self


class Codes(Settings):
    positive: Annotated[Texts, Label("Values that mean yes")] = []
    negative: Annotated[Texts, Label("Values that mean no")] = []
    unknown: Annotated[Texts, Label("Values that give no answer")] = []


def _date_or_column(value: object) -> object:
    return str(value) if isinstance(value, dt.date) else value


class Attribute(Settings):
    column: Annotated[str, Label(control="column")] = ""
    """The column that holds each person's group."""
    born: Annotated[str | None, Label("Date or year of birth", "column")] = None
    """In place of `column`, for an age. No birth date reaches an output."""
    at: Annotated[str | None, BeforeValidator(_date_or_column), Label("Age on")] = None
    """The day on which that age is taken: a column, or year-month-day. By default, `data.date`."""
    labels: Annotated[dict[str, Texts], Label("Names of groups")] = {}
    """For a group, the spellings in the file that mean it."""
    bands: Annotated[list[Number], Label("Cut at")] = []
    """Where a number is cut into groups: [40] gives "Under 40" and "40 and over"."""
    hispanic: Annotated[str | None, Label("Hispanic or Latino", "column")] = None
    """A yes/no column. Yes means Hispanic or Latino whatever the race, as on the EEO-1."""
    hispanic_codes: Annotated[Codes, Label("Codes for Hispanic or Latino")] = Codes()
    """What that column's values mean, if they are codes."""
    unknown: Annotated[Texts, Label("Values that mean unknown")] = []
    """Further spellings that mean the group is not known."""
    keep: Annotated[Texts, Label("Groups of their own")] = []
    """Labels that are groups of their own, whether unrecognised or such as "Declined"."""
    inferred: Annotated[str, Label("Inferred how")] = ""
    """How the groups were inferred, if people did not give their own. The report prints it."""

    @property
    def day(self) -> dt.date | None:
        """`at`, if it is a date and not a column."""
        return as_date(self.at) if self.at and re.match(r"\d+[-/.]\d", self.at) else None

    @model_validator(mode="before")
    @classmethod
    def _from_birth(cls, content: Any) -> Any:
        return _column_from("born", content, cls)

    @model_validator(mode="after")
    def _at_fits(self) -> Self:
        if (self.day or self.at) and not self.born:
            raise ValueError("`at` is the day on which an age is taken, so it needs `born`.")
        return self

    @model_validator(mode="after")
    def _one_meaning_each(self) -> Self:
        _refuse_overlap({f"labels.{label}": texts for label, texts in self.labels.items()})
        _refuse_overlap({"unknown": self.unknown, "keep": self.keep})
        _refuse_overlap({"unknown": self.unknown, "labels": [*chain(*self.labels.values())]})
        return self


def _refuse_overlap(lists: dict[str, list[str]]) -> None:
    first: dict[str, str] = {}
    for name, texts in lists.items():
        for text in texts:
            if (other := first.setdefault(key(text), name)) != name:
                raise ValueError(f'"{text}" is in both `{other}` and `{name}`. Keep one.')


def _column_from(setting: str, content: Any, block: type[Settings]) -> Any:
    """`setting` names a column of another kind, in place of `column`."""
    spelt_right = isinstance(content, dict) and content.keys() <= block.model_fields.keys()
    if spelt_right and not (content.get("column") or content.get(setting)):
        raise ValueError("`column` is missing. Add it.")
    if isinstance(content, dict) and content.get(setting):
        if content.get("column", content[setting]) != content[setting]:
            raise ValueError(f"give `column` or `{setting}`, not both.")
        return content | {"column": content[setting]}
    return content


class YesNo(Settings):
    column: Annotated[str, Label(control="column")]
    """The column that holds it."""
    positive: Annotated[Texts, Label("Values that mean yes")] = []
    """The values that mean yes."""
    negative: Annotated[Texts, Label("Values that mean no")] = []
    """The values that mean no, beside the plain ones. Any other is read as no, and can ask."""
    unknown: Annotated[Texts, Label("Values that mean neither")] = []
    """Values that mean neither, such as "pending"."""
    favourable: Annotated[bool | Literal["unsure"] | None, Label("Yes is the good result")] = None
    """No, if yes is a result such as "flagged" or "denied". It is asked unless that is plain. A
    ground truth follows the decision unless this is set. Unsure always asks."""

    @property
    def stated(self) -> bool | None:
        return None if self.favourable == "unsure" else self.favourable

    @model_validator(mode="after")
    def _one_meaning_each(self) -> Self:
        _refuse_overlap({"positive": self.positive, "negative": self.negative})
        _refuse_overlap({"negative": self.negative, "unknown": self.unknown})
        return self


class Decision(YesNo):
    column: Annotated[str, Label(control="column")] = ""
    """The tool's yes or no."""
    count: Annotated[str | None, Label("Count selected", "column")] = None
    """In a table with `data.count`, the column of how many of each row's people had a yes."""

    @model_validator(mode="before")
    @classmethod
    def _published(cls, content: Any) -> Any:
        return _column_from("count", content, cls)


class Truth(YesNo):
    numeric: Annotated[bool | None, Label("It is a number")] = None
    """Such as a rating. By default it is one if it has four or more different numbers, and no value
    is listed."""


class Times(Settings):
    column: Annotated[str, Label("Multiplied by", "column")]
    """Such as the pay basis. With no `values`, it holds the number to multiply by."""
    values: Annotated[dict[str, Annotated[Number, Field(gt=0)]], Label("For each value")] = {}
    """For each of its values, the number to multiply by, such as 2080 for Hourly."""


class Per(Settings):
    column: Annotated[str, Label("Divided by", "column")]
    """Such as the share of full time."""
    where: Where = {}
    """Only these rows are divided. An hourly rate is the same for part-time staff."""


class Amount(Settings):
    """An outcome that is a number, such as pay or an interest rate."""

    column: Annotated[str, Label(control="column")]
    """The column that holds it."""
    unit: Annotated[str, Field(max_length=40)] = ""
    """As it follows a number in a sentence, such as "dollars an hour"."""
    higher_is_better: bool | None = None
    """No, for a cost. It is asked unless the column is named as pay or a limit."""
    unknown: Annotated[Texts, Label("Values that mean none")] = []
    """Values that mean that there is none, such as "Exempt"."""
    times: Annotated[Times, Shorthand("column")] | None = None
    """Puts hourly, monthly and annual pay on one scale."""
    per: Annotated[Per, Shorthand("column")] | None = None
    """Puts part-time and full-time pay on one scale."""

    @property
    def higher(self) -> bool:
        if self.higher_is_better is None:
            return not words_of(self.column) & {*vocabulary().cost_words}
        return self.higher_is_better


class Control(Settings):
    """A further column about each person."""

    column: Annotated[str, Label(control="column")]
    """The column that holds it."""
    categorical: Annotated[bool | None, Label("Values are categories")] = None
    """If not, they are numbers, and a band such as 20-30 is its middle."""
    unknown: Annotated[Texts, Label("Values that mean none")] = []
    """Values that mean that there is none, beside blanks."""
    keep: Annotated[Texts, Label("Values kept as categories")] = []
    """Values such as "NA" or "" that are a category of their own."""

    @model_validator(mode="after")
    def _one_meaning_each(self) -> Self:
        _refuse_overlap({"unknown": self.unknown, "keep": self.keep})
        return self


class Stage(YesNo):
    name: Annotated[str, Label("Stage name")] = ""
    """By default, the column's."""


class Ladder(Settings):
    """One column that holds the furthest stage that each person reached."""

    column: Annotated[str, Label(control="column")]
    """The column that holds it."""
    order: Annotated[Texts, Field(min_length=2)]
    """Its values, from the first that everyone reaches to the last."""


class Tiers(Settings):
    column: Annotated[str, Label(control="column")]
    """If the tool sorts people into classes."""
    order: Annotated[Texts, Label("Order of the classes")] = []
    """The classes, best first. Without it they are taken to have no order."""
    unknown: Annotated[Texts, Label("Values that mean no class")] = []
    """Such as "Not scored"."""


class Score(Settings):
    column: Annotated[str, Label(control="column")] = ""
    """The column that holds it."""
    count_above_median: Annotated[str | None, Label(control="column")] = None
    """In a table with `data.count`, the column of how many scored above the median."""
    cutoff: Number | None = None
    """This score or a better one is selected."""
    higher_is_better: bool = True
    """It is asked unless the score agrees with an outcome whose direction is known."""
    unknown: Annotated[Texts, Label("Values that mean no score")] = []
    """Such as -1 or "Incomplete"."""

    @model_validator(mode="before")
    @classmethod
    def _published(cls, content: Any) -> Any:
        return _column_from("count_above_median", content, cls)


def shortlist_size(value: object) -> int | str:
    text = str(value).replace(" ", "")
    if re.fullmatch(r"[1-9]\d*", text):
        return int(text)
    if re.fullmatch(r"\d+(\.\d+)?%", text) and 0 < float(text[:-1]) <= 100:
        return text
    raise InputError(f'"{value}" is not a shortlist. Write a size such as 250, or a share: 10%.')


Shortlist = Annotated[int | str, BeforeValidator(shortlist_size)]
