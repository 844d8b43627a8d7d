"""Counts become one Tally, for one tool or several, with its warnings and open questions."""

import datetime as dt
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from auditlib.errors import InputError, quoted, suggestion
from auditlib.intake import quality
from auditlib.intake.answers import OUTCOMES
from auditlib.intake.batches import NumericTruth
from auditlib.intake.counted import KEPT, Counted
from auditlib.intake.counting import Readers, Tools, naming
from auditlib.intake.directions import direction_questions, is_standard_score
from auditlib.intake.interpreting import Interpreter, Reading
from auditlib.intake.joining import FORMS, UNMATCHED, Match, join_questions
from auditlib.intake.keys import count_repeats
from auditlib.intake.number_questions import Numbers, number_questions, of_scores
from auditlib.intake.one_per import SUPERSEDED, keep_one
from auditlib.intake.row_keeping import people_of
from auditlib.intake.table_questions import table_questions
from auditlib.intake.unused import unused_questions
from auditlib.results.figures import Caution, defined
from auditlib.results.questions import (
    Area,
    Doubt,
    Question,
    answer,
    listing,
    question_id,
    together,
)
from auditlib.settings.audit_file import Columns
from auditlib.settings.columns import Data
from auditlib.settings.vocabulary import key
from auditlib.tally import ASSESSMENTS, Applications, Tally

KEY_FORMS = Doubt(
    "rows.keys",
    Area.REPEATS,
    "Keys of `person` or `one_per` differ only in case or form.",
    "`match`",
)
IDLE_FILTER = Doubt(
    "filter.COLUMN", Area.LAYOUT, "A filter excludes a value that no row has.", "`where`"
)
T = TypeVar("T")
_EMPTYING = FORMS, UNMATCHED, SUPERSEDED
"""Questions about a step that can leave a column without the values that it has in the file."""


@dataclass(frozen=True)
class Read:
    tally: Tally
    readings: list[Reading]
    counted: Counted
    withheld: set[str]
    """The keys of the values that no output may hold."""


Count = Callable[[Tools], dict[str, Counted]]


def read(count: Count, columns: Columns, readers: Readers, everyone: bool = False) -> Read:
    """Every question is still open. With `everyone`, the Tally's `repeats` also hold the people who
    have one application."""
    tools: dict[str, Columns] = {**columns.each_tool}
    if of_any := columns.of_any_tool:
        tools[""] = of_any
    counts, parts = _counted(count, tools), dict[str, Read]()
    for name, own in tools.items():
        with naming(name):
            parts[name] = _interpret(counts.pop(name), own, readers, everyone)
    return _of_several(parts, columns) if columns.tools else parts[""]


def settled(tally: Tally, accept: Mapping[str, str], *more: Question) -> Tally:
    """With these further questions, and with those closed that `accept` gives a reason for."""
    asked = [replace(q, unit=tally.unit) if q.unit == "people" else q for q in tally.questions]
    asked += more
    accepted = [(q, accept[q.id]) for q in asked if q.id in accept and q.doubt.acceptable]
    closed = {question.id for question, _ in accepted}
    open_now = [question for question in asked if question.id not in closed]
    warnings = [*tally.warnings, *(Caution(q.code, q.observed) for q in open_now if q.code)]
    if unused := [name for name in accept if name not in closed]:
        warnings += [
            Caution(
                "unused_accept",
                "The auditor gave a reason that closes no question.",
                f"`accept` has {quoted(unused)}, which is not asked, or needs its own setting.",
            )
        ]
    return replace(tally, warnings=warnings, questions=open_now, accepted=accepted)


def _counted(count: Count, tools: dict[str, Columns]) -> dict[str, Counted]:
    """If a ground truth turns out to be a number, `tools` are changed to say so."""
    try:
        return count(tools)
    except NumericTruth as found:
        for name, own in tools.items():
            if own.score and own.truth and own.truth.column == found.args[0]:
                truth = own.truth.model_copy(update={"numeric": True})
                tools[name] = own.model_copy(update={"truth": truth})
    return _counted(count, tools)


def _interpret(counted: Counted, columns: Columns, readers: Readers, everyone: bool) -> Read:
    """One tool's Tally, with all its questions still open."""
    data = defined(columns.data)
    asked = [q for q in together(counted.questions) if not _is_read(q, counted)]
    asked += [*_check_filters(counted, columns), *quality.copy_questions(counted.files)]
    for i, join in enumerate(data.join):
        asked += join_questions(join, matches(counted, i))
    later = [*_form_questions(counted, data)]
    if data.one_per:
        before = Interpreter(counted, columns, readers)
        frames = before.frames()
        later += keep_one(
            counted, data.one_per, *frames, columns.higher_is_better, columns.variables
        )
        if data.one_per.keep == "best":  # a misread outcome may have lost to another row
            unread = (q for q in before.questions if q.doubt == OUTCOMES)
            later += [replace(q, unit="rows") for q in unread]
    same_id = count_repeats(counted.column("id")) if "id" in counted.each else 0
    same_id = 0 if data.person and data.person == data.id else same_id
    known = not data.count and (data.person or (data.id and (same_id or everyone)))
    repeats = _applications(counted, "person" if data.person else "id", everyone) if known else None
    who = "person" if data.person else "id"
    person = people_of(counted.column(who)) if repeats and columns.variables else None
    for name in ("id", "person"):
        counted.each.pop(name, None)
    interpreter = Interpreter(counted, columns, readers)
    try:
        tally = interpreter.tally(repeats, person)
    except InputError as error:  # the file itself may be sound
        causes = [q for q in [*asked, *later] if q.doubt in _EMPTYING]
        if cause := next((q for q in causes if q.id not in columns.accept), None):
            raise InputError(f"{error} This may be why: {cause.message}") from None
        raise
    warnings = [*quality.size_warnings(tally)]
    if span := period(counted, data):
        warnings += quality.period_warnings(tally, span)
    elif counted.files:
        warnings.append(Caution("unknown_period", "The period that the data covers is unknown."))
    changed, crowded = quality.changed_groups(tally, data.person or data.id or "")
    as_persons = bool(repeats) and not data.person
    warnings += [
        *quality.identity_warnings(same_id, as_persons, counted.personal),
        *changed,
        *quality.outcome_warnings(tally, columns),
        *interpreter.warnings,
    ]
    later[:0] = [
        *interpreter.questions,
        *crowded,
        *quality.id_questions(tally, data.id or "", same_id, of_people=as_persons),
        *direction_questions(tally, columns, interpreter.yeses),
        *quality.stage_questions(tally),
        *(q for own in _numbers(tally, columns, counted, readers) for q in number_questions(own)),
        *table_questions(tally, columns, counted.rows[KEPT]),
        *unused_questions(counted.excerpt, columns, readers),
    ]
    asked = [*{question.id: question for question in asked + later}.values()]
    asked = [
        replace(q, private=q.private | {v for v in q.values if key(v) in interpreter.withheld})
        for q in asked
    ]
    rules = replace(tally.rules, reference=dict(_references(tally, readers)))
    tally = replace(tally, rules=rules, warnings=warnings, questions=asked)
    return Read(tally, interpreter.readings, counted, interpreter.withheld)


def _numbers(
    tally: Tally, columns: Columns, counted: Counted, readers: Readers
) -> Iterator[Numbers]:
    """The score, and each attribute that is cut into bands."""

    def no_value(under: str, listed: list[str]) -> Callable[[list[str]], str]:
        return lambda shown: answer(
            "If that means no value", under, f"unknown: {listing([*listed, *shown])}"
        )

    if (score := columns.score) and tally.has("score") and len(tally.scored.value):
        cuts = [] if score.cutoff is None or columns.decision else [score.cutoff]
        yield Numbers(
            score.column,
            *of_scores(tally.scored),
            no_value("score", score.unknown),
            "score",
            (0, 1) if is_standard_score(score.column) else None,
            cuts if score.higher_is_better else np.nextafter(cuts, np.inf).tolist(),
            "score_out_of_range",
        )
    for name, reader in readers.items():
        if people := counted.numbers.get(under := f"attributes.{name}"):
            values, counts = map(np.array, zip(*sorted(people.items()), strict=True))
            own, usual = reader.attribute, reader.known.usual
            dated = f"If a date stands for none, list that date under `{under}.unknown`."
            fix = (lambda _, text=dated: text) if own.born else no_value(under, own.unknown)
            yield Numbers(own.column, values, counts, fix, None, usual, reader.edges)


def _form_questions(counted: Counted, data: Data) -> Iterator[Question]:
    """Whether 007 and 7 are one person, or one application. This lets go of the loose hashes."""
    named = {"person": [data.person or ""], "key": data.one_per.columns if data.one_per else []}
    for kind, columns in named.items():
        loose = counted.each.pop(f"{kind}.loose", [])
        if all(a is b for a, b in zip(loose, counted.each.get(kind, []), strict=False)):
            continue
        if alike := count_repeats(np.concatenate(loose)) - count_repeats(counted.column(kind)):
            yield KEY_FORMS(
                f"Some keys in {quoted(columns)} differ only in case or form, as 007 and 7 do.",
                "For now they are different.",
                [
                    answer("If they are the same", "data", "match: loose"),
                    answer("If they are not", "data", "match: exact"),
                ],
                alike,
                columns[0],
                unit="keys",
            )


def _is_read(question: Question, counted: Counted) -> bool:
    """A sheet that one part of the audit file passes over can be another's to join."""
    return question.id in (question_id("sheet", name) for name in counted.sheets)


def matches(counted: Counted, join: int) -> Counter[Match]:
    return Counter({match: counted.joins[join, match] for match in Match})


def _applications(counted: Counted, name: str, everyone: bool) -> Applications | None:
    person = counted.column(name)
    order = np.argsort(person).astype(np.int32)[np.count_nonzero(person == 0) :]
    found = Applications(person[order], order)
    if not (own := found if everyone and len(order) else found.of_repeaters()):
        return None
    score = counted.column("score")[own.row] if "score" in counted.each else None
    return Applications(own.person, counted.column("row")[own.row], score)


def _references(tally: Tally, readers: Readers) -> Iterator[tuple[str, str]]:
    """Each named reference group, under the label that the Tally gives it."""
    for name, text in tally.rules.reference.items():
        labels = list(tally.groups[name].dropna().unique())
        [label] = readers[name].relabelled({text: 1}, labels)
        if label not in labels:
            hint = suggestion(text, labels)
            raise InputError(f'`method.reference.{name}`: nobody is in the group "{text}". {hint}')
        yield name, label


def _of_several(parts: dict[str, Read], columns: Columns) -> Read:
    """What every tool's reading says alike is said once, and the rest with the tool's name. Where
    tools have rows of their own, the part with no name has them all."""
    of_any = parts.pop("", None)
    whole, tallies = (
        of_any or next(iter(parts.values())),
        {n: own.tally for n, own in parts.items()},
    )
    apart = bool(of_any) and whole.tally.count.sum() >= sum(t.count.sum() for t in tallies.values())
    questions, warnings, readings = list[Question](), list[Caution](), [*whole.readings]
    ends = [question_id("", name) for name in tallies]  # C++ and C# need their places too
    ends = [f"{end}_{i}" if ends.count(end) > 1 else end for i, end in enumerate(ends, 1)]
    for tool, end, (name, own) in zip(columns.tools, ends, tallies.items(), strict=True):
        its_columns = [part.column for part in tool.outcome_columns.values()]
        for q in own.questions:
            alike = all(q in other.questions for other in tallies.values())
            if q.column in its_columns or not (alike or (of_any and q.doubt.topic is Area.GROUPS)):
                q = replace(q, id=q.id + end, seen=f"For the tool “{name}”: {q.seen}")
            if not (alike and q in questions):
                questions.append(q)
        for c in (*own.warnings, *quality.coverage_warnings(own)):
            shared = all(c in other.warnings for other in tallies.values())
            warnings.append(c if shared else replace(c, message=f"{name}. {c.message}"))
        if of_any:
            outcomes = [part.column for part in columns.each_tool[name].outcome_columns.values()]
            readings += [
                replace(r, tool=name) for r in parts[name].readings if r.column in outcomes
            ]
        else:
            readings += parts[name].readings
    tally = replace(
        replace(whole.tally, scores=None).only("stratum", "month", "employer"),
        tools={n: replace(own, tool=n, warnings=(), questions=()) for n, own in tallies.items()},
        questions=together(questions),
        warnings=_once(warnings),
    )
    if apart and len(tallies) > 1:
        tally = replace(tally, terms=replace(tally.terms, people=ASSESSMENTS))
    withheld = whole.withheld.union(*(own.withheld for own in parts.values()))
    return Read(tally, _once(readings), whole.counted, withheld)


def _once(items: Iterable[T]) -> list[T]:
    return list(dict.fromkeys(items))


def period(counted: Counted, data: Data) -> tuple[dt.date, dt.date] | None:
    if counted.days:
        return min(counted.days), max(counted.days)
    return (data.period.start, data.period.end) if data.period else None


def _check_filters(counted: Counted, columns: Columns) -> Iterator[Question]:
    for block, where in columns.filters.items():
        for column, rule in where.items():
            name = f"{block}.{column}"
            for value in (v for v in rule.include if (name, v) not in counted.matched):
                raise InputError(f'`{name}` lists "{value}", but no row has that value.')
            if any((name, value) not in counted.matched for value in rule.exclude):
                yield IDLE_FILTER(
                    f'The filter on "{column}" excludes a value that no row has.',
                    "For now it leaves nobody out. If it is misspelt, those rows are counted.",
                    ["Correct its spelling, or remove it."],
                    column=column,
                    code="unused_filter",
                )
    if not counted.people[KEPT]:
        filtered = any(columns.filters.values())
        why = "`where` leaves no rows" if filtered else "it has no rows under its header"
        raise InputError(f"There is nobody to audit in {defined(columns.data).path}: {why}.")
