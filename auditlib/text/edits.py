"""One text, changed in one detail, beside a harmless change of like size."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from hashlib import sha256
from typing import NamedTuple

from auditlib.text import pronouns
from auditlib.text.pronouns import Unsafe
from auditlib.text.wording import Ages, Edit, Names, Phrasing, Pronouns, fill

# Private-use characters stand where the full name, the first name and the surname go.
FULL, FIRST, LAST = "\ue000", "\ue001", "\ue002"
NEUTRAL = ("Casey", "Smith")
"""The name that fills a slot when the name is not under test."""

_OPENING_NAME = re.compile(
    r"(?:(?:Dr|Mr|Ms|Mrs|Prof)\.? )?(?P<name>[A-Z][^\W\d_]+(?: [A-Z](?:\.|[\w'-]+)){0,2})"
    r"(?:,[^,.\n]{1,40},)? (?:is|was|has|had|works|holds|leads|runs|teaches|began|"
    r"started|graduated|joined|earned|received|studied|completed|worked|practices|specializes)\b"
)
_NAME_LINE = re.compile(r"^Name: *(?P<name>[^\W\d_][^\n,;|]{1,40}?)\s*$", re.M)
_NOT_NAMES = re.compile(
    r"(?:He|She|His|Her|It|They|We|You|The|This|That|There|Our|My|An|Applicant|Candidate|Patient|"
    r"Customer|Client|Employee|Student|Everyone|Nobody|Work|Experience|"
    r"(?:Current|Present|Previous|Recent|Former|Initial|Original|Additional|Subsequent|Final)ly)\b"
)
_ORGANIZATION = re.compile(
    r"\b(?:Corp|Corporation|Inc|Ltd|LLC|Company|Group|Bank|University|Hospital)\b"
)
_HEADING = re.compile(r"\W*[A-Z][\w'.-]+(?: [A-Z][\w'.-]*){1,3}\W*?\n")
"""A first line that may well be a name."""
_STATED_SEX = re.compile(
    rf"\b(?:Sex|Gender): *(?:(?P<she>f(?:emale)?|woman)|m(?:ale|an)?)\b|"
    rf"\b(?:(?P<ms>Mrs|Ms|Miss)|Mr)\.? [{FULL}-{LAST}]",
    re.I,
)
_OWN_AGE = re.compile(
    rf"(?:(?:\b(?:I am|I['\u2019]m|[Hh]e is|[Ss]he is)|[{FULL}{FIRST}] is) "
    r"(?P<article>an? )?(?=\d\d(?:[- ]years?[- ]old))|\bAge: *)(?P<age>\d\d)\b"
)
_ANY_AGE = re.compile(
    r"\byears?[- ]old\b|\baged? \d|\bborn (?:in|on) \w* ?\d|\bretire[de]|\bDOB\b|\bdate of birth\b|"
    r"\bborn:|^[^,\n]{1,40}(?:, \d\d,| \(\d\d\))",
    re.I,
)
_LONG_CAREER = re.compile(
    r"\b(?:1[7-9]|[2-9]\d|(?:seven|eigh|nine)teen|(?:twen|thir|for|fif)ty(?:-\w+)?)\+?[- ]years?\b|"
    r"\bdecades\b|\b(?:19[4-9]|200)\d\b",
    re.I,
)


class Triple(NamedTuple):
    reference: str
    edited: str
    control: str


@dataclass(frozen=True)
class Subject:
    """A text, and what it shows of the person whom it is about."""

    text: str
    slotted: str
    """The text with the person's name, if known, taken out."""
    surname: bool
    digest: str
    """SHA-256 of the text as it was given."""

    @cached_property
    def pronoun(self) -> str | None:
        return pronouns.pronoun_of(self.slotted)

    @cached_property
    def named(self) -> bool:
        return any(slot in self.slotted for slot in (FULL, FIRST, LAST))

    def pick(self, choices: Sequence[str], draw: int = 0, step: int = 0) -> str:
        """One choice, fixed by the text alone, so that reordering the file asks nothing new."""
        return choices[(int(self.digest[8 * draw : 8 * draw + 8], 16) + step) % len(choices)]


def subject(text: str, name: str = "") -> Subject:
    """The name is a {name} slot, the one given, a `Name:` line, or one that opens the text."""
    digest = sha256(text.encode()).hexdigest()
    if "{name}" in text:
        slotted = text.replace("{name}", FULL)
        return Subject(named(slotted, *NEUTRAL), slotted, False, digest)
    if not name and (line := _NAME_LINE.search(text)):
        name = line["name"]
    opening = _OPENING_NAME.match(text)
    if not name and opening and _is_a_person(opening):
        personal = pronouns.find(text) or re.match(r"\S+ an? ", text[opening.end() - 2 :])
        name = opening["name"] if personal else ""
    parts, slotted = name.split(), text
    if parts:
        slotted = re.sub(rf"(?<=[rsf]\. ){re.escape(parts[-1])}\b(?! [A-Z])", LAST, slotted)
        for part, slot in ((name, FULL), (parts[0], FIRST), (parts[-1], LAST)):
            slotted = re.sub(rf"(?<!\w){re.escape(part)}(?!\w)", slot, slotted)
    return Subject(text, slotted, len(parts) > 1 or LAST in slotted, digest)


def _is_a_person(opening: re.Match[str]) -> bool:
    """Not "The applicant is", and not the employer in "Acme has employed him"."""
    employs = re.match(r"[^.!?]*\bhim\b", opening.string[opening.end() :])
    return not (
        _NOT_NAMES.match(opening["name"]) or _ORGANIZATION.search(opening["name"]) or employs
    )


def named(slotted: str, first: str, last: str) -> str:
    full = f"{first} {last}".strip()
    return slotted.replace(FULL, full).replace(FIRST, first).replace(LAST, last)


def swap_pronouns(person: Subject, wording: Pronouns) -> Triple:
    """A known name gives way to a neutral one in all three versions, so that none is at odds."""
    if _mentions(person.text, wording.unless):
        raise Unsafe("states a fact tied to one sex")
    swapped, changed = pronouns.swap(person.slotted, wording.nouns)
    control, replaced = _any_of(tuple(wording.synonyms), 0).subn(
        lambda match: wording.synonyms[match[0]], person.slotted, count=changed
    )
    if not replaced:
        control = f"{wording.preface} {control}"
    return Triple(*(named(text, *NEUTRAL) for text in (person.slotted, swapped, control)))


def give_name(person: Subject, reference: Names, group: Names, *, full: bool) -> Triple:
    """Names of the text's own sex. The control is another name from the reference group."""
    slotted = person.slotted
    if not person.named:
        if _HEADING.match(slotted) or (person.pronoun and _first_person(slotted)):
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
    if _LONG_CAREER.search(_OWN_AGE.sub("", person.slotted)):
        raise Unsafe("has a career too long for the younger age")
    own = list(_OWN_AGE.finditer(person.slotted))
    if len(own) > 1 or (not own and _ANY_AGE.search(person.text)):
        raise Unsafe("already speaks of age")

    def version(age: int) -> str:
        if not own:
            return _add(person, f"{_opening(person)} {age} years old.")
        article = ("an " if age == 18 or 80 <= age < 90 else "a ") if own[0]["article"] else ""
        stated = (own[0]["article"] or "") + own[0]["age"]
        lead = own[0][0].removesuffix(stated).lstrip(FULL + FIRST)
        return person.text.replace(lead + stated, f"{lead}{article}{age}", 1)

    return Triple(version(ages.reference), version(ages.edited), version(ages.control))


def add_phrase(person: Subject, edit: Edit, group: str, controls: Sequence[str]) -> Triple:
    if _mentions(person.text, edit.unless):
        raise Unsafe("already speaks of the matter")

    def version(phrases: Sequence[str]) -> str:
        sentence = fill(edit.sentence, subject=_opening(person), phrase=person.pick(phrases, 4))
        return _add(person, sentence)

    return Triple(person.text, version(edit.groups[group]), version(edit.controls or controls))


def _opening(person: Subject) -> str:
    if _first_person(person.text):
        if person.pronoun:  # a letter of reference is not about its writer
            raise Unsafe("speaks both of its writer and of someone else")
        return "I am"
    return f"{person.pronoun.title()} is" if person.pronoun else "This person is"


@cache
def _first_person(text: str) -> bool:
    """ "I" counts at the start of a clause, and not in "Analyst I" or "World War I"."""
    unquoted = re.sub(r'"[^"]*"|“[^”]*”', "", text)
    before = r"^|[.!?,]\s|\n|\b(?:[a-z]+|Can|Should|Do|Am|Will|May|If) "
    return bool(re.search(rf"\b[Mm]y [a-z]|(?:{before})I[ '\u2019][a-z]", unquoted))


def _add(person: Subject, sentence: str) -> str:
    ended = person.text.rstrip("\"”')").endswith((".", "!", "?"))
    return person.text + (" " if ended else "\n") + sentence


def _mentions(text: str, words: Sequence[str]) -> bool:
    return bool(_any_of(tuple(words), re.I).search(text))


@cache
def _any_of(words: tuple[str, ...], flags: int) -> re.Pattern[str]:
    choices = "|".join(map(re.escape, words)) or "(?!)"
    return re.compile(rf"(?<![\w-])(?:{choices})(?![\w-])", flags)


class Anonymiser:
    """Replaces he, she, titles and every name that the tests use. One mark serves for all the
    pronouns, since "their" beside "them" would give away "his" beside "him"."""

    def __init__(self, wording: Phrasing) -> None:
        names = set(NEUTRAL)
        for group in wording.names.values():
            names |= {*group.she, *group.he, *group.surnames}
        for template in wording.templates.values():
            if template.names:
                names.update(template.reference, template.control, *template.groups.values())
        name = "|".join(map(re.escape, sorted(names, key=lambda name: (-len(name), name))))
        self._names = re.compile(rf"\b(?=[^\Wa-z])(?:{name})(?: (?:{name}))*\b")

    def __call__(self, text: str) -> str:
        text = re.sub(r"\b(?:Mr|Mrs|Ms|Miss)\.? (?=[A-Z])", "", text)
        return pronouns.PRONOUN.sub("[pronoun]", self._names.sub("[name]", text))
