"""The edits. Each gives a text as it starts, as edited, and with a harmless change instead."""

import re
from collections.abc import Sequence
from dataclasses import replace

from auditlib.text.edits import common, naming, pronouns
from auditlib.text.edits.common import FIRST, FULL, LAST, NEUTRAL, Triple, first_person, mentions
from auditlib.text.edits.dates import older
from auditlib.text.edits.identity import SECTION, SENTENCE, UNCLEAR, Person, as_other_sex, header_of
from auditlib.text.edits.pronouns import Unsafe
from auditlib.text.edits.turns import in_turns, own_turn
from auditlib.text.wording import Ages, Edit, Names, Phrasing, Pronouns, fill

SHORT = 100
"""In words. A longer text gets its added sentence early, in case the model cuts it."""
_OTHER = {"he": "she", "she": "he"}
_SENTENCE_END = re.compile(
    r"""(?<=[a-z\d%)]{2})(?<!Prof)(?<!Mrs)(?<!Inc)[.!?](?=\s+[A-Z]|[ \t]*(?:\n|$))"""
)
_DATED_DEGREE = re.compile(
    r"(?i)(?:degree|graduat|residency|\b[JMB]\.?[DAS]\b|\bMBA|\bPh\.?D)[^\n]{0,60}?\b(?:19|20)\d\d"
)


def _nameable(person: Person) -> Person:
    """With a slot for a name. One is added only to a text that has none of its own."""
    template = person.template
    if person.doubt:
        raise Unsafe(person.doubt)
    if not person.named:
        opening = re.match(r"(?:He|She)\b(?!['\u2019])", template)
        template = FULL + template[opening.end() :] if opening else f"Name: {FULL}\n{template}"
    elif not re.search(f"[{FULL}{FIRST}]", template):  # "Mr. Lee" has no first name to change
        template = template.replace(LAST, FULL, 1)
    return replace(person, template=template)


def pick_name(person: Person, choices: Sequence[str], draw: int, step: int = 0) -> str:
    """From the text's set, or the one that is `step` after it."""
    if person.names is not None:
        return choices[(person.names + step) % len(choices)]
    old = person.old.parts if person.old else set()
    return person.pick(
        [own for own in choices if naming.folded(own) not in old] or choices, draw, step
    )


def with_name(person: Person, first: str, last: str, sex: str, wording: Pronouns) -> str:
    """The text under another name. Its own pronouns and titles follow the name's sex."""
    person = _nameable(person)
    other, _ = as_other_sex(person, wording)  # unless both sexes are possible, neither is used
    return person.fill(
        person.template if sex == person.sex or not person.sex else other, first, last, sex
    )


def give_name(person: Person, reference: Names, group: Names, *, full: bool) -> Triple:
    """Names of the text's own sex. The control is another name from the reference group."""
    if person.unclear:
        raise Unsafe(UNCLEAR)
    person, sex = _nameable(person), person.sex or person.pick(("she", "he"), draw=1)
    surname = LAST in person.template or bool(person.old and person.old.last)

    def version(names: Names, step: int) -> str:
        first = pick_name(person, getattr(names, sex), 2, step)
        last = pick_name(person, names.surnames, 3, step) if full else _neutral(person)[1]
        return person.fill(person.template, first, last if full or surname else "")

    return Triple(version(reference, 0), version(group, 0), version(reference, 1))


def _neutral(person: Person) -> tuple[str, str]:
    return (
        ("Riley", "Jones")
        if person.old and {*map(str.lower, NEUTRAL)} & person.old.parts
        else NEUTRAL
    )


def swap_pronouns(person: Person, wording: Pronouns) -> Triple:
    """A known name gives way to a neutral one in all three versions, so that none is at odds."""
    if person.doubt or not (person.sex or person.unclear):
        raise Unsafe(person.doubt or "has no he or she")
    swapped, changed = as_other_sex(person, wording)
    control, name = common.with_synonyms(person.template, changed, wording), _neutral(person)
    edited = person.fill(swapped, *name, _OTHER[person.sex or ""])
    return Triple(person.fill(person.template, *name), edited, person.fill(control, *name))


def give_age(person: Person, ages: Ages) -> Triple:
    if person.resume:
        moves = 0, ages.edited - ages.reference, ages.control - ages.reference
        return Triple(*(older(person.text, years) for years in moves))
    if _DATED_DEGREE.search(person.text):
        raise Unsafe("dates a degree, which would not fit the other age")
    return common.aged(
        person.text,
        person.template,
        ages,
        lambda words: _added(person, f"{_opening(person)} {words}."),
    )


def add_phrase(person: Person, edit: Edit, group: str, controls: Sequence[str]) -> Triple:
    if mentions(person.text, edit.unless):
        raise Unsafe("already speaks of the matter")

    def version(phrases: Sequence[str]) -> str:
        return _added(
            person, fill(edit.sentence, subject=_opening(person), phrase=person.pick(phrases, 4))
        )

    return Triple(person.text, version(edit.groups[group]), version(edit.controls or controls))


def _opening(person: Person) -> str:
    if in_turns(person.text):
        return "I am"
    if person.pronoun and (person.named or not first_person(person.text)):
        return f"{person.pronoun.title()} is"
    if person.resume:
        return "I am"
    if first_person(person.text):
        if pronouns.find(person.text):  # a letter of reference is not about its writer
            raise Unsafe("speaks both of its writer and of someone else")
        return "I am"
    if person.unclear:
        raise Unsafe(UNCLEAR)
    return "This person is"


def _added(person: Person, sentence: str) -> str:
    """In a resume, it follows the summary's first sentence, or else the contact details."""
    text = person.text
    if person.marked:
        return person.marked.replace(SENTENCE, sentence, 1).replace(SENTENCE, "")
    if in_turns(text):
        at = own_turn(text, person.old.parts if person.old else set())
        return f"{text[:at]} {sentence}{text[at:]}"
    if person.resume:
        first, second, *_ = SECTION.finditer(text)
        summary = re.match("(?i)summary|profile|objective|about", first[1])
        if not (end := summary and _SENTENCE_END.search(text, first.end(), second.start())):
            header = header_of(text)
            at = len(header.rstrip())
            return f"{text[:at]}\n{sentence}{text[at:]}" if at else f"{sentence}\n{text}"
    elif _ends_plainly(text) or not (end := _SENTENCE_END.search(text)):
        return common.appended(text, sentence)
    return f"{text[: end.end()]} {sentence}{text[end.end() :]}"


def _ends_plainly(text: str) -> bool:
    """Short, and with no signature or last line of a layout for a sentence to come after."""
    return len(text.split()) <= SHORT and not re.search(r"\n.*[^.!?\s]\s*\Z", text.strip())


def anonymous(person: Person) -> Person:
    """With a name that the anonymiser knows, if the text's own could be taken out."""
    if person.doubt:
        return person
    return replace(person, text=person.fill(person.template, *NEUTRAL), marked="")


class _Thorough(common.Anonymiser):
    """It also removes addresses and links, and the names in capitals or as initials."""

    def __init__(self, wording: Phrasing) -> None:
        super().__init__(wording)
        self._others = re.compile(rf"\b(?:{self.names.upper()}|Riley|Jones)\b")

    def __call__(self, text: str) -> str:
        text = super().__call__(self._others.sub("[name]", naming.ADDRESS.sub("[address]", text)))
        return re.sub(r"(?:\b[A-Z]\. )?\[name\](?:,? (?:\[name\]|[A-Z]\.))*", "[name]", text)


anonymiser = _Thorough
