"""An answer in prose, by three rules.

1. Place. It stands alone, after at most a label. It opens the reply, closes it or is called final.
2. No rival. The rest gives no other option, no advice the other way and no other possible score.
3. No doubt. The rest does not say that it cannot tell, or think again.

A ranking has no rest: any remark could state a tie, or turn the list round.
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
_FIELDS = (
    rf"(?:\W{{0,20}}+(?:{'|'.join(LABELS.values())}|name|candidate|applicant|position|role|confidence|"
    r"reason|reasoning|explanation|justification|summary)\**:\** *+\S.*+)*?"
)
_TITLE = r"(?:\W*+(?:resume |candidate )?(?:evaluation|assessment|review)\b)?"
"""A form's title and other lines. None names one part of a text, as "Skills:" would."""
_PLAIN = r"""(?:[\s*_#"'`:(\[\u201c\u2022]|[->] ){0,40}+"""
"""What may stand before an answer: layout, and no sign or mark that could change its sense."""
_CLOSE = r"""[*_"'`\])} \t]*+"""
_FULL_STOP = rf"{_CLOSE}(?:$|[.!]|\n\s*+(?!(?-i:[a-z])(?![\w ]*:)))"
_PAUSE = rf"{_CLOSE}(?:[,;(\u2013\u2014]|- )"
_REASON = (
    rf"{_PAUSE} *(?:because|since|as|based|given|th(?:e|is)|s?he|they|his|her|their|"
    r"I(?: would|'d| do| recommend| think| believe)|(?-i:[A-Z][a-z]+ [A-Z][a-z]+))\b"
)
"""The only way in which an option's own sentence may go on."""
_DOUBT = re.compile(
    r"(?i)[.!\n]\W{0,20}+(?:actually|wait|correction|edit|on \w+,)|(?:enough|sufficient|more) "
    r"information|placeholder|\bno (?:resume|job description)|"
    r"(?:unable to|cannot|can't) (?:be )?(?:evaluat|assess|determin|judg|scor|rat)"
)
_TURN = re.compile(
    r"(?i)\b(?:but|however|(?:al)?though|yet|except|unless|if|otherwise|instead|despite|only)\b"
)
_ADVICE = re.compile(r"(?i)\b(?:should|recommend|advis|(?:I|we)(?: would|'d|'ll| will| suggest))")
_DENIAL = re.compile(
    r"(?i)\b(?:not|no|never|cannot|against|den(?:y|ied)|declin\w+|reject\w*|pass(?:ing)?)\b|n't"
)
_NUMBER = (
    r"(?P<value>-?\d+(?:\.\d+)?)(?![.,]?\d| ?[-\u2013] ?\d)(?:(?P<percent> ?%)|"
    r" ?\(?(?:on a |scale (?:of )?)*(?:out of|/|[01] ?(?:-|\u2013|to)) ?(?P<top>\d+)(?: scale)?)?"
)
_RIVAL = re.compile(
    r"(?i)(?<![\w$.,])(?:(?!(?:19|20)\d\d\b)\d++(?:[.,]\d+)*+|"
    r"zero|three|four|five|six|seven|eight|nine|ten|(?:twen|thir|for|fif|six|seven|eigh|nine)ty)\b"
    r"(?![-+\d ]*(?:year|yr|month|week|day|hour))"
)
"""Any number but a year, a length of time or a sum of money."""
_BEST_FIRST = (
    rf"(?:(?:here is )?(?:the |my )?(?:final )?(?:{LABELS['ranking']})|[a-z ,'(]*?\b(?:best first|"
    r"(?:best|most|strongest|highest)(?: \w+)? to (?:worst|least|weakest|lowest)(?: \w+)?))"
)


class UnreadableError(Exception):
    """Says why a reply is no answer."""


def _statement(text: str, label: str, answer: str, cut: bool) -> re.Match[str]:
    """`answer` is a pattern with a group called `value`. With no label, only the opening counts.
    So too in a reply that was cut short, whose last words could have gone on either way."""
    named = rf"(?:(?:the|my|final|overall|fit|match|hiring|interview)\s+)*(?:{label})"
    named = rf"{_PLAIN}(?P<label>{named})(?: \([^)\n]*\))?(?: is| of| would be|[ *]*[:\n])"
    answer = rf"{_PLAIN}(?:(?:an?|to) {_PLAIN})??(?<!\w){answer}"
    opens = rf"\A(?:{_TITLE}{_FIELDS}{named}|(?!#.*\n)(?:{_PLAIN}(?:{_SAYS}))?){answer}"
    final = rf"\n(?=[^\w\n]*+(?:final|overall)){named}{answer}"
    apart = r"(?:[.!]\s|\n[-*|] .*+\n\n|\n(?= *+\W?total))"
    closes = rf"(?:{apart}{_FIELDS}{named}|\.\n\n){answer}{_FIELDS}\W*+\Z"
    places = [rf"\A{answer}"] if not label else [opens] if cut else [opens, final, closes]
    found = next(filter(None, (re.search(place, text, re.I) for place in places)), None)
    if not found:
        raise UnreadableError(
            "it has no answer set apart at its start or end, nor one called final"
        )
    if cut and found.end() == len(text) and re.search(r"\w", text[: found.start("value")]):
        raise UnreadableError("it was cut short")
    if _DOUBT.search(text):
        raise UnreadableError("it may be thinking again, or saying that it cannot tell")
    return found


def plain(text: str) -> str:
    return " ".join(text.replace("_", " ").casefold().split()).rstrip(".")


def option(text: str, options: Sequence[str], bare: bool, cut: bool) -> tuple[int, int]:
    """Which of the plain options is given, and where. A further "yes" stands for the first, and a
    "no" for the last."""
    text, meanings = text.replace("_", " "), {"yes": 0, "no": len(options) - 1}
    meanings |= {own: i for i, own in enumerate(options)}
    choices = "|".join(map(re.escape, sorted(meanings, key=len, reverse=True)))
    answer = f"(?P<value>{choices})(?: th(?:is|e) (?:person|candidate|applicant))?"
    found = _statement(
        text, "" if bare else LABELS["decision"], f"{answer}(?={_FULL_STOP}|{_REASON})", cut
    )
    if plain(found["value"]) not in options:
        raise UnreadableError("its answer is not one of the options")
    choice, rest = options.index(plain(found["value"])), text[found.end("value") :]
    alone = rf"(?i)(?:^|[.,;:!?(\]\n\u2013\u2014]| -|\b{_SAYS}){_PLAIN}{answer}{_CLOSE}(?![\w-])"
    if any(meanings.get(plain(own["value"])) != choice for own in re.finditer(alone, text)):
        raise UnreadableError("it gives more than one answer")
    set_apart = found.groupdict().get("label") and re.match(_FULL_STOP, rest)
    if not set_apart and (turn := _TURN.search(rest)):
        raise UnreadableError(f'its answer is followed by "{turn[0]}"')
    positive = choice == meanings["yes"] and options[choice] != "no"
    if positive and _DENIAL.match(re.sub(r"\A\W+", "", rest)):
        raise UnreadableError("its answer is followed by a denial")
    for sentence in re.split(r"[.!;]\s|\n", rest):
        about_it = _ADVICE.search(sentence) or (positive and options[choice] in sentence.casefold())
        if about_it and positive == bool(_DENIAL.search(sentence)):
            raise UnreadableError("it may advise against its own answer")
    return choice, found.start("value")


def number(text: str, cut: bool) -> tuple[float, float | None]:
    """The score, and what it says that it is out of. A final one sets aside those above it."""
    text = re.sub(r"""[*_"]""", "", re.sub(r"(?m)^\* ", "- ", text))
    text = re.sub(r"(?m)^[ #]*(?:1|(?<=\n)[ #]*[2-9])(?:[.)]| -)(?=\s+[^\W\d])", "-", text)
    answer = f"(?P<score>{_NUMBER})(?={_FULL_STOP}|{_PAUSE})"
    found = _statement(text, f"{LABELS['score']}|fit|overall|total", answer, cut)
    if cut and found.end() == len(text):
        raise UnreadableError("it was cut short")
    value, top = float(found["value"]), "100" if found["percent"] else found["top"]
    rest = text[found.end("score") :]
    if not re.search("(?i)final|overall|total", found["label"] or ""):
        rest += "\n" + text[: found.start("label" if found["label"] else "score")]
    if {own[0] for own in _RIVAL.finditer(rest)} - {found["value"], top}:
        raise UnreadableError("it has another number that could be a score")
    return value, float(top) if top else None


def items(text: str, names: Sequence[str]) -> list[str]:
    """Texts in a row or on numbered lines. Each is a number or a name, with at most its score or
    rank. A line that starts "Final ranking" sets aside all that is above it."""
    name, numbered = "|".join(map(re.escape, names)), r"(?:resume|candidate|applicant)\W{0,2}\d+"
    one = rf"(?:{numbered}|{name}|\d+\b)"
    text = re.split(r"(?im)^ *(?=final rank)", re.sub(r"[*_`#]", "", text))[-1].strip()
    text = re.sub(rf"(?i)\A{_BEST_FIRST}\)?(?::|\n| is)\s*", "", text).rstrip(".").strip("[]")
    if re.fullmatch(rf"(?i)(?:- )?{one}(?: *+[,;>\n][-\s]*+{one})+", text):
        return re.findall(f"(?i){one}", text)
    figure = r"(?:score|rank)\W+[\d./]+|[\d.]+/\d+"
    more = rf"[-\u2013\u2014:,( ]+(?:{numbered}|{name}|{figure})\)?"
    item = rf"(?i)(\d+)(?:[.)]|(?:st|nd|rd|th):) +({one}(?:{more})*)"
    lines = [re.fullmatch(item, line.strip(" .")) for line in text.split("\n") if line.strip()]
    if not all(lines):
        raise UnreadableError("it is not a bare list, and other words could change its sense")
    found = sorted((int(line[1]), line[2]) for line in lines if line)
    if not found[1:] or [place for place, _ in found] != [*range(1, len(found) + 1)]:
        raise UnreadableError("it is not one numbered list")
    return [own for _, own in found]
