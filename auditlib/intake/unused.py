"""The one look that every unused column gets: would using it change the reading?

It may hold an attribute, count people, name people who repeat, name the tool, mark those who never
finished, or put a number on different scales. Values decide wherever they can, so that its name
need not be on any list.
"""

import re
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from auditlib.disclosure import for_a_question, withheld
from auditlib.intake.answers import is_an_answer
from auditlib.intake.excerpt import Excerpt
from auditlib.intake.group_questions import looks_like
from auditlib.intake.labels import GroupReader, says_hispanic
from auditlib.intake.numbers import is_number
from auditlib.intake.repeating import REPEATED, Repeats
from auditlib.intake.scales import overdivided, parts_scales
from auditlib.intake.table_questions import sum_questions
from auditlib.results.questions import Area, Doubt, Question, answer, listing, typed
from auditlib.settings.audit_file import Columns
from auditlib.settings.columns import Data
from auditlib.settings.roles import COUNTED, Role
from auditlib.settings.vocabulary import key, vocabulary, words_of

UNUSED = Doubt(
    "column.NAME",
    Area.GROUPS,
    "An [unused column](audit-file.md#unused-columns) may hold an attribute, count people, name "
    "people who repeat, name the tool, mark those who never finished, or put a number on different "
    "scales; or `per` divides pay that is already on one scale.",
    "`hispanic`, `count`, `person`, `tools`, `times`, `per`",
)
MOST_TOOLS = 20
_IGNORED = "For now it is ignored."


def unused_questions(
    excerpt: Excerpt, columns: Columns, readers: Mapping[str, GroupReader]
) -> Iterator[Question]:
    if not len(excerpt.used):
        return
    look = _Look(excerpt, columns, readers)
    yield from look.repeated()
    for header, cells in excerpt.unused.items():
        yield from [*look.at(str(header), cells)][:1]
    if (amount := columns.amount) and amount.per and (bases := overdivided(excerpt.used)):
        answers = ["If the pay is already for full time, remove `amount.per`."]
        if amount.times and (rest := [own for own in amount.times.values if key(own) not in bases]):
            line = f"where: {{{typed(amount.times.column)}: {listing(rest)}}}"
            answers.append(answer("Since an hourly rate needs no dividing", "amount.per", line))
        yield UNUSED(
            f'Divided by "{amount.per.column}", part-time staff seem to get far more than others.',
            "For now they are divided.",
            answers,
            column=amount.per.column,
        )


def is_named_as_tool(header: str, values: Mapping[str, int]) -> bool:
    """A column called Test can also hold a test's results."""
    named = words_of(header) - {"name", "type", "id"}
    return (
        bool(named) and named <= {*vocabulary().tool_words} and not all(map(is_an_answer, values))
    )


class _Look:
    def __init__(
        self, excerpt: Excerpt, columns: Columns, readers: Mapping[str, GroupReader]
    ) -> None:
        self.excerpt, self.columns, self.readers = excerpt, columns, readers
        self.used, self.data = excerpt.used, columns.data or Data(path="")
        self.repeats = None if self.data.count else Repeats(excerpt, columns, readers)

    def _ask(self, header: str, seen: str, answers: list[str], people: float) -> Question:
        seen = f'Column "{header}" is not used, but {seen}'
        return UNUSED(seen, _IGNORED, answers, self.excerpt.touched(people), header)

    def repeated(self) -> Iterator[Question]:
        if not self.repeats:
            return
        reading = "For now each row is a different person, so a gap can seem surer than it is."
        rows = self.excerpt.touched(self.repeats.extra)
        if header := self.repeats.column:
            yield UNUSED(
                f'Column "{header}" seems to name people, and some of them have several rows.',
                reading,
                [
                    answer("If they applied again", "data", f"person: {typed(header)}"),
                    answer("If the rows are copies", "data", f"one_per: [{typed(header)}]"),
                ],
                rows,
                header,
                unit="rows",
            )
        elif self.repeats.extra:
            seen = "Many rows repeat the groups and values of others, more than chance would give."
            fix = "If they are the same people, delete the copies or get an ID for `data.one_per`."
            yield REPEATED(seen, reading, [fix], rows, unit="rows")

    def at(self, header: str, cells: pd.Series) -> Iterator[Question]:
        """All that this column may be, the likeliest first."""
        people = self.used["people"].to_numpy()
        if not self.data.count and key(header) in vocabulary().columns["count"]:
            numbers = pd.to_numeric(cells, errors="coerce")
            if numbers.max() > 1 and (numbers % 1 == 0).mean() > 0.5:
                line = answer("If it is", "data", f"count: {typed(header)}")
                yield self._ask(header, "looks like a number of people.", [line], len(cells))
        if cells.nunique() > 100:
            return
        values = {str(t): int(n) for t, n in pd.Series(people).groupby(cells.values).sum().items()}
        for name, reader in self.readers.items():
            if looks_like(reader, header, values) or _is_ethnicity(reader, header):
                yield from self._attribute(name, reader, header, cells)
        if self.data.count:
            others = self.used.filter({*self.columns.having(*COUNTED), "decision", "above_median"})
            yield from sum_questions(header, cells, others, people, [])
        given = {*map(key, values)} - {"", *vocabulary().blank}
        if 1 < len(given) <= MOST_TOOLS:
            each_once = self.repeats and self.repeats.differ_in(cells)
            if each_once or is_named_as_tool(header, values):
                yield self._tools(header, "may say which tool a row is of.", values)
        yield from self._unfinished(header, cells, values)
        for name in ("score", "amount"):
            if name in self.columns.having(Role.SCORE, Role.QUANTITY) and len(given) > 1:
                yield from self._scales(name, header, cells, values)

    def _unfinished(
        self, header: str, cells: pd.Series, values: Mapping[str, int]
    ) -> Iterator[Question]:
        """Those who withdrew or never began, and all have a no or the lowest score for it."""
        words, lowest = vocabulary(), np.zeros(len(cells), dtype=bool)
        if "score" in self.columns.having(Role.SCORE):
            lowest |= (self.used["score"] == self.used["score"].min()).to_numpy()
        if "decision" in self.used:
            noes = [
                t
                for t in self.used["decision"].unique()
                if key(t) in (*words.no, *words.rejections)
            ]
            lowest |= self.used["decision"].isin(noes).to_numpy()
        undecided = (text for text in values if re.search(words.undecided, key(text)))
        if found := {
            t: values[t] for t in undecided if values[t] >= 5 and lowest[cells == t].all()
        }:
            where = f"where: {{{typed(header)}: {{exclude: {listing(found)}}}}}"
            yield UNUSED(
                f'Column "{header}" is not used, but has {{values}} for some who all have a no, or '
                "the lowest score.",
                "For now that is their result.",
                [answer("If the tool never judged them", "data", where)],
                self.excerpt.touched(sum(found.values())),
                header,
                for_a_question(found),
            )

    def _tools(self, header: str, seen: str, values: Mapping[str, int]) -> Question:
        where = f"where: {{{typed(header)}: ITS VALUE}}"
        answers = [
            f"If it names tools or versions, list each under `tools` with `{where}`, or keep one "
            "with `data.where`.",
            "If it names jobs, add it to `by`. If it is a status, use `data.one_per`.",
        ]
        return self._ask(header, seen, answers, sum(values.values()))

    def _scales(
        self, name: str, header: str, cells: pd.Series, values: Mapping[str, int]
    ) -> Iterator[Question]:
        if not parts_scales(self.used, name, cells):
            return
        column = self.columns.outcome_columns[name].column
        seen = f'"{column}" seems to be on a different scale for some of its values.'
        if name == "score":
            yield self._tools(header, seen, values)
            return
        each = ", ".join(
            f"{typed(text)}: ITS FACTOR" for text in sorted({*values} - withheld(values))[:4]
        )
        line = answer(
            "If it is the pay's basis",
            "amount",
            f"times: {{column: {typed(header)}, values: {{{each}}}}}",
        )
        if all(is_number(text.rstrip("%")) for text in values if text):
            line = answer("If it is the share of full time", "amount", f"per: {typed(header)}")
        answers = [
            line,
            "If another column puts it on one scale, use that. Or keep one kind with `data.where`.",
        ]
        yield self._ask(header, seen, [*answers], sum(values.values()))

    def _attribute(
        self, name: str, reader: GroupReader, header: str, cells: pd.Series
    ) -> Iterator[Question]:
        """A column that only repeats the mapped one changes nothing."""
        both = self.used.assign(other=cells.to_numpy())
        hispanic, differing = reader.meaning(vocabulary().hispanic.label), dict[str, int]()
        for (mapped, other), people in (
            both.groupby([f"attributes.{name}", "other"]).people.sum().items()
        ):
            said = says_hispanic(other, header) if reader.takes_ethnicity else None
            meaning = hispanic if said else reader.meaning(other)
            coded = said is None and meaning and _is_ethnicity(reader, header)
            if (said or coded or reader.names_a_group(other)) and meaning != reader.meaning(mapped):
                differing[other] = differing.get(other, 0) + int(people)
        if not differing:
            return
        under = f"attributes.{name}"
        ethnicity = reader.takes_ethnicity and any(says_hispanic(t, header) for t in differing)
        ethnicity = ethnicity or _is_ethnicity(reader, header)
        answers: list[str] = [answer("To use it instead", under, f"column: {typed(header)}")]
        if ethnicity:
            line = f"hispanic: {typed(header)}"
            answers = [answer("To count Hispanic people of any race", under, line)]
        elif reader.known.several:
            answers.append("If it is a second race, join the two in one cell, with a semicolon.")
        yield UNUSED(
            f'Column "{header}" is not used, but its values, such as {{values}}, look like '
            f"{reader.known.title.lower() or name}, and differ from those of "
            f'"{reader.attribute.column}".',
            _IGNORED,
            answers,
            self.excerpt.touched(sum(differing.values())),
            header,
            for_a_question(differing),
            code="hispanic_column_unused" if ethnicity else None,
        )


def _is_ethnicity(reader: GroupReader, header: str) -> bool:
    """Codes say nothing by themselves, so here the header decides."""
    words = vocabulary()
    names = "ethnicity", *words.columns["hispanic"], *words.hispanic.columns
    return reader.takes_ethnicity and key(header) in names
