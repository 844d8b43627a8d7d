"""Questions about the groups: their labels, and groups that are missing."""

import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa

from auditlib.disclosure import for_a_question
from auditlib.intake.labels import GroupReader, says_hispanic
from auditlib.intake.sheet import Sheet
from auditlib.results.questions import Area, Doubt, Question, answer, listing
from auditlib.settings.columns import Attribute
from auditlib.settings.framework import Characteristic
from auditlib.settings.vocabulary import key, vocabulary

LABELS = Doubt(
    "labels.ATTRIBUTE",
    Area.GROUPS,
    "A label is on neither the framework's list nor the shared one. A letter such as `M` is "
    "then in doubt too, and so is `NA` beside codes.",
    "`labels`, `unknown`, `keep`",
    acceptable=False,
)
ETHNICITY = Doubt(
    "ethnicity.ATTRIBUTE",
    Area.GROUPS,
    "The `hispanic` column has something other than a yes, a no or no answer.",
    "`hispanic_codes`",
    acceptable=False,
)
ABSENT = Doubt(
    "absent.ATTRIBUTE",
    Area.GROUPS,
    "Of 500 people or more, nobody is in a common group that the framework requires.",
    "`hispanic`, `labels`",
)
LARGE = 500
_SAMPLE = 500
_MOST_LABELS = 30


def label_questions(
    name: str, reader: GroupReader, people: Mapping[str, int]
) -> Iterator[Question]:
    if not (doubtful := reader.doubtful(people)):
        return
    under, values = f"attributes.{name}", for_a_question({t: people[t] for t in doubtful})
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
    none = reader.too_few_for_groups(people) | {t for t in doubtful if not reader.meaning(t)}
    reading = "For now each is a group."
    if none >= {*doubtful}:
        reading = "For now their group is unknown."
    elif none:
        reading = "For now each is a group, unless it is NA or under five people have it."
    yield LABELS(
        f'Column "{own.column}" has labels that are not recognised, or not certain: {{values}}.',
        reading,
        answers,
        sum(people[text] for text in doubtful),
        own.column,
        values,
        about=name,
    )


def hispanic_questions(
    name: str, reader: GroupReader, people: Mapping[str, int]
) -> Iterator[Question]:
    if not (doubtful := {t: n for t, n in people.items() if reader.ethnicity(t) == "?"}):
        return
    values = for_a_question(doubtful)
    line = "hispanic_codes: {positive: [ITS YESES], negative: [ITS NOES], unknown: [THE REST]}"
    yield ETHNICITY(
        f'Column "{reader.attribute.hispanic}" should be a yes or a no, but has {{values}}.',
        "For now their race stands.",
        [answer("To say what each means", f"attributes.{name}", line)],
        sum(doubtful.values()),
        reader.attribute.hispanic,
        values,
        about=name,
    )


def absent_questions(
    name: str, reader: GroupReader, people: Mapping[str, int]
) -> Iterator[Question]:
    """`people` are those of known group. A group that is missing may be in another column."""
    present, known = {*map(reader.meaning, people)}, sum(people.values())
    required = reader.law.groups if reader.law.required and known >= LARGE else []
    common = {*map(reader.meaning, reader.known.common)} - present
    if absent := [label for label in required if reader.meaning(label) in common]:
        yield ABSENT(
            "Nobody is in a group that the framework requires, and that is common: {values}.",
            "For now it is empty.",
            ["Look for another column, code or file that holds it, such as one for `hispanic`."],
            column=reader.attribute.column,
            values=absent,
            about=name,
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
