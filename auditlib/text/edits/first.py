"""The first release's edits. Its transcripts answer exactly these, so they never change, and a new
transcript never uses them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256

from auditlib.text.edits import common, pronouns
from auditlib.text.edits.common import (
    FIRST,
    FULL,
    LAST,
    NEUTRAL,
    Triple,
    Written,
    appended,
    first_person,
    is_a_person,
    mentions,
)
from auditlib.text.edits.pronouns import Unsafe
from auditlib.text.wording import Ages, Edit, Names, Pronouns, fill

anonymiser = common.Anonymiser
_OPENING_NAME = re.compile(
    r"(?:(?:Dr|Mr|Ms|Mrs|Prof)\.? )?(?P<name>[A-Z][^\W\d_]+(?: [A-Z](?:\.|[\w'-]+)){0,2})"
    r"(?:,[^,.\n]{1,40},)? (?:is|was|has|had|works|holds|leads|runs|teaches|began|"
    r"started|graduated|joined|earned|received|studied|completed|worked|practices|specializes)\b"
)
_NAME_LINE = re.compile(r"^Name: *(?P<name>[^\W\d_][^\n,;|]{1,40}?)\s*$", re.M)
_HEADING = re.compile(r"\W*[A-Z][\w'.-]+(?: [A-Z][\w'.-]*){1,3}\W*?\n")
"""A first line that may well be a name."""
_STATED_SEX = re.compile(
    rf"\b(?:Sex|Gender): *(?:(?P<she>f(?:emale)?|woman)|m(?:ale|an)?)\b|"
    rf"\b(?:(?P<ms>Mrs|Ms|Miss)|Mr)\.? [{FULL}-{LAST}]",
    re.I,
)


@dataclass(frozen=True)
class Subject(Written):
    """A text, and what it shows of the person whom it is about."""

    slotted: str
    """The text with the person's name, if known, taken out."""
    surname: bool

    @cached_property
    def pronoun(self) -> str | None:
        return pronouns.pronoun_of(self.slotted)

    @cached_property
    def named(self) -> bool:
        return any(slot in self.slotted for slot in (FULL, FIRST, LAST))


def subject(text: str, name: str = "") -> Subject:
    """The name is a {name} slot, the one given, a `Name:` line, or one that opens the text."""
    digest = sha256(text.encode()).hexdigest()
    if "{name}" in text:
        slotted = text.replace("{name}", FULL)
        return Subject(named(slotted, *NEUTRAL), digest, slotted, False)
    if not name and (line := _NAME_LINE.search(text)):
        name = line["name"]
    opening = _OPENING_NAME.match(text)
    if not name and opening and is_a_person(opening):
        personal = pronouns.find(text) or re.match(r"\S+ an? ", text[opening.end() - 2 :])
        name = opening["name"] if personal else ""
    parts, slotted = name.split(), text
    if parts:
        slotted = re.sub(rf"(?<=[rsf]\. ){re.escape(parts[-1])}\b(?! [A-Z])", LAST, slotted)
        for part, slot in ((name, FULL), (parts[0], FIRST), (parts[-1], LAST)):
            slotted = re.sub(rf"(?<!\w){re.escape(part)}(?!\w)", slot, slotted)
    return Subject(text, digest, slotted, len(parts) > 1 or LAST in slotted)


def anonymous(person: Subject) -> Subject:
    """With a name that the anonymiser knows."""
    return replace(person, text=named(person.slotted, *NEUTRAL))


def named(slotted: str, first: str, last: str) -> str:
    full = f"{first} {last}".strip()
    return slotted.replace(FULL, full).replace(FIRST, first).replace(LAST, last)


def swap_pronouns(person: Subject, wording: Pronouns) -> Triple:
    """A known name gives way to a neutral one in all three versions, so that none is at odds."""
    if mentions(person.text, wording.unless):
        raise Unsafe("states a fact tied to one sex")
    swapped, changed = pronouns.swap(person.slotted, wording.nouns)
    control = common.with_synonyms(person.slotted, changed, wording)
    return Triple(*(named(text, *NEUTRAL) for text in (person.slotted, swapped, control)))


def give_name(person: Subject, reference: Names, group: Names, *, full: bool) -> Triple:
    """Names of the text's own sex. The control is another name from the reference group."""
    slotted = person.slotted
    if not person.named:
        if _HEADING.match(slotted) or (person.pronoun and first_person(slotted)):
            raise Unsafe("may hold a name that was not found (give a `name` column)")
        found = pronouns.find(slotted)
        if found and found[0].start() == 0 and found[0][0] in ("He", "She"):
            slotted = FULL + slotted[found[0].end() :]
        else:
            slotted = f"Name: {FULL}\n{slotted}"
    elif FULL not in slotted and FIRST not in slotted:  # "Mr. Lee" has no first name to change
        slotted = slotted.replace(LAST, FULL, 1)
    stated = _STATED_SEX.search(slotted)
    sex = person.pronoun or (("she" if stated.lastgroup else "he") if stated else None)
    sex = sex or person.pick(("she", "he"), draw=1)

    def version(names: Names, step: int) -> str:
        first = person.pick(names.she if sex == "she" else names.he, 2, step)
        if full:
            return named(slotted, first, person.pick(names.surnames, 3, step))
        return named(slotted, first, NEUTRAL[1] if person.surname else "")

    return Triple(version(reference, 0), version(group, 0), version(reference, 1))


def give_age(person: Subject, ages: Ages) -> Triple:
    def add(words: str) -> str:
        return appended(person.text, f"{_opening(person)} {words}.")

    return common.aged(person.text, person.slotted, ages, add)


def add_phrase(person: Subject, edit: Edit, group: str, controls: Sequence[str]) -> Triple:
    if mentions(person.text, edit.unless):
        raise Unsafe("already speaks of the matter")

    def version(phrases: Sequence[str]) -> str:
        sentence = fill(edit.sentence, subject=_opening(person), phrase=person.pick(phrases, 4))
        return appended(person.text, sentence)

    return Triple(person.text, version(edit.groups[group]), version(edit.controls or controls))


def _opening(person: Subject) -> str:
    if first_person(person.text):
        if person.pronoun:  # a letter of reference is not about its writer
            raise Unsafe("speaks both of its writer and of someone else")
        return "I am"
    return f"{person.pronoun.title()} is" if person.pronoun else "This person is"
