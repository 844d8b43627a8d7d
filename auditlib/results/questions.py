"""Open questions: what was not positively recognised, and could change a figure."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from auditlib.errors import quoted
from auditlib.results import words as w

MOST_VALUES = 20
FREE_TEXT = "(withheld)"


class Area(StrEnum):
    GROUPS = "Groups"
    OUTCOMES = "Outcomes"
    NUMBERS = "Numbers and dates"
    LAYOUT = "The file's layout"
    COUNTS = "Totals and counts"
    REPEATS = "Joins and repeats"
    STATEMENTS = "Statements"


class SeenValues(list[str]):
    """A question's values for the auditor's screen. No output holds those that are `private`."""

    def __init__(self, values: Iterable[str], private: Iterable[str] = ()) -> None:
        super().__init__(values)
        self.private = frozenset(private)


DOUBTS: list["Doubt"] = []


@dataclass(frozen=True)
class Doubt:
    """A kind of question, with its entry in the reference. It stands beside the code that asks."""

    id: str
    """Such as "labels.ATTRIBUTE". A part in capitals stands for what a question is about."""
    topic: Area
    when: str
    answered_by: str = "Correct the file."
    acceptable: bool = True
    """Whether a reason closes it. One about values or a direction would outlive its file."""

    def __post_init__(self) -> None:
        DOUBTS.append(self)

    def __call__(
        self,
        seen: str,
        reading: str,
        answers: Sequence[str] = (),
        people: int = 0,
        column: str | None = None,
        values: Sequence[str] = (),
        *,
        about: str | None = None,
        code: str | None = None,
        unit: str = "people",
    ) -> "Question":
        """One such question. Its id names what it is `about`, which by default is its column."""
        kind, _, subject = self.id.partition(".")
        name = question_id(kind, about or column or "") if subject.isupper() else self.id
        private = values.private if isinstance(values, SeenValues) else frozenset()
        return Question(
            self, name, seen, reading, answers, people, column, values, code, unit, private
        )


@dataclass(frozen=True)
class Question:
    """`observed` and `to_json` are for outputs. The rest is for the auditor's own screen."""

    doubt: Doubt
    id: str
    seen: str
    """What was seen. "{values}" stands for the values."""
    reading: str
    """How it was read for now."""
    answers: Sequence[str] = ()
    people: int = 0
    column: str | None = None
    values: Sequence[str] = ()
    code: str | None = None
    """The code of a warning that says the same, for scripts."""
    unit: str = "people"
    """What `people` counts."""
    private: frozenset[str] = field(default=frozenset(), repr=False)
    """The values that no output may hold."""

    @property
    def public_values(self) -> list[str]:
        return [*dict.fromkeys(FREE_TEXT if own in self.private else own for own in self.values)]

    @property
    def observed(self) -> str:
        """The question without its answers."""
        return self.with_values(self.public_values)

    def with_values(self, values: Sequence[str]) -> str:
        seen = self.seen.replace("{values}", quoted(values, 8))
        one = "person" if self.unit == "people" else self.unit.removesuffix("s")
        touches = f"It touches {w.counted(self.people, one, self.unit)}." if self.people else ""
        return w.sentences(seen, touches, self.reading)

    @property
    def options(self) -> list[str]:
        options = [own for own in self.answers if "[]" not in own]
        if FREE_TEXT in self.values:
            options.append(
                "A value that could identify someone is withheld. Find it in the file, and correct "
                "it or list it, as under `unknown`."
            )
        if self.doubt.acceptable:
            options.append(answer("To let the reading stand", "accept", f"{self.id}: YOUR REASON"))
        return options

    @property
    def message(self) -> str:
        return w.sentences(self.with_values(self.values), *self.options)

    def to_json(self, *, screen: bool = False) -> dict[str, Any]:
        """In an output, a question about values has no answers, since those list values."""
        message, values = self.message, self.values
        if values and not screen:
            message = w.sentences(self.observed, "`auditlib check` has the lines that answer it.")
            values = self.public_values
        told = {"id": self.id, "message": message, "column": self.column}
        return told | {"values": list(values[:MOST_VALUES]), "people": self.people}


def question_id(kind: str, subject: str) -> str:
    """Such as "column.ethnic_group". It can be typed as a YAML key with no quotation marks."""
    words = re.findall(r"\w+", subject.lower())
    return f"{kind}.{'_'.join(words)}"


class Remedy(str):
    """An answer in words, which also keeps its parts, so that the workbook can apply it."""

    when: str
    under: str
    line: str


def answer(when: str, under: str, line: str, how: str = "") -> Remedy:
    found = Remedy(f"{when}, {how or f'under `{under}` add `{line}`'}.")
    found.when, found.under, found.line = when, under, line
    return found


def listing(values: Iterable[str]) -> str:
    """SeenValues as a YAML list. JSON's strings are YAML's too."""
    return json.dumps([text for text in values if text != FREE_TEXT], ensure_ascii=False)


def typed(text: str) -> str:
    """One value as YAML."""
    return json.dumps(text, ensure_ascii=False)


def together(questions: Iterable[Question]) -> list[Question]:
    """One question for each id, as when several files raise the same."""
    found: dict[str, Question] = {}
    for new in questions:
        if old := found.get(new.id):
            values = sorted({*old.values, *new.values})[:MOST_VALUES]
            new = replace(
                old,
                people=old.people + new.people,
                values=values,
                private=old.private | new.private,
            )
        found[new.id] = new
    return list(found.values())
