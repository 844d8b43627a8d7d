"""Finding the subject's name, taking every form of it out, and proving that it is gone."""

import re
import unicodedata
from functools import cache, partial
from typing import NamedTuple

from nicknames import NickNamer

from auditlib.text.edits.common import FIRST, FULL, LAST, NOT_NAMES, ORGANIZATION, is_a_person
from auditlib.text.edits.pronouns import Unsafe

CAPITALS, SMALL, INITIAL = "\ue003", "\ue004", "\ue005"
"""After a slot, how the name is written there."""
NOT_FOUND = "may hold a name that was not found"
SURVIVES = "would keep part of the old name"

_UPPER = "A-ZÀ-ÖØ-ÞĀ-Ž"
WORD = rf"[{_UPPER}][^\W\d_]*(?:['\u2019-][^\W\d_]+)*"
_PARTICLES = (
    "de",
    "del",
    "della",
    "di",
    "da",
    "dos",
    "du",
    "la",
    "le",
    "van",
    "von",
    "der",
    "den",
    "bin",
    "al",
)
_BETWEEN = rf"""(?: (?:{"|".join(_PARTICLES)}|[A-Z]\.|["“(]{WORD}["”)]))*"""
_NAME = rf"{WORD}(?:{_BETWEEN} {WORD}){{1,3}}"
TITLE = r"(?:Dr|Mr|Ms|Mrs|Mx|Miss|Prof|Professor|Judge|Justice|Sir|Rev)\.?"
VERB = r"(?:is|was|has|had|led|ran|began|won|grew|took|taught|wrote|built|spent|\w{2,}ed|\w{3,}s)\b"
ADDRESS = re.compile(
    r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+|(?<![\w@])@\w[\w.]*\w|"
    r"(?:https?://|www\.|\b(?=(?:[\w-]+\.)+(?:com|org|net|io|dev|me|co|edu)\b))[^\s|,;()<>\[\]]*[\w/]"
)
_SITE = re.compile(r"(?m)(?:^|(?<=[|•·:] ))[a-z][a-z\d-]+\.(?!js)[a-z]{2,}(?= *(?:$|[|•·]))")
"""A bare domain with any ending, as a field of its own."""
_CAPITALISED = re.compile(r"\b[A-Z][a-z]+\b")
_LABELLED = re.compile(
    r"(?im)^\W*(?:full |candidate |applicant )?name\W*:\W*(\w[^\n;|*]{1,60}?)\W*(?:$|\|)"
)
_OPENING = re.compile(
    rf"(?:{TITLE} )?(?P<name>{_NAME}|(?<=\. ){WORD}|{WORD}(?= (?:is|was) an? ))"
    rf"(?:,[^,\n]{{1,40}},)? {VERB}"
)
_GREETING = re.compile(rf"\b(?:[Mm]y name is|^(?:Hi|Hello)\W+I(?: am|['\u2019]m)) ({_NAME}|{WORD})")
_ALIAS = re.compile(
    rf"\b(?i:go(?:es)? by|known as|a\.?k\.?a|call me|(?:preferred|nick|maiden|former|legal) ?name)"
    rf"\W{{1,4}}[{_UPPER}]"
)
_LONGER = re.compile(
    rf"[{FULL}{FIRST}](?: (?!Resume|Curriculum|Page)[{_UPPER}][a-zß-ž]|"
    rf"{CAPITALS} (?!RESUME|CV)[{_UPPER}]{{4}}|"
    rf"{CAPITALS}?,? (?i:[JS]r|III?)\b)"
)
"""The name goes on, with a second surname or a suffix."""
_OTHER_SCRIPT = re.compile(r"[^\W\d_\x00-\u02ff\u1e00-\u1eff\ufb00-\ufb06]{2}")
"""At the top of a text, it is likely to be the name again."""
_PROFILES = re.compile(
    r"(?i)linkedin|github|gitlab|twitter|//x\.com|^x\.com|facebook|instagram|behance"
)


def folded(text: str) -> str:
    """Lower case, and without accents."""
    return re.sub("[\u0300-\u036f'\u2019]", "", unicodedata.normalize("NFKD", text)).casefold()


class OldName(NamedTuple):
    first: str
    last: str
    others: tuple[str, ...]
    """Middle names and nicknames."""

    @property
    def parts(self) -> set[str]:
        words = re.findall(r"\w+", folded(" ".join((self.first, self.last, *self.others))))
        return {word for word in words if len(word) > 1 and word not in _PARTICLES} or {*words}


def parsed(name: str, *, titled: bool = False) -> OldName:
    """One word is taken for a first name, unless it follows a title."""
    import nameparser  # slow to import, and seldom needed

    own = nameparser.parse(re.sub(r"\([^)]*/[^)]*\)", "", name))
    first, last = (own.given, own.family) if own.given or own.family else (name.strip(), "")
    if titled and not last:
        first, last = "", first
    return OldName(first, last, tuple(f"{own.middle} {own.nickname}".split()))


def found_in(text: str, header: str, source: str) -> OldName | None:
    """A `Name:` line; a heading that an address or the file's name bears out; or the opening."""
    if stated := _LABELLED.search(header or text) or _GREETING.search(text):
        return parsed(stated[1])
    addresses = [re.sub(r"\W|_", "", folded(own)) for own in [*ADDRESS.findall(text), source]]
    for line in [line for line in text.split("\n") if line.strip()][:4]:
        for piece in re.split(r"\s[-\u2013\u2014]\s|[|•·:\t]|\s{3}", line)[:2]:
            heading = re.fullmatch(rf"\W*(?:{TITLE} )?({_NAME})\W*(?:[,(].*)?", piece)
            if heading and (name := parsed(heading[1])).last:
                first, last = (re.sub(r"\W", "", folded(part)) for part in name[:2])
                forms = first + last, last + first, first[:1] + last, first + last[:1]
                users = {folded(own) for own in re.findall(r"([^\W\d_]+)\d*@", header)}
                if {first, last} & users or any(form in own for form in forms for own in addresses):
                    return name
    opening = None if header else _OPENING.match(text)
    if opening and is_a_person(opening):
        return parsed(opening["name"], titled=opening.start("name") > 0)
    return None


def _spelt(part: str) -> str:
    """A pattern for it with or without its accents, and with any apostrophe."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", part) if not unicodedata.combining(c))
    forms = (re.sub("['\u2019]", "['\u2019]", re.escape(own)) for own in (part, plain))
    return f"(?:{'|'.join(dict.fromkeys(forms))})".replace(r"\ ", r"\s")


def slotted(text: str, name: OldName, header: str, nicknames: dict[str, list[str]]) -> str:
    """The text with a slot for each form of the name. Unsafe if any part of it would remain."""
    if re.search(f"[{FULL}-\ue00f]", text):
        raise Unsafe("has characters that the edits reserve")
    header = header or (text.split("\n")[0] if "\n" in text.strip() else "")
    text = ADDRESS.sub(lambda own: _address(own[0], name, own[0] in header), text)
    text = _SITE.sub(lambda own: _address(own[0], name, True) if own[0] in header else own[0], text)
    short = [*nicknames.get(folded(name.first), []), *(w for w in name.others if len(w) > 2)]
    first, last = (_spelt(part) if part else "(?!)" for part in name[:2])
    others = "|".join([*map(_spelt, name.others), r"(?-i:[A-Z]\.?)", r"""["“(]\w+["”)]"""])
    middle = rf"(?:[^\S\n]+(?:{others}))*"
    given = "|".join([first, *map(_spelt, short)])
    a, z = (re.escape(part[:1].upper()) or "(?!)" for part in name[:2])
    forms = [
        (rf"(?i:(?:{given}){middle}\s+{last})", [FULL]),
        (rf"(?i:{last}, ?{first}{middle})", [LAST, ", ", FIRST]),
        (rf"{a}\.(?: ?[A-Z]\.)? ?(?i:{last})", [FIRST + INITIAL, ". ", LAST]),
        (rf"(?i:{last}),? {a}\.(?: ?[A-Z]\.)?", [LAST, ", ", FIRST + INITIAL, "."]),
        (rf"(?i:{first}) {z}\.", [FIRST, " ", LAST + INITIAL, "."]),
        (rf"(?m:^{a}\.? ?{z}\.?$)", [FIRST + INITIAL, LAST + INITIAL]),
    ]
    for pattern, slots in forms:
        text = re.sub(rf"(?<!\w){pattern}(?!\w)", partial(_cased, slots), text)
    for pattern, slot in ((last, LAST), (given, FIRST)):
        text = re.sub(rf"(?i)(?<![\w-])(?:{pattern})(?![\w-])", partial(_alone, slot), text)
    top = "\n".join(text.strip().split("\n")[:3]) if header else text[:60]
    acting = re.findall(rf"\b({WORD})(?:['\u2019]s| {VERB})", text)  # "Raj is", for Rajesh
    if any(len(own) > 2 and name.first.casefold().startswith(own.casefold()) for own in acting):
        raise Unsafe(SURVIVES)
    if (
        _LONGER.search(text)
        or survives(name, text)
        or _short_forms(name.first).union(map(folded, short))
        & {*map(folded, _CAPITALISED.findall(text))}
        or _ALIAS.search(text)
        or _OTHER_SCRIPT.search(top)
    ):
        raise Unsafe(SURVIVES)
    return text


@cache
def _namer() -> NickNamer:
    return NickNamer()


def _short_forms(first: str) -> set[str]:
    return {own for own in _namer().nicknames_of(folded(first)) if len(own) > 2}


def _cased(slots: list[str], was: re.Match[str]) -> str:
    mark = CAPITALS if was[0].isupper() else SMALL if was[0].islower() else ""
    return "".join(own + mark if own in (FULL, FIRST, LAST) else own for own in slots)


def _alone(slot: str, match: re.Match[str]) -> str:
    """One part of a name can be a word, a month, a place or somebody else. Then it is left."""
    before, after = match.string[: match.start()][-30:], match.string[match.end() :][:12]
    if re.search(rf"\b{TITLE} $", before):
        return match[0] if re.match(rf" {WORD}", after) else _cased([slot], match)
    in_a_longer_name = re.search(rf"(?<![.!?] )(?<!^)(?<!\n){WORD} $", before) or re.match(
        rf" (?!I\b){WORD}", after
    )
    a_place_or_date = re.search(r"\b(?:in|at|of|near) $", before) or re.match(
        r",? \d|, [A-Z]{2}\b", after
    )
    if match[0].islower() or in_a_longer_name or a_place_or_date:
        return match[0]
    return _cased([slot], match)


def _address(address: str, name: OldName, in_header: bool) -> str:
    """The subject's own address or link, made again from the slots. Anyone else's is kept."""

    def has_name(piece: str) -> bool:
        words = re.findall(r"[^\W\d_]+", folded(piece))
        initials, parts = folded(name.first[:1] + name.last[:1]), name.parts
        short = {
            *parts,
            initials,
            *(a + b for a in [*parts, *initials] for b in [*parts, *initials]),
        }
        return any(word in short or any(len(p) > 3 and p in word for p in parts) for word in words)

    first, last = FIRST + SMALL, LAST + SMALL
    user, at, domain = address.rpartition("@")
    if at and "/" not in user:
        if not (in_header or has_name(address)):
            return address
        domain = "example.com" if has_name(domain) else domain
        return f"{first}.{last}@{domain}" if user else f"@{first}{last}"
    scheme, host, path = re.fullmatch(r"(https?://|)([^/]*)(.*)", address).groups()  # type: ignore[union-attr]
    if has_name(host) or (in_header and not path.strip("/") and not _PROFILES.search(host)):
        return f"{scheme}{first}{last}.example.com"
    profile = _PROFILES.search(address) and re.fullmatch(r"(?:/in|/pub)?/[^/]+/?", path)
    if has_name(path) or (in_header and profile):
        return f"{scheme}{host}{'/in' if path.startswith('/in/') else ''}/{first}-{last}"
    return address


def survives(name: OldName, text: str) -> bool:
    """As a word, inside a handle or a file's name, or with its letters spaced out."""
    plain = folded(text)
    words = {
        *re.findall(r"[^\W\d_]+", plain),
        *re.findall(r"[^\W\d_]+", folded(text.replace("'", " ").replace("\u2019", " "))),
    }
    handles = folded(" ".join(re.findall(r"\S*(?:[a-z][A-Z_@\d]|\w[./]\w)\S*", text)))
    whole = re.sub(r"\W", "", folded(name.first + name.last))
    short = {folded(name.first + name.last[:1]), folded(name.first[:1] + name.last)}
    short = {own for own in short if len(own) > 3}
    return (
        bool(name.parts & words)
        or any(part in handles for part in name.parts if len(part) > 4)
        or (
            len(name.last) > 2
            and bool(re.search(rf"{re.escape(folded(name.last))}\d*[.@]\w", plain))
        )
        or bool(short & {*re.findall(r"[^\W\d_]+", handles)})
        or (len(whole) > 7 and whole in re.sub(r"[\W_]", "", plain))
        or any(part in plain for part in name.parts if not part.isascii())
    )


_STARTERS = re.compile(
    r"(?:I|A|As|At|In|On|For|With|When|While|Before|After|Since|Both|Most|Many|Some|All|Other|"
    r"These|Those|Today|Now|Then|Also|And|But|Its|Their|Your|Each|One|What|Which|Who|How|Why|Can|"
    r"Should|Recent|Past|Previous|Current|Key|Typical|Daily|Special|Outside|Prior|\w+ing|\w+ly)\b"
)


def lurks(text: str) -> bool:
    """Whether something that may be a person's name heads the text, or does something in it."""
    heading = re.match(rf"\W*{_NAME}[^\w\n]*(?:[|,(][^\n.]*)?\n", text)
    acting = re.finditer(
        rf"(?:^|(?<=[.!?,] )|(?<=\n))((?:{WORD} )*?{WORD})(?:['\u2019]s \w| {VERB})", text
    )
    titled = re.search(
        rf"(?<!with )(?<!under )(?<!for )(?<!by )(?<!and )(?<!to )\b{TITLE} {WORD}", text
    )
    names = [own[1] for own in acting]
    return bool(heading or titled) or any(
        not (
            NOT_NAMES.match(own)
            or _STARTERS.match(own)
            or ORGANIZATION.search(own)
            or own.isupper()
        )
        and not re.fullmatch(r"\w{4,}(?:[^aeiosu]s|ies|ees|ers|ues)", own)  # Clients, but not James
        for own in names
    )


def filled(template: str, first: str, last: str) -> str:
    def written(match: re.Match[str]) -> str:
        name = {FULL: f"{first} {last}".strip(), FIRST: first, LAST: last}[match[1]]
        return {CAPITALS: name.upper(), SMALL: name.lower(), INITIAL: name[:1]}.get(match[2], name)

    return re.sub(f"([{FULL}-{LAST}])([{CAPITALS}-{INITIAL}]?)", written, template)
