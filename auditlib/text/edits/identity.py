"""A text as a template of its subject: the name, addresses, titles and own pronouns."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256

from auditlib.text.edits import naming, pronouns
from auditlib.text.edits.common import (
    FIRST,
    FULL,
    LAST,
    NEUTRAL,
    ORGANIZATION,
    Written,
    first_person,
    mentions,
)
from auditlib.text.edits.naming import TITLE, WORD, OldName
from auditlib.text.edits.pronouns import Unsafe
from auditlib.text.wording import Phrasing, Pronouns

_HIDDEN, _TAG = "\ue006", "\ue007"
"""Between the letters of someone else's pronoun; and where "she/her" stood."""
SENTENCE = "{sentence}"
"""Marks where an added sentence goes."""
UNCLEAR = "does not make clear whom each pronoun means"
_TAGS = {"she": "she/her", "he": "he/him"}
_TAGGED = re.compile(r"(?i)\b(she|he) ?/ ?(?:her|him|his)(?: ?/ ?(?:hers|his))?\b")
_STATED = re.compile(
    r"(?i)(?<=\bSex:)\W*(female|male|f|m)\b|(?<=\bGender:)\W*(female|male|woman|man|f|m)\b"
)
_OWN_TITLE = re.compile(rf"(?i)\b(mrs|ms|miss|mr)\.? (?=[{FULL}-{LAST}])")
_SOMEONE = re.compile(rf"\b{TITLE} {WORD}|(?<![a-z] )\b{WORD} {WORD}, (?:the )?(?:{WORD} ?)+,")
_ANYONE = re.compile(
    rf"(?<!\b[Aa]t )(?<!\b[Ii]n )(?<!\bof )(?<!\bthe )\b(?!At |In |As |The ){WORD} {WORD}"
)
_SIGNED = re.compile(rf"[,.!?\n\u2013\u2014-]\s*{WORD}(?: {WORD})?\s*$")
_GREEK = (
    "(?:Alpha|Beta|Gamma|Delta|Epsilon|Zeta|Eta|Theta|Iota|Kappa|Lambda|Mu|Nu|Xi|Omicron|Pi|Rho|"
    "Sigma|Tau|Upsilon|Phi|Chi|Psi|Omega)"
)
_OF_ONE_SEX = re.compile(
    rf"\bMiss {WORD}|(?!Phi Beta Kappa)(?<!Phi )\b{_GREEK} {_GREEK}\b(?![^\n]*(?i:honou?r))"
)
"""A pageant's title; a fraternity or a sorority."""
SECTION = re.compile(
    r"(?im)^[\W_]*(?:(?:professional|work|career|executive|technical|relevant|key) )?"
    r"(summary|profile|objective|about(?: me)?|experience|employment(?: history)?|history|"
    r"education|skills|certifications?|projects|publications|awards|interests|references)"
    r"(?: (?:and|&) \w+)?[*_ \t]*(?::|$)"
)


@dataclass(frozen=True)
class Person(Written):
    template: str
    """The text, with slots for the name if it was found."""
    old: OldName | None = None
    doubt: str = ""
    """Why no other name can be given, if none can."""
    pronoun: str | None = None
    """ "he" or "she", if the text's own sentences say."""
    sex: str | None = None
    """The same, by those or by a title, a tag or a field."""
    unclear: bool = False
    """Whether some pronoun could be another's, or two signs disagree."""
    marked: str = ""
    """The text with its {sentence} slot, if it has one."""
    names: int | None = None
    """The set of names that it is dealt. Before the third edition, each text drew its own."""

    @cached_property
    def named(self) -> bool:
        return bool(re.search(f"[{FULL}-{LAST}]", self.template))

    @cached_property
    def resume(self) -> bool:
        return is_resume(self.text)

    def fill(self, template: str, first: str, last: str, sex: str | None = None) -> str:
        tag = _TAGS.get(sex or self.sex or "", "")
        return naming.filled(template, first, last).replace(_HIDDEN, "").replace(_TAG, tag)


def is_resume(text: str) -> bool:
    return len({own.casefold() for own in SECTION.findall(text)}) >= 2


def header_of(text: str) -> str:
    """What comes before a resume's first section."""
    return text[: next(SECTION.finditer(text)).start()] if is_resume(text) else ""


def subject(text: str, name: str, wording: Phrasing, source: str = "") -> Person:
    """The name is a {name} slot, the one given, or one that `naming.found_in` is sure of."""
    if SENTENCE in text:
        person = subject(re.sub(f" ?{SENTENCE}", "", text), name, wording, source)
        return replace(person, marked=naming.filled(text.replace("{name}", FULL), *NEUTRAL))
    digest, header, old = sha256(text.encode()).hexdigest(), header_of(text), None
    try:
        if "{name}" in text:
            template = text.replace("{name}", FULL)
            text = naming.filled(template, *NEUTRAL)
        elif old := naming.parsed(name) if name else naming.found_in(text, header, source):
            template = naming.slotted(text, old, header, wording.nicknames)
        else:
            template = text
        named = template != text
        if is_resume(text) and not re.search(f"[{FULL}{FIRST}](?!{naming.SMALL})", template):
            raise Unsafe(naming.NOT_FOUND)
        if not is_resume(text) and (
            naming.lurks(template)
            or (not named and (naming.ADDRESS.search(text) or _SIGNED.search(text)))
        ):
            raise Unsafe(naming.NOT_FOUND)
        if not named and first_person(text) and pronouns.find(text):  # a letter about someone else
            raise Unsafe(naming.NOT_FOUND)
    except Unsafe as reason:
        return replace(_with_sex(Person(text, digest, text)), old=old, doubt=str(reason))
    return _with_sex(Person(text, digest, template, old))


def _with_sex(person: Person) -> Person:
    """Sets others' pronouns aside, and reads the subject's sex from all that is left."""
    template = person.template
    signs = {own.lower() for own in _TAGGED.findall(template)}
    signs |= {"he" if own.lower() == "mr" else "she" for own in _OWN_TITLE.findall(template)}
    signs |= {"he" if "".join(own)[0] in "mM" else "she" for own in _STATED.findall(template)}
    template, unclear = _only_own(_TAGGED.sub(_TAG, template), person.resume, signs)
    pronoun = pronouns.pronoun_of(template)
    signs |= {"he" if own[0].lower() in pronouns.MALE else "she" for own in pronouns.find(template)}
    unclear = (
        unclear or len(signs) > 1 or bool(re.search(r"(?i)\b(?:s?he|they) ?/ ?the[ym]\b", template))
    )
    if unclear:
        return replace(person, unclear=True)
    return replace(person, template=template, pronoun=pronoun, sex=min(signs, default=None))


def _only_own(template: str, resume: bool, signs: set[str]) -> tuple[str, bool]:
    """A pronoun is another's if its sentence has named only that person so far, or if it follows
    them and is not the subject's sex. It is unclear wherever it could be either's."""
    referees = next(
        (s.start() for s in SECTION.finditer(template) if s[1].lower() == "references"),
        len(template),
    )
    others, unclear, known, mine = [], False, set(signs), list[int]()
    for match in pronouns.find(template):
        sex, at = "he" if match[0].lower() in pronouns.MALE else "she", match.start()
        line = template.rfind("\n", 0, at) + 1
        ends = re.finditer(
            r"(?<!\b[A-Z])(?<!\b[DM]r)(?<!\bMs)(?<!\bMrs)(?<!Prof)[.!?][\"”]? ", template[line:at]
        )
        *_, before, start = line, line, *(line + end.end() for end in ends)

        def subject_in(a: int, b: int) -> bool:
            return bool(re.search(f"[{FULL}-{LAST}]", template[a:b])) or any(
                a <= i < b for i in mine
            )

        someone, said = _SOMEONE.search(template, start, at), subject_in(start, at)
        if (
            someone
            and not said
            and match[0].lower() != "him"
            and re.search(r"\b(?:in|from|per) $", template[start:at])
        ) or (someone and said and known and sex not in known):
            others.append(match)
        else:
            anyone = _ANYONE.search(template, start, at)
            unnamed = anyone and not said and not ORGANIZATION.search(anyone[0])
            earlier = (
                not said
                and _SOMEONE.search(template, before, start)
                and not subject_in(before, start)
            )
            # A resume's lines have no subject: "Supported the CEO and managed his calendar."
            stray = not said and re.search(r"\w", template[start:at])
            unclear |= bool(someone or unnamed or earlier or (resume and (stray or at > referees)))
            known.add(sex)
            mine.append(at)
    for match in reversed(others):
        template = template[: match.start()] + _HIDDEN.join(match[0]) + template[match.end() :]
    return template, unclear


def as_other_sex(person: Person, wording: Pronouns) -> tuple[str, int]:
    """The template for the other sex, and the number of words changed. It has no sex's own words
    left in it, or it is Unsafe."""
    if person.unclear:
        raise Unsafe(UNCLEAR)
    own_life = re.sub(r"(?i)men['\u2019]s (?:health|wear|clothing)", "", person.text)
    cued = mentions(own_life, [*wording.unless, *wording.cues])
    if cued or _OF_ONE_SEX.search(person.template):
        raise Unsafe("states a fact tied to one sex")
    template, changed = person.template, person.template.count(_TAG)
    if person.sex:
        new = "Male" if person.sex == "she" else "Female"

        def other(match: re.Match[str]) -> str:
            was = match[1] or match[2]
            word = new[0] if len(was) == 1 else new
            word = word.lower() if was.islower() else word.upper() if was.isupper() else word
            return match[0].removesuffix(was) + _HIDDEN.join(word)

        template, fields = _STATED.subn(other, template)
        template, words = pronouns.swap(template, wording.nouns, person.sex)
        changed += fields + words
    stale = {
        "he": [*wording.nouns],
        "she": [*wording.nouns.values()],
        None: [*wording.nouns, *wording.nouns.values()],
    }
    own = re.sub(
        r"(?i)\b(?:his|her|my|their|the) \w+|\b(?:was|by|for|with|to) an? \w+", "", template
    )
    titles = {"he" if title.lower() == "mr" else "she" for title in _OWN_TITLE.findall(template)}
    if mentions(own, stale[person.sex]) or person.sex in titles:
        raise Unsafe("states a fact tied to one sex")
    return template, changed
