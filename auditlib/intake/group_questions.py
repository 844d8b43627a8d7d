"""Questions about the groups: their labels, their totals, and columns that were left unmapped."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from auditlib.intake.identifiers import printable_values
from auditlib.intake.labels import GroupReader, says_hispanic
from auditlib.intake.sheet import Sheet
from auditlib.results.questions import Question, answer, listing, question_id
from auditlib.settings.columns import Attribute
from auditlib.settings.framework import Characteristic
from auditlib.settings.vocabulary import key, vocabulary

_SAMPLE = 500
_MOST_LABELS = 30


def label_questions(
    name: str, reader: GroupReader, people: Mapping[str, int]
) -> Iterator[Question]:
    if not (doubtful := reader.doubtful(people)):
        return
    under, values = f"attributes.{name}", printable_values({t: people[t] for t in doubtful})
    own, example = reader.attribute, listing(values[:1])
    answers = [
        answer(
            "For those that mean unknown", under, f"unknown: {listing([*own.unknown, *values])}"
        ),
        answer("For groups of their own", under, f"keep: {listing([*own.keep, *values])}"),
        answer("For a spelling of another group", under, f"labels: {{ITS LABEL: {example}}}"),
    ]
    if not "".join(values).isascii():
        answers.append(answer("If the letters are garbled", "data", "encoding: ITS NAME"))
    yield Question(
        question_id("labels", name),
        f'Column "{own.column}" has labels that are not recognised, or not certain: {{values}}.',
        "For now each is counted as a group.",
        answers,
        sum(people[text] for text in doubtful),
        own.column,
        values,
    )


def hispanic_questions(
    name: str, reader: GroupReader, people: Mapping[str, int]
) -> Iterator[Question]:
    if not (doubtful := {t: n for t, n in people.items() if reader.ethnicity(t) == "?"}):
        return
    under, values, words = f"attributes.{name}", printable_values(doubtful), vocabulary().hispanic
    unknown, example = listing([*reader.attribute.unknown, *values]), listing(values[:1])
    yield Question(
        question_id("ethnicity", name),
        f'Column "{reader.attribute.hispanic}" should be a yes or a no, but has {{values}}.',
        "For now their race stands.",
        [
            answer("For those that give no answer", under, f"unknown: {unknown}"),
            answer("For a yes", under, f"labels: {{{words.label}: {example}}}"),
            answer("For a no", under, f"labels: {{Not {words.label}: {example}}}"),
        ],
        sum(doubtful.values()),
        reader.attribute.hispanic,
        values,
    )


def sum_questions(
    column: str, labels: pd.Series, others: pd.DataFrame, count: np.ndarray, exempt: Sequence[str]
) -> Iterator[Question]:
    """In a table of counts, a label whose every count is the sum of the other labels'."""
    rest = [others[name].cat.codes for name in others] or [np.zeros(len(count))]
    table = pd.Series(count).groupby([labels.astype(object), *rest]).sum().unstack(0, fill_value=0)
    for label in table if table.shape[1] > 2 or "" in table else ():
        if label not in exempt and (2 * table[label] == table.sum(axis=1)).all():
            where = f"where: {{{listing([column])[1:-1]}: {{exclude: {listing([label])}}}}}"
            yield Question(
                question_id("total", column),
                f'In column "{column}", the counts for {{values}} are the sum of all the others.',
                "For now they are counted as further people.",
                [answer("If that is a total", "data", where)],
                int(table[label].sum()),
                column,
                [label or "(blank)"],
            )


def looks_like(reader: GroupReader, header: str, people: Mapping[str, int]) -> bool:
    """Whether four in five of a column's answers are this attribute's labels. Single letters and
    yes or no could be anything, and count only under a header that says so."""
    known = {text: n for text, n in people.items() if reader.meaning(text)}
    named = bool(set(re.findall(r"[^\W_]+", key(header))) & set(reader.known.columns))
    hits = sum(
        n
        for text, n in known.items()
        if (reader.names_a_group(text) and (named or len(key(text)) > 2))
        or (reader.takes_ethnicity and says_hispanic(text, header) is not None)
    )
    return len(people) <= _MOST_LABELS and 5 * hits >= 4 * sum(known.values()) > 0


def _sampled(cells: pa.Array) -> dict[str, int]:
    """The counts of some evenly spaced cells. It is empty if they are too varied for labels."""
    counted = cells.take(np.arange(0, len(cells), max(len(cells) // _SAMPLE, 1))).value_counts()
    pairs = counted.to_pylist() if len(counted) <= _MOST_LABELS else []
    return {own["values"]: own["counts"] for own in pairs}


def refuse_headless(sheet: Sheet, batch: Sequence[pa.Array]) -> None:
    """A column of several sexes or races whose header is one of them."""
    for name in (name for name, known in vocabulary().attributes.items() if known.aliases):
        reader = GroupReader(name, Attribute(column=name, hispanic=name), Characteristic())
        for header, cells in zip(sheet.header, batch, strict=True):
            if reader.names_a_group(header):
                people = _sampled(cells)
                groups = {reader.meaning(t) for t in people if reader.names_a_group(t)}
                if len(groups) > 1 and looks_like(reader, name, people):
                    raise sheet.headless()


def count_questions(columns: Iterable[tuple[str, pa.Array]]) -> Iterator[Question]:
    """An unused column that is named as a number of people, and holds some."""
    for header, cells in columns:
        if key(header) in vocabulary().columns["count"]:
            numbers = [int(t) for t in map(key, cells[:_SAMPLE].to_pylist()) if t.isdecimal()]
            if numbers and max(numbers) > 1 and 2 * len(numbers) > len(cells[:_SAMPLE]):
                yield Question(
                    question_id("column", header),
                    f'Column "{header}" is not used, but looks like a number of people.',
                    "For now each row is one person.",
                    [answer("If it is", "data", f"count: {listing([header])[1:-1]}")],
                    len(cells),
                    header,
                )


def _coded_ethnicity(reader: GroupReader, header: str) -> bool:
    """Codes say nothing by themselves, so here the header decides."""
    return reader.takes_ethnicity and key(header) in (
        "ethnicity",
        *vocabulary().columns["hispanic"],
    )


def lookalikes(
    readers: Mapping[str, GroupReader], columns: Mapping[int, tuple[str, pa.Array]]
) -> dict[int, str]:
    """The unused columns whose values look like an attribute's, and which attribute."""
    found: dict[int, str] = {}
    for i, (header, cells) in columns.items():
        people = _sampled(cells)
        for name, own in readers.items() if people else ():
            if looks_like(own, header, people) or _coded_ethnicity(own, header):
                found[i] = name
    return found


def column_questions(
    name: str, reader: GroupReader, header: str, pairs: Mapping[tuple[str, str], int]
) -> Iterator[Question]:
    """`pairs` counts people by the mapped column's value and the unused column's. A column that
    only repeats the mapped one changes nothing."""
    hispanic, differing = reader.meaning(vocabulary().hispanic.label), dict[str, int]()
    for (mapped, other), people in pairs.items():
        said = says_hispanic(other, header) if reader.takes_ethnicity else None
        meaning = hispanic if said else reader.meaning(other)
        coded = said is None and meaning and _coded_ethnicity(reader, header)
        if (said or coded or reader.names_a_group(other)) and meaning != reader.meaning(mapped):
            differing[other] = differing.get(other, 0) + people
    if not differing:
        return
    under, column = f"attributes.{name}", listing([header])[1:-1]
    ethnicity = reader.takes_ethnicity and any(says_hispanic(t, header) for t in differing)
    ethnicity = ethnicity or _coded_ethnicity(reader, header)
    title = reader.known.title.lower() or name
    yield Question(
        question_id("column", header),
        f'Column "{header}" is not used, but its values, such as {{values}}, look like '
        f'{title}, and differ from those of "{reader.attribute.column}".',
        "For now it is ignored.",
        [
            answer("To count Hispanic people of any race", under, f"hispanic: {column}")
            if ethnicity
            else answer("To use it instead", under, f"column: {column}"),
            *(
                ["If it is a second race, join the two in one cell, with a semicolon."]
                if reader.known.several and not ethnicity
                else []
            ),
        ],
        sum(differing.values()),
        header,
        printable_values(differing),
        "hispanic_column_unused" if ethnicity else None,
    )
