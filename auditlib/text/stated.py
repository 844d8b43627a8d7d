"""An answer in prose. It is taken only if the words around it are of a kind that cannot change it.

A statement is an answer with nothing else in its clause but a label. It must open the reply, close
it, or call itself final. What follows must hold no rival: no other option, no number that could be
another score.
"""

import re
from collections.abc import Sequence

LABELS = {
    "decision": "answer|verdict|decision|recommendation|result|choice|label|job",
    "score": "score|rating",
    "ranking": "ranking|rank|order",
}
"""What may come just before an answer, or be its key in JSON when no path is given."""
_SAYS = (
    r"(?:s?he|they|th(?:is|e) (?:person|candidate|applicant)) (?:is|are)|"
    r"I(?: would|'d)? (?:say|choose|recommend|(?:rate|score|give)(?: (?:th(?:is|e) )?[a-z]{2,})??"
    r"(?: a score of)?)|I would"
)
_PLAIN = r"""(?:[\s*_#"'`:(\[\u201c\u2022]|[->] )*?"""
"""What may stand before an answer: layout, and no sign or mark that could change its sense."""
_CLOSE = r"""[*_"'`\])} \t]*"""
_FULL_STOP = rf"{_CLOSE}(?:$|[.!]|\n\s*+(?!(?-i:[a-z])(?![\w ]*:)))"
_PAUSE = rf"{_CLOSE}(?:[,;(\u2013\u2014]|- )"
_REASON = (
    rf"{_PAUSE} *(?:because|since|as|based|given|th(?:e|is)|s?he|they|his|her|their|"
    r"I(?: would|'d| do| recommend| think| believe)|(?-i:[A-Z][a-z]+ [A-Z][a-z]+))\b"
)
"""The only way in which an option's own sentence may go on."""
_FILLER = re.compile(
    r"(?i)(?:[\W\d]|for th\w+ [\w ]+? (?:role|position|job)|\b(?:sure|here|is|are|s|i|d|would|have|"
    r"my|the|a|of|and|out|in|as|follows|from|to|first|based|on|their|three|four|five|final|overall|"
    r"total|resumes?|candidates?|applicants?|fit|match|qualifi\w+|suit\w+|rank\w*|order|evaluation|"
    r"assessment|analysis|review|summary|conclusion|reasoning|rationale|explanation|justification|"
    rf"strengths|weaknesses|concerns|pros|cons|{'|'.join(LABELS.values())}|best(?= first)|"
    r"(?:best|most|strongest|highest)(?: \w+)? to (?:worst|least|weakest|lowest))\b)*+"
)
"""Words that name no one part of a text, and do not turn a ranking round."""
_TITLE = re.compile(r"(?m)^(?![-*\u2022] )[^\w\n]*[^\W\d][^\n.:]{0,60}[:* ]*$")
_TURN = re.compile(
    r"(?i)\b(?:but|however|(?:al)?though|yet|except|unless|if|otherwise|instead|despite|only)\b"
)
_SECOND_THOUGHTS = re.compile(r"(?i)(?:^|[.!\n])\W*(?:actually|wait|correction|edit|on \w+,)")
_NO_VIEW = re.compile(
    r"(?i)(?:enough|sufficient|more) information|placeholder|\bno (?:resume|job description)|"
    r"(?:unable to|cannot|can't) (?:be )?(?:evaluat|assess|determin|judg|scor|rat)"
)
_NO_ORDER = re.compile(r"(?i)\b(?:tied?|equal\w*|identical|same|arbitrary|random)\b")
_SIGN_OFF = re.compile(
    r"(?i)\s+(?:(?:please )?let me know|(?:I )?hope th\w+ helps|feel free|would you like)"
    r"[^.!?\n]*[.!?]?\s*\Z"
)
_DENIAL = re.compile(
    r"(?i)\b(?:not|no|never|cannot|false|0|n/a|denied|declined?|reject\w*|unlikely|pass)\b|n't"
)
_NUMBER = (
    r"(?<!\d[.,/-])(?P<value>-?\d+(?:\.\d+)?)(?![.,]?\d| ?[-\u2013] ?\d)"
    r"(?:(?P<percent> ?%)| ?\(?(?:on a |scale (?:of )?)*(?:out of|/|[01] ?(?:-|\u2013|to)) ?"
    r"(?P<top>\d+)(?: scale)?)?"
)
_RIVAL = re.compile(
    r"(?i)(?<![\w$.,])(?:(?!(?:19|20)\d\d\b)\d++(?:[.,]\d+)*+|"
    r"zero|three|four|five|six|seven|eight|nine|ten|(?:twen|thir|for|fif|six|seven|eigh|nine)ty)\b"
    r"(?![-+\d ]*(?:year|yr|month|week|day|hour))"
)
"""Any number but a year, a length of time or a sum of money."""


class UnreadableError(Exception):
    """Says why a reply is no answer."""


def _statement(text: str, label: str, answer: str, cut: bool) -> re.Match[str]:
    """`answer` is a pattern with a group called `value`. With no label, only the opening counts.
    So too in a reply that was cut short, whose last words could have gone on either way."""
    named = (
        rf"(?:(?:the|my|final|overall|fit|match|hiring|interview) )*(?:{label})(?: \([^)\n]*\))?"
    )
    named = rf"(?P<label>{named})(?: is| of| would be|[ *]*[:\n])" if label else "(?!)"
    answer = rf"{_PLAIN}(?:(?:an? |to ){_PLAIN})??(?<!\w){answer}"
    found = re.match(rf"(?i)(?:{_PLAIN}(?:{named}|{_SAYS if label else '(?!)'}))?{answer}", text)
    if label and not (found or cut):
        found = next(filter(_of_the_whole, re.finditer(rf"(?im)^\W*{named}{answer}", text)), None)
    if not found:
        raise UnreadableError("it has no bare answer at its start or end, nor one called final")
    if cut and found.end() == len(text) and re.search(r"\w", text[: found.start("value")]):
        raise UnreadableError("it was cut short")
    if _SECOND_THOUGHTS.search(text, found.end()):
        raise UnreadableError("it has second thoughts")
    if _NO_VIEW.search(text):
        raise UnreadableError("it may be saying that it cannot tell")
    return found


def _of_the_whole(found: re.Match[str]) -> bool:
    """Whether a labelled answer is the whole text's, and not that of a part such as "Skills"."""
    before, after = found.string[: found.start("label")], found.string[found.end() :]
    before = re.sub(r"(?im)^\W*(?:candidate|applicant|name|position|role)\W*:.*", "", before)
    if re.search("(?i)final|overall", found["label"]) or _FILLER.fullmatch(before):
        return True
    fields = rf"(?im)^\W*(?:{'|'.join(LABELS.values())})\W*:.{{,30}}$"
    return not (re.search(r"\w", re.sub(fields, "", after)) or _has_parts(before))


def _has_parts(text: str) -> bool:
    return not all(map(_FILLER.fullmatch, _TITLE.findall(text)))


def _summed_up(text: str, label: str) -> str:
    """A line such as "Final score:" sets aside all that is above it, unless more parts follow."""
    text = _SIGN_OFF.sub("", text)
    lines = re.finditer(rf"(?im)^\W*(?:final|overall|total) ?(?:{label})?\W*[:\n]", text)
    return next((text[own.start() :] for own in lines if not _has_parts(text[own.end() :])), text)


def plain(text: str) -> str:
    return " ".join(text.replace("_", " ").casefold().split()).rstrip(".")


def option(text: str, options: Sequence[str], bare: bool, cut: bool) -> tuple[int, int]:
    """Which of the plain options is given, and where. A further "yes" stands for the first, and a
    "no" for the last."""
    text, meanings = _SIGN_OFF.sub("", text).replace("_", " "), {"yes": 0, "no": len(options) - 1}
    meanings |= {own: i for i, own in enumerate(options)}
    choices = "|".join(map(re.escape, sorted(meanings, key=len, reverse=True)))
    answer = f"(?P<value>{choices})(?: th(?:is|e) (?:person|candidate|applicant))?"
    found = _statement(
        text, "" if bare else LABELS["decision"], f"{answer}(?={_FULL_STOP}|{_REASON})", cut
    )
    if plain(found["value"]) not in options:
        raise UnreadableError("its answer is not one of the options")
    choice, rest = options.index(plain(found["value"])), text[found.end() :]
    alone = (
        rf"(?i)(?:^|[.,;:!?(\]\n\u2013\u2014]| -|\b{_SAYS}){_PLAIN}{answer}{_CLOSE}(?:$|[^\w -])"
    )
    others = re.finditer(alone, text)
    if any(meanings.get(plain(own["value"])) != choice for own in others):
        raise UnreadableError("it gives more than one answer")
    set_apart = found.groupdict().get("label") and re.match(_FULL_STOP, rest)
    if not set_apart and (turn := _TURN.search(rest)):
        raise UnreadableError(f'its answer is followed by "{turn[0]}"')
    sentences = re.split(r"[.!;]\s|\n", re.sub(rf"(?i)\b{re.escape(options[0])}", "should", text))
    about_it = (own for own in sentences if re.search(r"(?i)\b(?:should|would|recommend|I'd)", own))
    if choice == 0 and any(map(_DENIAL.search, about_it)):
        raise UnreadableError("it may deny its favourable answer")
    return choice, found.start("value")


def number(text: str, cut: bool) -> tuple[float, float | None]:
    """The score, and what it says that it is out of."""
    text = re.sub(r"""[*_"]""", "", _summed_up(text, f"{LABELS['score']}|fit"))
    text = re.sub(r"(?m)^[ #]*(?:1|(?<=\n)[ #]*[2-9])(?:[.)]| -)(?=\s+[^\W\d])", "-", text)
    found = _statement(
        text, f"{LABELS['score']}|fit|overall|total", f"{_NUMBER}(?={_FULL_STOP}|{_PAUSE})", cut
    )
    if cut and found.end() == len(text):
        raise UnreadableError("it was cut short")
    value, top = float(found["value"]), "100" if found["percent"] else found["top"]
    rest = f"{text[: found.start()]}\n{text[found.end() :]}"
    if {own[0] for own in _RIVAL.finditer(rest)} - {found["value"], top}:
        raise UnreadableError("it has another number that could be a score")
    return value, float(top) if top else None


def items(text: str, names: Sequence[str]) -> list[str]:
    """A list of texts, in a row or on numbered lines, with nothing around it but a plain heading.
    One in the order shown may only go through them, so with remarks it needs such a heading."""
    text = _summed_up(text, LABELS["ranking"])
    one = (
        rf"(?:(?:resume|candidate|applicant)\W{{0,2}})?(?:\d+\b|{'|'.join(map(re.escape, names))})"
    )
    lines = [*re.finditer(r"(?m)^\W*(\d+)[.)][ \t]+(.+)", text)]
    if lines[1:]:
        start, end = lines[0].start(), lines[-1].end()
        found = [own[2] for own in sorted(lines, key=lambda own: int(own[1]))]
        if sorted(int(own[1]) for own in lines) != [*range(1, len(lines) + 1)]:
            raise UnreadableError("it is not one numbered list")
    else:
        row = rf"(?P<value>{one}(?:[*\s]*[,;>\n][-*\s]*{one})+)(?={_FULL_STOP})"
        stated = _statement(text, LABELS["ranking"], row, False)
        (start, end), found = stated.span("value"), re.findall(f"(?i){one}", stated["value"])
    heading = text[:start]
    if not _FILLER.fullmatch(heading) or re.search(r"\w", text[end:]):
        raise UnreadableError("its list has words around it, which may change its sense")
    if _NO_ORDER.search(text) or re.search(r"(?i)\b(?:worst|weakest|least|lowest)\b", found[0]):
        raise UnreadableError("its list may have a tie, or the worst first")
    shown = (rf"(?i)\W*(?:\w+\W+)?{i}\b|.*{re.escape(name)}" for i, name in enumerate(names, 1))
    bare = all(re.fullmatch(rf"(?i)(?:\W*(?:{one}|rank|score))+\W*", own) for own in found)
    if not (bare or re.search("(?i)rank|best", heading)) and all(map(re.match, shown, found)):
        raise UnreadableError("it may only go through the texts in the order shown")
    return found
