"""The things that a report is made of.

An exhibit gives the notebook its HTML, and the exporters a JSON block, from the same fields. Every
string is plain text, never markup.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import pairwise
from operator import attrgetter, itemgetter
from typing import Any

from auditlib.escaping import printable
from auditlib.results import words as w
from auditlib.results.figures import Estimate, Metric
from auditlib.results.markdown import Block
from auditlib.results.markup import render_block


@dataclass(frozen=True, kw_only=True)
class Exhibit:
    appendix: bool = False
    """Whether the HTML and the PDF move it to the first appendix."""
    printed: bool = True
    """Whether the PDF has it by default. The HTML report always has."""

    def fields(self) -> dict[str, Any]:
        return {
            name: value for name, value in vars(self).items() if name not in ("appendix", "printed")
        }

    def block(self) -> dict[str, Any]:
        """What is shown, as the HTML and PDF templates take it."""
        return {"kind": type(self).__name__.lower(), **self.fields()} | (
            {} if self.printed else {"printed": False}
        )

    def plain(self) -> str:
        """For a console. What cannot be shown there is left out."""
        return ""

    def _repr_html_(self) -> str:
        return render_block(self.block(), notebook=True)


@dataclass(frozen=True)
class Heading(Exhibit):
    """A heading inside a section."""

    text: str
    level: int = 3


@dataclass(frozen=True)
class Paragraph(Exhibit):
    text: str
    lead: str = ""
    """Words in bold before the text."""

    def plain(self) -> str:
        return f"{self.lead} {self.text}".strip()


@dataclass(frozen=True)
class Headline(Paragraph):
    """In larger type."""


@dataclass(frozen=True)
class Note(Paragraph):
    """A box."""

    warning: bool = False


@dataclass(frozen=True)
class Bullets(Exhibit):
    items: Sequence[str]
    lead: str = ""

    def plain(self) -> str:
        return "\n".join([self.lead, *(f"- {item}" for item in self.items)]).strip()


@dataclass(frozen=True)
class Facts(Exhibit):
    """Names and their values. A name with no value is left out."""

    values: Mapping[str, str | None]

    def fields(self) -> dict[str, Any]:
        return {"pairs": [(name, value) for name, value in self.values.items() if value]}

    def plain(self) -> str:
        return "\n".join(f"{name}: {value}" for name, value in self.fields()["pairs"])


@dataclass(frozen=True)
class Cover(Facts):
    title: str
    subtitle: str
    draft: bool
    marking: str = ""
    logo: Block | None = None

    def fields(self) -> dict[str, Any]:
        own = ("title", "subtitle", "draft", "marking", "logo")
        return {name: getattr(self, name) for name in own} | super().fields()


@dataclass(frozen=True)
class Attributed(Exhibit):
    """Words that are not the product's, with a line that says whose they are."""

    by: str
    blocks: Sequence[Block]
    beside: str = ""
    """The id of another section, in which the HTML and the PDF put it."""


@dataclass(frozen=True)
class Signature(Exhibit):
    line: str
    """What stands on the line to sign on."""
    lines: Sequence[str]
    beside: "Signature | None" = None

    def fields(self) -> dict[str, Any]:
        own = {"line": self.line, "lines": self.lines}
        return own | ({"beside": self.beside.fields()} if self.beside else {})


@dataclass(frozen=True)
class Search(Exhibit):
    """In the HTML report, a box that narrows the places below it."""

    label: str


@dataclass(frozen=True)
class Place(Exhibit):
    """One job's exhibits, which a table's row can link to."""

    name: str
    shown: Sequence[Exhibit]

    def fields(self) -> dict[str, Any]:
        own = {"name": self.name, "anchor": anchor(self.name)}
        return own | {"blocks": [exhibit.block() for exhibit in self.shown]}

    def _repr_html_(self) -> str:
        return super()._repr_html_() if self.printed else ""


def anchor(place: str) -> str:
    return f"place-{sha256(place.encode()).hexdigest()[:12]}"


@dataclass(frozen=True)
class Cards(Exhibit):
    cards: Sequence[tuple[str, str, str]]
    """Each card's figure, its name, and a line of detail."""


@dataclass(frozen=True)
class Quotation(Exhibit):
    """Versions of one text side by side."""

    caption: str
    versions: Sequence[tuple[str, Sequence[tuple[str, bool]], str]]
    """Each version's name, its runs of text with whether each is marked, and the answer it got."""


def not_assessed(why: str) -> Note:
    return Note(why, lead="Not assessed:")


@dataclass(frozen=True)
class Column:
    heading: str
    value: Callable[[Any], Any] | str | int
    """How to get it from a row: a function, an attribute's path such as "rate.low", or an index."""
    show: Callable[[Any], str] | None = None
    """How to print a figure, which is then aligned right. Without it the value is text."""
    marked: Callable[[Any], object] | None = None
    """In which rows this cell is red, which means more than chance. Its text must say so too."""
    under: Callable[[Any], object] | None = None
    """And in which it is yellow, which means under the threshold."""

    def cell(self, row: Any) -> str:
        get = self.value
        get = attrgetter(get) if isinstance(get, str) else get
        value = (itemgetter(get) if isinstance(get, int) else get)(row)
        return self.show(value) if self.show else str(value)


@dataclass(frozen=True)
class Table(Exhibit):
    """Rows of any kind, which stay as they are until a column prints them."""

    caption: str
    rows: Sequence[Any]
    columns: Sequence[Column]
    note: str = ""
    flagged: Callable[[Any], object] | None = None
    """Which rows to set in bold. They must also say so in words."""
    band: Callable[[Any], str] | None = None
    """A row's subheading, which is printed wherever it changes."""
    place: Callable[[Any], str] | None = None
    """The Place that a row's first cell links to."""

    def fields(self) -> dict[str, Any]:
        found: dict[str, Any] = {
            "caption": self.caption,
            "columns": [column.heading for column in self.columns],
            "rows": [[column.cell(row) for column in self.columns] for row in self.rows],
            "align": "".join("r" if column.show else "l" for column in self.columns),
            "flagged": [i for i, row in enumerate(self.rows) if self.flagged and self.flagged(row)],
            "note": self.note,
        }
        if self.band:
            names = enumerate(pairwise(["", *map(self.band, self.rows)]))
            found["bands"] = [(i, name) for i, (before, name) in names if name != before]
        if self.place:
            found["links"] = [anchor(self.place(row)) for row in self.rows]
        for colour in ("marked", "under"):
            if tests := {
                j: test for j, c in enumerate(self.columns) if (test := getattr(c, colour))
            }:
                found[colour] = [[j for j in tests if tests[j](row)] for row in self.rows]
        return found

    def plain(self) -> str:
        columns = []
        for column in self.columns:
            cells = [printable(cell) for cell in (column.heading, *map(column.cell, self.rows))]
            pad = str.rjust if column.show else str.ljust
            columns.append([pad(cell, max(map(len, cells))) for cell in cells])
        lines = ("  ".join(line).rstrip() for line in zip(*columns, strict=True))
        return "\n".join([self.caption, *lines])


def text_columns(*headings: str) -> list[Column]:
    """For rows that are sequences of text."""
    return [Column(heading, i) for i, heading in enumerate(headings)]


class Figures(dict[str, Estimate]):
    """A row of a table: one group's figures, by the name of their metric."""

    @property
    def label(self) -> str:
        return next(iter(self.values())).label


def by_group(estimates: Iterable[Estimate]) -> list[Figures]:
    rows: dict[object, Figures] = {}
    for estimate in estimates:
        rows.setdefault(estimate.key[1], Figures())[estimate.metric] = estimate
    return list(rows.values())


def column_of(metric: Metric, heading: str = "", field: str = "value", show: Any = None) -> Column:
    """A column of such rows: one field of a metric's figure, by default in the metric's unit."""

    def value(row: Figures) -> object:
        return getattr(row[metric.name], field) if metric.name in row else None

    return Column(heading or metric.title, value, show or w.UNITS[metric.unit])


def interval_of(metric: Metric, heading: str = "95% interval", show: Any = None) -> Column:
    show = show or w.UNITS[metric.unit]
    return Column(heading, lambda row: row[metric.name], lambda e: w.span(e, show))


GROUP = Column("Group", "label")


UNJUDGED = Paragraph("whether any gap here is more than chance.", lead="Not yet judged:")
