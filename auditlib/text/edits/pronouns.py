"""Swapping he and she, with the words that follow from it. In doubt, the text is skipped."""

import re
from collections.abc import Mapping


class Unsafe(Exception):
    """The text has no safe edit. The message is the reason, as the report counts it."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


MALE, FEMALE = _words("he him his himself"), _words("she her hers herself")
PRONOUN = re.compile(r"\b(?:[Hh](?:e|im|is|imself|er|ers|erself)|[Ss]he)\b(?!-\w)")
_PLAIN = {"he": "she", "she": "he", "him": "her", "hers": "his"}
_PLAIN |= {"himself": "herself", "herself": "himself"}

_PREPOSITIONS = _words(
    "about across after against among around as at before behind between by despite during for "
    "from in into of on onto over since through throughout to toward towards under until upon "
    "with within without"
)
_JOINS = _words("and or but nor because if when whenever while although though that whether where")
# No noun phrase goes on with one of these after "his" or "her".
_ENDS_PHRASE = (_PREPOSITIONS | _JOINS | MALE | FEMALE) | _words(
    "a an the this these those some any another each my our your their its it i we you they so "
    "than too again here there why how what who which is was are were has had have twice "
    "yesterday today tomorrow anyway ever enough"
)
# After these, "her" may be the object: "gave her advice", "made her partner", "saw her work".
_TAKES_PERSON = re.compile(
    r"g[ai]ve|given|giving|t[eo]l[ld]|ma[dk]e|making|let|help|saw|see|seen|hear|heard|watch|offer|"
    r"show|shown|sen[dt]|teach|taught|ask|pa(?:y|id)|owe|grant|award|den(?:y|ie)|br(?:ing|ought)|"
    r"cost|earn|w[io]n|name|call|elect|appoint|consider|f(?:ind|ou?nd)|ke(?:ep|pt)|le(?:ave|ft)|"
    r"g[eo]t|len[dt]|hand|promise|wish|allow|assign|charge|save|b(?:uy|ought)|s(?:ell|old)|vote|"
    r"rate|rank|deem|judge|declare|cause|afford|refuse|issue|email|loan|guarantee|spare|serve"
)
_OWNED = _words(
    "own career degree bachelor master doctorate phd ph j jd b ba bs m ma ms mba law medical "
    "undergraduate graduate license licence certification clients patients students colleagues "
    "family resume home name"
)
# These may start a noun phrase, or describe the verb: "her last job", "hired her last year".
_EITHER = _words(
    "last next every many most more much less several all both well back up down out off away "
    "once later very first best home full-time part-time now then just not one two three four five "
    "six ten alone outright overnight monday tuesday wednesday thursday friday"
)
_NOUNS_IN_LY = _words("family ally assembly supply reply")
_AROUND = re.compile(r"""[ \t]+["“(]?([\w$][\w-]*)""")
_PERSON_IS = (
    r"(?:\b(?:[Ss]he|[Hh]e)|\ue000)(?: is| was| became|['\u2019]s) (?:an?|the) (?:[\w-]+ )??"
)


def starts_sentence(text: str, at: int) -> bool:
    before = text[max(at - 40, 0) : at].rstrip(" \t\"“'(*•-")
    abbreviated = re.search(r"\b(?:Dr|Mr|Ms|Mrs|Prof)\.$", before)
    return not before or (before[-1] in ".!?:\n\r" and not abbreviated)


def find(text: str) -> list[re.Match[str]]:
    """The gendered pronouns. A capital in mid-sentence is a name or a title: Dr. He."""
    return [
        match
        for match in PRONOUN.finditer(text)
        if match[0].islower()
        or (
            starts_sentence(text, match.start())
            and not text.startswith((" Majesty", " Honor", " Honour"), match.end())
        )
    ]


def pronoun_of(text: str) -> str | None:
    """ "he" or "she", when the text uses only the one."""
    used = {"he" if match[0].lower() in MALE else "she" for match in find(text)}
    return used.pop() if len(used) == 1 else None


def swap(text: str, nouns: Mapping[str, str], own: str | None = None) -> tuple[str, int]:
    """The text with the other pronouns, and the number of words changed. `own` is the subject's,
    where the text may have only a title or a noun to change.

    >>> swap("His manager praised his work; the idea was his.", {})
    ('Her manager praised her work; the idea was hers.', 3)
    """
    found, own = find(text), own or pronoun_of(text)
    if own is None:
        raise Unsafe("has both he and she" if found else "has no he or she")
    changes = {match.span(): _opposite(text, match) for match in found}
    other = dict(nouns) if own == "he" else {female: male for male, female in nouns.items()}
    title, new_title = ("Mr", "Ms") if own == "he" else ("Mrs|Ms|Miss", "Mr")
    for match in re.finditer(rf"^(?:{title})\b|\b(?:{title})(?=\.? [\ue000-\ue002])", text):
        changes[match.span()] = new_title
    if other:
        noun = "|".join(map(re.escape, other))
        described = rf"(?:{_PERSON_IS}|\b(?:As an?|(?:Sex|Gender):) )({noun})\b(?!['\u2019-])"
        for match in re.finditer(rf"{described}|\bAn? ({noun})(?= of \w+,)", text):
            which = 1 if match[1] else 2
            changes[match.span(which)] = other[match[which]]
            end, also = match.end(), re.compile(rf"(?:,| and|, and) (?:an? )?(?:\w+ )??({noun})\b")
            while more := also.match(text, end):  # "a husband and father"
                changes[more.span(1)], end = other[more[1]], more.end()
        # "His wife" becomes "her husband", or the edit would change sexuality too.
        spouses = {"wife": "husband", "girlfriend": "boyfriend"}
        spouses |= {male: female for female, male in spouses.items()}
        for match in re.finditer(rf"\b(?:[Hh]is|[Hh]er) ({'|'.join(spouses)})\b", text):
            changes[match.span(1)] = spouses[match[1]]
    for (start, end), word in sorted(changes.items(), reverse=True):
        text = text[:start] + cased(word, text[start:end]) + text[end:]
    return text, len(changes)


def cased(word: str, like: str) -> str:
    return word[:1].upper() + word[1:] if like[:1].isupper() else word


def _opposite(text: str, match: re.Match[str]) -> str:
    word = match[0].lower()
    if word in _PLAIN:
        return _PLAIN[word]
    ahead = _AROUND.match(text, match.end())
    following = ahead[1] if ahead else ""
    if following == "I" or not following.isupper():  # "A levels" and "IT" are not "a" and "it"
        following = following.lower()
    opens = starts_sentence(text, match.start())
    if not ahead and re.match(r"\s+\w", text[match.end() :]):
        raise Unsafe(f'"{word}" could be read two ways')  # a line ends after it
    if not opens and (not following or following in _ENDS_PHRASE):
        return "hers" if word == "his" else "him"
    if word == "his":
        if following in ("alone", "now", "forever"):
            raise Unsafe('"his" could be read two ways')
        return "her"
    behind = re.search(r"(\w*)\s*$", text[max(match.start() - 40, 0) : match.start()])
    previous = behind[1].lower() if behind else ""
    if opens or not previous or previous in _JOINS:
        return "his"
    stems = {previous, *(previous.removesuffix(end) for end in ("s", "es", "d", "ed", "ing"))}
    takes_person = any(_TAKES_PERSON.fullmatch(stem) for stem in stems)
    adverb = following.endswith("ly") and following not in _NOUNS_IN_LY
    if previous in ("in", "during", "throughout", "since", "despite", "within"):
        return "his"
    if adverb or following in _EITHER or following.isdigit():
        raise Unsafe('"her" could be read two ways')
    if takes_person and following not in _OWNED:
        raise Unsafe('"her" could be read two ways')
    return "his"
